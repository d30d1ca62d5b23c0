/* A host with a server of its own, which hands each request to a tenant and streams the response.
 * Usage: edge-host FILE [PORT], where FILE is one module: export default { fetch(request, env, ctx) {...} }
 *
 * The server is a toy, which takes one connection at a time. So its callbacks may block, and that is its
 * back-pressure. One with an event loop would use mf_worker_submit(), and return promises from mf_promise_new(). */
#include <arpa/inet.h>
#include <mayfly.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { MAX_HEADERS = 64, MAX_LINE = 2048, MAX_SOURCE = 1 << 20 };

typedef struct Client {
    int fd;
    FILE *input;
    char method[16], url[MAX_LINE + 32], lines[MAX_HEADERS][MAX_LINE];
    const char *headers[2 * MAX_HEADERS + 1];
    size_t unread; /* of the body */
    bool has_response;
} Client;

static mf_handle *app;

/* ---- The tenant ---- */

static mf_value load_module(mf_context *cx, const char *name, void *source) {
    return strcmp(name, "app") == 0 ? mf_string(cx, source) : mf_throw_error(cx, MF_ERROR, "No module %s", name);
}

static mf_value keep_app(mf_context *cx, const mf_call *call) {
    app = mf_handle_new(cx, mf_get(cx, mf_argument(call, 0), "default"));
    return app ? mf_undefined() : mf_failure();
}

static mf_value load(mf_context *cx, void *unused) {
    (void)unused;
    mf_grant(cx, MF_GRANT_WEB | MF_GRANT_TIMERS | MF_GRANT_CONSOLE);
    mf_value then = mf_function(cx, "keepApp", 1, keep_app, NULL);
    return mf_call_method(cx, mf_import(cx, "app"), "then", 1, &then);
}

/* ---- One request ---- */

static bool put(const Client *client, const void *bytes, size_t size) {
    return send(client->fd, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}
static bool put_text(const Client *client, const char *text) { return put(client, text, strlen(text)); }

static mf_value read_body(mf_context *cx, void *data) {
    Client *client = data;
    char piece[8192];
    if (client->unread == 0) return mf_null();
    size_t size = fread(piece, 1, client->unread < sizeof piece ? client->unread : sizeof piece, client->input);
    client->unread -= size;
    return size != 0 ? mf_bytes(cx, piece, size) : mf_throw_error(cx, MF_ERROR, "The client has gone");
}

static bool send_head(mf_context *cx, int status, const char *reason, const char *const *headers, void *data) {
    (void)cx;
    Client *client = data;
    char line[64];
    snprintf(line, sizeof line, "HTTP/1.0 %d ", status);
    client->has_response = true;
    bool is_sent = put_text(client, line) && put_text(client, reason);
    for (; is_sent && *headers; headers += 2)
        is_sent = put_text(client, "\r\n") && put_text(client, headers[0]) && put_text(client, ": ") &&
                  put_text(client, headers[1]);
    return is_sent && put_text(client, "\r\n\r\n");
}

static mf_value send_piece(mf_context *cx, const void *bytes, size_t size, void *data) {
    const Client *client = data;
    if (size == 0) shutdown(client->fd, SHUT_WR); /* the client need not wait for ctx.waitUntil() */
    return size == 0 || put(client, bytes, size) ? mf_undefined() : mf_throw_error(cx, MF_ERROR, "The client has gone");
}

/* After a failure, the app may still be at work when the result has come. So the client is freed only from here. */
static void close_client(void *data) {
    Client *client = data;
    if (!client->has_response) put_text(client, "HTTP/1.0 500 Internal Server Error\r\n\r\n");
    fclose(client->input);
    free(client);
}

static mf_value answer(mf_context *cx, void *data) {
    Client *client = data;
    mf_http http = {MF_SIZED(mf_http), .method = client->method, .url = client->url, .headers = client->headers};
    http.data = client;
    http.read_body = client->unread != 0 ? read_body : NULL;
    http.on_head = send_head;
    http.on_body = send_piece;
    http.on_close = close_client;
    return mf_http_serve(cx, mf_handle_get(cx, app), mf_object(cx), &http);
}

static bool read_head(Client *client) {
    char first[MAX_LINE], path[MAX_LINE];
    if (!fgets(first, sizeof first, client->input) || sscanf(first, "%15s %2047s", client->method, path) != 2)
        return false;
    snprintf(client->url, sizeof client->url, "http://localhost%s", path);
    for (size_t i = 0; i < MAX_HEADERS && fgets(client->lines[i], MAX_LINE, client->input); i++) {
        char *name = client->lines[i], *colon = strchr(name, ':');
        if (!colon) return true;
        *colon = '\0';
        client->headers[2 * i] = name;
        client->headers[2 * i + 1] = colon + 1; /* Headers trims it */
        if (strcasecmp(name, "content-length") == 0) client->unread = strtoul(colon + 1, NULL, 10);
    }
    return false;
}

static void serve(mf_worker *worker, int fd) {
    Client *client = calloc(1, sizeof *client);
    if (!client || !(client->input = fdopen(fd, "r"))) abort();
    client->fd = fd;
    if (!read_head(client)) {
        close_client(client);
        return;
    }
    mf_request request = {MF_SIZED(mf_request), .task = answer, .data = client, .cpu_limit_ms = 1000,
                          .timeout_ms = 30000};
    mf_result *result = mf_worker_call(worker, &request);
    if (mf_result_status(result) != MF_OK) fprintf(stderr, "%s\n", mf_result_text(result));
    mf_result_free(result);
}

int main(int argc, char **argv) {
    static char source[MAX_SOURCE];
    FILE *file = argc >= 2 ? fopen(argv[1], "r") : NULL;
    if (!file || fread(source, 1, sizeof source - 1, file) == 0)
        return fputs("Usage: edge-host FILE [PORT]\n", stderr), 2;
    fclose(file);

    mf_runtime *runtime = mf_runtime_new(NULL);
    mf_worker_options options = {MF_SIZED(mf_worker_options), .memory_cap = 64 << 20, .data = source,
                                 .load_module = load_module};
    mf_worker *worker = mf_worker_new(runtime, &options);
    mf_result *loaded = mf_worker_run(worker, load, NULL);
    if (mf_result_status(loaded) != MF_OK) return fprintf(stderr, "%s\n", mf_result_text(loaded)), 1;
    mf_result_free(loaded);

    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    address.sin_port = htons(argc >= 3 ? (uint16_t)strtoul(argv[2], NULL, 10) : 0);
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 || listen(listener, 16) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0)
        return perror("listen"), 1;
    printf("Listening on http://127.0.0.1:%d\n", ntohs(address.sin_port));
    fflush(stdout);
    for (int fd; (fd = accept(listener, NULL, NULL)) >= 0;) serve(worker, fd);
    return perror("accept"), 1;
}
