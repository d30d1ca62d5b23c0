/* binding.c: binding('sandbox'), on which lib/mayfly/sandbox.js builds. Values travel as clones, and outcomes come back
 * to the worker that owns the sandbox as mail. */
#include "features/messaging/cloning.h"
#include "node/blocking.h"
#include "node/sandbox/sandbox.h"
#include "vm/heap/wrapper.h"

/* ---- Handles. One that is collected is closed, so each run keeps its own alive. ---- */

typedef struct Handle {
    Sandbox *sandbox;
    Toolbox *toolbox;
    Runner *session; /* NULL in the sandbox's own. A session's borrows the other two, and keeps that one alive. */
} Handle;

static void close_handle(const Handle *handle) {
    if (handle->session)
        sandbox_session_close(handle->session);
    else if (handle->sandbox)
        sandbox_close(handle->sandbox);
}

static void destroy_handle(void *data) {
    Handle *handle = data;
    close_handle(handle);
    if (handle->session) {
        sandbox_session_release(handle->session);
    } else if (handle->sandbox) {
        sandbox_release(handle->sandbox);
        toolbox_release(handle->toolbox);
    }
    mem_free(handle);
}

static const WrapperClass handle_class = {.name = "Sandbox", .destroy = destroy_handle};

static Wrapper *handle_new(Context *cx) {
    /* Its memory is its runners', but this much makes the collector notice handles that were dropped unclosed. */
    enum { WEIGHT = 32 * KIB };
    Handle *handle = MEM_NEW(Handle);
    if (!handle) return FAIL(NULL, throw_out_of_memory(cx));
    Wrapper *wrapper = wrapper_new(cx, &handle_class, NULL, handle);
    if (!wrapper) return FAIL(NULL, mem_free(handle));
    wrapper_set_external_size(cx, wrapper, WEIGHT);
    return wrapper;
}

static Handle *args_handle(Context *cx, Args args) {
    const Wrapper *wrapper = value_as_wrapper(args_get(args, 0), &handle_class);
    return wrapper && wrapper_is_usable(wrapper) ? wrapper->data : FAIL(NULL, throw_invalid_this(cx, "Sandbox"));
}

/* ---- Runs ---- */

typedef struct OwnRun {
    Run run;
    Mail mail;
    Worker *owner; /* retained */
    Toolbox *toolbox;
    Clone *request; /* [source, input] */
    Clone *value;
    Root kept; /* a Tuple of these, from the start until the mail is delivered */
} OwnRun;

enum { KEPT_HANDLE, KEPT_PROMISE, KEPT_COUNT };

static bool open_run(Context *cx, Run *run, String **source, Value *input) {
    Clone *clone = ((OwnRun *)run)->request;
    Value request;
    ((OwnRun *)run)->request = NULL;
    TRY_OR(false, request, messaging_read(cx, clone));
    *source = value_as_string(array_at(value_as_array(request), 0));
    *input = array_at(value_as_array(request), 1);
    return true;
}

static bool take_value(Context *cx, Run *run, Value value) {
    Clone *clone;
    TRY_OR(false, clone, messaging_write(cx, value, VALUE_UNDEFINED));
    ((OwnRun *)run)->value = clone;
    run->value_size = clone_charge(clone);
    return true;
}

static Value call_tool(Context *cx, Run *run, String *name, Array *arguments) {
    return toolbox_call(cx, ((OwnRun *)run)->toolbox, name, arguments);
}

static bool put_text(Context *cx, Object *o, const char *name, const char *bytes, size_t size) {
    String *text;
    TRY_OR(false, text, string_from_utf8(cx, size ? bytes : "", size));
    object_put_named(cx, o, name, value_from_string(text));
    return true;
}

