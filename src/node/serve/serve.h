/* serve.h: what the files of `mayfly serve` share.
 *
 *   Site   one tenant's name, settings and counts. It lasts as long as its folder.
 *   App    a worker of a site. A *version* is one that loads the site's files; with --fresh, the others are its forks.
 *   Order  one request, from its arrival until its app has finished with it.
 *
 * Lock order: a connection's, or sites_lock, but never both; then the log's or the scheduler's. No worker is started or
 * posted to under sites_lock, since that may end it, or discard the mail, there and then. */
#pragma once

#include "features/serving/transaction.h"
#include "node/http/server.h"
#include "node/serve/log.h"
#include "node/serve/sources.h"
#include "node/tenant/tenant.h"

#include <limits.h>

enum { LONGEST_SITE_NAME = 63 };

/* ---- settings.c. All of it is constant once the server listens. Times are in nanoseconds, and sizes in bytes. ---- */

typedef struct Limits {
    uint64_t memory, cpu, timeout, body, requests, idle, load_cpu, load_timeout, log_rate;
} Limits;

typedef struct Settings {
    char *name;   /* NULL in those for every other tenant */
    Clone *setup; /* [the variables of `env`, the names of its functions, the entries of process.env] */
    NetworkPolicy network;
    TextList folders; /* that it may read besides its own */
    Limits limits;
} Settings;

typedef struct ServeOptions {
    char *root;      /* the folder of tenants; or the one app's own */
    char *only_file; /* of the one app, or NULL */
    char *only_name;
    bool is_fresh, logs_requests, logs_json;
    uint64_t memory, drain_time;
    ServerOptions server;
    Toolbox *toolbox;      /* whose tools are called with the tenant's name first */
    VEC(Settings) tenants; /* by name, in order, after those for every other */
} ServeOptions;

extern ServeOptions serve_options;

/* From what lib/internal/node/serve/main.js has checked. */
MUST_USE bool settings_read(Context *cx, Object *options);
const Settings *settings_for(const char *name);

/* ---- sites.c ---- */

typedef struct App App;
typedef struct Order Order;

typedef enum { OVER_MEMORY, OVER_CPU, OVER_TIMEOUT, OVER_BODY, OVER_REQUESTS, OVER_SERVER_MEMORY, OVER_COUNT } Overrun;
enum { STATUS_CLASS_COUNT = 6 };

typedef struct SiteCounts {
    _Atomic(uint64_t) responses[STATUS_CLASS_COUNT]; /* by the first digit of their status */
    _Atomic(uint64_t) overruns[OVER_COUNT];
    _Atomic(uint64_t) response_time, loads, failed_loads;
} SiteCounts;

typedef struct Site {
    atomic_uint references;
    const Settings *settings;
    TaskGroup *group;
    LogSource log;
    SiteCounts counts;
    atomic_size_t unanswered;             /* raised under sites_lock */
    _Atomic(uint64_t) checked_at;         /* when its files were last looked at; written under sites_lock */
    atomic_bool has_told_of_dropped_work; /* since its current version was loaded */

    /* Under sites_lock. */
    struct Site *next_in_bucket;
    Link round_link;        /* on `sites.round` or `sites.due`, unless it has been removed */
    Link use_link;          /* on `sites.loaded` while it has a current version */
    Link load_link;         /* on `sites.loading` while it has one loading */
    App *current, *loading; /* versions, or NULL. Each leaves its place as it closes, if not before. */
    Link apps;              /* all that have not ended */
    size_t app_count;
    Link waiting;     /* orders, for `loading` */
    Sources *sources; /* of the latest version, be it broken or still loading; or NULL */
    uint64_t used_at, missing_since;
    uint64_t ended_cpu_time; /* of the apps that have ended */
    bool is_due, is_removed;
    /* The latest version could not be loaded, for as long as `status` is not 0. */
    struct {
        int status;
        uint32_t cause_hash;
        uint64_t retry_at, pause;
    } failure;

    char name[];
} Site;

typedef struct Sites {
    Link round;  /* the next to be checked first */
    Link due;    /* in use, and so to be checked before those */
    Link loaded; /* the least recently used first */
    Link loading;
    Link apps; /* all that have not ended, those of sites that have been removed too */
    size_t count;
    size_t order_count;    /* admitted, and not finished */
    atomic_bool is_closed; /* no app may start; may be read without the lock */
} Sites;

extern Mutex sites_lock;
extern Sites sites;

Site *site_retain(Site *site);
void site_release(Site *site);
/* Its folder. Returns false if that is too long. */
MUST_USE bool site_path(const char *name, char path[PATH_MAX]);
bool site_folder_exists(const char *name);

typedef VEC(Site *) SiteList;
/* Every site, each retained. Returns false if memory runs out. */
MUST_USE bool sites_list(SiteList *list);
void site_list_free(SiteList *list);

/* Finds the order's site, and counts it in. Returns 0, or the status with which to refuse it. */
int sites_admit(Order *order);
/* Sends an order that has been admitted to its site's version, or has it wait for one. */
void sites_route(Order *order);
/* Counts it out of its version, and unless it is to be routed again, out of the server. */
void sites_release_order(Order *order, bool is_finished);

/* A version has loaded; or with a `status`, has failed to. Does nothing a second time. */
void sites_finish_load(App *version, int status, const char *cause);
/* It takes no more requests, and ends once it has finished those that it has. */
void sites_retire(App *version);

