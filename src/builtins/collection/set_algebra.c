/* set_algebra.c: the methods of Set that take another set, or anything like one.
 * https://tc39.es/ecma262/#sec-set-records */
#include "builtins/collection/methods.h"

#include <math.h>

typedef struct Operands {
    Collection *self;
    Value other, has, keys;
    double size; /* of `other` */
} Operands;

static Value require_method(Context *cx, Value other, PropertyKey name) {
    Value method;
    TRY(method, value_get(cx, other, name));
    return value_is_callable(method) ? method : throw_type_error(cx, "string \"%K\" is not a function", name);
}

/* https://tc39.es/ecma262/#sec-getsetrecord */
static bool operands_from_args(Context *cx, Args args, Operands *out) {
    TRY_OR(false, out->self, this_collection(cx, args, KIND_SET));
    out->other = args_get(args, 0);
    if (!value_is_object(out->other))
        return FAIL(false,
                    throw_type_error(cx, "Set.prototype.%s argument must be an object", args_callee(args)->spec->name));
    Value size;
    TRY_OR(false, size, value_get(cx, out->other, KEY(size)));
    CHECK_OR(false, value_to_number(cx, size, &out->size));
    if (isnan(out->size)) return FAIL(false, throw_type_error(cx, "The .size property is NaN"));
    out->size = trunc(out->size);
    if (out->size < 0) return FAIL(false, throw_range_error(cx, "'%f' is an invalid size", out->size));
    TRY_OR(false, out->has, require_method(cx, out->other, KEY(has)));
    TRY_OR(false, out->keys, require_method(cx, out->other, KEY(keys)));
    return true;
}

static Maybe set_has(Context *cx, const Collection *set, Value key) {
    Value found;
    TRY_OR(MAYBE_FAILED, found, collection_get(cx, set, key));
    return maybe_from_bool(!value_is_hole(found));
}

static Maybe other_has(Context *cx, const Operands *operands, Value key) {
    if (value_is_native(operands->has, collection_has) &&
        value_is_kind(operands->other, ((NativeFunction *)value_as_object(operands->has))->spec->variant))
        return context_poll(cx) ? set_has(cx, value_as_collection(operands->other), key) : MAYBE_FAILED;
    Value verdict;
    TRY_OR(MAYBE_FAILED, verdict, call_function(cx, operands->has, operands->other, ARGS(key)));
    return maybe_from_bool(value_is_truthy(verdict));
}

static bool other_open(Context *cx, const Operands *operands, Iterator *keys) {
    return iterator_open_with(cx, operands->other, operands->keys, keys);
}

static bool set_next(const Collection *set, CollectionCursor *cursor, Value *key) {
    return collection_next(set, cursor, key, key);
}

/* Adds each of the other's keys to a copy of `this`, or, if `removes_common`, takes out those that `this` has. */
static Value merge(Context *cx, Args args, bool removes_common) {
    Operands operands;
    Iterator keys;
    Collection *result;
    CHECK(operands_from_args(cx, args, &operands));
    CHECK(other_open(cx, &operands, &keys));
    TRY(result, collection_copy(cx, operands.self));
    for (;;) {
        Value key;
        TRY(key, iterator_step(cx, &keys));
        if (value_is_hole(key)) return value_from_collection(result);
        Maybe is_common = MAYBE_NO;
        if (removes_common) TRY(is_common, set_has(cx, operands.self, key));
        if (is_common)
            CHECK(collection_remove(cx, result, key));
        else
            CHECK(collection_put(cx, result, key, key));
    }
}

Value set_union(Context *cx, Args args) { return merge(cx, args, false); }
Value set_symmetric_difference(Context *cx, Args args) { return merge(cx, args, true); }

/* https://tc39.es/ecma262/#sec-set.prototype.intersection */
Value set_intersection(Context *cx, Args args) {
    Operands operands;
    CHECK(operands_from_args(cx, args, &operands));
    Collection *result = collection_new(cx, KIND_SET, NULL);
    Value key;
    Maybe is_common;
    if (operands.self->count <= operands.size) {
        for (CollectionCursor cursor = {0}; set_next(operands.self, &cursor, &key);) {
            TRY(is_common, other_has(cx, &operands, key));
            if (is_common) CHECK(collection_put(cx, result, key, key));
        }
        return value_from_collection(result);
    }
    Iterator keys;
    CHECK(other_open(cx, &operands, &keys));
    for (;;) {
        TRY(key, iterator_step(cx, &keys));
        if (value_is_hole(key)) return value_from_collection(result);
        TRY(is_common, set_has(cx, operands.self, key));
        if (is_common) CHECK(collection_put(cx, result, key, key));
    }
}

/* https://tc39.es/ecma262/#sec-set.prototype.difference */
Value set_difference(Context *cx, Args args) {
    Operands operands;
    Collection *result;
    Value key;
    CHECK(operands_from_args(cx, args, &operands));
    TRY(result, collection_copy(cx, operands.self));
    if (result->count <= operands.size) {
        for (CollectionCursor cursor = {0}; set_next(result, &cursor, &key);) {
            Maybe is_common;
            TRY(is_common, other_has(cx, &operands, key));
            if (is_common) CHECK(collection_remove(cx, result, key));
        }
        return value_from_collection(result);
    }
    Iterator keys;
    CHECK(other_open(cx, &operands, &keys));
    for (;;) {
        TRY(key, iterator_step(cx, &keys));
        if (value_is_hole(key)) return value_from_collection(result);
        CHECK(collection_remove(cx, result, key));
    }
}

/* Whether the other set gives this answer for every key of `this`. */
static Value other_always_says(Context *cx, const Operands *operands, Maybe expected) {
    Value key;
    for (CollectionCursor cursor = {0}; set_next(operands->self, &cursor, &key);) {
        Maybe answer;
        TRY(answer, other_has(cx, operands, key));
        if (answer != expected) return VALUE_FALSE;
    }
    return VALUE_TRUE;
}

/* The same the other way round. */
static Value self_always_says(Context *cx, const Operands *operands, Maybe expected) {
    Iterator keys;
    CHECK(other_open(cx, operands, &keys));
    for (;;) {
        Value key;
        Maybe answer;
        TRY(key, iterator_step(cx, &keys));
        if (value_is_hole(key)) return VALUE_TRUE;
        TRY(answer, set_has(cx, operands->self, key));
        if (answer != expected) return iterator_close(cx, &keys) ? VALUE_FALSE : VALUE_EXCEPTION;
    }
}

Value set_is_subset_of(Context *cx, Args args) {
    Operands operands;
    CHECK(operands_from_args(cx, args, &operands));
    return operands.self->count > operands.size ? VALUE_FALSE : other_always_says(cx, &operands, MAYBE_YES);
}

Value set_is_superset_of(Context *cx, Args args) {
    Operands operands;
    CHECK(operands_from_args(cx, args, &operands));
    return operands.self->count < operands.size ? VALUE_FALSE : self_always_says(cx, &operands, MAYBE_YES);
}

Value set_is_disjoint_from(Context *cx, Args args) {
    Operands operands;
    CHECK(operands_from_args(cx, args, &operands));
    return (operands.self->count <= operands.size ? other_always_says : self_always_says)(cx, &operands, MAYBE_NO);
}
