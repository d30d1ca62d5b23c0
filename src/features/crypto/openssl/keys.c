/* keys.c: binding('keys'): asymmetric keys, and their encodings and parts. Parts have OpenSSL's names.
 * Invariant: no key that has a handle is so large that one operation with it takes long. */
#include "features/crypto/openssl/openssl.h"

#include <stdio.h>

enum {
    MAX_DER_SIZE = 16 * KIB,
    /* Decoding a private DSA or DH key computes the public one, before its size can be checked. This has room for
     * DSA with 3072 bits and DH with 8192. */
    MAX_EXPONENTIATING_DER_SIZE = 1200,
    MAX_PARTS = 8,
    MAX_RSA_FACTORS = 10,
    KEY_CHARGE = 4 * KIB, /* and two bytes for each bit, for RSA's parts and their Montgomery forms */
};

/* lib/internal/web/crypto/keys.js has the same order. */
typedef enum { FORMAT_SPKI, FORMAT_PKCS8, FORMAT_BARE_PUBLIC, FORMAT_BARE_PRIVATE } KeyFormat;

static void key_destroy(void *data) { ssl.EVP_PKEY_free(data); }
/* A key is never changed, and OpenSSL lets any number of threads use one. */
static void *key_copy(void *data) { return ssl.EVP_PKEY_up_ref(data) ? data : NULL; }
static const WrapperClass key_class = {.name = "Key", .destroy = key_destroy, .copy = key_copy};

EVP_PKEY *key_of(Context *cx, Value handle) { return handle_data(cx, handle, &key_class); }

/* 0 if it has no such part. */
static int part_bits(const EVP_PKEY *key, const char *name) {
    BIGNUM *part = NULL;
    int bits = ssl.EVP_PKEY_get_bn_param(key, name, &part) ? ssl.BN_num_bits(part) : 0;
    ssl.BN_clear_free(part);
    return bits;
}

/* Of the parts `prefix`1, `prefix`2 and so on. */
static int series_bits(const EVP_PKEY *key, const char *prefix) {
    int total = 0;
    for (int i = 1; i <= MAX_RSA_FACTORS; i++) {
        char name[32];
        snprintf(name, sizeof name, "%s%d", prefix, i);
        int bits = part_bits(key, name);
        if (bits == 0 && i > 2) break;
        total += bits;
    }
    return total;
}

/* OpenSSL does not check that the other parts of a key are in proportion to its modulus. */
static bool is_too_large(const EVP_PKEY *key) {
    int bits = ssl.EVP_PKEY_get_bits(key), most = bits + MAX_RSA_FACTORS;
    if (bits > MAX_NUMBER_BITS) return true;
    if (ssl.EVP_PKEY_is_a(key, "RSA") || ssl.EVP_PKEY_is_a(key, "RSA-PSS"))
        return part_bits(key, "d") > most || series_bits(key, "rsa-factor") > most ||
               series_bits(key, "rsa-exponent") > most;
    bool is_finite_field =
        ssl.EVP_PKEY_is_a(key, "DSA") || ssl.EVP_PKEY_is_a(key, "DH") || ssl.EVP_PKEY_is_a(key, "DHX");
    return is_finite_field && (part_bits(key, "priv") > most || part_bits(key, "q") > most);
}

static Value throw_too_large(Context *cx) {
    return throw_coded(cx, INTRINSIC_RANGE_ERROR_PROTOTYPE, "ERR_CRYPTO_INVALID_KEYLEN",
                       "The key is too large: the most is %d bits", MAX_NUMBER_BITS);
}

Value result_from_key(Context *cx, EVP_PKEY *key) {
    if (!key) return throw_openssl(cx);
    bool is_refused = is_too_large(key);
    size_t charge = KEY_CHARGE + 2 * (size_t)MAX(ssl.EVP_PKEY_get_bits(key), 0);
    /* Decoders that were tried in vain leave errors. */
    if (!openssl_accept_answer(cx) || is_refused || cx->unwind != UNWIND_NONE) {
        ssl.EVP_PKEY_free(key);
        return cx->unwind == UNWIND_NONE ? throw_too_large(cx) : VALUE_EXCEPTION;
    }
    return result_from_object((Object *)handle_new(cx, &key_class, key, charge));
}

static Value decode_private(Context *cx, Octets der) {
    PKCS8_PRIV_KEY_INFO *info = ssl.d2i_PKCS8_PRIV_KEY_INFO(NULL, &der.data, (long)der.size);
    if (!info) return throw_openssl(cx);
    const ASN1_OBJECT *algorithm;
    ssl.PKCS8_pkey_get0(&algorithm, NULL, NULL, NULL, info);
    int nid = ssl.OBJ_obj2nid(algorithm);
    bool is_refused = der.size > MAX_EXPONENTIATING_DER_SIZE && nid != NID_rsaEncryption && nid != NID_rsassaPss;
    EVP_PKEY *key = is_refused ? NULL : ssl.EVP_PKCS82PKEY(info);
    ssl.PKCS8_PRIV_KEY_INFO_free(info);
    return is_refused ? throw_too_large(cx) : result_from_key(cx, key);
}

