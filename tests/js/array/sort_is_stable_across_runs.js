let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const shapes = [() => random(20), (i) => i % 37, (i) => -i, (i) => (i % 200 < 100 ? i % 200 : 200 - (i % 200))];
for (const keyAt of shapes) {
  const sorted = Array.from({ length: 1000 }, (_, i) => ({ key: keyAt(i), i })).sort((a, b) => a.key - b.key);
  if (!sorted.every((item, i) => i === 0 || (sorted[i - 1].key - item.key || sorted[i - 1].i - item.i) < 0)) print("unsorted");
}
const shuffled = Array.from({ length: 1000 }, (_, i) => i).sort(() => random(3) - 1);
print(shuffled.sort((a, b) => a - b).every((item, i) => item === i)); // expect: true
print([10, undefined, , 9, "a"].sort().join("|")); // expect: 10|9|a||
