/* environment.h: the variables behind process.env. They are off-heap, so that workers can share them, and a copy costs
 * nothing until it is written. The C library's own environment is never changed. */
#pragma once

#include "node/worker.h"

/* Each returns one reference, or NULL if memory runs out. */
Environment *environment_new_empty(void);
Environment *environment_of_process(void);
Environment *environment_copy(Environment *environment);
Environment *environment_retain(Environment *environment);
void environment_release(Environment *environment);

/* Takes a list of "NAME=value" strings. */
MUST_USE bool environment_fill(Context *cx, Environment *environment, Array *entries);
/* Gives a worker that has yet to run the locale and the time zone that these variables name, if they do. Fails,
 * throwing nothing, if memory runs out. */
MUST_USE bool environment_choose_defaults(Context *child, Environment *environment);
/* process.env. */
Object *environment_object_new(Context *cx);