/* decode(der, isPrivate): a handle, from PKCS #8 or SPKI. */
static Value keys_decode(Context *cx, Args args) {
    Octets der;
    CHECK(openssl_load(cx));
    CHECK(octets_up_to(cx, args_get(args, 0), MAX_DER_SIZE, "A key", &der));
    /* A copy, since another thread could change a shared buffer between the decoder's passes. */
    uint8_t copy[MAX_DER_SIZE];
    der.data = memcpy(copy, der.data, der.size);
    if (value_is_truthy(args_get(args, 1))) return decode_private(cx, der);
    return result_from_key(cx, ssl.d2i_PUBKEY(NULL, &der.data, (long)der.size));
}

static int encode(const EVP_PKEY *key, KeyFormat format, uint8_t **der) {
    if (format == FORMAT_SPKI) return ssl.i2d_PUBKEY(key, der);
    if (format == FORMAT_BARE_PUBLIC) return ssl.i2d_PublicKey(key, der);
    if (format == FORMAT_BARE_PRIVATE) return ssl.i2d_PrivateKey(key, der);
    PKCS8_PRIV_KEY_INFO *info = ssl.EVP_PKEY2PKCS8(key);
    int size = info ? ssl.i2d_PKCS8_PRIV_KEY_INFO(info, der) : 0;
    ssl.PKCS8_PRIV_KEY_INFO_free(info);
    return size;
}

/* encode(handle, format) */
static Value keys_encode(Context *cx, Args args) {
    const EVP_PKEY *key;
    size_t format;
    uint8_t *der = NULL;
    TRY(key, key_of(cx, args_get(args, 0)));
    CHECK(size_of(cx, args_get(args, 1), &format));
    int size = encode(key, (KeyFormat)format, &der);
    CHECK(openssl_check(cx, size > 0 && der)); /* it may give a size even though it was refused memory */
    ssl.ERR_clear_error();
    Value result = result_from_octets(cx, der, (size_t)size);
    ssl.CRYPTO_clear_free(der, (size_t)size, __FILE__, __LINE__);
    return result;
}

/* The builder only points at what it is given, so this holds that until it has been built. */
typedef struct Parts {
    OSSL_PARAM_BLD *builder;
    const char *names[MAX_PARTS];
    Octets values[MAX_PARTS];
    BIGNUM *numbers[MAX_PARTS];
} Parts;

/* A part is text if it is a string. Bytes are a number, but for a point and for the parts of keys that have no others.
 */
static bool add_part(Context *cx, Parts *parts, uint32_t i, const char *type, Value name_value, Value value) {
    const char *name;
    TRY_OR(false, name, parts->names[i] = name_of(cx, name_value));
    Octets *octets = &parts->values[i];
    CHECK_OR(false, octets_up_to(cx, value, MAX_NUMBER_BITS / 8, "A part of a key", octets));
    if (value_is_string(value))
        return openssl_check(cx,
                             ssl.OSSL_PARAM_BLD_push_utf8_string(parts->builder, name, (const char *)octets->data, 0));
    bool is_point = strcmp(type, "EC") == 0 && strcmp(name, "pub") == 0;
    if (is_point || strstr(type, "25519") || strstr(type, "448"))
        return openssl_check(cx,
                             ssl.OSSL_PARAM_BLD_push_octet_string(parts->builder, name, octets->data, octets->size));
    TRY_OR(false, parts->numbers[i], number_of(cx, value));
    return openssl_check(cx, ssl.OSSL_PARAM_BLD_push_BN(parts->builder, name, parts->numbers[i]));
}

/* fromParts(type, name, value, ...): a handle. */
static Value keys_from_parts(Context *cx, Args args) {
    const char *type;
    CHECK(openssl_load(cx));
    TRY(type, name_of(cx, args_get(args, 0)));
    Parts parts = {.builder = ssl.OSSL_PARAM_BLD_new()};
    bool is_ready = openssl_check(cx, parts.builder != NULL);
    for (uint32_t i = 0; is_ready && i < MAX_PARTS && 2 * i + 2 < args.count; i++)
        is_ready = add_part(cx, &parts, i, type, args.values[2 * i + 1], args.values[2 * i + 2]);
    OSSL_PARAM *built = is_ready ? ssl.OSSL_PARAM_BLD_to_param(parts.builder) : NULL;
    EVP_PKEY_CTX *maker = built ? ssl.EVP_PKEY_CTX_new_from_name(NULL, type, NULL) : NULL;
    EVP_PKEY *key = NULL;
    if (maker && ssl.EVP_PKEY_fromdata_init(maker) > 0) ssl.EVP_PKEY_fromdata(maker, &key, EVP_PKEY_KEYPAIR, built);
    ssl.EVP_PKEY_CTX_free(maker);
    ssl.OSSL_PARAM_free(built);
    ssl.OSSL_PARAM_BLD_free(parts.builder);
    for (uint32_t i = 0; i < MAX_PARTS; i++) ssl.BN_clear_free(parts.numbers[i]);
    return result_from_key(cx, key);
}

