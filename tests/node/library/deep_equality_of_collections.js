// The members of Sets and Maps are paired off without comparing each with each, and with the same verdict.
'use strict';
const assert = require('node:assert');
const { isDeepStrictEqual } = require('node:util');

const COUNT = process.env.MAYFLY_TEST_MODE === 'stress' ? 14 : 120;
let reads = 0;
const counting = (i) => ({ get i() { return reads++, i; } });
const list = (make) => Array.from({ length: COUNT }, (_, i) => make(i));

for (const [check, Collection, make] of [
  [assert.deepStrictEqual, Set, counting],
  [assert.deepStrictEqual, Set, (i) => ({ a: [{ b: new Set([counting(i)]) }] })],
  [assert.deepStrictEqual, Map, (i) => [{}, counting(i)]],
  [assert.deepEqual, Map, (i) => [counting(i), 0]],
  [assert.partialDeepStrictEqual, Set, (i) => ({ same: 1, a: counting(i) })],
]) {
  reads = 0;
  check(new Collection(list(make)), new Collection(list(make).reverse()));
  assert.ok(reads < 20 * COUNT, `${reads} reads for ${make}`);
}

function cyclic(i) {
  const o = { i };
  return Object.assign(o, { self: o });
}
for (const make of [
  cyclic,
  (i) => new Date(i),
  (i) => new RegExp(`a{${i}}`),
  (i) => Object(i),
  (i) => new Float64Array([NaN, i]),
  (i) => new DataView(new Uint8Array([1, i]).buffer, 1),
  (i) => new Error(`${i}`),
  (i) => new Map([[i % 7, i]]),
  (i) => ({ [Symbol.for('hidden')]: i % 3, n: i >> 2 }),
]) {
  const reversed = () => new Set(list(make).reverse());
  assert.ok(isDeepStrictEqual(new Set(list(make)), reversed()), `${make}`);
  assert.ok(!isDeepStrictEqual(new Set(list((i) => make(i || 1))), reversed()), `${make}`);
  assert.partialDeepStrictEqual(new Set([...list(make), {}]), reversed());
}

assert.deepEqual(new Set(list((i) => [i, null, true])), new Set(list((i) => [`${i}`, undefined, 1n]).reverse()));
assert.deepStrictEqual(new Set(list((i) => ({ a: i, b: 0 }))), new Set(list((i) => ({ b: 0, a: i })).reverse()));
assert.partialDeepStrictEqual(new Set(list((i) => ({ all: [-1, i], more: i }))), new Set(list((i) => ({ all: [i] })).reverse()));
