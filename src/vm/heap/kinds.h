/* kinds.h: every kind of heap cell, and how the collector finds its references.
 *
 * A cell's references (Values or cell pointers, which may be 0) come first, straight after its Cell or Object header,
 * and plain data after them. The table gives their number. A kind that needs more than that has a case in trace.c. */
#pragma once

#include "vm/value/value.h"

/* clang-format off */
#define LEAF_KINDS(X)                                                                                       \
    X(STRING)        /* holds its own text */                                                               \
    X(BYTES)         /* text that strings share, or any other plain data */                                 \
    X(BIGINT)                                                                                               \
    X(VECTOR)        /* traced by its one owner */                                                          \
    X(RESOURCE)

/* name, references */
#define INTERNAL_KINDS(X)                                                                                   \
    X(LINKED_STRING, 0) X(SYMBOL, 3) X(SHAPE, 0) X(PROPERTY_TABLE, 0) X(TRANSITION_TABLE, 0) X(ACCESSOR, 2) \
    X(ENV, 0) X(SOURCE, 6) X(SCRIPT, 0) X(SCRIPT_DATA, 0) X(REALM, 0) X(MODULE, 0) X(IMPORT_BINDING, 1)     \
    X(JOB, 7) X(JOB_QUEUE, 2) X(FOR_IN, 3) X(DISPOSER, 2)                                                   \
    X(DEBUG_LIST, 0) /* traced by the debugger */                                                           \
    X(TUPLE, 0)      /* Cell.count references */

/* name, references, class name. Those from ARRAY to HOST_EXOTIC have internal methods of their own. */
#define OBJECT_KINDS(X)                                                                                     \
    X(OBJECT, 0, "Object")                                                                                  \
    X(FUNCTION, 4, "Function") X(NATIVE_FUNCTION, 0, "Function") X(BOUND_FUNCTION, 3, "Function")           \
    X(ARRAY, 0, "Array")                                                                                    \
    X(PROXY, 2, "Proxy")                                                                                    \
    X(TYPED_ARRAY, 1, "TypedArray")                                                                         \
    X(STRING_OBJECT, 1, "String")                                                                           \
    X(MAPPED_ARGUMENTS, 2, "Arguments")                                                                     \
    X(MODULE_NAMESPACE, 2, "Module")                                                                        \
    X(HOST_EXOTIC, 2, "Object")                                                                             \
    X(ARGUMENTS, 0, "Arguments")                                                                            \
    X(BOOLEAN_OBJECT, 1, "Boolean") X(NUMBER_OBJECT, 1, "Number")                                           \
    X(SYMBOL_OBJECT, 1, "Symbol") X(BIGINT_OBJECT, 1, "BigInt")                                             \
    X(ERROR, 0, "Error")                                                                                    \
    X(PROMISE, 2, "Promise")                                                                                \
    X(GENERATOR, 0, "Generator") X(ASYNC_GENERATOR, 0, "AsyncGenerator") X(ASYNC_CALL, 0, "Object")         \
    X(ASYNC_FROM_SYNC_ITERATOR, 2, "Object")                                                                \
    X(WRAPPER, 2, "Object") X(INSTANCE, 0, "Object")                                                        \
                                                                                                            \
    X(DATE, 0, "Date")                                                                                      \
    X(REGEXP, 2, "RegExp")                                                                                  \
    X(REGEXP_STRING_ITERATOR, 2, "RegExp String Iterator")                                                  \
    X(STRING_ITERATOR, 1, "String Iterator")                                                                \
    X(RAW_JSON, 0, "Object")                                                                                \
                                                                                                            \
    X(ARRAY_BUFFER, 0, "ArrayBuffer") X(SHARED_ARRAY_BUFFER, 0, "SharedArrayBuffer")                        \
    X(DATA_VIEW, 1, "DataView")                                                                             \
    X(ARRAY_ITERATOR, 1, "Array Iterator")                                                                  \
                                                                                                            \
    X(MAP, 3, "Map") X(SET, 3, "Set")                                                                       \
    X(MAP_ITERATOR, 1, "Map Iterator") X(SET_ITERATOR, 1, "Set Iterator")                                   \
    X(WEAK_MAP, 0, "WeakMap") X(WEAK_SET, 0, "WeakSet")                                                     \
    X(WEAK_REF, 0, "WeakRef") X(FINALIZATION_REGISTRY, 0, "FinalizationRegistry")                           \
                                                                                                            \
    X(DEBUGGER, 18, "Debugger") X(DEBUG_MEMORY, 3, "Debugger.Memory") X(DEBUG_FRAME, 5, "Debugger.Frame")   \
    X(DEBUG_OBJECT, 3, "Debugger.Object") X(DEBUG_ENVIRONMENT, 2, "Debugger.Environment")                   \
    X(DEBUG_SCRIPT, 2, "Debugger.Script") X(DEBUG_SOURCE, 3, "Debugger.Source")                             \
    X(DEBUG_ARGUMENTS, 1, "Arguments")                                                                      \
                                                                                                            \
    X(ITERATOR_HELPER, 9, "Iterator Helper") X(WRAPPED_ITERATOR, 2, "Iterator")                             \
    X(DISPOSABLE_STACK, 1, "DisposableStack") X(ASYNC_DISPOSABLE_STACK, 1, "AsyncDisposableStack")

#define KIND_OF_LEAF(name) KIND_##name,
#define KIND_OF_INTERNAL(name, references) KIND_##name,
#define KIND_OF_OBJECT(name, references, class_name) KIND_##name,
typedef enum {
    LEAF_KINDS(KIND_OF_LEAF)
    INTERNAL_KINDS(KIND_OF_INTERNAL)
    OBJECT_KINDS(KIND_OF_OBJECT)
    KIND_COUNT,
    KIND_FIRST_TRACED = KIND_LINKED_STRING,
} CellKind;
/* clang-format on */

static inline bool kind_is_exotic(CellKind kind) { return kind >= KIND_ARRAY && kind <= KIND_HOST_EXOTIC; }
const char *kind_name(CellKind kind);
const char *kind_class_name(CellKind kind);
