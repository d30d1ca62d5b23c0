/* types.h: sets of JavaScript types, for what has been seen and for what is known. */
#pragma once

#include "vm/object/object.h"

typedef enum __attribute__((packed)) {
    TYPE_NONE = 0,
    TYPE_INT = 1 << 0, /* known: held as one. Seen: has the value of one, however it is held. */
    TYPE_DOUBLE = 1 << 1,
    TYPE_STRING = 1 << 2,
    TYPE_SYMBOL = 1 << 3,
    TYPE_BIGINT = 1 << 4,
    TYPE_UNDEFINED = 1 << 5,
    TYPE_NULL = 1 << 6,
    TYPE_BOOLEAN = 1 << 7,
    TYPE_HOLE = 1 << 8,
    TYPE_INTERNAL = 1 << 9, /* a cell that no script sees */
    TYPE_ARRAY = 1 << 10,
    TYPE_TYPED_ARRAY = 1 << 11,
    TYPE_FUNCTION = 1 << 12, /* one that has a script */
    TYPE_OTHER_CALLABLE = 1 << 13,
    TYPE_OTHER_OBJECT = 1 << 14,

    TYPE_NUMBER = TYPE_INT | TYPE_DOUBLE,
    TYPE_NULLISH = TYPE_UNDEFINED | TYPE_NULL,
    TYPE_ODDBALL = TYPE_NULLISH | TYPE_BOOLEAN,
    TYPE_PRIMITIVE = TYPE_NUMBER | TYPE_STRING | TYPE_SYMBOL | TYPE_BIGINT | TYPE_ODDBALL,
    TYPE_CALLABLE = TYPE_FUNCTION | TYPE_OTHER_CALLABLE,
    TYPE_UNCALLABLE = TYPE_ARRAY | TYPE_TYPED_ARRAY | TYPE_OTHER_OBJECT,
    TYPE_OBJECT = TYPE_CALLABLE | TYPE_UNCALLABLE,
    TYPE_CELL = TYPE_OBJECT | TYPE_STRING | TYPE_SYMBOL | TYPE_BIGINT | TYPE_INTERNAL,
    TYPE_VALUE = TYPE_PRIMITIVE | TYPE_OBJECT,
    TYPE_ANY = TYPE_VALUE | TYPE_HOLE | TYPE_INTERNAL,
} TypeSet;

static inline bool types_within(TypeSet types, TypeSet bound) { return (types & ~bound) == 0; }
/* The same, but false for an empty set: for what has been seen. */
static inline bool types_only(TypeSet types, TypeSet bound) { return types != TYPE_NONE && types_within(types, bound); }

static inline TypeSet type_held_by(Value v) {
    if (value_is_number(v)) return value_is_int(v) ? TYPE_INT : TYPE_DOUBLE;
    if (value_is_object(v)) {
        const Object *o = value_as_object(v);
        if (object_has_flag(o, OBJECT_CALLABLE))
            return object_kind(o) == KIND_FUNCTION ? TYPE_FUNCTION : TYPE_OTHER_CALLABLE;
        if (object_kind(o) == KIND_ARRAY) return TYPE_ARRAY;
        return object_kind(o) == KIND_TYPED_ARRAY ? TYPE_TYPED_ARRAY : TYPE_OTHER_OBJECT;
    }
    if (value_is_string(v)) return TYPE_STRING;
    if (value_is_cell(v)) return value_is_symbol(v) ? TYPE_SYMBOL : value_is_bigint(v) ? TYPE_BIGINT : TYPE_INTERNAL;
    if (value_is_bool(v)) return TYPE_BOOLEAN;
    return value_is_undefined(v) ? TYPE_UNDEFINED : value_is_null(v) ? TYPE_NULL : TYPE_HOLE;
}
