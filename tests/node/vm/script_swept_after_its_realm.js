// Flags: --no-concurrent-sweep
// Skip-if: stress
// Scripts that a collection has found dead, but not yet swept, are destroyed after their worker's realm has been freed.
// Nothing sweeps in the background, and the allocator sweeps only the few blocks that it needs. A sanitizer would report
// a destructor that touched the realm.
'use strict';
const assert = require('node:assert');
const vm = require('node:vm');
const { statistics } = require('mayfly:runtime');
const { Worker, isMainThread } = require('node:worker_threads');

const SCRIPTS = 40, SOURCE_SIZE = 20000, EXIT_CODE = 42;

function pressUntilCollected(references) {
  // Each of these declares the same external size. Buffers would not do: making one also sweeps.
  const large = ' '.repeat(2 ** 21), { external, majorCollections } = statistics().self;
  const ballast = [new vm.Script(large)], size = statistics().self.external - external;
  while (statistics().self.majorCollections === majorCollections) ballast.push(new vm.Script(large));
  const undestroyed = (statistics().self.external - ballast.length * size - globalThis.baseline) / SOURCE_SIZE;
  const alive = references.filter((reference) => reference.deref()).length;
  process.exit(alive < SCRIPTS / 4 && undestroyed > SCRIPTS / 2 ? EXIT_CODE : 1);
}

if (isMainThread) {
  process.exitCode = 1;
  new Worker(__filename).on('exit', (code) => {
    assert.strictEqual(code, EXIT_CODE, 'the scripts were not both collected and unswept');
    process.exitCode = 0;
  });
} else {
  new vm.Script('');
  globalThis.baseline = statistics().self.external;
  // The padding spreads the scripts over many blocks.
  globalThis.held = Array.from({ length: SCRIPTS }, (_, i) => [
    new vm.Script(`${i}`.padEnd(SOURCE_SIZE)),
    Array.from({ length: 200 }, () => new Array(60).fill(0)),
  ]);
  const references = globalThis.held.map(([script]) => new WeakRef(script));
  setImmediate(() => {
    for (const pair of globalThis.held) pair[0] = null;
    pressUntilCollected(references);
  });
}
