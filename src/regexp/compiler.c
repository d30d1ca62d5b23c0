/* compiler.c: emits a program from an analysed tree. Each term is emitted once, so code is linear in the pattern.
 *
 * A term is emitted knowing what must follow it. That lets a choice or loop skip branches that cannot match the next
 * unit, and push no backtrack entry when only one branch can. Lookbehinds run backwards and do without. */
#include "base/memory.h"
#include "regexp/program.h"

enum {
    MIN_SWITCH_ALTERNATIVES = 4,
    MAX_OVERLAP_SEARCH = 64, /* alternatives examined for one that shares a first unit */
    MAX_SET_SEARCH = 64,     /* earlier tables examined for one to share */
};

typedef struct Emitter {
    RegExpBuild *build;
    const Tree *tree;
    VEC(uint32_t) code;
    VEC(SetTable) sets;
    VEC(CharSet) set_sources;
    CharSet ranges;
    uint32_t register_count;
    bool is_backward;
    bool is_conditional; /* a match may skip or repeat the current term */
} Emitter;

static uint32_t here(const Emitter *emitter) { return emitter->code.count; }

static void emit_words(Emitter *emitter, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++) BUILD_PUSH(emitter->build, &emitter->code, words[i]);
}

#define EMIT(emitter, ...) emit_words(emitter, (uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})))

static void emit_peek(Emitter *emitter, Peek peek) { emit_words(emitter, peek.words, PEEK_WORDS); }

/* The operands that await one target, chained through themselves. 0 is none. */
typedef uint32_t Label;

static void emit_target(Emitter *emitter, Label *label) {
    Label previous = *label;
    *label = here(emitter);
    EMIT(emitter, previous);
}

static void emit_jump(Emitter *emitter, RegExpOpcode opcode, Label *label) {
    EMIT(emitter, opcode);
    emit_target(emitter, label);
}

static void bind(Emitter *emitter, Label label) {
    while (label && emitter->build->status == REGEXP_OK) {
        uint32_t *operand = &emitter->code.items[label];
        label = *operand;
        *operand = here(emitter);
    }
}

static FewUnits find_stops(const CharSet *set) {
    FewUnits stops = {.is_usable = {true, true}};
    uint32_t count = 0, unit = 0;
    for (size_t i = 0; i <= set->count; i++) {
        for (; unit <= 0xFFFF && (i == set->count || unit < set->items[i].first); unit++) {
            if (count == FEW) {
                stops.is_usable[0] = unit >= 256;
                stops.is_usable[1] = false;
                return stops;
            }
            for (uint32_t place = count++; place < FEW; place++) stops.units[place] = unit;
        }
        if (i < set->count) unit = set->items[i].last + 1;
    }
    return stops;
}

static uint32_t intern_set(Emitter *emitter, const Term *term) {
    CharSet set = {0};
    if (term->kind == TERM_SET)
        set = term->set;
    else
        char_set_add(emitter->build, &set, term->unit, term->unit);
    size_t count = emitter->set_sources.count;
    for (size_t i = count - MIN(count, MAX_SET_SEARCH); i < count; i++) {
        const CharSet *other = &emitter->set_sources.items[i];
        if (other->count == set.count &&
            (!set.count || !memcmp(other->items, set.items, set.count * sizeof(CharRange))))
            return i;
    }
    SetTable table = {.first_range = emitter->ranges.count, .stops = find_stops(&set)};
    for (size_t i = 0; i < set.count; i++) {
        CharRange range = set.items[i];
        for (uint32_t c = range.first; c <= MIN(range.last, 255); c++) table.has_latin1[c] = true;
        if (range.last < 256) continue;
        BUILD_PUSH(emitter->build, &emitter->ranges, range);
        table.range_count++;
        table.is_by_point |=
            emitter->tree->is_unicode && (range.last > 0xFFFF || (range.first <= 0xDFFF && range.last >= 0xD800));
        table.has_all_pairs |= range.first <= 0xD800 && range.last == MAX_CODE_POINT;
    }
    BUILD_PUSH(emitter->build, &emitter->sets, table);
    BUILD_PUSH(emitter->build, &emitter->set_sources, set);
    return count;
}

