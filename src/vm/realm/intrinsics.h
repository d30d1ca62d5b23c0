/* intrinsics.h: the list of a realm's built-in objects. Each is made on first use from the IntrinsicSpec named here,
 * which src/builtins defines. A function that two properties share is an intrinsic too. */
#pragma once

#include "vm/value/value.h"

/* clang-format off */
/* A constructor and its prototype: INTRINSIC_ID from name_constructor_spec, INTRINSIC_ID_PROTOTYPE from name_prototype_spec. */
#define INTRINSIC_CLASS(X, ID, name) X(ID, name##_constructor) X(ID##_PROTOTYPE, name##_prototype)

#define INTRINSICS(X)                                                                                                \
    X(GLOBAL, global) /* only its table: the properties that every global object starts with */                      \
    INTRINSIC_CLASS(X, OBJECT, object) INTRINSIC_CLASS(X, FUNCTION, function)                                        \
    INTRINSIC_CLASS(X, BOOLEAN, boolean) INTRINSIC_CLASS(X, NUMBER, number) INTRINSIC_CLASS(X, SYMBOL, symbol)       \
    INTRINSIC_CLASS(X, BIGINT, bigint) INTRINSIC_CLASS(X, PROMISE, promise)                                          \
    X(MATH, math) X(REFLECT, reflect) X(PROXY, proxy_constructor)                                                    \
    X(EVAL, eval) X(PARSE_INT, parse_int) X(PARSE_FLOAT, parse_float) X(THROW_TYPE_ERROR, throw_type_error)          \
                                                                                                                     \
    INTRINSIC_CLASS(X, ERROR, error) INTRINSIC_CLASS(X, EVAL_ERROR, eval_error)                                      \
    INTRINSIC_CLASS(X, RANGE_ERROR, range_error) INTRINSIC_CLASS(X, REFERENCE_ERROR, reference_error)                \
    INTRINSIC_CLASS(X, SYNTAX_ERROR, syntax_error) INTRINSIC_CLASS(X, TYPE_ERROR, type_error)                        \
    INTRINSIC_CLASS(X, URI_ERROR, uri_error) INTRINSIC_CLASS(X, AGGREGATE_ERROR, aggregate_error)                    \
    INTRINSIC_CLASS(X, SUPPRESSED_ERROR, suppressed_error) X(CALL_SITE_PROTOTYPE, call_site_prototype)               \
                                                                                                                     \
    INTRINSIC_CLASS(X, GENERATOR_FUNCTION, generator_function) X(GENERATOR_PROTOTYPE, generator_prototype)           \
    INTRINSIC_CLASS(X, ASYNC_FUNCTION, async_function)                                                               \
    INTRINSIC_CLASS(X, ASYNC_GENERATOR_FUNCTION, async_generator_function)                                           \
    X(ASYNC_GENERATOR_PROTOTYPE, async_generator_prototype) X(ASYNC_ITERATOR_PROTOTYPE, async_iterator_prototype)    \
    X(ASYNC_FROM_SYNC_ITERATOR_PROTOTYPE, async_from_sync_iterator_prototype)                                        \
                                                                                                                     \
    INTRINSIC_CLASS(X, ITERATOR, iterator) X(ITERATOR_HELPER_PROTOTYPE, iterator_helper_prototype)                   \
    X(WRAPPED_ITERATOR_PROTOTYPE, wrapped_iterator_prototype)                                                        \
    INTRINSIC_CLASS(X, DISPOSABLE_STACK, disposable_stack) X(STACK_DISPOSE, stack_dispose)                           \
    INTRINSIC_CLASS(X, ASYNC_DISPOSABLE_STACK, async_disposable_stack) X(STACK_DISPOSE_ASYNC, stack_dispose_async)   \
                                                                                                                     \
    INTRINSIC_CLASS(X, STRING, string) X(STRING_ITERATOR_PROTOTYPE, string_iterator_prototype)                       \
    X(STRING_TRIM_START, string_trim_start) X(STRING_TRIM_END, string_trim_end)                                      \
    INTRINSIC_CLASS(X, REGEXP, regexp) X(REGEXP_STRING_ITERATOR_PROTOTYPE, regexp_string_iterator_prototype)         \
    INTRINSIC_CLASS(X, DATE, date) X(DATE_TO_UTC_STRING, date_to_utc_string) X(JSON, json)                           \
    X(DECODE_URI, decode_uri) X(DECODE_URI_COMPONENT, decode_uri_component) X(ENCODE_URI, encode_uri)                \
    X(ENCODE_URI_COMPONENT, encode_uri_component) X(ESCAPE, escape) X(UNESCAPE, unescape)                            \
                                                                                                                     \
    INTRINSIC_CLASS(X, ARRAY, array) X(ARRAY_ITERATOR_PROTOTYPE, array_iterator_prototype)                           \
    X(ARRAY_VALUES, array_values) X(ARRAY_TO_STRING, array_to_string) X(ARRAY_UNSCOPABLES, array_unscopables)        \
                                                                                                                     \
    INTRINSIC_CLASS(X, MAP, map) X(MAP_ITERATOR_PROTOTYPE, map_iterator_prototype) X(MAP_ENTRIES, map_entries)       \
    INTRINSIC_CLASS(X, SET, set) X(SET_ITERATOR_PROTOTYPE, set_iterator_prototype) X(SET_VALUES, set_values)         \
    INTRINSIC_CLASS(X, WEAK_MAP, weak_map) INTRINSIC_CLASS(X, WEAK_SET, weak_set)                                    \
    INTRINSIC_CLASS(X, WEAK_REF, weak_ref) INTRINSIC_CLASS(X, FINALIZATION_REGISTRY, finalization_registry)          \
                                                                                                                     \
    INTRINSIC_CLASS(X, ARRAY_BUFFER, array_buffer) INTRINSIC_CLASS(X, SHARED_ARRAY_BUFFER, shared_array_buffer)      \
    INTRINSIC_CLASS(X, DATA_VIEW, data_view) X(ATOMICS, atomics)                                                     \
    INTRINSIC_CLASS(X, TYPED_ARRAY, typed_array) X(TYPED_ARRAY_VALUES, typed_array_values)                           \
    /* In the order of ElementType. */                                                                               \
    INTRINSIC_CLASS(X, INT8_ARRAY, int8_array) INTRINSIC_CLASS(X, UINT8_ARRAY, uint8_array)                          \
    INTRINSIC_CLASS(X, UINT8_CLAMPED_ARRAY, uint8_clamped_array) INTRINSIC_CLASS(X, INT16_ARRAY, int16_array)        \
    INTRINSIC_CLASS(X, UINT16_ARRAY, uint16_array) INTRINSIC_CLASS(X, INT32_ARRAY, int32_array)                      \
    INTRINSIC_CLASS(X, UINT32_ARRAY, uint32_array) INTRINSIC_CLASS(X, FLOAT16_ARRAY, float16_array)                  \
    INTRINSIC_CLASS(X, FLOAT32_ARRAY, float32_array) INTRINSIC_CLASS(X, FLOAT64_ARRAY, float64_array)                \
    INTRINSIC_CLASS(X, BIGINT64_ARRAY, bigint64_array) INTRINSIC_CLASS(X, BIGUINT64_ARRAY, biguint64_array)

#define INTRINSIC_ID(ID, name) INTRINSIC_##ID,
typedef enum {
    INTRINSIC_USUAL, /* as a parent: Function.prototype for a function, and otherwise Object.prototype */
    INTRINSIC_NULL,  /* as a parent: none */
    INTRINSICS(INTRINSIC_ID)
    INTRINSIC_COUNT,
} IntrinsicId;

typedef struct IntrinsicSpec IntrinsicSpec;
#define INTRINSIC_DECLARATION(ID, name) extern const IntrinsicSpec name##_spec;
INTRINSICS(INTRINSIC_DECLARATION)
/* clang-format on */
