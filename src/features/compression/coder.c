/* coder.c: see coder.h. */
#include "features/compression/coder.h"

#include "base/memory.h"
#include "host/library.h"

#include <stdio.h>

/* What one call of a library is given, so that polls come every few milliseconds. */
#define STEP_INPUT (16 * KIB)
#define STEP_OUTPUT (128 * KIB)
/* Brotli compresses a block in one go, however it was fed. This is the log of its smallest. */
enum { BROTLI_BLOCK_BITS = 16 };

/* ---- Memory ---- */

typedef struct Block {
    Link link;
    size_t size;
    _Alignas(max_align_t) uint8_t bytes[];
} Block;

/* It never returns NULL, because brotli's encoder would call exit(). */
static void *allocate(void *opaque, size_t size) {
    Coder *coder = opaque;
    Safepoint *payer = &coder->cx->safepoint;
    size += sizeof(Block);
    if (!safepoint_charge(payer, size)) longjmp(*coder->on_refusal, 1);
    safepoint_refund(payer, size); /* the wrapper carries it from here on */
    Block *block = mem_alloc(size);
    if (!block) longjmp(*coder->on_refusal, 1);
    block->size = size;
    list_push_back(&coder->blocks, &block->link);
    wrapper_set_external_size(coder->cx, coder->wrapper, coder->held += size);
    return block->bytes;
}

static void *allocate_items(void *opaque, unsigned count, unsigned size) {
    return allocate(opaque, (size_t)count * size);
}

static void release(void *opaque, void *bytes) {
    if (!bytes) return;
    Coder *coder = opaque;
    Block *block = CONTAINER_OF(bytes, Block, bytes);
    wrapper_set_external_size(coder->cx, coder->wrapper, coder->held -= block->size);
    list_remove(&block->link);
    mem_free(block);
}

void coder_close(Coder *coder) {
    if (!coder->is_open) return;
    for (Link *link = coder->blocks.next, *next; link != &coder->blocks; link = next) {
        next = link->next;
        mem_free(CONTAINER_OF(link, Block, link));
    }
    coder->is_open = false;
    coder->held = 0;
}

/* What a piece of work is given. */
typedef struct Work {
    Bytes input, output;
    Flush flush;
    bool is_stalled; /* it has done all that it can with this input */
} Work;

/* Runs work that may allocate, and closes the coder if it fails. It does not poll, so it stays on one thread. */
static NOINLINE bool guarded(Coder *coder, bool (*run)(Coder *coder, Work *work), Work *work) {
    jmp_buf on_refusal;
    coder->on_refusal = &on_refusal;
    if (setjmp(on_refusal) != 0)
        throw_out_of_memory(coder->cx);
    else if (run(coder, work))
        return true;
    coder_close(coder);
    return false;
}

static bool fail(Coder *coder, const char *code, int number, const char *message) {
    Context *cx = coder->cx;
    Value error;
    throw_coded_error(cx, code, "%s", message);
    CHECK_OR(false, error_catch(cx, &error));
    object_put_named(cx, value_as_object(error), "errno", value_from_int(number));
    return FAIL(false, throw_again(cx, error));
}

/* ---- zlib ---- */

static bool check_zlib(Coder *coder, int status) {
    if (status == Z_OK) return true;
    if (status == Z_NEED_DICT)
        return fail(coder, "Z_NEED_DICT", status, coder->dictionary.size ? "Bad dictionary" : "Missing dictionary");
    return fail(coder, status == Z_DATA_ERROR ? "Z_DATA_ERROR" : "Z_STREAM_ERROR", status,
                coder->zlib.msg ? coder->zlib.msg : zError(status));
}

/* The other formats name their dictionary, or cannot have one. */
static bool preset_dictionary(Coder *coder) {
    Bytes words = coder->dictionary;
    bool is_wanted = coder->format == FORMAT_DEFLATE_RAW || (coder->compresses && coder->format == FORMAT_DEFLATE);
    if (words.size == 0 || !is_wanted) return true;
    return check_zlib(coder, (coder->compresses ? deflateSetDictionary : inflateSetDictionary)(&coder->zlib, words.data,
                                                                                               (uInt)words.size));
}

static bool start_zlib(Coder *coder) {
    enum { GZIP_WRAPPER = 16, EITHER_WRAPPER = 32 };
    const ZlibSettings *settings = &coder->settings;
    int bits = settings->window_bits;
    if (coder->format == FORMAT_DEFLATE_RAW) bits = -bits;
    if (coder->format == FORMAT_GZIP) bits += GZIP_WRAPPER;
    if (coder->format == FORMAT_UNZIP) bits += EITHER_WRAPPER;
    coder->zlib = (z_stream){.zalloc = allocate_items, .zfree = release, .opaque = coder};
    int status = coder->compresses ? deflateInit2(&coder->zlib, settings->level, Z_DEFLATED, bits,
                                                  settings->memory_level, settings->strategy)
                                   : inflateInit2(&coder->zlib, bits);
    return check_zlib(coder, status) && preset_dictionary(coder);
}

