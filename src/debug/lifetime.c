// clang-format off
/* lifetime.c: what the collector keeps for Debuggers. A Debugger whose hook might run is kept, and nothing else is.
 *
 *   while this is alive     this is kept                             through
 *   a debuggee              its Debuggers with hooks or tracking     Realm.debuggers (KEEP_HOOKED_DEBUGGERS)
 *   a frame on the stack    its hooked frames, and their Debuggers   DebugState.stack, Activation.frames (KEEP_FRAMES)
 *   a suspended coroutine   the same                                 Coroutine.debug_frames, Activation.frames
 *   a script                its breakpoints' handlers and Debuggers  Script.debug
 *   the worker              Debuggers with onNewGlobalObject         DebugState.realm_watchers (KEEP_ALL)
 *   a Debugger, a referent  the mirror                               Debugger.mirrors, Activation.frames (ephemerons)
 *
 * Each edge starts at the thing whose life decides, so the marker follows a chain of them as it would any list. Having
 * each Debugger search its tables for live hooks, round after round, would take time quadratic in the chain's length.
 * Setting a hook creates an edge from a list that may have been traced already, so the list takes the barrier.
 */
// clang-format on
#include "debug/internal.h"
#include "vm/heap/layouts.h"

CHECK_INTERNAL_LAYOUT(WeakList);

WeakList *weak_list_add(Context *cx, WeakList *list, Keeping keeping, Cell *item) {
    if (!list || list->cell.count == list->capacity) {
        uint32_t capacity = 1;
        for (uint32_t i = 0; list && i < list->cell.count; i++) capacity += list->items[i] ? 2 : 0;
        WeakList *larger;
        TRY_OR(NULL, larger, (WeakList *)cell_new(cx, KIND_DEBUG_LIST, sizeof *larger + capacity * sizeof(Cell *)));
        larger->cell.small = keeping;
        larger->capacity = capacity;
        WEAK_LIST_FOR_EACH (Cell, old, list) larger->items[larger->cell.count++] = old;
        list = larger;
    }
    list->items[list->cell.count++] = item;
    barrier(cx, &list->cell);
    return list;
}

bool weak_list_has(const WeakList *list, const Cell *item) {
    WEAK_LIST_FOR_EACH (Cell, other, list)
        if (other == item) return true;
    return false;
}

void weak_list_remove(WeakList *list, const Cell *item) {
    for (uint32_t i = 0; list && i < list->cell.count; i++)
        if (list->items[i] == item) list->items[i] = NULL;
}

static bool has_debuggee_hook(const Debugger *debugger) {
    /* Tracking counts as one, since its sampling probability decides what other Debuggers log. */
    if (debugger->memory && debugger->memory->is_tracking) return true;
    for (HookId id = 0; id < HOOK_NEW_GLOBAL; id++)
        if (debugger->hooks[id]) return true;
    return false;
}

static void trace_frame(Marker *marker, const DebugFrame *frame) {
    if (frame->on_step || frame->on_pop)
        gc_mark(marker, (Cell *)frame);
    else
        gc_mark_ephemeron(marker, (Cell *)frame->mirror.debugger, value_from_object(&frame->mirror.object).bits);
}

void debug_trace(Marker *marker, Cell *list) {
    if (!list) {
        const DebugState *state = heap_context(marker_heap(marker))->debug_state;
        gc_mark(marker, &state->cell);
        gc_mark(marker, state->allocated);
        return;
    }
    WEAK_LIST_FOR_EACH (Cell, item, (WeakList *)list) {
        if (list->small == KEEP_FRAMES)
            trace_frame(marker, (DebugFrame *)item);
        else if (list->small == KEEP_ALL ||
                 (list->small == KEEP_HOOKED_DEBUGGERS && has_debuggee_hook((Debugger *)item)))
            gc_mark(marker, item);
    }
    gc_defer_weak(marker, list);
}

void debug_visit_fields(Cell *list, FieldVisitor *visitor) {
    fields_report(visitor, list->small == KEEP_ALL ? FIELD_STRONG : FIELD_WEAK, ((WeakList *)list)->items, list->count,
                  1);
}

void debug_clear_weak(Heap *heap, Cell *list) {
    Cell **items = ((WeakList *)list)->items;
    for (uint32_t i = 0; i < list->count; i++)
        if (!gc_is_alive(heap, items[i])) items[i] = NULL;
}
