/* nodes.c: adding nodes. Here equal ones are shared, constants are folded, and what is invariant leaves its loop. */
#include "jit/build/builder.h"

enum {
    MAX_NODES = 60000, /* so that each has a ValueId */
    MAX_PROBES = 32,   /* in a bucket, and in what is known of a value */
};

void ir_escape(Node *value) {
    Fresh *fresh = value->belongs_to;
    if (!fresh || fresh->has_escaped) return;
    fresh->has_escaped = true;
    for (const Field *field = fresh->fields; field; field = field->older) ir_escape(field->value);
}

Node *ir_new(Builder *b, const Node *form, Node *const *inputs, size_t count) {
    if (++b->graph->node_count > MAX_NODES) graph_give_up(b->graph, "it is too large");
    Node *node = graph_alloc(b->graph, sizeof *node + count * sizeof(Node *));
    *node = *form;
    node->serial = b->graph->node_count;
    node->block = b->graph->first_block;
    node->inputs = (Node **)(node + 1);
    node->input_count = (uint16_t)count;
    for (size_t i = 0; i < count; i++) {
        node->inputs[i] = inputs[i];
        if (!node->belongs_to && b->block) ir_escape(inputs[i]);
    }
    if (node->owner && b->block) ir_escape(node->owner);
    return node;
}

void ir_append(Block *block, Node *node) {
    node->block = block;
    *(block->last ? &block->last->next : &block->first) = node;
    block->last = node;
}

Exit *ir_exit(Builder *b, State *state, ExitReason reason) {
    Exit *exit = GRAPH_NEW(b->graph, Exit);
    *exit = (Exit){.state = state, .blame = b->blame, .reason = reason};
    return exit;
}

/* ---- Sharing ---- */

static Node **bucket_of(const Builder *b, const Node *form, Node *const *inputs, size_t count) {
    uint64_t hash =
        form->op + ((uint64_t)form->memory << 8) + (uint64_t)form->constant * 0x10001 + (uintptr_t)form->guard;
    for (size_t i = 0; i < count; i++) hash = hash * 31 + inputs[i]->serial;
    return &b->table[(hash * 0x9E3779B97F4A7C15u >> 40) & b->table_mask];
}

static bool is_same(const Node *node, const Node *form, Node *const *inputs, size_t count) {
    return node->op == form->op && node->constant == form->constant && node->memory == form->memory &&
           node->rep == form->rep && node->variant == form->variant && node->condition == form->condition &&
           node->width == form->width && node->shift == form->shift && node->is_in_memory == form->is_in_memory &&
           node->is_negated == form->is_negated && node->wanted == form->wanted && node->guard == form->guard &&
           node->input_count == count && (count == 0 || memcmp(node->inputs, inputs, count * sizeof(Node *)) == 0);
}

static Node *find_same(const Builder *b, Node *node, const Node *form, Node *const *inputs, size_t count) {
    for (unsigned probes = 0; node && probes < MAX_PROBES; node = node->same_bucket, probes++) {
        if (!is_same(node, form, inputs, count)) continue;
        if (node_has(node, IR_IS_REMADE) || block_dominates(node->block, b->block)) return node;
    }
    return NULL;
}

void ir_remember(Builder *b, const Node *form, Node *const *inputs, size_t count, Node *value) {
    if (!b->block || form->memory == VERSION_VOLATILE) return;
    Node *entry = graph_alloc(b->graph, sizeof *entry + count * sizeof(Node *));
    *entry = *form;
    entry->inputs = memcpy(entry + 1, inputs, count * sizeof(Node *));
    entry->input_count = (uint16_t)count;
    entry->block = b->block;
    entry->replacement = value;
    Node **bucket = bucket_of(b, form, inputs, count);
    entry->same_bucket = *bucket;
    *bucket = entry;
}

/* ---- Placing ---- */

static bool may_leave(const Builder *b, const Node *node, const OpenLoop *open) {
    uint32_t start = open->loop.header->index;
    if (b->floor >= start || node->memory >= open->first_version) return false;
    if (node->owner && node->owner->block->index >= start) return false;
    if (node_has(node, IR_EXITS) && (!open->may_speculate || build_is_cautious(b, CAUTION_ALONE))) return false;
    for (uint32_t i = 0; i < node->input_count; i++)
        if (node->inputs[i]->block->index >= start) return false;
    return true;
}

