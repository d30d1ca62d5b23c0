/* serialize.c: a URL record as one string, and back. https://url.spec.whatwg.org/#url-serializing */
#include "features/url/parser.h"
#include "vm/object/buffer.h"

/* What is to be joined, so that the string can be made at its exact length. */
typedef struct Pieces {
    Chars items[16];
    uint32_t count;
    uint64_t length;
    uint8_t port[sizeof "65535"];
} Pieces;

/* Returns the length so far. */
static inline uint32_t add(Pieces *pieces, Chars text) {
    ASSERT(pieces->count < COUNT_OF(pieces->items) && !text.is_wide);
    if (text.length > 0) pieces->items[pieces->count++] = text;
    return (uint32_t)(pieces->length += text.length);
}

static inline uint32_t add_mark(Pieces *pieces, const char *mark) { return add(pieces, chars_from_ascii(mark)); }

static void add_port(Pieces *pieces, int32_t port) {
    if (port == URL_NO_PORT) return;
    uint8_t *end = pieces->port + sizeof pieces->port, *start = end;
    do *--start = (uint8_t)('0' + port % 10);
    while (port /= 10);
    *--start = ':';
    add(pieces, chars_latin1(start, (uint32_t)(end - start)));
}

static String *join(Context *cx, const Pieces *pieces) {
    uint8_t *to;
    String *joined;
    TRY_OR(NULL, joined, string_new(cx, pieces->length, false, &to));
    for (const Chars *piece = pieces->items; piece < pieces->items + pieces->count; to += piece++->length) {
        if (piece->length == 1)
            *to = piece->latin1[0];
        else
            CHECK_OR(NULL, bytes_move(cx, to, piece->latin1, piece->length));
    }
    return joined;
}

String *url_pack(Context *cx, const Url *url, UrlLayout *layout) {
    Pieces pieces;
    pieces.length = pieces.count = 0;
    *layout = (UrlLayout){.port = url->port, .scheme = url->scheme, .has_opaque_path = url->has_opaque_path};
    add(&pieces, url->scheme_name);
    layout->protocol_end = add_mark(&pieces, ":");
    if (url->has_host) add_mark(&pieces, "//");
    layout->username_end = add(&pieces, url->username);
    if (url->password.length > 0) add_mark(&pieces, ":");
    add(&pieces, url->password);
    layout->host_start = add_mark(&pieces, url_has_credentials(url) ? "@" : "");
    layout->host_end = add(&pieces, url->host);
    add_port(&pieces, url->port);
    bool would_read_as_host = !url->has_host && text_peek(url->path, 0) == '/' && text_peek(url->path, 1) == '/';
    layout->path_start = add_mark(&pieces, would_read_as_host ? "/." : "");
    layout->search_start = layout->hash_start = add(&pieces, url->path);
    if (url->has_query) {
        add_mark(&pieces, "?");
        layout->hash_start = add(&pieces, url->query);
    }
    if (url->has_fragment) {
        add_mark(&pieces, "#");
        add(&pieces, url->fragment);
    }
    return join(cx, &pieces);
}

/* Nothing, if `start` is not before `end`. */
static Chars between(Chars text, uint32_t start, uint32_t end) {
    return start < end ? chars_slice(text, start, end) : NO_TEXT;
}

void url_unpack(const String *href, const UrlLayout *layout, Url *url) {
    Chars text = string_chars(href);
    *url = (Url){
        .scheme_name = text_until(text, layout->protocol_end - 1),
        .username = between(text, layout->protocol_end + 2, layout->username_end),
        .password = between(text, layout->username_end + 1, layout->host_start - 1),
        .host = between(text, layout->host_start, layout->host_end),
        .path = between(text, layout->path_start, layout->search_start),
        .query = between(text, layout->search_start + 1, layout->hash_start),
        .fragment = between(text, layout->hash_start + 1, text.length),
        .port = layout->port,
        .scheme = layout->scheme,
        .has_host = layout->host_start > layout->protocol_end,
        .has_query = layout->hash_start > layout->search_start,
        .has_fragment = text.length > layout->hash_start,
        .has_opaque_path = layout->has_opaque_path,
    };
}

String *url_serialize(Context *cx, const Url *url) {
    UrlLayout layout;
    return url_pack(cx, url, &layout);
}

String *url_origin(Context *cx, const Url *url) {
    Url inner;
    if (text_is(url->scheme_name, "blob")) {
        String *path;
        Maybe is_url;
        TRY_OR(NULL, path, string_from_chars(cx, url->path));
        TRY_OR(NULL, is_url, url_parse(cx, path, NULL, &inner));
        if (is_url == MAYBE_YES && (inner.scheme == SCHEME_HTTP || inner.scheme == SCHEME_HTTPS)) url = &inner;
    }
    if (url->scheme == SCHEME_OTHER || url->scheme == SCHEME_FILE) return string_from_ascii(cx, "null");
    Pieces pieces = {0};
    add(&pieces, url->scheme_name);
    add_mark(&pieces, "://");
    add(&pieces, url->host);
    add_port(&pieces, url->port);
    return join(cx, &pieces);
}
