// The verdicts and messages of node:assert. The expected values are Node 26's.
'use strict';
const { gives } = require('./fixtures/gives');
const assert = require('node:assert');
const { isDeepStrictEqual } = require('node:util');
const thrower = (value) => () => { throw value; };
const cycle = (o = {}) => Object.assign(o, { o });
const lines = (n, odd) => Array.from({ length: n }, (_, i) => (i === odd ? -1 : i));
const loosely = ([a, b]) => { try { assert.deepEqual(a, b); return true; } catch { return false; } };
const pairs = [[NaN, NaN], [0, -0], [[1], ['1']], [new Array(1), [undefined]], [{}, Object.create(null)], [cycle(), cycle()], [cycle(), { o: {} }],
  [new Set([{}, { a: 1 }]), new Set([{ a: 1 }, {}])], [new Map([[{}, 1]]), new Map([[{}, 2]])], [new Set([1]), new Set(['1'])], [/a/g, /a/],
  [new Date(1), new Date(1)], [new Error('a'), new Error('b')], [Object(1), Object(2)], [Uint8Array.of(1), Int8Array.of(1)],
  [{ [Symbol.iterator]: 1 }, {}], [new URL('a:b'), new URL('a:c')], [new WeakMap(), new WeakMap()], [Object.assign([], { a: 1 }), []]];
gives(() => pairs.map(([a, b]) => +isDeepStrictEqual(a, b)).join(''), '1000010100010000000');
gives(() => pairs.map((pair) => +loosely(pair)).join(''), '1110110101010001000');
gives(() => assert.ok(1 === 2),
  'AssertionError ERR_ASSERTION: The expression evaluated to a falsy value:\n\n  assert.ok(1 === 2)\n');
gives(() => assert(0, 'mine'), 'AssertionError ERR_ASSERTION: mine');
gives(() => assert(), 'AssertionError ERR_ASSERTION: No value argument passed to `assert.ok()`');
gives(() => assert.equal(1, 2), 'AssertionError ERR_ASSERTION: 1 == 2');
gives(() => assert.strictEqual(1, 2),
  'AssertionError ERR_ASSERTION: Expected values to be strictly equal:\n\n1 !== 2\n');
gives(() => assert.strictEqual(1, 2, 'mine'), 'AssertionError ERR_ASSERTION: mine\n\n1 !== 2\n');
gives(() => assert.strictEqual(1),
  'TypeError ERR_MISSING_ARGS: The "actual" and "expected" arguments must be specified');
gives(() => assert.strictEqual('a long string', 'a long strung'),
  "AssertionError ERR_ASSERTION: Expected values to be strictly equal:\n+ actual - expected\n\n+ 'a long string'\n- 'a long strung'\n             ^\n");
gives(() => assert.strictEqual(123456789, 123456780),
  'AssertionError ERR_ASSERTION: Expected values to be strictly equal:\n+ actual - expected\n\n+ 123456789\n- 123456780\n          ^\n');
gives(() => assert.strictEqual('one\ntwo\nthree and some more', 'one\n2\nthree and some more'),
  "AssertionError ERR_ASSERTION: Expected values to be strictly equal:\n+ actual - expected\n\n+ 'one\\ntwo\\nthree and some more'\n- 'one\\n2\\nthree and some more'\n        ^\n");
gives(() => assert.strictEqual({}, {}),
  'AssertionError ERR_ASSERTION: Values have same structure but are not reference-equal:\n\n{}\n');
gives(() => assert.strictEqual({ a: 1 }, { a: 2 }),
  'AssertionError ERR_ASSERTION: Expected "actual" to be reference-equal to "expected":\n+ actual - expected\n\n  {\n+   a: 1\n-   a: 2\n  }\n');
gives(() => assert.strictEqual(0, -0),
  'AssertionError ERR_ASSERTION: Expected values to be strictly equal:\n+ actual - expected\n\n+ 0\n- -0\n');
gives(() => assert.notStrictEqual(1, 1),
  'AssertionError ERR_ASSERTION: Expected "actual" to be strictly unequal to: 1');
gives(() => assert.deepStrictEqual({ a: 1, b: [1, 2] }, { a: 1, b: [1, 3], c: 4 }),
  'AssertionError ERR_ASSERTION: Expected values to be strictly deep-equal:\n+ actual - expected\n\n  {\n    a: 1,\n    b: [\n      1,\n+     2\n-     3\n    ],\n-   c: 4\n  }\n');
gives(() => assert.deepStrictEqual([1, 2, 3], [1, 2]),
  'AssertionError ERR_ASSERTION: Expected values to be strictly deep-equal:\n+ actual - expected\n\n  [\n    1,\n    2,\n+   3\n  ]\n');
