// node:crypto. Each part of internal/node/crypto is loaded when one of its exports is first read.
'use strict';
const { defineLazily } = require('internal/core/lazy');

const EXPORTS = {
  agreement: `DiffieHellman DiffieHellmanGroup ECDH createDiffieHellman createDiffieHellmanGroup createECDH diffieHellman
    getDiffieHellman`,
  ciphers: 'Cipheriv Decipheriv createCipheriv createDecipheriv getCipherInfo getCiphers',
  constants: 'constants',
  derivation: 'hkdf hkdfSync pbkdf2 pbkdf2Sync scrypt scryptSync',
  generation: `checkPrime checkPrimeSync generateKey generateKeyPair generateKeyPairSync generateKeySync generatePrime
    generatePrimeSync getCurves`,
  hashes: 'Hash Hmac createHash createHmac getHashes hash',
  key_object: 'KeyObject createPrivateKey createPublicKey createSecretKey',
  random: 'randomBytes randomFill randomFillSync randomInt randomUUID timingSafeEqual',
  signatures: 'Sign Verify createSign createVerify privateDecrypt privateEncrypt publicDecrypt publicEncrypt sign verify',
};

/** @returns {any} */
const webcrypto = () => require('internal/web/crypto').crypto;

/** Packages import this without using it. */
function X509Certificate() {
  const message = 'X509Certificate is not supported. createPublicKey() reads the key of a certificate.';
  throw require('internal/core/errors').codedError(Error, 'ERR_FEATURE_UNAVAILABLE_ON_PLATFORM', message);
}

/** @type {Record<string, any>} */
const exported = {
  X509Certificate,
  getFips: () => 0,
  getRandomValues: (/** @type {ArrayBufferView} */ array) => webcrypto().getRandomValues(array),
};
defineLazily(exported, { webcrypto, subtle: () => webcrypto().subtle });
for (const [part, names] of Object.entries(EXPORTS)) {
  const loaders = names.split(/\s+/).map((name) => [name, () => require(`internal/node/crypto/${part}`)[name]]);
  defineLazily(exported, Object.fromEntries(loaders));
}

module.exports = exported;
