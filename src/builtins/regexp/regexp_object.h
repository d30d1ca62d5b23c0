/* regexp_object.h: RegExp objects, and what String's methods and the layers above need of them. */
#pragma once

#include "builtins/builtin.h"
#include "regexp/regexp.h"

/* lastIndex is always a data property in slot 0, since it cannot be deleted or reconfigured. */
typedef struct RegExpObject {
    Object object;
    String *source; /* flat, as it was given */
    Tuple *code;    /* shared by the copies of a literal, and filled when one of them first runs */
    RegExpFlags flags;
} RegExpObject;

enum {
    REGEXP_CODE_PROGRAM,       /* a Resource */
    REGEXP_CODE_NAMES,         /* a Tuple of atoms by group */
    REGEXP_CODE_LITERAL_FLAGS, /* an int, so that a literal's letters are read only once */
    REGEXP_CODE_SIZE
};

static inline RegExpObject *value_as_regexp(Value v) { return (RegExpObject *)value_as_object(v); }

/* RegExpCreate. */
RegExpObject *regexp_create(Context *cx, Value pattern, Value flags);
/* Another of the current realm, with the same pattern and flags. */
RegExpObject *regexp_copy(Context *cx, const RegExpObject *regexp);
String *regexp_flags_to_string(Context *cx, RegExpFlags flags);
/* IsRegExp. */
Maybe value_is_regexp(Context *cx, Value v);
/* Fills `code`, which is empty. */
MUST_USE bool regexp_fill_code(Context *cx, Tuple *code, String *source, RegExpFlags flags);

bool regexp_prototype_is_original(Context *cx);
/* Whether `exec`, the flags and lastIndex can all be read, and lastIndex written, with nothing for a script to see.
 * It stays true until a script runs. */
static inline bool regexp_is_pristine(Context *cx, const Object *o) {
    const Realm *realm = current_realm(cx);
    return &o->shape->cell == realm->memos[MEMO_REGEXP_SHAPE] && object_kind(o) == KIND_REGEXP &&
           value_is_int(o->slots[0]) &&
           (object_has_flag(o->shape->prototype, OBJECT_UNTOUCHED) || regexp_prototype_is_original(cx));
}

/* `this` if it is an object; otherwise a TypeError that names the method. */
Object *regexp_this_object(Context *cx, Args args);
