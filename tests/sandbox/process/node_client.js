// What the Node client does beyond the cases that it shares with the module.
'use strict';
const assert = require('node:assert');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { create, failure, latch, test, valueOf } = require('../common');

test('if the process dies, the runs under way fail, and the next starts another', async () => {
  const { tool, reached } = latch();
  let setups = 0;
  const sandbox = await create({ tools: { tool, count: () => ++setups }, setup: 'const number = await tools.count()' });
  const session = await sandbox.session(), { pid } = sandbox;
  const failures = [sandbox, session].map((runner) => failure(runner.run('await tools.tool()'), 'crashed', { message: /killed by SIGKILL/ }));
  await reached;
  process.kill(pid, 'SIGKILL');
  await Promise.all(failures);
  assert.deepStrictEqual(await Promise.all([valueOf(sandbox, 'number'), valueOf(sandbox, 'number')]), [2, 2]);
  assert.notStrictEqual(sandbox.pid, pid);
  await failure(session.run('1'), 'crashed');
});

test('a command that is missing is named', async () => {
  await failure(create({ command: './absent' }), 'crashed', { message: /Cannot start '.*absent'/ });
});

test("the process has none of the host's other variables, and has gone once it is closed", async () => {
  const sandbox = await create(), { pid } = sandbox;
  assert.doesNotMatch(fs.readFileSync(`/proc/${pid}/environ`, 'utf8'), /HOST_SECRET/);
  await sandbox.close();
  assert.ok(!fs.existsSync(`/proc/${pid}`));
});

test('a sandbox keeps its program running only while a run is under way', () => {
  const program = `require(${JSON.stringify(require.resolve('../../../clients/node'))}).Sandbox.create({ limits: { timeoutMs: Infinity } })
    .then((sandbox) => sandbox.run('await new Promise((resolve) => setTimeout(resolve, 5, "done"))')).then(({ value }) => console.log(value))`;
  assert.strictEqual(execFileSync(process.execPath, ['-e', program], { encoding: 'utf8' }), 'done\n');
});

test('a session or a sandbox that nothing refers to is closed, once its runs are over', () => {
  const program = `
    const { Sandbox } = require(${JSON.stringify(require.resolve('../../../clients/node'))});
    const collect = () => (gc(), new Promise((resolve) => setTimeout(resolve, 1)));
    async function open() {
      const sandbox = await Sandbox.create({ tools: { collect }, limits: { timeoutMs: Infinity, sessions: 1 } });
      await sandbox.session();
      let session;
      while (!session) session = await sandbox.session().catch(collect);
      open.running = session.run('await tools.collect(); await tools.collect(); 1');
      return sandbox.pid;
    }
    open().then(async (pid) => {
      console.log((await open.running).value);
      while (require('node:fs').existsSync('/proc/' + pid)) await collect();
    });`;
  assert.strictEqual(execFileSync(process.execPath, ['--expose-gc', '-e', program], { encoding: 'utf8', timeout: 100_000 }), '1\n');
});

test("one of Node's Buffers brings only its own bytes", async () => {
  assert.deepStrictEqual(await valueOf(await create(), 'input.map(({ buffer }) => buffer.byteLength)', { input: [Buffer.from('ab'), Buffer.from('c')] }), [2, 1]);
});

test('a value that a snippet has forged fails only its own run', async () => {
  const sandbox = await create(), { pid } = sandbox;
  const forge = (json) => `const { create } = Object; Object.create = () => Object.assign(create(null), { toJSON: () => (${json}) }); ({ a: undefined })`;
  await failure(sandbox.run(forge('{ $mayfly: "Function", value: "" }')), 'threw', { message: /unknown tag/ });
  for (const shared of ['{ $mayfly: "ref", value: 0 }', '{ $mayfly: "view", value: ["Uint8Array", 1e9] }', '1']) {
    await failure(sandbox.run(forge(`{ $mayfly: "graph", value: [{ $mayfly: "ref", value: 0 }, [${shared}]] }`)), 'threw', { name: 'DataCloneError' });
  }
  await valueOf(sandbox, forge('{ $mayfly: "object", value: [["__proto__", { polluted: true }]] }'));
  assert.strictEqual({}.polluted, undefined);
  assert.strictEqual(sandbox.pid, pid);
});
