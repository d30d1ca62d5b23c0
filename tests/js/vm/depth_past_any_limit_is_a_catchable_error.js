// Skip-if: stress
const DEPTH = 200000;
const nest = (seed, wrap) => Array.from({ length: DEPTH }).reduce(wrap, seed);
function attempt(action) {
  try {
    action();
    return 'fine';
  } catch (error) {
    return error.name;
  }
}

for (const [open, middle, close] of [['(', '1', ')'], ['[', '', ']'], ['{', '', '}'], ['f(', '', ')'], ['() => ', '1', ''], ['`${', '1', '}`'], ['if (1) ', ';', ''], ['a =', '1', ''], ['new', 'a', ''], ['(a =', '1', ') => 1'], ['try {', '', '} finally {}'], ['function f() {', '', '}']]) {
  if (attempt(() => Function(`${open} `.repeat(DEPTH) + middle + close.repeat(DEPTH))) !== 'RangeError') print(open);
}
print(attempt(() => Function(`return 1${' + 1'.repeat(DEPTH)}`)())); // expect: fine
print(attempt(() => JSON.parse('['.repeat(DEPTH) + ']'.repeat(DEPTH)))); // expect: RangeError
const arrays = nest([], (inner) => [inner]);
print(attempt(() => JSON.stringify(arrays)), attempt(() => String(arrays)), attempt(() => arrays.flat(Infinity))); // expect: RangeError RangeError RangeError
print(attempt(() => RegExp('(?:'.repeat(DEPTH) + ')'.repeat(DEPTH)))); // expect: SyntaxError
const proxies = nest(function () {}, (inner) => new Proxy(inner, {}));
print(attempt(() => proxies.x), attempt(proxies), attempt(() => Object.keys(proxies)), Array.isArray(proxies)); // expect: RangeError RangeError RangeError false
const ring = {};
Object.setPrototypeOf(ring, new Proxy(ring, {}));
print(attempt(() => ring.x), attempt(() => 'x' in ring), attempt(() => (ring.x = 1))); // expect: RangeError RangeError RangeError
const bound = nest(function () {}, (inner) => Object.defineProperty(inner.bind(), 'name', { value: '' }));
print(attempt(bound), attempt(() => ({}) instanceof bound)); // expect: fine RangeError
print(nest('a string that is long enough to be a rope', (inner, _, i) => (i % 2 ? `${inner}x` : `y${inner}`)).indexOf('a')); // expect: 100000
print(nest({ found: true }, (inner) => Object.create(inner)).found); // expect: true
print(attempt(() => nest([].values(), (inner) => inner.map(Number)).next())); // expect: RangeError
const delegate = function* (inner) {
  yield* inner;
};
print(attempt(() => nest([], delegate).next())); // expect: RangeError
const applying = [Function.prototype.apply];
applying.push(applying);
print(attempt(() => Function.prototype.apply.apply(...applying))); // expect: RangeError
print(attempt(() => attempt.call.call(...Array(20000).fill(attempt.call), Object))); // expect: RangeError
print(attempt(() => Math.max(...Array(DEPTH * 10).keys())), attempt(() => 'x'.repeat(2 ** 29)), attempt(() => 1n << 2000000n)); // expect: RangeError RangeError RangeError
