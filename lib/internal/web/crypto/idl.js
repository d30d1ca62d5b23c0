// Web IDL's conversions for the arguments of crypto.subtle, and its errors. A converter takes a value and its name.
'use strict';
const { bytesOf } = require('internal/core/encodings');
const { codedError, invalidType } = require('internal/core/errors');
const { cryptoKeyState } = require('internal/web/crypto/crypto_key');

/** @typedef {(value: any, name: string) => any} Converter */

const USAGES = ['encrypt', 'decrypt', 'sign', 'verify', 'deriveKey', 'deriveBits', 'wrapKey', 'unwrapKey'];

/** @param {string} name @param {string} message @param {unknown} [cause] @returns {Error} */
function failure(name, message, cause) {
  const { DOMException } = require('internal/web/dom_exception');
  return new DOMException(message, cause === undefined ? name : { name, cause });
}

/** @param {unknown} condition @param {string} name @param {string} message */
function ensure(condition, name, message) {
  if (!condition) throw failure(name, message);
}

/** Gives whatever `work` throws as the cause of a DOMException. @template T @param {string} name @param {() => T} work */
function attempt(name, work) {
  try {
    return work();
  } catch (cause) {
    const isAboutData = name === 'DataError';
    throw failure(name, isAboutData ? 'Invalid keyData' : 'The operation failed for an operation-specific reason', cause);
  }
}

/** @type {Converter} A view of the same bytes. */
function bufferSource(value, name) {
  const { Kind, kindOf } = binding('util');
  const bytes = bytesOf(value);
  if (bytes && kindOf(bytes.buffer) === Kind.ARRAY_BUFFER) return bytes;
  throw invalidType(name, ['ArrayBuffer', 'TypedArray', 'DataView'], value);
}

/** @type {Converter} */
const copiedBytes = (value, name) => new Uint8Array(bufferSource(value, name));

/** @type {Converter} */
const string = (value) => `${value}`;

/** @param {number} bits @returns {Converter} With [EnforceRange]. */
const unsigned = (bits) => (value, name) => {
  const number = Math.trunc(+value);
  if (number >= 0 && number < 2 ** bits) return number + 0;
  throw codedError(TypeError, 'ERR_OUT_OF_RANGE', `${name} is outside the expected range of 0 to ${2 ** bits - 1}.`);
};

/** @param {string[]} choices @returns {Converter} */
const oneOf = (choices) => (value, name) => {
  const text = `${value}`;
  if (choices.includes(text)) return text;
  throw codedError(TypeError, 'ERR_INVALID_ARG_VALUE', `'${text}' is not a valid value for ${name}.`);
};

/** @param {Converter} convert @returns {Converter} */
const sequenceOf = (convert) => (value, name) => {
  if (Object(value) !== value || typeof value[Symbol.iterator] !== 'function') throw invalidType(name, 'Array', value);
  return Array.from(value, (item) => convert(item, name));
};

/** @type {Converter} Each once, and in the standard's order. */
function usageList(value, name) {
  const given = sequenceOf(oneOf(USAGES))(value, name);
  return USAGES.filter((usage) => given.includes(usage));
}

/** @type {Converter} Gives its state. */
function cryptoKey(value, name) {
  const state = cryptoKeyState(value);
  if (!state) throw invalidType(name, 'CryptoKey', value);
  return state;
}

/**
 * @param {any} value
 * @param {Record<string, Converter>} members In the order in which they are read. A name that ends in "?" is optional.
 * @returns {Record<string, any>} Without a prototype.
 */
function dictionary(value, members) {
  /** @type {Record<string, any>} */
  const result = { __proto__: null };
  for (const key of Object.keys(members)) {
    const isOptional = key.endsWith('?');
    const name = isOptional ? key.slice(0, -1) : key;
    const member = value?.[name];
    if (member !== undefined) result[name] = members[key](member, name);
    else if (!isOptional) throw codedError(TypeError, 'ERR_MISSING_OPTION', `'${name}' is required.`);
  }
  return result;
}

const JWK_MEMBERS = {
  ...Object.fromEntries('alg crv d dp dq e k kty n p q qi use x y'.split(' ').map((name) => [`${name}?`, string])),
  'ext?': Boolean,
  'key_ops?': sequenceOf(string),
};

/** @type {Converter} */
function jsonWebKey(value, name) {
  if ((value != null && Object(value) !== value) || bytesOf(value)) throw invalidType(name, 'JsonWebKey', value);
  return dictionary(value, JWK_MEMBERS);
}

module.exports = {
  attempt,
  bufferSource,
  copiedBytes,
  cryptoKey,
  dictionary,
  ensure,
  failure,
  jsonWebKey,
  oneOf,
  string,
  unsigned,
  usageList,
};
