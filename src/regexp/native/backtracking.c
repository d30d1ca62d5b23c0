/* backtracking.c: the machine code that pushes and pops backtrack entries, polls, and calls C.
 *
 * Every cycle in the code has a poll: popping a choice has one, and so does popping an entry of unknown origin. */
#include "regexp/native/translator.h"

#define ENTRY_FIELD(field) address_at(R_TOP, offsetof(Backtrack, field))

AsmLabel failure_under(Translator *t, SiteId top) {
    Site *site = &t->sites.items[top];
    if (site->resume == ASM_NO_LABEL) site->resume = asm_new_label(t->as);
    return site->resume;
}

void emit_failure(Translator *t) {
    asm_jump(t->as, failure(t));
    t->facts.is_reachable = false;
}

/* ---- Calls of C ---- */

static void emit_call(Translator *t, AssistKind kind) {
    if (t->assists[kind] == ASM_NO_LABEL) t->assists[kind] = asm_new_label(t->as);
    asm_call_label(t->as, t->assists[kind]);
}

void emit_assist(Translator *t, AssistKind kind, uint32_t operand, AsmLabel none) {
    Assembler *as = t->as;
    ASSERT(t->ahead == 0 || kind == ASSIST_SET_HAS);
    asm_move(as, W32, R_TEMP, asm_imm(operand));
    emit_call(t, kind);
    if (none != t->give_up)
        asm_branch(as, W32, IF_NOT_EQUAL, asm_mem(MATCHER_FIELD(failure)), asm_imm(REGEXP_NO_MATCH), t->give_up);
    asm_branch(as, W32, IF_LESS, asm_reg(R_UNIT), asm_imm(0), none);
}

/* Calls an assist if a condition holds, which it seldom does. Overwrites the same registers. */
static void emit_rare_call(Translator *t, AssistKind kind, AsmWidth width, Condition condition, AsmOperand a,
                           AsmOperand b) {
    Assembler *as = t->as;
    AsmLabel call = asm_new_label(as), done = asm_new_label(as);
    AsmSection section = asm_switch_section(as, SECTION_COLD);
    asm_switch_section(as, section);
    if (section == SECTION_COLD) {
        asm_branch(as, width, condition_opposite(condition), a, b, done);
    } else {
        asm_branch(as, width, condition, a, b, call);
        asm_switch_section(as, SECTION_COLD);
        asm_bind(as, call);
    }
    emit_call(t, kind);
    asm_branch(as, W32, IF_LESS, asm_reg(R_UNIT), asm_imm(0), t->give_up);
    asm_jump(as, done);
    asm_switch_section(as, section);
    asm_bind(as, done);
}

void emit_poll(Translator *t) {
    emit_rare_call(t, ASSIST_POLL, W32, IF_NOT_EQUAL, asm_at(R_SAFEPOINT, offsetof(Safepoint, pending)), asm_imm(0));
}

/* The operand and `extra` are already where C wants them. */
static void emit_bridge(Translator *t, AssistKind kind) {
    Assembler *as = t->as;
    RegisterSet kept = {.gprs = REGISTER_BIT(R_EXTRA) | REGISTER_BIT(R_REGISTERS) | REGISTER_BIT(R_SAFEPOINT) |
                                REGISTER_BIT(R_TABLES) | REGISTER_BIT(R_LIMIT)};
    asm_bind(as, t->assists[kind]);
    asm_enter(as, kept, 0);
    asm_store(as, W64, MATCHER_FIELD(top), asm_reg(R_TOP));
    asm_move(as, W64, gpr_argument(0), asm_reg(R_MATCHER));
    asm_move(as, W64, gpr_argument(2), asm_reg(R_POSITION));
    ASM_CALL_C(as, matcher_assist(kind, t->is_wide));
    asm_load(as, W64, R_TOP, MATCHER_FIELD(top));
    asm_leave(as, kept);
    asm_return(as);
}

/* ---- Entries ---- */

static void emit_make_room(Translator *t) {
    if (!t->is_in_or_after_loop && t->sites.count < INLINE_BACKTRACKS) return;
    emit_rare_call(t, ASSIST_GROW, W64, IF_EQUAL, asm_reg(R_TOP), asm_mem(MATCHER_FIELD(stack_end)));
}

static void emit_push(Translator *t, uint32_t target, Site site) {
    asm_store(t->as, W32, ENTRY_FIELD(target), asm_imm(target));
    asm_add(t->as, W64, R_TOP, R_TOP, asm_imm(sizeof(Backtrack)));
    site.below = t->facts.top;
    if (TRANSLATOR_PUSH(t, sites, site)) t->facts.top = (SiteId)t->sites.count - 1;
}

