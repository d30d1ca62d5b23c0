// The model never compacts, so a plain index is its iterator.
let seed = 1;
const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
const keyOf = (n) => [n, n + 0.5, "k" + n, BigInt(n)][n % 4];
const map = new Map(), order = [], positions = {}, cursors = [];
let steps = 0;
for (let i = 0; i < 20000; i++) {
  const n = random(300), action = random(100), grows = i % 5000 < 2000;
  if (action < (grows ? 60 : 3)) {
    map.set(keyOf(n), n);
    positions[n] ??= order.push(n) - 1;
  } else if (action < 80) {
    if (map.delete(keyOf(n)) !== n in positions) throw new Error("delete");
    if (n in positions) order[positions[n]] = null;
    delete positions[n];
  } else if (random(1000) === 0) {
    map.clear();
    order.fill(null);
    for (const key in positions) delete positions[key];
  } else {
    const slot = random(8), cursor = (cursors[slot] ??= { iterator: map.values(), index: 0 });
    while (order[cursor.index] === null) cursor.index++;
    const { value, done } = cursor.iterator.next();
    if (value !== order[cursor.index++]) throw new Error("step " + i);
    if (done) cursors[slot] = undefined;
    steps++;
  }
}
print(steps > 1000, `${[...map.values()]}` === `${order.filter((n) => n !== null)}`); // expect: true true
print(new Set([0, -0, NaN, 0 / 0, 1, 0.5 * 2, "1", 1n, 2n ** 70n, 2n ** 70n]).size); // expect: 6
