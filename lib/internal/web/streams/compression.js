// CompressionStream and DecompressionStream. https://compression.spec.whatwg.org/
'use strict';
const { follow, viewBytes } = binding('streams');
const zlib = binding('zlib');
const { invalidType, requireArguments, toEnum, typeError } = require('internal/web/idl');
const { createTransform } = require('internal/web/streams/transform');
const { defineInterface } = require('internal/web/web_interface');

/** @typedef {import('internal/web/streams/transform').Transform} Transform */

const FORMATS = ['deflate', 'deflate-raw', 'gzip', 'brotli'];
const NO_BYTES = new Uint8Array(0);
const PIECE_SIZE = 64 * 1024;
// One chunk may grow a thousandfold. The standard queues all of that; beyond this much we wait for the reader instead.
const MOST_QUEUED = 4 * 1024 * 1024;
// Brotli's own default is a hundred times slower, and takes over 100 MB.
const BROTLI_SETTINGS = [[zlib.BROTLI_PARAM_QUALITY, 5], [zlib.BROTLI_PARAM_LGWIN, 20]];
// As in Node, a little can be written before anything is read.
const READING = { highWaterMark: 16 * 1024, size: (/** @type {Uint8Array} */ chunk) => chunk.length };

class Coder {
  #handle;
  #hasEnded = false;

  /** @param {unknown} format @param {boolean} compresses */
  constructor(format, compresses) {
    const name = toEnum(`${format}`, 'format', FORMATS);
    this.#handle = zlib.open(name, compresses);
    if (name === 'brotli' && compresses) for (const [key, value] of BROTLI_SETTINGS) zlib.setBrotliParameter(this.#handle, key, value);
  }

  close() {
    zlib.close(this.#handle);
  }

  /** @param {Uint8Array} input @param {number} offset @param {boolean} isLast @param {Transform} output @returns {Promise<void> | undefined} */
  run(input, offset, isLast, output) {
    try {
      for (let isFull = true; isFull && !this.#hasEnded; ) {
        if (output.source.queue.totalSize >= MOST_QUEUED) return follow(output.nextChange(), () => this.run(input, offset, isLast, output));
        const { bytes, consumed, hasEnded } = this.#step(input, offset, isLast);
        offset += consumed;
        this.#hasEnded = hasEnded;
        isFull = bytes.length === PIECE_SIZE;
        if (bytes.length > 0) output.enqueue(bytes);
      }
      if (offset < input.length) throw typeError('ERR_TRAILING_JUNK_AFTER_STREAM_END', 'Trailing junk found after the end of the compressed stream');
      if (isLast && !this.#hasEnded) throw typeError('Z_BUF_ERROR', 'The compressed data ended too soon');
    } catch (error) {
      this.close();
      throw error;
    }
    if (this.#hasEnded) this.close();
    return undefined;
  }

  /** @param {Uint8Array} input @param {number} offset @param {boolean} isLast @returns {{bytes: Uint8Array, consumed: number, hasEnded: boolean}} */
  #step(input, offset, isLast) {
    try {
      return zlib.run(this.#handle, input, offset, isLast ? 'finish' : 'none', PIECE_SIZE);
    } catch (/** @type {any} */ cause) {
      throw Object.assign(new TypeError(cause.message, { cause }), { code: cause.code });
    }
  }
}

/** @param {unknown} format @param {boolean} compresses */
function createPair(format, compresses) {
  const coder = new Coder(format, compresses);
  /** @param {unknown} chunk @param {Transform} output */
  const transform = (chunk, output) => {
    const bytes = viewBytes(chunk);
    if (bytes === undefined) throw invalidType('chunk', ['ArrayBuffer', 'ArrayBufferView'], chunk);
    return coder.run(bytes, 0, false, output);
  };
  return createTransform({ transform, flush: (output) => coder.run(NO_BYTES, 0, true, output), cancel: () => coder.close() }, READING);
}

class CompressionStream {
  #pair;

  /** @param {string} format */
  constructor(format) {
    requireArguments(arguments.length, 1);
    this.#pair = createPair(format, true);
  }

  get readable() {
    return this.#pair.readable;
  }

  get writable() {
    return this.#pair.writable;
  }
}

class DecompressionStream {
  #pair;

  /** @param {string} format */
  constructor(format) {
    requireArguments(arguments.length, 1);
    this.#pair = createPair(format, false);
  }

  get readable() {
    return this.#pair.readable;
  }

  get writable() {
    return this.#pair.writable;
  }
}

defineInterface(CompressionStream, ['readable', 'writable']);
defineInterface(DecompressionStream, ['readable', 'writable']);

module.exports = { CompressionStream, DecompressionStream };
