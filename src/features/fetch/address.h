/* address.h: ranges of addresses, and which are "the public internet". */
#pragma once

#include "base/common.h"

#include <sys/socket.h>

/* The addresses that start with so many bits of those bytes. */
typedef struct Prefix {
    uint8_t bytes[16];
    uint8_t bits;
} Prefix;

/* Takes an address of either version, perhaps with /BITS. One of IPv4 is kept as IPv6 maps it. */
MUST_USE bool address_parse_range(const char *text, Prefix *range);
/* Whether it is in any of those, which are from address_parse_range(). */
bool address_is_in(const struct sockaddr *address, const Prefix *ranges, size_t count);

/* False for loopback, private, link-local, multicast and IANA's other special ranges, also where an IPv6 address embeds
 * one of IPv4, and for any other family. */
bool address_is_public(const struct sockaddr *address);
