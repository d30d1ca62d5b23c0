/* list.h: the features that the C API and the command share. A folder includes only those before it. */
#pragma once

#include "host/host.h"

/* See cmake/optional_features.cmake. */
#ifdef MAYFLY_WITHOUT_COMPRESSION
#define WITH_COMPRESSION(line)
#else
#define WITH_COMPRESSION(line) line
#endif
#ifdef MAYFLY_WITHOUT_HTTP_CLIENT
#define WITH_HTTP_CLIENT(line)
#else
#define WITH_HTTP_CLIENT(line) line
#endif

/* clang-format off */
#define FEATURES(X) \
    X(timers) \
    X(typescript) \
    X(utilities) \
    X(async_context) \
    X(console) \
    X(encoding) \
    X(events) \
    X(url) \
    X(performance) \
    X(messaging) \
    X(crypto) \
    X(global_scope) \
    X(streams) \
    WITH_COMPRESSION(X(compression)) \
    X(http) \
    X(fetch) \
    X(serving) \
    WITH_HTTP_CLIENT(X(http_client))
/* clang-format on */

#define FEATURE_DECLARATION(name) extern const Feature name##_feature;
#define FEATURE_ADDRESS(name) , &name##_feature
FEATURES(FEATURE_DECLARATION)

/* Begins a Host's list. */
#define COMMON_FEATURES &core_feature FEATURES(FEATURE_ADDRESS)
