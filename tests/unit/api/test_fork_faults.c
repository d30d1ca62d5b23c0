/* As test_faults.c, for making a template, forking it, and doing both again with the fork. */
#include "fixture.h"

#include "base/fault.h"
#include "vm/worker/poll_fault.h"

#include <stdlib.h>

/* One of each thing that a template copies, shares or has to fix up. */
static const char library[] =
    "var keys = [{}, Symbol('s'), {}], map = new Map(keys.map((key, i) => [key, i])), weak = new WeakMap([[map, 5]]);"
    "var ref = new WeakRef(map), registry = new FinalizationRegistry(() => {}); registry.register(map, 1);"
    "var bytes = new Uint8Array(70000).fill(2), growing = new ArrayBuffer(8, { maxByteLength: 1 << 20 });"
    "var things = [wrap(), wrap()], other = newRealm(), large = new Array(20000).fill(1n << 70n);"
    "var pattern = /b+/, text = 'ab'.repeat(50) + pattern.exec('abb'), numbers = (function* () { yield 7; })();"
    "var money = new Intl.NumberFormat('en'); clearTimeout(setTimeout(() => {}, 1));"
    "function hot(point) { return point.x + 1; } for (let x = 0; x < 2000; x++) hot({ x });"
    "function unused() { return text.length; }"
    "function use() { return new Promise((resolve) => setImmediate(resolve)).then(() => [map.get(keys[2]),"
    "  weak.get(ref.deref()), bytes[69999], other.eval('3'), pattern.test(text), money.format(1000), hot({ x: 8 }),"
    "  unused(), things.length, large.length].join(' ')); }";
static const char expected[] = "2 5 2 3 true 1,000 9 102 2 20000";

/* ---- What the host offers ---- */

static atomic_int live_things;

static void *copy_thing(UNUSED const void *data) {
    void *copy = mem_alloc(1);
    live_things += copy != NULL;
    return copy;
}

static void destroy_thing(void *data) {
    live_things--;
    mem_free(data);
}

static mf_value wrap(mf_context *cx, UNUSED const mf_call *call) {
    static const mf_class type = {MF_SIZED(mf_class), .name = "Thing", .destroy = destroy_thing, .copy = copy_thing};
    return mf_wrap(cx, &type, mf_class_prototype(cx, &type), copy_thing(NULL));
}

static mf_value new_realm(mf_context *cx, UNUSED const mf_call *call) { return mf_realm_new(cx, NULL); }
static mf_value grant(mf_context *cx, UNUSED void *data) { return mf_boolean(mf_grant(cx, MF_GRANT_TIMERS)); }

/* ---- The steps. Each makes what it needs, and then has its fault. ---- */

typedef struct Fault {
    void (*arm)(FaultKind kind, unsigned nth); /* NULL to terminate at a poll */
    FaultKind kind;
    unsigned nth;
    bool has_struck;
} Fault;

static void arm_resource(const Fault *fault) {
    if (fault->arm) fault->arm(fault->kind, fault->nth);
}

static void arm_poll(const Fault *fault, mf_worker *worker) {
    if (!fault->arm) poll_fault_arm(&((Worker *)worker)->cx, fault->nth, NULL);
}

static void disarm(Fault *fault) { fault->has_struck = fault->arm ? fault_disarm(fault->kind) : poll_fault_disarm(); }

/* Frees the result. */
static void expect_clean_failure(const Fault *fault, mf_result *result) {
    mf_status status = mf_result_status(result);
    bool is_refusal =
        status == MF_OUT_OF_MEMORY || (status == MF_THREW && strstr(mf_result_text(result), "allocation failed"));
    if (!fault->has_struck || (fault->arm ? !is_refusal : status != MF_TERMINATED))
        fail_msg("%s at fault %u: %s", mf_status_name(status), fault->nth, mf_result_text(result));
    mf_result_free(result);
}

