/* headers.c: the Headers class. https://fetch.spec.whatwg.org/#headers-class
 *
 * As on other servers, no name is forbidden. Each name has an entry: a list of the name as it was first given, and then
 * its values. Neither the table nor an entry ever reaches a script. */
#include "features/http/internal.h"
#include "vm/object/collection.h"

enum {
    HEADERS_TABLE,  /* a Map of entries by their names in lower case */
    HEADERS_SORTED, /* what headers_sorted() gave since the last change, or undefined */
    HEADERS_IS_IMMUTABLE,
    HEADERS_FIELD_COUNT
};
enum { ENTRY_NAME, ENTRY_FIRST_VALUE };

static Collection *table_of(const Instance *headers) { return value_as_collection(headers->fields[HEADERS_TABLE]); }

static Instance *headers_with_prototype(Context *cx, Object *prototype) {
    Instance *headers = instance_new(cx, &headers_spec, prototype, HEADERS_FIELD_COUNT);
    instance_set(cx, headers, HEADERS_TABLE, value_from_collection(collection_new(cx, KIND_MAP, NULL)));
    return headers;
}

Instance *headers_new(Context *cx) { return headers_with_prototype(cx, NULL); }
void headers_make_immutable(Context *cx, Instance *headers) {
    instance_set(cx, headers, HEADERS_IS_IMMUTABLE, VALUE_TRUE);
}
bool headers_are_immutable(const Instance *headers) {
    return value_is(headers->fields[HEADERS_IS_IMMUTABLE], VALUE_TRUE);
}

/* ---- Names and values. Each takes a ByteString. ---- */

