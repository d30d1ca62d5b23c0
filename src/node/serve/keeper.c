/* keeper.c: the thread that looks after the sites: it reloads those that have changed, drops those that are idle or
 * whose memory is needed, and sees a drain through. It does a bounded amount in each tick. */
#include "node/serve/serve.h"

#include "base/clock.h"
#include "base/machine.h"

#define TICK (250 * NS_PER_MS)
#define DRAINING_TICK (20 * NS_PER_MS)
/* A deploy may remove a folder before it puts the new one there. */
#define MISSING_TIME (2 * NS_PER_SECOND)
/* What dropped tenants held takes a moment to go back to the system. */
#define SHEDDING_INTERVAL NS_PER_SECOND
/* How many files are looked at in one tick: of tenants that are in use, and of the rest, in turn. */
enum { FILES_FOR_DUE = 4000, FILES_FOR_ROUND = 1000 };

static struct {
    Thread thread;
    Event alarm;
    Worker *worker;
    Mail *drained;
    _Atomic(uint64_t) drain_deadline; /* 0 until a drain begins */
    uint64_t shed_at;
} keeper;

uint64_t resident_memory(void) {
    uint64_t pages[2];
    machine_read_numbers("/proc/self/statm", pages);
    return pages[1] * vmem_page_size();
}

/* ---- With sites_lock ---- */

/* The last good version of a broken site could not be loaded again. */
static bool can_drop(Site *site) {
    App *version = site->current;
    return version && version->order_count == 0 && !site->loading && site->failure.status == 0 &&
           !app_is_debugged(version);
}

/* Returns a version to start, or NULL. `sources` are those that were looked at. */
static App *act_on_check(Site *site, const Sources *sources, bool has_changed, bool exists, uint64_t now) {
    site->checked_at = now;
    if (site->is_removed || site->loading || site->sources != sources) return NULL;
    site->missing_since = exists ? 0 : site->missing_since ? site->missing_since : now;
    if (!exists) {
        if (now < site->missing_since + MISSING_TIME) return NULL;
        log_format(&site->log, LOG_INFO, "Removed, as its folder has gone");
        site_remove(site);
        return NULL;
    }
    if (has_changed) {
        site->failure.pause = 0;
        return site_begin_load(site);
    }
    if (can_drop(site) && now > site->used_at + site->settings->limits.idle) site_unload(site);
    return NULL;
}

/* ---- A tick ---- */

/* Checks the first of a list, and moves it to the end of the round. Returns false if that has been checked already. */
static bool check_first(Link *list, uint64_t now, size_t *cost) {
    mutex_lock(&sites_lock);
    Site *site = list_is_empty(list) ? NULL : CONTAINER_OF(list->next, Site, round_link);
    if (!site || (site->checked_at == now && !site->is_due)) return FAIL(false, mutex_unlock(&sites_lock));
    site->is_due = false;
    list_remove(&site->round_link);
    list_push_back(&sites.round, &site->round_link);
    site_retain(site);
    Sources *sources = sources_retain(site->sources);
    bool has_version = !site->loading && (site->current || site->failure.status != 0);
    mutex_unlock(&sites_lock);

    ++*cost;
    bool exists = site_folder_exists(site->name);
    bool has_changed = exists && has_version && sources_have_changed(sources, cost);
    log_catch_up(&site->log);

    mutex_lock(&sites_lock);
    App *version = act_on_check(site, sources, has_changed, exists, now);
    mutex_unlock(&sites_lock);
    app_start(version);
    sources_release(sources);
    site_release(site);
    return true;
}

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

static void shed_if_short(uint64_t now) {
    uint64_t resident = now >= keeper.shed_at + SHEDDING_INTERVAL ? resident_memory() : 0, freed = 0;
    if (resident <= serve_options.memory) return;
    uint64_t wanted = resident - serve_options.memory / 10 * 9;
    size_t count = 0;
    mutex_lock(&sites_lock);
    LIST_FOR_EACH (link, &sites.loaded) {
        Site *site = CONTAINER_OF(link, Site, use_link);
        if (freed >= wanted) break;
        if (!can_drop(site)) continue;
        freed += app_memory(site->current);
        site_unload(site);
        count++;
    }
    mutex_unlock(&sites_lock);
    if (count == 0) return;
    keeper.shed_at = now;
    log_format(NULL, LOG_INFO, "Memory is short, at %zu MiB: dropped %zu idle tenants", (size_t)(resident / MIB),
               count);
}

/* ---- Draining ---- */

static void end_apps(Link *list) {
    LIST_FOR_EACH (link, list) {
        Site *site = CONTAINER_OF(link, Site, round_link);
        site_unload(site);
        LIST_FOR_EACH (each, &site->apps) worker_terminate(&CONTAINER_OF(each, App, link)->tenant.worker);
    }
}

static bool finish_drain_if_due(uint64_t now) {
    mutex_lock(&sites_lock);
    size_t unfinished = sites.order_count;
    bool is_done = unfinished == 0 && server_is_drained();
    sites.is_closed = is_done || now >= keeper.drain_deadline;
    bool is_over = sites.is_closed;
    if (is_over) end_apps(&sites.round);
    if (is_over) end_apps(&sites.due);
    mutex_unlock(&sites_lock);
    if (!is_over) return false;
    if (is_done)
        log_format(NULL, LOG_INFO, "Drained");
    else
        log_format(NULL, LOG_ERROR, "Stopping with %zu requests and %zu connections unfinished", unfinished,
                   server_counts().open);
    log_flush(clock_monotonic() + NS_PER_SECOND);
    worker_post(keeper.worker, keeper.drained);
    return true;
}

static void keeper_main(UNUSED Thread *thread) {
    for (;;) {
        event_wait(&keeper.alarm, clock_monotonic() + (keeper.drain_deadline ? DRAINING_TICK : TICK), false);
        uint64_t now = clock_monotonic();
        watch_loads(now);
        if (keeper.drain_deadline != 0) {
            if (finish_drain_if_due(now)) return;
            continue;
        }
        for (size_t cost = 0; cost < FILES_FOR_DUE && check_first(&sites.due, now, &cost);) {
        }
        for (size_t cost = 0; cost < FILES_FOR_ROUND && check_first(&sites.round, now, &cost);) {
        }
        shed_if_short(now);
    }
}

bool keeper_start(Worker *worker, Mail *drained) {
    keeper.worker = worker_retain(worker);
    keeper.drained = drained;
    return thread_start(&keeper.thread, "mayfly-keeper", THREAD_INTERNAL, keeper_main);
}

void keeper_drain(void) {
    bool is_repeated = keeper.drain_deadline != 0;
    if (!is_repeated) log_format(NULL, LOG_INFO, "Draining");
    server_drain();
    keeper.drain_deadline = clock_monotonic() + (is_repeated ? 0 : serve_options.drain_time);
    event_set(&keeper.alarm);
}

void keeper_join(void) { thread_join(&keeper.thread); }
