/* tenant.c: tenants as a Host of their own. It is the command's, with other callbacks and no way to reach the system.
 */
#include "node/tenant/tenant.h"

#include "host/template.h"
#include "node/environment.h"
#include "node/inspector/server.h"
#include "node/modules/loader.h"
#include "vm/worker/interrupt.h"

struct TenantTemplate {
    HostTemplate *state;
    FileView *files;
    Environment *environment;
    bool has_process_listeners;
};

static const TenantClient *client_of(const Context *cx) { return tenant_of(cx)->client; }

/* ---- The Host ---- */

static bool start(Context *cx) {
    Birthright *birth = &node_worker(cx)->birth;
    if (birth->network) network_grant(cx, birth->network, VALUE_UNDEFINED);
    birth->network = NULL;
    return !client_of(cx)->start || client_of(cx)->start(cx);
}

static LoopStep next_step(Context *cx, bool has_work) {
    return has_work ? STEP_ROUND : client_of(cx)->idle ? client_of(cx)->idle(cx) : STEP_IDLE;
}

static void jobs_drained(Context *cx) {
    if (client_of(cx)->jobs_drained) client_of(cx)->jobs_drained(cx);
}

static bool uncaught(Context *cx, Value error, Promise *promise) {
    if (node_worker(cx)->has_process_listeners) {
        Value is_taken = library_call(cx, "internal/node/tenant", "offerToListeners",
                                      ARGS(error, promise ? value_from_promise(promise) : VALUE_UNDEFINED));
        if (value_is(is_taken, VALUE_TRUE)) return true;
        /* What a listener throws is the error to report. */
        if (FAILED(is_taken)) CHECK_OR(false, error_catch(cx, &error));
    }
    return client_of(cx)->uncaught(cx, error, promise);
}

static bool print(Context *cx, OutputStream stream, const char *bytes, size_t size) {
    return client_of(cx)->print(cx, stream, bytes, size);
}

static void closing(HostWorker *worker) {
    Tenant *tenant = (Tenant *)worker;
    if (tenant->client->closing) tenant->client->closing(tenant);
    network_policy_free(tenant->node.birth.network);
    environment_release(tenant->node.environment);
}

static void ended(HostWorker *worker) {
    Tenant *tenant = (Tenant *)worker;
    worker_retain(&tenant->worker); /* the client may drop its last reference */
    if (tenant->client->ended) tenant->client->ended(tenant);
    node_worker_note_end(&tenant->node);
    worker_release(&tenant->worker);
}

static void destroy(HostWorker *worker) {
    Tenant *tenant = (Tenant *)worker;
    if (tenant->client->destroy) tenant->client->destroy(tenant);
    file_view_release(tenant->node.files);
}

static Host host;

/* What host_init() has worked out for the command holds here too, since the features have the same globals and modules
 * in the same order. So tenants add nothing to the start of a process. */
static void derive_host(void) {
    enum { MAX_FEATURES = 64 };
    static const Feature *features[MAX_FEATURES];
    host = *node_host();
    for (size_t i = 0; host.features[i]; i++) {
        const Feature *feature = host.features[i];
        if (i + 1 == MAX_FEATURES) PANIC("the features have outgrown their table");
        features[i] = feature == &fs_feature   ? &confined_fs_feature
                      : feature == &os_feature ? &confined_os_feature
                                               : feature;
    }
    host.features = features;
    host.has_network = false;
    host.start = start;
    host.next_step = next_step;
    host.jobs_drained = jobs_drained;
    host.uncaught = uncaught;
    host.print = print;
    host.is_terminal = NULL;
    host.closing = closing;
    host.ended = ended;
    host.destroy = destroy;
}

/* ---- Making one ---- */

static bool equip(NodeWorker *node, const TenantOptions *options) {
    const TenantTemplate *origin = options->origin;
    if (origin) {
        host_worker_set_origin(&node->base, origin->state, false);
        node->has_process_listeners = origin->has_process_listeners;
        node->files = file_view_retain(origin->files);
        return environment_choose_defaults(&node->worker.cx, node->environment);
    }
    node->files = options->files ? file_view_retain(options->files) : file_view_new();
    return node->files && (!options->network || (node->birth.network = network_policy_copy(options->network)));
}

Tenant *tenant_new(const TenantClient *client, size_t size, const TenantOptions *options) {
    static const TenantClient unborn = {0};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, derive_host);
    ASSERT(size >= sizeof(Tenant) && client->print && client->uncaught);
    Environment *environment =
        options->origin ? environment_copy(options->origin->environment) : environment_new_empty();
    Chars name = chars_from_ascii(options->name ? options->name : "");
    Tenant *tenant = (Tenant *)node_worker_alloc(&host, size, name, environment, &options->limits);
    if (!tenant) return NULL;
    tenant->client = &unborn;
    tenant->base.is_sandboxed = true;
    tenant->node.birth.entry_kind = options->name ? ENTRY_FILE : ENTRY_SOURCE;
    tenant->node.thread_id = atomic_fetch_add(&node_process.last_thread_id, 1) + 1;
    if (equip(&tenant->node, options) && (!options->name || target_add(&tenant->node))) {
        tenant->client = client;
        return tenant;
    }
    worker_close(&tenant->worker);
    worker_release(&tenant->worker);
    return NULL;
}

void tenant_start(Tenant *tenant) {
    if (worker_start(&tenant->worker)) return;
    context_stop(&tenant->worker.cx, STOP_OUT_OF_MEMORY);
    worker_close(&tenant->worker);
}

bool tenant_note_reading(Context *cx, String *real_path) {
    if (host_of(cx) != &host || !client_of(cx)->reading) return true;
    const char *path;
    TRY_OR(false, path, string_to_utf8(cx, real_path, NULL));
    return !file_view_has(node_worker(cx)->files, path) || client_of(cx)->reading(cx, path);
}

Value tenant_import(Context *cx, const char *path) {
    String *file, *url;
    TRY(file, string_from_utf8(cx, path, strlen(path)));
    TRY(url, path_to_url(cx, file));
    return modules_import(cx, current_realm(cx), file, url, NULL);
}

/* ---- Templates ---- */

TenantTemplate *tenant_template_new(Context *cx) {
    const NodeWorker *node = node_worker(cx);
    resolve_forget_resolver(cx);
    TenantTemplate *template = MEM_NEW(TenantTemplate);
    if (!template) return FAIL(NULL, throw_out_of_memory(cx));
    template->files = file_view_retain(node->files);
    template->has_process_listeners = node->has_process_listeners;
    if (!(template->environment = environment_copy(node->environment)))
        throw_out_of_memory(cx);
    else if ((template->state = host_template_new(cx)))
        return template;
    return FAIL(NULL, tenant_template_release(template));
}

void tenant_template_release(TenantTemplate *template) {
    if (!template) return;
    host_template_release(template->state);
    file_view_release(template->files);
    if (template->environment) environment_release(template->environment);
    mem_free(template);
}
