/* internal.h: what sandbox.c, crowd.c, runner.c and outcome.c share. Lock order: a sandbox's, a runner's, a call's,
 * the timers'. */
#pragma once

#include "host/calls.h"
#include "node/sandbox/sandbox.h"

#define MEMORY_REFUSED "The system has refused memory"

struct Sandbox {
    atomic_size_t references;
    SandboxOptions options; /* constant */
    TaskGroup *group;
    Mutex lock;               /* guards the rest */
    TenantTemplate *template; /* NULL until it is ready, and once it is closed */
    Link runners;             /* holds a reference to each that has not ended */
    bool is_closed;
    uint64_t session_count;

    /* For crowd.c. */
    Link queue;         /* runs that wait for room, oldest first. Each is retained. */
    uint64_t run_count; /* those that have been admitted, and have not finished */
    bool is_admitting;  /* a thread is starting runs from the queue */
    uint64_t promised;  /* the most memory that the runners could take */
    size_t undelivered; /* what the outcomes of finished runs take */
    Timer watch;        /* measures the runners' memory, while that might exceed the total */
    bool is_watching;
};

typedef enum { AWAITS_NOTHING_YET, AWAITS_ANSWER, AWAITS_LEFTOVERS, AWAITS_IN_VAIN } Awaited;

struct Runner {
    union {
        Tenant tenant;
        Worker worker;
    };
    Sandbox *sandbox;         /* retained */
    Link sibling;             /* under the sandbox's lock */
    bool is_session, is_open; /* the second: a session that has not been closed. Under the sandbox's lock. */
    uint64_t memory_limit;
    atomic_bool is_evicted; /* it has been terminated to keep the sandbox within its total memory */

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
/* Returns true if the run had not begun. The caller then has it back, with that reference. */
MUST_USE bool runner_abort(Runner *runner, Run *run);

/* ---- sandbox.c ---- */

/* The run has its status, and no runner has it any more. Takes over a reference. */
void run_conclude(Run *run);
void sandbox_forget_runner(Runner *runner);
/* Gives it a runner of its own. Takes over a reference. */
void run_begin_stage(Run *run, RunStage stage);

/* ---- crowd.c ---- */

void crowd_init(Sandbox *sandbox);
/* Once it has no runner and no run. */
void crowd_free(Sandbox *sandbox);
/* Takes over a reference to the run, and begins it now or when there is room. */
void crowd_enqueue(Run *run);
/* Begins the runs that there is room for, or once the sandbox is closed, all. The caller has a reference to it. */
void crowd_admit(Sandbox *sandbox);
/* Before its driver is told. Follow it with crowd_admit(). */
void crowd_note_finished(Run *run);
/* With the sandbox's lock held. */
void crowd_add_runner(Runner *runner);
void crowd_remove_runner(Runner *runner);

/* ---- outcome.c. Each of these does nothing to a run that has its status already. ---- */

/* `frames` are lines of a stack, or NULL. */
PRINTF_LIKE(4, 5) void run_fail(Run *run, RunStatus status, const char *frames, const char *format, ...);
/* `status` is RUN_THREW or RUN_SYNTAX. `preface` goes before the error's message. It may run a script, and fails only
 * if that is stopped. */
MUST_USE bool run_fail_with_error(Context *cx, Run *run, RunStatus status, const char *preface, Value error);
void run_fail_as_aborted(Run *run, const char *frames);
/* Its call has been cut short. */
void run_fail_as_cut(Run *run, const Runner *runner);
/* Its runner is ending. */
void run_settle_as_ended(Run *run, const Runner *runner);
/* Returns false, having added what fits, if that is not all. The runner is charged for the output until it lets go. */
MUST_USE bool run_add_output(Context *cx, Run *run, const char *bytes, size_t size);
void run_clear_outcome(Run *run);