static mf_worker *loaded_worker(void) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_RESULT(mf_worker_run(worker, grant, NULL), MF_OK, "true");
    define_function(worker, "wrap", wrap, NULL);
    define_function(worker, "newRealm", new_realm, NULL);
    EXPECT_EVAL(worker, library, NULL);
    EXPECT_EVAL(worker, "hot({ x: 1 })", "2");
    return worker;
}

static mf_template *first_template(void) {
    mf_worker *worker = loaded_worker();
    mf_template *template = mf_template_new(worker, NULL);
    assert_non_null(template);
    mf_worker_free(worker);
    return template;
}

static void expect_working_fork(mf_template *template) {
    mf_worker *fork = mf_worker_fork(template, NULL);
    EXPECT_EVAL(fork, "use()", expected);
    mf_worker_free(fork);
}

/* A template that is made in spite of a fault must work. Frees the worker. */
static void freeze(Fault *fault, mf_worker *worker) {
    mf_result *error;
    arm_poll(fault, worker);
    arm_resource(fault);
    mf_template *template = mf_template_new(worker, &error);
    disarm(fault);
    mf_worker_free(worker);
    if (template)
        expect_working_fork(template);
    else
        expect_clean_failure(fault, error);
    mf_template_free(template);
}

static void make_template(Fault *fault) { freeze(fault, loaded_worker()); }

static void make_template_of_fork(Fault *fault) {
    mf_template *template = first_template();
    mf_worker *fork = mf_worker_fork(template, NULL);
    mf_template_free(template);
    EXPECT_EVAL(fork, "use()", expected);
    freeze(fault, fork);
}

/* Whatever becomes of one fork, the next works. */
static void use_fork(Fault *fault) {
    mf_template *template = first_template();
    arm_resource(fault);
    mf_worker *fork = mf_worker_fork(template, NULL);
    if (fork) arm_poll(fault, fork);
    mf_result *result = mf_worker_eval(fork, "use()", NULL);
    disarm(fault);
    if (mf_result_status(result) == MF_OK)
        EXPECT_RESULT(result, MF_OK, expected);
    else
        expect_clean_failure(fault, result);
    mf_worker_free(fork);
    expect_working_fork(template);
    mf_template_free(template);
}

/* ---- Sweeping ---- */

static const struct {
    const char *name;
    void (*run)(Fault *fault);
} steps[] = {
    {"making a template", make_template}, {"a fork", use_fork}, {"making a template of a fork", make_template_of_fork}};

/* To save time. The program's argument overrides both. */
static unsigned resource_step = 3, poll_step = 211;

/* Returns how many runs had the fault. Each has a runtime of its own, whose pools are empty. */
static unsigned sweep(void (*run)(Fault *fault), Fault fault, unsigned step) {
    for (unsigned count = 0;; count++) {
        fault.nth = 1 + count * step;
        fixture_open(NULL);
        run(&fault);
        fixture_close(NULL);
        assert_int_equal(live_things, 0);
        if (!fault.has_struck) return count;
    }
}

static void any_refused_resource_ends_in_success_or_a_clean_error(UNUSED void **state) {
    for (FaultKind kind = FAULT_MALLOC; kind <= FAULT_MPROTECT; kind++) {
        unsigned count = 0, step = kind == FAULT_MALLOC ? resource_step : 1;
        for (size_t i = 0; i < COUNT_OF(steps); i++)
            count += sweep(steps[i].run, (Fault){.arm = fault_arm, .kind = kind}, step) +
                     sweep(steps[i].run, (Fault){.arm = fault_arm_lasting, .kind = kind}, step);
        assert_true(count > 0);
        print_message("%u runs with a failed %s\n", count, fault_kind_names[kind]);
    }
}

static void a_worker_can_be_terminated_at_any_poll(UNUSED void **state) {
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        unsigned count = sweep(steps[i].run, (Fault){0}, poll_step);
        assert_true(count > 0);
        print_message("%u runs of %s were terminated\n", count, steps[i].name);
    }
}

int main(int argc, char **argv) {
    if (argc > 1) resource_step = poll_step = (unsigned)strtoul(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_refused_resource_ends_in_success_or_a_clean_error),
        cmocka_unit_test(a_worker_can_be_terminated_at_any_poll),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
