/* client.c: the life of a worker's exchanges, from its queue to their end, and of its connections. */
#include "base/clock.h"
#include "features/http_client/internal.h"

#include <errno.h>
#include <stdio.h>

enum {
    MOST_ACTIVE = 64, /* of a worker that is not trusted, since descriptors belong to the whole process */
    MOST_ACTIVE_UNRESTRICTED = 4096,
    MOST_UNREAD = 1024, /* that are not counted among those */
    STEPS_PER_TURN = 16,
    /* What libcurl and our own buffers take, by estimate. */
    TRANSFER_COST = 112 * KIB,
    SOCKET_COST = 64 * KIB,
};
/* A response that shares its connection cannot be held back alone, so libcurl may keep 32 MiB of each that is unread.
 * Under a smaller cap than this, each request has a connection to itself while it lasts. */
#define LEAST_CAP_FOR_MULTIPLEXING (1024 * MIB)
#define IDLE_TIME (4 * NS_PER_SECOND)
#define REVIEW_TIME (60 * NS_PER_SECOND)
#define STALL_TIME (300 * NS_PER_SECOND)

static Heap *heap_of(const HttpClient *client) { return &client->worker->cx.heap; }
static Sched *sched_of(const HttpClient *client) { return client->worker->cx.runtime->sched; }

/* ---- Any thread ---- */

void client_notify(HttpClient *client) {
    if (!atomic_exchange(&client->is_notified, true)) worker_post(client->worker, client->mail);
}

void exchange_note_news(Exchange *exchange) {
    if (list_is_empty(&exchange->news_link)) list_push_back(&exchange->client->news, &exchange->news_link);
    client_notify(exchange->client);
}

void exchange_note_chore(Exchange *exchange) {
    if (list_is_empty(&exchange->chore_link)) list_push_back(&exchange->client->chores, &exchange->chore_link);
    client_notify(exchange->client);
}

void exchange_finish(Exchange *exchange, const char *code, const char *format, ...) {
    mutex_lock(&exchange->client->lock);
    if (!exchange->is_finished) {
        exchange->is_finished = true;
        exchange->failure.code = code;
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(exchange->failure.message, sizeof exchange->failure.message, format, arguments);
        va_end(arguments);
        exchange_note_news(exchange);
        exchange_note_chore(exchange);
    }
    mutex_unlock(&exchange->client->lock);
}

void exchange_lacks_memory(Exchange *exchange) {
    exchange_finish(exchange, "ENOMEM", "The system has no memory to give");
}

/* ---- Exchanges ---- */

static void recharge(Exchange *exchange, size_t added, size_t removed) {
    gc_add_external(heap_of(exchange->client), added);
    gc_remove_external(heap_of(exchange->client), removed);
    exchange->charge += added - removed;
}

/* With the client's lock held. */
static void charge_response(Exchange *exchange) {
    size_t size = exchange->held + exchange->backlog + exchange->lines.capacity;
    size_t due = exchange->stage == STAGE_RUNNING ? TRANSFER_COST + size - MIN(size, (size_t)RECEIVE_AHEAD) : size;
    recharge(exchange, due, exchange->response_charge);
    exchange->response_charge = due;
}

static void count_unread(Exchange *exchange, bool is_unread) {
    exchange->client->unread_count += (size_t)(is_unread - exchange->is_unread);
    exchange->is_unread = is_unread;
}

static const char *copy_text(char **next, const char *text) {
    if (!text) return NULL;
    const char *copy = *next;
    *next = stpcpy(*next, text) + 1;
    return copy;
}

Exchange *exchange_open(HttpClient *client, const HttpRequest *request) {
    size_t size = sizeof(Exchange) + strlen(request->method) + strlen(request->target) + strlen(request->headers) +
                  (request->extra_ca_file ? strlen(request->extra_ca_file) : 0) + 4;
    Exchange *exchange = mem_alloc_zeroed(size);
    if (!exchange) return NULL;
    char *next = (char *)(exchange + 1);
    exchange->client = client;
    exchange->request = *request;
    exchange->request.method = copy_text(&next, request->method);
    exchange->request.target = copy_text(&next, request->target);
    exchange->request.headers = copy_text(&next, request->headers);
    exchange->request.extra_ca_file = copy_text(&next, request->extra_ca_file);
    exchange->room = RECEIVE_AHEAD;
    list_init(&exchange->pieces);
    list_init(&exchange->chore_link);
    list_init(&exchange->news_link);
    list_push_back(&client->exchanges, &exchange->link);
    list_push_back(&client->queued, &exchange->waiting_link);
    recharge(exchange, 3 * size, 0); /* libcurl copies the texts twice */
    client_notify(client);
    return exchange;
}

