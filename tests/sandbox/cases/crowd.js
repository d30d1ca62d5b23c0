'use strict';
const assert = require('node:assert');
const { create, failure, isModule, latch, test, valueOf } = require('../common');

const COUNT = process.env.MAYFLY_TEST_MODE ? 100 : 1000;

test('a crowd of runs is under way at once, beside some that fail', async () => {
  let arrivals = 0, open;
  const allHaveArrived = new Promise((resolve) => (open = resolve));
  async function meet(n) {
    if (++arrivals === COUNT) open();
    await allHaveArrived;
    return n * 2;
  }
  const sandbox = await create({ modules: ['counter'], tools: { meet }, limits: { memoryMb: 4 } });
  const failures = [
    failure(sandbox.run('for (;;);', { limits: { cpuMs: 20 } }), 'cpu'),
    failure(sandbox.run('for (const all = []; ; ) all.push(new Array(1e4).fill(0))'), 'memory'),
  ];
  const numbers = Array.from({ length: COUNT }, (_, n) => n);
  const results = await Promise.all(numbers.map((input) => sandbox.run('console.log(input); (await tools.meet(input)) + require("counter").next()', { input })));
  assert.deepStrictEqual(results, numbers.map((n) => ({ value: n * 2 + 1, output: `${n}\n` })));
  await Promise.all(failures);
});

test('runs past the limit wait their turn', async () => {
  const begun = [];
  let inside = 0, most = 0;
  async function visit(n) {
    begun.push(n);
    most = Math.max(most, ++inside);
    await new Promise(setImmediate);
    inside--;
    return n;
  }
  const sandbox = await create({ tools: { visit }, limits: { runs: 1 } });
  const numbers = Array.from({ length: 50 }, (_, n) => n);
  assert.deepStrictEqual(await Promise.all(numbers.map((input) => valueOf(sandbox, 'tools.visit(input)', { input }))), numbers);
  assert.deepStrictEqual([begun, most], [numbers, 1]);
});

test('a run that waits its turn does not time out, but can be aborted or closed', async () => {
  const { tool, reached } = latch();
  const sandbox = await create({ tools: { tool }, limits: { runs: 1 } });
  const controller = new AbortController();
  const closed = [failure(sandbox.run('tools.tool()'), 'closed'), failure(sandbox.run('1', { limits: { timeoutMs: 1 } }), 'closed')];
  const aborted = failure(sandbox.run('1', { signal: controller.signal }), 'aborted');
  await reached;
  await failure((await sandbox.session()).run('tools.tool()', { limits: { timeoutMs: 5 } }), 'timeout');
  controller.abort();
  await aborted;
  await sandbox.close();
  await Promise.all(closed);
});

test('a session past the limit is refused until another is closed', async () => {
  const sandbox = await create({ limits: { sessions: 2 } });
  const first = await sandbox.session(), second = await sandbox.session();
  await failure(sandbox.session(), 'denied', { message: /2 are open already \(limits\.sessions\)/ });
  await first.close();
  await first.close();
  const third = await sandbox.session();
  await failure(sandbox.session(), 'denied');
  assert.deepStrictEqual(await Promise.all([second, third].map((session) => valueOf(session, '1'))), [1, 1]);
});

test('when all together take too much memory, the largest is ended', async () => {
  const sandbox = await create({ tools: { hang: latch().tool }, limits: { totalMemoryMb: 40 } });
  const small = await sandbox.session();
  await small.run('const kept = new Uint8Array(15e6)');
  await failure(sandbox.run('const large = new Uint8Array(30e6); await tools.hang()'), 'memory', { message: /40 MiB \(limits\.totalMemoryMb\)/ });
  assert.strictEqual(await valueOf(small, 'kept.length'), 15e6);
});

test('an abort or a close may come at any moment', async () => {
  const sandbox = await create({ tools: { echo: (value) => value }, limits: { runs: 3 } });
  const session = await sandbox.session();
  const outcomes = [];
  for (let turn = 0; turn < COUNT / 5; turn++) {
    const controller = new AbortController();
    const running = (turn % 2 ? session : sandbox).run('await tools.echo(input)', { input: turn, signal: controller.signal });
    outcomes.push(running.then(({ value }) => value === turn, ({ code }) => code === 'aborted' || code === 'closed'));
    for (let i = 0; i < turn % 7; i++) await new Promise(setImmediate);
    if (turn % 3) controller.abort();
  }
  await sandbox.close();
  assert.ok((await Promise.all(outcomes)).every(Boolean));
});

if (isModule) {
  test('a sandbox that nothing refers to still finishes its runs, and ends with its worker', async () => {
    const { Sandbox } = require('mayfly:sandbox');
    const limits = { cpuMs: Infinity, timeoutMs: Infinity };
    assert.strictEqual(await Sandbox.create({ tools: { collect: () => gc() }, limits }).then((sandbox) => valueOf(sandbox, 'await tools.collect(); 1')), 1);

    const { Worker } = require('node:worker_threads');
    const worker = new Worker(`
      const tools = { begun: () => require('node:worker_threads').parentPort.postMessage(0) };
      require('mayfly:sandbox').Sandbox.create({ tools, limits: { cpuMs: Infinity, timeoutMs: Infinity } }).then((sandbox) => sandbox.run('for (;;) await tools.begun();'));`, { eval: true });
    await new Promise((resolve) => worker.once('message', resolve));
    await worker.terminate();
    while (require('mayfly:runtime').statistics().workers !== 0) await new Promise(setImmediate);
  });
}
