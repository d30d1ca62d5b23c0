/* units.c: the machine code that tests the subject's units and moves over them. */
#include "regexp/native/translator.h"

enum {
    MAX_CLASSES = 512,
    MAX_COMPARED_RANGES = 12, /* beyond Latin-1; with more, C searches them */
    MAX_UNROLLED = 4,         /* required characters of a run */
    MAX_INLINE_RUN = 1024,    /* after that many units C takes over, and polls */
    LAST_UNIT = 0xFFFF,
};

/* ---- Classes ---- */

static void peek_add(Peek *peek, uint32_t bit) { peek->words[bit / 32] |= 1u << bit % 32; }

Peek peek_intersection(Peek a, Peek b) {
    for (int i = 0; i < PEEK_WORDS; i++) a.words[i] &= b.words[i];
    return a;
}

Peek peek_difference(Peek a, Peek b) {
    for (int i = 0; i < PEEK_WORDS; i++) a.words[i] &= ~b.words[i];
    return a;
}

bool peek_is_empty(const Translator *t, Peek peek) {
    if (!t->is_wide) peek.words[PEEK_WIDE / 32] &= ~(1u << PEEK_WIDE % 32);
    return !peeks_overlap(&peek, &peek);
}

UnitClass class_of_peek(const uint32_t *words) {
    UnitClass class = {0};
    memcpy(class.peek.words, words, sizeof class.peek);
    return class;
}

UnitClass class_of_ranges(const CharRange *ranges, uint32_t count) {
    UnitClass class = {0};
    for (const CharRange *range = ranges; range < ranges + count && range->first <= LAST_UNIT; range++) {
        for (uint32_t c = MIN(range->first, PEEK_WIDE); c <= MIN(range->last, PEEK_WIDE); c++) peek_add(&class.peek, c);
        bool has_all_wide = range->first <= PEEK_WIDE && range->last >= LAST_UNIT;
        if (range->last < PEEK_WIDE || has_all_wide) continue;
        if (class.range_count++ == 0) class.ranges = range;
        if (class.range_count > MAX_COMPARED_RANGES) break;
    }
    return class;
}

UnitClass class_of_set(const Translator *t, uint32_t set) {
    const SetTable *table = &t->program->sets[set];
    UnitClass class = class_of_ranges(t->program->ranges + table->first_range, t->is_wide ? table->range_count : 0);
    for (uint32_t c = 0; c < PEEK_WIDE; c++) class.peek.words[c / 32] |= (uint32_t)table->has_latin1[c] << c % 32;
    class.set = set;
    return class;
}

/* Whether the peek's Latin-1 units are one range, which is then `*range`. */
static bool is_one_range(Peek peek, CharRange *range) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < PEEK_WIDE / 32; i++) {
        uint32_t word = peek.words[i];
        if (word == 0) continue;
        if (count == 0) range->first = 32 * i + (uint32_t)__builtin_ctz(word);
        range->last = 32 * i + 31 - (uint32_t)__builtin_clz(word);
        count += (uint32_t)__builtin_popcount(word);
    }
    return count > 0 && count == range->last - range->first + 1;
}

static uint32_t class_number(Translator *t, Peek peek) {
    for (size_t i = 0; i < t->classes.count; i++)
        if (memcmp(&t->classes.items[i], &peek, PEEK_WIDE / 8) == 0) return (uint32_t)i;
    if (t->classes.count == MAX_CLASSES) t->outcome = TRANSLATION_IMPOSSIBLE;
    return t->outcome == TRANSLATION_DONE && TRANSLATOR_PUSH(t, classes, peek) ? (uint32_t)t->classes.count - 1 : 0;
}

/* ---- Tests ---- */

static Address unit_address(const Translator *t, int32_t offset) {
    return address_indexed(R_TEXT, R_POSITION, t->is_wide, ((int32_t)t->ahead + offset) * (1 << t->is_wide));
}

void emit_load_unit(Translator *t, int32_t offset) {
    asm_load(t->as, t->is_wide ? W16 : W8, R_UNIT, unit_address(t, offset));
}

