/* sandbox.c: a sandbox's life, and which runner each run goes to.
 *
 * It is made ready in up to two steps, each of which ends in a template. The first loads the modules, only to save each
 * run the time. So if that fails, or leaves what no template can hold, it is done again without them, and runs load
 * what they ask for. The second runs `setup` in a fork of the first, just once, and its failure is the user's to hear
 * of. */
#include "node/sandbox/internal.h"

#include <inttypes.h>

Sandbox *sandbox_new(SandboxOptions *options, TaskGroup *group) {
    Sandbox *sandbox = MEM_NEW(Sandbox);
    if (!sandbox) return FAIL(NULL, sandbox_options_free(options));
    sandbox->references = 1;
    sandbox->options = *options;
    *options = (SandboxOptions){0};
    crowd_init(sandbox);
    sandbox->group = group ? task_group_retain(group) : task_group_new(node_process.runtime->sched);
    return sandbox->group ? sandbox : FAIL(NULL, sandbox_release(sandbox));
}

void sandbox_close(Sandbox *sandbox) {
    mutex_lock(&sandbox->lock);
    TenantTemplate *template = sandbox->template;
    sandbox->template = NULL;
    sandbox->is_closed = true;
    LIST_FOR_EACH (link, &sandbox->runners) worker_terminate(&CONTAINER_OF(link, Runner, sibling)->worker);
    mutex_unlock(&sandbox->lock);
    tenant_template_release(template);
    crowd_admit(sandbox);
}

static Sandbox *sandbox_retain(Sandbox *sandbox) {
    atomic_fetch_add_explicit(&sandbox->references, 1, memory_order_relaxed);
    return sandbox;
}

void sandbox_release(Sandbox *sandbox) {
    if (atomic_fetch_sub_explicit(&sandbox->references, 1, memory_order_acq_rel) != 1) return;
    crowd_free(sandbox);
    tenant_template_release(sandbox->template);
    task_group_release(sandbox->group);
    sandbox_options_free(&sandbox->options);
    mem_free(sandbox);
}

/* ---- Runners ---- */

/* With the lock held. The caller gets a reference, and starts it. If it gives NULL, the last two say why. */
static Runner *add_runner(Sandbox *sandbox, TenantTemplate *origin, const RunLimits *limits, RunStatus *status,
                          Problem *problem) {
    Runner *runner = sandbox->is_closed ? NULL : runner_new(sandbox, origin, limits);
    if (!runner) {
        *status = sandbox->is_closed ? RUN_CLOSED : RUN_MEMORY;
        return FAIL(NULL,
                    problem_set(problem, "%s", sandbox->is_closed ? "The sandbox has been closed" : MEMORY_REFUSED));
    }
    runner->sandbox = sandbox_retain(sandbox);
    crowd_add_runner(runner);
    return (Runner *)worker_retain(&runner->worker);
}

void sandbox_forget_runner(Runner *runner) {
    mutex_lock(&runner->sandbox->lock);
    crowd_remove_runner(runner);
    mutex_unlock(&runner->sandbox->lock);
    worker_release(&runner->worker);
}

/* With the lock held. */
static Runner *add_session(Sandbox *sandbox, RunStatus *status, Problem *problem) {
    const RunLimits *limits = &sandbox->options.limits;
    if (!sandbox->is_closed && sandbox->session_count >= limits->sessions) {
        *status = RUN_DENIED;
        return FAIL(NULL, problem_set(problem, "Too many sessions: %" PRIu64 " are open already (limits.sessions)",
                                      limits->sessions));
    }
    Runner *session;
    TRY_OR(NULL, session, add_runner(sandbox, sandbox->template, limits, status, problem));
    session->is_session = session->is_open = true;
    sandbox->session_count++;
    /* No limit would end an Atomics.wait() by what an earlier run has left behind, since it takes no CPU time. */
    session->worker.cx.cannot_block = true;
    return session;
}

Runner *sandbox_session_new(Sandbox *sandbox, RunStatus *status, Problem *problem) {
    mutex_lock(&sandbox->lock);
    Runner *session = add_session(sandbox, status, problem);
    mutex_unlock(&sandbox->lock);
    if (session) tenant_start(&session->tenant);
    return session;
}

