/* direct_messages.c: the mail behind postMessageToThread(), which reaches any worker by its id. */
#include "features/messaging/port.h"
#include "node/threads/internal.h"

typedef struct DirectMessage {
    Mail mail;
    Clone *clone;
} DirectMessage;

static void discard_direct(Mail *mail) {
    clone_release(((DirectMessage *)mail)->clone);
    mem_free(mail);
}

static bool deliver_direct(Worker *worker, Mail *mail) {
    Value envelope = clone_read(&worker->cx, ((DirectMessage *)mail)->clone, NULL);
    discard_direct(mail);
    return !FAILED(envelope) &&
           !FAILED(library_call(&worker->cx, "internal/node/messaging", "onDirectMessage", ARGS(envelope)));
}

/* sendDirect(threadId, envelope, transfers). The envelope is dropped if there is no such worker. */
Value worker_send_direct(Context *cx, Args args) {
    int32_t id;
    Clone *clone;
    CHECK(host_check_access(cx, "postMessageToThread"));
    CHECK(value_to_int32(cx, args_get(args, 0), &id));
    TRY(clone, messaging_write(cx, args_get(args, 1), args_get(args, 2)));
    DirectMessage *message = mem_alloc(sizeof *message);
    if (!message) {
        clone_release(clone);
        return throw_out_of_memory(cx);
    }
    *message = (DirectMessage){{.deliver = deliver_direct, .discard = discard_direct}, clone};
    NodeWorker *target = thread_ids_find((uint32_t)id);
    if (!target) return FAIL(VALUE_UNDEFINED, discard_direct(&message->mail));
    worker_post(&target->worker, &message->mail);
    worker_release(&target->worker);
    return VALUE_UNDEFINED;
}
