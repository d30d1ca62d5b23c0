/* protocols.c: RegExp.prototype's Symbol.match, matchAll, replace, search and split, and the matchAll iterator.
 *
 * Each has a generic form that follows the specification, and a direct one for a pristine RegExp, which works on spans
 * and makes no result objects. The choice is made after the last conversion that could run script. */
#include "builtins/regexp/protocols.h"

#include "builtins/regexp/exec.h"
#include "builtins/string/substitution.h"
#include "vm/heap/layouts.h"

/* Reads the `flags` property. `text` may be NULL. */
static bool read_flags(Context *cx, Object *regexp, RegExpFlags *flags, String **text) {
    Value value;
    String *letters;
    TRY_OR(false, value, object_get(cx, regexp, KEY(flags)));
    TRY_OR(false, letters, value_to_string(cx, value));
    if (text) *text = letters;
    *flags = 0;
    for (uint32_t i = 0; i < string_length(letters); i++) {
        CHECK_OR(false, context_poll(cx));
        uint16_t letter = chars_at(string_chars(letters), i);
        *flags |= letter == 'g'                    ? REGEXP_GLOBAL
                  : letter == 'y'                  ? REGEXP_STICKY
                  : letter == 'u' || letter == 'v' ? REGEXP_UNICODE
                                                   : 0;
    }
    return true;
}

static bool get_last_index(Context *cx, Object *regexp, uint64_t *index) {
    Value value;
    TRY_OR(false, value, object_get(cx, regexp, KEY(lastIndex)));
    return value_to_length(cx, value, index);
}

static bool set_last_index(Context *cx, Object *regexp, uint64_t index) {
    return object_set(cx, regexp, KEY(lastIndex), value_from_int64((int64_t)index));
}

static String *matched_text(Context *cx, Value result) {
    Value matched;
    TRY_OR(NULL, matched, object_get_index(cx, value_as_object(result), 0));
    return value_to_string(cx, matched);
}

/* One round of a global loop: gives the matched text, and moves lastIndex past an empty match. */
static String *step_past(Context *cx, Object *regexp, String *subject, Value result, RegExpFlags flags) {
    String *matched;
    TRY_OR(NULL, matched, matched_text(cx, result));
    CHECK_OR(NULL, context_poll(cx));
    if (string_length(matched) > 0) return matched;
    uint64_t index;
    CHECK_OR(NULL, get_last_index(cx, regexp, &index));
    CHECK_OR(NULL, set_last_index(cx, regexp, regexp_advance(subject, index, flags & REGEXP_ANY_UNICODE)));
    return matched;
}

/* Finds the first match for a pristine RegExp, and leaves lastIndex as it will be after the last. */
static Maybe run_first(Context *cx, RegExpRun *run, RegExpObject *regexp, String *subject) {
    if (!(regexp->flags & REGEXP_GLOBAL)) return regexp_run_once(cx, run, regexp, subject);
    regexp->object.slots[0] = value_from_int(0);
    CHECK_OR(MAYBE_FAILED, regexp_run_open(cx, run, regexp, subject));
    return regexp_run_from(cx, run, 0);
}

/* Whether making a copy through the species constructor would run no script. */
static bool has_original_species(Context *cx) {
    return intrinsic_is_original(cx, INTRINSIC_REGEXP_PROTOTYPE, KEY(constructor)) &&
           intrinsic_is_original(cx, INTRINSIC_REGEXP_PROTOTYPE, SYMBOL_KEY(match)) &&
           intrinsic_is_original(cx, INTRINSIC_REGEXP, SYMBOL_KEY(species));
}

static Value match_directly(Context *cx, RegExpObject *regexp, String *subject) {
    RegExpRun run;
    Maybe found;
    TRY(found, run_first(cx, &run, regexp, subject));
    if (!found) return VALUE_NULL;
    if (!(run.flags & REGEXP_GLOBAL)) return regexp_run_result(cx, &run);
    Array *matches = array_new(cx, 4);
    while (found) {
        Value matched;
        TRY(matched, regexp_run_capture(cx, &run, 0));
        CHECK(array_push(cx, matches, matched));
        TRY(found, regexp_run_next(cx, &run));
    }
    return value_from_array(matches);
}