void sandbox_session_close(Runner *session) {
    mutex_lock(&session->sandbox->lock);
    session->sandbox->session_count -= session->is_open;
    session->is_open = false;
    mutex_unlock(&session->sandbox->lock);
    worker_terminate(&session->worker);
}

void sandbox_session_release(Runner *session) { worker_release(&session->worker); }

/* ---- Runs ---- */

void run_init(Run *run, const RunDriver *driver, Sandbox *sandbox) {
    run->driver = driver;
    run->references = 1;
    run->sandbox = sandbox_retain(sandbox);
    run->limits = sandbox->options.limits;
    list_init(&run->link);
    list_init(&run->place);
}

Run *run_retain(Run *run) {
    atomic_fetch_add_explicit(&run->references, 1, memory_order_relaxed);
    return run;
}

void run_release(Run *run) {
    if (atomic_fetch_sub_explicit(&run->references, 1, memory_order_acq_rel) != 1) return;
    run_clear_outcome(run);
    tenant_template_release(run->template);
    if (run->runner) worker_release(&run->runner->worker);
    sandbox_release(run->sandbox);
    run->driver->destroy(run);
}

static void finish(Run *run) {
    crowd_note_finished(run);
    run->driver->finish(run);
    if (run->is_admitted) crowd_admit(run->sandbox);
    run_release(run);
}

void run_begin_stage(Run *run, RunStage stage) {
    Sandbox *sandbox = run->sandbox;
    RunStatus status = RUN_MEMORY;
    Problem problem;
    run_clear_outcome(run);
    run->stage = stage;
    if (run->runner) worker_release(&run->runner->worker);
    mutex_lock(&sandbox->lock);
    TenantTemplate *origin = stage == STAGE_SNIPPET ? sandbox->template : run->template;
    Runner *runner = run->runner = add_runner(sandbox, origin, &run->limits, &status, &problem);
    /* run_abort() may have come between the queue and here, and found nothing to end. */
    if (runner && run->is_aborted) worker_terminate(&runner->worker);
    mutex_unlock(&sandbox->lock);
    if (!runner) {
        run_fail(run, status, NULL, "%s", problem.text);
        finish(run);
        return;
    }
    runner_add(runner, run);
    tenant_start(&runner->tenant);
}

void sandbox_prepare(Run *run, bool has_setup) {
    run->has_setup = has_setup;
    run->limits.cpu = run->limits.timeout = run->limits.setup;
    run_begin_stage(run_retain(run), run->sandbox->options.modules.count != 0 ? STAGE_LOAD_MODULES : STAGE_NO_MODULES);
}

void sandbox_run(Run *run, Runner *session) {
    if (!session) {
        crowd_enqueue(run_retain(run));
        return;
    }
    run->stage = STAGE_SNIPPET;
    run->runner = (Runner *)worker_retain(&session->worker);
    runner_add(session, run_retain(run));
}

void run_abort(Run *run) {
    mutex_lock(&run->sandbox->lock);
    run->is_aborted = true;
    Runner *runner = run->runner;
    bool was_queued = !list_is_empty(&run->place);
    if (was_queued) list_remove(&run->place);
    mutex_unlock(&run->sandbox->lock);
    bool is_withdrawn = was_queued || (runner && runner_abort(runner, run));
    if (!is_withdrawn) return;
    run_fail_as_aborted(run, NULL);
    finish(run);
}

static void become_ready(Run *run) {
    Sandbox *sandbox = run->sandbox;
    mutex_lock(&sandbox->lock);
    if (!sandbox->is_closed) {
        sandbox->template = run->template;
        run->template = NULL;
    }
    mutex_unlock(&sandbox->lock);
}

void run_conclude(Run *run) {
    ASSERT(run->status != RUN_PENDING);
    bool has_template = run->stage != STAGE_SNIPPET && run->status == RUN_SUCCEEDED;
    if (run->stage == STAGE_LOAD_MODULES && !has_template) {
        run_begin_stage(run, STAGE_NO_MODULES);
    } else if (has_template && run->has_setup && run->stage != STAGE_SETUP) {
        run_begin_stage(run, STAGE_SETUP);
    } else {
        if (has_template) become_ready(run);
        finish(run);
    }
}
