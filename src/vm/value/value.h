/* value.h: NaN-boxed values, property keys, and how failure is reported.
 *
 *   0000 pppp pppp ppp0   an object; the low bits 1 to 4 mark a string, symbol, BigInt or internal cell
 *   0000 0000 0000 0008+  null, undefined, the booleans and three markers that scripts never see
 *   0002 ...  to  FFFD    a double, plus 2^49
 *   FFFE 0000 iiii iiii   an int32. A whole number may also be held as a double.
 * All-zero bits are no value: the collector skips them, and nothing else may read them. */
#pragma once

#include "gc/cell.h"

#include <string.h>

typedef struct Context Context;
typedef struct Object Object;
typedef struct String String;
typedef struct Symbol Symbol;
typedef struct BigInt BigInt;
typedef struct Array Array;
typedef struct Realm Realm;
typedef struct Shape Shape;

typedef struct Value {
    uint64_t bits;
} Value;

#define VALUE_INT_TAG ((uint64_t)0xFFFE000000000000u)
#define VALUE_DOUBLE_OFFSET ((uint64_t)1 << 49)
#define VALUE_TAG_MASK (VALUE_INT_TAG | 0xF)
#define MAX_SAFE_INTEGER 9007199254740991.0
enum { TAG_OBJECT, TAG_STRING, TAG_SYMBOL, TAG_BIGINT, TAG_INTERNAL };

#define VALUE_NULL ((Value){0x8})
#define VALUE_UNDEFINED ((Value){0x9})
#define VALUE_FALSE ((Value){0xA})
#define VALUE_TRUE ((Value){0xB})
#define VALUE_HOLE ((Value){0xC})      /* a missing element, an uninitialised binding, or the end of an iteration */
#define VALUE_EXCEPTION ((Value){0xD}) /* the function failed; the Context says why */
#define VALUE_LAZY ((Value){0xE})      /* a built-in's property that has not been made yet */
#define VALUE_NAN ((Value){0x7FF8000000000000u + VALUE_DOUBLE_OFFSET})

/* The same bits: neither === nor SameValue, for numbers, strings and BigInts. */
static inline bool value_is(Value a, Value b) { return a.bits == b.bits; }
static inline bool value_is_undefined(Value v) { return value_is(v, VALUE_UNDEFINED); }
static inline bool value_is_null(Value v) { return value_is(v, VALUE_NULL); }
static inline bool value_is_nullish(Value v) { return (v.bits & ~(uint64_t)1) == VALUE_NULL.bits; }
static inline bool value_is_bool(Value v) { return (v.bits & ~(uint64_t)1) == VALUE_FALSE.bits; }
static inline bool value_is_hole(Value v) { return value_is(v, VALUE_HOLE); }
static inline bool value_is_exception(Value v) { return UNLIKELY(value_is(v, VALUE_EXCEPTION)); }
static inline bool value_is_int(Value v) { return v.bits >= VALUE_INT_TAG; }
static inline bool value_is_number(Value v) { return (v.bits & VALUE_INT_TAG) != 0; }
static inline bool value_is_cell(Value v) { return word_is_cell(v.bits); }
static inline bool value_is_object(Value v) { return (v.bits & VALUE_TAG_MASK) == TAG_OBJECT; }
static inline bool value_is_string(Value v) { return (v.bits & VALUE_TAG_MASK) == TAG_STRING; }
static inline bool value_is_symbol(Value v) { return (v.bits & VALUE_TAG_MASK) == TAG_SYMBOL; }
static inline bool value_is_bigint(Value v) { return (v.bits & VALUE_TAG_MASK) == TAG_BIGINT; }
static inline bool value_is_internal(Value v) { return (v.bits & VALUE_TAG_MASK) == TAG_INTERNAL; }

static inline int32_t value_as_int(Value v) { return (int32_t)v.bits; }
static inline bool value_as_bool(Value v) { return v.bits & 1; }
/* A number that is not held as an int. */
static inline double value_as_double(Value v) {
    uint64_t bits = v.bits - VALUE_DOUBLE_OFFSET;
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}
static inline double value_as_number(Value v) { return value_is_int(v) ? value_as_int(v) : value_as_double(v); }
static inline Cell *value_as_cell(Value v) { return word_as_cell(v.bits); }
static inline Object *value_as_object(Value v) { return (Object *)(uintptr_t)v.bits; }
static inline String *value_as_string(Value v) { return (String *)(uintptr_t)(v.bits - TAG_STRING); }
static inline Symbol *value_as_symbol(Value v) { return (Symbol *)(uintptr_t)(v.bits - TAG_SYMBOL); }
static inline BigInt *value_as_bigint(Value v) { return (BigInt *)(uintptr_t)(v.bits - TAG_BIGINT); }

