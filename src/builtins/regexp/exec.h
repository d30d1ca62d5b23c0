/* exec.h: running a RegExp's program, and turning spans into the values that scripts see. */
#pragma once

#include "builtins/regexp/regexp_object.h"

/* Lives on the C stack, where it keeps the program alive even if a script recompiles the RegExp. Not to be copied. */
typedef struct RegExpRun {
    Resource *program;
    Tuple *names; /* NULL without named groups */
    String *subject;
    RegExpFlags flags;
    uint32_t group_count;
    int32_t *spans; /* after a match, a start and an end for each group */
    int32_t own_registers[48];
} RegExpRun;

/* `subject` is flat. */
MUST_USE bool regexp_run_open(Context *cx, RegExpRun *run, const RegExpObject *regexp, String *subject);
/* Searches from `start`, which may be beyond the end. A match also updates RegExp.$1 and its kin. */
Maybe regexp_run_from(Context *cx, RegExpRun *run, uint64_t start);
/* Searches again after the last match, as a global loop does. */
Maybe regexp_run_next(Context *cx, RegExpRun *run);
/* RegExpBuiltinExec, up to making the result. Opens `run`. */
Maybe regexp_run_once(Context *cx, RegExpRun *run, RegExpObject *regexp, String *subject);
/* The `groups` object, or undefined. */
Value regexp_run_groups(Context *cx, const RegExpRun *run);
/* The array that exec() returns. */
Value regexp_run_result(Context *cx, const RegExpRun *run);

/* A string, or undefined. */
static inline Value regexp_run_capture(Context *cx, const RegExpRun *run, uint32_t group) {
    const int32_t *span = run->spans + 2 * group;
    return span[0] < 0 ? VALUE_UNDEFINED : result_from_string(string_slice(cx, run->subject, span[0], span[1]));
}

/* RegExpExec: an object, or null. */
Value regexp_exec(Context *cx, Object *regexp, String *subject);
/* AdvanceStringIndex. */
uint64_t regexp_advance(const String *subject, uint64_t index, bool is_unicode);

NativeCall regexp_builtin_exec, regexp_builtin_test;

/* The variants of regexp_get_static(). From 0 to 9 they are groups. */
enum { STATIC_LAST_PAREN = 10, STATIC_LEFT_CONTEXT, STATIC_RIGHT_CONTEXT, STATIC_INPUT };
NativeCall regexp_get_static, regexp_set_static;
