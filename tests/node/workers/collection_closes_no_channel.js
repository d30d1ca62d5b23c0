// A port that nothing refers to is collected, but its other end hears of that only when the worker that had it ends.
// Flags: --expose-gc
'use strict';
const assert = require('node:assert');
const { once } = require('node:events');
const { setTimeout: sleep } = require('node:timers/promises');
const { Worker } = require('node:worker_threads');
const { outcome } = require('./fixtures/outcome');

async function collect() {
  for (let i = 0; i < 3; i++) await sleep(2).then(gc);
}

process.exitCode = 1;
(async () => {
  let closedCount = 0;
  const ports = Array.from({ length: 20 }, () => new MessageChannel().port1.on('close', () => closedCount++));
  await collect();
  for (const port of ports) port.postMessage('for nobody');
  await collect();
  assert.strictEqual(closedCount, 0);
  for (const port of ports) port.close();

  const child = new Worker(
    `const { parentPort } = require('node:worker_threads');
    parentPort.on('message', () => { gc(); parentPort.postMessage(0) });`,
    { eval: true },
  );
  const { port1, port2 } = new MessageChannel();
  let isClosed = false;
  const closing = once(port1, 'close').then(() => (isClosed = true));
  for (const transfers of [[port2], [], []]) {
    child.postMessage(0, transfers);
    await once(child, 'message');
  }
  assert.strictEqual(isClosed, false);
  port1.on('message', () => {});
  child.terminate();
  await closing;

  // Nothing is kept for a channel with both ends gone.
  if (!process.env.MAYFLY_GC_STRESS) {
    const churn = 'for (let i = 0; i < 30000; i++) new MessageChannel().port1.postMessage(i)';
    assert.strictEqual((await outcome(churn, { maxOldGenerationSizeMb: 4 })).code, 'ok');
  }
  process.exitCode = 0;
})();
