/* sites.c: finding a request's tenant, and which of its versions is to answer.
 *
 * Invariants, under sites_lock:
 *  - Orders wait only while a version is loading, and their site's current one is outdated or there is none.
 *  - A version that is retired is terminated when its last order has finished, and not before.
 *  - A version that fails to load leaves the current one as it was. */
#include "node/serve/serve.h"

#include "base/clock.h"

#include <stdio.h>
#include <sys/stat.h>

enum { BUCKET_COUNT = 1 << 14 };
/* A tenant that is in use has its files checked this often. */
#define CHECK_INTERVAL (250 * NS_PER_MS)
/* What broke it may not be among the files that it read, so a request has it tried again after a pause that doubles. */
#define FIRST_PAUSE NS_PER_SECOND
#define LONGEST_PAUSE (16 * NS_PER_SECOND)

#define EMPTY_LIST(link) \
    { &(link), &(link) }

Mutex sites_lock;
Sites sites = {.round = EMPTY_LIST(sites.round),
               .due = EMPTY_LIST(sites.due),
               .loaded = EMPTY_LIST(sites.loaded),
               .loading = EMPTY_LIST(sites.loading),
               .apps = EMPTY_LIST(sites.apps)};

static Site *buckets[BUCKET_COUNT]; /* each site in one is retained */

/* ---- The table ---- */

Site *site_retain(Site *site) {
    atomic_fetch_add_explicit(&site->references, 1, memory_order_relaxed);
    return site;
}

void site_release(Site *site) {
    if (--site->references != 0) return;
    log_conclude(&site->log);
    sources_release(site->sources);
    task_group_release(site->group);
    mem_free(site);
}

bool site_path(const char *name, char path[PATH_MAX]) {
    if (serve_options.only_file) return snprintf(path, PATH_MAX, "%s", serve_options.root) < PATH_MAX;
    return snprintf(path, PATH_MAX, "%s/%s", serve_options.root, name) < PATH_MAX;
}

