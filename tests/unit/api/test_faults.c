/* Fails the Nth request for each resource, and terminates at the Nth poll, for every N. Each run has a runtime of its
 * own.
 * Usage: api_faults [STEP [NAME]], to try every STEPth fault rather than the usual sample, in the workloads whose name
 * contains NAME. */
#include "fixture.h"
#include "library_workloads.h"

#include "base/fault.h"
#include "features/typescript/typescript.h"
#include "host/library.h"
#include "vm/worker/interrupt.h"

#include <dlfcn.h>
#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>

/* One run. */
static struct {
    const Workload *workload;
    mf_code *code;
    mf_worker *worker, *peer;
    mf_inspector *inspector;
    mf_result *outcome;
    sem_t has_outcome;
    bool may_throw_anything;
    atomic_int unreleased; /* wrappers, hooks and calls that Mayfly has been given and not yet given back */
} run;

/* ---- What the host offers ---- */

static mf_value load(mf_context *cx, UNUSED const char *name, UNUSED void *data) {
    return mf_string(cx, "export default await 42;");
}

static void release(UNUSED void *data) { run.unreleased--; }
static void release_hook(UNUSED mf_context *cx, void *data) { release(data); }
static void do_nothing(UNUSED void *data) {}

static mf_value wrap(mf_context *cx, UNUSED void *data) {
    static const mf_class type = {MF_SIZED(mf_class), .name = "Thing", .destroy = release};
    run.unreleased += mf_realm_on_cleanup(cx, release_hook, NULL) + 1;
    mf_value wrapper = mf_wrap(cx, &type, mf_class_prototype(cx, &type), &run);
    mf_set_external_size(cx, wrapper, 1000);
    return wrapper;
}

static mf_value settle(mf_context *cx, void *handle) {
    mf_value value = cx ? mf_handle_get(cx, handle) : mf_undefined();
    mf_handle_free(cx, handle);
    release(NULL);
    return value;
}

static mf_value later(mf_context *cx, const mf_call *call) {
    mf_deferred *deferred;
    mf_handle *handle = mf_handle_new(cx, mf_argument(call, 0));
    mf_value promise = mf_promise_new(cx, &deferred);
    run.unreleased++;
    if (mf_type_of(promise) == MF_FAILURE)
        settle(NULL, handle);
    else
        mf_deferred_settle(deferred, settle, handle);
    return promise;
}

static mf_value block(mf_context *cx, UNUSED const mf_call *call) {
    run.unreleased++;
    if (!mf_run_blocking(cx, do_nothing, release, NULL)) return mf_failure();
    release(NULL);
    return mf_boolean(true);
}

static mf_value collect(mf_context *cx, UNUSED const mf_call *call) {
    mf_collect(cx);
    return mf_undefined();
}

/* Queues a message for the worker's own inspector. */
static mf_value inspect(mf_context *cx, const mf_call *call) {
    size_t size;
    const char *json = mf_to_string(cx, mf_argument(call, 0), &size);
    if (!json) return mf_failure();
    if (!run.inspector) run.inspector = mf_inspector_new(run.worker, NULL);
    return mf_inspector_send(run.inspector, json, size) ? mf_undefined()
                                                        : mf_throw_error(cx, MF_ERROR, "The system refused");
}

static mf_value new_realm(mf_context *cx, UNUSED const mf_call *call) { return mf_realm_new(cx, NULL); }
static mf_value free_realm(mf_context *cx, const mf_call *call) {
    return mf_boolean(mf_realm_free(cx, mf_argument(call, 0)));
}
static mf_value wrap_in(mf_context *cx, const mf_call *call) {
    return mf_realm_run(cx, mf_argument(call, 0), wrap, NULL);
}
static mf_value run_code(mf_context *cx, UNUSED const mf_call *call) { return mf_run_code(cx, run.code); }
static mf_value grant_debugger(mf_context *cx, UNUSED const mf_call *call) { return mf_boolean(mf_grant_debugger(cx)); }

static mf_value strip_types(mf_context *cx, const mf_call *call) {
    String *text = value_as_string(value_of(mf_argument(call, 0)));
    return public_value(result_from_string(typescript_to_javascript(context_of(cx), text, ATOM(empty))));
}

/* Only the command has node:module, which exports this. */
static mf_value source_map_module(mf_context *cx, UNUSED const mf_call *call) {
    return public_value(library_require(context_of(cx), "internal/node/source_map"));
}

static const struct {
    const char *name;
    mf_native *native;
} natives[] = {{"newRealm", new_realm},
               {"freeRealm", free_realm},
               {"wrapIn", wrap_in},
               {"later", later},
               {"block", block},
               {"runCode", run_code},
               {"inspect", inspect},
               {"gc", collect},
               {"grantDebugger", grant_debugger},
               {"stripTypes", strip_types},
               {"sourceMapModule", source_map_module}};

