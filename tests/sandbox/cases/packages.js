// The packages are in ../surroundings.js.
'use strict';
const assert = require('node:assert');
const { create, failure, test, valueOf } = require('../common');

test('listed packages load with their subpaths and dependencies', async () => {
  const sandbox = await create({ modules: ['counter', 'dual', 'linked'] });
  assert.deepStrictEqual(await valueOf(sandbox, '[require("counter").next(), require("counter/extra"), require("dual").kind, require("linked")]'), [1, 'more', 'commonjs', 'peer']);
  const source = 'import d, { kind } from "dual"; import { next } from "counter"; import data from "counter/data.json" with { type: "json" }; [d, kind, next(), data.extra]';
  assert.deepStrictEqual(await valueOf(sandbox, source), ['default', 'module', 1, 'more']);
  assert.strictEqual(await valueOf(sandbox, 'require(require.resolve("counter/extra"))'), 'more');
  await failure(sandbox.run('require("counter/absent")'), 'threw', { errorCode: 'MODULE_NOT_FOUND' });
  assert.strictEqual(await valueOf(await create({ modules: ['@scope/adder'], cwd: 'node_modules/unlisted' }), 'require("@scope/adder")(1, 2)'), 3);
});

test('a snippet is denied all else', async () => {
  const sandbox = await create({ modules: ['counter'] });
  const names = ['unlisted', 'counter-evil', '@scope/adder', 'project', './secret.js', './absent.js', `${process.cwd()}/secret.js`, 'counter/../unlisted/index.js',
    'fs', 'node:fs/promises', 'os', 'child_process', 'net', 'worker_threads', 'mayfly:sandbox', 'mayfly:debugger'];
  for (const name of names) {
    for (const source of ['require(input)', 'await import(input)', `import ${JSON.stringify(name)}`]) await failure(sandbox.run(source, { input: name }), 'denied');
  }
  assert.deepStrictEqual(await valueOf(sandbox, '[{ ...process.env }, process.cwd(), process.execArgv]'), [{}, '/', []]);
});

test('to a package, what is outside is missing', async () => {
  const sandbox = await create({ modules: ['counter', 'dual', 'climber'] });
  const outcome = (source, input) => sandbox.run(source, { input }).then(() => assert.fail(`${source} has loaded ${input}`), (error) => error.errorCode);
  for (const name of ['unlisted', '../../secret.js', '../../absent.js', '../../secret.json', './link.js', './up/secret.js', '../..', `${process.cwd()}/secret.js`]) {
    assert.strictEqual(await outcome('require("counter").load(input)', name), 'MODULE_NOT_FOUND', name);
  }
  for (const name of ['counter/link.js', 'counter/up/secret.js', 'counter/up', 'counter/%2e%2e/unlisted/index.js', 'dual/link', 'climber']) {
    assert.strictEqual(await outcome('await import(input)', name), 'ERR_MODULE_NOT_FOUND', name);
  }
  assert.strictEqual(await outcome('require("dual/out")'), 'ERR_INVALID_PACKAGE_TARGET');
  assert.strictEqual(await outcome('new (require("module"))("m").load(input)', `${process.cwd()}/secret.js`), 'ERR_ACCESS_DENIED');
});

test('a package may load fs and os, which reach nothing', async () => {
  const sandbox = await create({ modules: ['reader'] });
  assert.deepStrictEqual(await valueOf(sandbox, 'const { eol, has } = require("reader"); [eol, has(require.resolve("reader"))]'), ['\n', false]);
  await failure(sandbox.run('require("reader").read(input)', { input: `${process.cwd()}/secret.js` }), 'denied');
  assert.strictEqual(await valueOf(sandbox, 'require("reader").host()'), 'localhost');
});

test('a package that no template can hold is loaded by each run', async () => {
  assert.strictEqual(await valueOf(await create({ modules: ['ticker'] }), 'require("ticker")'), 'tick');
});

test('fetch reaches only the origins that are listed', async () => {
  const { LISTED, UNLISTED } = process.env;
  const source = '(await fetch(input)).text()';
  await failure((await create()).run(source, { input: LISTED }), 'denied', { message: /^fetch failed: .*127\.0\.0\.1/ });
  const sandbox = await create({ network: { origins: [LISTED, LISTED.replace('127.0.0.1', 'localhost')] } });
  assert.strictEqual(await valueOf(sandbox, source, { input: LISTED }), 'LISTED');
  assert.strictEqual(await valueOf(sandbox, source, { input: LISTED.replace('127.0.0.1', 'localhost') }), 'LISTED');
  await failure(sandbox.run(source, { input: UNLISTED }), 'denied');
  await failure(sandbox.run(source, { input: `${LISTED}/?to=${UNLISTED}` }), 'denied');
  await failure((await create({ network: { public: true } })).run(source, { input: LISTED }), 'denied');
});
