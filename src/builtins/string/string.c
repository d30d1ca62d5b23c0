/* string.c: String, its iterator, and the methods that index, cut and build strings.
 * https://tc39.es/ecma262/#sec-string-objects */
#include "builtins/intl/intl.h"
#include "builtins/regexp/protocols.h"
#include "builtins/string/methods.h"
#include "vm/heap/layouts.h"

bool string_check_this(Context *cx, Args args) {
    if (LIKELY(!value_is_nullish(args_this(args)))) return true;
    const char *name = args_callee(args)->spec->name;
    return FAIL(
        false, throw_type_error(cx, "String.prototype%s%s called on null or undefined", *name == '[' ? "" : ".", name));
}

/* String(value): https://tc39.es/ecma262/#sec-string-constructor-string-value */
static Value string_construct(Context *cx, Args args) {
    Value value = args.count ? args.values[0] : ATOM_VALUE(empty);
    bool is_call = value_is_undefined(args_new_target(args));
    if (is_call && value_is_string(value)) return value;
    if (is_call && value_is_symbol(value)) return result_from_string(symbol_to_string(cx, value_as_symbol(value)));
    TRY(value, result_from_string(value_to_string(cx, value)));
    if (is_call) return value;
    Object *prototype;
    TRY(prototype, prototype_from_constructor(cx, args_new_target(args), INTRINSIC_STRING_PROTOTYPE));
    return value_from_object(object_wrap_primitive(cx, value, prototype));
}

/* https://tc39.es/ecma262/#sec-string.fromcharcode */
static Value string_builtin_from_char_code(Context *cx, Args args) {
    StringBuilder builder = {.cx = cx};
    if (args.count > 1) CHECK(builder_reserve(&builder, args.count, false));
    for (uint32_t i = 0; i < args.count; i++) {
        int32_t unit;
        CHECK(value_to_int32(cx, args.values[i], &unit));
        if (args.count == 1) return value_from_string(string_from_unit(cx, (uint16_t)unit));
        CHECK(builder_append_unit(&builder, (uint16_t)unit));
    }
    return result_from_string(builder_finish(&builder));
}

/* https://tc39.es/ecma262/#sec-string.fromcodepoint */
static Value string_builtin_from_code_point(Context *cx, Args args) {
    StringBuilder builder = {.cx = cx};
    for (uint32_t i = 0; i < args.count; i++) {
        double number;
        CHECK(value_to_number(cx, args.values[i], &number));
        if (!(number >= 0 && number <= 0x10FFFF) || number != (uint32_t)number)
            return throw_range_error(cx, "Invalid code point %V", args.values[i]);
        if (args.count == 1) return value_from_string(string_from_code_point(cx, (uint32_t)number));
        CHECK(builder_append_code_point(&builder, (uint32_t)number));
    }
    return result_from_string(builder_finish(&builder));
}

static bool append_converted(Context *cx, StringBuilder *builder, Value value) {
    String *text;
    TRY_OR(false, text, value_to_string(cx, value));
    return builder_append_string(builder, text);
}

/* https://tc39.es/ecma262/#sec-string.raw */
static Value string_builtin_raw(Context *cx, Args args) {
    Object *cooked, *literals;
    Value value;
    uint64_t count;
    TRY(cooked, value_to_object(cx, args_get(args, 0)));
    TRY(value, object_get(cx, cooked, KEY(raw)));
    TRY(literals, value_to_object(cx, value));
    CHECK(length_of_array_like(cx, literals, &count));
    StringBuilder builder = {.cx = cx};
    for (uint64_t i = 0; i < count; i++) {
        CHECK(context_poll(cx));
        if (i > 0 && i < args.count) CHECK(append_converted(cx, &builder, args.values[i]));
        TRY(value, object_get_index(cx, literals, i));
        CHECK(append_converted(cx, &builder, value));
    }
    return result_from_string(builder_finish(&builder));
}

static Value string_builtin_value_of(Context *cx, Args args) { return this_primitive(cx, args, KIND_STRING_OBJECT); }

typedef enum { READ_AT, READ_CHAR, READ_CHAR_CODE, READ_CODE_POINT } Reading;

