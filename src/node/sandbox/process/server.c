/* server.c: the first thread, which reads requests and hands them on.
 *
 * It is the only thread until `create` has said what to confine the process to, because confinement reaches only the
 * threads that come after it. Requests that arrive while the sandbox is being made ready are put by until it is. */
#include "node/sandbox/process/server.h"

#include "base/clock.h"
#include "features/crypto/crypto.h"
#include "node/sandbox/process/confine.h"
#include "node/sandbox/process/outbox.h"
#include "node/sandbox/process/runs.h"

#ifndef MAYFLY_WITHOUT_HTTP_CLIENT
#include "features/http_client/libcurl.h"
#endif

#include <errno.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define LONGEST_LINE (256 * MIB)
/* With this much unsent, it reads no more requests until the client has caught up. */
#define LARGEST_BACKLOG (64 * MIB)
enum { EXIT_CANNOT_CONFINE = 78 };

typedef enum { SERVER_NEW, SERVER_PREPARING, SERVER_READY, SERVER_FAILED } ServerState;

typedef struct Session {
    double number;
    Runner *runner;
} Session;

static struct {
    bool allows_unconfined, has_landlock, has_filter;
    ServerState state;
    Sandbox *sandbox;
    RunLimits limits;
    VEC(Session) sessions; /* in the order of their numbers */
    double last_session;
    JsonBuffer put_by; /* whole lines */
    int prepared;      /* an eventfd, which is given the next state */
} server;

/* ---- create ---- */

/* Whatever would be read from a file that is about to go out of reach. */
static void load_ahead(UNUSED const SandboxOptions *options) {
    crypto_load_ahead();
#ifndef MAYFLY_WITHOUT_HTTP_CLIENT
    if (network_is_granted(&options->network)) libcurl_load();
#endif
}

/* Each is worth having without the other. */
static bool confine(const SandboxOptions *options, Problem *problem) {
    server.has_landlock = landlock_confine(options, problem);
    server.has_filter = syscall_filter_confine(options, problem);
    return (server.has_landlock && server.has_filter) || server.allows_unconfined;
}

static void note_prepared(bool is_ready) { eventfd_write(server.prepared, is_ready ? SERVER_READY : SERVER_FAILED); }

/* Takes over the options. There is no second attempt from here on. */
static bool open_sandbox(SandboxOptions *options, Problem *problem) {
    server.state = SERVER_FAILED;
    server.limits = options->limits;
    load_ahead(options);
    if (!confine(options, problem)) return false;
    bool is_open = (server.prepared = eventfd(0, EFD_CLOEXEC)) >= 0 && rpc_outbox_start() &&
                   (server.sandbox = sandbox_new(options, NULL));
    return is_open || problem_set(problem, "The system has refused memory, a thread or a descriptor");
}

/* Returns 0 or the code of the error. */
static RpcCode create(JsonText text, CreateParams *params, Problem *problem) {
    if (!params_read_create(text, params, problem)) return RPC_INVALID_PARAMS;
    PackageSearch search = sandbox_options_find_packages(&params->options, params->folder, problem);
    if (search == PACKAGES_UNUSABLE) return RPC_NOT_FOUND;
    return search == PACKAGES_FOUND && open_sandbox(&params->options, problem) ? 0 : RPC_INTERNAL_ERROR;
}

static void serve_create(const Message *message) {
    CreateParams params;
    Problem problem;
    RpcCode code = create(message->params, &params, &problem);
    sandbox_options_free(&params.options);
    if (code) {
        rpc_send_error(message->id, code, problem.text);
        return;
    }
    server.state = SERVER_PREPARING;
    rpc_runs_prepare(server.sandbox, message->id, params.setup, note_prepared);
}

/* ---- Runs and sessions ---- */

static Session *find_session(JsonText text) {
    double number = json_read_number(text);
    for (size_t low = 0, high = server.sessions.count; low < high;) {
        Session *middle = &server.sessions.items[(low + high) / 2];
        if (middle->number == number) return middle;
        if (middle->number < number)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    }
    return NULL;
}

