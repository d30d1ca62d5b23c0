/* Every operation whose length a script chooses must poll. An interrupt is kept pending, so that each poll is seen. */
#include "fixture.h"

#include "../../huge_operations.h"
#include "base/fault.h"
#include "vm/value/atom.h"
#include "vm/worker/interrupt.h"

#include <stdio.h>

enum { PREEMPTIONS = 6 };

static int polls;
static bool has_completed;

/* The frame limit is left as it is, so that calls do not poll: only what the operation itself does is counted. */
static bool preempt_then_terminate(Safepoint *safepoint) {
    bool goes_on = interrupt_serve(safepoint);
    atomic_fetch_or(&safepoint->pending, ++polls < PREEMPTIONS ? INTERRUPT_SLICE : INTERRUPT_TERMINATE);
    return goes_on;
}

static mf_value start(mf_context *context, UNUSED const mf_call *call) {
    Context *cx = context_of(context);
    polls = 0;
    cx->safepoint.serve = preempt_then_terminate;
    atomic_fetch_or(&cx->safepoint.pending, INTERRUPT_SLICE);
    return mf_undefined();
}

static mf_value complete(UNUSED mf_context *cx, UNUSED const mf_call *call) {
    has_completed = true;
    return mf_undefined();
}

static mf_value grant(mf_context *cx, UNUSED void *data) { return mf_boolean(mf_grant(cx, MF_GRANT_WEB)); }

static void each_can_be_preempted_and_terminated(UNUSED void **state) {
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(huge_operations); i++) {
        char source[512];
        snprintf(source, sizeof source, "%s; start(); %s; complete();", huge_operations[i].inputs,
                 huge_operations[i].operation);
        mf_worker *worker = mf_worker_new(runtime, NULL);
        EXPECT_RESULT(mf_worker_run(worker, grant, NULL), MF_OK, "true");
        define_function(worker, "start", start, NULL);
        define_function(worker, "complete", complete, NULL);
        EXPECT_EVAL(worker, "const N = 6 * 2 ** 20;" HUGE_INPUTS "0", "0");
        has_completed = false;
        assert_true(mf_worker_post_eval(worker, source, NULL, NULL, NULL));
        mf_result *result = next_result();
        if (has_completed || mf_result_status(result) != MF_TERMINATED) {
            print_error("%s polled %d times: %s\n", huge_operations[i].operation, polls, mf_result_text(result));
            failures++;
        }
        mf_result_free(result);
        mf_worker_terminate(worker);
        mf_worker_wait(worker);
        mf_worker_free(worker);
    }
    assert_int_equal(failures, 0);
}

static void add_name(Context *cx) {
    char name[32];
    snprintf(name, sizeof name, "name%u", cx->atoms.count);
    assert_false(key_is_none(key_from_ascii(cx, name)));
}

static mf_value add_names_while_ending(mf_context *context, void *has_retried) {
    enum { LARGE_TABLE = 1 << 16, NAMES = 100 };
    Context *cx = context_of(context);
    while (cx->atoms.capacity < LARGE_TABLE || cx->atoms.count * 2 < cx->atoms.capacity) add_name(cx);
    safepoint_raise(&cx->safepoint, INTERRUPT_TERMINATE);
    fault_arm(FAULT_MALLOC, NAMES / 2);
    for (int i = 0; i < NAMES; i++) add_name(cx);
    *(bool *)has_retried = fault_disarm(FAULT_MALLOC);
    return mf_undefined();
}

static void an_ending_worker_does_not_start_to_grow_its_atom_table_for_each_name(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    bool has_retried = true;
    mf_result_free(mf_worker_run(worker, add_names_while_ending, &has_retried));
    assert_false(has_retried);
    mf_worker_free(worker);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(each_can_be_preempted_and_terminated),
        API_TEST(an_ending_worker_does_not_start_to_grow_its_atom_table_for_each_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
