/* runs.c: a run keeps its request's source and input as JSON, which its runner parses, so that the cost is its own.
 *
 * The id of a tool's call is "SERIAL-TICKET". The serial number names the run, and its low bits the run's bucket, which
 * its own id hashes to as well. */
#include "node/sandbox/process/runs.h"

#include "node/sandbox/process/outbox.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { BUCKET_COUNT = 4096 };

typedef struct Request {
    Run run;
    struct Request *next; /* in its bucket */
    uint64_t serial;
    void (*prepared)(bool is_ready); /* NULL unless it is making the sandbox ready */
    Worker *asker;                   /* retained: the runner, once that has called a tool. Under the table's lock. */
    JsonBuffer response;             /* begun as soon as there is a value, which saves copying that again */
    JsonText id, source, input;      /* follow it */
} Request;

static struct {
    Mutex lock; /* guards the rest; no other is taken under it */
    Cond emptied;
    Request *buckets[BUCKET_COUNT]; /* each holds a reference */
    size_t count, text_size;        /* the second: of their sources and inputs */
    uint64_t last_serial;
} table;

static uint32_t bucket_of(JsonText id) {
    return chars_hash(chars_latin1((const uint8_t *)id.bytes, (uint32_t)id.size)) % BUCKET_COUNT;
}

/* With the lock held. */
static Request *find_by_id(JsonText id) {
    Request *request = table.buckets[bucket_of(id)];
    while (request && (request->id.size != id.size || memcmp(request->id.bytes, id.bytes, id.size) != 0))
        request = request->next;
    return request;
}

static Request **find_link(uint64_t serial) {
    Request **link = &table.buckets[serial % BUCKET_COUNT];
    while (*link && (*link)->serial != serial) link = &(*link)->next;
    return link;
}

/* ---- The driver ---- */

static bool open_run(Context *cx, Run *run, String **source, Value *input) {
    Value text;
    TRY_OR(false, text, wire_read(cx, ((Request *)run)->source));
    *source = value_as_string(text);
    return !FAILED(*input = wire_read(cx, ((Request *)run)->input));
}

static void begin_result(Request *request) {
    rpc_begin(&request->response, request->id, "result");
    json_add(&request->response, "{");
}

static bool take_value(Context *cx, Run *run, Value value) {
    Request *request = (Request *)run;
    JsonText text;
    CHECK_OR(false, wire_write(cx, value, &text));
    /* The copy has to fit under the cap too. From the end of the run, the sandbox counts it instead. */
    if (!gc_try_add_scratch(&cx->heap, text.size)) return FAIL(false, throw_out_of_memory(cx));
    begin_result(request);
    json_add(&request->response, "\"value\":");
    json_add_bytes(&request->response, text.bytes, text.size);
    json_add(&request->response, ",");
    gc_remove_external(&cx->heap, text.size);
    run->value_size = text.size;
    return !request->response.has_failed || FAIL(false, throw_out_of_memory(cx));
}

static Value call_tool(Context *cx, Run *run, String *name, Array *arguments) {
    Request *request = (Request *)run;
    JsonText name_text, arguments_text;
    uint64_t ticket;
    Value promise;
    CHECK(wire_write(cx, value_from_string(name), &name_text));
    CHECK(wire_write(cx, value_from_array(arguments), &arguments_text));
    TRY(promise, tenant_await_answer(cx, arguments_text.size, &ticket));
    CHECK(context_poll(cx)); /* that may have put it over its cap */
    mutex_lock(&table.lock);
    if (!request->asker) request->asker = worker_retain(context_worker(cx));
    mutex_unlock(&table.lock);

    char id[64];
    JsonBuffer message = {0};
    size_t id_size = (size_t)snprintf(id, sizeof id, "\"%" PRIu64 "-%" PRIu64 "\"", request->serial, ticket);
    rpc_begin(&message, (JsonText){id, id_size}, "method");
    json_add(&message, "\"tool\",\"params\":{\"run\":");
    json_add_bytes(&message, request->id.bytes, request->id.size);
    json_add(&message, ",\"name\":");
    json_add_bytes(&message, name_text.bytes, name_text.size);
    json_add(&message, ",\"arguments\":");
    json_add_bytes(&message, arguments_text.bytes, arguments_text.size);
    json_add(&message, "}");
    return rpc_send(&message) ? promise : throw_out_of_memory(cx);
}

