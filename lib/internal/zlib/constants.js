// zlib.constants and zlib.codes. The numbers are fixed by zlib's and brotli's headers.
'use strict';

/** @type {Record<string, number>} */
const constants = Object.create(null);

/** Numbers the names in turn; `-` skips a number. @param {string} prefix @param {number} first @param {number} step @param {string} names */
function enumerate(prefix, first, step, names) {
  names.split(/\s+/).forEach((name, index) => name === '-' || (constants[prefix + name] = first + step * index));
}

const STATUSES = 'NEED_DICT STREAM_END OK ERRNO STREAM_ERROR DATA_ERROR MEM_ERROR BUF_ERROR VERSION_ERROR';
enumerate('Z_', 0, 1, 'NO_FLUSH PARTIAL_FLUSH SYNC_FLUSH FULL_FLUSH FINISH BLOCK');
enumerate('Z_', 2, -1, STATUSES);
enumerate('Z_', 0, 1, 'DEFAULT_STRATEGY FILTERED HUFFMAN_ONLY RLE FIXED');
enumerate('', 1, 1, 'DEFLATE INFLATE GZIP GUNZIP DEFLATERAW INFLATERAW UNZIP BROTLI_DECODE BROTLI_ENCODE');
enumerate('BROTLI_OPERATION_', 0, 1, 'PROCESS FLUSH FINISH EMIT_METADATA');
enumerate('BROTLI_MODE_', 0, 1, 'GENERIC TEXT FONT');
enumerate('BROTLI_PARAM_', 0, 1, 'MODE QUALITY LGWIN LGBLOCK DISABLE_LITERAL_CONTEXT_MODELING SIZE_HINT LARGE_WINDOW NPOSTFIX NDIRECT');
enumerate('BROTLI_DECODER_RESULT_', 0, 1, 'ERROR SUCCESS NEEDS_MORE_INPUT NEEDS_MORE_OUTPUT');
enumerate('BROTLI_DECODER_PARAM_', 0, 1, 'DISABLE_RING_BUFFER_REALLOCATION LARGE_WINDOW');
enumerate('BROTLI_DECODER_', 0, 1, 'NO_ERROR SUCCESS NEEDS_MORE_INPUT NEEDS_MORE_OUTPUT');
enumerate('BROTLI_DECODER_ERROR_FORMAT_', -1, -1, `EXUBERANT_NIBBLE RESERVED EXUBERANT_META_NIBBLE SIMPLE_HUFFMAN_ALPHABET
  SIMPLE_HUFFMAN_SAME CL_SPACE HUFFMAN_SPACE CONTEXT_MAP_REPEAT BLOCK_LENGTH_1 BLOCK_LENGTH_2 TRANSFORM DICTIONARY
  WINDOW_BITS PADDING_1 PADDING_2 DISTANCE`);
enumerate('BROTLI_DECODER_ERROR_', -19, -1, `DICTIONARY_NOT_SET INVALID_ARGUMENTS ALLOC_CONTEXT_MODES ALLOC_TREE_GROUPS - -
  ALLOC_CONTEXT_MAP ALLOC_RING_BUFFER_1 ALLOC_RING_BUFFER_2 - - ALLOC_BLOCK_TYPE_TREES UNREACHABLE`);

Object.assign(constants, {
  ZLIB_VERNUM: binding('zlib').ZLIB_VERNUM,
  Z_NO_COMPRESSION: 0, Z_BEST_SPEED: 1, Z_BEST_COMPRESSION: 9, Z_DEFAULT_COMPRESSION: -1,
  Z_MIN_WINDOWBITS: 8, Z_MAX_WINDOWBITS: 15, Z_DEFAULT_WINDOWBITS: 15,
  Z_MIN_CHUNK: 64, Z_MAX_CHUNK: Infinity, Z_DEFAULT_CHUNK: 16384,
  Z_MIN_MEMLEVEL: 1, Z_MAX_MEMLEVEL: 9, Z_DEFAULT_MEMLEVEL: 8,
  Z_MIN_LEVEL: -1, Z_MAX_LEVEL: 9, Z_DEFAULT_LEVEL: -1,
  BROTLI_DEFAULT_MODE: 0,
  BROTLI_MIN_QUALITY: 0, BROTLI_MAX_QUALITY: 11, BROTLI_DEFAULT_QUALITY: 11,
  BROTLI_MIN_WINDOW_BITS: 10, BROTLI_MAX_WINDOW_BITS: 24, BROTLI_LARGE_MAX_WINDOW_BITS: 30, BROTLI_DEFAULT_WINDOW: 22,
  BROTLI_MIN_INPUT_BLOCK_BITS: 16, BROTLI_MAX_INPUT_BLOCK_BITS: 24,
});

/** From a status's name to its number, and back. */
const statuses = Object.fromEntries(
  STATUSES.split(' ').map((name) => `Z_${name}`).flatMap((name) => [[name, constants[name]], [constants[name], name]]),
);

module.exports = { constants: Object.freeze(constants), statuses: Object.freeze(statuses) };