void exchange_close(Exchange *exchange) {
    exchange->is_closed = true;
    mutex_lock(&exchange->client->lock);
    exchange_note_chore(exchange);
    mutex_unlock(&exchange->client->lock);
}

static ByteVector take(ByteVector *bytes) {
    ByteVector taken = *bytes;
    *bytes = (ByteVector){0};
    return taken;
}

/* With the client's lock held. */
static void ask_to_resume(Exchange *exchange) {
    exchange->must_resume = true;
    exchange_note_chore(exchange);
}

ReadResult exchange_read(Exchange *exchange, ByteVector *bytes, HttpFailure *failure) {
    ReadResult result = READ_NOTHING_YET;
    mutex_lock(&exchange->client->lock);
    bool is_whole =
        exchange->has_ended_early || (exchange->is_finished && !exchange->failure.code && exchange->has_head);
    if (!list_is_empty(&exchange->pieces)) {
        Received *piece = CONTAINER_OF(list_pop_front(&exchange->pieces), Received, link);
        *bytes = piece->bytes;
        result = piece->kind;
        mem_free(piece);
        exchange->held -= bytes->count;
        /* If the response has put an end to the request's body, libcurl finishes only once sending is resumed. */
        if (exchange->is_starved || (exchange->is_full && exchange->held == 0)) ask_to_resume(exchange);
    } else if (is_whole && exchange->lines.count != 0) {
        *bytes = take(&exchange->lines);
        result = READ_LINES;
    } else if (is_whole) {
        result = exchange->is_finished ? READ_END : READ_EARLY_END;
    } else if (exchange->is_finished) {
        bool lacks_head = !exchange->failure.code;
        *failure =
            lacks_head ? (HttpFailure){"UND_ERR_SOCKET", "The response ended within its headers"} : exchange->failure;
        result = READ_FAILURE;
    }
    charge_response(exchange);
    mutex_unlock(&exchange->client->lock);
    if (result != READ_NOTHING_YET || !exchange->waiting_since)
        exchange->waiting_since = result == READ_NOTHING_YET ? clock_monotonic() : 0;
    return result;
}

void exchange_write(Exchange *exchange, ByteVector bytes) {
    ByteVector old = {0};
    mutex_lock(&exchange->client->lock);
    if (bytes.items) {
        old = exchange->sending;
        exchange->sent_before += exchange->sent;
        exchange->sending = bytes;
        exchange->sent = 0;
    }
    exchange->has_sent_all |= !bytes.items;
    if (exchange->is_starved) ask_to_resume(exchange);
    mutex_unlock(&exchange->client->lock);
    if (exchange->waiting_since) exchange->waiting_since = clock_monotonic();
    recharge(exchange, bytes.capacity, old.capacity);
    VEC_FREE(&old);
}

WriteState exchange_write_state(Exchange *exchange) {
    mutex_lock(&exchange->client->lock);
    WriteState state = exchange->is_finished                       ? WRITE_USELESS
                       : exchange->sent == exchange->sending.count ? WRITE_READY
                                                                   : WRITE_BUSY;
    mutex_unlock(&exchange->client->lock);
    return state;
}

void exchange_remind(Exchange *exchange) {
    mutex_lock(&exchange->client->lock);
    exchange_note_news(exchange);
    mutex_unlock(&exchange->client->lock);
}

void *client_take_news(HttpClient *client) {
    const Exchange *exchange;
    mutex_lock(&client->lock);
    do {
        Link *link = list_pop_front(&client->news);
        exchange = link ? CONTAINER_OF(link, Exchange, news_link) : NULL;
    } while (exchange && exchange->is_closed);
    mutex_unlock(&client->lock);
    return exchange ? exchange->request.owner : NULL;
}

/* What it has received can still be read. `multi` is NULL if the client has no driver. */
static void retire(Exchange *exchange, CURLM *multi) {
    if (exchange->stage == STAGE_RUNNING) transfer_stop(exchange, multi);
    if (exchange->stage != STAGE_QUEUED && exchange->stage != STAGE_OVER) exchange->client->active_count--;
    list_remove(&exchange->waiting_link);
    exchange->stage = STAGE_OVER;
    exchange->backlog = 0; /* no other thread has it now */
    count_unread(exchange, false);
}

static void exchange_free(Exchange *exchange, CURLM *multi) {
    retire(exchange, multi);
    mutex_lock(&exchange->client->lock);
    list_remove(&exchange->chore_link);
    list_remove(&exchange->news_link);
    mutex_unlock(&exchange->client->lock);
    list_remove(&exchange->link);
    recharge(exchange, 0, exchange->charge);
    LIST_FOR_EACH (link, &exchange->pieces) {
        VEC_FREE(&CONTAINER_OF(link, Received, link)->bytes);
        mem_free(CONTAINER_OF(link, Received, link));
    }
    VEC_FREE(&exchange->lines);
    VEC_FREE(&exchange->sending);
    mem_free(exchange->addresses);
    mem_free(exchange);
}

