/* loops.c: opening a loop on guesses about what changes in it, and checking them at its end. */
#include "jit/build/builder.h"

static bool is_number_rep(Rep rep) { return rep == REP_INT32 || rep == REP_DOUBLE; }

static Rep rep_at_entry(Builder *b, const OpenLoop *open, const RegisterHint *hint, Node *value) {
    Rep natural = build_natural_rep(b, value);
    if (b->pass >= PASS_WITHOUT_GUESSES || hint->rep == REP_TAGGED) return REP_TAGGED;
    if (hint->rep == REP_NONE) return natural;
    if (is_number_rep(natural)) return MAX(natural, hint->rep);
    bool may_check = hint->is_speculated && open->may_speculate && (ir_type(b, value) & TYPE_NUMBER);
    return may_check ? hint->rep : REP_TAGGED;
}

static void add_phi(Builder *b, OpenLoop *open, uint32_t index) {
    const RegisterHint *hint = &open->hint->registers[index];
    Node *value = b->registers[index] ? b->registers[index] : ir_value(b, VALUE_UNDEFINED);
    Rep rep = rep_at_entry(b, open, hint, value);
    Node *input = build_as(b, value, rep);
    TypeSet type = b->pass >= PASS_WITHOUT_GUESSES ? TYPE_ANY : ir_type(b, input) | hint->type;
    Node *phi = open->values[index] = phi_new(b, open->loop.header, rep, type, 1);
    phi->inputs[phi->input_count++] = input;
}

OpenLoop *build_loop_head(Builder *b, const uint64_t *changing, bool changes_env) {
    uint32_t width = b->activation->width;
    OpenLoop *open = GRAPH_NEW(b->graph, OpenLoop);
    open->activation = b->activation;
    open->pc = b->pc;
    open->hint = build_hint(b, b->activation->key * 31 + b->pc + 1, width);
    open->may_speculate = !build_is_cautious(b, CAUTION_ALONE) && !b->plan->is_last_version;
    open->entry_state = build_state_before(b);
    open->back.width = width;
    open->values = memcpy(GRAPH_ARRAY(b->graph, Node *, width), b->registers, width * sizeof(Node *));
    Block *header = block_new(b, b->block);
    header->predecessors = GRAPH_ARRAY(b->graph, Block *, 1);
    open->loop = (Loop){.outer = b->loop ? &b->loop->loop : NULL, .preheader = b->block, .header = header};
    for (uint32_t i = 0; i < width; i++) {
        bool changes = i == width - 1 ? changes_env || b->pass >= PASS_WITHOUT_GUESSES : set_has(changing, i);
        if (changes || open->hint->registers[i].needs_phi) add_phi(b, open, i);
    }

    open->memory = b->memory;
    open->first_version = ++b->version_count;
    for (uint32_t i = 0; i < MEMORY_CLASS_COUNT; i++) {
        if (b->pass >= PASS_WITHOUT_GUESSES || (open->hint->changed_classes >> i & 1))
            open->memory.versions[i] = open->first_version;
    }
    block_jump(b, header);
    b->loop = open;
    path_enter(b, (Path){header, open->memory});
    memcpy(b->registers, open->values, width * sizeof(Node *));
    b->state = NULL;
    b->first_serial = b->graph->node_count + 1;
    ir_add(b, &(Node){.op = IR_POLL}, NULL, 0);
    return open;
}

/* How the numbers that flow round a loop into `phi` are held; REP_TAGGED if they may be anything else. */
static Rep rep_of_sources(const Node *value, const Node *phi, unsigned *budget) {
    value = node_without_box((Node *)value);
    if (value == phi) return REP_NONE;
    if (value->rep != REP_TAGGED) return value->rep;
    if (types_only(value->type, TYPE_NUMBER) && value->op != IR_PHI)
        return value->type == TYPE_INT ? REP_INT32 : REP_DOUBLE;
    if (value->op != IR_PHI || value->serial < phi->serial) return REP_TAGGED;
    Rep rep = REP_NONE;
    for (uint32_t i = 0; i<value->input_count && * budget> 0; i++) {
        --*budget;
        Rep source = rep_of_sources(value->inputs[i], phi, budget);
        if (source == REP_TAGGED) return REP_TAGGED;
        rep = MAX(rep, source);
    }
    return rep;
}

