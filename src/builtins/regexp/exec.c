/* exec.c: RegExp.prototype.exec and test, and the legacy record of a realm's last match. That record holds only
 * positions; RegExp.$1 and its kin cut their strings when they are read. */
#include "builtins/regexp/exec.h"

#include "vm/worker/runtime.h"

/* MEMO_REGEXP_STATICS is a Tuple of these. */
enum { LAST_INPUT, LAST_SUBJECT, LAST_SPANS, LAST_SIZE };

typedef struct LastSpans {
    Cell cell;
    uint32_t group_count; /* how many of the first ten groups there are */
    int32_t of[STATIC_LAST_PAREN + 1][2];
} LastSpans;

static COLD Tuple *make_last_match(Context *cx, Realm *realm) {
    LastSpans *spans = CELL_NEW(cx, LastSpans, KIND_BYTES);
    Tuple *last = tuple_new(cx, LAST_SIZE);
    last->items[LAST_INPUT] = last->items[LAST_SUBJECT] = ATOM_VALUE(empty);
    last->items[LAST_SPANS] = value_from_internal(&spans->cell);
    STORE(cx, realm, memos[MEMO_REGEXP_STATICS], &last->cell);
    return last;
}

static ALWAYS_INLINE Tuple *last_match(Context *cx) {
    Realm *realm = current_realm(cx);
    return LIKELY(realm->memos[MEMO_REGEXP_STATICS]) ? (Tuple *)realm->memos[MEMO_REGEXP_STATICS]
                                                     : make_last_match(cx, realm);
}

/* A span is copied as its two halves, as the matcher has just written them: one wide load would wait for both stores.
 */
static ALWAYS_INLINE void copy_span(int32_t to[2], const volatile int32_t *from) {
    to[0] = from[0];
    to[1] = from[1];
}

static void remember_match(Context *cx, const RegExpRun *run) {
    Tuple *last = last_match(cx);
    last->items[LAST_INPUT] = last->items[LAST_SUBJECT] = value_from_string(run->subject);
    barrier(cx, &last->cell);
    LastSpans *spans = (LastSpans *)value_as_cell(last->items[LAST_SPANS]);
    const int32_t *found = run->spans;
    uint32_t count = run->group_count, kept = spans->group_count = MIN(count, STATIC_LAST_PAREN);
    for (uint32_t i = 0; i < kept; i++) copy_span(spans->of[i], found + 2 * i);
    copy_span(spans->of[STATIC_LAST_PAREN], found + 2 * (count - 1));
}

Value regexp_get_static(Context *cx, Args args) {
    const Tuple *last = last_match(cx);
    const LastSpans *spans = (LastSpans *)value_as_cell(last->items[LAST_SPANS]);
    String *subject = value_as_string(last->items[LAST_SUBJECT]);
    uint32_t which = args_variant(args);
    if (which == STATIC_INPUT) return last->items[LAST_INPUT];
    if (which == STATIC_LEFT_CONTEXT) return result_from_string(string_slice(cx, subject, 0, spans->of[0][0]));
    if (which == STATIC_RIGHT_CONTEXT)
        return result_from_string(string_slice(cx, subject, spans->of[0][1], string_length(subject)));
    bool exists = (which == STATIC_LAST_PAREN ? 1 : which) < spans->group_count && spans->of[which][0] >= 0;
    return exists ? result_from_string(string_slice(cx, subject, spans->of[which][0], spans->of[which][1]))
                  : ATOM_VALUE(empty);
}

/* Only `input` keeps what it is given. */
Value regexp_set_static(Context *cx, Args args) {
    if (args_variant(args) != STATIC_INPUT) return VALUE_UNDEFINED;
    String *input;
    TRY(input, value_to_string(cx, args_get(args, 0)));
    tuple_set(cx, last_match(cx), LAST_INPUT, value_from_string(input));
    return VALUE_UNDEFINED;
}

bool regexp_run_open(Context *cx, RegExpRun *run, const RegExpObject *regexp, String *subject) {
    Tuple *code = regexp->code;
    if (UNLIKELY(code->items[REGEXP_CODE_PROGRAM].bits == 0))
        CHECK_OR(false, regexp_fill_code(cx, code, regexp->source, regexp->flags));
    run->program = (Resource *)value_as_cell(code->items[REGEXP_CODE_PROGRAM]);
    run->names = (Tuple *)value_as_cell(code->items[REGEXP_CODE_NAMES]);
    run->subject = subject;
    run->flags = regexp->flags;
    run->group_count = regexp_group_count(run->program->data);
    uint32_t registers = regexp_register_count(run->program->data);
    run->spans =
        registers <= COUNT_OF(run->own_registers) ? run->own_registers : bytes_new(cx, registers * sizeof(int32_t));
    return run->spans;
}