/* https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.match% */
static Value protocol_match(Context *cx, Object *regexp, String *subject) {
    if (regexp_is_pristine(cx, regexp)) return match_directly(cx, (RegExpObject *)regexp, subject);
    RegExpFlags flags;
    CHECK(read_flags(cx, regexp, &flags, NULL));
    if (!(flags & REGEXP_GLOBAL)) return regexp_exec(cx, regexp, subject);
    CHECK(set_last_index(cx, regexp, 0));
    for (Array *matches = array_new(cx, 4);;) {
        Value result;
        String *matched;
        TRY(result, regexp_exec(cx, regexp, subject));
        if (value_is_null(result)) return matches->length ? value_from_array(matches) : VALUE_NULL;
        TRY(matched, step_past(cx, regexp, subject, result, flags));
        CHECK(array_push(cx, matches, value_from_string(matched)));
    }
}

typedef struct RegExpStringIterator {
    Object object;
    Object *regexp; /* NULL once it has ended */
    String *subject;
    RegExpFlags flags;
} RegExpStringIterator;
CHECK_LAYOUT(RegExpStringIterator);

static Value regexp_string_iterator_new(Context *cx, Object *matcher, String *subject, RegExpFlags flags) {
    RegExpStringIterator *iterator = OBJECT_NEW(cx, RegExpStringIterator, KIND_REGEXP_STRING_ITERATOR,
                                                intrinsic(cx, INTRINSIC_REGEXP_STRING_ITERATOR_PROTOTYPE));
    iterator->regexp = matcher;
    iterator->subject = subject;
    iterator->flags = flags;
    return value_from_object(&iterator->object);
}

static Value match_all_directly(Context *cx, const RegExpObject *regexp, String *subject) {
    RegExpObject *matcher = regexp_copy(cx, regexp);
    matcher->object.slots[0] = value_from_int(MAX(value_as_int(regexp->object.slots[0]), 0));
    RegExpFlags flags = (regexp->flags & REGEXP_GLOBAL) | (regexp->flags & REGEXP_ANY_UNICODE ? REGEXP_UNICODE : 0);
    return regexp_string_iterator_new(cx, &matcher->object, subject, flags);
}

/* https://tc39.es/ecma262/#sec-regexp-prototype-%symbol.matchall% */
static Value protocol_match_all(Context *cx, Object *regexp, String *subject) {
    if (regexp_is_pristine(cx, regexp) && has_original_species(cx))
        return match_all_directly(cx, (RegExpObject *)regexp, subject);
    Object *constructor;
    RegExpFlags flags;
    String *letters;
    Value matcher;
    uint64_t index;
    TRY(constructor, species_constructor(cx, regexp, INTRINSIC_REGEXP));
    CHECK(read_flags(cx, regexp, &flags, &letters));
    Value callee = value_from_object(constructor);
    TRY(matcher, call_constructor(cx, callee, callee, ARGS(value_from_object(regexp), value_from_string(letters))));
    CHECK(get_last_index(cx, regexp, &index));
    CHECK(set_last_index(cx, value_as_object(matcher), index));
    return regexp_string_iterator_new(cx, value_as_object(matcher), subject, flags);
}

/* https://tc39.es/ecma262/#sec-%regexpstringiteratorprototype%.next */
static Value regexp_string_iterator_step(Context *cx, Object *o) {
    RegExpStringIterator *iterator = (RegExpStringIterator *)o;
    Object *regexp = iterator->regexp;
    if (!regexp) return VALUE_HOLE;
    bool is_direct = regexp_is_pristine(cx, regexp); /* so the result is an array that starts with a string */
    Value result;
    TRY(result, regexp_exec(cx, regexp, iterator->subject));
    if (value_is_null(result) || !(iterator->flags & REGEXP_GLOBAL))
        iterator->regexp = NULL;
    else if (is_direct && string_length(value_as_string(array_at(value_as_array(result), 0))) > 0)
        CHECK(context_poll(cx));
    else
        CHECK(step_past(cx, regexp, iterator->subject, result, iterator->flags));
    return value_is_null(result) ? VALUE_HOLE : result;
}

