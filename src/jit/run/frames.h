/* frames.h: reading native code's values at a site, and writing the interpreter's frames from them. */
#pragma once

#include "jit/code.h"
#include "vm/hooks/native_hooks.h"

/* One run of a piece of native code, stopped at a site. */
typedef struct Stop {
    Context *cx;
    Frame *frame; /* the outermost */
    LinkTable *links;
    const Site *site;
    char *machine;   /* its frame pointer */
    uint64_t *saved; /* its registers; NULL at a call */
} Stop;

/* For an outermost frame that has been published. */
Stop stop_of_frame(Context *cx, Frame *frame);
Frame *stop_newest_frame(const Stop *stop);
/* Of a value that exists. */
Value stop_value(const Stop *stop, ValueId id);
/* Writes the headers of its frames, and makes the newest current. */
void stop_publish(const Stop *stop);
/* Makes its frames the interpreter's, with every cell that it had left unmade. They are published. */
void stop_rebuild(const Stop *stop);
