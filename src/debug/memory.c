/* memory.c: Debugger.Memory: the log of allocations. census.c has its census.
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

static void trim_log(Context *cx, DebugMemory *memory) {
    if (!memory->log || memory->log->length / LOG_SIZE <= memory->max_log_length) return;
    array_drop_front(cx, memory->log, memory->log->length - memory->max_log_length * LOG_SIZE);
    memory->has_overflowed = true;
}

/* SplitMix64, from a fixed seed, so that a run can be repeated. */
static bool is_sampled(DebugMemory *memory, double probability) {
    uint64_t bits = memory->random_state += 0x9E3779B97F4A7C15u;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return (double)(bits >> 11) * 0x1p-53 < probability;
}

/* The greatest among those that track the realm. */
static double sampling_probability(const Context *cx, const Realm *realm) {
    double probability = 0;
    WEAK_LIST_FOR_EACH (Debugger, debugger, cx->debug_state->trackers)
        if (debugger_observes(debugger, realm)) probability = MAX(probability, debugger->memory->probability);
    return probability;
}

static bool log_allocation(Context *cx, Debugger *debugger, Object *o, Tuple *stack) {
    DebugMemory *memory = debugger->memory;
    if (!is_sampled(memory, sampling_probability(cx, object_realm(o)))) return true;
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

bool allocations_flush(Context *cx) {
    DebugState *state = cx->debug_state;
    Object *o = (Object *)state->allocated;
    bool succeeded = true;
    state->allocated = NULL;
    state->is_logging = true;
    WEAK_LIST_FOR_EACH (Debugger, debugger, o && o->shape && object_realm(o) ? state->trackers : NULL) {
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
    Tuple *stack = allocations_flush(cx) && is_watched ? saved_stack_new(cx) : NULL;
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
    CHECK(require_argument(cx, args));
    bool tracks = value_is_truthy(args_get(args, 0));
    CHECK(allocations_flush(cx));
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
    WEAK_LIST_FOR_EACH (Realm, realm, self->mirror.debugger->debuggees) barrier(cx, realm->debuggers);
    return VALUE_UNDEFINED;
}

static Value drain_log(Context *cx, Args args) {
    THIS(DebugMemory, KIND_DEBUG_MEMORY);
    if (!self->is_tracking)
        return throw_plain_error(cx, "drainAllocationsLog needs trackingAllocationSites to be true");
    CHECK(allocations_flush(cx));
    Array *log = self->log, *entries = array_new(cx, 0);
    self->log = NULL;
    self->has_overflowed = false;
    for (uint32_t at = 0; log && at < log->length; at += LOG_SIZE) {
        Value stack =
            saved_stack_mirror(cx, self->mirror.debugger, (Tuple *)value_as_cell(array_at(log, at + LOG_STACK)));
        CHECK(list_append(cx, entries,
                          OBJECT_OF(cx, {"frame", stack}, {"timestamp", array_at(log, at + LOG_TIME)},
                                    {"class", array_at(log, at + LOG_CLASS)}, {"size", array_at(log, at + LOG_BYTES)},
                                    {"inNursery", VALUE_TRUE})));
    }
    return value_from_array(entries);
}

Value object_allocation_site(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    CHECK(allocations_flush(cx));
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
    CHECK(allocations_flush(cx));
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
    CHECK(allocations_flush(cx));
    self->probability = probability;
    return VALUE_UNDEFINED;
}

static Value get_overflowed(Context *cx, Args args) {
    THIS(DebugMemory, KIND_DEBUG_MEMORY);
    CHECK(allocations_flush(cx));
    return value_from_bool(self->has_overflowed);
}

static const PropertySpec properties[] = {
    ACCESSOR("trackingAllocationSites", get_tracking, set_tracking),
    ACCESSOR("maxAllocationsLogLength", get_max_length, set_max_length),
    ACCESSOR("allocationSamplingProbability", get_probability, set_probability),
    GETTER("allocationsLogOverflowed", get_overflowed),
    METHOD("drainAllocationsLog", 0, drain_log),
    METHOD("takeCensus", 0, memory_take_census),
};
const ClassSpec memory_class = {PROPERTIES(properties)};
