/* Templates and forks. The runtime verifies its heaps, so each fork is checked for pointers into any other. */
#include "fixture.h"
#include "fork_scripts.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

#define OPTIONS(...) (&(mf_worker_options){MF_SIZED(mf_worker_options), __VA_ARGS__})

/* ---- What the host offers ---- */

static atomic_int cleaned, destroyed;
static void clean_thing(UNUSED mf_realm *realm, UNUSED void *data) { cleaned++; }
static void destroy_thing(UNUSED void *data) { destroyed++; }
static void ignore_cleanup(UNUSED mf_context *cx, UNUSED void *data) {}
static void ignore_output(UNUSED mf_stream stream, UNUSED const char *text, UNUSED size_t size, UNUSED void *data) {}
static void ignore_message(mf_message *message, UNUSED void *data) { mf_message_free(message); }

static mf_value wrap(mf_context *cx, UNUSED const mf_call *call) {
    static const mf_class type = {MF_SIZED(mf_class), .name = "Thing", .clean = clean_thing, .destroy = destroy_thing};
    return mf_wrap(cx, &type, mf_class_prototype(cx, &type), &destroyed);
}

static mf_value whose(mf_context *cx, UNUSED const mf_call *call) {
    return mf_string(cx, mf_worker_data(mf_context_worker(cx)));
}

static mf_value collect(mf_context *cx, UNUSED const mf_call *call) {
    mf_collect(cx);
    return mf_undefined();
}

static mf_deferred *deferred;
static mf_value defer(mf_context *cx, UNUSED const mf_call *call) { return mf_promise_new(cx, &deferred); }
static mf_value new_realm(mf_context *cx, UNUSED const mf_call *call) { return mf_realm_new(cx, &cleaned); }
static mf_value add_hook(mf_context *cx, UNUSED const mf_call *call) {
    return mf_boolean(mf_realm_on_cleanup(cx, ignore_cleanup, NULL));
}
static mf_value own(mf_context *cx, UNUSED const mf_call *call) {
    return mf_function_owning(cx, "owner", 0, whose, NULL, destroy_thing);
}
/* A number outside the heap. */
static atomic_int live_counters;
static mf_worker *_Atomic terminated_by_copying;

static void *copy_counter(const void *data) {
    if (terminated_by_copying) mf_worker_terminate(terminated_by_copying);
    int *copy = MEM_NEW(int);
    if (copy) *copy = *(const int *)data;
    live_counters += copy != NULL;
    return copy;
}

static void destroy_counter(void *data) {
    live_counters--;
    mem_free(data);
}

static const mf_class counter_class = {MF_SIZED(mf_class), .name = "Counter", .clean = clean_thing,
                                       .destroy = destroy_counter, .copy = copy_counter};

static mf_value count(mf_context *cx, const mf_call *call) {
    int *counter = call->data ? call->data : mf_unwrap(cx, mf_argument(call, 0), &counter_class);
    return counter ? mf_number(++*counter) : mf_failure();
}
static mf_value new_counter(mf_context *cx, UNUSED const mf_call *call) {
    return mf_wrap(cx, &counter_class, mf_class_prototype(cx, &counter_class), copy_counter(&(int){0}));
}
static mf_value new_counting_function(mf_context *cx, UNUSED const mf_call *call) {
    return mf_function_wrapping(cx, "next", 0, count, &counter_class, copy_counter(&(int){10}));
}

static void trace_nothing(UNUSED mf_tracer *tracer, UNUSED void *data) {}
static mf_value wrap_traced(mf_context *cx, UNUSED const mf_call *call) {
    static const mf_class type = {MF_SIZED(mf_class), .name = "Traced", .trace = trace_nothing, .copy = copy_counter};
    return mf_wrap(cx, &type, mf_object(cx), &destroyed);
}

