// A worker outgrowing its cap through one growing array dies alone. Allocation is bounded (320 MB live).
// Skip-if: stress tsan
'use strict';
const assert = require('node:assert');
const { Worker } = require('node:worker_threads');
process.exitCode = 1;
const w = new Worker('globalThis.rows = []; while (rows.length < 4e7) rows.push(rows.length / 3);',
  { eval: true, resourceLimits: { maxOldGenerationSizeMb: 128, codeRangeSizeMb: 16 } });
let error;
w.on('error', (e) => { error = e; });
w.on('exit', () => {
  assert.strictEqual(error?.code, 'ERR_WORKER_OUT_OF_MEMORY');
  process.exitCode = 0; console.log('ok');
});
