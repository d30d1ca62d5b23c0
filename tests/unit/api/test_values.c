#include "fixture.h"

static void a_new_worker_has_the_language_and_nothing_else(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_EVAL(worker, "[typeof Map, typeof console, typeof setTimeout, typeof process, typeof Debugger].join()",
                "function,undefined,undefined,undefined,undefined");
    EXPECT_THROW(worker, "import('fs')", "TypeError: Cannot import 'fs': this worker has no module loader");
    EXPECT_EVAL(worker, "\xEF\xBB\xBF#!/usr/bin/env mayfly\r\n'd\xC3\xA9j\xC3\xA0'", "d\xC3\xA9j\xC3\xA0");
    mf_worker_free(worker);
}

static void an_error_is_plain_data_that_outlives_its_worker(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    mf_result *result = mf_worker_eval(worker, "function f() { null.x; }\nf();", "bad.js");
    EXPECT_THROW(worker, "throw Object.create(null)", "[object Object]");
    EXPECT_RESULT(mf_worker_eval(worker, "new Promise(() => {})", NULL), MF_STALLED, NULL);
    mf_worker_free(worker);
    assert_string_equal(mf_result_error_name(result), "TypeError");
    assert_string_equal(mf_result_error_message(result), "Cannot read properties of null (reading 'x')");
    assert_non_null(strstr(mf_result_error_stack(result), "at f (bad.js:1:21)\n    at bad.js:2:1"));
    mf_result_free(result);
}

static mf_value build_record(mf_context *cx, UNUSED void *data) {
    mf_value record = mf_json_parse(cx, "{\"gone\":1}", 10), bytes = mf_bytes(cx, "abc", 3);
    mf_value items[] = {mf_null(), mf_boolean(true), mf_number(1.5), mf_string(cx, "\xFF")};
    size_t size;
    int64_t big;
    ((char *)mf_bytes_data(cx, bytes, &size))[size - 1] = 'z';
    mf_delete(cx, record, "gone");
    mf_set(cx, record, "list", mf_array(cx, 4, items));
    mf_set_index(cx, record, 7, mf_get_index(cx, bytes, 2));
    mf_define(cx, record, "hidden", mf_bigint(cx, -5), 0);
    mf_set(cx, record, "keys", mf_keys(cx, record));
    if (!mf_to_int64(cx, mf_get(cx, record, "hidden"), &big)) return mf_failure();
    mf_set(cx, record, "sum",
           mf_call_method(cx, mf_get(cx, mf_global(cx), "Math"), "abs", 1, &(mf_value){mf_number((double)big).opaque}));
    return mf_json_stringify(cx, record);
}

static void values_cross_in_both_directions(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_RESULT(mf_worker_run(worker, build_record, NULL), MF_OK,
                  "{\"7\":122,\"list\":[null,true,1.5,\"\xEF\xBF\xBD\"],\"keys\":[\"7\",\"list\"],\"sum\":5}");
    mf_worker_free(worker);
}

static mf_value fail_early(mf_context *cx, void *should_catch) {
    mf_get(cx, mf_null(), "first");
    eval_text(cx, "globalThis.reached = true");
    return should_catch ? mf_get(cx, mf_catch(cx), "name") : mf_undefined();
}

static void a_failure_stops_the_calls_that_follow_it(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_RESULT(mf_worker_run(worker, fail_early, NULL), MF_THREW,
                  "TypeError: Cannot read properties of null (reading 'first')");
    EXPECT_RESULT(mf_worker_run(worker, fail_early, worker), MF_OK, "TypeError");
    EXPECT_EVAL(worker, "typeof reached", "undefined");
    mf_worker_free(worker);
}

static mf_value kept_value;
static mf_handle *strong, *weak;

static mf_value keep(mf_context *cx, const mf_call *call) {
    kept_value = mf_argument(call, 0);
    strong = mf_handle_new(cx, kept_value);
    weak = mf_handle_new_weak(cx, kept_value);
    return mf_undefined();
}

static mf_value give_kept_value(UNUSED mf_context *cx, UNUSED void *data) { return kept_value; }
static mf_value give_handle(mf_context *cx, void *handle) { return mf_handle_get(cx, handle); }
static mf_value give_nothing(UNUSED mf_context *cx, UNUSED void *data) { return mf_failure(); }
static mf_value reenter(mf_context *cx, UNUSED void *data) {
    mf_result *inner = mf_worker_eval(mf_context_worker(cx), "1", NULL);
    mf_status status = mf_result_status(inner);
    mf_result_free(inner);
    return mf_string(cx, mf_status_name(status));
}

