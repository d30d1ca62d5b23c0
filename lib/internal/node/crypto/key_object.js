// KeyObject, and reading the many things that node:crypto takes for a key.
'use strict';
const keys = binding('keys');
const { bytesOf } = require('internal/core/encodings');
const { codedError, invalidType, invalidValue, validateObject, validateOneOf } = require('internal/core/errors');
const { toBytes, toOutput } = require('internal/node/crypto/common');

/** @typedef {import('../../web/crypto/keys').Key} Key */

const PERMIT = Symbol('permit');
const KEY_TYPES = ['string', 'ArrayBuffer', 'Buffer', 'TypedArray', 'DataView', 'KeyObject', 'CryptoKey'];

const shared = () => require('internal/web/crypto/keys');
const files = () => require('internal/node/crypto/key_files');
/** @param {unknown} value */
const isData = (value) => typeof value === 'string' || bytesOf(/** @type {any} */ (value)) !== undefined;

/** @type {(value: unknown) => Key | undefined} Undefined if it is no KeyObject. */
let keyObjectState;

class KeyObject {
  #key;

  /** @param {unknown} permit @param {Key} key */
  constructor(permit, key) {
    if (permit !== PERMIT) throw invalidValue('type', permit);
    this.#key = key;
  }

  static {
    keyObjectState = (value) => (typeof value === 'object' && value && #key in value ? value.#key : undefined);
  }

  /** @param {unknown} cryptoKey */
  static from(cryptoKey) {
    const state = require('internal/web/crypto/crypto_key').cryptoKeyState(cryptoKey);
    if (!state) throw invalidType('key', 'CryptoKey', cryptoKey);
    return newKeyObject(state);
  }

  get type() {
    return this.#key.type;
  }

  /** @param {unknown} otherKeyObject */
  equals(otherKeyObject) {
    const other = keyObjectState(otherKeyObject);
    if (!other) throw invalidType('otherKeyObject', 'KeyObject', otherKeyObject);
    if (other.type !== this.#key.type) return false;
    return (other.type === 'secret' ? binding('secrets') : keys).equal(this.#key.material, other.material);
  }

  /** @param {unknown} algorithm @param {unknown} extractable @param {unknown} keyUsages */
  toCryptoKey(algorithm, extractable, keyUsages) {
    return require('internal/web/crypto/subtle').convertKey(this.#key, algorithm, extractable, keyUsages);
  }
}
Object.defineProperty(KeyObject.prototype, Symbol.toStringTag, { value: 'KeyObject', configurable: true });

/** @param {unknown} receiver @returns {Key} */
function stateOf(receiver) {
  const key = keyObjectState(receiver);
  if (!key) throw codedError(TypeError, 'ERR_INVALID_THIS', 'Value of "this" must be of type KeyObject');
  return key;
}

class SecretKeyObject extends KeyObject {
  get symmetricKeySize() {
    return stateOf(this).material.length;
  }

  /** @param {{format?: string}} [options] */
  export(options = {}) {
    validateObject(options, 'options');
    validateOneOf(options.format, 'options.format', [undefined, 'buffer', 'jwk']);
    return options.format === 'jwk' ? shared().toJwk(stateOf(this)) : toOutput(new Uint8Array(stateOf(this).material));
  }
}

/** @param {object} handle @returns {string} Such as 'rsa-pss'. */
const asymmetricTypeOf = (handle) => keys.typeOf(handle).toLowerCase().replace('dhx', 'dh');

/** @param {object} handle */
function detailsOf(handle) {
  const type = asymmetricTypeOf(handle);
  const modulusLength = keys.intPart(handle, 'bits');
  const number = (/** @type {string} */ name) => BigInt(`0x0${keys.numberPart(handle, name).toHex()}`);
  if (type === 'ec') return { namedCurve: keys.textPart(handle, 'group') };
  if (type === 'dsa') return { modulusLength, divisorLength: number('q').toString(2).length };
  if (!type.startsWith('rsa')) return {};
  const saltLength = type === 'rsa-pss' ? keys.intPart(handle, 'saltlen') : undefined;
  const hash = (/** @type {string} */ name) => (keys.textPart(handle, name) || 'sha1').toLowerCase().replace('sha2-', 'sha');
  const restrictions = saltLength !== undefined && { hashAlgorithm: hash('digest'), mgf1HashAlgorithm: hash('mgf1-digest'), saltLength };
  return { modulusLength, publicExponent: number('e'), ...restrictions };
}

/**
 * Checks how a key is to be exported.
 * @param {any} options @param {string} keyType @param {string} algorithm @param {string} name Of `options`.
 * @returns {(key: Key) => any}
 */
function prepareExport(options, keyType, algorithm, name) {
  validateObject(options, name);
  const { format, type, cipher, passphrase } = options;
  const isPrivate = keyType === 'private';
  /** @param {string} encoding @param {string} reason */
  const incompatible = (encoding, reason) =>
    codedError(Error, 'ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS', `The selected key encoding ${encoding} ${reason}.`);
  if (format === 'jwk' && isPrivate && passphrase !== undefined) throw incompatible('jwk', 'does not support encryption');
  if (format === 'jwk') return shared().toJwk;
  if (format !== 'pem' && format !== 'der') throw invalidValue(`${name}.format`, format);
  if (!(isPrivate ? ['pkcs1', 'pkcs8', 'sec1'] : ['pkcs1', 'spki']).includes(type)) throw invalidValue(`${name}.type`, type);
  if (type === 'pkcs1' && algorithm !== 'rsa') throw incompatible(type, 'can only be used for RSA keys');
  if (type === 'sec1' && algorithm !== 'ec') throw incompatible(type, 'can only be used for EC keys');
  if (!isPrivate || (cipher == null && passphrase === undefined)) return (key) => files().writeKey(key, { format, type });
  if (typeof cipher !== 'string') throw invalidValue(`${name}.cipher`, cipher);
  if (format === 'der' && type !== 'pkcs8') throw incompatible(type, 'does not support encryption');
  if (!isData(passphrase)) throw invalidValue(`${name}.passphrase`, passphrase);
  return (key) => files().writeKey(key, { format, type, cipher, passphrase: toBytes(passphrase, 'passphrase') });
}

class AsymmetricKeyObject extends KeyObject {
  get asymmetricKeyType() {
    return asymmetricTypeOf(stateOf(this).material);
  }

  get asymmetricKeyDetails() {
    return detailsOf(stateOf(this).material);
  }

  /** @param {unknown} options */
  export(options) {
    const key = stateOf(this);
    return prepareExport(options, key.type, asymmetricTypeOf(key.material), 'options')(key);
  }
}
class PublicKeyObject extends AsymmetricKeyObject {}
class PrivateKeyObject extends AsymmetricKeyObject {}

/** @param {Key} key A public one may have a private key's material, of which it shows only the public part. */
function newKeyObject({ type, material }) {
  const Type = { secret: SecretKeyObject, public: PublicKeyObject }[type] ?? PrivateKeyObject;
  return new Type(PERMIT, { type, material });
}

/** @param {unknown} value @returns {Key | undefined} Of a KeyObject or a CryptoKey. */
const keyIn = (value) => keyObjectState(value) ?? require('internal/web/crypto/crypto_key').cryptoKeyState(value);

/** @param {string} type @param {string} expected */
const wrongKeyType = (type, expected) =>
  codedError(TypeError, 'ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE', `Invalid key object type ${type}, expected ${expected}.`);

/** @param {unknown} value @param {string} name @param {string} [encoding] @returns {Uint8Array} */
function toSecret(value, name, encoding) {
  if (isData(value)) return toBytes(value, name, encoding);
  const key = keyIn(value);
  if (!key) throw invalidType(name, KEY_TYPES, value);
  if (key.type !== 'secret') throw wrongKeyType(key.type, 'secret');
  return key.material;
}

/** @param {any} options @param {'public' | 'private'} wanted @returns {Key} */
function readKey({ key, format = 'pem', type, encoding, passphrase }, wanted) {
  if (format === 'jwk') {
    validateObject(key, 'key.key');
    validateOneOf(key.kty, 'key.kty', ['RSA', 'EC', 'OKP']);
    return { type: wanted, material: shared().fromJwk(key, wanted === 'private') };
  }
  if (!isData(key)) throw invalidType('key.key', KEY_TYPES, key);
  if (passphrase !== undefined && !isData(passphrase)) throw invalidValue('options.passphrase', passphrase);
  const bytes = toBytes(key, 'key', encoding);
  const secret = passphrase === undefined ? undefined : toBytes(passphrase, 'passphrase', encoding);
  if (format === 'pem') return files().readPem(bytes, wanted, secret);
  if (format !== 'der') throw invalidValue('options.format', format);
  if (!['pkcs1', 'pkcs8', 'sec1', wanted === 'public' && 'spki'].includes(type)) throw invalidValue('options.type', type);
  return files().readDer(bytes, type, secret);
}

/** @param {any} value @param {'public' | 'private'} wanted A private key also serves as a public one. @returns {object} */
function toHandle(value, wanted) {
  if (!isData(value) && Object(value) !== value) throw invalidType('key', KEY_TYPES, value);
  const key = isData(value) ? readKey({ key: value }, wanted) : (keyIn(value) ?? keyIn(value.key) ?? readKey(value, wanted));
  if (key.type !== 'private' && key.type !== wanted) throw wrongKeyType(key.type, wanted === 'public' ? 'private or public' : wanted);
  return key.material;
}

/** @param {unknown} key @param {string} [encoding] */
const createSecretKey = (key, encoding) => newKeyObject({ type: 'secret', material: new Uint8Array(toBytes(key, 'key', encoding)) });

/** @param {unknown} key */
const createPrivateKey = (key) => newKeyObject({ type: 'private', material: toHandle(key, 'private') });

/** @param {unknown} key */
function createPublicKey(key) {
  const given = keyObjectState(key);
  if (given && given.type !== 'private') throw wrongKeyType(given.type, 'private');
  return newKeyObject({ type: 'public', material: toHandle(key, 'public') });
}

/** @param {unknown} object */
const describeKey = (object) => ({ type: stateOf(object).type, bytes: shared().keyToBytes(stateOf(object)) });
/** @param {{type: string, bytes: Uint8Array}} state */
const reviveKey = ({ type, bytes }) => newKeyObject(shared().keyFromBytes(type, bytes));
binding('cloning').describeClass(KeyObject.prototype, describeKey, 'internal/node/crypto/key_object', 'reviveKey');

module.exports = {
  KeyObject,
  asymmetricTypeOf,
  createPrivateKey,
  createPublicKey,
  createSecretKey,
  keyObjectState,
  newKeyObject,
  prepareExport,
  reviveKey,
  toHandle,
  toSecret,
};
