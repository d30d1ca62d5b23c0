/* async_generator.c: the queue of requests. https://tc39.es/ecma262/#sec-asyncgenerator-abstract-operations
 * A request is a Job that is never run: data[0] is its promise, `argument` its value and Cell.small its ResumeMode. */
#include "vm/exec/coroutine.h"

#include "vm/exec/error.h"
#include "vm/object/iterator.h"
#include "vm/realm/realm.h"

/* AsyncGeneratorCompleteStep, with `result` perhaps VALUE_EXCEPTION. */
static bool complete_request(Context *cx, Coroutine *generator, Value result, bool done) {
    Job *request = generator->requests;
    STORE(cx, generator, requests, request->next);
    if (!request->next) generator->last_request = NULL;
    Promise *promise = value_as_promise(request->data[0]);
    return FAILED(result) ? !FAILED(promise_reject_caught(cx, promise))
                          : promise_resolve(cx, promise, iterator_result_new(cx, result, done));
}

static bool drain(Context *cx, Coroutine *generator);

static Value finish_return(Context *cx, Job *job) {
    Coroutine *generator = (Coroutine *)value_as_object(job->data[0]);
    CHECK(complete_request(cx, generator, reaction_is_rejection(job) ? throw_value(cx, job->argument) : job->argument,
                           true));
    return result_from_success(drain(cx, generator));
}

/* AsyncGeneratorDrainQueue. */
static bool drain(Context *cx, Coroutine *generator) {
    generator->state = COROUTINE_DRAINING;
    while (generator->requests) {
        const Job *request = generator->requests;
        Value result = request->cell.small == RESUME_THROW ? throw_value(cx, request->argument) : VALUE_UNDEFINED;
        if (request->cell.small == RESUME_RETURN) {
            Job *reaction = job_new(cx, finish_return);
            reaction->data[0] = value_from_object(&generator->object);
            if (promise_await(cx, request->argument, reaction)) return true;
            result = VALUE_EXCEPTION;
        }
        CHECK_OR(false, complete_request(cx, generator, result, true));
        CHECK_OR(false, context_poll(cx));
    }
    generator->state = COROUTINE_DONE;
    return true;
}

static Value resume_for_request(Context *cx, Coroutine *generator) {
    return coroutine_resume(cx, generator, (ResumeMode)generator->requests->cell.small, generator->requests->argument);
}

bool async_generator_continue(Context *cx, Coroutine *generator, Value result) {
    while (generator->state == COROUTINE_YIELDED && !FAILED(result)) {
        generator->state = COROUTINE_RUNNING; /* a `then` getter may call back in, and must only queue */
        bool is_completed = complete_request(cx, generator, result, false);
        generator->state = COROUTINE_YIELDED;
        if (!is_completed || !generator->requests) return is_completed;
        result = resume_for_request(cx, generator);
    }
    if (generator->state == COROUTINE_AWAITING && !FAILED(result)) return true;
    coroutine_finish(generator);
    generator->state = COROUTINE_DRAINING;
    return complete_request(cx, generator, result, true) && drain(cx, generator);
}

Value async_generator_method(Context *cx, Args args) {
    Promise *promise = promise_new(cx, NULL);
    Coroutine *generator = (Coroutine *)args_this_kind(cx, args, KIND_ASYNC_GENERATOR);
    if (!generator) return promise_reject_caught(cx, promise);
    Job *request = job_new(cx, NULL);
    request->cell.small = (uint8_t)args_variant(args);
    request->data[0] = value_from_promise(promise);
    request->argument = args_get(args, 0);
    if (generator->last_request)
        STORE(cx, generator->last_request, next, request);
    else
        generator->requests = request;
    STORE(cx, generator, last_request, request);

    if (generator->state == COROUTINE_START && args_variant(args) != RESUME_NEXT) coroutine_finish(generator);
    if (generator->state == COROUTINE_DONE)
        CHECK(drain(cx, generator));
    else if (generator->state == COROUTINE_START || generator->state == COROUTINE_YIELDED)
        CHECK(async_generator_continue(cx, generator, resume_for_request(cx, generator)));
    return value_from_promise(promise);
}
