// node:string_decoder: turns pieces of bytes into text without splitting a character.
'use strict';
const { decode } = binding('buffer');
const { invalidType } = require('internal/core/errors');
const { BASE64, NAMES, UTF16LE, UTF8, bytesOf, encodingOf, joinBytes, unfinishedUtf8 } = require('internal/core/encodings');

const HELD = Symbol('held');
const NONE = new Uint8Array(0);

/** @param {Uint8Array} bytes @param {number} encoding @returns {number} How many at the end have to wait for more. */
function unfinished(bytes, encoding) {
  if (encoding === UTF8) return unfinishedUtf8(bytes);
  if (encoding !== UTF16LE) return encoding >= BASE64 ? bytes.length % 3 : 0;
  const odd = bytes.length % 2;
  return bytes[bytes.length - odd - 1] >> 2 === 0xd8 >> 2 ? odd + 2 : odd;
}

/** Not a class, since older packages inherit by calling it. @param {string} [encoding] */
function StringDecoder(encoding) {
  this.encoding = NAMES[encodingOf(encoding || undefined)];
  this[HELD] = NONE;
}

/** @param {string | ArrayBufferView} piece @returns {string} */
StringDecoder.prototype.write = function write(piece) {
  if (typeof piece === 'string') return piece;
  if (!ArrayBuffer.isView(piece)) throw invalidType('buf', ['Buffer', 'TypedArray', 'DataView'], piece);
  const encoding = encodingOf(this.encoding),
    bytes = joinBytes(this[HELD], bytesOf(piece));
  const end = bytes.length - unfinished(bytes, encoding);
  this[HELD] = end < bytes.length ? bytes.slice(end) : NONE;
  return decode(bytes, 0, end, encoding);
};

/** @param {string | ArrayBufferView} [piece] @returns {string} */
StringDecoder.prototype.end = function end(piece) {
  const text =
    (piece === undefined ? '' : this.write(piece)) + decode(this[HELD], 0, Infinity, encodingOf(this.encoding));
  this[HELD] = NONE;
  return text;
};

module.exports = { StringDecoder };
