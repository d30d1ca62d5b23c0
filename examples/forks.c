/* Loads a library once, and serves each request from a new worker that has it loaded already. */
#include <mayfly.h>

#include <stdio.h>

static const char library[] = "const seen = []; function greet(name) { seen.push(name); return `Hello, ${seen}`; }";

int main(void) {
    mf_runtime *runtime = mf_runtime_new(NULL);
    mf_worker *loader = mf_worker_new(runtime, NULL);
    mf_result_free(mf_worker_eval(loader, library, "library.js"));

    mf_result *error;
    mf_template *loaded = mf_template_new(loader, &error);
    mf_worker_free(loader);
    if (!loaded) {
        fprintf(stderr, "%s\n", mf_result_text(error));
        return 1;
    }

    const char *requests[] = {"greet('Ada')", "greet('Grace')"};
    for (int i = 0; i < 2; i++) {
        mf_worker_options limits = {MF_SIZED(mf_worker_options), .memory_cap = 4 << 20};
        mf_worker *tenant = mf_worker_fork(loaded, &limits);
        mf_result *result = mf_worker_eval(tenant, requests[i], "request.js");
        puts(mf_result_text(result));
        mf_result_free(result);
        mf_worker_free(tenant);
    }
    mf_template_free(loaded);
    mf_runtime_free(runtime);
    return 0;
}
