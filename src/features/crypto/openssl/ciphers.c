/* ciphers.c: binding('ciphers'): symmetric ciphers. lib/ checks the sizes and the order of calls that each mode allows,
 * to give the right errors; what is checked here is what keeps OpenSSL within its buffers. */
#include "features/crypto/openssl/openssl.h"
#include "vm/object/buffer.h"

enum {
    PIECE_SIZE = 64 * KIB,
    MAX_WHOLE_SIZE = 16 * MIB, /* for a mode that takes its message in one call */
    MAX_WRAP_SIZE = 256 * KIB, /* the same, but it makes six passes */
    MAX_TAG_SIZE = 16,
    MAX_GCM_IV_SIZE = 128,                 /* OpenSSL has no room for more */
    MAX_GROWTH = 2 * EVP_MAX_BLOCK_LENGTH, /* how much more a call may write than it reads */
    CIPHER_CHARGE = 2 * KIB,
};

typedef struct Cipher {
    EVP_CIPHER *type;
    EVP_CIPHER_CTX *state;
} Cipher;

static void cipher_destroy(void *data) {
    Cipher *cipher = data;
    ssl.EVP_CIPHER_CTX_free(cipher->state);
    ssl.EVP_CIPHER_free(cipher->type);
    mem_free(cipher);
}
static const WrapperClass cipher_class = {.name = "Cipher", .destroy = cipher_destroy};

static const char *mode_name(const EVP_CIPHER *type) {
    switch (ssl.EVP_CIPHER_get_mode(type)) {
    case EVP_CIPH_STREAM_CIPHER: return "stream";
    case EVP_CIPH_ECB_MODE: return "ecb";
    case EVP_CIPH_CBC_MODE: return "cbc";
    case EVP_CIPH_CFB_MODE: return "cfb";
    case EVP_CIPH_OFB_MODE: return "ofb";
    case EVP_CIPH_CTR_MODE: return "ctr";
    case EVP_CIPH_GCM_MODE: return "gcm";
    case EVP_CIPH_CCM_MODE: return "ccm";
    case EVP_CIPH_XTS_MODE: return "xts";
    case EVP_CIPH_WRAP_MODE: return "wrap";
    case EVP_CIPH_OCB_MODE: return "ocb";
    default: return NULL;
    }
}

static bool is_authenticated(const EVP_CIPHER *type) {
    return ssl.EVP_CIPHER_get_flags(type) & EVP_CIPH_FLAG_AEAD_CIPHER;
}

/* NULL if there is none, or if it is one of the CBC ciphers with a MAC that only TLS can drive. */
static EVP_CIPHER *fetch_type(const char *name) {
    const EVP_CIPHER *alias = ssl.EVP_get_cipherbyname(name);
    EVP_CIPHER *type = alias ? ssl.EVP_CIPHER_fetch(NULL, ssl.EVP_CIPHER_get0_name(alias), NULL) : NULL;
    ssl.ERR_clear_error();
    if (!type || (mode_name(type) && !(is_authenticated(type) && ssl.EVP_CIPHER_get_mode(type) == EVP_CIPH_CBC_MODE)))
        return type;
    ssl.EVP_CIPHER_free(type);
    return NULL;
}

static bool control(Cipher *cipher, int command, size_t size, const uint8_t *data) {
    return size <= INT32_MAX && ssl.EVP_CIPHER_CTX_ctrl(cipher->state, command, (int)size, (void *)data) > 0;
}

static Value throw_invalid(Context *cx, IntrinsicId prototype, const char *code, const char *message) {
    ssl.ERR_clear_error();
    return throw_coded(cx, prototype, code, "%s", message);
}

