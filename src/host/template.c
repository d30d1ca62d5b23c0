/* template.c: makes templates of workers with an event loop, and starts their forks. */
#include "host/template.h"

#include "base/memory.h"
#include "host/calls.h"
#include "vm/template/template.h"

struct HostTemplate {
    atomic_size_t references;
    const Host *host;
    Template *heap;
    struct FeatureState *features;
    uint64_t time_origin; /* kept, so that times which scripts have noted stay in the past */
};

/* A fork's promises and timers belong to no call of the template's. So it would run what a cut has dropped. */
static bool call_is_harmless(const Resource *holder) { return ((const Call *)holder->data)->state == CALL_LIVE; }

static const char *find_obstacle(Context *cx) {
    const EventLoop *loop = &host_worker(cx)->loop;
    const JobQueue *ticks = (JobQueue *)value_as_cell(loop_queue(loop, QUEUE_TICKS));
    if (ticks && ticks->first) return "a pending job";
    if (loop_queue(loop, QUEUE_REJECTIONS).bits) return "a rejection that is still to be reported";
    return features_find_obstacle(cx);
}

HostTemplate *host_template_new(Context *cx) {
    features_prune(cx); /* the mail that says a call has been cut short may be yet to come */
    const char *obstacle = find_obstacle(cx);
    if (obstacle) return FAIL(NULL, throw_template_obstacle(cx, obstacle));
    HostTemplate *template = MEM_NEW(HostTemplate);
    if (!template) return FAIL(NULL, throw_out_of_memory(cx));
    *template = (HostTemplate){.references = 1, .host = host_of(cx), .time_origin = host_worker(cx)->time_origin};
    template->heap = template_new(cx, call_is_harmless);
    /* This comes last, because a port holds the loop too, and has a better name. */
    if (template->heap && host_worker(cx)->loop.references != 0)
        throw_template_obstacle(cx, "something that keeps its event loop alive");
    else if (template->heap && features_save(cx, &template->features))
        return template;
    return FAIL(NULL, host_template_release(template));
}

void host_template_release(HostTemplate *template) {
    if (!template || atomic_fetch_sub_explicit(&template->references, 1, memory_order_acq_rel) != 1) return;
    template_release(template->heap);
    features_free_saved(template->features);
    mem_free(template);
}

void host_worker_set_origin(HostWorker *worker, HostTemplate *template, bool forbids_eval) {
    ASSERT(worker->host == template->host && !worker->origin && !worker_realm(&worker->worker));
    atomic_fetch_add_explicit(&template->references, 1, memory_order_relaxed);
    worker->origin = template;
    worker->fork_forbids_eval = forbids_eval;
    worker->time_origin = template->time_origin;
}

bool host_become_fork(HostWorker *worker) {
    Context *cx = &worker->worker.cx;
    HostTemplate *template = worker->origin;
    worker->origin = NULL;
    bool is_fork = template_fork(cx, template->heap, worker->fork_forbids_eval);
    if (is_fork) {
        realm_enter(cx, worker_realm(&worker->worker));
        is_fork = features_restore(cx, template->features);
        realm_leave(cx);
    }
    host_template_release(template);
    return is_fork;
}
