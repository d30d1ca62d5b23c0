// Checks and conversions of the arguments of node:fs.
'use strict';
const {
  invalidType,
  invalidValue,
  outOfRange,
  validateAbortSignal,
  validateInt32,
  validateInteger,
  validateUint32,
} = require('internal/core/errors');

const constants = binding('fs').makeConstants();
const { O_APPEND, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_SYNC, O_TRUNC, O_WRONLY } = constants;

/** A position that stands for the file's own, which the call then advances. */
const CURRENT_POSITION = -1;
const LAST_POSITION = 2n ** 63n - 1n;

/** @param {unknown} value @returns {value is Uint8Array} Also for one from another realm. */
const isUint8Array = (value) => ArrayBuffer.isView(value) && value[Symbol.toStringTag] === 'Uint8Array';

/**
 * @param {any} path A string, a Uint8Array or a URL.
 * @param {string} [name]
 * @returns {string | Uint8Array} Bytes are copied, since the caller may reuse its own before the operation is over.
 */
function toPath(path, name = 'path') {
  if (path?.href && path.protocol) path = require('url').fileURLToPath(path);
  const isText = typeof path === 'string';
  if (!isText && !isUint8Array(path)) throw invalidType(name, ['string', 'Buffer', 'URL'], path);
  if (path.includes(isText ? '\0' : 0))
    throw invalidValue(name, path, 'must be a string, Uint8Array, or URL without null bytes');
  return isText ? path : require('buffer').Buffer.from(path);
}

/** @param {number} fd @returns {number} */
function toFd(fd) {
  validateInt32(fd, 'fd', 0);
  return fd;
}

/** @param {number | string} mode @returns {number} */
function toMode(mode) {
  if (typeof mode === 'string') {
    if (!/^[0-7]+$/.test(mode))
      throw invalidValue('mode', mode, 'must be a 32-bit unsigned integer or an octal string');
    mode = parseInt(mode, 8);
  }
  validateUint32(mode, 'mode');
  return mode;
}

/** @param {number | null | undefined} mode Of access() or copyFile(). @returns {number} */
function toModeBits(mode) {
  validateInteger(mode ?? 0, 'mode', 0, 7);
  return mode ?? 0;
}

/** @param {number | string} flags @returns {number} */
function toFlags(flags) {
  if (typeof flags === 'number') {
    validateInt32(flags, 'flags');
    return flags;
  }
  if (typeof flags !== 'string' || !/^(?:[rwa]|[ra]s|s[ra]|[wa]x|x[wa])\+?$/.test(flags))
    throw invalidValue('flags', flags);
  const bits = { r: O_RDONLY, w: O_CREAT | O_TRUNC, a: O_CREAT | O_APPEND, x: O_EXCL, s: O_SYNC, '+': O_RDWR };
  return [...flags].reduce((sum, letter) => sum | bits[letter], /[r+]/.test(flags) ? 0 : O_WRONLY);
}

/** @param {object | string | null} [options] A string is the encoding. @returns {Record<string, any>} */
function toOptions(options) {
  if (typeof options === 'string') options = { encoding: options };
  if (options == null || typeof options === 'function') return {};
  if (typeof options !== 'object') throw invalidType('options', ['string', 'Object'], options);
  const { encoding, signal } = options;
  if (
    encoding &&
    encoding !== 'utf8' &&
    encoding !== 'buffer' &&
    require('internal/core/encodings').findEncoding(encoding) === undefined
  ) {
    throw invalidValue('encoding', encoding, 'is invalid encoding');
  }
  validateAbortSignal(signal, 'options.signal');
  return options;
}

/** @param {unknown} data @param {string} name @param {string} [encoding] @returns {Uint8Array} */
function toBytes(data, name, encoding) {
  if (typeof data === 'string') return require('buffer').Buffer.from(data, encoding || 'utf8');
  if (!ArrayBuffer.isView(data)) throw invalidType(name, ['string', 'Buffer', 'TypedArray', 'DataView'], data);
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

/** @param {Date | number | string} time A number is in seconds. @returns {number[]} Seconds and nanoseconds. */
function toTime(time) {
  const { Kind, kindOf } = binding('util');
  const isDate = typeof time === 'object' && time !== null && kindOf(time) === Kind.DATE;
  if (isDate || (Number.isFinite(time) && time < 0)) {
    // As in Node, a negative number and an invalid date stand for the present.
    const given = isDate ? Date.prototype.getTime.call(time) : NaN,
      milliseconds = Number.isNaN(given) ? Date.now() : given,
      whole = Math.floor(milliseconds / 1000);
    return [whole, (milliseconds - whole * 1000) * 1e6];
  }
  const seconds = typeof time === 'string' ? Number(time) : time;
  if (!Number.isFinite(seconds)) throw invalidType('time', ['Date', 'Time in seconds'], time);
  // A double holds today's times to a quarter of a microsecond, so finer digits are noise.
  const whole = Math.floor(seconds),
    microseconds = Math.round((seconds - whole) * 1e6);
  return microseconds === 1e6 ? [whole + 1, 0] : [whole, microseconds * 1000];
}

/** @param {number | undefined} length Of a file. @returns {number} */
function toLength(length = 0) {
  validateInteger(length, 'len');
  return Math.max(length, 0);
}

/** @param {unknown} position @returns {number | bigint} */
function toReadPosition(position) {
  if (position == null) return CURRENT_POSITION;
  if (typeof position === 'number') validateInteger(position, 'position', CURRENT_POSITION);
  else if (typeof position !== 'bigint') throw invalidType('position', ['integer', 'bigint'], position);
  else if (position < CURRENT_POSITION || position > LAST_POSITION)
    throw outOfRange('position', `>= -1 && <= ${LAST_POSITION}`, position);
  return position;
}

/** @param {unknown} position Anything that is no position means the current one. @returns {number | bigint} */
function toWritePosition(position) {
  const isInteger = typeof position === 'bigint' || Number.isSafeInteger(position);
  return isInteger && position >= 0 ? toReadPosition(position) : CURRENT_POSITION;
}

/**
 * @param {ArrayBufferView} buffer
 * @param {unknown[]} range An offset, a length and a position, or an object of them.
 * @returns {{bytes: Uint8Array, position: unknown}}
 */
function toRange(buffer, range) {
  const bytes = toBytes(buffer, 'buffer');
  const isNamed = typeof range[0] === 'object' && range[0] !== null;
  const given = isNamed ? range[0] : { offset: range[0], length: range[1], position: range[2] };
  const offset = given.offset ?? 0;
  validateInteger(offset, 'offset', 0, bytes.length);
  const length = given.length ?? bytes.length - offset;
  validateInteger(length, 'length', 0, bytes.length - offset);
  return { bytes: bytes.subarray(offset, offset + length), position: given.position };
}

/** @param {unknown[]} args Of an asynchronous read, after its descriptor. @returns {unknown[]} With a buffer first. */
function withReadBuffer(args) {
  const [first] = args;
  if (ArrayBuffer.isView(first) || (typeof first !== 'object' && first !== undefined)) return args;
  return [first?.buffer ?? require('buffer').Buffer.alloc(16384), first];
}

module.exports = {
  CURRENT_POSITION,
  constants,
  toBytes,
  toFd,
  toFlags,
  toLength,
  toMode,
  toModeBits,
  toOptions,
  toPath,
  toRange,
  toReadPosition,
  toTime,
  toWritePosition,
  withReadBuffer,
};
