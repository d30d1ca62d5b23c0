/* What a host can choose for a worker, and can hand to it: switches, loaders, groups, ports, and its own memory. */
#include "fixture.h"

#include <unistd.h>

#define NEW_WORKER(...) mf_worker_new(runtime, &(mf_worker_options){MF_SIZED(mf_worker_options), __VA_ARGS__})

static mf_value eval_in_new_realm(mf_context *cx, UNUSED void *data) {
    return mf_call_method(cx, mf_realm_new(cx, NULL), "eval", 1, (mf_value[]){mf_string(cx, "1")});
}

static void test_eval_and_waiting_can_be_forbidden(UNUSED void **state) {
    static const char *const evals[] = {"eval('1')", "(0, eval)('1')", "Function('')",
                                        "(async function* () {}).constructor('')"};
    const char *wait = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1)";
    mf_worker *worker = NEW_WORKER(.forbids_eval = true);
    for (size_t i = 0; i < COUNT_OF(evals); i++) {
        mf_result *result = mf_worker_eval(worker, evals[i], NULL);
        assert_string_equal(mf_result_error_name(result), "EvalError");
        mf_result_free(result);
    }
    EXPECT_RESULT(mf_worker_run(worker, eval_in_new_realm, NULL), MF_THREW, NULL);
    EXPECT_EVAL(worker, wait, "timed-out");
    mf_worker_free(worker);
    worker = NEW_WORKER(.forbids_waiting = true);
    EXPECT_THROW(worker, wait, "TypeError: Atomics.wait cannot be called in this context");
    EXPECT_EVAL(worker, evals[0], "1");
    mf_worker_free(worker);
}

/* It leaves the answer to the script's own `fetchModule`. */
static mf_value load_by_script(mf_context *cx, const char *name, UNUSED void *data) {
    return mf_call_method(cx, mf_global(cx), "fetchModule", 2,
                          (mf_value[]){mf_string(cx, name), mf_import_attributes(cx)});
}

static bool add_to_meta(mf_context *cx, mf_value meta, const char *name, UNUSED void *data) {
    return mf_set(cx, meta, "main", mf_boolean(strcmp(name, "main") == 0));
}

static void test_a_loader_may_answer_later_and_sees_attributes(UNUSED void **state) {
    mf_worker *worker = NEW_WORKER(.load_module = load_by_script, .init_import_meta = add_to_meta);
    EXPECT_EVAL(worker,
                "const asked = [], files = { main: `import a from 'a'; import b from 'b';"
                "import text from 'a' with { type: 'text' }; export default [a, b, text, import.meta]`,"
                "a: `import 'main'; export default import.meta`, b: `export { default } from 'a'` };"
                "async function fetchModule(name, { type }) { asked.push(name); await null;"
                "if (!files[name]) throw new Error(`no ${name}`);"
                "return type === 'text' ? { default: files[name].length } : files[name] }",
                "undefined");
    EXPECT_EVAL(worker,
                "Promise.all([import('main'), import('main')]).then(([m, n]) => m === n && JSON.stringify(m.default))",
                "[{\"url\":\"a\",\"main\":false},{\"url\":\"a\",\"main\":false},41,{\"url\":\"main\",\"main\":true}]");
    EXPECT_EVAL(worker, "asked.join()", "main,a,b,a");
    EXPECT_THROW(worker, "import('late')", "Error: no late");
    EXPECT_EVAL(worker, "files.late = 'export default 7'; import('late').then(m => m.default)", "7");
    mf_worker_free(worker);
}

static mf_value eval_typescript(mf_context *cx, void *text) {
    size_t size = 0;
    const char *stripped = mf_to_string(cx, mf_strip_types(cx, mf_string(cx, text), "a.ts"), &size);
    return stripped ? mf_eval(cx, stripped, size, "a.ts") : mf_failure();
}

static void test_typescript(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_RESULT(mf_worker_run(worker, eval_typescript, "(<T>(a: T): T => a)<number>(7)"), MF_OK, "7");
    EXPECT_RESULT(
        mf_worker_run(worker, eval_typescript, "enum E {}"), MF_THREW,
        "SyntaxError [ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX]: TypeScript enum is not supported in strip-only mode");
    mf_worker_free(worker);
}

static mf_value finalize(mf_context *cx, UNUSED void *data) {
    mf_collect(cx);
    return mf_undefined();
}

static void collect(mf_worker *worker) {
    collect_exactly(worker);
    EXPECT_RESULT(mf_worker_run(worker, finalize, NULL), MF_OK, NULL);
}

static void count_destroyed(void *count) { ++*(atomic_int *)count; }
static mf_value give_one(UNUSED mf_context *cx, UNUSED const mf_call *call) { return mf_number(1); }

static mf_value define_owning(mf_context *cx, void *count) {
    return mf_boolean(mf_set(cx, mf_global(cx), "f", mf_function_owning(cx, "f", 0, give_one, count, count_destroyed)));
}

static void test_a_function_owns_its_data(UNUSED void **state) {
    atomic_int destroyed = 0;
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_RESULT(mf_worker_run(worker, define_owning, &destroyed), MF_OK, "true");
    collect(worker);
    EXPECT_EVAL(worker, "f()", "1");
    assert_int_equal(destroyed, 0);
    EXPECT_RESULT(mf_worker_run(worker, define_owning, &destroyed), MF_OK, "true");
    collect(worker);
    assert_int_equal(destroyed, 1);
    mf_worker_free(worker);
    assert_int_equal(destroyed, 2);
}

