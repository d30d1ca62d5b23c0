/* result.c: outcomes as plain C data, and their delivery. */
#include "api/api.h"

#include "base/memory.h"
#include "features/messaging/port.h"
#include "vm/object/buffer.h"
#include "vm/worker/timeout.h"

#include <math.h>
#include <sys/eventfd.h>

static const char no_memory[] = "The system has no memory to give";

const char *mf_status_name(mf_status status) {
    static const char *const names[] = {"ok",         "threw",  "stalled",         "out of memory",  "out of CPU",
                                        "terminated", "misuse", "call out of CPU", "call timed out", "call cancelled"};
    return (size_t)status < COUNT_OF(names) ? names[status] : "unknown";
}

mf_status mf_result_status(const mf_result *result) { return result ? result->status : MF_OUT_OF_MEMORY; }
const char *mf_result_text(const mf_result *result) { return result ? result->text : no_memory; }
size_t mf_result_size(const mf_result *result) { return result ? result->size : strlen(no_memory); }
double mf_result_number(const mf_result *result) { return result ? result->number : NAN; }
const char *mf_result_error_name(const mf_result *result) { return result ? result->error_name : ""; }
const char *mf_result_error_message(const mf_result *result) { return result ? result->error_message : ""; }
const char *mf_result_error_stack(const mf_result *result) { return result ? result->error_stack : ""; }
void *mf_result_data(const mf_result *result) { return result ? result->data : NULL; }

mf_message *mf_result_take_message(mf_result *result) {
    mf_message *message = result ? result->message : NULL;
    if (message) result->message = NULL;
    return message;
}

void mf_result_free(mf_result *result) {
    if (!result) return;
    mf_message_free(result->message);
    mf_code_free(result->code);
    mem_free(result->strings);
    mem_free(result);
}

mf_result *result_new(mf_runtime *runtime, size_t extra) {
    mf_result *result = mem_alloc(sizeof *result + extra);
    if (!result) return NULL;
    *result = (mf_result){.runtime = runtime};
    list_init(&result->link);
    list_init(&result->ticket.link);
    result_set_status(result, MF_OK, "");
    return result;
}

void result_set_status(mf_result *result, mf_status status, const char *text) {
    result->status = status;
    result->number = NAN;
    result->text = text;
    result->size = strlen(text);
    result->error_name = result->error_message = result->error_stack = "";
}

enum { PART_COUNT = 4 };

/* The parts are the text, and an error's name, message and stack. Only the first may hold a NUL. */
static bool store_strings(mf_result *result, const char *const parts[PART_COUNT], size_t text_size) {
    const char **fields[PART_COUNT] = {&result->text, &result->error_name, &result->error_message,
                                       &result->error_stack};
    size_t sizes[PART_COUNT], total = 0;
    for (int i = 0; i < PART_COUNT; i++) total += sizes[i] = 1 + (i == 0 ? text_size : strlen(parts[i]));
    char *next = mem_alloc(total);
    if (!next) return false;
    mem_free(result->strings);
    result->strings = next;
    result->size = text_size;
    for (int i = 0; i < PART_COUNT; next += sizes[i++]) *fields[i] = memcpy(next, parts[i], sizes[i]);
    return true;
}

static String *text_of(Context *cx, Value value) {
    String *text = FAILED(value) || value_is_symbol(value) ? NULL : value_to_string(cx, value);
    Value ignored;
    if (!api_ready(cx)) CHECK_OR(NULL, error_catch(cx, &ignored));
    if (text) return string_flatten(cx, text);
    StringBuilder builder = {.cx = cx};
    if (!FAILED(value)) builder_format(&builder, "%V", value);
    return builder_finish(&builder);
}

/* Text for any value, or for its property `key`: one that cannot be converted is described instead. The host may not
 * even want it, so the worker is not ended for a text that does not fit its cap. */
