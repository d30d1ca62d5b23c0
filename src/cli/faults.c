#include "cli/faults.h"

#include "base/fault.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FaultKind armed;

static void report(void) {
    if (!fault_disarm(armed)) fputs("mayfly: the fault was not reached\n", stderr);
}

void faults_arm_from_environment(void) {
    const char *text = getenv("MAYFLY_FAULT");
    for (armed = 0; text && armed < FAULT_KIND_COUNT; armed++) {
        size_t length = strlen(fault_kind_names[armed]);
        if (strncmp(text, fault_kind_names[armed], length) != 0 || text[length] != ':') continue;
        char *end;
        unsigned nth = (unsigned)strtoul(text + length + 1, &end, 10);
        (*end == '+' ? fault_arm_lasting : fault_arm)(armed, nth);
        atexit(report);
        return;
    }
}
