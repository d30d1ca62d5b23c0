/* replay.c: `mayfly-replay TARGET FILE...` runs inputs without libFuzzer, so with any compiler. */
#include "fuzz.h"

#include <stdio.h>

int main(int argc, char **argv) {
    static uint8_t bytes[1 << 16];
    if (argc < 3) PANIC("usage: mayfly-replay TARGET FILE...");
    fuzz_open(argv[1]);
    for (int i = 2; i < argc; i++) {
        fprintf(stderr, "%s\n", argv[i]);
        FILE *file = fopen(argv[i], "rb");
        if (!file) PANIC("that file cannot be opened");
        fuzz_run(bytes, fread(bytes, 1, sizeof bytes, file));
        fclose(file);
    }
    fuzz_close();
}
