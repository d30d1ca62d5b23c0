/* timers.c: setTimeout() and its kin, as globals and as node:timers, and the objects that they give. */
#include "features/timers/queue.h"
#include "host/calls.h"
#include "host/library.h"

#include <math.h>

static const ObjectSpec timeout_spec, immediate_spec;

/* `first_argument` is where the callback's own begin. */
bool value_is_timer(Value v) { return value_as_instance(v, &timeout_spec) || value_as_instance(v, &immediate_spec); }

static Instance *timer_new(Context *cx, const ObjectSpec *type, Args args, uint32_t first_argument, TimerFlag flags) {
    Array *arguments = NULL;
    if (args.count > first_argument)
        TRY_OR(NULL, arguments, array_from_values(cx, args.values + first_argument, args.count - first_argument));
    Instance *timer = instance_new(cx, type, NULL, type == &timeout_spec ? TIMER_FIELD_COUNT : IMMEDIATE_FIELD_COUNT);
    timer->fields[TIMER_CALLBACK] = args.values[0];
    timer->fields[TIMER_ARGUMENTS] = arguments ? value_from_array(arguments) : VALUE_UNDEFINED;
    timer->fields[TIMER_FLOW] = flow_to_value(cx->flow);
    timer->fields[TIMER_FLAGS] = value_from_int((int32_t)(flags | TIMER_WANTS_REF));
    return timer;
}

static bool check_callback(Context *cx, Args args) {
    return value_is_callable(args_get(args, 0)) ||
           FAIL(false, throw_invalid_type(cx, "callback", "function", args_get(args, 0)));
}

static Value whole_delay(double delay) { return value_from_int(delay >= 1 && delay <= INT32_MAX ? (int32_t)delay : 1); }

static bool warn_of_delay(Context *cx, double delay, const char *fault, const char *type) {
    return host_warn(cx, string_format(cx, "%f %s.\nTimeout duration was set to 1.", delay, fault), type);
}

/* As in Node, only an overflow is warned of more than once. */
static bool warn_of_bad_delay(Context *cx, double delay) {
    static RealmSlot warned_of_nan, warned_of_negative;
    if (delay > INT32_MAX)
        return warn_of_delay(cx, delay, "does not fit into a 32-bit signed integer", "TimeoutOverflowWarning");
    if (delay >= 0) return true;
    RealmSlot *warned = isnan(delay) ? &warned_of_nan : &warned_of_negative;
    if (!value_is_undefined(slot_get(cx, warned))) return true;
    slot_set(cx, warned, VALUE_TRUE);
    return isnan(delay) ? warn_of_delay(cx, delay, "is not a number", "TimeoutNaNWarning")
                        : warn_of_delay(cx, delay, "is a negative number", "TimeoutNegativeWarning");
}

/* The variant is TIMER_REPEATS, or 0. */
static Value set_timer(Context *cx, Args args) {
    double delay;
    Instance *timer;
    CHECK(check_callback(cx, args));
    CHECK(value_to_number(cx, args_get(args, 1), &delay));
    if (!value_is_undefined(args_get(args, 1))) CHECK(warn_of_bad_delay(cx, delay));
    TRY(timer, timer_new(cx, &timeout_spec, args, 2, (TimerFlag)args_variant(args)));
    timer->fields[TIMER_DELAY] = whole_delay(delay);
    return timer_schedule(cx, timer) ? value_from_object(&timer->object) : VALUE_EXCEPTION;
}

static Value set_immediate(Context *cx, Args args) {
    Instance *immediate;
    CHECK(check_callback(cx, args));
    TRY(immediate, timer_new(cx, &immediate_spec, args, 1, 0));
    return immediate_schedule(cx, immediate) ? value_from_object(&immediate->object) : VALUE_EXCEPTION;
}

static Value clear(Context *cx, Instance *timer) {
    if (timer && timer->type == &timeout_spec) timer_unschedule(cx, timer);
    if (timer) immediate_clear(cx, timer);
    return result_from_success(cx->unwind == UNWIND_NONE);
}

static Value clear_timer(Context *cx, Args args) {
    Value timer = args_get(args, 0);
    if (value_is_number(timer) || value_is_string(timer)) TRY(timer, timer_by_id(cx, timer));
    return clear(cx, value_as_instance(timer, &timeout_spec));
}

static Value clear_immediate(Context *cx, Args args) {
    return clear(cx, value_as_instance(args_get(args, 0), &immediate_spec));
}

/* ---- Timeout and Immediate ---- */

static Instance *args_timeout(Context *cx, Args args) {
    Instance *timer = value_as_instance(args_this(args), &timeout_spec);
    return timer ? timer : FAIL(NULL, throw_invalid_this(cx, "Timeout"));
}

