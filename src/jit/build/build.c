/* build.c: the walk through a function's instructions, in the order of their pcs.
 *
 * A loop that is entered in its middle, as one with its test at the bottom is, is walked twice: once from there to its
 * end, and then from its head. So every loop in the graph has one way in. */
#include "jit/build/builder.h"

#include "jit/operands.h"
#include "jit/run/helpers.h"
#include "vm/exec/call.h"
#include "vm/hooks/native_hooks.h"

enum { MAX_LOOP_DEPTH = 32 };

Hint *build_hint(Builder *b, uint32_t key, uint32_t width) {
    for (Hint *hint = b->plan->hints; hint; hint = hint->next)
        if (hint->key == key && hint->width == width) return hint;
    Hint *hint = graph_alloc(b->plan->graph, sizeof *hint + width * sizeof(RegisterHint));
    hint->key = key;
    hint->width = width;
    hint->next = b->plan->hints;
    return b->plan->hints = hint;
}

Body *build_body_of(Builder *b, uint32_t profile_id) {
    Plan *plan = b->plan;
    for (Body *body = plan->bodies; body; body = body->next)
        if (body->profile->id == profile_id) return body;
    Body *body = GRAPH_NEW(plan->graph, Body);
    if (!(body->profile = profile_find(profile_id))) return NULL;
    body->next = plan->bodies;
    plan->bodies = body;
    body->function = body->profile->function;
    body->code = body->profile->code;
    return body;
}

const Record *build_record(const Builder *b, uint16_t index) {
    const Activation *activation = b->activation;
    while (!activation->body) activation = activation->caller->activation;
    const Record *record = index != 0 ? &activation->body->records[index - 1] : NULL;
    return record && record->count != 0 ? record : NULL;
}

/* ---- Registers and states ---- */

Node *build_peek(Builder *b, uint32_t reg) {
    return b->registers[reg] ? b->registers[reg] : ir_value(b, VALUE_UNDEFINED);
}

void build_escape_arguments(Builder *b) {
    build_hint(b, b->activation->key, 0)->arguments_escape = true;
    b->must_rebuild = true;
}

Node *build_read(Builder *b, uint32_t reg) {
    Node *value = build_peek(b, reg);
    if (value->op != IR_ARGUMENTS) return value;
    build_escape_arguments(b);
    return ir_value(b, VALUE_UNDEFINED);
}

static State *state_new(Builder *b) {
    uint32_t count = b->activation->width;
    State *state = graph_alloc(b->graph, sizeof *state + count * sizeof(Node *));
    *state = (State){.activation = b->activation, .pc = b->pc, .serial = b->first_serial, .count = count};
    const Body *body = b->activation->body;
    const uint64_t *live = body ? body_live(body, b->pc) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        Node *value = b->registers[i];
        if (!value || (live && i < body->code->register_count && !set_has(live, i))) continue;
        if (i == count - 1 ? value != b->activation->closure_env : value->type != TYPE_UNDEFINED)
            state->values[i] = node_without_box(value);
    }
    return state;
}

State *build_state_before(Builder *b) { return b->state ? b->state : (b->state = state_new(b)); }

State *build_state_during(Builder *b, Delivery delivery) {
    State *state = state_new(b);
    state->serial = b->graph->node_count + 1;
    const Body *body = b->activation->body;
    if (!body) return state;
    const InstructionFacts *facts = &body->instructions[body_index(body, b->pc)];
    const uint64_t *after = body_live(body, b->pc + delivery.length);
    const uint64_t *on_throw = facts->handler ? body_live(body, facts->handler->target_pc) : NULL;
    bool overwrites = !(delivery.flags & FRAME_DISCARD) && !facts->writes_variable;
    for (uint32_t i = 0; i < body->code->register_count; i++) {
        bool is_needed = set_has(after, i) && !(overwrites && i == delivery.result_register);
        if (!is_needed && !(on_throw && set_has(on_throw, i))) state->values[i] = NULL;
    }
    return state;
}

void build_exit(Builder *b, ExitReason reason) {
    if (!b->block) return;
    if (!b->block->first && b->block->predecessor_count == 1) b->block->is_cold = true;
    block_end(b, ir_new(b, &(Node){.op = IR_EXIT, .exit = ir_exit(b, build_state_before(b), reason)}, NULL, 0), NULL,
              0);
}

/* ---- Control ---- */

static void forget_dead(const Builder *b, Node **registers, uint32_t pc) {
    const Body *body = b->activation->body;
    const uint64_t *live = body_live(body, pc);
    for (uint32_t i = 0; i < body->code->register_count; i++)
        if (!set_has(live, i)) registers[i] = NULL;
}

void build_goto(Builder *b, Path path, uint32_t pc) {
    if (!path.block) return;
    Activation *activation = b->activation;
    OpenLoop *open = b->loop;
    while (open && open->activation == activation && open->pc != pc) open = (OpenLoop *)open->loop.outer;
    Join **pending = &activation->joins[body_index(activation->body, pc)];
    if (!*pending) (*pending = GRAPH_NEW(b->graph, Join))->width = activation->width;
    Join *join = open && open->activation == activation ? &open->back : *pending;
    join_add(b, join, path, b->registers);
    forget_dead(b, join->last->values, pc);
}