Maybe regexp_run_from(Context *cx, RegExpRun *run, uint64_t start) {
    if (start > string_length(run->subject)) return MAYBE_NO;
    switch (regexp_match(run->program->data, string_chars(run->subject), start, run->flags & REGEXP_STICKY, run->spans,
                         &cx->safepoint, cx->native ? cx->runtime->regexp_tier : NULL)) {
    case REGEXP_OK: remember_match(cx, run); return MAYBE_YES;
    case REGEXP_NO_MATCH: return MAYBE_NO;
    case REGEXP_TOO_COMPLEX: return FAIL(MAYBE_FAILED, throw_stack_overflow(cx));
    case REGEXP_NO_MEMORY: return FAIL(MAYBE_FAILED, throw_out_of_memory(cx));
    default: return MAYBE_FAILED;
    }
}

uint64_t regexp_advance(const String *subject, uint64_t index, bool is_unicode) {
    if (!is_unicode || index >= string_length(subject)) return index + 1;
    uint32_t next = index;
    chars_next_code_point(string_chars(subject), &next);
    return next;
}

Maybe regexp_run_next(Context *cx, RegExpRun *run) {
    CHECK_OR(MAYBE_FAILED, context_poll(cx));
    uint64_t start = run->spans[1];
    if (run->spans[0] == run->spans[1]) start = regexp_advance(run->subject, start, run->flags & REGEXP_ANY_UNICODE);
    return regexp_run_from(cx, run, start);
}

/* https://tc39.es/ecma262/#sec-regexpbuiltinexec */
Maybe regexp_run_once(Context *cx, RegExpRun *run, RegExpObject *regexp, String *subject) {
    Object *o = &regexp->object;
    uint64_t start;
    if (LIKELY(value_is_int(o->slots[0])))
        start = MAX(value_as_int(o->slots[0]), 0);
    else
        CHECK_OR(MAYBE_FAILED, value_to_length(cx, o->slots[0], &start));
    CHECK_OR(MAYBE_FAILED, regexp_run_open(cx, run, regexp, subject));
    if (!(run->flags & (REGEXP_GLOBAL | REGEXP_STICKY))) return regexp_run_from(cx, run, 0);
    Maybe found;
    TRY_OR(MAYBE_FAILED, found, regexp_run_from(cx, run, start));
    Value last_index = value_from_int(found ? run->spans[1] : 0);
    if (LIKELY(shape_entry(o->shape, 0)->attributes & ATTR_WRITABLE))
        o->slots[0] = last_index;
    else
        CHECK_OR(MAYBE_FAILED, object_set(cx, o, KEY(lastIndex), last_index));
    return found;
}

/* The named ones of `values`, an array by group, or of the captures if that is NULL. Of groups that share a name, the
 * first gives the property its place and the one that matched its value. */
static Value collect_named(Context *cx, const RegExpRun *run, const Array *values) {
    if (!run->names) return VALUE_UNDEFINED;
    Object *groups = object_new_with_prototype(cx, NULL);
    for (uint32_t group = 1; group < run->group_count; group++) {
        if (run->names->items[group].bits == 0) continue;
        PropertyKey key = key_from_atom(value_as_string(run->names->items[group]));
        if (run->spans[2 * group] < 0 && shape_find(groups->shape, key) != SLOT_NOT_FOUND) continue;
        Value value;
        TRY(value, values ? array_at(values, group) : regexp_run_capture(cx, run, group));
        CHECK(object_put(cx, groups, key, value, ATTR_ALL));
    }
    return value_from_object(groups);
}

Value regexp_run_groups(Context *cx, const RegExpRun *run) { return collect_named(cx, run, NULL); }

/* https://tc39.es/ecma262/#sec-makematchindicesindexpairarray */
static Value make_indices(Context *cx, const RegExpRun *run) {
    Array *indices;
    TRY(indices, array_new(cx, run->group_count));
    for (const int32_t *span = run->spans; span < run->spans + 2 * run->group_count; span += 2) {
        Value pair[] = {value_from_int(span[0]), value_from_int(span[1])};
        CHECK(
            array_push(cx, indices, span[0] < 0 ? VALUE_UNDEFINED : value_from_array(array_from_values(cx, pair, 2))));
    }
    Value groups;
    TRY(groups, collect_named(cx, run, indices));
    object_add(cx, &indices->object, KEY(groups), groups, ATTR_ALL);
    return value_from_array(indices);
}

