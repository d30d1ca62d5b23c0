/* Measures what sharing machine code gives, and what it can cost.
 * Usage: sharing_host LIBRARY SETUP JOB ODD_JOB
 * SETUP is a script that runs after the library. ODD_JOB gives the library other types than JOB does. */
#include "machine/code_memory.h"
#include "measure.h"

#include <mayfly.h>

enum { WARMING_JOBS = 400, SAMPLES = 201, NEIGHBOURS = 8, FEW = 100, MANY = 10000 };

static mf_runtime *runtime;

static mf_code *compile(const char *text) { return mf_compile(runtime, text, strlen(text), "bench.js", NULL); }

static mf_code *compile_file(const char *path) {
    FILE *file = fopen(path, "r");
    char *text = NULL;
    size_t capacity = 0;
    if (!file || getdelim(&text, &capacity, '\0', file) < 0) abort();
    fclose(file);
    mf_code *code = compile(text);
    free(text);
    return code;
}

/* Returns microseconds. */
static double run(mf_worker *worker, mf_code *code) {
    double start = seconds();
    mf_result *result = mf_worker_call(worker, &(mf_request){MF_SIZED(mf_request), .code = code});
    if (mf_result_status(result) != MF_OK) {
        fprintf(stderr, "%s\n", mf_result_text(result));
        exit(EXIT_FAILURE);
    }
    mf_result_free(result);
    return (seconds() - start) * 1e6;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *samples) {
    qsort(samples, SAMPLES, sizeof *samples, compare);
    return samples[SAMPLES / 2];
}

static double run_in_new_fork(mf_template *warmed, mf_code *job) {
    mf_worker *fork = mf_worker_fork(warmed, NULL);
    double us = run(fork, job);
    mf_worker_free(fork);
    return us;
}

/* Old neighbours and new forks take turns. */
static void time_jobs(const char *when, mf_template *warmed, mf_worker **neighbours, mf_code *job) {
    double in_warm[SAMPLES], in_fork[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        run(neighbours[i % NEIGHBOURS], job);
        in_warm[i] = run(neighbours[i % NEIGHBOURS], job);
        in_fork[i] = run_in_new_fork(warmed, job);
    }
    printf("warm_%s_us %f\nfork_%s_us %f\n", when, median(in_warm), when, median(in_fork));
}

int main(int argc, char **argv) {
    if (argc != 5) return EXIT_FAILURE;
    runtime = mf_runtime_new(NULL);
    mf_code *job = compile(argv[3]), *odd_job = compile(argv[4]);
    mf_worker *first = mf_worker_new(runtime, NULL), *neighbours[NEIGHBOURS];
    run(first, compile_file(argv[1]));
    run(first, compile(argv[2]));
    for (int i = 0; i < 5 * WARMING_JOBS; i++) run(first, job);
    mf_template *warmed = mf_template_new(first, NULL);
    if (!warmed) return EXIT_FAILURE;

    for (int i = 1; i <= MANY; i++) {
        run_in_new_fork(warmed, job);
        if (i == FEW || i == MANY) printf("code_%d_kib %f\n", i, (double)code_memory_bytes_in_use() / 1024);
    }
    for (int i = 0; i < NEIGHBOURS; i++) {
        neighbours[i] = mf_worker_fork(warmed, NULL);
        for (int turn = 0; turn < WARMING_JOBS / NEIGHBOURS; turn++) run(neighbours[i], job);
    }
    time_jobs("before", warmed, neighbours, job);
    mf_worker *odd = mf_worker_fork(warmed, NULL);
    for (int i = 0; i < WARMING_JOBS; i++) run(odd, odd_job);
    time_jobs("after", warmed, neighbours, job);
    return EXIT_SUCCESS;
}
