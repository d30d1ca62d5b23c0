/* substitution.c: replacement templates and functions, for strings and regular expressions alike. */
#include "builtins/string/substitution.h"

#include "base/chars_search.h"

enum { MAX_LOCAL_ARGUMENTS = 8, SHORT_TEMPLATE = 8 /* is searched before a call would have begun to */ };

static int32_t find_unit(Context *cx, Chars text, uint8_t unit, uint32_t start) {
    if (text.length - start <= SHORT_TEMPLATE) {
        for (uint32_t i = start; i < text.length; i++)
            if (chars_at(text, i) == unit) return (int32_t)i;
        return SEARCH_NOT_FOUND;
    }
    return chars_find(text, chars_latin1(&unit, 1), start, &cx->safepoint);
}

bool replacer_open(Context *cx, Replacer *replacer, String *subject, Value replacement) {
    *replacer = (Replacer){.subject = subject, .function = replacement, .builder = {.cx = cx}};
    if (value_is_callable(replacement)) return true;
    TRY_OR(false, replacer->template, value_to_string(cx, replacement));
    int32_t dollar = find_unit(cx, string_chars(replacer->template), '$', 0);
    replacer->is_literal = dollar == SEARCH_NOT_FOUND;
    return dollar != SEARCH_STOPPED;
}

/* Empty for a group that took no part. */
static Chars group_text(const Replacer *replacer, const Found *found, uint32_t group) {
    if (found->captures) {
        Value capture = array_at(found->captures, group);
        return string_chars(value_is_undefined(capture) ? ATOM(empty) : value_as_string(capture));
    }
    const int32_t *span = found->spans + 2 * group;
    return chars_slice(string_chars(replacer->subject), MAX(span[0], 0), MAX(span[1], 0));
}

static bool named_text(Context *cx, const Found *found, Chars name, Chars *text) {
    PropertyKey key;
    Value capture;
    String *string = ATOM(empty);
    TRY_OR(false, key, key_from_chars(cx, name));
    TRY_OR(false, capture, object_get(cx, value_as_object(found->groups), key));
    if (!value_is_undefined(capture)) TRY_OR(false, string, value_to_string(cx, capture));
    *text = string_chars(string);
    return true;
}

/* `rest` of the template starts with "$" and goes on. Gives what that stands for, and how many units it takes. */
static bool expand_reference(Context *cx, const Replacer *replacer, const Found *found, Chars rest, Chars *text,
                             uint32_t *used) {
    Chars subject = string_chars(replacer->subject);
    uint32_t c = chars_at(rest, 1), group = c - '0';
    *text = chars_slice(rest, 0, 1);
    *used = 2;
    if (c == '$') return true;
    if (c == '&') {
        *text = group_text(replacer, found, 0);
    } else if (c == '`') {
        *text = chars_slice(subject, 0, found->start);
    } else if (c == '\'') {
        *text = chars_slice(subject, MIN(found->end, subject.length), subject.length);
    } else if (is_ascii_digit(c)) {
        if (rest.length > 2 && is_ascii_digit(chars_at(rest, 2)) && group * 10 + chars_at(rest, 2) - '0' < found->count)
            group = group * 10 + chars_at(rest, (*used)++) - '0';
        *text = group >= 1 && group < found->count ? group_text(replacer, found, group) : chars_slice(rest, 0, *used);
    } else {
        int32_t close = c == '<' && !value_is_undefined(found->groups) ? find_unit(cx, rest, '>', 2) : SEARCH_NOT_FOUND;
        *used = close < 0 ? 1 : close + 1;
        return close < 0 ? close != SEARCH_STOPPED : named_text(cx, found, chars_slice(rest, 2, close), text);
    }
    return true;
}

/* https://tc39.es/ecma262/#sec-getsubstitution */
static NOINLINE bool append_template(Context *cx, const Replacer *replacer, const Found *found, StringBuilder *out) {
    Chars template = string_chars(replacer->template);
    uint32_t copied = 0;
    for (uint32_t i = 0; i + 1 < template.length;) {
        CHECK_OR(false, context_poll(cx));
        if (chars_at(template, i) != '$') {
            i++;
            continue;
        }
        Chars text;
        uint32_t used;
        CHECK_OR(false, builder_append_chars(out, chars_slice(template, copied, i)));
        CHECK_OR(false, expand_reference(cx, replacer, found, chars_slice(template, i, template.length), &text, &used));
        CHECK_OR(false, builder_append_chars(out, text));
        copied = i += used;
    }
    return builder_append_chars(out, chars_slice(template, copied, template.length));
}

static Value replacer_argument(Context *cx, const Replacer *replacer, const Found *found, uint32_t index) {
    if (index == found->count) return value_from_int((int32_t)found->start);
    if (index > found->count) return index == found->count + 1 ? value_from_string(replacer->subject) : found->groups;
    if (found->captures) return array_at(found->captures, index);
    const int32_t *span = found->spans + 2 * index;
    return span[0] < 0 ? VALUE_UNDEFINED : result_from_string(string_slice(cx, replacer->subject, span[0], span[1]));
}

static Value call_replacer(Context *cx, const Replacer *replacer, const Found *found) {
    uint32_t count = found->count + 2 + !value_is_undefined(found->groups);
    if (count <= MAX_LOCAL_ARGUMENTS) {
        Value arguments[MAX_LOCAL_ARGUMENTS];
        for (uint32_t i = 0; i < count; i++) TRY(arguments[i], replacer_argument(cx, replacer, found, i));
        return call_function(cx, replacer->function, VALUE_UNDEFINED, count, arguments);
    }
    Array *list = array_new(cx, MAX_LOCAL_ARGUMENTS);
    for (uint32_t i = 0; i < count; i++) {
        Value argument;
        CHECK(context_poll(cx));
        TRY(argument, replacer_argument(cx, replacer, found, i));
        CHECK(array_push(cx, list, argument));
    }
    return call_function_list(cx, replacer->function, VALUE_UNDEFINED, list);
}

bool replacer_add(Context *cx, Replacer *replacer, const Found *found) {
    StringBuilder discarded = {.cx = cx}, *out = &discarded;
    if (found->start >= replacer->copied) {
        out = &replacer->builder;
        CHECK_OR(false, builder_append_chars(
                            out, chars_slice(string_chars(replacer->subject), replacer->copied, found->start)));
        replacer->copied = found->end;
        replacer->has_match = true;
    }
    if (replacer->is_literal) return builder_append_chars(out, string_chars(replacer->template));
    if (replacer->template) return append_template(cx, replacer, found, out);
    Value result;
    String *text;
    TRY_OR(false, result, call_replacer(cx, replacer, found));
    TRY_OR(false, text, value_to_string(cx, result));
    return builder_append_chars(out, string_chars(text));
}

Value replacer_finish(Context *cx, Replacer *replacer) {
    if (!replacer->has_match) return value_from_string(replacer->subject);
    Chars subject = string_chars(replacer->subject);
    uint32_t tail = MIN(replacer->copied, subject.length);
    if (replacer->builder.length == 0)
        return result_from_string(string_slice(cx, replacer->subject, tail, subject.length));
    builder_append_chars(&replacer->builder, chars_slice(subject, tail, subject.length));
    return result_from_string(builder_finish(&replacer->builder));
}