static void emit_term(Emitter *emitter, Term *term, const Peek *follow);

static void emit_set(Emitter *emitter, const Term *term) {
    const CharRange *ranges = term->set.items;
    bool is_two_units = term->set.count == 2 && ranges[0].first == ranges[0].last &&
                        ranges[1].first == ranges[1].last && ranges[1].last < 0xD800;
    if (is_two_units && !emitter->is_backward)
        EMIT(emitter, RX_EITHER, ranges[0].first, ranges[1].first);
    else
        EMIT(emitter, emitter->is_backward ? RX_BACK_SET : RX_SET, intern_set(emitter, term));
}

/* Emits the characters from `term` on, and returns the term after them. */
static Term *emit_text(Emitter *emitter, Term *term) {
    uint32_t count = 0;
    for (const Term *unit = term; unit && unit->kind == TERM_CHAR; unit = unit->next) count++;
    EMIT(emitter, RX_TEXT, count);
    for (; count; count--, term = term->next) EMIT(emitter, term->unit);
    return term;
}

static void emit_sequence(Emitter *emitter, Term *sequence, const Peek *follow) {
    Peek needed = *follow;
    for (Term *term = sequence->last_child; term; term = term->previous) {
        term->follow = needed;
        needed = term_entry(term, needed);
        if (emitter->is_backward) emit_term(emitter, term, follow);
    }
    for (Term *term = sequence->child; term && !emitter->is_backward;) {
        if (term->kind == TERM_CHAR && term->next && term->next->kind == TERM_CHAR) {
            term = emit_text(emitter, term);
        } else {
            emit_term(emitter, term, &term->follow);
            term = term->next;
        }
    }
}

static Peek entry_of(const Emitter *emitter, const Term *term, const Peek *follow) {
    return emitter->is_backward ? peek_everything() : term_entry(term, *follow);
}

/* Goes on if `entry` passes and to `otherwise` if not. If it goes on and later fails, resumes at `retry` if given. */
static void emit_branch(Emitter *emitter, Peek entry, Label *otherwise, Label *retry) {
    Peek everything = peek_everything();
    if (memcmp(&entry, &everything, sizeof entry) == 0) {
        if (retry) emit_jump(emitter, RX_FORK, retry);
        return;
    }
    emit_jump(emitter, retry ? RX_GUARDED_FORK : RX_GUARD, otherwise);
    if (retry) emit_target(emitter, retry);
    emit_peek(emitter, entry);
}

typedef struct Alternative {
    Term *term;
    Peek entry;
    Label start;
} Alternative;

/* Jumps to the first alternative that can take the next unit, or to one before it when there are over 256. */
static void emit_switch(Emitter *emitter, Alternative *alternatives, size_t count) {
    union {
        uint8_t bytes[SWITCH_WORDS * 4];
        uint32_t words[SWITCH_WORDS];
    } table = {{0}};
    size_t last = MIN(count - 1, UINT8_MAX);
    for (uint32_t bit = 0; bit <= PEEK_END; bit++)
        while (table.bytes[bit] < last && !peek_has(alternatives[table.bytes[bit]].entry.words, bit))
            table.bytes[bit]++;
    EMIT(emitter, RX_SWITCH);
    emit_words(emitter, table.words, SWITCH_WORDS);
    for (size_t i = 0; i <= last; i++) emit_target(emitter, &alternatives[i].start);
}

/* The next alternative worth trying when the one at `index` has passed its guard and then failed. */
static Label *find_retry(Alternative *alternatives, size_t count, size_t index) {
    for (size_t i = index + 1; i < count; i++)
        if (i - index == MAX_OVERLAP_SEARCH || peeks_overlap(&alternatives[index].entry, &alternatives[i].entry))
            return &alternatives[i].start;
    return NULL;
}

