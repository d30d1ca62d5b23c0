// Reloading, logs, metrics, draining and the inspector.
'use strict';
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');
const { app, readAll, until } = require('../stage');

const says = (text) => app(`async (request) => new Response('${text}' + (await request.text()))`);

for (const flags of [[], ['--fresh']]) {
  exports[`a changed tenant is reloaded with no request lost ${flags}`] = async ({ serve, write }) => {
    write({ 'tenants/a/word.js': "export default 'old';" });
    const server = await serve({ a: app("async (request) => (request.body && console.log('began'), new Response(word + (await request.text())))", "import word from './word.js';") }, undefined, ...flags);
    const held = server.open('a', '/', { method: 'POST' });
    held.write(' and');
    await server.logged(/began/);
    write({ 'tenants/a/word.js': "export default 'new';" });
    await Promise.all([1, 2, 3].map(() => until(async () => (await server.text('a')) === 'new')));
    assert.equal(`${await readAll(await held.end(' held').response)}`, 'old and held');
    await server.logged(/\[a\] info: Reloaded/);
  };
}

// With thousands of tenants, an idle one goes unchecked for long. Here the whole server is kept from looking.
for (const flags of [[], ['--fresh']]) {
  exports[`a tenant that has gone unchecked never answers from files that have changed ${flags}`] = async ({ serve, deploy, path }) => {
    const server = await serve({ changed: says('old'), broken: says('old'), mended: 'broken (', gone: says('old') }, undefined, ...flags);
    const askAll = () => Promise.all(['changed', 'changed', 'broken', 'mended', 'gone'].map(async (name) => (await server.ask(name)).text.trim()));
    assert.deepEqual(await askAll(), ['old', 'old', 'old', 'Internal Server Error', 'old']);
    server.child.kill('SIGSTOP');
    deploy({ changed: says('new'), broken: 'broken (', mended: says('new') });
    fs.rmSync(path('tenants/gone'), { recursive: true });
    await sleep(2200);
    const answers = askAll();
    server.child.kill('SIGCONT');
    assert.deepEqual(await answers, ['new', 'new', 'old', 'new', 'Not Found']);
    server.child.kill('SIGTERM');
  };
}

exports['a broken version leaves the old one serving, and says why'] = async ({ serve, deploy, write }) => {
  const server = await serve({ a: says('old') });
  assert.equal(await server.text('a'), 'old');
  deploy({ a: "export { default } from './missing.js';" });
  await server.logged(/\[a\] error: Cannot be loaded, so its last version goes on serving: .*missing\.js/);
  assert.equal(await server.text('a'), 'old');
  assert.equal(await server.metric('mayfly_tenant_broken{tenant="a"}'), 1);
  write({ 'tenants/a/missing.js': says('new') });
  await until(async () => (await server.text('a')) === 'new');
  assert.equal(await server.metric('mayfly_tenant_broken{tenant="a"}'), 0);
};

exports['a tenant can be added, switched by a link, and removed'] = async ({ serve, write, path }) => {
  write({ 'releases/1/index.js': says('one'), 'releases/2/index.js': says('two') });
  const server = await serve({ other: says('') });
  const link = (release) => {
    fs.symlinkSync(path(`releases/${release}`), path('link'));
    fs.renameSync(path('link'), path('tenants/a'));
  };
  assert.equal(await server.statusOf('a'), 404);
  link(1);
  assert.equal(await server.text('a'), 'one');
  link(2);
  await until(async () => (await server.text('a')) === 'two');
  fs.rmSync(path('tenants/a'));
  await server.logged(/\[a\] info: Removed/);
  assert.equal(await server.statusOf('a'), 404);
};

const FORGERY = 'x\n2030-01-01T00:00:00.000Z [b] error: forged\r\x1b[2K\u2028"}\n{"tenant":"b"}\nmayfly_tenant_broken{tenant="b"} 1';
const forger = app(`() => { console.log(${JSON.stringify(FORGERY)}); console.error('\\ud800'); throw ${JSON.stringify(FORGERY)}; }`);

