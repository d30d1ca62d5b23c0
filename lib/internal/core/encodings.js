// The names of Buffer's encodings, and where streamed text may be cut.
'use strict';
const { codedError } = require('internal/core/errors');

/** In the order of Encoding in src/features/encoding/encodings.h. */
const NAMES = ['utf8', 'utf16le', 'latin1', 'ascii', 'hex', 'base64', 'base64url'];
const [UTF8, UTF16LE, LATIN1, ASCII, HEX, BASE64, BASE64URL] = NAMES.keys();
const IDS = { __proto__: null, 'utf-8': UTF8, 'utf-16le': UTF16LE, ucs2: UTF16LE, 'ucs-2': UTF16LE, binary: LATIN1 };
NAMES.forEach((name, id) => (IDS[name] = id));

/** @param {unknown} name @returns {number | undefined} */
const findEncoding = (name) => IDS[name] ?? IDS[`${name}`.toLowerCase()];

/** @param {unknown} name @returns {number} */
function encodingOf(name) {
  const id = name === undefined ? UTF8 : findEncoding(name);
  if (id === undefined) throw codedError(TypeError, 'ERR_UNKNOWN_ENCODING', `Unknown encoding: ${name}`);
  return id;
}

/**
 * @param {Uint8Array} bytes
 * @returns {number} How many at the end begin a UTF-8 character that more bytes could complete.
 */
function unfinishedUtf8(bytes) {
  for (let count = 1; count <= 3 && count <= bytes.length; count++) {
    const lead = bytes[bytes.length - count],
      second = bytes[bytes.length - count + 1];
    if (lead >> 6 === 2) continue;
    const isIllFormed =
      lead < 0xc2 ||
      lead > 0xf4 ||
      (lead === 0xe0 && second < 0xa0) ||
      (lead === 0xed && second > 0x9f) ||
      (lead === 0xf0 && second < 0x90) ||
      (lead === 0xf4 && second > 0x8f);
    return !isIllFormed && count < Math.clz32(~lead << 24) ? count : 0;
  }
  return 0;
}

/** @param {ArrayBuffer | ArrayBufferView} source @returns {Uint8Array | undefined} Undefined if it is neither. */
function bytesOf(source) {
  if (ArrayBuffer.isView(source))
    return source.byteLength ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength) : new Uint8Array(0);
  return isAnyArrayBuffer(source) ? new Uint8Array(source.byteLength && source) : undefined;
}

/** @param {unknown} value */
function isAnyArrayBuffer(value) {
  const { Kind, kindOf } = binding('util');
  return kindOf(value) === Kind.ARRAY_BUFFER || kindOf(value) === Kind.SHARED_ARRAY_BUFFER;
}

/** @param {Uint8Array} a @param {Uint8Array} b @returns {Uint8Array} */
function joinBytes(a, b) {
  if (a.length === 0) return b;
  const both = new Uint8Array(a.length + b.length);
  both.set(a);
  both.set(b, a.length);
  return both;
}

module.exports = {
  ASCII,
  BASE64,
  BASE64URL,
  HEX,
  LATIN1,
  NAMES,
  UTF16LE,
  UTF8,
  bytesOf,
  encodingOf,
  findEncoding,
  isAnyArrayBuffer,
  joinBytes,
  unfinishedUtf8,
};