/* Emits a PICK if the choice gains by one, and then its alternatives need no guards. */
static NOINLINE bool emit_pick(Emitter *emitter, const Term *choice, Alternative *alternatives) {
    Trie trie;
    if (!trie_make(emitter->build, emitter->tree, choice, emitter->is_backward, &trie)) return false;
    PickTable table = {emitter->tree->case_mode, emitter->is_backward, trie.nodes.count};
    EMIT(emitter, RX_PICK, RX_PICK_NEXT);
    emit_words(emitter, (const uint32_t *)&table, sizeof table / sizeof(uint32_t));
    for (size_t i = 0; i < trie.nodes.count && build_continues(emitter->build); i++)
        emit_words(emitter, (const uint32_t *)&trie.nodes.items[i], sizeof(TrieNode) / sizeof(uint32_t));
    for (uint32_t i = 0; i < trie.end_count && build_continues(emitter->build); i++)
        emit_target(emitter, &alternatives[trie.ends[i]].start);
    return true;
}

static void emit_choice(Emitter *emitter, Term *choice, const Peek *follow) {
    VEC(Alternative) list = {0};
    for (Term *term = choice->child; term; term = term->next)
        BUILD_PUSH(emitter->build, &list, (Alternative){term, entry_of(emitter, term, follow), 0});
    bool is_guarded = !emit_pick(emitter, choice, list.items);
    if (is_guarded && list.count >= MIN_SWITCH_ALTERNATIVES && !emitter->is_backward)
        emit_switch(emitter, list.items, list.count);
    Label end = 0;
    for (size_t i = 0; i < list.count && build_continues(emitter->build); i++) {
        bool is_last = i + 1 == list.count;
        bind(emitter, list.items[i].start);
        if (is_guarded && !is_last)
            emit_branch(emitter, list.items[i].entry, &list.items[i + 1].start, find_retry(list.items, list.count, i));
        emit_term(emitter, list.items[i].term, follow);
        if (!is_last) emit_jump(emitter, RX_JUMP, &end);
    }
    bind(emitter, end);
}

static void emit_character_loop(Emitter *emitter, const Term *loop, const Peek *follow) {
    uint32_t set = intern_set(emitter, loop->child), min = loop->repeat.min, max = loop->repeat.max;
    if (min == max || !peeks_overlap(&loop->child->first, follow)) {
        EMIT(emitter, RX_RUN, set, min, max);
        return;
    }
    if (!loop->repeat.is_lazy) {
        EMIT(emitter, RX_GREEDY, set, min, max, RX_RETREAT);
    } else {
        if (min) EMIT(emitter, RX_RUN, set, min, min);
        EMIT(emitter, RX_LAZY, max == UNBOUNDED ? max : max - min, RX_ADVANCE, set);
    }
    emit_peek(emitter, *follow);
}

/* Decides between an optional round, which comes next, and leaving the loop. */
static void emit_loop_branch(Emitter *emitter, const Term *loop, const Peek *follow, Label *body, Label *exit) {
    Peek entry = entry_of(emitter, loop->child, follow), leaving = emitter->is_backward ? peek_everything() : *follow;
    if (!peeks_overlap(&entry, &leaving)) {
        emit_branch(emitter, entry, exit, NULL);
    } else if (!loop->repeat.is_lazy) {
        emit_branch(emitter, entry, exit, exit);
    } else {
        emit_branch(emitter, leaving, body, body);
        emit_jump(emitter, RX_JUMP, exit);
    }
}