static const PropertySpec regexp_string_iterator_methods[] = {
    ITERATOR_NEXT(KIND_REGEXP_STRING_ITERATOR, regexp_string_iterator_step),
    TO_STRING_TAG("RegExp String Iterator"),
};

const IntrinsicSpec regexp_string_iterator_prototype_spec = {.parent = INTRINSIC_ITERATOR_PROTOTYPE,
                                                             PROPERTIES(regexp_string_iterator_methods)};

/* The specification finds every match before it calls a replacer. Taking turns looks the same, since the run has its
 * own hold on the program and lastIndex is already final. */
static Value replace_directly(Context *cx, RegExpObject *regexp, Replacer *replacer) {
    RegExpRun run;
    Maybe found;
    TRY(found, run_first(cx, &run, regexp, replacer->subject));
    while (found) {
        Found match = {.start = run.spans[0],
                       .end = run.spans[1],
                       .count = run.group_count,
                       .spans = run.spans,
                       .groups = VALUE_UNDEFINED};
        if (run.names && !replacer->is_literal) TRY(match.groups, regexp_run_groups(cx, &run));
        CHECK(replacer_add(cx, replacer, &match));
        if (!(run.flags & REGEXP_GLOBAL)) break;
        TRY(found, regexp_run_next(cx, &run));
    }
    return replacer_finish(cx, replacer);
}

/* Reads an object that exec() returned. */
static bool replace_result(Context *cx, Replacer *replacer, Object *result) {
    uint64_t length;
    String *text;
    Value value;
    double index;
    CHECK_OR(false, length_of_array_like(cx, result, &length));
    TRY_OR(false, text, matched_text(cx, value_from_object(result)));
    TRY_OR(false, value, object_get(cx, result, KEY(index)));
    CHECK_OR(false, value_to_integer(cx, value, &index));
    Found match = {.start = (uint32_t)MIN(MAX(index, 0), string_length(replacer->subject)),
                   .captures = array_new(cx, 4)};
    match.end = match.start + string_length(text);
    CHECK_OR(false, array_push(cx, match.captures, value_from_string(text)));
    for (uint64_t group = 1; group < length; group++) {
        CHECK_OR(false, context_poll(cx));
        TRY_OR(false, value, object_get_index(cx, result, group));
        if (!value_is_undefined(value)) TRY_OR(false, value, result_from_string(value_to_string(cx, value)));
        CHECK_OR(false, array_push(cx, match.captures, value));
    }
    match.count = match.captures->length;
    TRY_OR(false, match.groups, object_get(cx, result, KEY(groups)));
    if (replacer->template && !value_is_undefined(match.groups))
        TRY_OR(false, match.groups, result_from_object(value_to_object(cx, match.groups)));
    return replacer_add(cx, replacer, &match);
}

/* https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.replace% */
static Value protocol_replace(Context *cx, Object *regexp, String *subject, Value replacement) {
    Replacer replacer;
    CHECK(replacer_open(cx, &replacer, subject, replacement));
    if (regexp_is_pristine(cx, regexp)) return replace_directly(cx, (RegExpObject *)regexp, &replacer);
    RegExpFlags flags;
    CHECK(read_flags(cx, regexp, &flags, NULL));
    if (flags & REGEXP_GLOBAL) CHECK(set_last_index(cx, regexp, 0));
    Array *results = array_new(cx, 4);
    for (;;) {
        Value result;
        TRY(result, regexp_exec(cx, regexp, subject));
        if (value_is_null(result)) break;
        CHECK(array_push(cx, results, result));
        if (!(flags & REGEXP_GLOBAL)) break;
        CHECK(step_past(cx, regexp, subject, result, flags));
    }
    for (uint32_t i = 0; i < results->length; i++) {
        CHECK(context_poll(cx));
        CHECK(replace_result(cx, &replacer, value_as_object(array_at(results, i))));
    }
    return replacer_finish(cx, &replacer);
}

