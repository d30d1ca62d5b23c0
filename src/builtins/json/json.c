/* json.c: the JSON object, with revivers and raw JSON. https://tc39.es/ecma262/#sec-json-object */
#include "builtins/json/json.h"

static Value revive(Context *cx, Value reviver, Object *holder, PropertyKey key, const Array *record);

static bool revive_member(Context *cx, Value reviver, Object *o, PropertyKey key, Object *records) {
    Value record = records ? object_peek_own(cx, records, key) : VALUE_HOLE, value;
    TRY_OR(false, value, revive(cx, reviver, o, key, value_is_hole(record) ? NULL : value_as_array(record)));
    Descriptor descriptor = descriptor_for_data(value, ATTR_ALL);
    Maybe result = value_is_undefined(value) ? object_delete(cx, o, key) : object_define(cx, o, key, &descriptor);
    return !FAILED(result);
}

static bool revive_members(Context *cx, Value reviver, Object *o, Object *records) {
    Maybe is_array;
    Array *keys = NULL;
    uint64_t count;
    TRY_OR(false, is_array, value_is_array(cx, value_from_object(o)));
    if (is_array) {
        CHECK_OR(false, length_of_array_like(cx, o, &count));
    } else {
        TRY_OR(false, keys, object_own_keys(cx, o, KEYS_STRINGS | KEYS_ENUMERABLE));
        count = keys->length;
    }
    for (uint64_t i = 0; i < count; i++) {
        PropertyKey key;
        TRY_OR(false, key, keys ? value_to_key(cx, array_at(keys, i)) : key_from_uint64(cx, i));
        CHECK_OR(false, revive_member(cx, reviver, o, key, records));
    }
    return true;
}

/* https://tc39.es/ecma262/#sec-internalizejsonproperty */
static Value revive(Context *cx, Value reviver, Object *holder, PropertyKey key, const Array *record) {
    CHECK(context_check_stack(cx));
    Value value;
    Maybe is_unchanged = MAYBE_NO;
    TRY(value, object_get(cx, holder, key));
    if (record) TRY(is_unchanged, value_same(cx, value, array_at(record, RECORD_VALUE)));
    Object *context = object_new(cx);
    if (value_is_object(value))
        CHECK(revive_members(cx, reviver, value_as_object(value),
                             is_unchanged ? value_as_object(array_at(record, RECORD_DETAIL)) : NULL));
    else if (is_unchanged)
        object_add(cx, context, KEY(source), array_at(record, RECORD_DETAIL), ATTR_ALL);
    return call_function(cx, reviver, value_from_object(holder),
                         ARGS(key_to_value(cx, key), value, value_from_object(context)));
}

/* https://tc39.es/ecma262/#sec-json.parse */
static Value json_builtin_parse(Context *cx, Args args) {
    String *text;
    TRY(text, value_to_string(cx, args_get(args, 0)));
    Value reviver = args_get(args, 1), value;
    if (!value_is_callable(reviver)) return json_parse(cx, text, NULL);
    Array *record;
    TRY(value, json_parse(cx, text, &record));
    Object *root = object_new(cx);
    object_add(cx, root, KEY(empty), value, ATTR_ALL);
    return revive(cx, reviver, root, KEY(empty), record);
}

static Value json_builtin_stringify(Context *cx, Args args) {
    return json_stringify(cx, args_get(args, 0), args_get(args, 1), args_get(args, 2));
}

/* https://tc39.es/ecma262/#sec-json.rawjson */
static Value json_builtin_raw_json(Context *cx, Args args) {
    String *text;
    Value value;
    TRY(text, value_to_string(cx, args_get(args, 0)));
    Chars chars = string_chars(text);
    bool is_bare = chars.length > 0 && chars_at(chars, 0) > ' ' && chars_at(chars, chars.length - 1) > ' ';
    if (is_bare) TRY(value, json_parse(cx, text, NULL));
    if (!is_bare || value_is_object(value)) return throw_syntax_error(cx, "Invalid value for JSON.rawJSON");
    Object *raw = object_new_kind(cx, KIND_RAW_JSON, NULL, sizeof(Object));
    object_add(cx, raw, KEY(rawJSON), value_from_string(text), ATTR_ENUMERABLE);
    CHECK(object_prevent_extensions(cx, raw));
    return value_from_object(raw);
}

static Value json_builtin_is_raw_json(UNUSED Context *cx, Args args) {
    return value_from_bool(value_is_kind(args_get(args, 0), KIND_RAW_JSON));
}

static const PropertySpec json_methods[] = {
    METHOD("parse", 2, json_builtin_parse),
    METHOD("stringify", 3, json_builtin_stringify),
    METHOD("rawJSON", 1, json_builtin_raw_json),
    METHOD("isRawJSON", 1, json_builtin_is_raw_json),
    TO_STRING_TAG("JSON"),
};

const IntrinsicSpec json_spec = {PROPERTIES(json_methods)};