enum { RESULT_INDEX, RESULT_INPUT, RESULT_GROUPS, RESULT_SLOTS, MAX_OWN_CAPTURES = 64 };

static Shape *result_shape(Context *cx) {
    Realm *realm = current_realm(cx);
    if (LIKELY(realm->memos[MEMO_REGEXP_RESULT_SHAPE])) return (Shape *)realm->memos[MEMO_REGEXP_RESULT_SHAPE];
    Shape *shape = realm_shape(cx, MEMO_ARRAY_SHAPE, INTRINSIC_ARRAY_PROTOTYPE, KIND_ARRAY);
    shape = shape_with(cx, shape, KEY(index), ATTR_ALL);
    shape = shape_with(cx, shape, KEY(input), ATTR_ALL);
    shape = shape_with(cx, shape, KEY(groups), ATTR_ALL);
    STORE(cx, realm, memos[MEMO_REGEXP_RESULT_SHAPE], &shape->cell);
    return shape;
}

/* The elements and the slots share the array's cell. */
Value regexp_run_result(Context *cx, const RegExpRun *run) {
    uint32_t capacity = MIN(run->group_count, MAX_OWN_CAPTURES);
    Object *o = object_alloc(cx, KIND_ARRAY, result_shape(cx), sizeof(Array) + capacity * sizeof(Value), RESULT_SLOTS);
    Array *result = (Array *)o;
    result->own_capacity = capacity;
    o->elements = result->own_elements;
    o->slots[RESULT_INDEX] = value_from_int(run->spans[0]);
    o->slots[RESULT_INPUT] = value_from_string(run->subject);
    o->slots[RESULT_GROUPS] = VALUE_UNDEFINED;
    Value value;
    for (uint32_t group = 0; group < run->group_count; group++) {
        TRY(value, regexp_run_capture(cx, run, group));
        CHECK(array_push(cx, result, value));
    }
    if (run->names) {
        TRY(value, collect_named(cx, run, result));
        object_set_slot(cx, o, RESULT_GROUPS, value);
    }
    if (run->flags & REGEXP_HAS_INDICES) {
        TRY(value, make_indices(cx, run));
        object_add(cx, o, KEY(indices), value, ATTR_ALL);
    }
    return value_from_object(o);
}

static Value builtin_exec(Context *cx, RegExpObject *regexp, String *subject) {
    RegExpRun run;
    Maybe found;
    TRY(found, regexp_run_once(cx, &run, regexp, subject));
    return found ? regexp_run_result(cx, &run) : VALUE_NULL;
}

/* https://tc39.es/ecma262/#sec-regexpexec */
Value regexp_exec(Context *cx, Object *regexp, String *subject) {
    if (regexp_is_pristine(cx, regexp)) return builtin_exec(cx, (RegExpObject *)regexp, subject);
    Value receiver = value_from_object(regexp), exec, result;
    TRY(exec, object_get(cx, regexp, KEY(exec)));
    if (value_is_callable(exec)) {
        TRY(result, call_function(cx, exec, receiver, ARGS(value_from_string(subject))));
        if (value_is_object(result) || value_is_null(result)) return result;
        return throw_type_error(cx, "RegExp exec method returned something other than an Object or null");
    }
    if (object_kind(regexp) == KIND_REGEXP) return builtin_exec(cx, (RegExpObject *)regexp, subject);
    return throw_type_error(cx, "Method RegExp.prototype.exec called on incompatible receiver %V", receiver);
}

/* https://tc39.es/ecma262/#sec-regexp.prototype.exec */
Value regexp_builtin_exec(Context *cx, Args args) {
    Object *regexp;
    String *subject;
    TRY(regexp, args_this_kind(cx, args, KIND_REGEXP));
    TRY(subject, value_to_string(cx, args_get(args, 0)));
    return builtin_exec(cx, (RegExpObject *)regexp, subject);
}

/* https://tc39.es/ecma262/#sec-regexp.prototype.test */
Value regexp_builtin_test(Context *cx, Args args) {
    Object *regexp;
    String *subject;
    TRY(regexp, regexp_this_object(cx, args));
    TRY(subject, value_to_string(cx, args_get(args, 0)));
    if (regexp_is_pristine(cx, regexp)) {
        RegExpRun run;
        return result_from_maybe(regexp_run_once(cx, &run, (RegExpObject *)regexp, subject));
    }
    Value result;
    TRY(result, regexp_exec(cx, regexp, subject));
    return value_from_bool(!value_is_null(result));
}
