#include "vm/hooks/probe.h"

#include "sched/sched.h"

static bool use_shortest_interval(Context *cx) {
    uint64_t shortest = 0;
    for (const Probe *probe = cx->probes; probe; probe = probe->next) {
        if (probe->interval != 0 && (shortest == 0 || probe->interval < shortest)) shortest = probe->interval;
    }
    return task_set_sample_interval(cx->task, shortest);
}

bool probe_add(Context *cx, Probe *probe) {
    probe->next = cx->probes;
    cx->probes = probe;
    if (use_shortest_interval(cx)) return true;
    cx->probes = probe->next;
    return !FAILED(throw_out_of_memory(cx));
}

void probe_remove(Context *cx, Probe *probe) {
    Probe **place = &cx->probes;
    while (*place != probe) place = &(*place)->next;
    *place = probe->next;
    if (!use_shortest_interval(cx)) UNREACHABLE(); /* any probe that is left has started the timer thread */
}

void probes_sample(Context *cx) {
    for (Probe *probe = cx->probes; probe; probe = probe->next) {
        if (probe->sample) probe->sample(probe);
    }
}

void probes_sample_if_due(Context *cx) {
    if (atomic_fetch_and(&cx->safepoint.pending, ~(unsigned)INTERRUPT_SAMPLE) & INTERRUPT_SAMPLE) probes_sample(cx);
}

void probes_prune(Context *cx) {
    for (Probe *probe = cx->probes; probe; probe = probe->next) {
        if (probe->prune) probe->prune(probe);
    }
}
