// Generates programs that call the built-ins with awkward arguments, some of which change the receiver during the call.
'use strict';
const { seededChoices } = require('./random');

const PRELUDE = `
const trace = [];
let fuel, it;
function show(v, depth = 3) {
  if (typeof v === 'function') return 'function';
  if (typeof v === 'string') return JSON.stringify(v);
  if (typeof v !== 'object' || v === null) return Object.is(v, -0) ? '-0' : typeof v + String(v);
  if (v instanceof Error) return v.name;
  if (depth === 0) return 'object';
  if (v instanceof Date || v instanceof RegExp) return v.source ? v + v.lastIndex : v.getTime();
  if (v instanceof Map || v instanceof Set || typeof v.next === 'function') return show([...v], depth);
  const part = (key) => { const d = Reflect.getOwnPropertyDescriptor(v, key); return key + ':' + (d.get ? 'getter' : show(d.value, depth - 1)); };
  return (Array.isArray(v) ? v.length : '') + '{' + Object.keys(v).map(part) + '}';
}
Function.prototype.toString = () => 'function';
const meddle = (change, result) => (...args) => { if (fuel-- > 0) try { change(); } catch {} return result(...args); };
function attempt(label, receiver, call) {
  fuel = 3;
  it = receiver;
  let result;
  try { result = show(call()); } catch (error) { result = show(error); }
  trace.push(label + ' ' + result + ' ' + show(it));
}
`;

const NUMBERS = ['0', '-0', '1', '2', '3', '-1', '-2', '1.5', '7', '36', '-100', 'NaN', "'2'", 'undefined', 'null', 'true'];
const STRINGS = ["''", "'a'", "'b'", "'ab'", "'a,b,,a'", "' é\\u0416a '", "'\\ud83d\\ude00a\\ud800'", "'$&$1$<n>$`'", "'ßİΣ'", "'aab'.repeat(12) + 'é'"];
const PATTERNS = ['/a/', '/a/g', '/(?<n>a)|(b)/dg', '/(?:)/gu', '/a*?/y', '/\\w\\b/gi', '/,/'];
const ARRAYS = ['[]', '[1, 2, 3]', '[3, , 1, , ]', "[0, -0, NaN, undefined, 'a', null]", '[[1], [2, [3]]]', 'Array.from({ length: 40 }, (_, i) => (i * 7) % 11)',
  "Object.defineProperty([1, 2, 3], 'length', { writable: false })", 'Object.assign([5], { 1500: 1 })', 'Object.setPrototypeOf([1, , 3], [7, 8, 9, 10])'];
const LIKE_ARRAYS = ["({ length: 3, 0: 'a', 2: 'c' })", '(function () { return arguments; })(1, 2, 3)', 'new Proxy([1, , 3], {})', 'Object.freeze([2, 1])'];
const CHANGES = ['it.length = 0', 'it.length = 1', 'it.push(9, 8)', 'it.shift()', 'delete it[1]', 'it[2] = 4', 'it.reverse()', 'it.lastIndex = 1',
  "it.compile('b', 'g')", 'it.clear()', 'it.delete(2)', 'it.add(8)', 'it.set(8, 8)', 'Object.preventExtensions(it)'];
const SEARCHES = 'at every filter find findIndex findLast findLastIndex forEach includes indexOf join lastIndexOf map reduce reduceRight some';
const EDITS = 'copyWithin fill reverse slice entries';

// Each is what holds the methods, their receivers, and their names. Debian 12's Node has them all.
const FAMILIES = [
  ['Array.prototype', [...ARRAYS, ...LIKE_ARRAYS], `${SEARCHES} ${EDITS} concat flat flatMap pop push shift splice unshift`],
  ['Object.getPrototypeOf(Int8Array.prototype)', ['Int8Array.of(3, -1, 2)', 'Float32Array.of(0.5, NaN, -0, 1)', 'new Uint16Array(40).subarray(3)', 'Uint8ClampedArray.of(1, 2)'],
    `${SEARCHES} ${EDITS} set subarray`],
  ['String.prototype', STRINGS, 'at charAt codePointAt concat endsWith includes indexOf lastIndexOf match matchAll padEnd padStart repeat replace replaceAll ' +
    'search slice split startsWith substr substring toLowerCase toUpperCase trim'],
  ['RegExp.prototype', PATTERNS, 'exec test Symbol.match Symbol.matchAll Symbol.replace Symbol.search Symbol.split'],
  ['Map.prototype', ['new Map([[1, 2], [2, 3], [NaN, 0]])'], 'delete forEach get has set'],
  ['Set.prototype', ["new Set([1, 2, 'a', 0])"], 'add delete forEach has'],
  ['Number.prototype', ['0', '-1.5', '123.456', '1e21', '1e-7', 'NaN'], 'toExponential toFixed toPrecision'],
  ['Date.prototype', ['new Date(86400000)', 'new Date(NaN)'], 'setUTCFullYear setUTCHours setUTCMonth setTime toJSON'],
];

function generateCalls(seed) {
  const { below, pick, some } = seededChoices(seed);
  const plain = () => pick(pick([NUMBERS, NUMBERS, NUMBERS, STRINGS, STRINGS, PATTERNS, ARRAYS]));
  const callback = () => `meddle(() => ${pick(CHANGES)}, (a, b) => ${pick(['a', 'b', 'a > 1', '[a, b]', pick(NUMBERS)])})`;
  const convertible = () => `{ [Symbol.toPrimitive]: meddle(() => ${pick(CHANGES)}, () => ${pick(pick([NUMBERS, STRINGS]))}) }`;
  const argument = () => pick([plain, plain, plain, callback, convertible])();

  function call(_, index) {
    const [holder, receivers, names] = pick(FAMILIES);
    const name = pick(names.split(' '));
    const takesCallback = /^(every|fi[ln][td]|forEach|map|reduce|some|flatMap)/.test(name) && below(8) > 0;
    const list = [takesCallback ? callback() : argument(), ...some(2, argument)];
    return `attempt('${index} ${name}', ${pick(receivers)}, () => ${holder}[${name.includes('.') ? name : `'${name}'`}].call(it, ${list.join(', ')}));`;
  }

  return `${PRELUDE}${Array.from({ length: 60 }, call).join('\n')}\nprint(trace.join('\\n'));\n`;
}

module.exports = { generateCalls };