static void handles_keep_and_let_go_and_misuse_is_named(UNUSED void **state) {
    mf_worker *owner = mf_worker_new(runtime, NULL), *other = mf_worker_new(runtime, NULL);
    define_function(owner, "keep", keep, NULL);
    EXPECT_EVAL(owner, "keep([1, 2])", "undefined");
    collect_exactly(owner);
    EXPECT_RESULT(mf_worker_run(owner, give_handle, weak), MF_OK, "1,2");

    EXPECT_RESULT(mf_worker_run(other, give_kept_value, NULL), MF_THREW,
                  "TypeError: The host gave a value that belongs to another worker");
    EXPECT_RESULT(mf_worker_run(other, give_handle, strong), MF_THREW,
                  "TypeError: The host gave a handle that belongs to another worker");
    EXPECT_RESULT(mf_worker_run(other, give_nothing, NULL), MF_THREW,
                  "TypeError: The host gave mf_failure() with no exception pending");
    EXPECT_RESULT(mf_worker_run(other, reenter, NULL), MF_OK, "misuse");

    mf_handle_free(NULL, strong);
    EXPECT_EVAL(owner, "0", "0");
    collect_exactly(owner);
    EXPECT_RESULT(mf_worker_run(owner, give_handle, weak), MF_OK, "undefined");
    mf_worker_terminate(owner);
    EXPECT_RESULT(mf_worker_eval(owner, "1", NULL), MF_TERMINATED, NULL);
    EXPECT_RESULT(mf_worker_eval(owner, "1", NULL), MF_TERMINATED, NULL);
    mf_worker_free(owner);
    mf_handle_free(NULL, weak);
    mf_worker_free(other);
    EXPECT_RESULT(mf_worker_eval(NULL, "1", NULL), MF_OUT_OF_MEMORY, NULL);
}

static mf_value resolve(mf_context *cx, const char *specifier, UNUSED const char *referrer, UNUSED void *data) {
    return mf_string(cx, specifier + strspn(specifier, "./"));
}

static mf_value load(mf_context *cx, const char *name, void *count) {
    ++*(int *)count;
    if (strcmp(name, "host") == 0) return eval_text(cx, "({ base: 40 })");
    if (strcmp(name, "data") == 0) return mf_string(cx, "\xEF\xBB\xBF[2]");
    if (strcmp(name, "main") != 0) return mf_undefined();
    return mf_string(cx, "import { base } from 'host'; import data from './data' with { type: 'json' }; export default "
                         "await (base + data[0]);");
}

static mf_value import_main(mf_context *cx, UNUSED void *data) {
    mf_value pick = eval_text(cx, "(namespace) => namespace.default");
    return mf_call_method(cx, mf_import(cx, "./main"), "then", 1, &pick);
}

static void modules_come_from_the_hosts_loader_once(UNUSED void **state) {
    int loads = 0;
    mf_worker *worker = mf_worker_new(runtime, &(mf_worker_options){MF_SIZED(mf_worker_options), .data = &loads,
                                                                    .resolve_module = resolve, .load_module = load});
    EXPECT_EVAL(worker, "Promise.all([import('./main'), import('main')]).then(([a, b]) => a === b && a.default)", "42");
    EXPECT_RESULT(mf_worker_run(worker, import_main, NULL), MF_OK, "42");
    assert_int_equal(loads, 3);
    EXPECT_THROW(worker, "import('absent')", "Error: Cannot find module 'absent'");
    mf_worker_free(worker);
}

static void an_options_struct_from_an_older_version_gets_defaults(UNUSED void **state) {
    mf_worker_options options;
    memset(&options, 0xFF, sizeof options);
    options.size = offsetof(mf_worker_options, memory_cap);
    mf_worker *worker = mf_worker_new(runtime, &options);
    EXPECT_EVAL(worker, "'x'.repeat(1e6).length", "1000000");
    mf_worker_usage usage = {.size = offsetof(mf_worker_usage, heap_held), .heap_held = 7};
    mf_worker_get_usage(worker, &usage);
    assert_true(usage.heap_in_use > 0);
    assert_int_equal(usage.heap_held, 7);
    mf_worker_free(worker);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(a_new_worker_has_the_language_and_nothing_else),
        API_TEST(an_error_is_plain_data_that_outlives_its_worker),
        API_TEST(values_cross_in_both_directions),
        API_TEST(a_failure_stops_the_calls_that_follow_it),
        API_TEST(handles_keep_and_let_go_and_misuse_is_named),
        API_TEST(modules_come_from_the_hosts_loader_once),
        API_TEST(an_options_struct_from_an_older_version_gets_defaults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
