// Agreeing on a secret in node:crypto: diffieHellman(), ECDH and DiffieHellman.
'use strict';
const keys = binding('keys');
const numbers = binding('numbers');
const { fill } = binding('secrets');
const { findEncoding } = require('internal/core/encodings');
const { codedError, validateInt32, validateObject } = require('internal/core/errors');
const { callBack, callable, toBytes, toOutput } = require('internal/node/crypto/common');
const { constants } = require('internal/node/crypto/constants');
const { groupPrime, toCurve } = require('internal/node/crypto/generation');
const { asymmetricTypeOf, toHandle } = require('internal/node/crypto/key_object');
const { fromBigInt, padZeros, toBigInt, trimZeros } = require('internal/web/crypto/der');
const { MOST_KEY_BITS, PointForm, curveKey, keyTooLarge } = require('internal/web/crypto/keys');

/** @param {{privateKey: unknown, publicKey: unknown}} options @param {Function} [callback] */
function diffieHellman(options, callback) {
  validateObject(options, 'options');
  const handles = [toHandle(options.privateKey, 'private'), toHandle(options.publicKey, 'public')];
  const [own, other] = handles.map(asymmetricTypeOf);
  if (own !== other || !['dh', 'ec', 'x25519', 'x448'].includes(own))
    throw codedError(Error, 'ERR_CRYPTO_INCOMPATIBLE_KEY', `Incompatible key types for Diffie-Hellman: ${own} and ${other}`);
  const work = () => toOutput(keys.derive(...handles, ...(own === 'dh' ? ['dh_pad', '1'] : [])));
  return callback === undefined ? work() : callBack(callback, work);
}

/** @param {Uint8Array | undefined} bytes @param {string} what @param {string} [encoding] */
function giveKey(bytes, what, encoding) {
  if (!bytes) throw codedError(Error, 'ERR_CRYPTO_INVALID_STATE', `No ${what} key - did you forget to generate one?`);
  return toOutput(new Uint8Array(bytes), encoding);
}

/** @param {string} [format] @returns {number} */
function toPointForm(format = 'uncompressed') {
  const form = Reflect.get(PointForm, format);
  if (!form) throw codedError(TypeError, 'ERR_CRYPTO_ECDH_INVALID_FORMAT', `Invalid ECDH format: ${format}`);
  return form;
}

/** @template T @param {() => T} work @param {() => Error} makeError */
function orElse(work, makeError) {
  try {
    return work();
  } catch {
    throw makeError();
  }
}

class ECDH {
  #curve;
  /** @type {Uint8Array | undefined} */
  #scalar;

  /** @param {string} curve */
  constructor(curve) {
    this.#curve = toCurve(curve);
  }

  /** @param {unknown} key @param {string} curve @param {string} [inputEncoding] @param {string} [encoding] @param {string} [format] */
  static convertKey(key, curve, inputEncoding, encoding, format) {
    const given = [toCurve(curve), toBytes(key, 'key', inputEncoding), toPointForm(format)];
    const failure = () => codedError(Error, 'ERR_CRYPTO_OPERATION_FAILED', 'Failed to convert Buffer to EC_POINT');
    return toOutput(orElse(() => numbers.convertPoint(...given), failure), encoding);
  }

  /** @param {string} [encoding] @param {string} [format] */
  generateKeys(encoding, format) {
    this.#scalar = keys.numberPart(keys.generate('EC', false, 'ec_paramgen_curve', this.#curve), 'priv');
    return this.getPublicKey(encoding, format);
  }

