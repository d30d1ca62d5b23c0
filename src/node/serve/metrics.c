/* metrics.c: the operator's port, with /health and Prometheus's /metrics. No script has a part in either.
 * https://prometheus.io/docs/instrumenting/exposition_formats/
 *
 * The only text in a label is a tenant's name, which is a folder's and needs no escaping. */
#include "node/serve/serve.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *label;
    uint64_t milliseconds;
} bounds[] = {{"0.001", 1}, {"0.005", 5}, {"0.025", 25}, {"0.1", 100}, {"0.5", 500}, {"2.5", 2500}, {"10", 10000}};

static struct { _Atomic(uint64_t) by_duration[COUNT_OF(bounds) + 1], time, unknown; } totals;

static void count(_Atomic(uint64_t) *counter, uint64_t amount) {
    atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

void metrics_count_response(Site *site, int status, uint64_t duration) {
    if (!site) {
        count(&totals.unknown, 1);
        return;
    }
    size_t bucket = 0;
    while (bucket < COUNT_OF(bounds) && duration > bounds[bucket].milliseconds * NS_PER_MS) bucket++;
    count(&totals.by_duration[bucket], 1);
    count(&totals.time, duration);
    count(&site->counts.responses[MIN(status / 100, STATUS_CLASS_COUNT - 1)], 1);
    count(&site->counts.response_time, duration);
}

/* ---- Taking readings ---- */

typedef enum {
    FIGURE_RESPONSE_TIME,
    FIGURE_UNANSWERED,
    FIGURE_CPU_TIME,
    FIGURE_MEMORY,
    FIGURE_LOADS,
    FIGURE_FAILED_LOADS,
    FIGURE_IS_BROKEN,
    FIGURE_DROPPED_LOGS,
    FIGURE_COUNT,
} Figure;

typedef struct Family {
    const char *name, *type, *help;
    bool is_time;
} Family;

static const Family families[FIGURE_COUNT] = {
    {"mayfly_tenant_response_seconds_total", "counter", "Time from requests' arrival to the end of their responses.",
     true},
    {"mayfly_tenant_requests_in_flight", "gauge", "Requests that are still to be answered.", false},
    {"mayfly_tenant_cpu_seconds_total", "counter", "CPU time of its workers.", true},
    {"mayfly_tenant_memory_bytes", "gauge", "Memory that its workers' heaps hold.", false},
    {"mayfly_tenant_loads_total", "counter", "Versions that have been loaded.", false},
    {"mayfly_tenant_failed_loads_total", "counter", "Attempts to load it that have failed.", false},
    {"mayfly_tenant_broken", "gauge", "1 if its latest version could not be loaded.", false},
    {"mayfly_tenant_dropped_log_entries_total", "counter", "Log entries that were dropped.", false},
};

typedef struct Reading {
    Site *site;
    uint64_t figures[FIGURE_COUNT];
} Reading;

typedef VEC(Reading) Readings;

/* Returns whether it is loaded. */
static bool take_reading(Reading *reading) {
    Site *site = reading->site;
    uint64_t *figures = reading->figures;
    mutex_lock(&sites_lock);
    bool is_loaded = site->current != NULL;
    figures[FIGURE_IS_BROKEN] = site->failure.status != 0;
    figures[FIGURE_CPU_TIME] = site->ended_cpu_time;
    if (is_loaded && site->current->template) figures[FIGURE_MEMORY] = app_memory(site->current);
    LIST_FOR_EACH (link, &site->apps) {
        const App *app = CONTAINER_OF(link, App, link);
        figures[FIGURE_CPU_TIME] += task_cpu_time(&app->tenant.worker.task);
        if (app != site->current || !app->template) figures[FIGURE_MEMORY] += app_memory(app);
    }
    mutex_unlock(&sites_lock);
    figures[FIGURE_RESPONSE_TIME] = site->counts.response_time;
    figures[FIGURE_UNANSWERED] = site->unanswered;
    figures[FIGURE_LOADS] = site->counts.loads;
    figures[FIGURE_FAILED_LOADS] = site->counts.failed_loads;
    figures[FIGURE_DROPPED_LOGS] = site->log.dropped;
    return is_loaded;
}

/* ---- Printing ---- */

static void print_heading(FILE *out, const char *name, const char *type, const char *help) {
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void print_value(FILE *out, uint64_t value, bool is_time) {
    if (is_time)
        fprintf(out, " %" PRIu64 ".%06" PRIu64 "\n", value / NS_PER_SECOND, value % NS_PER_SECOND / 1000);
    else
        fprintf(out, " %" PRIu64 "\n", value);
}

static void print_single(FILE *out, const char *name, const char *type, const char *help, uint64_t value) {
    print_heading(out, name, type, help);
    fputs(name, out);
    print_value(out, value, false);
}

static void print_server(FILE *out, size_t loaded_count) {
    ServerCounts counts = server_counts();
    print_single(out, "mayfly_connections", "gauge", "Open connections.", counts.open);
    print_single(out, "mayfly_connections_total", "counter", "Connections that have been accepted.", counts.accepted);
    print_single(out, "mayfly_bad_requests_total", "counter", "Requests that were malformed, oversized or stalled.",
                 counts.refused);
    print_single(out, "mayfly_unknown_tenant_requests_total", "counter", "Requests for no tenant.", totals.unknown);
    print_single(out, "mayfly_tenants_loaded", "gauge", "Tenants that are in memory.", loaded_count);
    print_single(out, "process_resident_memory_bytes", "gauge", "Resident memory.", resident_memory());
    print_heading(out, "mayfly_response_seconds", "histogram", "Time from a request's arrival to its response's end.");
    uint64_t so_far = 0;
    for (size_t i = 0; i <= COUNT_OF(bounds); i++) {
        so_far += totals.by_duration[i];
        fprintf(out, "mayfly_response_seconds_bucket{le=\"%s\"} %" PRIu64 "\n",
                i < COUNT_OF(bounds) ? bounds[i].label : "+Inf", so_far);
    }
    fputs("mayfly_response_seconds_sum", out);
    print_value(out, totals.time, true);
    fprintf(out, "mayfly_response_seconds_count %" PRIu64 "\n", so_far);
}

/* Counters that are still 0 are left out, as they would be most of the page. */
static void print_by_label(FILE *out, const char *name, const Site *site, const char *label, const char *const *values,
                           const _Atomic(uint64_t) *counters, size_t counter_count) {
    for (size_t i = 0; i < counter_count; i++) {
        uint64_t value = counters[i];
        if (value != 0)
            fprintf(out, "%s{tenant=\"%s\",%s=\"%s\"} %" PRIu64 "\n", name, site->name, label, values[i], value);
    }
}

static void print_tenants(FILE *out, const Readings *readings) {
    static const char *const classes[STATUS_CLASS_COUNT] = {"0xx", "1xx", "2xx", "3xx", "4xx", "5xx"};
    static const char *const limits[OVER_COUNT] = {"memory", "cpu", "timeout", "body", "requests", "server_memory"};
    const Reading *first = readings->items, *end = first + readings->count;
    print_heading(out, "mayfly_tenant_requests_total", "counter", "Requests that have been answered, by status.");
    for (const Reading *each = first; each < end; each++)
        print_by_label(out, "mayfly_tenant_requests_total", each->site, "status", classes, each->site->counts.responses,
                       STATUS_CLASS_COUNT);
    print_heading(out, "mayfly_tenant_over_limit_total", "counter", "Times that it has gone over a limit.");
    for (const Reading *each = first; each < end; each++)
        print_by_label(out, "mayfly_tenant_over_limit_total", each->site, "limit", limits, each->site->counts.overruns,
                       OVER_COUNT);
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        const Family *family = &families[figure];
        print_heading(out, family->name, family->type, family->help);
        for (const Reading *each = first; each < end; each++) {
            fprintf(out, "%s{tenant=\"%s\"}", family->name, each->site->name);
            print_value(out, each->figures[figure], family->is_time);
        }
    }
}

static bool print_page(FILE *out) {
    Readings readings = {0};
    SiteList all;
    if (!sites_list(&all) || !VEC_RESERVE(&readings, all.count + 1)) return FAIL(false, site_list_free(&all));
    size_t loaded_count = 0;
    for (; readings.count < all.count; readings.count++) {
        readings.items[readings.count] = (Reading){.site = all.items[readings.count]};
        loaded_count += take_reading(&readings.items[readings.count]);
    }
    print_server(out, loaded_count);
    print_tenants(out, &readings);
    site_list_free(&all);
    VEC_FREE(&readings);
    return !ferror(out);
}

/* ---- The service ---- */

/* With thousands of tenants the page takes too long for a lane, so a helper thread makes it. */
typedef struct Scrape {
    Incoming incoming;
    BlockingJob job;
} Scrape;

static void run_scrape(BlockingJob *job) {
    Incoming *incoming = &CONTAINER_OF(job, Scrape, job)->incoming;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    bool is_printed = out && print_page(out);
    if (out && fclose(out) == 0 && is_printed)
        incoming_send_page(incoming, HTTP_STATUS_OK, "text/plain; version=0.0.4; charset=utf-8", (Span){text, size});
    else
        incoming_fail(incoming, HTTP_STATUS_SERVICE_UNAVAILABLE);
    free(text);
}

static void scrape_done(BlockingJob *job) { incoming_release(&CONTAINER_OF(job, Scrape, job)->incoming); }

static bool has_path(const Incoming *incoming, const char *path) {
    return strcspn(incoming->head->path, "?") == strlen(path) && strncmp(incoming->head->path, path, strlen(path)) == 0;
}

static void arrived(Incoming *incoming) {
    BlockingJob *job = &((Scrape *)incoming)->job;
    *job = (BlockingJob){.run = run_scrape, .done = scrape_done};
    incoming_drop_body(incoming);
    int status = HTTP_STATUS_NOT_FOUND;
    if (has_path(incoming, "/health")) status = server_is_draining() ? HTTP_STATUS_SERVICE_UNAVAILABLE : HTTP_STATUS_OK;
    if (has_path(incoming, "/metrics")) {
        if (sched_submit(node_process.runtime->sched, job)) return;
        status = HTTP_STATUS_SERVICE_UNAVAILABLE;
    }
    incoming_fail(incoming, status);
    incoming_release(incoming);
}

const Service metrics_service = {.request_size = sizeof(Scrape), .arrived = arrived, .outlasts_drain = true};
