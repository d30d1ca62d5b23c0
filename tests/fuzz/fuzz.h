/* fuzz.h: runs one input through a target, which is a script in targets/. It aborts if it finds a fault. */
#pragma once

#include "base/common.h"

void fuzz_open(const char *target);
void fuzz_run(const uint8_t *bytes, size_t size);
void fuzz_close(void);

/* The target "request", which is all C. */
void fuzz_requests(const uint8_t *bytes, size_t size);
