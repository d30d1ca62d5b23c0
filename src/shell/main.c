/* main.c: the shell's command line. */
#include "shell/shell.h"

#include "base/memory.h"
#include "base/vec.h"
#include "builtins/builtin.h"
#include "features/list.h"
#include "host/template.h"
#include "vm/heap/weak.h"
#include "vm/heap/wrapper.h"
#include "vm/worker/interrupt.h"

#include <stdlib.h>

static const char usage[] =
    "Usage: mayfly-shell [--strict] [--ignore-rejections] [--cannot-block] [-f FILE]... [-m] FILE [-- ARGUMENT...]\n"
    "       mayfly-shell --fork ...\n"
    "       mayfly-shell --batch\n"
    "Runs each -f file as a global script, then FILE (as a module with -m), then pending jobs.\n"
    "With --fork, FILE runs in a fork of the worker that ran the -f files, and what it leaves is forked again.\n"
    "With --batch, each line of input is a tab-separated command line, run in a new worker. All of\n"
    "its output goes to standard output, followed by a line that holds a NUL and its exit status.\n";

void shell_report_failure(Context *cx) {
    Shell *shell = context_shell(cx);
    if (cx->stop_reason == STOP_EXIT || cx->stop_reason == STOP_TERMINATED) return;
    shell->status = SHELL_STATUS_THREW;
    if (cx->stop_reason == STOP_OUT_OF_MEMORY) fputs("out of memory\n", shell->errors);
    Value exception, ignored;
    if (!error_catch(cx, &exception)) return;
    StringBuilder report = {.cx = cx};
    String *text = value_is_symbol(exception) ? NULL : value_to_string(cx, exception);
    if (cx->unwind != UNWIND_NONE && !error_catch(cx, &ignored)) return;
    builder_format(&report, "%V\n", text ? value_from_string(text) : exception);
    Value stack =
        value_is_kind(exception, KIND_ERROR) ? object_get(cx, value_as_object(exception), KEY(stack)) : VALUE_UNDEFINED;
    if (FAILED(stack) && !error_catch(cx, &ignored)) return;
    if (value_is_string(stack)) builder_format(&report, "%V\n", stack);
    const char *bytes = (text = builder_finish(&report)) ? string_to_utf8(cx, text, NULL) : NULL;
    if (bytes) fputs(bytes, shell->errors);
}

/* A rejection fails the run only if it still has no handler at the end. */
bool shell_uncaught(Context *cx, Value error, Promise *promise) {
    Root *list = &context_shell(cx)->rejections;
    if (!promise) {
        throw_again(cx, error);
        shell_report_failure(cx);
        return FAIL(false, context_stop(cx, STOP_EXIT));
    }
    if (context_shell(cx)->ignores_rejections) return true;
    if (value_is_undefined(list->value)) list->value = value_from_array(array_new(cx, 0));
    return array_push(cx, value_as_array(list->value), value_from_promise(promise));
}

static bool check_rejections(Context *cx) {
    const Shell *shell = context_shell(cx);
    Value evaluation = shell->evaluation.value;
    if (value_is_object(evaluation) && value_as_promise(evaluation)->state == PROMISE_REJECTED)
        return FAIL(false, throw_value(cx, value_as_promise(evaluation)->result));
    if (shell->ignores_rejections || value_is_undefined(shell->rejections.value)) return true;
    for (uint32_t i = 0; i < value_as_array(shell->rejections.value)->length; i++) {
        const Promise *promise = value_as_promise(array_at(value_as_array(shell->rejections.value), i));
        if (!promise->is_handled) return FAIL(false, throw_value(cx, promise->result));
    }
    return true;
}

LoopStep shell_next_step(Context *cx, bool has_work) {
    const Shell *shell = context_shell(cx);
    if (has_work || weak_has_cleanups(cx)) return STEP_ROUND;
    if (shell->base.loop.references != 0 || cx->timed_wait_count > 0 || shell->awaits_mail) return STEP_PARK;
    if (shell->base.host == &shell_host && !check_rejections(cx)) shell_report_failure(cx);
    return STEP_END;
}

static String *argument_string(Context *cx, const char *argument) {
    return string_from_utf8(cx, argument, strlen(argument));
}

static bool define_script_arguments(Context *cx, char **arguments) {
    Array *list = array_new(cx, 0);
    while (*arguments && strcmp(*arguments++, "--") != 0) continue;
    for (; *arguments; arguments++) {
        String *text;
        TRY_OR(false, text, argument_string(cx, *arguments));
        CHECK_OR(false, array_push(cx, list, value_from_string(text)));
    }
    return object_put(cx, current_realm(cx)->global, key_from_ascii(cx, "scriptArgs"), value_from_array(list),
                      ATTR_HIDDEN);
}

static Value run_file(Context *cx, const char *file, bool is_module, bool is_strict) {
    String *path, *text;
    TRY(path, argument_string(cx, file));
    CHECK(shell_define_folders(cx, path));
    if (is_module) return shell_run_module(cx, path);
    TRY(text, shell_read_file(cx, path));
    if (is_strict) TRY(text, string_concat(cx, string_from_ascii(cx, "\"use strict\";\n"), text));
    CHECK(shell_run_text(cx, text, path));
    return VALUE_UNDEFINED;
}

void shell_begin(Context *cx) {
    Shell *shell = context_shell(cx);
    list_init(&shell->reports);
    root_add(cx, &shell->evaluation, VALUE_UNDEFINED);
    root_add(cx, &shell->rejections, VALUE_UNDEFINED);
    shell_extend_realm(cx, current_realm(cx));
}