static String *describe(Context *cx, Value value, PropertyKey key) {
    if (value_is_number(value)) return value_to_string(cx, value);
    TimeoutScope scope;
    timeout_begin_at_cap(cx, &scope);
    String *text = text_of(cx, key_is_none(key) ? value : value_get(cx, value, key));
    if (text && !context_poll(cx)) text = NULL;
    return timeout_end(cx, &scope) ? string_from_ascii(cx, "[The text of this value does not fit the memory cap]")
                                   : text;
}

enum { TEXT_PIECE = 256 * KIB };

/* Converts to UTF-8 in pieces, or with no `out` only measures. */
static bool write_text(Context *cx, const String *text, char *out, size_t *size) {
    Chars rest = string_chars(text);
    for (*size = 0; rest.length != 0;) {
        uint32_t length = MIN(rest.length, (uint32_t)TEXT_PIECE);
        if (length < rest.length && is_lead_surrogate(chars_at(rest, length - 1))) length--;
        Chars piece = chars_slice(rest, 0, length);
        *size += out ? chars_to_utf8(piece, out + *size, 3 * (size_t)length, NULL) : chars_utf8_size(piece);
        rest = chars_slice(rest, length, rest.length);
        if (rest.length != 0) CHECK_OR(false, context_poll(cx));
    }
    return true;
}

/* The result is the host's, so the bytes go straight there, and are not charged. A part may be NULL. */
static bool store_texts(Context *cx, mf_result *result, String *const parts[PART_COUNT]) {
    const char **fields[PART_COUNT] = {&result->text, &result->error_name, &result->error_message,
                                       &result->error_stack};
    size_t sizes[PART_COUNT] = {0}, total = PART_COUNT;
    for (int i = 0; i < PART_COUNT && parts[i]; total += sizes[i++])
        CHECK_OR(false, write_text(cx, parts[i], NULL, &sizes[i]));
    char *strings = mem_alloc(total), *next = strings;
    if (!strings) return FAIL(false, throw_out_of_memory(cx));
    for (int i = 0; i < PART_COUNT && parts[i]; next += sizes[i++] + 1) {
        if (!write_text(cx, parts[i], next, &sizes[i])) return FAIL(false, mem_free(strings));
    }
    mem_free(result->strings);
    result->strings = next = strings;
    result->size = sizes[0];
    for (int i = 0; i < PART_COUNT; next += sizes[i++] + 1) {
        *fields[i] = next;
        next[sizes[i]] = '\0';
    }
    return true;
}

static bool store_description(Context *cx, mf_result *result, Value value, bool has_thrown) {
    String *parts[PART_COUNT] = {0};
    const PropertyKey keys[PART_COUNT] = {KEY_NONE, KEY(name), KEY(message), KEY(stack)};
    int count = has_thrown && value_is_kind(value, KIND_ERROR) ? PART_COUNT : 1;
    for (int i = 0; i < count; i++) TRY_OR(false, parts[i], describe(cx, value, keys[i]));
    return store_texts(cx, result, parts);
}

/* No script runs while it polls, so the bytes stay where they are. */
static bool store_bytes(Context *cx, mf_result *result, Value value) {
    size_t size =
        value_is_view(value) ? view_byte_length(value_as_view(value)) : array_buffer_length(value_as_buffer(value));
    const uint8_t *bytes = size == 0              ? NULL
                           : value_is_view(value) ? view_data(value_as_view(value))
                                                  : value_as_buffer(value)->data;
    char *copy = mem_alloc(size + 1);
    if (!copy) return FAIL(false, throw_out_of_memory(cx));
    for (size_t done = 0; done < size; done += TEXT_PIECE) {
        memcpy(copy + done, bytes + done, MIN(size - done, (size_t)TEXT_PIECE));
        if (!context_poll(cx)) return FAIL(false, mem_free(copy));
    }
    copy[size] = '\0';
    result->text = result->strings = copy;
    result->size = size;
    return true;
}

static bool store_json(Context *cx, mf_result *result, Value value) {
    TRY_OR(false, value, value_of(mf_json_stringify(public_context(cx), public_value(value))));
    String *text = value_is_string(value) ? string_flatten(cx, value_as_string(value)) : ATOM(empty);
    return text && store_texts(cx, result, (String *[PART_COUNT]){text});
}

