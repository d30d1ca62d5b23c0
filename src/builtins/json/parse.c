/* parse.c: turns JSON text into values.
 *
 * Members wait on one list until their container closes, so each object and array is allocated once, at its size. An
 * object's shape is found key by key, and documents repeat their keys, so the step taken last time from the same shape
 * is tried first: a hit compares the text once, with no hashing and no table lookup. */
#include "builtins/json/json.h"
#include "vm/value/parse_number.h"

#define END_OF_TEXT UINT32_MAX

enum { MAX_SHAPED_MEMBERS = 64, STEP_BITS = 6 };

/* Lives on the C stack, which keeps its cells. */
typedef struct JsonParser {
    Context *cx;
    String *source;
    Chars text;
    uint32_t position;
    Array *pending; /* NULL until the first container */
    bool keeps_records;
    Array *record; /* of the value just parsed */
    struct ShapeStep {
        Shape *from, *to; /* `to` adds a key that is written without escapes */
    } steps[1 << STEP_BITS];
} JsonParser;

static ALWAYS_INLINE uint32_t unit_at(const JsonParser *parser, uint32_t index) {
    return LIKELY(index < parser->text.length) ? chars_at(parser->text, index) : END_OF_TEXT;
}

static ALWAYS_INLINE uint32_t peek(const JsonParser *parser) { return unit_at(parser, parser->position); }

static ALWAYS_INLINE bool accept(JsonParser *parser, uint32_t unit) {
    if (peek(parser) != unit) return false;
    parser->position++;
    return true;
}

static NOINLINE bool skip_some_space(JsonParser *parser) {
    uint32_t at = parser->position;
    for (uint32_t c; c = unit_at(parser, at), c == ' ' || c == '\n' || c == '\t' || c == '\r'; at++)
        CHECK_OR(false, context_poll(parser->cx));
    parser->position = at;
    return true;
}

static ALWAYS_INLINE bool skip_space(JsonParser *parser) { return peek(parser) > ' ' || skip_some_space(parser); }

static COLD Value throw_at(const JsonParser *parser, const char *problem) {
    int line = 1, column = 1;
    for (uint32_t i = 0; i < parser->position; i++) {
        CHECK(context_poll(parser->cx));
        bool ends_line = unit_at(parser, i) == '\n' || (unit_at(parser, i) == '\r' && unit_at(parser, i + 1) != '\n');
        line += ends_line;
        column = ends_line ? 1 : column + 1;
    }
    return throw_syntax_error(parser->cx, "%s JSON at position %d (line %d column %d)", problem, (int)parser->position,
                              line, column);
}

static COLD Value throw_unexpected(const JsonParser *parser) {
    enum { EXCERPT = 10 };
    static const char *const mistakes[] = {"undefined", "NaN", "Infinity", "[object Object]"};
    Context *cx = parser->cx;
    uint32_t c = peek(parser), at = parser->position, length = parser->text.length;
    if (c == END_OF_TEXT) return throw_syntax_error(cx, "Unexpected end of JSON input");
    if (c == '-' || is_ascii_digit(c)) return throw_at(parser, "Unexpected number in");
    if (c == '"') return throw_at(parser, "Unexpected string in");
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        if (string_equals_ascii(parser->source, mistakes[i]))
            return throw_syntax_error(cx, "\"%s\" is not valid JSON", mistakes[i]);
    bool cuts_start = length > 2 * EXCERPT && at >= EXCERPT, cuts_end = length > 2 * EXCERPT && at < length - EXCERPT;
    String *excerpt = string_from_chars(
        cx, chars_slice(parser->text, cuts_start ? at - EXCERPT : 0, cuts_end ? at + EXCERPT : length));
    return throw_syntax_error(cx, "Unexpected token '%S', %s\"%S\"%s is not valid JSON", string_from_unit(cx, c),
                              cuts_start ? "..." : "", excerpt, cuts_end ? "..." : "");
}

/* After the backslash. */
static bool parse_escape(JsonParser *parser, StringBuilder *builder) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    uint32_t c = peek(parser), unit = 0;
    if (c > 0xFF) return FAIL(false, throw_unexpected(parser));
    if (accept(parser, 'u')) {
        for (int i = 0; i < 4; i++, parser->position++) {
            if (digit_value(peek(parser)) >= 16) return FAIL(false, throw_at(parser, "Bad Unicode escape in"));
            unit = unit * 16 + digit_value(peek(parser));
        }
        return builder_append_unit(builder, unit);
    }
    const char *letter = memchr(letters, (int)c, sizeof letters - 1);
    if (!letter) return FAIL(false, throw_at(parser, "Bad escaped character in"));
    parser->position++;
    return builder_append_unit(builder, meanings[letter - letters]);
}

