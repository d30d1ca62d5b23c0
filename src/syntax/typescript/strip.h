/* strip.h: turning TypeScript into JavaScript by writing spaces over its types, so that every position stays as it is.
 *
 * It follows the grammar only as far as it must to find them, and leaves other errors to the parser. What that sees is
 * plain JavaScript, so it costs other source nothing, and a function's text can be evaluated again. */
#pragma once

#include "base/chars.h"
#include "base/safepoint.h"
#include "syntax/options.h"

typedef enum { STRIP_DONE, STRIP_FAILED, STRIP_UNSUPPORTED /* it needs more than erasing */ } StripResult;

/* `copy` holds the units of `source`, in the same width, and is changed. Unless it is done, `error` says why. */
StripResult typescript_strip(Chars source, void *copy, Safepoint *safepoint, CompileError *error);
