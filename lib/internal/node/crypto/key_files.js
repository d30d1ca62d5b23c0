// Keys in PEM and DER, with or without a passphrase. OpenSSL could read all of these itself, but would then do as many
// rounds of key derivation as a file asked for without a poll. So it is only given plain PKCS #8 and SPKI.
'use strict';
const ciphers = binding('ciphers');
const digests = binding('digests');
const keys = binding('keys');
const { fill } = binding('secrets');
const { Buffer } = /** @type {any} */ (require('buffer'));
const { codedError } = require('internal/core/errors');
const der = require('internal/web/crypto/der');
const { Format, keyFromBytes } = require('internal/web/crypto/keys');

/** @typedef {import('../../web/crypto/keys').Key} Key */

const { Tag, concat, element, readSequence, sequence } = der;
const ITERATIONS = 2048;

/** Object identifiers, in hexadecimal. */
const RSA = '2a864886f70d010101';
const EC = '2a8648ce3d0201';
const DSA = '2a8648ce380401';
const PBES2 = '2a864886f70d01050d';
const PBKDF2 = '2a864886f70d01050c';
/** @type {Record<string, string>} */
const HMAC_IDS = {
  sha1: '2a864886f70d0207',
  sha224: '2a864886f70d0208',
  sha256: '2a864886f70d0209',
  sha384: '2a864886f70d020a',
  sha512: '2a864886f70d020b',
};
/** @type {Record<string, string>} */
const CIPHER_IDS = {
  'aes-128-cbc': '608648016503040102',
  'aes-192-cbc': '608648016503040116',
  'aes-256-cbc': '60864801650304012a',
  'des-ede3-cbc': '2a864886f70d0307',
};

/** @param {string} hex */
const oid = (hex) => element(Tag.OID, Uint8Array.fromHex(hex));
const NULL = element(Tag.NULL);

/** @param {string} [what] */
const unsupported = (what = 'error:1E08010C:DECODER routines::unsupported') => codedError(Error, 'ERR_OSSL_UNSUPPORTED', what);

/** @param {Record<string, string>} ids @param {Uint8Array} id */
function nameOf(ids, id) {
  const name = Object.keys(ids).find((candidate) => ids[candidate] === id.toHex());
  if (!name) throw unsupported('The key is encrypted in a way that is not supported');
  return name;
}

/** @param {string} name @param {boolean} encrypts @param {Uint8Array} key @param {Uint8Array} iv @param {Uint8Array} data */
function runCipher(name, encrypts, key, iv, data) {
  const cipher = ciphers.open(name, encrypts, key, iv);
  return concat(ciphers.update(cipher, data), ciphers.finish(cipher));
}

/** @param {string} name @returns {{name: string, keyLength: number, ivLength: number}} */
function describeCipher(name) {
  const info = ciphers.describe(name);
  if (!info) throw codedError(Error, 'ERR_CRYPTO_UNKNOWN_CIPHER', 'Unknown cipher');
  return { ...info, name: info.name.toLowerCase() };
}

/** @param {Uint8Array | undefined} passphrase */
function required(passphrase) {
  if (!passphrase) throw codedError(TypeError, 'ERR_MISSING_PASSPHRASE', 'Passphrase required for encrypted key');
  return passphrase;
}