/* at, charAt, charCodeAt and codePointAt: https://tc39.es/ecma262/#sec-string.prototype.at */
static ALWAYS_INLINE Value read_character(Context *cx, Args args, Reading reading) {
    String *s;
    TRY(s, string_this(cx, args));
    Chars chars = string_chars(s);
    int64_t position;
    if (LIKELY(value_is_int(args_get(args, 0)))) {
        position = value_as_int(args.values[0]);
    } else {
        double number;
        CHECK(value_to_integer(cx, args_get(args, 0), &number));
        position = (int64_t)MAX(MIN(number, INT32_MAX), INT32_MIN);
    }
    if (reading == READ_AT && position < 0) position += chars.length;
    if (UNLIKELY((uint64_t)position >= chars.length))
        return reading == READ_CHAR ? ATOM_VALUE(empty) : reading == READ_CHAR_CODE ? VALUE_NAN : VALUE_UNDEFINED;
    uint32_t index = position;
    if (reading == READ_CODE_POINT) return value_from_int((int32_t)chars_next_code_point(chars, &index));
    uint16_t unit = chars_at(chars, index);
    return reading == READ_CHAR_CODE ? value_from_int(unit) : value_from_string(string_from_unit(cx, unit));
}

static Value string_builtin_at(Context *cx, Args args) { return read_character(cx, args, READ_AT); }
static Value string_builtin_char_at(Context *cx, Args args) { return read_character(cx, args, READ_CHAR); }
static Value string_builtin_char_code_at(Context *cx, Args args) { return read_character(cx, args, READ_CHAR_CODE); }
static Value string_builtin_code_point_at(Context *cx, Args args) { return read_character(cx, args, READ_CODE_POINT); }

/* https://tc39.es/ecma262/#sec-string.prototype.concat; it leaves ropes as they are. */
static Value string_builtin_concat(Context *cx, Args args) {
    String *result, *next;
    TRY(result, value_is_string(args_this(args)) ? value_as_string(args_this(args)) : string_this(cx, args));
    for (uint32_t i = 0; i < args.count; i++) {
        TRY(next,
            value_is_string(args.values[i]) ? value_as_string(args.values[i]) : value_to_string(cx, args.values[i]));
        TRY(result, string_concat(cx, result, next));
    }
    return value_from_string(result);
}

/* https://tc39.es/ecma262/#sec-string.prototype.slice */
static Value string_builtin_slice(Context *cx, Args args) {
    String *s;
    uint64_t start, end;
    TRY(s, string_this(cx, args));
    CHECK(value_to_relative_index(cx, args_get(args, 0), string_length(s), 0, &start));
    CHECK(value_to_relative_index(cx, args_get(args, 1), string_length(s), string_length(s), &end));
    return result_from_string(string_slice(cx, s, start, MAX(start, end)));
}

/* https://tc39.es/ecma262/#sec-string.prototype.substring */
static Value string_builtin_substring(Context *cx, Args args) {
    String *s;
    uint32_t start, end;
    TRY(s, string_this(cx, args));
    CHECK(string_clamp_position(cx, args_get(args, 0), string_length(s), 0, &start));
    CHECK(string_clamp_position(cx, args_get(args, 1), string_length(s), string_length(s), &end));
    return result_from_string(string_slice(cx, s, MIN(start, end), MAX(start, end)));
}

/* https://tc39.es/ecma262/#sec-string.prototype.substr */
static Value string_builtin_substr(Context *cx, Args args) {
    String *s;
    uint64_t start;
    uint32_t count;
    TRY(s, string_this(cx, args));
    CHECK(value_to_relative_index(cx, args_get(args, 0), string_length(s), 0, &start));
    CHECK(string_clamp_position(cx, args_get(args, 1), string_length(s) - start, string_length(s), &count));
    return result_from_string(string_slice(cx, s, start, start + count));
}

/* `filler`, which is not empty, repeated and cut to `length` units. Long results are ropes made by doubling, so they
 * cost nothing until they are read. */
static String *repeat_to_length(Context *cx, String *filler, uint64_t length) {
    enum { FLAT_LIMIT = 4096 };
    uint32_t period = string_length(filler);
    if (length <= period) return string_slice(cx, filler, 0, length);
    if (length > STRING_MAX_LENGTH) return FAIL(NULL, throw_range_error(cx, "Invalid string length"));
    String *result, *rest;
    if (length > FLAT_LIMIT) {
        uint64_t half = length / period / 2 * period;
        TRY_OR(NULL, result, repeat_to_length(cx, filler, MAX(half, period)));
        if (half) TRY_OR(NULL, result, string_concat(cx, result, result));
        uint32_t missing = length - string_length(result);
        if (missing > period) TRY_OR(NULL, result, string_concat(cx, result, filler));
        TRY_OR(NULL, rest, string_slice(cx, filler, 0, missing > period ? missing - period : missing));
        return string_concat(cx, result, rest);
    }
    uint8_t *text;
    Chars chars = string_chars(filler);
    TRY_OR(NULL, result, string_new(cx, length, chars.is_wide, &text));
    size_t size = length << chars.is_wide, filled = chars_byte_size(chars);
    memcpy(text, chars.latin1, filled);
    for (; filled < size; filled *= 2) memcpy(text + filled, text, MIN(filled, size - filled));
    return result;
}

