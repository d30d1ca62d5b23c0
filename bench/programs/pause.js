// Keeps a large heap of rings alive, replaces them at random, and reports the longest gap between two small steps.
// On Mayfly a node takes 64 bytes, so the live heap is 256 MB.
const RINGS = 40000;
const NODES = 100;
const now = typeof performance === 'object' ? () => performance.now() : () => Date.now();

function ring(id) {
  const first = { next: null, previous: null, id, weight: 0.5 };
  let last = first;
  for (let i = 1; i < NODES; i++) last = last.next = { next: first, previous: last, id, weight: i };
  first.previous = last;
  return first;
}

const rings = Array.from({ length: RINGS }, (_, id) => ring(id));
let seed = 1;
let longest = 0;
const start = now();
for (let step = 0, last = start; step < 4 * RINGS; step++) {
  seed = (seed * 48271) % 2147483647;
  rings[seed % RINGS] = ring(step);
  const time = now();
  longest = Math.max(longest, time - last);
  last = time;
}
print(`pause_ms ${longest}\ntotal_ms ${now() - start}`);
