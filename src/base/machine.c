/* machine.c: https://docs.kernel.org/admin-guide/cgroup-v2.html, and cgroup-v1/memory.html beside it. */
#include "base/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* The text is empty if the file cannot be read. */
static void read_small_file(const char *path, char *text, size_t capacity) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, capacity - 1);
    text[MAX(size, 0)] = '\0';
    if (file >= 0) close(file);
}

void machine_read_numbers(const char *path, uint64_t numbers[2]) {
    char text[64], *rest;
    read_small_file(path, text, sizeof text);
    long long first = strtoll(text, &rest, 10), second = strtoll(rest, NULL, 10);
    numbers[0] = (uint64_t)MAX(first, 0);
    numbers[1] = (uint64_t)MAX(second, 0);
}

/* ---- Control groups. "max" and -1, which mean no limit, read as 0. ---- */

typedef void GroupReader(MachineShare *share, const char *folder);

static void read_setting(const char *folder, const char *name, uint64_t numbers[2]) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    machine_read_numbers(path, numbers);
}

static void limit_memory(MachineShare *share, const char *folder, const char *name) {
    uint64_t limit[2];
    read_setting(folder, name, limit);
    if (limit[0] != 0) share->memory = MIN(share->memory, limit[0]);
}

static void limit_cpus(MachineShare *share, uint64_t quota, uint64_t period) {
    if (quota != 0 && period != 0) share->cpus = (unsigned)MIN(share->cpus, (quota + period - 1) / period);
}

static void read_unified_group(MachineShare *share, const char *folder) {
    uint64_t quota_and_period[2];
    limit_memory(share, folder, "memory.max");
    read_setting(folder, "cpu.max", quota_and_period);
    limit_cpus(share, quota_and_period[0], quota_and_period[1]);
}

static void read_memory_group(MachineShare *share, const char *folder) {
    limit_memory(share, folder, "memory.limit_in_bytes");
}

static void read_cpu_group(MachineShare *share, const char *folder) {
    uint64_t quota[2], period[2];
    read_setting(folder, "cpu.cfs_quota_us", quota);
    if (quota[0] == 0) return;
    read_setting(folder, "cpu.cfs_period_us", period);
    limit_cpus(share, quota[0], period[0]);
}

/* In a container the group may be mounted as the root, under a name that leads nowhere: the walk up reaches it. */
static void read_ancestry(MachineShare *share, const char *mount, const char *hierarchy, const char *group,
                          GroupReader *read_group) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s%s", mount, hierarchy, strcmp(group, "/") == 0 ? "" : group);
    size_t root_length = MIN(strlen(mount) + strlen(hierarchy), strlen(folder));
    for (char *slash = folder + strlen(folder); slash; slash = strrchr(folder + root_length, '/')) {
        *slash = '\0';
        read_group(share, folder);
    }
}

static bool lists_controller(const char *list, const char *wanted) {
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == strlen(wanted) && strncmp(list, wanted, length) == 0) return true;
    }
    return false;
}

MachineShare cgroup_share(const char *membership, const char *mount) {
    MachineShare share = {SIZE_MAX, UINT_MAX};
    char text[2 * PATH_MAX], *rest = text;
    read_small_file(membership, text, sizeof text);
    /* Each line is NUMBER:CONTROLLERS:GROUP. */
    for (char *group; (group = strsep(&rest, "\n"));) {
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (!group) continue;
        if (!*controllers) read_ancestry(&share, mount, "", group, read_unified_group);
        if (lists_controller(controllers, "memory")) read_ancestry(&share, mount, "/memory", group, read_memory_group);
        if (lists_controller(controllers, "cpu")) read_ancestry(&share, mount, "/cpu", group, read_cpu_group);
    }
    return share;
}

static MachineShare own_share;

static void find_own_share(void) {
    own_share = cgroup_share("/proc/self/cgroup", "/sys/fs/cgroup");
    struct sysinfo machine;
    if (sysinfo(&machine) == 0) own_share.memory = MIN(own_share.memory, (size_t)machine.totalram * machine.mem_unit);
}

static MachineShare process_share(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_own_share);
    return own_share;
}

size_t machine_memory(void) { return process_share().memory; }

unsigned machine_cpus(void) {
    cpu_set_t cpus; /* too small only on a machine that has more than it can hold */
    unsigned allowed = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (unsigned)CPU_COUNT(&cpus) : CPU_SETSIZE;
    return MIN(allowed, process_share().cpus);
}

size_t machine_data_limit(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur : SIZE_MAX;
}

bool machine_fill_standard_streams(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        bool is_closed = fcntl(fd, F_GETFD) < 0 && errno == EBADF;
        /* The lowest free number is this one. */
        if (is_closed && open("/dev/null", O_RDWR) < 0) return false;
    }
    return true;
}
