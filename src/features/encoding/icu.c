/* icu.c: binding('icu'), for TextDecoder's legacy encodings and for international domain names. */
#include "host/library.h"
#include "vm/heap/wrapper.h"
#include "vm/object/buffer.h"

#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <unicode/uidna.h>

static void converter_destroy(void *data) { ucnv_close(data); }
static const WrapperClass converter_class = {.name = "Converter", .destroy = converter_destroy};

/* ICU's own substitution gives U+001A for some encodings. */
static void write_replacement(UNUSED const void *context, UConverterToUnicodeArgs *args, UNUSED const char *units,
                              UNUSED int32_t length, UConverterCallbackReason reason, UErrorCode *status) {
    static const UChar replacement = 0xFFFD;
    if (reason > UCNV_IRREGULAR) return;
    *status = U_ZERO_ERROR;
    ucnv_cbToUWriteUChars(args, &replacement, 1, 0, status);
}

/* openConverter(name, isFatal): undefined if ICU has no such converter. */
static Value icu_open_converter(Context *cx, Args args) {
    String *name;
    const char *text;
    TRY(name, args_string(cx, args, 0, "encoding"));
    TRY(text, string_to_utf8(cx, name, NULL));
    UErrorCode status = U_ZERO_ERROR;
    UConverter *converter = ucnv_open(text, &status);
    if (U_FAILURE(status)) return VALUE_UNDEFINED;
    ucnv_setToUCallBack(converter, value_is_truthy(args_get(args, 1)) ? UCNV_TO_U_CALLBACK_STOP : write_replacement,
                        NULL, NULL, NULL, &status);
    Wrapper *wrapper = wrapper_new(cx, &converter_class, NULL, converter);
    return wrapper ? value_from_object(&wrapper->object) : FAIL(VALUE_EXCEPTION, ucnv_close(converter));
}

/* convert(converter, view, isLast): undefined if a fatal converter meets bad input. */
static Value icu_convert(Context *cx, Args args) {
    Wrapper *wrapper = value_as_wrapper(args_get(args, 0), &converter_class);
    if (!wrapper || !wrapper_is_usable(wrapper) || !value_is_view(args_get(args, 1)))
        return throw_invalid_this(cx, "TextDecoder");
    const BufferView *view = value_as_view(args.values[1]);
    size_t size = view_byte_length(view);
    const char *from = size ? (const char *)view_data(view) : "", *end = from + size;
    StringBuilder text = {.cx = cx};
    for (;;) {
        UChar units[2048], *to = units;
        UErrorCode status = U_ZERO_ERROR;
        const char *limit = from + MIN((size_t)(end - from), BUFFER_CHUNK_SIZE);
        ucnv_toUnicode(wrapper->data, &to, units + COUNT_OF(units), &from, limit, NULL,
                       limit == end && value_is_truthy(args_get(args, 2)), &status);
        if (U_FAILURE(status) && status != U_BUFFER_OVERFLOW_ERROR)
            return FAIL(VALUE_UNDEFINED, ucnv_reset(wrapper->data));
        CHECK(builder_append_chars(&text, chars_utf16(units, (uint32_t)(to - units))));
        CHECK(context_poll(cx));
        if (from == end && U_SUCCESS(status)) return result_from_string(builder_finish(&text));
    }
}

/* UTS 46 with the URL standard's options: to ASCII or, with a variant, to Unicode. Undefined if the name is invalid. */
static Value icu_map_domain(Context *cx, Args args) {
    enum {
        MAX_LENGTH = 4096, /* bounds a call that cannot be interrupted */
        OPTIONS =
            UIDNA_CHECK_BIDI | UIDNA_CHECK_CONTEXTJ | UIDNA_NONTRANSITIONAL_TO_ASCII | UIDNA_NONTRANSITIONAL_TO_UNICODE,
        TOLERATED = UIDNA_ERROR_EMPTY_LABEL | UIDNA_ERROR_LABEL_TOO_LONG | UIDNA_ERROR_DOMAIN_NAME_TOO_LONG |
                    UIDNA_ERROR_LEADING_HYPHEN | UIDNA_ERROR_TRAILING_HYPHEN | UIDNA_ERROR_HYPHEN_3_4,
    };
    String *name;
    TRY(name, args_string(cx, args, 0, "domain"));
    if (string_length(name) > MAX_LENGTH) return VALUE_UNDEFINED;
    UChar from[MAX_LENGTH], to[4 * MAX_LENGTH];
    chars_copy_to_utf16(from, string_chars(name));
    UErrorCode status = U_ZERO_ERROR;
    UIDNAInfo info = UIDNA_INFO_INITIALIZER;
    UIDNA *idna = uidna_openUTS46(OPTIONS, &status);
    if (U_FAILURE(status)) return throw_out_of_memory(cx);
    int32_t length = (args_variant(args) ? uidna_nameToUnicode : uidna_nameToASCII)(
        idna, from, (int32_t)string_length(name), to, COUNT_OF(to), &info, &status);
    uidna_close(idna);
    if (U_FAILURE(status) || (info.errors & ~(uint32_t)TOLERATED)) return VALUE_UNDEFINED;
    return result_from_string(string_from_chars(cx, chars_utf16(to, (uint32_t)length)));
}

static const PropertySpec icu_natives[] = {
    METHOD("convert", 3, icu_convert),
    METHOD("domainToASCII", 1, icu_map_domain),
    METHOD("domainToUnicode", 1, icu_map_domain, .variant = true),
    METHOD("openConverter", 2, icu_open_converter),
};

DEFINE_BINDING(icu, icu_natives);
