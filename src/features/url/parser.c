/* parser.c: the URL parser, and the setters that reuse it. https://url.spec.whatwg.org/#url-parsing
 * It cuts the input into parts and then parses each, with the same results as the standard's state machine. A part that
 * is already as it would be serialised stays a view of the input, so most URLs are parsed without allocating. */
#include "features/url/parser.h"

#define B BYTE_BIT

static const struct {
    const char *name;
    int32_t port;
} schemes[] = {
    [SCHEME_OTHER] = {"", URL_NO_PORT},    [SCHEME_HTTP] = {"http", 80},
    [SCHEME_HTTPS] = {"https", 443},       [SCHEME_WS] = {"ws", 80},
    [SCHEME_WSS] = {"wss", 443},           [SCHEME_FTP] = {"ftp", 21},
    [SCHEME_FILE] = {"file", URL_NO_PORT},
};

int32_t url_default_port(UrlScheme scheme) { return schemes[scheme].port; }

static bool is_special(const Url *url) { return url->scheme != SCHEME_OTHER; }
static bool is_slash(const Url *url, int c) { return c == '/' || (c == '\\' && is_special(url)); }
static bool is_letter(int c) { return (unsigned)(c | 0x20) - 'a' < 26; }

static uint32_t find_slash(Context *cx, const Url *url, Chars text) {
    return is_special(url) ? text_find_any(cx, text, &ASCII_SET(B('/'), B('\\'))) : text_find(cx, text, '/');
}

/* If `*text` has the mark, it keeps what comes before, and `*after` gets what follows. */
static bool cut(Context *cx, Chars *text, uint8_t mark, Chars *after) {
    uint32_t at = text_find(cx, *text, mark);
    if (at == text->length) return false;
    *after = text_from(*text, at + 1);
    text->length = at;
    return true;
}

/* ---- The scheme ---- */

/* How much of the text's start could be a scheme. */
static uint32_t scheme_length(Context *cx, Chars text) {
    static const ByteSet others = {{~(B('+') | B('-') | B('.') | ((B('9') << 1) - B('0'))),
                                    ~(((B('Z') << 1) - B('A')) | ((B('z') << 1) - B('a'))), UINT64_MAX, UINT64_MAX}};
    return is_letter(text_peek(text, 0)) ? text_find_any(cx, text, &others) : 0;
}

static void set_scheme(Context *cx, Url *url, Chars text) {
    url->scheme_name = text_lower(cx, text);
    url->scheme = SCHEME_OTHER;
    for (UrlScheme scheme = SCHEME_HTTP; scheme < COUNT_OF(schemes) && !is_special(url); scheme++) {
        if (text_is(url->scheme_name, schemes[scheme].name)) url->scheme = scheme;
    }
}

/* ---- The path ---- */

/* Such as "C:" or "c|/a". */
static bool starts_with_drive(Chars text) {
    int separator = text_peek(text, 1), next = text_peek(text, 2);
    return is_letter(text_peek(text, 0)) && (separator == ':' || separator == '|') &&
           (next < 0 || next == '/' || next == '\\');
}

/* The "/C:" that a file's path starts with, or nothing. */
static Chars drive_of(Chars path) {
    return text_peek(path, 2) == ':' && starts_with_drive(text_from(path, 1)) ? text_until(path, 3) : NO_TEXT;
}

static Chars shorten_path(Context *cx, const Url *url, Chars path) {
    if (url->scheme == SCHEME_FILE && drive_of(path).length == path.length) return path;
    uint32_t last = text_after_last(cx, path, '/');
    return text_until(path, last ? last - 1 : 0);
}

/* 1 for ".", 2 for "..", and 0 for any other segment. A dot may be written "%2e". */
static unsigned count_dots(Chars segment) {
    unsigned count = 0;
    for (uint32_t i = 0; i < segment.length; i++) {
        bool is_escaped =
            segment.latin1[i] == '%' && text_peek(segment, i + 1) == '2' && (text_peek(segment, i + 2) | 0x20) == 'e';
        if ((!is_escaped && segment.latin1[i] != '.') || ++count > 2) return 0;
        if (is_escaped) i += 2;
    }
    return count;
}

