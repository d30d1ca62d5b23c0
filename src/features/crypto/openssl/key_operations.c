/* key_operations.c: signing, encrypting, agreeing on a secret, and generating keys.
 * Where a native takes settings, they are its last arguments: names and values, as `openssl pkeyutl -pkeyopt` has them.
 */
#include "features/crypto/openssl/openssl.h"

#include <errno.h>

enum {
    MAX_RESULT_SIZE = 2 * MAX_NUMBER_BITS / 8 + 64, /* a DSA signature has two numbers */
    MAX_SETTING_SIZE = MIB,                         /* of an OAEP label, in hexadecimal */
    MAX_MESSAGE_SIZE = 32 * MIB,                    /* EdDSA hashes its message twice, in one call */
};

/* lib/internal/web/crypto/keys.js has the same order. */
typedef enum { TRANSFORM_SIGN, TRANSFORM_RECOVER, TRANSFORM_ENCRYPT, TRANSFORM_DECRYPT, TRANSFORM_COUNT } Transform;

static bool apply_settings(Context *cx, EVP_PKEY_CTX *operation, Args args, uint32_t first) {
    for (uint32_t i = first; i + 1 < args.count; i += 2) {
        const char *name;
        String *text;
        Octets value;
        TRY_OR(false, name, name_of(cx, args.values[i]));
        TRY_OR(false, text, args_string(cx, args, i + 1, "setting"));
        CHECK_OR(false, octets_up_to(cx, value_from_string(text), MAX_SETTING_SIZE, "A setting", &value));
        CHECK_OR(false, openssl_check(cx, ssl.EVP_PKEY_CTX_ctrl_str(operation, name, (const char *)value.data)));
    }
    return true;
}

/* Takes over `operation`, and returns it ready for use, or NULL. */
static EVP_PKEY_CTX *prepare(Context *cx, EVP_PKEY_CTX *operation, int (*init)(EVP_PKEY_CTX *), Args args,
                             uint32_t first_setting) {
    if (openssl_check(cx, operation && init(operation) > 0) && apply_settings(cx, operation, args, first_setting))
        return operation;
    ssl.EVP_PKEY_CTX_free(operation);
    return NULL;
}

/* For the key that is the first argument. */
static EVP_PKEY_CTX *begin(Context *cx, int (*init)(EVP_PKEY_CTX *), Args args, uint32_t first_setting) {
    EVP_PKEY *key;
    TRY_OR(NULL, key, key_of(cx, args_get(args, 0)));
    CHECK_OR(NULL, context_poll(cx));
    return prepare(cx, ssl.EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL), init, args, first_setting);
}

/* OpenSSL takes some sizes as ints. Whatever is longer than this it refuses, as it would the whole. */
static size_t clamp(size_t size) { return MIN(size, 2 * (size_t)MAX_RESULT_SIZE); }

/* transform(handle, transform, input, ...settings). What is signed is a digest. */
Value key_transform(Context *cx, Args args) {
    Octets input;
    size_t chosen, size = MAX_RESULT_SIZE;
    uint8_t out[MAX_RESULT_SIZE];
    CHECK(openssl_load(cx));
    CHECK(size_of(cx, args_get(args, 1), &chosen));
    CHECK(octets_of(cx, args_get(args, 2), &input));
    const struct {
        int (*init)(EVP_PKEY_CTX *operation);
        int (*run)(EVP_PKEY_CTX *operation, uint8_t *out, size_t *out_size, const uint8_t *in, size_t in_size);
    } transforms[TRANSFORM_COUNT] =
        {
            [TRANSFORM_SIGN] = {ssl.EVP_PKEY_sign_init, ssl.EVP_PKEY_sign},
            [TRANSFORM_RECOVER] = {ssl.EVP_PKEY_verify_recover_init, ssl.EVP_PKEY_verify_recover},
            [TRANSFORM_ENCRYPT] = {ssl.EVP_PKEY_encrypt_init, ssl.EVP_PKEY_encrypt},
            [TRANSFORM_DECRYPT] = {ssl.EVP_PKEY_decrypt_init, ssl.EVP_PKEY_decrypt},
        },
      *transform = &transforms[chosen % TRANSFORM_COUNT];
    EVP_PKEY_CTX *operation;
    TRY(operation, begin(cx, transform->init, args, 3));
    int status = transform->run(operation, out, &size, input.data, clamp(input.size));
    ssl.EVP_PKEY_CTX_free(operation);
    /* If ECDSA is refused memory for its encoding, it claims success with a size of -1. */
    CHECK(openssl_check(cx, status > 0 && size <= sizeof out));
    ssl.ERR_clear_error();
    return result_from_octets(cx, out, size);
}

/* verify(handle, digest, signature, ...settings) */
Value key_verify(Context *cx, Args args) {
    Octets digest, signature;
    EVP_PKEY_CTX *operation;
    CHECK(openssl_load(cx));
    CHECK(octets_of(cx, args_get(args, 1), &digest));
    CHECK(octets_of(cx, args_get(args, 2), &signature));
    TRY(operation, begin(cx, ssl.EVP_PKEY_verify_init, args, 3));
    int status = ssl.EVP_PKEY_verify(operation, signature.data, clamp(signature.size), digest.data, clamp(digest.size));
    ssl.EVP_PKEY_CTX_free(operation);
    CHECK(openssl_accept_answer(cx));
    return value_from_bool(status == 1);
}

