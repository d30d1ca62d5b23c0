#include "jit/settings.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static JitSettings settings;
static CodeBudget budget = {.limit = 256 * MIB};

/* The number after `name=`, or `bare` if the name stands alone. */
static bool read_setting(const char *text, const char *name, uint32_t bare, uint32_t *out) {
    const char *found = strstr(text, name);
    if (!found) return false;
    found += strlen(name);
    *out = *found == '=' ? (uint32_t)strtoul(found + 1, NULL, 10) : bare;
    return true;
}

static void read_settings(void) {
    const char *text = secure_getenv("MAYFLY_JIT");
    if (!text) return;
    settings.is_off = strstr(text, "off") != NULL;
    settings.traces |= strstr(text, "trace") != NULL;
    settings.flushes_at_poll = strstr(text, "flush") != NULL;
    settings.is_eager = read_setting(text, "eager", 0, &settings.warm_heat);
    read_setting(text, "exits", 1, &settings.exit_period);
    read_setting(text, "scramble", 1, &settings.scramble_seed);
    uint32_t kib;
    if (read_setting(text, "budget", 0, &kib)) budget.limit = kib * KIB;
}

const JitSettings *jit_settings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}

CodeBudget *jit_budget(void) { return &budget; }

void jit_enable_trace(void) { settings.traces = true; }
