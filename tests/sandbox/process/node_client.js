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

test('a value that a snippet has forged fails only its own run', async () => {
  const sandbox = await create(), { pid } = sandbox;
  const forge = (json) => `const { create } = Object; Object.create = () => Object.assign(create(null), { toJSON: () => (${json}) }); ({ a: undefined })`;
  await failure(sandbox.run(forge('{ $mayfly: "Function", value: "" }')), 'threw', { message: /unknown tag/ });
  await valueOf(sandbox, forge('{ $mayfly: "object", value: [["__proto__", { polluted: true }]] }'));
  assert.strictEqual({}.polluted, undefined);
  assert.strictEqual(sandbox.pid, pid);
});
