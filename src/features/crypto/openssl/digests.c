/* digests.c: binding('digests'): hashes, HMAC and PBKDF2.
 * OpenSSL's own HMAC and PBKDF2 take a key or a count of any size in one call that cannot be interrupted, so both are
 * built here from its hashes (RFC 2104 and RFC 8018). */
#include "features/crypto/openssl/openssl.h"
#include "vm/object/buffer.h"

enum {
    PIECE_SIZE = 64 * KIB,
    MAX_BLOCK_SIZE = 200,    /* of SHA-3's whole state */
    MAX_XOF_SIZE = 16 * MIB, /* it is squeezed in one call */
    DIGEST_CHARGE = 2 * KIB, /* about what OpenSSL keeps for two contexts */
};

typedef struct Digest {
    EVP_MD *type;
    EVP_MD_CTX *inner;
    EVP_MD_CTX *outer; /* NULL unless it is an HMAC */
} Digest;

/* NULL if there is none. Some aliases, such as "RSA-SHA256", are known only to the old table of names. */
static EVP_MD *fetch_type(const char *name) {
    EVP_MD *type = ssl.EVP_MD_fetch(NULL, name, NULL);
    if (type) return type;
    const EVP_MD *alias = ssl.EVP_get_digestbyname(name);
    if (alias) type = ssl.EVP_MD_fetch(NULL, ssl.EVP_MD_get0_name(alias), NULL);
    ssl.ERR_clear_error();
    return type;
}

static size_t digest_size(const Digest *digest) { return (size_t)ssl.EVP_MD_get_size(digest->type); }
static bool is_extendable(const EVP_MD *type) { return ssl.EVP_MD_get_flags(type) & EVP_MD_FLAG_XOF; }

static void digest_clear(Digest *digest) {
    ssl.EVP_MD_CTX_free(digest->inner);
    ssl.EVP_MD_CTX_free(digest->outer);
    ssl.EVP_MD_free(digest->type);
}

static void digest_destroy(void *data) {
    digest_clear(data);
    mem_free(data);
}

static bool copy_state(EVP_MD_CTX **to, const EVP_MD_CTX *from) {
    return !from || ((*to = ssl.EVP_MD_CTX_new()) && ssl.EVP_MD_CTX_copy_ex(*to, from));
}

static void *digest_duplicate(void *data) {
    const Digest *original = data;
    Digest *digest = MEM_NEW(Digest);
    if (!digest) return NULL;
    if (original->type && ssl.EVP_MD_up_ref(original->type)) digest->type = original->type;
    if (digest->type == original->type && copy_state(&digest->inner, original->inner) &&
        copy_state(&digest->outer, original->outer))
        return digest;
    ssl.ERR_clear_error();
    digest_destroy(digest);
    return NULL;
}

static const WrapperClass digest_class = {.name = "Digest", .destroy = digest_destroy, .copy = digest_duplicate};

static bool absorb(Context *cx, EVP_MD_CTX *state, Octets input) {
    for (size_t at = 0; at < input.size; at += PIECE_SIZE) {
        CHECK_OR(false, context_poll(cx));
        CHECK_OR(false,
                 openssl_check(cx, ssl.EVP_DigestUpdate(state, input.data + at, MIN(input.size - at, PIECE_SIZE))));
    }
    return true;
}

static bool begin(Context *cx, EVP_MD_CTX **state, const EVP_MD *type) {
    if (!*state) *state = ssl.EVP_MD_CTX_new();
    return openssl_check(cx, *state && ssl.EVP_DigestInit_ex(*state, type, NULL));
}

static bool begin_with_pad(Context *cx, EVP_MD_CTX **state, const EVP_MD *type, Octets key, uint8_t filler) {
    uint8_t pad[MAX_BLOCK_SIZE];
    size_t size = (size_t)ssl.EVP_MD_get_block_size(type);
    for (size_t i = 0; i < size; i++) pad[i] = filler ^ (i < key.size ? key.data[i] : 0);
    bool has_begun = begin(cx, state, type) && absorb(cx, *state, (Octets){pad, size});
    ssl.OPENSSL_cleanse(pad, size);
    return has_begun;
}

