/* What mayfly.h promises a host about its options, its results and the pointers that it has borrowed. */
#include "fixture.h"

#include "base/fault.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static mf_worker *capped_worker(size_t cap) {
    return mf_worker_new(runtime, &(mf_worker_options){MF_SIZED(mf_worker_options), .memory_cap = cap});
}

/* ---- Options ---- */

static mf_value wrap_unsized(mf_context *cx, UNUSED void *data) {
    static const mf_class unsized = {.name = "Unsized"};
    return mf_wrap(cx, &unsized, mf_object(cx), cx);
}

static void a_struct_that_cannot_be_read_whole_is_refused(UNUSED void **state) {
    errno = 0;
    assert_null(mf_worker_new(runtime, &(mf_worker_options){.memory_cap = MIB}));
    assert_int_equal(errno, EINVAL);
    assert_null(mf_runtime_new(&(mf_runtime_options){.carriers = 1}));
    struct {
        mf_worker_options known;
        size_t later_limit;
    } later = {{.size = sizeof later}, 1};
    assert_null(mf_worker_new(runtime, &later.known));
    later.later_limit = 0;
    mf_worker *worker = mf_worker_new(runtime, &later.known);
    assert_null(mf_inspector_new(worker, &(mf_inspector_options){.data = worker}));
    EXPECT_RESULT(mf_worker_run(worker, wrap_unsized, NULL), MF_THREW,
                  "TypeError: The host gave an mf_class that lacks MF_SIZED, or is of a later version");
    mf_worker_free(worker);
}

static void a_worker_has_a_cap_unless_it_is_lifted(UNUSED void **state) {
    mf_worker *usual = mf_worker_new(runtime, NULL), *lifted = capped_worker(SIZE_MAX);
    assert_in_range(usual->worker.cx.heap.cap, MIB, SIZE_MAX / 2);
    assert_int_equal(lifted->worker.cx.heap.cap, SIZE_MAX);
    EXPECT_THROW(usual, "new ArrayBuffer(2 ** 50)", "RangeError: Array buffer allocation failed");
    mf_worker_free(usual);
    mf_worker_free(lifted);
}

/* ---- Results ---- */

static void a_large_value_does_not_end_its_worker(UNUSED void **state) {
    const char *too_large = "[The text of this value does not fit the memory cap]";
    mf_worker *worker = capped_worker(8 * MIB);
    EXPECT_EVAL(worker, "globalThis.rows = Array(1e5).fill('x'.repeat(100))", too_large);
    EXPECT_THROW(worker, "throw rows", too_large);
    EXPECT_EVAL(worker, "for (var rope = 'x'.repeat(100), i = 0; i < 20; i++) rope += rope", too_large);
    EXPECT_EVAL(worker, "({ toString() { for (let list; ; ) list = { list } } })", too_large);
    mf_result *result = mf_worker_eval(worker, "'\\xE9'.repeat(3e6)", NULL);
    assert_int_equal(mf_result_size(result), 6000000);
    mf_result_free(result);
    EXPECT_EVAL(worker, "rows.length", "100000");
    EXPECT_RESULT(mf_worker_eval(worker, "for (;;) rows = { rows }", NULL), MF_OUT_OF_MEMORY, NULL);
    mf_worker_free(worker);
}

static void caught_rejections_do_not_pile_up(UNUSED void **state) {
    mf_worker *worker = capped_worker(4 * MIB);
    EXPECT_EVAL(worker,
                "const fail = async (i) => { throw new Error(`row ${i}`) };"
                "(async () => {"
                "  for (let i = 0; i < 30000; i++) try { await fail(i) } catch {}"
                "  for (let i = 0; i < 10000; i++) await Promise.allSettled([fail(i), fail(i), fail(i)]);"
                "  return 'done';"
                "})()",
                "done");
    mf_worker_free(worker);
}

static void a_refusal_for_gmp_ends_only_the_worker(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_EVAL(worker, "var x = (1n << 500000n) - 3n, f = () => x * x > 0n; f()", "true");
    bool is_injected = true;
    for (unsigned n = 1; is_injected; n++) {
        fault_arm(FAULT_MALLOC, n);
        mf_result *result = mf_worker_eval(worker, "f()", NULL);
        is_injected = fault_disarm(FAULT_MALLOC);
        assert_true(mf_result_status(result) == MF_OK || mf_result_status(result) == MF_OUT_OF_MEMORY);
        mf_result_free(result);
    }
    mf_worker_free(worker);
}

