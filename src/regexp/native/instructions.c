/* instructions.c: the machine code for each instruction, and the facts that flow between them.
 *
 * Only LOOP jumps backwards, so every other way into an instruction is known by the time that it is reached. At a jump
 * and at a join, `ahead` is 0. */
#include "regexp/native/translator.h"

#include <stdlib.h>

enum { MAX_INSTRUCTIONS = 2048 };

static const uint32_t *pick_targets(const PickTable *table, uint32_t *count) {
    *count = 0;
    for (uint32_t i = 0; i < table->node_count; i++) *count += table->nodes[i].end_count;
    return (const uint32_t *)(table->nodes + table->node_count);
}

/* The targets are followed by the first alternative, which the first of them names. */
static uint32_t switch_target_count(const Translator *t, const uint32_t *pc) {
    return pc[1 + SWITCH_WORDS] - (uint32_t)(pc + 1 + SWITCH_WORDS - t->program->code);
}

/* A GREEDY, LAZY or PICK counts as one with the instruction that it goes on as. */
static uint32_t length_of(const Translator *t, const uint32_t *pc) {
    switch ((RegExpOpcode)*pc) {
    case RX_TEXT: return 2 + pc[1];
    case RX_GREEDY: return 5 + PEEK_WORDS;
    case RX_LAZY: return 4 + PEEK_WORDS;
    case RX_GUARD: return 2 + PEEK_WORDS;
    case RX_GUARDED_FORK: return 3 + PEEK_WORDS;
    case RX_SWITCH: return 1 + SWITCH_WORDS + switch_target_count(t, pc);
    case RX_PICK: {
        uint32_t count;
        const uint32_t *targets = pick_targets((const PickTable *)(pc + 2), &count);
        return (uint32_t)(targets + count - pc);
    }
    case RX_COUNT_TEST: return 6;
    case RX_RUN:
    case RX_COUNT_ROUND:
    case RX_REFERENCE: return 4;
    case RX_EITHER:
    case RX_CLEAR:
    case RX_BOUNDARY: return 3;
    case RX_MATCH:
    case RX_START:
    case RX_END:
    case RX_LINE_START:
    case RX_LINE_END: return 1;
    default: return 2;
    }
}

static bool may_push(RegExpOpcode opcode) {
    return opcode == RX_GREEDY || opcode == RX_LAZY || opcode == RX_FORK || opcode == RX_GUARDED_FORK ||
           opcode == RX_PICK || opcode == RX_SAVE || opcode == RX_CLEAR || opcode == RX_COUNT_RESET ||
           opcode == RX_COUNT_ROUND;
}

/* ---- Joins ---- */

/* NULL if there is no memory. */
static Join *join_at(Translator *t, uint32_t target) {
    if (t->join_numbers[target] == 0 && TRANSLATOR_PUSH(t, joins, (Join){.label = asm_new_label(t->as)}))
        t->join_numbers[target] = (uint32_t)t->joins.count;
    return t->join_numbers[target] ? &t->joins.items[t->join_numbers[target] - 1] : NULL;
}

static void merge_facts(Facts *into, Facts other) {
    if (!other.is_reachable) return;
    if (into->is_reachable) other.next = peek_union(other.next, into->next);
    if (into->is_reachable && into->top != other.top) other.top = SITE_UNKNOWN;
    *into = other;
}

/* The label for a jump that is taken when one of `next` is at the position. */
static AsmLabel edge_if(Translator *t, uint32_t target, Peek next) {
    Join *join = join_at(t, target);
    if (!join) return t->give_up;
    next = peek_intersection(next, t->facts.next);
    merge_facts(&join->facts, (Facts){!peek_is_empty(t, next), t->facts.top, next});
    return join->label;
}

static AsmLabel edge(Translator *t, uint32_t target) { return edge_if(t, target, t->facts.next); }

