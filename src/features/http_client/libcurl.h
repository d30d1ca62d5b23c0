/* libcurl.h: libcurl, which is loaded when it is first needed: linking it would load dozens of libraries at every
 * start. */
#pragma once

#define CURL_DISABLE_TYPECHECK /* whose macros would rename the fields below */
#include <curl/curl.h>

/* clang-format off */
#define LIBCURL_FUNCTIONS(X) \
    X(global_init) X(slist_append) X(slist_free_all) \
    X(easy_init) X(easy_setopt) X(easy_getinfo) X(easy_pause) X(easy_strerror) X(easy_cleanup) \
    X(multi_init) X(multi_setopt) X(multi_add_handle) X(multi_remove_handle) X(multi_assign) X(multi_socket_action) \
    X(multi_timeout) X(multi_info_read) X(multi_cleanup) \
    X(share_init) X(share_setopt) X(share_cleanup)
/* clang-format on */

#define LIBCURL_FIELD(name) __typeof__(curl_##name) *(name);
typedef struct Libcurl {
    LIBCURL_FUNCTIONS(LIBCURL_FIELD)
} Libcurl;

/* Filled in by libcurl_load(). */
extern Libcurl curl;

/* Any thread. Returns NULL, or why it cannot be used. */
const char *libcurl_load(void);
