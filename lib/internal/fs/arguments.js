// Checks and conversions of the arguments of node:fs.
'use strict';
const { invalidType, invalidValue, validateInt32, validateUint32 } = require('internal/errors');

const constants = binding('fs').makeConstants();
const { O_APPEND, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_SYNC, O_TRUNC, O_WRONLY } = constants;

/** @param {string | Uint8Array | URL} path @param {string} [name] @returns {string} */
function toPath(path, name = 'path') {
  if (path?.href && path.protocol) path = require('url').fileURLToPath(path);
  else if (path instanceof Uint8Array) path = require('buffer').Buffer.from(path).toString();
  if (typeof path !== 'string') throw invalidType(name, ['string', 'Buffer', 'URL'], path);
  if (path.includes('\0')) throw invalidValue(name, path, 'must be a string, Uint8Array, or URL without null bytes');
  return path;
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

/** @param {number | string} flags @returns {number} */
function toFlags(flags) {
  if (typeof flags === 'number') return flags;
  if (typeof flags !== 'string' || !/^(?:[rwa]|[ra]s|s[ra]|[wa]x|x[wa])\+?$/.test(flags))
    throw invalidValue('flags', flags);
  const bits = { r: O_RDONLY, w: O_CREAT | O_TRUNC, a: O_CREAT | O_APPEND, x: O_EXCL, s: O_SYNC, '+': O_RDWR };
  return [...flags].reduce((sum, letter) => sum | bits[letter], /[r+]/.test(flags) ? 0 : O_WRONLY);
}

/** @param {object | string | null} [options] A string is the encoding. @returns {object} */
function toOptions(options) {
  if (typeof options === 'string') options = { encoding: options };
  if (options == null) return {};
  if (typeof options !== 'object') throw invalidType('options', ['string', 'Object'], options);
  const { encoding, signal } = options;
  if (
    encoding &&
    encoding !== 'utf8' &&
    encoding !== 'buffer' &&
    require('internal/encodings').findEncoding(encoding) === undefined
  ) {
    throw invalidValue('encoding', encoding, 'is invalid encoding');
  }
  if (signal?.aborted) throw new (require('internal/errors').AbortError)(undefined, { cause: signal.reason });
  return options;
}

/** @param {string | ArrayBufferView} data @param {string} name @param {string} [encoding] @returns {Uint8Array} */
function toBytes(data, name, encoding) {
  if (typeof data === 'string') return require('buffer').Buffer.from(data, encoding);
  if (!ArrayBuffer.isView(data)) throw invalidType(name, ['string', 'Buffer', 'TypedArray', 'DataView'], data);
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

/** @param {Date | number | string} time @returns {number} In seconds. */
function toTime(time) {
  const seconds = time instanceof Date ? time / 1000 : typeof time === 'string' ? Number(time) : time;
  if (!Number.isFinite(seconds)) throw invalidType('time', ['Date', 'Time in seconds'], time);
  return seconds;
}

/**
 * @param {string} name
 * @param {string} [encoding]
 * @returns {string | Uint8Array} A file name in the form that was asked for.
 */
function encodeName(name, encoding) {
  if (!encoding || encoding === 'utf8') return name;
  const bytes = require('buffer').Buffer.from(name);
  return encoding === 'buffer' ? bytes : bytes.toString(encoding);
}

module.exports = { constants, encodeName, toBytes, toFd, toFlags, toMode, toOptions, toPath, toTime };
