// node:crypto gives the published results of its algorithms, and what it writes it can read. This also passes on Node.
// Skip-if: stress
'use strict';
const assert = require('node:assert');
const crypto = require('node:crypto');
const { promisify, types } = require('node:util');
const { constants } = crypto;

const hex = (bytes) => Buffer.from(bytes).toString('hex');
const same = assert.strictEqual;

// Hashes: FIPS 180 and 202, and RFC 4231.
const abc = crypto.createHash('RSA-SHA256').update('a');
same(abc.copy().update('6263', 'hex').digest('hex').slice(0, 16), 'ba7816bf8f01cfea');
same(abc.digest('hex'), crypto.hash('sha256', 'a'));
assert.throws(() => abc.update(''), { code: 'ERR_CRYPTO_HASH_FINALIZED' });
assert.throws(() => crypto.createHash('sha257'), /not supported/);
assert.throws(() => crypto.createHash('md5').update(1), { code: 'ERR_INVALID_ARG_TYPE' });
same(crypto.createHash('shake128', { outputLength: 4 }).digest('hex'), '7f9c2ba4');
const longKey = crypto.createSecretKey(Buffer.alloc(131, 0xaa));
const mac = crypto.createHmac('sha256', longKey).update('Test Using Larger Than Block-Size Key - Hash Key First');
same(mac.digest('hex').slice(0, 16), '60e431591ee0b67f');
assert.ok(crypto.getHashes().includes('sha3-256') || crypto.getHashes().includes('SHA3-256'));
assert.ok(['sha1', 'sha256', 'md5'].every((name) => crypto.getHashes().includes(name)));
assert.ok(crypto.getCiphers().includes('aes-256-gcm') && crypto.getCurves().includes('secp256k1'));

// Derivation: RFC 6070, 7914 and 5869.
same(hex(crypto.pbkdf2Sync('password', 'salt', 4096, 25, 'sha1')).slice(0, 16), '4b007901b765489a');
same(hex(crypto.scryptSync('password', 'NaCl', 8, { N: 1024, r: 8, p: 16 })), 'fdbabe1c9d347200');
same(hex(crypto.hkdfSync('sha256', Buffer.alloc(22, 0x0b), '', '', 42)).slice(-12), '1a96c8'.padStart(12, 'faa4b6'));
assert.throws(() => crypto.scryptSync('', '', 1, { N: 2 ** 20 }), { code: 'ERR_CRYPTO_INVALID_SCRYPT_PARAMS' });

// Random values.
same(hex(crypto.randomFillSync(Buffer.alloc(20), 2, 16)).replace(/^0000.{32}0000$/, 'inside'), 'inside');
same(new Set(Array.from({ length: 300 }, () => crypto.randomInt(-1, 2))).size, 3);
assert.throws(() => crypto.randomBytes(-1), { code: 'ERR_OUT_OF_RANGE' });
assert.throws(() => crypto.timingSafeEqual(Buffer.alloc(1), Buffer.alloc(2)), { code: 'ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH' });

// Ciphers.
const key = Buffer.alloc(32, 1), message = 'é'.repeat(20);
for (const name of ['aes-256-cbc', 'aes-256-ctr', 'aes-256-ecb', 'aes-256-gcm', 'aes-256-ccm', 'aes-256-ocb', 'chacha20-poly1305']) {
  const iv = Buffer.alloc(crypto.getCipherInfo(name).ivLength ?? 0), isSealed = !/cbc|ctr|ecb/.test(name);
  const [cipher, decipher, fooled] = ['Cipher', 'Decipher', 'Decipher'].map((kind) => crypto[`create${kind}iv`](name, key, iv, { authTagLength: 16 }));
  if (isSealed) cipher.setAAD(key, { plaintextLength: 40 });
  const sealed = cipher.update(message, 'utf8', 'base64') + cipher.final('base64');
  if (isSealed) {
    decipher.setAuthTag(cipher.getAuthTag()).setAAD(key, { plaintextLength: 40 });
    fooled.setAuthTag(cipher.getAuthTag()).update(sealed, 'base64');
    assert.throws(() => fooled.final(), /unable to authenticate/, name);
  }
  same(decipher.update(sealed, 'base64', 'utf8') + decipher.final('utf8'), message, name);
}
assert.throws(() => crypto.createCipheriv('aes-128-cbc', key, key.subarray(16)), { code: 'ERR_CRYPTO_INVALID_KEYLEN' });
assert.throws(() => crypto.createCipheriv('aes-256-cbc', key, key), { code: 'ERR_CRYPTO_INVALID_IV' });
assert.throws(() => crypto.createCipheriv('rot13', key, null), { code: 'ERR_CRYPTO_UNKNOWN_CIPHER' });

