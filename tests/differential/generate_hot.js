// Generates programs whose functions run often enough to be compiled, while the types, shapes, prototypes and buffers
// that they have been seeing change under them. Each logs a checksum of every value, and a few of the values.
'use strict';
const { seededChoices } = require('./random');

const PRELUDE = `
const trace = [];
let sum = 0, calls = 0;
function show(v, depth = 1) {
  if (typeof v === 'function') return 'function';
  if (typeof v === 'string') return JSON.stringify(v.slice(0, 40));
  if (typeof v !== 'object' || v === null) return Object.is(v, -0) ? '-0' : typeof v + String(v).slice(0, 40);
  if (v instanceof Error) return v.name;
  if (depth === 0) return 'object';
  const part = (key) => { const d = Reflect.getOwnPropertyDescriptor(v, key); return key + ':' + (d.get ? 'getter' : show(d.value, 0)); };
  return '{' + Object.keys(v).slice(0, 5).map(part) + '}';
}
function log(v) {
  if (typeof v === 'number' && (v | 0) === v && 1 / v !== -Infinity) sum = (Math.imul(sum, 31) + v) | 0;
  else for (let text = show(v), i = 0; i < text.length; i++) sum = (Math.imul(sum, 31) + text.charCodeAt(i)) | 0;
  return v;
}
const small = (v) => (typeof v === 'string' && v.length > 60 ? v.slice(0, 9) : typeof v === 'bigint' ? BigInt.asIntN(70, v) : v);
Function.prototype.toString = () => 'function';
Error.prototype.toString = function () { return this.name; };
Array.prototype.toString = function () { return 'array' + this.length; };

class Base {
  #hidden = 1;
  constructor(x, y) { this.x = x; this.y = y; }
  get size() { return this.x; }
  set size(v) { this.y = v; }
  sum(k) { return this.x + this.y + k; }
  #twice(k) { return k + k; }
  bump(k) { return this.#twice(this.#hidden = small(k)); }
  *[Symbol.iterator]() { yield this.x; yield this.y; }
}
class Derived extends Base {
  z = 3;
  constructor(...parts) { super(...parts); }
  sum(k) { return super.sum(k) + this.z + super.size + super.x; }
}
function Old() { this.set.apply(this, arguments); }
Old.prototype.set = function (x, y) { this.x = x; this.y = y; };
Old.prototype.sum = function () { return arguments.length > 1 ? arguments[1] : this.x; };
const counter = (n) => ({ [Symbol.iterator]() { return { i: 0, next() { return { value: this.i, done: this.i++ >= n }; }, return() { log('closed'); return {}; } }; } });

var buffer = new ArrayBuffer(64, { maxByteLength: 128 });
var ints = new Int32Array(buffer, 0, 8), tracking = new Uint8Array(buffer), floats = new Float64Array(8), bytes = new Uint8ClampedArray(8), words = new Uint32Array(8);
var list = [1, 2, 3, 4, 5, 6, 7, 8], reals = [0.5, 1.5, 2.5, 3.5], text = 'abcdefgh', map = new Map([[1, 2]]), set = new Set([1]);
var point = new Base(1, 2), other = { x: 3, y: 4, sum(k) { return k; } }, things = [point, new Derived(5, 6), other, new Old(7, 8)];
var step = 1, helper = (a, b) => a + b;
let outer = 2;
`;

const NUMBERS = ['0', '1', '2', '3', '5', '7', '31', '255', '1000', '(-1)', '(-0)', '0.5', '65536', '1073741824', '2147483647', '(-2147483648)', '4294967295'];
const ODD = ['0.25', '(-0)', 'NaN', '1e21', '2147483647', '(-2147483648)', '(-3)', "'4'", "'\\u0416x'", 'null', 'undefined', 'true', '3n', '[2]', '({ x: 1 })',
  '({ valueOf() { if (calls++ % 7 === 0) meddle(); return 2; } })'];
