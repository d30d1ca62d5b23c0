#include "node/sandbox/process/values.h"

#include "builtins/json/json.h"
#include "features/messaging/cloning.h"
#include "vm/object/collection.h"

#include <math.h>

static const char WIRE[] = "internal/node/sandbox/wire", TAG[] = "$mayfly";

/* Clients parse by recursion. The first is for the fast path. */
enum { DEEPEST_PLAIN = 32, DEEPEST = 256 };
/* Node cannot hold a line of much more. */
#define LONGEST_VALUE (256 * MIB)

Value wire_read(Context *cx, JsonText text) {
    if (!text.bytes) return VALUE_UNDEFINED;
    String *string;
    Value value;
    TRY(string, string_from_utf8(cx, text.bytes, text.size));
    TRY(value, json_parse(cx, string, NULL));
    bool may_have_tags = value_is_object(value) && memmem(text.bytes, text.size, TAG, strlen(TAG));
    return may_have_tags ? library_call(cx, WIRE, "decode", ARGS(value)) : value;
}

/* The objects that have been met. Most values have only a few. */
typedef struct Met {
    uint32_t count;
    const Object *first[8];
    Collection *later;
} Met;

/* Whether this is the first time. */
static Maybe meet(Context *cx, Met *met, const Object *o) {
    for (uint32_t i = 0; i < met->count; i++) {
        if (met->first[i] == o) return MAYBE_NO;
    }
    if (met->count < COUNT_OF(met->first)) {
        met->first[met->count++] = o;
        return MAYBE_YES;
    }
    if (!met->later) met->later = collection_new(cx, KIND_SET, NULL);
    Value key = value_from_object(o);
    if (!value_is_hole(collection_get(cx, met->later, key))) return MAYBE_NO;
    return collection_put(cx, met->later, key, key) ? MAYBE_YES : MAYBE_FAILED;
}

/* Whether JSON.stringify() would keep all that cloning does, and run no script. Runs none itself. */
static Maybe is_plain(Context *cx, Met *met, Value value, unsigned depth) {
    CHECK_OR(MAYBE_FAILED, context_poll(cx));
    if (value_is_number(value)) {
        double number = value_as_number(value);
        return maybe_from_bool(isfinite(number) && !(number == 0 && signbit(number)));
    }
    if (!value_is_object(value))
        return maybe_from_bool(value_is_string(value) || value_is(value, VALUE_NULL) || value_is(value, VALUE_TRUE) ||
                               value_is(value, VALUE_FALSE));
    Object *o = value_as_object(value);
    bool is_array = object_kind(o) == KIND_ARRAY;
    if (depth == DEEPEST_PLAIN || (!is_array && object_kind(o) != KIND_OBJECT) ||
        shape_has(o->shape, SHAPE_NOT_PLAIN) ||
        o->shape->prototype != intrinsic(cx, is_array ? INTRINSIC_ARRAY_PROTOTYPE : INTRINSIC_OBJECT_PROTOTYPE))
        return MAYBE_NO;
    bool has_other_keys =
        is_array ? shape_slot_count(o->shape) != 0 || object_element_count(o) != value_as_array(value)->length
                 : object_element_count(o) != 0 || shape_find(o->shape, key_from_ascii(cx, TAG)) != SLOT_NOT_FOUND;
    if (has_other_keys) return MAYBE_NO;
    Maybe result = meet(cx, met, o);
    for (uint32_t i = 0; result == MAYBE_YES && i < (is_array ? object_element_count(o) : shape_slot_count(o->shape));
         i++)
        result = is_plain(cx, met, is_array ? o->elements[i] : o->slots[i], depth + 1);
    return result;
}

/* Not with the global structuredClone(), since a snippet may have declared a function of that name. */
static Value add_tags(Context *cx, Value value) {
    Clone *clone;
    TRY(clone, messaging_write(cx, value, VALUE_UNDEFINED));
    TRY(value, messaging_read(cx, clone));
    return library_call(cx, WIRE, "encodeClone", ARGS(value));
}

bool wire_write(Context *cx, Value value, JsonText *out) {
    Maybe is_direct;
    Value text;
    TRY_OR(false, is_direct, is_plain(cx, &(Met){0}, value, 0));
    if (is_direct == MAYBE_YES && value_is_object(value)) {
        /* Some libraries give every array a toJSON(). */
        Maybe has_hook;
        TRY_OR(false, has_hook, object_has(cx, intrinsic(cx, INTRINSIC_ARRAY_PROTOTYPE), KEY(toJSON)));
        is_direct = maybe_from_bool(has_hook == MAYBE_NO);
    }
    if (is_direct == MAYBE_NO) TRY_OR(false, value, add_tags(cx, value));
    TRY_OR(false, text, json_stringify(cx, value, VALUE_UNDEFINED, VALUE_UNDEFINED));
    if (!value_is_string(text)) return FAIL(false, throw_type_error(cx, "It has no form in JSON"));
    TRY_OR(false, out->bytes, string_to_utf8(cx, value_as_string(text), &out->size));
    if (out->size > LONGEST_VALUE) return FAIL(false, throw_range_error(cx, "It is larger than 256 MiB, as JSON"));
    size_t depth = 0;
    if (is_direct == MAYBE_NO && (!json_text_check(out->bytes, out->size, &depth).bytes || depth > DEEPEST))
        return FAIL(false, throw_range_error(cx, "It is nested more than %d deep", DEEPEST));
    return true;
}
