/* worker.c: a worker's life: its turns on a carrier, its mailbox, and its end. */
#include "vm/worker/worker.h"

#include "base/clock.h"
#include "base/machine.h"
#include "base/memory.h"
#include "vm/heap/shortage.h"
#include "vm/heap/trace.h"
#include "vm/heap/wrapper.h"
#include "vm/hooks/inspector_hooks.h"
#include "vm/interp/cache.h"
#include "vm/template/template.h"
#include "vm/worker/interrupt.h"

/* A worker that has been idle for this long, and has grown by this much since it last did, gives back what it can. */
#define SHRINK_DELAY (500 * NS_PER_MS)
#define SHRINK_GROWTH (16 * KIB)

/* The inbox of a worker that has ended. */
static Mail closed_inbox;

InspectorHooks inspector_never_attached;

static Worker *task_worker(Task *task) { return CONTAINER_OF(task, Worker, task); }

static void attach_stack(Worker *worker) {
    Context *cx = &worker->cx;
    cx->heap.stack_base = worker->task.stack_base;
    cx->vm_stack = worker->task.vm_stack;
    cx->vm_stack_end = worker->task.vm_stack_end;
    /* Machine code gets the first fifth, so that scripts can recurse about as deeply as in the interpreter. */
    cx->native_stack_limit = cx->safepoint.stack_limit / 5 + (uintptr_t)worker->task.stack_base / 5 * 4;
    interrupt_reset_limit(cx);
}

static void discard_mail(Mail *mail) {
    for (Mail *next; mail; mail = next) {
        next = mail->next;
        mail->discard(mail);
    }
}

/* Cleans its realms, waits for the sweeper, destroys its wrappers and returns its blocks. */
static void tear_down(Worker *worker) {
    Context *cx = &worker->cx;
    context_stop(cx, STOP_EXIT);
    if (worker->has_idle_timer) timer_cancel(sched_timers(cx->runtime->sched), &worker->idle_timer);
    InspectorHooks *inspector = NULL;
    if (!atomic_compare_exchange_strong(&cx->inspector, &inspector, &inspector_never_attached)) inspector->closing(cx);
    if (worker->client->closing) worker->client->closing(worker);
    realms_end_all(cx);
    shared_cache_release(cx);
    heap_destroy(&cx->heap);
    mem_free(cx->atoms.entries);
    if (cx->origin) template_release(cx->origin);
    discard_mail(worker->unread);
    discard_mail(atomic_exchange(&worker->inbox, &closed_inbox));
    shortage_withdraw(worker);
    runtime_count_ended_worker(cx->runtime);
    atomic_store(&worker->has_ended, true);
}

static void idle_timer_fired(Timer *timer) {
    Worker *worker = CONTAINER_OF(timer, Worker, idle_timer);
    atomic_store(&worker->wants_shrink, true);
    task_wake(&worker->task);
}

/* Gives up if there is mail, or the worker is to end. */
static void shrink(Context *cx) {
    enum { WORTH_TRIMMING = 8 << 20 };
    size_t held = heap_usage(&cx->heap).held;
    while (!gc_shrink_step(&cx->heap)) {
        if (!context_poll(cx) || atomic_load(&context_worker(cx)->inbox)) return;
    }
    shared_cache_release(cx);
    gc_shrink(&cx->heap);
    if (atomic_load(&cx->safepoint.pending) & INTERRUPT_COLLECTOR) {
        realms_end_dead(cx);
        gc_run_finalizers(&cx->heap);
        gc_shrink(&cx->heap);
    }
    if (held > heap_usage(&cx->heap).held + WORTH_TRIMMING) runtime_trim_soon(cx->runtime);
}

/* A busy worker sets the timer only once in SHRINK_DELAY, and shrinks only if nothing but the timer has woken it since.
 */
static void prepare_to_idle(Worker *worker) {
    Context *cx = &worker->cx;
    Timers *timers = sched_timers(cx->runtime->sched);
    cx->heap.stack_base = NULL;
    if (UNLIKELY(atomic_load_explicit(&worker->wants_shrink, memory_order_relaxed))) {
        timer_cancel(timers, &worker->idle_timer);
        atomic_store(&worker->wants_shrink, false);
        worker->has_idle_timer = false;
        if (worker->turns_since_timer <= 1) {
            shrink(cx);
            worker->shrunk_size = heap_usage(&cx->heap).held;
        }
    }
    if (worker->has_idle_timer) return;
    size_t held = atomic_load_explicit(&cx->heap.held, memory_order_relaxed);
    if (held > worker->shrunk_size + SHRINK_GROWTH || (held > SHRINK_GROWTH && gc_shrink_would_collect(&cx->heap))) {
        worker->turns_since_timer = 0;
        worker->has_idle_timer = timer_start(timers, &worker->idle_timer, clock_monotonic() + SHRINK_DELAY);
    }
}

static TaskStep run_turn(Task *task) {
    Worker *worker = task_worker(task);
    attach_stack(worker);
    worker->turns_since_timer++;
    if (context_poll(&worker->cx) && worker->client->run(worker) && worker->cx.stop_reason == STOP_NONE) {
        prepare_to_idle(worker);
        if (worker->cx.stop_reason == STOP_NONE) return TASK_IDLE;
    }
    tear_down(worker);
    return TASK_DONE;
}

