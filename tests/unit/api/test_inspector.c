/* mf_inspector: the DevTools protocol over a host's own transport. tests/inspector has the domains. */
#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>

/* A session, with every message that it has been sent, one to a line. */
typedef struct Client {
    mf_inspector *inspector;
    Mutex lock;
    Cond changed;
    char text[64 * KIB];
    size_t size, seen;
    unsigned close_count;
} Client;

static void on_message(const char *json, size_t size, void *data) {
    Client *client = data;
    mutex_lock(&client->lock);
    if (size + 2 > sizeof client->text - client->size || json[size] != '\0') abort();
    client->size += (size_t)sprintf(client->text + client->size, "%s\n", json);
    cond_signal(&client->changed);
    mutex_unlock(&client->lock);
}

static void on_close(void *data) {
    Client *client = data;
    mutex_lock(&client->lock);
    client->close_count++;
    cond_signal(&client->changed);
    mutex_unlock(&client->lock);
}

static Client *attach(mf_worker *worker) {
    Client *client = calloc(1, sizeof *client);
    client->inspector =
        mf_inspector_new(worker, &(mf_inspector_options){MF_SIZED(mf_inspector_options), client, on_message, on_close});
    assert_non_null(client->inspector);
    return client;
}

static void send_text(Client *client, const char *json) {
    assert_true(mf_inspector_send(client->inspector, json, strlen(json)));
}

/* Waits for `part` to come after whatever was last waited for. */
static void await_text(Client *client, const char *part) {
    const char *found;
    mutex_lock(&client->lock);
    while (!(found = strstr(client->text + client->seen, part)) && client->close_count == 0)
        cond_wait(&client->changed, &client->lock);
    if (found) client->seen = (size_t)(found - client->text) + strlen(part);
    mutex_unlock(&client->lock);
    if (!found) fail_msg("%s is not in:\n%s", part, client->text);
}

static void await_close(Client *client) {
    mutex_lock(&client->lock);
    while (client->close_count == 0) cond_wait(&client->changed, &client->lock);
    mutex_unlock(&client->lock);
}

static void detach(Client *client) {
    mf_inspector_free(client->inspector);
    await_close(client);
    assert_int_equal(client->close_count, 1);
    free(client);
}

static void test_bad_messages_get_errors(UNUSED void **state) {
    static const char *const cases[][2] = {
        {"", "{\"error\":{\"code\":-32700"},
        {"{\"id\":1,", "{\"error\":{\"code\":-32700"},
        {"null", "{\"error\":{\"code\":-32600"},
        {"{\"id\":1.5,\"method\":\"Runtime.enable\"}", "{\"error\":{\"code\":-32600"},
        {"{\"id\":2}", "{\"id\":2,\"error\":{\"code\":-32600"},
        {"{\"id\":3,\"method\":\"Runtime.enable\",\"params\":[]}", "{\"id\":3,\"error\":{\"code\":-32600"},
        {"{\"id\":4,\"method\":\"Page.enable\"}", "{\"id\":4,\"error\":{\"code\":-32601"},
        {"{\"id\":5,\"method\":\"Runtime.constructor\"}", "{\"id\":5,\"error\":{\"code\":-32601"},
        {"{\"id\":6,\"method\":\"\xff\"}", "{\"id\":6,\"error\":{\"code\":-32601"},
        {"{\"id\":7,\"method\":\"Runtime.runIfWaitingForDebugger\"}", "{\"id\":7,\"result\":{}}"},
    };
    mf_worker *worker = mf_worker_new(runtime, NULL);
    Client *client = attach(worker);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        send_text(client, cases[i][0]);
        await_text(client, cases[i][1]);
    }
    char *huge = calloc(4 * MIB + 1, 1);
    assert_false(mf_inspector_send(client->inspector, huge, 4 * MIB + 1));
    free(huge);
    detach(client);
    EXPECT_EVAL(worker, "6 * 7", "42");
    mf_worker_free(worker);
}