static ExitReason usual_reason(const Node *node) {
    switch (node->op) {
    case IR_ADD_CHECKED:
    case IR_SUB_CHECKED:
    case IR_MUL_CHECKED:
    case IR_DOUBLE_TO_INT: return EXIT_OVERFLOW;
    case IR_GUARD: return EXIT_LINK;
    case IR_POLL:
    case IR_ALLOCATE: return EXIT_PLANNED;
    case IR_ENSURE:
    case IR_LOOK_UP:
    case IR_CALL_HELPER: return EXIT_DECLINED;
    default: return EXIT_CHECK;
    }
}

static bool may_collect(const Node *node) {
    return node->op == IR_GUARD || (node_has(node, IR_EXITS) && !node_has(node, IR_IS_PURE));
}

static void place(Builder *b, Node *node, bool may_move) {
    const OpenLoop *left = NULL;
    for (const OpenLoop *open = b->loop; may_move && open && may_leave(b, node, open);
         open = (OpenLoop *)open->loop.outer)
        left = open;
    bool exits = node_has(node, IR_EXITS) || (node->op == IR_ANSWER && node->variant == ASK_EQUAL);
    if (exits && !node->exit) node->exit = ir_exit(b, NULL, usual_reason(node));
    if (exits && !node->exit->state) node->exit->state = left ? left->entry_state : build_state_before(b);
    if (may_collect(node)) b->last_trap = node->serial;
    ir_append(left ? left->loop.preheader : b->block, node);
}

Node *ir_add(Builder *b, const Node *form, Node *const *inputs, size_t count) {
    bool is_remade = node_has(form, IR_IS_REMADE);
    if (!b->block && !is_remade) return ir_new(b, form, inputs, count);
    bool is_shared = node_has(form, IR_IS_PURE) && form->memory != VERSION_VOLATILE;
    Node **bucket = is_shared ? bucket_of(b, form, inputs, count) : NULL;
    Node *node = bucket ? find_same(b, *bucket, form, inputs, count) : NULL;
    if (node && node->replacement) return node->replacement;
    if (!node) {
        node = ir_new(b, form, inputs, count);
        if (!is_remade)
            place(b, node, is_shared && !node->belongs_to && !(node->op == IR_ANSWER && node->variant == ASK_EQUAL));
        if (bucket) {
            node->same_bucket = *bucket;
            *bucket = node;
        }
    }
    if (is_shared && node_has(node, IR_IS_NEEDED)) ir_rely_on(b, node->block);
    return node;
}

/* ---- Leaves ---- */

Node *ir_bits(Builder *b, Rep rep, int64_t bits) {
    return ir_add(b, &(Node){.op = IR_CONSTANT, .rep = rep, .constant = bits, .type = TYPE_INTERNAL}, NULL, 0);
}

Node *ir_value(Builder *b, Value value) {
    Node form = {.op = IR_CONSTANT, .rep = REP_TAGGED, .constant = (int64_t)value.bits, .type = type_held_by(value)};
    return ir_add(b, &form, NULL, 0);
}

Node *ir_double(Builder *b, double number) {
    int64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return ir_bits(b, REP_DOUBLE, bits);
}

Node *ir_pinned(Builder *b, Gpr reg) {
    return ir_add(b, &(Node){.op = IR_PINNED, .rep = REP_WORD, .variant = reg}, NULL, 0);
}

Node *ir_home(Builder *b, Gpr base, int32_t offset, TypeSet type) {
    Node form = {
        .op = IR_HOME, .rep = REP_TAGGED, .variant = base, .is_in_memory = true, .constant = offset, .type = type};
    return ir_add(b, &form, NULL, 0);
}

/* ---- Operations ---- */

static uint32_t fold(IrOp op, uint32_t left, uint32_t right) {
    switch (op) {
    case IR_ADD: return left + right;
    case IR_SUB: return left - right;
    case IR_MUL: return left * right;
    case IR_AND: return left & right;
    case IR_OR: return left | right;
    case IR_XOR: return left ^ right;
    case IR_SHL: return left << (right & 31);
    case IR_SAR: return (uint32_t)((int32_t)left >> (right & 31));
    default: return left >> (right & 31);
    }
}

