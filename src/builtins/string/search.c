/* search.c: the String methods that look for a substring or hand over to a RegExp. */
#include "base/chars_search.h"
#include "builtins/regexp/protocols.h"
#include "builtins/string/methods.h"
#include "builtins/string/substitution.h"

static Value result_from_search(int32_t index) {
    return index == SEARCH_STOPPED ? VALUE_EXCEPTION : value_from_int(index);
}

static Value find_from(Context *cx, const String *s, const String *needle, Value position) {
    uint32_t start;
    CHECK(string_clamp_position(cx, position, string_length(s), 0, &start));
    return result_from_search(chars_find(string_chars(s), string_chars(needle), start, &cx->safepoint));
}

/* https://tc39.es/ecma262/#sec-string.prototype.indexof */
Value string_builtin_index_of(Context *cx, Args args) {
    String *s, *needle;
    TRY(s, string_this(cx, args));
    TRY(needle, value_to_string(cx, args_get(args, 0)));
    return find_from(cx, s, needle, args_get(args, 1));
}

/* https://tc39.es/ecma262/#sec-string.prototype.lastindexof */
Value string_builtin_last_index_of(Context *cx, Args args) {
    String *s, *needle;
    double position;
    TRY(s, string_this(cx, args));
    TRY(needle, value_to_string(cx, args_get(args, 0)));
    CHECK(value_to_number(cx, args_get(args, 1), &position));
    uint32_t start = position < string_length(s) ? (uint32_t)MAX(position, 0) : string_length(s);
    return result_from_search(chars_find_last(string_chars(s), string_chars(needle), start, &cx->safepoint));
}

static String *plain_needle(Context *cx, Args args) {
    Value needle = args_get(args, 0);
    Maybe is_regexp = MAYBE_NO;
    if (value_is_object(needle)) TRY_OR(NULL, is_regexp, value_is_regexp(cx, needle));
    if (!is_regexp) return value_to_string(cx, needle);
    return FAIL(NULL, throw_type_error(cx, "First argument to String.prototype.%s must not be a regular expression",
                                       args_callee(args)->spec->name));
}

/* https://tc39.es/ecma262/#sec-string.prototype.includes */
Value string_builtin_includes(Context *cx, Args args) {
    String *s, *needle;
    Value index;
    TRY(s, string_this(cx, args));
    TRY(needle, plain_needle(cx, args));
    TRY(index, find_from(cx, s, needle, args_get(args, 1)));
    return value_from_bool(value_as_int(index) >= 0);
}

/* startsWith and endsWith: https://tc39.es/ecma262/#sec-string.prototype.startswith */
Value string_builtin_has_affix(Context *cx, Args args) {
    String *s, *affix;
    TRY(s, string_this(cx, args));
    TRY(affix, plain_needle(cx, args));
    bool at_end = args_variant(args) == AFFIX_END;
    uint32_t length = string_length(s), count = string_length(affix), position;
    CHECK(string_clamp_position(cx, args_get(args, 1), length, at_end ? length : 0, &position));
    if (count > (at_end ? position : length - position)) return VALUE_FALSE;
    if (at_end) position -= count;
    return value_from_bool(chars_equal(chars_slice(string_chars(s), position, position + count), string_chars(affix)));
}

/* For matchAll and replaceAll. */
static bool require_global(Context *cx, Args args) {
    Value pattern = args_get(args, 0), flags;
    if (value_is_object(pattern) && regexp_is_pristine(cx, value_as_object(pattern)) &&
        intrinsic_is_original(cx, INTRINSIC_REGEXP_PROTOTYPE, SYMBOL_KEY(match)) &&
        (value_as_regexp(pattern)->flags & REGEXP_GLOBAL))
        return true;
    Maybe is_regexp;
    TRY_OR(false, is_regexp, value_is_regexp(cx, pattern));
    if (!is_regexp) return true;
    TRY_OR(false, flags, object_get(cx, value_as_object(pattern), KEY(flags)));
    if (value_is_nullish(flags))
        return FAIL(false,
                    throw_type_error(
                        cx, "The .flags property of the argument to String.prototype.%s cannot be null or undefined",
                        args_callee(args)->spec->name));
    String *letters;
    TRY_OR(false, letters, value_to_string(cx, flags));
    int32_t found = chars_find(string_chars(letters), chars_from_ascii("g"), 0, &cx->safepoint);
    if (found != SEARCH_NOT_FOUND) return found != SEARCH_STOPPED;
    return FAIL(false, throw_type_error(cx, "String.prototype.%s called with a non-global RegExp argument",
                                        args_callee(args)->spec->name));
}

