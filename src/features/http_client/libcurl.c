#include "features/http_client/libcurl.h"

#include <dlfcn.h>
#include <pthread.h>

Libcurl curl;
static const char *failure;

static void load(void) {
    void *library = dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
#define LIBCURL_LOOKUP(name) &&(curl.name = dlsym(library, "curl_" #name))
    if (!(library LIBCURL_FUNCTIONS(LIBCURL_LOOKUP)))
        failure = "libcurl.so.4 could not be loaded; it must be installed to use the network";
    else if (curl.global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        failure = "libcurl could not be started";
}

const char *libcurl_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return failure;
}
