/* performance.c: the `performance` global, and node:perf_hooks. */
#include "host/library.h"

static const PropertySpec globals[] = {LAZY_VALUE("performance", "perf_hooks", ATTR_ENUMERABLE)};

const Feature performance_feature = {
    .name = "performance",
    .is_safe = true,
    .grants = GRANT_WEB,
    GLOBALS(globals),
    MODULES(LIBRARY_MODULE("perf_hooks")),
};
