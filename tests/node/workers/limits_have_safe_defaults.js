// Skip-if: stress
'use strict';
const assert = require('node:assert');
const { outcome } = require('./fixtures/outcome');

const hold = (mb) => `globalThis.held = Array.from({ length: ${mb} }, () => new ArrayBuffer(2 ** 20))`;
const codeOf = async (...args) => (await outcome(...args)).code;

process.exitCode = 1;
(async () => {
  assert.strictEqual(await codeOf(hold(120)), 'ok');
  assert.strictEqual(await codeOf(hold(130)), 'ERR_WORKER_OUT_OF_MEMORY');
  assert.strictEqual(await codeOf(hold(130), { cpuMs: 1e6 }), 'ERR_WORKER_OUT_OF_MEMORY');
  assert.strictEqual(await codeOf(hold(130), { maxOldGenerationSizeMb: 140 }), 'ok');
  assert.strictEqual(await codeOf(hold(130), { maxOldGenerationSizeMb: Infinity, cpuMs: Infinity }), 'ok');
  assert.strictEqual(await codeOf(hold(130), undefined, { sandbox: false }), 'ok');

  assert.strictEqual(await codeOf(hold(1), { maxOldGenerationSizeMb: 0 }), 'ERR_WORKER_OUT_OF_MEMORY');
  assert.strictEqual(await codeOf('for (;;);', { cpuMs: 0 }), 'ERR_WORKER_OUT_OF_CPU');
  process.exitCode = 0;
})();