static Instance *args_either(Context *cx, Args args) {
    Instance *immediate = value_as_instance(args_this(args), &immediate_spec);
    return immediate ? immediate : args_timeout(cx, args);
}

/* As in Node, it does nothing to an object that is no timer. */
static Value set_ref(Context *cx, Args args) {
    Instance *timer = value_as_instance(args_this(args), &timeout_spec);
    if (!timer) timer = value_as_instance(args_this(args), &immediate_spec);
    if (!timer) return value_is_object(args_this(args)) ? args_this(args) : throw_invalid_this(cx, "Timeout");
    timer_set_flag(cx, timer, TIMER_WANTS_REF, args_variant(args));
    return args_this(args);
}

static Value has_ref(Context *cx, Args args) {
    const Instance *timer;
    TRY(timer, args_either(cx, args));
    bool is_spent = timer->type == &immediate_spec && !timer_has(timer, TIMER_IS_PENDING);
    return value_from_bool(timer_has(timer, TIMER_WANTS_REF) && !is_spent);
}

/* The variant says whether to return `this`. */
static Value dispose(Context *cx, Args args) {
    Instance *timer;
    TRY(timer, args_either(cx, args));
    CHECK(clear(cx, timer));
    return args_variant(args) ? args_this(args) : VALUE_UNDEFINED;
}

/* It then belongs to the call that has refreshed it, if its own is over. */
static Value refresh(Context *cx, Args args) {
    Instance *timer;
    TRY(timer, args_timeout(cx, args));
    if (value_is_undefined(timer->fields[TIMER_CALLBACK])) return args_this(args);
    if (flow_is_over(value_as_flow(timer->fields[TIMER_FLOW])))
        instance_set(cx, timer, TIMER_FLOW, flow_to_value(cx->flow));
    return timer_schedule(cx, timer) ? args_this(args) : VALUE_EXCEPTION;
}

static Value to_primitive(Context *cx, Args args) {
    Instance *timer;
    TRY(timer, args_timeout(cx, args));
    return timer_id(cx, timer);
}

/* Packages use these three of Node's private fields. */
static Value get_destroyed(Context *cx, Args args) {
    const Instance *timer;
    TRY(timer, args_either(cx, args));
    return value_from_bool(!timer_has(timer, TIMER_IS_PENDING));
}

static Value get_delay(Context *cx, Args args) {
    const Instance *timer;
    TRY(timer, args_timeout(cx, args));
    return timer->fields[TIMER_DELAY];
}

/* It applies from the next refresh() or repeat. A negative one cancels the timer. */
static Value set_delay(Context *cx, Args args) {
    Instance *timer;
    double delay;
    TRY(timer, args_timeout(cx, args));
    CHECK(value_to_number(cx, args_get(args, 0), &delay));
    if (delay < 0) return clear(cx, timer);
    timer->fields[TIMER_DELAY] = whole_delay(delay);
    return VALUE_UNDEFINED;
}

static Value get_callback(Context *cx, Args args) {
    const Instance *timer;
    TRY(timer, args_timeout(cx, args));
    return value_is_undefined(timer->fields[TIMER_CALLBACK]) ? VALUE_NULL : timer->fields[TIMER_CALLBACK];
}

/* Anything but a function cancels the timer, and one that has been cancelled stays so. */
static Value set_callback(Context *cx, Args args) {
    Instance *timer;
    TRY(timer, args_timeout(cx, args));
    if (!value_is_callable(args_get(args, 0))) return clear(cx, timer);
    if (!value_is_undefined(timer->fields[TIMER_CALLBACK])) instance_set(cx, timer, TIMER_CALLBACK, args.values[0]);
    return VALUE_UNDEFINED;
}

COMPUTE(make_timeout_class, value_from_object(spec_constructor(cx, &timeout_spec)))
COMPUTE(make_immediate_class, value_from_object(spec_constructor(cx, &immediate_spec)))

static const PropertySpec timeout_properties[] = {
    COMPUTED_PROPERTY("constructor", make_timeout_class, ATTR_HIDDEN),
    METHOD("refresh", 0, refresh),
    METHOD("ref", 0, set_ref, .variant = true),
    METHOD("unref", 0, set_ref, .variant = false),
    METHOD("hasRef", 0, has_ref),
    METHOD("close", 0, dispose, .variant = true),
    METHOD("[Symbol.dispose]", 0, dispose),
    METHOD("[Symbol.toPrimitive]", 0, to_primitive),
    GETTER("_destroyed", get_destroyed),
    ACCESSOR("_idleTimeout", get_delay, set_delay),
    ACCESSOR("_onTimeout", get_callback, set_callback),
};
static const ObjectSpec timeout_spec = {OBJECT_SPEC(timeout_properties),
                                        .constructor = CONSTRUCTOR("Timeout", 0, illegal_constructor)};

