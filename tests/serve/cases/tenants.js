// Which tenant answers, what it can reach, and what becomes of one that fails or goes over a limit.
'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { app, readAll, until } = require('../stage');

const counter = app(() => new Response(`${++globalThis.count}`), 'globalThis.count = 0;');

exports['Host names a subfolder, and nothing outside'] = async ({ serve, write }) => {
  const says = (text) => app(`() => new Response('${text}')`);
  write({
    'outside/index.js': says('outside'),
    'tenants/index.js': says('root'),
    'tenants/.hidden/index.js': says('hidden'),
    'tenants/node_modules/index.js': says('packages'),
    'tenants/file': '',
    'tenants/Café/index.js': says('misnamed'),
    'tenants/empty/notes.txt': '',
    'tenants/typed/index.ts': "import { text } from './text.ts'; export default { fetch: (): Response => new Response(text) };",
    'tenants/typed/text.ts': "export const text: string = 'typed';",
    'tenants/main/package.json': '{ "main": "lib/app.cjs" }',
    'tenants/main/lib/app.cjs': "module.exports = { text: require('word'), fetch() { return new Response(this.text); } };",
    'tenants/main/node_modules/word/index.js': "module.exports = 'main';",
  });
  const server = await serve({ one: says('one'), 'two-2': says('two-2') });
  for (const name of ['one', 'two-2', 'typed', 'main']) assert.equal(await server.text(name), name);
  for (const host of ['ONE', 'one:80', 'one.two-2.example.']) assert.equal(await server.text('', '/', { headers: { host } }), 'one');
  for (const host of ['three', '.', '..', '.hidden', '..outside', 'outside', 'node_modules', 'file', 'empty', '[::1]', '127.0.0.1', 'x'.repeat(64)])
    assert.equal(await server.statusOf('', '/', { headers: { host } }), 404, host);
  await server.logged(/The folder "Café" is not served/);
  await server.logged(/\[empty\] error: Cannot be loaded: it has no index.js/);
};

exports['a file is one app, which may use the packages above it'] = async ({ start, write }) => {
  write({ 'node_modules/word/index.js': "module.exports = 'found';", 'my project/src/Café.mjs': app('() => (console.log(word), new Response(word))', "import word from 'word';") });
  const server = await start('my project/src/Café.mjs');
  assert.equal(await server.text('anything'), 'found');
  assert.match(await server.exchange('GET / HTTP/1.0\r\n\r\n'), /found$/);
  await server.logged(/\[caf-\] stdout: found/);
};

exports['a tenant reads only its own folder'] = async ({ serve, write, path }) => {
  write({ 'tenants/b/secret.json': '"secret"', 'tenants/node_modules/shared/index.js': '', 'tenants/a/own.json': '"own"' });
  fs.symlinkSync(path('tenants/b'), path('tenants/a/link'));
  const prying = async (request) => {
    const attempts = [
      ...['./own.json', '../b/secret.json', './link/secret.json', '../../config.json'].map((name) => () => import(name, { with: { type: 'json' } })),
      () => import('shared'),
      async () => (await import('node:fs')).readFileSync(request.headers.get('secret')),
      async () => new (await import('node:worker_threads')).Worker('', { eval: true }),
      () => fetch(request.headers.get('own-address')),
    ];
    const outcomes = await Promise.allSettled(attempts.map(async (attempt) => attempt()));
    return Response.json({ reached: outcomes.map(({ status }) => status === 'fulfilled').lastIndexOf(true), env: { ...process.env } });
  };
  const server = await serve({ a: app(prying) }, { env: { MODE: 'live', N: 1 } });
  assert.deepEqual(JSON.parse(await server.text('a', '/', { headers: { 'own-address': server.url, secret: path('tenants/b/secret.json') } })), { reached: 0, env: { MODE: 'live' } });
};

exports['a tenant keeps its worker, and with --fresh nothing passes between requests'] = async ({ serve }) => {
  const leaky = app((request, env) => {
    const seen = [++globalThis.count, Array.prototype.leak, env.leak, process.env.LEAK];
    Array.prototype.leak = env.leak = process.env.LEAK = 'x';
    return Response.json(seen);
  }, 'globalThis.count = 0; console.log("loading"); await new Promise((done) => setTimeout(done, 1));');
  const tenants = { a: leaky, b: counter, random: app(() => new Response(`${Math.random()}`)), ticking: app(() => new Response(), 'setInterval(() => {}, 1000);') };
  const kept = await serve(tenants), fresh = await serve({}, undefined, '--fresh');
  const refused = fresh.statusOf('ticking');
  assert.deepEqual([await kept.text('a'), await kept.text('b'), await kept.text('a')], ['[1,null,null,null]', '1', '[2,"x","x","x"]']);
  const twenty = (tenant) => Promise.all(Array.from({ length: 20 }, () => fresh.text(tenant)));
  assert.deepEqual(new Set([...(await twenty('a')), await fresh.text('a')]), new Set(['[1,null,null,null]']));
  assert.equal(new Set(await twenty('random')).size, 20);
  assert.equal(await fresh.metric('mayfly_tenant_loads_total{tenant="a"}'), 1);
  assert.equal(await kept.statusOf('ticking'), 200);
  assert.equal(await refused, 500);
  await fresh.logged(/\[ticking\] error: Cannot be loaded: .*timer/);
};