static void serve_run(const Message *message) {
    RunParams params = {.limits = server.limits};
    Problem problem;
    const Session *session = NULL;
    if (!params_read_run(message->params, &params, &problem))
        rpc_send_error(message->id, RPC_INVALID_PARAMS, problem.text);
    else if (params.session.bytes && !(session = find_session(params.session)))
        rpc_send_error(message->id, RPC_WRONG_STATE, "There is no such session, or it has been closed");
    else
        rpc_runs_start(server.sandbox, message->id, &params, session ? session->runner : NULL);
}

static void serve_session(const Message *message) {
    char result[64];
    RunStatus status = RUN_MEMORY;
    Problem problem = {"Out of memory"};
    Runner *runner = VEC_RESERVE(&server.sessions, 1) ? sandbox_session_new(server.sandbox, &status, &problem) : NULL;
    if (!runner) {
        rpc_send_failure(message->id, status, problem.text);
        return;
    }
    server.sessions.items[server.sessions.count++] = (Session){++server.last_session, runner};
    snprintf(result, sizeof result, "{\"session\":%.0f}", server.last_session);
    rpc_send_result(message->id, result);
}

static void serve_close_session(const Message *message) {
    Session *session = find_session(json_member(message->params, "session"));
    if (!session) {
        rpc_send_error(message->id, RPC_WRONG_STATE, "There is no such session, or it has been closed");
        return;
    }
    sandbox_session_close(session->runner);
    sandbox_session_release(session->runner);
    const Session *last = &server.sessions.items[--server.sessions.count];
    memmove(session, session + 1, (size_t)(last - session) * sizeof *session);
    rpc_send_result(message->id, "{}");
}

static void serve_probe(const Message *message) {
    confinement_probe(message, server.has_landlock && server.has_filter);
}

static void serve_abort(const Message *message) {
    JsonText id = json_member(message->params, "run");
    if (!id.bytes || id.size > LONGEST_ID) {
        rpc_send_error(message->id, RPC_INVALID_PARAMS, "run must be the id of a request");
        return;
    }
    rpc_runs_abort(id);
    rpc_send_result(message->id, "{}");
}

/* ---- Lines ---- */

static const char *wrong_state(MessageKind kind) {
    if (server.state == SERVER_FAILED) return "The sandbox could not be created; start another process";
    if (kind == MESSAGE_CREATE) return server.state == SERVER_NEW ? NULL : "A process has only one sandbox";
    return server.state == SERVER_NEW ? "Call create first" : NULL;
}

static void put_by(const Message *message, const char *line, size_t size) {
    bool is_full = server.put_by.bytes.count + size > server.limits.total_memory;
    if (is_full || !VEC_RESERVE(&server.put_by.bytes, size + 1)) {
        rpc_send_error(message->id, RPC_INTERNAL_ERROR, is_full ? TOO_MANY_REQUESTS : "Out of memory");
        return;
    }
    json_add_bytes(&server.put_by, line, size);
    json_add(&server.put_by, "\n");
}

static void refuse_long_line(void) {
    rpc_send_error((JsonText){"null", strlen("null")}, RPC_INVALID_REQUEST, "A line may have at most 256 MiB");
}

static void serve_line(const char *line, size_t size) {
    static void (*const methods[])(const Message *) = {
        [MESSAGE_CREATE] = serve_create,   [MESSAGE_RUN] = serve_run,
        [MESSAGE_SESSION] = serve_session, [MESSAGE_CLOSE_SESSION] = serve_close_session,
        [MESSAGE_ABORT] = serve_abort,     [MESSAGE_PROBE] = serve_probe};
    Message message;
    Problem problem;
    if (size == 0 || (size == 1 && *line == '\r')) return;
    if (size > LONGEST_LINE) {
        refuse_long_line();
        return;
    }
    RpcCode code = message_read(line, size, &message, &problem);
    if (code) {
        rpc_send_error(message.id, code, problem.text);
    } else if (message.kind == MESSAGE_ANSWER) {
        rpc_runs_answer(&message);
    } else if (server.state == SERVER_PREPARING) {
        put_by(&message, line, size);
    } else if (wrong_state(message.kind)) {
        rpc_send_error(message.id, RPC_WRONG_STATE, wrong_state(message.kind));
    } else if (message.id.bytes || message.kind == MESSAGE_ABORT || message.kind == MESSAGE_CLOSE_SESSION) {
        methods[message.kind](&message); /* the others are of no use without their responses */
    }
}

