/* waiters.c: the table of waiters.
 *
 * The waiters at one address form a ring, and only the oldest is on its bucket's chain, so a crowd at one address slows
 * no other. A bucket's lock guards its waiters' links and states. Whoever ends a wait wakes its worker while still
 * holding the lock: the worker takes that lock before it lets go of the waiter or ends, so both are still there.
 * Lock order: a bucket's, then the scheduler's. None is held across a poll or an allocation. */
#include "vm/worker/waiters.h"

#include "base/clock.h"
#include "base/fork.h"
#include "base/memory.h"
#include "vm/exec/promise.h"
#include "vm/heap/wrapper.h"
#include "vm/worker/interrupt.h"
#include "vm/worker/worker.h"

typedef enum { WAIT_PENDING, WAIT_OK, WAIT_NOT_EQUAL, WAIT_TIMED_OUT } WaitState;

typedef struct Waiter {
    const uint8_t *place;
    Link ring;
    struct Waiter *next_place; /* in the oldest at its address: the chain */
    Worker *worker;
    Mail *mail; /* NULL if the worker is parked */
    WaitState state;
} Waiter;

typedef struct Bucket {
    Mutex lock;
    Waiter *chain;
} Bucket;

enum { BUCKET_BITS = 12 };
static Bucket buckets[1 << BUCKET_BITS];
ZEROED_AFTER_FORK(buckets)

static Bucket *bucket_lock(const uint8_t *place) {
    Bucket *bucket = &buckets[((uintptr_t)place * 0x9E3779B97F4A7C15u) >> (64 - BUCKET_BITS)];
    mutex_lock(&bucket->lock);
    return bucket;
}

/* Where the chain holds the oldest waiter at `place`, or its end. */
static Waiter **bucket_find(Bucket *locked, const uint8_t *place) {
    Waiter **link = &locked->chain;
    while (*link && (*link)->place != place) link = &(*link)->next_place;
    return link;
}

static void bucket_remove(Bucket *locked, Waiter *waiter, WaitState outcome) {
    Waiter **link = bucket_find(locked, waiter->place);
    if (*link == waiter && list_is_empty(&waiter->ring)) {
        *link = waiter->next_place;
    } else if (*link == waiter) {
        *link = CONTAINER_OF(waiter->ring.next, Waiter, ring);
        (*link)->next_place = waiter->next_place;
    }
    list_remove(&waiter->ring);
    waiter->state = outcome;
}

static void bucket_wake(Bucket *locked, Waiter *waiter, WaitState outcome) {
    bucket_remove(locked, waiter, outcome);
    if (waiter->mail)
        worker_post(waiter->worker, waiter->mail);
    else
        worker_wake(waiter->worker);
}

/* Adds the waiter, unless the wait is over before it begins. */
static WaitState waiter_begin(Waiter *waiter, const Wait *wait) {
    Bucket *bucket = bucket_lock(wait->place);
    bool is_equal = wait->is_64_bit ? atomic_load((_Atomic(uint64_t) *)wait->place) == wait->expected
                                    : atomic_load((_Atomic(uint32_t) *)wait->place) == (uint32_t)wait->expected;
    WaitState state = !is_equal ? WAIT_NOT_EQUAL : wait->deadline == 0 ? WAIT_TIMED_OUT : WAIT_PENDING;
    waiter->place = wait->place;
    waiter->state = state;
    if (state == WAIT_PENDING) {
        Waiter **oldest = bucket_find(bucket, wait->place);
        list_init(&waiter->ring);
        if (*oldest)
            list_push_back(&(*oldest)->ring, &waiter->ring);
        else
            *oldest = waiter;
    }
    mutex_unlock(&bucket->lock);
    return state;
}

/* The state that it was in. If that is WAIT_PENDING and `gives_up`, it has now left the table. */
static WaitState waiter_check(Waiter *waiter, bool gives_up) {
    Bucket *bucket = bucket_lock(waiter->place);
    WaitState state = waiter->state;
    if (state == WAIT_PENDING && gives_up) bucket_remove(bucket, waiter, WAIT_TIMED_OUT);
    mutex_unlock(&bucket->lock);
    return state;
}

static Value outcome_text(Context *cx, WaitState outcome) {
    return value_from_string(string_from_ascii(cx, outcome == WAIT_OK          ? "ok"
                                                   : outcome == WAIT_NOT_EQUAL ? "not-equal"
                                                                               : "timed-out"));
}

