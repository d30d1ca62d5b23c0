/* evidence.h: the loaders' only view of the file system. What they see while they work out an answer for the file cache
 * is noted in NodeWorker.evidence, and the answer is right for as long as all of that still holds. */
#pragma once

#include "node/read_file.h"

/* Facts, one after another. A zeroed one is empty. */
typedef struct Evidence {
    VEC(char) bytes;
} Evidence;

/* The real path of a file; true for a directory; otherwise false. To both, what is out of a tenant's view is missing.
 */
Value evidence_probe(Context *cx, String *path);
Value evidence_read(Context *cx, String *path, ReadMode mode);
COLD Value throw_out_of_view(Context *cx, String *specifier);

MUST_USE bool evidence_append(Evidence *to, const Evidence *from);
void evidence_free(Evidence *evidence);

typedef struct Verdict {
    bool holds;
    uint64_t epoch; /* it goes on holding for as long as this is file_watch_epoch(); or NO_EPOCH */
} Verdict;

/* Looks at everything again. Parks the worker. */
MUST_USE bool evidence_check(Context *cx, const Evidence *evidence, bool should_watch, Verdict *out);