/* {value, output}, or for a failure {output, code, name, message, stack, errorCode, isCodeNumeric}. */
static Value describe_outcome(Context *cx, const OwnRun *own) {
    static const char *const names[] = {
        [ERROR_NAME] = "name", [ERROR_MESSAGE] = "message", [ERROR_STACK] = "stack", [ERROR_CODE] = "errorCode"};
    const Run *run = &own->run;
    Object *outcome = object_new(cx);
    if (run->status == RUN_SUCCEEDED) {
        Value value = VALUE_UNDEFINED;
        if (own->value) TRY(value, clone_read(cx, own->value, NULL));
        object_put_named(cx, outcome, "value", value);
    }
    CHECK(put_text(cx, outcome, "output", run->output.items, run->output.count));
    if (run->status == RUN_SUCCEEDED) return value_from_object(outcome);
    object_put_named(cx, outcome, "code", value_from_ascii(cx, run_failure_code(run->status)));
    for (ErrorPart part = 0; part < ERROR_PART_COUNT; part++) {
        ErrorText text = run_error_part(run, part);
        if (text.bytes) CHECK(put_text(cx, outcome, names[part], text.bytes, text.size));
    }
    object_put_named(cx, outcome, "isCodeNumeric", value_from_bool(run->has_numeric_code));
    return value_from_object(outcome);
}

static void discard_outcome(Mail *mail) {
    OwnRun *own = CONTAINER_OF(mail, OwnRun, mail);
    /* An aborter may keep the run for a while. */
    clone_release(own->request);
    clone_release(own->value);
    own->request = own->value = NULL;
    run_note_delivered(&own->run);
    run_release(&own->run);
}

static bool deliver_outcome(Worker *worker, Mail *mail) {
    Context *cx = &worker->cx;
    OwnRun *own = CONTAINER_OF(mail, OwnRun, mail);
    Promise *promise = value_as_promise(((Tuple *)value_as_cell(own->kept.value))->items[KEPT_PROMISE]);
    root_remove(&own->kept);
    host_worker(cx)->loop.references--;
    Value outcome = describe_outcome(cx, own);
    discard_outcome(mail);
    return FAILED(outcome) ? !FAILED(promise_reject_caught(cx, promise)) : promise_resolve(cx, promise, outcome);
}

static void finish_run(Run *run) {
    OwnRun *own = (OwnRun *)run;
    own->mail = (Mail){.deliver = deliver_outcome, .discard = discard_outcome};
    worker_post(own->owner, &own->mail);
}

static void destroy_run(Run *run) {
    OwnRun *own = (OwnRun *)run;
    clone_release(own->request);
    clone_release(own->value);
    toolbox_release(own->toolbox);
    worker_release(own->owner);
    mem_free(own);
}

/* Its one reference goes to the mail, once the run has been started. */
static OwnRun *own_run_new(Context *cx, const Handle *handle, String *source, Value input) {
    static const RunDriver driver = {open_run, take_value, call_tool, finish_run, destroy_run};
    Array *request = array_from_values(cx, (Value[]){value_from_string(source), input}, 2);
    Clone *clone;
    TRY_OR(NULL, clone, messaging_write(cx, value_from_array(request), VALUE_UNDEFINED));
    OwnRun *own = MEM_NEW(OwnRun);
    if (!own) {
        clone_release(clone);
        return FAIL(NULL, throw_out_of_memory(cx));
    }
    run_init(&own->run, &driver, handle->sandbox);
    own->owner = worker_retain(context_worker(cx));
    own->toolbox = toolbox_retain(handle->toolbox);
    own->request = clone;
    return own;
}

static Promise *await_outcome(Context *cx, OwnRun *own, Value handle) {
    Promise *promise = promise_new(cx, NULL);
    Tuple *kept = tuple_new(cx, KEPT_COUNT);
    kept->items[KEPT_HANDLE] = handle;
    kept->items[KEPT_PROMISE] = value_from_promise(promise);
    root_add(cx, &own->kept, value_from_internal(&kept->cell));
    host_worker(cx)->loop.references++;
    return promise;
}

/* ---- Options, which lib/ has put in plain lists ---- */

static bool refuse_option(Context *cx, const Problem *problem) {
    return FAIL(false, throw_coded_type_error(cx, "ERR_INVALID_ARG_VALUE", "%s", problem->text));
}

static const char *text_of(Context *cx, Value value) {
    String *text = value_to_string(cx, value);
    size_t size;
    const char *bytes = text ? string_to_utf8(cx, text, &size) : NULL;
    return !bytes || strlen(bytes) == size
               ? bytes
               : FAIL(NULL, throw_coded_type_error(cx, "ERR_INVALID_ARG_VALUE", "%Q has a null byte", value));
}

