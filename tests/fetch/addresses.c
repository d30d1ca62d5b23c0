/* fetch() from a host that has several addresses. The resolver is a mock, and every address is on loopback. */
#include "grants.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>
#include <unistd.h>

enum { SILENT, REFUSING, SERVING, ADDRESS_COUNT };
static struct sockaddr_in addresses[ADDRESS_COUNT];

/* Each name has bad addresses, and then the server's. */
int getaddrinfo(const char *name, UNUSED const char *service, UNUSED const struct addrinfo *hints,
                struct addrinfo **found) {
    static struct addrinfo list[8];
    bool is_silent = strcmp(name, "silent.test") == 0;
    size_t last = is_silent ? 1 : COUNT_OF(list) - 1;
    for (size_t i = 0; i <= last; i++) {
        struct sockaddr_in *address = &addresses[i == last ? SERVING : is_silent ? SILENT : REFUSING];
        list[i] = (struct addrinfo){
            .ai_family = AF_INET, .ai_addr = (struct sockaddr *)address, .ai_next = i < last ? &list[i + 1] : NULL};
    }
    *found = list;
    return 0;
}

void freeaddrinfo(UNUSED struct addrinfo *found) {}

static uint16_t server_port(void) { return (uint16_t)strtoul(strrchr(getenv("PLAIN"), ':') + 1, NULL, 10); }

static mf_value grant_origin(mf_context *cx, void *origin) {
    mf_set(cx, mf_global(cx), "origin", mf_string(cx, origin));
    return mf_boolean(
        mf_grant_network(cx, &(mf_network){MF_SIZED(mf_network), .origins = (const char *[]){origin, NULL}}));
}

static void assert_that_it_is_reached(const char *host, const char *signal) {
    char origin[64], source[128];
    snprintf(origin, sizeof origin, "http://%s:%u", host, server_port());
    mf_worker *worker = connected_worker();
    EXPECT_RESULT(mf_worker_run(worker, grant_origin, origin), MF_OK, "true");
    snprintf(source, sizeof source, "fetch(`${origin}/echo`, { signal: %s }).then(r => r.status)", signal);
    EXPECT_EVAL(worker, source, "200");
    mf_worker_free(worker);
}

/* A socket that is bound but does not listen refuses. */
static int bound_to(const struct sockaddr_in *address) {
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(fd, (const struct sockaddr *)address, sizeof *address), 0);
    return fd;
}

static void test_the_next_address_is_tried_after_each_that_refuses(UNUSED void **state) {
    int fd = bound_to(&addresses[REFUSING]);
    assert_that_it_is_reached("refusing.test", "AbortSignal.timeout(5000)"); /* libcurl's own timeout comes later */
    close(fd);
}

/* The kernel ignores connections to a listener whose backlog is full. */
static void test_the_next_address_is_tried_after_one_that_is_silent(UNUSED void **state) {
    int listener = bound_to(&addresses[SILENT]), filler = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(listen(listener, 0), 0);
    assert_int_equal(connect(filler, (const struct sockaddr *)&addresses[SILENT], sizeof *addresses), 0);
    assert_that_it_is_reached("silent.test", "null");
    close(filler);
    close(listener);
}

int main(void) {
    for (uint32_t i = 0; i < ADDRESS_COUNT; i++) {
        addresses[i] = (struct sockaddr_in){.sin_family = AF_INET,
                                            .sin_port = htons(server_port()),
                                            .sin_addr.s_addr = htonl(INADDR_LOOPBACK + SERVING - i)};
    }
    const struct CMUnitTest tests[] = {
        API_TEST(test_the_next_address_is_tried_after_each_that_refuses),
        API_TEST(test_the_next_address_is_tried_after_one_that_is_silent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
