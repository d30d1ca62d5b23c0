/* Measures one small job in a fork, and in a fresh worker that loads the library.
 * Usage: fork_host fresh|fork time|memory COUNT LIBRARY JOB
 * LIBRARY is a script, or if it ends in index.js, a module whose namespace becomes the global `library`. */
#include "measure.h"

#include <limits.h>
#include <mayfly.h>

static mf_runtime *runtime;
static mf_code *loader, *job;
static mf_template *warmed;

/* ---- Files. Each is read once, so that a fresh worker pays for no system call. ---- */

typedef struct File {
    struct File *next;
    char *name, *text;
} File;

static const char *file_text(const char *name) {
    static File *files;
    for (const File *file = files; file; file = file->next) {
        if (strcmp(file->name, name) == 0) return file->text;
    }
    File *file = calloc(1, sizeof *file);
    FILE *stream = fopen(name, "r");
    size_t capacity = 0;
    if (!file || !stream || getdelim(&file->text, &capacity, '\0', stream) < 0) abort();
    fclose(stream);
    file->name = strdup(name);
    file->next = files;
    files = file;
    return file->text;
}

static mf_value load_module(mf_context *cx, const char *name, void *data) {
    (void)data;
    return mf_string(cx, file_text(name));
}

static mf_value resolve_module(mf_context *cx, const char *specifier, const char *referrer, void *data) {
    (void)data;
    if (specifier[0] != '.') return mf_string(cx, specifier);
    char path[PATH_MAX];
    const char *end = strrchr(referrer, '/');
    for (; strncmp(specifier, "../", 3) == 0; specifier += 3) end = memrchr(referrer, '/', (size_t)(end - referrer));
    snprintf(path, sizeof path, "%.*s/%s", (int)(end - referrer), referrer, specifier + (specifier[0] == '.' ? 2 : 0));
    return mf_string(cx, path);
}

static const mf_worker_options options = {MF_SIZED(mf_worker_options), .resolve_module = resolve_module,
                                          .load_module = load_module};

/* ---- Runs ---- */

static mf_code *compile(const char *text) { return mf_compile(runtime, text, strlen(text), "bench.js", NULL); }

static mf_code *compile_loader(const char *path) {
    if (!strstr(path, "/index.js")) return compile(file_text(path));
    char text[PATH_MAX + 100];
    snprintf(text, sizeof text, "import('%s').then((namespace) => { globalThis.library = namespace; })", path);
    return compile(text);
}

static void run(mf_worker *worker, mf_code *code) {
    mf_result *result = mf_worker_call(worker, &(mf_request){MF_SIZED(mf_request), .code = code});
    if (mf_result_status(result) != MF_OK || (code == job && strcmp(mf_result_text(result), "true") != 0)) {
        fprintf(stderr, "%s\n", mf_result_text(result));
        exit(EXIT_FAILURE);
    }
    mf_result_free(result);
}

static mf_worker *serve(void) {
    mf_worker *worker = warmed ? mf_worker_fork(warmed, &options) : mf_worker_new(runtime, &options);
    if (!warmed) run(worker, loader);
    run(worker, job);
    return worker;
}

int main(int argc, char **argv) {
    if (argc != 6) return EXIT_FAILURE;
    long count = strtol(argv[3], NULL, 10);
    runtime = mf_runtime_new(NULL);
    loader = compile_loader(argv[4]);
    job = compile(argv[5]);
    mf_worker *first = serve(); /* it keeps the library compiled */
    if (strcmp(argv[1], "fork") == 0) {
        double start = seconds();
        if (!(warmed = mf_template_new(first, NULL))) return EXIT_FAILURE;
        printf("template_ms %f\n", (seconds() - start) * 1e3);
    }
    bool keeps_them = strcmp(argv[2], "memory") == 0;
    double memory = memory_kib(), start = seconds();
    for (long i = 0; i < count; i++) {
        mf_worker *worker = serve();
        if (!keeps_them) mf_worker_free(worker);
    }
    printf("us %f\nkib %f\n", (seconds() - start) * 1e6 / (double)count, (memory_kib() - memory) / (double)count);
    return EXIT_SUCCESS;
}
