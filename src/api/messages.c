/* messages.c: structured clones that pass between the host and its workers. */
#include "api/grants.h"

#include "base/memory.h"

struct mf_message {
    Mail mail;
    Clone *clone;
    bool has_transfers;
    atomic_bool was_read;
};

static mf_message *message_new(Context *cx, Value value, Array *transfers) {
    Clone *clone;
    TRY_OR(NULL, clone, clone_write(cx, value, transfers, api_host.clone));
    mf_message *message = MEM_NEW(mf_message);
    if (!message) {
        clone_release(clone);
        return FAIL(NULL, throw_out_of_memory(cx));
    }
    message->clone = clone;
    message->has_transfers = transfers && transfers->length != 0;
    return message;
}

mf_message *mf_message_new(mf_context *context, mf_value value) {
    API_BEGIN(NULL, value);
    return message_new(cx, value_of(value), NULL);
}

mf_value mf_message_read(mf_context *context, mf_message *message) {
    API_BEGIN(mf_failure());
    if (!message) return public_value(throw_type_error(cx, "The host gave NULL for a message"));
    if (message->has_transfers && atomic_exchange(&message->was_read, true))
        return public_value(throw_type_error(cx, "The host gave a message whose transfers have already been taken"));
    return public_value(clone_read(cx, message->clone, NULL));
}

void mf_message_free(mf_message *message) {
    if (!message) return;
    clone_release(message->clone);
    mem_free(message);
}

Value message_post(Context *cx, Args args) {
    if (args.count == 0)
        return throw_coded_type_error(cx, "ERR_MISSING_ARGS", "The \"message\" argument must be specified");
    Array *transfers;
    mf_message *message;
    CHECK(messaging_read_transfers(cx, args_get(args, 1), &transfers));
    TRY(message, message_new(cx, args.values[0], transfers));
    const mf_worker_options *options = &api_worker(cx)->options;
    options->on_message(message, options->data);
    return VALUE_UNDEFINED;
}

static void discard_message(Mail *mail) { mf_message_free(CONTAINER_OF(mail, mf_message, mail)); }

static bool deliver_message(Worker *worker, Mail *mail) {
    Context *cx = &worker->cx;
    if (!api_grants(cx) || !(api_grants(cx)->granted & MF_GRANT_MESSAGING)) {
        discard_message(mail);
        return true;
    }
    Value data = value_of(mf_message_read(public_context(cx), CONTAINER_OF(mail, mf_message, mail))), handler;
    discard_message(mail);
    CHECK_OR(false, data);
    Object *global = current_realm(cx)->global;
    TRY_OR(false, handler, object_get_named(cx, global, "onmessage"));
    if (!value_is_callable(handler)) return true;
    Object *event = object_new(cx);
    object_put_named(cx, event, "data", data);
    return !FAILED(call_function(cx, handler, value_from_object(global), ARGS(value_from_object(event))));
}

bool mf_worker_send(mf_worker *worker, mf_message *message) {
    if (!worker || !message) return FAIL(false, mf_message_free(message));
    message->mail = (Mail){.deliver = deliver_message, .discard = discard_message};
    return worker_post_to_carriers(worker, &message->mail);
}
