/* grants.h: a worker that may reach the servers which run.js has started, and has named in the environment. */
#pragma once

#include "../unit/api/fixture.h"

#include <stdlib.h>

static inline mf_value grant_web(mf_context *cx, UNUSED void *data) {
    mf_grant(cx, MF_GRANT_WEB | MF_GRANT_TIMERS | MF_GRANT_NODE_MODULES);
    mf_set(cx, mf_global(cx), "PLAIN", mf_string(cx, getenv("PLAIN")));
    return mf_boolean(mf_set(cx, mf_global(cx), "SECURE", mf_string(cx, getenv("SECURE"))));
}

static inline mf_value grant_servers(mf_context *cx, UNUSED void *data) {
    const char *const origins[] = {getenv("PLAIN"), getenv("SECURE"), NULL};
    return mf_boolean(mf_grant_network(
        cx, &(mf_network){MF_SIZED(mf_network), .origins = origins, .extra_ca_file = getenv("NODE_EXTRA_CA_CERTS")}));
}

/* It only interprets, since compiling would add thousands of polls to whichever run made a function hot. */
static inline mf_worker *connected_worker(void) {
    mf_worker *worker = mf_worker_new(runtime, &(mf_worker_options){MF_SIZED(mf_worker_options), .jitless = true});
    EXPECT_RESULT(mf_worker_run(worker, grant_web, NULL), MF_OK, "true");
    EXPECT_RESULT(mf_worker_run(worker, grant_servers, NULL), MF_OK, "true");
    return worker;
}