static bool read_list(Context *cx, Value given, SandboxOptions *options, OptionAdder *add) {
    Array *list;
    TRY_OR(false, list, list_from_array_like(cx, given));
    for (uint32_t i = 0; i < list->length; i++) {
        const char *text;
        Problem problem;
        CHECK_OR(false, context_poll(cx));
        TRY_OR(false, text, text_of(cx, array_at(list, i)));
        if (!add(options, text, &problem)) return refuse_option(cx, &problem);
    }
    return true;
}

/* `given` is undefined, or a list of names and numbers in turn. */
static bool read_limits(Context *cx, Value given, RunLimits *limits, LimitsOwner owner) {
    Array *list;
    if (value_is_undefined(given)) return true;
    TRY_OR(false, list, list_from_array_like(cx, given));
    for (uint32_t i = 0; i + 1 < list->length; i += 2) {
        const char *name;
        Problem problem;
        Value number = array_at(list, i + 1);
        TRY_OR(false, name, text_of(cx, array_at(list, i)));
        if (!run_limits_set(limits, owner, name, value_is_number(number) ? value_as_number(number) : 0, &problem))
            return refuse_option(cx, &problem);
    }
    return true;
}

/* ---- Creating one. The search for packages blocks, and so is a job. ---- */

typedef struct SearchJob {
    NodeJob job;
    SandboxOptions options;
    Problem problem;
    PackageSearch search;
    Handle *handle; /* which the worker's stack keeps alive */
    char folder[];
} SearchJob;

static void run_search(NodeJob *base) {
    SearchJob *job = (SearchJob *)base;
    job->search = sandbox_options_find_packages(&job->options, job->folder, &job->problem);
}

static Value finish_search(Context *cx, NodeJob *base) {
    SearchJob *job = (SearchJob *)base;
    if (job->search == PACKAGES_NO_MEMORY) return throw_out_of_memory(cx);
    if (job->search == PACKAGES_UNUSABLE) return throw_coded_error(cx, "MODULE_NOT_FOUND", "%s", job->problem.text);
    /* A child worker gains no share of the carriers by making sandboxes. */
    if (!node_is_main(cx) && !cx->task->group && !task_found_group(cx->task)) return throw_out_of_memory(cx);
    job->handle->sandbox = sandbox_new(&job->options, cx->task->group);
    return job->handle->sandbox ? VALUE_UNDEFINED : throw_out_of_memory(cx);
}

static void clean_search(NodeJob *base) { sandbox_options_free(&((SearchJob *)base)->options); }

enum {
    OPEN_FOLDER,
    OPEN_MODULES,
    OPEN_TOOL_NAMES,
    OPEN_TOOLS,
    OPEN_ORIGINS,
    OPEN_IS_PUBLIC,
    OPEN_LIMITS,
    OPEN_IS_JITLESS,
    OPEN_COUNT
};

static bool read_options(Context *cx, Args args, SandboxOptions *options) {
    options->network.allows_public = value_is_truthy(args_get(args, OPEN_IS_PUBLIC));
    options->is_jitless = value_is_truthy(args_get(args, OPEN_IS_JITLESS));
    return read_list(cx, args_get(args, OPEN_MODULES), options, sandbox_options_add_module) &&
           read_list(cx, args_get(args, OPEN_TOOL_NAMES), options, sandbox_options_add_tool) &&
           read_list(cx, args_get(args, OPEN_ORIGINS), options, sandbox_options_add_origin) &&
           read_limits(cx, args_get(args, OPEN_LIMITS), &options->limits, LIMITS_OF_SANDBOX);
}

/* open(), with the arguments listed above: returns a handle. */
static Value native_open(Context *cx, Args args) {
    static const NodeJobType type = {.run = run_search, .finish = finish_search, .clean = clean_search};
    const char *folder;
    Object *tools;
    Wrapper *wrapper;
    SearchJob *job;
    TRY(folder, text_of(cx, args_get(args, OPEN_FOLDER)));
    TRY(tools, value_to_object(cx, args_get(args, OPEN_TOOLS)));
    TRY(wrapper, handle_new(cx));
    TRY(job, (SearchJob *)node_job_new(cx, &type, sizeof *job + strlen(folder) + 1));
    memcpy(job->folder, folder, strlen(folder));
    job->handle = wrapper->data;
    sandbox_options_init(&job->options);
    if (!read_options(cx, args, &job->options)) {
        clean_search(&job->job);
        mem_free(job);
        return VALUE_EXCEPTION;
    }
    CHECK(node_job_wait(cx, &job->job));
    TRY(((Handle *)wrapper->data)->toolbox, toolbox_new(cx, tools));
    return value_from_object(&wrapper->object);
}

