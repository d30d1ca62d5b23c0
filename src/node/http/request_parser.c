/* request_parser.c: each byte of a head is checked here and by llhttp as it arrives, so that nonsense is refused at
 * once. A head that both have passed is then split into its lines. */
#include "node/http/request_parser.h"

#include "base/memory.h"

#include <string.h>
#include <strings.h>

enum { MAX_HOST_SIZE = 255 + sizeof ":65535", MAX_FRAMING_SIZE = 8 << 10 };

static Parsed refusal(int status) { return (Parsed){.kind = PARSED_REFUSAL, .status = status}; }

const char *request_header(const RequestHead *head, const char *lower_case_name) {
    for (const char *const *line = head->headers; *line; line += 2) {
        if (strcmp(line[0], lower_case_name) == 0) return line[1];
    }
    return NULL;
}

static bool is_blank(char c) { return c == ' ' || c == '\t'; }

void request_believe_proxy(RequestHead *head) {
    /* A proxy may add its word to whatever its client has claimed, so only the last counts. */
    const char *scheme = "";
    for (const char *const *line = head->headers; *line; line += 2) {
        if (strcmp(line[0], "x-forwarded-proto") == 0) scheme = line[1];
    }
    if (strrchr(scheme, ',')) scheme = strrchr(scheme, ',') + 1;
    while (is_blank(*scheme)) scheme++;
    if (strcasecmp(scheme, "https") != 0) return;
    char *url = (char *)head->url - 1; /* locate() has left room */
    memcpy(url, (char[]){'h', 't', 't', 'p', 's'}, strlen("https"));
    head->url = url;
}

/* CR and LF come only as a pair, and no line is folded. */
static bool may_follow(char previous, char c) {
    if (previous == '\r' || c == '\n') return previous == '\r' && c == '\n';
    return c != '\0' && !(previous == '\n' && is_blank(c));
}

/* ---- llhttp's callbacks ---- */

/* No other protocol is offered, so a request for one is answered as any other is. */
static int on_headers_complete(llhttp_t *llhttp) {
    llhttp->upgrade = 0;
    return 0;
}

static int on_body(llhttp_t *llhttp, const char *at, size_t size) {
    Parsed *result = CONTAINER_OF(llhttp, RequestParser, llhttp)->result;
    ASSERT(result->kind == PARSED_NOTHING);
    *result = (Parsed){.kind = PARSED_PIECE, .piece = at, .piece_size = size};
    return 0;
}

static int on_message_complete(llhttp_t *llhttp) {
    CONTAINER_OF(llhttp, RequestParser, llhttp)->is_in_body = false;
    return 0;
}

static const llhttp_settings_t settings = {
    .on_headers_complete = on_headers_complete, .on_body = on_body, .on_message_complete = on_message_complete};

/* ---- Splitting a head ---- */

static void to_lower_case(char *text) {
    for (; *text; text++) {
        if (*text >= 'A' && *text <= 'Z') *text |= 0x20;
    }
}

static bool is_made_of(const char *text, const char *allowed) { return text[strspn(text, allowed)] == '\0'; }

