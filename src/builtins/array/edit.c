/* edit.c: the methods that change an array in place.
 * https://tc39.es/ecma262/#sec-properties-of-the-array-prototype-object */
#include "builtins/array/methods.h"

static inline Value hole_to_undefined(Value v) { return value_is_hole(v) ? VALUE_UNDEFINED : v; }

static bool move_elements(Context *cx, Object *o, uint64_t to, uint64_t from, uint64_t count, Direction direction) {
    for (uint64_t step = 0; step < count; step++) {
        uint64_t i = direction == DIRECTION_UP ? step : count - 1 - step;
        Value element;
        TRY_OR(false, element, element_find(cx, o, from + i));
        CHECK_OR(false, element_put(cx, o, to + i, element));
    }
    return true;
}

/* Moves a range of a simple array's elements, which may overlap where it goes. */
static bool slide_elements(Context *cx, Object *o, uint32_t to, uint32_t from, uint32_t count) {
    enum { PIECE = 1 << 15 };
    for (uint32_t done = 0; done < count; done += PIECE) {
        if (done > 0) CHECK_OR(false, context_poll(cx));
        uint32_t size = MIN(count - done, PIECE), at = to > from ? count - done - size : done;
        memmove(o->elements + to + at, o->elements + from + at, size * sizeof(Value));
        /* The array has gained no reference. But marking that is part way through it could miss one that moves. */
        if (gc_is_marking(&cx->heap)) barrier(cx, &o->cell);
    }
    return true;
}

/* Moves whichever side of the range is the shorter, so that changes near either end take amortised constant time. */
static bool replace_simple(Context *cx, Array *a, Splice splice, const Value *values) {
    enum { SHORT_TAIL = 32 }; /* not worth making room at the front for */
    Object *o = &a->object;
    uint32_t start = (uint32_t)splice.start, removed = (uint32_t)splice.removed, inserted = splice.inserted;
    uint32_t tail = a->length - start - removed;
    bool moves_head = tail > SHORT_TAIL && start < tail / 2;
    if (inserted > removed && moves_head) {
        CHECK_OR(false, array_add_front(cx, a, inserted - removed));
        CHECK_OR(false, slide_elements(cx, o, 0, inserted - removed, start));
    } else if (inserted < removed && moves_head) {
        CHECK_OR(false, slide_elements(cx, o, removed - inserted, 0, start));
        array_drop_front(cx, a, removed - inserted);
    } else if (inserted != removed) {
        CHECK_OR(false, array_resize(cx, a, MAX(a->length, start + inserted + tail)));
        CHECK_OR(false, slide_elements(cx, o, start + inserted, start + removed, tail));
        o->cell.count = a->length = start + inserted + tail;
    }
    for (uint32_t i = 0; i < inserted; i++) object_set_element(cx, o, start + i, values[i]);
    return inserted >= removed || object_trim_elements(cx, o);
}

/* The part of splice() that changes the array, which shift() and unshift() are cases of. */
static bool replace_range(Context *cx, ArrayLike items, Splice splice, const Value *values) {
    Object *o = items.object;
    Array *a = simple_array_of(cx, o, items.length);
    /* Moving a sparse array's holes one by one costs more than making them elements, and would do so every time. */
    bool moves_most = splice.inserted != splice.removed && splice.start + splice.removed < items.length / 2;
    if (!a && moves_most && object_kind(o) == KIND_ARRAY && ((Array *)o)->length <= PREALLOCATION_LIMIT) {
        CHECK_OR(false, array_make_dense(cx, (Array *)o));
        a = simple_array_of(cx, o, items.length);
    }
    if (a) return replace_simple(cx, a, splice, values);
    uint64_t length = items.length - splice.removed + splice.inserted;
    if (splice.inserted != splice.removed)
        CHECK_OR(false, move_elements(cx, o, splice.start + splice.inserted, splice.start + splice.removed,
                                      items.length - splice.start - splice.removed,
                                      length < items.length ? DIRECTION_UP : DIRECTION_DOWN));
    for (uint64_t end = items.length; end > length; end--) CHECK_OR(false, element_put(cx, o, end - 1, VALUE_HOLE));
    for (uint32_t i = 0; i < splice.inserted; i++) CHECK_OR(false, element_put(cx, o, splice.start + i, values[i]));
    return array_like_set_length(cx, o, length);
}

static NOINLINE Value insert_arguments(Context *cx, Args args, ArrayLike items, uint64_t start) {
    if (items.length + args.count > ARRAY_LIKE_MAX_LENGTH)
        return throw_type_error(
            cx, "Pushing %d elements on an array-like of length %u is disallowed, as the total surpasses 2**53-1",
            (int)args.count, items.length);
    CHECK(replace_range(cx, items, (Splice){.start = start, .inserted = args.count}, args.values));
    return value_from_index(items.length + args.count);
}

Value array_builtin_push(Context *cx, Args args) {
    if (LIKELY(args.count == 1 && value_is_kind(args_this(args), KIND_ARRAY))) {
        Array *a = value_as_array(args_this(args));
        if (LIKELY(array_is_simple(cx, a)))
            return array_push(cx, a, args.values[0]) ? value_from_int((int32_t)a->length) : VALUE_EXCEPTION;
    }
    ArrayLike items;
    CHECK(this_array_like(cx, args, &items));
    return insert_arguments(cx, args, items, items.length);
}

