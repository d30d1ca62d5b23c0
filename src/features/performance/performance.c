/* performance.c: the `performance` global, and node:perf_hooks. */
#include "host/library.h"

static const PropertySpec globals[] = {
    LAZY_VALUE("performance", "perf_hooks", ATTR_ENUMERABLE),
    LAZY_VALUE("Performance", "perf_hooks", ATTR_NONE),
    LAZY_VALUE("PerformanceEntry", "perf_hooks", ATTR_NONE),
    LAZY_VALUE("PerformanceMark", "perf_hooks", ATTR_NONE),
    LAZY_VALUE("PerformanceMeasure", "perf_hooks", ATTR_NONE),
    LAZY_VALUE("PerformanceObserver", "perf_hooks", ATTR_NONE),
    LAZY_VALUE("PerformanceObserverEntryList", "perf_hooks", ATTR_NONE),
};

const Feature performance_feature = {
    .name = "performance",
    .is_safe = true,
    .grants = GRANT_WEB,
    GLOBALS(globals),
    MODULES(LIBRARY_MODULE("perf_hooks")),
};
