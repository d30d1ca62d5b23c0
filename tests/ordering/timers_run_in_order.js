// Timers run by when they are due and then by when they were set. One that is cleared does not, even in the same round.
const cleared = [];
setTimeout(() => console.log('400 ms'), 400);
setTimeout(() => {
  console.log('1 ms, first');
  cleared.forEach(clearTimeout);
}, 1);
cleared.push(setTimeout(() => console.log('cleared'), 1), +setTimeout(() => console.log('cleared by number'), 1));
setTimeout((a, b) => console.log('1 ms, last', a, b), 0, 'x', 2);
let count = 0;
const interval = setInterval(() => {
  console.log('interval', ++count);
  if (count === 2) clearInterval(interval);
}, 50);
setTimeout(() => console.log('unreferenced'), 1e6).unref();
// expect: 1 ms, first
// expect: 1 ms, last x 2
// expect: interval 1
// expect: interval 2
// expect: 400 ms
// Skip-if: stress
