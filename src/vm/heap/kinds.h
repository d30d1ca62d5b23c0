/* kinds.h: every kind of heap cell, and the struct of each that holds references. layouts.h says where they are. */
#pragma once

#include "vm/value/value.h"

/* clang-format off */
#define LEAF_KINDS(X)                                                                                       \
    X(STRING)        /* holds its own text */                                                               \
    X(BYTES)         /* text that strings share, or any other plain data */                                 \
    X(BIGINT)                                                                                               \
    X(VECTOR)        /* traced by its one owner */                                                          \
    X(RESOURCE)

/* name, struct */
#define INTERNAL_KINDS(X)                                                                                   \
    X(LINKED_STRING, String)                                                                                \
    X(SYMBOL, Symbol)                                                                                       \
    X(SHAPE, Shape)                                                                                         \
    X(PROPERTY_TABLE, PropertyTable)                                                                        \
    X(TRANSITION_TABLE, TransitionTable)                                                                    \
    X(ACCESSOR, Accessor)                                                                                   \
    X(ENV, Env)                                                                                             \
    X(SOURCE, Source)                                                                                       \
    X(SCRIPT, Script)                                                                                       \
    X(SCRIPT_DATA, ScriptData)                                                                              \
    X(LINK_TABLE, LinkTable)                                                                                \
    X(REALM, Realm)                                                                                         \
    X(MODULE, Module)                                                                                       \
    X(IMPORT_BINDING, ImportBinding)                                                                        \
    X(JOB, Job)                                                                                             \
    X(JOB_QUEUE, JobQueue)                                                                                  \
    X(FOR_IN, ForIn)                                                                                        \
    X(DISPOSER, Disposer)                                                                                   \
    X(DEBUG_LIST, WeakList)                                                                                 \
    X(TUPLE, Tuple)

/* name, struct, class name. Those from ARRAY to HOST_EXOTIC have internal methods of their own. */
#define OBJECT_KINDS(X)                                                                                     \
    X(OBJECT, Object, "Object")                                                                             \
    X(FUNCTION, Function, "Function")                                                                       \
    X(NATIVE_FUNCTION, NativeFunction, "Function")                                                          \
    X(BOUND_FUNCTION, BoundFunction, "Function")                                                            \
    X(ARRAY, Array, "Array")                                                                                \
    X(PROXY, Proxy, "Proxy")                                                                                \
    X(TYPED_ARRAY, BufferView, "TypedArray")                                                                \
    X(STRING_OBJECT, PrimitiveObject, "String")                                                             \
    X(MAPPED_ARGUMENTS, MappedArguments, "Arguments")                                                       \
    X(MODULE_NAMESPACE, Namespace, "Module")                                                                \
    X(HOST_EXOTIC, HostExotic, "Object")                                                                    \
    X(ARGUMENTS, Object, "Arguments")                                                                       \
    X(BOOLEAN_OBJECT, PrimitiveObject, "Boolean")                                                           \
    X(NUMBER_OBJECT, PrimitiveObject, "Number")                                                             \
    X(SYMBOL_OBJECT, PrimitiveObject, "Symbol")                                                             \
    X(BIGINT_OBJECT, PrimitiveObject, "BigInt")                                                             \
    X(ERROR, Object, "Error")                                                                               \
    X(PROMISE, Promise, "Promise")                                                                          \
    X(GENERATOR, Coroutine, "Generator")                                                                    \
    X(ASYNC_GENERATOR, Coroutine, "AsyncGenerator")                                                         \
    X(ASYNC_CALL, Coroutine, "Object")                                                                      \
    X(ASYNC_FROM_SYNC_ITERATOR, AsyncFromSyncIterator, "Object")                                            \
    X(WRAPPER, Wrapper, "Object")                                                                           \
    X(INSTANCE, Instance, "Object")                                                                         \
    X(DATE, DateObject, "Date")                                                                             \
    X(REGEXP, RegExpObject, "RegExp")                                                                       \
    X(REGEXP_STRING_ITERATOR, RegExpStringIterator, "RegExp String Iterator")                               \
    X(STRING_ITERATOR, StringIterator, "String Iterator")                                                   \
    X(RAW_JSON, Object, "Object")                                                                           \
    X(ARRAY_BUFFER, ArrayBuffer, "ArrayBuffer")                                                             \
    X(SHARED_ARRAY_BUFFER, ArrayBuffer, "SharedArrayBuffer")                                                \
    X(DATA_VIEW, BufferView, "DataView")                                                                    \
    X(ARRAY_ITERATOR, ArrayIterator, "Array Iterator")                                                      \
    X(MAP, Collection, "Map")                                                                               \
    X(SET, Collection, "Set")                                                                               \
    X(MAP_ITERATOR, CollectionIterator, "Map Iterator")                                                     \
    X(SET_ITERATOR, CollectionIterator, "Set Iterator")                                                     \
    X(WEAK_MAP, WeakTable, "WeakMap")                                                                       \
    X(WEAK_SET, WeakTable, "WeakSet")                                                                       \
    X(WEAK_REF, WeakRef, "WeakRef")                                                                         \
    X(FINALIZATION_REGISTRY, Registry, "FinalizationRegistry")                                              \
    X(DEBUGGER, Debugger, "Debugger")                                                                       \
    X(DEBUG_MEMORY, DebugMemory, "Debugger.Memory")                                                         \
    X(DEBUG_FRAME, DebugFrame, "Debugger.Frame")                                                            \
    X(DEBUG_OBJECT, DebugObject, "Debugger.Object")                                                         \
    X(DEBUG_ENVIRONMENT, DebugEnvironment, "Debugger.Environment")                                          \
    X(DEBUG_SCRIPT, DebugScript, "Debugger.Script")                                                         \
    X(DEBUG_SOURCE, DebugSource, "Debugger.Source")                                                         \
    X(DEBUG_ARGUMENTS, DebugArguments, "Arguments")                                                         \
    X(ITERATOR_HELPER, IteratorHelper, "Iterator Helper")                                                   \
    X(WRAPPED_ITERATOR, WrappedIterator, "Iterator")                                                        \
    X(DISPOSABLE_STACK, DisposableStack, "DisposableStack")                                                 \
    X(ASYNC_DISPOSABLE_STACK, DisposableStack, "AsyncDisposableStack")

#define KIND_OF_LEAF(name) KIND_##name,
#define KIND_OF_INTERNAL(name, Struct) KIND_##name,
#define KIND_OF_OBJECT(name, Struct, class_name) KIND_##name,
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
