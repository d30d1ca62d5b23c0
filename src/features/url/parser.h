/* parser.h: the parts of the URL parser that the setters and the binding reuse. They fail as text.h describes. */
#pragma once

#include "features/url/text.h"
#include "features/url/url.h"

/* In the order in which a URL object lists them. */
typedef enum {
    PART_PROTOCOL,
    PART_USERNAME,
    PART_PASSWORD,
    PART_HOST,
    PART_HOSTNAME,
    PART_PORT,
    PART_PATHNAME,
    PART_SEARCH,
    PART_HASH,
} UrlPart;

/* What assigning to that property of a URL object does. A value that does not fit there changes nothing, or only as
 * much as it could. */
MUST_USE bool url_set_part(Context *cx, Url *url, UrlPart part, String *value);

/* Gives the serialised host, or returns false if it is none. */
bool url_parse_host(Context *cx, Chars text, bool is_special, Chars *host);

typedef enum { DOMAIN_TO_ASCII, DOMAIN_TO_UNICODE } DomainMapping;
/* UTS 46 with the URL standard's options, from UTF-8 to UTF-8. Returns false if the name is invalid. */
bool url_map_domain(Context *cx, Chars name, DomainMapping mapping, Chars *mapped);

/* Where each part lies in a serialised URL. A part that is missing is empty, and one that has a delimiter includes it:
 *
 *   https://user:secret@a.example:8443/path?query#fragment
 *         |     |       |        |    |    |     `- hash_start
 *         |     |       |        |    |    `- search_start
 *         |     |       |        |    `- path_start
 *         |     |       |        `- host_end
 *         |     |       `- host_start
 *         |     `- username_end
 *         `- protocol_end
 */
typedef struct UrlLayout {
    uint32_t protocol_end, username_end, host_start, host_end, path_start, search_start, hash_start;
    int32_t port;
    UrlScheme scheme;
    bool has_opaque_path;
} UrlLayout;

/* As url_serialize(). */
String *url_pack(Context *cx, const Url *url, UrlLayout *layout);
void url_unpack(const String *href, const UrlLayout *layout, Url *url);
