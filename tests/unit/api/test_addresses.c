/* The rule for "the public internet", as a pure function. Nothing here opens a socket. */
#include "../unit.h"

#include "base/common.h"
#include "features/fetch/address.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

static bool is_public(const char *text) {
    struct sockaddr_in v4 = {.sin_family = AF_INET};
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6};
    if (inet_pton(AF_INET, text, &v4.sin_addr) == 1) return address_is_public((struct sockaddr *)&v4);
    assert_int_equal(inet_pton(AF_INET6, text, &v6.sin6_addr), 1);
    return address_is_public((struct sockaddr *)&v6);
}

static void expect(const char *text, bool expected) {
    if (is_public(text) != expected) fail_msg("%s", text);
}

static void expect_in_every_form(const char *text, bool expected) {
    char form[64];
    uint8_t bytes[4];
    expect(text, expected);
    snprintf(form, sizeof form, "::ffff:%s", text);
    expect(form, expected);
    snprintf(form, sizeof form, "64:ff9b::%s", text);
    expect(form, expected);
    inet_pton(AF_INET, text, bytes);
    snprintf(form, sizeof form, "2002:%02x%02x:%02x%02x::1", bytes[0], bytes[1], bytes[2], bytes[3]);
    expect(form, expected);
}

static void test_the_edges_of_ipv4_ranges(UNUSED void **state) {
    static const char *const special[] = {
        "0.0.0.0",        "0.255.255.255",   "10.0.0.0",    "10.255.255.255",  "100.64.0.0",      "100.127.255.255",
        "127.0.0.1",      "127.255.255.255", "169.254.0.0", "169.254.255.255", "172.16.0.0",      "172.31.255.255",
        "192.0.0.8",      "192.0.2.1",       "192.88.99.1", "192.168.0.0",     "192.168.255.255", "198.18.0.0",
        "198.19.255.255", "198.51.100.1",    "203.0.113.1", "224.0.0.0",       "240.0.0.1",       "255.255.255.255"};
    static const char *const ordinary[] = {"1.0.0.0",     "9.255.255.255",   "11.0.0.0",       "100.63.255.255",
                                           "100.128.0.0", "126.255.255.255", "128.0.0.0",      "169.253.255.255",
                                           "169.255.0.0", "172.15.255.255",  "172.32.0.0",     "192.0.1.0",
                                           "192.169.0.0", "198.20.0.0",      "223.255.255.255"};
    for (size_t i = 0; i < COUNT_OF(special); i++) expect_in_every_form(special[i], false);
    for (size_t i = 0; i < COUNT_OF(ordinary); i++) expect_in_every_form(ordinary[i], true);
}

static void test_ipv6_ranges(UNUSED void **state) {
    static const char *const special[] = {
        "::",          "::1",     "::11.0.0.0", "::ffff:0:11.0.0.0", "64:ff9b:1::1", "100::1",  "2001::1", "2001:1ff::",
        "2001:db8::1", "3fff::1", "5f00::1",    "fc00::1",           "fdff::1",      "fe80::1", "fec0::1", "ff02::1"};
    static const char *const ordinary[] = {"2001:200::", "2001:db9::", "2003::1", "2600::1", "3ffe::1"};
    for (size_t i = 0; i < COUNT_OF(special); i++) expect(special[i], false);
    for (size_t i = 0; i < COUNT_OF(ordinary); i++) expect(ordinary[i], true);
    assert_false(address_is_public(&(struct sockaddr){.sa_family = AF_UNIX}));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_the_edges_of_ipv4_ranges),
                                       cmocka_unit_test(test_ipv6_ranges)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
