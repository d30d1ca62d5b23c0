/* iterator.c: https://tc39.es/ecma262/#sec-operations-on-iterator-objects */
#include "vm/object/iterator.h"

#include "vm/exec/error.h"
#include "vm/exec/script.h"
#include "vm/object/array.h"
#include "vm/object/function.h"
#include "vm/realm/realm.h"
#include "vm/value/convert.h"

static COLD bool throw_not_iterable(Context *cx, Value v, const char *kind) {
    String *subject = current_subject_text(cx);
    if (subject) return FAIL(false, throw_type_error(cx, "%S is not %s", subject, kind));
    if (value_is_undefined(v))
        return FAIL(false,
                    throw_type_error(cx, "undefined is not %s (cannot read property Symbol(Symbol.iterator))", kind));
    String *type = typeof_name(value_typeof(v));
    if (value_is_object(v))
        return FAIL(false,
                    throw_type_error(cx, "%S is not %s (cannot read property Symbol(Symbol.iterator))", type, kind));
    return FAIL(false,
                throw_type_error(cx, "%S %V is not %s (cannot read property Symbol(Symbol.iterator))", type, v, kind));
}

bool iterator_open_direct(Context *cx, Value object, Iterator *out) {
    Value next;
    TRY_OR(false, next, value_get(cx, object, KEY(next)));
    /* A `next` that is an integer must not be taken for an index. */
    *out = (Iterator){object, value_is_int(next) ? value_from_double(value_as_int(next)) : next, VALUE_FALSE};
    return true;
}

bool iterator_open_with(Context *cx, Value iterable, Value method, Iterator *out) {
    Value object;
    TRY_OR(false, object, call_function(cx, method, iterable, NO_ARGS));
    if (!value_is_object(object))
        return FAIL(false, throw_type_error(cx, "Result of the Symbol.iterator method is not an object"));
    return iterator_open_direct(cx, object, out);
}

static bool open_as(Context *cx, Value iterable, const char *kind, Iterator *out) {
    Value method = VALUE_UNDEFINED;
    if (!value_is_nullish(iterable)) TRY_OR(false, method, value_get(cx, iterable, SYMBOL_KEY(iterator)));
    return value_is_callable(method) ? iterator_open_with(cx, iterable, method, out)
                                     : throw_not_iterable(cx, iterable, kind);
}

bool iterator_open_sync(Context *cx, Value iterable, Iterator *out) { return open_as(cx, iterable, "iterable", out); }

bool iterable_is_plain_array(Context *cx, Value v) {
    if (!value_is_kind(v, KIND_ARRAY)) return false;
    const Shape *shape = value_as_object(v)->shape;
    return shape->prototype && shape->prototype == current_realm(cx)->intrinsics[INTRINSIC_ARRAY_PROTOTYPE] &&
           shape_find(shape, SYMBOL_KEY(iterator)) == SLOT_NOT_FOUND &&
           intrinsic_is_original(cx, INTRINSIC_ARRAY_PROTOTYPE, SYMBOL_KEY(iterator)) &&
           intrinsic_is_original(cx, INTRINSIC_ARRAY_ITERATOR_PROTOTYPE, KEY(next));
}

bool iterator_open(Context *cx, Value iterable, Iterator *out) {
    if (!iterable_is_plain_array(cx, iterable)) return iterator_open_sync(cx, iterable, out);
    *out = (Iterator){iterable, value_from_int(0), VALUE_FALSE};
    return true;
}

bool iterator_make_async(Context *cx, Iterator *iterator) {
    AsyncFromSyncIterator *wrapper = OBJECT_NEW(cx, AsyncFromSyncIterator, KIND_ASYNC_FROM_SYNC_ITERATOR,
                                                intrinsic(cx, INTRINSIC_ASYNC_FROM_SYNC_ITERATOR_PROTOTYPE));
    wrapper->iterator = iterator->object;
    wrapper->next = iterator->next;
    return iterator_open_direct(cx, value_from_object(&wrapper->object), iterator);
}

