// The environment, environment data, standard streams and errors, between a parent and its children.
'use strict';
const assert = require('node:assert');
const { once } = require('node:events');
const { Worker, SHARE_ENV, setEnvironmentData } = require('node:worker_threads');

const start = (source, options) => new Worker(`const threads = require('worker_threads'); ${source}`, { eval: true, ...options });
const ask = async (expression, options) => (await once(start(`threads.parentPort.postMessage(${expression})`, options), 'message'))[0];

process.exitCode = 1;
(async () => {
  process.env.COLOUR = 5;
  const copied = ask('[process.env.COLOUR, process.env.COLOUR = "child"]');
  process.env.COLOUR = 'later';
  assert.deepStrictEqual([await copied, process.env.COLOUR], [['5', 'child'], 'later']);
  assert.deepStrictEqual(await ask('{ ...process.env }', { env: { ONLY: 1 } }), { ONLY: '1' });
  await ask('delete process.env.COLOUR', { env: SHARE_ENV });
  assert.ok(!('COLOUR' in process.env));

  setEnvironmentData('key', { n: 1 });
  const resourceLimits = { cpuMs: 1e6 };
  const answer = await ask('[threads.getEnvironmentData("key"), threads.resourceLimits.cpuMs]', { resourceLimits });
  assert.deepStrictEqual(answer, [{ n: 1 }, 1e6]);

  const nested = `new threads.Worker('console.log("grandchild")', { eval: true })`;
  const worker = start(`process.stdin.pipe(process.stdout); process.stdin.on('end', () => ${nested})`, { stdin: true, stdout: true });
  worker.stdin.write('é ');
  worker.stdin.end(Buffer.from('bytes '));
  let output = '';
  for await (const text of worker.stdout.setEncoding('utf8')) output += text;
  assert.strictEqual(output, 'é bytes grandchild\n');

  const thrower = 'throw Object.assign(new RangeError("m", { cause: new TypeError("c") }), { code: "E", f() {} })';
  const [error] = await once(start(thrower), 'error');
  assert.ok(error instanceof RangeError && error.cause instanceof TypeError);
  assert.deepStrictEqual([error.message, error.code, error.f], ['m', 'E', undefined]);
  assert.strictEqual((await once(new Worker('./absent.js'), 'error'))[0].code, 'MODULE_NOT_FOUND');
  assert.deepStrictEqual(await once(start('process.exit(7)'), 'exit'), [7]);

  class Named extends Worker {
    label = 'named';
  }
  const named = new Named('', { eval: true });
  assert.ok(named instanceof Named && named instanceof Worker && worker instanceof Worker && named.label === 'named');
  assert.strictEqual(worker.constructor, Worker);
  process.exitCode = 0;
})();
