/* Machine code is shared, and a worker that runs it keeps every promise. */
#include "fixture.h"

#include "jit/code.h"
#include "jit/settings.h"
#include "vm/hooks/native_hooks.h"

#include <stdio.h>
#include <unistd.h>

#define OPTIONS(...) (&(mf_worker_options){MF_SIZED(mf_worker_options), __VA_ARGS__})

/* area() notes which version of its code ran, from 1; or 0 for the interpreter. */
static const char library[] =
    "var ran, square = { width: 2, height: 3 };"
    "function area(shape) { ran = version(); return shape.width * shape.height; }"
    "function fifty() { return Array.from({ length: 50 }, () => Reflect.apply(area, null, [square]))[49]; }"
    "function warm() { for (let i = 0; i < 2000; i++) Reflect.apply(area, null, [square]); }";

static const Frame *caller_of(mf_context *cx) { return context_of(cx)->frame->caller; }

static mf_value version(mf_context *cx, UNUSED const mf_call *call) {
    const Frame *caller = caller_of(cx);
    bool is_called = caller->native & NATIVE_OUTERMOST && caller->script->links;
    return mf_number(is_called ? caller->script->links->code->version + 1 : 0);
}

static mf_worker *tenant(mf_code *code, const mf_worker_options *options) {
    mf_worker *worker = mf_worker_new(runtime, options);
    define_function(worker, "version", version, NULL);
    EXPECT_RESULT(mf_worker_call(worker, &(mf_request){MF_SIZED(mf_request), .code = code}), MF_OK, NULL);
    return worker;
}

static mf_code *compile_library(void) { return mf_compile(runtime, library, strlen(library), "library.js", NULL); }

static void test_a_new_worker_uses_the_code_that_is_there(UNUSED void **state) {
    mf_code *code = compile_library();
    mf_worker *first = tenant(code, NULL);
    EXPECT_EVAL(first, "area(square), ran", "0");
    EXPECT_EVAL(first, "warm(), ran", "1");
    size_t size = code_memory_bytes_in_use();
    for (int i = 0; i < 5; i++) {
        mf_worker *later = tenant(code, NULL);
        EXPECT_EVAL(later, "[fifty(), ran].join()", "6,1");
        mf_worker_free(later);
    }
    assert_int_equal(code_memory_bytes_in_use(), size);

    mf_worker *jitless = tenant(code, OPTIONS(.jitless = true));
    EXPECT_EVAL(jitless, "warm(), ran", "0");
    mf_worker_free(jitless);
    mf_worker_free(first);
    mf_code_free(code);
}

static void test_heat_adds_up_across_workers(UNUSED void **state) {
    mf_code *code = compile_library();
    for (int i = 0; i < 100; i++) {
        mf_worker *worker = tenant(code, NULL);
        EXPECT_EVAL(worker, "fifty(), ran", i == 0 ? "0" : i == 99 ? "1" : NULL);
        mf_worker_free(worker);
    }
    mf_code_free(code);
}

static mf_value count_links(mf_context *cx, UNUSED void *data) {
    unsigned count = 0;
    for (const LinkTable *links = context_of(cx)->active_links; links; links = links->next_active) {
        for (uint32_t i = 0; i < links->guard_count; i++) count += links->words[i] != 0;
    }
    return mf_boolean(count != 0);
}

static void test_a_fork_inherits_the_link_tables(UNUSED void **state) {
    mf_code *code = compile_library();
    mf_worker *original = tenant(code, NULL);
    EXPECT_EVAL(original, "warm(), ran", "1");
    mf_template *template = mf_template_new(original, NULL);
    mf_worker *fork = mf_worker_fork(template, NULL), *jitless = mf_worker_fork(template, OPTIONS(.jitless = true));
    EXPECT_RESULT(mf_worker_run(fork, count_links, NULL), MF_OK, "true");
    EXPECT_EVAL(fork, "[area(square), ran].join()", "6,1");
    EXPECT_EVAL(fork, "Object.defineProperty(square, 'width', { get: () => 5 }), area(square)", "15");
    EXPECT_EVAL(jitless, "warm(), ran", "0");
    mf_worker_free(jitless);
    mf_worker_free(fork);
    mf_template_free(template);
    mf_worker_free(original);
    mf_code_free(code);
}

static void test_a_tenant_with_odd_values_moves_only_itself(UNUSED void **state) {
    mf_code *code = compile_library();
    mf_worker *neighbours[3], *odd = tenant(code, NULL);
    for (size_t i = 0; i < COUNT_OF(neighbours); i++) {
        neighbours[i] = tenant(code, NULL);
        EXPECT_EVAL(neighbours[i], "warm(), ran", "1");
    }
    EXPECT_EVAL(odd, "square = { height: '2', width: 0.25 }; warm(); [area(square), ran > 1].join()", "0.5,true");
    mf_worker *newcomer = tenant(code, NULL);
    EXPECT_EVAL(newcomer, "fifty(), ran", "1");
    for (size_t i = 0; i < COUNT_OF(neighbours); i++) {
        EXPECT_EVAL(neighbours[i], "warm(), ran", "1");
        mf_worker_free(neighbours[i]);
    }
    mf_worker_free(newcomer);
    mf_worker_free(odd);
    mf_code_free(code);
}

/* ---- Limits ---- */