static mf_value load(mf_context *cx, UNUSED const char *name, UNUSED void *data) {
    return mf_string(cx, "export let n = 0; export const next = () => ++n;");
}

static mf_value grant(mf_context *cx, UNUSED void *data) {
    return mf_boolean(mf_grant(cx, MF_GRANT_SANDBOX) && mf_grant_debugger(cx));
}

static mf_worker *granted_worker(void) {
    mf_worker *worker = mf_worker_new(runtime, OPTIONS(.data = "original", .on_output = ignore_output,
                                                       .on_message = ignore_message, .load_module = load));
    EXPECT_RESULT(mf_worker_run(worker, grant, NULL), MF_OK, "true");
    static const struct {
        const char *name;
        mf_native *native;
    } functions[] = {{"wrap", wrap},
                     {"whose", whose},
                     {"gc", collect},
                     {"defer", defer},
                     {"newRealm", new_realm},
                     {"addHook", add_hook},
                     {"own", own},
                     {"count", count},
                     {"newCounter", new_counter},
                     {"newCountingFunction", new_counting_function},
                     {"wrapTraced", wrap_traced}};
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        define_function(worker, functions[i].name, functions[i].native, NULL);
    return worker;
}

/* Frees the worker, so that nothing of the template's can be relying on it. */
static mf_template *template_of(mf_worker *worker, const char *source) {
    EXPECT_EVAL(worker, source, NULL);
    mf_result *error;
    mf_template *template = mf_template_new(worker, &error);
    if (!template) fail_msg("%s", mf_result_text(error));
    mf_worker_free(worker);
    return template;
}

static void expect_in_fork(mf_template *template, const char *source, const char *text) {
    mf_worker *fork = mf_worker_fork(template, OPTIONS(.on_output = ignore_output));
    EXPECT_EVAL(fork, source, text);
    mf_worker_free(fork);
}

/* ---- Isolation ---- */

static void what_one_fork_changes_no_other_sees(UNUSED void **state) {
    mf_worker *original = mf_worker_new(runtime, NULL);
    EXPECT_EVAL(original, library, NULL);
    mf_template *template = mf_template_new(original, NULL);
    mf_result *expected = mf_worker_eval(original, "digest()", NULL);
    assert_int_equal(mf_result_status(expected), MF_OK);
    mf_worker_free(original);
    for (int seed = 1; seed <= 3; seed++) {
        mf_worker *sibling = mf_worker_fork(template, NULL), *vandal = mf_worker_fork(template, NULL);
        char source[32];
        snprintf(source, sizeof source, "vandalize(%d)", seed);
        EXPECT_EVAL(sibling, "0", "0");
        EXPECT_EVAL(vandal, source, "true");
        collect_exactly(vandal);
        if (seed % 2) collect_exactly(sibling);
        EXPECT_EVAL(sibling, "digest()", mf_result_text(expected));
        mf_worker_free(vandal);
        mf_worker_free(sibling);
    }
    expect_in_fork(template, "digest()", mf_result_text(expected));
    expect_in_fork(template, "resume(41); awaited", "42");

    /* A template of a fork stands on the first one's shared cells. */
    mf_template *second = template_of(mf_worker_fork(template, NULL), "0");
    mf_template_free(template);
    expect_in_fork(second, "digest()", mf_result_text(expected));
    expect_in_fork(second, "dictionary['key' + 399]", "399");
    mf_template_free(second);
    mf_result_free(expected);
}

static void forks_run_at_once_and_outlive_the_handle(UNUSED void **state) {
    enum { FORKS = 40 };
    mf_template *template =
        template_of(granted_worker(), "var text = 'ab'.repeat(50), n = 0, word = /b+/g; word.test(text)");
    mf_worker *forks[FORKS];
    for (int i = 0; i < FORKS; i++) forks[i] = mf_worker_fork(template, NULL);
    mf_template_free(template);
    for (int i = 1; i < FORKS; i++) /* one never runs */
        mf_worker_post_eval(forks[i], "gc(); [++n, word.exec(text).index, { [text]: 1 }[text]].join()", NULL, NULL,
                            NULL);
    for (int i = 1; i < FORKS; i++) EXPECT_RESULT(next_result(), MF_OK, "1,3,1");
    for (int i = 0; i < FORKS; i++) mf_worker_free(forks[i]);
}