static bool step_zlib(Coder *coder, Work *work) {
    z_stream *z = &coder->zlib;
    z->next_out = work->output.data;
    z->avail_out = (uInt)work->output.size;
    int status = Z_OK;
    if (coder->has_new_settings) {
        /* What it holds is first compressed with the old ones, which takes room. */
        z->avail_in = 0;
        status = deflateParams(z, coder->settings.level, coder->settings.strategy);
        coder->has_new_settings = status == Z_BUF_ERROR;
    } else {
        z->next_in = work->input.data;
        z->avail_in = (uInt)work->input.size;
        status = coder->compresses ? deflate(z, (int)work->flush) : inflate(z, Z_NO_FLUSH);
        work->input = (Bytes){z->next_in, z->avail_in};
        work->is_stalled = z->avail_in == 0 && z->avail_out != 0 && status != Z_NEED_DICT;
    }
    work->output = (Bytes){z->next_out, z->avail_out};
    if (status == Z_NEED_DICT && coder->dictionary.size != 0 &&
        inflateSetDictionary(z, coder->dictionary.data, (uInt)coder->dictionary.size) == Z_OK)
        return true;
    coder->has_ended = status == Z_STREAM_END;
    return coder->has_ended || status == Z_BUF_ERROR || check_zlib(coder, status);
}

/* ---- Brotli ---- */

static void start_brotli(Coder *coder) {
    if (!coder->compresses) {
        coder->brotli_decoder = BrotliDecoderCreateInstance(allocate, release, coder);
        return;
    }
    coder->brotli_encoder = BrotliEncoderCreateInstance(allocate, release, coder);
    BrotliEncoderSetParameter(coder->brotli_encoder, BROTLI_PARAM_LGBLOCK, BROTLI_BLOCK_BITS);
}

bool coder_set_brotli_parameter(Coder *coder, int parameter, uint32_t value) {
    ASSERT(coder->is_open && coder->format == FORMAT_BROTLI);
    if (!coder->compresses) return BrotliDecoderSetParameter(coder->brotli_decoder, parameter, value);
    return parameter == BROTLI_PARAM_LGBLOCK || BrotliEncoderSetParameter(coder->brotli_encoder, parameter, value);
}

static bool step_brotli(Coder *coder, Work *work) {
    Bytes *in = &work->input, *out = &work->output;
    if (coder->compresses) {
        BrotliEncoderState *state = coder->brotli_encoder;
        BrotliEncoderOperation operation = work->flush == FLUSH_FINISH ? BROTLI_OPERATION_FINISH
                                           : work->flush == FLUSH_NONE ? BROTLI_OPERATION_PROCESS
                                                                       : BROTLI_OPERATION_FLUSH;
        if (!BrotliEncoderCompressStream(state, operation, &in->size, (const uint8_t **)&in->data, &out->size,
                                         &out->data, NULL))
            return fail(coder, "ERR_BROTLI_COMPRESSION_FAILED", -1, "Compression failed");
        coder->has_ended = BrotliEncoderIsFinished(state);
        work->is_stalled = in->size == 0 && !BrotliEncoderHasMoreOutput(state) && operation != BROTLI_OPERATION_FINISH;
        return true;
    }
    BrotliDecoderState *state = coder->brotli_decoder;
    BrotliDecoderResult result =
        BrotliDecoderDecompressStream(state, &in->size, (const uint8_t **)&in->data, &out->size, &out->data, NULL);
    coder->has_ended = result == BROTLI_DECODER_RESULT_SUCCESS;
    work->is_stalled = result == BROTLI_DECODER_RESULT_NEEDS_MORE_INPUT && !BrotliDecoderHasMoreOutput(state);
    if (result != BROTLI_DECODER_RESULT_ERROR) return true;
    BrotliDecoderErrorCode number = BrotliDecoderGetErrorCode(state);
    char code[80];
    snprintf(code, sizeof code, "ERR__ERROR_%s", BrotliDecoderErrorString(number));
    return fail(coder, code, number, "Decompression failed");
}

/* ---- Either ---- */

/* The input is the dictionary. */
static bool start(Coder *coder, Work *work) {
    if (work->input.size != 0) {
        coder->dictionary = (Bytes){allocate(coder, work->input.size), work->input.size};
        memcpy(coder->dictionary.data, work->input.data, work->input.size);
    }
    if (coder->format != FORMAT_BROTLI) return start_zlib(coder);
    start_brotli(coder);
    return true;
}

bool coder_open(Coder *coder, Bytes dictionary) {
    list_init(&coder->blocks);
    coder->is_open = true;
    return guarded(coder, start, &(Work){.input = dictionary});
}

static bool restart(Coder *coder, UNUSED Work *work) {
    coder->has_ended = false;
    if (coder->format != FORMAT_BROTLI)
        return check_zlib(coder, (coder->compresses ? deflateReset : inflateReset)(&coder->zlib)) &&
               preset_dictionary(coder);
    if (coder->compresses)
        BrotliEncoderDestroyInstance(coder->brotli_encoder);
    else
        BrotliDecoderDestroyInstance(coder->brotli_decoder);
    start_brotli(coder);
    return true;
}

bool coder_reset(Coder *coder) { return guarded(coder, restart, NULL); }

static void advance(Bytes *bytes, size_t count) {
    if (count != 0) *bytes = (Bytes){bytes->data + count, bytes->size - count};
}

bool coder_run(Coder *coder, Bytes *input, Bytes *output, Flush flush) {
    ASSERT(coder->is_open);
    while (!coder->has_ended && output->size != 0) {
        if (!context_poll(coder->cx)) return FAIL(false, coder_close(coder));
        size_t offered = MIN(input->size, STEP_INPUT), room = MIN(output->size, STEP_OUTPUT);
        bool is_last_piece = offered == input->size;
        Work work = {{input->data, offered}, {output->data, room}, is_last_piece ? flush : FLUSH_NONE, false};
        CHECK_OR(false, guarded(coder, coder->format == FORMAT_BROTLI ? step_brotli : step_zlib, &work));
        advance(input, offered - work.input.size);
        advance(output, room - work.output.size);
        if (is_last_piece && work.is_stalled) break;
    }
    return true;
}
