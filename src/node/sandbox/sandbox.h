/* sandbox.h: running snippets in forks of a template. `mayfly:sandbox` (binding.c) and `mayfly sandbox` (process/) are
 * each a driver of this, and differ only in how values and tool calls travel.
 *
 * A Runner is a tenant that runs snippets one after another: just one, or a session's. Any thread may call these. */
#pragma once

#include "node/sandbox/options.h"
#include "node/tenant/tenant.h"

typedef struct Sandbox Sandbox;
typedef struct Runner Runner;
typedef struct Run Run;

/* clang-format off */
#define RUN_FAILURES(X) /* with the `code` that the host sees */ \
    X(THREW, "threw") X(SYNTAX, "syntax") X(MEMORY, "memory") X(CPU, "cpu") X(TIMEOUT, "timeout") \
    X(OUTPUT, "output") X(DENIED, "denied") X(ABORTED, "aborted") X(CLOSED, "closed")
#define RUN_FAILURE_ENUM(name, code) RUN_##name,
typedef enum { RUN_PENDING, RUN_SUCCEEDED, RUN_FAILURES(RUN_FAILURE_ENUM) } RunStatus;
/* clang-format on */

typedef enum { ERROR_NAME, ERROR_MESSAGE, ERROR_STACK, ERROR_CODE, ERROR_PART_COUNT } ErrorPart;

/* UTF-8, with a NUL after it, and perhaps in it. */
typedef struct ErrorText {
    const char *bytes;
    size_t size;
} ErrorText;

typedef struct RunDriver {
    /* These three are called on the runner, within the run's limits. */
    bool (*open)(Context *cx, Run *run, String **source, Value *input);
    bool (*take_value)(Context *cx, Run *run, Value value); /* not called if the value is undefined */
    Value (*call_tool)(Context *cx, Run *run, String *name, Array *arguments);
    /* Once, on any thread, perhaps before the call that started the run has returned. Must not block. The driver calls
     * run_note_delivered() when the outcome has reached the host, or never will. */
    void (*finish)(Run *run);
    /* Frees it, once its last reference has gone. */
    void (*destroy)(Run *run);
} RunDriver;

/* Making a sandbox ready is a run too, which goes through the first three. */
typedef enum { STAGE_LOAD_MODULES, STAGE_NO_MODULES, STAGE_SETUP, STAGE_SNIPPET } RunStage;

/* Embed it first. */
struct Run {
    const RunDriver *driver;
    atomic_uint references;
    Sandbox *sandbox; /* retained */
    RunLimits limits; /* the sandbox's, which the driver may change before it starts the run */

    /* The outcome. It is the runner's until `finish`. */
    RunStatus status;
    VEC(char) output;
    size_t value_size;                 /* of the copy that `take_value` has made, which it sets */
    ErrorText error[ERROR_PART_COUNT]; /* see run_error_part() */
    bool has_numeric_code;             /* the ERROR_CODE part spells a number */

    RunStage stage;
    bool has_setup;
    atomic_bool is_aborted;
    Runner *runner;           /* retained; set under the sandbox's lock */
    Link link;                /* among the runner's that are waiting, under its lock */
    Link place;               /* in the sandbox's queue, under its lock */
    bool is_admitted;         /* it counts towards limits.runs */
    size_t undelivered;       /* its part of the sandbox's */
    TenantTemplate *template; /* what the latest stage has made */
};

/* ---- sandbox.c ---- */

/* Takes over the options, whose packages have been found. `group` is for its runners; with NULL it has one of its own.
 * Gives one reference, or NULL if memory runs out. */
Sandbox *sandbox_new(SandboxOptions *options, TaskGroup *group);
/* Ends every run and session, now and from now on. */
void sandbox_close(Sandbox *sandbox);
void sandbox_release(Sandbox *sandbox);

/* `run` is zeroed. Gives the caller one reference. */
void run_init(Run *run, const RunDriver *driver, Sandbox *sandbox);
Run *run_retain(Run *run);
void run_release(Run *run);

/* Once, first. Loads the modules; with `has_setup`, runs the driver's source; and makes the template. */
void sandbox_prepare(Run *run, bool has_setup);
/* After that has succeeded: runs a snippet in a fork of its own once there is room, or after the others of a session.
 */
void sandbox_run(Run *run, Runner *session);
/* For a run that sandbox_run() has been given. Does nothing if it is over. */
void run_abort(Run *run);

/* Frees its output, and lets other runs have the memory. */
void run_note_delivered(Run *run);

/* One reference. If it gives NULL, the other two say why. */
Runner *sandbox_session_new(Sandbox *sandbox, RunStatus *status, Problem *problem);
/* Ends its runs, now and from now on. It counts towards limits.sessions until then. */
void sandbox_session_close(Runner *session);
void sandbox_session_release(Runner *session);

/* ---- outcome.c: for a run that has failed ---- */

const char *run_failure_code(RunStatus status);
/* Only an ERROR_CODE can be absent, and then has NULL for its bytes. */
ErrorText run_error_part(const Run *run, ErrorPart part);