static void randomness_differs(UNUSED void **state) {
    static const char *const draws[] = {"Math.random()", "crypto.randomUUID()",
                                        "crypto.getRandomValues(new Uint32Array(4)).join()"};
    for (size_t i = 0; i < COUNT_OF(draws); i++) {
        mf_template *template = template_of(granted_worker(), draws[i]);
        mf_worker *a = mf_worker_fork(template, NULL), *b = mf_worker_fork(template, NULL);
        mf_result *first = mf_worker_eval(a, draws[i], NULL), *second = mf_worker_eval(b, draws[i], NULL);
        assert_int_equal(mf_result_status(first), MF_OK);
        assert_string_not_equal(mf_result_text(first), mf_result_text(second));
        mf_result_free(first);
        mf_result_free(second);
        mf_worker_free(a);
        mf_worker_free(b);
        mf_template_free(template);
    }
}

static mf_value take_name(mf_context *cx, void *value) { return *(mf_value *)value = eval_text(cx, "name"); }
static mf_value give_name(UNUSED mf_context *cx, void *value) { return *(mf_value *)value; }

static void a_shared_string_is_refused_outside_its_family(UNUSED void **state) {
    mf_template *template = template_of(mf_worker_new(runtime, NULL), "var name = 'shared text'");
    mf_worker *fork = mf_worker_fork(template, NULL), *stranger = mf_worker_new(runtime, NULL);
    mf_value value;
    EXPECT_RESULT(mf_worker_run(fork, take_name, &value), MF_OK, "shared text");
    EXPECT_RESULT(mf_worker_run(stranger, give_name, &value), MF_THREW,
                  "TypeError: The host gave a value that belongs to another worker");
    mf_worker_free(fork);
    mf_worker_free(stranger);
    mf_template_free(template);
}

/* ---- What a fork has ---- */

static void the_platform_works_after_it_has_been_used(UNUSED void **state) {
    mf_worker *worker = granted_worker();
    mf_result *expected = mf_worker_eval(worker, platform, NULL);
    if (mf_result_status(expected) != MF_OK) fail_msg("%s", mf_result_text(expected));
    mf_template *template = template_of(worker, "var started = performance.now()");
    for (int i = 0; i < 2; i++) expect_in_fork(template, "gc(); use()", mf_result_text(expected));
    expect_in_fork(template, "performance.now() >= started", "true");
    mf_template_free(template);
    mf_result_free(expected);
}

static void a_fork_has_options_of_its_own(UNUSED void **state) {
    mf_template *template = template_of(granted_worker(), "var other = newRealm(), big = new Array(100000).fill(1); "
                                                          "(1e3).toLocaleString(); import('m').then((m) => m.next())");
    mf_worker *fork =
        mf_worker_fork(template, OPTIONS(.data = "fork", .forbids_eval = true, .locale = "de", .time_zone = "+02:00",
                                         .memory_cap = 4 << 20, .load_module = load));
    EXPECT_EVAL(fork, "[whose(), whose.name, (1e3).toLocaleString(), new Date(0).getHours()].join()",
                "fork,whose,1.000,2");
    EXPECT_EVAL(fork, "import('m').then((m) => m.next())", "2");
    EXPECT_EVAL(fork, "[eval, other.eval].map((f) => { try { f('1'); } catch (e) { return e.name; } }).join()",
                "EvalError,EvalError");
    EXPECT_THROW(fork, "postMessage(1)", "TypeError: The host made this fork without the on_message option");
    EXPECT_RESULT(mf_worker_eval(fork, "for (;;) big.push({})", NULL), MF_OUT_OF_MEMORY, NULL);
    mf_worker_free(fork);

    fork = mf_worker_fork(template, OPTIONS(.memory_cap = 256 << 10));
    EXPECT_RESULT(mf_worker_eval(fork, "1", NULL), MF_OUT_OF_MEMORY, NULL);
    mf_worker_free(fork);
    fork = mf_worker_fork(template, OPTIONS(.cpu_budget_ms = 20));
    EXPECT_RESULT(mf_worker_eval(fork, "for (;;);", NULL), MF_OUT_OF_CPU, NULL);
    mf_worker_free(fork);
    mf_template_free(template);
}