exports['a tenant that fails gets 500, with the cause only in the log'] = async ({ serve }) => {
  const failing = (request) => {
    const used = new Response('x');
    used.text();
    return {
      '/throws': () => JSON.parse('secret'),
      '/rejects': () => Promise.reject(new Error('outer', { cause: new Error('secret cause') })),
      '/string': () => 'secret',
      '/error': () => Response.error(),
      '/used': () => used,
      '/hostile': () => Promise.reject({ [Symbol.for('nodejs.util.inspect.custom')]: () => used.missing.secret }),
      '/exits': () => process.exit(3),
      '/careless': () => {
        Promise.reject(new Error('unhandled'));
        setTimeout(() => used.missing.property);
        return new Response('fine');
      },
    }[new URL(request.url).pathname]();
  };
  const server = await serve({ a: app(failing), syntax: 'export default {\n  secret secret\n}', top: "throw new Error('secret top');", none: 'export const fetch = 1;' });
  const causes = [
    ['a', '/throws?token=hidden', /GET \/throws failed: SyntaxError.*\n(.*\n)*.*\[a\] error\| +at .*index\.js:\d+/],
    ['a', '/rejects', /secret cause/],
    ['a', '/string', /fetch\(\) gave .secret., which is not a Response/],
    ['a', '/error', /a network error/],
    ['a', '/used', /already been read/],
    ['a', '/hostile', /an error that cannot be shown/],
    ['a', '/exits', /Its worker has ended: it called process.exit/],
    ['syntax', '/', /\[syntax\] error: Cannot be loaded: [^]*index\.js:2/],
    ['top', '/', /\[top\] error: Cannot be loaded: Error: secret top/],
    ['none', '/', /\[none\] error: Cannot be loaded: its default export has no fetch/],
  ];
  for (const [tenant, target, cause] of causes) {
    const { status, text } = await server.ask(tenant, target);
    assert.deepEqual([status, text], [500, 'Internal Server Error\n'], target);
    await server.logged(cause);
  }
  assert.equal(await server.text('a', '/careless'), 'fine');
  await server.logged(/Unhandled rejection: Error: unhandled/);
  await server.logged(/Uncaught: TypeError/);
  assert.doesNotMatch(server.log, /hidden/);
};

for (const flags of [[], ['--fresh']]) {
  exports[`a tenant over a limit gets 503 or 504, and then goes on ${flags}`] = async ({ serve }) => {
    const greedy = app(async (request) => {
      const what = new URL(request.url).pathname;
      if (what === '/spin') for (;;) await 0;
      if (what === '/hoard') for (const all = []; ; ) all.push(new Array(10_000).fill(0));
      if (what === '/hang') await new Promise(() => {});
      return new Response('fine');
    });
    const limits = { cpu: { cpuMs: 100 }, memory: { memoryMb: 8 }, timeout: { timeoutMs: 200 }, slow: { loadCpuMs: 50 }, stuck: { loadTimeoutMs: 50 }, late: { timeoutMs: 50 } };
    const stuck = 'await new Promise(() => {});';
    const server = await serve(
      { cpu: greedy, memory: greedy, timeout: greedy, slow: 'for (;;);', stuck, late: stuck },
      { tenants: Object.fromEntries(Object.entries(limits).map(([name, own]) => [name, { limits: own }])) },
      ...flags,
    );
    const asked = [['cpu', '/spin'], ['memory', '/hoard'], ['timeout', '/hang'], ['slow'], ['stuck'], ['late']];
    assert.deepEqual(await Promise.all(asked.map((args) => server.statusOf(...args))), [503, 503, 504, 503, 504, 504]);
    await server.logged(/\[cpu\] error: .*over its limit of 100 ms of CPU time/);
    await server.logged(/\[memory\] error: .*over its limit of 8 MiB of memory/);
    await server.logged(/\[timeout\] error: .*(over its limit of 200 ms of|ran out of) wall time/);
    await server.logged(/\[slow\] error: Cannot be loaded: .*50 ms of CPU time/);
    for (const name of ['cpu', 'memory', 'timeout']) {
      await until(() => server.metric(`mayfly_tenant_over_limit_total{tenant="${name}",limit="${name}"}`));
      await until(async () => (await server.statusOf(name)) === 200);
    }
  };
}

