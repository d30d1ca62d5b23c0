// A long-lived signal, or the timer of one, keeps only what an abort could still reach.
// Flags: --expose-gc
'use strict';
const assert = require('node:assert');
const { getEventListeners } = require('node:events');
const { setTimeout: sleep } = require('node:timers/promises');

const { signal: lasting } = new AbortController(), listener = () => {};
const leftovers = {
  'a follower whose listener was removed'() {
    const signal = AbortSignal.any([lasting]);
    signal.addEventListener('abort', listener);
    signal.removeEventListener('abort', listener);
    return signal;
  },
  'a target whose listener was removed'() {
    const target = new EventTarget();
    target.addEventListener('a', listener, { signal: lasting });
    target.addEventListener('b', listener, { signal: lasting, once: true });
    target.removeEventListener('a', listener);
    target.dispatchEvent(new Event('b'));
    return target;
  },
  'a timeout that nobody listens to': () => AbortSignal.timeout(1e9),
};

process.exitCode = 1;
(async () => {
  for (const [name, make] of Object.entries(leftovers)) {
    const references = Array.from({ length: 20 }, () => new WeakRef(make()));
    await sleep(0);
    gc();
    assert.ok(references.filter((reference) => reference.deref()).length < 10, name);
  }
  assert.strictEqual(getEventListeners(lasting, 'abort').length, 0);

  let aborts = 0;
  AbortSignal.timeout(20).onabort = () => aborts++;
  AbortSignal.any([lasting, AbortSignal.timeout(20)]).addEventListener('abort', () => aborts++);
  await sleep(0);
  gc();
  await sleep(30);
  assert.strictEqual(aborts, 2);

  let joined = lasting;
  for (let i = 0; i < 100; i++) joined = AbortSignal.any([joined, joined]);
  process.exitCode = 0;
})();
