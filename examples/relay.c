/* Passes one worker's messages on to another, which prints them. */
#include <mayfly.h>

static void forward(mf_message *message, void *receiver) { mf_worker_send(receiver, message); }

static void drop(mf_message *message, void *unused) {
    (void)unused;
    mf_message_free(message);
}

static mf_value grant(mf_context *cx, void *unused) {
    (void)unused;
    return mf_boolean(mf_grant(cx, MF_GRANT_SANDBOX));
}

static bool run(mf_worker *worker, const char *script) {
    mf_result_free(mf_worker_run(worker, grant, NULL));
    mf_result *result = mf_worker_eval(worker, script, "relay.js");
    bool is_ok = mf_result_status(result) == MF_OK;
    mf_result_free(result);
    return is_ok;
}

int main(void) {
    mf_runtime *runtime = mf_runtime_new(NULL);
    mf_worker *receiver = mf_worker_new(runtime, &(mf_worker_options){MF_SIZED(mf_worker_options), .on_message = drop});
    mf_worker_options options = {MF_SIZED(mf_worker_options), .data = receiver, .on_message = forward};
    mf_worker *sender = mf_worker_new(runtime, &options);
    bool is_ok = run(receiver, "onmessage = ({ data }) => console.log(data); 0") &&
                 run(sender, "postMessage(new Map([['answer', 42]]))") &&
                 run(receiver, "0"); /* queued behind the message */
    mf_worker_free(sender);
    mf_worker_free(receiver);
    mf_runtime_free(runtime);
    return !is_ok;
}
