// util.inspect(), util.format() and the rest of node:util. The expected values are Node 26's.
'use strict';
const { gives } = require('./fixtures/gives');
const util = require('node:util');
const { format, inspect } = util;
const bare = (o) => Object.setPrototypeOf(o, null);
const range = (n, f = (i) => i) => Array.from({ length: n }, (_, i) => f(i));
const stackless = (e) => Object.defineProperty(e, 'stack', { value: `${e.name}: ${e.message}`, enumerable: false });
class Point { x = 1; }
class Tagged extends Map { get [Symbol.toStringTag]() { return 'T'; } }
gives(() => inspect([1, -0, 2n, 'a\n\x1b\ud800', "it's", `"'`, Symbol('s'), null, undefined, true]),
  '[\n  1,\n  -0,\n  2n,\n  \'a\\n\\x1B\\ud800\',\n  "it\'s",\n  `"\'`,\n  Symbol(s),\n  null,\n  undefined,\n  true\n]');
gives(() => inspect({ a: { b: { c: { d: 1 } }, e: [[[]], [[1]]] }, 'x-y': 1, $: 2, [Symbol('k')]: 3, ['__proto__']: 4 }),
  "{\n  a: { b: { c: [Object] }, e: [ [Array], [Array] ] },\n  'x-y': 1,\n  '$': 2,\n  ['__proto__']: 4,\n  Symbol(k): 3\n}");
gives(() => inspect([new Point(), bare({}), Object.create(bare({})), Object.create({}), Math, JSON]),
  '[\n  Point { x: 1 },\n  [Object: null prototype] {},\n  Object <[Object: null prototype] {}> {},\n  {},\n  Object [Math] {},\n  Object [JSON] {}\n]');
gives(() => inspect([Point, Tagged, class {}, async function* g() {}, () => {}, bare(function f() {}), Object.assign(function f() {}, { a: 1 })]),
  '[\n  [class Point],\n  [class Tagged extends Map],\n  [class (anonymous)],\n  [AsyncGeneratorFunction: g],\n  [Function (anonymous)],\n  [Function (null prototype): f],\n  [Function: f] { a: 1 }\n]');
gives(() => inspect([new Map([[{ a: 1 }, new Set([1])]]), new Tagged([[1, 2]]), new Set(), bare(new Set([1])), new WeakSet(), new WeakRef(Point)]),
  '[\n  Map(1) { { a: 1 } => Set(1) { 1 } },\n  Tagged(1) [T] { 1 => 2 },\n  Set(0) {},\n  [Set(1): null prototype] { 1 },\n  WeakSet { <items unknown> },\n  WeakRef {}\n]');
gives(() => inspect([new Map([[1, 2]]).entries(), new Map([[1, 2]]).keys(), new Set([1]).entries(), new Set().values(), [].values(), (function* () {})()]),
  '[\n  [Map Entries] { [ 1, 2 ] },\n  [Map Iterator] { 1 },\n  [Set Entries] { [ 1, 1 ] },\n  [Set Iterator] {  },\n  Object [Array Iterator] {},\n  Object [Generator] {}\n]');
gives(() => inspect([Promise.resolve(4), new Promise(() => {}), ((p) => (p.catch(() => {}), p))(Promise.reject(3))]),
  '[ Promise { 4 }, Promise { <pending> }, Promise { <rejected> 3 } ]');
gives(() => inspect([new Proxy({ a: 1 }, {}), new Proxy([1], {}), new Proxy(Point, {}), new Proxy(new Proxy({}, {}), {})]),
  '[\n  Proxy({ a: 1 }),\n  Proxy([ 1 ]),\n  Proxy([class Point]),\n  Proxy(Proxy({}))\n]');
gives(() => inspect([new Proxy({ a: 1 }, { get() {} })], { showProxy: true }),
  '[ Proxy [ { a: 1 }, { get: [Function: get] } ] ]');
gives(() => inspect([Object(1), Object('ab'), Object(1n), Object(Symbol('s')), Object.assign(Object(true), { a: 1 }), bare(Object(2))]),
  "[\n  [Number: 1],\n  [String: 'ab'],\n  [BigInt: 1n],\n  [Symbol: Symbol(s)],\n  [Boolean: true] { a: 1 },\n  [Number (null prototype): 2]\n]");
