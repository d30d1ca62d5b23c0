// Generating keys and primes in node:crypto.
'use strict';
const keys = binding('keys');
const numbers = binding('numbers');
const { fill } = binding('secrets');
const { bytesOf } = require('internal/core/encodings');
const errors = require('internal/core/errors');
const { describeDigest, toBytes, withBothForms } = require('internal/node/crypto/common');
const { newKeyObject, prepareExport } = require('internal/node/crypto/key_object');
const { fromBigInt, toBigInt } = require('internal/web/crypto/der');
const { MOST_KEY_BITS, keyTooLarge, rsaSettings } = require('internal/web/crypto/keys');

const { codedError, invalidValue, validateInt32, validateObject, validateString, validateUint32 } = errors;

/** @param {unknown} name @returns {string} OpenSSL's name for it. */
function toCurve(name) {
  validateString(name, 'curve');
  const curve = numbers.curveName(name);
  if (!curve) throw codedError(TypeError, 'ERR_CRYPTO_INVALID_CURVE', 'Invalid EC curve name');
  return curve;
}

/** @param {string} name @returns {Uint8Array} */
function groupPrime(name) {
  const prime = /^modp[1-9]\d?$/i.test(name) && numbers.groupPrime(Number(name.slice('modp'.length)));
  if (!prime) throw codedError(Error, 'ERR_CRYPTO_UNKNOWN_DH_GROUP', 'Unknown DH group');
  return prime;
}

/** @param {any} options @param {string} type */
function prepareRsa({ modulusLength, publicExponent = 0x10001, ...options }, type) {
  validateUint32(modulusLength, 'options.modulusLength');
  validateUint32(publicExponent, 'options.publicExponent');
  /** @type {string[]} */
  const restrictions = [];
  if (type === 'rsa-pss') {
    const { hashAlgorithm = options.hash, mgf1HashAlgorithm = options.mgf1Hash ?? hashAlgorithm } = options;
    const hash = hashAlgorithm === undefined ? undefined : describeDigest(hashAlgorithm, 'options.hashAlgorithm');
    const { saltLength = hash?.size } = options;
    if (hash) restrictions.push('rsa_pss_keygen_md', hash.name);
    if (mgf1HashAlgorithm !== undefined)
      restrictions.push('rsa_pss_keygen_mgf1_md', describeDigest(mgf1HashAlgorithm, 'options.mgf1HashAlgorithm').name);
    if (saltLength !== undefined) validateInt32(saltLength, 'options.saltLength', 0);
    if (saltLength !== undefined) restrictions.push('rsa_pss_keygen_saltlen', `${saltLength}`);
  }
  return () => keys.generate(type, false, ...rsaSettings(modulusLength, BigInt(publicExponent)), ...restrictions);
}

/** @param {any} options */
function prepareDsa({ modulusLength, divisorLength = modulusLength < 2048 ? 160 : 224 }) {
  validateUint32(modulusLength, 'options.modulusLength');
  validateInt32(divisorLength, 'options.divisorLength', 0, 512);
  if (modulusLength > MOST_KEY_BITS) throw keyTooLarge();
  const sizes = ['dsa_paramgen_bits', `${modulusLength}`, 'dsa_paramgen_q_bits', `${divisorLength}`];
  return () => keys.generate(keys.generate('DSA', true, ...sizes), false);
}

/** @param {any} options */
function prepareDh({ group, prime, primeLength, generator = 2 }) {
  const choices = [group, prime, primeLength].filter((choice) => choice != null).length;
  if (choices !== 1) {
    const code = choices ? 'ERR_INCOMPATIBLE_OPTION_PAIR' : 'ERR_MISSING_OPTION';
    throw codedError(TypeError, code, 'Exactly one of the group, prime, or primeLength options is required');
  }
  validateInt32(generator, 'options.generator', 2);
  if (primeLength != null) validateInt32(primeLength, 'options.primeLength', 0, MOST_KEY_BITS);
  const known = group != null ? groupPrime(group) : prime != null ? toBytes(prime, 'options.prime') : undefined;
  return () => {
    const parameters = known
      ? keys.fromParts('DH', 'p', known, 'g', fromBigInt(BigInt(generator)))
      : keys.generate('DH', true, 'dh_paramgen_prime_len', `${primeLength}`, 'dh_paramgen_generator', `${generator}`);
    return keys.generate(parameters, false);
  };
}

/** @param {any} options */
function prepareEc({ namedCurve, paramEncoding = 'named' }) {
  validateString(namedCurve, 'options.namedCurve');
  errors.validateOneOf(paramEncoding, 'options.paramEncoding', ['named', 'explicit']);
  const settings = ['ec_paramgen_curve', toCurve(namedCurve), ...(paramEncoding === 'named' ? [] : ['ec_param_enc', 'explicit'])];
  return () => keys.generate('EC', false, ...settings);
}

/** @param {unknown} options @param {string} type */
const prepareOctetKey = (options, type) => () => keys.generate(type, false);