static void emit_branch_on_range(Translator *t, CharRange range, bool is_inside, AsmLabel target) {
    if (range.first == range.last) {
        asm_branch(t->as, W32, is_inside ? IF_EQUAL : IF_NOT_EQUAL, asm_reg(R_UNIT), asm_imm(range.first), target);
        return;
    }
    asm_sub(t->as, W32, R_TEMP, R_UNIT, asm_imm(range.first));
    AsmOperand span = asm_imm(MIN(range.last, LAST_UNIT) - range.first);
    asm_branch(t->as, W32, is_inside ? IF_BELOW_EQUAL : IF_ABOVE, asm_reg(R_TEMP), span, target);
}

/* Sends a unit beyond Latin-1 to one of the labels, and lets others through. */
static void emit_wide_test(Translator *t, const UnitClass *class, AsmLabel inside, AsmLabel outside) {
    Assembler *as = t->as;
    bool has_some = peek_has(class->peek.words, PEEK_WIDE);
    AsmLabel wide = class->range_count ? asm_new_label(as) : has_some ? inside : outside;
    asm_branch(as, W32, IF_ABOVE_EQUAL, asm_reg(R_UNIT), asm_imm(PEEK_WIDE), wide);
    if (class->range_count == 0) return;
    asm_switch_section(as, SECTION_COLD);
    asm_bind(as, wide);
    if (class->range_count > MAX_COMPARED_RANGES) {
        asm_store(as, W32, MATCHER_FIELD(second_result), asm_reg(R_UNIT));
        emit_assist(t, ASSIST_SET_HAS, class->set, outside);
        asm_jump(as, inside);
    } else {
        for (uint32_t i = 0; i < class->range_count; i++) emit_branch_on_range(t, class->ranges[i], true, inside);
        asm_jump(as, outside);
    }
    asm_switch_section(as, SECTION_HOT);
}

void emit_branch_on_unit(Translator *t, const UnitClass *class, bool is_member, AsmLabel target) {
    Assembler *as = t->as;
    Peek lacking = peek_difference(peek_everything(), class->peek);
    CharRange range = {0};
    bool has_a_range = is_one_range(class->peek, &range), lacks_a_range = !has_a_range && is_one_range(lacking, &range);
    bool has_wide = peek_has(class->peek.words, PEEK_WIDE);
    bool range_decides_wide = class->range_count == 0 && (has_wide ? lacks_a_range : has_a_range);
    AsmLabel onward = asm_new_label(as);
    if (t->is_wide && !range_decides_wide)
        emit_wide_test(t, class, is_member ? target : onward, is_member ? onward : target);
    if (has_a_range || lacks_a_range) {
        emit_branch_on_range(t, range, is_member == has_a_range, target);
    } else {
        uint32_t number = class_number(t, class->peek);
        Address entry = address_indexed(R_TABLES, R_UNIT, 0, (int32_t)(number / CLASSES_PER_TABLE * TABLE_SIZE));
        asm_branch(as, W8, is_member ? IF_ANY_SET : IF_NONE_SET, asm_mem(entry),
                   asm_imm(1 << number % CLASSES_PER_TABLE), target);
    }
    asm_bind(as, onward);
}

/* What the class certainly has. */
static Peek sure_part(const UnitClass *class) {
    Peek sure = class->peek;
    if (class->range_count) sure.words[PEEK_WIDE / 32] &= ~(1u << PEEK_WIDE % 32);
    return sure;
}

static bool may_be_at_end(const Translator *t) { return t->available == 0 && peek_has(t->facts.next.words, PEEK_END); }

void emit_branch_on_next(Translator *t, const UnitClass *class, bool is_member, AsmLabel target) {
    Assembler *as = t->as;
    Peek end = {0};
    peek_add(&end, PEEK_END);
    Peek units = peek_difference(t->facts.next, end);
    AsmLabel onward = asm_new_label(as), inside = is_member ? target : onward, outside = is_member ? onward : target;
    bool has_all = peek_is_empty(t, peek_difference(units, sure_part(class)));
    bool has_none = peek_is_empty(t, peek_intersection(units, class->peek));
    bool has_end = peek_has(class->peek.words, PEEK_END);
    if (may_be_at_end(t) && !(has_all ? has_end : has_none && !has_end)) {
        emit_catch_up(t);
        asm_branch(as, W32, IF_ABOVE_EQUAL, asm_reg(R_POSITION), asm_reg(R_LENGTH), has_end ? inside : outside);
    }
    if (has_all || has_none) {
        asm_jump(as, has_all ? inside : outside);
    } else {
        emit_load_unit(t, 0);
        emit_branch_on_unit(t, class, is_member, target);
    }
    asm_bind(as, onward);
}