static void emit_loop(Emitter *emitter, Term *loop, const Peek *follow) {
    uint32_t min = loop->repeat.min, max = loop->repeat.max;
    bool may_be_empty = loop->child->min_length == 0;
    bool is_counted = max > 1 && (max != UNBOUNDED || min > 1 || (min == 1 && may_be_empty));
    uint32_t counter = is_counted ? emitter->register_count++ : 0;
    uint32_t round_start = may_be_empty ? emitter->register_count++ : 0;
    Label body = 0, exit = 0;

    if (is_counted)
        EMIT(emitter, RX_COUNT_RESET, counter);
    else if (min == 1)
        emit_jump(emitter, RX_JUMP, &body);
    uint32_t head = here(emitter);
    if (is_counted) {
        EMIT(emitter, RX_COUNT_TEST, counter, min, max);
        emit_target(emitter, &body);
        emit_target(emitter, &exit);
    }
    emit_loop_branch(emitter, loop, follow, &body, &exit);

    bind(emitter, body);
    if (may_be_empty) EMIT(emitter, RX_SAVE, round_start);
    /* A lone group around the body overwrites itself each round, which only a reference could tell from clearing. */
    uint32_t first_group =
        loop->repeat.first_group + (loop->child->kind == TERM_GROUP && !emitter->tree->has_references);
    if (max > 1 && first_group < loop->repeat.end_group)
        EMIT(emitter, RX_CLEAR, 2 * first_group, 2 * loop->repeat.end_group);
    Peek after_round = max > 1 ? peek_union(loop->child->first, *follow) : *follow;
    emit_term(emitter, loop->child, &after_round);
    if (is_counted)
        EMIT(emitter, RX_COUNT_ROUND, counter, min, round_start);
    else if (may_be_empty)
        EMIT(emitter, RX_PROGRESS, round_start);
    if (max > 1) EMIT(emitter, RX_LOOP, head);
    bind(emitter, exit);
}

static void emit_repeat(Emitter *emitter, Term *term, const Peek *follow) {
    if (term->repeat.max == 0) return;
    bool is_one_character = term->child->kind == TERM_CHAR || term->child->kind == TERM_SET;
    if (term->repeat.min == 1 && term->repeat.max == 1)
        emit_term(emitter, term->child, follow);
    else if (is_one_character && !emitter->is_backward)
        emit_character_loop(emitter, term, follow);
    else
        emit_loop(emitter, term, follow);
}

static void emit_group(Emitter *emitter, Term *term, const Peek *follow) {
    RegExpOpcode save = emitter->is_conditional || emitter->tree->has_references ? RX_SAVE : RX_SAVE_FINAL;
    EMIT(emitter, save, 2 * term->group + emitter->is_backward);
    emit_term(emitter, term->child, follow);
    EMIT(emitter, save, 2 * term->group + !emitter->is_backward);
}

static void emit_look(Emitter *emitter, Term *term) {
    uint32_t state = emitter->register_count;
    emitter->register_count += 2;
    bool was_backward = emitter->is_backward;
    emitter->is_backward = term->look.is_behind;
    Peek anything = peek_everything();
    Label end = 0;
    if (term->look.is_negative) emit_branch(emitter, entry_of(emitter, term->child, &anything), &end, NULL);
    EMIT(emitter, RX_LOOK, state);
    if (term->look.is_negative) emit_jump(emitter, RX_FORK, &end);
    emit_term(emitter, term->child, &anything);
    EMIT(emitter, term->look.is_negative ? RX_LOOK_REJECT : RX_LOOK_ACCEPT, state);
    bind(emitter, end);
    emitter->is_backward = was_backward;
}

/* Of the groups that share a name at most one is set, and the others match the empty string. */
static void emit_reference(Emitter *emitter, const Term *term) {
    if (term->reference.name.length == 0) {
        EMIT(emitter, RX_REFERENCE, term->reference.group, term->reference.case_mode, emitter->is_backward);
        return;
    }
    const GroupName *names = emitter->tree->names.items;
    for (uint32_t number = term->reference.name_number; number; number = names[number - 1].namesake)
        EMIT(emitter, RX_REFERENCE, names[number - 1].group, term->reference.case_mode, emitter->is_backward);
}

static void emit_term(Emitter *emitter, Term *term, const Peek *follow) {
    if (!build_continues(emitter->build)) return;
    bool was_conditional = emitter->is_conditional;
    emitter->is_conditional |= term->kind != TERM_SEQUENCE && term->kind != TERM_GROUP;
    switch (term->kind) {
    case TERM_CHAR: EMIT(emitter, emitter->is_backward ? RX_BACK_CHAR : RX_CHAR, term->unit); break;
    case TERM_SET: emit_set(emitter, term); break;
    case TERM_SEQUENCE: emit_sequence(emitter, term, follow); break;
    case TERM_CHOICE: emit_choice(emitter, term, follow); break;
    case TERM_GROUP: emit_group(emitter, term, follow); break;
    case TERM_REPEAT: emit_repeat(emitter, term, follow); break;
    case TERM_LOOK: emit_look(emitter, term); break;
    case TERM_REFERENCE: emit_reference(emitter, term); break;
    case TERM_START: EMIT(emitter, RX_START); break;
    case TERM_END: EMIT(emitter, RX_END); break;
    case TERM_LINE_START: EMIT(emitter, RX_LINE_START); break;
    case TERM_LINE_END: EMIT(emitter, RX_LINE_END); break;
    case TERM_BOUNDARY: EMIT(emitter, RX_BOUNDARY, term->boundary.is_negative, term->boundary.folds_case); break;
    }
    emitter->is_conditional = was_conditional;
}

