/* Runs a file in a worker of the C API that has timers and a console, until it has nothing left to do. */
#include <mayfly.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static mf_value read_text(mf_context *cx, const char *path) {
    static char text[1 << 16];
    FILE *file = fopen(path, "rb");
    if (!file) return mf_throw_error(cx, MF_ERROR, "Cannot read %s", path);
    size_t size = fread(text, 1, sizeof text, file);
    fclose(file);
    return mf_string_sized(cx, text, size);
}

static mf_value resolve(mf_context *cx, const char *specifier, const char *referrer, void *data) {
    (void)data;
    const char *slash = strrchr(referrer, '/');
    char path[4096];
    snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - referrer) : 0, referrer,
             specifier + (strncmp(specifier, "./", 2) == 0 ? 2 : 0));
    return mf_string(cx, path);
}

static mf_value load(mf_context *cx, const char *name, void *data) {
    (void)data;
    return read_text(cx, name);
}

static mf_value run(mf_context *cx, void *path) {
    mf_grant(cx, MF_GRANT_TIMERS | MF_GRANT_CONSOLE);
    if (strstr(path, ".mjs")) return mf_import(cx, path);
    size_t size = 0;
    const char *text = mf_to_string(cx, read_text(cx, path), &size);
    return text ? mf_eval(cx, text, size, path) : mf_failure();
}

static int report(const mf_result *result) {
    if (mf_result_status(result) != MF_OK) fprintf(stderr, "%s\n", mf_result_text(result));
    return mf_result_status(result) != MF_OK;
}

int main(int argc, char **argv) {
    if (argc != 2) return EXIT_FAILURE;
    mf_runtime *runtime = mf_runtime_new(NULL);
    mf_worker *worker = mf_worker_new(
        runtime, &(mf_worker_options){MF_SIZED(mf_worker_options), .resolve_module = resolve, .load_module = load});
    mf_result *result =
        mf_worker_call(worker, &(mf_request){MF_SIZED(mf_request), .task = run, .data = argv[1], .form = MF_AS_BYTES});
    mf_worker_finish(worker);
    int status = report(result) | report(mf_worker_wait(worker));
    mf_result_free(result);
    mf_worker_free(worker);
    mf_runtime_free(runtime);
    return status;
}
