// An object whose state cloning cannot see is copied by its class, or refused. It never turns into {}.
'use strict';
const assert = require('node:assert');
const { outcome } = require('./fixtures/outcome');

const refused = [
  new URL('https://site.test/a'),
  new (class extends URL {})('https://site.test/a'),
  new URLSearchParams('a=1'),
  new TextDecoder(),
  new TextEncoder(),
  new AbortController(),
  AbortSignal.abort(),
  new EventTarget(),
  new Event('e'),
  performance,
  Object.create(DOMException.prototype),
];
for (const value of refused) assert.throws(() => structuredClone({ value }), { name: 'DataCloneError' });

const original = new DOMException('slow', 'TimeoutError');
const [copy, same] = structuredClone([...Array(10).fill().map(Object), original, original]).slice(10);
assert.ok(copy instanceof DOMException && copy !== original && copy === same);
assert.deepStrictEqual([copy.name, copy.code, copy.message, copy.stack], ['TimeoutError', 23, 'slow', original.stack]);

process.exitCode = 1;
outcome('parentPort.postMessage(AbortSignal.abort().reason)').then(({ messages: [reason] }) => {
  assert.deepStrictEqual([reason instanceof DOMException, reason.name], [true, 'AbortError']);
  process.exitCode = 0;
});
