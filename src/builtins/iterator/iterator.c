/* iterator.c: Iterator, and the methods that consume one at once. https://tc39.es/ecma262/#sec-iterator-objects */
#include "builtins/iterator/helper.h"
#include "vm/heap/layouts.h"

#include <math.h>

static Value iterator_construct(Context *cx, Args args) {
    CHECK(args_require_new(cx, args));
    if (value_as_object(args_new_target(args)) == &args_callee(args)->object)
        return throw_type_error(cx, "Abstract class Iterator not directly constructable");
    Object *prototype;
    TRY(prototype, prototype_from_constructor(cx, args_new_target(args), INTRINSIC_ITERATOR_PROTOTYPE));
    return value_from_object(object_new_with_prototype(cx, prototype));
}

bool iterator_open_flattenable(Context *cx, Value v, Iterator *out) {
    Value method;
    TRY_OR(false, method, value_get_method(cx, v, SYMBOL_KEY(iterator)));
    if (!value_is_undefined(method)) return iterator_open_with(cx, v, method, out);
    return value_is_object(v) ? iterator_open_direct(cx, v, out)
                              : FAIL(false, throw_type_error(cx, "%V is not iterable", v));
}

bool this_unopened_iterator(Context *cx, Args args, Iterator *out) {
    *out = (Iterator){args_this(args), VALUE_UNDEFINED, VALUE_FALSE};
    return value_is_object(out->object) ||
           FAIL(false,
                throw_type_error(cx, "Iterator.prototype.%s called on non-object", args_callee(args)->spec->name));
}

bool this_iterator_with_callback(Context *cx, Args args, Iterator *out) {
    CHECK_OR(false, this_unopened_iterator(cx, args, out));
    if (!require_callable(cx, args_get(args, 0))) return FAIL(false, iterator_abort(cx, out));
    return iterator_open_direct(cx, args_this(args), out);
}

/* ---- Iterator.from(O): https://tc39.es/ecma262/#sec-iterator.from ---- */

typedef struct WrappedIterator {
    Object object;
    Value iterator, next;
} WrappedIterator;
CHECK_LAYOUT(WrappedIterator);

static Value iterator_from(Context *cx, Args args) {
    Value v = args_get(args, 0);
    if (!value_is_object(v) && !value_is_string(v)) return throw_type_error(cx, "Iterator.from called on non-object");
    Iterator iterator;
    Maybe inherits;
    CHECK(iterator_open_flattenable(cx, v, &iterator));
    TRY(inherits, ordinary_has_instance(cx, value_from_object(intrinsic(cx, INTRINSIC_ITERATOR)), iterator.object));
    if (inherits) return iterator.object;
    WrappedIterator *wrapper =
        OBJECT_NEW(cx, WrappedIterator, KIND_WRAPPED_ITERATOR, intrinsic(cx, INTRINSIC_WRAPPED_ITERATOR_PROTOTYPE));
    wrapper->iterator = iterator.object;
    wrapper->next = iterator.next;
    return value_from_object(&wrapper->object);
}

static Value wrapped_next(Context *cx, Args args) {
    const WrappedIterator *wrapper;
    TRY(wrapper, (WrappedIterator *)args_this_kind(cx, args, KIND_WRAPPED_ITERATOR));
    return call_function(cx, wrapper->next, wrapper->iterator, NO_ARGS);
}

static Value wrapped_return(Context *cx, Args args) {
    const WrappedIterator *wrapper;
    Value method;
    TRY(wrapper, (WrappedIterator *)args_this_kind(cx, args, KIND_WRAPPED_ITERATOR));
    TRY(method, value_get_method(cx, wrapper->iterator, KEY(return )));
    return value_is_undefined(method) ? iterator_result_new(cx, VALUE_UNDEFINED, true)
                                      : call_function(cx, method, wrapper->iterator, NO_ARGS);
}

/* ---- Iterator.prototype ---- */