/* After the opening quote. Gives a view of the source if there are no escapes, and otherwise of `*unescaped`. */
static bool parse_string(JsonParser *parser, Chars *chars, String **unescaped) {
    Chars text = parser->text;
    StringBuilder builder = {.cx = parser->cx};
    uint32_t start = parser->position;
    for (;;) {
        parser->position =
            json_skip_plain(text, parser->position, MIN(text.length, parser->position + JSON_SCAN_CHUNK));
        *chars = chars_slice(text, start, parser->position);
        if (LIKELY(accept(parser, '"'))) break;
        CHECK_OR(false, context_poll(parser->cx));
        uint32_t c = peek(parser);
        if (c == END_OF_TEXT) return FAIL(false, throw_at(parser, "Unterminated string in"));
        if (c < ' ') return FAIL(false, throw_at(parser, "Bad control character in string literal in"));
        parser->position++;
        if (c != '\\') continue;
        CHECK_OR(false, builder_append_chars(&builder, *chars));
        CHECK_OR(false, parse_escape(parser, &builder));
        start = parser->position;
    }
    *unescaped = NULL;
    if (LIKELY(builder.length == 0)) return true;
    builder_append_chars(&builder, *chars);
    TRY_OR(false, *unescaped, builder_finish(&builder));
    *chars = string_chars(*unescaped);
    return true;
}

static NOINLINE Value parse_string_value(JsonParser *parser) {
    Chars chars;
    String *unescaped;
    CHECK(parse_string(parser, &chars, &unescaped));
    return result_from_string(unescaped ? unescaped : string_from_chars(parser->cx, chars));
}

/* Reads one or more digits into `*mantissa`, which wraps around if there are too many for it to be used. */
static ALWAYS_INLINE bool parse_digits(JsonParser *parser, uint64_t *mantissa, const char *problem) {
    uint32_t at = parser->position;
    for (uint32_t c; is_ascii_digit(c = unit_at(parser, at)); at++) {
        CHECK_OR(false, context_poll(parser->cx));
        *mantissa = *mantissa * 10 + (c - '0');
    }
    if (at == parser->position) return FAIL(false, throw_at(parser, problem));
    parser->position = at;
    return true;
}

