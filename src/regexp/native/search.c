/* search.c: the machine code around a pattern's own: entry, the hunt for a place to try, and the step to the next.
 * The start of the attempt is kept in register 0, where a match needs it. */
#include "regexp/native/translator.h"

#include <stdio.h>

enum {
    MAX_WORDS = 32 << 10, /* of bytecode, most of which is tables when there is this much */
    MAX_CODE_SIZE = 256 << 10,
    MAX_GROUPS = 256,
    MAX_INLINE_SCAN = 1024, /* after that many units C takes over, and polls */
    VECTOR_BYTES = 16,
};

static RegisterSet saved_registers(void) {
    return (RegisterSet){.gprs = REGISTER_BIT(R_MATCHER) | REGISTER_BIT(R_TEXT) | REGISTER_BIT(R_POSITION) |
                                 REGISTER_BIT(R_LENGTH) | REGISTER_BIT(R_TOP)};
}

void emit_return(Translator *t, AsmOperand status) {
    asm_move(t->as, W32, GPR_RESULT, status);
    asm_leave(t->as, saved_registers());
    asm_return(t->as);
    t->facts.is_reachable = false;
}

static void emit_entry(Translator *t, const NativeForm *form) {
    Assembler *as = t->as;
    asm_enter(as, saved_registers(), 0);
    asm_move(as, W64, R_MATCHER, asm_reg(gpr_argument(0)));
    asm_move(as, W32, R_POSITION, asm_reg(gpr_argument(1)));
    asm_load(as, W64, R_TEXT, MATCHER_FIELD(text));
    asm_load(as, W32, R_LENGTH, MATCHER_FIELD(length));
    asm_load(as, W64, R_REGISTERS, MATCHER_FIELD(registers));
    asm_load(as, W64, R_SAFEPOINT, MATCHER_FIELD(sp));
    asm_move(as, W64, R_TABLES, asm_pointer(&form->tables));
    asm_load(as, W64, R_TABLES, address_at(R_TABLES, 0));
    asm_store(as, W32, MATCHER_FIELD(inline_stack[0].target), asm_imm(TARGET_EXHAUSTED));
    asm_load_address(as, R_TOP, MATCHER_FIELD(inline_stack[1]));
    /* A failed attempt undoes its writes, so once is enough. */
    for (uint32_t group = 1; group < t->program->counts.groups; group++)
        asm_store(as, W64, register_address(2 * group), asm_imm(-1));
}

/* The shift-or algorithm, as in the interpreter's find_prefix(). C does it where vectors help, or it is long. */
static void emit_find_start(Translator *t, AsmLabel found) {
    Assembler *as = t->as;
    const SearchPlan *plan = &t->program->plan;
    int32_t reach = (int32_t)plan->prefix_length - 1;
    AsmLabel in_c = asm_new_label(as), round = asm_new_label(as), slot_is_known = asm_new_label(as),
             fits = asm_new_label(as);
    asm_load(as, W32, R_LIMIT, MATCHER_FIELD(last_start));
    asm_sub(as, W32, R_TEMP, R_LIMIT, asm_reg(R_POSITION));
    asm_branch(as, W32, IF_EQUAL, asm_reg(R_TEMP), asm_imm(0), found);
    if (plan->probes[0].allowed.is_usable[t->is_wide]) {
        asm_branch(as, W32, IF_ABOVE_EQUAL, asm_reg(R_TEMP), asm_imm(VECTOR_BYTES >> t->is_wide), in_c);
    } else {
        asm_add(as, W64, R_TEMP, R_POSITION, asm_imm(MAX_INLINE_SCAN));
        asm_select(as, W64, IF_BELOW, R_LIMIT, asm_reg(R_TEMP), asm_reg(R_LIMIT), R_TEMP, R_LIMIT);
    }
    asm_add(as, W64, R_LIMIT, R_LIMIT, asm_imm(reach));
    asm_move(as, W64, R_OTHER, asm_pointer(plan->excluded));
    if (reach > 0) asm_move(as, W32, R_EXTRA, asm_imm(-1));

    asm_bind(as, round);
    emit_load_unit(t, 0);
    if (t->is_wide) {
        asm_branch(as, W32, IF_BELOW, asm_reg(R_UNIT), asm_imm(256), slot_is_known);
        asm_and(as, W32, R_UNIT, R_UNIT, asm_imm(255));
        asm_add(as, W32, R_UNIT, R_UNIT, asm_imm(256));
    }
    asm_bind(as, slot_is_known);
    Address excluded = address_indexed(R_OTHER, R_UNIT, 0, 0);
    if (reach > 0) {
        asm_load(as, W8, R_UNIT, excluded);
        asm_shift_left(as, W32, R_EXTRA, R_EXTRA, asm_imm(1));
        asm_or(as, W32, R_EXTRA, R_EXTRA, asm_reg(R_UNIT));
        asm_branch(as, W32, IF_NONE_SET, asm_reg(R_EXTRA), asm_imm(1 << reach), fits);
    } else {
        asm_branch(as, W8, IF_NONE_SET, asm_mem(excluded), asm_imm(1), fits);
    }
    asm_add(as, W64, R_POSITION, R_POSITION, asm_imm(1));
    asm_branch(as, W32, IF_BELOW_EQUAL, asm_reg(R_POSITION), asm_reg(R_LIMIT), round);
    asm_sub(as, W64, R_POSITION, R_POSITION, asm_imm(reach));
    asm_branch(as, W32, IF_ABOVE, asm_reg(R_POSITION), asm_mem(MATCHER_FIELD(last_start)), t->give_up);

    asm_bind(as, in_c);
    emit_assist(t, ASSIST_FIND_START, 0, t->give_up);
    asm_add(as, W32, R_POSITION, R_UNIT, asm_imm(reach));
    asm_bind(as, fits);
    asm_sub(as, W64, R_POSITION, R_POSITION, asm_imm(reach));
}