/* match, matchAll and search: https://tc39.es/ecma262/#sec-string.prototype.match */
Value string_builtin_match(Context *cx, Args args) {
    Protocol protocol = (Protocol)args_variant(args);
    CHECK(string_check_this(cx, args));
    if (protocol == PROTOCOL_MATCH_ALL) CHECK(require_global(cx, args));
    Value result = protocol_delegate(cx, protocol, args_get(args, 0), args_this(args), VALUE_UNDEFINED);
    if (!value_is_hole(result)) return result;
    String *s;
    RegExpObject *regexp;
    TRY(s, string_this(cx, args));
    Value flags = protocol == PROTOCOL_MATCH_ALL ? value_from_string(string_from_unit(cx, 'g')) : VALUE_UNDEFINED;
    TRY(regexp, regexp_create(cx, args_get(args, 0), flags));
    result = protocol_delegate(cx, protocol, value_from_object(&regexp->object), value_from_string(s), VALUE_UNDEFINED);
    return value_is_hole(result) ? throw_type_error(cx, "undefined is not a function") : result;
}

/* replace and replaceAll: https://tc39.es/ecma262/#sec-string.prototype.replaceall */
Value string_builtin_replace(Context *cx, Args args) {
    bool replaces_all = args_variant(args) == REPLACE_ALL;
    CHECK(string_check_this(cx, args));
    if (replaces_all) CHECK(require_global(cx, args));
    Value result = protocol_delegate(cx, PROTOCOL_REPLACE, args_get(args, 0), args_this(args), args_get(args, 1));
    if (!value_is_hole(result)) return result;
    String *s, *needle;
    Replacer replacer;
    TRY(s, string_this(cx, args));
    TRY(needle, value_to_string(cx, args_get(args, 0)));
    CHECK(replacer_open(cx, &replacer, s, args_get(args, 1)));
    for (uint32_t from = 0; from <= string_length(s);) {
        int32_t at = chars_find(string_chars(s), string_chars(needle), from, &cx->safepoint);
        if (at == SEARCH_NOT_FOUND) break;
        if (at == SEARCH_STOPPED || !context_poll(cx)) return VALUE_EXCEPTION;
        int32_t span[] = {at, at + (int32_t)string_length(needle)};
        Found found = {.start = span[0], .end = span[1], .count = 1, .spans = span, .groups = VALUE_UNDEFINED};
        CHECK(replacer_add(cx, &replacer, &found));
        if (!replaces_all) break;
        from = MAX(found.end, found.start + 1);
    }
    return replacer_finish(cx, &replacer);
}

static Value split_into_units(Context *cx, const String *s, uint32_t limit) {
    uint32_t count = MIN(string_length(s), limit);
    Array *units;
    TRY(units, array_new(cx, MIN(count, ELEMENTS_MAX)));
    for (uint32_t i = 0; i < count; i++) {
        CHECK(context_poll(cx));
        CHECK(array_push(cx, units, value_from_string(string_from_unit(cx, chars_at(string_chars(s), i)))));
    }
    return value_from_array(units);
}

/* https://tc39.es/ecma262/#sec-string.prototype.split */
Value string_builtin_split(Context *cx, Args args) {
    CHECK(string_check_this(cx, args));
    Value result = protocol_delegate(cx, PROTOCOL_SPLIT, args_get(args, 0), args_this(args), args_get(args, 1));
    if (!value_is_hole(result)) return result;
    String *s, *separator, *part;
    int32_t limit = -1;
    TRY(s, string_this(cx, args));
    if (!value_is_undefined(args_get(args, 1))) CHECK(value_to_int32(cx, args_get(args, 1), &limit));
    TRY(separator, value_to_string(cx, args_get(args, 0)));
    if (string_length(separator) == 0) return split_into_units(cx, s, limit);
    Array *parts = array_new(cx, 4);
    for (uint32_t start = 0; parts->length < (uint32_t)limit;) {
        int32_t at = value_is_undefined(args_get(args, 0))
                         ? SEARCH_NOT_FOUND
                         : chars_find(string_chars(s), string_chars(separator), start, &cx->safepoint);
        if (at == SEARCH_STOPPED || !context_poll(cx)) return VALUE_EXCEPTION;
        TRY(part, string_slice(cx, s, start, at < 0 ? string_length(s) : (uint32_t)at));
        CHECK(array_push(cx, parts, value_from_string(part)));
        if (at < 0) break;
        start = at + string_length(separator);
    }
    return value_from_array(parts);
}
