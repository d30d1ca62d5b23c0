// Flags: --expose-gc
// Ending a worker whose registry still has live and cyclic entries is clean and runs no callback.
'use strict';
const assert = require('node:assert');
const { Worker, isMainThread, workerData, parentPort } = require('node:worker_threads');
if (isMainThread) {
  process.exitCode = 1;
  const calls = new Int32Array(new SharedArrayBuffer(4));
  const run = (kill) => new Promise((done, fail) => {
    const w = new Worker(__filename, { workerData: { calls, kill } });
    w.on('message', () => w.terminate()).on('error', fail).on('exit', done);
  });
  (async () => {
    assert.strictEqual(await run(false), 0);
    await run(true);
    gc();
    assert.strictEqual(calls[0], 0);
    process.exitCode = 0; console.log('ok');
  })();
} else {
  const registry = new FinalizationRegistry(() => Atomics.add(workerData.calls, 0, 1));
  globalThis.live = Array.from({ length: 100 }, () => ({ registry }));
  for (const item of globalThis.live) registry.register(item, { registry }, item);
  if (workerData.kill) { setInterval(() => globalThis.live.length, 1000); parentPort.postMessage('ready'); }
}
