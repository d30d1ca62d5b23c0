/* policy.h: where a realm may connect. It is kept and checked in C, since a script can change what lib/ does. */
#pragma once

#include "base/vec.h"
#include "host/library.h"

enum { LONGEST_HOST = 255 };

typedef struct Origin {
    bool is_secure;
    uint16_t port;
    char host[LONGEST_HOST + 1]; /* in lower case; an IPv6 address has its brackets */
} Origin;

/* Takes http://HOST[:PORT] or https://HOST[:PORT], in ASCII, perhaps with a slash at the end. */
MUST_USE bool origin_parse(const char *text, Origin *out);

/* Start with a zeroed one in `malloc` memory. */
typedef struct NetworkPolicy {
    VEC(Origin) origins; /* at whatever address they have */
    bool allows_public;  /* any other, at a public address */
    char *extra_ca_file; /* or NULL */
} NetworkPolicy;

/* Fails with a TypeError if it is not an origin. */
MUST_USE bool network_policy_add(Context *cx, NetworkPolicy *policy, const char *origin);
/* NULL if memory runs out. */
NetworkPolicy *network_policy_copy(const NetworkPolicy *policy);
void network_policy_free(NetworkPolicy *policy);
/* Gives the current realm that policy, which it takes over, in place of any other. `answerer` is undefined, or a
 * function that is asked first: it gets a Request, and gives a Response, or undefined to leave it to the policy. */
void network_grant(Context *cx, NetworkPolicy *policy, Value answerer);

typedef enum {
    REACH_NONE,
    REACH_PUBLIC, /* only if its address is */
    REACH_LISTED,
    REACH_UNRESTRICTED, /* the worker is trusted as the process is */
} Reach;

/* For the current realm. */
Reach network_reach(const Context *cx, const Origin *origin);
const char *network_extra_ca_file(const Context *cx);
Value network_answerer(const Context *cx);
