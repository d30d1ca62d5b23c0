/* encoding.c: text as bytes: Buffer, TextEncoder and TextDecoder. */
#include "host/library.h"

extern const BindingSpec buffer_binding, decoders_binding;

static const PropertySpec globals[] = {
    LAZY_VALUE("Buffer", "buffer", ATTR_NONE),
    LAZY_VALUE("atob", "buffer", ATTR_ENUMERABLE),
    LAZY_VALUE("btoa", "buffer", ATTR_ENUMERABLE),
    LAZY_VALUE("TextEncoder", "internal/web/text_codec", ATTR_NONE),
    LAZY_VALUE("TextDecoder", "internal/web/text_codec", ATTR_NONE),
};

const Feature encoding_feature = {
    .name = "encodings",
    .is_safe = true,
    .grants = GRANT_WEB,
    GLOBALS(globals),
    MODULES(LIBRARY_MODULE("buffer"), LIBRARY_MODULE("string_decoder")),
    BINDINGS(&buffer_binding, &decoders_binding),
};
