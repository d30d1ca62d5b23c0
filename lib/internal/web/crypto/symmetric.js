// The algorithms of crypto.subtle that have secret keys: AES, ChaCha20-Poly1305, HMAC, HKDF and PBKDF2.
'use strict';
const ciphers = binding('ciphers');
const digests = binding('digests');
const secrets = binding('secrets');
const { firstBits, hash, hashNumber } = require('internal/web/crypto/common');
const { concat, fromBigInt, padZeros, toBigInt } = require('internal/web/crypto/der');
const { attempt, copiedBytes, ensure, unsigned } = require('internal/web/crypto/idl');
const { fromBase64Url, hkdf } = require('internal/web/crypto/keys');

/** @typedef {import('./common').Algorithm} Algorithm */
/** @typedef {import('./common').Params} Params */
/** @typedef {import('./common').KeyState} KeyState */
/** @typedef {(params: Params, key: KeyState, data: Uint8Array, encrypts: boolean) => Uint8Array} Mode */

const AES_BLOCK_SIZE = 16;
const AES_LENGTHS = [128, 192, 256];
const GCM_TAG_LENGTHS = [32, 64, 96, 104, 112, 120, 128];

/** @param {string} format @param {any} data @returns {Uint8Array} */
function secretOf(format, data) {
  if (format !== 'jwk') return data;
  ensure(data.kty === 'oct', 'DataError', 'Invalid JWK "kty" Parameter');
  return attempt('DataError', () => fromBase64Url(data.k));
}

/** @param {string} mode @param {KeyState} key @param {Uint8Array} iv @param {boolean} encrypts @returns {object} */
function openAes(mode, { material }, iv, encrypts) {
  const name = mode === 'wrap' ? `aes${material.length * 8}-wrap` : `aes-${material.length * 8}-${mode}`;
  return ciphers.open(name, encrypts, material, iv);
}

/** @param {object} cipher @param {Uint8Array} data */
const runToEnd = (cipher, data) => concat(ciphers.update(cipher, data), ciphers.finish(cipher));

/** @type {Mode} Only the last `length` bits count, while OpenSSL carries into the rest. */
function counterMode({ counter, length }, key, data, encrypts) {
  ensure(counter.length === AES_BLOCK_SIZE, 'OperationError', 'algorithm.counter must contain exactly 16 bytes');
  ensure(length > 0 && length <= 128, 'OperationError', 'algorithm.length must be between 1 and 128');
  ensure(data.length <= AES_BLOCK_SIZE * 2 ** length, 'OperationError', 'The counter would repeat');
  const start = toBigInt(counter);
  const period = 1n << BigInt(length);
  const sizeUntilWrap = Number(period - (start % period)) * AES_BLOCK_SIZE;
  const head = runToEnd(openAes('ctr', key, counter, encrypts), data.subarray(0, sizeUntilWrap));
  if (data.length <= sizeUntilWrap) return head;
  const wrapped = padZeros(fromBigInt(start - (start % period)), AES_BLOCK_SIZE);
  return concat(head, runToEnd(openAes('ctr', key, wrapped, encrypts), data.subarray(sizeUntilWrap)));
}

/** @type {Mode} */
function chainingMode({ iv }, key, data, encrypts) {
  ensure(iv.length === AES_BLOCK_SIZE, 'OperationError', 'algorithm.iv must contain exactly 16 bytes');
  return attempt('OperationError', () => runToEnd(openAes('cbc', key, iv, encrypts), data));
}

/** @type {Mode} */
function galoisMode({ iv, additionalData, tagLength = 128 }, key, data, encrypts) {
  ensure(GCM_TAG_LENGTHS.includes(tagLength), 'OperationError', `${tagLength} is not a valid AES-GCM tag length`);
  return runAuthenticated(() => openAes('gcm', key, iv, encrypts), additionalData, tagLength / 8, data, encrypts);
}

