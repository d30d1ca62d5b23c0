// PBKDF2, scrypt and HKDF of node:crypto.
'use strict';
const digests = binding('digests');
const { codedError, outOfRange, validateInt32, validateInteger, validateUint32 } = require('internal/core/errors');
const { describeDigest, toBytes, toOutput, withBothForms } = require('internal/node/crypto/common');

const MOST_INFO_BYTES = 1024;

/** @param {unknown} password @param {unknown} salt @param {number} iterations @param {number} size @param {string} digest */
function preparePbkdf2(password, salt, iterations, size, digest) {
  const inputs = [toBytes(password, 'password'), toBytes(salt, 'salt')];
  validateInt32(iterations, 'iterations', 1);
  validateInt32(size, 'keylen', 0);
  describeDigest(digest, 'digest');
  return () => toOutput(digests.pbkdf2(digest, ...inputs, iterations, size));
}

/** @param {any} options @param {string} name @param {string} alias @param {number} fallback @returns {number} */
function scryptOption(options, name, alias, fallback) {
  const given = [name, alias].filter((key) => options?.[key] !== undefined);
  if (given.length > 1)
    throw codedError(TypeError, 'ERR_INCOMPATIBLE_OPTION_PAIR', `Option "${name}" cannot be used in combination with option "${alias}"`);
  if (given.length > 0) validateUint32(options[given[0]], given[0]);
  return options?.[given[0]] || fallback;
}

/** @param {unknown} password @param {unknown} salt @param {number} size @param {any} [options] */
function prepareScrypt(password, salt, size, options) {
  const [secret, seasoning] = [toBytes(password, 'password'), toBytes(salt, 'salt')];
  validateInt32(size, 'keylen', 0);
  const N = scryptOption(options, 'N', 'cost', 16384);
  const r = scryptOption(options, 'r', 'blockSize', 8);
  const p = scryptOption(options, 'p', 'parallelization', 1);
  if (options?.maxmem !== undefined) validateInteger(options.maxmem, 'maxmem', 0);
  const isValid = N > 1 && (N & (N - 1)) === 0 && N < 2 ** (16 * r) && 128 * r * p < 2 ** 31;
  if (!isValid || 128 * r * (N + 2 + p) > (options?.maxmem || 32 * 2 ** 20)) {
    const message = `Invalid scrypt params${isValid ? ': memory limit exceeded' : ''}`;
    throw codedError(RangeError, 'ERR_CRYPTO_INVALID_SCRYPT_PARAMS', message);
  }
  return () => {
    const rows = digests.pbkdf2('sha256', secret, seasoning, 1, 128 * r * p);
    digests.scryptMix(rows, N, r);
    return toOutput(digests.pbkdf2('sha256', secret, rows, 1, size));
  };
}

/** @param {string} digest @param {unknown} key @param {unknown} salt @param {unknown} info @param {number} size */
function prepareHkdf(digest, key, salt, info, size) {
  const blockSize = describeDigest(digest, 'digest').size;
  const secret = require('internal/node/crypto/key_object').toSecret(key, 'ikm');
  const [seasoning, context] = [toBytes(salt, 'salt'), toBytes(info, 'info')];
  validateInteger(size, 'length', 0);
  if (context.length > MOST_INFO_BYTES) throw outOfRange('info', `<= ${MOST_INFO_BYTES} bytes`, context.length);
  if (size > 255 * blockSize) throw codedError(RangeError, 'ERR_CRYPTO_INVALID_KEYLEN', 'Invalid key length');
  return () => require('internal/web/crypto/keys').hkdf(digest, secret, seasoning, context, size).buffer;
}

module.exports = {
  ...withBothForms('pbkdf2', preparePbkdf2),
  ...withBothForms('scrypt', prepareScrypt),
  ...withBothForms('hkdf', prepareHkdf),
};
