// node:zlib. Of Zstandard there is only a createZstdDecompress() that throws, which undici needs in order to load.
// HTTP clients look for the other names, or at process.versions, to decide which encodings to ask a server for.
'use strict';

const { Buffer } = /** @type {any} */ (require('buffer'));
const { bytesOf } = require('internal/core/encodings');
const { invalidType, validateFunction, validateUint32 } = require('internal/core/errors');
const { missing } = require('internal/core/missing');
const { inherit } = require('internal/stream/common');
const { constants, statuses } = require('internal/zlib/constants');
const { BINARY_TYPES } = require('internal/zlib/handle');
const { ZlibStream, processAll, tooLarge } = require('internal/zlib/stream');
const native = binding('zlib');

/** @typedef {import('./internal/stream/common').AnyStream} AnyStream */
/** @typedef {import('./internal/stream/common').Callback} Callback */

/** @type {Record<string, [format: import('./internal/zlib/handle').Format, compresses: boolean]>} */
const CLASSES = {
  Deflate: ['deflate', true],
  Inflate: ['deflate', false],
  Gzip: ['gzip', true],
  Gunzip: ['gzip', false],
  DeflateRaw: ['deflate-raw', true],
  InflateRaw: ['deflate-raw', false],
  Unzip: ['unzip', false],
  BrotliCompress: ['brotli', true],
  BrotliDecompress: ['brotli', false],
};

/** @param {any} input @returns {Uint8Array} */
function inputOf(input) {
  const bytes = typeof input === 'string' ? Buffer.from(input) : bytesOf(input);
  if (!bytes) throw invalidType('buffer', ['string', ...BINARY_TYPES], input);
  return bytes;
}

/** @param {AnyStream} engine @param {Uint8Array} buffer */
const resultOf = (engine, buffer) => (engine._info ? { buffer, engine } : buffer);

/** @param {AnyStream} engine @param {Uint8Array} input @param {Callback} callback */
function processLater(engine, input, callback) {
  /** @type {Uint8Array[]} */
  const pieces = [];
  let size = 0;
  engine.on('data', (/** @type {Uint8Array} */ piece) => {
    pieces.push(piece);
    size += piece.length;
    if (size > engine._maxOutputLength) engine.destroy(tooLarge(engine._maxOutputLength));
  });
  engine.on('error', callback).on('end', () => {
    engine.close();
    callback(null, resultOf(engine, Buffer.concat(pieces, size)));
  });
  engine.end(input);
}

/** @param {string | ArrayBufferView} data @param {number} [value] the sum so far @returns {number} */
function crc32(data, value = 0) {
  if (typeof data !== 'string' && !ArrayBuffer.isView(data)) throw invalidType('data', ['Buffer', 'TypedArray', 'DataView', 'string'], data);
  validateUint32(value, 'value');
  return native.crc32(inputOf(data), value);
}

/** @type {Record<string, unknown>} */
const zlib = { crc32 };

for (const [name, [format, compresses]] of Object.entries(CLASSES)) {
  /** @this {unknown} @param {object} [options] @returns {any} */
  const Class = function (options) {
    if (!(this instanceof Class)) return create(options);
    Reflect.apply(ZlibStream, this, [format, compresses, options ?? {}]);
  };
  /** @param {object} [options] @returns {AnyStream} */
  const create = (options) => Reflect.construct(Class, [options]);
  Object.defineProperty(Class, 'name', { value: name });
  inherit(Class, ZlibStream);

  const verb = name[0].toLowerCase() + name.slice(1);
  Object.assign(zlib, {
    [name]: Class,
    [`create${name}`]: create,
    /** @param {unknown} input @param {any} options @param {Callback} callback */
    [verb](input, options, callback) {
      if (typeof options === 'function') [options, callback] = [undefined, options];
      validateFunction(callback, 'callback');
      const bytes = inputOf(input);
      processLater(create(options), bytes, callback);
    },
    /** @param {unknown} input @param {object} [options] */
    [`${verb}Sync`](input, options) {
      const bytes = inputOf(input);
      const engine = create(options);
      return resultOf(engine, processAll(engine, bytes, engine._finishFlushFlag));
    },
  });
}

Object.assign(zlib, missing('zlib', 'createZstdDecompress'));
Object.defineProperties(zlib, { constants: { value: constants, enumerable: true }, codes: { value: statuses, enumerable: true } });
// Older packages read these from the module itself.
for (const [name, value] of Object.entries(constants)) if (!name.startsWith('BROTLI')) Object.defineProperty(zlib, name, { value });

module.exports = zlib;