static bool store_in_form(Context *cx, mf_result *result, Value value) {
    if (result->form == MF_AS_BYTES)
        return value_is_view(value) || value_is_buffer(value) ? store_bytes(cx, result, value)
                                                              : store_json(cx, result, value);
    Clone *clone = clone_write(cx, value, NULL, &port_clone_host);
    return clone && (result->message = message_from_clone(cx, clone, false));
}

/* What cannot take the form that was asked for is still described. */
static bool store_thrown(Context *cx, mf_result *result, Value error) {
    bool wants_form =
        result->form == MF_AS_MESSAGE || (result->form == MF_AS_BYTES && !value_is_kind(error, KIND_ERROR));
    if (wants_form && store_in_form(cx, result, error) && result->form == MF_AS_BYTES) return true;
    Value ignored;
    if (!api_ready(cx)) CHECK_OR(false, error_catch(cx, &ignored));
    return store_description(cx, result, error, true);
}

bool result_capture(Context *cx, mf_result *result, Value value) {
    if (!FAILED(value) &&
        (result->form == MF_AS_TEXT ? store_description(cx, result, value, false) : store_in_form(cx, result, value))) {
        result->number = value_is_number(value) ? value_as_number(value) : NAN;
        return true;
    }
    if (error_catch_termination(cx)) throw_error(cx, INTRINSIC_ERROR_PROTOTYPE, "A debugger has terminated the script");
    CHECK_OR(false, error_catch(cx, &value));
    CHECK_OR(false, store_thrown(cx, result, value));
    result->status = MF_THREW;
    return true;
}

void result_set_stopped(mf_result *result, mf_status status, const char *text, const char *stack) {
    mf_message_free(mf_result_take_message(result));
    result_set_status(result, status, text);
    if (stack) store_strings(result, (const char *const[]){text, "", "", stack}, strlen(text));
}

void result_set_ended(mf_result *result, const Worker *worker) {
    const HostWorker *host = (const HostWorker *)worker;
    mf_status status = MF_OUT_OF_MEMORY;
    const char *text = no_memory;
    switch (host_ending(host)) {
    case ENDING_EXIT:
    case ENDING_TERMINATED: result_set_stopped(result, MF_TERMINATED, "The worker has ended", NULL); return;
    case ENDING_OUT_OF_CPU:
        status = MF_OUT_OF_CPU;
        text = "The worker has spent its CPU budget";
        break;
    case ENDING_OVER_CAP: text = "The worker has gone over its memory cap"; break;
    case ENDING_NO_STACK: text = stack_failure_text(worker->task.stack_failure); break;
    case ENDING_MEMORY_REFUSED: break;
    }
    result_set_stopped(result, status, text, host->last_stack);
}

mf_result *result_copy(const mf_result *result) {
    mf_result *copy = result_new(result->runtime, 0);
    if (!copy) return NULL;
    copy->data = result->data;
    result_set_status(copy, result->status, result->strings ? "" : result->text);
    if (result->strings)
        store_strings(
            copy, (const char *const[]){result->text, result->error_name, result->error_message, result->error_stack},
            result->size);
    return copy;
}

void result_complete(mf_result *result) {
    if (result->done) {
        result->done(result);
        return;
    }
    mf_runtime *runtime = result->runtime;
    mutex_lock(&runtime->lock);
    result->is_complete = true;
    if (result->is_awaited) {
        cond_broadcast(&runtime->changed);
    } else {
        if (runtime->fd >= 0 && list_is_empty(&runtime->results)) eventfd_write(runtime->fd, 1);
        list_push_back(&runtime->results, &result->link);
    }
    mutex_unlock(&runtime->lock);
}

void result_wait(const mf_result *result) {
    mf_runtime *runtime = result->runtime;
    mutex_lock(&runtime->lock);
    while (!result->is_complete) cond_wait(&runtime->changed, &runtime->lock);
    mutex_unlock(&runtime->lock);
}