static void emit_pop(Translator *t) { asm_sub(t->as, W64, R_TOP, R_TOP, asm_imm(sizeof(Backtrack))); }

void emit_push_choice(Translator *t, ChoiceContents contents, AsmLabel retry) {
    Assembler *as = t->as;
    ASSERT(t->ahead == 0);
    AsmLabel resume = asm_new_label(as);
    emit_make_room(t);
    asm_store(as, W32, ENTRY_FIELD(position), asm_reg(R_POSITION));
    if (contents == PUSH_POSITION_AND_EXTRA) asm_store(as, W32, ENTRY_FIELD(extra), asm_reg(R_EXTRA));
    emit_push(t, (uint32_t)t->sites.count, (Site){.resume = resume});

    asm_switch_section(as, SECTION_COLD);
    asm_bind(as, resume);
    emit_pop(t);
    asm_load(as, W32, R_POSITION, ENTRY_FIELD(position));
    if (contents == PUSH_POSITION_AND_EXTRA) asm_load(as, W32, R_EXTRA, ENTRY_FIELD(extra));
    asm_branch(as, W32, IF_EQUAL, asm_at(R_SAFEPOINT, offsetof(Safepoint, pending)), asm_imm(0), retry);
    emit_poll(t);
    asm_jump(as, retry);
    asm_switch_section(as, SECTION_HOT);
}

void emit_push_undo(Translator *t, uint32_t index) {
    /* With no choice left, to fail is to start again, and all that a new attempt needs is groups that are unset. */
    bool is_group = index < 2 * t->program->counts.groups;
    if (t->facts.top == SITE_BOTTOM && (!is_group || t->program->plan.is_anchored)) return;
    emit_make_room(t);
    asm_load(t->as, W32, R_TEMP, register_address(index));
    asm_store(t->as, W32, ENTRY_FIELD(position), asm_reg(R_TEMP));
    asm_store(t->as, W32, ENTRY_FIELD(extra), asm_imm(index));
    emit_push(t, TARGET_UNDO, (Site){.is_undo = true, .undone_register = index});
    t->undo_count++;
}

/* From the last site to the first, since each may ask for one below it. */
static void emit_direct_undos(Translator *t) {
    for (size_t id = t->sites.count; id-- > 0;) {
        Site site = t->sites.items[id];
        if (!site.is_undo || site.resume == ASM_NO_LABEL) continue;
        asm_bind(t->as, site.resume);
        emit_pop(t);
        asm_store(t->as, W32, register_address(site.undone_register), asm_mem(ENTRY_FIELD(position)));
        asm_jump(t->as, failure_under(t, site.below));
    }
}

static void emit_dispatch(Translator *t) {
    Assembler *as = t->as;
    AsmLabel dispatch = t->sites.items[SITE_UNKNOWN].resume, undo = asm_new_label(as);
    if (dispatch == ASM_NO_LABEL) return;
    AsmLabel *targets = mem_alloc(t->sites.count * sizeof *targets);
    if (!targets) {
        t->outcome = TRANSLATION_HAD_NO_ROOM;
        return;
    }
    for (size_t id = 0; id < t->sites.count; id++)
        targets[id] = id == TARGET_UNDO || t->sites.items[id].is_undo ? undo : t->sites.items[id].resume;

    asm_bind(as, undo);
    emit_pop(t);
    asm_load(as, W32, R_TEMP, ENTRY_FIELD(extra));
    asm_store(as, W32, address_indexed(R_REGISTERS, R_TEMP, 2, 0), asm_mem(ENTRY_FIELD(position)));
    emit_poll(t);
    asm_bind(as, dispatch);
    asm_load(as, W32, R_TEMP, address_at(R_TOP, (int32_t)offsetof(Backtrack, target) - (int32_t)sizeof(Backtrack)));
    asm_branch(as, W32, IF_EQUAL, asm_reg(R_TEMP), asm_imm(TARGET_UNDO), undo);
    asm_jump_table(as, R_TEMP, targets, t->sites.count);
    mem_free(targets);
}

void emit_shared_parts(Translator *t) {
    emit_direct_undos(t);
    emit_dispatch(t);
    asm_switch_section(t->as, SECTION_COLD);
    for (AssistKind kind = 0; kind < ASSIST_COUNT; kind++)
        if (t->assists[kind] != ASM_NO_LABEL) emit_bridge(t, kind);
}