const BINARY = ['+', '+', '-', '-', '*', '/', '%', '&', '|', '^', '<<', '>>', '>>>', '<', '<=', '>', '>=', '==', '!=', '===', '!==', '&&', '||', '??'];
const MATH = ['abs', 'ceil', 'clz32', 'floor', 'fround', 'round', 'sqrt', 'trunc'];
const VIEWS = ['ints', 'tracking', 'floats', 'bytes', 'words'];
const VISITS = ['every', 'filter', 'find', 'findIndex', 'forEach', 'map', 'some'];

/** Each undoes something that compiled code may have assumed. */
const changes = (odd) => [
  `step = ${odd}`, `outer = ${odd}`, `list[2] = ${odd}`, `reals[1] = ${odd}`, `point.x = ${odd}`, `other.y = ${odd}`, `things[1] = ${odd}`, `point = ${odd}`,
  'list.length = 3', 'delete list[1]', 'list[40] = 1', 'Object.freeze(list)', 'Object.preventExtensions(list)', 'list = Int16Array.from(list, Number)',
  "Object.defineProperty(list, 3, { get() { return ++calls; }, configurable: true })", 'Array.prototype[1] = 9', 'Object.prototype[9] = 8', 'Object.setPrototypeOf(list, reals)',
  'list = new Proxy(list, {})', 'delete point.x', 'point.extra = 1', 'Object.freeze(point)', 'point = new Derived(2, 3)', 'point = { y: 1, x: 2, sum: helper }',
  "Object.defineProperty(point, 'y', { get() { return calls++ & 3; }, set(v) { log(v); }, configurable: true })", "Object.defineProperty(other, 'x', { writable: false })",
  'Object.setPrototypeOf(point, other)', 'Object.setPrototypeOf(Derived.prototype, Old.prototype)', 'Object.setPrototypeOf(Derived, Old)', 'Old.prototype = { set(x) { this.y = x; } }',
  'Base.prototype.sum = function (k) { return k - 1; }', 'delete Derived.prototype.sum', 'point.sum = (k) => k * 2', "Object.defineProperty(Base.prototype, 'x', { set(v) { log(v); } })",
  "Object.defineProperty(Object.prototype, 'w', { value: 5, configurable: true })", "Object.defineProperty(Base, Symbol.hasInstance, { value: () => true })", "delete Base.prototype.size",
  'helper = (a, b) => a - b', 'helper = Math.max', 'helper = helper.bind(null, 1)', "helper = () => { throw new RangeError(); }", 'helper = 1', 'delete globalThis.helper',
  'Math.floor = Math.ceil', 'Array.prototype.push = function () { return 0; }', 'Array.prototype[Symbol.iterator] = function* () { yield 6; }', 'String.prototype.charCodeAt = () => 1',
  'Object.getPrototypeOf([].values()).return = () => log({})', 'list.constructor = Object', 'Map.prototype.get = () => 4', 'map.clear()', 'map = new WeakMap()',
  'buffer.resize(16)', 'buffer.resize(0)', 'buffer.resize(128)', 'buffer.transfer()', 'floats.buffer.transfer()', 'ints = floats', 'words[1] = -1', 'floats[1] = NaN',
  "text = '\\u0416bc'", "text += 'a rope of some length ' + calls", "text = ''", 'gc()',
];

