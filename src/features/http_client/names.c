/* names.c: finding a host's addresses, on helper threads. libcurl would start a thread for each name, and wait for it
 * when a request is cancelled. */
#include "base/clock.h"
#include "features/http_client/internal.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>

/* So that one worker's slow names cannot take every helper. */
enum { MOST_LOOKUPS = 4, MOST_ADDRESSES = 8, MOST_KEPT = 64 };
#define KEPT_FOR (30 * NS_PER_SECOND)

typedef enum { NAME_QUEUED, NAME_LOOKING, NAME_KNOWN } NameState;

/* While it is being looked up, the helper has `error` and `addresses`, and it may outlive its client. */
struct HostName {
    BlockingJob job;
    Mail mail;
    Worker *worker;
    HttpClient *client;
    Link link, waiting;
    NameState state;
    uint64_t expiry;
    char host[LONGEST_HOST + 1];
    int family;
    int error;
    char addresses[MOST_ADDRESSES * (INET6_ADDRSTRLEN + 3)]; /* with commas between them */
};

static void look_up(BlockingJob *job) {
    HostName *name = CONTAINER_OF(job, HostName, job);
    struct addrinfo *found;
    name->error = getaddrinfo(name->host, NULL,
                              &(struct addrinfo){.ai_family = name->family, .ai_socktype = SOCK_STREAM}, &found);
    if (name->error) return;
    size_t size = 0, count = 0;
    for (const struct addrinfo *next = found; next && count < MOST_ADDRESSES; next = next->ai_next) {
        bool is_v6 = next->ai_family == AF_INET6;
        char text[INET6_ADDRSTRLEN];
        const void *bytes = is_v6 ? (void *)&((struct sockaddr_in6 *)next->ai_addr)->sin6_addr
                                  : (void *)&((struct sockaddr_in *)next->ai_addr)->sin_addr;
        if (!inet_ntop(next->ai_family, bytes, text, sizeof text)) continue;
        size += (size_t)snprintf(name->addresses + size, sizeof name->addresses - size, is_v6 ? "%s[%s]" : "%s%s",
                                 count++ ? "," : "", text);
    }
    freeaddrinfo(found);
}

static void post_answer(BlockingJob *job) {
    HostName *name = CONTAINER_OF(job, HostName, job);
    Worker *worker = name->worker;
    worker_post(worker, &name->mail);
    worker_release(worker);
}

static void mark_resolved(Exchange *exchange) {
    exchange->stage = STAGE_RESOLVED;
    mutex_lock(&exchange->client->lock);
    exchange_note_chore(exchange);
    mutex_unlock(&exchange->client->lock);
}

static void give_answer(Exchange *exchange, const HostName *name) {
    if (name->error) {
        exchange_finish(exchange, name->error == EAI_AGAIN ? "EAI_AGAIN" : "ENOTFOUND", "getaddrinfo %s: %s",
                        name->host, gai_strerror(name->error));
        return;
    }
    char entry[sizeof name->host + sizeof name->addresses + 16];
    snprintf(entry, sizeof entry, "+%s:%u:%s", name->host, exchange->request.origin.port, name->addresses);
    if ((exchange->addresses = mem_copy_string(entry)))
        mark_resolved(exchange);
    else
        exchange_lacks_memory(exchange);
}

static void answer_waiting(HostName *name) {
    name->state = NAME_KNOWN;
    name->expiry = name->error ? 0 : clock_monotonic() + KEPT_FOR;
    for (Link *link; (link = list_pop_front(&name->waiting));)
        give_answer(CONTAINER_OF(link, Exchange, waiting_link), name);
}

static void forget(HostName *name) {
    list_remove(&name->link);
    mem_free(name);
}

/* Also forgets the names that are too old, too many, or no longer wanted. */
static void start_lookups(HttpClient *client) {
    size_t kept = 0;
    uint64_t now = clock_monotonic();
    LIST_FOR_EACH (link, &client->names) {
        HostName *name = CONTAINER_OF(link, HostName, link);
        bool is_stale = name->state == NAME_KNOWN && (name->expiry < now || ++kept > MOST_KEPT);
        if (is_stale || (name->state == NAME_QUEUED && list_is_empty(&name->waiting))) {
            forget(name);
        } else if (name->state == NAME_QUEUED && client->lookup_count < MOST_LOOKUPS) {
            name->state = NAME_LOOKING;
            name->worker = worker_retain(client->worker);
            client->lookup_count++;
            if (sched_submit(client->worker->cx.runtime->sched, &name->job)) continue;
            name->error = EAI_AGAIN;
            post_answer(&name->job);
        }
    }
}

static void discard_answer(Mail *mail) { mem_free(CONTAINER_OF(mail, HostName, mail)); }

static bool deliver_answer(UNUSED Worker *worker, Mail *mail) {
    HostName *name = CONTAINER_OF(mail, HostName, mail);
    HttpClient *client = name->client;
    client->lookup_count--;
    answer_waiting(name);
    start_lookups(client);
    return true;
}

static HostName *find_name(HttpClient *client, const char *host, int family) {
    LIST_FOR_EACH (link, &client->names) {
        HostName *name = CONTAINER_OF(link, HostName, link);
        if (name->family != family || strcmp(name->host, host) != 0) continue;
        if (name->state != NAME_KNOWN || name->expiry >= clock_monotonic()) return name;
        forget(name);
    }
    HostName *name = MEM_NEW(HostName);
    if (!name) return NULL;
    name->job = (BlockingJob){.run = look_up, .done = post_answer};
    name->mail = (Mail){.deliver = deliver_answer, .discard = discard_answer};
    name->client = client;
    name->family = family;
    memcpy(name->host, host, strlen(host) + 1);
    list_init(&name->waiting);
    list_push_front(&client->names, &name->link);
    return name;
}

void names_resolve(Exchange *exchange) {
    const char *host = exchange->request.origin.host;
    exchange->stage = STAGE_RESOLVING;
    if (host[0] == '[' || inet_pton(AF_INET, host, &(struct in_addr){0}) == 1) {
        exchange->request.family = AF_UNSPEC;
        mark_resolved(exchange);
        return;
    }
    HostName *name = find_name(exchange->client, host, exchange->request.family);
    if (!name) {
        exchange_lacks_memory(exchange);
    } else if (name->state == NAME_KNOWN) {
        give_answer(exchange, name);
    } else {
        list_push_back(&name->waiting, &exchange->waiting_link);
        start_lookups(exchange->client);
    }
}

/* One that is being looked up is freed with its mail, which the closing worker discards. */
void names_close(HttpClient *client) {
    for (Link *link; (link = list_pop_front(&client->names));) {
        if (CONTAINER_OF(link, HostName, link)->state != NAME_LOOKING) mem_free(CONTAINER_OF(link, HostName, link));
    }
}