/** RFC 8018's PBES2. @param {Uint8Array} bytes @param {Uint8Array} passphrase */
function decryptPkcs8(bytes, passphrase) {
  const [scheme, data] = readSequence(bytes, Tag.SEQUENCE, Tag.OCTETS);
  const [schemeId, parameters] = readSequence(scheme.whole, Tag.OID, Tag.SEQUENCE);
  nameOf({ PBES2 }, schemeId.body);
  const [derivation, encryption] = readSequence(parameters.whole, Tag.SEQUENCE, Tag.SEQUENCE);
  const [derivationId, settings] = readSequence(derivation.whole, Tag.OID, Tag.SEQUENCE);
  nameOf({ PBKDF2 }, derivationId.body);
  const [salt, count, ...optional] = readSequence(settings.whole, Tag.OCTETS, Tag.INTEGER);
  const hmac = optional.find((item) => item.tag === Tag.SEQUENCE);
  const hash = hmac ? nameOf(HMAC_IDS, readSequence(hmac.whole, Tag.OID)[0].body) : 'sha1';
  const [cipherId, iv] = readSequence(encryption.whole, Tag.OID, Tag.OCTETS);
  const { name, keyLength } = describeCipher(nameOf(CIPHER_IDS, cipherId.body));
  const key = digests.pbkdf2(hash, passphrase, salt.body, Number(der.toBigInt(count.body)), keyLength);
  return runCipher(name, false, key, iv.body, data.body);
}

/** @param {Uint8Array} bytes @param {string} cipher @param {Uint8Array} passphrase */
function encryptPkcs8(bytes, cipher, passphrase) {
  const { name, keyLength, ivLength } = describeCipher(cipher);
  if (!CIPHER_IDS[name]) throw unsupported(`A PKCS #8 key can be encrypted only with ${Object.keys(CIPHER_IDS).join(', ')}`);
  const [salt, iv] = [fill(new Uint8Array(16)), fill(new Uint8Array(ivLength))];
  const count = der.integer(der.fromBigInt(BigInt(ITERATIONS)));
  const derivation = sequence(oid(PBKDF2), sequence(element(Tag.OCTETS, salt), count, sequence(oid(HMAC_IDS.sha256), NULL)));
  const scheme = sequence(oid(PBES2), sequence(derivation, sequence(oid(CIPHER_IDS[name]), element(Tag.OCTETS, iv))));
  const key = digests.pbkdf2('sha256', passphrase, salt, ITERATIONS, keyLength);
  return sequence(scheme, element(Tag.OCTETS, runCipher(name, true, key, iv, bytes)));
}

/**
 * The encryption that a PEM file's DEK-Info header describes.
 * @param {string} cipher @param {boolean} encrypts @param {Uint8Array} passphrase @param {Uint8Array} iv @param {Uint8Array} data
 */
function runPemCipher(cipher, encrypts, passphrase, iv, data) {
  const { keyLength } = describeCipher(cipher);
  let key = new Uint8Array(0);
  while (key.length < keyLength)
    key = concat(key, digests.digest('md5', concat(key.subarray(-16), passphrase, iv.subarray(0, 8))));
  return runCipher(cipher, encrypts, key.subarray(0, keyLength), iv, data);
}

/** @param {Uint8Array} algorithm @param {Uint8Array} bare */
const privateKey = (algorithm, bare) =>
  keyFromBytes('private', sequence(der.integer(new Uint8Array(1)), algorithm, element(Tag.OCTETS, bare)));

/** @type {Record<string, (bytes: Uint8Array, passphrase?: Uint8Array) => Key>} By PEM's labels. */
const READERS = {
  'PUBLIC KEY': (bytes) => keyFromBytes('public', bytes),
  'RSA PUBLIC KEY': (bytes) => keyFromBytes('public', sequence(sequence(oid(RSA), NULL), element(Tag.BITS, [0], bytes))),
  CERTIFICATE(bytes) {
    const fields = readSequence(readSequence(bytes, Tag.SEQUENCE)[0].whole);
    return keyFromBytes('public', fields[fields[0]?.tag === Tag.CONTEXT_0 ? 6 : 5]?.whole ?? bytes);
  },
  'PRIVATE KEY': (bytes) => keyFromBytes('private', bytes),
  'ENCRYPTED PRIVATE KEY': (bytes, passphrase) => keyFromBytes('private', decryptPkcs8(bytes, required(passphrase))),
  'RSA PRIVATE KEY': (bytes) => privateKey(sequence(oid(RSA), NULL), bytes),
  'EC PRIVATE KEY': (bytes) =>
    privateKey(sequence(oid(EC), readSequence(bytes).find((item) => item.tag === Tag.CONTEXT_0)?.body ?? []), bytes),
  'DSA PRIVATE KEY'(bytes) {
    const [, p, q, g, , x] = readSequence(bytes, ...new Array(6).fill(Tag.INTEGER)).map((item) => item.whole);
    return privateKey(sequence(oid(DSA), sequence(p, q, g)), x);
  },
};

