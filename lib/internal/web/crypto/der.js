// Just enough of ASN.1's Distinguished Encoding Rules to move keys and signatures between their wrappings.
'use strict';
const { codedError } = require('internal/core/errors');

const Tag = { INTEGER: 2, BITS: 3, OCTETS: 4, NULL: 5, OID: 6, SEQUENCE: 0x30, CONTEXT_0: 0xa0 };

/** @typedef {{tag: number, body: Uint8Array, whole: Uint8Array}} Element */

const malformed = () => codedError(Error, 'ERR_OSSL_ASN1_WRONG_TAG', 'The data is not the DER that was expected');

/** @param {...ArrayLike<number>} parts */
function concat(...parts) {
  const all = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  parts.reduce((at, part) => (all.set(part, at), at + part.length), 0);
  return all;
}

/** @param {Uint8Array} bytes @returns {Element} The first. */
function readElement(bytes) {
  const lengthSize = bytes[1] < 0x80 ? 0 : bytes[1] - 0x80;
  const start = 2 + lengthSize;
  const length = lengthSize === 0 ? bytes[1] : bytes.subarray(2, start).reduce((sum, byte) => sum * 256 + byte, 0);
  if (!(start + length <= bytes.length) || bytes[1] === 0x80) throw malformed();
  return { tag: bytes[0], body: bytes.subarray(start, start + length), whole: bytes.subarray(0, start + length) };
}

/** @param {Uint8Array} bytes @param {...number} tags Those that its first items must have. @returns {Element[]} */
function readSequence(bytes, ...tags) {
  const { tag, body } = readElement(bytes);
  /** @type {Element[]} */
  const items = [];
  for (let at = 0; at < body.length; at += items[items.length - 1].whole.length)
    items.push(readElement(body.subarray(at)));
  if (tag !== Tag.SEQUENCE || tags.some((wanted, i) => items[i]?.tag !== wanted)) throw malformed();
  return items;
}

/** @param {number} tag @param {...ArrayLike<number>} parts */
function element(tag, ...parts) {
  const body = concat(...parts);
  const length = fromBigInt(BigInt(body.length));
  return concat(body.length < 0x80 ? [tag, body.length] : [tag, 0x80 + length.length, ...length], body);
}

/** @param {...ArrayLike<number>} items */
const sequence = (...items) => element(Tag.SEQUENCE, ...items);

/** @param {Uint8Array} number Big-endian and unsigned, as all numbers here are. */
function trimZeros(number) {
  const start = number.findIndex((byte) => byte !== 0);
  return number.subarray(start < 0 ? number.length : start);
}

/** @param {Uint8Array} number @param {number} size */
const padZeros = (number, size) => concat(new Uint8Array(Math.max(size - number.length, 0)), number);

/** @param {Uint8Array} number */
function integer(number) {
  const digits = trimZeros(number);
  return element(Tag.INTEGER, digits[0] < 0x80 ? [] : [0], digits);
}

/** @param {Uint8Array} number */
const toBigInt = (number) => BigInt(`0x0${number.toHex()}`);

/** @param {bigint} number @returns {Uint8Array} */
function fromBigInt(number) {
  const hex = number.toString(16);
  return Uint8Array.fromHex(hex.length % 2 ? `0${hex}` : hex);
}

module.exports = {
  Tag,
  concat,
  element,
  fromBigInt,
  integer,
  padZeros,
  readElement,
  readSequence,
  sequence,
  toBigInt,
  trimZeros,
};