/* ---- Names and modules ---- */

static mf_value set_odd_names(mf_context *cx, UNUSED void *data) {
    mf_value o = mf_object(cx);
    mf_set(cx, o, "[Symbol.caf\xC3\xA9]", mf_null());
    mf_set(cx, o, "[Symbol.iterator]", mf_null());
    return mf_keys(cx, o);
}

static void a_name_that_is_no_symbol_is_utf8(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_RESULT(mf_worker_run(worker, set_odd_names, NULL), MF_OK, "[Symbol.caf\xC3\xA9]");
    mf_worker_free(worker);
}

static mf_value load_own_name(mf_context *cx, const char *name, UNUSED void *data) { return mf_string(cx, name); }

static void a_module_is_known_by_its_name_and_type(UNUSED void **state) {
    mf_worker *worker =
        mf_worker_new(runtime, &(mf_worker_options){MF_SIZED(mf_worker_options), .load_module = load_own_name});
    EXPECT_EVAL(worker,
                "const load = (name, with_) => import(name, { with: with_ }).then((m) => m.default, (e) => e.name);"
                "(async () => [await load('export default 1'), await load('export default 1', { type: 'json' }),"
                "  await load('2', { type: 'json' }), await load('2'), await load('2', { other: '' })].join())()",
                "1,SyntaxError,2,,SyntaxError");
    mf_worker_free(worker);
}

/* ---- Borrowing ---- */

enum { THING_SIZE = 64 };
static unsigned live_things;

static void destroy_thing(void *data) {
    live_things--;
    memset(data, 0, THING_SIZE);
    free(data);
}

static const mf_class thing_class = {MF_SIZED(mf_class), .name = "Thing", .destroy = destroy_thing};

static mf_value make_thing(mf_context *cx, UNUSED const mf_call *call) {
    live_things++;
    return mf_wrap(cx, &thing_class, mf_class_prototype(cx, &thing_class), memset(malloc(THING_SIZE), 1, THING_SIZE));
}

/* use(thing, bytes, other): borrows the first two, converts the third, and then reads and writes what it borrowed. */
static mf_value use(mf_context *cx, const mf_call *call) {
    size_t size;
    double number;
    const char *thing = mf_unwrap(cx, mf_argument(call, 0), &thing_class);
    char *bytes = mf_bytes_data(cx, mf_argument(call, 1), &size);
    if (!thing || !bytes) return mf_failure();
    mf_to_number(cx, mf_argument(call, 2), &number);
    mf_to_string(cx, mf_argument(call, 2), NULL);
    memset(bytes, 2, size);
    if (thing[THING_SIZE - 1] != 1) abort();
    return mf_undefined();
}

static mf_value collect(mf_context *cx, UNUSED const mf_call *call) {
    mf_collect(cx);
    return mf_undefined();
}

static mf_value terminate(mf_context *cx, UNUSED const mf_call *call) {
    mf_worker_terminate(mf_context_worker(cx));
    return mf_undefined();
}

static mf_value count_things(UNUSED mf_context *cx, UNUSED const mf_call *call) { return mf_number(live_things); }

static mf_value close_thing(mf_context *cx, const mf_call *call) {
    mf_unwrap(cx, mf_argument(call, 0), &thing_class);
    return mf_release(cx, mf_argument(call, 0)) ? mf_number(live_things) : mf_failure();
}

static mf_worker *worker_with_things(size_t cap) {
    mf_worker *worker = capped_worker(cap);
    define_function(worker, "make", make_thing, NULL);
    define_function(worker, "use", use, NULL);
    define_function(worker, "collect", collect, NULL);
    define_function(worker, "terminate", terminate, NULL);
    define_function(worker, "count", count_things, NULL);
    define_function(worker, "close", close_thing, NULL);
    return worker;
}

