// What crypto.subtle and node:crypto both do with keys: JSON Web Keys, signature formats and HKDF.
'use strict';
const keys = binding('keys');
const { digest } = binding('digests');
const { publicPoint } = binding('numbers');
const { codedError } = require('internal/core/errors');
const der = require('internal/web/crypto/der');

/** @typedef {object} Handle Of an asymmetric key in OpenSSL. No script sees one. */
/** @typedef {{type: string, material: any}} Key The material is bytes if the type is 'secret', and otherwise a Handle. */

/** These two are in the order of their enums in src/features/crypto/openssl/. */
const Format = { SPKI: 0, PKCS8: 1, BARE_PUBLIC: 2, BARE_PRIVATE: 3 };
const Transform = { SIGN: 0, RECOVER: 1, ENCRYPT: 2, DECRYPT: 3 };
/** A point's first byte, or one less. */
const PointForm = { __proto__: null, compressed: 2, uncompressed: 4, hybrid: 6 };

/** @type {Record<string, {group: string, size: number}>} By the names in a JSON Web Key. */
const CURVES = {
  'P-256': { group: 'prime256v1', size: 32 },
  'P-384': { group: 'secp384r1', size: 48 },
  'P-521': { group: 'secp521r1', size: 66 },
  secp256k1: { group: 'secp256k1', size: 32 },
};
const OCTET_KEY_TYPES = ['Ed25519', 'Ed448', 'X25519', 'X448'];
const RSA_PUBLIC_PARTS = Object.entries({ n: 'n', e: 'e' });
const RSA_PARTS = RSA_PUBLIC_PARTS.concat(
  Object.entries({
    d: 'd',
    p: 'rsa-factor1',
    q: 'rsa-factor2',
    dp: 'rsa-exponent1',
    dq: 'rsa-exponent2',
    qi: 'rsa-coefficient1',
  }),
);

/** @param {Uint8Array} bytes @returns {string} */
const toBase64Url = (bytes) => bytes.toBase64({ alphabet: 'base64url', omitPadding: true });

/** @param {string} text Like Node, this takes either alphabet. @returns {Uint8Array} */
const fromBase64Url = (text) => Uint8Array.fromBase64(text.replaceAll('-', '+').replaceAll('_', '/').split('=')[0]);

/** @param {Handle} handle @returns {string | undefined} As a JSON Web Key names it. */
function curveOf(handle) {
  const group = keys.textPart(handle, 'group');
  return Object.keys(CURVES).find((name) => CURVES[name].group === group);
}

/** @param {Handle} handle @returns {Uint8Array} An uncompressed point, or the bytes of an octet key. */
function rawPublicKey(handle) {
  return keys.bytesPart(handle, keys.typeOf(handle) === 'EC' ? 'encoded-pub-key' : 'pub');
}

/** @param {string} group @param {Uint8Array} [point] @param {Uint8Array} [scalar] @returns {Handle} */
function curveKey(group, point, scalar) {
  const publicKey = point ?? publicPoint(group, scalar, PointForm.uncompressed);
  const form = ['point-format', 'uncompressed'];
  return keys.fromParts('EC', 'group', group, 'pub', publicKey, ...form, ...(scalar ? ['priv', scalar] : []));
}

/** @param {Key} key @returns {Record<string, any>} */
function toJwk({ type, material }) {
  if (type === 'secret') return { kty: 'oct', k: toBase64Url(material) };
  const isPrivate = type === 'private';
  const kind = keys.typeOf(material);
  if (kind === 'RSA') {
    const parts = isPrivate ? RSA_PARTS : RSA_PUBLIC_PARTS;
    const members = parts.map(([member, part]) => [member, toBase64Url(keys.numberPart(material, part))]);
    return { kty: 'RSA', ...Object.fromEntries(members) };
  }
  if (kind === 'EC') {
    const crv = curveOf(material);
    const group = keys.textPart(material, 'group');
    if (!crv) throw codedError(Error, 'ERR_CRYPTO_JWK_UNSUPPORTED_CURVE', `Unsupported JWK EC curve: ${group}.`);
    /** @param {string} name */
    const part = (name) => toBase64Url(der.padZeros(keys.numberPart(material, name), CURVES[crv].size));
    return { kty: 'EC', x: part('qx'), y: part('qy'), crv, ...(isPrivate && { d: part('priv') }) };
  }
  const crv = OCTET_KEY_TYPES.find((name) => name.toUpperCase() === kind);
  if (!crv) throw codedError(Error, 'ERR_CRYPTO_JWK_UNSUPPORTED_KEY_TYPE', 'Unsupported JWK Key Type.');
  const d = isPrivate && { d: toBase64Url(keys.bytesPart(material, 'priv')) };
  return { crv, ...d, x: toBase64Url(rawPublicKey(material)), kty: 'OKP' };
}

