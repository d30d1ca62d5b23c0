// The symmetric ciphers of node:crypto.
'use strict';
const ciphers = binding('ciphers');
const { findEncoding } = require('internal/core/encodings');
const errors = require('internal/core/errors');
const { callable, invalidState, isText, toBytes, toData, toOutput } = require('internal/node/crypto/common');
const { toSecret } = require('internal/node/crypto/key_object');
const { LazyTransform, reportTo } = require('internal/node/crypto/lazy_stream');

const { codedError, invalidValue } = errors;
const GCM_TAG_SIZES = [4, 8, 12, 13, 14, 15, 16];
const FULL_TAG_SIZE = 16;
/** @type {Record<string, number[]>} The least and the most, in the modes that have a choice. */
const IV_SIZES = { ccm: [7, 13], ocb: [1, 15], gcm: [1, 128] };

/** @param {number} size */
const invalidTag = (size) => codedError(TypeError, 'ERR_CRYPTO_INVALID_AUTH_TAG', `Invalid authentication tag length: ${size}`);

/** One encryption or decryption. */
class Session {
  /** @type {import('string_decoder').StringDecoder | undefined} */
  #decoder;
  /** @type {string | undefined} */
  #encoding;
  /** @type {Uint8Array | undefined} */
  #tag;
  #hasEnded = false;
  /** CCM checks its tag as it decrypts, but Node reports that at the end. */
  #ccmVerdict = 'unchecked';

  /** @param {boolean} encrypts @param {string} name @param {unknown} key @param {unknown} iv @param {any} options */
  constructor(encrypts, name, key, iv, options) {
    errors.validateString(name, 'cipher');
    if (options) require('internal/core/missing').refuseOptions(options, 'a cipher', 'ctsMode', 'xtsStandard');
    const secret = toSecret(key, 'key', options?.encoding);
    const start = iv === null ? new Uint8Array(0) : toBytes(iv, 'iv');
    let size = options?.authTagLength ?? undefined;
    if (size !== undefined && size !== size >>> 0) throw invalidValue('options.authTagLength', size);
    const { mode, isAuthenticated } = ciphers.describe(name) ?? {};
    if (mode === 'stream' || mode === 'gcm') size ??= FULL_TAG_SIZE;
    if (isAuthenticated && size === undefined)
      throw codedError(TypeError, 'ERR_CRYPTO_INVALID_AUTH_TAG', `authTagLength required for ${name}`);
    if (isAuthenticated && (mode === 'gcm' ? !GCM_TAG_SIZES.includes(size) : size < 1 || size > FULL_TAG_SIZE))
      throw invalidTag(size);
    this.encrypts = encrypts;
    this.mode = mode;
    this.tagSize = isAuthenticated ? size : undefined;
    this.handle = ciphers.open(name, encrypts, secret, start, mode === 'ccm' || mode === 'ocb' ? size : undefined);
  }