/* Serves the whole lines, and keeps the rest. The first `searched` bytes have no line feed. */
static void serve_lines(JsonBuffer *buffer, size_t searched) {
    char *bytes = buffer->bytes.items;
    size_t start = 0, count = buffer->bytes.count;
    for (const char *feed; searched < count && (feed = memchr(bytes + searched, '\n', count - searched));) {
        serve_line(bytes + start, (size_t)(feed - bytes) - start);
        start = searched = (size_t)(feed - bytes) + 1;
    }
    if (start != 0) memmove(bytes, bytes + start, count - start);
    buffer->bytes.count -= start;
}

/* Waits for the sandbox to be ready, or for `fd` to have one of the `events`. */
static void await_prepared(int fd, short events) {
    struct pollfd watched[] = {{.fd = server.prepared, .events = POLLIN}, {.fd = fd, .events = events}};
    while (poll(watched, COUNT_OF(watched), -1) < 0) continue;
    eventfd_t state;
    if (!watched[0].revents || eventfd_read(server.prepared, &state) != 0) return;
    server.state = (ServerState)state;
    serve_lines(&server.put_by, 0);
    VEC_FREE(&server.put_by.bytes);
}

/* Returns 0 at the end of the input. */
static size_t read_input(char *bytes, size_t size) {
    for (;;) {
        if (server.state == SERVER_PREPARING) await_prepared(STDIN_FILENO, POLLIN);
        ssize_t count = read(STDIN_FILENO, bytes, size);
        if (count >= 0 || (errno != EINTR && errno != EAGAIN)) return (size_t)MAX(count, 0);
        if (server.state != SERVER_PREPARING) poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1);
    }
}

static void serve_input(void) {
    static char chunk[64 * KIB];
    JsonBuffer input = {0};
    bool is_skipping = false; /* the rest of a line that has been refused */
    for (size_t size; (size = read_input(chunk, sizeof chunk)) != 0; rpc_outbox_await(LARGEST_BACKLOG)) {
        const char *start = is_skipping ? memchr(chunk, '\n', size) : chunk;
        if (!start) continue;
        size_t searched = input.bytes.count;
        json_add_bytes(&input, start, size - (size_t)(start - chunk));
        /* Any number of requests would be lost with that piece. */
        if (input.has_failed) rpc_give_up();
        serve_lines(&input, searched);
        is_skipping = input.bytes.count > LONGEST_LINE;
        if (is_skipping) refuse_long_line();
        if (is_skipping || (input.bytes.count == 0 && input.bytes.capacity > MIB)) VEC_FREE(&input.bytes);
    }
    serve_line(input.bytes.items, input.bytes.count);
    VEC_FREE(&input.bytes);
}

/* What has been asked for is finished, for as long as anybody is left to hear of it. */
static void wind_up(void) {
    const uint64_t look_interval = 100 * NS_PER_MS;
    if (server.state == SERVER_PREPARING) await_prepared(STDOUT_FILENO, 0);
    while (!rpc_runs_await(clock_monotonic() + look_interval) && !rpc_outbox_is_broken()) continue;
    rpc_outbox_await(0);
    if (!server.sandbox) return;
    sandbox_close(server.sandbox);
    while (node_process.options.waits_for_teardown && atomic_load(&node_process.live_workers) != 0) sched_yield();
}

int sandbox_main(const NodeOptions *options, bool allows_unconfined) {
    Problem problem;
    server.allows_unconfined = allows_unconfined;
    /* Confinement does not reach a descriptor that is open already. */
    closefrom(STDERR_FILENO + 1);
    if (!landlock_check(&problem) || !syscall_filter_check(&problem)) {
        fprintf(stderr, "mayfly sandbox: this system cannot confine the process: %s.\n%s\n", problem.text,
                allows_unconfined ? "Going on, as --allow-unconfined says."
                                  : "To rely on the engine alone, pass --allow-unconfined.");
        if (!allows_unconfined) return EXIT_CANNOT_CONFINE;
    }
    if (!node_process_init(options)) return 1;
    serve_input();
    wind_up();
    /* Handlers for exit(), such as a leak checker's, may need what the process has given up. */
    if (server.has_landlock || server.has_filter) _exit(0);
    return 0;
}
