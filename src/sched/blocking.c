/* blocking.c: the helper threads that make calls which block in the kernel, so that no carrier does.
 *
 * A helper is started whenever a job would otherwise have to queue, up to a limit. A helper wakes a job's waiter while
 * it holds the pool's lock, and a waiter leaves only under that lock, so a helper never touches a task that has gone.
 */
#include "sched/internal.h"

#include "base/memory.h"

static void helper_main(Thread *thread) {
    HelperPool *pool = CONTAINER_OF(thread, Helper, thread)->pool;
    mutex_lock(&pool->lock);
    while (!pool->stopping || pool->queued > 0) {
        if (pool->queued == 0) {
            cond_wait(&pool->work, &pool->lock);
            continue;
        }
        BlockingJob *job = CONTAINER_OF(list_pop_front(&pool->jobs), BlockingJob, link);
        pool->queued--;
        pool->busy++;
        mutex_unlock(&pool->lock);
        job->run(job);
        mutex_lock(&pool->lock);
        job->finished = true;
        if (job->waiter) {
            task_wake(job->waiter);
        } else if (job->done) {
            mutex_unlock(&pool->lock);
            job->done(job);
            mutex_lock(&pool->lock);
        }
        pool->busy--;
    }
    mutex_unlock(&pool->lock);
}

static void add_helper(HelperPool *pool) {
    Helper *helper = MEM_NEW(Helper);
    if (!helper) return;
    helper->pool = pool;
    if (!thread_start(&helper->thread, "mayfly-helper", THREAD_RUNS_HOST_CODE, helper_main)) {
        mem_free(helper);
        return;
    }
    helper->next = pool->helpers;
    pool->helpers = helper;
    pool->count++;
}

static bool submit(HelperPool *pool, BlockingJob *job, Task *waiter) {
    mutex_lock(&pool->lock);
    if (pool->busy + pool->queued >= pool->count && pool->count < pool->limit && !pool->stopping) add_helper(pool);
    bool accepted = pool->count > 0;
    if (accepted) {
        job->waiter = waiter;
        job->finished = false;
        list_push_back(&pool->jobs, &job->link);
        pool->queued++;
    }
    mutex_unlock(&pool->lock);
    cond_signal(&pool->work);
    return accepted;
}

static bool withdraw(HelperPool *pool, BlockingJob *job) {
    if (list_is_empty(&job->link)) return false;
    list_remove(&job->link);
    pool->queued--;
    return true;
}

bool sched_submit(Sched *sched, BlockingJob *job) { return submit(&sched->helpers, job, NULL); }

bool sched_withdraw(Sched *sched, BlockingJob *job) {
    mutex_lock(&sched->helpers.lock);
    bool withdrawn = withdraw(&sched->helpers, job);
    mutex_unlock(&sched->helpers.lock);
    return withdrawn;
}

BlockingResult task_run_blocking(Task *task, BlockingJob *job) {
    HelperPool *pool = &task->sched->helpers;
    if (!submit(pool, job, task)) return BLOCKING_NO_THREAD;
    for (bool goes_on = safepoint_poll(task->safepoint); goes_on; goes_on = task_await(task)) {
        mutex_lock(&pool->lock);
        bool finished = job->finished;
        mutex_unlock(&pool->lock);
        if (finished) return BLOCKING_FINISHED;
    }
    mutex_lock(&pool->lock);
    job->waiter = NULL;
    bool ours = job->finished || withdraw(pool, job);
    mutex_unlock(&pool->lock);
    if (ours && job->done) job->done(job);
    return BLOCKING_ABANDONED;
}

void helpers_stop(HelperPool *pool) {
    mutex_lock(&pool->lock);
    pool->stopping = true;
    cond_broadcast(&pool->work);
    mutex_unlock(&pool->lock);
    while (pool->helpers) {
        Helper *helper = pool->helpers;
        pool->helpers = helper->next;
        thread_join(&helper->thread);
        mem_free(helper);
    }
}
