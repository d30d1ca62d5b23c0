/* Measures workers through the C API. Usage: mayfly_host costs LIBRARY | idle COUNT | latency | newcomer | sleeper |
 * overload | groups | terminate | scaling */
#include "../../tests/huge_operations.h"
#include "measure.h"

#include <mayfly.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

static mf_runtime *runtime;

static void open_runtime(unsigned carriers) {
    runtime = mf_runtime_new(&(mf_runtime_options){MF_SIZED(mf_runtime_options), .carriers = carriers});
}

static void expect(mf_result *result, const char *text) {
    if (text && strcmp(mf_result_text(result), text) != 0) {
        fprintf(stderr, "expected %s, got %s\n", text, mf_result_text(result));
        exit(EXIT_FAILURE);
    }
    mf_result_free(result);
}

static mf_result *next_result(void) {
    mf_result *result;
    while (!(result = mf_runtime_next_result(runtime)))
        poll(&(struct pollfd){.fd = mf_runtime_fd(runtime), .events = POLLIN}, 1, -1);
    return result;
}

static mf_value run_code(mf_context *cx, void *code) { return mf_run_code(cx, code); }

enum { REALM_COUNT = 20000 };

static mf_value make_realms(mf_context *cx, void *unused) {
    (void)unused;
    mf_value all = mf_array(cx, 0, NULL);
    double start = seconds(), before = memory_kib();
    for (size_t i = 0; i < REALM_COUNT; i++) mf_set_index(cx, all, i, mf_realm_new(cx, NULL));
    printf("realm_us %g\nrealm_kib %g\n", (seconds() - start) * 1e6 / REALM_COUNT,
           (memory_kib() - before) / REALM_COUNT);
    return mf_get(cx, all, "length");
}

/* All on this one thread, as the peer is. */
static void measure_costs(const char *library) {
    enum { COUNT = 20000 };
    const char *job = read_job(library);
    mf_code *code = mf_compile(runtime, job, strlen(job), "job", NULL);
    for (int loads_library = 0; loads_library <= 1; loads_library++) {
        double start = seconds();
        for (int i = 0; i < COUNT; i++) {
            mf_worker *worker = mf_worker_new(runtime, NULL);
            expect(loads_library ? mf_worker_run(worker, run_code, code) : mf_worker_eval(worker, "6 * 7", "empty"),
                   loads_library ? JOB_ANSWER : "42");
            mf_worker_free(worker);
        }
        printf("%s %g\n", loads_library ? "job_us" : "empty_us", (seconds() - start) * 1e6 / COUNT);
    }
    expect(mf_worker_run(mf_worker_new(runtime, NULL), make_realms, NULL), "20000");
}

static mf_worker **start_workers(size_t count, const char *script) {
    mf_worker **workers = calloc(count, sizeof *workers);
    for (size_t i = 0; i < count; i++)
        mf_worker_post_eval(workers[i] = mf_worker_new(runtime, NULL), script, "bench", NULL, NULL);
    return workers;
}

static void end_workers(mf_worker **workers, size_t count) {
    for (size_t i = 0; i < count; i++) mf_worker_terminate(workers[i]);
    for (size_t i = 0; i < count; i++) {
        mf_worker_wait(workers[i]);
        mf_worker_free(workers[i]);
    }
    free(workers);
    for (mf_result *result; (result = mf_runtime_next_result(runtime));) mf_result_free(result);
}