static void cells_of_any_size_are_copied(UNUSED void **state) {
    mf_template *template =
        template_of(mf_worker_new(runtime, NULL), "var huge = []; for (let i = 0; i < 2200000; i++) huge.push(huge);");
    expect_in_fork(template, "huge.at(-1) === huge && huge.length", "2200000");
    mf_template_free(template);
}

static void wrappers_and_debuggers_made_in_a_fork_keep_their_rules(UNUSED void **state) {
    mf_template *template = template_of(
        granted_worker(), "var g = newRealm(); g.eval('function f(a) { debugger; return a; }'); g.f(1); wrap(), 0");
    mf_worker *fork = mf_worker_fork(template, NULL);
    cleaned = destroyed = 0;
    EXPECT_EVAL(fork, "var kept = wrap(); wrap(), 0", "0");
    collect_exactly(fork);
    EXPECT_EVAL(fork, "gc()", NULL);
    assert_int_equal(destroyed, 1);
    EXPECT_EVAL(
        fork, "new Debugger(g).onDebuggerStatement = (frame) => ({ return: frame.eval('a + 1').return }); gc(); g.f(1)",
        "2");
    expect_in_fork(template, "g.f(1)", "1");
    mf_template_free(template);
    mf_worker_free(fork);
    assert_int_equal(cleaned, 2);
    assert_int_equal(destroyed, 2);
}

static void each_fork_gets_a_copy_of_a_wrappers_data(UNUSED void **state) {
    mf_template *template = template_of(
        granted_worker(), "var counter = newCounter(), next = newCountingFunction(); count(counter), next()");
    assert_int_equal(live_counters, 2);
    cleaned = 0;
    for (int i = 0; i < 2; i++) expect_in_fork(template, "gc(); [count(counter), next(), next()].join()", "2,12,13");
    assert_int_equal(cleaned, 4);
    mf_template_free(template);
    assert_int_equal(cleaned, 4);
    assert_int_equal(live_counters, 0);
}

/* ---- What is left out of the image ---- */

static const char unrun_functions[] =
    "var g = newRealm(); g.eval(`var lib = (function () { let secret = 7;"
    "  const site = () => () => (secret, ((strings) => strings)\\`a\\`), keep = (x) => function get() { return x + "
    "'y'; };"
    "  function Base() {} class Wide { constructor() { for (let i = 0; i < 20; i++) this['p' + i] = i; } }"
    "  const twins = [1, 2].map((x) => () => x + 'z');"
    "  return { first: site(), second: site(), one: keep(1), two: keep(2), twins, Base, Wide, Never: class { #a = "
    "secret; a = this.#a; },"
    "    peek(a, b) { return secret; }, *numbers() { yield secret; }, async later() { return secret; } }; })()`); var "
    "lib = g.lib";

