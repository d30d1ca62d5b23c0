/* traps.c: breakpoints, and the private copy of a script's bytecode in which OP_TRAP stands over some opcodes. The copy
 * has the same offsets as the shared code, which is never written, and runs as fast where it has no trap. */
#include "debug/internal.h"

/* Moves the script, and its frames on the stack, to the copy. Suspended frames keep offsets. */
static Traps *traps_of(Context *cx, Script *script) {
    if (script->debug) return script_traps(script);
    native_withdraw(cx);
    const Code *code = script->code;
    size_t size = code->length * sizeof *code->bytecode;
    Traps *traps;
    TRY_OR(NULL, traps, (Traps *)record_new(cx, sizeof *traps + size, offsetof(Traps, free_start)));
    traps->free_end = UINT32_MAX;
    memcpy(traps->bytecode, code->bytecode, size);
    for (Frame *frame = cx->frame; frame; frame = frame->caller) {
        if (frame->script != script) continue;
        if (cx->strict_pc == frame->pc) cx->strict_pc = traps->bytecode + frame_pc(frame);
        frame->pc = traps->bytecode + frame_pc(frame);
    }
    script->bytecode = traps->bytecode;
    STORE(cx, script, debug, &traps->cell);
    return traps;
}

static void write_traps(Traps *traps, const Code *code) {
    for (uint32_t pc = 0; pc < code->length; pc += instruction_length(code->bytecode + pc))
        traps->bytecode[pc] = pc >= traps->free_start && pc < traps->free_end ? code->bytecode[pc] : OP_TRAP;
    for (const Breakpoint *breakpoint = traps->first; breakpoint; breakpoint = breakpoint->next)
        traps->bytecode[breakpoint->pc] = OP_TRAP;
}

static void narrow_for(const Activation *activation, uint32_t *start, uint32_t *end) {
    if (activation_is_stepping(activation)) *end = 0;
    views_narrow(activation, start, end);
}

bool traps_cover(Context *cx, const Activation *activation) {
    if (!activation->frame) return true;
    Script *script = activation->script;
    uint32_t start = 0, end = UINT32_MAX;
    narrow_for(activation, &start, &end);
    if (start == 0 && end == UINT32_MAX) return true;
    Traps *traps;
    TRY_OR(false, traps, traps_of(cx, script));
    if (start <= traps->free_start && end >= traps->free_end) return true;
    traps->free_start = MAX(traps->free_start, start);
    traps->free_end = MIN(traps->free_end, end);
    write_traps(traps, script->code);
    return true;
}

bool traps_count(Context *cx, Script *script) {
    Traps *traps;
    TRY_OR(false, traps, traps_of(cx, script));
    if (traps->is_counting) return true;
    traps->is_counting = true;
    traps_rebuild(cx, script);
    return true;
}

void traps_rebuild(Context *cx, Script *script) {
    Traps *traps = script_traps(script);
    uint32_t start = 0, end = traps->is_counting ? 0 : UINT32_MAX;
    for (const Activation *activation = cx->debug_state->stack; activation; activation = activation->older)
        if (activation->script == script) narrow_for(activation, &start, &end);
    traps->is_stale = false;
    if (start == traps->free_start && end == traps->free_end) return;
    traps->free_start = start;
    traps->free_end = end;
    write_traps(traps, script->code);
}

bool breakpoint_add(Context *cx, Debugger *debugger, Script *script, uint32_t offset, Object *handler) {
    Traps *traps;
    TRY_OR(false, traps, traps_of(cx, script));
    CHECK_OR(false, weak_table_set(cx, debugger->scripts, value_from_internal(&script->cell), VALUE_TRUE));
    /* A loop may lead back to pc 0. A frame that gets there with an activation is not being entered. */
    Activation *newer = NULL;
    for (Frame *frame = cx->frame; frame && offset == ENTRY_OFFSET; frame = frame->caller)
        if (frame->script == script) newer = activation_of(cx, frame, newer);
    Breakpoint *breakpoint = RECORD_NEW(cx, Breakpoint, offset);
    breakpoint->debugger = debugger;
    breakpoint->handler = handler;
    breakpoint->offset = offset;
    if (traps->last)
        STORE(cx, traps->last, next, breakpoint);
    else
        traps->first = breakpoint;
    STORE(cx, traps, last, breakpoint);
    breakpoint->pc = breakpoint_offset_to_pc(script->code, offset);
    traps->bytecode[breakpoint->pc] = OP_TRAP;
    return true;
}

Object *breakpoint_handler_argument(Context *cx, Value v) {
    return value_is_object(v) ? value_as_object(v)
                              : FAIL(NULL, throw_type_error(cx, "A breakpoint's handler must be an object"));
}

void breakpoints_clear(Context *cx, const Debugger *debugger, Script *script, const Object *handler, uint32_t offset) {
    Traps *traps = script_traps(script);
    if (!traps) return;
    Breakpoint *kept = NULL;
    for (Breakpoint *breakpoint = traps->first; breakpoint; breakpoint = breakpoint->next) {
        bool is_named = breakpoint->debugger == debugger && (!handler || breakpoint->handler == handler) &&
                        (offset == ANY_OFFSET || breakpoint->offset == offset);
        if (!is_named) {
            kept = breakpoint;
            continue;
        }
        breakpoint->debugger = NULL;
        if (kept)
            STORE(cx, kept, next, breakpoint->next);
        else
            traps->first = breakpoint->next;
    }
    STORE(cx, traps, last, kept);
    write_traps(traps, script->code);
}

void breakpoints_clear_in(Context *cx, const Debugger *debugger, const Realm *realm, const Object *handler) {
    Value key, unused;
    for (uint32_t cursor = 0; weak_table_next(debugger->scripts, &cursor, &key, &unused);) {
        Script *script = (Script *)value_as_cell(key);
        if (realm && script->realm != realm) continue;
        breakpoints_clear(cx, debugger, script, handler, ANY_OFFSET);
        if (!handler) weak_table_remove(debugger->scripts, key);
    }
}
