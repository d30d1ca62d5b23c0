/* transfer.c: an exchange as a libcurl transfer: its options, its callbacks and its outcome. */
#include "features/fetch/address.h"
#include "features/http_client/internal.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum { CONNECT_TIMEOUT_MS = 10000, UPLOAD_BUFFER = 16 * KIB };

static bool append(ByteVector *bytes, const char *data, size_t size) {
    if (size == 0) return true;
    if (!VEC_RESERVE(bytes, size)) return false;
    memcpy(bytes->items + bytes->count, data, size);
    bytes->count += size;
    return true;
}

/* With the client's lock held. NULL if memory runs out. */
static Received *add_piece(Exchange *exchange, ReadResult kind) {
    Received *piece = MEM_NEW(Received);
    if (!piece) return NULL;
    piece->kind = kind;
    list_push_back(&exchange->pieces, &piece->link);
    return piece;
}

/* Likewise. Returns false if memory runs out. */
static bool end_head(Exchange *exchange) {
    enum { FIRST_FINAL_STATUS = 200 };
    Received *piece = add_piece(exchange, READ_LINES);
    if (!piece) return false;
    piece->bytes = exchange->lines;
    exchange->lines = (ByteVector){0};
    exchange->held += piece->bytes.count;
    long status = 0, version = 0;
    curl.easy_getinfo(exchange->easy, CURLINFO_RESPONSE_CODE, &status);
    curl.easy_getinfo(exchange->easy, CURLINFO_HTTP_VERSION, &version);
    exchange->has_head = status >= FIRST_FINAL_STATUS;
    exchange->is_multiplexed = version >= CURL_HTTP_VERSION_2_0;
    if (exchange->is_starved) exchange_note_chore(exchange);
    exchange_note_news(exchange);
    return true;
}

static bool add_to_body(Exchange *exchange, const char *bytes, size_t size) {
    Received *last = list_is_empty(&exchange->pieces) ? NULL : CONTAINER_OF(exchange->pieces.prev, Received, link);
    if (!last || last->kind != READ_BODY || last->bytes.count + size > RECEIVE_AHEAD)
        last = add_piece(exchange, READ_BODY);
    if (!last || !append(&last->bytes, bytes, size)) return false;
    exchange->held += size;
    exchange->body_size += size;
    exchange_note_news(exchange);
    return true;
}

/* ---- Callbacks. One that returns 0 ends the transfer. ---- */

static size_t on_header(char *line, UNUSED size_t one, size_t size, void *data) {
    Exchange *exchange = data;
    if ((exchange->head_size += size) > exchange->request.head_limit) {
        exchange_finish(exchange, "UND_ERR_HEADERS_OVERFLOW", "The headers of the response are over %zu bytes",
                        exchange->request.head_limit);
        return 0;
    }
    bool is_empty = line[0] == '\r' || line[0] == '\n';
    mutex_lock(&exchange->client->lock);
    bool has_memory = is_empty ? exchange->has_head || end_head(exchange) : append(&exchange->lines, line, size);
    mutex_unlock(&exchange->client->lock);
    return has_memory ? size : FAIL(0, exchange_lacks_memory(exchange));
}

static size_t on_body(char *bytes, UNUSED size_t one, size_t size, void *data) {
    Exchange *exchange = data;
    if (size == 0) return 0;
    mutex_lock(&exchange->client->lock);
    bool is_full = exchange->held != 0 && exchange->held + size > exchange->room;
    bool has_memory = is_full || add_to_body(exchange, bytes, size);
    exchange->is_full |= is_full;
    if (is_full || exchange->is_starved) exchange_note_chore(exchange);
    mutex_unlock(&exchange->client->lock);
    return is_full ? CURL_WRITEFUNC_PAUSE : has_memory ? size : FAIL(0, exchange_lacks_memory(exchange));
}

