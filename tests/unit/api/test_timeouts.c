/* Timeouts that expire at chosen polls inside lib/, after which the host must work as if nothing had happened. */
#include "fixture.h"

#include "base/clock.h"
#include "vm/worker/interrupt.h"

#include <stdio.h>

static unsigned polls_left;

/* Keeps an interrupt pending, so that every poll comes here. */
static bool count_polls(Safepoint *safepoint) {
    Context *cx = CONTAINER_OF(safepoint, Context, safepoint);
    if (polls_left > 0 && --polls_left == 0) atomic_store(&cx->timeout->has_expired, true);
    bool goes_on = interrupt_serve(safepoint);
    if (polls_left > 0) safepoint_raise(safepoint, INTERRUPT_TIMEOUT);
    return goes_on;
}

/* cutAt(n, work): whether the work was cut short, by a timeout that expires at its nth poll. */
static mf_value cut_at(mf_context *context, const mf_call *call) {
    Context *cx = context_of(context);
    TimeoutScope scope;
    if (!timeout_begin(cx, &scope, 3600 * NS_PER_SECOND)) return mf_failure();
    polls_left = (unsigned)value_as_number(value_of(mf_argument(call, 0)));
    cx->safepoint.serve = count_polls;
    safepoint_raise(&cx->safepoint, INTERRUPT_TIMEOUT);
    mf_call_function(context, mf_argument(call, 1), mf_undefined(), 0, NULL);
    cx->safepoint.serve = interrupt_serve;
    return mf_boolean(timeout_end(cx, &scope));
}

static mf_value grant(mf_context *cx, UNUSED void *data) {
    return mf_boolean(mf_grant(cx, MF_GRANT_TIMERS | MF_GRANT_WEB));
}

static mf_worker *worker_with_cuts(void) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_RESULT(mf_worker_run(worker, grant, NULL), MF_OK, "true");
    define_function(worker, "cutAt", cut_at, NULL);
    EXPECT_EVAL(worker,
                "var seed = 1, random = (n) => (seed = seed * 48271 % 2147483647) % n;"
                "function cut(step) { if (!cutAt(1 + random(400), () => { for (;;) step() })) throw 'not cut' }",
                "undefined");
    return worker;
}

static void timers_fire_once_each_and_then_let_the_worker_end(UNUSED void **state) {
    mf_worker *worker = worker_with_cuts();
    EXPECT_EVAL(worker,
                "let fired = 0;"
                "for (let i = 0; i < 50; i++) setTimeout(() => fired++, 5 + i % 7);"
                "for (let i = 0; i < 500; i++) cut(() => {"
                "  const timer = setTimeout(() => {}, random(10));"
                "  +timer.refresh().unref().ref(); clearTimeout(timer); clearImmediate(setImmediate(() => {}));"
                "});"
                "new Promise((resolve) => setTimeout(() => resolve(fired), 20))",
                "50");
    EXPECT_RESULT(mf_worker_eval(worker, "new Promise(() => {})", NULL), MF_STALLED, NULL);
    mf_worker_free(worker);
}

static void objects_of_the_host_stay_whole(UNUSED void **state) {
    mf_worker *worker = worker_with_cuts();
    EXPECT_EVAL(
        worker,
        "const target = new EventTarget(), event = new Event('e'), url = new URL('https://a.test/');"
        "const decoder = new TextDecoder(); let heard = 0;"
        "target.addEventListener('e', () => { for (let i = 0; i < 5; i++); heard++ });"
        "for (let i = 0; i < 500; i++) {"
        "  cut(() => target.dispatchEvent(event));"
        "  const before = heard; target.dispatchEvent(event);"
        "  if (heard !== before + 1 || event.eventPhase !== 0) throw 'event';"
        "  cut(() => { url.search = `a=${random(9)}`; url.searchParams.append('b', 1); url.port = random(999) });"
        "  if (new URL(url.href).search !== `?${url.searchParams}`.replace(/^.$/, '')) throw 'url';"
        "  cut(() => { performance.mark('m'); performance.measure('n', 'm'); performance.clearMarks('m') });"
        "  if (performance.getEntriesByName('m').length !== performance.getEntriesByType('mark').length)"
        "    throw 'marks';"
        "  performance.clearMeasures();"
        "  cut(() => decoder.decode(new Uint8Array([0xC3, 0xA9])));"
        "  if (decoder.decode(new Uint8Array([65])) !== 'A') throw 'decoder';"
        "} 'whole'",
        "whole");
    mf_worker_free(worker);
}

static void a_module_of_the_library_is_loaded_whole(UNUSED void **state) {
    for (int poll = 1; poll < 300; poll += 13) {
        mf_worker *worker = worker_with_cuts();
        char source[160];
        snprintf(source, sizeof source, "cutAt(%d, () => { for (;;) AbortSignal.timeout(1).aborted })", poll);
        EXPECT_EVAL(worker, source, "true");
        EXPECT_EVAL(worker, "new Promise((r) => setTimeout(r, 1, AbortSignal.abort().reason instanceof DOMException))",
                    "true");
        mf_worker_free(worker);
    }
}

static void no_script_sees_it_and_a_long_operation_is_still_cut(UNUSED void **state) {
    mf_worker *worker = worker_with_cuts();
    EXPECT_EVAL(worker,
                "let seen = false; const target = new EventTarget();"
                "target.addEventListener('e', () => { try { for (;;); } finally { seen = true } });"
                "cut(() => { try { target.dispatchEvent(new Event('e')) } catch { seen = true } });"
                "const text = 'a=1&'.repeat(2e6);"
                "cutAt(100, () => { new URLSearchParams(text); seen = true }) && !seen",
                "true");
    mf_worker_free(worker);
}

static void a_nearly_full_stack_leaves_timers_whole(UNUSED void **state) {
    mf_worker *worker = worker_with_cuts();
    EXPECT_EVAL(
        worker,
        "let made = 0, fired = 0; const count = () => fired++; setTimeout(() => {});"
        "(function down() { try { down() } catch {} if (made < 200) { setTimeout(count, 9 - made % 9); made++ } })();"
        "new Promise((resolve) => setTimeout(() => resolve(fired), 20))",
        "200");
    mf_worker_free(worker);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(timers_fire_once_each_and_then_let_the_worker_end),
        API_TEST(objects_of_the_host_stay_whole),
        API_TEST(a_module_of_the_library_is_loaded_whole),
        API_TEST(no_script_sees_it_and_a_long_operation_is_still_cut),
        API_TEST(a_nearly_full_stack_leaves_timers_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
