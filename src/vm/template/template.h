/* template.h: a frozen copy of an idle worker's heap, from which any number of others start.
 *
 * A template has two parts. Strings, BigInts, public symbols, the property tables made of them, and the scripts of
 * functions that have never run are *shared*: they
 * become static cells in read-only pages, which a fork uses where they are. The rest is an *image*, which a fork
 * copies. A template refers to no worker, never changes, and may be used and released by any thread. */
#pragma once

#include "vm/worker/context.h"

/* Whether a fork can do without a Resource with RESOURCE_OF_CALL. */
typedef bool CallIsHarmless(const Resource *resource);

/* Of the running worker, with one reference. It collects, and no local variable keeps a cell alive through that. The
 * caller has checked whatever the layers above keep outside the heap. */
Template *template_new(Context *cx, CallIsHarmless *is_harmless);
Template *template_retain(Template *template);
void template_release(Template *template);
/* Throws the TypeError of a worker that cannot become one. `obstacle` completes "it has". */
COLD Value throw_template_obstacle(Context *cx, const char *obstacle);

/* Gives a worker that has no cell yet the template's state, and so its first realm. `forbids_eval` is for all
 * its realms. Fails only if the worker is to end. */
MUST_USE bool template_fork(Context *cx, Template *template, bool forbids_eval);

/* Whether a static cell belongs to a template that this worker does not descend from. */
bool template_cell_is_foreign(const Context *cx, const Cell *cell);
