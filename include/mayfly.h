/* mayfly.h: the C API of Mayfly, an embeddable JavaScript engine for very many small workers.
 *
 * Threads. A function that takes an mf_context may be called only from the callback that was given that context. Every
 * other function may be called from any thread, unless its comment says otherwise. A callback with a context runs on
 * its worker's own stack, and may move to another OS thread inside any call that takes the context: hold no lock, and
 * keep no address of a thread-local such as errno, across one (or pin the worker). It may use 100 KiB of stack.
 *
 * Values. An mf_value in a local variable or an argument of such a callback stays alive by itself. To keep one anywhere
 * else, use an mf_handle or a wrapper's trace callback. A value belongs to one worker; another refuses it with a
 * TypeError.
 *
 * Failure. A function that takes a context fails by returning mf_failure(), NULL or false. An exception is then
 * pending, or the worker is ending. Until mf_catch() takes the exception, every such function fails at once, so a run
 * of calls needs only its last result checked. A callback passes a failure on by returning mf_failure().
 *
 * The process. Callbacks run in the default floating-point mode, and a change that one makes to it is undone. They may
 * wait inside a C++ `catch` block, but must let no exception out. After fork(), a runtime that had started no thread
 * works in the child too; any other gives MF_MISUSE there, and the child must make a new one.
 *
 * Text is UTF-8. A constructor returns NULL when memory runs out; a NULL runtime, worker or result is accepted wherever
 * one is taken, and reported as MF_OUT_OF_MEMORY. */
#ifndef MAYFLY_H
#define MAYFLY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MF_API __attribute__((visibility("default")))

/* Begins the initializer of a struct that may grow: {MF_SIZED(mf_worker_options), .memory_cap = 1 << 20}. A field that
 * is left 0 has its default. A struct without it is refused, as is one that sets a field of a later version than the
 * library's: a constructor then returns NULL, with errno set to EINVAL. */
#define MF_SIZED(type) .size = sizeof(type)

typedef struct mf_runtime mf_runtime; /* threads, memory pools and compiled code, shared by its workers */
typedef struct mf_worker mf_worker;   /* a heap, a job queue and limits */
typedef struct mf_context mf_context; /* a worker, as its own callbacks see it */
typedef struct mf_result mf_result;   /* an outcome, as plain C data */
typedef struct mf_code mf_code;
typedef struct mf_handle mf_handle;
typedef struct mf_realm mf_realm;
typedef struct mf_tracer mf_tracer;
typedef struct mf_waker mf_waker;
typedef struct mf_deferred mf_deferred;
typedef struct mf_message mf_message;
typedef struct mf_inspector mf_inspector;
typedef struct mf_group mf_group;
typedef struct mf_canceller mf_canceller;
typedef struct mf_template mf_template;

typedef struct mf_value {
    uint64_t opaque;
} mf_value;

/* No script can catch, or forge, any but the first two. */
typedef enum mf_status {
    MF_OK,
    MF_THREW,
    MF_STALLED,       /* it gave a promise that nothing is left to settle */
    MF_OUT_OF_MEMORY, /* the worker went over its cap, or the OS refused; it has ended */
    MF_OUT_OF_CPU,    /* the worker spent its budget, and has ended */
    MF_TERMINATED,    /* the worker has ended, for some other reason, first */
    MF_MISUSE,
    /* One call has been cut short, and its worker goes on: see mf_request. */
    MF_CALL_OUT_OF_CPU,
    MF_CALL_TIMED_OUT,
    MF_CALL_CANCELLED
} mf_status;

/* Runs on a worker, in its first realm. If it returns a promise, the result is what that settles with. */
typedef mf_value mf_task(mf_context *cx, void *data);
/* Owns `result`. Runs on one of the runtime's threads, perhaps with a small stack, so it must be brief and not block.
 */
typedef void mf_done(mf_result *result);

MF_API const char *mf_version(void);
MF_API const char *mf_status_name(mf_status status);

/* ---- Runtimes ---- */

typedef struct mf_runtime_options {
    size_t size;
    unsigned carriers; /* OS threads that run workers; by default one for each CPU that the process may use */
    unsigned helpers;  /* at most this many threads for mf_run_blocking(); by default 64 */
} mf_runtime_options;

