/* machine.h: how much of the machine this process may use. */
#pragma once

#include "base/common.h"

typedef struct MachineShare {
    size_t memory; /* bytes */
    unsigned cpus;
} MachineShare;

/* The least of what the machine has and what the process's control groups allow, which are read once. */
size_t machine_memory(void);
/* The same, with the calling thread's affinity. At least 1. */
unsigned machine_cpus(void);
/* `ulimit -d` as it is now, or SIZE_MAX. */
size_t machine_data_limit(void);

/* What the groups listed in the file `membership` and their ancestors allow, with their file system at `mount`. Both
 * versions of cgroups are read. What is not limited is SIZE_MAX or UINT_MAX. */
MachineShare cgroup_share(const char *membership, const char *mount);
/* Reads up to two numbers from a small file such as those of /proc. One that is not there is 0. */
void machine_read_numbers(const char *path, uint64_t numbers[2]);
/* Opens /dev/null as any standard stream that is closed, so that no later file gets its number, and with it the output
 * of scripts. */
MUST_USE bool machine_fill_standard_streams(void);
