/* node.h: the bindings, static objects and slots that the `mayfly` command adds to those of host/library.h. Calls that
 * block go through blocking.h. */
#pragma once

#include "host/library.h"

/* clang-format off */
#define NODE_BINDINGS(X) \
    X(debugger) \
    X(fs) \
    X(line_editor) \
    X(loader) \
    X(loop) \
    X(messaging) \
    X(os) \
    X(process) \
    X(repl) \
    X(stdio) \
    X(vm) \
    X(vm_module) \
    X(worker)

#define NODE_OBJECTS(X) \
    X(MESSAGE_PORT, message_port) X(MESSAGE_CHANNEL, message_channel) \
    X(MODULE, module) X(PROCESS_PROTOTYPE, process_prototype) X(PROCESS, process) \
    X(WORKER_THREADS, worker_threads)

#define NODE_OBJECT_ID(ID, name) NODE_##ID,
enum { NODE_LAST_WEB_OBJECT = WEB_OBJECT_COUNT - 1, NODE_OBJECTS(NODE_OBJECT_ID) NODE_OBJECT_COUNT };
/* clang-format on */

#define NODE_OBJECT_DECLARATION(ID, name) extern const NodeObjectSpec node_##name##_spec;
NODE_BINDINGS(NODE_BINDING_DECLARATION)
NODE_OBJECTS(NODE_OBJECT_DECLARATION)

enum {
    SLOT_IMPORT_HOST = WEB_SLOT_COUNT, /* stands in for Source.host when import() has no referrer */
    /* The rest are used only in a worker's first realm. */
    SLOT_TICKS,
    SLOT_REJECTIONS,
    SLOT_PENDING_JOBS,
    SLOT_REQUIRE_CACHE,
    SLOT_MAIN_MODULE,
    SLOT_ES_MODULES,
    SLOT_MAIN_ES_MODULE,
    SLOT_RESOLVER_REALM,
    SLOT_PARENT_PORT,
    SLOT_WORKER_DATA,
    SLOT_WORKER_SETUP,
    SLOT_WORKER_CLASS,
    SLOT_COUNT,
};

_Static_assert((int)SLOT_COUNT <= MAX_SLOT_COUNT && (int)NODE_OBJECT_COUNT <= MAX_OBJECT_COUNT,
               "a realm has room for these");

/* The error for libuv's negative `code`, with errno, code, syscall, path and dest. Either path may be NULL. */
COLD Value throw_system_error(Context *cx, int code, const char *syscall, const char *path, const char *destination);
/* Fails with ERR_ACCESS_DENIED in a sandboxed worker. `what` completes "A sandboxed worker cannot use". */
MUST_USE bool node_check_access(Context *cx, const char *what);
