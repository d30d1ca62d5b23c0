/* requests.c: the server's request parser must find the same requests in a stream however that is split, and pass on
 * nothing that could name another folder or break a line. */
#include "fuzz.h"

#include "base/memory.h"
#include "node/http/request_parser.h"

#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : PANIC("the request parser has broken: " #condition))

typedef struct Reading {
    uint64_t hash; /* of all that it has found */
    uint64_t unread;
    bool is_in_body, is_chunked, is_refused;
} Reading;

static void note(Reading *reading, const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) reading->hash = reading->hash * 31 + (uint8_t)bytes[i] + 1;
}

static void note_text(Reading *reading, const char *text) {
    REQUIRE(!strpbrk(text, "\r\n"));
    note(reading, text, strlen(text) + 1);
}

static void note_head(Reading *reading, const RequestHead *head) {
    REQUIRE(!reading->is_in_body && head->path[0] == '/' && !strpbrk(head->host, "/\\@?#% "));
    REQUIRE(head->url + strlen(head->url) < (const char *)head + head->size);
    const char *length = request_header(head, "content-length");
    REQUIRE(head->is_chunked == (request_header(head, "transfer-encoding") != NULL) && !(head->is_chunked && length));
    REQUIRE(head->content_length == (length ? strtoull(length, NULL, 10) : 0));
    note_text(reading, head->method);
    note_text(reading, head->url);
    for (const char *const *text = head->headers; *text; text++) note_text(reading, *text);
    reading->is_in_body = request_has_body(head);
    reading->is_chunked = head->is_chunked;
    reading->unread = head->content_length;
}

static void note_parsed(Reading *reading, const Parsed *parsed) {
    switch (parsed->kind) {
    case PARSED_NOTHING: break;
    case PARSED_HEAD: note_head(reading, parsed->head); break;
    case PARSED_PIECE:
        REQUIRE(reading->is_in_body && (reading->is_chunked || parsed->piece_size <= reading->unread));
        if (!reading->is_chunked) reading->unread -= parsed->piece_size;
        note(reading, parsed->piece, parsed->piece_size);
        break;
    case PARSED_END:
        REQUIRE(reading->is_in_body && reading->unread == 0);
        reading->is_in_body = false;
        note_text(reading, "end");
        break;
    case PARSED_REFUSAL: REQUIRE(parsed->status / 100 == 4); reading->is_refused = true;
    }
}

/* What is unparsed is copied for each call, so that a sanitizer sees any use of an earlier copy. */
static Reading read_in_steps(const uint8_t *bytes, size_t size, size_t step) {
    RequestParser parser = {0};
    Reading reading = {0};
    for (size_t start = 0, end = MIN(step, size); !reading.is_refused;) {
        char *copy = mem_alloc(MAX(end - start, (size_t)1));
        REQUIRE(copy);
        Parsed parsed = request_parse(&parser, memcpy(copy, bytes + start, end - start), end - start);
        note_parsed(&reading, &parsed);
        mem_free(parsed.head);
        mem_free(copy);
        start += parsed.used;
        REQUIRE(start <= end);
        if (parsed.kind != PARSED_NOTHING) continue;
        if (end == size) break;
        end = MIN(end + step, size);
    }
    return reading;
}

void fuzz_requests(const uint8_t *bytes, size_t size) {
    enum { ODD_STEP = 13 };
    Reading whole = read_in_steps(bytes, size, size);
    for (size_t step = 1; step <= ODD_STEP; step += ODD_STEP - 1) {
        Reading split = read_in_steps(bytes, size, step);
        REQUIRE(split.hash == whole.hash && split.is_refused == whole.is_refused);
    }
}