/* In bytes, but for the counts. */
typedef struct mf_runtime_usage {
    size_t size;
    size_t heap_reserved, heap_committed, heap_in_use;
    size_t stack_reserved, stack_committed, stack_in_use;
    size_t workers;        /* that have not ended */
    uint64_t compilations; /* texts that were not found already compiled */
} mf_runtime_usage;

/* Starts no thread until one is needed. Those that run callbacks inherit the signal mask of the host's thread whose
 * call led to them. Opens /dev/null as any standard stream that is closed. `options` may be NULL. */
MF_API mf_runtime *mf_runtime_new(const mf_runtime_options *options);
/* Terminates its workers, and waits for them and for blocking calls. Not from a callback, nor while another thread uses
 * the runtime. Afterwards its workers, handles, wakers, deferreds, messages, code, groups, templates and results
 * may only be freed. */
MF_API void mf_runtime_free(mf_runtime *runtime);
/* Fills as much of `usage` as its `size` covers. */
MF_API void mf_runtime_get_usage(mf_runtime *runtime, mf_runtime_usage *usage);
/* A descriptor that is readable while mf_runtime_next_result() has a result, or -1 with errno set. Do not read or close
 * it. */
MF_API int mf_runtime_fd(mf_runtime *runtime);
/* The oldest result of a post that had no callback, or NULL. Does not wait. */
MF_API mf_result *mf_runtime_next_result(mf_runtime *runtime);

/* ---- Results. The strings last as long as the result, and are never NULL. ---- */

MF_API mf_status mf_result_status(const mf_result *result);
/* The value as a string; for an error, "Name: message"; for any other failure, its cause. If the string would not fit
 * the worker's cap, a note in square brackets says so in its place. */
MF_API const char *mf_result_text(const mf_result *result);
/* The size of that text, which may hold NULs. */
MF_API size_t mf_result_size(const mf_result *result);
/* The value if it was a number, and otherwise NaN. */
MF_API double mf_result_number(const mf_result *result);
/* Of a thrown Error; otherwise "". */
MF_API const char *mf_result_error_name(const mf_result *result);
MF_API const char *mf_result_error_message(const mf_result *result);
/* Also where the script was, if it was running when it ran out of memory or CPU time or its call was cut short. */
MF_API const char *mf_result_error_stack(const mf_result *result);
/* For MF_AS_MESSAGE: what the call gave or threw, which the caller then owns. Otherwise, and a second time, NULL. */
MF_API mf_message *mf_result_take_message(mf_result *result);
/* The `data` of the post, or, for a worker's exit or uncaught error, of its options. */
MF_API void *mf_result_data(const mf_result *result);
MF_API void mf_result_free(mf_result *result);

/* ---- Code ---- */

/* Compiles a script once, for any number of workers. Not from a callback. On failure returns NULL and, unless `error`
 * is NULL, sets it to a result that the caller frees. */
MF_API mf_code *mf_compile(mf_runtime *runtime, const char *text, size_t size, const char *name, mf_result **error);
/* Workers that use it keep what they need. */
MF_API void mf_code_free(mf_code *code);

/* ---- Workers. A new one has the language and nothing else. ---- */

typedef enum mf_stream { MF_STDOUT = 1, MF_STDERR = 2 } mf_stream;

typedef struct mf_worker_options {
    size_t size;
    /* In bytes: cells, buffers, declared external memory and code. By default half the memory of the machine, or of the
     * process's control group; SIZE_MAX for none. */
    size_t memory_cap;
    uint64_t cpu_budget_ms; /* for its whole life; waiting does not count */
    size_t stack_size;      /* by default 2 MiB */
    bool pinned;            /* once on the carriers, it stays on one OS thread */
    void *data;             /* for mf_worker_data(), and the callbacks below */
    /* Gets mf_worker_wait()'s result when the worker has ended. */
    mf_done *on_exit;
    /* Gets each exception that no result reports, such as an unhandled rejection. Without this, one ends the worker. */
    mf_done *on_uncaught;
    /* For modules. The first returns the name, as a string, that `specifier` has when `referrer` imports it; by default
     * that is the specifier itself. The second is called once for each name, `type` attribute and realm. It returns
     * source text, an object whose properties are the exports, or a promise of either. */
    mf_value (*resolve_module)(mf_context *cx, const char *specifier, const char *referrer, void *data);
    mf_value (*load_module)(mf_context *cx, const char *name, void *data);
    /* For mf_grant(). Both run on the worker, and must be brief and not block. The first gets what the console prints,
     * which by default goes to stdout and stderr. The second owns what a script has passed to postMessage(). */
    void (*on_output)(mf_stream stream, const char *text, size_t size, void *data);
    void (*on_message)(mf_message *message, void *data);
    /* Adds to a module's `import.meta`, whose `url` is its name, when that is first used. */
    bool (*init_import_meta)(mf_context *cx, mf_value meta, const char *name, void *data);
    mf_group *group;   /* shares its CPU time with that group's other workers; by default it has a share of its own */
    bool forbids_eval; /* eval() and the Function constructors throw an EvalError */
    bool forbids_waiting; /* Atomics.wait() throws a TypeError */
    bool jitless;         /* it runs no machine code made from scripts, and has no say in what others run */
    /* The defaults of Date and Intl. The first is a language tag, such as "de-CH", and by default "en-US". The second
     * is a name from the system's tzdata, such as "Europe/Zurich", or an offset such as "+05:30", and by default the
     * process's zone. mf_worker_new() copies both, and returns NULL if one is not valid. */
    const char *locale, *time_zone;
} mf_worker_options;

