/* memory.c: Debugger.Memory: the log of allocations, and the census.
 *
 * While any Debugger tracks allocations, the heap reports each before making it. An object is not filled in then, so it
 * is logged at the next one, or when a Debugger asks. */
#include "debug/internal.h"

#include "base/clock.h"

enum { LOG_STACK, LOG_TIME, LOG_CLASS, LOG_BYTES, LOG_SIZE };
enum { DEFAULT_LOG_LENGTH = 5000 };

Value memory_mirror(Context *cx, Debugger *debugger) {
    if (!debugger->memory) {
        DebugMemory *memory = (DebugMemory *)mirror_new(cx, debugger, KIND_DEBUG_MEMORY,
                                                        debugger_prototype(debugger, CLASS_MEMORY), sizeof *memory);
        memory->probability = 1;
        memory->max_log_length = DEFAULT_LOG_LENGTH;
        STORE(cx, debugger, memory, memory);
    }
    return value_from_object(&debugger->memory->mirror.object);
}

/* ---- Tracking ---- */

static void trim_log(Context *cx, DebugMemory *memory) {
    if (!memory->log || memory->log->length / LOG_SIZE <= memory->max_log_length) return;
    array_drop_front(cx, memory->log, memory->log->length - memory->max_log_length * LOG_SIZE);
    memory->has_overflowed = true;
}

/* SplitMix64, from a fixed seed, so that a run can be repeated. */
static bool is_sampled(DebugMemory *memory) {
    uint64_t bits = memory->random_state += 0x9E3779B97F4A7C15u;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return (double)(bits >> 11) * 0x1p-53 < memory->probability;
}

static bool log_allocation(Context *cx, Debugger *debugger, Object *o, Tuple *stack) {
    DebugMemory *memory = debugger->memory;
    if (!is_sampled(memory)) return true;
    if (!memory->log) {
        realm_enter(cx, debugger_realm(debugger));
        STORE(cx, memory, log, array_new(cx, 0));
        realm_leave(cx);
    }
    const Value entry[LOG_SIZE] = {
        value_from_internal(&stack->cell), value_from_double((double)clock_monotonic() / (double)NS_PER_MS),
        text_value(cx, object_class_name(o)), value_from_int64((int64_t)gc_cell_size(&o->cell))};
    for (size_t i = 0; i < LOG_SIZE; i++) CHECK_OR(false, array_push(cx, memory->log, entry[i]));
    trim_log(cx, memory);
    return weak_table_set(cx, debugger->sites, value_from_object(o), entry[LOG_STACK]);
}

static bool log_latest(Context *cx) {
    DebugState *state = cx->debug_state;
    Object *o = (Object *)state->allocated;
    bool succeeded = true;
    state->allocated = NULL;
    state->is_logging = true;
    WEAK_LIST_FOR_EACH (Debugger, debugger, o && o->shape ? state->trackers : NULL) {
        if (succeeded && debugger_observes(debugger, object_realm(o)))
            succeeded = log_allocation(cx, debugger, o, state->allocation_stack);
    }
    state->is_logging = false;
    return succeeded;
}

static Cell **watch_allocation(Heap *heap, uint8_t kind) {
    Context *cx = heap_context(heap);
    DebugState *state = cx->debug_state;
    if (kind < KIND_OBJECT || kind == KIND_ASYNC_CALL || state->is_logging || !cx->frame || cx->unwind == UNWIND_STOP)
        return NULL;
    bool is_watched = false, has_trackers = false;
    WEAK_LIST_FOR_EACH (Debugger, debugger, state->trackers) {
        has_trackers = true;
        is_watched |= debugger_observes(debugger, current_realm(cx));
    }
    if (!has_trackers) gc_set_watcher(heap, NULL);
    Unwind unwind = cx->unwind;
    Tuple *stack = log_latest(cx) && is_watched ? saved_stack_new(cx) : NULL;
    cx->unwind = unwind; /* the allocation cannot fail; what has failed here fails the next poll too */
    STORE(cx, state, allocation_stack, stack);
    return stack ? &state->allocated : NULL;
}

static Value get_tracking(Context *cx, Args args) {
    THIS(DebugMemory, KIND_DEBUG_MEMORY);
    return value_from_bool(self->is_tracking);
}

static Value set_tracking(Context *cx, Args args) {
    THIS(DebugMemory, KIND_DEBUG_MEMORY);
    DebugState *state = cx->debug_state;
    bool tracks = value_is_truthy(args_get(args, 0));
    CHECK(log_latest(cx));
    if (tracks && !self->is_tracking) {
        WeakList *trackers;
        TRY(trackers, weak_list_add(cx, state->trackers, KEEP_NONE, (Cell *)self->mirror.debugger));
        STORE(cx, state, trackers, trackers);
        gc_set_watcher(&cx->heap, watch_allocation);
    } else if (!tracks) {
        weak_list_remove(state->trackers, (Cell *)self->mirror.debugger);
        self->log = NULL;
    }
    self->is_tracking = tracks;
    return VALUE_UNDEFINED;
}

