/* host.h: what the language leaves to its host. Any hook may be NULL. */
#pragma once

#include "vm/exec/promise.h"

typedef struct Module Module;
typedef struct Source Source;

struct HostHooks {
    /* A promise was rejected with no handler, or, if `is_handled`, has now got its first. Runs no script. */
    void (*track_rejection)(Context *cx, Promise *promise, bool is_handled);
    /* import(): returns a promise for the namespace. `attributes` is an object of strings without a prototype. */
    Value (*import_dynamically)(Context *cx, Source *referrer, String *specifier, Object *attributes);
    bool (*init_import_meta)(Context *cx, Module *module, Object *meta);
    /* What a source map says of a place: ["file:line:column", any name there], or undefined. It may run script. */
    Value (*map_place)(Context *cx, const Source *source, uint32_t line, uint32_t column);
    /* Takes and shows the pending exception, which has escaped a Debugger's hook. Scripts then go on. */
    void (*report_exception)(Context *cx);
    /* The worker has run out of memory or CPU time, and its frames are about to unwind. Must not allocate cells. */
    void (*running_out)(Context *cx);
};
