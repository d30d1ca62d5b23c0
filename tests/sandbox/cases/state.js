'use strict';
const assert = require('node:assert');
const { create, failure, latch, test, valueOf } = require('../common');

test('each run starts from what the setup has left, and from nothing else', async () => {
  let calls = 0;
  const sandbox = await create({
    modules: ['counter'],
    tools: { seed: () => ++calls * 10 },
    setup: 'import { next } from "counter"; const table = new Map([["seed", await tools.seed()]]), { seed } = tools; next(); process.env.A = "set"; console.log("unseen"); setTimeout(() => table.set("late", 1));',
  });
  const source = `
    const seen = [next(), [...table], process.env.A, typeof leaked, [].leaked];
    table.clear(); process.env.A = globalThis.leaked = Array.prototype.leaked = 'leaked';
    seen`;
  for (let i = 0; i < 3; i++) assert.deepStrictEqual(await sandbox.run(source), { value: [2, [['seed', 10], ['late', 1]], 'set', 'undefined', undefined], output: '' });
  assert.strictEqual(await valueOf(sandbox, 'seed()'), 20);
  assert.strictEqual(await valueOf(sandbox, 'const table = "own"; table'), 'own');
});

test('no two runs draw the same random values, though the setup has drawn some', async () => {
  const setup = `
    const node = require('node:crypto'), hex = (bytes) => Buffer.from(bytes).toString('hex');
    const draw = async () => [
      Math.random(), crypto.randomUUID(), hex(crypto.getRandomValues(new Uint8Array(16))),
      node.randomUUID(), hex(node.randomBytes(16)), node.randomInt(2 ** 47),
      hex(await crypto.subtle.exportKey('raw', await crypto.subtle.generateKey({ name: 'AES-GCM', length: 128 }, true, ['encrypt']))),
      new Response(new FormData()).headers.get('content-type'),
    ];
    await draw()`;
  const sandbox = await create({ setup });
  const draws = (await Promise.all([1, 2, 3].map(() => valueOf(sandbox, 'draw()')))).flat();
  assert.strictEqual(new Set(draws).size, 3 * 8);
});

test('a setup that fails, or leaves what cannot be forked, is refused', async () => {
  await failure(create({ setup: 'console.log(1);\nthrow new Error("no")' }), 'threw', { message: 'no', stack: /setup\.js:2/, output: '1\n' });
  await assert.rejects(create({ setup: 'for (;;);', limits: { setupMs: 100 } }), { code: /cpu|timeout/, message: /setupMs/ });
  await failure(create({ setup: 'setInterval(() => {}, 1e6)' }), 'threw', { message: /cannot become a template: it has .*timer/ });
  await failure(create({ setup: 'await new Promise(() => {})' }), 'threw', { message: /promise that nothing is left to settle/ });
  await failure(create({ setup: 'globalThis.shared = new SharedArrayBuffer(1)' }), 'threw', { message: /SharedArrayBuffer/ });
});

test('a session keeps its state, and takes its runs in turn', async () => {
  const sandbox = await create({ modules: ['counter'], tools: { echo: (value) => value } });
  const session = await sandbox.session(), other = await sandbox.session();
  await session.run('import { next } from "counter"; const log = []; let step = 1; var kept = 2; function add(x) { log.push(x * step); }');
  const outputs = await Promise.all([1, 2, 3].map(async (input) => (await session.run('add(await tools.echo(input)); console.log(next())', { input })).output));
  assert.deepStrictEqual(outputs, ['1\n', '2\n', '3\n']);
  assert.deepStrictEqual(await valueOf(session, 'const step = 10, kept = 3, input = 0; add(kept); log'), [1, 2, 3, 30]);
  assert.deepStrictEqual(await valueOf(session, 'var step = 100; add(input); log.at(-1)', { input: 4 }), 400);
  assert.deepStrictEqual(await valueOf(other, '[typeof log, require("counter").next()]'), ['undefined', 1]);

  await session.run('let release; const gate = new Promise((resolve) => (release = resolve)).then((n) => n + 1);');
  assert.strictEqual(await valueOf(session, 'release(1); gate'), 2);
  await session.close();
  await failure(session.run('1'), 'closed');
  assert.strictEqual(await valueOf(other, '1'), 1);
});

test('a session goes on after a failure, without what that run had started', async () => {
  const session = await (await create({ tools: { hang: latch().tool } })).session();
  await session.run('let count = 0');
  const litter = 'setInterval(() => console.log("litter"), 1); tools.hang();';
  await failure(session.run(`count++; ${litter} queueMicrotask(() => count++); throw 1`), 'threw');
  await failure(session.run('count +'), 'syntax');
  await failure(session.run(`${litter} for (;;);`, { limits: { cpuMs: 20 } }), 'cpu');
  await failure(session.run(litter, { limits: { timeoutMs: 20 } }), 'timeout');
  await failure(session.run(`${litter} for (;;) console.log({})`, { limits: { outputKb: 1 } }), 'output');
  await failure(session.run('() => {}'), 'threw');
  assert.deepStrictEqual(await session.run('await new Promise((resolve) => setTimeout(resolve, 5)); count'), { value: 1, output: '' });
});

test("a session's runs can be aborted, waiting or not", async () => {
  const { tool, reached } = latch();
  const session = await (await create({ tools: { tool } })).session();
  const [first, second] = [new AbortController(), new AbortController()];
  const running = failure(session.run('var ran = [1]; tools.tool(); for (;;);', { signal: first.signal }), 'aborted');
  const waiting = failure(session.run('ran.push(2)', { signal: second.signal }), 'aborted');
  const last = valueOf(session, 'ran');
  await reached;
  second.abort();
  await waiting;
  first.abort();
  await running;
  assert.deepStrictEqual(await last, [1]);
});

test('a session ends when it runs out of memory, or what a run has left behind spins', async () => {
  const sandbox = await create({ limits: { memoryMb: 4 } });
  const hoarder = await sandbox.session(), spinner = await sandbox.session();
  await failure(hoarder.run('for (const all = []; ; ) all.push(new Array(1e4).fill(0))'), 'memory');
  await failure(hoarder.run('1'), 'closed', { message: /out of memory/ });
  await spinner.run('let release; new Promise((resolve) => (release = resolve)).then(() => { for (;;); }); 0');
  await failure(spinner.run('release()', { limits: { cpuMs: 100 } }), 'cpu');
});