typedef struct mf_worker_usage {
    size_t size;
    size_t heap_in_use, heap_held, external; /* bytes */
    uint64_t cpu_ns;
    uint64_t collections;
} mf_worker_usage;

/* When the carriers are all busy, a group gets as much CPU time as one worker that is in none, however many it has. */
MF_API mf_group *mf_group_new(mf_runtime *runtime);
/* Its workers stay in it. */
MF_API void mf_group_free(mf_group *group);

/* `options` may be NULL. */
MF_API mf_worker *mf_worker_new(mf_runtime *runtime, const mf_worker_options *options);
/* Terminates it, without waiting for it to end. */
MF_API void mf_worker_free(mf_worker *worker);

/* Each waits for the outcome, which the caller frees. Until something has been posted to the worker, they run it on the
 * calling thread, and a call that overlaps another gives MF_MISUSE. Not from a callback. */
MF_API mf_result *mf_worker_run(mf_worker *worker, mf_task *task, void *data);
MF_API mf_result *mf_worker_eval(mf_worker *worker, const char *text, const char *name);

/* Each queues work for the carriers, and returns at once; false means that memory ran out, and nothing will be called.
 * Otherwise exactly one result goes to `done` or, if that is NULL, to mf_runtime_next_result(), even if the worker ends
 * first. Work from one thread starts in order. A later post may settle an earlier one's promise, so one that never
 * settles gives no result until mf_worker_finish() (MF_STALLED), the worker's end, or an mf_request's timeout. */
MF_API bool mf_worker_post(mf_worker *worker, mf_task *task, mf_done *done, void *data);
MF_API bool mf_worker_post_eval(mf_worker *worker, const char *text, const char *name, mf_done *done, void *data);
MF_API bool mf_worker_post_code(mf_worker *worker, mf_code *code, mf_done *done, void *data);

typedef enum mf_form {
    MF_AS_TEXT, /* as String() gives it */
    /* The bytes of an ArrayBuffer or a view, and JSON for anything else but a thrown Error, in mf_result_text(). */
    MF_AS_BYTES,
    MF_AS_MESSAGE /* a structured clone, for mf_result_take_message(); the text is only that of what was thrown */
} mf_form;

/* One call, in full. Its limits cover the jobs, timers and ports that it starts, for as long as those last. Once it
 * passes one, or is cancelled, it is cut short: what it is running unwinds, with no script's `catch` or `finally` run,
 * and the rest is dropped. The result says which, unless it has been given already. The worker goes on, though its
 * scripts' own data may be half changed. Only the worker's own cap and budget end it. */
typedef struct mf_request {
    size_t size;
    /* Exactly one of these three. */
    mf_task *task;
    const char *text;
    mf_code *code;
    const char *name; /* of `text` */
    void *data;       /* for `task`, and mf_result_data() */
    mf_done *done;    /* for mf_worker_submit() */
    mf_form form;     /* of the value that it gives or throws */
    uint64_t cpu_limit_ms;
    uint64_t timeout_ms; /* from now, however long it waits for its turn */
    mf_canceller *canceller;
} mf_request;

/* As mf_worker_run() and mf_worker_post(). A request that is not understood gives MF_MISUSE, or false with errno set to
 * EINVAL. A task that is cut short before it has begun is never called. */
