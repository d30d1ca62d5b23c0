// However an array's elements move between a vector, its front room and the shape, they stay what a Map says they are.
// Skip-if: stress
let seed = 1;
const random = (n) => (seed = (seed * 48271) % 2147483647) % n;

function check(array, model, length) {
  const keys = [...model.keys()].sort((a, b) => a - b);
  if (array.length !== length || `${Object.keys(array)}` !== `${keys}`) throw new Error(`keys, at seed ${seed}`);
  if (keys.some((key) => array[key] !== model.get(key))) throw new Error(`values, at seed ${seed}`);
}

for (let round = 0; round < 30; round++) {
  let length = round < 2 ? 1100000 : (round % 2) * 3000, model = new Map();
  const array = Array(length);
  const store = (index) => {
    model.set(index, (array[index] = { index }));
    length = Math.max(length, index + 1);
  };
  const splice = (start, removed, inserted) => {
    removed = Math.min(removed, length - start);
    const values = Array.from({ length: inserted }, () => ({}));
    if (start === 0 && removed === 0) array.unshift(...values);
    else array.splice(start, removed, ...values);
    const rest = [...model].filter(([key]) => key < start || key >= start + removed);
    model = new Map(rest.map(([key, value]) => [key < start ? key : key - removed + inserted, value]));
    values.forEach((value, i) => model.set(start + i, value));
    length += inserted - removed;
  };
  const edits = [
    () => { for (let i = random(2000), start = random(length + 1); i >= 0; i--) store(start + i); },
    () => { for (let i = 0, gap = 1 + random(200); i < 50; i++) store(length + gap); },
    () => { for (const key of model.keys()) if (random(30) && delete array[key]) model.delete(key); },
    () => { for (let i = Math.min(random(3000), length); i > 0; i--) { array.pop(); model.delete(--length); } },
    () => {
      array.length = length = random(length * 2 + 1);
      for (const key of model.keys()) if (key >= length) model.delete(key);
    },
    () => splice(0, 0, random(100)),
    () => splice(random(Math.min(length, 20) + 1), random(500), random(50)),
    () => splice(random(length + 1), random(50), random(500)),
  ];
  for (let step = 0; step < 20; step++) {
    edits[random(edits.length)]();
    check(array, model, length);
  }
}
print(Array(2e6).fill(1, 1).indexOf(1), Array.from({ length: 2e6 }).slice(1).length); // expect: 1 1999999
