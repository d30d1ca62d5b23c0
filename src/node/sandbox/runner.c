/* runner.c: a tenant that takes runs one at a time, and sees each through to its status.
 *
 * Each run is a call (host/calls.h), so a limit cuts it short and leaves a session to go on. What a template or an
 * earlier run has left behind, such as a promise's reaction, belongs to no call. The worker's own CPU budget, a little
 * above the run's, is there to stop that.
 *
 * A run leaves its runner in one of three places: complete(), when it has succeeded in a session; call_dropped(), when
 * it has failed in one; and otherwise closing(). */
#include "base/clock.h"
#include "features/timers/queue.h"
#include "node/modules/loader.h"
#include "node/sandbox/internal.h"
#include "node/sandbox/snippet.h"
#include "vm/worker/interrupt.h"
#include "vm/worker/poll_fault.h"

#define CPU_BUDGET_MARGIN NS_PER_SECOND
/* How long a setup that has finished is given for its timers to do so too, before one is named as the obstacle. */
#define TEMPLATE_PATIENCE NS_PER_SECOND

/* A package may have one build for require() and another for import. One that fails does so again in the run. */
static const char load_modules_source[] = "for (const name of input) {"
                                          "  try { require(name); } catch {}"
                                          "  try { await import(name); } catch {}"
                                          "}";

static RealmSlot path_slot;

static Runner *runner_of(const Context *cx) { return (Runner *)tenant_of(cx); }
static Timers *runner_timers(const Runner *runner) { return sched_timers(runner->worker.cx.runtime->sched); }

/* The run that what the runner does now counts towards, or NULL. */
static Run *live_run(const Runner *runner) {
    return runner->current && runner->current->status == RUN_PENDING ? runner->current : NULL;
}

/* ---- The end of a run ---- */

static void let_go(Runner *runner) {
    Run *run = runner->current;
    Call *call = runner->call;
    mutex_lock(&runner->lock);
    runner->current = NULL;
    runner->call = NULL;
    mutex_unlock(&runner->lock);
    if (run->limits.last_poll) poll_fault_disarm();
    root_remove(&runner->flow);
    root_remove(&runner->value);
    gc_remove_external(&runner->worker.cx.heap, run->output.count);
    run_conclude(run);
    call_release(call);
}

/* The current run has its status. Fails if the runner ends with it. */
static bool stop_run(Context *cx) {
    Runner *runner = runner_of(cx);
    if (!runner->is_session) return FAIL(false, context_stop(cx, STOP_EXIT));
    call_cancel_here(cx, runner->call);
    return true;
}

static bool fail_run(Context *cx, RunStatus status, const char *preface, Value error) {
    Run *run = live_run(runner_of(cx));
    return !run || (run_fail_with_error(cx, run, status, preface, error) && stop_run(cx));
}

/* After a failure: makes the exception the run's. */
static bool fail_run_caught(Context *cx, RunStatus status, const char *preface) {
    Value error;
    return error_catch(cx, &error) && fail_run(cx, status, preface, error);
}

static void call_cut(Call *call, UNUSED CallState why, UNUSED const char *stack) {
    if (!((Runner *)call->worker)->is_session) worker_terminate(&call->worker->worker);
}

static void call_dropped(Context *cx, Call *call) {
    Runner *runner = runner_of(cx);
    if (!runner->is_session || call != runner->call) return;
    run_fail_as_cut(runner->current, runner);
    let_go(runner);
}

static void call_destroy(Call *call) { mem_free(call); }

static bool make_template(Context *cx, Runner *runner) {
    /* Neither is the template's to keep. */
    runner->value.value = runner->flow.value = VALUE_UNDEFINED;
    if (!call_lift(runner->call)) return true;
    TenantTemplate *template = tenant_template_new(cx);
    if (!template) return fail_run_caught(cx, RUN_THREW, "After the setup: ");
    tenant_template_release(runner->current->template);
    runner->current->template = template;
    runner->current->status = RUN_SUCCEEDED;
    return stop_run(cx);
}

/* The source, and all that it has started, has finished. */
static bool complete(Context *cx, Runner *runner) {
    Run *run = runner->current;
    Value value = runner->value.value;
    if (!flow_enter(cx, value_as_flow(runner->flow.value))) return true;
    /* Many a snippet ends with setTimeout(), and does not mean its handle as a result. */
    bool has_value = !value_is_undefined(value) && !value_is_timer(value);
    if (has_value && !run->driver->take_value(cx, run, value))
        return fail_run_caught(cx, RUN_THREW, "The value of the last expression cannot leave the sandbox: ");
    CHECK_OR(false, context_poll(cx)); /* its last output may have put it over its cap */
    /* A getter may have queued jobs, which must not outlast the limits. */
    if (runner->is_session) CHECK_OR(false, loop_settle(cx, true));
    if (run->status != RUN_PENDING || !call_lift(runner->call)) return true;
    run->status = RUN_SUCCEEDED;
    if (!runner->is_session) return stop_run(cx);
    let_go(runner);
    return true;
}