static void functions_that_have_never_run_work_in_a_fork(UNUSED void **state) {
    static const char *const cases[][2] = {
        {"lib.first() === lib.second()", "true"},
        {"[lib.peek.name, lib.peek.length, lib.peek].join()", "peek,2,peek(a, b) { return secret; }"},
        {"Reflect.construct(lib.Wide, [], lib.Base) instanceof lib.Base", "true"},
        {"[new lib.Never().a, ...lib.numbers(), lib.peek.bind()(), [0].map(lib.peek)].join()", "7,7,7,7"},
        {"try { lib.Never(); } catch (e) { e instanceof g.TypeError; }", "true"},
        {"lib.later()", "7"},
        {"new Debugger().addDebuggee(g).makeDebuggeeValue(lib.peek).environment.getVariable('secret')", "7"},
        {"var d = new Debugger(), script = d.addDebuggee(g).makeDebuggeeValue(lib.peek).script;"
         "script.setBreakpoint(script.mainOffset, { hit: () => ({ return: 8 }) });"
         "[d.findScripts().includes(script), lib.peek()].join()",
         "true,8"},
        {"new Debugger(g).memory.takeCensus({ breakdown: { by: 'coarseType' } }).scripts.count > 0", "true"},
    };
    mf_template *template = template_of(granted_worker(), unrun_functions);
    for (size_t i = 0; i < COUNT_OF(cases); i++) expect_in_fork(template, cases[i][0], cases[i][1]);

    /* Of two closures of one function, one runs and dies, and the other has yet to run. */
    mf_template *second = template_of(mf_worker_fork(template, NULL), "lib.one(), lib.twins.pop()(), lib.one = null");
    expect_in_fork(second, "lib.two() + lib.twins[0]()", "2y1z");
    mf_template_free(second);
    mf_template_free(template);
}

static void the_worker_goes_on_as_it_was(UNUSED void **state) {
    mf_worker *worker = granted_worker();
    EXPECT_EVAL(worker,
                "var again = (function () { return () => (() => ({ text: 'inner' }).text)(); })(); again();"
                "var paused = (function* () { yield; yield ({ text: 'resumed' }).text; })(); paused.next(), 0",
                "0");
    mf_template *template = mf_template_new(worker, NULL);
    const char *source = "gc(); again() + paused.next().value";
    EXPECT_EVAL(worker, source, "innerresumed");
    expect_in_fork(template, source, "innerresumed");
    mf_worker_free(worker);
    mf_template_free(template);
}

static void a_cache_keeps_no_dead_class_alive(UNUSED void **state) {
    mf_template_free(template_of(granted_worker(),
                                 "function read(o) { return o.x; } read(Object.assign(Object.create({ "
                                 "thing: wrap() }), { x: 1 }))"));
}

/* ---- Refusals ---- */

static void expect_refusal(mf_worker *worker, const char *obstacle) {
    char text[200];
    mf_result *error;
    snprintf(text, sizeof text, "TypeError: This worker cannot become a template: it has %s", obstacle);
    assert_null(mf_template_new(worker, &error));
    EXPECT_RESULT(error, MF_THREW, text);
}

