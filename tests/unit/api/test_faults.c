/* Fails the Nth request for each resource, and terminates at the Nth poll, for every N. */
#include "fixture.h"

#include "base/fault.h"
#include "vm/interrupt.h"

static const char workload[] =
    "class Counter { #n = 0; *[Symbol.iterator]() { while (this.#n < 20) yield this.#n++; } }"
    "const table = new Map([...new Counter()].map((n) => [`key${n}`, { [`name${n}`]: n, big: 7n ** BigInt(n) }]));"
    "const text = JSON.stringify([...table.keys()]).replace(/key(?<n>\\d+)/g, '$<n>');"
    "const weak = new WeakMap([[table, new Uint8Array(5000).fill(1)]]), wide = new "
    "Array(300).fill('\\u0416'.repeat(9)).join();"
    "async function* lines() { using guard = { [Symbol.dispose]() {} }; yield* JSON.parse(text); }"
    "try { new Proxy({}, { get: () => null.x }).y; } catch (error) { error.stack; }"
    "Array.fromAsync(lines()).then(async (all) => [all.sort().length, (await import('m')).default, "
    "weak.get(table).length, eval('wide.length'),"
    "  new Date(0).toISOString().length, other.Function('return 1')()].join())";
static const char expected[] = "20,42,5000,2999,24,1";

static mf_value load(mf_context *cx, UNUSED const char *name, UNUSED void *data) {
    return mf_string(cx, "export default await 42;");
}

static unsigned polls_left;

static bool count_down(Safepoint *safepoint) {
    if (polls_left > 0 && --polls_left == 0) safepoint_raise(safepoint, INTERRUPT_TERMINATE);
    bool goes_on = interrupt_serve(safepoint);
    if (polls_left > 0) safepoint_raise(safepoint, INTERRUPT_COLLECTOR);
    return goes_on;
}

static mf_value run_workload(mf_context *cx, UNUSED void *data) {
    if (polls_left > 0) {
        context_of(cx)->safepoint.serve = count_down;
        safepoint_raise(&context_of(cx)->safepoint, INTERRUPT_COLLECTOR);
    }
    mf_set(cx, mf_global(cx), "other", mf_realm_new(cx, cx));
    mf_value result = eval_text(cx, workload);
    char message[256];
    if (!gc_verify(&context_of(cx)->heap, message, sizeof message)) PANIC(message);
    return result;
}

static mf_result *outcome;
static atomic_bool has_outcome;

static void keep_outcome(mf_result *result) {
    outcome = result;
    atomic_store(&has_outcome, true);
}

static mf_status run_once(void) {
    mf_runtime *own = mf_runtime_new(&(mf_runtime_options){MF_SIZED(mf_runtime_options), .carriers = 1});
    mf_worker *worker = mf_worker_new(own, &(mf_worker_options){MF_SIZED(mf_worker_options), .load_module = load});
    outcome = NULL;
    if (mf_worker_post(worker, run_workload, keep_outcome, NULL)) {
        mf_worker_finish(worker);
        mf_worker_wait(worker);
        assert_true(atomic_exchange(&has_outcome, false));
    }
    mf_worker_free(worker);
    mf_runtime_free(own);
    mf_status status = mf_result_status(outcome);
    if (status == MF_OK) assert_string_equal(mf_result_text(outcome), expected);
    if (status == MF_THREW) assert_string_equal(mf_result_error_name(outcome), "RangeError");
    mf_result_free(outcome);
    return status;
}

static void any_refused_resource_ends_in_success_or_a_clean_error(UNUSED void **state) {
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        unsigned n = 0;
        for (bool was_injected = true; was_injected;) {
            fault_arm(kind, ++n);
            mf_status status = run_once();
            was_injected = fault_disarm(kind);
            assert_true(status == MF_OK || (was_injected && (status == MF_OUT_OF_MEMORY || status == MF_THREW)));
        }
        assert_true(n > 1);
        print_message("%u faults of kind %d\n", n - 1, kind);
    }
}

static void a_worker_can_be_terminated_at_any_poll(UNUSED void **state) {
    unsigned n = 0;
    mf_status status;
    do {
        polls_left = ++n;
        status = run_once();
        assert_true(status == MF_OK || (polls_left == 0 && status == MF_TERMINATED));
    } while (polls_left == 0);
    assert_true(n > 100);
    print_message("%u polls\n", n - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_refused_resource_ends_in_success_or_a_clean_error),
        cmocka_unit_test(a_worker_can_be_terminated_at_any_poll),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
