/* The peer of mayfly_host.c's `costs`, on an installed QuickJS. Usage: quickjs_host LIBRARY */
#include "measure.h"

#include <quickjs.h>

int main(int argc, char **argv) {
    enum { COUNT = 2000 };
    if (argc != 2) return EXIT_FAILURE;
    JSRuntime *runtime = JS_NewRuntime();
    JSContext *context = JS_NewContext(runtime);
    const char *job = read_job(argv[1]);
    size_t size;
    uint8_t *bytecode = JS_WriteObject(
        context, &size, JS_Eval(context, job, strlen(job), "job", JS_EVAL_FLAG_COMPILE_ONLY), JS_WRITE_OBJ_BYTECODE);

    for (int loads_library = 0; loads_library <= 1; loads_library++) {
        double start = seconds();
        for (int i = 0; i < COUNT; i++) {
            JSRuntime *own = JS_NewRuntime();
            JSContext *tenant = JS_NewContext(own);
            JSValue result = loads_library
                                 ? JS_EvalFunction(tenant, JS_ReadObject(tenant, bytecode, size, JS_READ_OBJ_BYTECODE))
                                 : JS_Eval(tenant, "6 * 7", 5, "empty", 0);
            const char *text = JS_ToCString(tenant, result);
            if (strcmp(text, loads_library ? JOB_ANSWER : "42") != 0) abort();
            JS_FreeCString(tenant, text);
            JS_FreeValue(tenant, result);
            JS_FreeContext(tenant);
            JS_FreeRuntime(own);
        }
        printf("%s %g\n", loads_library ? "job_us" : "empty_us", (seconds() - start) * 1e6 / COUNT);
    }

    double start = seconds(), before = memory_kib();
    for (int i = 0; i < COUNT; i++) JS_NewContext(runtime);
    printf("realm_us %g\nrealm_kib %g\n", (seconds() - start) * 1e6 / COUNT, (memory_kib() - before) / COUNT);
    return EXIT_SUCCESS;
}
