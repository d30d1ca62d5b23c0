// Structured cloning keeps every kind of value and the shape of the graph, and refuses the rest without harm.
// Skip-if: stress
'use strict';
const assert = require('node:assert');
const { markAsUncloneable, markAsUntransferable } = require('node:worker_threads');

const sparse = Object.assign([], { 3: 'x', 4000000000: 'y', named: 1 });
const buffer = new ArrayBuffer(16, { maxByteLength: 32 });
const values = [
  ...[undefined, null, true, -0, NaN, 2 ** 53, -(10n ** 40n), '', 'é', 'x\ud800π', 'a'.repeat(1e6)],
  ...[new Date(5), /a(?<b>.)/giu, Object(1), Object('s'), Object(2n), sparse, Object.assign([1, 2], { x: 3 }), Array(3)],
  ...[{ 1: 1, b: { c: [] }, 4294967295: 2 }, JSON.parse('{"__proto__":1}'), new Map([[{}, new Set([1])]])],
  ...[buffer, new Float64Array([1.5]), new DataView(buffer, 2, 4), Array.from({ length: 100 }, (_, i) => ({ i }))],
];
for (const value of values) assert.deepStrictEqual(structuredClone(value), value);

const parts = Array.from({ length: 20 }, () => ({}));
const graph = structuredClone({ parts, again: [...parts], buffer, view: new Uint8Array(buffer) });
assert.ok(graph.parts.every((part, i) => part === graph.again[i]));
graph.buffer.resize(32);
assert.strictEqual(graph.view.length, 32);

const changing = {
  get a() {
    delete this.b;
    return 1;
  },
  b: 2,
};
assert.deepStrictEqual(structuredClone(changing), { a: 1 });

const marked = {};
markAsUncloneable(marked);
const kept = new ArrayBuffer(4);
for (const value of [() => {}, Symbol('s'), new Proxy({}, {}), new WeakMap(), Promise.resolve(), marked]) {
  assert.throws(() => structuredClone([value], { transfer: [kept] }), { name: 'DataCloneError' });
}
assert.strictEqual(structuredClone(kept, { transfer: [kept] }).byteLength, 4);
assert.ok(kept.detached);
markAsUntransferable(buffer);
assert.throws(() => structuredClone(0, { transfer: [buffer] }), { name: 'DataCloneError' });

let deep = [];
for (let i = 0; i < 100000; i++) deep = [deep];
assert.throws(() => structuredClone(deep), RangeError);

// Each port is in a message that waits on the one before, and dropping the first must not recurse through them all.
let chain = new MessageChannel().port1;
for (let i = 0; i < 30000; i++) {
  const { port1, port2 } = new MessageChannel();
  port1.postMessage(chain, [chain]);
  chain = port2;
}
chain.close();