static bool set_last_index_if_other(Context *cx, Object *regexp, Value wanted, Value *old) {
    Maybe is_same;
    TRY_OR(false, *old, object_get(cx, regexp, KEY(lastIndex)));
    TRY_OR(false, is_same, value_same(cx, *old, wanted));
    return is_same || object_set(cx, regexp, KEY(lastIndex), wanted);
}

/* https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.search% */
static Value protocol_search(Context *cx, Object *regexp, String *subject) {
    if (regexp_is_pristine(cx, regexp)) {
        RegExpRun run;
        Maybe found;
        CHECK(regexp_run_open(cx, &run, (RegExpObject *)regexp, subject));
        TRY(found, regexp_run_from(cx, &run, 0));
        return value_from_int(found ? run.spans[0] : -1);
    }
    Value previous, current, result;
    CHECK(set_last_index_if_other(cx, regexp, value_from_int(0), &previous));
    TRY(result, regexp_exec(cx, regexp, subject));
    CHECK(set_last_index_if_other(cx, regexp, previous, &current));
    return value_is_null(result) ? value_from_int(-1) : object_get(cx, value_as_object(result), KEY(index));
}

/* Does nothing once there are `limit` parts. */
static bool push_part(Context *cx, Array *parts, uint32_t limit, String *subject, uint32_t start, uint32_t end) {
    if (parts->length == limit) return true;
    String *part;
    TRY_OR(false, part, string_slice(cx, subject, start, end));
    return array_push(cx, parts, value_from_string(part));
}

/* One search stands for the specification's sticky attempt at each position. */
static Value split_directly(Context *cx, RegExpObject *regexp, String *subject, uint32_t limit) {
    Array *parts = array_new(cx, 4);
    uint32_t length = string_length(subject), start = 0;
    RegExpRun run;
    CHECK(regexp_run_open(cx, &run, regexp, subject));
    run.flags &= ~REGEXP_STICKY;
    for (uint32_t from = 0; (from < length || length == 0) && parts->length < limit;) {
        Maybe found;
        CHECK(context_poll(cx));
        TRY(found, regexp_run_from(cx, &run, from));
        if (found && length == 0) return value_from_array(parts);
        if (!found || (uint32_t)run.spans[0] == length) break;
        if ((uint32_t)run.spans[1] == start) {
            from = regexp_advance(subject, from, run.flags & REGEXP_ANY_UNICODE);
            continue;
        }
        CHECK(push_part(cx, parts, limit, subject, start, run.spans[0]));
        for (uint32_t group = 1; group < run.group_count && parts->length < limit; group++) {
            Value capture;
            TRY(capture, regexp_run_capture(cx, &run, group));
            CHECK(array_push(cx, parts, capture));
        }
        start = from = run.spans[1];
    }
    CHECK(push_part(cx, parts, limit, subject, start, length));
    return value_from_array(parts);
}

