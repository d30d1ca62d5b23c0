/* captured_output.c: a child's standard output and error on their way to its parent's streams. The writer is charged
 * for each piece until it has been delivered, and for its own output until the parent has also read it. */
#include "node/read_file.h"
#include "node/threads/internal.h"

/* ---- From the child ---- */

typedef struct Output {
    Mail mail;
    NodeWorker *writer, *captured; /* the first is retained, and so keeps the second */
    OutputStream stream;
    size_t size, charge;
    char bytes[];
} Output;

static void discard_output(Mail *mail) {
    Output *output = (Output *)mail;
    gc_remove_external(&output->writer->worker.cx.heap, output->charge);
    worker_release(&output->writer->worker);
    mem_free(output);
}

static bool deliver_output(Worker *worker, Mail *mail) {
    Context *cx = &worker->cx;
    Output *output = (Output *)mail;
    if (output->writer == output->captured) {
        output->writer->custody.unread_output[output->stream] += output->charge;
        output->charge = 0;
    }
    Value result =
        child_is_attached(output->captured) ? bytes_to_array_buffer(cx, output->bytes, output->size) : VALUE_UNDEFINED;
    if (value_is_object(result))
        result = library_call(
            cx, "internal/node/worker", "onOutput",
            ARGS(child_handle(output->captured)->values[HANDLE_OWNER], value_from_int(output->stream), result));
    discard_output(mail);
    return !FAILED(result);
}

bool threads_send_output(Context *cx, NodeWorker *captured, OutputStream stream, const char *bytes, size_t size) {
    Output *output = mem_alloc(sizeof *output + size);
    if (!output) return FAIL(false, throw_out_of_memory(cx));
    *output = (Output){{.deliver = deliver_output, .discard = discard_output},
                       (NodeWorker *)worker_retain(context_worker(cx)),
                       captured,
                       stream,
                       size,
                       sizeof *output + size};
    memcpy(output->bytes, bytes, size);
    gc_add_external(&cx->heap, output->charge);
    if (output->writer == captured) captured->capture.backlog[stream] += output->charge;
    worker_post(&captured->parent->worker, &output->mail);
    return true;
}

/* ---- For the parent ---- */

static void discard_drain(Mail *mail) { mem_free(mail); }

static bool deliver_drain(Worker *worker, Mail *mail) {
    discard_drain(mail);
    return !FAILED(library_call(&worker->cx, "internal/node/stdio", "onDrain", NO_ARGS));
}

static OutputStream args_stream(Args args) {
    return value_is_truthy(args_get(args, 1)) ? STREAM_STDERR : STREAM_STDOUT;
}

/* outputRead(handle, stream): all that has been delivered. */
Value worker_output_read(Context *cx, Args args) {
    NodeWorker *child = args_child(args);
    size_t *unread = &child->custody.unread_output[args_stream(args)];
    if (*unread == 0) return VALUE_UNDEFINED;
    gc_remove_external(&child->worker.cx.heap, *unread);
    child->capture.backlog[args_stream(args)] -= *unread;
    *unread = 0;
    if (!atomic_exchange(&child->capture.awaits_reader, false)) return VALUE_UNDEFINED;
    Mail *mail = MEM_NEW(Mail);
    if (!mail) return throw_out_of_memory(cx);
    *mail = (Mail){.deliver = deliver_drain, .discard = discard_drain};
    worker_post(&child->worker, mail);
    return VALUE_UNDEFINED;
}

/* capture(handle, stream) */
Value worker_capture(UNUSED Context *cx, Args args) {
    atomic_store(&args_child(args)->capture.is_on[args_stream(args)], true);
    return VALUE_UNDEFINED;
}