static inline Value value_from_bool(bool b) { return (Value){VALUE_FALSE.bits | b}; }
static inline Value value_from_int(int32_t i) { return (Value){VALUE_INT_TAG | (uint32_t)i}; }
/* For the result of arithmetic, whose NaNs are the hardware's own. Other doubles go through value_from_number(). */
static inline Value value_from_double(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return (Value){bits + VALUE_DOUBLE_OFFSET};
}
/* Any double; an int if it is one. */
static inline Value value_from_number(double number) {
    if (number >= INT32_MIN && number <= INT32_MAX) {
        int32_t i = (int32_t)number;
        if (i == number && (i != 0 || !__builtin_signbit(number))) return value_from_int(i);
    }
    return number == number ? value_from_double(number) : VALUE_NAN;
}
static inline Value value_from_int64(int64_t i) {
    return LIKELY(i == (int32_t)i) ? value_from_int((int32_t)i) : value_from_double((double)i);
}
static inline Value value_from_object(const Object *o) { return (Value){(uintptr_t)o}; }
static inline Value value_from_string(const String *s) { return (Value){(uintptr_t)s + TAG_STRING}; }
static inline Value value_from_symbol(const Symbol *s) { return (Value){(uintptr_t)s + TAG_SYMBOL}; }
static inline Value value_from_bigint(const BigInt *b) { return (Value){(uintptr_t)b + TAG_BIGINT}; }
static inline Value value_from_internal(const Cell *c) { return (Value){(uintptr_t)c + TAG_INTERNAL}; }
static inline Value value_from_object_or_null(const Object *o) { return o ? value_from_object(o) : VALUE_NULL; }
static inline Value value_from_object_or_undefined(const Object *o) {
    return o ? value_from_object(o) : VALUE_UNDEFINED;
}

/* An array index (below 2^32 - 1), an atom that spells no array index, or a symbol. Equal keys have equal bits. */
typedef struct PropertyKey {
    uint64_t bits;
} PropertyKey;

#define KEY_NONE ((PropertyKey){0}) /* also reports failure */
#define MAX_ARRAY_INDEX (UINT32_MAX - 1)

static inline bool key_is(PropertyKey a, PropertyKey b) { return a.bits == b.bits; }
static inline bool key_is_none(PropertyKey key) { return key.bits == 0; }
static inline bool key_is_index(PropertyKey key) { return key.bits >= VALUE_INT_TAG; }
static inline bool key_is_atom(PropertyKey key) { return value_is_string((Value){key.bits}); }
static inline bool key_is_symbol(PropertyKey key) { return value_is_symbol((Value){key.bits}); }
static inline uint32_t key_as_index(PropertyKey key) { return (uint32_t)key.bits; }
static inline String *key_as_atom(PropertyKey key) { return value_as_string((Value){key.bits}); }
static inline Symbol *key_as_symbol(PropertyKey key) { return value_as_symbol((Value){key.bits}); }
static inline PropertyKey key_from_index(uint32_t index) { return (PropertyKey){VALUE_INT_TAG | index}; }
static inline PropertyKey key_from_symbol(const Symbol *s) { return (PropertyKey){value_from_symbol(s).bits}; }

/* A function that can fail says so by what it returns: VALUE_EXCEPTION, NULL, false, KEY_NONE or MAYBE_FAILED. */
typedef enum __attribute__((packed)) { MAYBE_FAILED = -1, MAYBE_NO, MAYBE_YES } Maybe;

static inline Maybe maybe_from_bool(bool b) { return b ? MAYBE_YES : MAYBE_NO; }
static inline bool failed_maybe(Maybe maybe) { return maybe == MAYBE_FAILED; }
static inline bool failed_bool(bool succeeded) { return !succeeded; }
static inline bool failed_pointer(const void *pointer) { return pointer == NULL; }

/* A comparison, an && or a ?: of bools is an int, and does not compile here. Maybe is packed so as not to match int. */
#define FAILED(result)                                  \
    UNLIKELY(_Generic((result), Value                   \
                      : value_is_exception, PropertyKey \
                      : key_is_none, Maybe              \
                      : failed_maybe, bool              \
                      : failed_bool, default            \
                      : failed_pointer)(result))

/* The specification's `?`. Each returns at once, so hold no lock or malloc block across one. */
#define CHECK_OR(failure, expression)           \
    do {                                        \
        if (FAILED(expression)) return failure; \
    } while (0)
#define TRY_OR(failure, variable, expression) CHECK_OR(failure, (variable) = (expression))
#define CHECK(expression) CHECK_OR(VALUE_EXCEPTION, expression)
#define TRY(variable, expression) TRY_OR(VALUE_EXCEPTION, variable, expression)

/* For the last call of a function that returns a Value: these pass failure on. */
static inline Value result_from_string(const String *s) { return s ? value_from_string(s) : VALUE_EXCEPTION; }
static inline Value result_from_object(const Object *o) { return o ? value_from_object(o) : VALUE_EXCEPTION; }
static inline Value result_from_array(const Array *a) { return result_from_object((const Object *)a); }
static inline Value result_from_bigint(const BigInt *b) { return b ? value_from_bigint(b) : VALUE_EXCEPTION; }
static inline Value result_from_maybe(Maybe m) { return FAILED(m) ? VALUE_EXCEPTION : value_from_bool(m == MAYBE_YES); }
static inline Value result_from_success(bool succeeded) { return succeeded ? VALUE_UNDEFINED : VALUE_EXCEPTION; }
