/* request_parser.h: from the bytes of an HTTP/1.x connection to requests. It does no input or output.
 *
 * llhttp decides what a message is and where it ends. Whatever a proxy in front of us might read in another way is
 * refused besides: a bare CR or LF, a folded line, two Hosts, or any transfer coding but one "chunked". */
#pragma once

#include "base/common.h"

#include <llhttp.h>

enum { MAX_HEAD_SIZE = 32 << 10, MAX_REQUEST_LINE_SIZE = 16 << 10, MAX_HEADER_COUNT = 128 };

/* One block, for mem_free(). No string in it holds a NUL, CR or LF. */
typedef struct RequestHead {
    const char *method;
    const char *host;        /* a name or an address, in lower case, perhaps with a port; "" if HTTP/1.0 gave none */
    const char *path;        /* with its query; it starts with a slash */
    const char *url;         /* http://, the host or "localhost", and the path */
    uint64_t content_length; /* 0 if it is chunked */
    size_t size;             /* of the block */
    bool is_chunked, is_http_1_0, keeps_alive, expects_continue;
    const char *headers[]; /* a name in lower case and its value, for each line, and then NULL */
} RequestHead;

static inline bool request_has_body(const RequestHead *head) { return head->is_chunked || head->content_length != 0; }
/* The first value, or NULL. */
const char *request_header(const RequestHead *head, const char *lower_case_name);
/* For a request from a proxy that is trusted: makes its URL https:// if X-Forwarded-Proto says so. */
void request_believe_proxy(RequestHead *head);

/* A zeroed one awaits a head. It must not move while a request is under way. */
typedef struct RequestParser {
    llhttp_t llhttp;
    uint32_t head_seen;    /* how much of an unfinished head has been checked */
    uint32_t framing_size; /* of the chunk headers and trailers since the last byte of a body */
    char previous;         /* the last byte of the head, or of such framing */
    bool has_request_line, is_in_body, owes_end;
    struct Parsed *result; /* during a call */
} RequestParser;

typedef enum {
    PARSED_NOTHING, /* call again, with what was not used and more */
    PARSED_HEAD,    /* if it has a body, pieces and an end follow */
    PARSED_PIECE,
    PARSED_END,
    PARSED_REFUSAL, /* the parser must not be used again */
} ParsedKind;

typedef struct Parsed {
    ParsedKind kind;
    size_t used;       /* the caller drops this many bytes */
    RequestHead *head; /* the caller's */
    const char *piece; /* within the bytes that were given */
    size_t piece_size;
    int status; /* of a refusal */
} Parsed;

/* Reads as far as the next thing that it finds. Nothing of a head is used until all of it is there. */
Parsed request_parse(RequestParser *parser, const char *bytes, size_t size);
