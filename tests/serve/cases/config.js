// The flags and the config file.
'use strict';
const assert = require('node:assert/strict');
const path = require('node:path');
const { run } = require('../../harness/process');
const { app } = require('../stage');

const showsEnv = app((request, env) => Response.json(env));

exports["env has variables and the operator's functions, for all tenants or for one"] = async ({ serve }) => {
  const config = `export default {
    env: { A: 'all', B: { deep: [1] }, async who(x) { return [this.tenant, x]; }, fails() { throw new RangeError('told'); },
           careless() { setTimeout(() => { throw new Error('stray'); }); } },
    tenants: { two: { env: { A: 'own', extra: () => 'extra' } } },
  };`;
  const source = app(async (request, env) => {
    await env.careless();
    return Response.json([env.A, env.B, await env.who(new Map([[1, 2]])).then(([name, map]) => name + map.size), await env.fails().catch(String), await env.extra?.()]);
  });
  for (const flags of [[], ['--fresh']]) {
    const server = await serve({ one: source, two: source }, config, ...flags);
    assert.deepEqual(JSON.parse(await server.text('one')), ['all', { deep: [1] }, 'one1', 'RangeError: told', null]);
    assert.deepEqual(JSON.parse(await server.text('two')), ['own', { deep: [1] }, 'two1', 'RangeError: told', 'extra']);
    await server.logged(/server error: Uncaught in the config file: Error: stray/);
  }
};

exports['a config file with a byte-order mark, CRLF or accents in its path reads as a clean one'] = async ({ start, write, deploy }) => {
  const json = '{\n  "env": { "WORD": "é" },\n  "folders": ["partagé"]\n}\n';
  const saved = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  const files = { 'à la #1/réglages.json': saved(json), 'à la #1/réglages.ts': saved(`const config: object = ${json};\nexport default config;`), 'à la #1/c.cjs': saved(`module.exports = ${json}`) };
  write({ ...files, 'à la #1/partagé/word.js': '' });
  deploy({ a: `import '../../à la %231/partagé/word.js';${showsEnv}` });
  for (const name of Object.keys(files)) assert.equal(await (await start(`--config=${name}`, 'tenants')).text('a'), '{"WORD":"é"}');
};

exports['a mistake is named with its key or its flag'] = async ({ program, folder, write, serve }) => {
  const { port } = await serve({ a: showsEnv });
  const refusal = async (...args) => {
    const { status, stderr } = await run(program, ['serve', '--port=0', ...args], { cwd: folder });
    assert([1, 9].includes(status), stderr);
    return stderr;
  };
  const configs = [
    ['{ limit: {} }', /c\.mjs: limit is not a setting.*limits/],
    ['{ tenants: { a: { limits: { cpuMs: "5" } } } }', /tenants\.a\.limits\.cpuMs must be a whole number from 1 to \d+, not "5"/],
    ['{ server: { stallMs: Infinity } }', /server\.stallMs must be a whole number/],
    ['{ server: { proxies: ["::1", "10.0.0.0/33"] } }', /server\.proxies\[1\] must be an address, or a range/],
    ['{ tenants: { "A.b": {} } }', /tenants\["A\.b"\] is not a name/],
    ['{ origins: ["public", "example.com"] }', /origins\[1\] must be "public", or an origin/],
    ['{ folders: ["nowhere"] }', /folders\[0\] must be a folder that exists/],
    ['{ env: { db: { query() {} } } }', /env\.db must be a function, or data/],
    ['[]', /the config must be a plain object, not a list/],
    ['{\n a b }', /c\.mjs:2/],
  ];
  for (const [source, message] of configs) {
    write({ 'c.mjs': `export default ${source}` });
    assert.match(await refusal('--config=c.mjs', 'tenants'), message);
  }
  write({ 'c.json': '{\n"env": }', 'c.ts': 'export default {\n a b }', 'latin1.mjs': Buffer.from('export default { env: { A: "é" } }', 'latin1') });
  const flags = [
    [['--config=c.json', 'tenants'], /c\.json: .*JSON/s],
    [['--config=c.ts', 'tenants'], /c\.ts:2/],
    [['--config=latin1.mjs', 'tenants'], /latin1\.mjs: it must be saved as UTF-8/],
    [['--config=missing.json', 'tenants'], /missing\.json: ENOENT/],
    [['--port=65536', 'tenants'], /--port must be from 0 to 65535/],
    [['--prot=1', 'tenants'], /Unknown option '--prot'/],
    [['nowhere'], /nowhere: there is no such file or folder/],
    [[`--port=${port}`, 'tenants'], /cannot listen on 127\.0\.0\.1:\d+: Address already in use/],
  ];
  for (const [args, message] of flags) assert.match(await refusal(...args), message);
};

exports['the example works as its files say'] = async ({ start }) => {
  const example = path.join(__dirname, '../../../examples/edge');
  const server = await start(`--config=${example}/serve.config.mjs`, `${example}/tenants`);
  assert.equal(await server.text('hello', '/?name=Ada'), 'Good day, Ada!\n');
  for (const body of ['one', 'two']) assert.equal(await server.statusOf('notes', '/', { body }), 201);
  assert.equal(await server.text('notes'), 'one\ntwo\n');
};
