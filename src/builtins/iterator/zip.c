/* zip.c: Iterator.zip and Iterator.zipKeyed. https://tc39.es/proposal-joint-iteration/
 *
 * The helper's variant is the ZipMode, its list the padding, and its argument the list of keys or undefined. */
#include "builtins/iterator/helper.h"

typedef enum { ZIP_SHORTEST, ZIP_LONGEST, ZIP_STRICT } ZipMode;

static uint32_t zipped_count(const Array *zipped) { return zipped->length / 3; }
/* Stays put once the list is complete. Stepping and closing store no reference in it. */
static Iterator *zipped_at(Array *zipped, uint32_t index) { return (Iterator *)zipped->object.elements + index; }

bool iterators_close_all(Context *cx, Array *zipped, bool succeeded) {
    for (uint32_t i = zipped_count(zipped); i > 0; i--) {
        Iterator *iterator = zipped_at(zipped, i - 1);
        succeeded = succeeded ? iterator_close(cx, iterator) : FAIL(false, iterator_abort(cx, iterator));
    }
    return succeeded;
}

static Value zip_end(Context *cx, IteratorHelper *helper, bool succeeded) {
    return iterators_close_all(cx, helper->zipped, succeeded) ? VALUE_HOLE : VALUE_EXCEPTION;
}

/* In strict mode, once iterator `ended` is done: whether all the others are too. */
static bool check_same_length(Context *cx, Array *zipped, uint32_t ended) {
    Maybe differs = maybe_from_bool(ended > 0);
    for (uint32_t i = 1; !differs && i < zipped_count(zipped); i++)
        TRY_OR(false, differs, iterator_skip(cx, zipped_at(zipped, i)));
    return !differs || FAIL(false, throw_type_error(cx, "Iterators have different lengths in strict mode"));
}

static Value keyed_result(Context *cx, const Array *keys, const Array *values) {
    Object *result = object_new_with_prototype(cx, NULL);
    for (uint32_t i = 0; i < keys->length; i++) {
        PropertyKey key;
        TRY(key, value_to_key(cx, array_at(keys, i)));
        CHECK(object_add(cx, result, key, array_at(values, i), ATTR_ALL));
    }
    return value_from_object(result);
}

/* IteratorZip: https://tc39.es/proposal-joint-iteration/#sec-IteratorZip */
static Value zip_step(Context *cx, IteratorHelper *helper) {
    Array *values;
    TRY(values, array_new(cx, zipped_count(helper->zipped)));
    bool has_any = false;
    for (uint32_t i = 0; i < zipped_count(helper->zipped); i++) {
        Iterator *iterator = zipped_at(helper->zipped, i);
        Value value = value_as_bool(iterator->done) ? VALUE_HOLE : iterator_step(cx, iterator);
        if (FAILED(value)) return zip_end(cx, helper, false);
        if (value_is_hole(value) && helper->variant != ZIP_LONGEST)
            return zip_end(cx, helper, helper->variant == ZIP_SHORTEST || check_same_length(cx, helper->zipped, i));
        has_any |= !value_is_hole(value);
        if (value_is_hole(value)) value = i < helper->list->length ? array_at(helper->list, i) : VALUE_UNDEFINED;
        CHECK(array_push(cx, values, value));
    }
    if (!has_any) return VALUE_HOLE;
    return value_is_undefined(helper->argument) ? value_from_array(values)
                                                : keyed_result(cx, value_as_array(helper->argument), values);
}

static bool read_mode(Context *cx, Value mode, IteratorHelper *helper) {
    static const char *const names[] = {"shortest", "longest", "strict"};
    if (value_is_undefined(mode)) return true;
    for (; value_is_string(mode) && helper->variant < (int)COUNT_OF(names); helper->variant++) {
        CHECK_OR(false, string_flatten(cx, value_as_string(mode)));
        if (string_equals_ascii(value_as_string(mode), names[helper->variant])) return true;
    }
    return FAIL(false, throw_type_error(cx, "%Q is not a valid mode", mode));
}

