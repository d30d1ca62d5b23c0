// A worker that only sleeps is woken within a few turns of its neighbours, though they sleep too, between long turns.
// The wait is counted in those turns, so the machine's load does not matter.
// Skip-if: stress tsan
'use strict';
const assert = require('node:assert');
const { once } = require('node:events');
const { setTimeout: sleep } = require('node:timers/promises');
const { Worker } = require('node:worker_threads');

const [SLEEP, NEIGHBOURS_SEEN] = [0, 1];
const shared = new Int32Array(new SharedArrayBuffer(8));
const source = `const { workerData: shared, parentPort } = require('node:worker_threads');
  let seen = 0;
  function turn() {
    for (let i = 0; i < 300; i++) {
      if (seen !== shared[${SLEEP}]) { seen = shared[${SLEEP}]; Atomics.add(shared, ${NEIGHBOURS_SEEN}, 1) }
      for (let j = 0; j < 3000; j++);
    }
  }
  parentPort.once('message', () => setInterval(turn, 1)).postMessage(0);`;
const workers = Array.from({ length: 200 }, () => new Worker(source, { eval: true, sandbox: true, workerData: shared }));

process.exitCode = 1;
(async () => {
  await Promise.all(workers.map((worker) => once(worker, 'message')));
  for (const worker of workers) worker.postMessage(0);
  await sleep(500);
  const waits = [];
  for (let i = 0; i < 15; i++) {
    const before = shared[NEIGHBOURS_SEEN];
    shared[SLEEP]++;
    await sleep(1);
    waits.push(shared[NEIGHBOURS_SEEN] - before);
  }
  assert.ok(waits.sort((a, b) => a - b)[7] < 40, `${waits} turns`);
  process.exit(0);
})();