/** @param {Record<string, any>} jwk @param {boolean} isPrivate @returns {Handle} */
function fromJwk(jwk, isPrivate) {
  const { kty, crv } = jwk;
  const invalid = () => codedError(TypeError, 'ERR_CRYPTO_INVALID_JWK', `Invalid JWK ${kty} key`);
  /** @param {string} member */
  function bytes(member) {
    const text = jwk[member];
    if (typeof text !== 'string' || text === '') throw invalid();
    return fromBase64Url(text);
  }
  if (kty === 'RSA') {
    const parts = isPrivate ? RSA_PARTS : RSA_PUBLIC_PARTS;
    return keys.fromParts('RSA', ...parts.flatMap(([member, part]) => [part, bytes(member)]));
  }
  if (kty === 'EC' && Object.hasOwn(CURVES, crv)) {
    const { group, size } = CURVES[crv];
    const [x, y] = ['x', 'y'].map((member) => der.padZeros(der.trimZeros(bytes(member)), size));
    const handle = curveKey(group, der.concat([PointForm.uncompressed], x, y), isPrivate ? bytes('d') : undefined);
    if (!keys.isValidOnCurve(handle, isPrivate)) throw invalid();
    return handle;
  }
  if (kty !== 'OKP' || !OCTET_KEY_TYPES.includes(crv)) throw invalid();
  const publicKey = keys.fromParts(crv, 'pub', bytes('x'));
  const handle = isPrivate ? keys.fromParts(crv, 'priv', bytes('d')) : publicKey;
  if (!keys.equal(handle, publicKey)) throw invalid();
  return handle;
}

/** @param {Key} key @returns {Uint8Array} For cloning, and the usual format of its type. */
function keyToBytes({ type, material }) {
  return type === 'secret' ? material : keys.encode(material, type === 'private' ? Format.PKCS8 : Format.SPKI);
}

/** @param {string} type @param {Uint8Array} bytes @returns {Key} */
function keyFromBytes(type, bytes) {
  return { type, material: type === 'secret' ? new Uint8Array(bytes) : keys.decode(bytes, type === 'private') };
}

/** @param {Handle} handle Of ECDSA or DSA. */
const signatureNumberSize = (handle) => (keys.numberPart(handle, 'order') ?? keys.numberPart(handle, 'q')).length;

/** @param {Handle} handle @param {Uint8Array} signature In DER. @returns {Uint8Array} As IEEE P1363 has it. */
function toFixedSignature(handle, signature) {
  const size = signatureNumberSize(handle);
  return der.concat(...der.readSequence(signature).map(({ body }) => der.padZeros(der.trimZeros(body), size)));
}

/** @param {Handle} handle @param {Uint8Array} signature @returns {Uint8Array} Empty if its length is wrong. */
function fromFixedSignature(handle, signature) {
  const size = signatureNumberSize(handle);
  if (signature.length !== 2 * size) return new Uint8Array(0);
  return der.sequence(der.integer(signature.subarray(0, size)), der.integer(signature.subarray(size)));
}

/** @param {string} hash @param {Uint8Array} [label] @returns {string[]} */
function oaepSettings(hash, label, maskHash = hash) {
  const labelSetting = label?.length ? ['rsa_oaep_label', label.toHex()] : [];
  return ['rsa_padding_mode', 'oaep', 'rsa_oaep_md', hash, 'rsa_mgf1_md', maskHash, ...labelSetting];
}

/**
 * RFC 5869.
 * @param {string} hash @param {Uint8Array} secret @param {Uint8Array} salt @param {Uint8Array} info @param {number} size
 */
function hkdf(hash, secret, salt, info, size) {
  const key = digest(hash, secret, salt);
  if (size > 255 * key.length) throw codedError(RangeError, 'ERR_CRYPTO_INVALID_KEYLEN', 'Invalid key length');
  const out = new Uint8Array(size);
  let block = new Uint8Array(0);
  for (let at = 0; at < size; at += key.length) {
    block = digest(hash, der.concat(block, info, [at / key.length + 1]), key);
    out.set(block.subarray(0, size - at), at);
  }
  return out;
}

/**
 * OpenSSL would search for ever with some exponents, and for minutes between polls with a large modulus.
 * @param {number} bits @param {bigint} exponent @returns {string[]}
 */
function rsaSettings(bits, exponent) {
  if (bits > MOST_KEY_BITS) throw keyTooLarge();
  if (exponent < 3n || exponent % 2n === 0n || exponent >> 64n)
    throw codedError(Error, 'ERR_OSSL_RSA_BAD_E_VALUE', 'The public exponent must be odd, and from 3 to 2 ** 64');
  return ['rsa_keygen_bits', `${bits}`, 'rsa_keygen_pubexp', `${exponent}`];
}

/** MAX_NUMBER_BITS in openssl.h. */
const MOST_KEY_BITS = 8192;

const keyTooLarge = () =>
  codedError(RangeError, 'ERR_CRYPTO_INVALID_KEYLEN', `The key is too large: the most is ${MOST_KEY_BITS} bits`);

module.exports = {
  CURVES,
  Format,
  MOST_KEY_BITS,
  OCTET_KEY_TYPES,
  PointForm,
  Transform,
  curveKey,
  curveOf,
  fromBase64Url,
  fromFixedSignature,
  fromJwk,
  hkdf,
  keyFromBytes,
  keyToBytes,
  keyTooLarge,
  oaepSettings,
  rawPublicKey,
  rsaSettings,
  toFixedSignature,
  toJwk,
};