MF_API mf_result *mf_worker_call(mf_worker *worker, const mf_request *request);
MF_API bool mf_worker_submit(mf_worker *worker, const mf_request *request);

/* Cancels every call that has been or will be made with it. */
MF_API mf_canceller *mf_canceller_new(void);
/* Returns at once, and never allocates. */
MF_API void mf_canceller_cancel(mf_canceller *canceller);
/* Cancels nothing. */
MF_API void mf_canceller_free(mf_canceller *canceller);

/* Lets it end, with MF_OK, once it has no work, pending timer, listening port or unsettled mf_deferred left. Returns at
 * once. */
MF_API void mf_worker_finish(mf_worker *worker);
/* Ends it at its next poll, whatever it is doing, and cancels any wait. Returns at once, and never allocates. */
MF_API void mf_worker_terminate(mf_worker *worker);
/* Waits until it has ended, and says why. The result is the worker's: do not free it. Not from a callback. */
MF_API const mf_result *mf_worker_wait(mf_worker *worker);
/* Fills as much of `usage` as its `size` covers. */
MF_API void mf_worker_get_usage(mf_worker *worker, mf_worker_usage *usage);
MF_API void *mf_worker_data(const mf_worker *worker);
MF_API mf_worker *mf_context_worker(mf_context *cx);

/* ---- Templates: load a library once, and start any number of workers with it loaded ---- */

/* A copy of the state of an idle worker, which goes on as it was. It waits as mf_worker_run() does. On failure returns
 * NULL and, unless `error` is NULL, sets it to a result that the caller frees. That is a TypeError which names the
 * cause if the worker has a timer, call or mf_deferred that is pending, a wrapper without `copy`, a port, shared
 * buffer, cleanup hook or function from mf_function_owning() that is alive, or has had a Debugger or an inspector. */
MF_API mf_template *mf_template_new(mf_worker *worker, mf_result **error);
/* Its forks go on, and keep what they need. */
MF_API void mf_template_free(mf_template *origin);
/* As mf_worker_new(), but the worker starts in the template's state, with its realms, grants and modules. It inherits
 * no option and no handle. Host functions keep their `data`, which all forks share. The state is copied when the worker
 * first runs, and counts towards its cap. */
MF_API mf_worker *mf_worker_fork(mf_template *origin, const mf_worker_options *options);

/* ---- Grants: ready-made globals, none of which reaches files, the environment or other workers ---- */

typedef enum mf_grants {
    MF_GRANT_TIMERS = 1 << 0,    /* setTimeout, setInterval, setImmediate, their clear functions, and queueMicrotask */
    MF_GRANT_CONSOLE = 1 << 1,   /* console, which prints to `on_output` */
    MF_GRANT_WEB = 1 << 2,       /* Buffer, URL, TextEncoder, EventTarget and the others in docs/embedding.md */
    MF_GRANT_MESSAGING = 1 << 3, /* postMessage and onmessage; it needs `on_message` */
    MF_GRANT_SANDBOX = MF_GRANT_TIMERS | MF_GRANT_CONSOLE | MF_GRANT_WEB | MF_GRANT_MESSAGING,
    MF_GRANT_NODE_MODULES = 1 << 4 /* importing node:stream, node:crypto and the others that reach nothing outside */
} mf_grants;

/* Adds a set of mf_grants to the current realm. Making one again does nothing. Messages from the host go to the
 * `onmessage` of the realm that was last granted messaging. */
MF_API bool mf_grant(mf_context *cx, unsigned grants);

/* Where fetch(), which comes with MF_GRANT_WEB, may connect. Without this it reaches nothing. */
typedef struct mf_network {
    size_t size;
    const char *const *origins; /* such as "https://example.com", at whatever address they have; ends with NULL */
    bool allows_public;         /* any other origin, unless its address is loopback, private or otherwise special */
    const char *extra_ca_file;  /* certificates to trust besides the system's, in PEM */
    /* A function that is asked first. It gets a Request, and gives a Response, undefined to leave the request to the
     * fields above, or a promise of either. */
    mf_value answer;
} mf_network;

/* For the current realm, in place of any earlier one. Everything is copied. */
MF_API bool mf_grant_network(mf_context *cx, const mf_network *network);

/* A structured clone, which any worker of the runtime can read. It counts towards this worker's cap until it is freed.
 */