/* https://tc39.es/ecma262/#sec-string.prototype.repeat */
static Value string_builtin_repeat(Context *cx, Args args) {
    String *s;
    double count;
    TRY(s, string_this(cx, args));
    CHECK(value_to_integer(cx, args_get(args, 0), &count));
    if (count < 0 || __builtin_isinf(count)) return throw_range_error(cx, "Invalid count value: %V", args_get(args, 0));
    if (string_length(s) == 0) return value_from_string(s);
    return result_from_string(repeat_to_length(cx, s, (uint64_t)MIN(count, INT32_MAX) * string_length(s)));
}

enum { SIDE_START = 1 << 0, SIDE_END = 1 << 1 };

/* https://tc39.es/ecma262/#sec-stringpaddingbuiltinsimpl */
static Value string_builtin_pad(Context *cx, Args args) {
    String *s, *filler = string_from_unit(cx, ' ');
    uint64_t length;
    TRY(s, string_this(cx, args));
    CHECK(value_to_length(cx, args_get(args, 0), &length));
    if (length <= string_length(s)) return value_from_string(s);
    if (!value_is_undefined(args_get(args, 1))) TRY(filler, value_to_string(cx, args_get(args, 1)));
    if (string_length(filler) == 0) return value_from_string(s);
    TRY(filler, repeat_to_length(cx, filler, length - string_length(s)));
    return result_from_string(args_variant(args) == SIDE_START ? string_concat(cx, filler, s)
                                                               : string_concat(cx, s, filler));
}

/* https://tc39.es/ecma262/#sec-trimstring */
static Value string_builtin_trim(Context *cx, Args args) {
    String *s;
    TRY(s, string_this(cx, args));
    Chars chars = string_chars(s);
    uint32_t start = 0, end = chars.length;
    int32_t sides = args_variant(args);
    for (; sides & SIDE_START && start < end && is_white_space(chars_at(chars, start)); start++)
        CHECK(context_poll(cx));
    for (; sides & SIDE_END && start < end && is_white_space(chars_at(chars, end - 1)); end--) CHECK(context_poll(cx));
    return result_from_string(string_slice(cx, s, start, end));
}

/* https://tc39.es/ecma262/#sec-string.prototype.iswellformed */
static Value string_builtin_is_well_formed(Context *cx, Args args) {
    String *s;
    TRY(s, string_this(cx, args));
    for (uint32_t i = 0; string_is_wide(s) && i < string_length(s);) {
        CHECK(context_poll(cx));
        if (is_surrogate(chars_next_code_point(string_chars(s), &i))) return VALUE_FALSE;
    }
    return VALUE_TRUE;
}

/* https://tc39.es/ecma262/#sec-string.prototype.towellformed */
static Value string_builtin_to_well_formed(Context *cx, Args args) {
    String *s;
    TRY(s, string_this(cx, args));
    Chars chars = string_chars(s);
    StringBuilder builder = {.cx = cx};
    for (uint32_t i = 0; chars.is_wide && i < chars.length;) {
        CHECK(context_poll(cx));
        if (!is_surrogate(chars_next_code_point(chars, &i))) continue;
        CHECK(builder_append_chars(&builder, chars_slice(chars, builder.length, i - 1)));
        CHECK(builder_append_unit(&builder, 0xFFFD));
    }
    if (builder.length == 0) return value_from_string(s);
    builder_append_chars(&builder, chars_slice(chars, builder.length, chars.length));
    return result_from_string(builder_finish(&builder));
}

/* clang-format off */
/* method, tag, attribute */
#define HTML_METHODS(X)                                                                                   \
    X(anchor, "a", "name") X(big, "big", "") X(blink, "blink", "") X(bold, "b", "") X(fixed, "tt", "")    \
    X(fontcolor, "font", "color") X(fontsize, "font", "size") X(italics, "i", "") X(link, "a", "href")    \
    X(small, "small", "") X(strike, "strike", "") X(sub, "sub", "") X(sup, "sup", "")
