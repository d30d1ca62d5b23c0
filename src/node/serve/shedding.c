/* shedding.c: keeping the process under server.memoryMb, so that the kernel need not end every tenant at once.
 *
 * Idle tenants go first, which fails no request. If that is not enough, the workers of the tenants that hold the most
 * are ended. All of it runs on the keeper's thread. */
#include "node/serve/serve.h"

#include "base/clock.h"
#include "base/machine.h"

#include <stdlib.h>

/* The nearer the limit, the sooner the next look: a carrier can touch about this many new bytes in a nanosecond. */
enum { FASTEST_GROWTH = 2 };
#define SHORTEST_PAUSE (10 * NS_PER_MS)
/* While the process stays over its limit and does not grow, tenants are left alone for this long at a time. */
#define RESPITE NS_PER_SECOND
#define NOTABLE_GROWTH (8 * MIB)

static struct {
    uint64_t shed_at;
    uint64_t least_resident; /* since then */
} last;

uint64_t resident_memory(void) {
    uint64_t pages[2];
    machine_read_numbers("/proc/self/statm", pages);
    return pages[1] * vmem_page_size();
}

/* Those that have been idle longest first. Returns how many. */
static size_t drop_idle(uint64_t wanted) {
    size_t count = 0;
    uint64_t freed = 0;
    mutex_lock(&sites_lock);
    LIST_FOR_EACH (link, &sites.loaded) {
        Site *site = CONTAINER_OF(link, Site, use_link);
        if (freed >= wanted) break;
        if (!site_can_drop(site)) continue;
        freed += app_memory(site->current);
        site_unload(site);
        count++;
    }
    mutex_unlock(&sites_lock);
    return count;
}

/* ---- Busy tenants ---- */

typedef struct Holding {
    Site *site;
    uint64_t size; /* of its apps that are not ending already */
} Holding;

static bool is_ending(const App *app) { return app->is_shed || (app->is_retired && app->order_count == 0); }

/* Adds what is about to be given back to `*ending`. */
static Holding weigh(Site *site, uint64_t *ending) {
    Holding holding = {.site = site};
    mutex_lock(&sites_lock);
    LIST_FOR_EACH (link, &site->apps) {
        const App *app = CONTAINER_OF(link, App, link);
        *(is_ending(app) ? ending : &holding.size) += app_memory(app);
    }
    mutex_unlock(&sites_lock);
    return holding;
}

static int largest_first(const void *a, const void *b) {
    uint64_t first = ((const Holding *)a)->size, second = ((const Holding *)b)->size;
    return (first < second) - (first > second);
}

/* Ends its apps, the oldest first, until they make up `wanted`. Returns what they held. */
static uint64_t end_apps(Site *site, uint64_t wanted) {
    uint64_t freed = 0;
    mutex_lock(&sites_lock);
    LIST_FOR_EACH (link, &site->apps) {
        App *app = CONTAINER_OF(link, App, link);
        if (freed >= wanted) break;
        if (is_ending(app)) continue;
        freed += app_memory(app);
        app->is_shed = true;
        worker_terminate(&app->tenant.worker);
    }
    mutex_unlock(&sites_lock);
    return freed;
}

/* Under a limit that the server exceeds by itself, failing requests would gain nothing. */
static bool are_tenants_the_cause(uint64_t held, uint64_t resident) { return held != 0 && held >= resident / 4; }

/* `held` is the sum of the holdings. */
static void end_largest(Holding *holdings, size_t count, uint64_t held, uint64_t resident, uint64_t target) {
    qsort(holdings, count, sizeof *holdings, largest_first);
    for (const Holding *each = holdings; resident > target && are_tenants_the_cause(held, resident); each++) {
        each->site->counts.overruns[OVER_SERVER_MEMORY]++;
        log_format(&each->site->log, LOG_ERROR,
                   "Memory is short, at %zu MiB: stopping this tenant, which holds %zu MiB", (size_t)(resident / MIB),
                   (size_t)(each->size / MIB));
        uint64_t freed = end_apps(each->site, resident - target);
        resident -= MIN(freed, resident);
        held -= each->size;
    }
}

static void end_busy_if_needed(uint64_t target) {
    SiteList all;
    Holding *holdings = sites_list(&all) ? mem_alloc(all.count * sizeof *holdings) : NULL;
    uint64_t ending = 0, held = 0;
    for (size_t i = 0; holdings && i < all.count; i++) {
        holdings[i] = weigh(all.items[i], &ending);
        held += holdings[i].size;
    }
    /* Read after the weighing, so that what has been given back meanwhile is not mistaken for the living's. */
    mem_trim();
    uint64_t resident = resident_memory(), staying = resident - MIN(ending, resident);
    if (holdings && staying > serve_options.memory) end_largest(holdings, all.count, held, staying, target);
    mem_free(holdings);
    site_list_free(&all);
}

/* ---- Watching ---- */

uint64_t shed_if_short(uint64_t now) {
    uint64_t resident = resident_memory(), limit = serve_options.memory, target = limit / 10 * 9;
    last.least_resident = MIN(last.least_resident, resident);
    if (resident <= limit) {
        last.shed_at = 0;
        return MAX((limit - resident) / FASTEST_GROWTH / sched_carrier_count(node_process.runtime->sched),
                   SHORTEST_PAUSE);
    }
    if (now < last.shed_at + RESPITE && resident < last.least_resident + NOTABLE_GROWTH) return SHORTEST_PAUSE;
    last.shed_at = now;
    last.least_resident = resident;
    size_t count = drop_idle(resident - target);
    if (count != 0)
        log_format(NULL, LOG_INFO, "Memory is short, at %zu MiB: dropped %zu idle tenants", (size_t)(resident / MIB),
                   count);
    end_busy_if_needed(target);
    return SHORTEST_PAUSE;
}