MF_API mf_message *mf_message_new(mf_context *cx, mf_value value);
/* The same, but it moves the buffers and ports in the array `transfers`. */
MF_API mf_message *mf_message_new_transferring(mf_context *cx, mf_value value, mf_value transfers);
/* As `new MessageChannel()`, whatever has been granted. Send a port to another worker, and the two talk directly. */
MF_API mf_value mf_channel_new(mf_context *cx);
/* A copy in the current realm. A message that was posted with transfers can be read once. */
MF_API mf_value mf_message_read(mf_context *cx, mf_message *message);
MF_API void mf_message_free(mf_message *message);
/* Owns `message`, and queues it as a post would, for the worker's `onmessage` to get as `event.data`, with any
 * ports that it moves as `event.ports`. It is dropped if
 * by then the worker has no MF_GRANT_MESSAGING or no handler. False if the worker has ended, or either is NULL. */
MF_API bool mf_worker_send(mf_worker *worker, mf_message *message);

/* ---- Serving: a request from the host's own HTTP server, for an app with fetch(request, env, ctx) ---- */

/* Headers are a name and a value for each line, in Latin-1, and then NULL. A callback fails as a function does. */
typedef struct mf_http {
    size_t size;
    const char *method, *url;
    const char *const *headers;
    const void *body; /* all of it, or NULL */
    size_t body_size;
    void *data;
    /* For a body that is still to come, in place of `body`. Gives bytes, null at the end, or a promise of either. */
    mf_value (*read_body)(mf_context *cx, void *data);
    /* The headers have a Content-Length if that is known. None holds a CR or LF, or concerns the connection. */
    bool (*on_head)(mf_context *cx, int status, const char *reason, const char *const *headers, void *data);
    /* Gets the body in pieces of at most 64 KiB, and then one of size 0. If it gives a promise, the next piece waits
     * for that. A failure or a rejection cancels a body that is a stream, and aborts `request.signal`. */
    mf_value (*on_body)(mf_context *cx, const void *bytes, size_t size, void *data);
    /* Optional. Called exactly once, and last, on the worker, even if the call fails or is cut short. */
    void (*on_close)(void *data);
} mf_http;

/* Gives a promise that is fulfilled once the response has been sent and all that the app gave to ctx.waitUntil() has
 * settled, or rejected as soon as the response fails. Only the callbacks and `data` need outlive this call. */
MF_API mf_value mf_http_serve(mf_context *cx, mf_value app, mf_value env, const mf_http *http);

/* ---- Inspectors: the Chrome DevTools Protocol for one worker, over the host's own transport ---- */

/* Both callbacks must be brief and not block. They may call mf_inspector_send() and mf_inspector_free(). */
typedef struct mf_inspector_options {
    size_t size;
    void *data;
    /* Gets each reply and event, on the worker. `json` is NUL-terminated, and lasts until this returns. */
    void (*on_message)(const char *json, size_t size, void *data);
    /* Called once, and last, on any thread, after the worker has ended or has seen mf_inspector_free(). */
    void (*on_close)(void *data);
} mf_inspector_options;

/* Whoever writes the messages controls the worker, which may be running. Like a post, this hands it to the carriers.
 * NULL if it has ended. */
MF_API mf_inspector *mf_inspector_new(mf_worker *worker, const mf_inspector_options *options);
/* Queues a copy of one message. False if it is over 4 MiB, 64 MiB are queued already, or the worker has ended. */
MF_API bool mf_inspector_send(mf_inspector *inspector, const char *json, size_t size);
/* Drops its breakpoints and unread messages, and lets the worker go on. Does not wait. Also needed after `on_close`. */
MF_API void mf_inspector_free(mf_inspector *inspector);

/* ---- Values ---- */

typedef enum mf_type {
    MF_FAILURE,
    MF_UNDEFINED,
    MF_NULL,
    MF_BOOLEAN,
    MF_NUMBER,
    MF_BIGINT,
    MF_STRING,
    MF_SYMBOL,
    MF_OBJECT,
    MF_FUNCTION
} mf_type;

MF_API mf_value mf_failure(void);
MF_API mf_value mf_undefined(void);
MF_API mf_value mf_null(void);
MF_API mf_value mf_boolean(bool value);
MF_API mf_value mf_number(double value);
MF_API mf_value mf_bigint(mf_context *cx, int64_t value);
/* Bytes that are not UTF-8 become U+FFFD. */
MF_API mf_value mf_string(mf_context *cx, const char *text);
MF_API mf_value mf_string_sized(mf_context *cx, const char *text, size_t size);
MF_API mf_value mf_object(mf_context *cx);
MF_API mf_value mf_array(mf_context *cx, size_t count, const mf_value *items);
/* The global object of the current realm. */
MF_API mf_value mf_global(mf_context *cx);

