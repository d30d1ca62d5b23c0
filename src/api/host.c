/* host.c: the C API as a Host, and what it grants. */
#include "api/api.h"

#include "base/clock.h"
#include "features/fetch/policy.h"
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
                   (int)MF_GRANT_WEB == GRANT_WEB && (int)MF_GRANT_MESSAGING == GRANT_MESSAGING &&
                   (int)MF_GRANT_NODE_MODULES == GRANT_NODE_MODULES,
               "a set of the one is a set of the other");

bool mf_grant(mf_context *context, unsigned wanted) {
    API_BEGIN(false);
    mf_worker *worker = api_worker(cx);
    if (wanted & ~(unsigned)(MF_GRANT_SANDBOX | MF_GRANT_NODE_MODULES))
        return FAIL(false, throw_type_error(cx, "The host asked for a grant that this version does not have"));
    if ((wanted & MF_GRANT_MESSAGING) && !worker->options.on_message)
        return FAIL(false, throw_type_error(cx, "The host granted messaging without the on_message option"));
    if (worker->base.time_origin == 0) worker->base.time_origin = clock_monotonic();
    CHECK_OR(false, features_grant(cx, wanted));
    if (wanted & MF_GRANT_MESSAGING) messages_direct_here(cx);
    return api_ready(cx);
}

static bool fill_policy(Context *cx, NetworkPolicy *policy, const mf_network *network) {
    policy->allows_public = network->allows_public;
    if (network->extra_ca_file && !(policy->extra_ca_file = mem_copy_string(network->extra_ca_file)))
        return FAIL(false, throw_out_of_memory(cx));
    for (const char *const *origin = network->origins; origin && *origin; origin++)
        CHECK_OR(false, network_policy_add(cx, policy, *origin));
    return true;
}

bool mf_grant_network(mf_context *context, const mf_network *given) {
    API_BEGIN(false);
    mf_network network = {0};
    if (!sized_read(&network, sizeof network, given))
        return FAIL(false,
                    throw_type_error(cx, "The host gave an mf_network that lacks MF_SIZED, or is of a later version"));
    Value answer = VALUE_UNDEFINED;
    if (network.answer.opaque != 0) TRY_OR(false, answer, api_accept(cx, network.answer));
    if (!value_is_undefined(answer)) CHECK_OR(false, require_callable(cx, answer));
    NetworkPolicy *policy = MEM_NEW(NetworkPolicy);
    if (!policy) return FAIL(false, throw_out_of_memory(cx));
    if (!fill_policy(cx, policy, &network)) return FAIL(false, network_policy_free(policy));
    network_grant(cx, policy, answer);
    return true;
}