/* `received` includes what libcurl is keeping for a paused transfer. In HTTP/1.1 it also includes framing. */
static int on_progress(void *data, UNUSED curl_off_t expected, curl_off_t received, UNUSED curl_off_t to_send,
                       UNUSED curl_off_t sent) {
    Exchange *exchange = data;
    if (!exchange->is_multiplexed || (uint64_t)received <= exchange->body_size) return 0;
    size_t backlog = (uint64_t)received - exchange->body_size;
    mutex_lock(&exchange->client->lock);
    if (exchange->is_full && backlog != exchange->backlog) {
        exchange->backlog = backlog;
        exchange_note_chore(exchange);
    }
    mutex_unlock(&exchange->client->lock);
    return 0;
}

static size_t on_send(char *out, UNUSED size_t one, size_t room, void *data) {
    Exchange *exchange = data;
    mutex_lock(&exchange->client->lock);
    size_t size = MIN(room, exchange->sending.count - exchange->sent);
    if (size != 0) memcpy(out, exchange->sending.items + exchange->sent, size);
    exchange->sent += size;
    bool must_wait = size == 0 && !exchange->has_sent_all;
    exchange->is_starved |= must_wait;
    if (must_wait && exchange->has_head) exchange_note_chore(exchange); /* the response may have ended early */
    if (exchange->sent == exchange->sending.count) exchange_note_news(exchange);
    mutex_unlock(&exchange->client->lock);
    return must_wait ? CURL_READFUNC_PAUSE : size;
}

/* When a reused connection turns out to be closed, the body is sent again, if it has been one piece so far. */
static int on_seek(void *data, curl_off_t offset, int whence) {
    Exchange *exchange = data;
    mutex_lock(&exchange->client->lock);
    bool can_seek = offset == 0 && whence == SEEK_SET && exchange->sent_before == 0;
    if (can_seek) exchange->sent = 0;
    mutex_unlock(&exchange->client->lock);
    return can_seek ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_FAIL;
}

void client_forget_socket(HttpClient *client, int fd) {
    mutex_lock(&client->lock);
    for (size_t i = 0; i < client->sockets.count; i++) {
        if (client->sockets.items[i] == fd) client->sockets.items[i] = client->sockets.items[--client->sockets.count];
    }
    mutex_unlock(&client->lock);
}

static bool count_socket(HttpClient *client, int fd) {
    client_forget_socket(client, fd); /* an earlier one with that number may have been closed unannounced */
    mutex_lock(&client->lock);
    bool is_counted = VEC_PUSH(&client->sockets, fd);
    mutex_unlock(&client->lock);
    return is_counted;
}

/* This is the address that will be connected to, whatever a name has resolved to before. */
static curl_socket_t on_open(void *data, UNUSED curlsocktype purpose, struct curl_sockaddr *address) {
    Exchange *exchange = data;
    transfer_note_attempt(exchange);
    if (exchange->request.reach == REACH_PUBLIC && !address_is_public(&address->addr)) {
        exchange->was_refused = true;
        return CURL_SOCKET_BAD;
    }
    int fd = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    if (fd >= 0 && count_socket(exchange->client, fd)) return fd;
    exchange->socket_error = fd < 0 ? errno : ENOMEM;
    if (fd >= 0) close(fd);
    return CURL_SOCKET_BAD;
}

static int on_close(void *client, curl_socket_t fd) {
    client_forget_socket(client, fd);
    return close(fd);
}

/* ---- Starting and stopping ---- */

static bool add_line(struct curl_slist **list, const char *line) {
    struct curl_slist *longer = curl.slist_append(*list, line);
    if (longer) *list = longer;
    return longer != NULL;
}

static bool make_lists(Exchange *exchange) {
    /* A name with no value keeps libcurl from adding a header of its own. It heeds only the first Expect, so it also
     * leaves the waiting for 100 Continue to the script, and never sends a request again after 417. */
    if (!add_line(&exchange->header_list, "Expect:")) return false;
    for (char *line = (char *)exchange->request.headers, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        if (!add_line(&exchange->header_list, line)) return false;
    }
    return add_line(&exchange->header_list, "Accept:") &&
           (!exchange->addresses || add_line(&exchange->resolve_list, exchange->addresses));
}

#define SET(option, value) (curl.easy_setopt(easy, CURLOPT_##option, value) == CURLE_OK)

/* A folder of certificates is searched as they are needed. The file that holds them all takes tens of milliseconds. */
static bool set_authorities(CURL *easy, const char *extra_file) {
    const char *folder = NULL;
    curl.easy_getinfo(easy, CURLINFO_CAPATH, &folder);
    return (!folder && !extra_file) || SET(CAINFO, extra_file);
}