exports['one request over its CPU time leaves the others, and the state, alone'] = async ({ serve }) => {
  const source = app(async (request) => {
    const what = new URL(request.url).pathname;
    if (what === '/spin') for (;;);
    if (what === '/later') setTimeout(() => { for (;;); });
    if (what === '/wait') await new Promise((done) => console.log('waiting', (globalThis.go = done).length));
    if (what === '/go') globalThis.go();
    return new Response();
  }, 'console.log(new URL("a:").href, 1); // so that no request pays for loading these');
  const server = await serve({ a: source }, { limits: { cpuMs: 150 } });
  const waiting = server.statusOf('a', '/wait');
  await server.logged(/waiting/);
  assert.equal(await server.statusOf('a', '/spin'), 503);
  await server.logged(/GET \/spin failed: .*CPU time\n.*index\.js:\d+/);
  assert.equal(await server.statusOf('a', '/later'), 200);
  await server.logged(/Work that a request left running was stopped/);
  assert.deepEqual([await server.statusOf('a', '/go'), await waiting], [200, 200]);
};

exports['what the top level leaves running outlives the time to load, but cannot spin'] = async ({ serve }) => {
  const source = app(() => new Response(`${(globalThis.spins = globalThis.count++ === 1)}`), 'globalThis.count = 0; setInterval(() => { while (globalThis.spins); }, 5);');
  const server = await serve({ a: source }, { limits: { cpuMs: 150 } });
  assert.deepEqual([await server.text('a'), await server.text('a')], ['false', 'true']);
  await server.logged(/Work that its top level started was stopped: .*150 ms of CPU time/);
  await until(async () => (await server.metric('mayfly_tenants_loaded')) === 0);
  assert.equal(await server.text('a'), 'false');
};

exports['requests beyond the limit at once get 503'] = async ({ serve }) => {
  const server = await serve({ a: app(async (request) => (console.log('began'), new Response(await request.text()))), b: counter }, { limits: { requests: 2 } });
  const held = [1, 2].map(() => server.open('a', '/', { method: 'POST' }));
  for (const request of held) request.write('x');
  await server.logged(/began[^]*began/);
  assert.deepEqual([await server.statusOf('a'), await server.statusOf('b')], [503, 200]);
  await server.logged(/\[a\] error: A request was refused: it has 2 already/);
  assert.equal((await held[0].end().response).resume().statusCode, 200);
  for (let i = 0; i < 20; i++) assert.equal(await server.statusOf('a'), 200);
};

exports['a tenant is dropped when it is idle, or memory is short'] = async ({ serve }) => {
  const idle = await serve({ a: counter, b: counter }, { tenants: { a: { limits: { idleMs: 1 } } } });
  const short = await serve({}, 'export default { server: { memoryMb: 1 } }');
  assert.deepEqual([await idle.text('a'), await idle.text('b'), await short.text('b')], ['1', '1', '1']);
  await until(async () => (await idle.metric('mayfly_tenants_loaded')) === 1);
  await short.logged(/Memory is short.*dropped 1 idle/);
  assert.deepEqual([await idle.text('a'), await idle.text('b'), await short.text('b')], ['1', '2', '1']);
};

for (const flags of [[], ['--fresh']]) {
  exports[`when memory is short and no tenant is idle, the largest is stopped ${flags}`] = async ({ serve }) => {
    if (process.env.MAYFLY_TEST_MODE === 'tsan') return console.log("serve: a case is skipped, as TSan's own memory dwarfs any tenant's");
    const hog = app(async () => {
      for (const all = []; all.length < 400; await new Promise((done) => setTimeout(done, 1))) all.push(new Array(2 ** 17).fill(0));
      await new Promise(() => {});
    });
    const modest = app(async (request) => (console.log('began'), new Response(await request.text())));
    const server = await serve({ hog, modest }, { server: { memoryMb: 1, stallMs: 600_000 }, limits: { memoryMb: 1024, cpuMs: 60_000, timeoutMs: 600_000 } }, ...flags);
    const held = server.open('modest', '/', { method: 'POST' });
    held.write('spared');
    await server.logged(/began/);
    assert.equal(await server.statusOf('hog'), 503);
    await server.logged(/\[hog\] error: Memory is short.*stopping this tenant[^]*\[hog\] error: GET \/ failed: the server was short of memory/);
    assert(await server.metric('mayfly_tenant_over_limit_total{tenant="hog",limit="server_memory"}'));
    return assert.equal(`${await readAll(await held.end().response)}`, 'spared');
  };

  exports[`the log says when a timer that a request has left is dropped ${flags}`] = async ({ serve }) => {
    const server = await serve({ a: app(() => (setTimeout(() => {}, 1e6), new Response())) }, { limits: { timeoutMs: 300 } }, ...flags);
    await until(async () => (await server.statusOf('a')) === 200);
    await server.logged(flags[0] ? /\[a\] info: A timer .* was dropped.*ctx\.waitUntil/ : /\[a\] info: A timer .* was dropped.*timeoutMs/);
  };
}
