// An empty buffer that may grow takes a mapping and address space, which every other worker needs too.
// Skip-if: qemu
'use strict';
const assert = require('node:assert');
const { Worker } = require('node:worker_threads');

for (const [maxByteLength, least, most] of [[2 ** 17, 64, 128], [2 ** 32, 4, 8], [2 ** 40, 0, 0]]) {
  const count = new Int32Array(new SharedArrayBuffer(4));
  const source = `const { workerData } = require('node:worker_threads');
    for (const all = []; ; workerData[0]++) all.push(new ArrayBuffer(0, { maxByteLength: ${maxByteLength} }));`;
  new Worker(source, { eval: true, workerData: count, resourceLimits: { maxOldGenerationSizeMb: 8 } }).on('error', (error) => {
    assert.strictEqual(error.code, 'ERR_WORKER_OUT_OF_MEMORY');
    assert.ok(count[0] >= least && count[0] <= most, `${count[0]} buffers of up to ${maxByteLength} bytes`);
  });
}
