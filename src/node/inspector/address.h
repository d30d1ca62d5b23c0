/* address.h: where the inspector listens, and the names by which a client may ask for it. Nothing here opens a socket.
 */
#pragma once

#include "base/common.h"

#include <netdb.h>
#include <stdio.h>

typedef struct ListenAddress {
    char host[256], port[sizeof "65535"];
} ListenAddress;

/* Takes HOST:PORT, HOST, PORT or "", where an IPv6 host is in brackets. */
MUST_USE bool address_parse(const char *text, ListenAddress *address);
/* Node's banner, after a warning if other machines may be able to connect. */
void address_announce(FILE *out, const struct sockaddr_storage *bound, const char *target_id);
/* Whether a Host header is `localhost` or an IP address, which no attacker's DNS record can stand behind. Such a header
 * has no character that JSON or a URL would escape. */
bool address_is_safe_host(const char *header);
