/* http.c: one request to the inspector's server: for a /json page, or to become a WebSocket. */
#include "node/inspector/internal.h"

#include "base/memory.h"
#include "node/http/request_parser.h"
#include "node/inspector/address.h"

#include <errno.h>
#include <poll.h>
#include <sha1.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/socket.h>

enum { HEAD_ROOM = 8192, KEY_SIZE = 24 };

struct Exchange {
    int fd;
    size_t head_size, sent_size;
    Printout response; /* its text is NULL until the request has been read */
    WebSocket *upgraded;
    RequestParser parser;
    char head[HEAD_ROOM];
};

Exchange *exchange_new(int fd) {
    Exchange *exchange = MEM_NEW(Exchange);
    if (exchange) exchange->fd = fd;
    return exchange;
}

void exchange_free(Exchange *exchange) {
    if (exchange->upgraded) websocket_free(exchange->upgraded);
    free(exchange->response.text);
    mem_free(exchange);
}

/* ---- The request ---- */

/* "" if it is missing, or comes twice. */
static const char *sole_header(const RequestHead *request, const char *name) {
    const char *value = NULL;
    for (const char *const *line = request->headers; *line; line += 2) {
        if (strcmp(line[0], name) == 0) value = value ? "" : line[1];
    }
    return value ? value : "";
}

/* ---- The response ---- */

static void print_base64(FILE *out, const uint8_t *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < size; i += 3) {
        unsigned group = bytes[i] << 16 | (i + 1 < size ? bytes[i + 1] << 8 : 0) | (i + 2 < size ? bytes[i + 2] : 0);
        for (size_t k = 0; k < 4; k++) fputc(i + k <= size ? digits[group >> (18 - 6 * k) & 63] : '=', out);
    }
}

static void print_page(FILE *out, const char *status, const char *type, const char *body, size_t size) {
    fprintf(out,
            "HTTP/1.1 %s\r\nContent-Type: %s; charset=UTF-8\r\nContent-Length: %zu\r\nCache-Control: no-cache\r\n"
            "X-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n",
            status, type, size);
    fwrite(body, 1, size, out);
}

static void print_refusal(FILE *out, const char *status, const char *reason) {
    print_page(out, status, "text/plain", reason, strlen(reason));
}

/* https://www.rfc-editor.org/rfc/rfc6455#section-4.2.2 */
static void upgrade(Exchange *exchange, const RequestHead *request, const char *path, FILE *out) {
    static const char suffix[] = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
    const char *key = sole_header(request, "sec-websocket-key");
    if (strcasecmp(sole_header(request, "upgrade"), "websocket") != 0 || strlen(key) != KEY_SIZE ||
        strcmp(sole_header(request, "sec-websocket-version"), "13") != 0) {
        print_refusal(out, "400 Bad Request", "That is not a WebSocket handshake.\n");
        return;
    }
    exchange->upgraded = path[0] == '/' ? websocket_new(exchange->fd, path + 1) : NULL;
    if (!exchange->upgraded) {
        print_refusal(out, "404 Not Found", "There is no such target.\n");
        return;
    }
    SHA1_CTX hash;
    uint8_t digest[SHA1_DIGEST_LENGTH];
    SHA1Init(&hash);
    SHA1Update(&hash, (const uint8_t *)key, KEY_SIZE);
    SHA1Update(&hash, (const uint8_t *)suffix, strlen(suffix));
    SHA1Final(digest, &hash);
    fputs("HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ",
          out);
    print_base64(out, digest, sizeof digest);
    fputs("\r\n\r\n", out);
}

static void get_page(const RequestHead *request, const char *path, FILE *out) {
    Printout body;
    if (!printout_begin(&body)) return;
    if (strcmp(path, "/json") == 0 || strcmp(path, "/json/list") == 0)
        targets_print_list(body.file, request->host);
    else if (strcmp(path, "/json/version") == 0)
        fputs("{\"Browser\":\"Mayfly/" MAYFLY_VERSION "\",\"Protocol-Version\":\"1.3\"}\n", body.file);
    else if (strcmp(path, "/json/protocol") == 0)
        schema_print(body.file);
    printout_end(&body);
    if (body.text && body.size != 0)
        print_page(out, "200 OK", "application/json", body.text, body.size);
    else if (body.text)
        print_refusal(out, "404 Not Found", "The targets are at /json/list.\n");
    free(body.text);
}

/* `request` is NULL if it was refused. */
static void respond(Exchange *exchange, const RequestHead *request, FILE *out) {
    char path[HEAD_ROOM] = "";
    if (request) snprintf(path, sizeof path, "%.*s", (int)strcspn(request->path, "?"), request->path);
    if (!request)
        print_refusal(out, "400 Bad Request", "The request is malformed, or too long.\n");
    else if (!address_is_safe_host(request->host) || !address_is_safe_host(sole_header(request, "host")))
        print_refusal(out, "400 Bad Request", "The Host header must be localhost or an IP address.\n");
    else if (strcmp(request->method, "GET") != 0)
        print_refusal(out, "405 Method Not Allowed", "Only GET is allowed.\n");
    else if (request_header(request, "upgrade"))
        upgrade(exchange, request, path, out);
    else
        get_page(request, path, out);
}

static short wait_for(short event, ssize_t count) { return count < 0 && errno == EAGAIN ? event : 0; }

short exchange_advance(Exchange *exchange, WebSocket **upgraded) {
    Printout *response = &exchange->response;
    while (!response->text) {
        ssize_t count = recv(exchange->fd, exchange->head + exchange->head_size, HEAD_ROOM - exchange->head_size, 0);
        if (count <= 0) return wait_for(POLLIN, count);
        exchange->head_size += (size_t)count;
        Parsed parsed = request_parse(&exchange->parser, exchange->head, exchange->head_size);
        exchange->head_size -= parsed.used;
        memmove(exchange->head, exchange->head + parsed.used, exchange->head_size);
        if (parsed.kind == PARSED_NOTHING && exchange->head_size < HEAD_ROOM) continue;
        if (printout_begin(response)) {
            respond(exchange, exchange->head_size == 0 ? parsed.head : NULL, response->file);
            printout_end(response);
        }
        mem_free(parsed.head);
        if (!response->text) return 0;
    }
    while (exchange->sent_size < response->size) {
        ssize_t count = send(exchange->fd, response->text + exchange->sent_size, response->size - exchange->sent_size,
                             MSG_NOSIGNAL);
        if (count <= 0) return wait_for(POLLOUT, count);
        exchange->sent_size += (size_t)count;
    }
    *upgraded = exchange->upgraded;
    exchange->upgraded = NULL;
    return 0;
}
