/* compression.c: CompressionStream and DecompressionStream, and the binding of zlib and brotli that they stand on. */
#include "base/memory.h"
#include "features/compression/coder.h"
#include "features/streams/bytes.h"
#include "host/library.h"

/* zlib sums a dictionary in one call, and uses only its last 32 KiB. */
#define DICTIONARY_MAX (16 * MIB)

static const char *const format_names[FORMAT_COUNT] = {"deflate", "gzip", "unzip", "deflate-raw", "brotli"};
static const char *const flush_names[FLUSH_COUNT] = {"none", "partial", "sync", "full", "finish", "block"};

static void destroy_coder(void *coder) {
    coder_close(coder);
    mem_free(coder);
}

static const WrapperClass coder_class = {.name = "Coder", .destroy = destroy_coder};

/* ---- Arguments. None of these runs script. ---- */

static Coder *args_coder(Context *cx, Args args) {
    const Wrapper *wrapper = value_as_wrapper(args_get(args, 0), &coder_class);
    Coder *coder = wrapper && wrapper_is_usable(wrapper) ? wrapper->data : NULL;
    return coder && coder->is_open ? coder
                                   : FAIL(NULL, throw_coded_error(cx, "ERR_INVALID_STATE", "The coder is closed"));
}

static bool args_choice(Context *cx, Args args, uint32_t index, const char *const *names, int count, int *choice) {
    String *name;
    TRY_OR(false, name, args_string(cx, args, index, "mode"));
    for (*choice = 0; *choice < count; ++*choice) {
        if (string_equals_ascii(name, names[*choice])) return true;
    }
    return FAIL(false, throw_coded_type_error(cx, "ERR_INVALID_ARG_VALUE", "Unknown mode: %S", name));
}

static int64_t args_integer(Args args, uint32_t index, int64_t fallback) {
    Value v = args_get(args, index);
    return value_is_number(v) && __builtin_fabs(value_as_number(v)) <= MAX_SAFE_INTEGER ? (int64_t)value_as_number(v)
                                                                                        : fallback;
}

static Bytes args_bytes(Args args, uint32_t index) {
    return value_is_buffer_source(args_get(args, index)) ? buffer_source_bytes(args.values[index]) : (Bytes){0};
}

/* ---- The binding ---- */

/* open(format, compresses, level, windowBits, memLevel, strategy, dictionary). The last five are optional, and zlib's.
 */
static Value zlib_open(Context *cx, Args args) {
    enum { DEFAULT_MEMORY_LEVEL = 8 };
    int format;
    CHECK(args_choice(cx, args, 0, format_names, FORMAT_COUNT, &format));
    if (args_bytes(args, 6).size > DICTIONARY_MAX)
        return throw_range_error(cx, "A dictionary may have at most %d MiB", (int)(DICTIONARY_MAX / MIB));
    Coder *coder = MEM_NEW(Coder);
    if (!coder) return throw_out_of_memory(cx);
    Wrapper *wrapper = wrapper_new(cx, &coder_class, NULL, coder);
    if (!wrapper) return FAIL(VALUE_EXCEPTION, mem_free(coder));
    *coder = (Coder){.cx = cx, .wrapper = wrapper, .format = format, .compresses = value_is_truthy(args_get(args, 1))};
    coder->settings = (ZlibSettings){
        (int)args_integer(args, 2, Z_DEFAULT_COMPRESSION), (int)args_integer(args, 3, MAX_WBITS),
        (int)args_integer(args, 4, DEFAULT_MEMORY_LEVEL), (int)args_integer(args, 5, Z_DEFAULT_STRATEGY)};
    CHECK(coder_open(coder, args_bytes(args, 6)));
    return value_from_object(&wrapper->object);
}

/* run(coder, input, offset, flush, room): {bytes, consumed, hasEnded}, as coder_run(). If `bytes` has taken all the
 * room, call again with the rest of the input. Data that stops short is no error here: it has just not ended. */
