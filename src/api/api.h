/* api.h: what the files that implement mayfly.h share. */
#pragma once

#include "mayfly.h"

#include "base/float_mode.h"
#include "clone/clone.h"
#include "host/calls.h"
#include "host/library.h"
#include "vm/exec/script.h"

struct mf_runtime {
    Runtime *runtime;
    Mutex lock; /* guards the rest, and each result's `is_complete`; never held across a callback */
    Cond changed;
    Link workers; /* that have not ended */
    size_t worker_count;
    Link results;
    unsigned epoch; /* fork_epoch() when it was made */
    int fd;         /* an eventfd that is set while there are results; -1 until it is asked for */
};

struct mf_code {
    atomic_size_t references;
    Unit *unit;
    char name[];
};

/* A piece of work, which becomes its own outcome. */
struct mf_result {
    Mail mail;
    Link link; /* on its worker's `running` or `settled`, and then perhaps on the runtime's `results` */
    mf_runtime *runtime;
    const Worker *worker; /* until it is complete */
    Root ticket;          /* while it waits for a promise: the cell through which the reaction finds it */
    mf_task *task;
    void *argument; /* of `task` */
    mf_code *code;
    mf_done *done;
    void *data;
    struct LimitedCall *limits; /* or NULL */
    mf_form form;
    bool is_awaited; /* a thread is blocked until `is_complete` */
    bool is_complete;

    mf_status status;
    double number;
    size_t size;
    const char *text, *error_name, *error_message, *error_stack;
    mf_message *message;
    char *strings; /* holds those that are not constants */
    char source[]; /* for an eval: the text, and then the name */
};

typedef enum {
    PLACE_BUSY = 1 << 0,     /* a host thread is running it, or has ended it */
    PLACE_CARRIERS = 1 << 1, /* it has been started, or will be when that thread is done */
} Place;

typedef struct Borrower Borrower;

/* What a worker keeps of its mf_worker_options. */
#define KEPT_OPTIONS(X) \
    X(data)             \
    X(on_exit)          \
    X(on_uncaught) X(resolve_module) X(load_module) X(init_import_meta) X(on_output) X(on_message) X(forbids_eval)
#define KEPT_FIELD(name) __typeof__((mf_worker_options){0}.name)(name);
typedef struct KeptOptions {
    KEPT_OPTIONS(KEPT_FIELD)
} KeptOptions;

struct mf_worker {
    union {
        HostWorker base;
        Worker worker;
    };
    mf_runtime *runtime;
    Link link;
    KeptOptions options;
    unsigned epoch;    /* its runtime's */
    atomic_uint place; /* a set of Place */
    atomic_bool is_finishing;
    bool is_hosted;  /* a host thread is running it; the worker's alone */
    mf_result *exit; /* complete once it has ended */

    /* The worker's alone. */
    mf_result *hosted; /* what a host thread is still waiting for */
    Link running, settled;
    size_t deferred_count;
    Borrower *borrower; /* the innermost callback that is under way */
};

/* The host may have changed the floating-point mode since it last called. */
static inline Context *context_of(mf_context *cx) {
    float_mode_reset();
    return (Context *)cx;
}
static inline mf_context *public_context(Context *cx) { return (mf_context *)cx; }
static inline mf_worker *api_worker(const Context *cx) { return (mf_worker *)context_worker(cx); }
static inline Value value_of(mf_value v) { return (Value){v.opaque}; }
static inline mf_value public_value(Value v) { return (mf_value){v.bits}; }

/* Whether nothing is pending, so that a call may go ahead. */
static inline bool api_ready(const Context *cx) { return cx->unwind == UNWIND_NONE; }
/* Checks that, and that `v` is a value of this worker. */
Value api_accept(Context *cx, mf_value v);
Object *api_accept_object(Context *cx, mf_value v);

static inline bool api_accept_all(Context *cx, size_t count, const mf_value *values) {
    for (size_t i = 0; i < count; i++) CHECK_OR(false, api_accept(cx, values[i]));
    return api_ready(cx);
}

/* Opens a function whose first parameter is `context`: declares `cx`, and returns `failure` unless the call may go
 * ahead with the values that follow. */