/* Adds to the path. `text` has no slash before its first segment. */
static void append_segments(Context *cx, Url *url, Chars text) {
    StringBuilder path = {.cx = cx};
    builder_append_chars(&path, url->path);
    while (url_goes_on(cx)) {
        Chars segment = text_until(text, find_slash(cx, url, text));
        bool is_last = segment.length == text.length;
        bool is_drive = url->scheme == SCHEME_FILE && path.length == 0 && starts_with_drive(segment);
        unsigned dots = count_dots(segment);
        if (dots == 2) path.length = shorten_path(cx, url, text_built(&path)).length;
        if (dots == 0 || is_last) builder_append_unit(&path, '/');
        if (is_drive)
            builder_append_chars(&path, chars_latin1((const uint8_t[]){segment.latin1[0], ':'}, 2));
        else if (dots == 0)
            text_append_escaped(&path, segment, ESCAPE_PATH);
        if (is_last) break;
        text = text_from(text, segment.length + 1);
    }
    url->path = text_built(&path);
}

/* Whether parsing would surely give the same text. */
static bool is_plain_path(Context *cx, const Url *url, Chars text) {
    if (text_peek(text, 0) != '/' || url->scheme == SCHEME_FILE) return false;
    ByteSet suspects = url_escape_sets[ESCAPE_PATH];
    suspects.words[0] |= B('.') | B('%');
    suspects.words[1] |= B('\\');
    for (uint32_t at = 0; (at += text_find_any(cx, text_from(text, at), &suspects)) < text.length; at++) {
        bool may_be_dot = text.latin1[at] == '.' || text.latin1[at] == '%';
        if (!may_be_dot || text.latin1[at - 1] == '/') return false;
    }
    return true;
}

static void set_path(Context *cx, Url *url, Chars text) {
    url->path = NO_TEXT;
    if (is_plain_path(cx, url, text))
        url->path = text;
    else if (text.length > 0)
        append_segments(cx, url, text_from(text, is_slash(url, text.latin1[0])));
    else if (is_special(url))
        url->path = chars_from_ascii("/");
}

static void set_opaque_path(Context *cx, Url *url, Chars text) {
    /* A last space came before a query or a fragment, and would be lost if they were removed. */
    bool ends_in_space = text.length > 0 && text.latin1[text.length - 1] == ' ';
    StringBuilder path = {.cx = cx};
    url->has_opaque_path = true;
    url->path = text_escape(cx, text_until(text, text.length - ends_in_space), ESCAPE_CONTROL);
    if (ends_in_space && builder_append_chars(&path, url->path) && builder_append_ascii(&path, "%20"))
        url->path = text_built(&path);
}

static void resolve_path(Context *cx, Url *url, Chars text, const Url *base) {
    if (text.length == 0) {
        url->path = base->path;
        url->query = base->query;
        url->has_query = base->has_query;
        return;
    }
    bool has_own_drive = url->scheme == SCHEME_FILE && starts_with_drive(text);
    url->path = has_own_drive ? NO_TEXT : shorten_path(cx, url, base->path);
    append_segments(cx, url, text);
}

/* ---- The authority. Each function returns false if its text is invalid. ---- */

static bool set_host(Context *cx, Url *url, Chars text) {
    Chars host = NO_TEXT;
    bool is_file = url->scheme == SCHEME_FILE;
    if ((text.length > 0 || !is_file) && !url_parse_host(cx, text, is_special(url), &host)) return false;
    url->host = is_file && text_is(host, "localhost") ? NO_TEXT : host;
    url->has_host = true;
    return true;
}

static bool set_port(Context *cx, Url *url, Chars digits) {
    int32_t port = 0;
    for (uint32_t i = 0; i < digits.length && url_goes_on(cx); i++) {
        port = port * 10 + (digits.latin1[i] - '0');
        if (!is_ascii_digit(digits.latin1[i]) || port > UINT16_MAX) return false;
    }
    url->port = digits.length == 0 || port == url_default_port(url->scheme) ? URL_NO_PORT : port;
    return true;
}

/* As cut(), at a colon that is not inside an IPv6 address. */
static bool cut_port(Context *cx, Chars *host, Chars *port) {
    uint32_t start = text_peek(*host, 0) == '[' ? text_find(cx, *host, ']') : 0;
    Chars rest = text_from(*host, start);
    bool has_port = cut(cx, &rest, ':', port);
    host->length = start + rest.length;
    return has_port;
}