static void build_return(Builder *b, Node *value) {
    enum { WORTH_SAMPLING = 160 }; /* without a poll, a profile would count its time with its caller's */
    Activation *activation = b->activation;
    if (activation->body->reached_length >= WORTH_SAMPLING) ir_add(b, &(Node){.op = IR_POLL}, NULL, 0);
    if (activation->caller) {
        join_value(b, activation->returns, value);
        return;
    }
    if (b->plan->entry_pc != ENTRY_AT_CALL) build_publish(b);
    block_end(b, ir_new(b, &(Node){.op = IR_RETURN}, INPUTS(build_tagged(b, value))), NULL, 0);
}

/* Gives an object, so that no caller has to look for `this`. */
static void build_derived_return(Builder *b) {
    Node *value = build_operand(b, 1);
    if (!(ir_expect(b, value, b->note->types[0]) & TYPE_OBJECT)) {
        build_check_type(b, value, TYPE_UNDEFINED);
        value = build_operand(b, 2);
    }
    build_check_type(b, value, TYPE_OBJECT);
    build_return(b, value);
}

/* The last successor is for a value that has no case. */
static void build_switch(Builder *b) {
    uint32_t count = instruction_jump_count(b->instruction), next = b->pc + instruction_length(b->instruction);
    int32_t low = (int32_t)operand_32(b->instruction + 2);
    Node *value = build_operand(b, 1);
    if (build_is_cautious(b, CAUTION_ALONE) || !build_expects_int(b, value, b->note->types[0]))
        value = ir_call_leaf(b, (AnyFunction *)leaf_switch_index, REP_INT32, MEMORY_FIXED,
                             INPUTS(build_tagged(b, value), ir_int(b, low), ir_int(b, (int32_t)count)));
    else
        value = ir_integer(b, IR_SUB, REP_INT32, build_index(b, value), ir_int(b, low));
    build_goto(b, build_if(b, ask_integers(b, IF_BELOW, value, ir_int(b, (int32_t)count))), next);
    if (!b->block) return;
    Path *paths = GRAPH_ARRAY(b->graph, Path, count);
    block_end(b, ir_new(b, &(Node){.op = IR_SWITCH}, INPUTS(value)), paths, count);
    for (uint32_t i = 0; i < count; i++) build_goto(b, paths[i], b->pc + (uint32_t)instruction_jump(b->instruction, i));
}

static bool build_control(Builder *b) {
    switch (*b->instruction) {
    case OP_NOP: break;
    case OP_JUMP: build_goto(b, path_leave(b), b->pc + (uint32_t)instruction_jump(b->instruction, 0)); break;
    case OP_SWITCH_INT: build_switch(b); break;
    case OP_RETURN: build_return(b, build_operand(b, 1)); break;
    case OP_RETURN_UNDEFINED: build_return(b, ir_value(b, VALUE_UNDEFINED)); break;
    case OP_RETURN_DERIVED:
        if (build_is_cautious(b, CAUTION_ALONE))
            build_exit(b, EXIT_PLANNED);
        else
            build_derived_return(b);
        break;
    case OP_YIELD:
    case OP_YIELD_DELEGATED:
    case OP_AWAIT: build_suspend(b); break;
    case OP_DEBUGGER:
        build_check(
            b, ask_memory(b, FIELD(build_realm(b), Realm, debuggers, MEMORY_LAYOUT), IF_EQUAL, ir_bits(b, REP_WORD, 0)),
            EXIT_PLANNED);
        break;
    case OP_START_ASYNC:
    case OP_START_GENERATOR:
    case OP_THROW:
    case OP_RETHROW:
    case OP_THROW_ERROR: build_exit(b, EXIT_PLANNED); break;
    default: return false;
    }
    return true;
}

static void begin_instruction(Builder *b, uint32_t pc) {
    const Body *body = b->activation->body;
    uint32_t index = body_index(body, pc);
    b->pc = pc;
    b->instruction = body->code->bytecode + pc;
    b->note = &body->notes[index];
    b->blame = (Blame){body->profile->id, (uint16_t)index, b->note->revision};
    b->state = NULL;
    b->floor = 0;
    b->first_serial = b->graph->node_count + 1;
}

static void build_instruction(Builder *b) {
    graph_poll(b->graph);
    if (!(b->note->flags & NOTE_REACHED) && !b->plan->is_last_version && !build_is_cautious(b, CAUTION_ALONE)) {
        build_exit(b, EXIT_UNREACHED);
        return;
    }
    if (build_control(b) || build_variable(b) || build_comparison(b) || build_creation(b)) return;
    bool is_built = !build_is_cautious(b, CAUTION_GENERIC) &&
                    (build_operator(b) || build_property(b) || build_element(b) || build_iteration(b));
    if (!is_built && !build_invocation(b)) build_step(b);
}

