// EventEmitter and EventTarget.
'use strict';
const assert = require('node:assert');
const EventEmitter = require('node:events');

const calls = [];
const note = (name) => () => calls.push(name);
const emitter = new EventEmitter();
const removed = note('removed');
emitter.on('x', () => emitter.off('x', removed)).on('x', removed).once('x', note('once'));
emitter.prependListener('x', note('first'));
assert.deepStrictEqual([emitter.emit('x'), emitter.emit('x'), emitter.emit('y')], [true, true, false]);
assert.deepStrictEqual(calls.splice(0), ['first', 'removed', 'once', 'first']);
assert.deepStrictEqual(emitter.removeAllListeners().eventNames(), []);
assert.throws(() => emitter.emit('error', 5), { code: 'ERR_UNHANDLED_ERROR' });

const target = new EventTarget();
const controller = new AbortController();
target.addEventListener('x', () => target.removeEventListener('x', removed));
target.addEventListener('x', removed);
target.addEventListener('x', note('once'), { once: true });
target.addEventListener('x', { handleEvent: (event) => event.preventDefault() }, { signal: controller.signal });
assert.strictEqual(target.dispatchEvent(new Event('x', { cancelable: true })), false);
controller.abort();
assert.strictEqual(target.dispatchEvent(new Event('x', { cancelable: true })), true);
assert.deepStrictEqual(calls, ['once']);
assert.throws(() => EventTarget.prototype.dispatchEvent.call({}, new Event('x')), { code: 'ERR_INVALID_THIS' });

process.exitCode = 1;
(async () => {
  setImmediate(() => [1, 2, 3].forEach((n) => emitter.emit('n', n)));
  const seen = [];
  for await (const [n] of EventEmitter.on(emitter, 'n')) if (seen.push(n) === 3) break;
  assert.deepStrictEqual([seen, emitter.eventNames()], [[1, 2, 3], []]);
  setImmediate(() => emitter.emit('error', new Error('failed')));
  await assert.rejects(EventEmitter.once(emitter, 'n'), /failed/);
  process.exitCode = 0;
})();
