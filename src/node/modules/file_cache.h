/* file_cache.h: what the module loaders have learnt from the file system, shared by all workers.
 *
 * A worker is given an answer only if that is known to have been right at some moment since it asked. From the
 * cheapest:
 *  1. The kernel is watching all that the answer rests on, and has reported no change (file_watch.h).
 *  2. What it rests on is looked at again, and is the same (evidence.h).
 *  3. It is worked out again.
 * One worker does 2 or 3, and that serves all who had asked before it began. Failures are not kept.
 * Workers with different views (file_view.h) share no answer. */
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
/* `old_unit` is that of the answer that has expired, or NULL. Runs no script of the user's, and looks at
 * files only through evidence.h and file_cache_ask(). */
typedef bool CacheFill(Context *cx, const CacheQuestion *question, Unit *old_unit, CacheAnswer *out);

/* All of it is the key. Embed it to give `fill` more. */
struct CacheQuestion {
    CacheFill *fill;
    uint32_t variant;
    String *first, *second; /* flat */
};

/* Which changes an answer must reflect. The second spares a system call when one load asks two questions. */
typedef enum { AS_OF_NOW, AS_OF_LAST_QUESTION } Freshness;

MUST_USE bool file_cache_ask(Context *cx, const CacheQuestion *question, Freshness freshness, CacheAnswer *out);
