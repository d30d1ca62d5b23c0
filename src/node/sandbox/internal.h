/* internal.h: what sandbox.c, runner.c and outcome.c share. Lock order: a sandbox's, a runner's, a call's. */
#pragma once

#include "host/calls.h"
#include "node/sandbox/sandbox.h"

struct Sandbox {
    atomic_size_t references;
    SandboxOptions options; /* constant */
    TaskGroup *group;
    Mutex lock;               /* guards the rest */
    TenantTemplate *template; /* NULL until it is ready, and once it is closed */
    Link runners;             /* holds a reference to each that has not ended */
    bool is_closed;
};

typedef enum { AWAITS_NOTHING_YET, AWAITS_ANSWER, AWAITS_LEFTOVERS, AWAITS_IN_VAIN } Awaited;

struct Runner {
    union {
        Tenant tenant;
        Worker worker;
    };
    Sandbox *sandbox; /* retained */
    Link sibling;     /* under the sandbox's lock */
    bool is_session;
    uint64_t memory_limit;

    /* Guards these five. Only the runner changes the first two, so it reads them without. Each run here is retained. */
    Mutex lock;
    Run *current;
    Call *call; /* the current run's */
    Link waiting;
    bool has_ended;
    const char *why_ended; /* completes "The session has ended:" */

    /* The runner's own, for the current run. */
    Root flow, value; /* the second is a hole until the source has finished */
    int32_t serial;
    Awaited awaited;            /* when it last had nothing to do */
    uint32_t references_before; /* what earlier runs have left keeping the loop alive */
    uint64_t patience_ends_at;  /* for a template: when to stop waiting for the loop to run dry; 0 at first */
    Timer patience;
};

/* ---- runner.c ---- */

/* Not yet started, with one reference. `origin` may be NULL. */
Runner *runner_new(Sandbox *sandbox, TenantTemplate *origin, const RunLimits *limits);
/* Takes over a reference to the run, which it concludes sooner or later. */
void runner_add(Runner *runner, Run *run);

/* ---- sandbox.c ---- */

/* The run has its status, and no runner has it any more. Takes over a reference. */
void run_conclude(Run *run);
void sandbox_forget_runner(Runner *runner);

/* ---- outcome.c. Each of these does nothing to a run that has its status already. ---- */

/* `frames` are lines of a stack, or NULL. */
PRINTF_LIKE(4, 5) void run_fail(Run *run, RunStatus status, const char *frames, const char *format, ...);
/* `status` is RUN_THREW or RUN_SYNTAX. `preface` goes before the error's message. It may run a script, and fails only
 * if that is stopped. */
MUST_USE bool run_fail_with_error(Context *cx, Run *run, RunStatus status, const char *preface, Value error);
/* Its call has been cut short. */
void run_fail_as_cut(Run *run, const Runner *runner);
/* Its runner is ending. */
void run_settle_as_ended(Run *run, const Runner *runner);
/* Returns false, having added what fits, if that is not all. */
MUST_USE bool run_add_output(Run *run, const char *bytes, size_t size);
void run_clear_outcome(Run *run);
