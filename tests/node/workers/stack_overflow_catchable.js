// On a small worker stack, overflow through JS and builtin frames is a RangeError and the worker carries on.
// Skip-if: stress
'use strict';
const assert = require('node:assert');
const { Worker, isMainThread, parentPort } = require('node:worker_threads');
if (isMainThread) {
  process.exitCode = 1;
  new Worker(__filename, { resourceLimits: { stackSizeMb: 0.5 } }).on('message', (names) => {
    assert.deepStrictEqual(names, Array(4).fill('RangeError'));
    process.exitCode = 0; console.log('ok');
  });
} else {
  const plain = () => 1 + plain();
  const viaSort = () => [2, 1].sort(viaSort).length;
  const viaJson = () => JSON.stringify({ toJSON: viaJson }).length;
  const viaGen = () => [...(function* down() { yield* down(); })()];
  parentPort.postMessage([plain, viaSort, viaJson, viaGen].map((f) => { try { f(); } catch (e) { return e.name; } }));
}
