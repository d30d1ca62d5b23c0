// One compressor or decompressor of node:zlib, with its options checked. It knows where the data ends: after the last
// member of a gzip file, and otherwise where the library says. It is a stream's `_handle`.
'use strict';

const { bytesOf } = require('internal/core/encodings');
const { codedError, invalidType, outOfRange } = require('internal/core/errors');
const { constants } = require('internal/zlib/constants');
const native = binding('zlib');

/** @typedef {'deflate' | 'gzip' | 'unzip' | 'deflate-raw' | 'brotli'} Format */
/** @typedef {Record<string, any>} Options */

/** The binding's names for the flushes, by their numbers in each library. */
const ZLIB_FLUSHES = ['none', 'partial', 'sync', 'full', 'finish', 'block'];
const BROTLI_FLUSHES = ['none', 'sync', 'finish', 'sync'];
const GZIP_FIRST_BYTE = 0x1f;
const BINARY_TYPES = ['Buffer', 'TypedArray', 'DataView', 'ArrayBuffer'];

/** @template T @param {any} value @param {string} name @param {number} min @param {number} max @param {T} fallback for undefined and NaN @returns {number | T} */
function numberInRange(value, name, min, max, fallback) {
  if (value === undefined || Number.isNaN(value)) return fallback;
  if (typeof value !== 'number') throw invalidType(name, 'number', value);
  if (!Number.isFinite(value)) throw outOfRange(name, 'a finite number', value);
  if (value < min || value > max) throw outOfRange(name, max === Infinity ? `>= ${min}` : `>= ${min} and <= ${max}`, value);
  return value;
}

/** @template T @param {unknown} level @param {string} name @param {T} fallback */
const levelOf = (level, name, fallback) => numberInRange(level, name, constants.Z_MIN_LEVEL, constants.Z_MAX_LEVEL, fallback);
/** @template T @param {unknown} strategy @param {string} name @param {T} fallback */
const strategyOf = (strategy, name, fallback) => numberInRange(strategy, name, 0, constants.Z_FIXED, fallback);

/** @param {Format} format @param {boolean} compresses @param {unknown} bits */
function windowBitsOf(format, compresses, bits) {
  const { Z_MIN_WINDOWBITS: min, Z_MAX_WINDOWBITS: max } = constants;
  if (!compresses && format !== 'deflate-raw' && (bits === 0 || bits === null)) return max; // as the header says
  const checked = numberInRange(bits, 'options.windowBits', format === 'gzip' && compresses ? min + 1 : min, max, max);
  return compresses ? Math.max(checked, min + 1) : checked; // zlib's compressor has no smaller one
}

/** @param {Record<string, unknown>} params @returns {[number, number][]} */
function brotliParametersOf(params) {
  return Object.entries(params).map(([key, value]) => {
    if (!/^\d$/.test(key) || Number(key) > constants.BROTLI_PARAM_NDIRECT) {
      throw codedError(RangeError, 'ERR_BROTLI_INVALID_PARAM', `${key} is not a valid Brotli parameter`);
    }
    if (typeof value !== 'number' && typeof value !== 'boolean') throw invalidType('options.params[key]', 'number', value);
    return [Number(key), Number(value)];
  });
}

class Handle {
  #coder;
  #format;
  #compresses;
  /** @type {[number, number][]} */
  #parameters = [];
  /** @type {boolean | undefined} Whether members may follow one another. For 'unzip', the first byte tells. */
  #hasMembers;
  #hasMemberEnded = false;
  /** Whatever else comes is not compressed data. */
  hasEnded = false;
  /** After writeSync(): the room that is left, and the input. */
  writeState = new Uint32Array(2);
  /** @type {number} */
  level = constants.Z_DEFAULT_LEVEL;
  /** @type {number} */
  strategy = constants.Z_DEFAULT_STRATEGY;