static void add_member(JsonBuffer *message, const char *start, ErrorText text) {
    json_add(message, start);
    json_add_string(message, text.bytes, text.size);
}

/* Up to the end of `data.code`. */
static void begin_failure(JsonBuffer *message, JsonText id, RunStatus status, ErrorText text) {
    rpc_begin_error(message, id, RPC_RUN_FAILED, text.bytes, text.size);
    json_add(message, ",\"data\":{\"code\":\"");
    json_add(message, run_failure_code(status));
    json_add(message, "\"");
}

void rpc_send_failure(JsonText id, RunStatus status, const char *text) {
    JsonBuffer message = {0};
    begin_failure(&message, id, status, (ErrorText){text, strlen(text)});
    json_add(&message, "}}");
    if (!rpc_send(&message)) rpc_send_error(id, RPC_INTERNAL_ERROR, "Out of memory");
}

/* In place of any value that was taken before the run failed. */
static void begin_error(Request *request) {
    const Run *run = &request->run;
    JsonBuffer *message = &request->response;
    VEC_FREE(&message->bytes);
    message->has_failed = false;
    begin_failure(message, request->id, run->status, run_error_part(run, ERROR_MESSAGE));
    add_member(message, ",\"name\":", run_error_part(run, ERROR_NAME));
    add_member(message, ",\"stack\":", run_error_part(run, ERROR_STACK));
    ErrorText code = run_error_part(run, ERROR_CODE);
    if (code.bytes) {
        json_add(message, ",\"errorCode\":");
        (run->has_numeric_code ? json_add_bytes : json_add_string)(message, code.bytes, code.size);
    }
    json_add(message, ",");
}

static void note_sent(void *run) {
    run_note_delivered(run);
    run_release(run);
}

static void send_outcome(Request *request) {
    Run *run = &request->run;
    JsonBuffer *message = &request->response;
    bool has_succeeded = run->status == RUN_SUCCEEDED;
    if (!has_succeeded) begin_error(request);
    if (has_succeeded && run->value_size == 0) begin_result(request);
    add_member(message, "\"output\":", (ErrorText){run->output.items, run->output.count});
    json_add(message, has_succeeded ? "}" : "}}");
    VEC_FREE(&run->output);
    if (rpc_send_then(message, note_sent, run_retain(run))) return;
    rpc_send_error(request->id, RPC_INTERNAL_ERROR, "Out of memory");
    note_sent(run);
}

static void finish_run(Run *run) {
    Request *request = (Request *)run;
    /* Its id is free again before the client can hear of that, and it is counted until the client can. */
    mutex_lock(&table.lock);
    *find_link(request->serial) = request->next;
    table.text_size -= request->source.size + request->input.size;
    mutex_unlock(&table.lock);
    send_outcome(request);
    if (request->prepared) request->prepared(run->status == RUN_SUCCEEDED);
    run_release(run);
    mutex_lock(&table.lock);
    if (--table.count == 0) cond_signal(&table.emptied);
    mutex_unlock(&table.lock);
}

static void destroy_run(Run *run) {
    Request *request = (Request *)run;
    if (request->asker) worker_release(request->asker);
    mem_free(request);
}

/* ---- Starting one ---- */

static JsonText copy_text(char **to, JsonText text) {
    if (!text.bytes) return text;
    text.bytes = memcpy(*to, text.bytes, text.size);
    *to += text.size;
    return text;
}

/* NULL if it has been refused. The table has its reference. */
static Request *add_request(Sandbox *sandbox, JsonText id, JsonText source, JsonText input) {
    static const RunDriver driver = {open_run, take_value, call_tool, finish_run, destroy_run};
    Request *request = mem_alloc(sizeof *request + id.size + source.size + input.size);
    if (!request) return FAIL(NULL, rpc_send_error(id, RPC_INTERNAL_ERROR, "Out of memory"));
    char *text = (char *)(request + 1);
    *request = (Request){.id = copy_text(&text, id)};
    request->source = copy_text(&text, source);
    request->input = copy_text(&text, input);
    run_init(&request->run, &driver, sandbox);
    mutex_lock(&table.lock);
    bool is_taken = find_by_id(id) != NULL;
    if (!is_taken) {
        request->serial = ++table.last_serial * BUCKET_COUNT + bucket_of(id);
        request->next = table.buckets[bucket_of(id)];
        table.buckets[bucket_of(id)] = request;
        table.count++;
        table.text_size += source.size + input.size;
    }
    mutex_unlock(&table.lock);
    if (!is_taken) return request;
    rpc_send_error(id, RPC_INVALID_REQUEST, "A request with this id is still under way");
    return FAIL(NULL, run_release(&request->run));
}

