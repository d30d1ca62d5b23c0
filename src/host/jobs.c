/* jobs.c: the parts of an event loop that are the same for every host. */
#include "host/library.h"

static Value run_callback(Context *cx, Job *job) {
    if (!job->data[1].bits) return call_function(cx, job->data[0], VALUE_UNDEFINED, NO_ARGS);
    return call_function_list(cx, job->data[0], VALUE_UNDEFINED, value_as_array(job->data[1]));
}

Job *callback_job_new(Context *cx, Value callback, Array *arguments) {
    if (!value_is_callable(callback)) return FAIL(NULL, throw_invalid_type(cx, "callback", "function", callback));
    Job *job = job_new(cx, run_callback);
    job->data[0] = callback;
    if (arguments) job->data[1] = value_from_array(arguments);
    return job;
}

Value loop_queue_microtask(Context *cx, Args args) {
    Job *job;
    TRY(job, callback_job_new(cx, args_get(args, 0), NULL));
    job_enqueue(cx, job);
    return VALUE_UNDEFINED;
}

static Value throw_argument(Context *cx, Job *job) { return throw_value(cx, job->argument); }

Job *throwing_job_new(Context *cx, Value error) {
    Job *job = job_new(cx, throw_argument);
    job->argument = error;
    return job;
}