/* These two are for callbacks, like the functions that take a context. */
MF_API mf_type mf_type_of(mf_value value);
MF_API bool mf_is_truthy(mf_value value);

/* They convert as JavaScript does, and so may run script. */
MF_API bool mf_to_number(mf_context *cx, mf_value value, double *out);
/* Takes a BigInt modulo 2^64; anything else must be a whole number within 2^53. */
MF_API bool mf_to_int64(mf_context *cx, mf_value value, int64_t *out);
/* NUL-terminated, and alive for as long as a local variable points into it. `size` may be NULL. */
MF_API const char *mf_to_string(mf_context *cx, mf_value value, size_t *size);
/* Each gives a boolean. */
MF_API mf_value mf_strict_equal(mf_context *cx, mf_value a, mf_value b);
MF_API mf_value mf_instance_of(mf_context *cx, mf_value value, mf_value constructor);
MF_API mf_value mf_is_array(mf_context *cx, mf_value value);
MF_API mf_value mf_json_parse(mf_context *cx, const char *text, size_t size);
MF_API mf_value mf_json_stringify(mf_context *cx, mf_value value);

/* A new Uint8Array: a copy of `bytes`, or zeros if that is NULL. */
MF_API mf_value mf_bytes(mf_context *cx, const void *bytes, size_t size);
/* An ArrayBuffer over the host's memory, which is aligned to 8 bytes and counts towards the cap. Scripts can write to
 * it, and transfer it. `release` may be NULL. It is called exactly once, on any thread: at once if this fails. */
MF_API mf_value mf_external_buffer(mf_context *cx, void *bytes, size_t size, void (*release)(void *bytes, void *data),
                                   void *data);
/* The memory of an ArrayBuffer or a view. It is borrowed, as from mf_unwrap(). Once a script has detached or shrunk the
 * buffer it is still safe to use, but is no longer what that script sees. */
MF_API void *mf_bytes_data(mf_context *cx, mf_value value, size_t *size);

/* ---- Properties, as strict code uses them. A name such as "[Symbol.iterator]" stands for that symbol. ---- */

typedef enum mf_attributes { MF_WRITABLE = 1, MF_ENUMERABLE = 2, MF_CONFIGURABLE = 4 } mf_attributes;

MF_API mf_value mf_get(mf_context *cx, mf_value object, const char *name);
MF_API mf_value mf_get_index(mf_context *cx, mf_value object, size_t index);
MF_API mf_value mf_get_key(mf_context *cx, mf_value object, mf_value key);
MF_API bool mf_set(mf_context *cx, mf_value object, const char *name, mf_value value);
MF_API bool mf_set_index(mf_context *cx, mf_value object, size_t index, mf_value value);
MF_API bool mf_set_key(mf_context *cx, mf_value object, mf_value key, mf_value value);
/* Gives a boolean. */
MF_API mf_value mf_has(mf_context *cx, mf_value object, const char *name);
MF_API bool mf_delete(mf_context *cx, mf_value object, const char *name);
/* `attributes` is a set of mf_attributes. `getter` and `setter` are functions, or undefined. */
MF_API bool mf_define(mf_context *cx, mf_value object, const char *name, mf_value value, unsigned attributes);
MF_API bool mf_define_accessor(mf_context *cx, mf_value object, const char *name, mf_value getter, mf_value setter,
                               unsigned attributes);
/* As Object.keys() and Object.freeze(). */
MF_API mf_value mf_keys(mf_context *cx, mf_value object);
MF_API bool mf_freeze(mf_context *cx, mf_value object);

/* ---- Functions and errors ---- */

/* Later versions may add fields at the end. */
typedef struct mf_call {
    mf_value callee, receiver, new_target;
    size_t count;
    const mf_value *arguments;
    void *data;
} mf_call;

typedef mf_value mf_native(mf_context *cx, const mf_call *call);

typedef enum mf_error_kind {
    MF_ERROR,
    MF_TYPE_ERROR,
    MF_RANGE_ERROR,
    MF_SYNTAX_ERROR,
    MF_REFERENCE_ERROR
} mf_error_kind;

