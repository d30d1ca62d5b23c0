/* coder.h: one compressor or decompressor, of zlib's or brotli's, behind one interface.
 *
 * All of the library's memory is on the coder's list and is charged to the worker. Ending a coder frees the list and
 * calls no library, so it is right in any state, even after a call that was abandoned for want of memory. */
#pragma once

#include "features/encoding/encodings.h"
#include "vm/heap/wrapper.h"

#include <brotli/decode.h>
#include <brotli/encode.h>
#include <setjmp.h>
#include <zlib.h>

/* FORMAT_UNZIP decompresses either of the two before it. */
typedef enum { FORMAT_DEFLATE, FORMAT_GZIP, FORMAT_UNZIP, FORMAT_DEFLATE_RAW, FORMAT_BROTLI, FORMAT_COUNT } Format;
/* In zlib's order. Brotli takes all between the first and FLUSH_FINISH as its one kind of flush. */
typedef enum { FLUSH_NONE, FLUSH_PARTIAL, FLUSH_SYNC, FLUSH_FULL, FLUSH_FINISH, FLUSH_BLOCK, FLUSH_COUNT } Flush;

/* As deflateInit2() takes them. `window_bits` is from 8 to 15 whatever the format. */
typedef struct ZlibSettings {
    int level, window_bits, memory_level, strategy;
} ZlibSettings;

typedef struct Coder {
    Context *cx;
    Wrapper *wrapper; /* which owns it */
    Format format;
    bool compresses, is_open, has_ended;
    ZlibSettings settings;
    bool has_new_settings; /* the next step is to apply them */
    Bytes dictionary;      /* on the list */
    Link blocks;
    size_t held;         /* the size of the blocks */
    jmp_buf *on_refusal; /* valid only during a call that may allocate */
    union {
        z_stream zlib;
        BrotliEncoderState *brotli_encoder;
        BrotliDecoderState *brotli_decoder;
    };
} Coder;

/* For a zeroed coder with its first four fields and its settings. `dictionary` may be empty, and is copied. */
MUST_USE bool coder_open(Coder *coder, Bytes dictionary);
/* Works until the output is full, the data has ended, or the input is used up and flushed as asked. Advances both.
 * Polls. Broken data is an Error with the library's `code` and `errno`. Any failure closes the coder. */
MUST_USE bool coder_run(Coder *coder, Bytes *input, Bytes *output, Flush flush);
/* Starts on new data. A brotli coder forgets its parameters. */
MUST_USE bool coder_reset(Coder *coder);
/* Before any data. Returns whether brotli accepts it. */
bool coder_set_brotli_parameter(Coder *coder, int parameter, uint32_t value);
/* May be called again. Touches no heap. */
void coder_close(Coder *coder);