  /** A character may span two calls. @param {Uint8Array} bytes @param {any} encoding @param {boolean} isLast */
  #output(bytes, encoding, isLast) {
    if (!isText(encoding)) return toOutput(bytes);
    this.#decoder ??= new (require('string_decoder').StringDecoder)(encoding);
    if (findEncoding(encoding) !== findEncoding((this.#encoding ??= encoding)))
      throw invalidValue('outputEncoding', encoding, `cannot be changed from '${this.#encoding}'`);
    return isLast ? this.#decoder?.end(toOutput(bytes)) : this.#decoder?.write(toOutput(bytes));
  }

  /** @param {unknown} input */
  #decryptCcm(input) {
    try {
      const bytes = ciphers.update(this.handle, input);
      if (this.#ccmVerdict === 'unchecked') this.#ccmVerdict = 'genuine';
      return bytes;
    } catch {
      this.#ccmVerdict = 'forged';
      return new Uint8Array(0);
    }
  }

  /** @param {unknown} data @param {string} [inputEncoding] @param {string} [outputEncoding] */
  update(data, inputEncoding, outputEncoding) {
    const input = toData(data, inputEncoding);
    if (this.#hasEnded) throw new Error('Trying to add data in unsupported state');
    const bytes = this.mode === 'ccm' && !this.encrypts ? this.#decryptCcm(input) : ciphers.update(this.handle, input);
    return this.#output(bytes, outputEncoding, false);
  }

  #finishAuthenticated() {
    try {
      if (this.mode === 'ccm' && this.#ccmVerdict === 'genuine') return new Uint8Array(0);
      if (this.mode !== 'ccm' && this.#tag) return ciphers.finish(this.handle);
    } catch {
      // OpenSSL has no more to say than the message below.
    }
    throw new Error('Unsupported state or unable to authenticate data');
  }

  /** @param {string} [encoding] */
  final(encoding) {
    if (this.#hasEnded) throw codedError(Error, 'ERR_CRYPTO_INVALID_STATE', 'Invalid state');
    this.#hasEnded = true;
    const bytes = this.tagSize && !this.encrypts ? this.#finishAuthenticated() : ciphers.finish(this.handle);
    if (this.tagSize && this.encrypts) this.#tag = ciphers.getTag(this.handle, this.tagSize);
    return this.#output(bytes, encoding, true);
  }

  /** @param {unknown} pads */
  setAutoPadding(pads) {
    if (this.#hasEnded) throw invalidState('setAutoPadding');
    ciphers.setPadding(this.handle, pads);
  }

  /** @param {unknown} data @param {any} options */
  setAAD(data, options) {
    const bytes = toBytes(data, 'aadbuf', options?.encoding);
    const size = options?.plaintextLength ?? undefined;
    if (size !== undefined && size !== size >>> 0) throw invalidValue('options.plaintextLength', size);
    if (this.#hasEnded || !this.tagSize) throw invalidState('setAAD');
    if (this.mode === 'ccm' && size === undefined)
      throw codedError(TypeError, 'ERR_MISSING_ARGS', 'options.plaintextLength required for CCM mode with AAD');
    ciphers.authenticate(this.handle, bytes, size);
  }

  getAuthTag() {
    if (!this.#tag) throw invalidState('getAuthTag');
    return toOutput(this.#tag.slice());
  }

  /** @param {unknown} tag @param {string} [encoding] */
  setAuthTag(tag, encoding) {
    const bytes = toBytes(tag, 'buffer', encoding);
    if (this.#hasEnded || !this.tagSize || this.#tag) throw invalidState('setAuthTag');
    if (bytes.length !== this.tagSize) throw invalidTag(bytes.length);
    ciphers.setTag(this.handle, (this.#tag = bytes));
  }
}

/** @type {(cipher: CipherBase) => Session} */
let sessionOf;

class CipherBase extends LazyTransform {
  #session;

  /** @param {Session} session @param {object} [options] */
  constructor(session, options) {
    super(options);
    this.#session = session;
  }

  static {
    sessionOf = (cipher) => cipher.#session;
  }

  /** @param {unknown} data @param {string} [inputEncoding] @param {string} [outputEncoding] */
  update(data, inputEncoding, outputEncoding) {
    return this.#session.update(data, inputEncoding, outputEncoding);
  }

  /** @param {string} [encoding] */
  final(encoding) {
    return this.#session.final(encoding);
  }

  /** @param {boolean} [pads] */
  setAutoPadding(pads = true) {
    this.#session.setAutoPadding(pads);
    return this;
  }

  /** @param {unknown} data @param {object} [options] */
  setAAD(data, options) {
    this.#session.setAAD(data, options);
    return this;
  }

  /** @param {unknown} chunk @param {string} encoding @param {() => void} callback */
  _transform(chunk, encoding, callback) {
    reportTo(callback, () => this.push(this.update(chunk, encoding)));
  }

  /** @param {() => void} callback */
  _flush(callback) {
    reportTo(callback, () => this.push(this.final()));
  }
}

class Cipheriv extends CipherBase {
  /** @param {string} name @param {unknown} key @param {unknown} iv @param {object} [options] */
  constructor(name, key, iv, options) {
    super(new Session(true, name, key, iv, options), options);
  }

  getAuthTag() {
    return sessionOf(this).getAuthTag();
  }
}

class Decipheriv extends CipherBase {
  /** @param {string} name @param {unknown} key @param {unknown} iv @param {object} [options] */
  constructor(name, key, iv, options) {
    super(new Session(false, name, key, iv, options), options);
  }

  /** @param {unknown} tag @param {string} [encoding] */
  setAuthTag(tag, encoding) {
    sessionOf(this).setAuthTag(tag, encoding);
    return this;
  }
}

/** @param {string | number} nameOrNid @param {{keyLength?: number, ivLength?: number}} [options] */
function getCipherInfo(nameOrNid, options = {}) {
  if (typeof nameOrNid !== 'string' && typeof nameOrNid !== 'number')
    throw errors.invalidType('nameOrNid', ['string', 'number'], nameOrNid);
  errors.validateObject(options, 'options');
  const info = ciphers.describe(nameOrNid);
  if (!info) return undefined;
  const { keyLength = info.keyLength, ivLength = info.ivLength } = options;
  errors.validateUint32(keyLength, 'options.keyLength');
  errors.validateUint32(ivLength, 'options.ivLength');
  const { mode, name, nid, blockSize } = info;
  const [least, most] = IV_SIZES[mode] ?? [info.ivLength, info.ivLength];
  if (keyLength !== info.keyLength || ivLength < least || ivLength > most) return undefined;
  const sizes = { ...(mode !== 'stream' && { blockSize }), ...(ivLength > 0 && { ivLength }) };
  return { mode, name: name.toLowerCase(), nid, keyLength, ...sizes };
}

module.exports = {
  Cipheriv: callable(Cipheriv),
  Decipheriv: callable(Decipheriv),
  /** @param {ConstructorParameters<typeof Cipheriv>} given */
  createCipheriv: (...given) => new Cipheriv(...given),
  /** @param {ConstructorParameters<typeof Decipheriv>} given */
  createDecipheriv: (...given) => new Decipheriv(...given),
  getCipherInfo,
  getCiphers: () => [...new Set(ciphers.names().filter(ciphers.describe).map((/** @type {string} */ name) => name.toLowerCase()))].sort(),
};
