#include "features/http_client/libcurl.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

Libcurl curl;
static const char *failure;

/* OpenSSL would otherwise free its state in exit(), while workers may still be using it. */
static bool start(void *library) {
    enum { OPENSSL_INIT_NO_ATEXIT = 0x80000 };
    int (*init_crypto)(uint64_t options, const void *settings) = dlsym(library, "OPENSSL_init_crypto");
    return (!init_crypto || init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL)) &&
           curl.global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
}

static void load(void) {
    void *library = dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
#define LIBCURL_LOOKUP(name) &&(curl.name = dlsym(library, "curl_" #name))
    if (!(library LIBCURL_FUNCTIONS(LIBCURL_LOOKUP)))
        failure = "libcurl.so.4 could not be loaded; it must be installed to use the network";
    else if (!start(library))
        failure = "libcurl could not be started";
}

const char *libcurl_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return failure;
}