/* `text` is what follows the slashes. */
static bool parse_authority_and_path(Context *cx, Url *url, Chars text) {
    uint32_t end = find_slash(cx, url, text), host_start = text_after_last(cx, text_until(text, end), '@');
    Chars host = chars_slice(text, host_start, end), port = NO_TEXT;
    if (host_start > 0) {
        Chars username = text_until(text, host_start - 1), password = NO_TEXT;
        cut(cx, &username, ':', &password);
        url->username = text_escape(cx, username, ESCAPE_USERINFO);
        url->password = text_escape(cx, password, ESCAPE_USERINFO);
    }
    bool has_port = cut_port(cx, &host, &port);
    if (host.length == 0 && (host_start > 0 || has_port)) return false;
    set_path(cx, url, text_from(text, end));
    return set_host(cx, url, host) && set_port(cx, url, port);
}

/* ---- A whole URL ---- */

/* A special URL takes any number of slashes for the two. */
static uint32_t count_slashes(Context *cx, const Url *url, Chars text) {
    uint32_t count = 0, most = is_special(url) && url->scheme != SCHEME_FILE ? text.length : 2;
    while (count < most && is_slash(url, text_peek(text, count)) && url_goes_on(cx)) count++;
    return count;
}

static bool parse_file(Context *cx, Url *url, Chars text, uint32_t slashes, const Url *base) {
    url->has_host = true;
    if (slashes == 2) {
        uint32_t end = starts_with_drive(text) ? 0 : find_slash(cx, url, text);
        set_path(cx, url, text_from(text, end));
        return set_host(cx, url, text_until(text, end));
    }
    if (base) url->host = base->host;
    if (base && slashes == 0) {
        resolve_path(cx, url, text, base);
        return true;
    }
    if (base && !starts_with_drive(text)) url->path = drive_of(base->path);
    append_segments(cx, url, text);
    return true;
}

/* `text` lies between the scheme and the query. `base` is NULL unless the text is relative to it. */
static bool parse_location(Context *cx, Url *url, Chars text, const Url *base) {
    uint32_t slashes = count_slashes(cx, url, text);
    if (url->scheme == SCHEME_FILE) return parse_file(cx, url, text_from(text, slashes), slashes, base);
    if (slashes >= 2 || (!base && is_special(url))) return parse_authority_and_path(cx, url, text_from(text, slashes));
    if (base) {
        url->username = base->username;
        url->password = base->password;
        url->host = base->host;
        url->has_host = base->has_host;
        url->port = base->port;
    }
    if (slashes == 1)
        set_path(cx, url, text);
    else if (base)
        resolve_path(cx, url, text, base);
    else
        set_opaque_path(cx, url, text);
    return true;
}

static void set_query(Context *cx, Url *url, Chars text) {
    url->query = text_escape(cx, text, is_special(url) ? ESCAPE_SPECIAL_QUERY : ESCAPE_QUERY);
    url->has_query = true;
}

static void set_fragment(Context *cx, Url *url, Chars text) {
    url->fragment = text_escape(cx, text, ESCAPE_FRAGMENT);
    url->has_fragment = true;
}

static Chars trim(Context *cx, Chars text) {
    while (text.length > 0 && text.latin1[0] <= ' ' && url_goes_on(cx)) text = text_from(text, 1);
    while (text.length > 0 && text.latin1[text.length - 1] <= ' ' && url_goes_on(cx)) text.length--;
    return text;
}

static bool parse(Context *cx, Chars text, const Url *base, Url *url) {
    Chars query = NO_TEXT, fragment = NO_TEXT;
    bool has_fragment = cut(cx, &text, '#', &fragment), has_query = cut(cx, &text, '?', &query);
    uint32_t colon = scheme_length(cx, text);
    if (colon > 0 && text_peek(text, colon) == ':') {
        set_scheme(cx, url, text_until(text, colon));
        bool is_relative = base && is_special(url) && base->scheme == url->scheme;
        if (!parse_location(cx, url, text_from(text, colon + 1), is_relative ? base : NULL)) return false;
    } else if (!base) {
        return false;
    } else if (base->has_opaque_path) {
        if (text.length > 0 || has_query || !has_fragment) return false;
        *url = *base;
    } else {
        url->scheme = base->scheme;
        url->scheme_name = base->scheme_name;
        if (!parse_location(cx, url, text, base)) return false;
    }
    if (has_query) set_query(cx, url, query);
    if (has_fragment) set_fragment(cx, url, fragment);
    return true;
}