bool iterator_open_async(Context *cx, Value iterable, Iterator *out) {
    Value method = VALUE_UNDEFINED;
    if (!value_is_nullish(iterable)) TRY_OR(false, method, value_get_method(cx, iterable, SYMBOL_KEY(asyncIterator)));
    if (!value_is_undefined(method)) return iterator_open_with(cx, iterable, method, out);
    return open_as(cx, iterable, "async iterable", out) && iterator_make_async(cx, out);
}

bool iterator_check_result(Context *cx, Value result) {
    return value_is_object(result) || FAIL(false, throw_type_error(cx, "Iterator result %V is not an object", result));
}

static Maybe result_has_value(Context *cx, Value result) {
    Value done;
    CHECK_OR(MAYBE_FAILED, iterator_check_result(cx, result));
    TRY_OR(MAYBE_FAILED, done, object_get(cx, value_as_object(result), KEY(done)));
    return maybe_from_bool(!value_is_truthy(done));
}

Value iterator_unpack(Context *cx, Value result) {
    if (value_is_object(result) &&
        &value_as_object(result)->shape->cell == current_realm(cx)->memos[MEMO_ITER_RESULT_SHAPE]) {
        const Value *slots = value_as_object(result)->slots;
        return value_is_truthy(slots[1]) ? VALUE_HOLE : slots[0];
    }
    Maybe has_value;
    TRY(has_value, result_has_value(cx, result));
    return has_value ? object_get(cx, value_as_object(result), KEY(value)) : VALUE_HOLE;
}

static Value step_indexed(Context *cx, Iterator *iterator) {
    uint32_t index = (uint32_t)value_as_int(iterator->next);
    if (index >= value_as_array(iterator->object)->length) return VALUE_HOLE;
    iterator->next = value_from_int((int32_t)(index + 1));
    return object_get_index(cx, value_as_object(iterator->object), index);
}

static inline const NativeSpec *direct_stepper(const Iterator *iterator) {
    if (!value_is_kind(iterator->next, KIND_NATIVE_FUNCTION)) return NULL;
    const NativeSpec *spec = ((NativeFunction *)value_as_object(iterator->next))->spec;
    return spec->step && value_is_kind(iterator->object, (CellKind)spec->variant) ? spec : NULL;
}

Value iterator_step(Context *cx, Iterator *iterator) {
    if (value_as_bool(iterator->done)) return VALUE_HOLE;
    iterator->done = VALUE_TRUE;
    CHECK(context_poll(cx));
    const NativeSpec *stepper = direct_stepper(iterator);
    Value value;
    if (stepper) {
        CHECK(context_check_stack(cx));
        TRY(value, stepper->step(cx, value_as_object(iterator->object)));
    } else if (iterator_is_indexed(iterator)) {
        TRY(value, step_indexed(cx, iterator));
    } else {
        TRY(value, call_function(cx, iterator->next, iterator->object, NO_ARGS));
        TRY(value, iterator_unpack(cx, value));
    }
    iterator->done = value_from_bool(value_is_hole(value));
    return value;
}

Maybe iterator_skip(Context *cx, Iterator *iterator) {
    Value result;
    if (value_as_bool(iterator->done) || iterator_is_indexed(iterator) || direct_stepper(iterator)) {
        TRY_OR(MAYBE_FAILED, result, iterator_step(cx, iterator));
        return maybe_from_bool(!value_is_hole(result));
    }
    iterator->done = VALUE_TRUE;
    TRY_OR(MAYBE_FAILED, result, call_function(cx, iterator->next, iterator->object, NO_ARGS));
    Maybe has_value = result_has_value(cx, result);
    iterator->done = value_from_bool(has_value != MAYBE_YES);
    return has_value;
}

