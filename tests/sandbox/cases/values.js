'use strict';
const assert = require('node:assert');
const { create, failure, test, valueOf } = require('../common');

function examples() {
  const ring = { list: [] };
  ring.list.push(ring, new Map([['self', ring]]));
  return [
    undefined, null, true, -0, NaN, -Infinity, 1.5, 2 ** 60, -(10n ** 30n), '', 'é😀\ud800\n"\u2028',
    [1, [undefined]], { a: undefined, 1: 2 }, { $mayfly: 'undefined', value: { $mayfly: 1 } }, JSON.parse('{"__proto__": {"a": null}, "b": "$mayfly"}'),
    new Date(5), /a\/b/giu, new Map([[{ k: 1 }, new Set([1n])]]), new Uint8Array([1, 255]), new Float64Array([0.5]), new ArrayBuffer(3), ring,
    Object.assign(new Array(3), { 1: undefined }), Object.assign(new Array(2), { 0: 1, extra: 2 }), 'abc'.match(/b/), Object(1n), Object('text'), Object(-0),
  ];
}

test('inputs, values, and the arguments and results of tools are cloned', async () => {
  const seen = [];
  const sandbox = await create({ tools: { echo: (value) => (seen.push(value), value) } });
  for (const input of examples()) assert.deepStrictEqual(await valueOf(sandbox, 'await tools.echo(input)', { input }), input);
  assert.deepStrictEqual(seen, examples());
  assert.deepStrictEqual(await valueOf(sandbox, '[input instanceof Map, input.constructor.constructor === Function]', { input: new Map() }), [true, true]);
});

test('an object that appears twice arrives as one', async () => {
  const sandbox = await create({ tools: { pass: (...values) => values } });
  const trip = (input) => valueOf(sandbox, 'await tools.pass(...input)', { input });
  for (const shared of [{}, [], new Map(), new Set(), new Date(1), /a/, new Error('e'), new Uint8Array(1), Object(1)]) {
    const [first, { b, 1: numbered }, map, set, error] = await trip([shared, { b: shared, 1: shared }, new Map([[shared, shared]]), new Set([shared]), new Error('', { cause: shared })]);
    assert.ok([b, numbered, map.get(first), ...set, error.cause].every((other) => other === first), `${shared}`);
  }
  const [many, last] = await valueOf(sandbox, 'const many = Array.from({ length: 20 }, () => ({})); [many, many[19]]');
  assert.ok(last === many[19] && last !== many[18]);

  let doubled = await valueOf(sandbox, 'let doubled = []; for (let i = 0; i < 100; i++) doubled = [doubled, doubled]; doubled');
  for (let i = 0; i < 100; i++, [doubled] = doubled) assert.strictEqual(doubled[0], doubled[1]);

  const buffer = new ArrayBuffer(8);
  const [whole, words, view] = await trip([buffer, new Uint16Array(buffer, 2, 2), new DataView(buffer, 1, 3)]);
  assert.deepStrictEqual([words.buffer === whole, words.byteOffset, words.length, view.buffer === whole, view.byteLength], [true, 2, 2, true, 3]);
});

test('the holes of an array take no memory', async () => {
  const sparse = await valueOf(await create({ limits: { memoryMb: 8 } }), 'input[4e9] = 1; input', { input: Object.assign([], { 3e7: 0 }) });
  assert.deepStrictEqual([sparse.length, Object.entries(sparse)], [4e9 + 1, [['30000000', 0], ['4000000000', 1]]]);
});

test('only data is kept', async () => {
  const sandbox = await create();
  assert.deepStrictEqual(await valueOf(sandbox, 'new (class { a = 1; get b() { return 2; } toJSON() {} })'), { a: 1 });
  assert.deepStrictEqual(await valueOf(sandbox, '({ get a() { return 1; }, [Symbol()]: 2 })'), { a: 1 });
  assert.deepStrictEqual(await valueOf(sandbox, 'Array.prototype.toJSON = () => "hook"; ({ a: [1] })'), { a: [1] });
  const error = await valueOf(sandbox, 'new TypeError("as a value")');
  assert.ok(error instanceof TypeError && error.message === 'as a value');
});

test('what cannot be cloned is refused', async () => {
  const sandbox = await create({ tools: { echo: (value) => value, secretive: () => function secret() {} } });
  for (const source of ['() => 1', 'Symbol()', '({ a: [Promise.resolve()] })', 'new WeakMap()']) {
    await failure(sandbox.run(`console.log(1); ${source}`), 'threw', { name: 'DataCloneError', message: /^The value of the last expression cannot leave the sandbox: /, output: '1\n' });
  }
  await failure(sandbox.run('({ get a() { throw new Error("getter"); } })'), 'threw', { message: /getter$/ });
  await failure(sandbox.run('await tools.echo(() => {})'), 'threw', { name: 'DataCloneError' });
  await failure(sandbox.run('await tools.secretive()'), 'threw', { message: "The result of the tool 'secretive' cannot be cloned" });
  await assert.rejects(sandbox.run('1', { input: () => {} }), { name: 'DataCloneError' });
});

if (process.env.MAYFLY_TEST_MODE !== 'stress') {
  test('what is nested too deep is refused', async () => {
    await failure((await create()).run('let deep = []; for (let i = 0; i < 1e5; i++) deep = [deep]; deep'), 'threw', { name: 'RangeError' });
  });
}

test("a tool's error reaches the snippet as a name, a message and a code", async () => {
  const tools = {
    name: () => 'own',
    viaThis() { return this.name(); },
    async fail() { throw Object.assign(new TypeError('no such row'), { code: 'E_ROW', query: 'secret' }); },
    failOddly() { throw 42; },
  };
  const sandbox = await create({ tools });
  assert.deepStrictEqual(await valueOf(sandbox, '[Object.keys(tools), tools.fail.name, await tools.viaThis()]'), [Object.keys(tools), 'fail', 'own']);
  const source = 'await tools.fail().catch((error) => [error instanceof TypeError, error.message, { ...error }, error.stack.includes("values.js")])';
  assert.deepStrictEqual(await valueOf(sandbox, source), [true, 'no such row', { code: 'E_ROW' }, false]);
  await failure(sandbox.run('await tools.fail()'), 'threw', { name: 'TypeError', message: 'no such row', errorCode: 'E_ROW' });
  await failure(sandbox.run('tools.failOddly(); 1'), 'threw', { message: '42' });
});

test('a tool that has been called runs, though the run fails at once', async () => {
  let note;
  const noted = new Promise((resolve) => (note = resolve));
  await failure((await create({ tools: { note } })).run('tools.note("last words"); throw 1'), 'threw');
  assert.strictEqual(await noted, 'last words');
});

test('calls of tools overlap, may answer in any order, and are waited for', async () => {
  const waiting = [];
  const tools = {
    meet: (n) => new Promise((resolve) => waiting.push(() => resolve(n)) === 3 && waiting.reverse().forEach((answer) => answer())),
    nested: () => valueOf(sandbox, '"inner"'),
  };
  const sandbox = await create({ tools });
  assert.deepStrictEqual(await valueOf(sandbox, 'await Promise.all([1, 2, 3].map((n) => tools.meet(n)))'), [1, 2, 3]);
  assert.deepStrictEqual(await sandbox.run('tools.nested().then(console.log); 1'), { value: 1, output: 'inner\n' });
});
