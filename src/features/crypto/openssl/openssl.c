/* openssl.c: loading libcrypto, its errors, and moving values in and out of it. */
#include "features/crypto/openssl/openssl.h"

#include "vm/object/buffer.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#define SPELL(number) #number
#define SONAME(version) "libcrypto.so." SPELL(version)

struct OpenSsl ssl;
static bool is_loaded;

static void load(void) {
    void *library = dlopen(SONAME(OPENSSL_SHLIB_VERSION), RTLD_LAZY | RTLD_NODELETE);
    if (!library) return;
#define OPENSSL_NAME(name) #name "\0"
    void **pointer = (void **)&ssl;
    for (const char *name = OPENSSL_FUNCTIONS(OPENSSL_NAME); *name; name += strlen(name) + 1) {
        if (!(*pointer++ = dlsym(library, name))) return;
    }
    /* Its handler for exit() would free what other carriers are still using. */
    is_loaded = ssl.OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
}

bool openssl_try_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return is_loaded;
}

bool openssl_load(Context *cx) {
    return openssl_try_load() || FAIL(false, throw_coded_error(cx, "ERR_NO_CRYPTO", "Cannot load OpenSSL's %s",
                                                               SONAME(OPENSSL_SHLIB_VERSION)));
}

/* What Node puts between "ERR_OSSL_" and the reason. */
static const char *code_prefix(unsigned long error) {
    switch (ERR_GET_LIB(error)) {
    case ERR_LIB_ASN1: return "ASN1_";
    case ERR_LIB_BN: return "BN_";
    case ERR_LIB_CRYPTO: return "CRYPTO_";
    case ERR_LIB_DH: return "DH_";
    case ERR_LIB_DSA: return "DSA_";
    case ERR_LIB_EC: return "EC_";
    case ERR_LIB_EVP: return "EVP_";
    case ERR_LIB_RSA: return "RSA_";
    case ERR_LIB_X509: return "X509_";
    default: return "";
    }
}

static Value throw_numbered(Context *cx, unsigned long error) {
    if (cx->unwind != UNWIND_NONE) return VALUE_EXCEPTION;
    const char *reason = ssl.ERR_reason_error_string(error), *library = ssl.ERR_lib_error_string(error);
    if (!error || !reason) return throw_coded_error(cx, "ERR_CRYPTO_OPERATION_FAILED", "Operation failed");
    char message[256], code[128];
    ssl.ERR_error_string_n(error, message, sizeof message);
    snprintf(code, sizeof code, "ERR_OSSL_%s%s", code_prefix(error), reason);
    for (char *c = code; *c; c++) *c = (char)(*c == ' ' ? '_' : *c >= 'a' && *c <= 'z' ? *c - 'a' + 'A' : *c);
    Object *thrown;
    TRY(thrown, error_new(cx, intrinsic(cx, INTRINSIC_ERROR_PROTOTYPE), string_from_ascii(cx, message), NULL));
    if (library) object_put_named(cx, thrown, "library", value_from_ascii(cx, library));
    object_put_named(cx, thrown, "reason", value_from_ascii(cx, reason));
    object_put_named(cx, thrown, "code", value_from_ascii(cx, code));
    return throw_value(cx, value_from_object(thrown));
}

Value throw_openssl(Context *cx) {
    unsigned long error = ssl.ERR_get_error();
    ssl.ERR_clear_error();
    return throw_numbered(cx, error);
}

bool openssl_accept_answer(Context *cx) {
    unsigned long error;
    while ((error = ssl.ERR_get_error()) && ERR_GET_REASON(error) != ERR_R_MALLOC_FAILURE) continue;
    ssl.ERR_clear_error();
    return !error || FAIL(false, throw_numbered(cx, error));
}

bool octets_of(Context *cx, Value v, Octets *octets) {
    if (value_is_string(v)) {
        octets->data = (const uint8_t *)string_to_utf8(cx, value_as_string(v), &octets->size);
        return octets->data != NULL;
    }
    if (!value_is_view(v)) return FAIL(false, throw_invalid_type(cx, "data", "Uint8Array", v));
    octets->size = view_byte_length(value_as_view(v));
    octets->data = octets->size ? view_data(value_as_view(v)) : (const uint8_t *)"";
    return true;
}

bool octets_up_to(Context *cx, Value v, size_t limit, const char *what, Octets *octets) {
    CHECK_OR(false, octets_of(cx, v, octets));
    return octets->size <= limit || FAIL(false, throw_coded(cx, INTRINSIC_RANGE_ERROR_PROTOTYPE, "ERR_OUT_OF_RANGE",
                                                            "%s may have at most %u bytes", what, (uint64_t)limit));
}

const char *name_of(Context *cx, Value v) {
    enum { MAX_LENGTH = 100 };
    if (!value_is_string(v)) return FAIL(NULL, throw_invalid_type(cx, "name", "string", v));
    if (string_length(value_as_string(v)) > MAX_LENGTH) return "?";
    size_t size;
    const char *name = string_to_utf8(cx, value_as_string(v), &size);
    return name && strlen(name) != size ? "?" : name;
}

bool size_of(Context *cx, Value v, size_t *size) {
    if (!value_is_number(v) || !(value_as_number(v) >= 0 && value_as_number(v) <= UINT32_MAX))
        return FAIL(false, throw_invalid_type(cx, "size", "number", v));
    *size = (size_t)value_as_number(v);
    return true;
}

Value result_from_octets(Context *cx, const uint8_t *data, size_t size) {
    BufferView *view;
    TRY(view, typed_array_new(cx, ELEMENT_UINT8, NULL, size));
    if (size > 0) memcpy(view_data(view), data, size);
    return value_from_object(&view->object);
}

BIGNUM *number_of(Context *cx, Value v) {
    Octets octets;
    CHECK_OR(NULL, octets_up_to(cx, v, MAX_NUMBER_BITS / 8, "A number", &octets));
    BIGNUM *number = ssl.BN_bin2bn(octets.data, (int)octets.size, NULL);
    return number ? number : FAIL(NULL, throw_openssl(cx));
}

Value result_from_number(Context *cx, BIGNUM *number) {
    BufferView *view = typed_array_new(cx, ELEMENT_UINT8, NULL, (uint64_t)(ssl.BN_num_bits(number) + 7) / 8);
    if (view && view_length(view) > 0) ssl.BN_bn2bin(number, view_data(view));
    ssl.BN_clear_free(number);
    return view ? value_from_object(&view->object) : VALUE_EXCEPTION;
}

Wrapper *handle_new(Context *cx, const WrapperClass *type, void *data, size_t size) {
    if (!data) return FAIL(NULL, throw_openssl(cx));
    Wrapper *wrapper = wrapper_new(cx, type, NULL, data);
    if (wrapper)
        wrapper_set_external_size(cx, wrapper, size);
    else
        type->destroy(data);
    return wrapper;
}

void *handle_data(Context *cx, Value v, const WrapperClass *type) {
    const Wrapper *wrapper = value_as_wrapper(v, type);
    if (wrapper && wrapper_is_usable(wrapper)) return wrapper->data;
    return FAIL(NULL, throw_coded_error(cx, "ERR_CRYPTO_INVALID_STATE", "Invalid state"));
}

Value result_from_names(Context *cx, const NameList *list) {
    Array *names = array_new(cx, 0);
    for (uint32_t i = 0; i < list->count; i++) CHECK(array_push(cx, names, value_from_ascii(cx, list->names[i])));
    return value_from_array(names);
}
