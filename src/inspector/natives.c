/* natives.c: binding('inspector'): what a session's realm needs beyond the Debugger API.
 * The realm's code may still be running after its session has closed, and these then do nothing. */
#include "inspector/internal.h"

#include "base/clock.h"
#include "builtins/json/json.h"
#include "debug/debug.h"

static Object *args_object(Context *cx, Args args) {
    Value v = args_get(args, 0);
    return value_is_object(v) ? value_as_object(v) : FAIL(NULL, throw_type_error(cx, "That is not an object"));
}

/* send(json) */
static Value send(Context *cx, Args args) {
    String *text;
    const char *json;
    size_t size;
    TRY(text, args_string(cx, args, 0, "json"));
    TRY(json, string_to_utf8(cx, text, &size));
    const Session *session = current_session(cx);
    if (session && !session->is_detached) session->client->receive(session->client, json, size);
    return VALUE_UNDEFINED;
}

static Value make_debugger(Context *cx, UNUSED Args args) { return result_from_object(debug_constructor_new(cx)); }

/* ---- Pausing ---- */

/* standStill(work): calls it while the worker's timeouts and CPU budget stand still. */
static Value stand_still(Context *cx, Args args) {
    Visit visit;
    visit_begin(cx, &visit, current_realm(cx));
    Value result = call_function(cx, args_get(args, 0), VALUE_UNDEFINED, NO_ARGS);
    visit_end(cx, &visit);
    return result;
}

/* hold(): serves every session's messages until this one calls release(), or closes. */
static Value hold(Context *cx, UNUSED Args args) {
    Inspector *inspector = context_inspector(cx);
    bool goes_on = true;
    if (current_session(cx)) current_session(cx)->is_holding = true;
    inspector->is_paused = true;
    while (goes_on && current_session(cx) && current_session(cx)->is_holding) goes_on = inspector_serve_or_park(cx);
    inspector->is_paused = inspector->wants_termination = false;
    return result_from_success(goes_on);
}

static Value release(Context *cx, UNUSED Args args) {
    if (current_session(cx)) current_session(cx)->is_holding = false;
    return VALUE_UNDEFINED;
}

/* canHold(): false if any session is in hold(), or the stack is nearly full. */
static Value can_hold(Context *cx, UNUSED Args args) {
    return value_from_bool(!context_inspector(cx)->is_paused && inspector_has_room(cx));
}

/* endWait(): lets a worker that waits for a debugger start, and returns whether it is to break at once. */
static Value end_wait(Context *cx, UNUSED Args args) {
    Inspector *inspector = context_inspector(cx);
    bool breaks = inspector->start_wait == WAIT_THEN_BREAK;
    inspector->start_wait = WAIT_NONE;
    return value_from_bool(breaks);
}

static Value is_waiting(Context *cx, UNUSED Args args) {
    return value_from_bool(context_inspector(cx)->start_wait != WAIT_NONE);
}

/* ---- Running scripts ---- */

/* terminate(): ends the script that was interrupted for the present message, as a hook that returns null would. */
static Value terminate(Context *cx, UNUSED Args args) {
    context_inspector(cx)->wants_termination = true;
    return VALUE_UNDEFINED;
}

/* withTimeout(ms, work): its result, or null if it has taken too long. */
static Value with_timeout(Context *cx, Args args) {
    const double longest = 1e12;
    double ms;
    TimeoutScope scope;
    CHECK(value_to_number(cx, args_get(args, 0), &ms));
    CHECK(timeout_begin(cx, &scope, ms > 0 ? (uint64_t)(MIN(ms, longest) * NS_PER_MS) : 0));
    Value result = call_function(cx, args_get(args, 1), VALUE_UNDEFINED, NO_ARGS);
    return timeout_end(cx, &scope) ? VALUE_NULL : result;
}

static Value report_settled(Context *cx, Job *job) {
    return result_from_success(
        inspector_call_session(cx, (uint64_t)value_as_number(job->data[0]), "onSettled", ARGS(job->data[1])));
}