void emit_branch_if_pair_is_split(Translator *t, AsmLabel target) {
    Assembler *as = t->as;
    AsmLabel whole = asm_new_label(as);
    asm_branch(as, W32, IF_ABOVE_EQUAL, asm_reg(R_POSITION), asm_reg(R_LENGTH), whole);
    emit_load_unit(t, 0);
    emit_branch_on_range(t, (CharRange){0xDC00, 0xDFFF}, false, whole);
    asm_branch(as, W32, IF_EQUAL, asm_reg(R_POSITION), asm_imm(0), whole);
    emit_load_unit(t, -1);
    emit_branch_on_range(t, (CharRange){0xD800, 0xDBFF}, true, target);
    asm_bind(as, whole);
}

/* ---- Moving on ---- */

void emit_catch_up(Translator *t) {
    asm_add(t->as, W64, R_POSITION, R_POSITION, asm_imm(t->ahead));
    t->ahead = 0;
}

void emit_require(Translator *t, uint32_t count) {
    if (t->available == 0 && !may_be_at_end(t)) t->available = 1;
    if (count <= t->available) return;
    uint32_t last = t->ahead + count - 1;
    if (last > 0) asm_add(t->as, W64, R_TEMP, R_POSITION, asm_imm(last));
    asm_branch(t->as, W64, IF_ABOVE_EQUAL, asm_reg(last > 0 ? R_TEMP : R_POSITION), asm_reg(R_LENGTH), failure(t));
    t->available = count;
}

void note_units_taken(Translator *t, uint32_t count) {
    t->ahead += count;
    t->available -= MIN(t->available, count);
    t->facts.next = peek_everything();
}

/* After a move by an amount that is not known. */
static void forget_position(Translator *t) {
    t->available = 0;
    t->facts.next = peek_everything();
}

void emit_take_unit(Translator *t, const UnitClass *class, AsmLabel otherwise) {
    emit_branch_on_next(t, class, false, otherwise);
    note_units_taken(t, 1);
}

static void emit_branch_if_surrogate(Translator *t, AsmLabel target) {
    emit_branch_on_range(t, (CharRange){0xD800, 0xDFFF}, true, target);
}

/* In the cold section: has C move the position, and goes on at `done`. */
static void emit_assisted_move(Translator *t, AsmLabel start, AssistKind kind, uint32_t set, AsmLabel none,
                               AsmLabel done) {
    asm_switch_section(t->as, SECTION_COLD);
    asm_bind(t->as, start);
    emit_assist(t, kind, set, none);
    asm_move(t->as, W32, R_POSITION, asm_reg(R_UNIT));
    asm_jump(t->as, done);
    asm_switch_section(t->as, SECTION_HOT);
}

void emit_take_character(Translator *t, uint32_t set, AsmLabel otherwise) {
    Assembler *as = t->as;
    UnitClass class = class_of_set(t, set);
    if (!is_by_point(t, set)) {
        emit_take_unit(t, &class, otherwise);
        return;
    }
    AsmLabel surrogate = asm_new_label(as), done = asm_new_label(as);
    emit_catch_up(t);
    asm_branch(as, W32, IF_ABOVE_EQUAL, asm_reg(R_POSITION), asm_reg(R_LENGTH), otherwise);
    emit_load_unit(t, 0);
    emit_branch_if_surrogate(t, surrogate);
    emit_branch_on_unit(t, &class, false, otherwise);
    asm_add(as, W64, R_POSITION, R_POSITION, asm_imm(1));
    emit_assisted_move(t, surrogate, ASSIST_STEP, set, otherwise, done);
    asm_bind(as, done);
    forget_position(t);
}

/* Two units to a comparison. More would have to be blinded, which costs as much as it saves. */
void emit_take_text(Translator *t, const uint32_t *units, uint32_t count) {
    if (count % 2) {
        CharRange first = {units[0], units[0]};
        UnitClass class = class_of_ranges(&first, 1);
        emit_take_unit(t, &class, failure(t));
    }
    for (uint32_t i = count % 2; i < count; i += 2) {
        if (!t->is_wide && (units[i] | units[i + 1]) >= PEEK_WIDE) asm_jump(t->as, failure(t));
        AsmOperand both = asm_untrusted(units[i] | units[i + 1] << (8 << t->is_wide));
        asm_branch(t->as, t->is_wide ? W32 : W16, IF_NOT_EQUAL, asm_mem(unit_address(t, 0)), both, failure(t));
        note_units_taken(t, 2);
    }
}