/* prepare(handle, setup): a promise for the outcome. */
static Value native_prepare(Context *cx, Args args) {
    const Handle *handle;
    String *setup = ATOM(empty);
    OwnRun *own;
    bool has_setup = !value_is_undefined(args_get(args, 1));
    TRY(handle, args_handle(cx, args));
    if (has_setup) TRY(setup, args_string(cx, args, 1, "options.setup"));
    TRY(own, own_run_new(cx, handle, setup, VALUE_UNDEFINED));
    Promise *promise = await_outcome(cx, own, args.values[0]);
    sandbox_prepare(&own->run, has_setup);
    return value_from_promise(promise);
}

/* ---- Using one ---- */

static void release_run(void *run) { run_release(run); }

static Value abort_run(UNUSED Context *cx, Args args) {
    run_abort(((Resource *)value_as_cell(args_data(args, 0)))->data);
    return VALUE_UNDEFINED;
}

/* run(handle, source, input, limits, canAbort): a promise for the outcome, with an abort() if that was asked for. */
static Value native_run(Context *cx, Args args) {
    static const NativeSpec abort_spec = {.call = abort_run, .name = "abort"};
    const Handle *handle;
    String *source;
    OwnRun *own;
    TRY(handle, args_handle(cx, args));
    TRY(source, args_string(cx, args, 1, "source"));
    TRY(own, own_run_new(cx, handle, source, args_get(args, 2)));
    if (!read_limits(cx, args_get(args, 3), &own->run.limits, LIMITS_OF_RUN))
        return FAIL(VALUE_EXCEPTION, run_release(&own->run));
    Promise *promise = await_outcome(cx, own, args.values[0]);
    if (value_is_truthy(args_get(args, 4))) {
        Resource *holder =
            resource_new(cx, run_retain(&own->run), release_run, sizeof *own + sizeof(Tenant), RESOURCE_PRIVATE);
        Object *abort = native_closure_new(cx, &abort_spec, ARGS(value_from_internal(&holder->cell)));
        object_put_named(cx, &promise->object, "abort", value_from_object(abort));
    }
    sandbox_run(&own->run, handle->session);
    return value_from_promise(promise);
}

/* session(handle): a handle, or [code, message] if there can be no session. */
static Value native_session(Context *cx, Args args) {
    const Handle *handle;
    Wrapper *wrapper;
    TRY(handle, args_handle(cx, args));
    TRY(wrapper, handle_new(cx));
    RunStatus status;
    Problem problem;
    Runner *session = sandbox_session_new(handle->sandbox, &status, &problem);
    if (!session) {
        const Value refusal[] = {value_from_ascii(cx, run_failure_code(status)), value_from_ascii(cx, problem.text)};
        return value_from_array(array_from_values(cx, refusal, COUNT_OF(refusal)));
    }
    *(Handle *)wrapper->data = (Handle){handle->sandbox, handle->toolbox, session};
    STORE(cx, wrapper, values[0], args.values[0]);
    return value_from_object(&wrapper->object);
}

/* close(handle) */
static Value native_close(Context *cx, Args args) {
    Handle *handle;
    TRY(handle, args_handle(cx, args));
    close_handle(handle);
    return VALUE_UNDEFINED;
}

static const PropertySpec natives[] = {
    METHOD("open", OPEN_COUNT, native_open), METHOD("prepare", 2, native_prepare), METHOD("run", 5, native_run),
    METHOD("session", 1, native_session),    METHOD("close", 1, native_close),
};

const Feature sandbox_feature = {
    .name = "sandboxes",
    MODULES(LIBRARY_MODULE("mayfly/sandbox")),
    BINDINGS(BINDING("sandbox", natives)),
};