gives(() => assert.deepStrictEqual([], {}),
  'AssertionError ERR_ASSERTION: Expected values to be strictly deep-equal:\n+ actual - expected\n\n+ []\n- {}\n');
gives(() => assert.deepStrictEqual(lines(30, 15), lines(30)),
  'AssertionError ERR_ASSERTION: Expected values to be strictly deep-equal:\n+ actual - expected\n... Skipped lines\n\n  [\n    0,\n    1,\n    2,\n    3,\n...\n    14,\n+   -1,\n-   15,\n    16,\n    17,\n    18,\n    19,\n    20,\n');
gives(() => assert.deepStrictEqual(lines(9, 6), lines(9)),
  'AssertionError ERR_ASSERTION: Expected values to be strictly deep-equal:\n+ actual - expected\n\n  [\n    0,\n    1,\n    2,\n    3,\n    4,\n    5,\n+   -1,\n-   6,\n    7,\n    8\n  ]\n');
gives(() => assert.notDeepStrictEqual({ a: 1 }, { a: 1 }),
  'AssertionError ERR_ASSERTION: Expected "actual" not to be strictly deep-equal to:\n\n{\n  a: 1\n}\n');
gives(() => assert.deepEqual({ a: 1 }, { a: 2 }),
  'AssertionError ERR_ASSERTION: Expected values to be loosely deep-equal:\n\n{\n  a: 1\n}\n\nshould loosely deep-equal\n\n{\n  a: 2\n}');
gives(() => assert.notDeepEqual([1], ['1']),
  "AssertionError ERR_ASSERTION: Expected values not to be loosely deep-equal:\n\n[\n  1\n]\n\nshould not loosely deep-equal\n\n[\n  '1'\n]");
gives(() => assert.partialDeepStrictEqual({ a: [1, 2, 3], b: 2 }, { a: [1, 3] }), 'undefined');
gives(() => assert.strict.equal(1, '1'),
  "AssertionError ERR_ASSERTION: Expected values to be strictly equal:\n\n1 !== '1'\n");
gives(() => assert.match('abc', /x/),
  "AssertionError ERR_ASSERTION: The input did not match the regular expression /x/. Input:\n\n'abc'\n");
gives(() => assert.doesNotMatch('abc', /b/),
  "AssertionError ERR_ASSERTION: The input was expected to not match the regular expression /b/. Input:\n\n'abc'\n");
gives(() => assert.fail(), 'AssertionError ERR_ASSERTION: Failed');
gives(() => assert.ifError(new Error('m')), 'AssertionError ERR_ASSERTION: ifError got unwanted exception: m');
gives(() => assert.throws(() => {}, TypeError),
  'AssertionError ERR_ASSERTION: Missing expected exception (TypeError).');
gives(() => assert.throws(thrower(new Error('m')), TypeError),
  'AssertionError ERR_ASSERTION: The error is expected to be an instance of "TypeError". Received "Error"\n\nError message:\n\nm');
gives(() => assert.throws(thrower(new Error('m')), /x/),
  "AssertionError ERR_ASSERTION: The input did not match the regular expression /x/. Input:\n\n'Error: m'\n");
gives(() => assert.throws(thrower(new Error('m')), { message: /m/, code: 1 }),
  "AssertionError ERR_ASSERTION: Expected values to be strictly deep-equal:\n+ actual - expected\n\n  Comparison {\n-   code: 1,\n    message: 'm'\n  }\n");
gives(() => assert.throws(thrower(new Error('m')), function check() {}),
  'AssertionError ERR_ASSERTION: The "check" validation function is expected to return "true". Received undefined\n\nCaught error:\n\nError: m');
gives(() => assert.throws(thrower(new TypeError('m')), new TypeError('m')), 'undefined');
gives(() => assert.throws(thrower(1), {}),
  'AssertionError ERR_ASSERTION: Expected values to be strictly deep-equal:\n\n1 !== {}\n');
gives(() => assert.throws(thrower(1), 2),
  'TypeError ERR_INVALID_ARG_TYPE: The "error" argument must be of type function or an instance of Error, RegExp, or Object. Received type number (2)');
gives(() => assert.doesNotThrow(thrower(new Error('m'))),
  'AssertionError ERR_ASSERTION: Got unwanted exception.\nActual message: "m"');
gives(() => assert.doesNotThrow(thrower(new Error('m')), TypeError), 'Error undefined: m');
gives(() => ({ ...new assert.AssertionError({ actual: 1, expected: 2, operator: '<' }) }),
  "{ generatedMessage: true, code: 'ERR_ASSERTION', actual: 1, expected: 2, operator: '<', diff: 'simple' }");
gives(() => new assert.AssertionError({ message: 'm' }).stack.split('\n')[0], 'AssertionError [ERR_ASSERTION]: m');