bool survey_instructions(Translator *t) {
    const uint32_t *code = t->program->code;
    uint32_t count = 0, last_push = 0;
    for (uint32_t at = TARGET_ENTRY; at < t->program->code_length; at += length_of(t, code + at)) {
        count += code[at] == RX_TEXT ? code[at + 1] / 2 : 1;
        if (code[at] == RX_CLEAR) count += code[at + 2] - code[at + 1];
        if (count > MAX_INSTRUCTIONS) return false;
        if (may_push((RegExpOpcode)code[at])) last_push = at;
        Join *head = code[at] == RX_LOOP ? join_at(t, code[at + 1]) : NULL;
        if (head) head->is_loop_head = true;
        if (head) head->loop_pushes |= last_push >= code[at + 1];
    }
    return true;
}

static void enter_join(Translator *t, const Join *join) {
    if (t->facts.is_reachable) emit_catch_up(t);
    t->ahead = t->available = 0;
    merge_facts(&t->facts, join->facts);
    asm_bind(t->as, join->label);
    if (!join->is_loop_head) return;
    /* A loop that must run once is entered by a jump over its head, which has left `top` as it was. */
    t->facts = (Facts){true, join->loop_pushes ? SITE_UNKNOWN : t->facts.top, peek_everything()};
    t->is_in_or_after_loop |= join->loop_pushes;
}

/* ---- Choices ---- */

static void narrow_next(Translator *t, const uint32_t *peek) {
    t->facts.next = peek_intersection(t->facts.next, class_of_peek(peek).peek);
    t->facts.is_reachable = !peek_is_empty(t, t->facts.next);
}

static void emit_guard(Translator *t, uint32_t otherwise, const uint32_t *peek) {
    UnitClass class = class_of_peek(peek);
    emit_branch_on_next(t, &class, false, edge_if(t, otherwise, peek_difference(peek_everything(), class.peek)));
    narrow_next(t, peek);
}

static void emit_jump(Translator *t, AsmLabel target) {
    asm_jump(t->as, target);
    t->facts.is_reachable = false;
}

static void emit_switch(Translator *t, const uint32_t *pc) {
    Assembler *as = t->as;
    const uint8_t *choices = (const uint8_t *)(pc + 1);
    uint32_t count = switch_target_count(t, pc);
    AsmLabel targets[UINT8_MAX + 1];
    for (uint32_t i = 0; i < count; i++) {
        Peek next = {0};
        for (uint32_t bit = 0; bit <= PEEK_END; bit++)
            next.words[bit / 32] |= (uint32_t)(choices[bit] == i) << bit % 32;
        targets[i] = edge_if(t, pc[1 + SWITCH_WORDS + i], next);
    }
    asm_branch(as, W32, IF_ABOVE_EQUAL, asm_reg(R_POSITION), asm_reg(R_LENGTH), targets[choices[PEEK_END]]);
    emit_load_unit(t, 0);
    if (t->is_wide)
        asm_branch(as, W32, IF_ABOVE_EQUAL, asm_reg(R_UNIT), asm_imm(PEEK_WIDE), targets[choices[PEEK_WIDE]]);
    asm_move(as, W64, R_TEMP, asm_pointer(choices));
    asm_load(as, W8, R_UNIT, address_indexed(R_TEMP, R_UNIT, 0, 0));
    asm_jump_table(as, R_UNIT, targets, count);
    t->facts.is_reachable = false;
}

/* Jumps to the join that R_EXTRA names, which is one of the sorted `targets`. */
static void emit_search_for_join(Translator *t, const uint32_t *targets, uint32_t count) {
    if (count == 1) {
        asm_jump(t->as, edge(t, targets[0]));
        return;
    }
    AsmLabel upper = asm_new_label(t->as);
    asm_branch(t->as, W32, IF_ABOVE_EQUAL, asm_reg(R_EXTRA), asm_imm(targets[count / 2]), upper);
    emit_search_for_join(t, targets, count / 2);
    asm_bind(t->as, upper);
    emit_search_for_join(t, targets + count / 2, count - count / 2);
}

static int compare_targets(const void *a, const void *b) {
    return (int)*(const uint32_t *)a - (int)*(const uint32_t *)b;
}

