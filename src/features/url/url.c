/* url.c: URL and URLSearchParams, node:url and node:querystring. */
#include "host/library.h"

static const PropertySpec globals[] = {
    LAZY_VALUE("URL", "internal/web/url", ATTR_NONE),
    LAZY_VALUE("URLSearchParams", "internal/web/url", ATTR_NONE),
};

const Feature url_feature = {
    .name = "URLs",
    .is_safe = true,
    .grants = GRANT_WEB,
    GLOBALS(globals),
    MODULES(LIBRARY_MODULE("url"), LIBRARY_MODULE("querystring")),
};
