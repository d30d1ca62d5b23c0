// Skip-if: stress
const cells = new Int32Array(new SharedArrayBuffer(4 * 10001)), woken = [];
for (let i = 0; i < 20000; i++) Atomics.waitAsync(cells, 0, 0).value.then(() => woken.push(i));
for (let i = 1; i < cells.length; i++) Atomics.waitAsync(cells, i, 0); // cancelled when the worker ends
print(Atomics.notify(cells, 0, 3), Atomics.notify(cells, 0), Atomics.notify(cells, 0)); // expect: 3 19997 0
print(Atomics.notify(cells, 5000)); // expect: 1
Atomics.waitAsync(cells, 0, 0, 1).value.then((outcome) => {
  print(outcome, woken.length, woken.every((value, i) => value === i)); // expect: timed-out 20000 true
  Atomics.notify(cells, 1); // its mail is never delivered
  quit(0);
});
