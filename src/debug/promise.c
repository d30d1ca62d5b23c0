/* promise.c: what Debugger.Object tells of a promise. */
#include "debug/internal.h"

#include "base/clock.h"

/* What one Debugger has seen. The times are when it first saw each state. */
typedef struct PromiseHistory {
    Cell cell;
    Tuple *allocation_stack, *resolution_stack;
    uint64_t id, made_at, settled_at;
} PromiseHistory;

static PromiseHistory *history_of(Context *cx, Debugger *debugger, Promise *promise) {
    Value known = weak_table_get(debugger->promises, value_from_promise(promise));
    PromiseHistory *history =
        value_is_hole(known) ? RECORD_NEW(cx, PromiseHistory, id) : (PromiseHistory *)value_as_cell(known);
    if (!history->made_at) history->made_at = clock_monotonic();
    if (!history->settled_at && promise->state != PROMISE_PENDING) history->settled_at = clock_monotonic();
    return weak_table_set(cx, debugger->promises, value_from_promise(promise), value_from_internal(&history->cell))
               ? history
               : NULL;
}

bool promise_note(Context *cx, Debugger *debugger, Promise *promise) {
    PromiseHistory *history;
    Tuple *stack;
    TRY_OR(false, history, history_of(cx, debugger, promise));
    TRY_OR(false, stack, saved_stack_new(cx));
    *(promise->state == PROMISE_PENDING ? &history->allocation_stack : &history->resolution_stack) = stack;
    barrier(cx, &history->cell);
    return true;
}

Tuple *promise_allocation_stack(const Debugger *debugger, const Promise *promise) {
    Value known = weak_table_get(debugger->promises, value_from_promise(promise));
    return value_is_hole(known) ? NULL : ((PromiseHistory *)value_as_cell(known))->allocation_stack;
}

#define THIS_PROMISE()                                                                   \
    THIS(DebugObject, KIND_DEBUG_OBJECT);                                                \
    if (object_kind(self->referent) != KIND_PROMISE)                                     \
        return throw_type_error(cx, "The Debugger.Object does not stand for a promise"); \
    Promise *promise = (Promise *)self->referent

static const char *const state_names[] = {"pending", "fulfilled", "rejected"};

static Value get_state(Context *cx, Args args) {
    THIS_PROMISE();
    return text_value(cx, state_names[promise->state]);
}

/* The variant is the PromiseState that it must be in. */
static Value get_result(Context *cx, Args args) {
    THIS_PROMISE();
    if (promise->state != (PromiseState)args_variant(args))
        return throw_type_error(cx, "The promise is not %s", state_names[args_variant(args)]);
    return object_mirror_value(cx, self, promise->result);
}

typedef enum { FACT_ID, FACT_LIFETIME, FACT_ALLOCATION_SITE, FACT_TIME_TO_RESOLUTION, FACT_RESOLUTION_SITE } Fact;

static Value get_fact(Context *cx, Args args) {
    THIS_PROMISE();
    Fact fact = (Fact)args_variant(args);
    if (fact >= FACT_TIME_TO_RESOLUTION && promise->state == PROMISE_PENDING)
        return throw_type_error(cx, "The promise has not settled");
    PromiseHistory *history;
    TRY(history, history_of(cx, self->mirror.debugger, promise));
    if (fact == FACT_ID && !history->id) history->id = ++cx->debug_state->promise_count;
    if (fact == FACT_ID) return value_from_int64((int64_t)history->id);
    if (fact == FACT_LIFETIME || fact == FACT_TIME_TO_RESOLUTION)
        return value_from_double(
            (double)((fact == FACT_LIFETIME ? clock_monotonic() : history->settled_at) - history->made_at) /
            (double)NS_PER_MS);
    return saved_stack_mirror(cx, self->mirror.debugger,
                              fact == FACT_ALLOCATION_SITE ? history->allocation_stack : history->resolution_stack);
}

/* The promise that `then` or a combinator returned, or undefined. */
static Value derived_promise(const Job *reaction) {
    if (reaction->cell.flags & REACTION_HAS_DEPENDENT) return reaction->data[2];
    if (reaction->run != promise_run_handler) return VALUE_UNDEFINED;
    return value_is_internal(reaction->data[2]) ? ((Tuple *)value_as_cell(reaction->data[2]))->items[0]
                                                : reaction->data[2];
}

