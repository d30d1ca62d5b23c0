#include "fixture.h"

static mf_value construct_point(mf_context *cx, const mf_call *call) {
    mf_value x = mf_argument(call, 0), prototype = mf_get(cx, call->new_target, "prototype");
    if (!mf_is_truthy(x)) return mf_throw(cx, mf_number(7));
    mf_value point = mf_call_method(cx, mf_get(cx, mf_global(cx), "Object"), "create", 1, &prototype);
    mf_set_key(cx, point, mf_string(cx, "x"), x);
    return mf_freeze(cx, point) ? point : mf_failure();
}

static mf_value get_alias(mf_context *cx, const mf_call *call) {
    return mf_get_key(cx, call->receiver, mf_string(cx, call->data));
}

static mf_value define_point(mf_context *cx, UNUSED void *data) {
    mf_value prototype = mf_object(cx), getter = mf_function(cx, "left", 0, get_alias, "x");
    mf_define_accessor(cx, prototype, "left", getter, mf_undefined(), MF_CONFIGURABLE);
    mf_value constructor = mf_constructor(cx, "Point", 1, construct_point, NULL, prototype);
    return mf_boolean(mf_set(cx, mf_global(cx), "Point", constructor));
}

static mf_value question_point(mf_context *cx, UNUSED void *data) {
    mf_value constructor = mf_get(cx, mf_global(cx), "Point"), three = mf_number(3);
    mf_value point = mf_construct(cx, constructor, 1, &three);
    mf_value answers[] = {
        mf_instance_of(cx, point, constructor),
        mf_instance_of(cx, three, constructor),
        mf_has(cx, point, "left"),
        mf_has(cx, point, "right"),
        mf_strict_equal(cx, mf_get(cx, point, "left"), three),
        mf_strict_equal(cx, mf_string(cx, "3"), three),
        mf_is_array(cx, eval_text(cx, "new Proxy([], {})")),
        mf_is_array(cx, point),
    };
    return mf_array(cx, COUNT_OF(answers), answers);
}

static void a_host_class_works_from_scripts_and_from_c(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_RESULT(mf_worker_run(worker, define_point, NULL), MF_OK, "true");
    EXPECT_EVAL(worker, "var p = new Point(2); [p.left, Object.isFrozen(p), p.constructor === Point, Point.length]",
                "2,true,true,1");
    EXPECT_EVAL(worker, "new (class extends Point { get twice() { return 2 * this.left; } })(4).twice", "8");
    EXPECT_EVAL(worker, "try { Point(1); } catch (error) { error.name }", "TypeError");
    EXPECT_EVAL(worker, "try { new Point(0); } catch (thrown) { thrown === 7 }", "true");
    EXPECT_RESULT(mf_worker_run(worker, question_point, NULL), MF_OK, "true,false,true,false,true,false,true,false");
    mf_worker_free(worker);
}

static mf_value spin(mf_context *cx, UNUSED void *data) {
    atomic_store((atomic_bool *)mf_worker_data(mf_context_worker(cx)), true);
    while (mf_poll(cx)) continue;
    return mf_failure();
}

static void a_host_loop_that_polls_can_be_terminated(UNUSED void **state) {
    atomic_bool is_spinning = false;
    mf_worker *worker = mf_worker_new(runtime, &(mf_worker_options){MF_SIZED(mf_worker_options), .data = &is_spinning});
    assert_true(mf_worker_post(worker, spin, NULL, NULL));
    while (!is_spinning) continue;
    mf_worker_terminate(worker);
    EXPECT_RESULT(next_result(), MF_TERMINATED, NULL);
    mf_worker_wait(worker);
    mf_worker_free(worker);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(a_host_class_works_from_scripts_and_from_c),
        API_TEST(a_host_loop_that_polls_can_be_terminated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