exports['every line of the log names its tenant, whatever that prints'] = async ({ serve }) => {
  const text = await serve({ a: forger }, undefined, '--log-requests'), json = await serve({}, undefined, '--log=json');
  for (const server of [text, json]) {
    await server.ask('a', '/path?query');
    assert.doesNotMatch((await server.admin('/metrics')).text, /"b"/);
    await server.stop();
  }
  for (const line of text.log.trimEnd().split('\n')) assert.match(line, /^\d{4}-\d\d-\d\dT[\d:.]{12}Z (server|\[a\]) (stdout|stderr|info|error|request)[:|] [ -~\uFFFD]*$/);
  assert.match(text.log, /\[a\] stdout: x\n\S+ \[a\] stdout\| 2030.*forged\\u000d\\u001b\[2K\\u2028"}\n/);
  assert.match(text.log, /\[a\] request: GET \/path 500 [\d.]+ ms\n/);
  const entries = json.log.trimEnd().split('\n').map((line) => JSON.parse(line)).filter(({ tenant }) => tenant !== null);
  assert.deepEqual(entries.map(({ tenant, kind, text: said }) => [tenant, kind, said]), [
    ['a', 'stdout', FORGERY],
    ['a', 'stderr', '\uFFFD'],
    ['a', 'error', `GET /path failed: ${FORGERY}`],
  ]);
};

exports['a flood is dropped, the log says so, and a log that nobody reads holds up no request'] = async ({ serve }) => {
  const flooder = app(() => {
    for (let i = 0; i < 24; i++) console.log('x'.repeat(300_000));
    throw new Error('the cause');
  });
  const server = await serve({ rationed: flooder, free: flooder }, { limits: { cpuMs: 60_000 }, tenants: { free: { limits: { logBytesPerSecond: 2 ** 40 } } } });
  assert.equal(await server.statusOf('rationed'), 500);
  await server.logged(/\[rationed\] error: GET \/ failed: Error: the cause/);
  assert.match(server.log, /x \[cut short\]\n/);
  server.child.stdout.pause();
  for (let i = 0; i < 2; i++) assert.equal(await server.statusOf('free'), 500);
  for (const name of ['rationed', 'free']) assert((await server.metric(`mayfly_tenant_dropped_log_entries_total{tenant="${name}"}`)) > 0);
  server.child.stdout.resume();
  await server.stop();
  const count = (pattern) => [...server.log.matchAll(pattern)].reduce((sum, match) => sum + Number(match[1] ?? 1), 0);
  const accountedFor = (name) => count(new RegExp(`\\[${name}\\] (?:stdout:|error: (\\d+) log entries were dropped)`, 'g'));
  assert.deepEqual([accountedFor('rationed'), accountedFor('free')], [24, 48]);
};

exports['the log says how much it could not write'] = async ({ program, folder, path, deploy, cleanups }) => {
  deploy({ a: app((request) => (console.log(request.url), new Response())) });
  // A limit on the size of files stands for a full disk.
  const child = spawn('sh', ['-c', 'trap "" XFSZ; ulimit -f 8; exec "$0" serve --port=0 tenants/a/index.js >> log', program], { cwd: folder, stdio: 'inherit' });
  cleanups.push(() => child.kill('SIGKILL'));
  const ended = once(child, 'close'), read = () => (fs.existsSync(path('log')) ? fs.readFileSync(path('log'), 'utf8') : '');
  const [, url] = await until(() => /Listening on (\S+)\n/.exec(read()));
  const ask = (target) => new Promise((resolve) => http.get(url + target, { agent: false }, (response) => resolve(response.resume())));
  await until(async () => (await ask(`/${'x'.repeat(10_000)}`), read().length >= 4096));
  // The first truncation may come before the write that fails.
  await until(async () => (fs.truncateSync(path('log')), await ask(`/${'x'.repeat(10_000)}`), await until(read), /server error: \d+ lines of the log could not be written: File too large/.test(read())));
  child.kill('SIGTERM');
  assert.deepEqual(await ended, [0, null]);
};

exports['health and metrics are on their own port'] = async ({ serve }) => {
  const server = await serve({ a: app((request) => new Response('app', { status: request.url.endsWith('/teapot') ? 418 : 200 })) });
  for (const target of ['/health', '/metrics']) assert.equal(await server.text('a', target), 'app');
  await Promise.all([server.ask('a', '/teapot'), server.ask('b'), server.exchange('?')]);
  assert.deepEqual([(await server.admin('/health')).status, (await server.admin('/other')).status], [200, 404]);
  const { text, headers } = await server.admin('/metrics');
  assert.match(headers['content-type'], /^text\/plain; version=0\.0\.4/);
  for (const line of text.trimEnd().split('\n')) assert.match(line, /^# (HELP \w+ .+|TYPE \w+ (counter|gauge|histogram))$|^\w+(\{(\w+="[^"]+",?)+\})? [\d.]+$/);
  const expected = ['_tenant_requests_total{tenant="a",status="2xx"} 2', '_tenant_requests_total{tenant="a",status="4xx"} 1', '_unknown_tenant_requests_total 1', '_bad_requests_total 1', '_response_seconds_count 3', '_tenants_loaded 1'];
  for (const line of expected) assert(text.includes(`\nmayfly${line}\n`), line);
  assert((await server.metric('mayfly_tenant_memory_bytes{tenant="a"}')) > 0 && (await server.metric('mayfly_tenant_cpu_seconds_total{tenant="a"}')) > 0);
};

exports['SIGTERM lets requests and ctx.waitUntil() finish'] = async ({ serve }) => {
  const source = app(async (request, env, ctx) => {
    console.log('began');
    const text = await request.text();
    if (text) ctx.waitUntil(new Promise((done) => setTimeout(done, 100)).then(() => console.log('finished')));
    return new Response(text);
  });
  const server = await serve({ a: source }, undefined, '--host=127.0.0.2'); // where no other case can take over its port
  const idle = server.connect('GET / HTTP/1.1\r\nHost: a\r\n\r\n'), busy = server.connect('POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n');
  await server.logged(/began[^]*began/);
  await idle.input.expect(/200 OK/);
  server.child.kill('SIGTERM');
  await until(async () => (await server.admin('/health')).status === 503);
  await idle.input.whole();
  const late = server.connect();
  await late.input.whole();
  assert.equal(late.error.code, 'ECONNREFUSED');
  busy.write('4\r\nlast\r\n0\r\n\r\n');
  assert.match(await busy.input.whole(), /connection: close\r\n\r\nlast$/);
  assert.equal(await server.status, 0);
  assert.match(server.log, /finished\n.*server info: Drained\n$/);
};

exports['a drain ends at its deadline, or at a second signal, and says what was lost'] = async ({ serve }) => {
  const hangs = app(() => new Promise(() => console.log('began')));
  for (const drainMs of [0, 1_000_000]) {
    const server = await serve({ a: hangs }, { server: { drainMs }, limits: { timeoutMs: 1_000_000 } });
    const waiting = server.connect('GET /slow HTTP/1.1\r\nHost: a\r\n\r\n');
    await server.logged(/began/);
    server.child.kill('SIGTERM');
    await server.logged(/Draining/);
    if (drainMs !== 0) server.child.kill('SIGINT');
    server.expectedStatus = 1;
    await server.logged(/\[a\] error: GET \/slow failed: the server stopped before it had finished\n.*Stopping with 1 requests and 1 connections unfinished/);
    assert.match(await waiting.input.whole(), /^HTTP\/1.1 503/);
  }
  const idle = await serve({}, { server: { drainMs: 0 } });
  idle.connect();
  await until(() => idle.metric('mayfly_connections'));
  idle.child.kill('SIGTERM');
  await idle.logged(/Drained/);
};

exports['if the config file ends the process, the log names what was lost'] = async ({ serve }) => {
  const server = await serve({ a: app((request, env) => (console.log('began'), request.url.endsWith('/exit') ? env.exit() : new Promise(() => {}))) }, 'export default { env: { exit: () => process.exit(3) } }');
  const waiting = server.statusOf('a', '/slow');
  await server.logged(/began/);
  server.expectedStatus = 3;
  server.open('a', '/exit').end();
  assert.equal(await waiting, 503);
  await server.logged(/The worker that runs the config file has ended[^]*GET \/slow failed: the server stopped/);
  await server.status;
};

for (const flags of [[], ['--fresh']]) {
  exports[`--inspect lists tenants by name, and one can be paused while the rest serve ${flags}`] = async ({ serve }) => {
    const CDP = require('../../inspector/node_modules/chrome-remote-interface');
    const paused = app('(request) => {\n  let word = "before";\n  debugger;\n  return new Response(word);\n}');
    const server = await serve({ shop: paused, blog: says('blog') }, undefined, '--inspect=127.0.0.1:0', ...flags);
    const address = { host: '127.0.0.1', port: Number((await server.logged(/ws:\/\/127\.0\.0\.1:(\d+)/))[1]) };
    assert.deepEqual([await server.text('shop'), await server.text('blog')], ['before', 'blog']);
    const targets = await CDP.List(address);
    assert.deepEqual(targets.slice(1).map(({ title }) => title), ['shop', 'blog']);
    const client = await CDP({ ...address, target: targets[1], local: true });
    await client.Debugger.enable();
    const pause = client.Debugger.paused(), answer = server.text('shop');
    const { callFrameId } = (await pause).callFrames[0];
    assert.equal(await server.text('blog'), 'blog');
    await client.Debugger.evaluateOnCallFrame({ callFrameId, expression: 'word = "after"' });
    await client.Debugger.resume();
    assert.equal(await answer, 'after');
    await client.close();
  };
}
