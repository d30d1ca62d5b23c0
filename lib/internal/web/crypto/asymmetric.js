// The algorithms of crypto.subtle that have pairs of keys: RSA, and those on elliptic curves.
'use strict';
const { digest } = binding('digests');
const keys = binding('keys');
const { firstBits, hash, hashNumber } = require('internal/web/crypto/common');
const { readElement, toBigInt } = require('internal/web/crypto/der');
const { attempt, copiedBytes, cryptoKey, ensure, string, unsigned } = require('internal/web/crypto/idl');
const shared = require('internal/web/crypto/keys');

/** @typedef {import('./common').Algorithm} Algorithm */
/** @typedef {import('./common').Params} Params */
/** @typedef {import('./common').KeyState} KeyState */

const { CURVES, Transform } = shared;
const NAMED_CURVES = ['P-256', 'P-384', 'P-521'];
const SIGNING = { public: ['verify'], private: ['sign'] };
const AGREEMENT = { public: [], private: ['deriveKey', 'deriveBits'] };

/** @param {string} format Not 'raw'. @param {any} data @param {string} type As OpenSSL names it. @returns {object} */
function decode(format, data, type) {
  if (format !== 'jwk')
    ensure(attempt('DataError', () => readElement(data)).whole.length === data.length, 'DataError', 'Invalid keyData');
  const handle = attempt('DataError', () =>
    format === 'jwk' ? shared.fromJwk(data, data.d !== undefined) : keys.decode(data, format === 'pkcs8'),
  );
  ensure(keys.typeOf(handle) === type, 'DataError', 'Invalid key type');
  return handle;
}

/** @param {KeyState} key @param {number} transform @param {Uint8Array} input @param {string[]} settings */
const transform = (key, transform, input, settings) =>
  attempt('OperationError', () => keys.transform(key.material, transform, input, ...settings));

// ---- RSA ----

/** @param {Params} params @param {object} material */
const rsaKey = ({ name, hash }, material) => ({
  algorithm: {
    name,
    modulusLength: keys.intPart(material, 'bits'),
    publicExponent: keys.numberPart(material, 'e'),
    hash,
  },
  material,
});

/** @param {Algorithm['operations']} operations @param {Algorithm['usages']} usages @returns {Algorithm} */
const rsa = (operations, usages) => ({
  operations: {
    ...operations,
    generateKey: { modulusLength: unsigned(32), publicExponent: copiedBytes, hash },
    importKey: { hash },
  },
  usages,
  formats: ['spki', 'pkcs8', 'jwk'],
  generateKey: (params) =>
    attempt('OperationError', () => {
      const settings = shared.rsaSettings(params.modulusLength, toBigInt(params.publicExponent));
      return rsaKey(params, keys.generate('RSA', false, ...settings));
    }),
  importKey: (params, format, data) => rsaKey(params, decode(format, data, 'RSA')),
});

/**
 * @param {string} jwkPrefix
 * @param {Record<string, import('./idl').Converter>} members
 * @param {(params: Params) => string[]} padding
 * @returns {Algorithm}
 */
const rsaSignature = (jwkPrefix, members, padding) => ({
  ...rsa({ sign: members, verify: members }, SIGNING),
  jwkAlgorithm: (algorithm) => jwkPrefix + hashNumber(algorithm),
  sign(params, key, data) {
    const { name } = key.algorithm.hash;
    return transform(key, Transform.SIGN, digest(name, data), ['digest', name, ...padding(params)]);
  },
  verify(params, key, data, signature) {
    const { name } = key.algorithm.hash;
    const settings = ['digest', name, ...padding(params)];
    return attempt('OperationError', () => keys.verify(key.material, digest(name, data), signature, ...settings));
  },
});

/** @param {Params} params OpenSSL would take the largest salt lengths for negative ones, which have other meanings. */
const pssSettings = ({ saltLength }) => [
  'rsa_padding_mode',
  'pss',
  'rsa_pss_saltlen',
  `${Math.min(saltLength, shared.MOST_KEY_BITS)}`,
];

/** @param {number} direction @returns {Algorithm['encrypt']} */
const oaep = (direction) => (params, key, data) =>
  transform(key, direction, data, shared.oaepSettings(key.algorithm.hash.name, params.label));

/** @type {Algorithm} */
const RSA_OAEP = {
  ...rsa(
    { encrypt: { 'label?': copiedBytes }, decrypt: { 'label?': copiedBytes } },
    { public: ['encrypt', 'wrapKey'], private: ['decrypt', 'unwrapKey'] },
  ),
  jwkAlgorithm: (algorithm) => (hashNumber(algorithm) === '1' ? 'RSA-OAEP' : `RSA-OAEP-${hashNumber(algorithm)}`),
  encrypt: oaep(Transform.ENCRYPT),
  decrypt: oaep(Transform.DECRYPT),
};

// ---- Curves ----

/** @param {Params} params @returns {string} */
function groupOf({ namedCurve }) {
  ensure(NAMED_CURVES.includes(namedCurve), 'NotSupportedError', 'Unrecognized namedCurve');
  return CURVES[namedCurve].group;
}

