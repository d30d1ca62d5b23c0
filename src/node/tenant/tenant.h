/* tenant.h: a confined worker that C code drives. `mayfly:sandbox`, `mayfly sandbox` and `mayfly serve` are built on
 * it.
 *
 * A tenant is sandboxed. It has the web platform and the safe Node modules, loads files only from its FileView, and
 * reaches only the network that it is granted. It has no parent worker, so any thread can make or fork one, and no
 * JavaScript runs outside it. It is an ordinary Worker in other ways: give it work with worker_post(), limit one piece
 * of work with host/calls.h, and end it with worker_terminate().
 *
 * The process must have begun with node_main() or node_process_init(). */
#pragma once

#include "node/modules/file_view.h"
#include "node/worker.h"

typedef struct Tenant Tenant;
typedef struct TenantTemplate TenantTemplate;

/* A callback that has `cx` runs on the tenant, in its realm. All but `print` and `uncaught` are optional. */
typedef struct TenantClient {
    /* Begins its first turn, in a fork too. A failure is an uncaught exception. */
    bool (*start)(Context *cx);
    /* What its console, process.stdout, process.stderr and warnings print. It may fail, as any VM function may. */
    bool (*print)(Context *cx, OutputStream stream, const char *bytes, size_t size);
    /* As Host.uncaught, for an error that no listener of the tenant's has taken. */
    bool (*uncaught)(Context *cx, Value error, Promise *promise);
    /* The job queues have just run dry. */
    void (*jobs_drained)(Context *cx);
    /* Straight under the loop, which has nothing to do at once. `loop.references` is 0 unless a timer, a request or a
     * tool is still awaited. Without this callback the answer is STEP_IDLE, and so the tenant never ends by itself. */
    LoopStep (*idle)(Context *cx);
    /* A function from tenant_tool_new() has been called. Returns a promise. A failure becomes a rejection. */
    Value (*call_tool)(Context *cx, String *name, Array *arguments);
    /* Its loader is about to read a module, in its view. It may fail. */
    bool (*reading)(Context *cx, const char *real_path);

    /* As in WorkerClient. host_ending() says why it has ended; process.exit() gives ENDING_EXIT and `node.exit.code`.
     */
    void (*closing)(Tenant *tenant);
    void (*ended)(Tenant *tenant);
    void (*destroy)(Tenant *tenant);
} TenantClient;

/* Embed it first. */
struct Tenant {
    union {
        NodeWorker node;
        HostWorker base;
        Worker worker;
    };
    const TenantClient *client;
};

static inline Tenant *tenant_of(const Context *cx) { return (Tenant *)context_worker(cx); }

/* Nothing here need outlive tenant_new(). */
typedef struct TenantOptions {
    WorkerLimits limits; /* `group` is retained */
    const char *name;    /* --inspect lists it under this; with NULL it is not listed */
    /* What it is a fork of; or NULL. A fork has its template's files, network and process.env, and ignores the next
     * two. */
    TenantTemplate *origin;
    FileView *files;              /* NULL for none */
    const NetworkPolicy *network; /* NULL for none */
} TenantOptions;

/* Any thread. `size` bytes, zeroed past the Tenant, with one reference for worker_release(); NULL if memory runs out.
 * Fill in the rest, and then call tenant_start(). */
Tenant *tenant_new(const TenantClient *client, size_t size, const TenantOptions *options);
/* If the system refuses a thread, the tenant ends here and now, as one that was refused memory. */
void tenant_start(Tenant *tenant);

/* ---- On the tenant ---- */

/* For the loader, in any worker: calls TenantClient.reading, if there is one. */
MUST_USE bool tenant_note_reading(Context *cx, String *real_path);
/* A promise for the namespace of a CommonJS, ES or TypeScript module. `path` is absolute, and in its view. */
Value tenant_import(Context *cx, const char *path);

/* From TenantClient.idle or a Mail. As host_template_new(): a TypeError names whatever stands in the way, and no local
 * variable or Root of the client's carries a value over. Keep what a fork needs in a RealmSlot. The tenant goes on. */
TenantTemplate *tenant_template_new(Context *cx);
/* Any thread, and accepts NULL. Forks outlive it. */
void tenant_template_release(TenantTemplate *template);

/* ---- tools.c: calling back into the host ---- */

/* An async function that passes its calls to TenantClient.call_tool. In a fork, that is the fork's own client. */
Value tenant_tool_new(Context *cx, String *name);

/* A promise that keeps the loop alive until tenant_answer() is given `*ticket`, or the call that asked is cut short.
 * Until then the tenant is charged for `size` bytes, which stand for whatever the question takes up in the host. */
Value tenant_await_answer(Context *cx, size_t size, uint64_t *ticket);
/* From a Mail, before making the answer, which may run a script: enters the call that asked, so that its limits apply.
 * Returns false if the answer is no longer awaited. */
bool tenant_resume_question(Context *cx, uint64_t ticket);
/* Usually from a Mail. Rejects the promise with the pending exception if `answer` is a failure. Ignores a ticket that
 * is not awaited. Fails only if scripts are being stopped. */
MUST_USE bool tenant_answer(Context *cx, uint64_t ticket, Value answer);
/* Throws what a tenant sees of a tool's error, from an object with its `name`, `message` and any `code`. */
Value tenant_throw_tool_error(Context *cx, Value description);

/* ---- toolbox.c: tools that are JavaScript functions of a trusted worker ---- */

typedef struct Toolbox Toolbox;

/* On that worker, with one reference. A tool is a method of `functions`, which lives until the last reference has gone.
 * A toolbox does not keep the worker's loop alive. */
Toolbox *toolbox_new(Context *cx, Object *functions);
/* Any thread. Both accept NULL. */
Toolbox *toolbox_retain(Toolbox *toolbox);
void toolbox_release(Toolbox *toolbox);
/* For TenantClient.call_tool. The arguments and the awaited result are cloned. Of an error that the tool throws, the
 * tenant sees only the name, the message and the code. */
Value toolbox_call(Context *cx, Toolbox *toolbox, String *name, Array *arguments);
