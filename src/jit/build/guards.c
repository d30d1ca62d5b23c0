/* guards.c: comparisons with the words of the link table, and the facts that those words stand for. */
#include "jit/build/builder.h"

#include "vm/exec/call.h"

bool key_name_is(KeyName a, KeyName b) {
    if (!a.name || !b.name) return a.name == b.name && key_is(a.fixed, b.fixed);
    return a.name->hash == b.name->hash && chars_equal(a.name->chars, b.name->chars);
}

uint32_t key_name_hash(KeyName key) {
    return key.name ? key.name->hash : key_is_atom(key.fixed) ? key_as_atom(key.fixed)->hash : 0;
}

KeyName build_key(const Builder *b, uint32_t operand) {
    const Code *code = b->activation->body->code;
    return (KeyName){.name = code->constants[code->cache_keys[operand_32(b->instruction + operand)]].name};
}

Guard *guard_new(Builder *b, GuardKind kind, uint32_t ways, uint32_t argument) {
    Guard *guard = GRAPH_NEW(b->graph, Guard);
    *guard = (Guard){.kind = kind, .ways = (uint8_t)ways, .argument = argument};
    guard->detail_count = (uint16_t)guard_own_detail_count(kind);
    return guard;
}

static bool is_same_fact(const Fact *a, const Fact *b) {
    return a->kind == b->kind && a->slot == b->slot && a->base == b->base && a->serial == b->serial &&
           key_name_is(a->key, b->key);
}

const Fact *guard_add_fact(Builder *b, Guard *guard, Fact wanted) {
    for (const Fact *fact = guard->first; fact; fact = fact->next)
        if (is_same_fact(fact, &wanted)) return fact;
    if (guard->fact_count == MAX_FACTS) graph_give_up(b->graph, "a guard has too many facts");
    Fact *fact = GRAPH_NEW(b->graph, Fact);
    *fact = wanted;
    fact->number = guard->fact_count++;
    fact->detail = guard->detail_count;
    guard->detail_count += fact_detail_count(fact->kind);
    *(guard->last ? &guard->last->next : &guard->first) = fact;
    return guard->last = fact;
}

/* A guard that takes no later facts can use the same word wherever it stands. */
static Guard *shared_guard(Builder *b, GuardKind kind, uint32_t argument, Fact fact) {
    enum { MAX_PROBES = 256 };
    unsigned probes = 0;
    for (Guard *guard = b->graph->guards; guard && probes++ < MAX_PROBES; guard = guard->next)
        if (guard->kind == kind && guard->argument == argument && is_same_fact(guard->first, &fact)) return guard;
    Guard *guard = guard_new(b, kind, 1, argument);
    guard_add_fact(b, guard, fact);
    guard->next = b->graph->guards;
    return b->graph->guards = guard;
}

Node *build_guard(Builder *b, Guard *guard, Node *subject, Node *second) {
    Node form = {.op = IR_GUARD, .guard = guard, .memory = b->memory.versions[MEMORY_LAYOUT], .type = TYPE_INTERNAL};
    if (!subject)
        form.rep = REP_TAGGED;
    else if (guard->ways > 1)
        form.rep = guard->kind == GUARD_SCRIPT ? REP_INT32 : REP_WORD;
    if (guard->kind == GUARD_ATOM) form.type = TYPE_STRING;
    /* That an object lacks a key is only as old as the last transition. */
    if (guard->kind == GUARD_SHAPE || guard->kind == GUARD_KEYED)
        form.memory = MAX(form.memory, b->memory.versions[MEMORY_TRANSITION]);
    /* What a function is does not change, and a debugger that wants it interpreted takes over every frame. */
    if (guard->kind == GUARD_FUNCTION || guard->kind == GUARD_SCRIPT || guard->kind == GUARD_SHORTCUT) form.memory = 0;
    return ir_add(b, &form, (Node *[]){subject, second}, second ? 2 : subject ? 1 : 0);
}

Node *build_linked(Builder *b, GuardKind kind, uint32_t argument, KeyName key) {
    uint32_t floor = b->floor;
    b->floor = 0;
    Node *word = build_guard(b, shared_guard(b, kind, argument, (Fact){.key = key}), NULL, NULL);
    b->floor = floor;
    return word;
}

Node *build_detail(Builder *b, Node *guard, uint32_t index, Rep rep) {
    return ir_add(b, &(Node){.op = IR_DETAIL, .rep = rep, .constant = index, .type = TYPE_INTERNAL}, INPUTS(guard));
}

Node *build_string_constant(Builder *b, const Name *name) {
    Chars text = name->chars;
    if (text.length == 0) return ir_value(b, ATOM_VALUE(empty));
    if (text.length == 1 && !text.is_wide) return ir_value(b, value_from_string(&static_unit_atoms[text.latin1[0]]));
    Node *atom = build_linked(b, GUARD_ATOM, 0, (KeyName){.name = name});
    if (!atom->knowledge) ir_learn(b, atom, atom->block, TYPE_STRING)->is_flat = true;
    return atom;
}

void build_check_shortcut(Builder *b, Node *callee, Shortcut shortcut) {
    /* Many built-ins share each of the first few. */
    bool is_one_function = shortcut > SHORTCUT_QUIET_STATIC;
    Guard *guard = is_one_function ? shared_guard(b, GUARD_SHORTCUT, shortcut, (Fact){0})
                                   : guard_new(b, GUARD_SHORTCUT, 1, shortcut);
    callee = build_tagged(b, callee);
    ir_learn(b, callee, build_guard(b, guard, callee, NULL)->block, TYPE_OTHER_CALLABLE);
}

static Fact callee_fact(const Body *body) { return (Fact){.kind = FACT_CALLEE, .serial = body->profile->serial}; }

void build_check_function(Builder *b, Node *callee, const Body *body) {
    Node *guard = build_guard(b, shared_guard(b, GUARD_FUNCTION, 0, callee_fact(body)), callee, NULL);
    ir_learn(b, callee, guard->block, TYPE_FUNCTION);
}

Node *build_check_scripts(Builder *b, Node *callee, Body *const *bodies, uint32_t count) {
    build_check_type(b, callee, TYPE_FUNCTION);
    Guard *guard =
        count == 1 ? shared_guard(b, GUARD_SCRIPT, 0, callee_fact(bodies[0])) : guard_new(b, GUARD_SCRIPT, count, 0);
    for (uint32_t i = 0; count > 1 && i < count; i++) guard_add_fact(b, guard, callee_fact(bodies[i]));
    return build_guard(b, guard, build_load(b, FIELD(callee, Function, script, MEMORY_FIXED)), NULL);
}
