// At these sizes, moving every element at each step would take minutes.
// Skip-if: stress
const COUNT = 1e6;
const list = [];
for (let i = 0; i < COUNT; i++) list.unshift(i);
print(list[0], list.at(-1)); // expect: 999999 0
for (let i = 0; i < COUNT / 4; i++) list.splice(1, 0, i, i);
for (let i = 0; i < COUNT / 4; i++) list.splice(1, 2);
print(list.length, list[0], list[1]); // expect: 1000000 999999 999998
for (let i = 0; i < COUNT / 2; i++) list.push(list.unshift(i));
for (let i = 0; i < COUNT / 2; i++) list.unshift(list.pop());
print(list.length, list.at(-1)); // expect: 2000000 0

const sparse = [];
for (let i = 0; i < 200000; i++) sparse[i * 1000] = i;
for (let i = 0; i < 200000; i++) sparse.pop();
print(sparse.length); // expect: 199799001

const queue = Array(COUNT / 2).fill(1);
for (let i = 0; i < queue.length; i++) if (i % 100 !== 0) delete queue[i];
let total = 0;
while (queue.length > 0) total += queue.shift() ?? 0;
print(total); // expect: 5000
