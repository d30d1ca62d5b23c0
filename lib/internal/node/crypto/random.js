// The random values of node:crypto, and timingSafeEqual(). None of them loads OpenSSL.
'use strict';
const secrets = binding('secrets');
const { Buffer } = /** @type {any} */ (require('buffer'));
const { bytesOf } = require('internal/core/encodings');
const errors = require('internal/core/errors');
const { callBack } = require('internal/node/crypto/common');

const { codedError, invalidType, outOfRange, validateNumber } = errors;
const MOST_BYTES = 2 ** 31 - 1;
const WIDEST_RANGE = 2 ** 48 - 1;

/** @param {any} value @param {string} name @returns {Uint8Array} */
function binary(value, name) {
  const bytes = bytesOf(value);
  if (!bytes) throw invalidType(name, ['ArrayBuffer', 'Buffer', 'TypedArray', 'DataView'], value);
  return bytes;
}

/** @template T @param {unknown} callback @param {() => T} work @returns {T | void} */
const nowOrLater = (callback, work) => (callback === undefined ? work() : callBack(callback, work));

/** @param {number} size @param {Function} [callback] */
function randomBytes(size, callback) {
  validateNumber(size, 'size', 0, MOST_BYTES);
  return nowOrLater(callback, () => secrets.fill(Buffer.alloc(Math.trunc(size))));
}

/** @param {any} target @param {number} [offset] @param {number} [size] Both count its elements. */
function prepareFill(target, offset = 0, size = undefined) {
  const bytes = binary(target, 'buf');
  const unit = target.BYTES_PER_ELEMENT ?? 1;
  validateNumber(offset, 'offset', 0, bytes.length / unit);
  if (size !== undefined) validateNumber(size, 'size', 0, MOST_BYTES);
  const start = Math.trunc(offset) * unit;
  const end = size === undefined ? bytes.length : start + Math.trunc(size) * unit;
  if (end > bytes.length) throw outOfRange('size + offset', `<= ${bytes.length}`, end);
  return () => (secrets.fill(bytes.subarray(start, end)), target);
}

/** @param {unknown} target @param {...any} rest An offset and a size, which are optional, and a callback. */
function randomFill(target, ...rest) {
  const callback = typeof rest.at(-1) === 'function' ? rest.pop() : undefined;
  callBack(callback, prepareFill(target, ...rest));
}

/** @param {unknown} target @param {number} [offset] @param {number} [size] */
const randomFillSync = (target, offset, size) => prepareFill(target, offset, size)();

/** @param {...any} given A minimum, which is optional, a maximum, and perhaps a callback. */
function randomInt(...given) {
  const hasMinimum = given[1] !== undefined && typeof given[1] !== 'function';
  const [min, max, callback] = hasMinimum ? given : [0, ...given];
  if (!Number.isSafeInteger(min)) throw invalidType('min', 'a safe integer', min);
  if (!Number.isSafeInteger(max)) throw invalidType('max', 'a safe integer', max);
  if (max <= min) throw outOfRange('max', `greater than the value of "min" (${min})`, max);
  const range = max - min;
  if (range > WIDEST_RANGE) throw outOfRange(hasMinimum ? 'max - min' : 'max', `<= ${WIDEST_RANGE}`, range);
  // A draw from the last, partial run of `range` numbers would favour the low ones.
  const limit = 2 ** 48 - (2 ** 48 % range);
  return nowOrLater(callback, () => {
    for (;;) {
      const [low, high] = secrets.fill(new Uint32Array(2));
      const drawn = (high & 0xffff) * 2 ** 32 + low;
      if (drawn < limit) return min + (drawn % range);
    }
  });
}

/** @param {{disableEntropyCache?: boolean}} [options] There is no cache. @returns {string} */
function randomUUID(options) {
  if (options !== undefined) errors.validateObject(options, 'options');
  errors.validateBoolean(options?.disableEntropyCache ?? false, 'options.disableEntropyCache');
  return secrets.uuid();
}

/** @param {unknown} first @param {unknown} second @returns {boolean} */
function timingSafeEqual(first, second) {
  const [a, b] = [binary(first, 'buf1'), binary(second, 'buf2')];
  if (a.length !== b.length)
    throw codedError(RangeError, 'ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH', 'Input buffers must have the same byte length');
  return secrets.equal(a, b);
}

module.exports = { randomBytes, randomFill, randomFillSync, randomInt, randomUUID, timingSafeEqual };
