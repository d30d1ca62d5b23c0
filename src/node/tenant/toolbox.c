/* toolbox.c: carries a tenant's call to the trusted worker that has the tool, and the answer back.
 *
 * One Errand makes the whole trip, as mail each way. While the tool runs, a Resource in the trusted worker's heap owns
 * it, so that it is freed even if the tool never finishes. */
#include "features/messaging/cloning.h"
#include "host/calls.h"
#include "node/tenant/tenant.h"

struct Toolbox {
    atomic_size_t references;
    Worker *owner; /* retained */
    Root functions;
    Mail farewell; /* the Root is the owner's to remove */
};

typedef struct Errand {
    Mail mail;
    Toolbox *toolbox;
    Worker *tenant; /* retained */
    uint64_t ticket;
    Clone *payload; /* [name, arguments] on the way there; the result or the error's description on the way back */
    bool has_failed;
} Errand;

/* ---- The toolbox ---- */

Toolbox *toolbox_new(Context *cx, Object *functions) {
    Toolbox *toolbox = MEM_NEW(Toolbox);
    if (!toolbox) return FAIL(NULL, throw_out_of_memory(cx));
    toolbox->owner = worker_retain(context_worker(cx));
    root_add(cx, &toolbox->functions, value_from_object(functions));
    return toolbox_retain(toolbox);
}

Toolbox *toolbox_retain(Toolbox *toolbox) {
    if (toolbox) atomic_fetch_add_explicit(&toolbox->references, 1, memory_order_relaxed);
    return toolbox;
}

/* Mail is discarded only once the owner's heap, and its list of roots, has gone. */
static void discard_farewell(Mail *mail) { mem_free(CONTAINER_OF(mail, Toolbox, farewell)); }

static bool deliver_farewell(UNUSED Worker *worker, Mail *mail) {
    root_remove(&CONTAINER_OF(mail, Toolbox, farewell)->functions);
    discard_farewell(mail);
    return true;
}

void toolbox_release(Toolbox *toolbox) {
    if (!toolbox || atomic_fetch_sub_explicit(&toolbox->references, 1, memory_order_acq_rel) != 1) return;
    Worker *owner = toolbox->owner;
    toolbox->farewell = (Mail){.deliver = deliver_farewell, .discard = discard_farewell};
    worker_post(owner, &toolbox->farewell);
    worker_release(owner);
}

/* ---- The way back ---- */

static void discard_answer(Mail *mail) {
    Errand *errand = (Errand *)mail;
    clone_release(errand->payload);
    toolbox_release(errand->toolbox);
    worker_release(errand->tenant);
    mem_free(errand);
}

static bool deliver_answer(Worker *worker, Mail *mail) {
    Context *cx = &worker->cx;
    const Errand *errand = (Errand *)mail;
    uint64_t ticket = errand->ticket;
    bool has_failed = errand->has_failed;
    if (!tenant_resume_question(cx, ticket)) return FAIL(true, discard_answer(mail));
    Value answer = errand->payload ? clone_read(cx, errand->payload, NULL)
                                   : throw_error(cx, INTRINSIC_ERROR_PROTOTYPE, "The tool could not be reached");
    discard_answer(mail);
    return tenant_answer(cx, ticket, has_failed && !FAILED(answer) ? tenant_throw_tool_error(cx, answer) : answer);
}

/* Takes over `payload`, which is NULL if there can be no answer. */
static void send_back(Errand *errand, Clone *payload, bool has_failed) {
    clone_release(errand->payload);
    errand->payload = payload;
    errand->has_failed = has_failed;
    errand->mail = (Mail){.deliver = deliver_answer, .discard = discard_answer};
    Worker *tenant = worker_retain(errand->tenant);
    worker_post(tenant, &errand->mail);
    worker_release(tenant);
}

/* The tool can never finish. The tenant is left waiting, since when that is found out depends on the collector. */
static void forget_errand(void *errand) {
    if (errand) discard_answer(errand);
}

/* reply(hasFailed, value). If the value cannot be cloned it throws, and can be called again. */
static Value reply(Context *cx, Args args) {
    Resource *holder = (Resource *)value_as_cell(args_data(args, 0));
    Clone *payload;
    TRY(payload, messaging_write(cx, args_get(args, 1), VALUE_UNDEFINED));
    Errand *errand = holder->data;
    holder->data = NULL;
    if (errand)
        send_back(errand, payload, value_is_truthy(args_get(args, 0)));
    else
        clone_release(payload);
    return VALUE_UNDEFINED;
}

/* ---- The way there ---- */

static void discard_call(Mail *mail) { send_back((Errand *)mail, NULL, true); }

static bool deliver_call(Worker *worker, Mail *mail) {
    static const NativeSpec reply_spec = {.call = reply, .name = "reply", .length = 2};
    Context *cx = &worker->cx;
    Errand *errand = (Errand *)mail;
    /* The tool runs even if the tenant has ended since it asked, or else whether it does would be a matter of timing.
     */
    Value call = clone_read(cx, errand->payload, NULL), error;
    if (FAILED(call)) {
        discard_call(mail);
        return error_catch(cx, &error);
    }
    Resource *holder = resource_new(cx, errand, forget_errand, sizeof *errand, RESOURCE_PRIVATE);
    Object *replier = native_closure_new(cx, &reply_spec, ARGS(value_from_internal(&holder->cell)));
    return !FAILED(library_call(cx, "internal/node/tenant", "runTool",
                                ARGS(errand->toolbox->functions.value, call, value_from_object(replier))));
}

Value toolbox_call(Context *cx, Toolbox *toolbox, String *name, Array *arguments) {
    Array *call = array_from_values(cx, (Value[]){value_from_string(name), value_from_array(arguments)}, 2);
    Clone *payload;
    uint64_t ticket;
    TRY(payload, messaging_write(cx, value_from_array(call), VALUE_UNDEFINED));
    Errand *errand = MEM_NEW(Errand);
    /* The clone is charged to the tenant until the answer is sent. */
    Value promise = errand ? tenant_await_answer(cx, 0, &ticket) : throw_out_of_memory(cx);
    if (FAILED(promise)) {
        clone_release(payload);
        mem_free(errand);
        return VALUE_EXCEPTION;
    }
    *errand = (Errand){.mail = {.deliver = deliver_call, .discard = discard_call},
                       .toolbox = toolbox_retain(toolbox),
                       .tenant = worker_retain(context_worker(cx)),
                       .ticket = ticket,
                       .payload = payload};
    worker_post(toolbox->owner, &errand->mail);
    return promise;
}
