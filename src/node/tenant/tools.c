/* tools.c: a tenant's side of a call to its host: the function that it calls, and the promises that await answers. */
#include "host/calls.h"
#include "node/tenant/tenant.h"

/* What a host's own records of a call take, beyond the size that its client gives. */
#define QUESTION_OVERHEAD KIB

typedef struct Question {
    Root promise, flow;
    uint64_t ticket; /* a serial number, above its place among the questions */
    size_t charge;
} Question;

typedef struct Questions {
    VEC(Question *) places;  /* NULL where one has been answered */
    VEC(uint32_t) vacancies; /* has room for every place, so that dropping a question cannot fail */
    uint32_t last_serial;
    size_t count;
} Questions;

static void drop_question(Context *cx, Questions *questions, Question *question) {
    uint32_t place = (uint32_t)question->ticket;
    questions->places.items[place] = NULL;
    questions->vacancies.items[questions->vacancies.count++] = place;
    questions->count--;
    host_worker(cx)->loop.references--;
    gc_remove_external(&cx->heap, question->charge);
    root_remove(&question->promise);
    root_remove(&question->flow);
    mem_free(question);
}

static void prune_questions(Context *cx, void *state) {
    Questions *questions = state;
    for (size_t i = 0; i < questions->places.count; i++) {
        Question *question = questions->places.items[i];
        if (question && flow_is_over(value_as_flow(question->flow.value))) drop_question(cx, questions, question);
    }
}

static void close_questions(Context *cx, void *state) {
    Questions *questions = state;
    for (size_t i = 0; i < questions->places.count; i++) {
        if (questions->places.items[i]) drop_question(cx, questions, questions->places.items[i]);
    }
    VEC_FREE(&questions->places);
    VEC_FREE(&questions->vacancies);
}

static const char *find_obstacle(UNUSED Context *cx, const void *state) {
    return ((const Questions *)state)->count != 0 ? "a promise from a tool that has not answered" : NULL;
}

static const Feature questions_feature = {
    .name = "tools",
    .is_safe = true,
    .state_size = sizeof(Questions),
    .close = close_questions,
    .prune = prune_questions,
    .can_fork = true,
    .find_obstacle = find_obstacle,
};

static bool ensure_vacancy(Questions *questions) {
    if (questions->vacancies.count != 0) return true;
    uint32_t place = (uint32_t)questions->places.count;
    return VEC_RESERVE(&questions->vacancies, (size_t)place + 1) && VEC_PUSH(&questions->places, NULL) &&
           VEC_PUSH(&questions->vacancies, place);
}

Value tenant_await_answer(Context *cx, size_t size, uint64_t *ticket) {
    Questions *questions;
    TRY(questions, (Questions *)feature_state(cx, &questions_feature));
    Value promise = value_from_promise(promise_new(cx, NULL));
    Question *question = ensure_vacancy(questions) ? MEM_NEW(Question) : NULL;
    if (!question) return throw_out_of_memory(cx);
    uint32_t place = questions->vacancies.items[--questions->vacancies.count];
    questions->places.items[place] = question;
    questions->count++;
    question->ticket = *ticket = (uint64_t)++questions->last_serial << 32 | place;
    question->charge = size + QUESTION_OVERHEAD;
    root_add(cx, &question->promise, promise);
    root_add(cx, &question->flow, flow_to_value(cx->flow));
    host_worker(cx)->loop.references++;
    gc_add_external(&cx->heap, question->charge);
    return promise;
}

static Question *find_question(const Context *cx, uint64_t ticket) {
    const Questions *questions = feature_state_if_open(cx, &questions_feature);
    uint32_t place = (uint32_t)ticket;
    Question *question = questions && place < questions->places.count ? questions->places.items[place] : NULL;
    return question && question->ticket == ticket ? question : NULL;
}

bool tenant_resume_question(Context *cx, uint64_t ticket) {
    const Question *question = find_question(cx, ticket);
    return question && flow_enter(cx, value_as_flow(question->flow.value));
}

bool tenant_answer(Context *cx, uint64_t ticket, Value answer) {
    bool is_rejection = FAILED(answer);
    if (is_rejection) CHECK_OR(false, error_catch(cx, &answer));
    /* Resolving looks for a `then`, which may run a script. */
    if (!tenant_resume_question(cx, ticket)) return true;
    Question *question = find_question(cx, ticket);
    Promise *promise = value_as_promise(question->promise.value);
    drop_question(cx, feature_state_if_open(cx, &questions_feature), question);
    return is_rejection ? promise_reject(cx, promise, answer) : promise_resolve(cx, promise, answer);
}

static Value call_tool(Context *cx, Args args) {
    const TenantClient *client = tenant_of(cx)->client;
    String *name = value_as_string(args_data(args, 0));
    Array *arguments;
    TRY(arguments, array_from_values(cx, args.values, args.count));
    Value promise = client->call_tool
                        ? client->call_tool(cx, name, arguments)
                        : throw_coded_error(cx, "ERR_ACCESS_DENIED", "The tool '%S' cannot be called here", name);
    return FAILED(promise) ? promise_reject_caught(cx, promise_new(cx, NULL)) : promise;
}

Value tenant_tool_new(Context *cx, String *name) {
    static const NativeSpec spec = {.call = call_tool, .name = ""};
    CHECK(string_flatten(cx, name));
    Object *tool = native_closure_new(cx, &spec, ARGS(value_from_string(name)));
    function_reify(cx, tool);
    object_put(cx, tool, KEY(name), value_from_string(name), ATTR_CONFIGURABLE);
    return value_from_object(tool);
}

Value tenant_throw_tool_error(Context *cx, Value description) {
    Value error;
    TRY(error, library_call(cx, "internal/node/tenant", "toolError", ARGS(description)));
    return throw_value(cx, error);
}