static void a_refusal_names_its_cause(UNUSED void **state) {
    static const struct {
        const char *source, *obstacle, *remedy;
    } cases[] = {
        {"var t = setTimeout(() => {}, 1e6).unref()", "a pending timer", "clearTimeout(t)"},
        {"var w = wrap()", "a wrapper (Thing)", "w[Symbol.dispose]()"},
        {"var t = wrapTraced()", "a wrapper (Traced)", "t = null"},
        {"var c = new MessageChannel()", "a wrapper (MessagePort)", "c = null"},
        {"new MessageChannel().port1.onmessage = () => {}", "a wrapper (MessagePort)", NULL},
        {"var s = new Int32Array(new SharedArrayBuffer(8))", "a SharedArrayBuffer", "s = null"},
        {"var f = own()", "a function that owns native data (owner)", "f = null"},
        {"new Debugger()", "had a Debugger", NULL},
        {"addHook()", "a cleanup hook, or an Atomics.waitAsync()", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        mf_worker *worker = granted_worker();
        EXPECT_EVAL(worker, cases[i].source, NULL);
        expect_refusal(worker, cases[i].obstacle);
        if (cases[i].remedy)
            mf_template_free(template_of(worker, cases[i].remedy));
        else
            mf_worker_free(worker);
    }
    assert_null(mf_template_new(NULL, NULL));
    assert_null(mf_worker_fork(NULL, NULL));
}

static mf_value give_nothing(UNUSED mf_context *cx, UNUSED void *data) { return mf_undefined(); }

static void work_that_is_under_way_is_refused(UNUSED void **state) {
    mf_worker *worker = granted_worker();
    EXPECT_EVAL(worker, "defer(), 0", "0");
    expect_refusal(worker, "a promise from mf_promise_new() that is not settled");
    mf_deferred_settle(deferred, give_nothing, NULL);
    mf_worker_post_eval(worker, "new Promise((resolve) => { globalThis.finish = resolve; })", NULL, NULL, NULL);
    expect_refusal(worker, "a call whose promise is pending");
    EXPECT_EVAL(worker, "finish(1)", NULL);
    EXPECT_RESULT(next_result(), MF_OK, "1");

    mf_request request = {MF_SIZED(mf_request), .cpu_limit_ms = 20,
                          .text = "var left = new Promise(() => {}); left.then(() => {}); for (;;);"};
    EXPECT_RESULT(mf_worker_call(worker, &request), MF_CALL_OUT_OF_CPU, NULL);
    expect_refusal(worker, "a promise or timer left by a call that was cut short");
    request = (mf_request){MF_SIZED(mf_request), .cpu_limit_ms = 100000,
                           .text = "left = new Promise((resolve) => { finish = resolve; }).then((n) => n + 1); 0"};
    EXPECT_RESULT(mf_worker_call(worker, &request), MF_OK, "0");
    mf_template *template = template_of(worker, "0");
    expect_in_fork(template, "finish(1); left", "2");
    mf_template_free(template);
}

/* test_fork_faults.c has the other faults. */
static void termination_half_way_leaks_nothing(UNUSED void **state) {
    const char *source = "var counters = Array.from({ length: 9 }, newCounter), set = new Set(counters)";
    mf_worker *worker = granted_worker();
    mf_template *template = template_of(granted_worker(), source);
    EXPECT_EVAL(worker, source, NULL);
    mf_result *error;
    terminated_by_copying = worker;
    assert_null(mf_template_new(worker, &error));
    EXPECT_RESULT(error, MF_TERMINATED, NULL);

    mf_worker *fork = mf_worker_fork(template, NULL);
    terminated_by_copying = fork;
    EXPECT_RESULT(mf_worker_eval(fork, "set.size", NULL), MF_TERMINATED, NULL);
    terminated_by_copying = NULL;
    mf_worker_free(fork);
    mf_worker_free(worker);
    mf_template_free(template);
    assert_int_equal(live_counters, 0);
}

int main(void) {
    setenv("MAYFLY_GC_VERIFY", "1", true);
    const struct CMUnitTest tests[] = {
        API_TEST(what_one_fork_changes_no_other_sees),
        API_TEST(forks_run_at_once_and_outlive_the_handle),
        API_TEST(randomness_differs),
        API_TEST(a_shared_string_is_refused_outside_its_family),
        API_TEST(the_platform_works_after_it_has_been_used),
        API_TEST(a_fork_has_options_of_its_own),
        API_TEST(cells_of_any_size_are_copied),
        API_TEST(wrappers_and_debuggers_made_in_a_fork_keep_their_rules),
        API_TEST(each_fork_gets_a_copy_of_a_wrappers_data),
        API_TEST(functions_that_have_never_run_work_in_a_fork),
        API_TEST(the_worker_goes_on_as_it_was),
        API_TEST(a_cache_keeps_no_dead_class_alive),
        API_TEST(a_refusal_names_its_cause),
        API_TEST(work_that_is_under_way_is_refused),
        API_TEST(termination_half_way_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