/** The first key of the type that is wanted; for 'public', a private one will do. @param {Uint8Array} bytes @param {string} type @param {Uint8Array} [passphrase] */
function readPem(bytes, type, passphrase) {
  /** @type {string[]} */
  const blocks = Buffer.from(bytes).toString('latin1').split('-----BEGIN ').slice(1);
  const parsed = blocks.map((block) => block.split('-----', 2)).filter(([label, body]) => body && Object.hasOwn(READERS, label));
  const isPrivate = (/** @type {string[]} */ [label]) => label.includes('PRIVATE');
  const [label, body] = (type === 'public' && parsed.find((block) => !isPrivate(block))) || parsed.find(isPrivate) || [];
  if (!label) throw unsupported();
  const [header, cipher, iv] = /DEK-Info: *([\w-]+),((?:[\da-f]{2})+)/i.exec(body) ?? [];
  const data = Buffer.from(header ? body.slice(body.indexOf(header) + header.length) : body, 'base64');
  const plain = header ? runPemCipher(cipher, false, required(passphrase), Uint8Array.fromHex(iv), data) : data;
  return READERS[label](plain, passphrase);
}

/** @param {Uint8Array} bytes @param {string} encoding Such as 'spki'. @param {Uint8Array} [passphrase] */
function readDer(bytes, encoding, passphrase) {
  const items = readSequence(bytes);
  if (encoding === 'pkcs1') return READERS[items.length > 2 ? 'RSA PRIVATE KEY' : 'RSA PUBLIC KEY'](bytes);
  if (encoding !== 'pkcs8') return READERS[encoding === 'spki' ? 'PUBLIC KEY' : 'EC PRIVATE KEY'](bytes);
  return READERS[items[0]?.tag === Tag.SEQUENCE ? 'ENCRYPTED PRIVATE KEY' : 'PRIVATE KEY'](bytes, passphrase);
}

/** @param {string} label @param {Uint8Array} bytes @param {string} [headers] */
const toPem = (label, bytes, headers = '') =>
  `-----BEGIN ${label}-----\n${headers}${bytes.toBase64().replace(/.{1,64}/g, '$&\n')}-----END ${label}-----\n`;

/**
 * @param {Key} key
 * @param {{format: string, type: string, cipher?: string, passphrase?: Uint8Array}} options That have been checked.
 * @returns {string | Uint8Array}
 */
function writeKey({ type: keyType, material }, { format, type, cipher, passphrase }) {
  const isPrivate = keyType === 'private';
  const bare = isPrivate ? Format.BARE_PRIVATE : Format.BARE_PUBLIC;
  let bytes = keys.encode(material, { spki: Format.SPKI, pkcs8: Format.PKCS8 }[type] ?? bare);
  let label = `${{ pkcs1: 'RSA ', sec1: 'EC ' }[type] ?? ''}${keyType.toUpperCase()} KEY`;
  let headers = '';
  if (cipher && type === 'pkcs8') {
    bytes = encryptPkcs8(bytes, cipher, required(passphrase));
    label = `ENCRYPTED ${label}`;
  } else if (cipher) {
    const { name, ivLength } = describeCipher(cipher);
    const iv = fill(new Uint8Array(ivLength));
    bytes = runPemCipher(name, true, required(passphrase), iv, bytes);
    headers = `Proc-Type: 4,ENCRYPTED\nDEK-Info: ${`${name},${iv.toHex()}`.toUpperCase()}\n\n`;
  }
  return format === 'pem' ? toPem(label, bytes, headers) : Buffer.from(bytes);
}

module.exports = { readDer, readPem, writeKey };
