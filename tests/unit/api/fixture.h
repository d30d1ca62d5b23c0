/* fixture.h: a runtime for each test, and short ways to run things in it. */
#pragma once

#include "../unit.h"

#include "api/api.h"

extern mf_runtime *runtime;

int fixture_open(void **state);
int fixture_close(void **state);
#define API_TEST(name) cmocka_unit_test_setup_teardown(name, fixture_open, fixture_close)

/* Checks a result, and frees it. `text` may be NULL. */
void expect_result_at(mf_result *result, mf_status status, const char *text, const char *file, int line);
#define EXPECT_RESULT(result, status, text) expect_result_at(result, status, text, __FILE__, __LINE__)
#define EXPECT_EVAL(worker, source, text) EXPECT_RESULT(mf_worker_eval(worker, source, "test.js"), MF_OK, text)
#define EXPECT_THROW(worker, source, text) EXPECT_RESULT(mf_worker_eval(worker, source, "test.js"), MF_THREW, text)

mf_value eval_text(mf_context *cx, const char *source);
void define_function(mf_worker *worker, const char *name, mf_native *native, void *data);
/* Waits on the runtime's descriptor. */
mf_result *next_result(void);
/* Collects between jobs, when there is no machine stack to keep anything. The worker has never been posted to. */
void collect_exactly(mf_worker *worker);