/** @type {Record<string, (options: any, type: string) => () => object>} */
const PREPARERS = {
  rsa: prepareRsa,
  'rsa-pss': prepareRsa,
  dsa: prepareDsa,
  dh: prepareDh,
  ec: prepareEc,
  ...Object.fromEntries(['ed25519', 'ed448', 'x25519', 'x448'].map((type) => [type, prepareOctetKey])),
};

/** @param {string} type @param {any} [options] @returns {() => unknown[]} */
function prepareKeyPair(type, options = {}) {
  validateString(type, 'type');
  validateObject(options, 'options');
  if (!Object.hasOwn(PREPARERS, type)) throw invalidValue('type', type, 'must be a supported key type');
  const makers = ['public', 'private'].map((keyType) => {
    const encoding = options[`${keyType}KeyEncoding`];
    const make = encoding == null ? newKeyObject : prepareExport(encoding, keyType, type, `options.${keyType}KeyEncoding`);
    return (/** @type {object} */ material) => make({ type: keyType, material });
  });
  const generate = PREPARERS[type](options, type);
  return () => {
    const handle = generate();
    return makers.map((make) => make(handle));
  };
}

const { generateKeyPair } = withBothForms('generateKeyPair', prepareKeyPair);
Object.defineProperty(generateKeyPair, Symbol.for('nodejs.util.promisify.custom'), {
  value: (/** @type {string} */ type, /** @type {unknown} */ options) =>
    new Promise((resolve, reject) => {
      /** @param {unknown} error @param {unknown} publicKey @param {unknown} privateKey */
      const settle = (error, publicKey, privateKey) => (error ? reject(error) : resolve({ publicKey, privateKey }));
      generateKeyPair(type, options, settle);
    }),
});

/** @param {string} type @param {unknown} [options] */
function generateKeyPairSync(type, options) {
  const [publicKey, privateKey] = prepareKeyPair(type, options)();
  return { publicKey, privateKey };
}

/** @param {string} type @param {{length: number}} options */
function prepareSecretKey(type, options) {
  validateString(type, 'type');
  validateObject(options, 'options');
  const { length } = options;
  if (type === 'hmac') validateInt32(length, 'options.length', 8);
  else if (type === 'aes') errors.validateOneOf(length, 'options.length', [128, 192, 256]);
  else throw invalidValue('type', type, 'must be a supported key type');
  return () => newKeyObject({ type: 'secret', material: fill(new Uint8Array(length >> 3)) });
}

/** @param {any} value @param {string} name @returns {Uint8Array} */
function toNumber(value, name) {
  if (typeof value === 'bigint' && value < 0n) throw errors.outOfRange(name, '>= 0', value);
  const bytes = typeof value === 'bigint' ? fromBigInt(value) : bytesOf(value);
  if (!bytes) throw errors.invalidType(name, ['ArrayBuffer', 'TypedArray', 'Buffer', 'DataView', 'bigint'], value);
  return bytes;
}

/** @param {bigint} a @param {bigint} b */
function commonDivisor(a, b) {
  while (b) [a, b] = [b, a % b];
  return a;
}

/** @param {number} size @param {any} [options] */
function preparePrime(size, options = {}) {
  validateInt32(size, 'size', 1, MOST_KEY_BITS);
  validateObject(options, 'options');
  const { safe = false, bigint = false } = options;
  errors.validateBoolean(safe, 'options.safe');
  errors.validateBoolean(bigint, 'options.bigint');
  const [add, rem] = ['add', 'rem'].map((name) => (options[name] === undefined ? undefined : toNumber(options[name], `options.${name}`)));
  if (add) {
    // OpenSSL's sieve does not poll, and would never end if every candidate had a small factor.
    const [step, start] = [toBigInt(add), rem ? toBigInt(rem) : safe ? 3n : 1n];
    const canBePrime = commonDivisor(step, start) === 1n && (!safe || commonDivisor(step, start - 1n) <= 2n);
    if (step >> BigInt(size)) throw codedError(RangeError, 'ERR_OUT_OF_RANGE', 'invalid options.add');
    if (start >= step || !canBePrime) throw codedError(RangeError, 'ERR_OUT_OF_RANGE', 'invalid options.rem');
  }
  return () => {
    const prime = numbers.generatePrime(add, rem, size, safe);
    return bigint ? toBigInt(prime) : prime.buffer;
  };
}

/** @param {unknown} candidate @param {{checks?: number}} [options] OpenSSL always makes enough of them. */
function prepareCheck(candidate, options = {}) {
  const bytes = toNumber(candidate, 'candidate');
  validateObject(options, 'options');
  validateInt32(options.checks ?? 0, 'options.checks', 0);
  return () => numbers.isPrime(bytes);
}

module.exports = {
  ...withBothForms('checkPrime', prepareCheck),
  ...withBothForms('generateKey', prepareSecretKey),
  ...withBothForms('generatePrime', preparePrime),
  generateKeyPair,
  generateKeyPairSync,
  getCurves: () => numbers.curves().sort(),
  groupPrime,
  toCurve,
};
