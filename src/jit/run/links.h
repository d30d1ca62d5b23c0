/* links.h: a worker's link tables: making them, filling a word whose guard has missed, and flushing them.
 *
 * A word that is not 0 stands for cells that are alive, and for facts that hold. That is so because a table is on the
 * active list from before a word is filled until the next flush, and every change to a watched object's layout, and
 * every major collection, flushes the list. What is filled in is shaded, which keeps it until then. */
#pragma once

#include "jit/code.h"
#include "vm/hooks/native_hooks.h"

/* NULL if there is no room for it. It takes the place of any other for the same entry. */
LinkTable *links_new(Context *cx, Script *script, NativeCode *code);
LinkTable *links_find(const Script *script, uint32_t entry_pc);
void links_activate(Context *cx, LinkTable *links);
void links_flush(Context *cx);
void links_describe_way(const LinkTable *links, LinkWay *way);

typedef enum {
    RELINK_DONE,
    RELINK_REFUTED,     /* the guard's facts do not hold of this subject */
    RELINK_THRASHING,   /* they hold of too many, or linking keeps being interrupted */
    RELINK_INTERRUPTED, /* by a failure, or by a change that other guards may not have seen */
} RelinkResult;

/* The frames are published. */
RelinkResult relink(Context *cx, LinkTable *links, const LinkGuard *guard, Value subject, Value second);
