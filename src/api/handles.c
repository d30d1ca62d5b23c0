/* handles.c: values that the host keeps outside the stack. A handle holds its worker's memory, and so its list of
 * roots. */
#include "api/api.h"

#include "base/memory.h"

struct mf_handle {
    Root root;
    Worker *worker;
    Mail mail; /* asks the worker to free it */
};

static mf_handle *handle_new(mf_context *context, mf_value value, void (*add)(Context *cx, Root *root, Value value)) {
    API_BEGIN(NULL, value);
    mf_handle *handle = MEM_NEW(mf_handle);
    if (!handle) return FAIL(NULL, throw_out_of_memory(cx));
    handle->worker = worker_retain(context_worker(cx));
    add(cx, &handle->root, value_of(value));
    return handle;
}

mf_handle *mf_handle_new(mf_context *cx, mf_value value) { return handle_new(cx, value, root_add); }
mf_handle *mf_handle_new_weak(mf_context *cx, mf_value value) { return handle_new(cx, value, root_add_weak); }

mf_value mf_handle_get(mf_context *context, const mf_handle *handle) {
    API_BEGIN(mf_failure());
    if (handle && handle->worker == context_worker(cx)) return public_value(handle->root.value);
    return public_value(throw_type_error(cx, handle ? "The host gave a handle that belongs to another worker"
                                                    : "The host gave NULL for a handle"));
}

/* The list that it is on is never read again. */
static void discard_handle(Mail *mail) {
    mf_handle *handle = CONTAINER_OF(mail, mf_handle, mail);
    worker_release(handle->worker);
    mem_free(handle);
}

static bool unlink_handle(UNUSED Worker *worker, Mail *mail) {
    root_remove(&CONTAINER_OF(mail, mf_handle, mail)->root);
    discard_handle(mail);
    return true;
}

void mf_handle_free(mf_context *cx, mf_handle *handle) {
    if (!handle) return;
    handle->mail = (Mail){.deliver = unlink_handle, .discard = discard_handle};
    Worker *worker = worker_retain(handle->worker);
    if (cx && context_worker(context_of(cx)) == worker)
        unlink_handle(worker, &handle->mail);
    else
        worker_post(worker, &handle->mail);
    worker_release(worker);
}
