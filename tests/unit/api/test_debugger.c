/* mf_grant_debugger(), and Debuggers whose worker or realm ends. */
#include "fixture.h"

static mf_value new_realm(mf_context *cx, UNUSED const mf_call *call) { return mf_realm_new(cx, NULL); }
static mf_value grant(mf_context *cx, UNUSED void *data) { return mf_boolean(mf_grant_debugger(cx)); }
static mf_value grant_to(mf_context *cx, const mf_call *call) {
    return mf_realm_run(cx, mf_argument(call, 0), grant, NULL);
}
static mf_value free_realm(mf_context *cx, const mf_call *call) {
    return mf_boolean(mf_realm_free(cx, mf_argument(call, 0)));
}

static mf_value end_worker(UNUSED mf_context *cx, const mf_call *call) {
    mf_worker_terminate(call->data);
    return mf_undefined();
}

static mf_value note_code(UNUSED mf_context *cx, const mf_call *call) {
    *(const Code **)call->data = ((Function *)value_as_object(value_of(mf_argument(call, 0))))->script->code;
    return mf_undefined();
}

/* With a debuggee `g`, whose function `f` has the Debugger.Script `script`. */
static mf_worker *debugging_worker(void) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    define_function(worker, "newRealm", new_realm, NULL);
    define_function(worker, "grant", grant_to, NULL);
    define_function(worker, "free", free_realm, NULL);
    define_function(worker, "end", end_worker, worker);
    EXPECT_EVAL(worker, "typeof Debugger", "undefined");
    EXPECT_EVAL(worker,
                "grant(this); var g = newRealm(), dbg = new Debugger(), hits = 0; g.eval('function f() { debugger; "
                "return 42; }');"
                "var script = dbg.addDebuggee(g).makeDebuggeeValue(g.f).script; typeof g.Debugger",
                "undefined");
    return worker;
}

static void test_a_breakpoint_leaves_shared_code_alone(UNUSED void **state) {
    mf_worker *debugged = debugging_worker(), *other = debugging_worker();
    const Code *first = NULL, *second = NULL;
    define_function(debugged, "note", note_code, &first);
    define_function(other, "note", note_code, &second);
    EXPECT_EVAL(debugged,
                "for (const at of script.getPossibleBreakpointOffsets()) script.setBreakpoint(at, {hit: () => "
                "({return: 1})}); note(g.f); g.f()",
                "1");
    EXPECT_EVAL(other, "const result = g.f(); note(g.f); result", "42");
    assert_ptr_equal(first, second);
    for (uint32_t pc = 0; pc < first->length; pc += instruction_length(first->bytecode + pc))
        assert_int_not_equal(first->bytecode[pc], OP_TRAP);
    mf_worker_free(debugged);
    mf_worker_free(other);
}

static void test_a_worker_can_end_inside_any_hook(UNUSED void **state) {
    static const char *const settings[] = {
        "dbg.onEnterFrame = stop",
        "dbg.onDebuggerStatement = stop",
        "script.setBreakpoint(0, {hit: stop})",
        "dbg.onEnterFrame = (frame) => { frame.onStep = stop; frame.onPop = () => ({return: 1}); }",
        "dbg.onEnterFrame = (frame) => { frame.onPop = stop; }",
        "dbg.onExceptionUnwind = stop",
        "dbg.onNewScript = stop",
        "dbg.onNewPromise = stop",
        "dbg.onPromiseSettled = stop",
        "dbg.onNewGlobalObject = stop",
        "g.end = end; dbg.onDebuggerStatement = (frame) => frame.eval('end(); for (;;);')",
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        mf_worker *worker = debugging_worker();
        EXPECT_EVAL(worker, "function stop() { end(); for (;;); } dbg.uncaughtExceptionHook = () => ({return: 1}); 0",
                    "0");
        EXPECT_EVAL(worker, settings[i], NULL);
        EXPECT_RESULT(mf_worker_eval(worker,
                                     "newRealm(); g.eval('(async function* () { try { f(); await 0; throw 1; } catch "
                                     "{} })().next()').then(() => { for (;;); })",
                                     "test.js"),
                      MF_TERMINATED, NULL);
        mf_worker_free(worker);
    }
}

static void test_a_realm_can_be_freed_inside_a_hook(UNUSED void **state) {
    mf_worker *worker = debugging_worker();
    EXPECT_EVAL(worker,
                "var seen; script.setBreakpoint(0, {hit(frame) { hits++; seen = frame; frame.onPop = () => { hits++; "
                "}; free(g); }});"
                "[g.f(), g.f(), hits, seen.terminated, dbg.hasDebuggee(g)].join()",
                "42,42,1,true,false");
    EXPECT_THROW(worker, "dbg.addDebuggee(g)", "TypeError: The realm has been freed");
    EXPECT_EVAL(
        worker,
        "var tool = newRealm(), target = newRealm(); grant(tool); Object.assign(tool, {target, free, count: 0});"
        "tool.eval('new Debugger(target).onDebuggerStatement = () => { count++; free(globalThis); }');"
        "target.eval('debugger; debugger;'); tool.count",
        "1");
    mf_worker_free(worker);
}

static void test_termination_by_a_hook_ends_only_the_request(UNUSED void **state) {
    mf_worker *worker = debugging_worker();
    EXPECT_THROW(worker, "dbg.onDebuggerStatement = () => null; try { g.f(); } finally { hits++; }",
                 "Error: A debugger has terminated the script");
    EXPECT_EVAL(worker, "hits", "0");
    mf_worker_free(worker);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(test_a_breakpoint_leaves_shared_code_alone),
        API_TEST(test_a_worker_can_end_inside_any_hook),
        API_TEST(test_a_realm_can_be_freed_inside_a_hook),
        API_TEST(test_termination_by_a_hook_ends_only_the_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