static void measure_idle(size_t count) {
    double before = memory_kib(), start = seconds();
    mf_worker **workers =
        start_workers(count, "var state = { requests: 0 }; function handle() { return ++state.requests; } handle()");
    for (size_t i = 0; i < count; i++) expect(next_result(), "1");
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("start_us %g\nuser_us %g\n", (seconds() - start) * 1e6 / (double)count,
           ((double)usage.ru_utime.tv_sec * 1e6 + (double)usage.ru_utime.tv_usec) / (double)count);
    sleep(2);
    double cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    sleep(1);
    printf("cpu_ms %g\nkib %g\n", (read_clock(CLOCK_PROCESS_CPUTIME_ID) - cpu) * 1e3,
           (memory_kib() - before) / (double)count);
    end_workers(workers, count);
    sleep(2);
    printf("left_mib %g\n", (memory_kib() - before) / 1024);
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_percentiles(double *samples, size_t count) {
    qsort(samples, count, sizeof *samples, compare_doubles);
    printf("p50_ms %g\np99_ms %g\n", samples[count / 2], samples[count * 99 / 100]);
}

static void measure_latency(void) {
    enum { EACH = 25, SAMPLES = 500 };
    static const char *const spinners[] = {
        "for (;;);", "for (;;) /(a+)+b/.test('a'.repeat(40));",
        "for (const text = 'ab '.repeat(1e6);;) text.replaceAll('b', 'cc');",
        "for (const list = Array.from({ length: 2e5 }, Math.random);;) JSON.parse(JSON.stringify(list.toSorted()));"};
    for (size_t i = 0; i < sizeof spinners / sizeof *spinners; i++) free(start_workers(EACH, spinners[i]));
    mf_worker **sleeper = start_workers(1, "1");
    expect(next_result(), "1");
    sleep(1);
    double samples[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        usleep(5000);
        double start = seconds();
        expect(mf_worker_eval(*sleeper, "6 * 7", "bench"), "42");
        samples[i] = (seconds() - start) * 1e3;
    }
    free(sleeper);
    print_percentiles(samples, SAMPLES);
}

/* In ms, from starting a worker to its answer. */
static double time_newcomer(void) {
    double start = seconds();
    mf_worker **newcomer = start_workers(1, "6 * 7");
    expect(next_result(), "42");
    double ms = (seconds() - start) * 1e3;
    end_workers(newcomer, 1);
    return ms;
}

/* Its work is posted straight after that of the spinners. */
static void measure_newcomer(void) {
    enum { SPINNERS = 100, SAMPLES = 200 };
    double samples[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        mf_worker **spinners = start_workers(SPINNERS, "for (;;);");
        samples[i] = time_newcomer();
        end_workers(spinners, SPINNERS);
    }
    print_percentiles(samples, SAMPLES);
}

static mf_value run_with_timers(mf_context *cx, void *script) {
    mf_grant(cx, MF_GRANT_TIMERS | MF_GRANT_WEB);
    return mf_eval(cx, script, strlen(script), "bench");
}

/* How long a sleep of 1 ms lasts. Each busy worker would take about a quarter of a core. */
static void measure_sleeper(void) {
    enum { BUSY = 1000, SAMPLES = 500 };
    static char busy[] = "setInterval(() => { for (let i = 0; i < 3e5; i++); }, 1)",
                naps[] = "const sleep = (ms) => new Promise((done) => setTimeout(done, ms));"
                         "(async () => { const samples = new Float64Array(500); await sleep(2000);"
                         "for (let i = 0; i < samples.length; i++) { await sleep(10); const start = performance.now();"
                         "await sleep(1); samples[i] = performance.now() - start; } return samples; })()";
    for (int i = 0; i < BUSY; i++) mf_worker_post(mf_worker_new(runtime, NULL), run_with_timers, mf_result_free, busy);
    mf_worker_submit(mf_worker_new(runtime, NULL),
                     &(mf_request){MF_SIZED(mf_request), .task = run_with_timers, .data = naps, .form = MF_AS_BYTES});
    mf_result *result = next_result();
    double samples[SAMPLES];
    if (mf_result_size(result) != sizeof samples) expect(result, "the samples");
    memcpy(samples, mf_result_text(result), sizeof samples);
    mf_result_free(result);
    print_percentiles(samples, SAMPLES);
}

/* Each neighbour mostly sleeps, but together they want more than the machine has. */
static void measure_overload(void) {
    enum { LIGHT = 300, SAMPLES = 50 };
    static char light[] = "setInterval(() => { for (let i = 0; i < 5e4; i++); }, 1)";
    for (int i = 0; i < LIGHT; i++)
        mf_worker_post(mf_worker_new(runtime, NULL), run_with_timers, mf_result_free, light);
    sleep(3);
    double samples[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        samples[i] = time_newcomer();
    }
    print_percentiles(samples, SAMPLES);
}

/* On one carrier, since a group of one can use no more. */
static void measure_groups(void) {
    enum { CROWD = 100 };
    mf_runtime_free(runtime);
    open_runtime(1);
    mf_group *groups[] = {mf_group_new(runtime), mf_group_new(runtime)};
    mf_worker *workers[1 + CROWD];
    for (int i = 0; i <= CROWD; i++) {
        workers[i] = mf_worker_new(runtime, &(mf_worker_options){MF_SIZED(mf_worker_options), .group = groups[i != 0]});
        mf_worker_post_eval(workers[i], "for (;;);", "bench", mf_result_free, NULL);
    }
    sleep(3);
    double used[2] = {0};
    for (int i = 0; i <= CROWD; i++) {
        mf_worker_usage usage = {MF_SIZED(mf_worker_usage)};
        mf_worker_get_usage(workers[i], &usage);
        used[i != 0] += (double)usage.cpu_ns;
    }
    printf("ratio %g\n", used[1] / used[0]);
    mf_group_free(groups[0]);
    mf_group_free(groups[1]);
}

static mf_value grant(mf_context *cx, void *unused) {
    (void)unused;
    return mf_boolean(mf_grant(cx, MF_GRANT_WEB));
}

/* Each operation is run once to learn how long it takes, and then ended at several points along the way. */
static void measure_terminate(void) {
    enum { POINTS = 3 };
    double worst = 0;
    for (size_t i = 0; i < sizeof huge_operations / sizeof *huge_operations; i++) {
        double duration = 0;
        for (int point = 0; point <= POINTS; point++) {
            mf_worker **worker = start_workers(1, "const N = 12 * 2 ** 20;" HUGE_INPUTS);
            expect(next_result(), NULL);
            expect(mf_worker_run(*worker, grant, NULL), "true");
            char script[256];
            snprintf(script, sizeof script, "%s; 0", huge_operations[i].inputs);
            expect(mf_worker_eval(*worker, script, "inputs"), "0");
            snprintf(script, sizeof script, "%s; 0", huge_operations[i].operation);
            double start = seconds();
            mf_worker_post_eval(*worker, script, "operation", NULL, NULL);
            if (point > 0) {
                usleep((useconds_t)(duration * 1e6 * point / (POINTS + 1)));
                start = seconds();
                mf_worker_terminate(*worker);
            }
            expect(next_result(), point == 0 ? "0" : NULL);
            double elapsed = seconds() - start;
            end_workers(worker, 1);
            if (point == 0)
                duration = elapsed;
            else if (elapsed > worst)
                worst = elapsed;
            if (point > 0 && elapsed > 0.025)
                fprintf(stderr, "%s: %.0f ms to end\n", huge_operations[i].operation, elapsed * 1e3);
            if (duration < 0.010) break;
        }
    }
    printf("worst_ms %g\n", worst * 1e3);
}

static double time_busy_workers(void) {
    enum { COUNT = 200 };
    double start = seconds();
    mf_worker **workers = start_workers(
        COUNT, "(() => { let list; for (let i = 0; i < 6e5; i++) list = i % 100 ? { list, i } : null; return 1; })()");
    for (size_t i = 0; i < COUNT; i++) expect(next_result(), "1");
    double elapsed = seconds() - start;
    end_workers(workers, COUNT);
    return elapsed;
}

/* The two take turns, and each has its best time counted: on a shared host, a core's speed changes by the second. */
static void measure_scaling(void) {
    enum { ROUNDS = 8 };
    double best[2];
    for (int round = 0; round < ROUNDS; round++) {
        for (unsigned carriers = 1; carriers <= 2; carriers++) {
            mf_runtime_free(runtime);
            open_runtime(carriers);
            double elapsed = time_busy_workers();
            if (round == 0 || elapsed < best[carriers - 1]) best[carriers - 1] = elapsed;
        }
    }
    printf("speedup %g\n", best[0] / best[1]);
}

int main(int argc, char **argv) {
    open_runtime(0);
    if (argc == 3 && strcmp(argv[1], "costs") == 0)
        measure_costs(argv[2]);
    else if (argc == 3 && strcmp(argv[1], "idle") == 0)
        measure_idle(strtoul(argv[2], NULL, 10));
    else if (argc == 2 && strcmp(argv[1], "latency") == 0)
        measure_latency();
    else if (argc == 2 && strcmp(argv[1], "newcomer") == 0)
        measure_newcomer();
    else if (argc == 2 && strcmp(argv[1], "sleeper") == 0)
        measure_sleeper();
    else if (argc == 2 && strcmp(argv[1], "overload") == 0)
        measure_overload();
    else if (argc == 2 && strcmp(argv[1], "groups") == 0)
        measure_groups();
    else if (argc == 2 && strcmp(argv[1], "terminate") == 0)
        measure_terminate();
    else if (argc == 2 && strcmp(argv[1], "scaling") == 0)
        measure_scaling();
    else
        return EXIT_FAILURE;
    mf_runtime_free(runtime);
    return EXIT_SUCCESS;
}
