/* stringify.c: turns values into JSON text. https://tc39.es/ecma262/#sec-json.stringify
 *
 * A plain object is read straight from its slots for as long as it keeps the shape that it had at the start, which also
 * serves as the list of its keys. */
#include "base/number_text.h"
#include "builtins/ancestry.h"
#include "builtins/json/json.h"

enum { MAX_GAP = 10 };

/* A container that is being written. */
typedef struct Open {
    Ancestor level;
    PropertyKey key; /* by which it was reached */
    bool has_members;
} Open;

typedef struct JsonWriter {
    Context *cx;
    StringBuilder out;
    Value replacer;    /* a function, or undefined */
    Array *only_names; /* NULL unless the replacer is a list */
    Chars gap;
    Ancestry open; /* of Open */
} JsonWriter;

static Open *open_of(const Ancestor *level) { return CONTAINER_OF(level, Open, level); }

/* Whether `size` bytes can be stored straight into a narrow builder. */
static bool has_narrow_room(const StringBuilder *out, uint32_t size) {
    return !out->is_wide && out->capacity - out->length >= size;
}

static bool write_ascii(JsonWriter *writer, const char *text, uint32_t length) {
    StringBuilder *out = &writer->out;
    if (!has_narrow_room(out, length)) return builder_append_chars(out, chars_latin1((const uint8_t *)text, length));
    memcpy(out->text + out->length, text, length);
    out->length += length;
    return true;
}

static bool write_escape(JsonWriter *writer, uint16_t unit) {
    static const char units[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    const char *known = unit < 0x80 ? memchr(units, unit, sizeof units - 1) : NULL;
    char text[6] = {'\\', (char)(known ? letters[known - units] : 'u')};
    for (int i = 0; i < 4; i++) text[2 + i] = "0123456789abcdef"[unit >> (12 - 4 * i) & 15];
    return write_ascii(writer, text, known ? 2 : 6);
}

/* https://tc39.es/ecma262/#sec-quotejsonstring */
static bool write_string(JsonWriter *writer, Chars text) {
    StringBuilder *out = &writer->out;
    uint32_t at = json_skip_plain(text, 0, MIN(text.length, JSON_SCAN_CHUNK)), copied = 0;
    if (at == text.length && !text.is_wide && has_narrow_room(out, at + 2)) {
        uint8_t *to = out->text + out->length;
        to[0] = to[at + 1] = '"';
        memcpy(to + 1, text.latin1, at);
        out->length += at + 2;
        return true;
    }
    CHECK_OR(false, builder_append_unit(out, '"'));
    for (; at < text.length; at = json_skip_plain(text, at, MIN(text.length, at + JSON_SCAN_CHUNK))) {
        CHECK_OR(false, context_poll(writer->cx));
        uint32_t c = chars_next_code_point(text, &at);
        if (c != '"' && c != '\\' && c >= ' ' && !is_surrogate(c)) continue;
        CHECK_OR(false, builder_append_chars(out, chars_slice(text, copied, at - 1)));
        CHECK_OR(false, write_escape(writer, c));
        copied = at;
    }
    return builder_append_chars(out, chars_slice(text, copied, text.length)) && builder_append_unit(out, '"');
}

static NOINLINE bool write_number(JsonWriter *writer, double number) {
    if (!__builtin_isfinite(number)) return write_ascii(writer, "null", 4);
    if (__builtin_fabs(number) > MAX_SAFE_INTEGER || number != (double)(int64_t)number) {
        NumberText text;
        number_text_shortest(&text, number);
        return write_ascii(writer, text.text, text.length);
    }
    char digits[20], *end = digits + sizeof digits, *start = end;
    uint64_t rest = (int64_t)__builtin_fabs(number);
    do *--start = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0) *--start = '-';
    return write_ascii(writer, start, end - start);
}