/* ---- The start of a run ---- */

static bool define_global(Context *cx, const char *name, Value value) {
    Descriptor descriptor = descriptor_for_data(value, ATTR_HIDDEN);
    return !FAILED(object_define(cx, current_realm(cx)->global, key_from_ascii(cx, name), &descriptor));
}

static bool define_tools(Context *cx, const TextList *names) {
    Object *tools = object_new(cx);
    for (size_t i = 0; i < names->count; i++) {
        String *name;
        PropertyKey key;
        Value tool;
        TRY_OR(false, name, string_from_utf8(cx, names->items[i], strlen(names->items[i])));
        TRY_OR(false, key, key_from_string(cx, name));
        TRY_OR(false, tool, tenant_tool_new(cx, name));
        CHECK_OR(false, object_create_data(cx, tools, key, tool));
    }
    return define_global(cx, "tools", value_from_object(tools));
}

static bool define_globals(Context *cx, const SandboxOptions *options) {
    String *path;
    Object *module;
    Value require;
    TRY_OR(false, path, string_format(cx, "%s/[snippet]", strcmp(options->folder, "/") == 0 ? "" : options->folder));
    slot_set(cx, &path_slot, value_from_string(path));
    TRY_OR(false, module, commonjs_module_new(cx, path, VALUE_UNDEFINED));
    TRY_OR(false, require, commonjs_require_new(cx, module));
    return define_global(cx, "require", require) && define_global(cx, "module", value_from_object(module)) &&
           define_global(cx, "exports", object_peek_own(cx, module, key_from_ascii(cx, "exports"))) &&
           define_tools(cx, &options->tools);
}

static bool open_first_stage(Context *cx, const Run *run, String **source, Value *input) {
    const SandboxOptions *options = &run->sandbox->options;
    Array *names = array_new(cx, 0);
    for (size_t i = 0; run->stage == STAGE_LOAD_MODULES && i < options->modules.count; i++) {
        Value name;
        TRY_OR(false, name, value_from_utf8(cx, options->modules.items[i]));
        CHECK_OR(false, array_push(cx, names, name));
    }
    *input = value_from_array(names);
    *source = string_from_ascii(cx, load_modules_source);
    return define_globals(cx, options);
}

static Value source_settled(Context *cx, Job *job) {
    Runner *runner = runner_of(cx);
    if (!live_run(runner) || value_as_int(job->data[0]) != runner->serial) return VALUE_UNDEFINED;
    if (reaction_is_rejection(job)) return result_from_success(fail_run(cx, RUN_THREW, "", job->argument));
    runner->value.value = job->argument;
    return VALUE_UNDEFINED;
}

static bool evaluate(Context *cx, Runner *runner) {
    Run *run = runner->current;
    String *source;
    Value input, value;
    Snippet snippet;
    bool is_first_stage = run->stage == STAGE_LOAD_MODULES || run->stage == STAGE_NO_MODULES;
    if (!(is_first_stage ? open_first_stage(cx, run, &source, &input) : run->driver->open(cx, run, &source, &input)))
        return fail_run_caught(cx, RUN_THREW, "The input cannot enter the sandbox: ");
    CHECK_OR(false, snippet_undeclare(cx, "input"));
    CHECK_OR(false, define_global(cx, "input", input));
    const char *name = run->stage == STAGE_SNIPPET ? "snippet.js" : "setup.js";
    if (!snippet_compile(cx, source, name, value_as_string(slot_get(cx, &path_slot)), &snippet))
        return fail_run_caught(cx, RUN_SYNTAX, "");
    /* No listener for uncaught errors may take this one, since the run would then never get a value. */
    if (FAILED(value = snippet_run(cx, &snippet))) return fail_run_caught(cx, RUN_THREW, "");
    Promise *promise = promise_new(cx, NULL);
    Job *reaction = job_new(cx, source_settled);
    reaction->data[0] = value_from_int(runner->serial);
    promise_add_reaction(cx, promise, reaction);
    return promise_resolve(cx, promise, value);
}