static Value close_with(Context *cx, Iterator *iterator, Value result) {
    return iterator_close(cx, iterator) ? result : VALUE_EXCEPTION;
}

typedef enum { VISIT_FOR_EACH, VISIT_EVERY, VISIT_SOME, VISIT_FIND } Visit;

static Value iterator_visit(Context *cx, Args args) {
    Visit visit = args_variant(args);
    Iterator iterator;
    CHECK(this_iterator_with_callback(cx, args, &iterator));
    for (int64_t index = 0;; index++) {
        Value value;
        TRY(value, iterator_step(cx, &iterator));
        if (value_is_hole(value))
            return visit == VISIT_EVERY ? VALUE_TRUE : visit == VISIT_SOME ? VALUE_FALSE : VALUE_UNDEFINED;
        Value answer = call_function(cx, args.values[0], VALUE_UNDEFINED, ARGS(value, value_from_int64(index)));
        if (FAILED(answer)) return iterator_abort(cx, &iterator);
        if (visit != VISIT_FOR_EACH && value_is_truthy(answer) != (visit == VISIT_EVERY))
            return close_with(cx, &iterator, visit == VISIT_FIND ? value : value_from_bool(visit == VISIT_SOME));
    }
}

static Value iterator_reduce(Context *cx, Args args) {
    Iterator iterator;
    CHECK(this_iterator_with_callback(cx, args, &iterator));
    Value total = args.count > 1 ? args.values[1] : VALUE_HOLE;
    for (int64_t index = 0;; index++) {
        Value value;
        TRY(value, iterator_step(cx, &iterator));
        if (value_is_hole(value)) break;
        total = value_is_hole(total)
                    ? value
                    : call_function(cx, args.values[0], VALUE_UNDEFINED, ARGS(total, value, value_from_int64(index)));
        if (FAILED(total)) return iterator_abort(cx, &iterator);
    }
    return value_is_hole(total) ? throw_type_error(cx, "Reduce of a done iterator with no initial value") : total;
}

static Value iterator_to_array(Context *cx, Args args) {
    Iterator iterator;
    CHECK(this_unopened_iterator(cx, args, &iterator));
    CHECK(iterator_open_direct(cx, args_this(args), &iterator));
    Array *list = array_new(cx, 0);
    for (;;) {
        Value value;
        TRY(value, iterator_step(cx, &iterator));
        if (value_is_hole(value)) return value_from_array(list);
        CHECK(array_push(cx, list, value));
    }
}

static bool read_skipped(Context *cx, Value v, double *skipped) {
    *skipped = value_is_undefined(v) ? 0 : value_is_number(v) ? value_as_number(v) : NAN;
    if (trunc(*skipped) != *skipped) return FAIL(false, throw_type_error(cx, "%Q is not an integer", v));
    if (*skipped < 0) return FAIL(false, throw_range_error(cx, "%V must be positive", v));
    return *skipped <= MAX_SAFE_INTEGER || isinf(*skipped) || FAIL(false, throw_range_error(cx, "%V is too large", v));
}

/* Iterator.prototype.includes(searchElement, skippedElements): https://tc39.es/proposal-iterator-includes/ */
static Value iterator_includes(Context *cx, Args args) {
    Iterator iterator;
    double skipped;
    CHECK(this_unopened_iterator(cx, args, &iterator));
    if (!read_skipped(cx, args_get(args, 1), &skipped)) return iterator_abort(cx, &iterator);
    CHECK(iterator_open_direct(cx, args_this(args), &iterator));
    for (int64_t index = 0;; index++) {
        Value value;
        Maybe is_same;
        TRY(value, iterator_step(cx, &iterator));
        if (value_is_hole(value)) return VALUE_FALSE;
        if ((double)index < skipped) continue;
        TRY(is_same, value_same_zero(cx, value, args_get(args, 0)));
        if (is_same) return close_with(cx, &iterator, VALUE_TRUE);
    }
}