  /** @param {unknown} otherKey @param {string} [inputEncoding] @param {string} [encoding] */
  computeSecret(otherKey, inputEncoding, encoding) {
    const point = toBytes(otherKey, 'key', inputEncoding);
    const own = curveKey(this.#curve, undefined, giveKey(this.#scalar, 'private'));
    const failure = () => codedError(Error, 'ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY', 'Public key is not valid for specified curve');
    return toOutput(orElse(() => keys.derive(own, curveKey(this.#curve, point)), failure), encoding);
  }

  /** @param {string} [encoding] */
  getPrivateKey(encoding) {
    return giveKey(this.#scalar, 'private', encoding);
  }

  /** @param {string} [encoding] @param {string} [format] */
  getPublicKey(encoding, format) {
    const form = toPointForm(format);
    return giveKey(this.#scalar && numbers.publicPoint(this.#curve, this.#scalar, form), 'public', encoding);
  }

  /** @param {unknown} key @param {string} [encoding] */
  setPrivateKey(key, encoding) {
    const scalar = new Uint8Array(trimZeros(toBytes(key, 'key', encoding)));
    const failure = () => codedError(RangeError, 'ERR_CRYPTO_INVALID_KEYTYPE', 'Private key is not valid for specified curve.');
    if (!orElse(() => keys.isValidOnCurve(curveKey(this.#curve, undefined, scalar), true), failure)) throw failure();
    this.#scalar = scalar;
    return this;
  }
}

class DiffieHellman {
  #prime;
  #generator;
  /** @type {Uint8Array | undefined} */
  #privateKey;
  /** @type {Uint8Array | undefined} */
  #publicKey;
  /** @type {number | undefined} */
  #verifyError;

  /** @param {any} prime Or its length in bits. @param {...any} rest Its encoding, a generator, and that one's encoding. */
  constructor(prime, ...rest) {
    const hasEncoding = rest[0] == null || (typeof rest[0] === 'string' && findEncoding(rest[0]) !== undefined);
    const [encoding, generator = 2, generatorEncoding] = hasEncoding || rest[0] === 'buffer' ? rest : [undefined, ...rest];
    if (typeof generator === 'number') validateInt32(generator, 'generator', 0);
    if (typeof prime === 'number') validateInt32(prime, 'sizeOrKey', 512, MOST_KEY_BITS);
    const base = typeof generator === 'number' ? BigInt(generator) : toBigInt(toBytes(generator, 'generator', generatorEncoding));
    if (base < 2n) throw codedError(Error, 'ERR_OSSL_DH_BAD_GENERATOR', 'Invalid generator');
    this.#generator = fromBigInt(base);
    /** @type {Uint8Array} With a remainder of 23 by 24, 2 generates the subgroup of prime order. */
    this.#prime =
      typeof prime === 'number'
        ? numbers.generatePrime(Uint8Array.of(24), Uint8Array.of(23), prime, true)
        : new Uint8Array(trimZeros(toBytes(prime, 'sizeOrKey', encoding)));
    if (this.#prime.length * 8 > MOST_KEY_BITS) throw keyTooLarge();
  }

  get verifyError() {
    const half = fromBigInt(toBigInt(this.#prime) >> 1n);
    this.#verifyError ??= !numbers.isPrime(this.#prime)
      ? constants.DH_CHECK_P_NOT_PRIME
      : Number(!numbers.isPrime(half)) * constants.DH_CHECK_P_NOT_SAFE_PRIME;
    return this.#verifyError;
  }

  /** @param {string} [encoding] */
  generateKeys(encoding) {
    this.#privateKey ??= fill(new Uint8Array(Math.max(this.#prime.length - 1, 1)));
    this.#publicKey = padZeros(numbers.power(this.#generator, this.#privateKey, this.#prime), this.#prime.length);
    return this.getPublicKey(encoding);
  }

  /** @param {unknown} otherKey @param {string} [inputEncoding] @param {string} [encoding] */
  computeSecret(otherKey, inputEncoding, encoding) {
    const other = toBigInt(toBytes(otherKey, 'key', inputEncoding));
    if (other < 2n || other > toBigInt(this.#prime) - 2n)
      throw codedError(RangeError, 'ERR_CRYPTO_INVALID_KEYLEN', `Supplied key is too ${other < 2n ? 'small' : 'large'}`);
    const secret = numbers.power(fromBigInt(other), giveKey(this.#privateKey, 'private'), this.#prime);
    return toOutput(padZeros(secret, this.#prime.length), encoding);
  }

  /** @param {string} [encoding] */
  getPrime(encoding) {
    return toOutput(this.#prime.slice(), encoding);
  }
  /** @param {string} [encoding] */
  getGenerator(encoding) {
    return toOutput(this.#generator.slice(), encoding);
  }
  /** @param {string} [encoding] */
  getPublicKey(encoding) {
    return giveKey(this.#publicKey, 'public', encoding);
  }
  /** @param {string} [encoding] */
  getPrivateKey(encoding) {
    return giveKey(this.#privateKey, 'private', encoding);
  }
  /** @param {unknown} key @param {string} [encoding] */
  setPublicKey(key, encoding) {
    this.#publicKey = new Uint8Array(toBytes(key, 'key', encoding));
    return this;
  }
  /** @param {unknown} key @param {string} [encoding] */
  setPrivateKey(key, encoding) {
    this.#privateKey = new Uint8Array(toBytes(key, 'key', encoding));
    return this;
  }
}

class DiffieHellmanGroup extends DiffieHellman {
  /** @param {string} name */
  constructor(name) {
    super(groupPrime(name));
  }

  get verifyError() {
    return 0;
  }
}

const getDiffieHellman = (/** @type {string} */ name) => new DiffieHellmanGroup(name);

module.exports = {
  DiffieHellman: callable(DiffieHellman),
  DiffieHellmanGroup: callable(DiffieHellmanGroup),
  ECDH: callable(ECDH),
  createDiffieHellman: (/** @type {unknown} */ prime, /** @type {unknown[]} */ ...rest) => new DiffieHellman(prime, ...rest),
  createDiffieHellmanGroup: getDiffieHellman,
  createECDH: (/** @type {string} */ curve) => new ECDH(curve),
  diffieHellman,
  getDiffieHellman,
};
