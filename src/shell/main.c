/* main.c: the shell's command line. */
#include "shell/shell.h"

#include "base/memory.h"
#include "base/vec.h"
#include "builtins/builtin.h"
#include "builtins/module_loader.h"
#include "vm/worker/interrupt.h"

#include <stdlib.h>

static const char usage[] =
    "Usage: mayfly-shell [--strict] [--ignore-rejections] [--cannot-block] [-f FILE]... [-m] FILE [-- ARGUMENT...]\n"
    "       mayfly-shell --batch\n"
    "Runs each -f file as a global script, then FILE (as a module with -m), then pending jobs.\n"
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

static void track_rejection(Context *cx, Promise *promise, bool is_handled) {
    Root *list = &context_shell(cx)->rejections;
    if (is_handled || context_shell(cx)->ignores_rejections) return;
    if (value_is_undefined(list->value)) list->value = value_from_array(array_new(cx, 0));
    if (!array_push(cx, value_as_array(list->value), value_from_promise(promise))) return; /* the worker is ending */
}

static bool check_rejections(Context *cx) {
    Shell *shell = context_shell(cx);
    if (shell->ignores_rejections || value_is_undefined(shell->rejections.value)) return true;
    for (uint32_t i = 0; i < value_as_array(shell->rejections.value)->length; i++) {
        const Promise *promise = value_as_promise(array_at(value_as_array(shell->rejections.value), i));
        if (!promise->is_handled) return FAIL(false, throw_value(cx, promise->result));
    }
    return true;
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
        else if (strcmp(*argument, "-f") == 0 && argument[1])
            CHECK_OR(false, run_file(cx, *++argument, false, false));
        else if (**argument == '-')
            break;
        else
            TRY_OR(false, evaluation, run_file(cx, *argument, is_module, is_strict));
    }
    if (value_is_hole(evaluation)) {
        fputs(usage, shell->errors);
        shell->status = SHELL_STATUS_USAGE;
        return true;
    }
    CHECK_OR(false, shell_run_events(cx));
    if (value_is_object(evaluation) && value_as_promise(evaluation)->state == PROMISE_REJECTED)
        return FAIL(false, throw_value(cx, value_as_promise(evaluation)->result));
    return check_rejections(cx);
}

void shell_enter(Shell *shell) {
    Worker *worker = &shell->worker;
    Context *cx = &worker->cx;
    list_init(&shell->reports);
    root_add(cx, &shell->timeouts, VALUE_UNDEFINED);
    root_add(cx, &shell->rejections, VALUE_UNDEFINED);
    worker_set_realm(worker, shell_realm_new(cx));
    realm_enter(cx, worker_realm(worker));
}

static void run_shell(Worker *worker) {
    Context *cx = &worker->cx;
    Shell *shell = (Shell *)worker;
    shell_enter(shell);
    if (!run_arguments(cx, shell)) shell_report_failure(cx);
    shell_end_agents(shell);
    realm_leave(cx);
}

static int run_command(Runtime *runtime, char **arguments, FILE *errors) {
    static const HostHooks hooks = {.track_rejection = track_rejection,
                                    .report_exception = shell_report_failure,
                                    .import_dynamically = module_loader_import,
                                    .find_module = shell_find_module};
    static const WorkerClient client = {.hooks = &hooks};
    Shell *shell = (Shell *)worker_new(runtime, &client, sizeof *shell, NULL);
    if (!shell) return EXIT_FAILURE;
    shell->arguments = arguments;
    shell->errors = errors;
    int status = worker_run_here(&shell->worker, run_shell) ? shell->status : EXIT_FAILURE;
    worker_close(&shell->worker);
    worker_release(&shell->worker);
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
    engine_init();
    shell_globals_init();
    Runtime *runtime = runtime_new(&(RuntimeOptions){0});
    if (!runtime) return EXIT_FAILURE;
    int status =
        argc == 2 && strcmp(argv[1], "--batch") == 0 ? run_batch(runtime) : run_command(runtime, argv + 1, stderr);
    runtime_free(runtime);
    return status;
}
