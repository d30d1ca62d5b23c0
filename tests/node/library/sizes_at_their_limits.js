// Each size that the manual gives a limit for works at that limit. One more is refused, with the limit in the message.
// Skip-if: stress
'use strict';
const assert = require('node:assert');
const crypto = require('node:crypto');
const zlib = require('node:zlib');

const MIB = 2 ** 20;
const bytes = (size) => Buffer.alloc(size, 0xfd);
const key = bytes(16);
const { privateKey } = crypto.generateKeyPairSync('ed25519');

const limits = [
  [1024, /1024 bytes/, (size) => crypto.createPublicKey({ format: 'jwk', key: { kty: 'RSA', e: 'AQAB', n: bytes(size).toString('base64url') } })],
  [32 * MIB, /33554432 bytes/, (size) => crypto.sign(null, bytes(size), privateKey)],
  [16 * MIB, /16777216 bytes/, (size) => crypto.createCipheriv('aes-128-ccm', key, bytes(7), { authTagLength: 16 }).update(bytes(size))],
  [16 * MIB, /16777216 bytes/, (size) => crypto.createHash('shake128', { outputLength: size }).digest()],
  [256 * 1024, /262144 bytes/, (size) => crypto.createCipheriv('id-aes128-wrap', key, bytes(8)).update(bytes(size))],
  [128, /128 bytes/, (size) => crypto.createCipheriv('aes-128-gcm', key, bytes(size)).final()],
  [16 * MIB, /16 MiB/, (size) => zlib.deflateSync('text', { dictionary: bytes(size) })],
  [512, /512 characters/, (size) => new Intl.Locale(`en-x${'-a'.repeat(253)}-`.padEnd(size, 'a'))],
  [8192, /Invalid URL/, (size) => new URL(`http://é${'.a'.repeat(4000)}${'a'.repeat(size - 8002)}`)],
];
for (const [limit, message, use] of limits) {
  use(limit);
  assert.throws(() => use(limit + 1), { message });
}

process.env.LARGE = 'x'.repeat(MIB);
assert.throws(() => (process.env.LARGE = 'x'.repeat(2 * MIB)), { message: /2 MiB/ });
assert.strictEqual(process.env.LARGE.length, MIB);

assert.throws(() => require('node:fs').watch('.'), { code: 'ERR_FEATURE_UNAVAILABLE_ON_PLATFORM', message: /watch/ });
