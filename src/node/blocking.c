/* blocking.c: running jobs on helper threads, and closing the files that a worker leaves open. */
#include "node/blocking.h"

#include "node/descriptors.h"

NodeJob *node_job_new(Context *cx, const NodeJobType *type, size_t size) {
    NodeJob *job = mem_alloc_zeroed(size);
    if (!job) return FAIL(NULL, throw_out_of_memory(cx));
    job->type = type;
    return job;
}

static NodeJob *job_of(BlockingJob *blocking) { return CONTAINER_OF(blocking, NodeJob, blocking); }

static void free_job(NodeJob *job) {
    if (job->type->clean) job->type->clean(job);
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
    Worker *worker = job_of(blocking)->worker;
    worker_post(worker, &job_of(blocking)->mail);
    worker_release(worker);
}

static void discard_result(Mail *mail) { free_job(CONTAINER_OF(mail, NodeJob, mail)); }

static bool deliver_result(Worker *worker, Mail *mail) {
    Context *cx = &worker->cx;
    NodeJob *job = CONTAINER_OF(mail, NodeJob, mail);
    PropertyKey key = key_from_index(job->id);
    Object *pending = node_slot_table(cx, SLOT_PENDING_JOBS);
    Promise *promise = value_as_promise(object_peek_own(cx, pending, key));
    node_worker(cx)->loop.references--;
    Value result = finish_job(cx, job);
    if (FAILED(result))
        CHECK_OR(false, promise_reject_caught(cx, promise));
    else
        CHECK_OR(false, promise_resolve(cx, promise, result));
    return object_delete_or_throw(cx, pending, key);
}

Value node_job_start(Context *cx, NodeJob *job) {
    NodeWorker *node = node_worker(cx);
    job->id = node->last_job_id = (node->last_job_id + 1) % MAX_ARRAY_INDEX;
    job->blocking = (BlockingJob){.run = run_job, .done = post_result};
    job->mail = (Mail){.deliver = deliver_result, .discard = discard_result};
    Value promise = value_from_promise(promise_new(cx, NULL));
    if (!object_create_data(cx, node_slot_table(cx, SLOT_PENDING_JOBS), key_from_index(job->id), promise))
        return FAIL(VALUE_EXCEPTION, free_job(job));
    job->worker = worker_retain(&node->worker);
    if (!sched_submit(cx->runtime->sched, &job->blocking)) {
        worker_release(&node->worker);
        return throw_no_thread(cx, job);
    }
    node->loop.references++;
    return promise;
}

/* ---- Open files ---- */

static int *find_open_file(const NodeWorker *node, int fd) {
    for (size_t i = node->open_files.count; i-- > 0;) {
        if (node->open_files.items[i] == fd) return &node->open_files.items[i];
    }
    return NULL;
}

bool open_files_add(Context *cx, int fd) {
    NodeWorker *node = node_worker(cx);
    if (!node->tracks_files) return true;
    if (find_open_file(node, fd))
        return process_warn(cx, string_format(cx, "File descriptor %d opened in unmanaged mode twice", fd));
    return VEC_PUSH(&node->open_files, fd) || FAIL(false, throw_out_of_memory(cx));
}

bool open_files_remove(Context *cx, int fd) {
    NodeWorker *node = node_worker(cx);
    if (!node->tracks_files) return true;
    int *place = find_open_file(node, fd);
    if (!place)
        return process_warn(cx, string_format(cx, "File descriptor %d closed but not opened in unmanaged mode", fd));
    *place = node->open_files.items[--node->open_files.count];
    return true;
}

void open_files_close(NodeWorker *node) {
    for (size_t i = 0; i < node->open_files.count; i++) descriptor_abandon(node->open_files.items[i]);
    VEC_FREE(&node->open_files);
}
