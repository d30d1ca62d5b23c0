/* natives.h: what a target's script can ask of the harness. */
#pragma once

#include "mayfly.h"

/* What the natives have done with the input that is being run. */
typedef struct Trial {
    unsigned polls_left;
    bool spoils_worker;      /* it may have changed the worker, which the next input must not see */
    mf_inspector *inspector; /* or NULL */
    char *program;           /* or NULL: one that must give the same result in both tiers */
} Trial;

extern Trial trial;

mf_value natives_new(mf_context *cx);
/* By its path from tests/. The text lasts until the next call. */
const char *read_test_file(const char *name);