static void a_borrowed_wrapper_is_destroyed_when_the_callback_returns(UNUSED void **state) {
    mf_worker *worker = worker_with_things(0);
    EXPECT_EVAL(worker,
                "const t = make(), seen = [], bytes = new Uint8Array(1);"
                "use(t, bytes, { valueOf() {"
                "  t[Symbol.dispose](); seen.push(count());"
                "  try { use(t, bytes) } catch (e) { seen.push(e.message) }"
                "} });"
                "[...seen, count(), close(make())].join()",
                "1,This Thing has been released,0,0");
    mf_worker_free(worker);
}

static NOINLINE const char *unwrap_new_thing(mf_context *cx) {
    return mf_unwrap(cx, eval_text(cx, "make()"), &thing_class);
}

static mf_value hold_only_pointers(mf_context *cx, UNUSED void *data) {
    size_t size;
    const char *thing = unwrap_new_thing(cx);
    const char *bytes = mf_bytes_data(cx, eval_text(cx, "new Uint8Array(1e6).fill(3)"), &size);
    /* Together these are far over the cap, so their loans have to end early. */
    for (int i = 0; i < 200; i++) {
        unwrap_new_thing(cx);
        if (!mf_bytes_data(cx, mf_bytes(cx, NULL, 200 * KIB), &(size_t){0})) return mf_failure();
    }
    mf_collect(cx);
    return mf_number(thing[0] + bytes[size - 1]);
}

static void a_pointer_alone_keeps_what_it_came_from(UNUSED void **state) {
    mf_worker *worker = worker_with_things(8 * MIB);
    EXPECT_RESULT(mf_worker_run(worker, hold_only_pointers, NULL), MF_OK, "4");
    mf_worker_free(worker);
}

static void arguments_that_attack_during_conversion_do_no_harm(UNUSED void **state) {
    static const char script[] =
        "let seed = %u; const pick = (list) => list[(seed = seed * 48271 %% 2147483647) %% list.length];"
        "const things = [], buffers = [];"
        "const renew = (i) => {"
        "  things[i] = make();"
        "  buffers[i] = new ArrayBuffer(pick([8, 4096, 1e5]), pick([undefined, { maxByteLength: 2e5 }]));"
        "};"
        "const attacks = ["
        "  (i) => things[i][Symbol.dispose](), (i) => close(things[i]), (i) => buffers[i].transfer(),"
        "  (i) => buffers[i].transferToFixedLength(1), (i) => buffers[i].resize(0), renew, renew, collect, call, call,"
        "  () => seed %% 37 || terminate(), () => { throw 1 },"
        "];"
        "let depth = 0;"
        "function attack() { for (let n = 0; n < 3; n++) pick(attacks)(pick([0, 1, 2])); return 1 }"
        "function call(i) {"
        "  const bytes = pick([() => buffers[i], () => new Uint8Array(buffers[i]), () => new DataView(buffers[i])]);"
        "  try { if (depth++ < 4) use(things[i], bytes(), { valueOf: attack, toString: attack }) } catch {}"
        "  depth--;"
        "}"
        "for (let n = 0; n < 30; n++) { [0, 1, 2].forEach(renew); call(n %% 3) }";
    unsigned terminated_count = 0;
    for (unsigned seed = 1; seed <= 100; seed++) {
        char source[sizeof script + 16];
        snprintf(source, sizeof source, script, seed * 7919);
        mf_worker *worker = worker_with_things(0);
        mf_result *result = mf_worker_eval(worker, source, NULL);
        terminated_count += mf_result_status(result) == MF_TERMINATED;
        EXPECT_RESULT(result, mf_result_status(result) == MF_TERMINATED ? MF_TERMINATED : MF_OK, NULL);
        mf_worker_free(worker);
        assert_int_equal(live_things, 0);
    }
    assert_in_range(terminated_count, 5, 95);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(a_struct_that_cannot_be_read_whole_is_refused),
        API_TEST(a_worker_has_a_cap_unless_it_is_lifted),
        API_TEST(a_large_value_does_not_end_its_worker),
        API_TEST(caught_rejections_do_not_pile_up),
        API_TEST(a_refusal_for_gmp_ends_only_the_worker),
        API_TEST(a_name_that_is_no_symbol_is_utf8),
        API_TEST(a_module_is_known_by_its_name_and_type),
        API_TEST(a_borrowed_wrapper_is_destroyed_when_the_callback_returns),
        API_TEST(a_pointer_alone_keeps_what_it_came_from),
        API_TEST(arguments_that_attack_during_conversion_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