/* A connection that is kept is reused only if it is of the same family. */
static bool set_connection(CURL *easy, const HttpRequest *request) {
    long versions = request->family == AF_INET    ? CURL_IPRESOLVE_V4
                    : request->family == AF_INET6 ? CURL_IPRESOLVE_V6
                                                  : CURL_IPRESOLVE_WHATEVER;
    return SET(IPRESOLVE, versions) && (!request->avoids_http_2 || SET(HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1)) &&
           SET(FRESH_CONNECT, (long)request->has_own_connection) &&
           SET(FORBID_REUSE, (long)request->has_own_connection) && SET(CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS) &&
           SET(TCP_KEEPALIVE, 1L) && (!request->origin.is_secure || set_authorities(easy, request->extra_ca_file));
}

static bool set_callbacks(CURL *easy, Exchange *exchange) {
    return SET(HEADERFUNCTION, on_header) && SET(HEADERDATA, exchange) && SET(WRITEFUNCTION, on_body) &&
           SET(WRITEDATA, exchange) && SET(XFERINFOFUNCTION, on_progress) && SET(XFERINFODATA, exchange) &&
           SET(NOPROGRESS, 0L) && SET(READFUNCTION, on_send) && SET(READDATA, exchange) && SET(SEEKFUNCTION, on_seek) &&
           SET(SEEKDATA, exchange) && SET(OPENSOCKETFUNCTION, on_open) && SET(OPENSOCKETDATA, exchange) &&
           SET(CLOSESOCKETFUNCTION, on_close) && SET(CLOSESOCKETDATA, exchange->client);
}

static bool set_options(Exchange *exchange, CURL *easy) {
    const HttpRequest *request = &exchange->request;
    char url[LONGEST_HOST + 32];
    snprintf(url, sizeof url, "http%s://%s:%u/", request->origin.is_secure ? "s" : "", request->origin.host,
             request->origin.port);
    bool has_body = request->body_length != BODY_NONE;
    return SET(PRIVATE, exchange) && SET(SHARE, exchange->client->pool) && SET(ERRORBUFFER, exchange->error_text) &&
           SET(NOSIGNAL, 1L) && SET(PROXY, "") && SET(URL, url) && SET(REQUEST_TARGET, request->target) &&
           SET(RESOLVE, exchange->resolve_list) && SET(HTTPHEADER, exchange->header_list) &&
           SET(HTTP_CONTENT_DECODING, 0L) && set_connection(easy, request) &&
           (!has_body || (SET(UPLOAD, 1L) && SET(INFILESIZE_LARGE, (curl_off_t)request->body_length) &&
                          SET(UPLOAD_BUFFERSIZE, (long)UPLOAD_BUFFER))) &&
           (strcmp(request->method, "HEAD") != 0 || SET(NOBODY, 1L)) && SET(CUSTOMREQUEST, request->method) &&
           set_callbacks(easy, exchange);
}

void transfer_start(Exchange *exchange, CURLM *multi) {
    CURL *easy = exchange->easy = curl.easy_init();
    if (!easy || !make_lists(exchange) || !set_options(exchange, easy) ||
        curl.multi_add_handle(multi, easy) != CURLM_OK)
        exchange_finish(exchange, "ENOMEM", "libcurl could not start the request");
}

void transfer_note_attempt(Exchange *exchange) {
    if (!exchange->addresses || !strchr(exchange->addresses, ',')) return;
    mutex_lock(&exchange->client->lock);
    exchange->must_try_next = true;
    if (!exchange->is_finished) exchange_note_chore(exchange);
    mutex_unlock(&exchange->client->lock);
}

/* A transfer that is no longer paused runs at once. These fail only if it has just ended. */
void transfer_try_next(Exchange *exchange) {
    curl.easy_pause(exchange->easy, CURLPAUSE_SEND);
    curl.easy_pause(exchange->easy, CURLPAUSE_CONT);
}

