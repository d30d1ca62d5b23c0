/* options.h: what a source text is to be read as, and how reading or compiling it can fail. */
#pragma once

#include "base/chars.h"

typedef enum {
    UNIT_SCRIPT,
    UNIT_MODULE,
    UNIT_GLOBAL_EVAL, /* an indirect eval: its free names are globals */
    UNIT_DIRECT_EVAL, /* its free names and pseudo-variables go through FIND_NAME */
    /* For the Function constructors: the source is one whole function, sync or async, generator or not, whose name
     * binds nothing. It is the root. */
    UNIT_FUNCTION,
    /* For CommonJS and vm.compileFunction: the source is the body of an unnamed function, which is the root. */
    UNIT_FUNCTION_BODY,
} UnitKind;

/* What the place of a direct eval allows. CALL_EVAL carries these bits. */
typedef enum {
    EVAL_STRICT = 1 << 0,
    EVAL_NEW_TARGET = 1 << 1,
    EVAL_SUPER_PROPERTY = 1 << 2,
    EVAL_SUPER_CALL = 1 << 3,
    EVAL_NO_ARGUMENTS = 1 << 4, /* in a field initializer or a static block */
} EvalContext;

typedef struct CompileOptions {
    UnitKind kind;
    EvalContext eval_context;
    /* UNIT_DIRECT_EVAL: the private names in scope, with their #. UNIT_FUNCTION_BODY: the parameters. */
    const Chars *names;
    uint32_t name_count;
    /* UNIT_FUNCTION: the offset of the parenthesis that must close the parameters. */
    uint32_t parameters_end;
    bool has_dynamic_scope; /* free names go through FIND_NAME, as in a direct eval */
    /* UNIT_SCRIPT, for a REPL: its top level may await. If it does, its root is async, and running it gives a promise
     * for its completion value. */
    bool allows_await;
    /* UNIT_SCRIPT, for a sandbox: its top level may return, `export` is ignored, and import declarations are passed
     * over, to be run beforehand (snippet.h). */
    bool is_snippet;
} CompileOptions;

typedef enum {
    COMPILE_SYNTAX_ERROR,
    COMPILE_TOO_DEEP,  /* the machine stack would overflow */
    COMPILE_TOO_LARGE, /* more registers, slots or scopes than an operand can name; `message` says which */
    COMPILE_NO_MEMORY,
    COMPILE_STOPPED, /* a poll said so */
} CompileFailure;

typedef struct CompileError {
    CompileFailure failure;
    uint32_t start, end; /* offsets */
    char message[256];   /* UTF-8 */
} CompileError;