static bool write_line_break(JsonWriter *writer) {
    CHECK_OR(false, builder_append_unit(&writer->out, '\n'));
    for (uint32_t i = 0; i < writer->open.depth; i++) CHECK_OR(false, builder_append_chars(&writer->out, writer->gap));
    return true;
}

static bool write_separator(JsonWriter *writer) {
    Open *open = open_of(writer->open.innermost);
    if (open->has_members) CHECK_OR(false, builder_append_unit(&writer->out, ','));
    open->has_members = true;
    return writer->gap.length == 0 || write_line_break(writer);
}

static void describe_key(StringBuilder *message, PropertyKey key) {
    builder_format(message,
                   key_is_index(key)         ? "index %K"
                   : key_is(key, KEY(empty)) ? "<anonymous>"
                                             : "property '%K'",
                   key);
}

static void describe_level(StringBuilder *message, const Ancestor *level) {
    builder_append_ascii(message, "\n    |     ");
    describe_key(message, open_of(level)->key);
    builder_format(message, " -> object with constructor '%S'", object_constructor_name(message->cx, level->object));
}

/* Names the first, the second and the last object of the circle. */
static COLD NOINLINE Value throw_circular(JsonWriter *writer, const Ancestor *first, PropertyKey closing_key) {
    Context *cx = writer->cx;
    StringBuilder message = {.cx = cx};
    builder_format(&message, "--> starting at object with constructor '%S'",
                   object_constructor_name(cx, first->object));
    const Ancestor *last = writer->open.innermost, *second = last;
    if (last != first) {
        while (second->outer != first) second = second->outer;
        describe_level(&message, second);
    }
    if (last != second) {
        if (last->outer != second) builder_append_ascii(&message, "\n    |     ...");
        describe_level(&message, last);
    }
    builder_append_ascii(&message, "\n    --- ");
    describe_key(&message, closing_key);
    String *path;
    TRY(path, builder_finish(&message));
    return throw_type_error(cx, "Converting circular structure to JSON\n    %S closes the circle", path);
}

/* False only if looking for toJSON would find nothing and run no script. */
static bool may_have_to_json(const Object *o) {
    for (; o; o = o->shape->prototype)
        if ((object_kind(o) != KIND_OBJECT && object_kind(o) != KIND_ARRAY) ||
            shape_find(o->shape, KEY(toJSON)) != SLOT_NOT_FOUND)
            return true;
    return false;
}

/* The conversions of https://tc39.es/ecma262/#sec-serializejsonproperty. Gives undefined for what is left out. */
static NOINLINE Value convert(JsonWriter *writer, Object *holder, PropertyKey key, Value value) {
    Context *cx = writer->cx;
    if (value_is_bigint(value) || (value_is_object(value) && may_have_to_json(value_as_object(value)))) {
        Value method;
        TRY(method, value_get(cx, value, KEY(toJSON)));
        if (value_is_callable(method)) TRY(value, call_function(cx, method, value, ARGS(key_to_value(cx, key))));
    }
    if (!value_is_undefined(writer->replacer))
        TRY(value, call_function(cx, writer->replacer, value_from_object(holder), ARGS(key_to_value(cx, key), value)));
    if (value_is_symbol(value) || value_is_callable(value)) return VALUE_UNDEFINED;
    if (!value_is_object(value)) return value;
    switch (object_kind(value_as_object(value))) {
    case KIND_NUMBER_OBJECT: {
        double number;
        CHECK(value_to_number(cx, value, &number));
        return value_from_number(number);
    }
    case KIND_STRING_OBJECT: return result_from_string(value_to_string(cx, value));
    case KIND_BOOLEAN_OBJECT:
    case KIND_BIGINT_OBJECT: return ((PrimitiveObject *)value_as_object(value))->value;
    default: return value;
    }
}

static Value convert_member(JsonWriter *writer, Object *holder, PropertyKey key, Value value) {
    CHECK(context_poll(writer->cx));
    if ((!value_is_cell(value) || value_is_string(value)) && value_is_undefined(writer->replacer)) return value;
    return convert(writer, holder, key, value);
}

