/* templates.c: templates and forks, over host/template.h. */
#include "api/api.h"

#include "base/memory.h"
#include "host/template.h"
#include "vm/template/template.h"

struct mf_template {
    mf_runtime *runtime;
    HostTemplate *state;
};

static const char *find_obstacle(const mf_worker *worker) {
    if (worker->deferred_count != 0) return "a promise from mf_promise_new() that is not settled";
    /* The last is the one that asks. One that has been cut short may be waiting to be dropped. */
    for (Link *link = worker->running.next; link != worker->running.prev; link = link->next) {
        if (!limits_have_cut(CONTAINER_OF(link, mf_result, link))) return "a call whose promise is pending";
    }
    return NULL;
}

static mf_value template_task(mf_context *context, void *data) {
    Context *cx = context_of(context);
    mf_template *template = data;
    const char *obstacle = find_obstacle(api_worker(cx));
    if (obstacle) return public_value(throw_template_obstacle(cx, obstacle));
    template->state = host_template_new(cx);
    return template->state ? mf_undefined() : mf_failure();
}

mf_template *mf_template_new(mf_worker *worker, mf_result **error) {
    mf_template *template = worker ? MEM_NEW(mf_template) : NULL;
    mf_result *result = template ? mf_worker_run(worker, template_task, template) : NULL;
    bool is_made = mf_result_status(result) == MF_OK;
    if (error) *error = is_made ? NULL : result;
    if (is_made || !error) mf_result_free(result);
    if (!is_made) return FAIL(NULL, mf_template_free(template));
    template->runtime = worker->runtime;
    return template;
}

void mf_template_free(mf_template *origin) {
    if (!origin) return;
    host_template_release(origin->state);
    mem_free(origin);
}

mf_worker *mf_worker_fork(mf_template *origin, const mf_worker_options *options) {
    return origin ? api_worker_new(origin->runtime, options, origin->state) : NULL;
}
