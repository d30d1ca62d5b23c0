/* tier.c: counts how much each program is used, by all workers together, and has a hot one translated.
 *
 * Whoever moves a NativeForm from COLD to CLAIMED owns its `piece` and `tables` until it stores the next state. Others
 * go on interpreting meanwhile. The heat is only a hint, so an update that is lost to a race does no harm. */
#include "regexp/native/tier.h"

#include "base/memory.h"
#include "regexp/native/translator.h"

/* Heat is in units of about what it takes to interpret one character. */
enum {
    HEAT_OF_A_SEARCH = 16,
    HEAT_TO_TRANSLATE = 16 << 10,
    HEAT_TO_TRANSLATE_A_WORD = 32,
    HEAT_TO_TRY_AGAIN = 16 << 20, /* after memory or the budget ran out */
    MAX_HEAT_AT_ONCE = 1 << 20,
    LONG_SUBJECT_DISCOUNT = 4, /* a search may end long before its subject does */
};

struct RegExpTier {
    CodeBudget budget;
    atomic_size_t references; /* its maker's, and one for each piece of code */
    bool is_eager;
};

RegExpTier *regexp_tier_new(size_t code_limit, bool is_eager) {
    RegExpTier *tier = MEM_NEW(RegExpTier);
    if (tier) *tier = (RegExpTier){{.limit = code_limit}, 1, is_eager};
    return tier;
}

void regexp_tier_release(RegExpTier *tier) {
    if (tier && atomic_fetch_sub(&tier->references, 1) == 1) mem_free(tier);
}

/* Only these parts of a program ever change, besides its count of references. */
static NativeForm *form_of(const RegExpProgram *program, bool is_wide) {
    return (NativeForm *)&program->native[is_wide];
}

void tier_note_search(const RegExpProgram *program, bool is_wide, uint32_t work) {
    NativeForm *form = form_of(program, is_wide);
    if (atomic_load_explicit(&form->state, memory_order_relaxed) != NATIVE_COLD) return;
    int heat = atomic_load_explicit(&form->heat, memory_order_relaxed);
    heat += HEAT_OF_A_SEARCH + (int)MIN(work, MAX_HEAT_AT_ONCE);
    atomic_store_explicit(&form->heat, MIN(heat, HEAT_TO_TRY_AGAIN), memory_order_relaxed);
}

NativeSearch *tier_consider(const RegExpProgram *program, bool is_wide, RegExpTier *tier, uint32_t units_to_search) {
    NativeForm *form = form_of(program, is_wide);
    int64_t heat = atomic_load_explicit(&form->heat, memory_order_relaxed);
    int64_t needed = HEAT_TO_TRANSLATE + (int64_t)HEAT_TO_TRANSLATE_A_WORD * program->code_length;
    bool is_hot = heat >= 0 && (tier->is_eager || heat + units_to_search / LONG_SUBJECT_DISCOUNT >= needed);
    NativeState cold = NATIVE_COLD;
    if (!is_hot || form->state != cold || !atomic_compare_exchange_strong(&form->state, &cold, NATIVE_CLAIMED))
        return NULL;

    Translation outcome = translate_program(program, is_wide, &tier->budget, form);
    if (outcome == TRANSLATION_DONE) tier->references++;
    if (outcome == TRANSLATION_HAD_NO_ROOM) form->heat = -HEAT_TO_TRY_AGAIN;
    form->state = outcome == TRANSLATION_DONE          ? NATIVE_READY
                  : outcome == TRANSLATION_HAD_NO_ROOM ? NATIVE_COLD
                                                       : NATIVE_REFUSED;
    return outcome == TRANSLATION_DONE ? (NativeSearch *)form->piece.start : NULL;
}

void tier_free_code(RegExpProgram *program) {
    for (size_t i = 0; i < COUNT_OF(program->native); i++) {
        NativeForm *form = &program->native[i];
        if (form->state != NATIVE_READY) continue;
        RegExpTier *tier = CONTAINER_OF(form->piece.budget, RegExpTier, budget);
        code_memory_free(&form->piece);
        mem_free(form->tables);
        regexp_tier_release(tier);
    }
}

bool regexp_is_native(const RegExpProgram *program, bool is_wide) {
    return program->native[is_wide].state == NATIVE_READY;
}
