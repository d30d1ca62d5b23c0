#include "node/inspector/address.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_number(const char *text) { return *text && text[strspn(text, "0123456789")] == '\0'; }

/* A part that is left out is empty. */
static bool split(const char *text, ListenAddress *out) {
    bool is_bracketed = *text == '[';
    const char *host = text + is_bracketed, *end = host + strcspn(host, is_bracketed ? "]" : ":");
    if ((is_bracketed && *end != ']') || (size_t)(end - host) >= sizeof out->host) return false;
    *out = (ListenAddress){0};
    memcpy(out->host, host, (size_t)(end - host));
    const char *port = end + is_bracketed;
    if (!*port) return true;
    if (*port++ != ':' || !is_number(port) || strlen(port) >= sizeof out->port || strtol(port, NULL, 10) > UINT16_MAX)
        return false;
    memcpy(out->port, port, strlen(port));
    return true;
}

bool address_parse(const char *text, ListenAddress *address) {
    char as_port[16];
    snprintf(as_port, sizeof as_port, ":%s", text);
    if (!split(is_number(text) ? as_port : text, address)) return false;
    if (!*address->host) snprintf(address->host, sizeof address->host, "127.0.0.1");
    if (!*address->port) snprintf(address->port, sizeof address->port, "9229");
    return true;
}

static bool is_loopback(const struct sockaddr_storage *address) {
    if (address->ss_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
}

void address_announce(FILE *out, const struct sockaddr_storage *bound, const char *target_id) {
    ListenAddress name = {0};
    bool is_v6 = bound->ss_family == AF_INET6;
    getnameinfo((const struct sockaddr *)bound, sizeof *bound, name.host, sizeof name.host, name.port, sizeof name.port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    if (!is_loopback(bound))
        fprintf(out,
                "Warning: the inspector is listening on %s, which is not a loopback address. Anyone who can reach it "
                "can run any code in this process.\n",
                name.host);
    fprintf(out, "Debugger listening on ws://%s%s%s:%s/%s\nFor help, see: https://nodejs.org/en/docs/inspector\n",
            is_v6 ? "[" : "", name.host, is_v6 ? "]" : "", name.port, target_id);
}

bool address_is_safe_host(const char *header) {
    ListenAddress parts;
    struct in6_addr v6;
    struct in_addr v4;
    if (!split(header, &parts)) return false;
    /* Some browsers let a page reach this machine by the unspecified address. */
    if (*header == '[') return inet_pton(AF_INET6, parts.host, &v6) == 1 && !IN6_IS_ADDR_UNSPECIFIED(&v6);
    if (inet_pton(AF_INET, parts.host, &v4) == 1) return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT != 0;
    return strcasecmp(parts.host, "localhost") == 0;
}