/* Whether an array iterator would inherit a `return`, which no built-in has. */
static bool array_iterators_may_close(Context *cx) {
    static const IntrinsicId chain[] = {INTRINSIC_ARRAY_ITERATOR_PROTOTYPE, INTRINSIC_ITERATOR_PROTOTYPE,
                                        INTRINSIC_OBJECT_PROTOTYPE};
    for (size_t i = 0; i < COUNT_OF(chain); i++) {
        const Object *prototype = current_realm(cx)->intrinsics[chain[i]];
        if (prototype && !object_has_flag(prototype, OBJECT_UNTOUCHED)) return true;
    }
    return false;
}

bool iterator_close(Context *cx, Iterator *iterator) {
    if (value_as_bool(iterator->done)) return true;
    iterator->done = VALUE_TRUE;
    Value object = iterator->object, method, result;
    if (iterator_is_indexed(iterator)) {
        if (!array_iterators_may_close(cx)) return true;
        object = value_from_object(array_iterator_new(cx, value_as_object(object), ITERATE_VALUES));
        ((ArrayIterator *)value_as_object(object))->index = (uint32_t)value_as_int(iterator->next);
    }
    TRY_OR(false, method, value_get_method(cx, object, KEY(return )));
    if (value_is_undefined(method)) return true;
    TRY_OR(false, result, call_function(cx, method, object, NO_ARGS));
    return iterator_check_result(cx, result);
}

bool iterator_close_quietly(Context *cx, Iterator *iterator) {
    Value ignored;
    return iterator_close(cx, iterator) || error_catch(cx, &ignored);
}

Value iterator_abort(Context *cx, Iterator *iterator) {
    Value exception;
    CHECK(error_catch(cx, &exception));
    CHECK(iterator_close_quietly(cx, iterator));
    return throw_again(cx, exception);
}

bool iterable_append_to(Context *cx, Value iterable, Array *list) {
    Iterator iterator;
    CHECK_OR(false, iterator_open(cx, iterable, &iterator));
    if (iterator_is_indexed(&iterator)) {
        const Object *source = value_as_object(iterable);
        uint32_t index = 0;
        CHECK_OR(false, array_grow(cx, list, object_element_count(source)));
        for (; !value_is_hole(object_peek_element(source, index)); index++) {
            CHECK_OR(false, array_push(cx, list, source->elements[index]));
            CHECK_OR(false, context_poll(cx));
        }
        iterator.next = value_from_int((int32_t)index);
    }
    for (;;) {
        Value value;
        TRY_OR(false, value, iterator_step(cx, &iterator));
        if (value_is_hole(value)) return true;
        CHECK_OR(false, array_push(cx, list, value));
    }
}

Value iterator_result_new(Context *cx, Value value, bool done) {
    Realm *realm = current_realm(cx);
    Shape *shape = (Shape *)realm->memos[MEMO_ITER_RESULT_SHAPE];
    if (UNLIKELY(!shape)) {
        shape = realm_shape(cx, MEMO_OBJECT_SHAPE, INTRINSIC_OBJECT_PROTOTYPE, KIND_OBJECT);
        shape = shape_with(cx, shape_with(cx, shape, KEY(value), ATTR_ALL), KEY(done), ATTR_ALL);
        STORE(cx, realm, memos[MEMO_ITER_RESULT_SHAPE], &shape->cell);
    }
    Object *result = object_alloc(cx, KIND_OBJECT, shape, sizeof(Object), 2);
    result->slots[0] = value;
    result->slots[1] = value_from_bool(done);
    return value_from_object(result);
}

Object *array_iterator_new(Context *cx, Object *target, IterationKind kind) {
    ArrayIterator *iterator =
        OBJECT_NEW(cx, ArrayIterator, KIND_ARRAY_ITERATOR, intrinsic(cx, INTRINSIC_ARRAY_ITERATOR_PROTOTYPE));
    iterator->target = target;
    iterator->kind = kind;
    return &iterator->object;
}
