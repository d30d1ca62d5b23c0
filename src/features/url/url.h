/* url.h: parsing a URL and reading its parts, for URL objects and for other C code. https://url.spec.whatwg.org/
 * Everything here polls, and keeps its memory on the worker's heap, so a Url needs no cleanup. */
#pragma once

#include "vm/realm/slots.h"

/* All but the first are "special". */
typedef enum { SCHEME_OTHER, SCHEME_HTTP, SCHEME_HTTPS, SCHEME_WS, SCHEME_WSS, SCHEME_FTP, SCHEME_FILE } UrlScheme;

enum { URL_NO_PORT = -1 };

/* A URL record. Each part is ASCII, as it is serialised but without its delimiter, and is a Latin-1 view that keeps its
 * text alive while the record is on the stack. */
typedef struct Url {
    Chars scheme_name, username, password;
    Chars host; /* an IPv6 address has its brackets */
    Chars path; /* "/a/b", or empty, or opaque */
    Chars query, fragment;
    int32_t port; /* URL_NO_PORT if it is the scheme's default too */
    UrlScheme scheme;
    bool has_host, has_query, has_fragment, has_opaque_path;
} Url;

/* MAYBE_NO, with nothing thrown, if it is no URL. `base` may be NULL. */
Maybe url_parse(Context *cx, String *input, const Url *base, Url *url);
/* The same, but what is no URL throws a TypeError with the code ERR_INVALID_URL. `base` may be NULL. */
MUST_USE bool url_parse_or_throw(Context *cx, String *input, String *base, Url *url);
/* A flat string. To leave out the fragment, clear `has_fragment` first. */
String *url_serialize(Context *cx, const Url *url);
/* Such as "https://a.example:8443", or "null". */
String *url_origin(Context *cx, const Url *url);
/* URL_NO_PORT if the scheme has none. */
int32_t url_default_port(UrlScheme scheme);
static inline bool url_has_credentials(const Url *url) { return url->username.length || url->password.length; }

/* A new URL object of the current realm. */
Object *url_object_new(Context *cx, const Url *url);
