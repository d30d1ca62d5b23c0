/* global_scope.c: what the web has on the global object itself: `self`, `navigator`, reportError(), and the events for
 * errors that nothing has handled. The global object becomes an EventTarget when one of them is first used. */
#include "base/machine.h"
#include "features/events/listeners.h"

static const char SCOPE[] = "internal/web/global_scope";

COMPUTE(make_self, value_from_object(current_realm(cx)->global))

/* observe(observer), as loop_set_observer(). Gives the global object, as an EventTarget. */
static Value scope_observe(Context *cx, Args args) {
    Object *global = current_realm(cx)->global;
    loop_set_observer(cx, args_get(args, 0));
    if (value_is_hole(object_peek_own(cx, global, SYMBOL_KEY(listeners)))) listeners_init(cx, global);
    return value_from_object(global);
}

/* A sandboxed worker learns nothing of the machine. */
COMPUTE(make_cpu_count, value_from_int(host_worker(cx)->is_sandboxed ? 1 : (int32_t)machine_cpus()))

static const PropertySpec natives[] = {
    METHOD("observe", 1, scope_observe),
    STRING_PROPERTY("version", MAYFLY_VERSION, ATTR_NONE),
    COMPUTED_PROPERTY("cpuCount", make_cpu_count, ATTR_NONE),
};

static const PropertySpec globals[] = {
    COMPUTED_PROPERTY("self", make_self, ATTR_ALL),
    LAZY_VALUE("navigator", "internal/web/navigator", ATTR_ENUMERABLE),
    LAZY_VALUE("Navigator", "internal/web/navigator", ATTR_NONE),
    LAZY_VALUE("ErrorEvent", "internal/web/error_events", ATTR_NONE),
    LAZY_VALUE("PromiseRejectionEvent", "internal/web/error_events", ATTR_NONE),
    LAZY_METHOD("reportError", 1, SCOPE),
    LAZY_METHOD("addEventListener", 2, SCOPE),
    LAZY_METHOD("removeEventListener", 2, SCOPE),
    LAZY_METHOD("dispatchEvent", 1, SCOPE),
    LAZY_ACCESSOR("onerror", SCOPE, "getOnError", "setOnError"),
    LAZY_ACCESSOR("onunhandledrejection", SCOPE, "getOnUnhandledRejection", "setOnUnhandledRejection"),
    LAZY_ACCESSOR("onrejectionhandled", SCOPE, "getOnRejectionHandled", "setOnRejectionHandled"),
};

const Feature global_scope_feature = {
    .name = "the global scope",
    .is_safe = true,
    .grants = GRANT_WEB,
    GLOBALS(globals),
    BINDINGS(BINDING("scope", natives)),
};
