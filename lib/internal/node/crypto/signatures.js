// Signing and verifying in node:crypto, and encrypting with RSA.
'use strict';
const digests = binding('digests');
const keys = binding('keys');
const { codedError, invalidValue, validateString } = require('internal/core/errors');
const { callBack, callable, describeDigest, toBytes, toData, toOutput } = require('internal/node/crypto/common');
const { constants } = require('internal/node/crypto/constants');
const { asymmetricTypeOf, toHandle } = require('internal/node/crypto/key_object');
const { LazyWritable, reportTo } = require('internal/node/crypto/lazy_stream');
const { Transform, fromFixedSignature, oaepSettings, toFixedSignature } = require('internal/web/crypto/keys');

/** @typedef {{handle: object, type: string, isFixed: boolean, settings: string[]}} Signer A key, and how to use it. */

const { RSA_PKCS1_PADDING, RSA_PKCS1_OAEP_PADDING, RSA_PKCS1_PSS_PADDING } = constants;
/** @type {Record<number, string>} */
const PADDINGS = { 1: 'pkcs1', 3: 'none', 4: 'oaep', 5: 'x931', 6: 'pss' };

/** @param {any} options @param {string} name @returns {number | undefined} */
function integerOption(options, name) {
  const value = options[name];
  if (value !== undefined && value !== value >> 0) throw invalidValue(`options.${name}`, value);
  return value;
}

/** @param {any} key @param {'public' | 'private'} wanted @returns {Signer} */
function toSigner(key, wanted) {
  if (!key && wanted === 'private') throw codedError(Error, 'ERR_CRYPTO_SIGN_KEY_REQUIRED', 'No key provided to sign');
  const handle = toHandle(key, wanted);
  if (key.context?.byteLength !== 0) require('internal/core/missing').refuseOptions(key, 'a signature', 'context');
  const type = asymmetricTypeOf(handle);
  const padding = integerOption(key, 'padding') ?? (type === 'rsa-pss' ? RSA_PKCS1_PSS_PADDING : RSA_PKCS1_PADDING);
  const saltLength = integerOption(key, 'saltLength');
  const { dsaEncoding = 'der' } = key;
  if (dsaEncoding !== 'der' && dsaEncoding !== 'ieee-p1363') throw invalidValue('options.dsaEncoding', dsaEncoding);
  const settings = type.startsWith('rsa') ? ['rsa_padding_mode', PADDINGS[padding] ?? 'unknown'] : [];
  if (settings.length > 0 && padding === RSA_PKCS1_PSS_PADDING && saltLength !== undefined)
    settings.push('rsa_pss_saltlen', `${saltLength}`);
  return { handle, type, settings, isFixed: dsaEncoding !== 'der' && (type === 'ec' || type === 'dsa') };
}

/** @param {Signer} signer */
const hashesItself = ({ type }) => type === 'ed25519' || type === 'ed448';

/** @param {Signer} signer @param {string} hash */
function settingsFor(signer, hash) {
  if (hashesItself(signer)) throw codedError(Error, 'ERR_CRYPTO_UNSUPPORTED_OPERATION', 'Unsupported crypto operation');
  return ['digest', hash, ...signer.settings];
}

/** @param {Signer} signer @param {string} hash @param {Uint8Array} digest @returns {Uint8Array} */
function signDigest(signer, hash, digest) {
  const signature = keys.transform(signer.handle, Transform.SIGN, digest, ...settingsFor(signer, hash));
  return signer.isFixed ? toFixedSignature(signer.handle, signature) : signature;
}

/** @param {Signer} signer @param {string} hash @param {Uint8Array} digest @param {Uint8Array} signature @returns {boolean} */
function verifyDigest(signer, hash, digest, signature) {
  const encoded = signer.isFixed ? fromFixedSignature(signer.handle, signature) : signature;
  return keys.verify(signer.handle, digest, encoded, ...settingsFor(signer, hash));
}

/** @type {(stream: Digester) => [string, Uint8Array]} Its hash's name, and the digest. */
let finishDigest;

class Digester extends LazyWritable {
  #hash;
  #handle;

  /** @param {string} algorithm @param {object} [options] */
  constructor(algorithm, options) {
    super(options);
    this.#hash = describeDigest(algorithm, 'algorithm').name;
    this.#handle = digests.open(this.#hash);
  }