static uint64_t zero_for_none(uint64_t limit) { return limit == NO_LIMIT ? 0 : limit; }

/* Makes the first run that is waiting the current one, if there is one. Fails if the runner is to end. */
static bool take_next_run(Context *cx, Runner *runner) {
    static const CallClient call_client = {.cut = call_cut, .dropped = call_dropped, .destroy = call_destroy};
    mutex_lock(&runner->lock);
    Run *run = list_is_empty(&runner->waiting) ? NULL : CONTAINER_OF(runner->waiting.next, Run, link);
    Call *call = run ? MEM_NEW(Call) : NULL;
    bool is_taken = call && call_init(call, &call_client, &runner->tenant.base, zero_for_none(run->limits.cpu),
                                      zero_for_none(run->limits.timeout));
    if (is_taken) {
        list_remove(&run->link);
        runner->current = run;
        runner->call = call;
    }
    mutex_unlock(&runner->lock);
    if (!is_taken) mem_free(call);
    return is_taken || !run || FAIL(false, throw_out_of_memory(cx));
}

static void cancel_at_poll(Context *cx) {
    if (runner_of(cx)->current) call_cancel_here(cx, runner_of(cx)->call);
}

static bool begin_run(Context *cx, Runner *runner) {
    const RunLimits *limits = &runner->current->limits;
    runner->serial = runner->serial % INT32_MAX + 1;
    runner->awaited = AWAITS_NOTHING_YET;
    runner->references_before = host_worker(cx)->loop.references;
    root_add(cx, &runner->value, VALUE_HOLE);
    root_add(cx, &runner->flow, VALUE_UNDEFINED);
    runner->flow.value = flow_to_value(flow_new(cx, runner->call));
    cx->throw_script = NULL;
    if (runner->is_session && limits->last_poll) poll_fault_arm(cx, limits->last_poll, cancel_at_poll);
    uint64_t longest = MIN(limits->cpu, limits->timeout);
    if (!task_set_cpu_budget(cx->task, longest == NO_LIMIT ? 0 : task_cpu_time(cx->task) + longest + CPU_BUDGET_MARGIN))
        return FAIL(false, throw_out_of_memory(cx));
    return !flow_enter(cx, value_as_flow(runner->flow.value)) || evaluate(cx, runner);
}

/* ---- The tenant's client ---- */

static void end_patience(Timer *timer) { worker_wake(&CONTAINER_OF(timer, Runner, patience)->worker); }

static bool has_run_out_of_patience(Runner *runner) {
    if (runner->patience_ends_at != 0) return clock_monotonic() >= runner->patience_ends_at;
    runner->patience_ends_at = clock_monotonic() + MIN(TEMPLATE_PATIENCE, runner->current->limits.timeout / 2);
    runner->patience.fire = end_patience;
    return !timer_start(runner_timers(runner), &runner->patience, runner->patience_ends_at);
}

static LoopStep step_after(Context *cx, bool has_succeeded) {
    return loop_settle(cx, has_succeeded) ? STEP_ROUND : STEP_END;
}

static LoopStep idle(Context *cx) {
    Runner *runner = runner_of(cx);
    if (!runner->current) {
        if (!take_next_run(cx, runner)) return STEP_END;
        return runner->current ? step_after(cx, begin_run(cx, runner)) : STEP_IDLE;
    }
    /* Mail is on its way for a run that has been cut short. */
    if (!live_run(runner) || runner->call->state != CALL_LIVE) return STEP_IDLE;
    const EventLoop *loop = &host_worker(cx)->loop;
    bool has_settled = !value_is_hole(runner->value.value);
    bool is_quiet = loop->references <= runner->references_before && cx->timed_wait_count == 0;
    bool is_stuck = !has_settled && is_quiet && loop->references == 0 && !loop->timer_deadline;
    runner->awaited = has_settled ? AWAITS_LEFTOVERS : is_stuck ? AWAITS_IN_VAIN : AWAITS_ANSWER;
    /* A snippet that is stuck may be meant to wait for its AbortSignal. */
    if (runner->current->stage == STAGE_SNIPPET)
        return has_settled && is_quiet ? step_after(cx, complete(cx, runner)) : STEP_IDLE;
    if (is_stuck) {
        run_fail(runner->current, RUN_THREW, NULL, "The setup is awaiting a promise that nothing is left to settle");
        return step_after(cx, stop_run(cx));
    }
    bool is_due = has_settled && (is_quiet || has_run_out_of_patience(runner));
    return is_due ? step_after(cx, make_template(cx, runner)) : STEP_IDLE;
}