function generateHot(seed) {
  const { below, pick, some } = seededChoices(seed);
  let nameCount = 0;
  const fresh = (scope) => scope.names[scope.names.push(`v${nameCount++}`) - 1];
  const inner = (scope, differences) => ({ ...scope, names: [...scope.names], depth: scope.depth + 1, ...differences });
  const variable = (scope) => pick(scope.names);
  const index = (scope) => pick([`i & ${pick([1, 3, 7])}`, `i & ${pick([1, 3, 7])}`, String(below(4)), 'i % 11', `${variable(scope)} & 7`, variable(scope)]);
  const object = () => pick(['point', 'point', 'other', 'things[i & 1]', 'things[i & 3]', 'o']);
  const place = (scope) => pick([
    () => variable(scope), () => variable(scope), () => `${object()}.${pick(['x', 'y', 'x', 'size', 'w'])}`, () => `${pick(['list', 'reals'])}[i & ${pick([3, 7, 15])}]`,
    () => `${pick(VIEWS)}[${index(scope)}]`, () => pick(['step', 'outer']), () => `${object()}[i & 1 ? 'x' : 'y']`,
  ])();

  function callback(scope, size) {
    const own = inner(scope, { yields: false, inLoop: false });
    const parameters = `(${fresh(own)}, ${fresh(own)})`;
    return `${parameters} => ${below(4) ? `(${expression(own, size)})` : `{ ${statement(own)} return ${expression(own, size)}; }`}`;
  }

  function expression(scope, size) {
    if (size <= 0) return pick([() => variable(scope), () => variable(scope), () => pick(NUMBERS), () => 'i', () => place(scope)])();
    const e = () => expression(scope, size - 1 - below(2));
    const arithmetic = () => `(${e()} ${pick(BINARY)} ${e()})`;
    const made = () => pick([`new ${pick(['Base', 'Derived', 'Old'])}(${e()}, ${e()})`, `({ x: ${e()}, y: ${e()} })`]);
    return pick([
      arithmetic, arithmetic, arithmetic, arithmetic, arithmetic, () => `(${e()} ${pick(BINARY)} ${pick(NUMBERS)})`,
      () => `(${pick(['-', '+', '!', '~', 'typeof '])}${e()})`.replace(/^\((\+\+|--)/, '(- -'), () => `(${e()} ? ${e()} : ${e()})`,
      () => `(${place(scope)} = small(${e()}))`, () => `(${place(scope)} ${pick(['-=', '|=', '*=', '??='])} ${pick(NUMBERS)})`, () => pick([`(${place(scope)}++)`, `(--${place(scope)})`]),
      () => `Math.${pick(MATH)}(${e()})`, () => `Math.${pick(['min', 'max', 'imul'])}(${e()}, ${e()})`, () => `${pick(['list', 'reals', 'text', ...VIEWS])}[${index(scope)}]`,
      () => `${pick(['list', 'text', ...VIEWS])}.length`, () => `text.${pick(['charCodeAt', 'charAt', 'slice', 'indexOf'])}(${index(scope)})`, () => `\`\${${e()}}:\${${e()}}\``,
      () => `${pick([object(), made()])}${pick(['.x', '.y', '.size', `.sum(${e()})`, `?.bump?.(${e()})`, " instanceof Base", `.hasOwnProperty('x')`])}`.replace(/^.*$/s, '($&)'),
      () => `((F, x) => (F.${pick(['prototype', 'x'])} = { x }, new F().x ?? F.x?.x ?? F.length))(function () {}, ${e()})`,
      () => `(o = ${made()}).x`, () => `helper${pick(['(', '(', '.call(null, '])}${e()}, ${e()})`, () => `helper(...[${e()}, ${e()}])`,
      () => `((...rest) => ${pick(['helper(1, ...rest)', '[0, , ...rest, ...rest][i & 7]', 'new Derived(...rest).y'])})(${e()}, ${e()})`, () => `[${e()}, ${e()}][${pick(['0', 'i & 1'])}]`,
      () => `(list.length < 20 ? list.push(small(${e()})) : list.pop())`, () => pick([`map.get(${index(scope)})`, `map.set(i & 7, small(${e()})).size`, `set.add(i & 3).has(${e()})`]),
      () => (scope.functions.length > 0 && !scope.inLoop ? `${pick(scope.functions)}(i, ${e()}, ${e()})` : e()),
      () => (scope.depth < 3 ? `(${callback(scope, size - 1)})(${e()}, ${e()})` : e()),
      () => (scope.depth < 3 ? `log(${pick(['list', 'reals', `[${e()}, ${e()}]`])}.${pick(VISITS)}(${callback(scope, size - 1)}))` : e()),
      () => (scope.depth < 3 ? `small(reals.reduce(${callback(scope, size - 1)}, ${e()}))` : e()),
      () => (scope.yields ? `(yield ${e()})` : `arguments[${pick(['1', 'i & 3'])}]`), () => `(i === ${60 + below(200)} ? meddle() : ${e()})`, () => `log(${e()})`,
    ])();
  }

  function statement(scope) {
    const e = () => expression(scope, 1 + below(3));
    const block = (own = inner(scope)) => `{ ${statements(own)} }`;
    const loop = (head, own = inner(scope, { inLoop: true })) => `${head(own)} ${block(own)}`;
    const simple = [
      () => `log(${e()});`, () => `log(${e()});`, () => `${place(scope)} = small(${e()});`, () => `${variable(scope)} = small(${variable(scope)} ${pick(['+', '-', '*', '^'])} ${e()});`,
      (value = e()) => `let ${fresh(scope)} = small(${value});`, (from = pick(['list', 'point', `[${e()}, ${e()}]`])) => `let [${fresh(scope)}, ${fresh(scope)} = 2] = ${from};`,
      (from = object()) => `let { x: ${fresh(scope)}, y: ${fresh(scope)} } = ${from};`,
      () => `if (${e()} ${pick(['<', '==='])} ${e()}) ${scope.inLoop ? pick(['break', 'continue']) : `return ${e()}`};`,
    ];
    const nested = [
      () => `if (${e()}) ${block()} else ${block()}`,
      () => loop((own, k = `k${nameCount++}`, from = `let ${fresh(own)} = ${k}`) => `for (let ${k} = 0; ${k} < ${2 + below(5)}; ${k}++) for (${from}, once = true; once; once = false)`),
      () => loop((own, k = `k${nameCount++}`) => `for (let ${k} = 0, ${fresh(own)} = ${pick(NUMBERS)}; ${k} < ${2 + below(5)}; ${k}++)`),
      () => loop((own) => `for (let ${fresh(own)} of ${pick(['reals', 'reals', 'point', 'counter(3)', 'set', 'map.keys()', "'ab'"])})`),
      () => loop((own) => `for (let ${fresh(own)} in ${object()})`),
      () => `switch (${pick([index(scope), e()])}) { ${some(4, (_, n) => `case ${n}: ${block()} ${pick(['break;', ''])}`).join(' ')} default: ${block()} }`,
      (own = inner(scope)) => `try ${block()} ${below(2) ? `catch (${fresh(own)}) ${block(own)}` : `finally ${block()}`}`,
    ];
    return pick(scope.depth >= 3 || below(3) ? simple : nested)();
  }

  const statements = (scope) => Array.from({ length: 1 + below(scope.depth === 0 ? 5 : 2) }, () => statement(scope)).join('\n');

  const functions = [];
  function declaration(_, number) {
    const kind = pick(['plain', 'plain', 'plain', 'plain', 'generator']), name = `f${number}`;
    const scope = { names: ['a', 'b'], depth: 0, functions: functions.slice(-1), yields: kind === 'generator' };
    const body = `(i, a, b) { ${pick(["'use strict';", ''])} let o = point; ${statements(scope)} return small(${expression(scope, 2)}); }`;
    functions.push(name);
    if (kind === 'plain') return `function ${name}${body}`;
    return `function* g${number}${body}\nfunction ${name}(i, a, b) { let n = 0; for (const v of g${number}(i, a, b)) if (log(v), ++n > 8) break; return n; }`;
  }

  const declarations = Array.from({ length: 1 + below(3) }, declaration).join('\n');
  const scripted = Array.from({ length: 6 }, () => `() => { ${pick(changes(pick(ODD)))}; }`);
  const argument = () => pick(['i', 'i', 'i & 7', 'i * 0.5', 'i - 100', 'i * 20000000', 'text', `(i > ${100 + below(200)} ? ${pick(ODD)} : i)`]);
  return `${PRELUDE}${declarations}
const changes = [${scripted.join(',\n')}];
function meddle() { try { changes.pop()?.(); } catch {} return 1; }
for (let i = 0; i < 320; i++) {
  if (i >= 120 && i % 40 === 0) meddle();
  let result;
  try { result = log(${functions.at(-1)}(i, ${argument()}, ${argument()})); } catch (error) { result = log(error); }
  if (i % 16 === 0) trace[trace.length] = sum + ' ' + show(result);
}
print(trace.join('\\n') + '\\n' + sum);
`;
}

module.exports = { generateHot };
