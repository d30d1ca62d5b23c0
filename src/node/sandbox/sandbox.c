/* sandbox.c: a sandbox's life, and which runner each run goes to.
 *
 * It is made ready in up to two steps, each of which ends in a template. The first loads the modules, only to save each
 * run the time. So if that fails, or leaves what no template can hold, it is done again without them, and runs load
 * what they ask for. The second runs `setup` in a fork of the first, just once, and its failure is the user's to hear
 * of. */
#include "node/sandbox/internal.h"

Sandbox *sandbox_new(SandboxOptions *options, TaskGroup *group) {
    Sandbox *sandbox = MEM_NEW(Sandbox);
    if (!sandbox) return FAIL(NULL, sandbox_options_free(options));
    sandbox->references = 1;
    sandbox->options = *options;
    *options = (SandboxOptions){0};
    list_init(&sandbox->runners);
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
}

static Sandbox *sandbox_retain(Sandbox *sandbox) {
    atomic_fetch_add_explicit(&sandbox->references, 1, memory_order_relaxed);
    return sandbox;
}

void sandbox_release(Sandbox *sandbox) {
    if (atomic_fetch_sub_explicit(&sandbox->references, 1, memory_order_acq_rel) != 1) return;
    tenant_template_release(sandbox->template);
    task_group_release(sandbox->group);
    sandbox_options_free(&sandbox->options);
    mem_free(sandbox);
}

/* ---- Runners ---- */

/* For `run`, or with NULL for a session. The caller gets a reference, and starts it. */
static Runner *add_runner(Sandbox *sandbox, Run *run) {
    mutex_lock(&sandbox->lock);
    bool is_closed = sandbox->is_closed;
    TenantTemplate *origin = run && run->stage != STAGE_SNIPPET ? run->template : sandbox->template;
    Runner *runner = is_closed ? NULL : runner_new(sandbox, origin, run ? &run->limits : &sandbox->options.limits);
    if (runner) {
        runner->sandbox = sandbox_retain(sandbox);
        runner->is_session = !run;
        list_push_back(&sandbox->runners, &runner->sibling);
        worker_retain(&runner->worker);
    }
    mutex_unlock(&sandbox->lock);
    if (!runner && run && is_closed) run_fail(run, RUN_CLOSED, NULL, "The sandbox has been closed");
    if (!runner && run) run_fail(run, RUN_MEMORY, NULL, "The system has refused memory");
    return runner;
}

void sandbox_forget_runner(Runner *runner) {
    mutex_lock(&runner->sandbox->lock);
    list_remove(&runner->sibling);
    mutex_unlock(&runner->sandbox->lock);
    worker_release(&runner->worker);
}

Runner *sandbox_session_new(Sandbox *sandbox) {
    Runner *session = add_runner(sandbox, NULL);
    if (!session) return NULL;
    /* No limit would end an Atomics.wait() by what an earlier run has left behind, since it takes no CPU time. */
    session->worker.cx.cannot_block = true;
    tenant_start(&session->tenant);
    return session;
}

void sandbox_session_close(Runner *session) { worker_terminate(&session->worker); }
void sandbox_session_release(Runner *session) { worker_release(&session->worker); }

/* ---- Runs ---- */

void run_init(Run *run, const RunDriver *driver, Sandbox *sandbox) {
    run->driver = driver;
    run->references = 1;
    run->sandbox = sandbox_retain(sandbox);
    run->limits = sandbox->options.limits;
    list_init(&run->link);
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
    run->driver->finish(run);
    run_release(run);
}

/* Takes over a reference. */
static void begin_stage(Run *run, RunStage stage) {
    run_clear_outcome(run);
    run->stage = stage;
    if (run->runner) worker_release(&run->runner->worker);
    Runner *runner = run->runner = add_runner(run->sandbox, run);
    if (!runner) {
        finish(run);
        return;
    }
    runner_add(runner, run);
    tenant_start(&runner->tenant);
}

void sandbox_prepare(Run *run, bool has_setup) {
    run->has_setup = has_setup;
    run->limits.cpu = run->limits.timeout = run->limits.setup;
    begin_stage(run_retain(run), run->sandbox->options.modules.count != 0 ? STAGE_LOAD_MODULES : STAGE_NO_MODULES);
}

void sandbox_run(Run *run, Runner *session) {
    if (!session) {
        begin_stage(run_retain(run), STAGE_SNIPPET);
        return;
    }
    run->stage = STAGE_SNIPPET;
    run->runner = (Runner *)worker_retain(&session->worker);
    runner_add(session, run_retain(run));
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
        begin_stage(run, STAGE_NO_MODULES);
    } else if (has_template && run->has_setup && run->stage != STAGE_SETUP) {
        begin_stage(run, STAGE_SETUP);
    } else {
        if (has_template) become_ready(run);
        finish(run);
    }
}