#define HTML_ID(method, tag, attribute) HTML_##method,
#define HTML_MARKUP(method, tag, attribute) {tag, attribute},
#define HTML_PROPERTY(method, tag, attribute) METHOD(#method, sizeof(attribute) > 1, string_builtin_html, .variant = HTML_##method),
enum { HTML_METHODS(HTML_ID) };
static const struct { const char *tag, *attribute; } html_markup[] = {HTML_METHODS(HTML_MARKUP)};
/* clang-format on */

/* https://tc39.es/ecma262/#sec-createhtml */
static Value string_builtin_html(Context *cx, Args args) {
    const char *tag = html_markup[args_variant(args)].tag, *attribute = html_markup[args_variant(args)].attribute;
    String *s, *value = NULL;
    TRY(s, string_this(cx, args));
    if (*attribute) TRY(value, value_to_string(cx, args_get(args, 0)));
    StringBuilder builder = {.cx = cx};
    builder_format(&builder, "<%s", tag);
    if (value) {
        builder_format(&builder, " %s=\"", attribute);
        for (uint32_t i = 0; i < string_length(value); i++) {
            uint16_t unit = chars_at(string_chars(value), i);
            CHECK(context_poll(cx));
            if (unit == '"')
                CHECK(builder_append_ascii(&builder, "&quot;"));
            else
                CHECK(builder_append_unit(&builder, unit));
        }
        builder_append_unit(&builder, '"');
    }
    builder_format(&builder, ">%S</%s>", s, tag);
    return result_from_string(builder_finish(&builder));
}

typedef struct StringIterator {
    Object object;
    String *string;
    uint32_t index;
} StringIterator;
CHECK_LAYOUT(StringIterator);

/* https://tc39.es/ecma262/#sec-string.prototype-%symbol.iterator% */
static Value string_builtin_iterator(Context *cx, Args args) {
    String *s;
    TRY(s, string_this(cx, args));
    StringIterator *iterator =
        OBJECT_NEW(cx, StringIterator, KIND_STRING_ITERATOR, intrinsic(cx, INTRINSIC_STRING_ITERATOR_PROTOTYPE));
    iterator->string = s;
    return value_from_object(&iterator->object);
}

static Value string_iterator_step(Context *cx, Object *o) {
    StringIterator *iterator = (StringIterator *)o;
    if (iterator->index == string_length(iterator->string)) return VALUE_HOLE;
    return value_from_string(
        string_from_code_point(cx, chars_next_code_point(string_chars(iterator->string), &iterator->index)));
}

/* https://tc39.es/ecma402/#sup-String.prototype.localeCompare */
static Value string_builtin_locale_compare(Context *cx, Args args) {
    String *a, *b;
    TRY(a, string_this(cx, args));
    TRY(b, value_to_string(cx, args_get(args, 0)));
    return intl_compare_strings(cx, a, b, args);
}

static const PropertySpec string_iterator_methods[] = {
    ITERATOR_NEXT(KIND_STRING_ITERATOR, string_iterator_step),
    TO_STRING_TAG("String Iterator"),
};

static const PropertySpec string_statics[] = {
    PROTOTYPE_PROPERTY(INTRINSIC_STRING_PROTOTYPE),
    METHOD("fromCharCode", 1, string_builtin_from_char_code, .shortcut = SHORTCUT_STRING_FROM_CHAR_CODE),
    METHOD("fromCodePoint", 1, string_builtin_from_code_point),
    METHOD("raw", 1, string_builtin_raw),
};