// Keys, in each of their encodings, and signatures.
const pairs = {};
for (const [type, options, bare] of [
  ['rsa', { modulusLength: 1024 }, 'pkcs1'],
  ['rsa-pss', { modulusLength: 1024, hashAlgorithm: 'sha256' }],
  ['dsa', { modulusLength: 1024 }],
  ['ec', { namedCurve: 'P-384' }, 'sec1'],
  ['ed25519'],
]) {
  const { publicKey, privateKey } = (pairs[type] = crypto.generateKeyPairSync(type, options));
  const locked = { cipher: 'aes-128-cbc', passphrase: 'sesame' };
  const encodings = [{ type: 'pkcs8', format: 'der', ...locked }, { type: 'pkcs8', format: 'pem', ...locked }, { type: 'pkcs8', format: 'pem' }];
  if (bare) encodings.push({ type: bare, format: 'der' }, { type: bare, format: 'pem', ...locked }, { format: 'jwk' });
  for (const encoding of encodings) assert.ok(crypto.createPrivateKey({ ...encoding, key: privateKey.export(encoding) }).equals(privateKey), type);
  assert.ok(structuredClone(privateKey).equals(privateKey) && types.isKeyObject(publicKey));
  same(publicKey.asymmetricKeyType, type);
  const pem = crypto.createPublicKey(privateKey).export({ type: 'spki', format: 'pem' }), hash = type === 'ed25519' ? null : 'sha256';
  for (const dsaEncoding of ['der', 'ieee-p1363']) {
    const signature = crypto.sign(hash, key, { key: privateKey, dsaEncoding });
    assert.ok(crypto.verify(hash, key, { key: pem, dsaEncoding }, signature), type);
    assert.ok(!crypto.verify(hash, key.subarray(1), { key: pem, dsaEncoding }, signature), type);
  }
}
const { rsa } = pairs;
assert.deepStrictEqual(pairs['rsa-pss'].publicKey.asymmetricKeyDetails, {
  modulusLength: 1024, publicExponent: 65537n, hashAlgorithm: 'sha256', mgf1HashAlgorithm: 'sha256', saltLength: 32,
});
const pss = { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: constants.RSA_PSS_SALTLEN_DIGEST };
const streamed = crypto.createSign('RSA-SHA256').update(message).sign({ key: rsa.privateKey, ...pss }, 'hex');
assert.ok(crypto.createVerify('sha256').update(message).verify({ key: rsa.publicKey, ...pss }, streamed, 'hex'));
const oaep = { oaepHash: 'sha256', oaepLabel: key };
same(`${crypto.privateDecrypt({ key: rsa.privateKey, ...oaep }, crypto.publicEncrypt({ key: rsa.publicKey, ...oaep }, Buffer.from(message)))}`, message);
same(hex(crypto.publicDecrypt(rsa.publicKey, crypto.privateEncrypt(rsa.privateKey, key))), hex(key));
assert.throws(() => crypto.createPublicKey('no key'), { code: 'ERR_OSSL_UNSUPPORTED' });
assert.throws(() => crypto.sign('sha256', key, rsa.publicKey), { code: 'ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE' });

// Agreement, and primes.
for (const make of [() => crypto.createECDH('secp256k1'), () => crypto.getDiffieHellman('modp14')]) {
  const [a, b] = [make(), make()], [fromA, fromB] = [a.generateKeys(), b.generateKeys('hex')];
  same(a.computeSecret(fromB, 'hex', 'hex'), hex(b.computeSecret(fromA)));
}
for (const [type, options] of [['x25519'], ['dh', { group: 'modp14' }]]) {
  const [a, b] = [0, 1].map(() => crypto.generateKeyPairSync(type, options));
  same(hex(crypto.diffieHellman({ ...a, publicKey: b.publicKey })), hex(crypto.diffieHellman({ ...b, publicKey: a.publicKey })));
}
const prime = crypto.generatePrimeSync(64, { bigint: true, add: 12n, rem: 11n });
assert.ok(prime % 12n === 11n && crypto.checkPrimeSync(prime) && !crypto.checkPrimeSync(prime * 3n));

(async () => {
  same(hex(await promisify(crypto.pbkdf2)('a', 'b', 2, 8, 'sha512')), hex(crypto.pbkdf2Sync('a', 'b', 2, 8, 'sha512')));
  const { privateKey } = await promisify(crypto.generateKeyPair)('ed25519', {});
  const copy = structuredClone(privateKey.toCryptoKey('Ed25519', false, ['sign']));
  assert.ok(types.isCryptoKey(copy) && !copy.extractable);
  same(hex(await crypto.subtle.sign('Ed25519', copy, key)), hex(crypto.sign(null, key, privateKey)));
})();