static const PropertySpec immediate_properties[] = {
    COMPUTED_PROPERTY("constructor", make_immediate_class, ATTR_HIDDEN),
    METHOD("ref", 0, set_ref, .variant = true),
    METHOD("unref", 0, set_ref, .variant = false),
    METHOD("hasRef", 0, has_ref),
    METHOD("[Symbol.dispose]", 0, dispose),
    GETTER("_destroyed", get_destroyed),
};
static const ObjectSpec immediate_spec = {OBJECT_SPEC(immediate_properties),
                                          .constructor = CONSTRUCTOR("Immediate", 0, illegal_constructor)};

/* ---- The functions, which the global object and the module share ---- */

typedef struct TimerFunction {
    NativeSpec native;
    const LazySpec *promisified; /* the getter of what util.promisify() gives for it, or NULL */
    RealmSlot *slot;
} TimerFunction;

static Value get_promisified(Context *cx, Args args) {
    const LazySpec *spec = CONTAINER_OF(args_callee(args)->spec, LazySpec, native);
    Value exports;
    TRY(exports, library_require(cx, spec->module));
    return spec->member ? value_get(cx, exports, key_from_ascii(cx, spec->member)) : exports;
}

#define PROMISIFIED(member) (&(const LazySpec){{.call = get_promisified, .name = "get"}, "timers/promises", member})
#define FUNCTION(name_, length_, promisified, ...)                                               \
    {                                                                                            \
        {.name = name_, .length = length_, .call = __VA_ARGS__}, promisified, &(RealmSlot) { 0 } \
    }

static const TimerFunction functions[] = {
    FUNCTION("setTimeout", 2, PROMISIFIED("setTimeout"), set_timer),
    FUNCTION("clearTimeout", 1, NULL, clear_timer),
    FUNCTION("setImmediate", 1, PROMISIFIED("setImmediate"), set_immediate),
    FUNCTION("clearImmediate", 1, NULL, clear_immediate),
    FUNCTION("setInterval", 2, NULL, set_timer, .variant = TIMER_REPEATS),
    FUNCTION("clearInterval", 1, NULL, clear_timer),
};

static Value make_function(Context *cx, const PropertySpec *spec) {
    const TimerFunction *function = functions;
    while (strcmp(function->native.name, spec->name) != 0) function++;
    bool is_new = value_is_undefined(slot_get(cx, function->slot));
    Value made = slot_function(cx, function->slot, &function->native);
    Symbol *symbol =
        is_new && function->promisified ? symbol_for(cx, string_from_ascii(cx, "nodejs.util.promisify.custom")) : NULL;
    if (symbol) {
        Accessor *accessor = accessor_new(cx, native_new(cx, &function->promisified->native), NULL);
        function_reify(cx, value_as_object(made));
        object_add(cx, value_as_object(made), key_from_symbol(symbol), value_from_internal(&accessor->cell),
                   ATTR_ACCESSOR);
    }
    return made;
}

#define TIMER_FUNCTIONS                                               \
    COMPUTED_PROPERTY("setTimeout", make_function, ATTR_ALL),         \
        COMPUTED_PROPERTY("clearTimeout", make_function, ATTR_ALL),   \
        COMPUTED_PROPERTY("setImmediate", make_function, ATTR_ALL),   \
        COMPUTED_PROPERTY("clearImmediate", make_function, ATTR_ALL), \
        COMPUTED_PROPERTY("setInterval", make_function, ATTR_ALL),    \
        COMPUTED_PROPERTY("clearInterval", make_function, ATTR_ALL)

static const PropertySpec globals[] = {TIMER_FUNCTIONS, ENUMERABLE_METHOD("queueMicrotask", 1, loop_queue_microtask)};
static const PropertySpec module_properties[] = {
    TIMER_FUNCTIONS,
    {"promises", SPEC_ACCESSOR, ATTR_CONFIGURABLE | ATTR_ENUMERABLE, {.getter = &PROMISIFIED(NULL)->native}},
};
static const ObjectSpec module_spec = {OBJECT_SPEC(module_properties)};

const Feature timers_feature = {
    .name = "timers",
    .is_safe = true,
    .grants = GRANT_TIMERS,
    GLOBALS(globals),
    MODULES({"timers", &module_spec}, LIBRARY_MODULE("timers/promises")),
    SHARED_OBJECTS(&timeout_spec),
    .state_size = sizeof(TimerQueue),
    .open = timer_queue_open,
    .prune = timer_queue_prune,
    .can_fork = true,
    .find_obstacle = timer_queue_find_obstacle,
    .fork = timer_queue_fork,
};