/* Undefined past the last. */
MF_API mf_value mf_argument(const mf_call *call, size_t index);
/* A function of the current realm. Once that realm has been freed, calling it throws a TypeError. */
MF_API mf_value mf_function(mf_context *cx, const char *name, unsigned length, mf_native *native, void *data);
/* The same, but it owns `data`. `destroy` is called exactly once, even if this fails, on any thread: after the function
 * has been collected, or when its worker ends. */
MF_API mf_value mf_function_owning(mf_context *cx, const char *name, unsigned length, mf_native *native, void *data,
                                   void (*destroy)(void *data));
/* As mf_function(), but it requires `new`, must return an object, and is linked both ways with `prototype`. */
MF_API mf_value mf_constructor(mf_context *cx, const char *name, unsigned length, mf_native *native, void *data,
                               mf_value prototype);
MF_API mf_value mf_call_function(mf_context *cx, mf_value function, mf_value receiver, size_t count,
                                 const mf_value *arguments);
MF_API mf_value mf_call_method(mf_context *cx, mf_value object, const char *name, size_t count,
                               const mf_value *arguments);
MF_API mf_value mf_construct(mf_context *cx, mf_value constructor, size_t count, const mf_value *arguments);

/* Each runs a global script in the current realm, and gives its completion value. */
MF_API mf_value mf_eval(mf_context *cx, const char *text, size_t size, const char *name);
MF_API mf_value mf_run_code(mf_context *cx, mf_code *code);
/* Turns TypeScript into JavaScript, for mf_eval() or `load_module`, by writing spaces over its types. What needs more
 * than that, such as an `enum`, is a SyntaxError, which shows its line in `name`. */
MF_API mf_value mf_strip_types(mf_context *cx, mf_value text, const char *name);
/* As import(), through the worker's loader: a promise for the module's namespace. */
MF_API mf_value mf_import(mf_context *cx, const char *specifier);
/* For `resolve_module` and `load_module`: the import's attributes, as an object of strings. */
MF_API mf_value mf_import_attributes(mf_context *cx);