static Value zlib_run(Context *cx, Args args) {
    Coder *coder;
    int flush;
    uint8_t *scratch;
    TRY(coder, args_coder(cx, args));
    CHECK(args_choice(cx, args, 3, flush_names, FLUSH_COUNT, &flush));
    size_t room = (size_t)MAX(args_integer(args, 4, 0), 1);
    /* It is kept from call to call, since most inputs are small and fill little of it. */
    Value *kept = &coder->wrapper->values[0];
    if (!value_is_buffer(*kept) || value_as_buffer(*kept)->byte_length != room) {
        ArrayBuffer *buffer;
        TRY(buffer, array_buffer_new(cx, room));
        STORE(cx, coder->wrapper, values[0], value_from_object(&buffer->object));
    }
    scratch = value_as_buffer(*kept)->data;

    Bytes input = args_bytes(args, 1), output = {scratch, room};
    size_t offset = MIN((size_t)MAX(args_integer(args, 2, 0), 0), input.size), offered = input.size - offset;
    if (offset != 0) input = (Bytes){input.data + offset, offered};
    CHECK(coder_run(coder, &input, &output, flush));

    BufferView *bytes;
    TRY(bytes, typed_array_new(cx, ELEMENT_UINT8, NULL, room - output.size));
    if (output.size != room) CHECK(bytes_move(cx, view_data(bytes), scratch, room - output.size));
    Object *result = object_new(cx);
    object_put_named(cx, result, "bytes", value_from_object(&bytes->object));
    object_put_named(cx, result, "consumed", value_from_int64((int64_t)(offered - input.size)));
    object_put_named(cx, result, "hasEnded", value_from_bool(coder->has_ended));
    return value_from_object(result);
}

/* setParams(coder, level, strategy), for the input of later runs. Only zlib's compressors have them. */
static Value zlib_set_params(Context *cx, Args args) {
    Coder *coder;
    TRY(coder, args_coder(cx, args));
    coder->settings.level = (int)args_integer(args, 1, coder->settings.level);
    coder->settings.strategy = (int)args_integer(args, 2, coder->settings.strategy);
    coder->has_new_settings = coder->compresses && coder->format != FORMAT_BROTLI;
    return VALUE_UNDEFINED;
}

/* setBrotliParameter(coder, parameter, value): whether it was accepted. */
static Value zlib_set_brotli_parameter(Context *cx, Args args) {
    Coder *coder;
    TRY(coder, args_coder(cx, args));
    return value_from_bool(
        coder->format == FORMAT_BROTLI &&
        coder_set_brotli_parameter(coder, (int)args_integer(args, 1, -1), (uint32_t)args_integer(args, 2, 0)));
}

static Value zlib_reset(Context *cx, Args args) {
    Coder *coder;
    TRY(coder, args_coder(cx, args));
    return result_from_success(coder_reset(coder));
}

/* close(coder) gives its memory back at once. It may be called again. */
static Value zlib_close(Context *cx, Args args) {
    Wrapper *wrapper = value_as_wrapper(args_get(args, 0), &coder_class);
    if (!wrapper) return VALUE_UNDEFINED;
    wrapper->values[0] = VALUE_UNDEFINED;
    wrapper_release(cx, wrapper);
    return VALUE_UNDEFINED;
}

/* crc32(bytes, sum so far) */
static Value zlib_crc32(Context *cx, Args args) {
    Bytes bytes = args_bytes(args, 0);
    uLong sum = (uint32_t)args_integer(args, 1, 0);
    for (size_t done = 0; done < bytes.size; done += BUFFER_CHUNK_SIZE) {
        CHECK(context_poll(cx));
        sum = crc32(sum, bytes.data + done, (uInt)MIN(bytes.size - done, BUFFER_CHUNK_SIZE));
    }
    return value_from_int64((int64_t)sum);
}

static const PropertySpec natives[] = {
    METHOD("open", 7, zlib_open),
    METHOD("run", 5, zlib_run),
    METHOD("setParams", 3, zlib_set_params),
    METHOD("setBrotliParameter", 3, zlib_set_brotli_parameter),
    METHOD("reset", 1, zlib_reset),
    METHOD("close", 1, zlib_close),
    METHOD("crc32", 2, zlib_crc32),
    CONSTANT("ZLIB_VERNUM", ZLIB_VERNUM),
    CONSTANT("BROTLI_PARAM_QUALITY", BROTLI_PARAM_QUALITY),
    CONSTANT("BROTLI_PARAM_LGWIN", BROTLI_PARAM_LGWIN),
};

static const PropertySpec globals[] = {
    LAZY_VALUE("CompressionStream", "internal/web/streams/compression", ATTR_NONE),
    LAZY_VALUE("DecompressionStream", "internal/web/streams/compression", ATTR_NONE),
};

const Feature compression_feature = {
    .name = "compression",
    .is_safe = true,
    .grants = GRANT_WEB,
    GLOBALS(globals),
    MODULES(LIBRARY_MODULE("zlib")),
    BINDINGS(BINDING("zlib", natives)),
};
