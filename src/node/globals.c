/* globals.c: gc(), which only --expose-gc gives. */
#include "node/worker.h"
#include "vm/heap/wrapper.h"

static Value collect_garbage(Context *cx, UNUSED Args args) {
    collect_and_finalize(cx);
    return VALUE_UNDEFINED;
}

static const PropertySpec globals[] = {METHOD("gc", 0, collect_garbage)};

const Feature gc_feature = {.name = "gc()", .is_safe = true, GLOBALS(globals)};
