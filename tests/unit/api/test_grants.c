/* mf_grant() and messages. */
#include "fixture.h"

#include <stdio.h>
#include <unistd.h>

/* What a worker has given its host. Read it only once the worker's request is done. */
typedef struct Outbox {
    char text[1024];
    mf_message *message;
    mf_worker *receiver;
} Outbox;

static void append(Outbox *outbox, const char *label, const char *text, size_t size) {
    size_t used = strlen(outbox->text);
    snprintf(outbox->text + used, sizeof outbox->text - used, "%s:%.*s", label, (int)size, text);
}

static void on_output(mf_stream stream, const char *text, size_t size, void *data) {
    append(data, stream == MF_STDOUT ? "out" : "err", text, size);
}

static void on_uncaught(mf_result *result) {
    append(mf_result_data(result), "uncaught", mf_result_text(result), mf_result_size(result));
    mf_result_free(result);
}

static void on_message(mf_message *message, void *data) {
    Outbox *outbox = data;
    if (outbox->receiver) {
        mf_worker_send(outbox->receiver, message);
        return;
    }
    mf_message_free(outbox->message);
    outbox->message = message;
}

static mf_value grant(mf_context *cx, void *grants) { return mf_boolean(mf_grant(cx, *(unsigned *)grants)); }

static mf_worker *granted_worker(unsigned grants, Outbox *outbox) {
    mf_worker *worker = mf_worker_new(runtime, &(mf_worker_options){MF_SIZED(mf_worker_options), .data = outbox,
                                                                    .on_uncaught = on_uncaught, .on_output = on_output,
                                                                    .on_message = on_message});
    EXPECT_EVAL(worker, "const before = new Set(Reflect.ownKeys(globalThis))", "undefined");
    EXPECT_RESULT(mf_worker_run(worker, grant, &grants), MF_OK, "true");
    return worker;
}