/* Up to 15 digits and their power of ten are both exact, so one division rounds correctly. */
static NOINLINE Value parse_number(JsonParser *parser) {
    static const double powers_of_ten[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                           1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    uint32_t start = parser->position, decimals = 0;
    bool is_negative = accept(parser, '-');
    uint64_t mantissa = 0;
    if (!accept(parser, '0'))
        CHECK(parse_digits(parser, &mantissa, "No number after minus sign in"));
    else if (is_ascii_digit(peek(parser)))
        return throw_unexpected(parser);
    if (accept(parser, '.')) {
        uint32_t point = parser->position;
        CHECK(parse_digits(parser, &mantissa, "Unterminated fractional number in"));
        decimals = parser->position - point;
    }
    if (accept(parser, 'e') || accept(parser, 'E')) {
        if (!accept(parser, '+')) accept(parser, '-');
        CHECK(parse_digits(parser, &mantissa, "Exponent part is missing a number in"));
    } else if (parser->position - start <= COUNT_OF(powers_of_ten)) {
        double magnitude = (double)(int64_t)mantissa;
        if (decimals) magnitude /= powers_of_ten[decimals];
        return value_from_number(is_negative ? -magnitude : magnitude);
    }
    ParsedNumber number;
    CHECK(parse_decimal_prefix(parser->cx, chars_slice(parser->text, start, parser->position), &number));
    return value_from_number(number.value);
}

static Value parse_word(JsonParser *parser, const char *word, Value value) {
    for (; *word; word++)
        if (!accept(parser, (uint8_t)*word)) return throw_unexpected(parser);
    return value;
}

static Value parse_value(JsonParser *parser, Object **records);

/* Parses a value with the space around it, and files its record in `records` if that is not NULL. */
static ALWAYS_INLINE Value parse_member(JsonParser *parser, Object *records, PropertyKey key) {
    CHECK(skip_space(parser));
    uint32_t start = parser->position;
    Object *inner = NULL;
    Value value;
    TRY(value, parse_value(parser, &inner));
    if (UNLIKELY(parser->keeps_records)) {
        Context *cx = parser->cx;
        Value record[RECORD_SIZE] = {[RECORD_VALUE] = value};
        TRY(record[RECORD_DETAIL], inner
                                       ? value_from_object(inner)
                                       : result_from_string(string_slice(cx, parser->source, start, parser->position)));
        parser->record = array_from_values(cx, record, RECORD_SIZE);
        if (records) CHECK(object_create_data(cx, records, key, value_from_array(parser->record)));
    }
    CHECK(skip_space(parser));
    return value;
}

static void drop_pending(JsonParser *parser, uint32_t base) {
    parser->pending->object.cell.count = parser->pending->length = base;
}

static Value parse_array(JsonParser *parser, Object *records) {
    Context *cx = parser->cx;
    if (accept(parser, ']')) return value_from_array(array_new(cx, 0));
    Array *pending = parser->pending, *array;
    uint32_t base = pending->length;
    do {
        Value element;
        CHECK(context_poll(cx));
        TRY(element, parse_member(parser, records, key_from_index(pending->length - base)));
        CHECK(array_push(cx, pending, element));
    } while (accept(parser, ','));
    if (!accept(parser, ']')) return throw_at(parser, "Expected ',' or ']' after array element in");
    TRY(array, array_from_values(cx, pending->object.elements + base, pending->length - base));
    drop_pending(parser, base);
    return value_from_array(array);
}

/* After the opening quote. Sets `*next` to the shape that adds the key to `shape`, or to NULL if the object needs more
 * than a shared shape gives, or already does (`shape` is NULL). */
static PropertyKey parse_key(JsonParser *parser, Shape *shape, Shape **next) {
    uint64_t seed = (uintptr_t)shape + peek(parser);
    struct ShapeStep *step = &parser->steps[seed * 0x9E3779B97F4A7C15u >> (64 - STEP_BITS)];
    PropertyKey key;
    if (shape && step->from == shape) {
        key = shape_entry(step->to, shape_slot_count(shape))->key;
        Chars name = string_chars(key_as_atom(key));
        uint32_t end = parser->position + name.length;
        if (unit_at(parser, end) == '"' && chars_equal(chars_slice(parser->text, parser->position, end), name)) {
            parser->position = end + 1;
            *next = step->to;
            return key;
        }
    }
    Chars chars;
    String *unescaped;
    CHECK_OR(KEY_NONE, parse_string(parser, &chars, &unescaped));
    TRY_OR(KEY_NONE, key, key_from_chars(parser->cx, chars));
    *next = NULL;
    if (!shape || key_is_index(key) || shape_slot_count(shape) == MAX_SHAPED_MEMBERS ||
        shape_find(shape, key) != SLOT_NOT_FOUND)
        return key;
    *next = shape_with(parser->cx, shape, key, ATTR_ALL);
    if (!unescaped) *step = (struct ShapeStep){shape, *next};
    return key;
}

static Object *object_from_pending(JsonParser *parser, Shape *shape) {
    uint32_t count = shape_slot_count(shape), base = parser->pending->length - count;
    Object *o = object_alloc(parser->cx, KIND_OBJECT, shape, sizeof(Object), count);
    for (uint32_t i = 0; i < count; i++) o->slots[i] = array_at(parser->pending, base + i);
    drop_pending(parser, base);
    return o;
}

static Value parse_object(JsonParser *parser, Object *records) {
    Context *cx = parser->cx;
    if (accept(parser, '}')) return value_from_object(object_new(cx));
    if (peek(parser) != '"') return throw_at(parser, "Expected property name or '}' in");
    Shape *shape = realm_shape(cx, MEMO_OBJECT_SHAPE, INTRINSIC_OBJECT_PROTOTYPE, KIND_OBJECT), *next;
    Object *o = NULL; /* made early, once there is no shape to follow */
    do {
        PropertyKey key;
        Value value;
        CHECK(context_poll(cx));
        CHECK(skip_space(parser));
        if (!accept(parser, '"')) return throw_at(parser, "Expected double-quoted property name in");
        TRY(key, parse_key(parser, shape, &next));
        if (shape && !next) o = object_from_pending(parser, shape);
        shape = next;
        CHECK(skip_space(parser));
        if (!accept(parser, ':')) return throw_at(parser, "Expected ':' after property name in");
        TRY(value, parse_member(parser, records, key));
        if (shape)
            CHECK(array_push(cx, parser->pending, value));
        else
            CHECK(object_create_data(cx, o, key, value));
    } while (accept(parser, ','));
    if (!accept(parser, '}')) return throw_at(parser, "Expected ',' or '}' after property value in");
    return value_from_object(shape ? object_from_pending(parser, shape) : o);
}

/* For a container, and when records are kept, sets `*records` to those of its members. */
static Value parse_value(JsonParser *parser, Object **records) {
    uint32_t c = peek(parser);
    switch (c) {
    case '"': parser->position++; return parse_string_value(parser);
    case '-':
    case '0' ... '9': return parse_number(parser);
    case 't': return parse_word(parser, "true", VALUE_TRUE);
    case 'f': return parse_word(parser, "false", VALUE_FALSE);
    case 'n': return parse_word(parser, "null", VALUE_NULL);
    case '[':
    case '{':
        parser->position++;
        CHECK(context_check_stack(parser->cx));
        CHECK(skip_space(parser));
        if (!parser->pending) parser->pending = array_new(parser->cx, 16);
        if (parser->keeps_records) *records = object_new_with_prototype(parser->cx, NULL);
        return c == '[' ? parse_array(parser, *records) : parse_object(parser, *records);
    default: return throw_unexpected(parser);
    }
}

Value json_parse(Context *cx, String *text, Array **record) {
    JsonParser parser = {.cx = cx, .source = text, .text = string_chars(text), .keeps_records = record};
    Value value;
    TRY(value, parse_member(&parser, NULL, KEY_NONE));
    if (peek(&parser) != END_OF_TEXT) return throw_at(&parser, "Unexpected non-whitespace character after");
    if (record) *record = parser.record;
    return value;
}