/* ---- Runs ---- */

/* Takes units of the set, up to `most`. Goes to `done` at one that it lacks, to `surrogate` (if given) at one of those,
 * and otherwise on. */
static void emit_unit_loop(Translator *t, uint32_t set, uint32_t most, AsmLabel surrogate, AsmLabel done) {
    Assembler *as = t->as;
    UnitClass class = class_of_set(t, set);
    AsmLabel round = asm_new_label(as);
    asm_branch(as, W32, IF_ABOVE_EQUAL, asm_reg(R_POSITION), asm_reg(R_LENGTH), done);
    asm_add(as, W64, R_LIMIT, R_POSITION, asm_imm(most));
    asm_select(as, W64, IF_ABOVE, R_LIMIT, asm_reg(R_LIMIT), asm_reg(R_LENGTH), R_LENGTH, R_LIMIT);
    asm_bind(as, round);
    emit_load_unit(t, 0);
    if (surrogate != ASM_NO_LABEL) emit_branch_if_surrogate(t, surrogate);
    emit_branch_on_unit(t, &class, false, done);
    asm_add(as, W64, R_POSITION, R_POSITION, asm_imm(1));
    asm_branch(as, W32, IF_BELOW, asm_reg(R_POSITION), asm_reg(R_LIMIT), round);
}

void emit_take_all(Translator *t, uint32_t set) {
    Assembler *as = t->as;
    emit_catch_up(t);
    forget_position(t);
    UnitClass class = class_of_set(t, set);
    Peek lacking = peek_difference(peek_everything(), sure_part(&class));
    lacking.words[PEEK_END / 32] &= ~(1u << PEEK_END % 32);
    const SetTable *table = &t->program->sets[set];
    if (peek_is_empty(t, lacking) && (!is_by_point(t, set) || table->has_all_pairs)) {
        asm_move(as, W64, R_POSITION, asm_reg(R_LENGTH));
        return;
    }
    AsmLabel rest = asm_new_label(as), done = asm_new_label(as);
    uint32_t most = table->stops.is_usable[t->is_wide] ? SHORT_RUN : MAX_INLINE_RUN;
    emit_unit_loop(t, set, most, is_by_point(t, set) && !table->has_all_pairs ? rest : ASM_NO_LABEL, done);
    asm_branch(as, W32, IF_BELOW, asm_reg(R_POSITION), asm_reg(R_LENGTH), rest);
    emit_assisted_move(t, rest, ASSIST_FINISH_RUN, set, t->give_up, done);
    asm_bind(as, done);
}

void emit_run(Translator *t, const uint32_t *pc) {
    Assembler *as = t->as;
    uint32_t set = pc[1], min = pc[2], max = pc[3];
    uint32_t unrolled = min <= MAX_UNROLLED ? min : 0, most = max - unrolled;
    bool counts_in_c = is_by_point(t, set) ? unrolled < min || (max != UNBOUNDED && most > 1)
                                           : max != UNBOUNDED && most > MAX_INLINE_RUN;
    if (counts_in_c) {
        emit_catch_up(t);
        emit_assist(t, ASSIST_RUN, (uint32_t)(pc - t->program->code), failure(t));
        asm_move(as, W32, R_POSITION, asm_reg(R_UNIT));
        asm_load(as, W32, R_EXTRA, MATCHER_FIELD(second_result));
        forget_position(t);
        return;
    }
    emit_require(t, unrolled);
    for (uint32_t i = 0; i < unrolled; i++) emit_take_character(t, set, failure(t));
    if (most == 0) return;

    emit_catch_up(t);
    if (*pc == RX_GREEDY || unrolled < min) asm_add(as, W64, R_EXTRA, R_POSITION, asm_untrusted(min - unrolled));
    AsmLabel done = asm_new_label(as);
    if (max == UNBOUNDED) {
        emit_take_all(t, set);
    } else if (most == 1) {
        emit_take_character(t, set, done);
        emit_catch_up(t);
    } else {
        emit_unit_loop(t, set, most, ASM_NO_LABEL, done);
    }
    asm_bind(as, done);
    if (unrolled < min) asm_branch(as, W64, IF_BELOW, asm_reg(R_POSITION), asm_reg(R_EXTRA), failure(t));
    forget_position(t);
}