static void test_each_grant_adds_only_its_own_globals(UNUSED void **state) {
    static const struct {
        unsigned grants;
        const char *names;
    } cases[] = {
        {0, ""},
        {MF_GRANT_TIMERS,
         "clearImmediate,clearInterval,clearTimeout,queueMicrotask,setImmediate,setInterval,setTimeout"},
        {MF_GRANT_CONSOLE, "console"},
        {MF_GRANT_MESSAGING, "onmessage,postMessage"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        mf_worker *worker = granted_worker(cases[i].grants, &(Outbox){0});
        EXPECT_EVAL(worker,
                    "Object.values(globalThis); Reflect.ownKeys(globalThis).filter(k => !before.has(k) && "
                    "globalThis[k] !== undefined).sort().join()",
                    cases[i].names);
        EXPECT_EVAL(worker, "[typeof require, typeof process, typeof binding].join()", "undefined,undefined,undefined");
        EXPECT_THROW(worker, "import('node:fs')", NULL);
        mf_worker_free(worker);
    }
}

static mf_value grant_web_and_timers(mf_context *cx, UNUSED void *data) {
    return mf_boolean(mf_grant(cx, MF_GRANT_WEB | MF_GRANT_TIMERS));
}

static mf_value new_web_realm(mf_context *cx, UNUSED const mf_call *call) {
    mf_value global = mf_realm_new(cx, NULL);
    mf_realm_run(cx, global, grant_web_and_timers, NULL);
    return global;
}

static void test_error_events_fire_in_the_realm_that_failed(UNUSED void **state) {
    Outbox outbox = {0};
    mf_worker *worker = granted_worker(MF_GRANT_WEB | MF_GRANT_TIMERS, &outbox);
    define_function(worker, "newRealm", new_web_realm, NULL);
    EXPECT_EVAL(worker,
                "const other = newRealm(), quiet = newRealm(), heard = [];"
                "for (const [name, scope] of Object.entries({ first: globalThis, other }))"
                "  scope.onerror = scope.onunhandledrejection = (event, ...rest) =>"
                "    (heard.push(`${name} ${event.reason ?? rest[3]}`), !event.reason);"
                "other.eval(`setTimeout(() => { throw 'timer'; }); Promise.reject('promise');"
                "  const target = new EventTarget(); target.addEventListener('a', () => { throw 'listener'; });"
                "  target.dispatchEvent(new Event('a'))`);"
                "quiet.eval(`queueMicrotask(() => { throw 'unheard'; })`);"
                "setTimeout(() => { throw 'own'; });"
                "new Promise((resolve) => setTimeout(() => resolve(heard.sort().join())))",
                "first own,other listener,other promise,other timer");
    assert_non_null(strstr(outbox.text, "unheard"));
    mf_worker_free(worker);
}

static void test_the_web_grant_gives_no_other(UNUSED void **state) {
    mf_worker *worker = granted_worker(MF_GRANT_WEB, &(Outbox){0});
    EXPECT_EVAL(worker,
                "['AbortController', 'AbortSignal', 'Buffer', 'DOMException', 'Event', 'EventTarget', 'MessageChannel',"
                "'TextDecoder', 'TextEncoder', 'URL', 'URLSearchParams', 'atob', 'btoa', 'performance',"
                "'structuredClone'].filter(name => !globalThis[name]).join()",
                "");
    EXPECT_EVAL(worker,
                "['setTimeout', 'console', 'postMessage', 'process', 'require', 'BroadcastChannel']"
                ".filter(name => name in globalThis).join()",
                "");
    mf_worker_free(worker);
}

static void test_node_modules_are_imported(UNUSED void **state) {
    mf_worker *worker = granted_worker(MF_GRANT_NODE_MODULES, &(Outbox){0});
    EXPECT_EVAL(worker,
                "Promise.all([import('events'), import('node:events')]).then(([a, b]) => a === b && a.default === "
                "a.EventEmitter)",
                "true");
    EXPECT_EVAL(worker,
                "import('node:async_hooks').then(({ AsyncLocalStorage }) => { const storage = new AsyncLocalStorage();"
                "return storage.run(7, async () => (await null, storage.getStore())) })",
                "7");
    EXPECT_EVAL(worker, "import('node:util').then(util => util.format('%o', [1].length))", "1");
    EXPECT_THROW(worker, "import('node:fs')", NULL);
    EXPECT_THROW(worker, "import('node:internal/core/errors')", NULL);
    mf_worker_free(worker);
}

/* As the global `other`. */
static mf_value grant_to_new_realm(mf_context *cx, void *grants) {
    mf_value global = mf_realm_new(cx, NULL);
    mf_set(cx, mf_global(cx), "other", global);
    return mf_realm_run(cx, global, grant, grants);
}

static mf_value free_other_realm(mf_context *cx, UNUSED void *data) {
    return mf_boolean(mf_realm_free(cx, mf_get(cx, mf_global(cx), "other")));
}

static void test_any_realm_can_be_granted(UNUSED void **state) {
    Outbox outbox = {0};
    mf_worker *worker = granted_worker(0, &outbox);
    EXPECT_RESULT(mf_worker_run(worker, grant_to_new_realm, &(unsigned){MF_GRANT_SANDBOX}), MF_OK, "true");
    EXPECT_EVAL(worker, "typeof setTimeout", "undefined");
    EXPECT_EVAL(worker,
                "other.eval(`new Promise(done => setTimeout(() => { console.log(new URL('http://a/b').pathname, {});"
                "done(new TextEncoder().encode('é') instanceof Uint8Array) }, 1))`)",
                "true");
    assert_string_equal(outbox.text, "out:/b {}\n");
    /* Its timers end with it. */
    EXPECT_EVAL(worker, "other.eval('setInterval(() => console.log(1), 1e6); 0')", "0");
    EXPECT_RESULT(mf_worker_run(worker, free_other_realm, NULL), MF_OK, "true");
    EXPECT_RESULT(mf_worker_eval(worker, "new Promise(() => {})", NULL), MF_STALLED, NULL);
    mf_worker_free(worker);
}

static void test_a_mistaken_grant_is_refused(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_RESULT(mf_worker_run(worker, grant, &(unsigned){1 << 20}), MF_THREW, NULL);
    EXPECT_RESULT(mf_worker_run(worker, grant, &(unsigned){MF_GRANT_MESSAGING}), MF_THREW, NULL);
    EXPECT_EVAL(worker, "Object.freeze(globalThis); 0", "0");
    EXPECT_RESULT(mf_worker_run(worker, grant, &(unsigned){MF_GRANT_WEB}), MF_THREW, NULL);
    mf_worker_free(worker);
}

static void test_timers(UNUSED void **state) {
    const char *source =
        "new Promise(done => { const log = []; let n = 0, m = 0;"
        "clearTimeout(setTimeout(() => log.push('never'), 1));"
        "const start = () => { const i = setInterval(() => { log.push(++n); if (n == 2) { clearInterval(i); "
        "setTimeout(() => done(log.join()), 2) } }, 1) };"
        "setImmediate(function again() { if (++m < 50) return setImmediate(again); log.push('immediate'); start() });"
        "queueMicrotask(() => log.push('job')) })";
    Outbox outbox = {0};
    mf_worker *worker = granted_worker(MF_GRANT_TIMERS, &outbox);
    EXPECT_EVAL(worker, source, "job,immediate,1,2");
    EXPECT_RESULT(mf_worker_eval(worker, "new Promise(r => setTimeout(r, 1e6).unref())", NULL), MF_STALLED, NULL);
    EXPECT_EVAL(worker, "try { setTimeout(1) } catch (e) { e.code }", "ERR_INVALID_ARG_TYPE");
    EXPECT_EVAL(worker, "new Promise(r => setTimeout(r, 2 ** 40, 'no warning'))", "no warning");
    assert_true(mf_worker_post_eval(worker, source, NULL, NULL, NULL));
    EXPECT_RESULT(next_result(), MF_OK, "job,immediate,1,2");
    EXPECT_EVAL(worker, "setTimeout(() => { throw new Error('late') }, 20); 0", "0");
    mf_worker_finish(worker);
    assert_int_equal(mf_result_status(mf_worker_wait(worker)), MF_OK);
    assert_string_equal(outbox.text, "uncaught:Error: late");
    mf_worker_free(worker);
}

static void test_termination_with_timers_pending(UNUSED void **state) {
    for (int i = 0; i < 20; i++) {
        Outbox outbox = {0};
        mf_worker *worker = granted_worker(MF_GRANT_SANDBOX, &outbox);
        EXPECT_EVAL(worker, "setTimeout(() => {}, 1e6); setInterval(() => {}, 1); (function f() { setImmediate(f) })()",
                    "undefined");
        if (i % 2) mf_worker_finish(worker);
        if (i % 4 < 2) usleep(2000);
        mf_worker_terminate(worker);
        assert_int_equal(mf_result_status(mf_worker_wait(worker)), MF_TERMINATED);
        mf_worker_free(worker);
    }
}

static void test_console(UNUSED void **state) {
    Outbox outbox = {0};
    mf_worker *worker = granted_worker(MF_GRANT_CONSOLE, &outbox);
    EXPECT_EVAL(worker,
                "console.log('a', 1); console.error('%s!', 'b', {c: [new Map([[1, 2]])]}); console.group(); "
                "console.log('d'); console.groupEnd(); console.timeEnd('e')",
                "undefined");
    assert_string_equal(outbox.text, "out:a 1\nerr:b! { c: [ Map(1) { 1 => 2 } ] }\nout:  d\nerr:Warning: No such "
                                     "label 'e' for console.timeEnd()\n");
    EXPECT_EVAL(worker, "for (const k in console) if (k != 'Console') console[k]([{a: new Error('f')}])", "undefined");
    mf_worker_free(worker);
}

static void test_console_prints_to_stdout_by_default(UNUSED void **state) {
    int ends[2], saved = dup(STDOUT_FILENO);
    assert_int_equal(pipe(ends), 0);
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_RESULT(mf_worker_run(worker, grant, &(unsigned){MF_GRANT_CONSOLE}), MF_OK, "true");
    fflush(stdout);
    dup2(ends[1], STDOUT_FILENO);
    mf_result *result = mf_worker_eval(worker, "console.log([1])", NULL);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    close(ends[1]);
    EXPECT_RESULT(result, MF_OK, "undefined");
    char text[16] = "";
    assert_int_equal(read(ends[0], text, sizeof text - 1), 6);
    assert_string_equal(text, "[ 1 ]\n");
    close(ends[0]);
    mf_worker_free(worker);
}

static void test_web(UNUSED void **state) {
    Outbox outbox = {0};
    mf_worker *worker = granted_worker(MF_GRANT_WEB | MF_GRANT_CONSOLE, &outbox);
    EXPECT_EVAL(worker, "Buffer.from('hi').toString('hex') + btoa('hi') + atob('aGk=')", "6869aGk=hi");
    EXPECT_EVAL(worker, "new TextDecoder('utf-16le').decode(new TextEncoder().encode('a\\0'))", "a");
    EXPECT_EVAL(worker, "new URL('../b?' + new URLSearchParams({c: 'd e'}), 'http://\\xe9.test/a/').href",
                "http://xn--9ca.test/b?c=d+e");
    EXPECT_EVAL(worker, "structuredClone(new Map([[1, 2]])).get(1)", "2");
    EXPECT_EVAL(worker, "try { structuredClone(() => {}) } catch (e) { e instanceof DOMException && e.name }",
                "DataCloneError");
    EXPECT_EVAL(worker, "performance.mark('a').startTime <= performance.now()", "true");
    EXPECT_EVAL(
        worker,
        "const c = new AbortController; c.signal.onabort = e => { throw e.type }; c.abort(); c.signal.reason.name",
        "AbortError");
    assert_string_equal(outbox.text, "uncaught:abort");
    EXPECT_EVAL(worker, "console.log(new EventTarget, new Event('a'), c, performance, new URL('a:b'), Buffer.alloc(1))",
                "undefined");
    mf_worker_free(worker);
}

static mf_value read_json(mf_context *cx, void *message) { return mf_json_stringify(cx, mf_message_read(cx, message)); }

static mf_value make_message(mf_context *cx, void *out) {
    *(mf_message **)out = mf_message_new(cx, mf_get(cx, mf_global(cx), "value"));
    return mf_undefined();
}

static void test_messages(UNUSED void **state) {
    Outbox replies = {0};
    mf_worker *receiver = granted_worker(MF_GRANT_MESSAGING, &replies), *plain = mf_worker_new(runtime, NULL);
    Outbox outbox = {.receiver = receiver};
    mf_worker *sender = granted_worker(MF_GRANT_MESSAGING, &outbox);
    EXPECT_EVAL(receiver,
                "const got = []; onmessage = e => { got.push(e.data.byteLength ?? e.data); postMessage(got) }; 0", "0");
    EXPECT_EVAL(sender, "const b = new ArrayBuffer(8); postMessage({a: 1}); postMessage(b, [b]); b.detached", "true");
    EXPECT_EVAL(sender, "try { postMessage(Symbol()) } catch (e) { e.name }", "DataCloneError");

    mf_message *message;
    EXPECT_EVAL(plain, "value = () => {}; 0", "0");
    EXPECT_RESULT(mf_worker_run(plain, make_message, &message), MF_THREW, NULL);
    assert_false(mf_worker_send(receiver, message));
    EXPECT_EVAL(plain, "value = 'host'", "host");
    EXPECT_RESULT(mf_worker_run(plain, make_message, &message), MF_OK, NULL);
    assert_true(mf_worker_send(receiver, message));
    EXPECT_EVAL(receiver, "got.length", "3");
    for (int i = 0; i < 2; i++)
        EXPECT_RESULT(mf_worker_run(plain, read_json, replies.message), MF_OK, "[{\"a\":1},8,\"host\"]");

    EXPECT_EVAL(receiver, "postMessage(1, [new ArrayBuffer(1)])", "undefined");
    mf_worker_terminate(receiver);
    mf_worker_wait(receiver);
    EXPECT_RESULT(mf_worker_run(plain, read_json, replies.message), MF_OK, "1");
    EXPECT_RESULT(mf_worker_run(plain, read_json, replies.message), MF_THREW, NULL);
    assert_false(mf_worker_send(receiver, replies.message));

    EXPECT_RESULT(mf_worker_run(plain, make_message, &message), MF_OK, NULL);
    assert_true(mf_worker_send(plain, message));
    EXPECT_EVAL(plain, "'it was dropped'", "it was dropped");
    mf_worker_free(sender);
    mf_worker_free(receiver);
    mf_worker_free(plain);
}

static void test_a_message_is_charged_to_its_sender(UNUSED void **state) {
    Outbox outbox = {0};
    mf_worker *worker = granted_worker(MF_GRANT_MESSAGING, &outbox);
    mf_worker_usage held = {MF_SIZED(mf_worker_usage)}, freed = held;
    EXPECT_EVAL(worker, "postMessage('a'.repeat(1e6))", "undefined");
    mf_worker_get_usage(worker, &held);
    mf_message_free(outbox.message);
    mf_worker_get_usage(worker, &freed);
    assert_true(held.external >= freed.external + 1000000);
    mf_worker_free(worker);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(test_each_grant_adds_only_its_own_globals),
        API_TEST(test_the_web_grant_gives_no_other),
        API_TEST(test_error_events_fire_in_the_realm_that_failed),
        API_TEST(test_node_modules_are_imported),
        API_TEST(test_any_realm_can_be_granted),
        API_TEST(test_a_mistaken_grant_is_refused),
        API_TEST(test_timers),
        API_TEST(test_termination_with_timers_pending),
        API_TEST(test_console),
        API_TEST(test_console_prints_to_stdout_by_default),
        API_TEST(test_web),
        API_TEST(test_messages),
        API_TEST(test_a_message_is_charged_to_its_sender),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