static bool print(Context *cx, UNUSED OutputStream stream, const char *bytes, size_t size) {
    Run *run = live_run(runner_of(cx));
    if (!run || run_add_output(cx, run, bytes, size)) return true;
    char *frames = host_describe_stack(cx);
    run_fail(run, RUN_OUTPUT, frames, "Too much output: over the limit of %.10g KiB (limits.outputKb)",
             (double)run->limits.output / KIB);
    mem_free(frames);
    return stop_run(cx);
}

static bool uncaught(Context *cx, Value error, Promise *promise) {
    if (promise) cx->throw_script = NULL; /* nothing need have been thrown */
    return fail_run(cx, RUN_THREW, "", error);
}

static Value call_tool(Context *cx, String *name, Array *arguments) {
    Run *run = live_run(runner_of(cx));
    if (run && run->stage >= STAGE_SETUP) return run->driver->call_tool(cx, run, name, arguments);
    return throw_coded_error(cx, "ERR_ACCESS_DENIED", "The tool '%S' cannot be called outside a run", name);
}

static const char *why_ended(const Runner *runner) {
    if (runner->is_evicted) return "the sandbox has run out of memory (limits.totalMemoryMb)";
    switch (host_ending(&runner->tenant.base)) {
    case ENDING_EXIT: return "it has called process.exit()";
    case ENDING_TERMINATED: return "it has been closed";
    case ENDING_OUT_OF_CPU: return "what an earlier run had left behind has used up its CPU time";
    default: return "it has run out of memory";
    }
}

static void closing(Tenant *tenant) {
    Runner *runner = (Runner *)tenant;
    if (runner->patience_ends_at != 0) timer_cancel(runner_timers(runner), &runner->patience);
    mutex_lock(&runner->lock);
    runner->has_ended = true;
    runner->why_ended = why_ended(runner);
    mutex_unlock(&runner->lock);
    if (runner->current) {
        run_settle_as_ended(runner->current, runner);
        let_go(runner);
    }
    /* Once `has_ended` is set, no other thread touches the list. */
    for (Link *link; (link = list_pop_front(&runner->waiting));) {
        run_settle_as_ended(CONTAINER_OF(link, Run, link), runner);
        run_conclude(CONTAINER_OF(link, Run, link));
    }
}

static void ended(Tenant *tenant) { sandbox_forget_runner((Runner *)tenant); }
static void destroy(Tenant *tenant) { sandbox_release(((Runner *)tenant)->sandbox); }

/* ---- For any thread ---- */

Runner *runner_new(Sandbox *sandbox, TenantTemplate *origin, const RunLimits *limits) {
    static const TenantClient client = {.print = print,
                                        .uncaught = uncaught,
                                        .idle = idle,
                                        .call_tool = call_tool,
                                        .closing = closing,
                                        .ended = ended,
                                        .destroy = destroy};
    const TenantOptions options = {.limits = {.memory = limits->memory == NO_LIMIT ? NO_MEMORY_CAP : limits->memory,
                                              .group = sandbox->group,
                                              .is_jitless = sandbox->options.is_jitless},
                                   .origin = origin,
                                   .files = sandbox->options.files,
                                   .network = &sandbox->options.network};
    Runner *runner = (Runner *)tenant_new(&client, sizeof *runner, &options);
    if (!runner) return NULL;
    runner->memory_limit = limits->memory;
    list_init(&runner->waiting);
    if (limits->last_poll) poll_fault_arm(&runner->worker.cx, limits->last_poll, NULL);
    return runner;
}

void runner_add(Runner *runner, Run *run) {
    mutex_lock(&runner->lock);
    bool has_ended = runner->has_ended;
    if (!has_ended) list_push_back(&runner->waiting, &run->link);
    mutex_unlock(&runner->lock);
    if (has_ended) {
        run_fail(run, RUN_CLOSED, NULL, "The session has ended: %s", runner->why_ended);
        run_conclude(run);
    } else if (runner->is_session) {
        worker_wake(&runner->worker);
    }
}

bool runner_abort(Runner *runner, Run *run) {
    if (!runner->is_session) return FAIL(false, worker_terminate(&runner->worker));
    mutex_lock(&runner->lock);
    if (runner->current == run && !runner->has_ended) call_cancel(runner->call);
    bool is_withdrawn = !runner->has_ended && !list_is_empty(&run->link);
    if (is_withdrawn) list_remove(&run->link);
    mutex_unlock(&runner->lock);
    return is_withdrawn;
}