/* derive(handle, peer, ...settings) */
Value key_derive(Context *cx, Args args) {
    EVP_PKEY *peer;
    EVP_PKEY_CTX *operation;
    uint8_t out[MAX_RESULT_SIZE];
    size_t size = 0;
    TRY(peer, key_of(cx, args_get(args, 1)));
    TRY(operation, begin(cx, ssl.EVP_PKEY_derive_init, args, 2));
    bool is_done = ssl.EVP_PKEY_derive_set_peer_ex(operation, peer, true) > 0 &&
                   ssl.EVP_PKEY_derive(operation, NULL, &size) > 0 && size <= sizeof out &&
                   ssl.EVP_PKEY_derive(operation, out, &size) > 0;
    ssl.EVP_PKEY_CTX_free(operation);
    CHECK(openssl_check(cx, is_done));
    return result_from_octets(cx, out, size);
}

static EVP_PKEY *read_key_and_message(Context *cx, Args args, Octets *message) {
    CHECK_OR(NULL, octets_up_to(cx, args_get(args, 1), MAX_MESSAGE_SIZE, "A message for EdDSA", message));
    return context_poll(cx) ? key_of(cx, args_get(args, 0)) : NULL;
}

/* signMessage(handle, message): for EdDSA, which does its own hashing. The message must not be in a shared buffer: one
 * that changed between the two passes would give the key away. */
Value key_sign_message(Context *cx, Args args) {
    EVP_PKEY *key;
    Octets message;
    uint8_t out[MAX_RESULT_SIZE];
    size_t size = sizeof out;
    TRY(key, read_key_and_message(cx, args, &message));
    EVP_MD_CTX *state = ssl.EVP_MD_CTX_new();
    bool is_done = state && ssl.EVP_DigestSignInit(state, NULL, NULL, NULL, key) > 0 &&
                   ssl.EVP_DigestSign(state, out, &size, message.data, message.size) > 0;
    ssl.EVP_MD_CTX_free(state);
    CHECK(openssl_check(cx, is_done));
    return result_from_octets(cx, out, size);
}

/* verifyMessage(handle, message, signature) */
Value key_verify_message(Context *cx, Args args) {
    EVP_PKEY *key;
    Octets message, signature;
    CHECK(octets_of(cx, args_get(args, 2), &signature));
    TRY(key, read_key_and_message(cx, args, &message));
    EVP_MD_CTX *state = ssl.EVP_MD_CTX_new();
    bool is_ready = state && ssl.EVP_DigestVerifyInit(state, NULL, NULL, NULL, key) > 0;
    errno = 0;
    bool is_valid =
        is_ready && ssl.EVP_DigestVerify(state, signature.data, signature.size, message.data, message.size) == 1;
    bool was_refused_memory = !is_valid && errno == ENOMEM; /* for which EdDSA queues no error */
    ssl.EVP_MD_CTX_free(state);
    CHECK(openssl_check(cx, is_ready && !was_refused_memory));
    CHECK(openssl_accept_answer(cx));
    return value_from_bool(is_valid);
}

/* The search for primes calls this between its exponentiations. It then holds no lock, has nothing on the error queue,
 * and keeps no pointer to its thread's generator, so it can go on from another thread. Not every caller heeds a
 * refusal, but the test of the next likely prime does. */
static int poll_in_search(EVP_PKEY_CTX *operation) {
    Context *cx = ssl.EVP_PKEY_CTX_get_app_data(operation);
    return cx->unwind == UNWIND_NONE && context_poll(cx);
}

/* generate(source, makesParameters, ...settings): a handle. `source` is the name of a type, or the handle of its
 * parameters. The caller has bounded the sizes in the settings. */
Value key_generate(Context *cx, Args args) {
    EVP_PKEY_CTX *operation;
    CHECK(openssl_load(cx));
    if (value_is_string(args_get(args, 0))) {
        const char *type;
        TRY(type, name_of(cx, args.values[0]));
        int (*init)(EVP_PKEY_CTX *) =
            value_is_truthy(args_get(args, 1)) ? ssl.EVP_PKEY_paramgen_init : ssl.EVP_PKEY_keygen_init;
        TRY(operation, prepare(cx, ssl.EVP_PKEY_CTX_new_from_name(NULL, type, NULL), init, args, 2));
    } else {
        TRY(operation, begin(cx, ssl.EVP_PKEY_keygen_init, args, 2));
    }
    ssl.EVP_PKEY_CTX_set_app_data(operation, cx);
    ssl.EVP_PKEY_CTX_set_cb(operation, poll_in_search);
    EVP_PKEY *key = NULL;
    ssl.EVP_PKEY_generate(operation, &key);
    ssl.EVP_PKEY_CTX_free(operation);
    return result_from_key(cx, key);
}
