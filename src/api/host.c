/* host.c: the C API as a Host, and mf_grant(). */
#include "api/api.h"

#include "base/clock.h"
#include "features/list.h"
#include "inspector/inspector.h"

static void must_run(Worker *worker) { worker_hand_to_carriers((mf_worker *)worker); }
static void destroy(HostWorker *worker) { mf_result_free(((mf_worker *)worker)->exit); }

static const Feature *const features[] = {COMMON_FEATURES, &inspector_feature, &api_process_feature,
                                          &api_messages_feature, NULL};

Host api_host = {
    .features = features,
    .grants_on_request = true,
    .start = turn_start,
    .next_step = turn_next_step,
    .jobs_drained = turn_complete_settled,
    .uncaught = turn_report_uncaught,
    .print = output_print,
    .warn = output_warn,
    .find_module = worker_find_module,
    .hooks.init_import_meta = worker_init_import_meta,
    .closing = turn_drop_work,
    .ended = worker_ended,
    .must_run = must_run,
    .destroy = destroy,
};

static void init(void) { host_init(&api_host); }

void api_host_init(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init);
}

_Static_assert((int)MF_GRANT_TIMERS == GRANT_TIMERS && (int)MF_GRANT_CONSOLE == GRANT_CONSOLE &&
                   (int)MF_GRANT_WEB == GRANT_WEB && (int)MF_GRANT_MESSAGING == GRANT_MESSAGING,
               "a set of the one is a set of the other");

bool mf_grant(mf_context *context, unsigned wanted) {
    API_BEGIN(false);
    mf_worker *worker = api_worker(cx);
    if (wanted & ~(unsigned)MF_GRANT_SANDBOX)
        return FAIL(false, throw_type_error(cx, "The host asked for a grant that this version does not have"));
    if ((wanted & MF_GRANT_MESSAGING) && !worker->options.on_message)
        return FAIL(false, throw_type_error(cx, "The host granted messaging without the on_message option"));
    if (worker->base.time_origin == 0) worker->base.time_origin = clock_monotonic();
    CHECK_OR(false, features_grant(cx, wanted));
    if (wanted & MF_GRANT_MESSAGING) messages_direct_here(cx);
    return api_ready(cx);
}