Value array_unshift(Context *cx, Args args) {
    ArrayLike items;
    CHECK(this_array_like(cx, args, &items));
    return insert_arguments(cx, args, items, 0);
}

static NOINLINE Value remove_one(Context *cx, Args args, bool is_last) {
    ArrayLike items;
    CHECK(this_array_like(cx, args, &items));
    if (items.length == 0) return result_from_success(array_like_set_length(cx, items.object, 0));
    Splice splice = {.start = is_last ? items.length - 1 : 0, .removed = 1};
    Value element;
    TRY(element, element_get(cx, items.object, splice.start));
    CHECK(replace_range(cx, items, splice, NULL));
    return element;
}

static inline Array *this_filled_simple_array(const Context *cx, Args args) {
    Array *a = value_as_array(args_this(args));
    return value_is_kind(args_this(args), KIND_ARRAY) && a->length > 0 && array_is_simple(cx, a) ? a : NULL;
}

Value array_builtin_pop(Context *cx, Args args) {
    Array *a = this_filled_simple_array(cx, args);
    if (UNLIKELY(!a)) return remove_one(cx, args, true);
    Value last = array_pop(a);
    CHECK(object_trim_elements(cx, &a->object));
    return hole_to_undefined(last);
}

Value array_shift(Context *cx, Args args) {
    Array *a = this_filled_simple_array(cx, args);
    if (UNLIKELY(!a)) return remove_one(cx, args, false);
    Value first = array_at(a, 0);
    array_drop_front(cx, a, 1);
    CHECK(object_trim_elements(cx, &a->object));
    return hole_to_undefined(first);
}

/* Array.prototype.splice(start, deleteCount, ...items): https://tc39.es/ecma262/#sec-array.prototype.splice */
Value array_splice(Context *cx, Args args) {
    ArrayLike items;
    Splice splice;
    Object *removed;
    CHECK(this_array_like(cx, args, &items));
    CHECK(splice_from_args(cx, args, items.length, &splice));
    TRY(removed, array_species_create(cx, items.object, splice.removed));
    CHECK(elements_copy(cx, removed, 0, items.object, splice.start, splice.removed));
    CHECK(array_like_set_length(cx, removed, splice.removed));
    CHECK(replace_range(cx, items, splice, args.values + 2));
    return value_from_object(removed);
}

/* Array.prototype.reverse(): https://tc39.es/ecma262/#sec-array.prototype.reverse */
Value array_reverse(Context *cx, Args args) {
    ArrayLike items;
    CHECK(this_array_like(cx, args, &items));
    Object *o = items.object;
    bool is_simple = simple_array_of(cx, o, items.length);
    for (uint64_t lower = 0, upper = items.length - 1; lower < items.length / 2; lower++, upper--) {
        Value low, high;
        TRY(low, element_find(cx, o, lower));
        TRY(high, element_find(cx, o, upper));
        if (is_simple) {
            object_set_element(cx, o, (uint32_t)lower, high);
            object_set_element(cx, o, (uint32_t)upper, low);
        } else if (!value_is_hole(low) || !value_is_hole(high)) {
            CHECK(element_put(cx, o, lower, high));
            CHECK(element_put(cx, o, upper, low));
        }
    }
    return value_from_object(o);
}

/* Array.prototype.fill(value, start, end): https://tc39.es/ecma262/#sec-array.prototype.fill */
Value array_fill(Context *cx, Args args) {
    enum { PIECE = 1 << 16 };
    ArrayLike items;
    uint64_t start, end;
    CHECK(this_array_like(cx, args, &items));
    CHECK(value_to_relative_index(cx, args_get(args, 1), items.length, 0, &start));
    CHECK(value_to_relative_index(cx, args_get(args, 2), items.length, items.length, &end));
    Object *o = items.object;
    Value value = args_get(args, 0);
    if (start < end) CHECK(array_expect_values(cx, o, end - start));
    if (!simple_array_of(cx, o, items.length)) {
        for (uint64_t i = start; i < end; i++) CHECK(element_put(cx, o, i, value));
        return value_from_object(o);
    }
    for (; start < end; start += PIECE) {
        Value *elements = o->elements;
        for (uint64_t i = start, stop = MIN(end, start + PIECE); i < stop; i++) elements[i] = value;
        barrier_for(cx, &o->cell, object_element_count(o), value);
        CHECK(context_poll(cx));
    }
    return value_from_object(o);
}

/* Array.prototype.copyWithin(target, start, end): https://tc39.es/ecma262/#sec-array.prototype.copywithin */
Value array_copy_within(Context *cx, Args args) {
    ArrayLike items;
    uint64_t to, from, end;
    CHECK(this_array_like(cx, args, &items));
    CHECK(value_to_relative_index(cx, args_get(args, 0), items.length, 0, &to));
    CHECK(value_to_relative_index(cx, args_get(args, 1), items.length, 0, &from));
    CHECK(value_to_relative_index(cx, args_get(args, 2), items.length, items.length, &end));
    uint64_t count = end > from ? MIN(end - from, items.length - to) : 0;
    CHECK(move_elements(cx, items.object, to, from, count,
                        from < to && to < from + count ? DIRECTION_DOWN : DIRECTION_UP));
    return value_from_object(items.object);
}
