// crypto.subtle: https://w3c.github.io/webcrypto/#subtlecrypto-interface
// A method does its work at once, on its worker's own time, so no input need be copied against later changes. Its
// promise settles in a later task, so that a loop that awaits it does not keep timers from running.
'use strict';
const { digest } = binding('digests');
const { UTF8 } = require('internal/core/encodings');
const { codes, codedError } = require('internal/core/errors');
const { algorithmName, hash } = require('internal/web/crypto/common');
const { newCryptoKey } = require('internal/web/crypto/crypto_key');
const idl = require('internal/web/crypto/idl');
const { keyToBytes, rawPublicKey, toJwk } = require('internal/web/crypto/keys');
const { defineInterface } = require('internal/web/web_interface');
const { setImmediate } = require('timers');

/** @typedef {import('./common').Params} Params */
/** @typedef {import('./common').KeyState} KeyState */

const { attempt, bufferSource, cryptoKey, ensure, usageList } = idl;
const keyFormat = idl.oneOf(['raw', 'raw-secret', 'spki', 'pkcs8', 'jwk']);

/** @type {Record<string, Required<import('./common').Algorithm>>} */
const ALGORITHMS = Object.assign(
  Object.create(null),
  require('internal/web/crypto/symmetric'),
  require('internal/web/crypto/asymmetric'),
);
const NAMES = Object.keys(ALGORITHMS);

/** @param {unknown} identifier @param {...string} operations The first that it has is used. @returns {Params} */
function normalize(identifier, ...operations) {
  const name = algorithmName(identifier, NAMES);
  const members = operations.map((operation) => ALGORITHMS[name].operations[operation]).find(Boolean);
  ensure(members, 'NotSupportedError', 'Unrecognized algorithm name');
  return { __proto__: null, name, ...idl.dictionary(Object(identifier) === identifier ? identifier : undefined, members ?? {}) };
}

/** @param {Params} params @param {KeyState} key @param {string} usage Fails unless the key is for that. */
function algorithmFor(params, key, usage) {
  ensure(key.algorithm.name === params.name, 'InvalidAccessError', 'Key algorithm mismatch');
  ensure(key.usages.includes(usage), 'InvalidAccessError', `Unable to use this key to ${usage}`);
  return ALGORITHMS[params.name];
}

/** @param {string} name @param {string[]} usages @param {string[]} allowed */
function checkUsages(name, usages, allowed) {
  const areAllowed = usages.every((usage) => allowed.includes(usage));
  ensure(areAllowed, 'SyntaxError', `Unsupported key usage for ${name} key`);
}

/** @param {KeyState} state */
function makeKey(state) {
  ensure(state.type === 'public' || state.usages.length > 0, 'SyntaxError', 'Usages cannot be empty when creating a key.');
  return newCryptoKey(state);
}

/** @param {Params} params @param {boolean} extractable @param {string[]} usages */
function generateKey(params, extractable, usages) {
  const { usages: allowed, generateKey: generate } = ALGORITHMS[params.name];
  checkUsages(params.name, usages, Object.values(allowed).flat());
  const made = generate(params);
  /** @param {string} type */
  const keyOfType = (type) =>
    makeKey({
      ...made,
      type,
      extractable: extractable || type === 'public',
      usages: usages.filter((usage) => allowed[type].includes(usage)),
    });
  return allowed.secret ? keyOfType('secret') : { publicKey: keyOfType('public'), privateKey: keyOfType('private') };
}

/** @param {Record<string, any>} jwk @param {KeyState} key What has been read from it. */
function checkJwk({ use, key_ops: operations, ext, alg }, key) {
  const { usages: allowed, jwkAlgorithm } = ALGORITHMS[key.algorithm.name];
  const expectedUse = (allowed.secret ?? allowed.private).includes('sign') ? 'sig' : 'enc';
  ensure(use === undefined || use === expectedUse || key.usages.length === 0, 'DataError', 'Invalid JWK "use" Parameter');
  if (operations) {
    const allowsUsages = key.usages.every((usage) => operations.includes(usage));
    ensure(new Set(operations).size === operations.length, 'DataError', 'Duplicate key operation');
    ensure(allowsUsages, 'DataError', 'Key operations and usage mismatch');
  }
  ensure(ext !== false || !key.extractable, 'DataError', 'JWK "ext" Parameter and extractable mismatch');
  if (alg === undefined || !jwkAlgorithm || (alg === 'EdDSA' && key.algorithm.name.startsWith('Ed'))) return;
  ensure(alg === jwkAlgorithm(key.algorithm), 'DataError', 'JWK "alg" does not match the requested algorithm');
}

/**
 * @param {string} format @param {any} data Bytes that the key may keep, or a JSON Web Key that has been converted.
 * @param {Params} params @param {boolean} extractable @param {string[]} usages
 */