static void emit_pick(Translator *t, const uint32_t *pc) {
    Assembler *as = t->as;
    AsmLabel again = asm_new_label(as), chosen = asm_new_label(as);
    asm_move(as, W32, R_EXTRA, asm_imm(0));
    asm_bind(as, again);
    emit_assist(t, ASSIST_PICK, (uint32_t)(pc + 1 - t->program->code), failure(t));
    asm_move(as, W32, R_EXTRA, asm_reg(R_UNIT));
    asm_branch(as, W32, IF_EQUAL, asm_mem(MATCHER_FIELD(second_result)), asm_imm(0), chosen);
    emit_push_choice(t, PUSH_POSITION_AND_EXTRA, again);
    asm_bind(as, chosen);
    t->facts.top = SITE_UNKNOWN;

    uint32_t count, distinct = 0;
    const uint32_t *ends = pick_targets((const PickTable *)(pc + 2), &count);
    uint32_t *targets = mem_alloc((count + 1) * sizeof *targets);
    if (!targets) {
        t->outcome = TRANSLATION_HAD_NO_ROOM;
        return;
    }
    qsort(memcpy(targets, ends, count * sizeof *targets), count, sizeof *targets, compare_targets);
    for (uint32_t i = 0; i < count; i++)
        if (distinct == 0 || targets[i] != targets[distinct - 1]) targets[distinct++] = targets[i];
    if (distinct > 0) emit_search_for_join(t, targets, distinct);
    mem_free(targets);
    t->facts.is_reachable = false;
}

/* ---- Loops over one character ---- */

static void emit_greedy(Translator *t, const uint32_t *pc) {
    Assembler *as = t->as;
    const uint32_t *peek = pc + 5;
    UnitClass follow = class_of_peek(peek);
    AsmLabel retreat = asm_new_label(as), test = asm_new_label(as);
    emit_run(t, pc);
    asm_jump(as, test);
    asm_bind(as, retreat);
    asm_branch(as, W32, IF_EQUAL, asm_reg(R_POSITION), asm_reg(R_EXTRA), failure(t));
    asm_sub(as, W64, R_POSITION, R_POSITION, asm_imm(1));
    emit_poll(t);
    if (is_by_point(t, pc[1])) emit_branch_if_pair_is_split(t, retreat);
    asm_bind(as, test);
    emit_branch_on_next(t, &follow, false, retreat);
    /* To push an entry that has nothing to give back keeps the top known. But in a loop, it could make the stack deeper
     * than the interpreter's. */
    AsmLabel onward = asm_new_label(as);
    if (t->is_in_or_after_loop) asm_branch(as, W32, IF_EQUAL, asm_reg(R_POSITION), asm_reg(R_EXTRA), onward);
    emit_push_choice(t, PUSH_POSITION_AND_EXTRA, retreat);
    asm_bind(as, onward);
    if (t->is_in_or_after_loop) t->facts.top = SITE_UNKNOWN;
    narrow_next(t, peek);
}

static void emit_lazy(Translator *t, const uint32_t *pc) {
    Assembler *as = t->as;
    uint32_t max = pc[1], set = pc[3];
    UnitClass follow = class_of_peek(pc + 4);
    AsmLabel advance = asm_new_label(as), test = asm_new_label(as);
    t->available = 0;
    t->facts.next = peek_everything();
    if (max != UNBOUNDED) asm_move(as, W32, R_EXTRA, asm_untrusted(max));
    asm_jump(as, test);
    asm_bind(as, advance);
    emit_poll(t);
    if (max != UNBOUNDED) {
        asm_branch(as, W32, IF_EQUAL, asm_reg(R_EXTRA), asm_imm(0), failure(t));
        asm_sub(as, W32, R_EXTRA, R_EXTRA, asm_imm(1));
    }
    emit_take_character(t, set, failure(t));
    emit_catch_up(t);
    asm_bind(as, test);
    emit_branch_on_next(t, &follow, false, advance);
    emit_push_choice(t, max == UNBOUNDED ? PUSH_POSITION : PUSH_POSITION_AND_EXTRA, advance);
    narrow_next(t, pc + 4);
}

/* ---- Registers and lookarounds ---- */

static void emit_store_position(Translator *t, uint32_t index) {
    if (t->ahead) asm_add(t->as, W32, R_TEMP, R_POSITION, asm_imm(t->ahead));
    asm_store(t->as, W32, register_address(index), asm_reg(t->ahead ? R_TEMP : R_POSITION));
}

