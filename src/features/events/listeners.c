/* listeners.c: calling listeners, and the EventTarget class. */
#include "features/events/listeners.h"

#include "features/events/dom_exception.h"
#include "features/events/listener_table.h"
#include "vm/worker/worker.h"

static void announce_change(Context *cx, Object *target, String *type, bool was_added) {
    if (object_kind(target) != KIND_WRAPPER) return;
    CONTAINER_OF(((Wrapper *)target)->type, TargetClass, wrapper)->listeners_changed(cx, target, type, was_added);
}

static bool remove_record(Context *cx, Object *target, Array *record) {
    CHECK_OR(false, listener_table_remove(cx, target, record));
    announce_change(cx, target, value_as_string(array_at(record, LISTENER_TYPE)), false);
    return true;
}

bool listeners_emit(Context *cx, Object *target, String *type, Value value, Array *ports) {
    const Array *list = listener_table_list(cx, target, type);
    uint32_t length = list->length;
    for (uint32_t i = 0; i < length; i++) {
        if (!record_listens_to(record_at(list, i), type) || (record_flags(record_at(list, i)) & LISTENER_NODE_STYLE))
            continue;
        Value result = library_call(cx, "internal/web/event_target", "emitFromPort",
                                    ARGS(value_from_object(target), value_from_string(type), value,
                                         value_from_object_or_undefined((Object *)ports)));
        return !FAILED(result) || loop_report(cx);
    }
    for (uint32_t i = 0; i < length; i++) {
        Array *record = record_at(list, i);
        if (!record_listens_to(record, type)) continue;
        Value callback = array_at(record, LISTENER_CALLBACK);
        if (record_flags(record) & LISTENER_ONCE) CHECK_OR(false, remove_record(cx, target, record));
        if (FAILED(call_function(cx, callback, value_from_object(target), ARGS(value))))
            CHECK_OR(false, loop_report(cx));
    }
    return true;
}

/* ---- For scripts ---- */

static Object *require_target(Context *cx, Value v) {
    bool is_target =
        value_is_object(v) && !value_is_hole(object_peek_own(cx, value_as_object(v), SYMBOL_KEY(listeners)));
    return is_target ? value_as_object(v) : FAIL(NULL, throw_invalid_this(cx, "EventTarget"));
}

static String *value_to_type(Context *cx, Value v) {
    String *type = value_to_string(cx, v);
    return type ? atom_from_string(cx, type) : NULL;
}

/* Returns whether it is new. */
static Value add_listener(Context *cx, Value receiver, Value type_name, Value callback, int32_t flags, Value cleanup) {
    Object *target;
    String *type;
    TRY(target, require_target(cx, receiver));
    TRY(type, value_to_type(cx, type_name));
    if (listener_table_find(cx, target, type, callback, flags)) return VALUE_FALSE;
    const Value fields[LISTENER_FIELD_COUNT] = {value_from_string(type), callback, value_from_int(flags), cleanup};
    CHECK(listener_table_add(cx, target, array_from_values(cx, fields, LISTENER_FIELD_COUNT)));
    announce_change(cx, target, type, true);
    return VALUE_TRUE;
}

static Value remove_listener(Context *cx, Value receiver, Value type_name, Value callback, int32_t flags) {
    Object *target;
    String *type;
    TRY(target, require_target(cx, receiver));
    TRY(type, value_to_type(cx, type_name));
    Array *record = listener_table_find(cx, target, type, callback, flags);
    if (!record) return receiver;
    Value cleanup = array_at(record, LISTENER_CLEANUP);
    CHECK(remove_record(cx, target, record));
    if (!value_is_undefined(cleanup)) CHECK(call_function(cx, cleanup, VALUE_UNDEFINED, NO_ARGS));
    return receiver;
}

Value listeners_on(Context *cx, Args args) {
    if (!value_is_callable(args_get(args, 1))) return throw_invalid_type(cx, "listener", "function", args_get(args, 1));
    CHECK(add_listener(cx, args_this(args), args.values[0], args.values[1], LISTENER_NODE_STYLE | args_variant(args),
                       VALUE_UNDEFINED));
    return args_this(args);
}

Value listeners_off(Context *cx, Args args) {
    return remove_listener(cx, args_this(args), args_get(args, 0), args_get(args, 1), 0);
}

/* change(target, type, callback, flags, cleanup): adds, and says whether it is new; or with LISTENER_REMOVED removes.
 */
