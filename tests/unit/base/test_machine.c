#include "../unit.h"

#include "base/machine.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* What the groups allow after `commands` have laid them out, with the process's own in the file `self`. */
static MachineShare share_of(const char *commands) {
    char folder[] = "/tmp/mayfly-XXXXXX", line[1024];
    assert_non_null(mkdtemp(folder));
    snprintf(line, sizeof line, "cd %s && %s", folder, commands);
    assert_int_equal(system(line), 0);
    snprintf(line, sizeof line, "%s/self", folder);
    MachineShare share = cgroup_share(line, folder);
    snprintf(line, sizeof line, "rm -r %s", folder);
    assert_int_equal(system(line), 0);
    return share;
}

static void the_tightest_ancestor_counts(UNUSED void **state) {
    MachineShare share = share_of("echo 0::/a/b >self; mkdir -p a/b; echo max >a/b/memory.max; echo 5000 >a/memory.max;"
                                  "echo 250000 100000 >a/b/cpu.max; echo max 100000 >a/cpu.max");
    assert_int_equal(share.memory, 5000);
    assert_int_equal(share.cpus, 3);
}

static void version_1_is_read_also_where_a_container_hides_the_path(UNUSED void **state) {
    MachineShare share = share_of("printf '4:memory:/x/y\\n3:cpuset:/\\n2:cpu,cpuacct:/x/y\\n' >self; mkdir memory cpu;"
                                  "echo 7000 >memory/memory.limit_in_bytes;"
                                  "echo 50000 >cpu/cpu.cfs_quota_us; echo 100000 >cpu/cpu.cfs_period_us");
    assert_int_equal(share.memory, 7000);
    assert_int_equal(share.cpus, 1);
}

static void what_is_not_set_is_not_limited(UNUSED void **state) {
    MachineShare share = share_of("echo 1:cpu:/ >self; mkdir cpu; echo -1 >cpu/cpu.cfs_quota_us");
    assert_int_equal(share.memory, SIZE_MAX);
    assert_int_equal(share.cpus, UINT_MAX);
    assert_int_equal(share_of("true").memory, SIZE_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_ancestor_counts),
        cmocka_unit_test(version_1_is_read_also_where_a_container_hides_the_path),
        cmocka_unit_test(what_is_not_set_is_not_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