static bool is_not_upper_case(uint8_t byte) { return byte < 'A' || byte > 'Z'; }
static bool is_value_byte(uint8_t byte) { return byte != '\0' && byte != '\r' && byte != '\n'; }
static bool is_http_space(uint8_t byte) { return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n'; }

/* Checks it, and gives it in lower case. */
static Value key_for_name(Context *cx, String *name) {
    Maybe is_token, is_lower_case;
    TRY(is_token, byte_string_is_token(cx, name));
    if (is_token == MAYBE_NO) return throw_type_error(cx, "%Q is an invalid header name", value_from_string(name));
    TRY(is_lower_case, byte_string_is_all(cx, name, is_not_upper_case));
    if (is_lower_case == MAYBE_YES) return value_from_string(name);
    uint8_t *lower;
    String *key;
    TRY(key, string_new(cx, string_length(name), false, &lower));
    for (uint32_t i = 0; i < string_length(name); i++) {
        CHECK(context_poll(cx));
        lower[i] = is_not_upper_case(name->text[i]) ? name->text[i] : name->text[i] | 0x20;
    }
    return value_from_string(key);
}

static Value normalize_value(Context *cx, String *value) {
    uint32_t start = 0, end = string_length(value);
    for (; start < end && is_http_space(value->text[start]); start++) CHECK(context_poll(cx));
    for (; start < end && is_http_space(value->text[end - 1]); end--) CHECK(context_poll(cx));
    if (end - start != string_length(value)) TRY(value, string_slice(cx, value, start, end));
    Maybe is_valid;
    TRY(is_valid, byte_string_is_all(cx, value, is_value_byte));
    return is_valid == MAYBE_YES ? value_from_string(value)
                                 : throw_type_error(cx, "%Q is an invalid header value", value_from_string(value));
}

static bool is_named(Value key, const char *name) { return string_equals_ascii(value_as_string(key), name); }

static Value join_values(Context *cx, Value key, const Array *entry) {
    if (entry->length == ENTRY_FIRST_VALUE + 1) return array_at(entry, ENTRY_FIRST_VALUE);
    StringBuilder joined = {.cx = cx};
    for (uint32_t i = ENTRY_FIRST_VALUE; i < entry->length; i++) {
        CHECK(context_poll(cx));
        /* A comma would run two cookies together. */
        if (i != ENTRY_FIRST_VALUE) builder_append_ascii(&joined, is_named(key, "cookie") ? "; " : ", ");
        CHECK(builder_append_string(&joined, value_as_string(array_at(entry, i))));
    }
    return result_from_string(builder_finish(&joined));
}

static Value get_joined(Context *cx, const Instance *headers, Value key) {
    Value entry;
    TRY(entry, collection_get(cx, table_of(headers), key));
    return value_is_hole(entry) ? VALUE_NULL : join_values(cx, key, value_as_array(entry));
}

Value headers_get(Context *cx, const Instance *headers, const char *name) {
    return get_joined(cx, headers, value_from_ascii(cx, name));
}

/* ---- Changing ---- */

typedef enum { CHANGE_APPEND, CHANGE_SET } Change;

static bool begin_change(Context *cx, Instance *headers) {
    headers->fields[HEADERS_SORTED] = VALUE_UNDEFINED;
    return !headers_are_immutable(headers) || FAIL(false, throw_type_error(cx, "These headers are immutable"));
}

static bool change(Context *cx, Instance *headers, Change how, Value given_name, Value given_value) {
    String *name, *text;
    Value key, value, old;
    TRY_OR(false, name, value_to_byte_string(cx, given_name));
    TRY_OR(false, text, value_to_byte_string(cx, given_value));
    TRY_OR(false, key, key_for_name(cx, name));
    TRY_OR(false, value, normalize_value(cx, text));
    CHECK_OR(false, begin_change(cx, headers));
    TRY_OR(false, old, how == CHANGE_APPEND ? collection_get(cx, table_of(headers), key) : VALUE_HOLE);
    if (!value_is_hole(old)) return array_push(cx, value_as_array(old), value);
    const Value entry[] = {value_from_string(name), value};
    return collection_put(cx, table_of(headers), key, value_from_array(array_from_values(cx, entry, COUNT_OF(entry))));
}

bool headers_append(Context *cx, Instance *headers, String *name, String *value) {
    return change(cx, headers, CHANGE_APPEND, value_from_string(name), value_from_string(value));
}

/* `to` is empty. */
static bool copy_entries(Context *cx, Instance *to, const Instance *from) {
    CollectionCursor cursor = {0};
    for (Value key, entry; collection_next(table_of(from), &cursor, &key, &entry);) {
        Array *copy;
        CHECK_OR(false, context_poll(cx));
        TRY_OR(false, copy, list_from_array_like(cx, entry));
        CHECK_OR(false, collection_put(cx, table_of(to), key, value_from_array(copy)));
    }
    return true;
}

Instance *headers_copy(Context *cx, const Instance *headers) {
    Instance *copy = headers_new(cx);
    return copy_entries(cx, copy, headers) ? copy : NULL;
}

static bool fill_from_pairs(Context *cx, Instance *headers, Value pairs, Value method) {
    Iterator iterator;
    CHECK_OR(false, iterator_open_with(cx, pairs, method, &iterator));
    for (;;) {
        Value item;
        TRY_OR(false, item, iterator_step(cx, &iterator));
        if (value_is_hole(item)) return true;
        Array *pair = array_new(cx, 2);
        if (value_is_object(item)) CHECK_OR(false, iterable_append_to(cx, item, pair));
        if (pair->length != 2)
            return FAIL(false, throw_type_error(cx, "Each header must be a pair of a name and a value"));
        CHECK_OR(false, change(cx, headers, CHANGE_APPEND, array_at(pair, 0), array_at(pair, 1)));
    }
}

static bool fill_from_record(Context *cx, Instance *headers, Object *record) {
    Array *names;
    TRY_OR(false, names, object_own_keys(cx, record, KEYS_ALL));
    for (uint32_t i = 0; i < names->length; i++) {
        PropertyKey key;
        Descriptor property;
        Maybe is_there;
        Value value;
        CHECK_OR(false, context_poll(cx));
        TRY_OR(false, key, value_to_key(cx, array_at(names, i)));
        TRY_OR(false, is_there, object_get_own(cx, record, key, &property));
        if (is_there == MAYBE_NO || !property.enumerable) continue;
        /* A bad name is found before its value is read. */
        CHECK_OR(false, value_to_byte_string(cx, array_at(names, i)));
        TRY_OR(false, value, object_get(cx, record, key));
        CHECK_OR(false, change(cx, headers, CHANGE_APPEND, array_at(names, i), value));
    }
    return true;
}

bool headers_fill(Context *cx, Instance *headers, Value init) {
    if (!value_is_object(init)) return FAIL(false, throw_invalid_type(cx, "headers", "object", init));
    Value method;
    TRY_OR(false, method, value_get_method(cx, init, SYMBOL_KEY(iterator)));
    if (value_is_undefined(method)) return fill_from_record(cx, headers, value_as_object(init));
    const Instance *other = value_as_instance(init, &headers_spec);
    bool iterates_entries = value_is_native(method, headers_iterate) &&
                            ((NativeFunction *)value_as_object(method))->spec->variant == ITERATE_ENTRIES;
    if (other && iterates_entries && table_of(headers)->count == 0) return copy_entries(cx, headers, other);
    return fill_from_pairs(cx, headers, init, method);
}

/* ---- Listing ---- */

static bool push_lines(Context *cx, Array *lines, Value name, Value key, const Array *entry) {
    if (!is_named(key, "set-cookie")) {
        Value joined;
        TRY_OR(false, joined, join_values(cx, key, entry));
        return context_poll(cx) && array_push(cx, lines, name) && array_push(cx, lines, joined);
    }
    for (uint32_t i = ENTRY_FIRST_VALUE; i < entry->length; i++) {
        if (!context_poll(cx) || !array_push(cx, lines, name) || !array_push(cx, lines, array_at(entry, i)))
            return false;
    }
    return true;
}

Array *headers_to_lines(Context *cx, const Instance *headers) {
    Array *lines = array_new(cx, 0);
    CollectionCursor cursor = {0};
    for (Value key, entry; collection_next(table_of(headers), &cursor, &key, &entry);)
        CHECK_OR(NULL, push_lines(cx, lines, array_at(value_as_array(entry), ENTRY_NAME), key, value_as_array(entry)));
    return lines;
}

/* A merge sort, which unlike qsort() can poll. */
static Array *sort_keys(Context *cx, Array *keys) {
    for (uint32_t width = 1, count = keys->length; width < count; width *= 2) {
        Array *merged;
        TRY_OR(NULL, merged, array_new(cx, count));
        for (uint32_t start = 0; start < count; start += 2 * width) {
            uint32_t middle = MIN(start + width, count), end = MIN(middle + width, count);
            for (uint32_t left = start, right = middle; left < middle || right < end;) {
                int order = left == middle ? 1 : -1;
                if (left < middle && right < end)
                    CHECK_OR(NULL, string_compare(cx, value_as_string(array_at(keys, left)),
                                                  value_as_string(array_at(keys, right)), &order));
                if (!context_poll(cx) || !array_push(cx, merged, array_at(keys, order < 0 ? left++ : right++)))
                    return NULL;
            }
        }
        keys = merged;
    }
    return keys;
}

Array *headers_sorted(Context *cx, Instance *headers) {
    if (!value_is_undefined(headers->fields[HEADERS_SORTED])) return value_as_array(headers->fields[HEADERS_SORTED]);
    Array *keys = array_new(cx, 0), *lines = array_new(cx, 0);
    CollectionCursor cursor = {0};
    for (Value key, entry; collection_next(table_of(headers), &cursor, &key, &entry);) {
        if (!context_poll(cx) || !array_push(cx, keys, key)) return NULL;
    }
    TRY_OR(NULL, keys, sort_keys(cx, keys));
    for (uint32_t i = 0; i < keys->length; i++) {
        Value key = array_at(keys, i), entry;
        TRY_OR(NULL, entry, collection_get(cx, table_of(headers), key));
        CHECK_OR(NULL, push_lines(cx, lines, key, key, value_as_array(entry)));
    }
    instance_set(cx, headers, HEADERS_SORTED, value_from_array(lines));
    return lines;
}

/* ---- For scripts ---- */

static Value headers_construct(Context *cx, Args args) {
    Object *prototype;
    CHECK(args_require_new(cx, args));
    TRY(prototype, spec_prototype_for(cx, args_new_target(args), &headers_spec));
    Instance *headers = headers_with_prototype(cx, prototype);
    if (!value_is_undefined(args_get(args, 0))) CHECK(headers_fill(cx, headers, args.values[0]));
    return value_from_instance(headers);
}

/* append() and set(), with a Change as their variant. */
static Value headers_change(Context *cx, Args args) {
    Instance *headers;
    TRY(headers, args_this_instance(cx, args, &headers_spec));
    CHECK(args_require(cx, args, 2));
    return result_from_success(change(cx, headers, args_variant(args), args.values[0], args.values[1]));
}

typedef enum { BY_NAME_GET, BY_NAME_HAS, BY_NAME_DELETE } ByName;

static Value headers_by_name(Context *cx, Args args) {
    Instance *headers;
    String *name;
    Value key, entry;
    TRY(headers, args_this_instance(cx, args, &headers_spec));
    CHECK(args_require(cx, args, 1));
    TRY(name, value_to_byte_string(cx, args.values[0]));
    TRY(key, key_for_name(cx, name));
    switch ((ByName)args_variant(args)) {
    case BY_NAME_GET: return get_joined(cx, headers, key);
    case BY_NAME_HAS:
        TRY(entry, collection_get(cx, table_of(headers), key));
        return value_from_bool(!value_is_hole(entry));
    case BY_NAME_DELETE: CHECK(begin_change(cx, headers)); CHECK(collection_remove(cx, table_of(headers), key));
    }
    return VALUE_UNDEFINED;
}

static Value headers_get_set_cookie(Context *cx, Args args) {
    Instance *headers;
    Value entry;
    TRY(headers, args_this_instance(cx, args, &headers_spec));
    TRY(entry, collection_get(cx, table_of(headers), value_from_ascii(cx, "set-cookie")));
    if (value_is_hole(entry)) return value_from_array(array_new(cx, 0));
    Array *cookies;
    TRY(cookies, list_from_array_like(cx, entry));
    array_drop_front(cx, cookies, ENTRY_FIRST_VALUE);
    return value_from_array(cookies);
}

static void finish_prototype(Context *cx, Object *prototype) {
    object_put(cx, prototype, SYMBOL_KEY(iterator), object_peek_own(cx, prototype, key_from_ascii(cx, "entries")),
               ATTR_HIDDEN);
    http_finish_prototype(cx, prototype);
}

COMPUTE(make_constructor, value_from_object(spec_constructor(cx, &headers_spec)))

static const PropertySpec properties[] = {
    COMPUTED_PROPERTY("constructor", make_constructor, ATTR_HIDDEN),
    ENUMERABLE_METHOD("append", 2, headers_change, .variant = CHANGE_APPEND),
    ENUMERABLE_METHOD("delete", 1, headers_by_name, .variant = BY_NAME_DELETE),
    ENUMERABLE_METHOD("get", 1, headers_by_name, .variant = BY_NAME_GET),
    ENUMERABLE_METHOD("has", 1, headers_by_name, .variant = BY_NAME_HAS),
    ENUMERABLE_METHOD("set", 2, headers_change, .variant = CHANGE_SET),
    ENUMERABLE_METHOD("getSetCookie", 0, headers_get_set_cookie),
    ENUMERABLE_METHOD("keys", 0, headers_iterate, .variant = ITERATE_KEYS),
    ENUMERABLE_METHOD("values", 0, headers_iterate, .variant = ITERATE_VALUES),
    ENUMERABLE_METHOD("entries", 0, headers_iterate, .variant = ITERATE_ENTRIES),
    ENUMERABLE_METHOD("forEach", 1, headers_for_each),
    TO_STRING_TAG("Headers"),
};

const ObjectSpec headers_spec = {OBJECT_SPEC(properties), .constructor = CONSTRUCTOR("Headers", 0, headers_construct),
                                 .finish = finish_prototype};
