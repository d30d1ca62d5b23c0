/* address.h: which addresses are "the public internet". */
#pragma once

#include <stdbool.h>
#include <sys/socket.h>

/* False for loopback, private, link-local, multicast and IANA's other special ranges, also where an IPv6 address embeds
 * one of IPv4, and for any other family. */
bool address_is_public(const struct sockaddr *address);
