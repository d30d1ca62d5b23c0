/* worker.h: a worker with Node's event loop. The main thread is one too, and differs only in having no parent. */
#pragma once

#include "clone/clone.h"
#include "host/timers.h"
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
    const StaticLayout *global_layout;
    uint64_t start_time;
    atomic_uint live_workers; /* made and not yet ended, the main one included */
    atomic_uint last_thread_id;
} NodeProcess;

extern NodeProcess node_process;

typedef enum { ENTRY_FILE, ENTRY_SOURCE, ENTRY_URL } EntryKind;

/* It lies in `malloc` memory, and the text of `entry` follows it. */
typedef struct NodeWorker {
    Worker worker;

    /* Constant once it has started. */
    struct NodeWorker *parent; /* retained; NULL in the main worker */
    uint32_t thread_id;
    EntryKind entry_kind;
    Chars entry;
    bool is_sandboxed, has_setup, tracks_files;
    Target *target; /* NULL without --inspect */

    /* Its own. The parent reads `exit_code` and `error` once it has ended. */
    Environment *environment;
    Endpoint *parent_endpoint; /* until it starts, like `data` */
    Clone *data;               /* workerData, or if `has_setup` an object that holds it */
    Clone *error;              /* what it did not catch */
    int32_t exit_code;
    bool has_exit_code, is_exiting;
    bool awaits_entry; /* the main module's top-level await has not finished */
    bool has_process_listeners;
    bool has_custom_console; /* console's output has to go through lib/ */
    uint32_t last_job_id;
    LoopState loop;
    Link children, broadcast_ports, abandoned_ports;
    struct StandardInput *input; /* NULL until it is read */
    VEC(int) open_files;
    struct Evidence *evidence;      /* of the answer that it is working out for the file cache, or NULL */
    struct CpuProfile *cpu_profile; /* for --cpu-prof */

    /* The parent's own. */
    Link sibling;
    Root handle;
    bool keeps_parent_alive;
    size_t unread_output[STREAM_COUNT]; /* what this worker is charged for output that waits in the parent's streams */

    atomic_bool is_captured[STREAM_COUNT]; /* the parent sets these, to be sent the output */
    atomic_bool is_output_settled;         /* the parent has had its chance to set those */
    Mail online_mail, exit_mail;           /* to the parent */
    struct NodeWorker *next_by_id;         /* under the lock in threads/thread_ids.c */
} NodeWorker;

static inline NodeWorker *node_worker(const Context *cx) { return (NodeWorker *)context_worker(cx); }
static inline bool node_is_main(const Context *cx) { return node_worker(cx)->parent == NULL; }

/* ---- worker.c ---- */

/* Not yet started. Takes over `environment`, also if it fails for want of memory. */
NodeWorker *node_worker_new(NodeWorker *parent, EntryKind kind, Chars entry, Environment *environment,
                            const WorkerLimits *limits);

/* ---- loop.c ---- */

/* Runs callbacks for as long as any are ready. Returns false once the worker is to end. */
bool loop_run(Context *cx);
/* After a callback: deals with its failure, if it has failed, and runs ticks and microtasks. Fails only if the worker
 * is ending. */
MUST_USE bool loop_settle(Context *cx, bool has_succeeded);
/* After a failure: treats the exception as uncaught. Fails unless a listener has handled it. */
MUST_USE bool loop_report(Context *cx);
/* Emits 'exit' unless that has been done, and stops the worker. Returns VALUE_EXCEPTION. */
Value loop_exit(Context *cx);
void loop_track_rejection(Context *cx, Promise *promise, bool is_handled);
NativeCall loop_next_tick;

/* Makes `*holds` say whether something keeps the loop alive, and counts it. */
static inline void loop_hold(NodeWorker *node, bool *holds, bool should_hold) {
    node->loop.references += should_hold - *holds;
    *holds = should_hold;
}

/* ---- process.c ---- */

/* Costs next to nothing if there is no listener. */
MUST_USE bool process_emit(Context *cx, const char *event, Value argument);
MUST_USE bool process_warn(Context *cx, String *message);
String *process_cwd(Context *cx);

/* ---- stdio.c ---- */

bool stdio_prints_plainly(Context *cx, OutputStream stream, bool has_numbers);
Value stdio_print(Context *cx, OutputStream stream, String *text);
void stdio_close(NodeWorker *node);

/* ---- cpu_prof.c: for --cpu-prof, and without it they do nothing ---- */

/* Once, before any worker runs. Returns false, having said why, if the folder cannot be made. */
MUST_USE bool cpu_prof_init(void);
MUST_USE bool cpu_prof_begin(Context *cx);
/* Writes the worker's file, or says why it could not. */
void cpu_prof_end(NodeWorker *node);

/* ---- globals.c ---- */

const StaticLayout *globals_layout_new(bool exposes_gc);