Maybe url_parse(Context *cx, String *input, const Url *base, Url *url) {
    ASSERT(url != base);
    const Chars none = NO_TEXT;
    *url = (Url){none, none, none, none, none, none, none, .port = URL_NO_PORT};
    bool is_valid = parse(cx, trim(cx, text_of_input(cx, input)), base, url);
    return url_has_failed(cx) ? MAYBE_FAILED : is_valid ? MAYBE_YES : MAYBE_NO;
}

/* ---- The setters ---- */

static bool takes_credentials_or_port(const Url *url) { return url->host.length > 0 && url->scheme != SCHEME_FILE; }
static bool has_credentials_or_port(const Url *url) { return url_has_credentials(url) || url->port != URL_NO_PORT; }

static void assign_protocol(Context *cx, Url *url, Chars text) {
    uint32_t end = scheme_length(cx, text);
    if (end == 0 || (end < text.length && text.latin1[end] != ':')) return;
    Url changed = *url;
    set_scheme(cx, &changed, text_until(text, end));
    if (is_special(&changed) != is_special(url)) return;
    if (changed.scheme == SCHEME_FILE && has_credentials_or_port(url)) return;
    if (url->scheme == SCHEME_FILE && url->host.length == 0) return;
    if (changed.port == url_default_port(changed.scheme)) changed.port = URL_NO_PORT;
    *url = changed;
}

/* Whatever follows the digits is ignored. */
static void assign_port(Context *cx, Url *url, Chars text) {
    uint32_t end = 0;
    while (is_ascii_digit((uint32_t)text_peek(text, end)) && url_goes_on(cx)) end++;
    if (end > 0) set_port(cx, url, text_until(text, end));
}

static void assign_host(Context *cx, Url *url, Chars text, bool takes_port) {
    const ByteSet ends = ASCII_SET(B('/') | B('?') | B('#'), is_special(url) ? B('\\') : 0);
    Chars host = text_until(text, text_find_any(cx, text, &ends)), port = NO_TEXT;
    bool has_port = url->scheme != SCHEME_FILE && cut_port(cx, &host, &port);
    if (url->has_opaque_path || (has_port && !takes_port)) return;
    if (host.length == 0 && (has_port || has_credentials_or_port(url))) return;
    if (set_host(cx, url, host)) assign_port(cx, url, port);
}

/* 1 if the value starts with the mark, before any tab or line break has been removed. */
static uint32_t mark_length(const String *value, char mark) {
    return string_length(value) > 0 && chars_at(string_chars(value), 0) == mark;
}

bool url_set_part(Context *cx, Url *url, UrlPart part, String *value) {
    bool is_credential = part == PART_USERNAME || part == PART_PASSWORD, is_empty = string_length(value) == 0;
    if ((is_credential || part == PART_PORT) && !takes_credentials_or_port(url)) return true;
    Chars text = is_credential ? text_of_string(cx, value) : text_of_input(cx, value);
    if (url_has_failed(cx)) return false;
    switch (part) {
    case PART_PROTOCOL: assign_protocol(cx, url, text); break;
    case PART_USERNAME: url->username = text_escape(cx, text, ESCAPE_USERINFO); break;
    case PART_PASSWORD: url->password = text_escape(cx, text, ESCAPE_USERINFO); break;
    case PART_HOST:
    case PART_HOSTNAME: assign_host(cx, url, text, part == PART_HOST); break;
    case PART_PORT:
        if (is_empty) url->port = URL_NO_PORT;
        assign_port(cx, url, text);
        break;
    case PART_PATHNAME:
        if (!url->has_opaque_path) set_path(cx, url, text.length > 0 || url->has_host ? text : chars_from_ascii("/"));
        break;
    case PART_SEARCH:
        set_query(cx, url, text_from(text, mark_length(value, '?')));
        url->has_query = !is_empty;
        break;
    case PART_HASH:
        set_fragment(cx, url, text_from(text, mark_length(value, '#')));
        url->has_fragment = !is_empty;
        break;
    }
    return !url_has_failed(cx);
}