void worker_close(Worker *worker) {
    if (!atomic_load(&worker->has_ended)) {
        Context *cx = &worker->cx;
        cx->heap.stack_base = NULL;
        if (atomic_load(&cx->safepoint.pending) & INTERRUPT_TERMINATE)
            context_stop(cx, cx->is_out_of_memory ? STOP_OUT_OF_MEMORY : STOP_TERMINATED);
        else if (worker->task.stack_failure != STACK_FAILURE_NONE)
            context_stop(cx, STOP_OUT_OF_MEMORY);
        tear_down(worker);
    }
    if (worker->client->ended) worker->client->ended(worker);
}

static void task_finished(Task *task) {
    worker_close(task_worker(task));
    worker_release(task_worker(task));
}

static bool charge_scratch(Safepoint *safepoint, ptrdiff_t size) {
    Heap *heap = &CONTAINER_OF(safepoint, Context, safepoint)->heap;
    if (size >= 0) return gc_try_add_scratch(heap, (size_t)size);
    gc_remove_external(heap, (size_t)-size);
    return true;
}

Worker *worker_new(Runtime *runtime, const WorkerClient *client, size_t size, const WorkerLimits *limits) {
    static const TaskClient task_client = {.run = run_turn, .finished = task_finished};
    Worker *worker = mem_alloc_zeroed(size);
    if (!worker) return NULL;
    worker->client = client;
    worker->idle_timer.fire = idle_timer_fired;
    atomic_init(&worker->references, 1);

    Context *cx = &worker->cx;
    cx->safepoint.serve = interrupt_serve;
    cx->safepoint.charge = charge_scratch;
    cx->int_tag = VALUE_INT_TAG;
    cx->tag_mask = VALUE_TAG_MASK;
    cx->exception = VALUE_UNDEFINED;
    cx->task = &worker->task;
    cx->runtime = runtime;
    cx->host = client->hooks;
    list_init(&cx->roots);
    list_init(&cx->weak_roots);
    list_init(&cx->realms);
    list_init(&cx->dead_realms);
    shared_cache_init(cx);
    heap_init(&cx->heap, runtime->heap_pool, &vm_heap_client, &cx->safepoint);
    root_add(cx, &worker->realm, (Value){0});
    task_init(&worker->task, runtime->sched, &cx->safepoint, &task_client);
    runtime_count_new_worker(runtime);
    if (!limits) return worker;

    cx->has_machine_cap = limits->memory == 0;
    gc_set_cap(&cx->heap, cx->has_machine_cap ? machine_memory() / 2 : limits->memory);
    worker->is_vital = limits->is_vital;
    worker->task.stack_size = limits->stack_size;
    worker->task.pinned = limits->pinned;
    if (limits->cpu == 0 || task_set_cpu_budget(&worker->task, limits->cpu)) {
        worker->task.group = task_group_retain(limits->group);
        return worker;
    }
    heap_destroy(&cx->heap);
    runtime_count_ended_worker(runtime);
    mem_free(worker);
    return NULL;
}

bool worker_start(Worker *worker) {
    worker_retain(worker); /* the scheduler's */
    if (task_start(&worker->task)) return true;
    worker_release(worker);
    return false;
}

static void run_hosted(Task *task) {
    Worker *worker = task_worker(task);
    bool is_outermost = !worker->cx.heap.stack_base;
    if (is_outermost) attach_stack(worker);
    worker->hosted_function(worker);
    if (is_outermost) worker->cx.heap.stack_base = NULL;
}

bool worker_run_here(Worker *worker, void (*function)(Worker *worker)) {
    worker->hosted_function = function;
    return sched_run_here(&worker->task, run_hosted);
}

Worker *worker_retain(Worker *worker) {
    atomic_fetch_add_explicit(&worker->references, 1, memory_order_relaxed);
    return worker;
}

void worker_release(Worker *worker) {
    if (atomic_fetch_sub_explicit(&worker->references, 1, memory_order_acq_rel) != 1) return;
    ASSERT(atomic_load(&worker->has_ended));
    if (worker->client->destroy) worker->client->destroy(worker);
    task_group_release(worker->task.group);
    if (worker->cx.inspector != &inspector_never_attached) mem_free(worker->cx.inspector);
    mem_free(worker->cx.defaults);
    mem_free(worker);
}

void worker_wake(Worker *worker) { task_wake(&worker->task); }

bool worker_post(Worker *worker, Mail *mail) {
    Mail *newest = atomic_load_explicit(&worker->inbox, memory_order_relaxed);
    do {
        if (newest == &closed_inbox) {
            mail->discard(mail);
            return false;
        }
        mail->next = newest;
    } while (!atomic_compare_exchange_weak(&worker->inbox, &newest, mail));
    task_wake(&worker->task);
    return true;
}

void worker_terminate(Worker *worker) {
    safepoint_raise(&worker->cx.safepoint, INTERRUPT_TERMINATE);
    task_wake(&worker->task);
}

Mail *worker_receive(Worker *worker) {
    if (!worker->unread && atomic_load(&worker->inbox)) {
        for (Mail *mail = atomic_exchange(&worker->inbox, NULL), *older; mail; mail = older) {
            older = mail->next;
            mail->next = worker->unread;
            worker->unread = mail;
        }
    }
    Mail *oldest = worker->unread;
    if (oldest) worker->unread = oldest->next;
    return oldest;
}