static void ignore_output(UNUSED mf_stream stream, UNUSED const char *text, UNUSED size_t size, UNUSED void *data) {}
static void pass_on(mf_message *message, void *recipient) { mf_worker_send(*(mf_worker **)recipient, message); }

/* No reply will come. */
static void peer_ended(mf_result *result) {
    mf_worker_terminate(run.worker);
    mf_result_free(result);
}

static void peer_started(mf_result *result) {
    if (mf_result_status(result) != MF_OK) mf_worker_terminate(run.peer);
    mf_result_free(result);
}

/* ---- Running ---- */

static unsigned polls_left;

static bool count_down(Safepoint *safepoint) {
    if (polls_left > 0 && --polls_left == 0) safepoint_raise(safepoint, INTERRUPT_TERMINATE);
    bool goes_on = interrupt_serve(safepoint);
    if (polls_left > 0) safepoint_raise(safepoint, INTERRUPT_COLLECTOR);
    return goes_on;
}

static void verify_heap(mf_context *cx) {
    char message[256];
    if (!gc_verify(&context_of(cx)->heap, message, sizeof message)) PANIC(message);
}

static mf_value run_workload(mf_context *cx, UNUSED void *data) {
    if (polls_left > 0) {
        context_of(cx)->safepoint.serve = count_down;
        safepoint_raise(&context_of(cx)->safepoint, INTERRUPT_COLLECTOR);
    }
    if (run.workload->grants) mf_grant(cx, run.workload->grants);
    for (size_t i = 0; i < COUNT_OF(natives); i++)
        mf_set(cx, mf_global(cx), natives[i].name, mf_function(cx, natives[i].name, 1, natives[i].native, NULL));
    mf_value result = eval_text(cx, run.workload->source);
    verify_heap(cx);
    return result;
}

static mf_value run_peer(mf_context *cx, UNUSED void *data) {
    mf_grant(cx, MF_GRANT_MESSAGING);
    return eval_text(cx, "onmessage = ({ data }) => postMessage(data, [data.buffer]); 0");
}

static void keep_outcome(mf_result *result) {
    run.outcome = result;
    sem_post(&run.has_outcome);
}

static bool start_peer(mf_runtime *own) {
    run.peer = mf_worker_new(own, &(mf_worker_options){MF_SIZED(mf_worker_options), .data = &run.worker,
                                                       .on_message = pass_on, .on_exit = peer_ended});
    return mf_worker_post(run.peer, run_peer, peer_started, NULL);
}

static mf_status run_once(const Workload *workload) {
    run.workload = workload;
    run.outcome = NULL;
    run.peer = NULL;
    run.inspector = NULL;
    mf_runtime *own = mf_runtime_new(&(mf_runtime_options){MF_SIZED(mf_runtime_options), .carriers = 1});
    run.code = mf_compile(own, "6 * 7", 5, "code.js", NULL);
    run.worker = mf_worker_new(own, &(mf_worker_options){MF_SIZED(mf_worker_options), .cpu_budget_ms = 100000,
                                                         .data = &run.peer, .load_module = load,
                                                         .on_output = ignore_output, .on_message = pass_on});
    if (run.code && (!(workload->grants & MF_GRANT_MESSAGING) || start_peer(own)) &&
        mf_worker_post(run.worker, run_workload, keep_outcome, NULL))
        sem_wait(&run.has_outcome);
    mf_runtime_free(own);
    mf_inspector_free(run.inspector);
    mf_worker_free(run.peer);
    mf_worker_free(run.worker);
    mf_code_free(run.code);
    assert_int_equal(run.unreleased, 0);
    mf_status status = mf_result_status(run.outcome);
    if (status == MF_OK) assert_string_equal(mf_result_text(run.outcome), workload->expected);
    if (status == MF_THREW && !run.may_throw_anything && !strstr(mf_result_text(run.outcome), "allocation failed") &&
        !strstr(mf_result_text(run.outcome), "The system refused"))
        fail_msg("%s threw %s", workload->name, mf_result_text(run.outcome));
    mf_result_free(run.outcome);
    return status;
}

/* ---- Which faults are tried ---- */

static unsigned chosen_step; /* 0 for the usual sample */
static const char *chosen_name = "";

/* NULL past the last. */
static const Workload *workload_at(size_t index) {
    if (index < COUNT_OF(workloads)) return &workloads[index];
    index -= COUNT_OF(workloads);
    return index < COUNT_OF(library_workloads) ? &library_workloads[index] : NULL;
}

static bool is_chosen(const Workload *workload) { return strstr(workload->name, chosen_name); }