gives(() => inspect([new Date(0), new Date(NaN), /a/gi, Object.assign(/b/, { a: 1 }), new (class D extends Date {})(0), bare(/c/), bare([1])]),
  '[\n  1970-01-01T00:00:00.000Z,\n  Invalid Date,\n  /a/gi,\n  /b/ { a: 1 },\n  D 1970-01-01T00:00:00.000Z,\n  [RegExp: null prototype] /c/,\n  [Array(1): null prototype] [ 1 ]\n]');
gives(() => inspect([new Uint8Array(2), new ArrayBuffer(2), new SharedArrayBuffer(1), new DataView(new ArrayBuffer(1)), new BigInt64Array(1), new Float32Array(0)]),
  '[\n  Uint8Array(2) [ 0, 0 ],\n  ArrayBuffer { [Uint8Contents]: <00 00>, [byteLength]: 2 },\n  SharedArrayBuffer { [Uint8Contents]: <00>, [byteLength]: 1 },\n  DataView {\n    [byteLength]: 1,\n    [byteOffset]: 0,\n    [buffer]: ArrayBuffer { [Uint8Contents]: <00>, [byteLength]: 1 }\n  },\n  BigInt64Array(1) [ 0n ],\n  Float32Array(0) []\n]');
gives(() => inspect([new Uint8Array(1), [1], 'x', Object('s'), new WeakMap([[Point, 1]])], { showHidden: true, depth: 1 }),
  "[\n  Uint8Array(1) [\n    0,\n    [BYTES_PER_ELEMENT]: 1,\n    [length]: 1,\n    [byteLength]: 1,\n    [byteOffset]: 0,\n    [buffer]: ArrayBuffer { [byteLength]: 1 }\n  ],\n  [ 1, [length]: 1 ],\n  'x',\n  [String: 's'] { [length]: 1 },\n  WeakMap { [Function] => 1 },\n  [length]: 5\n]");
gives(() => inspect(new Uint8Array(1), true),
  'Uint8Array(1) [\n  0,\n  [BYTES_PER_ELEMENT]: 1,\n  [length]: 1,\n  [byteLength]: 1,\n  [byteOffset]: 0,\n  [buffer]: ArrayBuffer { [byteLength]: 1 }\n]');
gives(() => inspect(Object.assign([1], { 3: 2, 4: 3, length: 9, extra: true })),
  '[ 1, <2 empty items>, 2, 3, <4 empty items>, extra: true ]');
gives(() => inspect([new (class List extends Array {})(2).fill(0), (function () { return arguments; })(1, 2)]),
  "[ List(2) [ 0, 0 ], [Arguments] { '0': 1, '1': 2 } ]");
gives(() => inspect(range(120, (i) => i * i)),
  '[\n     0,    1,    4,    9,   16,   25,   36,   49,   64,   81,\n   100,  121,  144,  169,  196,  225,  256,  289,  324,  361,\n   400,  441,  484,  529,  576,  625,  676,  729,  784,  841,\n   900,  961, 1024, 1089, 1156, 1225, 1296, 1369, 1444, 1521,\n  1600, 1681, 1764, 1849, 1936, 2025, 2116, 2209, 2304, 2401,\n  2500, 2601, 2704, 2809, 2916, 3025, 3136, 3249, 3364, 3481,\n  3600, 3721, 3844, 3969, 4096, 4225, 4356, 4489, 4624, 4761,\n  4900, 5041, 5184, 5329, 5476, 5625, 5776, 5929, 6084, 6241,\n  6400, 6561, 6724, 6889, 7056, 7225, 7396, 7569, 7744, 7921,\n  8100, 8281, 8464, 8649, 8836, 9025, 9216, 9409, 9604, 9801,\n  ... 20 more items\n]');
gives(() => inspect(range(26, (i) => 'abc'.repeat(i % 4) + '漢')),
  "[\n  '漢',          'abc漢',       'abcabc漢',\n  'abcabcabc漢', '漢',          'abc漢',\n  'abcabc漢',    'abcabcabc漢', '漢',\n  'abc漢',       'abcabc漢',    'abcabcabc漢',\n  '漢',          'abc漢',       'abcabc漢',\n  'abcabcabc漢', '漢',          'abc漢',\n  'abcabc漢',    'abcabcabc漢', '漢',\n  'abc漢',       'abcabc漢',    'abcabcabc漢',\n  '漢',          'abc漢'\n]");