static void emit_clear(Translator *t, uint32_t first, uint32_t end) {
    for (uint32_t index = first; index < end; index++) {
        AsmLabel is_clear = asm_new_label(t->as);
        asm_branch(t->as, W32, IF_LESS, asm_mem(register_address(index)), asm_imm(0), is_clear);
        t->facts.top = SITE_UNKNOWN;
        emit_push_undo(t, index);
        asm_store(t->as, W32, register_address(index), asm_imm(-1));
        asm_bind(t->as, is_clear);
    }
    t->facts.top = SITE_UNKNOWN;
}

static void emit_progress(Translator *t, uint32_t index) {
    asm_branch(t->as, W32, IF_EQUAL, asm_mem(register_address(index)), asm_reg(R_POSITION), failure(t));
}

static void emit_count_test(Translator *t, const uint32_t *pc) {
    AsmOperand counter = asm_mem(register_address(pc[1]));
    if (pc[2] > 0) asm_branch(t->as, W32, IF_BELOW, counter, asm_untrusted(pc[2]), edge(t, pc[4]));
    asm_branch(t->as, W32, IF_ABOVE_EQUAL, counter, asm_untrusted(pc[3]), edge(t, pc[5]));
}

static void emit_count_round(Translator *t, const uint32_t *pc) {
    if (pc[3]) {
        AsmLabel is_required = asm_new_label(t->as);
        asm_branch(t->as, W32, IF_BELOW, asm_mem(register_address(pc[1])), asm_untrusted(pc[2]), is_required);
        emit_progress(t, pc[3]);
        asm_bind(t->as, is_required);
    }
    emit_push_undo(t, pc[1]);
    asm_add_to_memory(t->as, W32, register_address(pc[1]), 1);
}

/* The depth is in bytes here. */
static void emit_look(Translator *t, uint32_t index) {
    asm_sub(t->as, W64, R_TEMP, R_TOP, asm_mem(MATCHER_FIELD(stack)));
    asm_store(t->as, W32, register_address(index), asm_reg(R_TEMP));
    emit_store_position(t, index + 1);
}

static void emit_end_of_look(Translator *t, const uint32_t *pc, OpenLook look) {
    Assembler *as = t->as;
    bool is_accepted = *pc == RX_LOOK_ACCEPT, has_undos = t->undo_count != look.undo_count;
    t->ahead = t->available = 0;
    if (has_undos) {
        emit_assist(t, is_accepted ? ASSIST_LOOK_ACCEPT : ASSIST_LOOK_REJECT, pc[1], t->give_up);
    } else if (t->facts.top != look.top || look.top == SITE_UNKNOWN) {
        asm_load(as, W32, R_TOP, register_address(pc[1]));
        asm_add(as, W64, R_TOP, R_TOP, asm_mem(MATCHER_FIELD(stack)));
    }
    t->facts.top = is_accepted && has_undos ? SITE_UNKNOWN : look.top;
    t->facts.next = peek_everything();
    if (is_accepted)
        asm_load(as, W32, R_POSITION, register_address(pc[1] + 1));
    else
        emit_failure(t);
}

/* ---- Assertions, and going backwards ---- */

static const CharRange line_terminators[] = {{'\n', '\n'}, {'\r', '\r'}, {0x2028, 0x2029}};
/* The last two count only when case is folded. */
static const CharRange word_units[] = {{'0', '9'}, {'A', 'Z'},       {'_', '_'},
                                       {'a', 'z'}, {LONG_S, LONG_S}, {KELVIN_SIGN, KELVIN_SIGN}};

/* Jumps to `start` at the start of the subject, and otherwise as emit_branch_on_unit() does. */
static void emit_branch_on_previous(Translator *t, const UnitClass *class, bool is_member, AsmLabel target,
                                    AsmLabel start) {
    asm_branch(t->as, W32, IF_EQUAL, asm_reg(R_POSITION), asm_imm(0), start);
    emit_load_unit(t, -1);
    emit_branch_on_unit(t, class, is_member, target);
}

static void emit_line_edge(Translator *t, RegExpOpcode opcode) {
    UnitClass class = class_of_ranges(line_terminators, COUNT_OF(line_terminators));
    AsmLabel passed = asm_new_label(t->as);
    class.peek.words[PEEK_END / 32] |= 1u << PEEK_END % 32;
    if (opcode == RX_LINE_START)
        emit_branch_on_previous(t, &class, false, failure(t), passed);
    else
        emit_branch_on_next(t, &class, false, failure(t));
    asm_bind(t->as, passed);
}

