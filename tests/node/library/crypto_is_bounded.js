// A key that would make one call into OpenSSL long is refused, and work that is cut short leaves the library usable.
// Skip-if: stress
'use strict';
const assert = require('node:assert');
const crypto = require('node:crypto');
const vm = require('node:vm');

const number = (size) => Buffer.alloc(size, 0xfd).toString('base64url');
const importing = (key) => () => crypto.createPrivateKey({ format: 'jwk', key });
const small = { kty: 'RSA', n: number(128), e: 'AQAB', d: number(128), p: number(64), q: number(64), dp: number(64), dq: number(64), qi: number(64) };
assert.strictEqual(importing(small)().asymmetricKeyDetails.modulusLength, 1024);
for (const part of ['d', 'p', 'dq']) assert.throws(importing({ ...small, [part]: number(1024) }), { code: 'ERR_CRYPTO_INVALID_KEYLEN' });
assert.throws(importing({ ...small, n: number(1025) }), { code: 'ERR_OUT_OF_RANGE' });
assert.throws(() => crypto.generateKeyPairSync('rsa', { modulusLength: 16384 }), { code: 'ERR_CRYPTO_INVALID_KEYLEN' });
assert.throws(() => crypto.generatePrimeSync(64, { add: 6n, rem: 3n }), { code: 'ERR_OUT_OF_RANGE' });

for (const work of [
  () => crypto.pbkdf2Sync('a', 'b', 2 ** 31 - 1, 64, 'sha512'),
  () => crypto.scryptSync('a', 'b', 64, { N: 4096, p: 4096 }),
  () => { for (;;) crypto.generateKeyPairSync('rsa', { modulusLength: 4096 }); },
  () => { for (;;) crypto.generatePrimeSync(2048, { safe: true }); },
]) {
  assert.throws(() => vm.runInNewContext('work()', { work }, { timeout: 30 }), { code: 'ERR_SCRIPT_EXECUTION_TIMEOUT' });
  assert.throws(() => crypto.createDecipheriv('aes-128-ecb', Buffer.alloc(16), null).final(), { code: 'ERR_OSSL_WRONG_FINAL_BLOCK_LENGTH' });
}