  static {
    finishDigest = (stream) => [stream.#hash, digests.finish(stream.#handle)];
  }

  /** @param {unknown} data @param {string} [encoding] */
  update(data, encoding) {
    digests.update(this.#handle, toData(data, encoding));
    return this;
  }

  /** @param {unknown} chunk @param {string} encoding @param {() => void} callback */
  _write(chunk, encoding, callback) {
    reportTo(callback, () => this.update(chunk, encoding));
  }
}

class Sign extends Digester {
  /** @param {unknown} key @param {string} [encoding] */
  sign(key, encoding) {
    return toOutput(signDigest(toSigner(key, 'private'), ...finishDigest(this)), encoding);
  }
}

class Verify extends Digester {
  /** @param {unknown} key @param {unknown} signature @param {string} [encoding] */
  verify(key, signature, encoding) {
    const [signer, bytes] = [toSigner(key, 'public'), toBytes(signature, 'signature', encoding)];
    return verifyDigest(signer, ...finishDigest(this), bytes);
  }
}

/** @param {unknown} algorithm @param {Signer} signer @returns {string | undefined} Undefined if the key hashes. */
function hashFor(algorithm, signer) {
  if (algorithm != null) return describeDigest(algorithm, 'algorithm').name;
  return hashesItself(signer) ? undefined : keys.textPart(signer.handle, 'mandatory-digest') || 'sha256';
}

/** @param {unknown} algorithm @param {unknown} data @param {unknown} key @param {Function} [callback] */
function sign(algorithm, data, key, callback) {
  const [message, signer] = [toBytes(data, 'data'), toSigner(key, 'private')];
  const hash = hashFor(algorithm, signer);
  // EdDSA gets a copy, since another thread could be changing a shared buffer.
  const work = () =>
    toOutput(hash ? signDigest(signer, hash, digests.digest(hash, message)) : keys.signMessage(signer.handle, new Uint8Array(message)));
  return callback === undefined ? work() : callBack(callback, work);
}

/** @param {unknown} algorithm @param {unknown} data @param {unknown} key @param {unknown} signature @param {Function} [callback] */
function verify(algorithm, data, key, signature, callback) {
  const [message, bytes, signer] = [toBytes(data, 'data'), toBytes(signature, 'signature'), toSigner(key, 'public')];
  const hash = hashFor(algorithm, signer);
  const work = () =>
    hash ? verifyDigest(signer, hash, digests.digest(hash, message), bytes) : keys.verifyMessage(signer.handle, message, bytes);
  return callback === undefined ? work() : callBack(callback, work);
}

/** @param {number} transform @param {'public' | 'private'} wanted @param {number} usualPadding */
const rsaFunction = (transform, wanted, usualPadding) => (/** @type {any} */ key, /** @type {unknown} */ buffer) => {
  const handle = toHandle(key, wanted);
  const { oaepHash = 'sha1', mgf1Hash = oaepHash, oaepLabel, encoding } = key;
  const padding = integerOption(key, 'padding') ?? usualPadding;
  validateString(oaepHash, 'key.oaepHash');
  const label = oaepLabel === undefined ? undefined : toBytes(oaepLabel, 'key.oaepLabel', encoding);
  // Whether its padding was valid shows in the time taken, which gives the message away (CVE-2023-46809).
  if (transform === Transform.DECRYPT && padding === RSA_PKCS1_PADDING)
    throw codedError(TypeError, 'ERR_INVALID_ARG_VALUE', 'RSA_PKCS1_PADDING is no longer supported for private decryption');
  const settings =
    padding === RSA_PKCS1_OAEP_PADDING
      ? oaepSettings(describeDigest(oaepHash, 'key.oaepHash').name, label, describeDigest(mgf1Hash, 'key.mgf1Hash').name)
      : ['rsa_padding_mode', PADDINGS[padding] ?? 'unknown'];
  return toOutput(keys.transform(handle, transform, toBytes(buffer, 'buffer', encoding), ...settings));
};

module.exports = {
  Sign: callable(Sign),
  Verify: callable(Verify),
  createSign: (/** @type {string} */ algorithm, /** @type {any} */ options) => new Sign(algorithm, options),
  createVerify: (/** @type {string} */ algorithm, /** @type {any} */ options) => new Verify(algorithm, options),
  privateDecrypt: rsaFunction(Transform.DECRYPT, 'private', RSA_PKCS1_OAEP_PADDING),
  privateEncrypt: rsaFunction(Transform.SIGN, 'private', RSA_PKCS1_PADDING),
  publicDecrypt: rsaFunction(Transform.RECOVER, 'public', RSA_PKCS1_PADDING),
  publicEncrypt: rsaFunction(Transform.ENCRYPT, 'public', RSA_PKCS1_OAEP_PADDING),
  sign,
  verify,
};
