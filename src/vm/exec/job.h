/* job.h: queues of jobs (microtasks). A promise's reaction is a job that waits on the promise's list. */
#pragma once

#include "vm/exec/error.h"
#include "vm/exec/frame.h"
#include "vm/worker/context.h"

typedef struct Job Job;
typedef Value JobRun(Context *cx, Job *job);

struct Job {
    Cell cell; /* in a reaction, small is the PromiseState that set it off */
    Job *next;
    Realm *realm;   /* it runs there */
    Tuple *flow;    /* Context.flow when it was made, and while it runs */
    Value data[3];  /* for `run`; 0 at first */
    Value argument; /* in a reaction, the promise's value or reason */
    JobRun *run;
};

struct JobQueue {
    Cell cell;
    Job *first, *last;
};

/* A job of the current realm. */
Job *job_new(Context *cx, JobRun *run);
/* Puts it on its realm's queue. */
void job_enqueue(Context *cx, Job *job);
JobQueue *job_queue_new(Context *cx);
void job_queue_add(Context *cx, JobQueue *queue, Job *job);
/* The oldest. The queue is not empty. */
static inline Job *job_queue_take(Context *cx, JobQueue *queue) {
    Job *job = queue->first;
    STORE(cx, queue, first, job->next);
    if (!queue->first) queue->last = NULL;
    job->next = NULL;
    return job;
}

MUST_USE static inline bool job_run(Context *cx, Job *job) {
    Tuple *outer = cx->flow;
    cx->flow = job->flow;
    realm_enter(cx, job->realm);
    Value result = job->run(cx, job);
    realm_leave(cx);
    cx->flow = outer;
    return !FAILED(result) || error_catch_termination(cx);
}

/* Runs jobs until none is left. Stops at one that fails, and fails; the rest stay queued. `queue` may be NULL. */
MUST_USE bool job_queue_drain(Context *cx, JobQueue *queue);