static bool write_value(JsonWriter *writer, PropertyKey key, Value value);

static bool write_elements(JsonWriter *writer, Object *array) {
    Context *cx = writer->cx;
    uint64_t length;
    bool is_real = object_kind(array) == KIND_ARRAY;
    if (is_real)
        length = ((Array *)array)->length;
    else
        CHECK_OR(false, length_of_array_like(cx, array, &length));
    for (uint64_t i = 0; i < length; i++) {
        PropertyKey key = key_from_index(i); /* the text is too long well before an index is */
        Value value = is_real ? object_peek_element(array, i) : VALUE_HOLE;
        if (value_is_hole(value)) TRY_OR(false, value, object_get(cx, array, key));
        TRY_OR(false, value, convert_member(writer, array, key, value));
        CHECK_OR(false, write_separator(writer));
        CHECK_OR(false, write_value(writer, key, value_is_undefined(value) ? VALUE_NULL : value));
    }
    return true;
}

/* `value` is a hole if it has yet to be read. */
static ALWAYS_INLINE bool write_property(JsonWriter *writer, Object *o, PropertyKey key, Value value) {
    if (value_is_hole(value)) TRY_OR(false, value, object_get(writer->cx, o, key));
    TRY_OR(false, value, convert_member(writer, o, key, value));
    if (value_is_undefined(value)) return true;
    String *name = key_is_index(key) ? value_as_string(key_to_value(writer->cx, key)) : key_as_atom(key);
    CHECK_OR(false, write_separator(writer));
    CHECK_OR(false, write_string(writer, string_chars(name)));
    CHECK_OR(false, builder_append_unit(&writer->out, ':'));
    if (writer->gap.length) CHECK_OR(false, builder_append_unit(&writer->out, ' '));
    return write_value(writer, key, value);
}

static bool write_properties(JsonWriter *writer, Object *o) {
    const Shape *shape = o->shape;
    Array *names = writer->only_names;
    if (!names && object_kind(o) == KIND_OBJECT && object_element_count(o) == 0 &&
        !shape_has(shape, SHAPE_UNIQUE | SHAPE_HAS_INDEX_KEYS | SHAPE_NOT_PLAIN)) {
        for (uint32_t slot = 0; slot < shape_slot_count(shape); slot++)
            CHECK_OR(false, write_property(writer, o, shape_entry(shape, slot)->key,
                                           o->shape == shape ? o->slots[slot] : VALUE_HOLE));
        return true;
    }
    if (!names) TRY_OR(false, names, object_own_keys(writer->cx, o, KEYS_STRINGS | KEYS_ENUMERABLE));
    for (uint32_t i = 0; i < names->length; i++) {
        PropertyKey key;
        TRY_OR(false, key, value_to_key(writer->cx, array_at(names, i)));
        CHECK_OR(false, write_property(writer, o, key, VALUE_HOLE));
    }
    return true;
}

static bool write_container(JsonWriter *writer, PropertyKey key, Object *o) {
    CHECK_OR(false, context_check_stack(writer->cx));
    Maybe is_array = maybe_from_bool(object_kind(o) == KIND_ARRAY);
    if (object_kind(o) == KIND_PROXY) TRY_OR(false, is_array, value_is_array(writer->cx, value_from_object(o)));
    const Ancestor *repeated = ancestry_find(&writer->open, o);
    if (repeated) return FAIL(false, throw_circular(writer, repeated, key));
    CHECK_OR(false, builder_append_unit(&writer->out, is_array ? '[' : '{'));
    Open open = {.key = key};
    CHECK_OR(false, ancestry_enter(writer->cx, &writer->open, &open.level, o));
    bool succeeded = is_array ? write_elements(writer, o) : write_properties(writer, o);
    ancestry_leave(&writer->open);
    if (succeeded && open.has_members && writer->gap.length) succeeded = write_line_break(writer);
    return succeeded && builder_append_unit(&writer->out, is_array ? ']' : '}');
}

