// The rows of "Sizes" in docs/limits.md: each is reached, and one step further is an error.
// Skip-if: stress
function attempt(action) {
  try {
    return action();
  } catch (error) {
    return error.name;
  }
}
const edge = (limit, action) => print(attempt(() => action(limit)), attempt(() => action(limit + 1)));
const names = (count) => Array.from({ length: count }, (_, i) => `v${i}`).join();

// Ropes reach the limit without the memory.
const MAX_STRING = 2 ** 29 - 24;
function rope(length) {
  const half = length > 1 ? rope(length >> 1) : '';
  return half + half + (length & 1 ? 'x' : '');
}
edge(MAX_STRING, (n) => rope(n).length); // expect: 536870888 RangeError
const longest = rope(MAX_STRING);
const lengtheners = [() => `${longest}x`, () => longest.concat('x'), () => 'x'.padEnd(MAX_STRING + 1), () => 'xx'.repeat(2 ** 28)];
print(lengtheners.map(attempt)); // expect: RangeError,RangeError,RangeError,RangeError

edge(2 ** 32 - 1, (n) => Array(n).length); // expect: 4294967295 RangeError
print(attempt(() => Array(2 ** 32 - 1).push(0))); // expect: RangeError
print(['toReversed', 'toSorted', 'toSpliced'].map((name) => attempt(() => Array(2 ** 28 + 1)[name]()))); // expect: RangeError,RangeError,RangeError

edge(2 ** 20, (n) => (1n << BigInt(n - 1)).toString(2).length); // expect: 1048576 RangeError
const widest = BigInt.asUintN(2 ** 20, -1n);
const wideners = [() => widest + 1n, () => widest * 2n, () => 3n ** 1000000n, () => BigInt.asUintN(2 ** 20 + 1, -1n), () => BigInt('9'.repeat(4e5))];
print(wideners.map(attempt)); // expect: RangeError,RangeError,RangeError,RangeError,RangeError

print([ArrayBuffer, SharedArrayBuffer, Float64Array].map((Type) => attempt(() => new Type(2 ** 52)))); // expect: RangeError,RangeError,RangeError

const recurse = (n) => (n === 0 ? 0 : 1 + recurse(n - 1));
print(recurse(8000), attempt(() => recurse(1e6))); // expect: 8000 RangeError
print(Math.max(...Array(240000).keys()), attempt(() => Math.max(...Array(280000).keys()))); // expect: 239999 RangeError

Error.stackTraceLimit = Infinity;
const stackAt = (n) => (n === 0 ? new Error().stack : stackAt(n - 1));
print(stackAt(2000).split('\n').length - 1); // expect: 1000

edge(4096, (n) => Date.parse('Jan 2 1970 UTC'.padEnd(n))); // expect: 86400000 NaN

print([65000, 65535].map((n) => attempt(() => Function(names(n), '').length))); // expect: 65000,SyntaxError
edge(65535, (n) => Function('f', `return f(${'0,'.repeat(n)})`)((...all) => all.length)); // expect: 65535 SyntaxError
const tooMany = [
  (n) => `var ${names(n)}; ${names(n)};`,
  (n) => `var ${names(n)}; () => (${names(n)});`,
  (n) => '{ let a; }'.repeat(n),
];
for (const body of tooMany) print([65000, 65536].map((n) => attempt(() => Function(`${body(n)} return 'fine';`)())));
// expect: fine,RangeError
// expect: fine,RangeError
// expect: fine,RangeError

edge(32767, (n) => RegExp('()'.repeat(n)).exec('').length - 1); // expect: 32767 SyntaxError
print([1e6, 1e7].map((n) => attempt(() => /^(.)*$/.test('x'.repeat(n))))); // expect: true,RangeError
