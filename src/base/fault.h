/* fault.h: makes the Nth request for a resource fail, so that tests can walk every failure path. Process-wide. */
#pragma once

#include "base/common.h"

typedef enum { FAULT_MALLOC, FAULT_MMAP, FAULT_MPROTECT, FAULT_THREAD, FAULT_KIND_COUNT } FaultKind;
extern const char *const fault_kind_names[FAULT_KIND_COUNT];

/* The `nth` request of this kind from now (1 is the next) will fail. */
void fault_arm(FaultKind kind, unsigned nth);
/* That request will fail, and every later one. */
void fault_arm_lasting(FaultKind kind, unsigned nth);
/* Returns whether the armed fault was injected. */
bool fault_disarm(FaultKind kind);
/* Counts one request, and returns true if it must fail. */
bool fault_strikes(FaultKind kind);