/* open(name, encrypts, key, iv, tagSize): a handle. `tagSize` is for the modes that must know it from the start. */
static Value ciphers_open(Context *cx, Args args) {
    const char *name;
    Octets key, iv;
    size_t tag_size = 0;
    Wrapper *handle;
    CHECK(openssl_load(cx));
    CHECK(octets_of(cx, args_get(args, 2), &key));
    CHECK(octets_of(cx, args_get(args, 3), &iv));
    TRY(name, name_of(cx, args_get(args, 0)));
    if (!value_is_undefined(args_get(args, 4))) CHECK(size_of(cx, args.values[4], &tag_size));
    Cipher *cipher = MEM_NEW(Cipher);
    if (!cipher) return throw_out_of_memory(cx);
    TRY(handle, handle_new(cx, &cipher_class, cipher, CIPHER_CHARGE));
    if (!(cipher->type = fetch_type(name))) return throw_coded_error(cx, "ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher");
    if (!(cipher->state = ssl.EVP_CIPHER_CTX_new())) return throw_openssl(cx);

    int encrypts = value_is_truthy(args_get(args, 1));
    ssl.EVP_CIPHER_CTX_set_flags(cipher->state, EVP_CIPHER_CTX_FLAG_WRAP_ALLOW);
    CHECK(openssl_check(cx, ssl.EVP_CipherInit_ex(cipher->state, cipher->type, NULL, NULL, NULL, encrypts)));
    if (ssl.EVP_CIPHER_get_mode(cipher->type) == EVP_CIPH_GCM_MODE && iv.size > MAX_GCM_IV_SIZE)
        return throw_coded_type_error(cx, "ERR_CRYPTO_INVALID_IV",
                                      "Invalid initialization vector: the most is %d bytes", MAX_GCM_IV_SIZE);
    bool takes_iv = is_authenticated(cipher->type)
                        ? iv.size > 0 && control(cipher, EVP_CTRL_AEAD_SET_IVLEN, iv.size, NULL)
                        : iv.size == (size_t)ssl.EVP_CIPHER_get_iv_length(cipher->type);
    if (!takes_iv)
        return throw_invalid(cx, INTRINSIC_TYPE_ERROR_PROTOTYPE, "ERR_CRYPTO_INVALID_IV",
                             "Invalid initialization vector");
    if (tag_size > 0 && !control(cipher, EVP_CTRL_AEAD_SET_TAG, tag_size, NULL))
        return throw_invalid(cx, INTRINSIC_TYPE_ERROR_PROTOTYPE, "ERR_CRYPTO_INVALID_AUTH_TAG",
                             "Invalid authentication tag length");
    if (key.size != (size_t)ssl.EVP_CIPHER_get_key_length(cipher->type))
        return throw_invalid(cx, INTRINSIC_RANGE_ERROR_PROTOTYPE, "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
    const uint8_t *start = iv.size > 0 ? iv.data : NULL;
    CHECK(openssl_check(cx, ssl.EVP_CipherInit_ex(cipher->state, NULL, NULL, key.data, start, encrypts)));
    return value_from_object(&handle->object);
}

/* 0 if the message can be given in pieces. */
static size_t whole_limit(const Cipher *cipher) {
    int mode = ssl.EVP_CIPHER_get_mode(cipher->type);
    if (mode == EVP_CIPH_WRAP_MODE) return MAX_WRAP_SIZE;
    return mode == EVP_CIPH_CCM_MODE || mode == EVP_CIPH_XTS_MODE ? MAX_WHOLE_SIZE : 0;
}

static bool read_input(Context *cx, const Cipher *cipher, Value v, Octets *input) {
    size_t limit = whole_limit(cipher);
    return octets_up_to(cx, v, limit ? limit : SIZE_MAX, "A message in this mode", input);
}

/* With no `out`, the input is additional data to authenticate. */
static bool feed(Context *cx, const Cipher *cipher, Octets input, uint8_t *out, size_t *written) {
    size_t step = whole_limit(cipher) ? input.size : PIECE_SIZE, at = 0;
    do {
        int size = (int)MIN(input.size - at, step), made = 0;
        CHECK_OR(false, context_poll(cx));
        uint8_t *to = out ? out + *written : NULL;
        CHECK_OR(false, openssl_check(cx, ssl.EVP_CipherUpdate(cipher->state, to, &made, input.data + at, size)));
        *written += (size_t)made;
        at += (size_t)size;
    } while (at < input.size);
    return true;
}

/* update(handle, data): a Uint8Array at the start of a buffer that may be a little longer. */
static Value ciphers_update(Context *cx, Args args) {
    const Cipher *cipher;
    Octets input;
    ArrayBuffer *out;
    size_t written = 0;
    TRY(cipher, handle_data(cx, args_get(args, 0), &cipher_class));
    CHECK(read_input(cx, cipher, args_get(args, 1), &input));
    TRY(out, array_buffer_new(cx, input.size + MAX_GROWTH));
    CHECK(feed(cx, cipher, input, out->data, &written));
    return value_from_object(&view_new(cx, KIND_TYPED_ARRAY, ELEMENT_UINT8, NULL, out, 0, written)->object);
}

/* authenticate(handle, data, messageSize): only CCM takes the size. */
static Value ciphers_authenticate(Context *cx, Args args) {
    const Cipher *cipher;
    Octets input;
    size_t size;
    TRY(cipher, handle_data(cx, args_get(args, 0), &cipher_class));
    CHECK(read_input(cx, cipher, args_get(args, 1), &input));
    if (!is_authenticated(cipher->type)) return throw_coded_error(cx, "ERR_CRYPTO_INVALID_STATE", "Invalid state");
    if (ssl.EVP_CIPHER_get_mode(cipher->type) == EVP_CIPH_CCM_MODE) {
        int ignored;
        CHECK(size_of(cx, args_get(args, 2), &size));
        CHECK(openssl_check(cx, ssl.EVP_CipherUpdate(cipher->state, NULL, &ignored, NULL, (int)MIN(size, INT32_MAX))));
    }
    size = 0;
    return result_from_success(input.size == 0 || feed(cx, cipher, input, NULL, &size));
}

/* finish(handle): the last of the output. */
static Value ciphers_finish(Context *cx, Args args) {
    const Cipher *cipher;
    uint8_t out[MAX_GROWTH];
    int size = 0;
    TRY(cipher, handle_data(cx, args_get(args, 0), &cipher_class));
    CHECK(openssl_check(cx, ssl.EVP_CipherFinal_ex(cipher->state, out, &size)));
    return result_from_octets(cx, out, (size_t)size);
}

/* getTag(handle, size) */
static Value ciphers_get_tag(Context *cx, Args args) {
    Cipher *cipher;
    uint8_t tag[MAX_TAG_SIZE];
    size_t size;
    TRY(cipher, handle_data(cx, args_get(args, 0), &cipher_class));
    CHECK(size_of(cx, args_get(args, 1), &size));
    CHECK(openssl_check(cx, size <= sizeof tag && control(cipher, EVP_CTRL_AEAD_GET_TAG, size, tag)));
    return result_from_octets(cx, tag, size);
}

/* setTag(handle, tag) */
static Value ciphers_set_tag(Context *cx, Args args) {
    Cipher *cipher;
    Octets tag;
    TRY(cipher, handle_data(cx, args_get(args, 0), &cipher_class));
    CHECK(octets_up_to(cx, args_get(args, 1), MAX_TAG_SIZE, "A tag", &tag));
    return result_from_success(openssl_check(cx, control(cipher, EVP_CTRL_AEAD_SET_TAG, tag.size, tag.data)));
}

/* setPadding(handle, pads) */
static Value ciphers_set_padding(Context *cx, Args args) {
    const Cipher *cipher;
    TRY(cipher, handle_data(cx, args_get(args, 0), &cipher_class));
    int pads = value_is_truthy(args_get(args, 1));
    return result_from_success(openssl_check(cx, ssl.EVP_CIPHER_CTX_set_padding(cipher->state, pads)));
}

/* describe(nameOrNid): what getCipherInfo() tells, and `isAuthenticated`; or undefined. */
static Value ciphers_describe(Context *cx, Args args) {
    const char *name;
    CHECK(openssl_load(cx));
    if (value_is_number(args_get(args, 0)))
        name = ssl.OBJ_nid2sn(double_to_int32(value_as_number(args.values[0])));
    else
        TRY(name, name_of(cx, args_get(args, 0)));
    EVP_CIPHER *type = fetch_type(name ? name : "?");
    if (!type) return VALUE_UNDEFINED;
    Object *info = object_new(cx);
    int nid = ssl.EVP_CIPHER_get_nid(type);
    object_put_named(cx, info, "mode", value_from_ascii(cx, mode_name(type)));
    object_put_named(cx, info, "name", value_from_ascii(cx, ssl.OBJ_nid2sn(nid)));
    object_put_named(cx, info, "nid", value_from_int(nid));
    object_put_named(cx, info, "keyLength", value_from_int(ssl.EVP_CIPHER_get_key_length(type)));
    object_put_named(cx, info, "blockSize", value_from_int(ssl.EVP_CIPHER_get_block_size(type)));
    object_put_named(cx, info, "ivLength", value_from_int(ssl.EVP_CIPHER_get_iv_length(type)));
    object_put_named(cx, info, "isAuthenticated", value_from_bool(is_authenticated(type)));
    ssl.EVP_CIPHER_free(type);
    return value_from_object(info);
}

static void gather_name(UNUSED const EVP_CIPHER *type, const char *name, UNUSED const char *target, void *list) {
    name_list_add(list, name);
}

/* names(): some may be of ciphers that no provider has. */
static Value ciphers_names(Context *cx, UNUSED Args args) {
    NameList list = {0};
    CHECK(openssl_load(cx));
    ssl.EVP_CIPHER_do_all_sorted(gather_name, &list);
    return result_from_names(cx, &list);
}

static const PropertySpec natives[] = {
    METHOD("authenticate", 3, ciphers_authenticate),
    METHOD("describe", 1, ciphers_describe),
    METHOD("finish", 1, ciphers_finish),
    METHOD("getTag", 2, ciphers_get_tag),
    METHOD("names", 0, ciphers_names),
    METHOD("open", 5, ciphers_open),
    METHOD("setPadding", 2, ciphers_set_padding),
    METHOD("setTag", 2, ciphers_set_tag),
    METHOD("update", 2, ciphers_update),
};

const BindingSpec ciphers_binding = {.name = "ciphers", PROPERTIES(natives), .slot = &(RealmSlot){0}};
