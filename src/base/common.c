#include "base/common.h"

#include <stdio.h>
#include <stdlib.h>

_Noreturn void panic_at(const char *file, int line, const char *message) {
    fprintf(stderr, "mayfly: %s:%d: %s\n", file, line, message);
    abort();
}
