// Buffers count towards the cap, which in Node they do not.
'use strict';
const assert = require('node:assert');
const { Worker } = require('node:worker_threads');
process.exitCode = 1;
const w = new Worker(`globalThis.held = Array.from({ length: 24 }, () => new Uint8Array(4 << 20).fill(9));
  require('node:worker_threads').parentPort.postMessage('held');`,
  { eval: true, resourceLimits: { maxOldGenerationSizeMb: 16, maxYoungGenerationSizeMb: 4 } });
let held = false, error;
w.on('message', () => { held = true; }).on('error', (e) => { error = e; });
w.on('exit', () => {
  assert.ok(!held, 'worker held 96 MB of buffers under a 16 MB cap');
  assert.ok(error?.code === 'ERR_WORKER_OUT_OF_MEMORY' || error?.name === 'RangeError');
  process.exitCode = 0; console.log('ok');
});