gives(() => inspect(range(8, (i) => ({ i }))),
  '[\n  { i: 0 }, { i: 1 },\n  { i: 2 }, { i: 3 },\n  { i: 4 }, { i: 5 },\n  { i: 6 }, { i: 7 }\n]');
gives(() => inspect({ text: 'one line of text\n'.repeat(6), long: 'x'.repeat(90) }),
  "{\n  text: 'one line of text\\n' +\n    'one line of text\\n' +\n    'one line of text\\n' +\n    'one line of text\\n' +\n    'one line of text\\n' +\n    'one line of text\\n',\n  long: 'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx'\n}");
gives(() => inspect({ a: { b: { c: { d: [1] } } }, f: new Map([[1, { g: {} }]]) }, { depth: null }),
  '{\n  a: {\n    b: { c: { d: [ 1 ] } }\n  },\n  f: Map(1) { 1 => { g: {} } }\n}');
gives(() => inspect({ b: [1, { c: 2 }], a: new Set([2, 1]) }, { compact: false, sorted: true }),
  '{\n  a: Set(2) {\n    1,\n    2\n  },\n  b: [\n    1,\n    {\n      c: 2\n    }\n  ]\n}');
gives(() => inspect({ b: [1, { c: 'x'.repeat(30) }], a: new Set([2, 1]), f: Object.assign(() => {}, { z: 'y'.repeat(30) }) }, { compact: true, breakLength: 30 }),
  "{ b:\n   [ 1,\n     { c:\n        'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxx' } ],\n  a: Set(2) { 2, 1 },\n  f:\n   { [Function (anonymous)]\n     z:\n      'yyyyyyyyyyyyyyyyyyyyyyyyyyyyyy' } }");
gives(() => inspect([1234567.12345, -1234n, 'abcdef', range(5)], { numericSeparator: true, maxStringLength: 2, maxArrayLength: 4 }),
  "[\n  1_234_567.123_45,\n  -1_234n,\n  'ab'... 4 more characters,\n  [ 0, 1, 2, 3, ... 1 more item ]\n]");
gives(() => inspect({ a: 1, s: 's', n: null, u: undefined, f() {}, d: new Date(0), 'q-r': [Symbol('s')] }, { colors: true }),
  "{\n  a: \x1B[33m1\x1B[39m,\n  s: \x1B[32m's'\x1B[39m,\n  n: \x1B[1mnull\x1B[22m,\n  u: \x1B[90mundefined\x1B[39m,\n  f: \x1B[36m[Function: f]\x1B[39m,\n  d: \x1B[35m1970-01-01T00:00:00.000Z\x1B[39m,\n  \x1B[32m'q-r'\x1B[39m: [ \x1B[32mSymbol(s)\x1B[39m ]\n}");
gives(() => inspect({ get a() { return 1; }, set b(v) {}, get c() { return {}; }, set c(v) {} }),
  '{ a: [Getter], b: [Setter], c: [Getter/Setter] }');
gives(() => inspect({ get a() { return 1; }, get c() { return { d: 1 }; }, set c(v) {} }, { getters: true }),
  '{ a: [Getter: 1], c: [Getter/Setter] { d: 1 } }');
gives(() => inspect(((a) => Object.assign(a, { self: a, list: [a, ((b) => (b.add(b), b))(new Set())] }))({})),
  '<ref *1> {\n  self: [Circular *1],\n  list: [ [Circular *1], <ref *2> Set(1) { [Circular *2] } ]\n}');
gives(() => inspect({ a: { [inspect.custom]: (depth, options) => `${depth}\n${options.mine}` }, b: { [inspect.custom]: () => ({ c: 1 }) } }, { mine: 5 }),
  '{\n  a: 1\n  5,\n  b: { c: 1 }\n}');
gives(() => inspect([{ [Symbol.toStringTag]: 'T' }, Object.create({ [Symbol.toStringTag]: 'U' }), Point.prototype, Tagged.prototype, Object.prototype]),
  "[\n  { Symbol(Symbol.toStringTag): 'T' },\n  Object [U] {},\n  {},\n  Map [T] {},\n  [Object: null prototype] {}\n]");