#define API_BEGIN(failure, ...)                       \
    Context *cx = context_of(context);                \
    const mf_value api_values[] = {{0}, __VA_ARGS__}; \
    if (!api_accept_all(cx, COUNT_OF(api_values) - 1, api_values + 1)) return failure

PropertyKey api_key(Context *cx, const char *name);

/* Calls a task of the host's, and checks what it gives. */
Value api_call_task(Context *cx, mf_task *task, void *data);

/* Whether this is a child of fork() that lacks the runtime's threads. Nothing of the runtime's may be touched then. */
bool runtime_is_inherited(const mf_runtime *runtime);

bool worker_is_inherited(const mf_worker *worker);

/* Copies a struct that starts with its size, between versions that may differ. `from` may be NULL. Reading returns
 * false, with errno set, if the size was left out, or a field that this version lacks is set: either could be a limit.
 */
MUST_USE bool sized_read(void *to, size_t to_size, const void *from);
void sized_write(void *to, const void *from, size_t from_size);

/* With `extra` bytes of `source`. */
mf_result *result_new(mf_runtime *runtime, size_t extra);
void result_set_status(mf_result *result, mf_status status, const char *text);
/* Records `value`, or the pending exception. Fails if the worker is ending. */
MUST_USE bool result_capture(Context *cx, mf_result *result, Value value);
/* `text` is a constant, and `stack` may be NULL. */
void result_set_stopped(mf_result *result, mf_status status, const char *text, const char *stack);
/* Records why the worker has ended. */
void result_set_ended(mf_result *result, const Worker *worker);
mf_result *result_copy(const mf_result *result);
/* Hands it to whoever is waiting for it. */
void result_complete(mf_result *result);
void result_wait(const mf_result *result);

/* Takes over `clone`. */
mf_message *message_from_clone(Context *cx, Clone *clone, bool has_transfers);

/* ---- worker.c ---- */

/* mf_worker_new(), for a fork of `origin` unless that is NULL. */
mf_worker *api_worker_new(mf_runtime *runtime, const mf_worker_options *given, struct HostTemplate *origin);
/* The carriers run the worker from now on. */
void worker_hand_to_carriers(mf_worker *worker);
/* worker_post(), and then that. */
bool worker_post_to_carriers(mf_worker *worker, Mail *mail);
/* Ends a worker that no thread is running, if it is due to end and was never started. */
void worker_end_if_due(mf_worker *worker);
/* The first returns once the request is complete, or if it has a `done`, no sooner than the worker has it. */
void worker_run_request(mf_worker *worker, mf_result *request);
bool worker_post_request(mf_worker *worker, mf_result *request);

/* ---- turn.c ---- */

Mail *request_mail(mf_result *request);
/* For a request that is running: it is complete once the job queues are dry. */
void request_settle(mf_worker *worker, mf_result *request);

/* ---- limits.c ---- */

/* Gives `request` the limits in `options`, and returns the result that answers for it, to whoever `request` would have
 * gone. Returns NULL, having freed `request`, if memory or a thread is refused. */
mf_result *limits_apply(mf_worker *worker, mf_result *request, const mf_request *options);
/* As it begins: enters its flow. Returns false if it has been cut short already. */
bool limits_begin(Context *cx, mf_result *request);
void limits_note_settled(mf_result *request);
/* Whether it has limits, and has been cut short. */
bool limits_have_cut(const mf_result *request);

/* ---- The C API as a Host ---- */

extern Host api_host;
extern const Feature api_process_feature, api_messages_feature;
/* Any thread, before a runtime is made. */
void api_host_init(void);
bool turn_start(Context *cx);
LoopStep turn_next_step(Context *cx, bool has_work);
void turn_complete_settled(Context *cx);
bool turn_report_uncaught(Context *cx, Value error, Promise *promise);
/* Completes the work that an ending worker still has. */
void turn_drop_work(HostWorker *base);
void worker_ended(HostWorker *base);
bool output_print(Context *cx, OutputStream stream, const char *bytes, size_t size);
bool output_warn(Context *cx, String *message, const char *type);
Value worker_find_module(Context *cx, const ModuleQuery *query);
bool worker_init_import_meta(Context *cx, Module *module, Object *meta);
/* The current realm gets the host's messages from now on. */
void messages_direct_here(Context *cx);
