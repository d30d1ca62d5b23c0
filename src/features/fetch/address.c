/* address.c: the ranges are those of IANA's special-purpose registries for IPv4 and IPv6. */
#include "features/fetch/address.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#define MAPPED_V4 \
    { {[10] = 0xff, [11] = 0xff}, 96 }

static const Prefix special_v4[] = {
    {{0}, 8},             /* this network */
    {{10}, 8},            /* private */
    {{100, 64}, 10},      /* carrier-grade NAT */
    {{127}, 8},           /* loopback */
    {{169, 254}, 16},     /* link-local */
    {{172, 16}, 12},      /* private */
    {{192, 0, 0}, 24},    /* protocol assignments */
    {{192, 0, 2}, 24},    /* documentation */
    {{192, 88, 99}, 24},  /* 6to4 relays */
    {{192, 168}, 16},     /* private */
    {{198, 18}, 15},      /* benchmarking */
    {{198, 51, 100}, 24}, /* documentation */
    {{203, 0, 113}, 24},  /* documentation */
    {{224}, 3},           /* multicast, reserved and broadcast */
};

static const Prefix global_unicast = {{0x20}, 3};
static const Prefix special_v6[] = {
    {{0x20, 0x01}, 23},             /* protocol assignments, with Teredo */
    {{0x20, 0x01, 0x0d, 0xb8}, 32}, /* documentation */
    {{0x3f, 0xff}, 20},             /* documentation */
};

/* Each is followed at once by an IPv4 address, which is where packets end up. */
static const Prefix embedding_v4[] = {
    MAPPED_V4,
    {{0x00, 0x64, 0xff, 0x9b}, 96}, /* NAT64 */
    {{0x20, 0x02}, 16},             /* 6to4 */
};

static bool has_prefix(const uint8_t *address, const Prefix *prefix) {
    size_t whole = prefix->bits / 8, rest = prefix->bits % 8;
    return memcmp(address, prefix->bytes, whole) == 0 &&
           (rest == 0 || (address[whole] ^ prefix->bytes[whole]) >> (8 - rest) == 0);
}

static const Prefix *find_prefix(const uint8_t *address, const Prefix *prefixes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (has_prefix(address, &prefixes[i])) return &prefixes[i];
    }
    return NULL;
}

static bool is_public_v4(const uint8_t *address) { return !find_prefix(address, special_v4, COUNT_OF(special_v4)); }

bool address_is_public(const struct sockaddr *address) {
    if (address->sa_family == AF_INET)
        return is_public_v4((const uint8_t *)&((const struct sockaddr_in *)address)->sin_addr);
    if (address->sa_family != AF_INET6) return false;
    const uint8_t *bytes = ((const struct sockaddr_in6 *)address)->sin6_addr.s6_addr;
    const Prefix *embedding = find_prefix(bytes, embedding_v4, COUNT_OF(embedding_v4));
    if (embedding) return is_public_v4(bytes + embedding->bits / 8);
    return has_prefix(bytes, &global_unicast) && !find_prefix(bytes, special_v6, COUNT_OF(special_v6));
}

bool address_parse_range(const char *text, Prefix *range) {
    enum { ALL_BITS = 128, MOST_DIGITS = 3 };
    char address[INET6_ADDRSTRLEN] = "";
    size_t size = strcspn(text, "/");
    if (size >= sizeof address) return false;
    bool is_v6 = strchr(memcpy(address, text, size), ':') != NULL;
    *range = is_v6 ? (Prefix){0} : (Prefix)MAPPED_V4;
    if (inet_pton(is_v6 ? AF_INET6 : AF_INET, address, range->bytes + range->bits / 8) != 1) return false;
    unsigned long bits = ALL_BITS;
    if (text[size] == '/') {
        const char *digits = text + size + 1;
        size_t count = strspn(digits, "0123456789");
        if (count == 0 || count > MOST_DIGITS || digits[count] != '\0') return false;
        bits = range->bits + strtoul(digits, NULL, 10);
    }
    range->bits = (uint8_t)bits;
    return bits <= ALL_BITS;
}

bool address_is_in(const struct sockaddr *address, const Prefix *ranges, size_t count) {
    if (address->sa_family == AF_INET6)
        return find_prefix(((const struct sockaddr_in6 *)address)->sin6_addr.s6_addr, ranges, count) != NULL;
    if (address->sa_family != AF_INET) return false;
    Prefix mapped = MAPPED_V4;
    memcpy(mapped.bytes + mapped.bits / 8, &((const struct sockaddr_in *)address)->sin_addr, sizeof(struct in_addr));
    return find_prefix(mapped.bytes, ranges, count) != NULL;
}