/* An HMAC, unless `key_value` is undefined. The caller clears the zeroed `digest`, also on failure. */
static bool digest_open(Context *cx, Digest *digest, Value name_value, Value key_value) {
    const char *name;
    TRY_OR(false, name, name_of(cx, name_value));
    digest->type = fetch_type(name);
    bool is_keyed = !value_is_undefined(key_value);
    size_t block_size = digest->type ? (size_t)ssl.EVP_MD_get_block_size(digest->type) : 0;
    if (block_size == 0 || block_size > MAX_BLOCK_SIZE || (is_keyed && is_extendable(digest->type)))
        return FAIL(false, throw_coded_type_error(cx, "ERR_CRYPTO_INVALID_DIGEST", "Invalid digest: %s", name));
    if (!is_keyed) return begin(cx, &digest->inner, digest->type);

    Octets key;
    uint8_t hashed_key[EVP_MAX_MD_SIZE];
    CHECK_OR(false, octets_of(cx, key_value, &key));
    if (key.size > block_size) {
        CHECK_OR(false, begin(cx, &digest->inner, digest->type));
        CHECK_OR(false, absorb(cx, digest->inner, key));
        CHECK_OR(false, openssl_check(cx, ssl.EVP_DigestFinal_ex(digest->inner, hashed_key, NULL)));
        key = (Octets){hashed_key, digest_size(digest)};
    }
    return begin_with_pad(cx, &digest->inner, digest->type, key, 0x36) &&
           begin_with_pad(cx, &digest->outer, digest->type, key, 0x5C);
}

/* Ends the hash that is in `state`, which is the digest's inner one or a copy of it. */
static bool finish(Context *cx, const Digest *digest, EVP_MD_CTX *state, uint8_t out[EVP_MAX_MD_SIZE]) {
    unsigned size;
    CHECK_OR(false, openssl_check(cx, ssl.EVP_DigestFinal_ex(state, out, &size)));
    return !digest->outer ||
           openssl_check(cx, ssl.EVP_MD_CTX_copy_ex(state, digest->outer) && ssl.EVP_DigestUpdate(state, out, size) &&
                                 ssl.EVP_DigestFinal_ex(state, out, NULL));
}

/* Only an extendable hash looks at `size_value`. */
static Value digest_result(Context *cx, const Digest *digest, Value size_value) {
    if (!is_extendable(digest->type)) {
        uint8_t out[EVP_MAX_MD_SIZE];
        CHECK(finish(cx, digest, digest->inner, out));
        return result_from_octets(cx, out, digest_size(digest));
    }
    size_t size = digest_size(digest);
    BufferView *out;
    if (!value_is_undefined(size_value)) CHECK(size_of(cx, size_value, &size));
    if (size > MAX_XOF_SIZE)
        return throw_coded(cx, INTRINSIC_RANGE_ERROR_PROTOTYPE, "ERR_OUT_OF_RANGE",
                           "A digest may have at most %d bytes", MAX_XOF_SIZE);
    TRY(out, typed_array_new(cx, ELEMENT_UINT8, NULL, size));
    if (size > 0) CHECK(openssl_check(cx, ssl.EVP_DigestFinalXOF(digest->inner, view_data(out), size)));
    return value_from_object(&out->object);
}

/* digest(name, data, hmacKey, size) */
static Value digests_digest(Context *cx, Args args) {
    Digest digest = {0};
    Octets input;
    CHECK(openssl_load(cx));
    CHECK(octets_of(cx, args_get(args, 1), &input));
    bool has_absorbed =
        digest_open(cx, &digest, args_get(args, 0), args_get(args, 2)) && absorb(cx, digest.inner, input);
    Value result = has_absorbed ? digest_result(cx, &digest, args_get(args, 3)) : VALUE_EXCEPTION;
    digest_clear(&digest);
    return result;
}

/* open(name, hmacKey, original): a handle. If `original` is a hash's handle, it goes on from where that is. */
static Value digests_open(Context *cx, Args args) {
    Wrapper *handle;
    const Digest *original = NULL;
    CHECK(openssl_load(cx));
    if (!value_is_undefined(args_get(args, 2))) TRY(original, handle_data(cx, args.values[2], &digest_class));
    Digest *digest = MEM_NEW(Digest);
    if (!digest) return throw_out_of_memory(cx);
    TRY(handle, handle_new(cx, &digest_class, digest, DIGEST_CHARGE));
    CHECK(digest_open(cx, digest, args_get(args, 0), args_get(args, 1)));
    if (original) CHECK(openssl_check(cx, ssl.EVP_MD_CTX_copy_ex(digest->inner, original->inner)));
    return value_from_object(&handle->object);
}

/* update(handle, data) */
static Value digests_update(Context *cx, Args args) {
    const Digest *digest;
    Octets input;
    TRY(digest, handle_data(cx, args_get(args, 0), &digest_class));
    CHECK(octets_of(cx, args_get(args, 1), &input));
    return result_from_success(absorb(cx, digest->inner, input));
}

