/* methods.h: what the keyed collections share. A native that serves several has their CellKind as its variant. */
#pragma once

#include "builtins/builtin.h"
#include "vm/object/collection.h"

/* As args_this_kind(), with the usual case inline. */
static inline Object *this_of_kind(Context *cx, Args args, CellKind kind) {
    return LIKELY(value_is_kind(args_this(args), kind)) ? value_as_object(args_this(args))
                                                        : args_this_kind(cx, args, kind);
}
static inline Collection *this_collection(Context *cx, Args args, CellKind kind) {
    return (Collection *)this_of_kind(cx, args, kind);
}

/* CanonicalizeKeyedCollectionKey. */
static inline Value canonical_key(Value v) {
    return value_is_number(v) && value_as_number(v) == 0 ? value_from_int(0) : v;
}

/* The rest of a constructor: gives all that `iterable` yields to the `set` or `add` of a new collection of any of the
 * four kinds, and returns the collection. */
Value collection_fill(Context *cx, Object *target, Value iterable);

NativeCall collection_has;

/* set_algebra.c */
NativeCall set_union, set_intersection, set_difference, set_symmetric_difference, set_is_subset_of, set_is_superset_of,
    set_is_disjoint_from;