static OpenLoop *open_bytecode_loop(Builder *b, uint32_t end) {
    const Body *body = b->activation->body;
    uint64_t *changing = GRAPH_ARRAY(b->graph, uint64_t, body->words + 1 + MAX_NATIVE_EXTRAS / 64);
    bool copies_env = body_find_assigned(body, b->pc, end, changing);
    for (uint32_t i = 0; i < body->words; i++) changing[i] &= body_live(body, b->pc)[i];
    forget_dead(b, b->registers, b->pc);
    return build_loop_head(b, changing, copies_env);
}

typedef struct PassedLoop {
    uint32_t head, end;
    OpenLoop *open; /* NULL if its head could not be reached */
} PassedLoop;

void build_activation(Builder *b, uint32_t start_pc) {
    Activation *activation = b->activation;
    const Body *body = activation->body;
    activation->joins = GRAPH_ARRAY(b->graph, Join *, body->profile->note_count);
    build_goto(b, path_leave(b), start_pc);
    PassedLoop loops[MAX_LOOP_DEPTH];
    unsigned depth = 0;
    for (uint32_t pc = 0;; pc += instruction_length(body->code->bytecode + pc)) {
        while (depth > 0 && loops[depth - 1].end <= pc) {
            const PassedLoop *loop = &loops[--depth];
            if (b->block) build_goto(b, path_leave(b), pc);
            const Join *returning = activation->joins[body_index(body, loop->head)];
            if (loop->open)
                build_loop_end(b, loop->open);
            else if (returning && returning->count != 0)
                pc = loop->head;
        }
        if (pc >= body->code->length) break;
        Join *join = activation->joins[body_index(body, pc)];
        uint32_t loop_end = body->instructions[body_index(body, pc)].loop_end;
        begin_instruction(b, pc);
        if (join && join->count != 0) {
            build_goto(b, path_leave(b), pc);
            join_finish(b, join, b->registers);
            begin_instruction(b, pc);
        }
        if (loop_end != 0) {
            if (depth == MAX_LOOP_DEPTH) graph_give_up(b->graph, "its loops are nested too deeply");
            loops[depth++] = (PassedLoop){pc, loop_end, b->block ? open_bytecode_loop(b, loop_end) : NULL};
            b->floor = 0;
        }
        if (b->block) build_instruction(b);
    }
}

/* ---- The outermost function ---- */

static Node *value_on_entry(Builder *b, const Body *body, uint32_t index) {
    bool is_passed = index < (uint32_t)REG_FIRST_PARAMETER + body->code->parameter_count;
    bool is_called = b->plan->entry_pc == ENTRY_AT_CALL;
    if (is_called && !is_passed) return NULL;
    TypeSet type = is_called && index == REG_CALLEE ? TYPE_FUNCTION
                   : is_called && index != REG_THIS ? TYPE_VALUE
                                                    : TYPE_ANY;
    if (is_passed && !set_has(body->assigned, index))
        return ir_home(b, PINNED_FRAME, frame_register_offset(index), type);
    return build_load_value(b, place_in_frame(b, (uint32_t)frame_register_offset(index), W64), type);
}

/* There is room to make only so many at one exit. */
static void limit_unmade_cells(const Graph *graph) {
    unsigned count = 0;
    for (const Block *block = graph->first_block; block; block = block->next) {
        for (Node *node = block->first; node; node = node->next)
            if (node->fresh && !node->fresh->has_escaped && ++count > MAX_UNMADE_CELLS) ir_escape(node);
    }
}

bool build_graph(Graph *graph, Plan *plan, Body *body, unsigned pass) {
    const Code *code = body->code;
    Builder *b = GRAPH_NEW(graph, Builder);
    *b = (Builder){.graph = graph, .plan = plan, .pass = pass, .weight = FULL_WEIGHT};
    b->table_mask = (1u << (32 - __builtin_clz(body->reached_length + 511))) - 1;
    b->table = GRAPH_ARRAY(graph, Node *, b->table_mask + 1);
    memory_change_all(b);
    path_enter(b, (Path){block_new(b, NULL), b->memory});

    uint32_t start_pc = plan->entry_pc == ENTRY_AT_CALL ? 0 : plan->entry_pc;
    Activation *activation = b->activation = GRAPH_NEW(graph, Activation);
    *activation = (Activation){.body = body, .width = code->register_count + 1u, .key = 1, .first_block = 1};
    graph->extent = activation->size = frame_size(code->register_count + native_extra_room(body->profile));
    activation->script = ir_home(b, PINNED_LINKS, offsetof(LinkTable, script), TYPE_INTERNAL);
    b->registers = GRAPH_ARRAY(graph, Node *, activation->width);
    begin_instruction(b, start_pc);
    for (uint32_t i = 0; i < code->register_count; i++)
        if (set_has(body_live(body, start_pc), i)) b->registers[i] = value_on_entry(b, body, i);
    if (plan->entry_pc == ENTRY_AT_CALL)
        *build_env(b) = activation->closure_env =
            build_load(b, FIELD(b->registers[REG_CALLEE], Function, env, MEMORY_FIXED));
    else
        *build_env(b) = build_load(b, place_in_frame(b, offsetof(Frame, env), W64));
    build_activation(b, start_pc);
    limit_unmade_cells(graph);
    return !b->must_rebuild;
}