function importKey(format, data, params, extractable, usages) {
  const { name } = params;
  const { usages: allowed, formats, operations, importKey: read } = ALGORITHMS[name];
  ensure(formats.includes(format), 'NotSupportedError', `Unable to import ${name} using ${format} format`);
  const isPrivate = format === 'pkcs8' || (format === 'jwk' && data.d !== undefined);
  const type = allowed.secret ? 'secret' : isPrivate ? 'private' : 'public';
  checkUsages(name, usages, allowed[type]);
  ensure(operations.generateKey || !extractable, 'SyntaxError', `${name} keys are not extractable`);
  const key = { ...read(params, format, data), type, extractable, usages };
  if (format === 'jwk') checkJwk(data, key);
  return makeKey(key);
}

/** @param {string} format @param {KeyState} key @returns {any} Bytes of its own, or a JSON Web Key. */
function exportKey(format, key) {
  const { name } = key.algorithm;
  const { formats, operations, jwkAlgorithm } = ALGORITHMS[name];
  ensure(operations.generateKey, 'NotSupportedError', `${name} key export is not supported`);
  ensure(key.extractable, 'InvalidAccessError', 'key is not extractable');
  ensure(formats.includes(format), 'NotSupportedError', `Unable to export ${name} key using ${format} format`);
  if (format === 'jwk') {
    const alg = name !== 'ECDSA' && jwkAlgorithm?.(key.algorithm);
    return { key_ops: [...key.usages], ext: key.extractable, ...(alg && { alg }), ...toJwk(key) };
  }
  const fitsType = (format === 'pkcs8') === (key.type === 'private');
  ensure(fitsType, 'InvalidAccessError', `Unable to export ${name} ${key.type} key using ${format} format`);
  return format === 'raw' && key.type === 'public' ? rawPublicKey(key.material) : new Uint8Array(keyToBytes(key));
}

/** @param {Record<string, any>} jwk @param {string} wrapperName @returns {Uint8Array} */
function encodeJwk(jwk, wrapperName) {
  const text = JSON.stringify(jwk);
  // AES-KW takes only whole blocks, and JSON may end in spaces.
  const padded = wrapperName === 'AES-KW' ? text.padEnd(Math.ceil(text.length / 8) * 8) : text;
  return Uint8Array.from(padded, (character) => character.charCodeAt(0));
}

/** @param {Uint8Array} bytes */
function decodeJwk(bytes) {
  const parsed = attempt('DataError', () => JSON.parse(binding('buffer').decode(bytes, 0, bytes.length, UTF8)));
  return idl.jsonWebKey(parsed, 'wrappedKey');
}

/**
 * @param {unknown} receiver @param {IArguments} given @param {number} required
 * @param {() => unknown} work Bytes that it returns are given as their buffer, so they must fill that.
 * @returns {Promise<any>}
 */
function perform(receiver, given, required, work) {
  return new Promise((resolve) => {
    if (receiver !== subtle) throw new codes.ERR_INVALID_THIS('SubtleCrypto');
    if (given.length < required)
      throw codedError(TypeError, 'ERR_MISSING_ARGS', `${required} arguments required, but only ${given.length} present.`);
    const result = work();
    setImmediate(resolve, ArrayBuffer.isView(result) ? result.buffer : result);
  });
}

/**
 * The data is read last, since a getter of the algorithm may change it.
 * @param {'encrypt' | 'decrypt' | 'sign' | 'verify'} operation @param {unknown} algorithm @param {unknown} key
 * @param {...unknown} inputs
 */
function useKey(operation, algorithm, key, ...inputs) {
  const state = cryptoKey(key, 'key');
  for (const input of inputs) bufferSource(input, 'data');
  const params = normalize(algorithm, operation);
  const [data, signature] = inputs.map((input) => bufferSource(input, 'data'));
  return algorithmFor(params, state, operation)[operation](params, state, data, signature);
}

/** @type {SubtleCrypto | undefined} The only one. */
let subtle = undefined;

class SubtleCrypto {
  constructor() {
    if (subtle) throw new codes.ERR_ILLEGAL_CONSTRUCTOR();
  }

  /** @param {unknown} algorithm @param {unknown} key @param {unknown} data */
  encrypt(algorithm, key, data) {
    return perform(this, arguments, 3, () => useKey('encrypt', algorithm, key, data));
  }

  /** @param {unknown} algorithm @param {unknown} key @param {unknown} data */
  decrypt(algorithm, key, data) {
    return perform(this, arguments, 3, () => useKey('decrypt', algorithm, key, data));
  }

  /** @param {unknown} algorithm @param {unknown} key @param {unknown} data */
  sign(algorithm, key, data) {
    return perform(this, arguments, 3, () => useKey('sign', algorithm, key, data));
  }

  /** @param {unknown} algorithm @param {unknown} key @param {unknown} signature @param {unknown} data */
  verify(algorithm, key, signature, data) {
    return perform(this, arguments, 4, () => useKey('verify', algorithm, key, data, signature));
  }

  /** @param {unknown} algorithm @param {unknown} data */
  digest(algorithm, data) {
    return perform(this, arguments, 2, () => {
      bufferSource(data, 'data');
      return digest(hash(algorithm).name, bufferSource(data, 'data'));
    });
  }

  /** @param {unknown} algorithm @param {unknown} extractable @param {unknown} keyUsages */
  generateKey(algorithm, extractable, keyUsages) {
    return perform(this, arguments, 3, () => {
      const usages = usageList(keyUsages, 'keyUsages');
      return generateKey(normalize(algorithm, 'generateKey'), Boolean(extractable), usages);
    });
  }

