/* Evaluates a string on this thread. Build: cc hello.c $(pkg-config --cflags --libs mayfly) */
#include <mayfly.h>
#include <stdio.h>

int main(void) {
    mf_runtime *runtime = mf_runtime_new(NULL);
    mf_worker *worker = mf_worker_new(runtime, NULL);
    mf_result *result = mf_worker_eval(worker, "`Hello, ${6 * 7}`", "hello.js");
    puts(mf_result_text(result));
    int failed = mf_result_status(result) != MF_OK;
    mf_result_free(result);
    mf_worker_free(worker);
    mf_runtime_free(runtime);
    return failed;
}