/* The fault to try after the nth. A library's sample thins out, so that it stays small however long the workload is. */
static unsigned next_fault(const Workload *workload, unsigned n, unsigned usual_step) {
    if (chosen_step) return n + chosen_step;
    return n + usual_step + (workload->grants & MF_GRANT_NODE_MODULES ? n / 4 : 0);
}

/* ---- The tests ---- */

/* Returns how many runs had a fault. */
static unsigned refuse_each(const Workload *workload, FaultKind kind, void (*arm)(FaultKind kind, unsigned nth)) {
    for (unsigned n = 1, count = 0;; n = next_fault(workload, n, 1), count++) {
        arm(kind, n);
        mf_status status = run_once(workload);
        if (!fault_disarm(kind)) {
            assert_int_equal(status, MF_OK);
            return count;
        }
        bool has_lost_peer = status == MF_TERMINATED && (workload->grants & MF_GRANT_MESSAGING);
        if (status != MF_OK && status != MF_OUT_OF_MEMORY && status != MF_THREW && !has_lost_peer)
            fail_msg("%s ended as %s at fault %u", workload->name, mf_status_name(status), n);
    }
}

static void any_refused_resource_ends_in_success_or_a_clean_error(UNUSED void **state) {
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        unsigned total = 0;
        const Workload *workload;
        for (size_t i = 0; (workload = workload_at(i)); i++) {
            if (!is_chosen(workload)) continue;
            unsigned count = refuse_each(workload, kind, fault_arm) + refuse_each(workload, kind, fault_arm_lasting);
            assert_true(count >= 2);
            total += count;
        }
        print_message("%u runs with a failed %s\n", total, fault_kind_names[kind]);
    }
}

/* OpenSSL calls malloc() itself, so it is given one that can fail. (ICU is not, since it would crash.) */
static atomic_uint openssl_requests_left;

static void *openssl_resize(void *block, size_t size, UNUSED const char *file, UNUSED int line) {
    if (openssl_requests_left == 0 || --openssl_requests_left != 0) return realloc(block, size);
    errno = ENOMEM;
    return NULL;
}
static void *openssl_allocate(size_t size, const char *file, int line) {
    return openssl_resize(NULL, size, file, line);
}

static void route_openssl(void) {
    void *library = dlopen("libcrypto.so.3", RTLD_LAZY | RTLD_NODELETE);
    int (*route)(typeof(&openssl_allocate), typeof(&openssl_resize), void *release) =
        library ? dlsym(library, "CRYPTO_set_mem_functions") : NULL;
    if (route) route(openssl_allocate, openssl_resize, NULL);
}

static void memory_refused_to_openssl_gives_an_error_and_no_wrong_answer(UNUSED void **state) {
    unsigned count = 0;
    const Workload *workload;
    for (size_t i = 0; (workload = workload_at(i)); i++) {
        if (!is_chosen(workload) || !strstr(workload->source, "crypto")) continue;
        assert_int_equal(run_once(workload), MF_OK); /* OpenSSL does not recover if setting itself up fails */
        run.may_throw_anything = true;
        for (unsigned n = 1; openssl_requests_left == 0; n = next_fault(workload, n, 1), count++) {
            openssl_requests_left = n;
            mf_status status = run_once(workload);
            assert_true(status == MF_OK || (status == MF_THREW && openssl_requests_left == 0));
        }
        openssl_requests_left = 0;
        run.may_throw_anything = false;
    }
    print_message("%u runs with a failed malloc inside OpenSSL\n", count);
}

#ifdef MAYFLY_ASAN
enum { POLL_STEP = 11 }; /* to save time */
#else
enum { POLL_STEP = 1 };
#endif

static void a_worker_can_be_terminated_at_any_poll(UNUSED void **state) {
    const Workload *workload;
    for (size_t i = 0; (workload = workload_at(i)); i++) {
        if (!is_chosen(workload)) continue;
        unsigned n = 0, count = 0;
        for (;; count++) {
            polls_left = n = next_fault(workload, n, POLL_STEP);
            mf_status status = run_once(workload);
            assert_true(status == MF_OK || (polls_left == 0 && status == MF_TERMINATED));
            if (polls_left != 0) break;
        }
        polls_left = 0;
        assert_true(n > 20);
        print_message("%u runs of %s were terminated\n", count, workload->name);
    }
}

int main(int argc, char **argv) {
    if (argc > 1) chosen_step = (unsigned)strtoul(argv[1], NULL, 10);
    if (argc > 2) chosen_name = argv[2];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_refused_resource_ends_in_success_or_a_clean_error),
        cmocka_unit_test(memory_refused_to_openssl_gives_an_error_and_no_wrong_answer),
        cmocka_unit_test(a_worker_can_be_terminated_at_any_poll),
    };
    route_openssl();
    sem_init(&run.has_outcome, 0, 0);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