static bool is_valid_host(const char *host) {
    size_t size = host[0] == '[' ? 1 + strspn(host + 1, "0123456789abcdef:.")
                                 : strspn(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_");
    if (host[0] == '[' && host[size++] != ']') return false;
    bool has_valid_end = host[size] == '\0' || (host[size] == ':' && is_made_of(host + size + 1, "0123456789"));
    return size != 0 && has_valid_end && strlen(host) < MAX_HOST_SIZE;
}

/* Ends the line at `*cursor` with a NUL, and moves on to the next. */
static char *take_line(char **cursor) {
    char *line = *cursor, *end = strchr(line, '\r');
    *end = '\0';
    *cursor = end + 2;
    return line;
}

/* Each of these returns 0, or the status of a refusal. */

static int split_request_line(RequestHead *head, char *line, char **target) {
    char *method_end = strchr(line, ' '), *version = strrchr(line, ' ');
    if (method_end == version) return HTTP_STATUS_BAD_REQUEST;
    *method_end = *version++ = '\0';
    head->method = line;
    *target = method_end + 1;
    head->is_http_1_0 = strcmp(version, "HTTP/1.0") == 0;
    if (!head->is_http_1_0 && strcmp(version, "HTTP/1.1") != 0) return HTTP_STATUS_BAD_REQUEST;
    if (strpbrk(*target, " #\\")) return HTTP_STATUS_BAD_REQUEST;
    return strcmp(line, "CONNECT") == 0 || strcmp(line, "TRACE") == 0 ? HTTP_STATUS_METHOD_NOT_ALLOWED : 0;
}

static int split_header(char *line, const char **pair) {
    char *colon = strchr(line, ':');
    if (!colon || colon == line) return HTTP_STATUS_BAD_REQUEST;
    *colon = '\0';
    if (strpbrk(line, " \t")) return HTTP_STATUS_BAD_REQUEST;
    to_lower_case(line);
    char *value = colon + 1;
    while (is_blank(*value)) value++;
    for (char *end = value + strlen(value); end > value && is_blank(end[-1]);) *--end = '\0';
    pair[0] = line;
    pair[1] = value;
    return 0;
}

static int note_header(RequestHead *head, const char *name, const char *value) {
    if (strcmp(name, "host") == 0) {
        if (head->host) return HTTP_STATUS_BAD_REQUEST;
        head->host = value;
    } else if (strcmp(name, "transfer-encoding") == 0) {
        if (head->is_chunked || head->is_http_1_0 || strcasecmp(value, "chunked") != 0) return HTTP_STATUS_BAD_REQUEST;
        head->is_chunked = true;
    } else if (strcmp(name, "content-length") == 0) {
        if (!*value || !is_made_of(value, "0123456789")) return HTTP_STATUS_BAD_REQUEST;
    } else if (strcmp(name, "expect") == 0) {
        if (strcasecmp(value, "100-continue") != 0) return HTTP_STATUS_EXPECTATION_FAILED;
        head->expects_continue = !head->is_http_1_0;
    }
    return 0;
}

/* Writes the host, and after it the URL, at `out`. A target that is a whole URL overrides the Host header. */
static int locate(RequestHead *head, const char *target, char *out) {
    if (!head->host && !head->is_http_1_0) return HTTP_STATUS_BAD_REQUEST;
    const char *host = head->host ? head->host : "";
    size_t host_size = strlen(host);
    if (target[0] != '/') {
        if (strncasecmp(target, "http://", strlen("http://")) != 0 &&
            strncasecmp(target, "https://", strlen("https://")) != 0)
            return HTTP_STATUS_BAD_REQUEST;
        host = strchr(target, '/') + 2;
        host_size = strcspn(host, "/?");
        target = host + host_size;
    }
    if (host_size >= MAX_HOST_SIZE) return HTTP_STATUS_BAD_REQUEST;
    char *url = mempcpy(out, host, host_size);
    *url = '\0';
    url += 2; /* with room for the "s" of https */
    to_lower_case(out);
    if ((host_size != 0 || !head->is_http_1_0) && !is_valid_host(out)) return HTTP_STATUS_BAD_REQUEST;
    char *path = stpcpy(stpcpy(url, "http://"), host_size != 0 ? out : "localhost");
    stpcpy(stpcpy(path, target[0] == '/' ? "" : "/"), target);
    head->host = out;
    head->url = url;
    head->path = path;
    return 0;
}

static int fill_head(RequestHead *head, char *text, size_t size, const llhttp_t *llhttp) {
    char *cursor = text, *target;
    int status = split_request_line(head, take_line(&cursor), &target);
    for (const char **pair = head->headers; status == 0 && *cursor != '\r'; pair += 2) {
        status = split_header(take_line(&cursor), pair);
        if (status == 0) status = note_header(head, pair[0], pair[1]);
    }
    if (status != 0) return status;
    if (head->is_chunked && request_header(head, "content-length")) return HTTP_STATUS_BAD_REQUEST;
    if (head->is_chunked != ((llhttp->flags & F_CHUNKED) != 0)) return HTTP_STATUS_BAD_REQUEST;
    return locate(head, target, text + size + 1);
}

/* `llhttp` has read all of the head but its last byte, and so has not yet forgotten what it found. */
static Parsed make_head(const llhttp_t *llhttp, const char *bytes, size_t size) {
    size_t line_count = 0, request_line_size = (size_t)((const char *)memchr(bytes, '\n', size) - bytes);
    for (size_t i = 0; i < size; i++) line_count += bytes[i] == '\n';
    size_t header_count = line_count - 2; /* less the request line and the empty one */
    if (header_count > MAX_HEADER_COUNT) return refusal(HTTP_STATUS_REQUEST_HEADER_FIELDS_TOO_LARGE);
    size_t text_offset = sizeof(RequestHead) + (2 * header_count + 1) * sizeof(char *);
    size_t url_room = 2 * MIN(size, (size_t)MAX_HOST_SIZE) + sizeof "https://localhost/" + request_line_size;
    size_t block_size = text_offset + size + 1 + url_room;
    RequestHead *head = mem_alloc(block_size);
    if (!head) return refusal(HTTP_STATUS_SERVICE_UNAVAILABLE);
    *head = (RequestHead){
        .size = block_size, .content_length = llhttp->content_length, .keeps_alive = llhttp_should_keep_alive(llhttp)};
    head->headers[2 * header_count] = NULL;
    char *text = memcpy((char *)head + text_offset, bytes, size);
    text[size] = '\0';
    int status = fill_head(head, text, size, llhttp);
    if (status == 0) return (Parsed){.kind = PARSED_HEAD, .used = size, .head = head};
    mem_free(head);
    return refusal(status);
}

/* ---- Reading ---- */

static bool feed(RequestParser *parser, const char *bytes, size_t size) {
    return size == 0 || llhttp_execute(&parser->llhttp, bytes, size) == HPE_OK;
}

static Parsed parse_head(RequestParser *parser, const char *bytes, size_t size) {
    if (parser->head_seen == 0) {
        /* Some clients send an empty line after a body. */
        if (bytes[0] == '\r' && size == 1) return (Parsed){.kind = PARSED_NOTHING};
        if (bytes[0] == '\r') return bytes[1] == '\n' ? (Parsed){.used = 2} : refusal(HTTP_STATUS_BAD_REQUEST);
        *parser = (RequestParser){.previous = '\n'};
        llhttp_init(&parser->llhttp, HTTP_REQUEST, &settings);
    }
    size_t start = parser->head_seen, end = start;
    bool is_whole = false;
    for (; end < size && !is_whole; end++) {
        if (end >= (parser->has_request_line ? MAX_HEAD_SIZE : MAX_REQUEST_LINE_SIZE))
            return refusal(parser->has_request_line ? HTTP_STATUS_REQUEST_HEADER_FIELDS_TOO_LARGE
                                                    : HTTP_STATUS_URI_TOO_LONG);
        if (!may_follow(parser->previous, bytes[end])) return refusal(HTTP_STATUS_BAD_REQUEST);
        parser->previous = bytes[end];
        if (bytes[end] != '\n') continue;
        is_whole = parser->has_request_line && bytes[end - 2] == '\n';
        parser->has_request_line = true;
    }
    if (!feed(parser, bytes + start, end - start - is_whole)) return refusal(HTTP_STATUS_BAD_REQUEST);
    parser->head_seen = is_whole ? 0 : (uint32_t)end;
    if (!is_whole) return (Parsed){.kind = PARSED_NOTHING};
    Parsed result = make_head(&parser->llhttp, bytes, end);
    if (result.kind == PARSED_REFUSAL) return result;
    parser->is_in_body = true;
    if (feed(parser, bytes + end - 1, 1) && parser->is_in_body == request_has_body(result.head)) return result;
    mem_free(result.head);
    return refusal(HTTP_STATUS_BAD_REQUEST);
}

/* llhttp is given either a body's own bytes, or at most one line of framing, so that it never reads past the end. */
static Parsed parse_body(RequestParser *parser, const char *bytes, size_t size) {
    Parsed result = {.kind = PARSED_NOTHING};
    parser->result = &result;
    bool is_framing = parser->previous != '\n' || parser->llhttp.content_length == 0;
    size_t used = is_framing ? 0 : (size_t)MIN(size, parser->llhttp.content_length);
    while (is_framing && used < size && (used == 0 || parser->previous != '\n')) {
        if (!may_follow(parser->previous, bytes[used]) || ++parser->framing_size > MAX_FRAMING_SIZE)
            return refusal(HTTP_STATUS_BAD_REQUEST);
        parser->previous = bytes[used++];
    }
    if (!is_framing) parser->framing_size = 0;
    bool is_sound = feed(parser, bytes, used) && result.piece_size == (is_framing ? 0 : used);
    /* A trailer must not pass for a header that frames the message. */
    bool has_framing_trailer = (parser->llhttp.flags & F_TRAILING) && parser->llhttp.content_length != 0;
    if (!is_sound || has_framing_trailer) return refusal(HTTP_STATUS_BAD_REQUEST);
    parser->owes_end = !parser->is_in_body;
    result.used = used;
    return result;
}

Parsed request_parse(RequestParser *parser, const char *bytes, size_t size) {
    for (size_t used = 0;;) {
        if (parser->owes_end) {
            parser->owes_end = false;
            return (Parsed){.kind = PARSED_END, .used = used};
        }
        if (used == size) return (Parsed){.kind = PARSED_NOTHING, .used = used};
        Parsed result = (parser->is_in_body ? parse_body : parse_head)(parser, bytes + used, size - used);
        bool has_skipped = result.kind == PARSED_NOTHING && result.used != 0;
        result.used = used += result.used;
        if (!has_skipped) return result;
    }
}