/* ---- Connections ---- */

/* Finishes `exchange` if that fails. */
static bool connect_driver(HttpClient *client, Exchange *exchange) {
    if (client->driver) return true;
    const char *problem = libcurl_load();
    if (problem) return FAIL(false, exchange_finish(exchange, "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM", "%s", problem));
    CURLSH *pool = curl.share_init();
    bool has_pool = pool && curl.share_setopt(pool, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT) == CURLSHE_OK &&
                    curl.share_setopt(pool, CURLSHOPT_SHARE, CURL_LOCK_DATA_DNS) == CURLSHE_OK;
    bool multiplexes = heap_of(client)->cap >= LEAST_CAP_FOR_MULTIPLEXING;
    if (has_pool && (client->driver = driver_join(sched_poller(sched_of(client)), multiplexes)))
        return (client->pool = pool);
    int error = has_pool ? errno : ENOMEM;
    if (pool) curl.share_cleanup(pool);
    return FAIL(false, exchange_finish(exchange, strerrorname_np(error), "%s", strerrordesc_np(error)));
}

static void charge_sockets(HttpClient *client) {
    mutex_lock(&client->lock);
    size_t count = client->sockets.count;
    mutex_unlock(&client->lock);
    if (count > client->charged_sockets)
        gc_add_external(heap_of(client), (count - client->charged_sockets) * SOCKET_COST);
    if (count < client->charged_sockets)
        gc_remove_external(heap_of(client), (client->charged_sockets - count) * SOCKET_COST);
    client->charged_sockets = count;
}

/* No exchange is running, so nothing in the driver refers to its connections. */
static void disconnect(HttpClient *client) {
    if (!client->driver) return;
    curl.share_cleanup(client->pool);
    driver_leave(client->driver);
    client->driver = NULL;
    client->pool = NULL;
}

/* ---- Working ---- */

/* A script may read none of its responses until it has them all, so those that wait for it must not hold up the rest.
 * They may take half of its cap. */
static bool has_room_for(const HttpClient *client, const Exchange *exchange) {
    size_t most = exchange->request.reach == REACH_UNRESTRICTED ? MOST_ACTIVE_UNRESTRICTED : MOST_ACTIVE;
    size_t affordable = heap_of(client)->cap / 2 / (TRANSFER_COST + SOCKET_COST);
    if (client->active_count < most) return true;
    return client->active_count < MIN(most + MIN(client->unread_count, (size_t)MOST_UNREAD), affordable);
}

static bool can_admit(const HttpClient *client) {
    return !list_is_empty(&client->queued) &&
           has_room_for(client, CONTAINER_OF(client->queued.next, Exchange, waiting_link));
}

static void admit_queued(HttpClient *client) {
    for (int step = 0; step < STEPS_PER_TURN && can_admit(client); step++) {
        Exchange *exchange = CONTAINER_OF(list_pop_front(&client->queued), Exchange, waiting_link);
        if (exchange->is_closed || !connect_driver(client, exchange)) continue;
        client->admitted_at = clock_monotonic();
        if (exchange->waiting_since) exchange->waiting_since = client->admitted_at;
        client->active_count++;
        names_resolve(exchange);
    }
}

static void resume(Exchange *exchange) {
    mutex_lock(&exchange->client->lock);
    bool stays_full = exchange->is_full && exchange->held != 0;
    if (exchange->is_full && !stays_full) {
        /* libcurl copies again whatever of its backlog is not taken at once. */
        exchange->room = RECEIVE_AHEAD + exchange->backlog;
        exchange->backlog = 0;
    }
    exchange->is_full = stays_full;
    exchange->is_starved = false;
    mutex_unlock(&exchange->client->lock);
    CURLcode result = curl.easy_pause(exchange->easy, stays_full ? CURLPAUSE_RECV : CURLPAUSE_CONT);
    if (result != CURLE_OK) transfer_complete(exchange, result);
}

