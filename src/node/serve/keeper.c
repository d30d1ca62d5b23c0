/* keeper.c: the thread that looks after the sites, and sees a drain through. It does a bounded amount in each tick. */
#include "node/serve/serve.h"

#include "base/clock.h"

#define TICK (250 * NS_PER_MS)
#define DRAINING_TICK (20 * NS_PER_MS)
/* After a drain's deadline, for each of: workers to end, connections to close, and the log's reader to take more. */
#define PARTING_TIME NS_PER_SECOND

static struct {
    Thread thread;
    Event alarm;
    Worker *worker;
    Mail *drained;
    _Atomic(uint64_t) drain_deadline; /* 0 until a drain begins */
    bool has_lost_requests;           /* read after the thread has been joined */
} keeper;

/* A request that waits for its tenant to load has no call yet, to keep its time. */
static void watch_loads(uint64_t now) {
    Link late;
    list_init(&late);
    mutex_lock(&sites_lock);
    LIST_FOR_EACH (load, &sites.loading) {
        Site *site = CONTAINER_OF(load, Site, load_link);
        if (site->loading->is_settling) worker_wake(&site->loading->tenant.worker);
        LIST_FOR_EACH (link, &site->waiting) {
            if (now < CONTAINER_OF(link, Order, link)->incoming.arrived_at + site->settings->limits.timeout) break;
            list_remove(link);
            list_push_back(&late, link);
        }
    }
    mutex_unlock(&sites_lock);
    for (Link *link; (link = list_pop_front(&late));) {
        Order *order = CONTAINER_OF(link, Order, link);
        order->site->counts.overruns[OVER_TIMEOUT]++;
        log_format(&order->site->log, LOG_ERROR, "A request ran out of wall time while the tenant was loading");
        order_refuse(order, HTTP_STATUS_GATEWAY_TIMEOUT);
    }
}

/* ---- Draining ---- */

static size_t count_orders(void) {
    mutex_lock(&sites_lock);
    size_t count = sites.order_count;
    mutex_unlock(&sites_lock);
    return count;
}

static bool has_no_orders(void) { return count_orders() == 0; }

static void wait_briefly_until(bool (*holds)(void)) {
    for (uint64_t end = clock_monotonic() + PARTING_TIME; !holds() && clock_monotonic() < end;)
        event_wait(&keeper.alarm, clock_monotonic() + NS_PER_MS, false);
}

static void conclude_log(Site *site) { log_conclude(&site->log); }

static void visit_sites(void (*visit)(Site *site)) {
    mutex_lock(&sites_lock);
    LIST_FOR_EACH (link, &sites.round) visit(CONTAINER_OF(link, Site, round_link));
    LIST_FOR_EACH (link, &sites.due) visit(CONTAINER_OF(link, Site, round_link));
    mutex_unlock(&sites_lock);
}

/* Each request that is cut off is named in the log as it fails. */
static void stop(void) {
    mutex_lock(&sites_lock);
    sites.is_closed = true;
    size_t requests = sites.order_count, connections = server_counts().busy;
    LIST_FOR_EACH (link, &sites.apps) worker_terminate(&CONTAINER_OF(link, App, process_link)->tenant.worker);
    mutex_unlock(&sites_lock);
    visit_sites(site_unload);
    wait_briefly_until(has_no_orders);
    server_cut_off();
    wait_briefly_until(server_is_drained);
    visit_sites(conclude_log);
    log_conclude(NULL);
    keeper.has_lost_requests = requests != 0 || connections != 0;
    if (keeper.has_lost_requests)
        log_format(NULL, LOG_ERROR, "Stopping with %zu requests and %zu connections unfinished", requests, connections);
    else
        log_format(NULL, LOG_INFO, "Drained");
    Flush flush;
    do flush = log_flush(clock_monotonic() + PARTING_TIME);
    while (flush == FLUSH_UNDER_WAY && clock_monotonic() < keeper.drain_deadline);
    if (flush != FLUSH_DONE) log_give_up();
    worker_post(keeper.worker, keeper.drained);
}

/* ---- The thread ---- */

static void keeper_main(UNUSED Thread *thread) {
    for (uint64_t tick_at = 0;;) {
        uint64_t now = clock_monotonic(), deadline = keeper.drain_deadline;
        if (deadline != 0 && (now >= deadline || (server_is_drained() && has_no_orders()))) break;
        if (deadline != 0 || now >= tick_at) {
            watch_loads(now);
            if (deadline == 0) changes_tick(now);
            log_catch_up(NULL);
            tick_at = clock_monotonic() + (deadline != 0 ? DRAINING_TICK : TICK);
        }
        uint64_t pause = shed_if_short(now);
        event_wait(&keeper.alarm, MIN(tick_at, clock_monotonic() + pause), false);
    }
    stop();
}

bool keeper_start(Worker *worker, Mail *drained) {
    keeper.worker = worker_retain(worker);
    keeper.drained = drained;
    if (thread_start(&keeper.thread, "mayfly-keeper", THREAD_INTERNAL, keeper_main)) return true;
    return FAIL(false, worker_release(worker));
}

void keeper_drain(bool is_urgent) {
    if (!is_urgent) log_format(NULL, LOG_INFO, "Draining");
    server_drain();
    keeper.drain_deadline = clock_monotonic() + (is_urgent ? 0 : serve_options.drain_time);
    event_set(&keeper.alarm);
}

bool keeper_join(void) {
    thread_join(&keeper.thread);
    return !keeper.has_lost_requests;
}
