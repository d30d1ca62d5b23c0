// A worker over its CPU budget or its cap ends with a code of its own. Unread messages and output count against it.
// Skip-if: stress
'use strict';
const assert = require('node:assert');
const { Worker, MessageChannel } = require('node:worker_threads');

const outcome = (source, options) =>
  new Promise((resolve) => {
    let code;
    new Worker(source, { eval: true, ...options })
      .on('error', (error) => (code = error.code))
      .on('exit', (status) => resolve([code, status]));
  });

process.exitCode = 1;
(async () => {
  const spin = 'for (;;) try { for (;;); } catch {} finally {}';
  assert.deepStrictEqual(await outcome(spin, { resourceLimits: { cpuMs: 20 } }), ['ERR_WORKER_OUT_OF_CPU', 1]);
  assert.deepStrictEqual(await outcome('setTimeout(() => {}, 600)', { resourceLimits: { cpuMs: 500 } }), [undefined, 0]);

  const resourceLimits = { maxOldGenerationSizeMb: 4 };
  for (const message of ['0', '"x".repeat(1000)', 'new SharedArrayBuffer(1e5)', 'new ArrayBuffer(1e5)']) {
    const { port1: unread, port2: port } = new MessageChannel();
    const flood = `for (;;) require('worker_threads').workerData.postMessage(${message})`;
    const result = await outcome(flood, { resourceLimits, workerData: port, transferList: [port] });
    assert.deepStrictEqual(result, ['ERR_WORKER_OUT_OF_MEMORY', 1], message);
    unread.close();
  }

  // Output counts while it waits in the parent's stream. Each write waits for an answer, so none is ever long in the mail.
  const writer = `const { parentPort } = require('worker_threads');
    parentPort.on('message', (n) => (process.stdout.write('x'.repeat(1e5)), n ? parentPort.postMessage(n) : parentPort.close()));`;
  for (const isRead of [true, false]) {
    let code;
    const child = new Worker(writer, { eval: true, stdout: true, resourceLimits }).on('error', (error) => (code = error.code));
    if (isRead) child.stdout.resume();
    child.on('message', (n) => child.postMessage(n - 1)).postMessage(200);
    await new Promise((resolve) => child.on('exit', resolve));
    assert.strictEqual(code, isRead ? undefined : 'ERR_WORKER_OUT_OF_MEMORY');
  }

  // What has been read no longer counts.
  const echo = `const { parentPort } = require('worker_threads');
    parentPort.on('message', (n) => n ? parentPort.postMessage([n, 'x'.repeat(1e5)]) : parentPort.close());`;
  const worker = new Worker(echo, { eval: true, resourceLimits });
  worker.on('message', ([n]) => worker.postMessage(n - 1)).postMessage(200);
  assert.strictEqual(await new Promise((resolve) => worker.on('exit', resolve)), 0);
  assert.throws(() => new Worker('', { eval: true, resourceLimits: { cpuMs: '5' } }), { code: 'ERR_INVALID_ARG_TYPE' });
  process.exitCode = 0;
})();
