// Whatever a worker makes the process hold is charged to it, and costs its reader in proportion.
// Flags: --expose-gc
// Skip-if: stress tsan
'use strict';
const assert = require('node:assert');
const { outcome } = require('./fixtures/outcome');

const cap = { maxOldGenerationSizeMb: 4 };
const hoards = {
  'buffers that only a wait holds': 'Atomics.waitAsync(new Int32Array(new SharedArrayBuffer(1e6)), 0, 0)',
  'shared buffers grown after they were posted': `
    const shared = new SharedArrayBuffer(0, { maxByteLength: 1e6 }); port1.postMessage(shared); shared.grow(1e6)`,
  'empty buffers with room to grow': 'port1.postMessage(new ArrayBuffer(0, { maxByteLength: 65536 }))',
  'transferred buffers with room to grow': `
    const empty = new ArrayBuffer(0, { maxByteLength: 65536 }); port1.postMessage(empty, [empty])`,
};
const cheapToRead = {
  'sparse arrays': 'Array.from({ length: 4 }, () => Object.assign([], { 30000000: 1 }))',
  'long empty arrays': 'Array.from({ length: 4 }, () => Object.assign([], { length: 3e7 }))',
  'spaced ids': 'Object.fromEntries(Array.from({ length: 10000 }, (_, i) => [i * 1000, i]))',
  'patterns that compile to much': String.raw`Array.from({ length: 2000 }, () => /\p{L}\p{Lu}\p{Ll}\p{Mn}/u)`,
};

function heldMb() {
  gc();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 2 ** 20;
}

process.exitCode = 1;
(async () => {
  for (const [name, step] of Object.entries(hoards)) {
    const source = `const { port1 } = (globalThis.channel = new MessageChannel()); for (let i = 0; i < 200; i++) { ${step} }`;
    assert.strictEqual((await outcome(source, cap)).code, 'ERR_WORKER_OUT_OF_MEMORY', name);
  }
  for (const [name, value] of Object.entries(cheapToRead)) {
    const before = heldMb();
    const { code, messages } = await outcome(`parentPort.postMessage(${value})`, cap);
    assert.ok(heldMb() - before < 4, name);
    assert.deepStrictEqual([code, messages.length], ['ok', 1], name);
  }

  // Ports that are posted into each other can never be read again. If they were kept, so would be the charge.
  const ring = (size) => `for (let n = 0; n < 50; n++) {
    const all = Array.from({ length: ${size} }, () => new MessageChannel());
    all[0].port1.postMessage(new Uint8Array(1e6));
    all.forEach(({ port1 }, i) => port1.postMessage(0, [all[(i + 1) % ${size}].port2]));
  }`;
  for (const size of [2, 3, 20]) assert.strictEqual((await outcome(ring(size), cap)).code, 'ok');
  process.exitCode = 0;
})();
