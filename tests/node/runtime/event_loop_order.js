// Ticks, microtasks, timers and immediates run in Node's order, and cancelled or unreferenced ones hold nothing up.
'use strict';
const assert = require('node:assert');
const timers = require('node:timers/promises');

const order = [];
const note = (name) => () => order.push(name);
process.exitCode = 1;
setTimeout(async () => {
  order.push('timer');
  setTimeout(note('inner timer'), 1);
  setImmediate(() => {
    order.push('immediate 1');
    process.nextTick(note('tick between'));
  });
  clearImmediate(setImmediate(note('never')));
  setImmediate(note('immediate 2'));
  await timers.setTimeout(20);
  const expected = ['tick', 'microtask', 'tick from microtask', 'timer', 'immediate 1', 'tick between', 'immediate 2'];
  assert.deepStrictEqual(order, [...expected, 'inner timer']);

  const fired = [];
  const all = Array.from({ length: 40 }, (_, i) => setTimeout(() => fired.push(i), 1));
  all.forEach((timer, i) => i % 3 === 0 && clearTimeout(i % 2 ? +timer : timer));
  await timers.setTimeout(2);
  assert.deepStrictEqual(fired, [...all.keys()].filter((i) => i % 3 !== 0));

  let count = 0;
  for await (const value of timers.setInterval(1, 'v')) if (value === 'v' && ++count === 3) break;
  const controller = new AbortController();
  const aborted = timers.setTimeout(1e6, 0, controller);
  controller.abort();
  await assert.rejects(aborted, { name: 'AbortError' });
  assert.throws(() => setTimeout('text'), { code: 'ERR_INVALID_ARG_TYPE' });
  process.exitCode = 0;
}, 1);
setInterval(note('never'), 1e6).unref();
queueMicrotask(() => {
  order.push('microtask');
  process.nextTick(note('tick from microtask'));
});
process.nextTick((name) => order.push(name), 'tick');