/* A value that comes in tagged, is used as a number, and comes round as one, is better checked once on the way in. */
static void speculate(Builder *b, OpenLoop *open, uint32_t index) {
    RegisterHint *hint = &open->hint->registers[index];
    const Node *phi = open->values[index];
    if (hint->rep != REP_NONE || !phi->is_unboxed || !open->may_speculate || b->pass > PASS_WITHOUT_TYPES) return;
    Rep rep = REP_NONE;
    for (const Edge *edge = open->back.first; edge; edge = edge->next) {
        unsigned budget = 64;
        Rep source = edge->values[index] ? rep_of_sources(edge->values[index], phi, &budget) : REP_TAGGED;
        if (source == REP_TAGGED) return;
        rep = MAX(rep, source);
    }
    if (rep == REP_NONE) return;
    hint->rep = rep;
    hint->is_speculated = true;
    b->must_rebuild = true;
}

/* Returns what the phi takes from this edge. */
static Node *check_guess(Builder *b, RegisterHint *hint, Node *phi, Node *value) {
    Rep natural = build_natural_rep(b, value);
    if (phi->rep != REP_TAGGED && natural != phi->rep && natural != REP_INT32) {
        bool is_wider_number = natural == REP_DOUBLE;
        hint->rep = is_wider_number ? REP_DOUBLE : REP_TAGGED;
        hint->type |= ir_type(b, value);
        b->must_rebuild = true;
        return phi;
    }
    Node *input = build_as(b, value, phi->rep);
    if (phi->rep == REP_TAGGED && !ir_is(b, input, phi->type)) {
        hint->type |= b->pass + 1 >= PASS_WITHOUT_TYPES ? TYPE_ANY : ir_type(b, input);
        b->must_rebuild = true;
    }
    return input;
}

static void close_edge(Builder *b, OpenLoop *open, const Edge *edge) {
    path_reopen(b, edge->path);
    Hint *hint = open->hint;
    for (uint32_t i = 0; i < MEMORY_CLASS_COUNT; i++) {
        if (open->memory.versions[i] == open->first_version || b->memory.versions[i] == open->memory.versions[i])
            continue;
        hint->changed_classes |= 1u << i;
        b->must_rebuild = true;
    }
    for (uint32_t i = 0; i < open->back.width; i++) {
        Node *phi = open->values[i], *value = edge->values[i];
        if (phi && phi->op == IR_PHI && phi->block == open->loop.header) {
            value = check_guess(b, &hint->registers[i], phi, value ? value : ir_value(b, VALUE_UNDEFINED));
            phi->inputs[phi->input_count++] = value;
        } else if (value != phi) {
            hint->registers[i].needs_phi = true;
            b->must_rebuild = true;
        }
    }
    block_jump(b, open->loop.header);
}

void build_loop_end(Builder *b, OpenLoop *open) {
    ASSERT(b->loop == open && !b->block);
    Block *header = open->loop.header;
    header->predecessors = GRAPH_ARRAY(b->graph, Block *, 1 + open->back.count);
    header->predecessors[0] = open->loop.preheader;
    for (uint32_t i = 0; i < open->back.width; i++) {
        Node *phi = open->values[i];
        if (!phi || phi->op != IR_PHI || phi->block != header) continue;
        if (phi->rep == REP_TAGGED) speculate(b, open, i);
        Node *first = phi->inputs[0];
        phi->inputs = GRAPH_ARRAY(b->graph, Node *, 1 + open->back.count);
        phi->inputs[0] = first;
    }
    for (const Edge *edge = open->back.first; edge; edge = edge->next) close_edge(b, open, edge);
    open->loop.last = b->graph->last_block;
    b->loop = (OpenLoop *)open->loop.outer;
}
