#include "vm/exec/job.h"

#include "vm/exec/error.h"
#include "vm/realm/realm.h"

Job *job_new(Context *cx, JobRun *run) {
    Job *job = CELL_NEW(cx, Job, KIND_JOB);
    job->realm = current_realm(cx);
    job->flow = cx->flow;
    job->run = run;
    return job;
}

JobQueue *job_queue_new(Context *cx) { return CELL_NEW(cx, JobQueue, KIND_JOB_QUEUE); }

void job_enqueue(Context *cx, Job *job) {
    if (!job->realm->jobs && !cx->jobs) cx->jobs = job_queue_new(cx);
    job_queue_add(cx, job->realm->jobs ? job->realm->jobs : cx->jobs, job);
}

void job_queue_add(Context *cx, JobQueue *queue, Job *job) {
    job->next = NULL;
    if (queue->last)
        STORE(cx, queue->last, next, job);
    else
        queue->first = job;
    STORE(cx, queue, last, job);
}

bool job_queue_drain(Context *cx, JobQueue *queue) {
    while (queue && queue->first) {
        if (!context_poll(cx) || !job_run(cx, job_queue_take(cx, queue))) return false;
    }
    return true;
}
