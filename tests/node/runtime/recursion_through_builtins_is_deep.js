// A function can recurse through a built-in at least as deeply as it can in Node 26, whose depths these are.
// A Worker has half the stack, which is enough for the first few, and for most of the depth of the rest.
// Skip-if: stress asan tsan
'use strict';
const assert = require('node:assert');
const { Worker, isMainThread } = require('node:worker_threads');

const ways = [
  [3900, (again) => [1].forEach(again)],
  [3300, (again) => [1].map(again)],
  [2800, (again) => [1].flatMap(again)],
  [3600, (again) => [1].reduce(again, 0)],
  [3600, (again) => Array.from([1], again)],
  [2400, (again) => [1, 2].sort(again)],
  [2700, (again) => new Uint8Array(2).sort(again)],
  [4300, (again) => new Map([[1, 1]]).forEach(again)],
  [3900, (again) => 'a'.replace('a', again)],
  [2100, (again) => 'a'.replace(/a/g, again)],
  [2000, (again) => JSON.stringify({ toJSON: again })],
  [2000, (again) => JSON.parse('1', again)],
  [4600, (again) => [{ toString: again }].join()],
  [4300, (again) => +{ valueOf: again }],
  [6300, (again) => 1 instanceof { [Symbol.hasInstance]: again }],
  [3100, (again) => Object.defineProperty({}, 0, { get: again })[0]],
  [3000, (again) => new Proxy({}, { get: again }).x],
  [4600, (again) => new Proxy(Object, { apply: again })()],
  [9000, (again) => Reflect.apply(again, null, [])],
  [5700, (again) => Reflect.construct(again, [])],
  [3100, (again) => [...(function* () { yield again(); })()]],
  [4200, (again) => [1].values().map(again).next()],
  [3500, (again) => Object.groupBy([1], again)],
  [2900, (again) => new Promise(again)],
];
for (const [index, [inNode, way]] of ways.entries()) {
  const depth = isMainThread || index < 5 ? inNode : inNode * 0.6;
  let reached = 0;
  (function again() {
    if (++reached < depth) way(again);
    return 0;
  })();
  assert.strictEqual(reached, depth, `${way}`);
}
if (isMainThread) new Worker(__filename);
