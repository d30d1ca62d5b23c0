'use strict';
const assert = require('node:assert');
const { stripTypeScriptTypes: strip } = require('node:module');
const { Worker } = require('node:worker_threads');
const { save } = require('./fixtures/saving');

for (const [source, expected] of require('./fixtures/typescript/cases')) {
  if (expected.startsWith('ERR_')) {
    assert.throws(() => strip(source), { name: 'SyntaxError', code: expected }, source);
    continue;
  }
  assert.strictEqual(strip(source).replace(/\s+/g, ''), expected);
  assert.deepStrictEqual(strip(source).split('\n').map((line) => line.length), source.split('\n').map((line) => line.length));
}

// What is erased never lets two statements, or two members, run together.
assert.strictEqual((0, eval)(strip('var a = 1\ntype T = 1;[a] = [2]; a')), 2);
assert.deepStrictEqual({ ...(0, eval)(strip("new class { a = 1\n declare b: 1\n ['c'] = 2 }")) }, { a: 1, c: 2 });

// Guesses that nest do not take exponential time, and nesting is limited by the stack.
const nested = `${'(a = '.repeat(200)}1${')'.repeat(200)}`;
assert.strictEqual(strip(nested), nested);
assert.throws(() => strip('['.repeat(1e6)), RangeError);
assert.throws(() => strip(1), { code: 'ERR_INVALID_ARG_TYPE' });
assert.strictEqual(strip('a', { sourceUrl: 'b\nc' }), 'a\n\n//# sourceURL=b%0Ac');

assert.strictEqual(require(save('a.cts', 'const a: number = 1; module.exports = a;')), 1);
assert.strictEqual(require(save('b.ts', '\ufeff#!/usr/bin/env mayfly\r\ninterface I {\r\n}\r\nmodule.exports = 2 as I;\r\n')), 2);
assert.strictEqual(require(save('c.ts', "import type { I } from './none.ts'; import a from './a.cts'; export const c: I = a + 2;")).c, 3);
assert.throws(() => require(save('d.mts', 'type T = 1;\nconst f = (a: T): T => { throw new Error(); }; f(1);')), { stack: /d\.mts:2:32\)/ });
assert.throws(() => require(save('e.ts', '\nenum E { A }')), { code: 'ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX', stack: /e\.ts:2\nenum E \{ A \}\n\^+\n/ });
assert.throws(() => require(save('node_modules/f.ts', '')), { code: 'ERR_UNSUPPORTED_NODE_MODULES_TYPE_STRIPPING' });

const answer = "const a: string = 'typed'; require('node:worker_threads').parentPort.postMessage(a);";
const answers = [];
for (const worker of [new Worker(save('g.ts', answer), { sandbox: true }), new Worker(answer, { eval: true })]) worker.on('message', (a) => answers.push(a));
process.on('exit', () => assert.deepStrictEqual(answers, ['typed', 'typed']));
