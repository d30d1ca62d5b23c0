/* The inspector's address and banner. No socket is opened, so this can cover addresses that tests must not listen on.
 */
#include "../unit/unit.h"

#include "node/inspector/address.h"

#include <stdlib.h>
#include <string.h>

static void test_parts_that_are_left_out_have_defaults(UNUSED void **state) {
    static const char *const cases[][3] = {
        {"", "127.0.0.1", "9229"},          {"0", "127.0.0.1", "0"},         {":81", "127.0.0.1", "81"},
        {"localhost", "localhost", "9229"}, {"[::1]:65535", "::1", "65535"},
    };
    static const char *const mistakes[] = {"65536", "a:",   "a:b",    "a:-1",
                                           "::1",   "[::1", "[::1]1", "99999999999999999999"};
    ListenAddress address;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(address_parse(cases[i][0], &address));
        assert_string_equal(address.host, cases[i][1]);
        assert_string_equal(address.port, cases[i][2]);
    }
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) assert_false(address_parse(mistakes[i], &address));
}

static void test_any_address_but_loopback_gets_a_warning(UNUSED void **state) {
    static const struct {
        const char *host, *url;
        bool warns;
    } cases[] = {
        {"127.0.0.1", "ws://127.0.0.1:7/id\n", false}, {"127.8.0.1", "ws://127.8.0.1:7/id\n", false},
        {"::1", "ws://[::1]:7/id\n", false},           {"0.0.0.0", "ws://0.0.0.0:7/id\n", true},
        {"192.0.2.1", "ws://192.0.2.1:7/id\n", true},  {"::", "ws://[::]:7/id\n", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct addrinfo *found;
        struct sockaddr_storage address = {0};
        assert_int_equal(getaddrinfo(cases[i].host, "7", &(struct addrinfo){.ai_flags = AI_NUMERICHOST}, &found), 0);
        memcpy(&address, found->ai_addr, found->ai_addrlen);
        freeaddrinfo(found);
        char text[512];
        FILE *out = fmemopen(text, sizeof text, "w");
        address_announce(out, &address, "id");
        fclose(out);
        assert_non_null(strstr(text, cases[i].url));
        assert_int_equal(strstr(text, "Warning") == text, cases[i].warns);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_parts_that_are_left_out_have_defaults),
        cmocka_unit_test(test_any_address_but_loopback_gets_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