static void emit_boundary(Translator *t, bool is_negative, bool folds_case) {
    Assembler *as = t->as;
    UnitClass word = class_of_ranges(word_units, COUNT_OF(word_units) - (folds_case ? 0 : 2));
    AsmLabel not_after_word = asm_new_label(as), passed = asm_new_label(as);
    emit_branch_on_previous(t, &word, false, not_after_word, not_after_word);
    emit_branch_on_next(t, &word, !is_negative, failure(t));
    asm_jump(as, passed);
    asm_bind(as, not_after_word);
    emit_branch_on_next(t, &word, is_negative, failure(t));
    asm_bind(as, passed);
}

static void emit_assisted_step(Translator *t, AssistKind kind, uint32_t operand) {
    emit_assist(t, kind, operand, failure(t));
    asm_move(t->as, W32, R_POSITION, asm_reg(R_UNIT));
    t->available = 0;
    t->facts.next = peek_everything();
}

/* Most attempts fail at the first unit, which takes no call to find out. */
static void emit_reference(Translator *t, const uint32_t *pc) {
    Assembler *as = t->as;
    AsmLabel done = asm_new_label(as);
    bool is_backward = pc[3];
    if (pc[2] == CASE_EXACT && !is_backward) {
        asm_load(as, W32, R_TEMP, register_address(2 * pc[1]));
        asm_branch(as, W32, IF_LESS, asm_reg(R_TEMP), asm_imm(0), done);
        AsmLabel in_c = asm_new_label(as);
        asm_branch(as, W32, IF_LESS_EQUAL, asm_mem(register_address(2 * pc[1] + 1)), asm_reg(R_TEMP), in_c);
        asm_branch(as, W32, IF_ABOVE_EQUAL, asm_reg(R_POSITION), asm_reg(R_LENGTH), failure(t));
        emit_load_unit(t, 0);
        asm_branch(as, t->is_wide ? W16 : W8, IF_NOT_EQUAL, asm_mem(address_indexed(R_TEXT, R_TEMP, t->is_wide, 0)),
                   asm_reg(R_UNIT), failure(t));
        asm_bind(as, in_c);
    }
    emit_assisted_step(t, ASSIST_REFERENCE, (uint32_t)(pc - t->program->code));
    asm_bind(as, done);
}

static void emit_step_back(Translator *t, const uint32_t *pc) {
    if (*pc == RX_BACK_SET && is_by_point(t, pc[1])) {
        emit_assisted_step(t, ASSIST_STEP_BACK, pc[1]);
        return;
    }
    CharRange unit = {pc[1], pc[1]};
    UnitClass class = *pc == RX_BACK_SET ? class_of_set(t, pc[1]) : class_of_ranges(&unit, 1);
    emit_branch_on_previous(t, &class, false, failure(t), failure(t));
    asm_sub(t->as, W64, R_POSITION, R_POSITION, asm_imm(1));
    t->available = 0;
    t->facts.next = peek_everything();
}

/* ---- The pass ---- */

/* How many units the instructions from `pc` on are sure to need, so that one test of the length serves them all. */
static uint32_t units_needed(const Translator *t, const uint32_t *pc) {
    for (uint32_t count = 0;; pc += length_of(t, pc)) {
        if (*pc == RX_TEXT)
            count += pc[1];
        else if (*pc == RX_CHAR || *pc == RX_EITHER || (*pc == RX_SET && !is_by_point(t, pc[1])))
            count++;
        else if (*pc != RX_SAVE && *pc != RX_SAVE_FINAL)
            return count;
    }
}

