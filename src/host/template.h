/* template.h: a template of the VM's (vm/template/template.h), with what the event loop and the features keep. */
#pragma once

#include "host/host.h"

typedef struct HostTemplate HostTemplate;

/* Of the running worker, straight under its loop, with one reference. A TypeError names whatever stands in the way. As
 * in template_new(), no local variable keeps a cell alive. */
HostTemplate *host_template_new(Context *cx);
/* Any thread. */
void host_template_release(HostTemplate *template);

/* Makes a worker that has not run yet a fork. It must have the same Host as the template's had. `forbids_eval` is for
 * all its realms. */
void host_worker_set_origin(HostWorker *worker, HostTemplate *template, bool forbids_eval);

/* For host.c: the start of a fork's first turn. Fails only if the worker is to end. */
MUST_USE bool host_become_fork(HostWorker *worker);