typedef struct Lent {
    uint64_t words[2];
    size_t offset, size;
    atomic_int releases;
} Lent;

static void release_lent(UNUSED void *bytes, void *lent) { ((Lent *)lent)->releases++; }

static mf_value lend(mf_context *cx, void *data) {
    Lent *lent = data;
    mf_value buffer = mf_external_buffer(cx, (char *)lent->words + lent->offset, lent->size, release_lent, lent);
    return mf_boolean(mf_set(cx, mf_global(cx), "lent", buffer));
}

static void test_a_buffer_over_the_hosts_memory(UNUSED void **state) {
    Lent lent = {.words = {5}, .size = sizeof lent.words};
    mf_worker *worker = NEW_WORKER(.memory_cap = 4 << 20);
    EXPECT_RESULT(mf_worker_run(worker, lend, &lent), MF_OK, "true");
    EXPECT_EVAL(worker, "{ const words = new BigUint64Array(lent); words[1] = words[0] + 1n }", "6");
    assert_int_equal(lent.words[1], 6);
    EXPECT_EVAL(worker, "lent = null", "null");
    collect(worker);
    assert_int_equal(lent.releases, 1);
    lent.offset = 1;
    EXPECT_RESULT(mf_worker_run(worker, lend, &lent), MF_THREW, NULL);
    lent.offset = 0;
    lent.size = 8 << 20;
    mf_result *result = mf_worker_run(worker, lend, &lent);
    assert_int_not_equal(mf_result_status(result), MF_OK);
    mf_result_free(result);
    mf_worker_free(worker);
    assert_int_equal(lent.releases, 3);
}

static void drop_message(mf_message *message, UNUSED void *data) { mf_message_free(message); }
static mf_value grant_messaging(mf_context *cx, UNUSED void *data) {
    return mf_boolean(mf_grant(cx, MF_GRANT_MESSAGING));
}

static mf_value connect_to(mf_context *cx, void *other) {
    mf_value channel = mf_channel_new(cx), far = mf_get(cx, channel, "port2");
    mf_set(cx, mf_global(cx), "port", mf_get(cx, channel, "port1"));
    return mf_boolean(mf_worker_send(other, mf_message_new_transferring(cx, mf_number(10), mf_array(cx, 1, &far))));
}

static void test_two_workers_talk_through_ports(UNUSED void **state) {
    mf_worker *client = mf_worker_new(runtime, NULL), *server = NEW_WORKER(.on_message = drop_message);
    EXPECT_RESULT(mf_worker_run(server, grant_messaging, NULL), MF_OK, "true");
    EXPECT_EVAL(server,
                "onmessage = ({ data, ports: [port] }) => port.onmessage = (e) => port.postMessage(data * e.data); 0",
                "0");
    EXPECT_RESULT(mf_worker_run(client, connect_to, server), MF_OK, "true");
    EXPECT_EVAL(client, "port.postMessage(4); new Promise(done => port.onmessage = (e) => done(e.data))", "40");
    EXPECT_EVAL(client, "closing = new Promise(done => port.addEventListener('close', (e) => done(e.type))); 0", "0");
    mf_worker_free(server);
    EXPECT_EVAL(client, "closing", "close");
    mf_worker_free(client);
}

static uint64_t cpu_of(mf_worker **workers, size_t count) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        mf_worker_usage usage = {MF_SIZED(mf_worker_usage)};
        mf_worker_get_usage(workers[i], &usage);
        total += usage.cpu_ns;
    }
    return total;
}

static void test_a_group_has_one_share(UNUSED void **state) {
    enum { CROWD = 20 };
    mf_runtime *own = mf_runtime_new(&(mf_runtime_options){MF_SIZED(mf_runtime_options), .carriers = 1});
    mf_group *group = mf_group_new(own);
    mf_worker *workers[1 + CROWD];
    for (size_t i = 0; i < COUNT_OF(workers); i++) {
        workers[i] =
            mf_worker_new(own, &(mf_worker_options){MF_SIZED(mf_worker_options), .group = i == 0 ? NULL : group});
        assert_true(mf_worker_post_eval(workers[i], "for (;;);", NULL, NULL, NULL));
    }
    mf_group_free(group);
    while (cpu_of(workers, COUNT_OF(workers)) < 600 * 1000 * 1000) usleep(10000);
    uint64_t single = cpu_of(workers, 1), crowd = cpu_of(workers + 1, CROWD);
    assert_in_range(crowd, single / 2, single * 2);
    for (size_t i = 0; i < COUNT_OF(workers); i++) mf_worker_free(workers[i]);
    mf_runtime_free(own);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(test_eval_and_waiting_can_be_forbidden),
        API_TEST(test_a_loader_may_answer_later_and_sees_attributes),
        API_TEST(test_typescript),
        API_TEST(test_a_function_owns_its_data),
        API_TEST(test_a_buffer_over_the_hosts_memory),
        API_TEST(test_two_workers_talk_through_ports),
        API_TEST(test_a_group_has_one_share),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
