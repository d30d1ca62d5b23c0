/* worker.h: a worker with Node's event loop. The main thread is one too, and so is a tenant (tenant/tenant.h). */
#pragma once

#include "clone/clone.h"
#include "features/fetch/policy.h"
#include "node/host.h"
#include "node/node.h"
#include "vm/exec/promise.h"
#include "vm/worker/worker.h"

typedef struct Environment Environment;
typedef struct Endpoint Endpoint;
typedef struct Target Target;

/* What all workers share. All but the atomics are constant once the main worker has started. */
typedef struct NodeProcess {
    NodeOptions options;
    Runtime *runtime;
    uint64_t start_time;
    atomic_uint live_workers; /* made and not yet ended, the main one included */
    atomic_uint last_thread_id;
} NodeProcess;

extern NodeProcess node_process;

typedef enum { ENTRY_FILE, ENTRY_SOURCE, ENTRY_URL } EntryKind;

/* The worker's own. Its parent reads `code` and `error` once it has ended. */
typedef struct ExitState {
    Clone *error; /* what it did not catch */
    int32_t code;
    bool has_code;
    bool is_under_way; /* 'exit' has been emitted */
    bool awaits_entry; /* the main module's top-level await has not finished */
} ExitState;

/* What a parent gives a child to start with. The child takes over the first three as it starts. */
typedef struct Birthright {
    Endpoint *parent_endpoint;
    Clone *data;            /* workerData, or if `has_setup` an object that holds it */
    NetworkPolicy *network; /* NULL if it was given none */
    Chars entry;
    EntryKind entry_kind;
    bool has_setup, has_own_flags, tracks_files;
    bool asks_parent; /* to answer its requests */
} Birthright;

/* A parent's own record of a child. */
typedef struct Custody {
    Link sibling;
    Root handle;
    bool keeps_parent_alive;
    size_t unread_output[STREAM_COUNT]; /* what the child is charged for output that waits in the parent's streams */
    Mail online_mail, exit_mail;
} Custody;

/* The parent sets the first two. No lost wake-ups: the child sets `awaits_reader` and then reads `backlog`, and the
 * parent lowers `backlog` and then takes `awaits_reader`. */
typedef struct Capture {
    atomic_bool is_on[STREAM_COUNT];     /* it is to be sent the output */
    atomic_bool is_settled;              /* it has had its chance to ask for that */
    atomic_size_t backlog[STREAM_COUNT]; /* the charge for its own output, from when that is sent until it is read */
    atomic_bool awaits_reader;
} Capture;

/* It lies in `malloc` memory, and the text of its entry follows it. */
typedef struct NodeWorker {
    union {
        HostWorker base;
        Worker worker;
    };
    struct NodeWorker *parent; /* retained; NULL in the main worker and in a tenant */
    uint32_t thread_id;
    bool is_main;
    bool has_process_listeners;
    struct NodeWorker *next_by_id; /* under the lock in threads/thread_ids.c */
    Birthright birth;
    Custody custody;
    Capture capture;
    ExitState exit;
    Link children;
    Environment *environment;
    struct FileView *files;         /* retained; all that a tenant's loader can see. NULL in any other worker. */
    Target *target;                 /* NULL without --inspect */
    struct Evidence *evidence;      /* of the answer that it is working out for the file cache, or NULL */
    struct CpuProfile *cpu_profile; /* for --cpu-prof */
} NodeWorker;

static inline NodeWorker *node_worker(const Context *cx) { return (NodeWorker *)context_worker(cx); }
static inline bool node_is_main(const Context *cx) { return node_worker(cx)->is_main; }

/* ---- worker.c ---- */

/* Not yet started. Takes over `environment`, also if it fails for want of memory. */
NodeWorker *node_worker_new(NodeWorker *parent, EntryKind kind, Chars entry, Environment *environment,
                            const WorkerLimits *limits);

/* What tenants have in common with the others. The first is as above, but leaves out the parent, the main worker's
 * table of children and the inspector. The last is for Host.ended. */
NodeWorker *node_worker_alloc(const Host *host, size_t size, Chars entry, Environment *environment,
                              const WorkerLimits *limits);
const Host *node_host(void);
void node_worker_note_end(NodeWorker *node);

/* ---- exit.c: the callbacks of its Host that decide when it ends ---- */

LoopStep exit_next_step(Context *cx, bool has_work);
bool exit_on_uncaught(Context *cx, Value error, Promise *promise);
/* Emits 'exit' unless that has been done, and stops the worker. Returns VALUE_EXCEPTION. */
Value exit_now(Context *cx);

/* ---- process.c ---- */

/* Costs next to nothing if there is no listener. */
MUST_USE bool process_emit(Context *cx, const char *event, Value argument);
MUST_USE bool process_warn(Context *cx, String *message, const char *type);
String *process_cwd(Context *cx);

/* ---- signals.c: watchSignal(number, isWanted) and kill(pid, number) ---- */

NativeCall signals_watch, signals_send;

/* ---- identity.c. The variant of identity_memory() says whether to take off what is in use. ---- */

enum { ID_USER, ID_EFFECTIVE_USER, ID_GROUP, ID_EFFECTIVE_GROUP }; /* the variants of identity_get() */
NativeCall identity_get, identity_groups, identity_umask, identity_usage, identity_memory;

/* ---- stdio.c ---- */

bool stdio_print(Context *cx, OutputStream stream, const char *bytes, size_t size);
bool stdio_is_terminal(Context *cx, OutputStream stream);

/* ---- cpu_prof.c: for --cpu-prof, and without it they do nothing ---- */

/* Once, before any worker runs. Returns false, having said why, if the folder cannot be made. */
MUST_USE bool cpu_prof_init(void);
MUST_USE bool cpu_prof_begin(Context *cx);
/* Writes the worker's file, or says why it could not. */
void cpu_prof_end(NodeWorker *node);
/* Once every worker has ended: if that was for a signal, lets it kill the process. */
void cpu_prof_raise_signal(void);

/* ---- globals.c ---- */

extern const Feature gc_feature;
