/* frames.c: publishing frames before a call out, and the calls that work on a frame. */
#include "jit/build/builder.h"

#include "jit/operands.h"
#include "jit/run/steps.h"
#include "vm/exec/script.h"

typedef struct Publication {
    struct Publication *older;
    Block *block;
} Publication;

Node *build_frame_address(Builder *b, uint32_t offset) {
    if (offset == 0) return ir_pinned(b, PINNED_FRAME);
    return ir_add(b, &(Node){.op = IR_HOME, .rep = REP_WORD, .variant = PINNED_FRAME, .constant = offset}, NULL, 0);
}

Place place_in_frame(Builder *b, uint32_t offset, AsmWidth width) {
    b->graph->extent = MAX(b->graph->extent, offset + sizeof(Value));
    return (Place){
        .base = ir_pinned(b, PINNED_FRAME), .offset = (int32_t)offset, .width = width, .memory = MEMORY_VOLATILE};
}

#define HEADER(b, activation, member) \
    place_in_frame(b, (activation)->offset + offsetof(Frame, member), WIDTH_OF(Frame, member))

static Place place_of_register(Builder *b, const Activation *activation, uint32_t index) {
    return place_in_frame(b, activation->offset + frame_register_offset(index), W64);
}

Node *build_realm(Builder *b) {
    const Activation *outermost = b->activation;
    while (outermost->caller) outermost = outermost->caller->activation;
    return build_load(b, FIELD(outermost->script, Script, realm, MEMORY_FIXED));
}

/* ---- Publishing ---- */

static void store_pc(Builder *b, const Activation *activation, uint32_t pc) {
    if (activation->body)
        build_store(b, HEADER(b, activation, pc), ir_address(b, activation->body->code->bytecode + pc));
}

static void write_outermost(Builder *b, const Activation *activation) {
    Node *machine_frame = ir_pinned(b, GPR_FRAME);
    build_store(b, HEADER(b, activation, top), build_frame_address(b, activation->size));
    build_store(b, HEADER(b, activation, script), activation->script);
    build_store(b, HEADER(b, activation, realm),
                build_load(b, FIELD(activation->script, Script, realm, MEMORY_VOLATILE)));
    Node form = {.op = IR_ADD, .rep = REP_INT32, .memory = VERSION_VOLATILE};
    build_store(b, HEADER(b, activation, native), ir_add(b, &form, INPUTS(machine_frame, ir_int(b, NATIVE_OUTERMOST))));
    build_store(b, place_of_value(machine_frame, MACHINE_LINKS, MEMORY_VOLATILE), ir_pinned(b, PINNED_LINKS));
}

static void write_inlined(Builder *b, const Activation *activation) {
    const State *caller = activation->caller;
    store_pc(b, caller->activation, caller->pc);
    build_store(b, HEADER(b, activation, caller), build_frame_address(b, caller->activation->offset));
    build_store(b, HEADER(b, activation, top), build_frame_address(b, activation->offset + activation->size));
    build_store(b, HEADER(b, activation, realm), ir_home(b, PINNED_FRAME, offsetof(Frame, realm), TYPE_INTERNAL));
    build_store(b, HEADER(b, activation, script), activation->script);
    build_store(b, HEADER(b, activation, flags), ir_int(b, activation->delivery.flags));
    build_store(b, HEADER(b, activation, native), ir_int(b, NATIVE_INLINED));
    build_store(b, place_of_register(b, activation, REG_CALLEE), activation->callee);
    build_store(b, place_of_register(b, activation, REG_THIS), build_tagged(b, activation->receiver));
}

static bool is_published(const Builder *b, const Activation *activation) {
    if (!activation->caller && b->plan->entry_pc != ENTRY_AT_CALL) return true;
    for (const Publication *known = activation->publications; known; known = known->older)
        if (block_dominates(known->block, b->block)) return true;
    return false;
}

/* A header lasts as long as its activation, so it is written before any of that activation's loops. */
static void publish(Builder *b, Activation *activation) {
    if (is_published(b, activation)) return;
    if (activation->caller) publish(b, activation->caller->activation);
    Block *block = b->block;
    OpenLoop *loop = b->loop;
    for (; b->loop && b->loop->loop.header->index > activation->first_block; b->loop = (OpenLoop *)b->loop->loop.outer)
        b->block = b->loop->loop.preheader;
    (activation->caller ? write_inlined : write_outermost)(b, activation);
    Publication *publication = GRAPH_NEW(b->graph, Publication);
    *publication = (Publication){activation->publications, b->block};
    activation->publications = publication;
    b->block = block;
    b->loop = loop;
}

void build_publish(Builder *b) {
    if (!b->block) return;
    publish(b, b->activation);
    store_pc(b, b->activation, b->pc);
}

