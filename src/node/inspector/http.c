/* http.c: one request to the inspector's server: for a /json page, or to become a WebSocket. */
#include "node/inspector/internal.h"

#include "base/memory.h"
#include "node/inspector/address.h"

#include <errno.h>
#include <http_parser.h>
#include <poll.h>
#include <sha1.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/socket.h>

enum { MAX_HEAD_SIZE = 8192, KEY_SIZE = 24 };

typedef enum { HEADER_HOST, HEADER_UPGRADE, HEADER_KEY, HEADER_VERSION, HEADER_COUNT } HeaderId;
static const char *const header_names[HEADER_COUNT] = {"Host", "Upgrade", "Sec-WebSocket-Key", "Sec-WebSocket-Version"};

struct Exchange {
    int fd;
    size_t head_size, sent_size;
    Printout response; /* its text is NULL until the request has been read */
    WebSocket *upgraded;
    char head[MAX_HEAD_SIZE];
};

/* The head is parsed in one piece. Strings that are missing are empty. */
typedef struct HttpRequest {
    const char *head;
    char strings[MAX_HEAD_SIZE + 1]; /* each where it is in the head */
    const char *path, *headers[HEADER_COUNT];
    HeaderId current; /* HEADER_COUNT for any other */
    bool is_complete;
} HttpRequest;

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

static const char *keep_text(HttpRequest *request, const char *at, size_t size) {
    return memcpy(request->strings + (at - request->head), at, size);
}

static int on_url(http_parser *parser, const char *at, size_t size) {
    HttpRequest *request = parser->data;
    const char *query = memchr(at, '?', size);
    request->path = keep_text(request, at, query ? (size_t)(query - at) : size);
    return 0;
}

/* Refuses a header that comes twice. */
static int on_header_name(http_parser *parser, const char *at, size_t size) {
    HttpRequest *request = parser->data;
    HeaderId id = 0;
    while (id < HEADER_COUNT && !(strlen(header_names[id]) == size && strncasecmp(at, header_names[id], size) == 0))
        id++;
    request->current = id;
    return id != HEADER_COUNT && *request->headers[id];
}

static int on_header_value(http_parser *parser, const char *at, size_t size) {
    HttpRequest *request = parser->data;
    if (request->current == HEADER_COUNT || size == 0) return 0;
    if (*request->headers[request->current]) return 1;
    request->headers[request->current] = keep_text(request, at, size);
    return 0;
}

static int on_headers_complete(http_parser *parser) {
    ((HttpRequest *)parser->data)->is_complete = true;
    return 0;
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
static void upgrade(Exchange *exchange, const HttpRequest *request, FILE *out) {
    static const char suffix[] = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
    const char *key = request->headers[HEADER_KEY];
    if (strcasecmp(request->headers[HEADER_UPGRADE], "websocket") != 0 || strlen(key) != KEY_SIZE ||
        strcmp(request->headers[HEADER_VERSION], "13") != 0) {
        print_refusal(out, "400 Bad Request", "That is not a WebSocket handshake.\n");
        return;
    }
    exchange->upgraded = request->path[0] == '/' ? websocket_new(exchange->fd, request->path + 1) : NULL;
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

static void get_page(const HttpRequest *request, FILE *out) {
    Printout body;
    if (!printout_begin(&body)) return;
    if (strcmp(request->path, "/json") == 0 || strcmp(request->path, "/json/list") == 0)
        targets_print_list(body.file, request->headers[HEADER_HOST]);
    else if (strcmp(request->path, "/json/version") == 0)
        fputs("{\"Browser\":\"Mayfly/" MAYFLY_VERSION "\",\"Protocol-Version\":\"1.3\"}\n", body.file);
    else if (strcmp(request->path, "/json/protocol") == 0)
        schema_print(body.file);
    printout_end(&body);
    if (body.text && body.size != 0)
        print_page(out, "200 OK", "application/json", body.text, body.size);
    else if (body.text)
        print_refusal(out, "404 Not Found", "The targets are at /json/list.\n");
    free(body.text);
}

static void respond(Exchange *exchange, FILE *out) {
    static const http_parser_settings settings = {.on_url = on_url,
                                                  .on_header_field = on_header_name,
                                                  .on_header_value = on_header_value,
                                                  .on_headers_complete = on_headers_complete};
    HttpRequest request = {.head = exchange->head, .path = ""};
    for (HeaderId id = 0; id < HEADER_COUNT; id++) request.headers[id] = "";
    http_parser parser;
    http_parser_init(&parser, HTTP_REQUEST);
    parser.data = &request;
    size_t parsed = http_parser_execute(&parser, &settings, exchange->head, exchange->head_size);
    if (!request.is_complete || parsed != exchange->head_size)
        print_refusal(out, "400 Bad Request", "The request is malformed, or too long.\n");
    else if (!address_is_safe_host(request.headers[HEADER_HOST]))
        print_refusal(out, "400 Bad Request", "The Host header must be localhost or an IP address.\n");
    else if (parser.method != HTTP_GET)
        print_refusal(out, "405 Method Not Allowed", "Only GET is allowed.\n");
    else if (parser.upgrade)
        upgrade(exchange, &request, out);
    else
        get_page(&request, out);
}

static short wait_for(short event, ssize_t count) { return count < 0 && errno == EAGAIN ? event : 0; }

short exchange_advance(Exchange *exchange, WebSocket **upgraded) {
    Printout *response = &exchange->response;
    while (!response->text) {
        ssize_t count =
            recv(exchange->fd, exchange->head + exchange->head_size, MAX_HEAD_SIZE - exchange->head_size, 0);
        if (count <= 0) return wait_for(POLLIN, count);
        exchange->head_size += (size_t)count;
        if (exchange->head_size < MAX_HEAD_SIZE && !memmem(exchange->head, exchange->head_size, "\r\n\r\n", 4))
            continue;
        if (!printout_begin(response)) return 0;
        respond(exchange, response->file);
        printout_end(response);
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