static void test_one_worker_cannot_fill_the_budget(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, OPTIONS(.memory_cap = 2 * MIB));
    define_function(worker, "version", version, NULL);
    EXPECT_EVAL(worker,
                "const isCompiled = (n) => {"
                "  const f = Function('a', `${'a.x = a.y + a.z;'.repeat(30)} return version() && ${n + 1};`);"
                "  for (let i = 0; i < 1000; i++) if (Reflect.apply(f, null, [{ x: 0, y: 1, z: 2 }])) return true;"
                "};"
                "let count = 0; while (count < 2000 && isCompiled(count)) count++; count > 10 && count < 2000",
                "true");
    mf_worker_free(worker);
}

static void test_a_function_is_compiled_once_the_budget_has_room_again(UNUSED void **state) {
    mf_code *code = compile_library();
    mf_worker *worker = tenant(code, NULL);
    CodeBudget *budget = jit_budget();
    EXPECT_EVAL(worker, "for (let i = 0; i < 9; i++) fifty(); ran", "0"); /* it has a profile by now */
    size_t taken = budget->limit - budget->used - sizeof(Entry) - 64;
    budget->used += taken;
    EXPECT_EVAL(worker, "warm(), ran", "0");
    budget->used -= taken;
    EXPECT_EVAL(worker, "warm(), ran", "1");
    mf_worker_free(worker);
    mf_code_free(code);
}

static void test_the_compiler_takes_no_more_than_the_cap_leaves(UNUSED void **state) {
    static const char source[] =
        "var large = Function('a', `${'a.x = (a.y + a.x) % 7 + Math.abs(a.z);'.repeat(600)} return version();`), ran;"
        "function warm() { for (let i = 0; i < 1000; i++) ran = Reflect.apply(large, null, [{ x: 0, y: 1, z: 2 }]); }";
    mf_code *code = mf_compile(runtime, source, strlen(source), "large.js", NULL);
    mf_worker *full = tenant(code, OPTIONS(.memory_cap = 16 * MIB)),
              *empty = tenant(code, OPTIONS(.memory_cap = 16 * MIB));
    EXPECT_EVAL(full, "large({ x: 0, y: 1, z: 2 }); var ballast = new ArrayBuffer(15 << 20); warm(), ran", "0");
    EXPECT_EVAL(empty, "warm(), ran", "1");
    EXPECT_EVAL(full, "warm(), warm(), warm(), ran", "1");
    mf_worker_free(empty);
    mf_worker_free(full);
    mf_code_free(code);
}

static atomic_int spinners;

static mf_value arrive_natively(mf_context *cx, UNUSED const mf_call *call) {
    bool is_native = caller_of(cx)->native != 0;
    spinners += is_native;
    return mf_boolean(is_native);
}

/* Each gets as far as machine code only if those before it give up the one carrier. */
static void test_hot_loops_are_preempted_and_terminated(UNUSED void **state) {
    static const char *const loops[] = {
        "for (let isThere = false, turns = 0; ; turns = turns + 1 | 0) isThere ||= arrive();",
        "let isThere = false; const f = (n) => { isThere ||= arrive(); if (n > 0) f(n - 1), f(n - 1); }; f(60);",
        ("let isThere = false; const list = Array(1e4).fill(0), visit = (f) => () => list.forEach(f);"
         "visit(visit(visit(visit(() => { isThere ||= arrive(); }))))();"),
    };
    mf_runtime *own = mf_runtime_new(&(mf_runtime_options){MF_SIZED(mf_runtime_options), .carriers = 1});
    mf_worker *workers[COUNT_OF(loops)];
    spinners = 0;
    for (size_t i = 0; i < COUNT_OF(loops); i++) {
        workers[i] = mf_worker_new(own, NULL);
        define_function(workers[i], "arrive", arrive_natively, NULL);
        assert_true(mf_worker_post_eval(workers[i], loops[i], NULL, NULL, NULL));
    }
    while (spinners < (int)COUNT_OF(loops)) usleep(1000);

    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[512]; fgets(line, sizeof line, maps);) assert_null(strstr(line, " rwx"));
    fclose(maps);

    for (size_t i = 0; i < COUNT_OF(loops); i++) {
        mf_worker_terminate(workers[i]);
        mf_worker_wait(workers[i]);
        mf_worker_free(workers[i]);
    }
    mf_runtime_free(own);
}

static void test_inline_allocation_obeys_the_cap(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, OPTIONS(.memory_cap = 4 * MIB));
    define_function(worker, "arrive", arrive_natively, NULL);
    spinners = 0;
    const char *source = "for (let list, isThere = false; ; list = { next: list }) isThere ||= arrive();";
    EXPECT_RESULT(mf_worker_eval(worker, source, "test.js"), MF_OUT_OF_MEMORY, NULL);
    assert_int_equal(spinners, 1);
    mf_worker_free(worker);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(test_a_new_worker_uses_the_code_that_is_there),
        API_TEST(test_heat_adds_up_across_workers),
        API_TEST(test_a_fork_inherits_the_link_tables),
        API_TEST(test_a_tenant_with_odd_values_moves_only_itself),
        API_TEST(test_one_worker_cannot_fill_the_budget),
        API_TEST(test_a_function_is_compiled_once_the_budget_has_room_again),
        API_TEST(test_the_compiler_takes_no_more_than_the_cap_leaves),
        API_TEST(test_hot_loops_are_preempted_and_terminated),
        API_TEST(test_inline_allocation_obeys_the_cap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