  /** @param {Format} format @param {boolean} compresses @param {Options} options */
  constructor(format, compresses, options) {
    this.#format = format;
    this.#compresses = compresses;
    this.flushes = format === 'brotli' ? BROTLI_FLUSHES : ZLIB_FLUSHES;
    const dictionary = options.dictionary === undefined ? undefined : bytesOf(options.dictionary);
    if (options.dictionary !== undefined && !dictionary) throw invalidType('options.dictionary', BINARY_TYPES, options.dictionary);
    if (format === 'brotli') {
      if (dictionary?.length) throw codedError(Error, 'ERR_FEATURE_UNAVAILABLE_ON_PLATFORM', 'Brotli dictionaries are not supported');
      this.#parameters = brotliParametersOf(options.params ?? {});
      this.#coder = native.open(format, compresses);
    } else {
      const windowBits = windowBitsOf(format, compresses, options.windowBits);
      this.level = levelOf(options.level, 'options.level', this.level);
      const { Z_MIN_MEMLEVEL, Z_MAX_MEMLEVEL, Z_DEFAULT_MEMLEVEL } = constants;
      const memLevel = numberInRange(options.memLevel, 'options.memLevel', Z_MIN_MEMLEVEL, Z_MAX_MEMLEVEL, Z_DEFAULT_MEMLEVEL);
      this.strategy = strategyOf(options.strategy, 'options.strategy', this.strategy);
      this.#coder = native.open(format, compresses, this.level, windowBits, memLevel, this.strategy, dictionary);
    }
    this.#begin();
  }

  #begin() {
    this.hasEnded = this.#hasMemberEnded = false;
    this.#hasMembers = this.#format === 'unzip' ? undefined : this.#format === 'gzip' && !this.#compresses;
    for (const [parameter, value] of this.#parameters) {
      if (native.setBrotliParameter(this.#coder, parameter, value)) continue;
      throw codedError(Error, 'ERR_ZLIB_INITIALIZATION_FAILED', 'Initialization failed');
    }
  }

  /**
   * Gives up to `room` bytes of output. Unless `isDone`, call it again with the rest of the input.
   * @param {Uint8Array} input @param {number} offset @param {number} flush @param {number} room
   * @returns {{bytes: Uint8Array, consumed: number, isDone: boolean}}
   */
  step(input, offset, flush, room) {
    if (offset < input.length) {
      this.#hasMembers ??= input[offset] === GZIP_FIRST_BYTE;
      if (this.#hasMemberEnded && input[offset] === 0) this.hasEnded = true; // padding
      if (this.#hasMemberEnded && !this.hasEnded) native.reset(this.#coder);
    }
    const { bytes, consumed, hasEnded } = native.run(this.#coder, input, offset, this.flushes[flush], room);
    if (this.#hasMembers) this.#hasMemberEnded = hasEnded;
    else this.hasEnded = hasEnded;
    const isDone = hasEnded ? this.hasEnded || offset + consumed === input.length : bytes.length < room;
    // What was decoded is given first, and the next call finds that no more comes.
    const mustEnd = isDone && !hasEnded && this.flushes[flush] === 'finish';
    if (mustEnd && bytes.length === 0) {
      throw Object.assign(new Error('unexpected end of file'), { errno: constants.Z_BUF_ERROR, code: 'Z_BUF_ERROR' });
    }
    return { bytes, consumed, isDone: isDone && !mustEnd };
  }

  /**
   * Undocumented, but pngjs and others drive a handle with it.
   * @param {number} flush @param {Uint8Array} input @param {number} inputStart @param {number} inputSize
   * @param {Uint8Array} output @param {number} outputStart @param {number} room
   */
  writeSync(flush, input, inputStart, inputSize, output, outputStart, room) {
    const { bytes, consumed } = this.step(input.subarray(inputStart, inputStart + inputSize), 0, flush, room);
    output.set(bytes, outputStart);
    this.writeState.set([room - bytes.length, inputSize - consumed]);
  }

  /** @param {number} level @param {number} strategy */
  params(level, strategy) {
    native.setParams(this.#coder, (this.level = level), (this.strategy = strategy));
  }

  reset() {
    native.reset(this.#coder);
    this.#begin();
  }

  close() {
    native.close(this.#coder);
  }
}

module.exports = { BINARY_TYPES, Handle, levelOf, numberInRange, strategyOf };