static Value listeners_change(Context *cx, Args args) {
    Value target = args_get(args, 0), type = args_get(args, 1), callback = args_get(args, 2);
    int32_t flags = value_as_int(args_get(args, 3));
    return flags & LISTENER_REMOVED ? remove_listener(cx, target, type, callback, flags)
                                    : add_listener(cx, target, type, callback, flags, args_get(args, 4));
}

/* list(target, type): records as from listener_table_list(), which the caller leaves as they are. With no type it only
 * checks the target. */
static Value listeners_list(Context *cx, Args args) {
    Object *target;
    String *type;
    TRY(target, require_target(cx, args_get(args, 0)));
    if (args.count < 2) return VALUE_UNDEFINED;
    TRY(type, value_to_type(cx, args.values[1]));
    return value_from_array(listener_table_list(cx, target, type));
}

/* count(target, type) */
static Value listeners_count_of(Context *cx, Args args) {
    Object *target;
    String *type;
    TRY(target, require_target(cx, args_get(args, 0)));
    TRY(type, value_to_type(cx, args_get(args, 1)));
    return value_from_int64(listeners_count(cx, target, type));
}

/* types(target): perhaps with repeats. */
static Value listeners_types(Context *cx, Args args) {
    Object *target;
    TRY(target, require_target(cx, args_get(args, 0)));
    return result_from_object((Object *)listener_table_types(cx, target));
}

static Value listeners_is_target(Context *cx, Args args) {
    Value v = args_get(args, 0);
    return value_from_bool(value_is_object(v) &&
                           !value_is_hole(object_peek_own(cx, value_as_object(v), SYMBOL_KEY(listeners))));
}

static Value event_target_construct(Context *cx, Args args) {
    CHECK(args_require_new(cx, args));
    Value prototype;
    TRY(prototype, value_get(cx, args_new_target(args), KEY(prototype)));
    Object *target = object_new_with_prototype(cx, value_is_object(prototype) ? value_as_object(prototype)
                                                                              : spec_object(cx, &event_target_spec));
    listeners_init(cx, target);
    return value_from_object(target);
}

COMPUTE(make_is_vm_context,
        value_from_bool(current_realm(cx) != worker_realm(context_worker(cx)) && features_granted(cx) == 0))
COMPUTE(make_constructor, value_from_object(spec_constructor(cx, &event_target_spec)))

static const PropertySpec event_target_properties[] = {
    COMPUTED_PROPERTY("constructor", make_constructor, ATTR_HIDDEN),
    LAZY_METHOD("addEventListener", 2, "internal/web/event_target"),
    LAZY_METHOD("removeEventListener", 2, "internal/web/event_target"),
    LAZY_METHOD("dispatchEvent", 1, "internal/web/event_target"),
    TO_STRING_TAG("EventTarget"),
};

const ObjectSpec event_target_spec = {OBJECT_SPEC(event_target_properties),
                                      .constructor = CONSTRUCTOR("EventTarget", 0, event_target_construct)};

static const PropertySpec listeners_natives[] = {
    METHOD("change", 4, listeners_change),
    METHOD("list", 2, listeners_list),
    METHOD("count", 2, listeners_count_of),
    METHOD("types", 1, listeners_types),
    COMPUTED_PROPERTY("isVmContext", make_is_vm_context, ATTR_ALL),
    METHOD("isTarget", 1, listeners_is_target),
    COMPUTED_PROPERTY("EventTarget", make_constructor, ATTR_ALL),
    COMPUTED_PROPERTY("DOMException", dom_exception_constructor, ATTR_ALL),
};

static const PropertySpec globals[] = {
    COMPUTED_PROPERTY("EventTarget", make_constructor, ATTR_HIDDEN),
    LAZY_VALUE("Event", "internal/web/event_target", ATTR_NONE),
    LAZY_VALUE("CustomEvent", "internal/web/event_target", ATTR_NONE),
    LAZY_VALUE("MessageEvent", "internal/web/event_target", ATTR_NONE),
    COMPUTED_PROPERTY("DOMException", dom_exception_constructor, ATTR_HIDDEN),
    LAZY_VALUE("QuotaExceededError", "internal/web/dom_exception", ATTR_NONE),
    LAZY_VALUE("AbortController", "internal/web/abort", ATTR_NONE),
    LAZY_VALUE("AbortSignal", "internal/web/abort", ATTR_NONE),
};

const Feature events_feature = {
    .name = "events",
    .is_safe = true,
    .grants = GRANT_WEB,
    GLOBALS(globals),
    BINDINGS(BINDING("listeners", listeners_natives)),
    SHARED_OBJECTS(&event_target_spec),
};