void rpc_runs_prepare(Sandbox *sandbox, JsonText id, JsonText setup, void (*done)(bool is_ready)) {
    Request *request = add_request(sandbox, id, setup, (JsonText){0});
    if (!request) {
        done(false);
        return;
    }
    request->prepared = done;
    sandbox_prepare(&request->run, setup.bytes != NULL);
}

void rpc_runs_start(Sandbox *sandbox, JsonText id, const RunParams *params, Runner *session) {
    mutex_lock(&table.lock);
    bool is_full = table.text_size + params->source.size + params->input.size > params->limits.total_memory;
    mutex_unlock(&table.lock);
    if (is_full) {
        rpc_send_failure(id, RUN_MEMORY, TOO_MANY_REQUESTS);
        return;
    }
    Request *request = add_request(sandbox, id, params->source, params->input);
    if (!request) return;
    request->run.limits = params->limits;
    sandbox_run(&request->run, session);
}

/* ---- While it is under way ---- */

void rpc_runs_abort(JsonText id) {
    mutex_lock(&table.lock);
    Request *request = find_by_id(id);
    Run *run = request && !request->prepared ? run_retain(&request->run) : NULL;
    mutex_unlock(&table.lock);
    if (!run) return;
    run_abort(run);
    run_release(run);
}

typedef struct Answer {
    Mail mail;
    uint64_t ticket;
    bool is_error;
    size_t size;
    char text[];
} Answer;

static void discard_answer(Mail *mail) { mem_free(mail); }

/* A JSON-RPC error has the message, and the tool's own name and code for it under `data`. */
static Value throw_answer(Context *cx, JsonText error) {
    const JsonText data = json_member(error, "data");
    const struct {
        const char *name;
        JsonText text;
    } parts[] = {{"message", json_member(error, "message")},
                 {"name", json_member(data, "name")},
                 {"code", json_member(data, "code")}};
    Object *description = object_new_with_prototype(cx, NULL);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        Value part;
        TRY(part, wire_read(cx, parts[i].text));
        object_put_named(cx, description, parts[i].name, part);
    }
    return tenant_throw_tool_error(cx, value_from_object(description));
}

static bool deliver_answer(Worker *worker, Mail *mail) {
    Context *cx = &worker->cx;
    const Answer *answer = (Answer *)mail;
    const JsonText text = {answer->text, answer->size};
    bool goes_on = !tenant_resume_question(cx, answer->ticket) ||
                   tenant_answer(cx, answer->ticket, answer->is_error ? throw_answer(cx, text) : wire_read(cx, text));
    discard_answer(mail);
    return goes_on;
}

void rpc_runs_answer(const Message *message) {
    char id[64], *dash;
    if (!json_read_string(message->id, id, sizeof id)) return;
    uint64_t serial = strtoull(id, &dash, 10);
    if (*dash != '-') return;
    mutex_lock(&table.lock);
    const Request *request = *find_link(serial);
    Worker *asker = request && request->asker ? worker_retain(request->asker) : NULL;
    mutex_unlock(&table.lock);
    if (!asker) return;
    Answer *answer = mem_alloc(sizeof *answer + message->params.size);
    if (answer) {
        *answer = (Answer){{.deliver = deliver_answer, .discard = discard_answer},
                           strtoull(dash + 1, NULL, 10),
                           message->is_error,
                           message->params.size};
        memcpy(answer->text, message->params.bytes, answer->size);
        worker_post(asker, &answer->mail);
    } else {
        asker->cx.is_out_of_memory = true;
        worker_terminate(asker);
    }
    worker_release(asker);
}

bool rpc_runs_await(uint64_t deadline) {
    mutex_lock(&table.lock);
    while (table.count != 0 && cond_wait_until(&table.emptied, &table.lock, deadline)) continue;
    bool is_empty = table.count == 0;
    mutex_unlock(&table.lock);
    return is_empty;
}
