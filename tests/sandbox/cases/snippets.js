'use strict';
const assert = require('node:assert');
const { create, failure, test, valueOf } = require('../common');

test('the value is that of the last expression, or of a return', async () => {
  const sandbox = await create();
  const examples = [
    ['', undefined],
    ['const a = 1; a + 1', 2],
    ['if (input) "yes"; else "no"', 'no'],
    ['await null; ({ a: 1 })', { a: 1 }],
    ['const a = 1, b = 2;\n{ a, b }', { a: 1, b: 2 }],
    ['{ a: { b: [1] }, "c": /}/.source }', { a: { b: [1] }, c: '}' }],
    ['{ const a = 1; a }\n{ outer: for (;;) break outer; 2 }', 2],
    ['async function main() { return 3; } main()', 3],
    ['({ then(resolve) { resolve(4); } })', 4],
    ['for (const n of [1, 2, 3]) if (n > 1) return n; 0', 2],
    ['try { return await 5; } finally { 6; }', 5],
    ['if (input) return 1; 7', 7],
    ['export const a = 8; export function f() {} export { f as g }; export default { a };', { a: 8 }],
    ['"use strict"; (function () { return this; })()', undefined],
    ['undeclared = 9; const require = 1, tools = 2, input = 3, crypto = 4; undeclared', 9],
    ['#!/usr/bin/env node\n"é😀"', 'é😀'],
    ['setTimeout(() => {})', undefined],
    ['const list = []; setTimeout(() => list.push(1), 1); list', [1]],
    ['process.exit(); 1', undefined],
  ];
  for (const [source, value] of examples) assert.deepStrictEqual(await valueOf(sandbox, source), value, source);
});

test('types are erased', async () => {
  const sandbox = await create();
  assert.strictEqual(await valueOf(sandbox, 'interface P { n: number }\nconst p: P = { n: 1 } as P;\nreturn p.n! satisfies number;'), 1);
  assert.strictEqual(await valueOf(sandbox, 'new Set<string>(["a"]).size'), 1);
  assert.strictEqual(await valueOf(sandbox, 'import type { T } from "absent"; import { type U, sep } from "node:path"; sep'), '/');
  await failure(sandbox.run('enum E { A }'), 'syntax', { message: /enum/ });
  await failure(sandbox.run('let a: number = 1;\nlet b = (;'), 'syntax', { stack: /^snippet\.js:2\n/ });
});

test('imports come first, wherever they stand', async () => {
  const sandbox = await create();
  const source = 'const before = join("a", "b");\nimport path, { join, sep as s } from "node:path"\nimport * as util from "util";\n[before, path.sep, s, util.format("%d", 1), (await import("node:path")).sep, "😀"]';
  assert.deepStrictEqual(await valueOf(sandbox, source), ['a/b', '/', '/', '1', '/', '😀']);
  await failure(sandbox.run('\nimport { absent } from "node:path";'), 'threw', { name: 'SyntaxError', stack: /^snippet\.js:2\n/ });
  await failure(sandbox.run('import { a b } from "node:path";'), 'syntax');
});

test('an imported name is live and constant, as in a module', async () => {
  const sandbox = await create({ modules: ['live'], setup: 'import { count as early, next } from "live"; next()' });
  const source = 'import { count, step } from "live"; let sum = 0; for (let i = 0; i < 1000; i++) next(), sum += count; [count, early, sum, step, "count" in globalThis]';
  assert.deepStrictEqual(await valueOf(sandbox, source), [1001, 1001, 501_500, 1, false]);
  for (const name of ['count', 'step']) await failure(sandbox.run(`import { ${name} } from "live"; ${name} = 5`), 'threw', { name: 'TypeError' });
  const session = await sandbox.session();
  await session.run('import { count } from "live"; import crypto from "node:crypto"');
  assert.deepStrictEqual(await valueOf(session, 'next(); [count, crypto === globalThis.crypto]'), [2, false]);
  assert.strictEqual(await valueOf(session, 'var count = 7; next(); count'), 7);
});

test("a snippet's own Set, Object or structuredClone does not break its console or its value", async () => {
  const source = `class Set {} class Map {} const Object = 1, Array = 2; function structuredClone() { return 5; }
    for (let i = 0; i < input; i++) require('node:util').inspect({ a: [i] });
    console.log({ a: [1] }); [undefined, Object]`;
  const sandbox = await create();
  for (const input of [0, 1000]) assert.deepStrictEqual(await sandbox.run(source, { input }), { value: [undefined, 1], output: '{ a: [ 1 ] }\n' });
});

