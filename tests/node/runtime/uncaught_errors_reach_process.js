// Listeners on `process` get uncaught exceptions and unhandled rejections, and the loop goes on.
'use strict';
const assert = require('node:assert');

const seen = [];
process.on('uncaughtException', (error, origin) => seen.push(`${origin} ${error}`));
process.on('unhandledRejection', (reason) => seen.push(`unhandled ${reason}`));
process.on('rejectionHandled', () => seen.push('handled'));
assert.ok(process instanceof require('node:events'));
Promise.reject('caught').catch(() => {});
const late = Promise.reject('late');
const fail = (reason) => () => {
  throw reason;
};
process.nextTick(fail('tick'));
queueMicrotask(fail('microtask'));
setTimeout(fail('timer'), 1);
setTimeout(() => late.catch(() => {}), 2);
process.on('exit', () => {
  const expected = 'uncaughtException tick,uncaughtException microtask,unhandled late,uncaughtException timer,handled';
  if (seen.join() === expected) return;
  console.error(seen);
  process.exitCode = 1;
});