static bool do_chore(HttpClient *client, CURLM *multi) {
    mutex_lock(&client->lock);
    Link *link = list_pop_front(&client->chores);
    Exchange *exchange = link ? CONTAINER_OF(link, Exchange, chore_link) : NULL;
    bool is_finished = exchange && exchange->is_finished, must_resume = exchange && exchange->must_resume;
    bool must_try_next = exchange && exchange->must_try_next && !exchange->has_head;
    if (exchange) exchange->must_resume = exchange->must_try_next = false;
    mutex_unlock(&client->lock);
    if (!exchange) return false;
    if (exchange->is_closed) return FAIL(true, exchange_free(exchange, multi));
    if (is_finished) {
        retire(exchange, multi);
    } else if (exchange->stage == STAGE_RESOLVED) {
        exchange->stage = STAGE_RUNNING;
        transfer_start(exchange, multi);
    } else {
        if (must_try_next) transfer_try_next(exchange);
        if (must_resume) resume(exchange);
    }
    bool ends_early =
        exchange->stage == STAGE_RUNNING && !exchange->has_ended_early && transfer_has_ended_early(exchange);
    exchange->has_ended_early |= ends_early;
    mutex_lock(&client->lock);
    if (ends_early) exchange_note_news(exchange);
    exchange->room = RECEIVE_AHEAD;
    count_unread(exchange, exchange->stage == STAGE_RUNNING && exchange->is_full);
    charge_response(exchange);
    mutex_unlock(&client->lock);
    return true;
}

static void fail_stalled(HttpClient *client, uint64_t now) {
    enum { SECONDS = STALL_TIME / NS_PER_SECOND };
    LIST_FOR_EACH (link, &client->exchanges) {
        Exchange *exchange = CONTAINER_OF(link, Exchange, link);
        if (!exchange->waiting_since || now < exchange->waiting_since + STALL_TIME) continue;
        mutex_lock(&client->lock);
        bool has_head = exchange->has_head;
        mutex_unlock(&client->lock);
        if (exchange->stage == STAGE_RUNNING)
            exchange_finish(exchange, has_head ? "UND_ERR_BODY_TIMEOUT" : "UND_ERR_HEADERS_TIMEOUT",
                            "The server has sent nothing for %d seconds", SECONDS);
        else if (exchange->stage == STAGE_QUEUED && now >= client->admitted_at + STALL_TIME)
            exchange_finish(exchange, "UND_ERR_CONNECT_TIMEOUT",
                            "It has waited %d seconds for one of %zu other requests to end; %zu have unread responses",
                            SECONDS, client->active_count, client->unread_count);
    }
}

static void review_due(Timer *timer) { client_notify(CONTAINER_OF(timer, HttpClient, timer)); }

static void review(HttpClient *client) {
    if (!client->driver) return;
    uint64_t now = clock_monotonic();
    bool is_idle = client->active_count == 0,
         is_due = is_idle == client->is_idle && client->next_review && now >= client->next_review;
    if (is_due && is_idle) {
        disconnect(client);
        client->next_review = 0;
        return;
    }
    if (is_due) fail_stalled(client, now);
    if (!is_due && is_idle == client->is_idle && client->next_review) return;
    client->is_idle = is_idle;
    client->next_review = now + (is_idle ? IDLE_TIME : REVIEW_TIME);
    timer_start(sched_timers(sched_of(client)), &client->timer, client->next_review);
}

void client_work(HttpClient *client) {
    client->is_notified = false;
    admit_queued(client);
    CURLM *multi = client->driver ? driver_lock(client->driver) : NULL;
    int step = 0;
    /* Each gets half the turn, so that neither starves the other. */
    while (step < STEPS_PER_TURN / 2 && multi && driver_serve_socket(client->driver, client)) step++;
    bool has_more = step == STEPS_PER_TURN / 2;
    while (step < STEPS_PER_TURN && do_chore(client, multi)) step++;
    if (multi) driver_unlock(client->driver);
    if (has_more || step == STEPS_PER_TURN || can_admit(client)) client_notify(client);
    review(client);
    charge_sockets(client);
}

HttpClient *client_new(Worker *worker, Mail *mail) {
    HttpClient *client = MEM_NEW(HttpClient);
    if (!client) return NULL;
    client->worker = worker;
    client->mail = mail;
    client->timer.fire = review_due;
    Link *lists[] = {&client->exchanges, &client->queued, &client->names,
                     &client->chores,    &client->news,   &client->ready_sockets};
    for (size_t i = 0; i < COUNT_OF(lists); i++) list_init(lists[i]);
    return client;
}

void client_close(HttpClient *client) {
    timer_cancel(sched_timers(sched_of(client)), &client->timer);
    CURLM *multi = client->driver ? driver_lock(client->driver) : NULL;
    LIST_FOR_EACH (link, &client->exchanges) exchange_free(CONTAINER_OF(link, Exchange, link), multi);
    if (multi) driver_unlock(client->driver);
    disconnect(client);
    names_close(client);
    VEC_FREE(&client->sockets);
    charge_sockets(client);
    mem_free(client);
}