static void emit_search(Translator *t, const NativeForm *form) {
    Assembler *as = t->as;
    const SearchPlan *plan = &t->program->plan;
    AsmOperand last_start = asm_mem(MATCHER_FIELD(last_start));
    AsmLabel attempt = asm_new_label(as), found = asm_new_label(as), move_on = asm_new_label(as);
    emit_entry(t, form);
    asm_bind(as, attempt);
    if (plan->prefix_length) emit_find_start(t, found);
    asm_bind(as, found);
    if (t->has_pairs && !plan->is_anchored) emit_branch_if_pair_is_split(t, move_on);
    asm_store(as, W32, register_address(0), asm_reg(R_POSITION));
    t->facts = (Facts){true, SITE_BOTTOM, peek_everything()};
    t->available = plan->min_length; /* no attempt starts where there is less */
    emit_instructions(t);

    asm_bind(as, failure_under(t, SITE_BOTTOM));
    if (!plan->is_anchored) {
        asm_load(as, W32, R_POSITION, register_address(0));
        if (plan->opening_set) {
            asm_branch(as, W32, IF_ABOVE_EQUAL, asm_reg(R_POSITION), last_start, t->give_up);
            emit_take_all(t, plan->opening_set - 1);
        }
        asm_bind(as, move_on);
        emit_poll(t);
        asm_add(as, W64, R_POSITION, R_POSITION, asm_imm(1));
        asm_branch(as, W32, IF_BELOW_EQUAL, asm_reg(R_POSITION), last_start, attempt);
    }
    asm_bind(as, t->give_up);
    emit_return(t, asm_mem(MATCHER_FIELD(failure)));
    emit_shared_parts(t);
}

static uint8_t *make_tables(const Translator *t) {
    uint8_t *tables = mem_alloc_zeroed(align_up(t->classes.count, CLASSES_PER_TABLE) / CLASSES_PER_TABLE * TABLE_SIZE);
    for (size_t i = 0; tables && i < t->classes.count; i++) {
        uint8_t *table = tables + i / CLASSES_PER_TABLE * TABLE_SIZE;
        for (uint32_t c = 0; c < TABLE_SIZE; c++)
            table[c] |= (uint8_t)(peek_has(t->classes.items[i].words, c) << i % CLASSES_PER_TABLE);
    }
    return tables;
}

static void name_for_perf(Chars pattern, char name[80]) {
    size_t length = (size_t)sprintf(name, "RegExp:/");
    for (uint32_t i = 0; i < MIN(pattern.length, 64); i++) {
        uint16_t unit = chars_at(pattern, i);
        name[length++] = unit >= ' ' && unit <= '~' ? (char)unit : '?';
    }
    memcpy(name + length, "/", 2);
}

static Translation translate(Translator *t, CodeBudget *budget, NativeForm *form) {
    bool has_sites = TRANSLATOR_PUSH(t, sites, (Site){0}) && TRANSLATOR_PUSH(t, sites, (Site){0});
    if (!has_sites || !t->as || !t->join_numbers) return TRANSLATION_HAD_NO_ROOM;
    if (!survey_instructions(t)) return TRANSLATION_IMPOSSIBLE;
    t->give_up = asm_new_label(t->as);
    emit_search(t, form);
    if (t->outcome != TRANSLATION_DONE) return t->outcome;

    char name[80];
    name_for_perf(t->program->pattern, name);
    form->tables = t->classes.count ? make_tables(t) : NULL;
    if ((form->tables || t->classes.count == 0) && asm_finish(t->as, budget, name, &form->piece))
        return TRANSLATION_DONE;
    mem_free(form->tables);
    form->tables = NULL;
    return TRANSLATION_HAD_NO_ROOM;
}

Translation translate_program(const RegExpProgram *program, bool is_wide, CodeBudget *budget, NativeForm *form) {
    if (program->code_length > MAX_WORDS || program->counts.groups > MAX_GROUPS) return TRANSLATION_IMPOSSIBLE;
    if (budget->used >= budget->limit || !code_memory_is_available()) return TRANSLATION_HAD_NO_ROOM;
    Translator t = {
        .as = asm_new(MAX_CODE_SIZE),
        .program = program,
        .is_wide = is_wide,
        .has_pairs = is_wide && (program->flags & REGEXP_ANY_UNICODE),
        .join_numbers = mem_alloc_zeroed(program->code_length * sizeof(uint32_t)),
    };
    Translation outcome = translate(&t, budget, form);
    asm_free(t.as);
    mem_free(t.join_numbers);
    VEC_FREE(&t.joins);
    VEC_FREE(&t.sites);
    VEC_FREE(&t.looks);
    VEC_FREE(&t.classes);
    return outcome;
}
