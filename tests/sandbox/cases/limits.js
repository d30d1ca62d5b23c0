'use strict';
const assert = require('node:assert');
const { Sandbox, create, failure, latch, test, valueOf } = require('../common');

test('CPU time', async () => {
  const sandbox = await create({ setup: 'let release; new Promise((resolve) => (release = resolve)).then(() => { for (;;); }); 0' });
  const limits = { cpuMs: 100 };
  await failure(sandbox.run('console.log("before");\nfunction spin() { for (;;); }\ntry { spin(); } finally { console.log("after"); }', { limits }), 'cpu', {
    message: /100 ms of CPU time \(limits\.cpuMs\)/,
    stack: /\n {4}at spin \(snippet\.js:2:\d+\)\n {4}at snippet\.js:3:7$/,
    output: 'before\n',
  });
  const spinners = [
    'for (;;) await null',
    'setTimeout(() => { for (;;); })',
    '({ get a() { for (;;); } })',
    'throw { get message() { for (;;); } }',
    '/^(a*)*\\1b$/.test("a".repeat(100))',
  ];
  await Promise.all(spinners.map((source) => failure(sandbox.run(source, { limits: { cpuMs: 20 } }), 'cpu')));
  await failure(sandbox.run('release()', { limits: { timeoutMs: 50 } }), 'timeout');
});

test('wall time', async () => {
  const sandbox = await create({ tools: { hang: latch().tool }, limits: { timeoutMs: 30 } });
  const waiters = ['setInterval(() => {}, 5)', 'await new Promise(() => {})', 'await tools.hang()', 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0)'];
  await Promise.all(waiters.map((source) => failure(sandbox.run(source), 'timeout', { message: /30 ms \(limits\.timeoutMs\)/ })));
  assert.strictEqual(await valueOf(sandbox, 'setInterval(() => {}, 1e6).unref(); 1', { limits: { timeoutMs: Infinity } }), 1);
});

test('memory', async () => {
  const sandbox = await create({ tools: { hang: latch().tool }, limits: { memoryMb: 4 } });
  await failure(sandbox.run('console.log("before");\nfor (const all = []; ; ) try { all.push(new Array(1e4).fill(0)); } catch {}'), 'memory', {
    message: /4 MiB \(limits\.memoryMb\)/,
    stack: /at snippet\.js:2:/,
    output: 'before\n',
  });
  await failure(sandbox.run('for (const text = "x".repeat(1e5); ; ) tools.hang(text)'), 'memory');
  await failure(sandbox.run('1', { input: 'x'.repeat(5e6) }), 'memory');
  assert.strictEqual(await valueOf(sandbox, 'input.length', { input: 'x'.repeat(5e6), limits: { memoryMb: 32 } }), 5e6);
});

test('output', async () => {
  const sandbox = await create({ limits: { outputKb: 1 } });
  await failure(sandbox.run('for (;;) try { console.log("€€€"); } catch {}'), 'output', { message: /1 KiB \(limits\.outputKb\)/, output: `${'€€€\n'.repeat(102)}€` });
  assert.strictEqual((await sandbox.run('console.log("x".repeat(1023))')).output.length, 1024);
  const { output } = await failure((await create()).run('for (const line = "x".repeat(1e5); ; ) process.stderr.write(line)'), 'output');
  assert.strictEqual(output.length, 1024 * 1024);
});

test("output, and the copy of a value, count as a run's memory", async () => {
  const sandbox = await create({ limits: { memoryMb: 4, outputKb: Infinity } });
  const print = 'for (let i = 0, line = "x".repeat(1e5); i < input; i++) process.stdout.write(line)';
  await failure(sandbox.run(print, { input: 50 }), 'memory');
  await failure(sandbox.run('"x".repeat(2.5e6)'), 'memory');
  const session = await sandbox.session();
  for (let i = 0; i < 5; i++) assert.strictEqual((await session.run(print, { input: 10 })).output.length, 1e6);
});

test('an AbortSignal', async () => {
  const { tool, reached } = latch();
  const sandbox = await create({ tools: { tool } });
  const controller = new AbortController();
  const running = sandbox.run('console.log("before"); tools.tool(); for (;;);', { signal: controller.signal });
  await reached;
  assert.strictEqual(await valueOf(sandbox, '"beside it"'), 'beside it');
  controller.abort('why');
  await failure(running, 'aborted', { name: 'AbortError', cause: 'why', output: 'before\n' });
  await failure(sandbox.run('1', { signal: controller.signal }), 'aborted', { cause: 'why' });
});

test('closing fails what is under way, and what comes later', async () => {
  const { tool, reached } = latch();
  const sandbox = await create({ tools: { tool } });
  const session = await sandbox.session();
  const failures = [sandbox, session].map((runner) => failure(runner.run('await tools.tool()'), 'closed'));
  await reached;
  await sandbox.close();
  await Promise.all([...failures, failure(sandbox.run('1'), 'closed'), failure(session.run('1'), 'closed'), failure(sandbox.session(), 'closed')]);
});

test('a mistaken option is named', async () => {
  const mistakes = [
    [{ limit: {} }, /limit/],
    [{ limits: { cpu: 1 } }, /no limit 'cpu'/],
    [{ limits: { cpuMs: NaN } }, /cpuMs/],
    [{ limits: { memoryMb: '1' } }, /memoryMb/],
    [{ modules: 'counter' }, /modules/],
    [{ modules: ['../counter'] }, /not the name of an npm package/],
    [{ tools: { a: 1 } }, /tools\.a/],
    [{ network: { origins: ['https://example.com/path'] } }, /not an origin/],
    [{ setup: 1 }, /setup/],
  ];
  for (const [options, message] of mistakes) await assert.rejects(Sandbox.create(options), { name: 'TypeError', message });
  await assert.rejects(Sandbox.create({ modules: ['absent'] }), { code: 'MODULE_NOT_FOUND', message: /'absent'/ });
  const sandbox = await create();
  await assert.rejects(sandbox.run(1), { name: 'TypeError', message: /source/ });
  await assert.rejects(sandbox.run('1', { limits: { runs: 1 } }), { name: 'TypeError', message: /runs is for a whole sandbox/ });
  await assert.rejects(sandbox.run('1', { inputs: 1 }), { name: 'TypeError', message: /inputs/ });
});