gives(() => inspect(new (class Shown { get a() { return 1; } })(), { showHidden: true }), 'Shown { [a]: [Getter] }');
gives(() => inspect([stackless(new TypeError('a')), Object.assign(stackless(new Error('b', { cause: 1 })), { code: 'C' })]),
  "[ [TypeError: a], [Error: b] { code: 'C', [cause]: 1 } ]");
gives(() => inspect(stackless(new AggregateError([stackless(new Error('in'))], 'out'))),
  '[AggregateError: out] { [errors]: [ [Error: in] ] }');
gives(() => inspect([class BadError extends Error {}, class Odd extends Error {}].map((E) => stackless(new E('m')))),
  '[ [BadError: m], [Odd [Error]: m] ]');
gives(() => inspect({ e: Object.assign(new Error('m'), { stack: 'Error: m\n    at f (a.js:1:1)', n: 1 }) }),
  '{\n  e: Error: m\n      at f (a.js:1:1) {\n    n: 1\n  }\n}');
gives(() => inspect([bare(stackless(new RangeError('m'))), Object.assign(new Error('m'), { stack: '' }), Object.assign(stackless(new Error('m')), { name: 'Other' })]),
  "[\n  [[RangeError: null prototype]: m],\n  [Error: m],\n  [Error: m] { name: 'Other' }\n]");
gives(() => inspect([[[[new Point(), new Map([[1, 2]]), bare({ a: 1 }), [1], Object.assign(() => {}, { a: 1 })]]]], { depth: 3 }),
  '[\n  [\n    [\n      [ [Point], [Map], [Object: null prototype], [Array], [Function] ]\n    ]\n  ]\n]');
gives(() => format('%s %s %s %s %s|%d %d %i %f|%j %c%% %x %s', 'a', 1n, -0, { a: { b: 1 } }, { toString: () => 'mine' }, '0x10', {}, '7.9px', '1.5e1', [1], 'css'),
  'a 1n -0 { a: [Object] } mine|16 NaN 7 15|[1] % %x %s');
gives(() => format('%o %O', [() => {}], { a: 1 }, 'rest', { b: 2 }, 3),
  "[ [Function (anonymous)] { [length]: 0, [name]: '' }, [length]: 1 ] { a: 1 } rest { b: 2 } 3");
gives(() => format('%s %s %s', new Point(), new Date(0), new (class { toString() { return 'own'; } })()),
  'Point { x: 1 } 1970-01-01T00:00:00.000Z own');
gives(() => [format(), format('%%'), format(1, 'a'), util.formatWithOptions({ colors: true }, 'n', 1)],
  "[ '', '%%', '1 a', 'n \\x1B[33m1\\x1B[39m' ]");
gives(() => Object.keys(util.types).filter((test) => [new Map(), Object(1), async () => {}, new Uint8Array(), /a/].some((v) => util.types[test](v))).sort(),
  "[ 'isArrayBufferView', 'isAsyncFunction', 'isBoxedPrimitive', 'isMap', 'isNumberObject', 'isRegExp', 'isTypedArray', 'isUint8Array' ]");
gives(() => util.styleText(['bold', 'red'], `a${util.styleText('blue', 'b', { validateStream: false })}c`, { validateStream: false }),
  '\x1B[1m\x1B[31ma\x1B[34mb\x1B[31mc\x1B[39m\x1B[22m');
gives(() => util.stripVTControlCharacters('\x1b[1;31ma\x1b[0m\x1b]8;;file:///x\x07b'), 'ab');
gives(() => util.inherits(Point, {}),
  'TypeError ERR_INVALID_ARG_TYPE: The "superCtor.prototype" property must be of type object. Received undefined');
gives(() => [util.promisify(function f(a, b) { return [a, b]; }).name, util.callbackify(async function g() {}).name, util.debuglog('none').enabled],
  "[ 'f', 'gCallbackified', false ]");
gives(() => util.promisify(1),
  'TypeError ERR_INVALID_ARG_TYPE: The "original" argument must be of type function. Received type number (1)');
gives(() => [bare(new Point()), { ...bare(new Point()) }, Reflect.ownKeys(bare(new Point()))],
  "[ [Point: null prototype] { x: 1 }, { x: 1 }, [ 'x' ] ]");