size_t waiters_notify(const uint8_t *place, size_t count) {
    Bucket *bucket = bucket_lock(place);
    size_t woken = 0;
    for (Waiter *oldest; woken < count && (oldest = *bucket_find(bucket, place)); woken++)
        bucket_wake(bucket, oldest, WAIT_OK);
    mutex_unlock(&bucket->lock);
    return woken;
}

Value waiters_wait(Context *cx, const Wait *wait) {
    Waiter waiter = {.worker = context_worker(cx)};
    bool goes_on = true, is_over = waiter_begin(&waiter, wait) != WAIT_PENDING;
    while (!is_over) {
        goes_on = context_park(cx, wait->deadline);
        bool gives_up = !goes_on || (wait->deadline != NO_DEADLINE && clock_monotonic() >= wait->deadline);
        is_over = waiter_check(&waiter, gives_up) != WAIT_PENDING || gives_up;
    }
    return goes_on ? outcome_text(cx, waiter.state) : VALUE_EXCEPTION;
}

/* ---- Waiting for a promise ---- */

/* Freed with its mail, if that has been posted, and otherwise when it is cancelled. A worker's mail is discarded only
 * after its realms have ended. */
typedef struct AsyncWaiter {
    Waiter waiter;
    Mail mail;
    Timer timer;
    CleanupHook hook;
    Root promise;
    Root buffer; /* keeps the address from being reused, and the memory charged */
    bool has_timeout, is_detached;
} AsyncWaiter;

static void async_free(Mail *mail) { mem_free(CONTAINER_OF(mail, AsyncWaiter, mail)); }

/* Drops all its ties to the worker. */
static void async_detach(Context *cx, AsyncWaiter *async) {
    if (async->has_timeout) timer_cancel(sched_timers(cx->runtime->sched), &async->timer);
    cx->timed_wait_count -= async->has_timeout;
    list_remove(&async->hook.link);
    root_remove(&async->promise);
    root_remove(&async->buffer);
    gc_remove_external(&cx->heap, sizeof *async);
    async->is_detached = true;
}

static void async_cancel(CleanupHook *hook, RealmRecord *realm) {
    AsyncWaiter *async = CONTAINER_OF(hook, AsyncWaiter, hook);
    async_detach(realm->cx, async);
    bool is_posted = waiter_check(&async->waiter, true) != WAIT_PENDING;
    if (!is_posted) async_free(&async->mail);
}

static bool async_deliver(Worker *worker, Mail *mail) {
    AsyncWaiter *async = CONTAINER_OF(mail, AsyncWaiter, mail);
    Context *cx = &worker->cx;
    if (async->is_detached) {
        async_free(mail);
        return true;
    }
    Promise *promise = value_as_promise(async->promise.value);
    WaitState outcome = waiter_check(&async->waiter, false);
    async_detach(cx, async);
    async_free(mail);
    return promise_resolve(cx, promise, outcome_text(cx, outcome));
}

static void async_time_out(Timer *timer) {
    Waiter *waiter = &CONTAINER_OF(timer, AsyncWaiter, timer)->waiter;
    Bucket *bucket = bucket_lock(waiter->place);
    if (waiter->state == WAIT_PENDING) bucket_wake(bucket, waiter, WAIT_TIMED_OUT);
    mutex_unlock(&bucket->lock);
}

Value waiters_wait_async(Context *cx, const Wait *wait) {
    RealmRecord *realm;
    TRY(realm, realm_record(cx, current_realm(cx)));
    Promise *promise = promise_new(cx, NULL);
    AsyncWaiter *async = MEM_NEW(AsyncWaiter);
    if (!async) return throw_out_of_memory(cx);
    async->waiter = (Waiter){.worker = context_worker(cx), .mail = &async->mail};
    async->mail = (Mail){.deliver = async_deliver, .discard = async_free};
    WaitState state = waiter_begin(&async->waiter, wait);
    if (state != WAIT_PENDING) {
        async_free(&async->mail);
        return outcome_text(cx, state);
    }
    root_add(cx, &async->buffer, value_from_object(&wait->buffer->object));
    async->timer.fire = async_time_out;
    async->hook.run = async_cancel;
    async->has_timeout = wait->deadline != NO_DEADLINE;
    cx->timed_wait_count += async->has_timeout;
    list_push_front(&realm->hooks, &async->hook.link);
    root_add(cx, &async->promise, value_from_promise(promise));
    gc_add_external(&cx->heap, sizeof *async);
    if (async->has_timeout && !timer_start(sched_timers(cx->runtime->sched), &async->timer, wait->deadline))
        return throw_out_of_memory(cx);
    return value_from_promise(promise);
}