/* Copies an array to the program's tail. */
static void *place(char **tail, const void *items, size_t size) {
    void *copy = *tail;
    if (size) memcpy(copy, items, size);
    *tail += size;
    return copy;
}

static Chars place_chars(char **tail, Chars chars) {
    chars.latin1 = place(tail, chars.latin1, chars_byte_size(chars));
    return chars;
}

/* The arrays go in order of decreasing alignment. */
static RegExpProgram *assemble(const Emitter *emitter, const SearchPlan *plan, Chars pattern, RegExpFlags flags) {
    const Tree *tree = emitter->tree;
    size_t names_size = tree->names.count ? tree->group_count * sizeof(Chars) : 0;
    size_t code_size = emitter->code.count * sizeof(uint32_t), sets_size = emitter->sets.count * sizeof(SetTable);
    size_t ranges_size = emitter->ranges.count * sizeof(CharRange);
    size_t size = sizeof(RegExpProgram) + names_size + code_size + sets_size + ranges_size + chars_byte_size(pattern);
    for (size_t i = 0; i < tree->names.count; i++) size += chars_byte_size(tree->names.items[i].text);
    RegExpProgram *program = mem_alloc_zeroed(size);
    if (!program) {
        build_fail(emitter->build, REGEXP_NO_MEMORY, NULL);
        return NULL;
    }
    atomic_init(&program->references, 1);
    program->size = size;
    program->flags = flags & PROGRAM_FLAGS;
    program->counts.groups = tree->group_count;
    program->counts.registers = emitter->register_count;
    program->code_length = emitter->code.count;
    program->plan = *plan;
    Chars *names = (Chars *)(program + 1);
    char *tail = (char *)names + names_size;
    program->names = names_size ? names : NULL;
    program->code = place(&tail, emitter->code.items, code_size);
    program->sets = place(&tail, emitter->sets.items, sets_size);
    program->ranges = place(&tail, emitter->ranges.items, ranges_size);
    for (size_t i = 0; i < tree->names.count; i++)
        names[tree->names.items[i].group] = place_chars(&tail, tree->names.items[i].text);
    program->pattern = place_chars(&tail, pattern);
    return program;
}

static RegExpProgram *compile(RegExpBuild *build, Chars pattern, RegExpFlags flags) {
    Tree tree;
    tree_parse(build, pattern, flags, &tree);
    tree_analyze(build, &tree);
    if (build->status != REGEXP_OK) return NULL;
    Emitter emitter = {.build = build, .tree = &tree, .register_count = 2 * tree.group_count};
    Peek anything = peek_everything();
    EMIT(&emitter, RX_UNDO, RX_EXHAUSTED);
    emit_term(&emitter, tree.root, &anything);
    EMIT(&emitter, RX_MATCH);
    SearchPlan plan;
    const Term *opening_loop = search_plan_make(build, &tree, &plan);
    if (opening_loop) plan.opening_set = 1 + intern_set(&emitter, opening_loop->child);
    return build->status == REGEXP_OK ? assemble(&emitter, &plan, pattern, flags) : NULL;
}

RegExpStatus regexp_compile(Chars pattern, RegExpFlags flags, Safepoint *sp, RegExpProgram **program,
                            const char **message) {
    RegExpBuild build = {.arena.payer = sp, .sp = sp};
    *program = compile(&build, pattern, flags);
    arena_free(&build.arena);
    *message = build.message;
    return build.status;
}
