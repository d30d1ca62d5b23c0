/* tiers.h: when a function is profiled, compiled and run natively, and which version each worker runs. */
#pragma once

#include "jit/code.h"
#include "vm/hooks/native_hooks.h"

/* Lets a new worker run native code. */
void jit_attach(Context *cx);

/* An assumption has failed. The frames from `outermost` up have been rebuilt. */
void tiers_note_exit(Context *cx, LinkTable *links, const Site *site, const Frame *outermost);
/* The frames from `outermost` up have been rebuilt, for the interpreter to throw in. */
void tiers_note_throw(Context *cx, const Frame *outermost);
/* Makes the exit that follows the table's last. */
void tiers_note_thrashing(LinkTable *links);
