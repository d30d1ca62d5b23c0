#include "base/common.h"

#include <stdio.h>
#include <stdlib.h>

__attribute__((noreturn)) void panic_at(const char *file, int line, const char *message) {
    fprintf(stderr, "mayfly: %s:%d: %s\n", file, line, message);
    abort();
}
