/* listeners.c: listener lists, and the EventTarget class around them. */
#include "web/listeners.h"

#include "vm/worker.h"

void listeners_init(Context *cx, Object *target) {
    object_add(cx, target, SYMBOL_KEY(listeners), value_from_array(array_new(cx, 1)), ATTR_WRITABLE);
}

static Array *listeners_of(Context *cx, Object *target) {
    return value_as_array(object_peek_own(cx, target, SYMBOL_KEY(listeners)));
}

static Array *record_at(const Array *list, uint32_t index) { return value_as_array(array_at(list, index)); }
static int32_t record_flags(const Array *record) { return value_as_int(array_at(record, LISTENER_FLAGS)); }
static bool record_has_type(const Array *record, const String *type) {
    return value_as_string(array_at(record, LISTENER_TYPE)) == type;
}

uint32_t listeners_count(Context *cx, Object *target, const String *type) {
    const Array *list = listeners_of(cx, target);
    uint32_t count = 0;
    for (uint32_t i = 0; i < list->length; i++) count += record_has_type(record_at(list, i), type);
    return count;
}

static Array *find_record(const Array *list, const String *type, Value callback, int32_t flags) {
    for (uint32_t i = 0; i < list->length; i++) {
        Array *record = record_at(list, i);
        if (record_has_type(record, type) && value_is(array_at(record, LISTENER_CALLBACK), callback) &&
            !((record_flags(record) ^ flags) & LISTENER_CAPTURE))
            return record;
    }
    return NULL;
}

static void announce_change(Context *cx, Object *target, String *type, bool was_added) {
    if (web_host(cx)->listeners_changed) web_host(cx)->listeners_changed(cx, target, type, was_added);
}

static bool add_listener(Context *cx, Object *target, String *type, Value callback, int32_t flags) {
    Array *list = listeners_of(cx, target);
    if (find_record(list, type, callback, flags)) return true;
    Array *record = array_from_values(cx, (Value[]){value_from_string(type), callback, value_from_int(flags)}, 3);
    CHECK_OR(false, array_push(cx, list, value_from_array(record)));
    announce_change(cx, target, type, true);
    return true;
}

static bool remove_record(Context *cx, Object *target, Array *record) {
    const Array *list = listeners_of(cx, target);
    Array *rest;
    TRY_OR(false, rest, array_new(cx, list->length));
    for (uint32_t i = 0; i < list->length; i++) {
        if (record_at(list, i) != record) CHECK_OR(false, array_push(cx, rest, array_at(list, i)));
    }
    object_set_element(cx, &record->object, LISTENER_FLAGS, value_from_int(record_flags(record) | LISTENER_REMOVED));
    object_set_slot(cx, target, object_find_slot(cx, target, SYMBOL_KEY(listeners)), value_from_array(rest));
    announce_change(cx, target, value_as_string(array_at(record, LISTENER_TYPE)), false);
    return true;
}

bool listeners_emit(Context *cx, Object *target, String *type, Value value, Array *ports) {
    const Array *list = listeners_of(cx, target);
    uint32_t length = list->length;
    for (uint32_t i = 0; i < length; i++) {
        if (!record_has_type(record_at(list, i), type) || (record_flags(record_at(list, i)) & LISTENER_NODE_STYLE))
            continue;
        Value result = node_call(cx, "internal/event_target", "emitFromPort",
                                 ARGS(value_from_object(target), value_from_string(type), value,
                                      value_from_object_or_undefined((Object *)ports)));
        return !FAILED(result) || web_host(cx)->report_uncaught(cx);
    }
    for (uint32_t i = 0; i < length; i++) {
        Array *record = record_at(list, i);
        if (!record_has_type(record, type) || (record_flags(record) & LISTENER_REMOVED)) continue;
        if (record_flags(record) & LISTENER_ONCE) CHECK_OR(false, remove_record(cx, target, record));
        if (FAILED(call_function(cx, array_at(record, LISTENER_CALLBACK), value_from_object(target), ARGS(value))))
            CHECK_OR(false, web_host(cx)->report_uncaught(cx));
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

static Value change_listener(Context *cx, Value receiver, Value type_name, Value callback, int32_t flags) {
    Object *target;
    String *type;
    TRY(target, require_target(cx, receiver));
    TRY(type, value_to_type(cx, type_name));
    Array *record = flags & LISTENER_REMOVED ? find_record(listeners_of(cx, target), type, callback, flags) : NULL;
    if (record) CHECK(remove_record(cx, target, record));
    if (!(flags & LISTENER_REMOVED)) CHECK(add_listener(cx, target, type, callback, flags));
    return receiver;
}

Value listeners_on(Context *cx, Args args) {
    if (!value_is_callable(args_get(args, 1))) return throw_invalid_type(cx, "listener", "function", args_get(args, 1));
    return change_listener(cx, args_this(args), args.values[0], args.values[1],
                           LISTENER_NODE_STYLE | args_variant(args));
}

Value listeners_off(Context *cx, Args args) {
    return change_listener(cx, args_this(args), args_get(args, 0), args_get(args, 1), LISTENER_REMOVED);
}

/* change(target, type, callback, flags): adds, or with LISTENER_REMOVED removes. */
static Value listeners_change(Context *cx, Args args) {
    return change_listener(cx, args_get(args, 0), args_get(args, 1), args_get(args, 2),
                           value_as_int(args_get(args, 3)));
}

/* list(target): its records, which the caller leaves as they are. */
static Value listeners_list(Context *cx, Args args) {
    Object *target;
    TRY(target, require_target(cx, args_get(args, 0)));
    return value_from_array(listeners_of(cx, target));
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
                                                                              : node_object(cx, NODE_EVENT_TARGET));
    listeners_init(cx, target);
    return value_from_object(target);
}

COMPUTE(make_is_first_realm, value_from_bool(current_realm(cx) == worker_realm(context_worker(cx))))
COMPUTE(make_constructor, value_from_object(node_constructor(cx, NODE_EVENT_TARGET)))

static const PropertySpec event_target_properties[] = {
    COMPUTED_PROPERTY("constructor", make_constructor, ATTR_HIDDEN),
    LAZY_METHOD("addEventListener", 2, "internal/event_target"),
    LAZY_METHOD("removeEventListener", 2, "internal/event_target"),
    LAZY_METHOD("dispatchEvent", 1, "internal/event_target"),
    TO_STRING_TAG("EventTarget"),
};

static void finish_prototype(Context *cx, Object *prototype) {
    if (web_host(cx)->finish_event_target) web_host(cx)->finish_event_target(cx, prototype);
}

const NodeObjectSpec node_event_target_spec = {PROPERTIES(event_target_properties),
                                               .constructor = CONSTRUCTOR("EventTarget", 0, event_target_construct),
                                               .finish = finish_prototype};

static const PropertySpec listeners_natives[] = {
    METHOD("change", 4, listeners_change),
    METHOD("list", 1, listeners_list),
    COMPUTED_PROPERTY("isFirstRealm", make_is_first_realm, ATTR_ALL),
    METHOD("isTarget", 1, listeners_is_target),
    COMPUTED_PROPERTY("EventTarget", make_constructor, ATTR_ALL),
};
const NodeBinding listeners_binding = {PROPERTIES(listeners_natives)};