/* finish(handle, size): releases the handle. */
static Value digests_finish(Context *cx, Args args) {
    const Digest *digest;
    TRY(digest, handle_data(cx, args_get(args, 0), &digest_class));
    Value result = digest_result(cx, digest, args_get(args, 1));
    wrapper_release(cx, value_as_wrapper(args.values[0], &digest_class));
    return result;
}

static bool resume(Context *cx, EVP_MD_CTX *state, const EVP_MD_CTX *from, Octets input) {
    return openssl_check(cx, ssl.EVP_MD_CTX_copy_ex(state, from)) && absorb(cx, state, input);
}

/* `salted` is the HMAC's inner state after the salt, and `state` is for scratch. `out` starts zeroed. */
static bool pbkdf2_fill(Context *cx, const Digest *hmac, const EVP_MD_CTX *salted, EVP_MD_CTX *state, size_t iterations,
                        const BufferView *out) {
    size_t size = digest_size(hmac), total = view_length(out);
    for (size_t at = 0; at < total; at += size) {
        uint32_t index = (uint32_t)(at / size + 1);
        uint8_t link[EVP_MAX_MD_SIZE] = {index >> 24, index >> 16, index >> 8, index}, *block = view_data(out) + at;
        for (size_t round = 0; round < iterations; round++) {
            Octets input = {link, round == 0 ? sizeof index : size};
            CHECK_OR(false, resume(cx, state, round == 0 ? salted : hmac->inner, input));
            CHECK_OR(false, finish(cx, hmac, state, link));
            for (size_t i = 0; i < MIN(size, total - at); i++) block[i] ^= link[i];
        }
    }
    return true;
}

/* pbkdf2(name, password, salt, iterations, size) */
static Value digests_pbkdf2(Context *cx, Args args) {
    Octets password, salt;
    size_t iterations, size;
    BufferView *out;
    CHECK(openssl_load(cx));
    CHECK(octets_of(cx, args_get(args, 1), &password));
    CHECK(octets_of(cx, args_get(args, 2), &salt));
    CHECK(size_of(cx, args_get(args, 3), &iterations));
    CHECK(size_of(cx, args_get(args, 4), &size));
    TRY(out, typed_array_new(cx, ELEMENT_UINT8, NULL, size));
    Digest hmac = {0};
    EVP_MD_CTX *salted = ssl.EVP_MD_CTX_new(), *state = ssl.EVP_MD_CTX_new();
    bool is_done = openssl_check(cx, salted && state) && digest_open(cx, &hmac, args.values[0], args.values[1]) &&
                   resume(cx, salted, hmac.inner, salt) && pbkdf2_fill(cx, &hmac, salted, state, iterations, out);
    ssl.EVP_MD_CTX_free(salted);
    ssl.EVP_MD_CTX_free(state);
    digest_clear(&hmac);
    return is_done ? value_from_object(&out->object) : VALUE_EXCEPTION;
}

/* describe(name): {name, size, isExtendable}, or undefined if there is no such hash. */
static Value digests_describe(Context *cx, Args args) {
    const char *name;
    CHECK(openssl_load(cx));
    TRY(name, name_of(cx, args_get(args, 0)));
    EVP_MD *type = fetch_type(name);
    if (!type) return VALUE_UNDEFINED;
    Object *info = object_new(cx);
    object_put_named(cx, info, "name", value_from_ascii(cx, ssl.EVP_MD_get0_name(type)));
    object_put_named(cx, info, "size", value_from_int(ssl.EVP_MD_get_size(type)));
    object_put_named(cx, info, "isExtendable", value_from_bool(is_extendable(type)));
    ssl.EVP_MD_free(type);
    return value_from_object(info);
}

static void gather_name(UNUSED const EVP_MD *type, const char *name, UNUSED const char *target, void *list) {
    name_list_add(list, name);
}

/* names(): some may be of hashes that no provider has. */
static Value digests_names(Context *cx, UNUSED Args args) {
    NameList list = {0};
    CHECK(openssl_load(cx));
    ssl.EVP_MD_do_all_sorted(gather_name, &list);
    return result_from_names(cx, &list);
}

static const PropertySpec natives[] = {
    METHOD("describe", 1, digests_describe), METHOD("digest", 4, digests_digest), METHOD("finish", 2, digests_finish),
    METHOD("names", 0, digests_names),       METHOD("open", 3, digests_open),     METHOD("pbkdf2", 5, digests_pbkdf2),
    METHOD("scryptMix", 3, scrypt_mix),      METHOD("update", 2, digests_update),
};

const BindingSpec digests_binding = {.name = "digests", PROPERTIES(natives), .slot = &(RealmSlot){0}};