/* Both return mf_failure(). */
MF_API mf_value mf_throw(mf_context *cx, mf_value exception);
MF_API mf_value mf_throw_error(mf_context *cx, mf_error_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Takes the pending exception; undefined if there is none. Fails if the worker is ending: that cannot be caught. */
MF_API mf_value mf_catch(mf_context *cx);
/* For a long loop in C: lets other workers run, and fails if this one is to end. */
MF_API bool mf_poll(mf_context *cx);
/* A full collection, destructors included. */
MF_API void mf_collect(mf_context *cx);

/* ---- Handles. They stay safe to free after their worker has ended. ---- */

MF_API mf_handle *mf_handle_new(mf_context *cx, mf_value value);
/* Reads as undefined once the object has been collected. */
MF_API mf_handle *mf_handle_new_weak(mf_context *cx, mf_value value);
MF_API mf_value mf_handle_get(mf_context *cx, const mf_handle *handle);
/* With a NULL `cx`, from any thread; the value is then let go when the worker next runs. */
MF_API void mf_handle_free(mf_context *cx, mf_handle *handle);

/* ---- Realms. One is named by its global object, and ends when it is freed, when nothing refers to it, or with its
 * worker. Its objects stay safe to use afterwards. ---- */

/* Gives the new realm's global object. `data` is for mf_realm_data(). */
MF_API mf_value mf_realm_new(mf_context *cx, void *data);
/* Calls `task` with that realm as the current one. */
MF_API mf_value mf_realm_run(mf_context *cx, mf_value global, mf_task *task, void *data);
/* Runs its cleanup hooks, newest first, and cleans its wrappers, until there are no more of either. */
MF_API bool mf_realm_free(mf_context *cx, mf_value global);
/* Has `hook` called once, when the current realm ends. Its `cx` is NULL if that is because the realm or the worker has
 * gone. */
MF_API bool mf_realm_on_cleanup(mf_context *cx, void (*hook)(mf_context *cx, void *data), void *data);
/* Gives the current realm a global `Debugger`, with which its scripts can inspect and control every other realm of the
 * worker. docs/debugger.md describes it. */
MF_API bool mf_grant_debugger(mf_context *cx);
/* For a `clean` callback. A worker's first realm has the worker's data. */
MF_API void *mf_realm_data(const mf_realm *realm);

/* ---- Wrappers: collected objects that own a native resource ---- */

/* Its address identifies the class, so it must outlive its wrappers. The callbacks are optional. They run on the
 * wrapper's worker, and may call only functions that take no context. */
typedef struct mf_class {
    size_t size;
    const char *name;
    /* At most once, and only while the wrapper's realm exists: undo what the wrapper did to the realm's state. It is
     * left out for a wrapper that was collected, but whose realm ended before it was destroyed. */
    void (*clean)(mf_realm *realm, void *data);
    /* Exactly once, after any `clean`. */
    void (*destroy)(void *data);
    /* Calls mf_trace() on each value that `data` holds, and nothing else. */
    void (*trace)(mf_tracer *tracer, void *data);
    /* Lets a worker that has such a wrapper become a template, unless the class has `trace`. Gives new data, or NULL if
     * memory runs out: once for the template, and from that once for each fork, on several threads at a time. The
     * template's copy is never cleaned, and is destroyed on any thread. */
    void *(*copy)(const void *data);
} mf_class;

/* A new object to inherit from, with the class's name as its tag, and a Symbol.dispose that calls mf_release(). */
MF_API mf_value mf_class_prototype(mf_context *cx, const mf_class *type);
/* Owns `data`, which is not NULL, from now on: on failure it is destroyed at once. */
MF_API mf_value mf_wrap(mf_context *cx, const mf_class *type, mf_value prototype, void *data);
/* A TypeError unless `value` is a wrapper of that class that has not been released, and whose realm has not ended.
 * The calling callback borrows it: it is not destroyed until that returns, whatever scripts do. But once a callback has
 * borrowed a quarter of the cap, or 32 MiB, it keeps only what its local variables still point to. */
MF_API void *mf_unwrap(mf_context *cx, mf_value value, const mf_class *type);
/* As mf_function(), but it owns `data` as a wrapper of that class would. So with `copy`, each fork's has its own. */
MF_API mf_value mf_function_wrapping(mf_context *cx, const char *name, unsigned length, mf_native *native,
                                     const mf_class *type, void *data);
/* Cleans and destroys it now, or if a callback further out has borrowed it, when that returns. Doing so again does
 * nothing. */
MF_API bool mf_release(mf_context *cx, mf_value wrapper);
/* Declares the memory that it keeps outside the heap, which counts towards the cap and hastens collection. */
MF_API bool mf_set_external_size(mf_context *cx, mf_value wrapper, size_t size);
/* The only way to put a value where a wrapper's `trace` will find it. */
MF_API bool mf_store(mf_context *cx, mf_value wrapper, mf_value *field, mf_value value);
/* A zeroed mf_value is skipped. */
MF_API void mf_trace(mf_tracer *tracer, mf_value value);

/* ---- Waiting. To the script the call looks synchronous; the worker is parked, and holds no carrier. ---- */

/* A signal that is given once. It has two owners, the waiting side and the waking side, and each frees it. */
MF_API mf_waker *mf_waker_new(mf_context *cx);
/* Gives true once woken, or false after `timeout_ms`, unless that is negative. Fails if the worker is to end. */
MF_API mf_value mf_waker_wait(mf_context *cx, mf_waker *waker, double timeout_ms);
/* What the caller has written is visible to the waiter. */
MF_API void mf_waker_wake(mf_waker *waker);
/* For the waking side: whether the other has freed it, so that the work may be given up. */
MF_API bool mf_waker_is_cancelled(const mf_waker *waker);
MF_API void mf_waker_free(mf_waker *waker);

/* Calls `run` on a helper thread, and waits for it. `data` must not be on the stack, nor refer to values. If this
 * fails, as when the worker is terminated, `data` goes to `abandon` (which may be NULL), on any thread, once `run` is
 * not running. */
MF_API bool mf_run_blocking(mf_context *cx, void (*run)(void *data), void (*abandon)(void *data), void *data);

/* Gives a pending promise, and sets `*deferred`, which must be passed to mf_deferred_settle() exactly once. */
MF_API mf_value mf_promise_new(mf_context *cx, mf_deferred **deferred);
/* Calls `task` on the worker: what it returns resolves the promise, and what it throws rejects it. If the worker has
 * ended first, or the call that made the promise has been cut short, `task` is called on any thread with a NULL
 * context, so that it can free `data`. Never fails. */
MF_API void mf_deferred_settle(mf_deferred *deferred, mf_task *task, void *data);

#ifdef __cplusplus
}
#endif

#endif
