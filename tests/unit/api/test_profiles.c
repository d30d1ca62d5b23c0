/* src/profile from C: that a snapshot misses no cell, and what happens when memory runs out.
 * tests/inspector checks what profiles and snapshots say. */
#include "fixture.h"

#include "base/fault.h"
#include "profile/heap_graph.h"
#include "vm/exec/error.h"

static const char zoo[] =
    "class Keeper { #secret = {}; get pet() {} *walk(a) { let b = [a]; yield; return b; } }"
    "const key = {}, rope = 'x'.repeat(40) + Math.random();"
    "globalThis.zoo = [new Keeper().walk({}), new Map([[key, 1n << 80n]]), new WeakMap([[key, {}]]), new WeakRef(key),"
    "  /a(b)/.exec('ab'), new Proxy({}, {}), new DataView(new ArrayBuffer(9)), Object(Symbol.for('s')), new Error('e'),"
    "  (async (x) => await new Promise((resolve) => (globalThis.go = resolve)))(), Keeper.bind(1, 2), rope.slice(1),"
    "  (function (a) { with ({}) return eval('var v = () => arguments; v'); })(), new FinalizationRegistry(() => {}),"
    "  [1].values().map((x) => x), new DisposableStack(), Object.create(null), { [2 ** 31]: {}, get 5() {} }];"
    "zoo[0].next(); 0";

typedef struct Counter {
    JsonSink sink;
    size_t size;
} Counter;

static bool count_bytes(JsonSink *sink, UNUSED const char *text, size_t size) {
    CONTAINER_OF(sink, Counter, sink)->size += size;
    return true;
}

typedef struct Census {
    CellVisitor visitor;
    const HeapIds *ids;
    unsigned missing;
} Census;

static void check_cell(CellVisitor *visitor, Cell *cell) {
    Census *census = CONTAINER_OF(visitor, Census, visitor);
    census->missing += heap_ids_get(census->ids, cell) == 0;
}

static unsigned missing_count;

static void take_exactly(Worker *worker) {
    Context *cx = &worker->cx;
    const char *stack_base = cx->heap.stack_base;
    cx->heap.stack_base = NULL;
    HeapIds *ids = heap_ids_new(cx);
    heap_snapshot_free(heap_snapshot_take(cx, ids));
    Census census = {{check_cell}, ids, 0};
    gc_visit_cells(&cx->heap, &census.visitor);
    missing_count = census.missing;
    heap_ids_free(ids);
    cx->heap.stack_base = stack_base;
}

static void test_a_snapshot_has_every_live_cell(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_EVAL(worker, zoo, "0");
    mf_template *template = mf_template_new(worker, NULL);
    mf_worker *workers[] = {worker, mf_worker_fork(template, NULL)};
    for (size_t i = 0; i < COUNT_OF(workers); i++) {
        EXPECT_EVAL(workers[i], "0", "0");
        missing_count = 1;
        assert_true(worker_run_here(&workers[i]->worker, take_exactly));
        assert_int_equal(missing_count, 0);
        mf_worker_free(workers[i]);
    }
    mf_template_free(template);
}

static unsigned refusal_count;

static mf_value fail_each_allocation(mf_context *context, UNUSED void *data) {
    Context *cx = context_of(context);
    HeapIds *ids = heap_ids_new(cx);
    for (unsigned n = 1, is_injected = true; is_injected; n++) {
        fault_arm(FAULT_MALLOC, n);
        HeapSnapshot *snapshot = heap_snapshot_take(cx, ids);
        is_injected = fault_disarm(FAULT_MALLOC);
        Value error;
        if (snapshot)
            heap_snapshot_free(snapshot);
        else
            refusal_count += is_injected && error_catch(cx, &error);
    }
    heap_ids_free(ids);
    return eval_text(context, "zoo.length");
}

static void test_a_snapshot_without_memory_is_an_exception(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_EVAL(worker, zoo, "0");
    EXPECT_RESULT(mf_worker_run(worker, fail_each_allocation, NULL), MF_OK, "18");
    assert_true(refusal_count > 20);
    mf_worker_free(worker);
}

static unsigned sample_fault_count;

/* Two profiles at once, of a stack that needs every table to grow. */
static mf_value sample_without_memory(mf_context *context, UNUSED const mf_call *call) {
    enum { INTERVAL = 50000 };
    Context *cx = context_of(context);
    for (bool is_injected = true; is_injected;) {
        CpuProfile *profiles[] = {cpu_profile_start(cx, INTERVAL), cpu_profile_start(cx, INTERVAL)};
        for (uint64_t end = task_cpu_time(cx->task) + INTERVAL; task_cpu_time(cx->task) < end;) continue;
        fault_arm(FAULT_MALLOC, ++sample_fault_count);
        probes_sample(cx);
        is_injected = fault_disarm(FAULT_MALLOC);
        for (size_t i = 0; i < COUNT_OF(profiles); i++) {
            Counter counter = {{count_bytes}, 0};
            cpu_profile_stop(profiles[i]);
            if (!cpu_profile_write(profiles[i], &counter.sink) || counter.size == 0) PANIC("no profile");
            cpu_profile_free(profiles[i]);
        }
    }
    return mf_number(cx->probes == NULL && cx->task->sample_interval == 0);
}

static void test_a_profile_outlives_a_lack_of_memory(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    define_function(worker, "sample", sample_without_memory, NULL);
    EXPECT_EVAL(worker, "(function deep(n) { return n ? eval(`deep(${n - 1})`) : sample(); })(40)", "1");
    assert_true(sample_fault_count > 10);
    mf_worker_free(worker);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(test_a_snapshot_has_every_live_cell),
        API_TEST(test_a_snapshot_without_memory_is_an_exception),
        API_TEST(test_a_profile_outlives_a_lack_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