/* The promise that a reaction settles as this one settles, with no script between; or NULL. */
static Promise *follower_of(const Job *reaction) {
    Promise *follower = reaction->run == promise_run_handler ? promise_resolved_by(reaction->data[0]) : NULL;
    return follower && follower == promise_resolved_by(reaction->data[1]) ? follower : NULL;
}

static Value value_at_home(Context *cx, const DebugObject *self, Value v) {
    return value_is_object(v)
               ? debuggee_value(cx, self->mirror.debugger, v, object_realm(value_as_object(v))->compartment)
               : VALUE_HOLE;
}

/* It is seen from the compartment of the `then` that returned it, which need not be its constructor's. */
static Value describe_derived(Context *cx, const DebugObject *self, const Job *reaction) {
    if (reaction->run != promise_run_handler || !value_is_internal(reaction->data[2]))
        return value_at_home(cx, self, derived_promise(reaction));
    const Realm *realm = (Realm *)value_as_cell(((Tuple *)value_as_cell(reaction->data[2]))->items[CAPABILITY_REALM]);
    return debuggee_value(cx, self->mirror.debugger, derived_promise(reaction), realm->compartment);
}

/* These give a hole for a reaction that is left out. */
static Value describe_dependent(Context *cx, const DebugObject *self, const Job *reaction) {
    if (reaction_awaiter(reaction))
        return value_at_home(cx, self, value_from_object_or_null((Object *)reaction_awaiter(reaction)->promise));
    const Promise *follower = follower_of(reaction);
    return follower ? value_at_home(cx, self, value_from_promise(follower)) : describe_derived(cx, self, reaction);
}

static Value describe_reaction(Context *cx, const DebugObject *self, const Job *reaction) {
    Coroutine *awaiter = reaction_awaiter(reaction);
    if (awaiter) {
        bool is_seen = awaiter->state == COROUTINE_AWAITING && debugger_sees(self->mirror.debugger, awaiter->script);
        return is_seen ? frame_mirror(cx, self->mirror.debugger, activation_of_coroutine(cx, awaiter)) : VALUE_HOLE;
    }
    if (reaction->cell.flags & REACTION_HAS_DEPENDENT)
        return OBJECT_OF(cx, {"result", describe_derived(cx, self, reaction)});
    if (reaction->run != promise_run_handler) return VALUE_HOLE;
    const Promise *follower = follower_of(reaction);
    if (follower && object_realm(&follower->object) == object_realm(self->referent))
        return object_mirror_value(cx, self, value_from_promise(follower));
    return OBJECT_OF(cx, {"resolve", value_at_home(cx, self, reaction->data[0])},
                     {"reject", value_at_home(cx, self, reaction->data[1])},
                     {"result", describe_derived(cx, self, reaction)});
}

enum { LIST_DEPENDENTS, LIST_REACTIONS };

static Value list_reactions(Context *cx, Args args) {
    THIS_PROMISE();
    Array *newest_first = array_new(cx, 0), *list = array_new(cx, 0);
    for (const Job *reaction = promise->reactions; reaction; reaction = reaction->next) {
        Value described =
            (args_variant(args) == LIST_REACTIONS ? describe_reaction : describe_dependent)(cx, self, reaction);
        if (!value_is_hole(described)) CHECK(list_append(cx, newest_first, described));
    }
    while (newest_first->length != 0) CHECK(list_append(cx, list, array_pop(newest_first)));
    return value_from_array(list);
}

static const PropertySpec properties[] = {
    GETTER("promiseState", get_state),
    GETTER("promiseValue", get_result, .variant = PROMISE_FULFILLED),
    GETTER("promiseReason", get_result, .variant = PROMISE_REJECTED),
    GETTER("promiseID", get_fact, .variant = FACT_ID),
    GETTER("promiseLifetime", get_fact, .variant = FACT_LIFETIME),
    GETTER("promiseAllocationSite", get_fact, .variant = FACT_ALLOCATION_SITE),
    GETTER("promiseTimeToResolution", get_fact, .variant = FACT_TIME_TO_RESOLUTION),
    GETTER("promiseResolutionSite", get_fact, .variant = FACT_RESOLUTION_SITE),
    GETTER("promiseDependentPromises", list_reactions, .variant = LIST_DEPENDENTS),
    METHOD("getPromiseReactions", 0, list_reactions, .variant = LIST_REACTIONS),
};
const ClassSpec promise_class = {PROPERTIES(properties)};