static Value drain_log(Context *cx, Args args) {
    THIS(DebugMemory, KIND_DEBUG_MEMORY);
    if (!self->is_tracking)
        return throw_plain_error(cx, "drainAllocationsLog needs trackingAllocationSites to be true");
    CHECK(log_latest(cx));
    Array *log = self->log, *entries = array_new(cx, 0);
    self->log = NULL;
    self->has_overflowed = false;
    for (uint32_t at = 0; log && at < log->length; at += LOG_SIZE) {
        Value stack =
            saved_stack_mirror(cx, self->mirror.debugger, (Tuple *)value_as_cell(array_at(log, at + LOG_STACK)));
        CHECK(
            list_append(cx, entries,
                        OBJECT_OF(cx, {"frame", stack}, {"timestamp", array_at(log, at + LOG_TIME)},
                                  {"class", array_at(log, at + LOG_CLASS)}, {"size", array_at(log, at + LOG_BYTES)})));
    }
    return value_from_array(entries);
}

Value object_allocation_site(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    CHECK(log_latest(cx));
    Value stack = weak_table_get(self->mirror.debugger->sites, value_from_object(self->referent));
    return value_is_hole(stack) ? VALUE_NULL
                                : saved_stack_mirror(cx, self->mirror.debugger, (Tuple *)value_as_cell(stack));
}

static Value get_max_length(Context *cx, Args args) {
    THIS(DebugMemory, KIND_DEBUG_MEMORY);
    return value_from_int64(self->max_log_length);
}

static Value set_max_length(Context *cx, Args args) {
    THIS(DebugMemory, KIND_DEBUG_MEMORY);
    int32_t length;
    CHECK(value_to_int32(cx, args_get(args, 0), &length));
    if (length < 1) return throw_type_error(cx, "maxAllocationsLogLength must be a positive integer");
    CHECK(log_latest(cx));
    self->max_log_length = (uint32_t)length;
    trim_log(cx, self);
    return VALUE_UNDEFINED;
}

static Value get_probability(Context *cx, Args args) {
    THIS(DebugMemory, KIND_DEBUG_MEMORY);
    return value_from_number(self->probability);
}

static Value set_probability(Context *cx, Args args) {
    THIS(DebugMemory, KIND_DEBUG_MEMORY);
    double probability;
    CHECK(value_to_number(cx, args_get(args, 0), &probability));
    if (!(probability >= 0 && probability <= 1))
        return throw_type_error(cx, "allocationSamplingProbability must be between 0 and 1");
    CHECK(log_latest(cx));
    self->probability = probability;
    return VALUE_UNDEFINED;
}

static Value get_overflowed(Context *cx, Args args) {
    THIS(DebugMemory, KIND_DEBUG_MEMORY);
    CHECK(log_latest(cx));
    return value_from_bool(self->has_overflowed);
}

/* ---- The census ---- */

static Value tally_new(Context *cx) {
    return OBJECT_OF(cx, {"count", value_from_int(0)}, {"bytes", value_from_int(0)});
}

static void tally_add(Value tally, const Cell *cell) {
    Value *slots = value_as_object(tally)->slots;
    slots[0] = value_from_number(value_as_number(slots[0]) + 1);
    slots[1] = value_from_number(value_as_number(slots[1]) + (double)gc_cell_size(cell));
}

static bool is_counted(const Debugger *debugger, const Cell *cell) {
    return cell->kind == KIND_SCRIPT ? debugger_sees(debugger, (const Script *)cell)
                                     : is_debuggee_object(debugger, cell);
}

static Value take_census(Context *cx, Args args) {
    THIS(DebugMemory, KIND_DEBUG_MEMORY);
    Value breakdown, scripts;
    TRY(breakdown, option_get(cx, args_get(args, 0), "breakdown"));
    if (!value_is_undefined(breakdown)) return throw_type_error(cx, "takeCensus supports only the default breakdown");
    gc_collect(&cx->heap, GC_MAJOR);
    Tuple *cells;
    TRY(cells, heap_select(cx, self->mirror.debugger, is_counted));
    TRY(scripts, tally_new(cx));
    Object *classes = object_new(cx);
    for (uint32_t i = 0; i < cells->cell.count && cells->items[i].bits; i++) {
        const Cell *cell = value_as_cell(cells->items[i]);
        Value tally = scripts;
        if (cell->kind != KIND_SCRIPT) {
            PropertyKey key = key_from_ascii(cx, object_class_name((const Object *)cell));
            if (value_is_hole(tally = object_peek_own(cx, classes, key))) {
                TRY(tally, tally_new(cx));
                CHECK(object_add(cx, classes, key, tally, ATTR_ALL));
            }
        }
        tally_add(tally, cell);
        CHECK(context_poll(cx));
    }
    return OBJECT_OF(cx, {"objects", value_from_object(classes)}, {"scripts", scripts});
}

static const PropertySpec properties[] = {
    ACCESSOR("trackingAllocationSites", get_tracking, set_tracking),
    ACCESSOR("maxAllocationsLogLength", get_max_length, set_max_length),
    ACCESSOR("allocationSamplingProbability", get_probability, set_probability),
    GETTER("allocationsLogOverflowed", get_overflowed),
    METHOD("drainAllocationsLog", 0, drain_log),
    METHOD("takeCensus", 0, take_census),
};
const ClassSpec memory_class = {PROPERTIES(properties)};
