/* trouble.c: why a tenant has failed, as a status for its client and as words for the log. */
#include "node/serve/serve.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdio.h>

static void describe_limit(Trouble *trouble, int status, const char *what, uint64_t limit, const char *stack) {
    trouble->status = status;
    snprintf(trouble->text, sizeof trouble->text, "it went over its limit of %" PRIu64 " %s%s%s", limit, what,
             stack ? "\n" : "", stack ? stack : "");
}

void trouble_from_cut(Trouble *trouble, Site *site, CallState why, bool is_loading, const char *stack) {
    const Limits *limits = &site->settings->limits;
    site->counts.overruns[why == CALL_OUT_OF_CPU ? OVER_CPU : OVER_TIMEOUT]++;
    if (why == CALL_OUT_OF_CPU)
        describe_limit(trouble, HTTP_STATUS_SERVICE_UNAVAILABLE, "ms of CPU time",
                       (is_loading ? limits->load_cpu : limits->cpu) / NS_PER_MS, stack);
    else
        describe_limit(trouble, HTTP_STATUS_GATEWAY_TIMEOUT, "ms of wall time",
                       (is_loading ? limits->load_timeout : limits->timeout) / NS_PER_MS, stack);
}

void trouble_from_ending(Trouble *trouble, App *app) {
    const char *stack = app->tenant.base.last_stack, *text = NULL;
    trouble->status = HTTP_STATUS_SERVICE_UNAVAILABLE;
    switch (host_ending(&app->tenant.base)) {
    case ENDING_OUT_OF_CPU:
        describe_limit(trouble, trouble->status, "ms of CPU time", app->site->settings->limits.cpu / NS_PER_MS, stack);
        return;
    case ENDING_OVER_CAP:
        describe_limit(trouble, trouble->status, "MiB of memory", app->site->settings->limits.memory / MIB, stack);
        return;
    case ENDING_EXIT:
        trouble->status = HTTP_STATUS_INTERNAL_SERVER_ERROR;
        text = "it called process.exit()";
        break;
    case ENDING_TERMINATED:
        text = app->is_shed ? "the server was short of memory, and this tenant held the most" : "the server stopped it";
        break;
    case ENDING_MEMORY_REFUSED: text = "the system refused it memory"; break;
    case ENDING_NO_STACK: text = "there was no stack for it to run on"; break;
    }
    snprintf(trouble->text, sizeof trouble->text, "%s", text);
}

const char *describe_error(Context *cx, Value error) {
    enum { LONGEST = 32 << 10 };
    Value shown = library_call(cx, "internal/node/serve/tenant", "describeError", ARGS(error)), ignored;
    if (FAILED(shown)) CHECK_OR(NULL, error_catch(cx, &ignored));
    if (FAILED(shown) || !value_is_string(shown)) return "an error that cannot be shown";
    String *text;
    TRY_OR(NULL, text, string_flatten(cx, value_as_string(shown)));
    TRY_OR(NULL, text, string_slice(cx, text, 0, MIN(string_length(text), (uint32_t)LONGEST)));
    return string_to_utf8(cx, text, NULL);
}