/* Those that have no need for R_POSITION to catch up. Returns false for any other. */
static bool emit_straight_instruction(Translator *t, const uint32_t *pc) {
    bool takes_units = *pc == RX_CHAR || *pc == RX_TEXT || *pc == RX_EITHER || *pc == RX_SET;
    if (takes_units && t->available < (*pc == RX_TEXT ? pc[1] : 1)) emit_require(t, units_needed(t, pc));
    switch (*pc) {
    case RX_CHAR: emit_take_text(t, pc + 1, 1); return true;
    case RX_TEXT: emit_take_text(t, pc + 2, pc[1]); return true;
    case RX_EITHER: {
        CharRange units[] = {{pc[1], pc[1]}, {pc[2], pc[2]}};
        UnitClass class = class_of_ranges(units, COUNT_OF(units));
        emit_take_unit(t, &class, failure(t));
        return true;
    }
    case RX_SET: emit_take_character(t, pc[1], failure(t)); return true;
    case RX_RUN: emit_run(t, pc); return true;
    case RX_GREEDY: emit_greedy(t, pc); return true;
    case RX_SAVE: emit_push_undo(t, pc[1]); FALLTHROUGH;
    case RX_SAVE_FINAL: emit_store_position(t, pc[1]); return true;
    case RX_LOOK: emit_look(t, pc[1]); return true;
    case RX_MATCH:
        emit_store_position(t, 1);
        emit_return(t, asm_imm(REGEXP_OK));
        return true;
    default: return false;
    }
}

static void emit_instruction(Translator *t, const uint32_t *pc) {
    Assembler *as = t->as;
    if (emit_straight_instruction(t, pc)) return;
    emit_catch_up(t);
    switch (*pc) {
    case RX_BACK_CHAR:
    case RX_BACK_SET: emit_step_back(t, pc); break;
    case RX_LAZY: emit_lazy(t, pc); break;
    case RX_LOOP: emit_poll(t); FALLTHROUGH;
    case RX_JUMP: emit_jump(t, edge(t, pc[1])); break;
    case RX_FORK: emit_push_choice(t, PUSH_POSITION, edge(t, pc[1])); break;
    case RX_GUARD: emit_guard(t, pc[1], pc + 2); break;
    case RX_GUARDED_FORK:
        emit_guard(t, pc[1], pc + 3);
        if (t->facts.is_reachable) emit_push_choice(t, PUSH_POSITION, edge(t, pc[2]));
        break;
    case RX_SWITCH: emit_switch(t, pc); break;
    case RX_PICK: emit_pick(t, pc); break;
    case RX_CLEAR: emit_clear(t, pc[1], pc[2]); break;
    case RX_PROGRESS: emit_progress(t, pc[1]); break;
    case RX_COUNT_RESET:
        emit_push_undo(t, pc[1]);
        asm_store(as, W32, register_address(pc[1]), asm_imm(0));
        break;
    case RX_COUNT_TEST: emit_count_test(t, pc); break;
    case RX_COUNT_ROUND: emit_count_round(t, pc); break;
    case RX_REFERENCE: emit_reference(t, pc); break;
    case RX_START: asm_branch(as, W32, IF_NOT_EQUAL, asm_reg(R_POSITION), asm_imm(0), failure(t)); break;
    case RX_END: asm_branch(as, W32, IF_NOT_EQUAL, asm_reg(R_POSITION), asm_reg(R_LENGTH), failure(t)); break;
    case RX_LINE_START:
    case RX_LINE_END: emit_line_edge(t, (RegExpOpcode)*pc); break;
    case RX_BOUNDARY: emit_boundary(t, pc[1], pc[2]); break;
    default: UNREACHABLE();
    }
}

void emit_instructions(Translator *t) {
    const uint32_t *code = t->program->code, *end = code + t->program->code_length;
    for (const uint32_t *pc = code + TARGET_ENTRY; pc < end && t->outcome == TRANSLATION_DONE; pc += length_of(t, pc)) {
        if (t->join_numbers[pc - code]) enter_join(t, &t->joins.items[t->join_numbers[pc - code] - 1]);
        /* Lookarounds nest in the code, and either end of one may be out of reach. */
        if (*pc == RX_LOOK) (void)TRANSLATOR_PUSH(t, looks, (OpenLook){t->facts.top, t->undo_count});
        if (*pc == RX_LOOK_ACCEPT || *pc == RX_LOOK_REJECT) {
            OpenLook look = t->looks.items[--t->looks.count];
            if (t->facts.is_reachable) emit_end_of_look(t, pc, look);
        } else if (t->facts.is_reachable) {
            emit_instruction(t, pc);
        }
    }
    t->ahead = 0;
}