void transfer_stop(Exchange *exchange, CURLM *multi) {
    if (exchange->easy) {
        /* An HTTP/2 connection that became idle would not tell the server that the stream has been cancelled. */
        curl.easy_setopt(exchange->easy, CURLOPT_FORBID_REUSE, 1L);
        curl.multi_remove_handle(multi, exchange->easy);
    }
    curl.easy_cleanup(exchange->easy);
    curl.slist_free_all(exchange->header_list);
    curl.slist_free_all(exchange->resolve_list);
    exchange->easy = NULL;
    exchange->header_list = exchange->resolve_list = NULL;
}

/* ---- Outcomes ---- */

/* libcurl has no callback for the end of a response, so only its length can tell. That it has stopped watching the
 * socket cannot: it does that too when the server hangs up half way, and says so only once the request has ended. */
bool transfer_has_ended_early(Exchange *exchange) {
    curl_off_t length = -1;
    curl.easy_getinfo(exchange->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    mutex_lock(&exchange->client->lock);
    bool is_waiting = exchange->has_head && exchange->is_starved && !exchange->is_finished;
    mutex_unlock(&exchange->client->lock);
    return is_waiting && length >= 0 && (uint64_t)length == exchange->body_size;
}

/* The numbers are OpenSSL's X509_V_ERR codes. */
static const char *certificate_code(CURL *easy) {
    static const char *const codes[] = {[1] = "ERR_TLS_CERT_ALTNAME_INVALID",
                                        [9] = "CERT_NOT_YET_VALID",
                                        [10] = "CERT_HAS_EXPIRED",
                                        [18] = "DEPTH_ZERO_SELF_SIGNED_CERT",
                                        [19] = "SELF_SIGNED_CERT_IN_CHAIN",
                                        [20] = "UNABLE_TO_GET_ISSUER_CERT_LOCALLY",
                                        [21] = "UNABLE_TO_VERIFY_LEAF_SIGNATURE"};
    long result = 0;
    curl.easy_getinfo(easy, CURLINFO_SSL_VERIFYRESULT, &result);
    return (size_t)result < COUNT_OF(codes) && codes[result] ? codes[result] : "ERR_TLS_CERT_INVALID";
}

static const char *failure_code(const Exchange *exchange, CURLcode result) {
    long error = 0;
    curl.easy_getinfo(exchange->easy, CURLINFO_OS_ERRNO, &error);
    const char *name =
        error || exchange->socket_error ? strerrorname_np(error ? (int)error : exchange->socket_error) : NULL;
    switch (result) {
    case CURLE_COULDNT_CONNECT: return name ? name : "ECONNREFUSED";
    case CURLE_OPERATION_TIMEDOUT: return "UND_ERR_CONNECT_TIMEOUT";
    case CURLE_PEER_FAILED_VERIFICATION: return certificate_code(exchange->easy);
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_SSL_CACERT_BADFILE: return "ERR_TLS_HANDSHAKE_FAILED";
    case CURLE_OUT_OF_MEMORY: return "ENOMEM";
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY: return "ERR_HTTP_INVALID_RESPONSE";
    default: return error == ECONNRESET ? name : "UND_ERR_SOCKET";
    }
}

/* libcurl reports a line that is too long for it as a lack of memory. */
static bool is_within_head(Exchange *exchange) {
    mutex_lock(&exchange->client->lock);
    bool is_within = exchange->head_size != 0 && !exchange->has_head;
    mutex_unlock(&exchange->client->lock);
    return is_within;
}

void transfer_complete(Exchange *exchange, CURLcode result) {
    if (result == CURLE_OK)
        exchange_finish(exchange, NULL, "%s", "");
    else if (result == CURLE_OUT_OF_MEMORY && is_within_head(exchange))
        exchange_finish(exchange, "UND_ERR_HEADERS_OVERFLOW", "A header of the response is over %d bytes",
                        CURL_MAX_HTTP_HEADER);
    else if (result == CURLE_COULDNT_CONNECT && exchange->was_refused)
        exchange_finish(exchange, "ERR_ACCESS_DENIED", "%s is not at a public address", exchange->request.origin.host);
    else
        exchange_finish(exchange, failure_code(exchange, result), "%s",
                        exchange->error_text[0] ? exchange->error_text : curl.easy_strerror(result));
}