static bool run_arguments(Context *cx, Shell *shell) {
    bool is_module = false, is_strict = false;
    Value evaluation = VALUE_HOLE;
    CHECK_OR(false, define_script_arguments(cx, shell->arguments));
    for (char **argument = shell->arguments; *argument && strcmp(*argument, "--") != 0; argument++) {
        if (strcmp(*argument, "-m") == 0)
            is_module = true;
        else if (strcmp(*argument, "--strict") == 0)
            is_strict = true;
        else if (strcmp(*argument, "--ignore-rejections") == 0)
            shell->ignores_rejections = true;
        else if (strcmp(*argument, "--cannot-block") == 0)
            cx->cannot_block = true;
        else if (strcmp(*argument, "-f") == 0 && argument[1] && shell->stage == STAGE_FILE)
            argument++;
        else if (strcmp(*argument, "-f") == 0 && argument[1])
            CHECK_OR(false, run_file(cx, *++argument, false, false));
        else if (**argument == '-')
            break;
        else if (shell->stage == STAGE_PRELUDES)
            evaluation = VALUE_UNDEFINED;
        else
            TRY_OR(false, evaluation, run_file(cx, *argument, is_module, is_strict));
    }
    if (value_is_hole(evaluation)) {
        fputs(usage, shell->errors);
        shell->status = SHELL_STATUS_USAGE;
        return FAIL(false, context_stop(cx, STOP_EXIT));
    }
    shell->evaluation.value = evaluation;
    return true;
}

/* Even a Debugger's termination fails the run. */
static bool start(Context *cx) {
    shell_begin(cx);
    if (context_shell(cx)->stage == STAGE_LEFTOVERS) {
        collect_and_finalize(cx);
        return true;
    }
    if (run_arguments(cx, context_shell(cx))) return true;
    shell_report_failure(cx);
    return FAIL(false, context_stop(cx, STOP_EXIT));
}

static const Feature *const features[] = {&core_feature, &timers_feature, &shell_feature, NULL};

Host shell_host = {
    .features = features,
    .start = start,
    .next_step = shell_next_step,
    .uncaught = shell_uncaught,
    .find_module = shell_find_module,
    .hooks.report_exception = shell_report_failure,
};

/* The file may well leave something that no template can have. */
static void leave_template(Shell *shell) {
    Context *cx = &shell->worker.cx;
    realm_enter(cx, worker_realm(&shell->worker));
    shell->left = host_template_new(cx);
    if (!shell->left && shell->stage == STAGE_PRELUDES) shell_report_failure(cx);
    realm_leave(cx);
}

static void run_shell(Worker *worker) {
    host_run_turn(worker);
    ShellStage stage = ((Shell *)worker)->stage;
    if ((stage == STAGE_PRELUDES || stage == STAGE_FILE) && worker->cx.unwind == UNWIND_NONE)
        leave_template((Shell *)worker);
    if (worker->cx.stop_reason == STOP_OUT_OF_MEMORY && ((Shell *)worker)->status == 0)
        shell_report_failure(&worker->cx);
    shell_end_agents((Shell *)worker);
}

/* In a fork of `*template`, unless that is NULL. Replaces it with the one that the worker leaves. */
static int run_stage(Runtime *runtime, char **arguments, FILE *errors, ShellStage stage, HostTemplate **template) {
    Shell *shell = (Shell *)host_worker_new(runtime, &shell_host, sizeof *shell, NULL);
    if (!shell) return EXIT_FAILURE;
    shell->arguments = arguments;
    shell->errors = errors;
    shell->stage = stage;
    if (*template) host_worker_set_origin(&shell->base, *template, false);
    host_template_release(*template);
    int status = worker_run_here(&shell->worker, run_shell) ? shell->status : EXIT_FAILURE;
    *template = shell->left;
    worker_close(&shell->worker);
    worker_release(&shell->worker);
    return status;
}

static int run_command(Runtime *runtime, char **arguments, FILE *errors) {
    HostTemplate *template = NULL;
    if (!*arguments || strcmp(*arguments, "--fork") != 0)
        return run_stage(runtime, arguments, errors, STAGE_ALL, &template);
    int status = run_stage(runtime, arguments + 1, errors, STAGE_PRELUDES, &template);
    for (ShellStage stage = STAGE_FILE; status == 0 && template && stage <= STAGE_LEFTOVERS; stage++)
        status = run_stage(runtime, arguments + 1, errors, stage, &template);
    host_template_release(template);
    return status;
}

static int run_batch(Runtime *runtime) {
    char *line = NULL;
    size_t capacity = 0;
    VEC(char *) arguments = {0};
    while (getline(&line, &capacity, stdin) > 0) {
        arguments.count = 0;
        char *rest, *word = strtok_r(line, "\t\n", &rest);
        while (VEC_PUSH(&arguments, word) && word) word = strtok_r(NULL, "\t\n", &rest);
        printf("\n%c%d\n", 0, word ? EXIT_FAILURE : run_command(runtime, arguments.items, stdout));
        fflush(stdout);
    }
    VEC_FREE(&arguments);
    free(line);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    host_init(&shell_host);
    agent_host.features = features;
    host_init(&agent_host);
    Runtime *runtime = runtime_new(&(RuntimeOptions){0});
    if (!runtime) return EXIT_FAILURE;
    int status =
        argc == 2 && strcmp(argv[1], "--batch") == 0 ? run_batch(runtime) : run_command(runtime, argv + 1, stderr);
    runtime_free(runtime);
    return status;
}