static Value split_with(Context *cx, Object *splitter, String *subject, uint32_t limit, RegExpFlags flags) {
    Array *parts = array_new(cx, 4);
    uint32_t length = string_length(subject), start = 0;
    Value result;
    if (length == 0 && limit > 0) {
        TRY(result, regexp_exec(cx, splitter, subject));
        if (!value_is_null(result)) return value_from_array(parts);
    }
    for (uint32_t at = 0; at < length && parts->length < limit;) {
        CHECK(context_poll(cx));
        CHECK(set_last_index(cx, splitter, at));
        TRY(result, regexp_exec(cx, splitter, subject));
        uint64_t end = start, count = 0;
        if (!value_is_null(result)) CHECK(get_last_index(cx, splitter, &end));
        if (MIN(end, length) == start) {
            at = regexp_advance(subject, at, flags & REGEXP_ANY_UNICODE);
            continue;
        }
        CHECK(push_part(cx, parts, limit, subject, start, at));
        if (parts->length < limit) CHECK(length_of_array_like(cx, value_as_object(result), &count));
        for (uint64_t group = 1; group < count && parts->length < limit; group++) {
            Value capture;
            CHECK(context_poll(cx));
            TRY(capture, object_get_index(cx, value_as_object(result), group));
            CHECK(array_push(cx, parts, capture));
        }
        start = at = MIN(end, length);
    }
    CHECK(push_part(cx, parts, limit, subject, start, length));
    return value_from_array(parts);
}

/* https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.split% */
static Value protocol_split(Context *cx, Object *regexp, String *subject, Value limit_value) {
    int32_t limit = -1;
    if (value_is_int(limit_value)) limit = value_as_int(limit_value);
    if ((value_is_int(limit_value) || value_is_undefined(limit_value)) && regexp_is_pristine(cx, regexp) &&
        has_original_species(cx))
        return split_directly(cx, (RegExpObject *)regexp, subject, limit);
    Object *constructor;
    RegExpFlags flags;
    String *letters;
    Value splitter;
    TRY(constructor, species_constructor(cx, regexp, INTRINSIC_REGEXP));
    CHECK(read_flags(cx, regexp, &flags, &letters));
    if (!(flags & REGEXP_STICKY)) TRY(letters, string_concat(cx, letters, string_from_unit(cx, 'y')));
    Value callee = value_from_object(constructor);
    TRY(splitter, call_constructor(cx, callee, callee, ARGS(value_from_object(regexp), value_from_string(letters))));
    if (!value_is_undefined(limit_value)) CHECK(value_to_int32(cx, limit_value, &limit));
    return split_with(cx, value_as_object(splitter), subject, limit, flags);
}

static Value protocol_run(Context *cx, Protocol protocol, Object *regexp, Value subject_value, Value extra) {
    String *subject;
    TRY(subject, value_to_string(cx, subject_value));
    switch (protocol) {
    case PROTOCOL_MATCH: return protocol_match(cx, regexp, subject);
    case PROTOCOL_MATCH_ALL: return protocol_match_all(cx, regexp, subject);
    case PROTOCOL_REPLACE: return protocol_replace(cx, regexp, subject, extra);
    case PROTOCOL_SEARCH: return protocol_search(cx, regexp, subject);
    case PROTOCOL_SPLIT: return protocol_split(cx, regexp, subject, extra);
    }
    UNREACHABLE();
}

Value regexp_builtin_protocol(Context *cx, Args args) {
    Object *regexp;
    TRY(regexp, regexp_this_object(cx, args));
    return protocol_run(cx, (Protocol)args_variant(args), regexp, args_get(args, 0), args_get(args, 1));
}

Value protocol_delegate(Context *cx, Protocol protocol, Value pattern, Value subject, Value extra) {
    static const SymbolId symbols[] = {SYMBOL_match, SYMBOL_matchAll, SYMBOL_replace, SYMBOL_search, SYMBOL_split};
    if (!value_is_object(pattern)) return VALUE_HOLE;
    PropertyKey key = key_from_symbol(&static_symbols[symbols[protocol]]);
    if (regexp_is_pristine(cx, value_as_object(pattern)) && intrinsic_is_original(cx, INTRINSIC_REGEXP_PROTOTYPE, key))
        return protocol_run(cx, protocol, value_as_object(pattern), subject, extra);
    Value method, arguments[] = {subject, extra};
    TRY(method, value_get_method(cx, pattern, key));
    if (value_is_undefined(method)) return VALUE_HOLE;
    return call_function(cx, method, pattern, protocol == PROTOCOL_REPLACE || protocol == PROTOCOL_SPLIT ? 2 : 1,
                         arguments);
}