/** @type {Mode} RFC 8439. */
function chachaMode({ iv, additionalData, tagLength = 128 }, key, data, encrypts) {
  ensure(iv.length === 12, 'OperationError', 'algorithm.iv must contain exactly 12 bytes');
  ensure(tagLength === 128, 'OperationError', `${tagLength} is not a valid ChaCha20-Poly1305 tag length`);
  const open = () => ciphers.open('chacha20-poly1305', encrypts, key.material, iv);
  return runAuthenticated(open, additionalData, tagLength / 8, data, encrypts);
}

/**
 * The tag follows the ciphertext.
 * @param {() => object} open @param {Uint8Array | undefined} additionalData @param {number} tagSize
 * @param {Uint8Array} data @param {boolean} encrypts
 */
function runAuthenticated(open, additionalData, tagSize, data, encrypts) {
  ensure(encrypts || data.length >= tagSize, 'OperationError', 'The provided data is too small.');
  return attempt('OperationError', () => {
    const cipher = open();
    if (additionalData) ciphers.authenticate(cipher, additionalData);
    if (encrypts) return concat(ciphers.update(cipher, data), ciphers.finish(cipher), ciphers.getTag(cipher, tagSize));
    ciphers.setTag(cipher, data.subarray(-tagSize));
    return runToEnd(cipher, data.subarray(0, -tagSize));
  });
}

/** @type {Mode} RFC 3394. */
function wrapMode(params, key, data, encrypts) {
  const isWhole = data.length % 8 === 0 && data.length >= (encrypts ? 16 : 24);
  ensure(isWhole, 'OperationError', 'AES-KW needs a key of two or more whole 64-bit blocks');
  return attempt('OperationError', () => runToEnd(openAes('wrap', key, new Uint8Array(8).fill(0xa6), encrypts), data));
}

/** @param {Params} params @returns {number} */
function aesLength({ length }) {
  ensure(AES_LENGTHS.includes(length), 'OperationError', 'AES key length must be 128, 192, or 256 bits');
  return length;
}

/** @param {Mode} mode @param {Record<string, import('./idl').Converter>} [members] None if it only wraps keys. */
function aes(mode, members) {
  const length = { length: unsigned(16) };
  /** @type {Algorithm['operations']} */
  const uses = members ? { encrypt: members, decrypt: members } : { wrapKey: {}, unwrapKey: {} };
  /** @type {Algorithm} */
  const algorithm = {
    operations: { ...uses, generateKey: length, getLength: length, importKey: {} },
    usages: { secret: [...(members ? ['encrypt', 'decrypt'] : []), 'wrapKey', 'unwrapKey'] },
    formats: ['raw', 'raw-secret', 'jwk'],
    jwkAlgorithm: ({ name, length }) => `A${length}${name.slice('AES-'.length)}`,
    getLength: aesLength,
    generateKey: (params) => ({
      algorithm: { name: params.name, length: aesLength(params) },
      material: secrets.fill(new Uint8Array(params.length / 8)),
    }),
    importKey({ name }, format, data) {
      const material = secretOf(format, data);
      ensure(AES_LENGTHS.includes(material.length * 8), 'DataError', 'Invalid key length');
      return { algorithm: { name, length: material.length * 8 }, material };
    },
    encrypt: (params, key, data) => mode(params, key, data, true),
    decrypt: (params, key, data) => mode(params, key, data, false),
  };
  return algorithm;
}

const AEAD_MEMBERS = { 'additionalData?': copiedBytes, iv: copiedBytes, 'tagLength?': unsigned(8) };
const CHACHA_KEY_SIZE = 32;

/** @type {Algorithm} */
const CHACHA = {
  ...aes(chachaMode, AEAD_MEMBERS),
  operations: { encrypt: AEAD_MEMBERS, decrypt: AEAD_MEMBERS, generateKey: {}, getLength: {}, importKey: {} },
  formats: ['raw-secret', 'jwk'],
  jwkAlgorithm: () => 'C20P',
  getLength: () => 8 * CHACHA_KEY_SIZE,
  generateKey: ({ name }) => ({ algorithm: { name }, material: secrets.fill(new Uint8Array(CHACHA_KEY_SIZE)) }),
  importKey({ name }, format, data) {
    const material = secretOf(format, data);
    ensure(material.length === CHACHA_KEY_SIZE, 'DataError', 'Invalid key length');
    return { algorithm: { name }, material };
  },
};

