/* test_sort.c: a long array is sorted with polls, and a failed poll stops it. */
#include "../unit.h"
#include "base/sort.h"

#include <stdlib.h>

enum { COUNT = 10000 };

static int compare_ints(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
static bool refuse(UNUSED Safepoint *safepoint) { return false; }

static void test_it_agrees_with_qsort_unless_stopped(UNUSED void **state) {
    static int items[COUNT], expected[COUNT];
    unsigned seed = 1;
    for (int i = 0; i < COUNT; i++) items[i] = expected[i] = rand_r(&seed) % 5000;
    qsort(expected, COUNT, sizeof *expected, compare_ints);
    Safepoint stopping = {.pending = INTERRUPT_TERMINATE, .serve = refuse}, idle = {0};
    assert_false(sort_polling(items, COUNT, sizeof *items, compare_ints, &stopping));
    assert_true(sort_polling(items, COUNT, sizeof *items, compare_ints, &idle));
    assert_memory_equal(items, expected, sizeof items);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_it_agrees_with_qsort_unless_stopped)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
