// What the algorithms of crypto.subtle share. Each algorithm is a table of its operations: see Algorithm.
'use strict';
const { dictionary, ensure, failure, string } = require('internal/web/crypto/idl');

/** @typedef {import('./crypto_key').KeyState} KeyState */
/** @typedef {Record<string, any>} Params A normalised algorithm. */

/**
 * @typedef {object} Algorithm
 * @property {Record<string, Record<string, import('./idl').Converter>>} operations The members of each one's Params.
 * @property {Record<string, string[]>} usages What each type of key may be for.
 * @property {(params: Params) => {algorithm: object, material: any}} [generateKey]
 * @property {(params: Params, format: string, data: any) => {algorithm: object, material: any}} [importKey]
 * @property {string[]} formats That it can import.
 * @property {(algorithm: any) => string | undefined} [jwkAlgorithm] The `alg` of its JSON Web Keys.
 * @property {(params: Params) => number | null} [getLength] In bits.
 * @property {(params: Params, key: KeyState, data: Uint8Array) => Uint8Array} [encrypt]
 * @property {(params: Params, key: KeyState, data: Uint8Array) => Uint8Array} [decrypt]
 * @property {(params: Params, key: KeyState, data: Uint8Array) => Uint8Array} [sign]
 * @property {(params: Params, key: KeyState, data: Uint8Array, signature: Uint8Array) => boolean} [verify]
 * @property {(params: Params, key: KeyState, length: number | null) => Uint8Array} [deriveBits]
 */

const HASHES = ['SHA-1', 'SHA-256', 'SHA-384', 'SHA-512'];

/** @param {any} identifier @param {string[]} known @returns {string} The one that it names, in any ASCII case. */
function algorithmName(identifier, known) {
  const given = Object(identifier) === identifier ? dictionary(identifier, { name: string }).name : `${identifier}`;
  if (known.includes(given)) return given;
  const name = /^[ -~]*$/.test(given) && known.find((candidate) => candidate.toUpperCase() === given.toUpperCase());
  if (!name) throw failure('NotSupportedError', 'Unrecognized algorithm name');
  return name;
}

/** @param {unknown} identifier */
const hash = (identifier) => ({ name: algorithmName(identifier, HASHES) });

/** @param {{hash: {name: string}}} algorithm @returns {string} Such as "256". */
const hashNumber = (algorithm) => algorithm.hash.name.slice('SHA-'.length);

/** @param {Uint8Array} bytes @param {number} length @returns {Uint8Array} A copy of that many bits. */
function firstBits(bytes, length) {
  ensure(length <= 8 * bytes.length, 'OperationError', 'derived bit length is too small');
  const kept = bytes.slice(0, Math.ceil(length / 8));
  if (length % 8) kept[kept.length - 1] &= 0xff00 >> length % 8;
  return kept;
}

module.exports = { algorithmName, firstBits, hash, hashNumber };
