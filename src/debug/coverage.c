/* coverage.c: counting how often each instruction runs, for a Debugger with collectCoverageInfo.
 *
 * A script that is entered meanwhile gets a trap on every instruction, and loses them at the first that nobody counts.
 * Each Debugger has its own counts, so they cannot show whether another one has been collected. */
#include "debug/internal.h"

typedef struct Counts {
    Cell cell;
    uint64_t by_pc[];
} Counts;

/* NULL if the script has not run while the Debugger was collecting. */
static Counts *counts_of(const Debugger *debugger, const Script *script) {
    Value counts =
        debugger->coverage ? weak_table_get(debugger->coverage, value_from_internal(&script->cell)) : VALUE_HOLE;
    return value_is_hole(counts) ? NULL : (Counts *)value_as_cell(counts);
}

bool coverage_enter(Context *cx, Script *script) {
    WEAK_LIST_FOR_EACH (Debugger, debugger, realm_debuggers(script->realm)) {
        if (!debugger->coverage || !debugger_sees(debugger, script)) continue;
        CHECK_OR(false, traps_count(cx, script));
        if (counts_of(debugger, script)) continue;
        size_t size = script->code->length * sizeof(uint64_t);
        Counts *counts;
        TRY_OR(false, counts, (Counts *)cell_new(cx, KIND_BYTES, sizeof *counts + size));
        memset(counts->by_pc, 0, size);
        CHECK_OR(false, weak_table_set(cx, debugger->coverage, value_from_internal(&script->cell),
                                       value_from_internal(&counts->cell)));
    }
    return true;
}

void coverage_count(const Script *script, uint32_t pc) {
    bool is_wanted = false;
    WEAK_LIST_FOR_EACH (Debugger, debugger, realm_debuggers(script->realm)) {
        Counts *counts = counts_of(debugger, script);
        if (counts) counts->by_pc[pc]++;
        is_wanted |= counts != NULL;
    }
    if (is_wanted) return;
    script_traps(script)->is_counting = false;
    traps_release(script);
}

Value debugger_get_collects_coverage(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    return value_from_bool(self->coverage != NULL);
}

Value debugger_set_collects_coverage(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    CHECK(require_argument(cx, args));
    bool collects = value_is_truthy(args.values[0]);
    if (collects == (self->coverage != NULL)) return VALUE_UNDEFINED;
    for (const Frame *frame = cx->frame; frame; frame = frame->caller)
        if (frame->script && debugger_sees(self, frame->script))
            return throw_plain_error(cx, "collectCoverageInfo cannot change while a debuggee is on the stack");
    STORE(cx, self, coverage, collects ? weak_table_new(cx, KIND_WEAK_MAP, NULL) : NULL);
    debugger_watch_calls(cx, self);
    return VALUE_UNDEFINED;
}

Value script_get_coverage(Context *cx, Args args) {
    THIS(DebugScript, KIND_DEBUG_SCRIPT);
    const Counts *counts = counts_of(self->mirror.debugger, self->script);
    if (!counts) return VALUE_NULL;
    const Code *code = self->script->code;
    Array *list = array_new(cx, 0);
    for (uint32_t pc = 0; pc < code->length; pc += instruction_length(code->bytecode + pc)) {
        SourceLocation location = source_location(self->script->source, code_position_at(code, pc).step_offset);
        CHECK(list_append(cx, list,
                          OBJECT_OF(cx, {"offset", value_from_int64(offset_from_pc(pc))},
                                    {"lineNumber", value_from_int(location.line)},
                                    {"columnNumber", value_from_int(location.column - 1)},
                                    {"count", value_from_int64((int64_t)counts->by_pc[pc])})));
    }
    return value_from_array(list);
}
