/* confine.h: having the kernel keep this process to what its sandbox allows, in case the engine fails to.
 *
 * Landlock says which files can be read and which TCP ports reached; seccomp says which system calls can be made at
 * all. Neither can be undone, and both hold only for the calling thread and those that it starts from then on. */
#pragma once

#include "node/sandbox/process/protocol.h"

/* Each of these returns false, saying why, if the system cannot. The first of each pair changes nothing. */
MUST_USE bool landlock_check(Problem *problem);
MUST_USE bool landlock_confine(const SandboxOptions *options, Problem *problem);
MUST_USE bool syscall_filter_check(Problem *problem);
MUST_USE bool syscall_filter_confine(const SandboxOptions *options, Problem *problem);

/* Serves that request, and responds to it. */
void confinement_probe(const Message *request, bool is_confined);

static inline bool network_is_granted(const NetworkPolicy *network) {
    return network->allows_public || network->origins.count != 0;
}
/* Whether any host that may be reached has a name that only a name server knows. */
bool network_needs_names(const NetworkPolicy *network);
