/* inspector.c: a session of the DevTools protocol, over a host's own transport. */
#include "api/api.h"

#include "base/memory.h"
#include "inspector/inspector.h"

struct mf_inspector {
    SessionClient client;
    Session *session;
    mf_inspector_options options;
    atomic_uint references; /* the host's, and the session's until it has closed */
};

static void release(mf_inspector *inspector) {
    if (atomic_fetch_sub(&inspector->references, 1) == 1) mem_free(inspector);
}

static void receive(SessionClient *client, const char *json, size_t size) {
    const mf_inspector_options *options = &CONTAINER_OF(client, mf_inspector, client)->options;
    if (options->on_message) options->on_message(json, size, options->data);
}

static void closed(SessionClient *client) {
    mf_inspector *inspector = CONTAINER_OF(client, mf_inspector, client);
    if (inspector->options.on_close) inspector->options.on_close(inspector->options.data);
    release(inspector);
}

mf_inspector *mf_inspector_new(mf_worker *worker, const mf_inspector_options *options) {
    mf_inspector *inspector = worker && !worker_is_inherited(worker) ? MEM_NEW(mf_inspector) : NULL;
    if (!inspector) return NULL;
    inspector->client = (SessionClient){.receive = receive, .closed = closed};
    if (!sized_read(&inspector->options, sizeof inspector->options, options)) return FAIL(NULL, mem_free(inspector));
    atomic_init(&inspector->references, 2);
    inspector->session = session_attach(&worker->worker, &inspector->client);
    if (!inspector->session) return FAIL(NULL, mem_free(inspector));
    worker_hand_to_carriers(worker);
    return inspector;
}

bool mf_inspector_send(mf_inspector *inspector, const char *json, size_t size) {
    return inspector && session_send(inspector->session, json, size);
}

void mf_inspector_free(mf_inspector *inspector) {
    if (!inspector) return;
    session_detach(inspector->session);
    release(inspector);
}