  /**
   * @param {unknown} algorithm @param {unknown} baseKey @param {unknown} derivedKeyType @param {unknown} extractable
   * @param {unknown} keyUsages
   */
  deriveKey(algorithm, baseKey, derivedKeyType, extractable, keyUsages) {
    return perform(this, arguments, 5, () => {
      const key = cryptoKey(baseKey, 'baseKey');
      const usages = usageList(keyUsages, 'keyUsages');
      const params = normalize(algorithm, 'deriveBits');
      const importParams = normalize(derivedKeyType, 'importKey');
      const lengthParams = normalize(derivedKeyType, 'getLength');
      const { deriveBits } = algorithmFor(params, key, 'deriveKey');
      const secret = deriveBits(params, key, ALGORITHMS[lengthParams.name].getLength(lengthParams));
      return importKey('raw-secret', secret, importParams, Boolean(extractable), usages);
    });
  }

  /** @param {unknown} algorithm @param {unknown} baseKey @param {unknown} [length] */
  deriveBits(algorithm, baseKey, length = null) {
    return perform(this, arguments, 2, () => {
      const key = cryptoKey(baseKey, 'baseKey');
      const bits = length === null ? null : idl.unsigned(32)(length, 'length');
      const params = normalize(algorithm, 'deriveBits');
      return algorithmFor(params, key, 'deriveBits').deriveBits(params, key, bits);
    });
  }

  /**
   * @param {unknown} format @param {unknown} keyData @param {unknown} algorithm @param {unknown} extractable
   * @param {unknown} keyUsages
   */
  importKey(format, keyData, algorithm, extractable, keyUsages) {
    return perform(this, arguments, 5, () => {
      const chosen = keyFormat(format, 'format');
      const data = (chosen === 'jwk' ? idl.jsonWebKey : bufferSource)(keyData, 'keyData');
      const usages = usageList(keyUsages, 'keyUsages');
      const params = normalize(algorithm, 'importKey');
      const kept = chosen === 'jwk' ? data : idl.copiedBytes(keyData, 'keyData');
      return importKey(chosen, kept, params, Boolean(extractable), usages);
    });
  }

  /** @param {unknown} format @param {unknown} key */
  exportKey(format, key) {
    return perform(this, arguments, 2, () => exportKey(keyFormat(format, 'format'), cryptoKey(key, 'key')));
  }

  /** @param {unknown} format @param {unknown} key @param {unknown} wrappingKey @param {unknown} wrapAlgorithm */
  wrapKey(format, key, wrappingKey, wrapAlgorithm) {
    return perform(this, arguments, 4, () => {
      const chosen = keyFormat(format, 'format');
      const [wrapped, wrapper] = [cryptoKey(key, 'key'), cryptoKey(wrappingKey, 'wrappingKey')];
      const params = normalize(wrapAlgorithm, 'wrapKey', 'encrypt');
      const { encrypt } = algorithmFor(params, wrapper, 'wrapKey');
      const exported = exportKey(chosen, wrapped);
      return encrypt(params, wrapper, chosen === 'jwk' ? encodeJwk(exported, params.name) : exported);
    });
  }

  /**
   * @param {unknown} format @param {unknown} wrappedKey @param {unknown} unwrappingKey @param {unknown} unwrapAlgorithm
   * @param {unknown} unwrappedKeyAlgorithm @param {unknown} extractable @param {unknown} keyUsages
   */
  unwrapKey(format, wrappedKey, unwrappingKey, unwrapAlgorithm, unwrappedKeyAlgorithm, extractable, keyUsages) {
    return perform(this, arguments, 7, () => {
      const chosen = keyFormat(format, 'format');
      bufferSource(wrappedKey, 'wrappedKey');
      const wrapper = cryptoKey(unwrappingKey, 'unwrappingKey');
      const usages = usageList(keyUsages, 'keyUsages');
      const params = normalize(unwrapAlgorithm, 'unwrapKey', 'decrypt');
      const importParams = normalize(unwrappedKeyAlgorithm, 'importKey');
      const { decrypt } = algorithmFor(params, wrapper, 'unwrapKey');
      const bytes = decrypt(params, wrapper, bufferSource(wrappedKey, 'wrappedKey'));
      return importKey(chosen, chosen === 'jwk' ? decodeJwk(bytes) : bytes, importParams, Boolean(extractable), usages);
    });
  }
}
defineInterface(SubtleCrypto);
subtle = new SubtleCrypto();

/** For KeyObject's toCryptoKey(). @param {import('./keys').Key} key @param {unknown[]} rest As importKey() takes them. */
function convertKey(key, ...[algorithm, extractable, keyUsages]) {
  const format = { secret: 'raw-secret', public: 'spki' }[key.type] ?? 'pkcs8';
  const params = normalize(algorithm, 'importKey');
  return importKey(format, keyToBytes(key), params, Boolean(extractable), usageList(keyUsages, 'keyUsages'));
}

module.exports = { SubtleCrypto, convertKey, subtle };