test('the output is all that was printed, in order, by the time that everything has finished', async () => {
  const sandbox = await create();
  const { output } = await sandbox.run(`
    setTimeout(() => console.log('later'), 1);
    console.log('a', 1, { b: [new Map([[1, 2]])] });
    console.error('"quoted"\\t\\0');
    process.stdout.write(new Uint8Array([0x78, 0xff, 0x0a]));`);
  assert.strictEqual(output, 'a 1 { b: [ Map(1) { 1 => 2 } ] }\n"quoted"\t\0\nx\ufffd\nlater\n');
});

test('an error keeps its name, message, code and lines, and the output so far', async () => {
  const sandbox = await create();
  const source = 'import "node:path";\nconsole.log("before");\nfunction f(n: number) { throw Object.assign(new RangeError("bad"), { code: "E_BAD" }); }\nawait null;\nf(1);';
  await failure(sandbox.run(source), 'threw', {
    name: 'RangeError',
    message: 'bad',
    errorCode: 'E_BAD',
    output: 'before\n',
    stack: 'RangeError: bad\n    at f (snippet.js:3:45)\n    at snippet.js:5:1',
  });
  await failure(sandbox.run('1;\nlet let = 1'), 'syntax', { name: 'SyntaxError', stack: /^snippet\.js:2\nlet let = 1\n {4}\^/ });
  await failure(sandbox.run('throw new Error("outer", { cause: new Error("inner") })'), 'threw', { message: 'outer', stack: /\nCaused by: inner$/ });
  await failure(sandbox.run('throw Object.assign(new Error("a\\0b"), { code: 404 })'), 'threw', { message: 'a\0b', errorCode: 404 });
  await failure(sandbox.run('JSON.parse("{")'), 'threw', { name: 'SyntaxError' });
  await failure(sandbox.run('(function f() { f(); })()'), 'threw', { name: 'RangeError' });
});

test('anything may be thrown', async () => {
  const sandbox = await create();
  await failure(sandbox.run('\nthrow "text"'), 'threw', { name: 'Error', message: 'text', stack: 'Error: text\n    at snippet.js:2:1' });
  await failure(sandbox.run('throw { a: 1 }'), 'threw', { message: '{ a: 1 }' });
  await failure(sandbox.run('throw undefined'), 'threw', { message: 'undefined' });
  await failure(sandbox.run('throw Symbol("s")'), 'threw', { message: 'Symbol(s)' });
  await failure(sandbox.run('const { proxy, revoke } = Proxy.revocable({}, {}); revoke(); throw proxy'), 'threw');
  await failure(sandbox.run('throw { get message() { throw 1; } }'), 'threw');
  const { message } = await failure(sandbox.run('throw new Error("x".repeat(1e6))'), 'threw', { message: /cut short\)$/ });
  assert.ok(message.length < 40_000);
  await failure(sandbox.run('process.exit(3)'), 'threw', { message: /process\.exit\(3\)/ });
});

test('what nothing catches fails the run, unless the snippet listens for it', async () => {
  const sandbox = await create();
  await failure(sandbox.run('Promise.reject(new Error("lost")); 1'), 'threw', { message: 'lost' });
  await failure(sandbox.run('setInterval(() => { throw new Error("late"); }, 1); 1'), 'threw', { message: 'late' });
  await failure(sandbox.run('process.on("uncaughtException", () => {}); throw new Error("at the top")'), 'threw', { message: 'at the top' });
  const result = await sandbox.run('process.on("unhandledRejection", (reason) => console.log(reason)); Promise.reject("heard"); 1');
  assert.deepStrictEqual(result, { value: 1, output: 'heard\n' });
});

test('it has the web platform, ciphers, time zones and locales', async () => {
  const sandbox = await create();
  const source = `[
    await new Response(new Blob(['text']).stream().pipeThrough(new CompressionStream('gzip')).pipeThrough(new DecompressionStream('gzip'))).text(),
    Buffer.from(await crypto.subtle.digest('SHA-256', new Uint8Array())).toString('hex').slice(0, 8),
    require('node:crypto').randomBytes(4).length,
    new URL('b', 'https://example.com/a').href,
    new Date(0).toLocaleTimeString('de-DE', { timeZone: 'Asia/Tokyo' }),
  ]`;
  assert.deepStrictEqual(await valueOf(sandbox, source), ['text', 'e3b0c442', 4, 'https://example.com/b', '09:00:00']);
});
