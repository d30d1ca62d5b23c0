/* faults.c: lets tests/faults/serve/run.js inject faults into a running server. Only a build with assertions has it.
 *
 * With MAYFLY_FAULT=stdin, each line of standard input is a command, which is answered by a line on descriptor 3:
 *   malloc:N, mmap:N, mprotect:N, thread:N   the Nth request for that resource fails; with a "+", so do all later ones
 *   load:N      the next version to start is terminated at its Nth poll
 *   request:N   so is the next app to be given a request
 *   cut:N       at that poll, the request's call is cut short instead
 *   check       looks for changed files now
 *   end         waits until no request or load is under way, disarms, and answers "struck" or "unreached" */
#include "node/serve/serve.h"

#ifdef MAYFLY_ASSERTS

#include "base/clock.h"
#include "base/fault.h"
#include "vm/worker/poll_fault.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { ANSWER_FD = 3 };

static struct {
    Thread thread;
    FaultKind armed;                       /* FAULT_KIND_COUNT for a poll; the thread's alone */
    _Atomic(uint64_t) polls[MOMENT_COUNT]; /* for the next app that comes to that moment, or 0 */
    atomic_bool cuts, has_victim;
} faults;

static void cut_call(Context *cx) {
    if (host_worker(cx)->call) call_cancel_here(cx, host_worker(cx)->call);
}

void faults_note(Context *cx, Moment moment) {
    uint64_t nth = atomic_exchange(&faults.polls[moment], 0);
    if (nth == 0) return;
    poll_fault_arm(cx, nth, faults.cuts ? cut_call : NULL);
    faults.has_victim = true;
}

static void arm(char *line) {
    char *number = strchr(line, ':'), *end;
    ASSERT(number);
    *number++ = '\0';
    unsigned nth = (unsigned)strtoul(number, &end, 10);
    for (faults.armed = 0; faults.armed < FAULT_KIND_COUNT; faults.armed++) {
        if (strcmp(line, fault_kind_names[faults.armed]) != 0) continue;
        (*end == '+' ? fault_arm_lasting : fault_arm)(faults.armed, nth);
        return;
    }
    faults.cuts = strcmp(line, "cut") == 0;
    faults.polls[strcmp(line, "load") == 0 ? MOMENT_LOAD : MOMENT_REQUEST] = nth;
}

static bool is_at_rest(void) {
    mutex_lock(&sites_lock);
    bool is_resting = sites.order_count == 0 && list_is_empty(&sites.loading);
    mutex_unlock(&sites_lock);
    return is_resting;
}

/* Returns whether it has struck. */
static bool disarm(void) {
    while (!is_at_rest()) usleep(100);
    if (faults.armed != FAULT_KIND_COUNT) return fault_disarm(faults.armed);
    for (Moment moment = 0; moment < MOMENT_COUNT; moment++) faults.polls[moment] = 0;
    return atomic_exchange(&faults.has_victim, false) && poll_fault_disarm();
}

static void obey(UNUSED Thread *thread) {
    char line[64];
    while (fgets(line, sizeof line, stdin)) {
        const char *answer = "done";
        if (strcmp(line, "check\n") == 0)
            changes_tick(clock_monotonic());
        else if (strcmp(line, "end\n") == 0)
            answer = disarm() ? "struck" : "unreached";
        else
            arm(line);
        dprintf(ANSWER_FD, "%s\n", answer);
    }
}

bool faults_start(void) {
    const char *source = getenv("MAYFLY_FAULT");
    return !source || strcmp(source, "stdin") != 0 ||
           thread_start(&faults.thread, "mayfly-faults", THREAD_INTERNAL, obey);
}

#endif
