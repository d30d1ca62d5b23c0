// Children have flooded their parent and ended. Its timers go on while it reads, and no message is lost or late.
// Skip-if: stress tsan
'use strict';
const assert = require('node:assert');
const { Worker } = require('node:worker_threads');

const CHILDREN = 5;
const MESSAGES = 20000;
const finished = new Int32Array(new SharedArrayBuffer(4));
const source = `const { parentPort, workerData } = require('node:worker_threads');
  for (let i = 0; i < ${MESSAGES}; i++) parentPort.postMessage(i);
  Atomics.add(workerData, 0, 1);`;

let sinceTick = 0;
let mostSinceTick = 0;
let exited = 0;
const timer = setInterval(() => (sinceTick = 0), 1);
for (let i = 0; i < CHILDREN; i++) {
  let next = 0;
  const child = new Worker(source, { eval: true, workerData: finished });
  child.on('message', (number) => {
    assert.strictEqual(number, next++);
    mostSinceTick = Math.max(mostSinceTick, ++sinceTick);
    // Each 500 take as long as the timer's period.
    if (next % 500 === 0) Atomics.wait(finished, 0, CHILDREN, 1);
  });
  child.on('exit', () => {
    assert.strictEqual(next, MESSAGES);
    if (++exited === CHILDREN) clearInterval(timer);
  });
}
while (Atomics.load(finished, 0) < CHILDREN) Atomics.wait(finished, 0, finished[0], 5);
process.on('exit', () => assert.ok(exited === CHILDREN && mostSinceTick <= 3000, `${mostSinceTick} between two ticks`));
