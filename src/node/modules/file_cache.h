/* file_cache.h: what the module loaders have learnt from the file system, shared by all workers.
 *
 * An answer is trusted for half a second, or until this process changes a file. Then the next worker to ask works it
 * out again, and the others go on using the old one meanwhile. So most workers make no system call, and when many start
 * at once, one reads the file while the rest wait for it. Failures are not kept. */
#pragma once

#include "bytecode/code.h"
#include "node/worker.h"

typedef enum {
    FORMAT_DETECT,
    FORMAT_COMMONJS,
    FORMAT_MODULE,
    FORMAT_JSON,
    FORMAT_UNKNOWN,
    FORMAT_BUILTIN
} ModuleFormat;

typedef struct CacheAnswer {
    String *text; /* flat, or NULL */
    Unit *unit;   /* one reference, or NULL */
    ModuleFormat format;
} CacheAnswer;

typedef struct CacheQuestion CacheQuestion;
/* `old_unit` is that of the answer that has expired, or NULL. Runs no script of the user's. */
typedef bool CacheFill(Context *cx, const CacheQuestion *question, Unit *old_unit, CacheAnswer *out);

/* All of it is the key. Embed it to give `fill` more. */
struct CacheQuestion {
    CacheFill *fill;
    uint32_t variant;
    String *first, *second; /* flat */
};

MUST_USE bool file_cache_ask(Context *cx, const CacheQuestion *question, CacheAnswer *out);
/* Call after changing the file system. Any thread. */
void file_cache_invalidate(void);
