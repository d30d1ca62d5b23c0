/* openssl.h: libcrypto, which is loaded when a script first needs it, because linking it would slow every start.
 *
 * Rules for the natives that call it:
 *  - Its error queue is per thread, and a poll may change threads. So a failure is read at once, by throw_openssl(),
 *    and a failure that is expected is cleared at once. Other users of the library find the queue empty.
 *  - It cannot be interrupted, so each call gets a bounded piece of work.
 *  - What must outlive a poll or an allocation belongs to a wrapper, or is freed on every path by the same function. */
#pragma once

#include "host/library.h"
#include "vm/heap/wrapper.h"

#include <openssl/bn.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <openssl/x509.h>

/* clang-format off */
#define OPENSSL_FUNCTIONS(X) \
    X(BN_CTX_free) X(BN_CTX_new) X(BN_GENCB_free) X(BN_GENCB_get_arg) X(BN_GENCB_new) X(BN_GENCB_set) X(BN_bin2bn) \
    X(BN_bn2bin) X(BN_check_prime) X(BN_clear_free) X(BN_generate_prime_ex) X(BN_mod_exp_mont_consttime) X(BN_new) \
    X(BN_num_bits) X(BN_get_rfc2409_prime_768) X(BN_get_rfc2409_prime_1024) X(BN_get_rfc3526_prime_1536) \
    X(BN_get_rfc3526_prime_2048) X(BN_get_rfc3526_prime_3072) X(BN_get_rfc3526_prime_4096) \
    X(BN_get_rfc3526_prime_6144) X(BN_get_rfc3526_prime_8192) \
    X(CRYPTO_clear_free) X(OPENSSL_cleanse) X(OPENSSL_init_crypto) X(OBJ_nid2sn) X(OBJ_obj2nid) X(OBJ_sn2nid) \
    X(EC_GROUP_free) X(EC_GROUP_new_by_curve_name) X(EC_POINT_free) X(EC_POINT_mul) X(EC_POINT_new) \
    X(EC_POINT_oct2point) X(EC_POINT_point2oct) X(EC_curve_nist2nid) X(EC_get_builtin_curves) \
    X(ERR_clear_error) X(ERR_error_string_n) X(ERR_get_error) X(ERR_lib_error_string) X(ERR_reason_error_string) \
    X(EVP_CIPHER_CTX_ctrl) X(EVP_CIPHER_CTX_free) \
    X(EVP_CIPHER_CTX_new) X(EVP_CIPHER_CTX_set_flags) X(EVP_CIPHER_CTX_set_padding) X(EVP_CIPHER_do_all_sorted) \
    X(EVP_CIPHER_fetch) X(EVP_CIPHER_free) X(EVP_CIPHER_get0_name) X(EVP_CIPHER_get_block_size) \
    X(EVP_CIPHER_get_flags) X(EVP_CIPHER_get_iv_length) X(EVP_CIPHER_get_key_length) X(EVP_CIPHER_get_mode) \
    X(EVP_CIPHER_get_nid) X(EVP_CipherFinal_ex) X(EVP_CipherInit_ex) X(EVP_CipherUpdate) X(EVP_get_cipherbyname) \
    X(EVP_DigestFinalXOF) X(EVP_DigestFinal_ex) X(EVP_DigestInit_ex) X(EVP_DigestUpdate) X(EVP_MD_CTX_copy_ex) \
    X(EVP_MD_CTX_free) X(EVP_MD_CTX_new) X(EVP_MD_do_all_sorted) X(EVP_MD_fetch) X(EVP_MD_free) X(EVP_MD_get0_name) \
    X(EVP_MD_get_block_size) X(EVP_MD_get_flags) X(EVP_MD_get_size) X(EVP_get_digestbyname) \
    X(EVP_DigestSign) X(EVP_DigestSignInit) X(EVP_DigestVerify) X(EVP_DigestVerifyInit) \
    X(EVP_PKEY2PKCS8) X(EVP_PKCS82PKEY) X(PKCS8_PRIV_KEY_INFO_free) X(PKCS8_pkey_get0) \
    X(EVP_PKEY_CTX_ctrl_str) X(EVP_PKEY_CTX_free) X(EVP_PKEY_CTX_get_app_data) X(EVP_PKEY_CTX_new_from_name) \
    X(EVP_PKEY_CTX_new_from_pkey) X(EVP_PKEY_CTX_set_app_data) X(EVP_PKEY_CTX_set_cb) X(EVP_PKEY_check) \
    X(EVP_PKEY_decrypt) X(EVP_PKEY_decrypt_init) X(EVP_PKEY_derive) X(EVP_PKEY_derive_init) \
    X(EVP_PKEY_derive_set_peer_ex) X(EVP_PKEY_encrypt) X(EVP_PKEY_encrypt_init) X(EVP_PKEY_eq) X(EVP_PKEY_free) \
    X(EVP_PKEY_fromdata) X(EVP_PKEY_fromdata_init) X(EVP_PKEY_generate) X(EVP_PKEY_get0_type_name) \
    X(EVP_PKEY_get_bits) X(EVP_PKEY_get_bn_param) X(EVP_PKEY_get_int_param) X(EVP_PKEY_get_octet_string_param) \
    X(EVP_PKEY_get_utf8_string_param) X(EVP_PKEY_is_a) X(EVP_PKEY_keygen_init) X(EVP_PKEY_paramgen_init) \
    X(EVP_PKEY_public_check_quick) X(EVP_PKEY_sign) X(EVP_PKEY_sign_init) X(EVP_PKEY_verify) X(EVP_PKEY_verify_init) \
    X(EVP_PKEY_verify_recover) X(EVP_PKEY_verify_recover_init) X(EVP_PKEY_up_ref) X(EVP_MD_up_ref) \
    X(OSSL_PARAM_BLD_free) X(OSSL_PARAM_BLD_new) X(OSSL_PARAM_BLD_push_BN) X(OSSL_PARAM_BLD_push_octet_string) \
    X(OSSL_PARAM_BLD_push_utf8_string) X(OSSL_PARAM_BLD_to_param) X(OSSL_PARAM_free) \
    X(d2i_PKCS8_PRIV_KEY_INFO) X(d2i_PUBKEY) X(i2d_PKCS8_PRIV_KEY_INFO) X(i2d_PUBKEY) X(i2d_PrivateKey) \
    X(i2d_PublicKey)
