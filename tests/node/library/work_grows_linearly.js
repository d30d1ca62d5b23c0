// At this size each of these takes a moment, and would take from minutes to hours if every step went through all the others.
// Skip-if: stress qemu
'use strict';
const assert = require('node:assert');
const EventEmitter = require('node:events');
const { inspect } = require('node:util');

const COUNT = 50000;
const list = (make) => Array.from({ length: COUNT }, (_, i) => make(i));
const each = (action) => void list(action);

{
  const url = new URL('https://example.test/'), params = url.searchParams;
  each((i) => params.append('item', i));
  assert.ok(url.href.endsWith(`&item=${COUNT - 1}`));
  each((i) => params.set(`key${i}`, i));
  each((i) => assert.strictEqual(params.get(`key${i}`), `${i}`));
  each((i) => params.delete('item', i));
  for (const name of params.keys()) params.delete(name);
  assert.strictEqual(params.size, COUNT / 2);
}

performance.mark('boot');
each((i) => performance.measure('since boot', 'boot', performance.mark(`step${i}`).name));
each((i) => assert.strictEqual(performance.getEntriesByName(`step${i}`).length, 1));
each((i) => performance.clearMarks(`step${i}`));
assert.strictEqual(performance.getEntries().length, COUNT + 1);

{
  const target = new EventTarget(), emitter = new EventEmitter().setMaxListeners(0), controller = new AbortController();
  let calls = 0;
  const listeners = list(() => () => calls++);
  each((i) => target.addEventListener(`type${i}`, listeners[i], { once: true }));
  each((i) => target.dispatchEvent(new Event(`type${i}`)));
  each((i) => target.addEventListener('one', listeners[i], { signal: controller.signal }));
  controller.abort();
  target.dispatchEvent(new Event('one'));
  each((i) => emitter.once('one', listeners[i]));
  emitter.emit('one');
  each((i) => emitter.on('one', listeners[i]));
  each((i) => assert.strictEqual(emitter.off('one', listeners[i]).listenerCount('one'), COUNT - 1 - i));
  assert.strictEqual(calls, 2 * COUNT);
}

assert.throws(() => assert.deepStrictEqual(list((i) => i), list((i) => -1 - i)), /^ *- +-50000$/m);
assert.strictEqual(inspect(10n ** 300000n, { numericSeparator: true }), `1${'_000'.repeat(100000)}n`);

{
  const SIZE = 8 << 20, haystack = Buffer.alloc(SIZE, 'a'), needle = Buffer.from(`${'a'.repeat(1 << 20)}ba`);
  const search = (encoding) => [haystack.indexOf(needle, 0, encoding), haystack.lastIndexOf(needle, SIZE, encoding)];
  haystack.write('b', SIZE / 2 + 1);
  assert.deepStrictEqual(search(), [(3 << 20) + 1, (3 << 20) + 1]);
  assert.deepStrictEqual(search('utf16le'), [-1, -1]);
}
