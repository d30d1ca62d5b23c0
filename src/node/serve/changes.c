/* changes.c: noticing that a site's files have changed or gone, or that it has been idle for long.
 *
 * The keeper looks at a bounded number of files in each tick, so with thousands of sites an idle one waits long for its
 * turn. Its own worker then looks before it answers, at the tenant's expense.
 *
 * Invariant: a site's current version is outdated only while another is loading. */
#include "node/serve/serve.h"

#include "base/clock.h"

#include <sys/stat.h>

/* For this long after a check, a version may answer without another. */
#define TRUSTED_TIME NS_PER_SECOND
/* A deploy may remove a folder before it puts the new one there. */
#define MISSING_TIME (2 * NS_PER_SECOND)
/* How many files are looked at in one tick: of tenants that are in use, and of the rest, in turn. */
enum { FILES_FOR_DUE = 4000, FILES_FOR_ROUND = 1000 };

typedef struct Findings {
    Sources *sources; /* those that were looked at; retained */
    bool has_changed;
    uint64_t missing_since; /* at the latest; 0 if its folder is there */
} Findings;

bool site_is_overdue(const Site *site, uint64_t now) { return now > site->checked_at + TRUSTED_TIME; }

/* Taking a folder out of the root changes that, so it has been gone for as long as the root has not changed. */
static uint64_t time_missing(const char *name) {
    char path[PATH_MAX];
    struct stat status;
    bool is_broken_link = site_path(name, path) && lstat(path, &status) == 0;
    return is_broken_link ? 0 : MIN(time_since_change(serve_options.root), MISSING_TIME);
}

static Findings look(Site *site, uint64_t now, size_t *cost) {
    mutex_lock(&sites_lock);
    Findings findings = {.sources = sources_retain(site->sources)};
    bool has_version = !site->loading && (site->current || site->failure.status != 0);
    mutex_unlock(&sites_lock);
    ++*cost;
    if (!site_folder_exists(site->name))
        findings.missing_since = now - MIN(time_missing(site->name), now - 1);
    else if (has_version)
        findings.has_changed = sources_have_changed(findings.sources, cost);
    return findings;
}

/* ---- With sites_lock ---- */

static void note_missing(Site *site, uint64_t since, uint64_t now) {
    if (site->missing_since == 0) site->missing_since = since;
    if (now < site->missing_since + MISSING_TIME) return;
    log_format(&site->log, LOG_INFO, "Removed, as its folder has gone");
    if (site->current) site->current->is_outdated = true;
    site_remove(site);
}

/* Returns a version to start, or NULL. */
static App *act_on(Site *site, const Findings *findings, uint64_t now) {
    if (site->is_removed || site->loading || site->sources != findings->sources) return NULL;
    if (findings->missing_since != 0) return FAIL(NULL, note_missing(site, findings->missing_since, now));
    site->missing_since = 0;
    if (findings->has_changed) {
        site->failure.pause = 0;
        /* A change that has only just been made need not hold up the requests that come meanwhile. */
        if (site->current) site->current->is_outdated = site_is_overdue(site, clock_monotonic());
        App *version = site_begin_load(site);
        if (site->current && !version) site->current->is_outdated = false;
        return version;
    }
    bool is_asked_while_broken = site->failure.status != 0 && site->used_at >= site->failure.retry_at;
    if (is_asked_while_broken) return site_begin_load(site);
    if (site_can_drop(site) && now > site->used_at + site->settings->limits.idle) site_unload(site);
    return NULL;
}

/* ---- Checking ---- */

static void check(Site *site, uint64_t now, size_t *cost) {
    Findings findings = look(site, now, cost);
    mutex_lock(&sites_lock);
    App *version = act_on(site, &findings, now);
    site->checked_at = MAX(site->checked_at, now);
    mutex_unlock(&sites_lock);
    app_start(version);
    sources_release(findings.sources);
}

bool version_is_outdated(App *version, uint64_t now) {
    /* No lock is needed. A check sets the flag and then the time, and this reads them in the other order. */
    if (site_is_overdue(version->site, now)) check(version->site, clock_monotonic(), &(size_t){0});
    return version->is_outdated;
}

/* Checks the first of a list, and moves it to the end of the round. Returns false if that has been checked already. */
static bool check_first(Link *list, uint64_t now, size_t *cost) {
    mutex_lock(&sites_lock);
    Site *site = list_is_empty(list) ? NULL : CONTAINER_OF(list->next, Site, round_link);
    if (!site || (site->checked_at >= now && !site->is_due)) return FAIL(false, mutex_unlock(&sites_lock));
    site->is_due = false;
    list_remove(&site->round_link);
    list_push_back(&sites.round, &site->round_link);
    site_retain(site);
    mutex_unlock(&sites_lock);
    check(site, now, cost);
    log_catch_up(&site->log);
    site_release(site);
    return true;
}

void changes_tick(uint64_t now) {
    for (size_t cost = 0; cost < FILES_FOR_DUE && check_first(&sites.due, now, &cost);) {
    }
    for (size_t cost = 0; cost < FILES_FOR_ROUND && check_first(&sites.round, now, &cost);) {
    }
}
