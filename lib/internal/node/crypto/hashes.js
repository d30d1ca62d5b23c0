// Hash, Hmac and hash() of node:crypto.
'use strict';
const digests = binding('digests');
const { Buffer } = /** @type {any} */ (require('buffer'));
const { codedError, invalidValue, validateString, validateUint32 } = require('internal/core/errors');
const { callable, toData, toOutput } = require('internal/node/crypto/common');
const { LazyTransform, reportTo } = require('internal/node/crypto/lazy_stream');

const finalized = () => codedError(Error, 'ERR_CRYPTO_HASH_FINALIZED', 'Digest already called');

/** @param {string} algorithm @param {any} options @returns {number | undefined} */
function outputLengthOf(algorithm, options) {
  if (typeof options === 'object') require('internal/core/missing').refuseOptions(options, 'a hash', 'functionName', 'customization');
  const length = options?.outputLength;
  if (length === undefined) return undefined;
  validateUint32(length, 'options.outputLength');
  const info = digests.describe(algorithm);
  if (info && !info.isExtendable && info.size !== length)
    throw codedError(Error, 'ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH', 'Unsupported state or invalid output length');
  return length;
}

class Hash extends LazyTransform {
  /** @type {string} */
  #algorithm;
  #outputLength;
  /** @type {object | undefined} Undefined once it has ended. */
  #handle;
  /** @type {Uint8Array | undefined} What it gave as a stream, which digest() may still give once. */
  #streamed;

  /** @param {any} algorithm A name, or a Hash to copy. @param {object} [options] */
  constructor(algorithm, options) {
    super(options);
    const original = Object(algorithm) === algorithm && #handle in algorithm ? algorithm : undefined;
    if (!original) validateString(algorithm, 'algorithm');
    else if (!original.#handle) throw finalized();
    this.#algorithm = original ? original.#algorithm : algorithm;
    this.#outputLength = outputLengthOf(this.#algorithm, options);
    try {
      this.#handle = digests.open(this.#algorithm, undefined, original && original.#handle);
    } catch (error) {
      const isUnknown = /** @type {any} */ (error).code === 'ERR_CRYPTO_INVALID_DIGEST';
      throw isUnknown ? new Error('Digest method not supported') : error;
    }
  }

  /** @param {object} [options] */
  copy(options) {
    return new Hash(this, options);
  }

  /** @param {unknown} data @param {string} [encoding] */
  update(data, encoding) {
    if (!this.#handle) throw finalized();
    digests.update(this.#handle, toData(data, encoding));
    return this;
  }

  /** @param {string} [encoding] */
  digest(encoding) {
    const bytes = this.#handle ? digests.finish(this.#handle, this.#outputLength) : this.#streamed;
    if (!bytes) throw finalized();
    this.#handle = this.#streamed = undefined;
    return toOutput(bytes, encoding && `${encoding}`);
  }

  /** @param {unknown} chunk @param {string} encoding @param {() => void} callback */
  _transform(chunk, encoding, callback) {
    reportTo(callback, () => this.update(chunk, encoding));
  }

  /** @param {() => void} callback */
  _flush(callback) {
    reportTo(callback, () => this.#handle && this.push((this.#streamed = this.digest())));
  }
}

class Hmac extends LazyTransform {
  /** @type {object | undefined} Undefined once it has ended. */
  #handle;

  /** @param {string} algorithm @param {unknown} key @param {{encoding?: string}} [options] */
  constructor(algorithm, key, options) {
    super(options);
    validateString(algorithm, 'hmac');
    const secret = require('internal/node/crypto/key_object').toSecret(key, 'key', options?.encoding);
    this.#handle = digests.open(algorithm, secret);
  }

  /** @param {unknown} data @param {string} [encoding] */
  update(data, encoding) {
    if (!this.#handle) throw finalized();
    digests.update(this.#handle, toData(data, encoding));
    return this;
  }

  /** @param {string} [encoding] After the first call, it gives nothing. */
  digest(encoding) {
    const bytes = this.#handle ? digests.finish(this.#handle) : new Uint8Array(0);
    this.#handle = undefined;
    return toOutput(bytes, encoding && `${encoding}`);
  }

  /** @param {unknown} chunk @param {string} encoding @param {() => void} callback */
  _transform(chunk, encoding, callback) {
    reportTo(callback, () => this.update(chunk, encoding));
  }

  /** @param {() => void} callback */
  _flush(callback) {
    reportTo(callback, () => this.push(this.digest()));
  }
}

/** @param {string} algorithm @param {unknown} data @param {any} [options] Or just the output's encoding. */
function hash(algorithm, data, options = 'hex') {
  validateString(algorithm, 'algorithm');
  const input = toData(data);
  const isObject = typeof options === 'object' && options !== null;
  const encoding = isObject ? (options.outputEncoding ?? 'hex') : options;
  validateString(encoding, 'outputEncoding');
  if (encoding !== 'buffer' && !Buffer.isEncoding(encoding)) throw invalidValue('outputEncoding', encoding);
  return toOutput(digests.digest(algorithm, input, undefined, outputLengthOf(algorithm, options)), encoding);
}

module.exports = {
  Hash: callable(Hash),
  Hmac: callable(Hmac),
  createHash: (/** @type {string} */ algorithm, /** @type {any} */ options) => new Hash(algorithm, options),
  createHmac: (/** @type {string} */ name, /** @type {unknown} */ key, /** @type {any} */ options) =>
    new Hmac(name, key, options),
  getHashes: () => digests.names().filter(digests.describe).sort(),
  hash,
};
