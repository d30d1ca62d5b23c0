/* messages.c: structured clones that pass between the host and its workers. */
#include "api/api.h"

#include "base/memory.h"
#include "features/messaging/port.h"

struct mf_message {
    Mail mail;
    Clone *clone;
    bool has_transfers;
    atomic_bool was_read;
};

mf_message *message_from_clone(Context *cx, Clone *clone, bool has_transfers) {
    mf_message *message = MEM_NEW(mf_message);
    if (!message) {
        clone_release(clone);
        return FAIL(NULL, throw_out_of_memory(cx));
    }
    message->clone = clone;
    message->has_transfers = has_transfers;
    return message;
}

static mf_message *message_new(Context *cx, Value value, Value transfers) {
    Array *list;
    Clone *clone;
    CHECK_OR(NULL, messaging_read_transfers(cx, transfers, &list));
    TRY_OR(NULL, clone, clone_write(cx, value, list, &port_clone_host));
    return message_from_clone(cx, clone, list && list->length != 0);
}

mf_message *mf_message_new(mf_context *context, mf_value value) {
    API_BEGIN(NULL, value);
    return message_new(cx, value_of(value), VALUE_UNDEFINED);
}

mf_message *mf_message_new_transferring(mf_context *context, mf_value value, mf_value transfers) {
    API_BEGIN(NULL, value, transfers);
    return message_new(cx, value_of(value), value_of(transfers));
}

mf_value mf_channel_new(mf_context *context) {
    API_BEGIN(mf_failure());
    return public_value(message_channel_new(cx, NULL));
}

static Value message_read(Context *cx, mf_message *message, Array **ports) {
    if (message->has_transfers && atomic_exchange(&message->was_read, true))
        return throw_type_error(cx, "The host gave a message whose transfers have already been taken");
    return clone_read(cx, message->clone, ports);
}

mf_value mf_message_read(mf_context *context, mf_message *message) {
    API_BEGIN(mf_failure());
    return public_value(message ? message_read(cx, message, NULL)
                                : throw_type_error(cx, "The host gave NULL for a message"));
}

void mf_message_free(mf_message *message) {
    if (!message) return;
    clone_release(message->clone);
    mem_free(message);
}

static Value post_to_host(Context *cx, Args args) {
    if (args.count == 0)
        return throw_coded_type_error(cx, "ERR_MISSING_ARGS", "The \"message\" argument must be specified");
    const KeptOptions *options = &api_worker(cx)->options;
    if (!options->on_message) return throw_type_error(cx, "The host made this fork without the on_message option");
    mf_message *message;
    TRY(message, message_new(cx, args.values[0], args_get(args, 1)));
    options->on_message(message, options->data);
    return VALUE_UNDEFINED;
}

COMPUTE(make_null, VALUE_NULL)

static const PropertySpec globals[] = {
    ENUMERABLE_METHOD("postMessage", 1, post_to_host),
    COMPUTED_PROPERTY("onmessage", make_null, ATTR_ALL),
};

const Feature api_messages_feature = {
    .name = "messages to the host", .is_safe = true, .grants = GRANT_MESSAGING, GLOBALS(globals)};

/* In the first realm: the global object that gets the host's messages. */
static RealmSlot addressee;

void messages_direct_here(Context *cx) {
    Value global = value_from_object(current_realm(cx)->global);
    realm_enter(cx, worker_realm(context_worker(cx)));
    slot_set(cx, &addressee, global);
    realm_leave(cx);
}

static void discard_message(Mail *mail) { mf_message_free(CONTAINER_OF(mail, mf_message, mail)); }

static bool call_handler(Context *cx, Object *global, mf_message *message) {
    Array *ports = NULL;
    Value data = message_read(cx, message, &ports), handler;
    mf_message_free(message);
    CHECK_OR(false, data);
    TRY_OR(false, handler, object_get_named(cx, global, "onmessage"));
    if (!value_is_callable(handler)) return true;
    Object *event = object_new(cx);
    object_put_named(cx, event, "data", data);
    object_put(cx, event, key_from_ascii(cx, "ports"), value_from_array(ports ? ports : array_new(cx, 0)), ATTR_HIDDEN);
    return !FAILED(call_function(cx, handler, value_from_object(global), ARGS(value_from_object(event))));
}

static bool deliver_message(Worker *worker, Mail *mail) {
    Context *cx = &worker->cx;
    Value global = slot_get(cx, &addressee);
    if (value_is_undefined(global) || object_realm(value_as_object(global))->is_closed)
        return FAIL(true, discard_message(mail));
    realm_enter(cx, object_realm(value_as_object(global)));
    bool has_succeeded = call_handler(cx, value_as_object(global), CONTAINER_OF(mail, mf_message, mail));
    realm_leave(cx);
    return has_succeeded;
}

bool mf_worker_send(mf_worker *worker, mf_message *message) {
    if (!worker || !message) return FAIL(false, mf_message_free(message));
    message->mail = (Mail){.deliver = deliver_message, .discard = discard_message};
    return worker_post_to_carriers(worker, &message->mail);
}