/* The steps that both start with. */
static IteratorHelper *zip_new(Context *cx, Args args, Value *padding) {
    if (!value_is_object(args_get(args, 0)))
        return FAIL(NULL, throw_type_error(cx, "Iterator.%s called on non-object", args_callee(args)->spec->name));
    IteratorHelper *helper = helper_new(cx, zip_step);
    STORE(cx, helper, zipped, array_new(cx, 0));
    STORE(cx, helper, list, array_new(cx, 0));
    Value options = args_get(args, 1), mode;
    *padding = VALUE_UNDEFINED;
    if (value_is_undefined(options)) return helper;
    if (!value_is_object(options)) return FAIL(NULL, throw_type_error(cx, "Options must be an object: %V", options));
    TRY_OR(NULL, mode, value_get(cx, options, key_from_ascii(cx, "mode")));
    CHECK_OR(NULL, read_mode(cx, mode, helper));
    if (helper->variant == ZIP_LONGEST) TRY_OR(NULL, *padding, value_get(cx, options, key_from_ascii(cx, "padding")));
    if (value_is_undefined(*padding) || value_is_object(*padding)) return helper;
    return FAIL(NULL, throw_type_error(cx, "Padding must be an object: %V", *padding));
}

static bool zip_add(Context *cx, IteratorHelper *helper, Value iterable) {
    if (!value_is_object(iterable)) return FAIL(false, throw_type_error(cx, "%V is not an object", iterable));
    Iterator iterator;
    Array *zipped = helper->zipped;
    return iterator_open_flattenable(cx, iterable, &iterator) && array_grow(cx, zipped, 3) &&
           array_push(cx, zipped, iterator.object) && array_push(cx, zipped, iterator.next) &&
           array_push(cx, zipped, iterator.done);
}

static bool read_padding(Context *cx, IteratorHelper *helper, Value padding) {
    Iterator iterator;
    CHECK_OR(false, iterator_open(cx, padding, &iterator));
    while (helper->list->length < zipped_count(helper->zipped)) {
        Value value;
        TRY_OR(false, value, iterator_step(cx, &iterator));
        if (value_is_hole(value)) return true;
        CHECK_OR(false, array_push(cx, helper->list, value));
    }
    return iterator_close(cx, &iterator);
}

Value iterator_zip(Context *cx, Args args) {
    IteratorHelper *helper;
    Value padding;
    Iterator input;
    TRY(helper, zip_new(cx, args, &padding));
    CHECK(iterator_open(cx, args.values[0], &input));
    for (;;) {
        Value iterable = iterator_step(cx, &input);
        if (value_is_hole(iterable)) break;
        if (!FAILED(iterable) && zip_add(cx, helper, iterable)) continue;
        zip_end(cx, helper, false);
        return iterator_abort(cx, &input);
    }
    if (!value_is_undefined(padding) && !read_padding(cx, helper, padding)) return zip_end(cx, helper, false);
    return value_from_object(&helper->object);
}

static bool read_keyed(Context *cx, IteratorHelper *helper, Object *iterables, Value padding) {
    Array *all, *keys = array_new(cx, 0);
    PropertyKey key;
    Value value;
    STORE(cx, helper, argument, value_from_array(keys));
    TRY_OR(false, all, object_own_keys(cx, iterables, KEYS_ALL));
    for (uint32_t i = 0; i < all->length; i++) {
        Descriptor own;
        Maybe found;
        CHECK_OR(false, context_poll(cx));
        TRY_OR(false, key, value_to_key(cx, array_at(all, i)));
        TRY_OR(false, found, object_get_own(cx, iterables, key, &own));
        if (!found || !own.enumerable) continue;
        TRY_OR(false, value, object_get(cx, iterables, key));
        if (value_is_undefined(value)) continue;
        CHECK_OR(false, array_push(cx, keys, array_at(all, i)));
        CHECK_OR(false, zip_add(cx, helper, value));
    }
    for (uint32_t i = 0; !value_is_undefined(padding) && i < keys->length; i++) {
        TRY_OR(false, key, value_to_key(cx, array_at(keys, i)));
        TRY_OR(false, value, value_get(cx, padding, key));
        CHECK_OR(false, array_push(cx, helper->list, value));
    }
    return true;
}

Value iterator_zip_keyed(Context *cx, Args args) {
    IteratorHelper *helper;
    Value padding;
    TRY(helper, zip_new(cx, args, &padding));
    return read_keyed(cx, helper, value_as_object(args.values[0]), padding) ? value_from_object(&helper->object)
                                                                            : zip_end(cx, helper, false);
}
