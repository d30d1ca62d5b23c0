/* async_context.c: node:async_hooks and node:diagnostics_channel. What an AsyncLocalStorage holds is part of the flow,
 * which jobs and timers carry anyway, so that `await` costs no more for it. */
#include "host/calls.h"
#include "host/library.h"

/* get(): what set() was last given in this flow, or undefined. */
static Value get_storage(Context *cx, UNUSED Args args) {
    return cx->flow && cx->flow->items[FLOW_STORAGE].bits ? cx->flow->items[FLOW_STORAGE] : VALUE_UNDEFINED;
}

/* set(storage): for the rest of this callback, and for what it then starts. The limits of its call stay as they are. */
static Value set_storage(Context *cx, Args args) {
    Tuple *flow = tuple_new(cx, FLOW_SIZE);
    if (cx->flow) flow->items[FLOW_CALL] = cx->flow->items[FLOW_CALL];
    flow->items[FLOW_STORAGE] = args_get(args, 0);
    cx->flow = flow_is_limited(flow) || !value_is_undefined(args_get(args, 0)) ? flow : NULL;
    return VALUE_UNDEFINED;
}

static const PropertySpec natives[] = {METHOD("get", 0, get_storage), METHOD("set", 1, set_storage)};

const Feature async_context_feature = {
    .name = "asynchronous contexts",
    .is_safe = true,
    MODULES(LIBRARY_MODULE("async_hooks"), LIBRARY_MODULE("diagnostics_channel")),
    BINDINGS(BINDING("async_context", natives)),
};
