/* crypto.c: the feature that gives `crypto` and node:crypto, and binding('secrets'), which needs no library.
 *
 * Random bytes come straight from the kernel at each call. So no pool of them lies in a heap that could be copied, and
 * a script that wants only those never loads OpenSSL. The rest is in openssl/, which a build may leave out. */
#include "features/crypto/crypto.h"

#include "host/library.h"
#include "vm/object/buffer.h"

#include <errno.h>
#include <sys/random.h>

#ifdef MAYFLY_OPENSSL
#include "features/crypto/openssl/openssl.h"
#endif

void crypto_load_ahead(void) {
#ifdef MAYFLY_OPENSSL
    openssl_try_load();
#endif
}

enum { PIECE_SIZE = 64 * KIB };

static bool fill_randomly(Context *cx, uint8_t *to, size_t size) {
    while (size > 0) {
        ssize_t count = getrandom(to, MIN(size, PIECE_SIZE), 0);
        if (count < 0 && errno != EINTR)
            return FAIL(false, throw_coded_error(cx, "ERR_CRYPTO_OPERATION_FAILED",
                                                 "The system gave no random bytes (errno %d)", errno));
        to += MAX(count, 0);
        size -= (size_t)MAX(count, 0);
        CHECK_OR(false, context_poll(cx));
    }
    return true;
}

static const BufferView *args_view(Context *cx, Args args, uint32_t index) {
    Value v = args_get(args, index);
    return value_is_view(v) ? value_as_view(v) : FAIL(NULL, throw_invalid_type(cx, "buffer", "Uint8Array", v));
}

/* fill(view): returns it. */
static Value secrets_fill(Context *cx, Args args) {
    const BufferView *view;
    TRY(view, args_view(cx, args, 0));
    size_t size = view_byte_length(view);
    if (size > 0) CHECK(fill_randomly(cx, view_data(view), size));
    return args.values[0];
}

/* Version 4 of RFC 9562. */
static Value secrets_uuid(Context *cx, UNUSED Args args) {
    uint8_t bytes[16];
    CHECK(fill_randomly(cx, bytes, sizeof bytes));
    bytes[6] = 0x40 | (bytes[6] & 0x0F);
    bytes[8] = 0x80 | (bytes[8] & 0x3F);
    char text[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    unsigned nibble = 0;
    for (char *c = text; *c; c++) {
        if (*c == '-') continue;
        *c = "0123456789abcdef"[(bytes[nibble / 2] >> (nibble % 2 ? 0 : 4)) & 15];
        nibble++;
    }
    return value_from_ascii(cx, text);
}

/* equal(a, b): takes a time that depends only on their sizes. */
static Value secrets_equal(Context *cx, Args args) {
    const BufferView *a, *b;
    TRY(a, args_view(cx, args, 0));
    TRY(b, args_view(cx, args, 1));
    size_t size = view_byte_length(a);
    if (size != view_byte_length(b)) return value_from_bool(false);
    volatile uint8_t difference = 0; /* so that the compiler cannot stop at the first */
    for (size_t i = 0; i < size; i++) {
        difference |= view_data(a)[i] ^ view_data(b)[i];
        CHECK(context_poll(cx));
    }
    return value_from_bool(difference == 0);
}

static const PropertySpec secrets[] = {
    METHOD("equal", 2, secrets_equal),
    METHOD("fill", 1, secrets_fill),
    METHOD("uuid", 0, secrets_uuid),
};

#define CRYPTO_MODULE "internal/web/crypto"

static const PropertySpec globals[] = {
    LAZY_VALUE("crypto", CRYPTO_MODULE, ATTR_ENUMERABLE),
    LAZY_VALUE("Crypto", CRYPTO_MODULE, ATTR_NONE),
#ifdef MAYFLY_OPENSSL
    LAZY_VALUE("CryptoKey", CRYPTO_MODULE "/crypto_key", ATTR_NONE),
    LAZY_VALUE("SubtleCrypto", CRYPTO_MODULE "/subtle", ATTR_NONE),
#endif
};

const Feature crypto_feature = {
    .name = "cryptography",
    .is_safe = true,
    .grants = GRANT_WEB,
    GLOBALS(globals),
#ifdef MAYFLY_OPENSSL
    MODULES(LIBRARY_MODULE("crypto")),
    BINDINGS(BINDING("secrets", secrets), &digests_binding, &ciphers_binding, &keys_binding, &numbers_binding),
#else
    BINDINGS(BINDING("secrets", secrets)),
#endif
};
