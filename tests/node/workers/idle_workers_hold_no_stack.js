// Workers that wait for a message or a timer hold no stack, and their heaps go when they end.
'use strict';
const assert = require('node:assert');
const { Worker, isMainThread, parentPort } = require('node:worker_threads');

async function main() {
  const { once } = require('node:events');
  const { setTimeout } = require('node:timers/promises');
  const { statistics } = require('mayfly:runtime');
  const workers = Array.from({ length: 30 }, () => new Worker(__filename));
  await Promise.all(workers.map((worker) => once(worker, 'message')));
  for (let i = 0; statistics().stacks.slotsInUse > 1; i++) assert.ok(await setTimeout(10, i < 1000));
  const before = statistics();
  assert.strictEqual(before.workers, workers.length);
  await Promise.all(workers.map((worker) => worker.terminate()));
  const after = statistics();
  assert.strictEqual(after.workers, 0);
  assert.ok(after.heaps.inUse - after.self.held < (before.heaps.inUse - before.self.held) / 2);
  process.exitCode = 0;
}

if (isMainThread) {
  process.exitCode = 1;
  main();
} else {
  setTimeout(() => {}, 1e6);
  parentPort.on('message', () => {}).postMessage('ready');
}
