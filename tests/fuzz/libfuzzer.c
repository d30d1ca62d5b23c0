/* libfuzzer.c: libFuzzer's entry points. MAYFLY_FUZZ names the target. */
#include "fuzz.h"

#include <stdlib.h>

int LLVMFuzzerInitialize(UNUSED int *argc, UNUSED char ***argv) {
    const char *target = getenv("MAYFLY_FUZZ");
    if (!target) PANIC("MAYFLY_FUZZ must name a target");
    fuzz_open(target);
    return atexit(fuzz_close); /* LeakSanitizer looks after that, since it cannot see into a heap that is in use */
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    fuzz_run(bytes, size);
    return 0;
}
