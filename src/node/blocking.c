/* blocking.c: running jobs on helper threads, and closing the files that a worker leaves open. */
#include "node/blocking.h"

#include "node/descriptors.h"

static RealmSlot pending_jobs_slot, last_job_slot;

NodeJob *node_job_new(Context *cx, const NodeJobType *type, size_t size) {
    NodeJob *job = mem_alloc_zeroed(size);
    if (!job) return FAIL(NULL, throw_out_of_memory(cx));
    *job = (NodeJob){.type = type, .worker = worker_retain(context_worker(cx)), .size = size};
    gc_add_external(&cx->heap, size);
    return job;
}

static NodeJob *job_of(BlockingJob *blocking) { return CONTAINER_OF(blocking, NodeJob, blocking); }

static void free_job(NodeJob *job) {
    if (job->type->clean) job->type->clean(job);
    gc_remove_external(&job->worker->cx.heap, job->size);
    worker_release(job->worker);
    mem_free(job);
}

static void run_job(BlockingJob *blocking) { job_of(blocking)->type->run(job_of(blocking)); }
static void drop_job(BlockingJob *blocking) { free_job(job_of(blocking)); }

static Value finish_job(Context *cx, NodeJob *job) {
    Value result = job->type->finish(cx, job);
    free_job(job);
    return result;
}

static Value throw_no_thread(Context *cx, NodeJob *job) {
    free_job(job);
    return throw_coded_error(cx, "ERR_SYSTEM_ERROR", "The system has refused a thread for a blocking call");
}

Value node_job_wait(Context *cx, NodeJob *job) {
    /* While the main worker is the only one, nothing else could use the carrier. */
    if (node_is_main(cx) && atomic_load(&node_process.live_workers) == 1) {
        job->type->run(job);
        return finish_job(cx, job);
    }
    job->blocking = (BlockingJob){.run = run_job, .done = drop_job};
    switch (task_run_blocking(cx->task, &job->blocking)) {
    case BLOCKING_FINISHED: return finish_job(cx, job);
    case BLOCKING_ABANDONED: return VALUE_EXCEPTION;
    case BLOCKING_NO_THREAD: return throw_no_thread(cx, job);
    }
    UNREACHABLE();
}

static void post_result(BlockingJob *blocking) {
    Worker *worker = worker_retain(job_of(blocking)->worker); /* the job may be freed before the post returns */
    worker_post(worker, &job_of(blocking)->mail);
    worker_release(worker);
}

static void discard_result(Mail *mail) { free_job(CONTAINER_OF(mail, NodeJob, mail)); }

static bool deliver_result(Worker *worker, Mail *mail) {
    Context *cx = &worker->cx;
    NodeJob *job = CONTAINER_OF(mail, NodeJob, mail);
    PropertyKey key = key_from_index(job->id);
    Object *pending = slot_table(cx, &pending_jobs_slot);
    Promise *promise = value_as_promise(object_peek_own(cx, pending, key));
    host_worker(cx)->loop.references--;
    Value result = finish_job(cx, job);
    if (FAILED(result))
        CHECK_OR(false, promise_reject_caught(cx, promise));
    else
        CHECK_OR(false, promise_resolve(cx, promise, result));
    return object_delete_or_throw(cx, pending, key);
}

Value node_job_start(Context *cx, NodeJob *job) {
    NodeWorker *node = node_worker(cx);
    Value last_id = slot_get(cx, &last_job_slot);
    job->id = value_is_int(last_id) ? (uint32_t)(value_as_int(last_id) % INT32_MAX) + 1 : 0;
    slot_set(cx, &last_job_slot, value_from_int((int32_t)job->id));
    job->blocking = (BlockingJob){.run = run_job, .done = post_result};
    job->mail = (Mail){.deliver = deliver_result, .discard = discard_result};
    Value promise = value_from_promise(promise_new(cx, NULL));
    if (!object_create_data(cx, slot_table(cx, &pending_jobs_slot), key_from_index(job->id), promise))
        return FAIL(VALUE_EXCEPTION, free_job(job));
    if (!sched_submit(cx->runtime->sched, &job->blocking)) return throw_no_thread(cx, job);
    node->base.loop.references++;
    return promise;
}

/* ---- Open files ---- */

static int *find_open_file(const OpenFiles *files, int fd) {
    for (size_t i = files->count; i-- > 0;) {
        if (files->items[i] == fd) return &files->items[i];
    }
    return NULL;
}

bool open_files_add(Context *cx, int fd) {
    if (!node_worker(cx)->birth.tracks_files) return true;
    OpenFiles *files;
    TRY_OR(false, files, (OpenFiles *)feature_state(cx, &fs_feature));
    if (find_open_file(files, fd))
        return host_warn(cx, string_format(cx, "File descriptor %d opened in unmanaged mode twice", fd), "Warning");
    return VEC_PUSH(files, fd) || FAIL(false, throw_out_of_memory(cx));
}

bool open_files_remove(Context *cx, int fd) {
    if (!node_worker(cx)->birth.tracks_files) return true;
    OpenFiles *files = feature_state_if_open(cx, &fs_feature);
    int *place = files ? find_open_file(files, fd) : NULL;
    if (!place)
        return host_warn(cx, string_format(cx, "File descriptor %d closed but not opened in unmanaged mode", fd),
                         "Warning");
    *place = files->items[--files->count];
    return true;
}

void open_files_close(UNUSED Context *cx, void *state) {
    OpenFiles *files = state;
    for (size_t i = 0; i < files->count; i++) descriptor_abandon(files->items[i]);
    VEC_FREE(files);
}