typedef enum { PART_NUMBER, PART_BYTES, PART_TEXT, PART_INT } PartKind;

/* (handle, name): undefined if it has no such part. The variant is a PartKind. */
static Value keys_part(Context *cx, Args args) {
    const EVP_PKEY *key;
    const char *name;
    TRY(key, key_of(cx, args_get(args, 0)));
    TRY(name, name_of(cx, args_get(args, 1)));
    char text[256] = "";
    size_t size = 0;
    BIGNUM *number = NULL;
    int integer;
    switch ((PartKind)args_variant(args)) {
    case PART_NUMBER:
        if (ssl.EVP_PKEY_get_bn_param(key, name, &number)) return result_from_number(cx, number);
        break;
    case PART_BYTES:
        if (ssl.EVP_PKEY_get_octet_string_param(key, name, (uint8_t *)text, sizeof text, &size))
            return result_from_octets(cx, (uint8_t *)text, size);
        break;
    case PART_TEXT:
        if (ssl.EVP_PKEY_get_utf8_string_param(key, name, text, sizeof text, &size)) return value_from_ascii(cx, text);
        break;
    case PART_INT:
        if (ssl.EVP_PKEY_get_int_param(key, name, &integer)) return value_from_int(integer);
        break;
    }
    CHECK(openssl_accept_answer(cx));
    return VALUE_UNDEFINED;
}

/* typeOf(handle): such as "RSA" or "ED25519". */
static Value keys_type_of(Context *cx, Args args) {
    const EVP_PKEY *key;
    TRY(key, key_of(cx, args_get(args, 0)));
    const char *name = ssl.EVP_PKEY_get0_type_name(key);
    return value_from_ascii(cx, name ? name : "");
}

/* equal(a, b): whether they have the same public key. */
static Value keys_equal(Context *cx, Args args) {
    const EVP_PKEY *a, *b;
    TRY(a, key_of(cx, args_get(args, 0)));
    TRY(b, key_of(cx, args_get(args, 1)));
    bool are_equal = ssl.EVP_PKEY_eq(a, b) == 1;
    CHECK(openssl_accept_answer(cx));
    return value_from_bool(are_equal);
}

/* isValidOnCurve(handle, isPrivate): for an EC key. Checking the other kinds would test large primes. */
static Value keys_is_valid_on_curve(Context *cx, Args args) {
    EVP_PKEY *key;
    TRY(key, key_of(cx, args_get(args, 0)));
    EVP_PKEY_CTX *checker = ssl.EVP_PKEY_is_a(key, "EC") ? ssl.EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL) : NULL;
    bool is_private = value_is_truthy(args_get(args, 1));
    bool is_valid = checker && (is_private ? ssl.EVP_PKEY_check : ssl.EVP_PKEY_public_check_quick)(checker) == 1;
    ssl.EVP_PKEY_CTX_free(checker);
    CHECK(openssl_accept_answer(cx));
    return value_from_bool(is_valid);
}

static const PropertySpec natives[] = {
    METHOD("bytesPart", 2, keys_part, .variant = PART_BYTES),
    METHOD("decode", 2, keys_decode),
    METHOD("derive", 2, key_derive),
    METHOD("encode", 2, keys_encode),
    METHOD("equal", 2, keys_equal),
    METHOD("fromParts", 1, keys_from_parts),
    METHOD("generate", 2, key_generate),
    METHOD("intPart", 2, keys_part, .variant = PART_INT),
    METHOD("isValidOnCurve", 2, keys_is_valid_on_curve),
    METHOD("numberPart", 2, keys_part, .variant = PART_NUMBER),
    METHOD("signMessage", 2, key_sign_message),
    METHOD("textPart", 2, keys_part, .variant = PART_TEXT),
    METHOD("transform", 3, key_transform),
    METHOD("typeOf", 1, keys_type_of),
    METHOD("verify", 3, key_verify),
    METHOD("verifyMessage", 3, key_verify_message),
};

const BindingSpec keys_binding = {.name = "keys", PROPERTIES(natives), .slot = &(RealmSlot){0}};