/** @param {Params} params @param {string} format @param {any} data @returns {object} */
function importCurveKey(params, format, data) {
  const group = groupOf(params);
  const handle = format === 'raw' ? attempt('DataError', () => shared.curveKey(group, data)) : decode(format, data, 'EC');
  const isPrivate = format === 'pkcs8' || (format === 'jwk' && data.d !== undefined);
  const isNamed = keys.textPart(handle, 'encoding') !== 'explicit';
  ensure(isNamed && shared.curveOf(handle) === params.namedCurve, 'DataError', 'Named curve mismatch');
  ensure(keys.isValidOnCurve(handle, isPrivate), 'DataError', 'Invalid keyData');
  if (format === 'raw' || format === 'jwk') return handle;
  // Made again, since OpenSSL would export it as it came: perhaps compressed, or without its public key.
  return shared.curveKey(group, shared.rawPublicKey(handle), isPrivate ? keys.numberPart(handle, 'priv') : undefined);
}

/** @param {Algorithm['operations']} operations @param {Algorithm['usages']} usages @returns {Algorithm} */
const onNamedCurve = (operations, usages) => ({
  operations: { ...operations, generateKey: { namedCurve: string }, importKey: { namedCurve: string } },
  usages,
  formats: ['raw', 'spki', 'pkcs8', 'jwk'],
  generateKey: (params) => ({
    algorithm: { ...params },
    material: keys.generate('EC', false, 'ec_paramgen_curve', groupOf(params)),
  }),
  importKey: (params, format, data) => ({ algorithm: { ...params }, material: importCurveKey(params, format, data) }),
});

/** @param {Algorithm['operations']} operations @param {Algorithm['usages']} usages @returns {Algorithm} */
const withOctetKeys = (operations, usages) => ({
  operations: { ...operations, generateKey: {}, importKey: {} },
  usages,
  formats: ['raw', 'spki', 'pkcs8', 'jwk'],
  generateKey: ({ name }) => ({ algorithm: { name }, material: keys.generate(name, false) }),
  importKey: ({ name }, format, data) => ({
    algorithm: { name },
    material:
      format === 'raw'
        ? attempt('DataError', () => keys.fromParts(name, 'pub', data))
        : decode(format, data, name.toUpperCase()),
  }),
});

/** @type {Algorithm} */
const ECDSA = {
  ...onNamedCurve({ sign: { hash }, verify: { hash } }, SIGNING),
  jwkAlgorithm: ({ namedCurve }) => (namedCurve === 'P-521' ? 'ES512' : `ES${namedCurve.slice('P-'.length)}`),
  sign: ({ hash }, key, data) =>
    shared.toFixedSignature(key.material, transform(key, Transform.SIGN, digest(hash.name, data), [])),
  verify: ({ hash }, { material }, data, signature) =>
    keys.verify(material, digest(hash.name, data), shared.fromFixedSignature(material, signature)),
};

/** @param {Params} params @param {KeyState} key @param {number | null} length */
function agree({ public: peer }, key, length) {
  ensure(peer.type === 'public', 'InvalidAccessError', 'algorithm.public must be a public key');
  ensure(peer.algorithm.name === key.algorithm.name, 'InvalidAccessError', 'key algorithm mismatch');
  ensure(peer.algorithm.namedCurve === key.algorithm.namedCurve, 'InvalidAccessError', 'Named curve mismatch');
  const secret = attempt('OperationError', () => keys.derive(key.material, peer.material));
  return length === null ? secret : firstBits(secret, length);
}

/** The y coordinates of Ed25519's points of small order, with which one signature can fit many messages. */
const SMALL_ORDER = [
  '00'.repeat(32),
  `01${'00'.repeat(31)}`,
  ...['ec', 'ed', 'ee'].map((low) => `${low}${'ff'.repeat(30)}7f`),
  '26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05',
  'c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a',
];

/** @param {Uint8Array} bytes Starting with a point. */
function hasSmallOrder(bytes) {
  const y = bytes.slice(0, 32);
  y[31] &= 0x7f;
  return SMALL_ORDER.includes(y.toHex());
}

/** OpenSSL 3.0 has only the empty context. @param {Params} params @param {() => any} work */
function withoutContext({ context }, work) {
  ensure(!context?.length, 'OperationError', 'An Ed448 context is not supported');
  return attempt('OperationError', work);
}

/** @type {Algorithm} */
const Ed448 = {
  ...withOctetKeys({ sign: { 'context?': copiedBytes }, verify: { 'context?': copiedBytes } }, SIGNING),
  jwkAlgorithm: () => 'Ed448',
  sign: (params, { material }, data) => withoutContext(params, () => keys.signMessage(material, data)),
  verify: (params, { material }, data, signature) =>
    withoutContext(params, () => keys.verifyMessage(material, data, signature)),
};

/** @type {Algorithm} For X25519 and X448. */
const XDH = { ...withOctetKeys({ deriveBits: { public: cryptoKey } }, AGREEMENT), deriveBits: agree };

/** @type {Algorithm} */
const Ed25519 = {
  ...withOctetKeys({ sign: {}, verify: {} }, SIGNING),
  jwkAlgorithm: () => 'Ed25519',
  sign: (params, { material }, data) => attempt('OperationError', () => keys.signMessage(material, data)),
  verify: (params, { material }, data, signature) =>
    !hasSmallOrder(shared.rawPublicKey(material)) &&
    !hasSmallOrder(signature) &&
    attempt('OperationError', () => keys.verifyMessage(material, data, signature)),
};

module.exports = {
  'RSASSA-PKCS1-v1_5': rsaSignature('RS', {}, () => []),
  'RSA-PSS': rsaSignature('PS', { saltLength: unsigned(32) }, pssSettings),
  'RSA-OAEP': RSA_OAEP,
  ECDSA,
  ECDH: { ...onNamedCurve({ deriveBits: { public: cryptoKey } }, AGREEMENT), deriveBits: agree },
  Ed25519,
  Ed448,
  X25519: XDH,
  X448: XDH,
};
