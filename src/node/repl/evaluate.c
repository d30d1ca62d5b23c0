/* evaluate.c: binding('repl'): running what has been typed, and stopping it at Ctrl-C. For the main worker. */
#include "node/blocking.h"
#include "node/modules/loader.h"
#include "vm/worker/interrupt.h"

#include <semaphore.h>
#include <signal.h>

/* ---- Ctrl-C. The handler resets itself, so if the worker cannot answer one, the next ends the process. ---- */

static sem_t interrupts;
static Mutex running_lock;
static TimeoutScope *running; /* around the input that is being run, or NULL. Under `running_lock`. */

static void set_running(TimeoutScope *scope) {
    mutex_lock(&running_lock);
    running = scope;
    mutex_unlock(&running_lock);
}

static void on_signal(UNUSED int signal) { sem_post(&interrupts); }

static void await_interrupt(UNUSED NodeJob *job) {
    while (sem_wait(&interrupts) != 0) continue;
    mutex_lock(&running_lock);
    if (running) timer_start(sched_timers(node_process.runtime->sched), &running->timer, 0);
    mutex_unlock(&running_lock);
}

static Value finish_interrupt(UNUSED Context *cx, UNUSED NodeJob *job) { return VALUE_UNDEFINED; }

static void init_interrupts(void) { sem_init(&interrupts, 0, 0); }

/* nextInterrupt(): a promise for the next SIGINT, which also stops any run(). */
static Value next_interrupt(Context *cx, UNUSED Args args) {
    static const NodeJobType type = {.run = await_interrupt, .finish = finish_interrupt};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    NodeJob *job;
    TRY(job, node_job_new(cx, &type, sizeof *job));
    pthread_once(&once, init_interrupts);
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_RESETHAND}, NULL);
    return node_job_start(cx, job);
}

/* ---- Input ---- */

/* One reference, or NULL. `await` is an operator if the text can be read so, and otherwise a name. */
static Unit *compile_input(Context *cx, String *text, CompileError *error) {
    CompileOptions options = {.kind = UNIT_SCRIPT, .allows_await = true};
    Unit *unit = unit_compile(string_chars(text), &options, &cx->safepoint, error);
    if (unit || error->failure != COMPILE_SYNTAX_ERROR) return unit;
    CompileError plain_error;
    options.allows_await = false;
    unit = unit_compile(string_chars(text), &options, &cx->safepoint, &plain_error);
    if (!unit && plain_error.failure != COMPILE_SYNTAX_ERROR) *error = plain_error;
    return unit;
}

/* check(lines): 'valid', 'invalid', or 'unfinished' if the fault takes in the last line's end. */
static Value check_input(Context *cx, Args args) {
    String *text;
    CompileError error;
    TRY(text, args_string(cx, args, 0, "text"));
    Unit *unit = compile_input(cx, text, &error);
    if (unit) {
        unit_release(unit);
        return value_from_ascii(cx, "valid");
    }
    if (error.failure == COMPILE_STOPPED) return VALUE_EXCEPTION;
    bool is_unfinished = error.failure == COMPILE_SYNTAX_ERROR && error.end >= string_length(text);
    return value_from_ascii(cx, is_unfinished ? "unfinished" : "invalid");
}

/* run(text, name): [completion value, whether that is a promise for it], or undefined if it was interrupted. */
static Value run_input(Context *cx, Args args) {
    const uint64_t never = UINT64_MAX / 4;
    String *text, *path;
    SourceOrigin origin = {0};
    TRY(text, args_string(cx, args, 0, "text"));
    TRY(origin.name, args_string(cx, args, 1, "name"));
    TRY(path, process_cwd(cx));
    TRY(path, path_resolve(cx, path, origin.name));
    CompileError error;
    Unit *unit = compile_input(cx, text, &error);
    if (!unit) /* throws the error, with its excerpt */
        TRY(unit, unit_from_text(cx, string_chars(text), &(CompileOptions){.allows_await = true}, &origin));
    Script *script;
    TRY(script, script_from_unit(cx, unit, &origin));
    STORE(cx, script->source, host, value_from_string(path));

    TimeoutScope scope;
    CHECK(timeout_begin(cx, &scope, never));
    set_running(&scope);
    Value result = script_run(cx, script, NULL);
    set_running(NULL);
    if (timeout_end(cx, &scope)) return VALUE_UNDEFINED;
    CHECK(result);
    return result_from_array(array_from_values(cx, (Value[]){result, value_from_bool(script->function->is_async)}, 2));
}

static const PropertySpec properties[] = {
    METHOD("nextInterrupt", 0, next_interrupt),
    METHOD("check", 1, check_input),
    METHOD("run", 2, run_input),
    STRING_PROPERTY("version", MAYFLY_VERSION, ATTR_ALL),
};

const Feature repl_feature = {
    .name = "repl",
    BINDINGS(BINDING("repl", properties)),
};
