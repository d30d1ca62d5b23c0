#include "json_rpc.h"

#include "api/api.h"
#include "node/sandbox/process/protocol.h"
#include "node/sandbox/process/values.h"
#include "vm/object/buffer.h"

static void set_text(mf_context *cx, mf_value object, const char *name, JsonText text) {
    if (text.bytes) mf_set(cx, object, name, mf_string_sized(cx, text.bytes, text.size));
}

/* Returns whether they are accepted. `*value` is what would go to a run as its input or as a tool's answer. */
static bool read_params(const Message *message, JsonText *value) {
    Problem problem;
    CreateParams create;
    RunParams run = {0};
    bool is_read = true;
    if (message->kind == MESSAGE_CREATE) {
        is_read = params_read_create(message->params, &create, &problem);
        sandbox_options_free(&create.options);
    }
    if (message->kind == MESSAGE_RUN) is_read = params_read_run(message->params, &run, &problem);
    *value = message->kind == MESSAGE_ANSWER ? message->params : run.input;
    return is_read;
}

mf_value read_rpc_line(mf_context *cx, const mf_call *call) {
    static const char *const kinds[] = {"create", "run", "session", "closeSession", "abort", "probe", "answer"};
    /* A block of just its size, so that reading past the end shows. */
    size_t size = view_byte_length(value_as_view(value_of(mf_argument(call, 0))));
    char *line = mem_alloc(MAX(size, 1));
    if (size != 0) memcpy(line, view_data(value_as_view(value_of(mf_argument(call, 0)))), size);

    Message message;
    Problem problem;
    JsonText input = {0};
    JsonBuffer quoted = {0};
    RpcCode code = message_read(line, size, &message, &problem);
    json_add_string(&quoted, line, size);
    mf_value result = mf_object(cx);
    mf_set(cx, result, "code", mf_number(code));
    mf_set(cx, result, "isRead", mf_boolean(code == 0 && read_params(&message, &input)));
    if (code == 0) mf_set(cx, result, "kind", mf_string(cx, kinds[message.kind]));
    set_text(cx, result, "id", message.id);
    set_text(cx, result, "input", input);
    set_text(cx, result, "quoted", (JsonText){quoted.bytes.items, quoted.bytes.count});
    VEC_FREE(&quoted.bytes);
    mem_free(line);
    return api_ready(context_of(cx)) ? result : mf_failure();
}

mf_value read_rpc_value(mf_context *cx, const mf_call *call) {
    JsonText text;
    text.bytes = mf_to_string(cx, mf_argument(call, 0), &text.size);
    return text.bytes ? public_value(wire_read(context_of(cx), text)) : mf_failure();
}

mf_value write_rpc_value(mf_context *cx, const mf_call *call) {
    JsonText text;
    return wire_write(context_of(cx), value_of(mf_argument(call, 0)), &text)
               ? mf_string_sized(cx, text.bytes, text.size)
               : mf_failure();
}