static void make_current(Builder *b, const Activation *activation) {
    build_store(b, FIELD(ir_pinned(b, PINNED_CONTEXT), Context, frame, MEMORY_VOLATILE),
                build_frame_address(b, activation->offset));
}

/* A helper throws nothing that shows a stack, so the frames that have not been published need not be. */
Node *build_help(Builder *b, Helper *helper, TypeSet type, Node *first, Node *second, Node *third) {
    Node *inputs[] = {first, second, third};
    size_t count = third ? 3 : second ? 2 : 1;
    for (size_t i = 0; i < count; i++) inputs[i] = build_tagged(b, inputs[i]);
    Activation *activation = b->activation;
    uint32_t pc = b->pc;
    for (; b->block && activation->caller && !is_published(b, activation); activation = activation->caller->activation)
        pc = activation->caller->pc;
    if (b->block) publish(b, activation);
    store_pc(b, activation, pc);
    make_current(b, activation);
    return ir_add(b, &(Node){.op = IR_CALL_HELPER, .rep = REP_TAGGED, .helper = helper, .type = type}, inputs, count);
}

/* ---- Steps ---- */

static void store_register(Builder *b, uint32_t index) {
    Node *value = build_tagged(b, build_read(b, index));
    Place place = place_of_register(b, b->activation, index);
    bool is_there = value->op == IR_HOME && value->variant == PINNED_FRAME && value->constant == place.offset;
    if (!is_there) build_store(b, place, value);
}

static void store_arguments(Builder *b) {
    const Activation *activation = b->activation;
    const Code *code = activation->body->code;
    for (uint32_t i = 0; i < code->parameter_count; i++) store_register(b, REG_FIRST_PARAMETER + i);
    for (uint32_t i = code->register_count; i < activation->width - 1; i++) store_register(b, i);
    build_store(b, HEADER(b, activation, argument_count), ir_int(b, (int32_t)activation->argument_count));
}

static void load_written(Builder *b, const Operands *operands, uint32_t first, uint32_t end, TypeSet type) {
    for (uint32_t i = first; i < end; i++)
        b->registers[operands->writes[i]] =
            build_load_value(b, place_of_register(b, b->activation, operands->writes[i]), type);
}

void build_step(Builder *b) {
    if (!b->block) return;
    Opcode op = *b->instruction;
    const Activation *activation = b->activation;
    StepSpec step = step_for(op);
    Operands operands = instruction_operands(b->instruction);
    build_publish(b);
    for (uint32_t i = 0; i < operands.read_count; i++) store_register(b, operands.reads[i]);
    for (uint32_t i = 0; i < operands.list_count; i++) store_register(b, operands.list[i]);
    if (activation->caller && (op == OP_CREATE_ARGUMENTS || op == OP_CREATE_REST)) store_arguments(b);
    if (step.uses_env) build_store(b, HEADER(b, activation, env), *build_env(b));
    make_current(b, activation);
    Node form = {.op = IR_CALL,
                 .rep = REP_TAGGED,
                 .variant = CALL_STEP,
                 .constant = activation->offset,
                 .function = (AnyFunction *)step.run,
                 .type = TYPE_BOOLEAN};
    Node *jumps = ir_add(b, &form, NULL, 0);
    if (!step.is_quiet) memory_change_all(b);

    if (op == OP_PUSH_WITH || op == OP_PUSH_ENV || op == OP_COPY_ENV) {
        Node *env = build_load(b, HEADER(b, activation, env));
        if (op != OP_COPY_ENV) build_assume(b, FIELD(env, Env, parent, MEMORY_FIXED), *build_env(b));
        *build_env(b) = env;
    }
    uint32_t skipped = operands.skips_first_write;
    load_written(b, &operands, skipped, operands.write_count, step.type);
    if (instruction_jump_count(b->instruction) != 0) {
        Path jumped = build_if(b, ask_integers(b, IF_NOT_EQUAL, jumps, ir_value(b, VALUE_TRUE)));
        build_goto(b, jumped, b->pc + (uint32_t)instruction_jump(b->instruction, 0));
    }
    load_written(b, &operands, 0, skipped, step.type);
}

/* The same as an exit, but quick. What is dead is overwritten too, since the collector has not been tracing it. */
void build_suspend(Builder *b) {
    const Activation *activation = b->activation;
    const uint64_t *live = body_live(activation->body, b->pc);
    for (uint32_t i = 0; i < activation->width - 1; i++) {
        if (!set_has(live, i)) b->registers[i] = NULL;
        store_register(b, i);
    }
    build_store(b, HEADER(b, activation, env), *build_env(b));
    build_store(b, HEADER(b, activation, native), ir_int(b, 0));
    store_pc(b, activation, b->pc);
    make_current(b, activation);
    block_end(b, ir_new(b, &(Node){.op = IR_RETURN}, INPUTS(ir_value(b, VALUE_EXCEPTION))), NULL, 0);
}