/* clang-format on */

/* Set once, by openssl_load(), which every native calls unless it has been given one of our wrappers. */
extern struct OpenSsl {
#define OPENSSL_POINTER(name) __typeof__(&name) name; /* NOLINT(bugprone-macro-parentheses) */
    OPENSSL_FUNCTIONS(OPENSSL_POINTER)
} ssl;

/* Fails with ERR_NO_CRYPTO if the system lacks it. */
MUST_USE bool openssl_load(Context *cx);
/* The same, throwing nothing. */
bool openssl_try_load(void);
/* Throws the oldest error on the queue, with Node's `code` for it, and clears the queue. If a poll has failed, that
 * failure stands instead. */
COLD Value throw_openssl(Context *cx);
/* After a call whose failure is an answer, such as that a signature is wrong. Clears the queue, but throws if memory
 * was refused, since the answer then means nothing. */
MUST_USE bool openssl_accept_answer(Context *cx);
/* For the result of a function that gives 1 on success. */
MUST_USE static inline bool openssl_check(Context *cx, int result) {
    return result > 0 || FAIL(false, throw_openssl(cx));
}

/* ---- Arguments and results ---- */

/* Bounds the numbers in keys and primes: one exponentiation with this many bits takes about a quarter of a second. */
enum { MAX_NUMBER_BITS = 8192 };

typedef struct Octets {
    const uint8_t *data; /* never NULL */
    size_t size;
} Octets;

/* Of a view, or of a string as UTF-8. They last while the value does and no script runs. */
MUST_USE bool octets_of(Context *cx, Value v, Octets *octets);
/* The same for a call that cannot be cut into pieces: more than `limit` bytes is a RangeError about `what`. */
MUST_USE bool octets_up_to(Context *cx, Value v, size_t limit, const char *what, Octets *octets);
/* A string as UTF-8. One that is too long to name anything, or has a NUL, gives a name that OpenSSL does not know. */
const char *name_of(Context *cx, Value v);
MUST_USE bool size_of(Context *cx, Value v, size_t *size);
/* A new Uint8Array, with a buffer of its own. */
Value result_from_octets(Context *cx, const uint8_t *data, size_t size);
/* From big-endian bytes, of which there are at most MAX_NUMBER_BITS. The caller frees it. */
BIGNUM *number_of(Context *cx, Value v);
/* Frees `number`. */
Value result_from_number(Context *cx, BIGNUM *number);

/* A wrapper that is charged `size` bytes. It takes over `data`, also on failure. NULL data is OpenSSL's failure. */
Wrapper *handle_new(Context *cx, const WrapperClass *type, void *data, size_t size);
/* The data of a wrapper of that class that has not been released. */
void *handle_data(Context *cx, Value v, const WrapperClass *type);

/* Gathers names inside a callback of OpenSSL's, where the heap is out of bounds. */
typedef struct NameList {
    const char *names[512];
    uint32_t count;
} NameList;

static inline void name_list_add(NameList *list, const char *name) {
    if (list->count < COUNT_OF(list->names)) list->names[list->count++] = name;
}
Value result_from_names(Context *cx, const NameList *list);

extern const BindingSpec digests_binding, ciphers_binding, keys_binding, numbers_binding;
/* In scrypt.c and key_operations.c, for those tables. */
NativeCall scrypt_mix, key_transform, key_verify, key_derive, key_sign_message, key_verify_message, key_generate;

/* ---- Keys, for key_operations.c ---- */

EVP_PKEY *key_of(Context *cx, Value handle);
/* Takes over `key`, also on failure, which includes its being too large. NULL is OpenSSL's failure. */
Value result_from_key(Context *cx, EVP_PKEY *key);
