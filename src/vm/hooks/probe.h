/* probe.h: how the VM reaches profilers. A worker may have any number, and only the worker touches them. */
#pragma once

#include "vm/worker/context.h"

/* Neither callback may allocate in the heap, poll or run script. */
typedef struct Probe {
    struct Probe *next;
    uint64_t interval; /* the nanoseconds that it wants between samples, or 0 */
    /* Optional. Context.frame, which may be NULL, is what was running. It is also called at other probes' intervals. */
    void (*sample)(struct Probe *probe);
    /* Optional. In the last pause of a major collection, when gc_is_alive() may be asked. */
    void (*prune)(struct Probe *probe);
} Probe;

/* Ends the worker if the system refuses the timer thread. */
MUST_USE bool probe_add(Context *cx, Probe *probe);
/* Also while the worker is ending. */
void probe_remove(Context *cx, Probe *probe);

void probes_sample(Context *cx);
/* Serves INTERRUPT_SAMPLE alone. */
COLD void probes_sample_if_due(Context *cx);
void probes_prune(Context *cx);