static bool is_commutative(IrOp op) {
    return op == IR_ADD || op == IR_MUL || op == IR_AND || op == IR_OR || op == IR_XOR || op == IR_ADD_CHECKED ||
           op == IR_MUL_CHECKED;
}

Node *ir_integer(Builder *b, IrOp op, Rep rep, Node *left, Node *right) {
    if (node_is_constant(left) && !node_is_constant(right) && is_commutative(op))
        return ir_integer(b, op, rep, right, left);
    bool wraps = op >= IR_ADD && op <= IR_SHR && rep == REP_INT32;
    if (wraps && node_is_constant(left) && node_is_constant(right))
        return ir_int(b, (int32_t)fold(op, (uint32_t)left->constant, (uint32_t)right->constant));
    if (wraps && node_is_constant(right) && left->rep == REP_INT32 &&
        node_int(right) == (op == IR_MUL   ? 1
                            : op == IR_AND ? -1
                                           : 0))
        return left;
    return ir_add(b, &(Node){.op = op, .rep = rep}, INPUTS(left, right));
}

Node *ir_unary(Builder *b, IrOp op, Rep rep, Node *input) {
    return ir_add(b, &(Node){.op = op, .rep = rep}, INPUTS(input));
}

Node *ir_select(Builder *b, Condition condition, Node *left, Node *right, Node *if_true, Node *if_false) {
    Question question = ask_integers(b, condition, left, right);
    if (!FAILED(question.answer)) return question.answer ? if_true : if_false;
    question.form.op = IR_SELECT;
    question.form.rep = if_true->rep;
    question.form.type = ir_type(b, if_true) | ir_type(b, if_false);
    return ir_add(b, &question.form, INPUTS(question.a, question.b, if_true, if_false));
}

Node *ir_call_leaf(Builder *b, AnyFunction *function, Rep rep, MemoryClass memory, Node *const *inputs, size_t count) {
    uint32_t version = memory == MEMORY_FIXED      ? 0
                       : memory == MEMORY_VOLATILE ? VERSION_VOLATILE
                                                   : b->memory.versions[memory];
    Node form = {.op = IR_CALL_LEAF, .rep = rep, .function = function, .memory = version, .type = TYPE_ANY};
    return ir_add(b, &form, inputs, count);
}

/* ---- Knowledge ---- */

Knowledge *ir_learn(Builder *b, Node *value, Block *block, TypeSet type) {
    Knowledge *knowledge = GRAPH_NEW(b->graph, Knowledge);
    *knowledge = (Knowledge){.older = value->knowledge, .block = block, .type = type};
    if (block && b->block) value->knowledge = knowledge;
    return knowledge;
}

Knowledge *ir_knowledge(const Builder *b, Knowledge *from) {
    for (unsigned probes = 0; b->block && from && probes < 4 * MAX_PROBES; from = from->older, probes++)
        if (block_dominates(from->block, b->block)) return from;
    return NULL;
}

TypeSet ir_type(Builder *b, Node *value) {
    if (value->rep == REP_INT32) return TYPE_INT;
    if (value->rep == REP_DOUBLE) return TYPE_DOUBLE;
    TypeSet type = value->type;
    const Block *source = NULL;
    unsigned probes = 0;
    for (Knowledge *known = value->knowledge; probes++ < MAX_PROBES && (known = ir_knowledge(b, known));
         known = known->older) {
        if (types_within(known->type & value->type, type))
            source = known->block; /* this alone says as much, and is older */
        else if (!types_within(type, known->type) && (!source || known->block->index > source->index))
            source = known->block;
        type &= known->type;
    }
    if (type != value->type) ir_rely_on(b, source);
    return type;
}

TypeSet ir_expect(Builder *b, Node *value, TypeSet seen) {
    uint32_t floor = b->floor;
    TypeSet known = ir_type(b, value);
    b->floor = floor;
    TypeSet likely = seen & (known & TYPE_DOUBLE ? known | TYPE_INT : known);
    return likely != TYPE_NONE ? likely : known;
}
