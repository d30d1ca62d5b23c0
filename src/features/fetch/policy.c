#include "features/fetch/policy.h"

#include <stdlib.h>
#include <strings.h>

static RealmSlot policy_slot, answerer_slot;

/* The length of the host at the start of `text`, or 0. */
static size_t measure_host(const char *text) {
    if (text[0] != '[') return strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_");
    size_t length = 1 + strspn(text + 1, "0123456789abcdefABCDEF:.");
    return text[length] == ']' ? length + 1 : 0;
}

bool origin_parse(const char *text, Origin *out) {
    enum { HTTP_PORT = 80, HTTPS_PORT = 443, MOST_DIGITS = 5 };
    *out = (Origin){.is_secure = strncasecmp(text, "https://", strlen("https://")) == 0};
    if (!out->is_secure && strncasecmp(text, "http://", strlen("http://")) != 0) return false;
    text += strlen("http://") + out->is_secure;
    size_t length = measure_host(text);
    if (length == 0 || length > LONGEST_HOST) return false;
    for (size_t i = 0; i < length; i++)
        out->host[i] = (char)(text[i] >= 'A' && text[i] <= 'Z' ? text[i] | 0x20 : text[i]);
    text += length;
    unsigned long port = out->is_secure ? HTTPS_PORT : HTTP_PORT;
    if (*text == ':') {
        size_t digits = strspn(++text, "0123456789");
        port = digits != 0 && digits <= MOST_DIGITS ? strtoul(text, NULL, 10) : 0;
        text += digits;
    }
    out->port = (uint16_t)port;
    return port != 0 && port <= UINT16_MAX && text[*text == '/'] == '\0';
}

bool network_policy_add(Context *cx, NetworkPolicy *policy, const char *origin) {
    Origin parsed;
    if (!origin_parse(origin, &parsed))
        return FAIL(false, throw_coded_type_error(cx, "ERR_INVALID_ARG_VALUE",
                                                  "'%s' is not an origin in ASCII, such as 'https://example.com:8443'",
                                                  origin));
    return VEC_PUSH(&policy->origins, parsed) || FAIL(false, throw_out_of_memory(cx));
}

NetworkPolicy *network_policy_copy(const NetworkPolicy *policy) {
    NetworkPolicy *copy = MEM_NEW(NetworkPolicy);
    if (!copy) return NULL;
    copy->allows_public = policy->allows_public;
    bool is_whole = !policy->extra_ca_file || (copy->extra_ca_file = mem_copy_string(policy->extra_ca_file));
    for (size_t i = 0; is_whole && i < policy->origins.count; i++)
        is_whole = VEC_PUSH(&copy->origins, policy->origins.items[i]);
    return is_whole ? copy : FAIL(NULL, network_policy_free(copy));
}

void network_policy_free(NetworkPolicy *policy) {
    if (!policy) return;
    VEC_FREE(&policy->origins);
    mem_free(policy->extra_ca_file);
    mem_free(policy);
}

static void release_policy(void *policy) { network_policy_free(policy); }

void network_grant(Context *cx, NetworkPolicy *policy, Value answerer) {
    Resource *holder = resource_new(cx, policy, release_policy,
                                    sizeof *policy + policy->origins.capacity * sizeof(Origin), RESOURCE_IMMUTABLE);
    slot_set(cx, &policy_slot, value_from_internal(&holder->cell));
    slot_set(cx, &answerer_slot, answerer);
}

static const NetworkPolicy *current_policy(const Context *cx) {
    Value holder = slot_get(cx, &policy_slot);
    return value_is_undefined(holder) ? NULL : ((Resource *)value_as_cell(holder))->data;
}

Reach network_reach(const Context *cx, const Origin *origin) {
    const NetworkPolicy *policy = current_policy(cx);
    if (!policy) return host_of(cx)->has_network && !host_worker(cx)->is_sandboxed ? REACH_UNRESTRICTED : REACH_NONE;
    for (size_t i = 0; i < policy->origins.count; i++) {
        const Origin *listed = &policy->origins.items[i];
        if (listed->is_secure == origin->is_secure && listed->port == origin->port &&
            strcmp(listed->host, origin->host) == 0)
            return REACH_LISTED;
    }
    return policy->allows_public ? REACH_PUBLIC : REACH_NONE;
}

const char *network_extra_ca_file(const Context *cx) {
    const NetworkPolicy *policy = current_policy(cx);
    return policy && policy->extra_ca_file ? policy->extra_ca_file : host_of(cx)->extra_ca_file;
}

Value network_answerer(const Context *cx) { return slot_get(cx, &answerer_slot); }