const HMAC_MEMBERS = { hash, 'length?': unsigned(32) };

/** @param {Params} params @returns {number} By default, that of the hash's block. */
const hmacLength = (params) => params.length ?? (Number(hashNumber(/** @type {any} */ (params))) > 256 ? 1024 : 512);

/** @param {Params} params @param {Uint8Array} bytes @param {number} length */
const hmacKey = ({ name, hash }, bytes, length) => ({
  algorithm: { name, length, hash },
  material: firstBits(bytes, length),
});

/** @param {KeyState} key @param {Uint8Array} data @returns {Uint8Array} */
const authenticate = (key, data) => digests.digest(key.algorithm.hash.name, data, key.material);

/** @type {Algorithm} */
const HMAC = {
  operations: { sign: {}, verify: {}, generateKey: HMAC_MEMBERS, importKey: HMAC_MEMBERS, getLength: HMAC_MEMBERS },
  usages: { secret: ['sign', 'verify'] },
  formats: ['raw', 'raw-secret', 'jwk'],
  jwkAlgorithm: (algorithm) => `HS${hashNumber(algorithm)}`,
  getLength(params) {
    if (params.length === 0) throw new TypeError('Zero-length key is not supported');
    return hmacLength(params);
  },
  generateKey(params) {
    const length = hmacLength(params);
    ensure(length > 0, 'OperationError', 'Zero-length key is not supported');
    return hmacKey(params, secrets.fill(new Uint8Array(Math.ceil(length / 8))), length);
  },
  importKey(params, format, data) {
    const bytes = secretOf(format, data);
    const { length = bytes.length * 8 } = params;
    ensure(bytes.length > 0, 'DataError', 'Zero-length key is not supported');
    ensure(Math.ceil(length / 8) === bytes.length, 'DataError', 'Invalid key length');
    return hmacKey(params, bytes, length);
  },
  sign: (params, key, data) => authenticate(key, data),
  verify: (params, key, data, signature) => secrets.equal(authenticate(key, data), signature),
};

/**
 * @param {Record<string, import('./idl').Converter>} members
 * @param {(params: Params, secret: Uint8Array, size: number) => Uint8Array} derive
 * @returns {Algorithm}
 */
const derivation = (members, derive) => ({
  operations: { deriveBits: members, importKey: {}, getLength: {} },
  usages: { secret: ['deriveKey', 'deriveBits'] },
  formats: ['raw', 'raw-secret'],
  getLength: () => null,
  importKey: ({ name }, format, material) => ({ algorithm: { name }, material }),
  deriveBits(params, key, length) {
    ensure(length !== null && length % 8 === 0, 'OperationError', 'length must be a multiple of 8');
    ensure(params.iterations !== 0, 'OperationError', 'iterations cannot be zero');
    return attempt('OperationError', () => derive(params, key.material, Number(length) / 8));
  },
});

module.exports = {
  'AES-CTR': aes(counterMode, { counter: copiedBytes, length: unsigned(8) }),
  'AES-CBC': aes(chainingMode, { iv: copiedBytes }),
  'AES-GCM': aes(galoisMode, AEAD_MEMBERS),
  'AES-KW': aes(wrapMode),
  'ChaCha20-Poly1305': CHACHA,
  HMAC,
  HKDF: derivation({ hash, info: copiedBytes, salt: copiedBytes }, ({ hash, salt, info }, secret, size) =>
    hkdf(hash.name, secret, salt, info, size),
  ),
  PBKDF2: derivation({ hash, iterations: unsigned(32), salt: copiedBytes }, ({ hash, salt, iterations }, secret, size) =>
    digests.pbkdf2(hash.name, secret, salt, iterations, size),
  ),
};