/* whenSettled(promise, number): has onSettled(number) called then. The promise keeps nothing of the session's. */
static Value when_settled(Context *cx, Args args) {
    if (!value_is_kind(args_get(args, 0), KIND_PROMISE)) return throw_type_error(cx, "That is not a promise");
    const Session *session = current_session(cx);
    if (!session) return VALUE_UNDEFINED;
    realm_enter(cx, worker_realm(context_worker(cx)));
    Job *reaction = job_new(cx, report_settled);
    realm_leave(cx);
    reaction->data[0] = value_from_int64((int64_t)session->serial);
    reaction->data[1] = args_get(args, 1);
    promise_add_reaction(cx, value_as_promise(args.values[0]), reaction);
    return VALUE_UNDEFINED;
}

static Value run_compiled(Context *cx, Args args) {
    return script_run(cx, (Script *)value_as_cell(args_data(args, 0)), NULL);
}

/* compileAwaiting(global, text): if the script awaits at its top level, a function of that realm which runs it and
 * gives a promise for its completion value. */
static Value compile_awaiting(Context *cx, Args args) {
    static const NativeSpec runner = {.call = run_compiled, .name = ""};
    Object *global;
    String *text;
    Value error;
    TRY(global, args_object(cx, args));
    TRY(text, args_string(cx, args, 1, "text"));
    realm_enter(cx, object_realm(global));
    Script *script = script_compile(cx, text, &(CompileOptions){.kind = UNIT_SCRIPT, .allows_await = true},
                                    &(SourceOrigin){.name = ATOM(empty), .introduction = INTRODUCED_BY_DEBUGGER});
    Object *function = script && script->function->is_async
                           ? native_closure_new(cx, &runner, ARGS(value_from_internal(&script->cell)))
                           : NULL;
    realm_leave(cx);
    return script || error_catch(cx, &error) ? value_from_object_or_undefined(function) : VALUE_EXCEPTION;
}

/* ---- Values ---- */

/* globalOf(object) */
static Value global_of(Context *cx, Args args) {
    Object *o;
    TRY(o, args_object(cx, args));
    return value_from_object(object_realm(o)->global);
}

/* parseIn(global, json): the value, made of that realm's objects. */
static Value parse_in(Context *cx, Args args) {
    Object *global;
    String *text;
    TRY(global, args_object(cx, args));
    TRY(text, args_string(cx, args, 1, "json"));
    realm_enter(cx, object_realm(global));
    Value value = json_parse(cx, text, NULL);
    realm_leave(cx);
    return value;
}

/* heapUsage(): [bytes in use, bytes held] */
static Value heap_figures(Context *cx, UNUSED Args args) {
    HeapUsage heap = heap_usage(&cx->heap);
    const Value figures[] = {value_from_int64((int64_t)heap.used), value_from_int64((int64_t)heap.held)};
    return value_from_array(array_from_values(cx, figures, COUNT_OF(figures)));
}

static Value worker_identity(Context *cx, UNUSED Args args) {
    return value_from_int64((int64_t)context_inspector(cx)->number);
}

COMPUTE(make_first_global, value_from_object(worker_realm(context_worker(cx))->global))

static Value make_host(Context *cx, UNUSED Args args) {
    const Session *session = current_session(cx);
    const BindingSpec *natives = session ? session->client->natives : NULL;
    Object *host = object_new_with_prototype(cx, NULL);
    if (natives) CHECK(object_put_specs(cx, host, natives->properties, natives->property_count));
    return value_from_object(host);
}

static const PropertySpec properties[] = {
    METHOD("send", 1, send),
    METHOD("makeDebugger", 0, make_debugger),
    METHOD("standStill", 1, stand_still),
    METHOD("hold", 0, hold),
    METHOD("release", 0, release),
    METHOD("canHold", 0, can_hold),
    METHOD("endWait", 0, end_wait),
    METHOD("isWaiting", 0, is_waiting),
    METHOD("terminate", 0, terminate),
    METHOD("withTimeout", 2, with_timeout),
    METHOD("whenSettled", 2, when_settled),
    METHOD("compileAwaiting", 2, compile_awaiting),
    METHOD("globalOf", 1, global_of),
    METHOD("parseIn", 2, parse_in),
    METHOD("heapUsage", 0, heap_figures),
    METHOD("workerNumber", 0, worker_identity),
    METHOD("makeHost", 0, make_host),
    COMPUTED_PROPERTY("firstGlobal", make_first_global, ATTR_ALL),
};

extern const BindingSpec profiler_binding;

/* Only a session's realm asks for these, and only a host can attach one. */
const Feature inspector_feature = {
    .name = "the inspector", .is_safe = true, BINDINGS(BINDING("inspector", properties), &profiler_binding)};