/* `value` has been converted, and is not undefined. */
static bool write_value(JsonWriter *writer, PropertyKey key, Value value) {
    Context *cx = writer->cx;
    if (value_is_string(value)) {
        String *text;
        TRY_OR(false, text, string_flatten(cx, value_as_string(value)));
        return write_string(writer, string_chars(text));
    }
    if (value_is_number(value)) return write_number(writer, value_as_number(value));
    if (value_is_null(value)) return write_ascii(writer, "null", 4);
    if (value_is_bool(value))
        return value_as_bool(value) ? write_ascii(writer, "true", 4) : write_ascii(writer, "false", 5);
    if (value_is_bigint(value)) return FAIL(false, throw_type_error(cx, "Do not know how to serialize a BigInt"));
    Object *o = value_as_object(value);
    if (object_kind(o) == KIND_RAW_JSON) return builder_append_string(&writer->out, value_as_string(o->slots[0]));
    return write_container(writer, key, o);
}

static Array *read_names(Context *cx, Object *list) {
    Array *names = array_new(cx, 8);
    Object *seen = object_new_with_prototype(cx, NULL);
    uint64_t length;
    CHECK_OR(NULL, length_of_array_like(cx, list, &length));
    for (uint64_t i = 0; i < length; i++) {
        Value item;
        String *name;
        PropertyKey key;
        CHECK_OR(NULL, context_poll(cx));
        TRY_OR(NULL, item, object_get_index(cx, list, i));
        if (!value_is_string(item) && !value_is_number(item) && !value_is_kind(item, KIND_STRING_OBJECT) &&
            !value_is_kind(item, KIND_NUMBER_OBJECT))
            continue;
        TRY_OR(NULL, name, value_to_string(cx, item));
        TRY_OR(NULL, key, key_from_string(cx, name));
        if (!value_is_hole(object_peek_own(cx, seen, key))) continue;
        CHECK_OR(NULL, object_create_data(cx, seen, key, VALUE_TRUE));
        CHECK_OR(NULL, array_push(cx, names, key_to_value(cx, key)));
    }
    return names;
}

static bool read_gap(Context *cx, Value space, Chars *gap) {
    static const uint8_t spaces[MAX_GAP + 1] = "          ";
    if (value_is_number(space) || value_is_kind(space, KIND_NUMBER_OBJECT)) {
        double count;
        CHECK_OR(false, value_to_integer(cx, space, &count));
        *gap = chars_latin1(spaces, (uint32_t)MIN(MAX(count, 0), MAX_GAP));
    } else if (value_is_string(space) || value_is_kind(space, KIND_STRING_OBJECT)) {
        String *text;
        TRY_OR(false, text, value_to_string(cx, space));
        *gap = chars_slice(string_chars(text), 0, MIN(string_length(text), MAX_GAP));
    }
    return true;
}

Value json_stringify(Context *cx, Value value, Value replacer, Value space) {
    JsonWriter writer = {.cx = cx, .out = {.cx = cx}, .replacer = VALUE_UNDEFINED};
    Object *holder = NULL; /* only a replacer function can see it */
    if (value_is_callable(replacer)) {
        writer.replacer = replacer;
        holder = object_new(cx);
        object_add(cx, holder, KEY(empty), value, ATTR_ALL);
    } else {
        Maybe is_list;
        TRY(is_list, value_is_array(cx, replacer));
        if (is_list) TRY(writer.only_names, read_names(cx, value_as_object(replacer)));
    }
    CHECK(read_gap(cx, space, &writer.gap));
    TRY(value, convert_member(&writer, holder, KEY(empty), value));
    if (value_is_undefined(value)) return value;
    CHECK(write_value(&writer, KEY(empty), value));
    return result_from_string(builder_finish(&writer.out));
}
