/* host.h: a worker with an event loop and features. The C API, the `mayfly` command and the shell each embed one, and
 * differ only in their Host. */
#pragma once

#include "host/feature.h"
#include "host/loop.h"
#include "host/modules.h"
#include "vm/exec/error.h"
#include "vm/hooks/host.h"

typedef enum { STREAM_STDOUT, STREAM_STDERR, STREAM_COUNT } OutputStream;

enum { MODULE_TABLE_SIZE = 256 };

typedef struct Host {
    const Feature *const *features; /* ends with NULL */
    bool grants_on_request;         /* a first realm starts without their globals */
    bool has_network;               /* a worker that is not sandboxed needs no grant for it */
    const char *extra_ca_file;      /* certificates to trust besides the system's, or NULL */

    /* Optional. Begins the worker's first turn, in its new realm. A failure is an uncaught exception. */
    bool (*start)(Context *cx);
    /* Asked before each round of the loop. `has_work` says whether one might find something to do at once. */
    LoopStep (*next_step)(Context *cx, bool has_work);
    /* Optional. The job queues have just run dry. */
    void (*jobs_drained)(Context *cx);
    /* An exception that nothing has caught, or with `promise`, a rejection that nothing has handled. Fails if the
     * worker is to end. */
    bool (*uncaught)(Context *cx, Value error, Promise *promise);
    /* Optional. Such a promise has been given a handler after all. */
    bool (*rejection_handled)(Context *cx, Promise *promise);

    /* What a console prints, and warnings. All are optional for a host without the features that make them. */
    bool (*print)(Context *cx, OutputStream stream, const char *bytes, size_t size);
    bool (*is_terminal)(Context *cx, OutputStream stream);
    bool (*warn)(Context *cx, String *message, const char *type);

    /* A Module, or a promise after whose fulfilment it is to be asked again. */
    Value (*find_module)(Context *cx, const ModuleQuery *query);
    HostHooks hooks; /* any that it has of its own; host_init() adds the rest */

    /* Optional, and as in WorkerClient. */
    void (*closing)(HostWorker *worker);
    void (*ended)(HostWorker *worker);
    void (*must_run)(Worker *worker);
    void (*destroy)(HostWorker *worker);

    /* Set by host_init(). */
    WorkerClient client;
    const StaticLayout *global_layout;          /* with every feature's globals */
    uint8_t module_table[MODULE_TABLE_SIZE][2]; /* for library.c: open addressing, of 1 + a feature and its module */
} Host;

struct HostWorker {
    Worker worker;
    const Host *host;
    uint64_t time_origin;   /* on clock_monotonic() */
    bool is_sandboxed;      /* constant once it has started */
    bool fork_forbids_eval; /* for `origin` */
    EventLoop loop;
    struct FeatureState *features; /* newest first */
    struct Call *call;             /* the one whose limits apply to what is running, or NULL */
    struct HostTemplate *origin;   /* what it is to be a fork of, retained until its first turn; or NULL */
    char *last_stack;              /* where it was when it ran out of memory or CPU time, or NULL */
};

static inline HostWorker *host_worker(const Context *cx) { return (HostWorker *)context_worker(cx); }
static inline const Host *host_of(const Context *cx) { return host_worker(cx)->host; }

/* Once for each host, before any worker of the process runs. */
void host_init(Host *host);
/* As worker_new(). */
HostWorker *host_worker_new(Runtime *runtime, const Host *host, size_t size, const WorkerLimits *limits);
/* WorkerClient.run, which a host that runs a worker on its own thread calls itself. */
bool host_run_turn(Worker *worker);

/* Fails with ERR_ACCESS_DENIED in a sandboxed worker. `what` completes "A sandboxed worker cannot use". */
MUST_USE bool host_check_access(Context *cx, const char *what);
/* `message` may be NULL, after a failure. */
MUST_USE bool host_warn(Context *cx, String *message, const char *type);
/* The milliseconds since the worker's time origin. */
NativeCall host_now;

/* ---- outcome.c ---- */

typedef enum {
    ENDING_EXIT, /* by its own choice, or its host's callback's */
    ENDING_TERMINATED,
    ENDING_OUT_OF_CPU,
    ENDING_OVER_CAP,
    ENDING_MEMORY_REFUSED, /* by the OS */
    ENDING_NO_STACK,       /* Task.stack_failure says why */
} Ending;

/* For a worker that is closing or has ended. */
Ending host_ending(const HostWorker *worker);
/* The newest frames, as lines of a stack trace, in `malloc` memory. NULL if there are none, or there is no memory.
 * Takes nothing from the heap, and does not poll. */
char *host_describe_stack(const Context *cx);

/* The bindings of lib/internal/core. Every host lists it. */
extern const Feature core_feature;
