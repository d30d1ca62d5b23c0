/* node.h: what the features of the `mayfly` command share. Calls that block go through blocking.h. */
#pragma once

#include "host/library.h"

/* clang-format off */
#define NODE_FEATURES(X) \
    X(debugger) \
    X(fs) \
    X(line_editor) \
    X(loader) \
    X(os) \
    X(process) \
    X(repl) \
    X(sandbox) \
    X(serve) \
    X(stdio) \
    X(threads) \
    X(vm)
/* clang-format on */

#define NODE_FEATURE_DECLARATION(name) extern const Feature name##_feature;
NODE_FEATURES(NODE_FEATURE_DECLARATION)

/* What a tenant has in place of two of those: the same modules, which reach nothing. */
extern const Feature confined_fs_feature, confined_os_feature;

/* The error for libuv's negative `code`, with errno, code, syscall, path and dest. Either path may be NULL. */
COLD Value throw_system_error(Context *cx, int code, const char *syscall, const char *path, const char *destination);
