/* substitution.h: builds the result of a replace(), from the subject and each match in turn. */
#pragma once

#include "builtins/builtin.h"

/* One match. Its groups, the whole match first, are in `captures` or, if that is NULL, in `spans`. */
typedef struct Found {
    uint32_t start, end; /* a script's exec() can put the end beyond the subject */
    uint32_t count;
    const int32_t *spans;
    Array *captures; /* flat strings and undefined */
    Value groups;    /* undefined, or for a template an object */
} Found;

typedef struct Replacer {
    String *subject;
    String *template; /* NULL if there is a function */
    Value function;
    bool is_literal; /* the template has no "$" */
    bool has_match;
    uint32_t copied; /* where the part of the subject that is not yet accounted for starts */
    StringBuilder builder;
} Replacer;

/* Converts `replacement` to a string unless it is callable. */
MUST_USE bool replacer_open(Context *cx, Replacer *replacer, String *subject, Value replacement);
/* A match that starts before the end of the last is evaluated, and then left out. */
MUST_USE bool replacer_add(Context *cx, Replacer *replacer, const Found *found);
Value replacer_finish(Context *cx, Replacer *replacer);