static void test_the_end_of_a_worker_closes_its_sessions(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    Client *used = attach(worker), *unused = attach(worker);
    send_text(used, "{\"id\":1,\"method\":\"Runtime.runIfWaitingForDebugger\"}");
    await_text(used, "{\"id\":1,");
    mf_worker_terminate(worker);
    mf_worker_wait(worker);
    await_close(used);
    assert_false(mf_inspector_send(used->inspector, "{}", 2));
    assert_null(mf_inspector_new(worker, NULL));
    mf_worker_free(worker);
    detach(used);
    detach(unused);
}

static mf_value spin_until_told(mf_context *cx, UNUSED void *data) {
    return eval_text(cx, "var spins = true; while (spins); 'done'");
}

static void test_a_spinning_worker_is_paused_and_changed(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    Client *client = attach(worker);
    send_text(client, "{\"id\":1,\"method\":\"Debugger.enable\"}");
    await_text(client, "{\"id\":1,\"result\"");
    assert_true(mf_worker_post(worker, spin_until_told, NULL, NULL));
    await_text(client, "Debugger.scriptParsed");
    send_text(client, "{\"id\":2,\"method\":\"Debugger.pause\"}");
    await_text(client, "Debugger.paused");
    send_text(client, "{\"id\":3,\"method\":\"Runtime.evaluate\",\"params\":{\"expression\":"
                      "\"Object.defineProperty(globalThis, 'spins', {value: false, writable: false}), '\xc3\xa9'\"}}");
    await_text(client, "{\"id\":3,\"result\":{\"result\":{\"type\":\"string\",\"value\":\"\xc3\xa9\"}}}");
    detach(client);
    EXPECT_RESULT(next_result(), MF_OK, "done");
    mf_worker_free(worker);
}

static void test_a_paused_worker_can_be_terminated(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    Client *client = attach(worker);
    send_text(client, "{\"id\":1,\"method\":\"Debugger.enable\"}");
    assert_true(mf_worker_post_eval(worker, "function* g() { debugger; } g().next()", "g.js", NULL, NULL));
    await_text(client, "Debugger.paused");
    mf_worker_free(worker);
    EXPECT_RESULT(next_result(), MF_TERMINATED, NULL);
    detach(client);
}

static mf_value collect(mf_context *cx, UNUSED void *data) {
    mf_collect(cx);
    return mf_undefined();
}

static size_t heap_after_collecting(mf_worker *worker) {
    mf_worker_usage usage = {MF_SIZED(mf_worker_usage)};
    EXPECT_RESULT(mf_worker_run(worker, collect, NULL), MF_OK, NULL);
    mf_worker_get_usage(worker, &usage);
    return usage.heap_in_use;
}

/* A stale word on the stack may keep one session's realm, but they must not add up. */
static void test_sessions_leave_nothing_in_the_heap(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    size_t attached = 0;
    for (int i = 0; i < 10; i++) {
        Client *client = attach(worker);
        send_text(client, "{\"id\":1,\"method\":\"Debugger.enable\"}");
        send_text(client,
                  "{\"id\":2,\"method\":\"Runtime.evaluate\",\"params\":{\"expression\":\"Array(1e4).fill(0)\"}}");
        send_text(client, "{\"id\":3,\"method\":\"Runtime.evaluate\",\"params\":{\"awaitPromise\":true,\"expression\":"
                          "\"var kept; kept = [kept, () => 0, new Promise(() => {})]; kept[2]\"}}");
        send_text(client, "{\"id\":4,\"method\":\"Runtime.getHeapUsage\"}");
        await_text(client, "{\"id\":4,");
        if (i == 0) attached = heap_after_collecting(worker);
        detach(client);
    }
    assert_true(heap_after_collecting(worker) < attached * 3 / 2);
    mf_worker_free(worker);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(test_bad_messages_get_errors),
        API_TEST(test_the_end_of_a_worker_closes_its_sessions),
        API_TEST(test_a_spinning_worker_is_paused_and_changed),
        API_TEST(test_a_paused_worker_can_be_terminated),
        API_TEST(test_sessions_leave_nothing_in_the_heap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