static Value iterator_dispose(Context *cx, Args args) {
    Value method;
    TRY(method, value_get_method(cx, args_this(args), KEY(return )));
    if (!value_is_undefined(method)) CHECK(call_function(cx, method, args_this(args), NO_ARGS));
    return VALUE_UNDEFINED;
}

/* SetterThatIgnoresPrototypeProperties: https://tc39.es/ecma262/#sec-SetterThatIgnoresPrototypeProperties */
static Value set_on_heir(Context *cx, Args args, PropertyKey key) {
    if (!value_is_object(args_this(args))) return throw_type_error(cx, "Cannot set '%K' of %V", key, args_this(args));
    Object *o = value_as_object(args_this(args));
    if (o == intrinsic(cx, INTRINSIC_ITERATOR_PROTOTYPE))
        return throw_type_error(cx, "Cannot assign to read only property '%K' of object '%V'", key, args_this(args));
    Maybe found;
    TRY(found, object_get_own(cx, o, key, NULL));
    return result_from_success((found ? object_set : object_create_data)(cx, o, key, args_get(args, 0)));
}

static Value get_constructor(Context *cx, UNUSED Args args) {
    return value_from_object(intrinsic(cx, INTRINSIC_ITERATOR));
}
static Value set_constructor(Context *cx, Args args) { return set_on_heir(cx, args, KEY(constructor)); }
static Value get_tag(Context *cx, UNUSED Args args) { return value_from_string(string_from_ascii(cx, "Iterator")); }
static Value set_tag(Context *cx, Args args) { return set_on_heir(cx, args, SYMBOL_KEY(toStringTag)); }

static const PropertySpec iterator_statics[] = {
    PROTOTYPE_PROPERTY(INTRINSIC_ITERATOR_PROTOTYPE),
    METHOD("from", 1, iterator_from),
    METHOD("concat", 0, iterator_concat),
    METHOD("zip", 1, iterator_zip),
    METHOD("zipKeyed", 1, iterator_zip_keyed),
};

static const PropertySpec iterator_methods[] = {
    ACCESSOR("constructor", get_constructor, set_constructor),
    METHOD("reduce", 1, iterator_reduce),
    METHOD("toArray", 0, iterator_to_array),
    METHOD("forEach", 1, iterator_visit, .variant = VISIT_FOR_EACH),
    METHOD("some", 1, iterator_visit, .variant = VISIT_SOME),
    METHOD("every", 1, iterator_visit, .variant = VISIT_EVERY),
    METHOD("find", 1, iterator_visit, .variant = VISIT_FIND),
    METHOD("includes", 1, iterator_includes),
    METHOD("map", 1, iterator_map),
    METHOD("filter", 1, iterator_filter),
    METHOD("take", 1, iterator_take),
    METHOD("drop", 1, iterator_drop),
    METHOD("flatMap", 1, iterator_flat_map),
    METHOD("chunks", 1, iterator_chunks),
    METHOD("windows", 1, iterator_windows),
    METHOD("[Symbol.iterator]", 0, native_return_this),
    METHOD("[Symbol.dispose]", 0, iterator_dispose),
    ACCESSOR("[Symbol.toStringTag]", get_tag, set_tag),
};

static const PropertySpec wrapped_methods[] = {METHOD("next", 0, wrapped_next), METHOD("return", 0, wrapped_return)};

const IntrinsicSpec iterator_constructor_spec = {CONSTRUCTOR("Iterator", 0, iterator_construct),
                                                 PROPERTIES(iterator_statics)};
const IntrinsicSpec iterator_prototype_spec = {PROPERTIES(iterator_methods)};
const IntrinsicSpec wrapped_iterator_prototype_spec = {.parent = INTRINSIC_ITERATOR_PROTOTYPE,
                                                       PROPERTIES(wrapped_methods)};