bool site_folder_exists(const char *name) {
    char path[PATH_MAX];
    struct stat status;
    return serve_options.only_file || (site_path(name, path) && stat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

/* The first label. It has no dot or slash, so it cannot lead out of the root. Returns false if it is no name. */
static bool name_from_host(const char *host, char name[LONGEST_SITE_NAME + 1]) {
    size_t size = strspn(host, "abcdefghijklmnopqrstuvwxyz0123456789-_");
    if (size == 0 || size > LONGEST_SITE_NAME) return false;
    *(char *)mempcpy(name, host, size) = '\0';
    return strcmp(name, "node_modules") != 0;
}

static Site **find(const char *name) {
    Site **link = &buckets[chars_hash(chars_from_ascii(name)) % BUCKET_COUNT];
    while (*link && strcmp((*link)->name, name) != 0) link = &(*link)->next_in_bucket;
    return link;
}

static Site *find_or_add(const char *name) {
    Site **link = find(name);
    if (*link) return *link;
    Site *site = mem_alloc_zeroed(sizeof *site + strlen(name) + 1);
    if (!site || !(site->group = task_group_new(node_process.runtime->sched))) return FAIL(NULL, mem_free(site));
    memcpy(site->name, name, strlen(name));
    site->settings = settings_for(name);
    site->log = (LogSource){.name = site->name, .bytes_per_second = site->settings->limits.log_rate};
    list_init(&site->use_link);
    list_init(&site->load_link);
    list_init(&site->apps);
    list_init(&site->waiting);
    list_push_back(&sites.round, &site->round_link);
    sites.count++;
    return *link = site_retain(site);
}

/* There is room for them. */
static void add_to_list(SiteList *list, Link *round) {
    LIST_FOR_EACH (link, round) list->items[list->count++] = site_retain(CONTAINER_OF(link, Site, round_link));
}

bool sites_list(SiteList *list) {
    *list = (SiteList){0};
    mutex_lock(&sites_lock);
    bool has_room = VEC_RESERVE(list, sites.count + 1);
    if (has_room) add_to_list(list, &sites.round);
    if (has_room) add_to_list(list, &sites.due);
    mutex_unlock(&sites_lock);
    return has_room;
}

void site_list_free(SiteList *list) {
    for (size_t i = 0; i < list->count; i++) site_release(list->items[i]);
    VEC_FREE(list);
}

/* ---- Versions. The lock is held. ---- */

/* The last good version of a broken site could not be loaded again. */
bool site_can_drop(Site *site) {
    App *version = site->current;
    return version && version->order_count == 0 && !site->loading && site->failure.status == 0 &&
           !app_is_debugged(version);
}

static void retire(App *version) {
    version->is_retired = true;
    if (version->order_count == 0) worker_terminate(&version->tenant.worker);
}

/* The site's reference to it. Its own worker holds another unless it has ended, and then nothing is left to do. */
static void let_go(App *version) { worker_release(&version->tenant.worker); }

void site_unload(Site *site) {
    App *version = site->current;
    if (!version) return;
    site->current = NULL;
    list_remove(&site->use_link);
    retire(version);
    let_go(version);
}

void site_remove(Site *site) {
    ASSERT(!site->is_removed);
    site_unload(site);
    *find(site->name) = site->next_in_bucket;
    list_remove(&site->round_link);
    site->is_removed = true;
    sites.count--;
    site_release(site);
}

App *site_begin_load(Site *site) {
    ASSERT(!site->loading);
    App *version = site->is_removed ? NULL : app_new(site, NULL);
    if (!version) return NULL;
    site->loading = (App *)worker_retain(&version->tenant.worker);
    list_push_back(&sites.loading, &site->load_link);
    sources_release(site->sources);
    site->sources = sources_retain(version->sources);
    site->checked_at = clock_monotonic();
    return version;
}

/* Returns whether that is news. */
static bool note_failure(Site *site, int status, const char *cause) {
    uint32_t cause_hash = chars_hash(chars_from_ascii(cause));
    bool is_news = site->failure.pause == 0 || cause_hash != site->failure.cause_hash;
    site->failure.status = status;
    site->failure.cause_hash = cause_hash;
    site->failure.pause = is_news ? FIRST_PAUSE : MIN(2 * site->failure.pause, LONGEST_PAUSE);
    site->failure.retry_at = clock_monotonic() + site->failure.pause;
    site->counts.failed_loads++;
    return is_news;
}

static void make_current(Site *site, App *version) {
    site_unload(site);
    memset(&site->failure, 0, sizeof site->failure);
    site->current = version;
    site->used_at = clock_monotonic();
    list_push_back(&sites.loaded, &site->use_link);
    site->counts.loads++;
    site->has_told_of_dropped_work = false;
    if (site->is_removed) site_unload(site);
}

/* ---- Versions ---- */

void sites_finish_load(App *version, int status, const char *cause) {
    Site *site = version->site;
    Link waiting;
    list_init(&waiting);
    mutex_lock(&sites_lock);
    if (site->loading != version) {
        mutex_unlock(&sites_lock);
        return;
    }
    site->loading = NULL;
    list_remove(&site->load_link);
    for (Link *link; (link = list_pop_front(&site->waiting));) list_push_back(&waiting, link);
    if (status == 0) {
        if (site->current || site->failure.status != 0) log_format(&site->log, LOG_INFO, "Reloaded");
        make_current(site, version);
    } else {
        if (note_failure(site, status, cause) && !sites.is_closed)
            log_format(&site->log, LOG_ERROR, "Cannot be loaded%s: %s",
                       site->current ? ", so its last version goes on serving" : "", cause);
        if (site->current) site->current->is_outdated = false;
        retire(version);
        let_go(version);
    }
    bool can_answer = status == 0 || site->current;
    mutex_unlock(&sites_lock);
    for (Link *link; (link = list_pop_front(&waiting));) {
        Order *order = CONTAINER_OF(link, Order, link);
        if (can_answer)
            sites_route(order);
        else
            order_refuse(order, status);
    }
}

void sites_retire(App *version) {
    mutex_lock(&sites_lock);
    if (version->site->current == version) site_unload(version->site);
    mutex_unlock(&sites_lock);
}

/* ---- Orders ---- */

/* Forks that have answered, and are at work for ctx.waitUntil(), each have a heap too. */
static bool is_full(const Site *site) {
    enum { FORKS_PER_REQUEST = 4, SPARE_APPS = 64 };
    uint64_t limit = site->settings->limits.requests;
    return site->unanswered >= limit || site->app_count >= FORKS_PER_REQUEST * limit + SPARE_APPS;
}

int sites_admit(Order *order) {
    char label[LONGEST_SITE_NAME + 1];
    const char *name = serve_options.only_name ? serve_options.only_name : label;
    if (name == label && !name_from_host(order->incoming.head->host, label)) return HTTP_STATUS_NOT_FOUND;
    mutex_lock(&sites_lock);
    Site *site = *find(name);
    if (!site) {
        mutex_unlock(&sites_lock);
        if (!site_folder_exists(name)) return HTTP_STATUS_NOT_FOUND;
        mutex_lock(&sites_lock);
        site = find_or_add(name);
    }
    bool is_admitted = site && !is_full(site);
    if (site) order->site = site_retain(site);
    if (is_admitted) {
        order->is_admitted = true;
        site->unanswered++;
        sites.order_count++;
    }
    mutex_unlock(&sites_lock);
    if (site && !is_admitted) {
        site->counts.overruns[OVER_REQUESTS]++;
        log_format(&site->log, LOG_ERROR, "A request was refused: it has %zu already, which is its limit",
                   (size_t)site->settings->limits.requests);
    }
    return is_admitted ? 0 : HTTP_STATUS_SERVICE_UNAVAILABLE;
}

static void note_use(Site *site, uint64_t now) {
    site->used_at = now;
    if (site->current) {
        list_remove(&site->use_link);
        list_push_back(&sites.loaded, &site->use_link);
    }
    if (site->is_due || site->is_removed || now < site->checked_at + CHECK_INTERVAL) return;
    site->is_due = true;
    list_remove(&site->round_link);
    list_push_back(&sites.due, &site->round_link);
}

static bool wants_load(const Site *site, uint64_t now) {
    if (site->loading) return false;
    if (site->failure.status == 0) return !site->current;
    /* It may have been mended. If it has a version, that looks before it answers. */
    if (site_is_overdue(site, now)) return !site->current;
    return now >= site->failure.retry_at;
}

void sites_route(Order *order) {
    Site *site = order->site;
    uint64_t now = order->incoming.arrived_at;
    mutex_lock(&sites_lock);
    note_use(site, now);
    App *version = site->current && !site->current->is_outdated ? site->current : NULL;
    App *newcomer = wants_load(site, now) ? site_begin_load(site) : NULL;
    bool is_broken = site->failure.status != 0;
    int refusal = site->is_removed ? HTTP_STATUS_NOT_FOUND
                  : is_broken      ? site->failure.status
                                   : HTTP_STATUS_SERVICE_UNAVAILABLE;
    bool waits = !version && site->loading;
    if (waits) list_push_back(&site->waiting, &order->link);
    if (version) {
        version->order_count++;
        order->version = (App *)worker_retain(&version->tenant.worker);
    }
    mutex_unlock(&sites_lock);
    app_start(newcomer);
    if (version)
        order_start(order, version);
    else if (!waits)
        order_refuse(order, refusal);
}

void sites_release_order(Order *order, bool is_finished) {
    App *version = order->version;
    order->version = NULL;
    mutex_lock(&sites_lock);
    if (version && --version->order_count == 0 && version->is_retired) retire(version);
    sites.order_count -= is_finished && order->is_admitted;
    mutex_unlock(&sites_lock);
    if (version) worker_release(&version->tenant.worker);
}