/* With sites_lock. The first gives a version for app_start(), or NULL. */
App *site_begin_load(Site *site);
/* Whether it has a version that has no request, and that could be loaded again. */
bool site_can_drop(Site *site);
void site_unload(Site *site);
void site_remove(Site *site);

/* ---- apps.c ---- */

struct App {
    Tenant tenant;
    Site *site;        /* retained */
    Link link;         /* on its site's list, under sites_lock */
    Link process_link; /* likewise, on `sites.apps` */
    bool is_fork;
    atomic_bool is_shed; /* it has been terminated because the process is short of memory */
    Mail stop_mail;      /* of a fork */

    /* Of a version. */
    Sources *sources;         /* retained, and shared with its forks */
    TenantTemplate *template; /* with --fresh; set before it becomes current */
    size_t template_size;
    size_t order_count; /* under sites_lock, like the next */
    bool is_retired;
    atomic_bool
        is_outdated; /* its files may have changed long ago, so it begins no request; written under sites_lock */
    /* Its worker's alone. */
    Call *top_level; /* covers its loading, and whatever that has left running */
    uint64_t loaded_at, renewed_at;
    atomic_bool is_settling; /* it has loaded, and is yet to become a template. The keeper reads this. */
};

static inline App *app_of(const Context *cx) { return (App *)tenant_of(cx); }

/* With sites_lock. A fork of `origin`, or with NULL a version. It has one reference, which app_start() takes over. NULL
 * if memory runs out. */
App *app_new(Site *site, const App *origin);
/* Accepts NULL. */
void app_start(App *app);
/* Ends a fork, once the jobs that it has queued have run. */
void app_stop_soon(App *fork);
/* Any thread. */
bool app_is_debugged(App *app);
/* With sites_lock. What its heap holds; or for a current version that is a template, what that does. */
size_t app_memory(const App *app);
/* On its worker, as it takes a request: gives its default export and its `env`. */
void app_prepare(Context *cx, Value *exported, Value *env);

/* On its worker: says in the log, once for each version, that what a request had left pending has been dropped. */
void app_note_dropped_work(App *app);

/* ---- trouble.c ---- */

/* What has gone wrong, for a response and for the log. */
typedef struct Trouble {
    int status;
    char text[1 << 13];
} Trouble;

/* The first is for an app that is closing or has ended. The second also counts the limit that was passed. */
void trouble_from_ending(Trouble *trouble, App *app);
void trouble_from_cut(Trouble *trouble, Site *site, CallState why, bool is_loading, const char *stack);
/* As a console would show it. NULL only if scripts are being stopped. */
const char *describe_error(Context *cx, Value error);

/* ---- orders.c ---- */

struct Order {
    Incoming incoming;
    Site *site;   /* retained; NULL if there is none */
    App *version; /* retained while it counts the order */
    App *app;     /* retained: the version, or its fork */
    Link link;    /* on its site's `waiting` */
    struct OrderCall *call;
    unsigned attempts;
    bool is_admitted, has_streamed_body;
    atomic_bool is_answered; /* it has been counted, and no longer takes up one of its site's places */
    atomic_int status;       /* of the response that has begun, or 0 */
    atomic_uint events;      /* a set of IncomingEvent; `event_mail` is on its way unless it is empty */
    Mail mail, event_mail;
    Transaction transaction;
};

extern const Service tenant_service;

/* Each takes over the reference that an order has had since it arrived. `version` has counted it. */
void order_start(Order *order, App *version);
void order_refuse(Order *order, int status);

/* ---- changes.c ---- */

/* For the keeper: checks a bounded number of sites. */
void changes_tick(uint64_t now);
/* Whether its files have gone unchecked for so long that they must be looked at before it answers. */
bool site_is_overdue(const Site *site, uint64_t now);
/* Before a version, or its fork, begins a request. It checks the site's files if that is overdue, and so may block. */
bool version_is_outdated(App *version, uint64_t now);

/* ---- shedding.c ---- */

/* The process's resident memory, in bytes. */
uint64_t resident_memory(void);
/* For the keeper: frees memory if the process is over its limit. Returns how long it may be left alone. */
uint64_t shed_if_short(uint64_t now);

/* ---- keeper.c ---- */

/* Starts the thread that reloads, drops and drains. It posts `drained` to `worker` when the process may end. */
MUST_USE bool keeper_start(Worker *worker, Mail *drained);
void keeper_drain(bool is_urgent);
/* After a drain has begun. Returns whether every request was finished. */
bool keeper_join(void);

/* ---- metrics.c ---- */

extern const Service metrics_service;

/* `site` may be NULL. */
void metrics_count_response(Site *site, int status, uint64_t duration);

/* ---- faults.c ---- */

typedef enum { MOMENT_LOAD, MOMENT_REQUEST, MOMENT_COUNT } Moment;

#ifdef MAYFLY_ASSERTS
/* Returns false if a thread is needed, and cannot be started. */
MUST_USE bool faults_start(void);
/* On an app, as it comes to that moment. */
void faults_note(Context *cx, Moment moment);
#else
static inline bool faults_start(void) { return true; }
static inline void faults_note(UNUSED Context *cx, UNUSED Moment moment) {}
#endif