static const PropertySpec string_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_STRING),
    METHOD("at", 1, string_builtin_at, .shortcut = SHORTCUT_QUIET_PRIMITIVES),
    METHOD("charAt", 1, string_builtin_char_at, .shortcut = SHORTCUT_STRING_CHAR_AT),
    METHOD("charCodeAt", 1, string_builtin_char_code_at, .shortcut = SHORTCUT_STRING_CHAR_CODE_AT),
    METHOD("codePointAt", 1, string_builtin_code_point_at, .shortcut = SHORTCUT_QUIET_PRIMITIVES),
    METHOD("concat", 1, string_builtin_concat),
    METHOD("endsWith", 1, string_builtin_has_affix, .variant = AFFIX_END, .shortcut = SHORTCUT_QUIET_PRIMITIVES),
    METHOD("includes", 1, string_builtin_includes, .shortcut = SHORTCUT_QUIET_PRIMITIVES),
    METHOD("indexOf", 1, string_builtin_index_of, .shortcut = SHORTCUT_QUIET_PRIMITIVES),
    METHOD("isWellFormed", 0, string_builtin_is_well_formed),
    METHOD("lastIndexOf", 1, string_builtin_last_index_of, .shortcut = SHORTCUT_QUIET_PRIMITIVES),
    METHOD("localeCompare", 1, string_builtin_locale_compare),
    METHOD("match", 1, string_builtin_match, .variant = PROTOCOL_MATCH),
    METHOD("matchAll", 1, string_builtin_match, .variant = PROTOCOL_MATCH_ALL),
    METHOD("normalize", 0, string_builtin_normalize),
    METHOD("padEnd", 1, string_builtin_pad, .variant = SIDE_END),
    METHOD("padStart", 1, string_builtin_pad, .variant = SIDE_START),
    METHOD("repeat", 1, string_builtin_repeat),
    METHOD("replace", 2, string_builtin_replace, .variant = REPLACE_FIRST),
    METHOD("replaceAll", 2, string_builtin_replace, .variant = REPLACE_ALL),
    METHOD("search", 1, string_builtin_match, .variant = PROTOCOL_SEARCH),
    METHOD("slice", 2, string_builtin_slice, .shortcut = SHORTCUT_QUIET_PRIMITIVES),
    METHOD("split", 2, string_builtin_split),
    METHOD("startsWith", 1, string_builtin_has_affix, .variant = AFFIX_START, .shortcut = SHORTCUT_QUIET_PRIMITIVES),
    METHOD("substr", 2, string_builtin_substr, .shortcut = SHORTCUT_QUIET_PRIMITIVES),
    METHOD("substring", 2, string_builtin_substring, .shortcut = SHORTCUT_QUIET_PRIMITIVES),
    METHOD("toLocaleLowerCase", 0, string_builtin_change_case, .variant = CASE_TO_LOWER | CASE_BY_LOCALE),
    METHOD("toLocaleUpperCase", 0, string_builtin_change_case, .variant = CASE_TO_UPPER | CASE_BY_LOCALE),
    METHOD("toLowerCase", 0, string_builtin_change_case, .variant = CASE_TO_LOWER,
           .shortcut = SHORTCUT_QUIET_PRIMITIVES),
    METHOD("toString", 0, string_builtin_value_of),
    METHOD("toUpperCase", 0, string_builtin_change_case, .variant = CASE_TO_UPPER,
           .shortcut = SHORTCUT_QUIET_PRIMITIVES),
    METHOD("toWellFormed", 0, string_builtin_to_well_formed),
    METHOD("trim", 0, string_builtin_trim, .variant = SIDE_START | SIDE_END, .shortcut = SHORTCUT_QUIET_PRIMITIVES),
    INTRINSIC_PROPERTY("trimStart", INTRINSIC_STRING_TRIM_START, ATTR_HIDDEN),
    INTRINSIC_PROPERTY("trimLeft", INTRINSIC_STRING_TRIM_START, ATTR_HIDDEN),
    INTRINSIC_PROPERTY("trimEnd", INTRINSIC_STRING_TRIM_END, ATTR_HIDDEN),
    INTRINSIC_PROPERTY("trimRight", INTRINSIC_STRING_TRIM_END, ATTR_HIDDEN),
    METHOD("valueOf", 0, string_builtin_value_of),
    METHOD("[Symbol.iterator]", 0, string_builtin_iterator),
    HTML_METHODS(HTML_PROPERTY)};

const IntrinsicSpec string_constructor_spec = {CONSTRUCTOR("String", 1, string_construct), PROPERTIES(string_statics)};
const IntrinsicSpec string_prototype_spec = {.kind = KIND_STRING_OBJECT, PROPERTIES(string_methods)};
const IntrinsicSpec string_trim_start_spec = {.function =
                                                  NATIVE("trimStart", 0, string_builtin_trim, .variant = SIDE_START)};
const IntrinsicSpec string_trim_end_spec = {.function = NATIVE("trimEnd", 0, string_builtin_trim, .variant = SIDE_END)};
const IntrinsicSpec string_iterator_prototype_spec = {.parent = INTRINSIC_ITERATOR_PROTOTYPE,
                                                      PROPERTIES(string_iterator_methods)};
