// Many requests and many connections: behind nginx, and beside clients that only hold on.
'use strict';
const assert = require('node:assert/strict');
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { app, until } = require('../stage');

const says = (text) => app(`async (request) => new Response('${text} ' + (await request.text()))`);

/** With the example's settings, on a socket in the scratch folder. */
async function startNginx(stage, addresses) {
  const site = fs.readFileSync(path.join(__dirname, '../../../examples/edge/nginx.conf'), 'utf8')
    .replace(/127\.0\.0\.1:808([12])\b/g, (_, index) => addresses[index - 1])
    .replace('listen 80;', `listen unix:${stage.path('nginx.sock')};`);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path .;`).join(' ');
  stage.write({ 'nginx.conf': `daemon off; master_process off; pid nginx.pid; events {} http { access_log off; keepalive_requests 1000000; ${temporary}\n${site} }` });
  const nginx = spawn('nginx', ['-p', stage.folder, '-c', 'nginx.conf', '-e', 'error.log'], { env: { PATH: `${process.env.PATH}:/usr/sbin` }, stdio: 'inherit' });
  stage.cleanups.push(() => nginx.kill('SIGKILL'));
  await until(() => (assert.equal(nginx.exitCode, null), fs.existsSync(stage.path('nginx.pid'))));
  return { socketPath: stage.path('nginx.sock') };
}

exports['behind nginx and under load, a redeploy and a drain fail no request'] = async (stage) => {
  // The first is at an address where no other case can take over its port.
  const servers = [await stage.serve({ a: says('old') }, undefined, '--host=127.0.0.3'), await stage.serve({})];
  const proxy = await startNginx(stage, servers.map(({ host, port }) => `${host}:${port}`));
  const failures = [], counts = { old: 0, new: 0 };
  let goesOn = true;
  // nginx would quietly try a GET again elsewhere, but not a POST.
  const client = async (_, index) => {
    for (let serial = 0; goesOn && serial < 1e6; serial++) {
      const body = `${index}-${serial}`, { status, text } = await servers[1].ask('a', '/', { body, ...proxy }).catch((error) => ({ text: `${error}` }));
      const [version, echo] = text.split(' ');
      if (status === 200 && echo === body) counts[version]++;
      else failures.push(`${status} ${text}`);
    }
  };
  const clients = Promise.all(Array.from({ length: 16 }, client));
  stage.cleanups.push(() => (goesOn = false));
  for (const server of servers) await until(async () => (await server.metric('mayfly_tenant_requests_total{tenant="a",status="2xx"}')) > 100);
  stage.deploy({ a: says('new') });
  for (const server of servers) await server.logged(/Reloaded/);
  servers[0].child.kill('SIGTERM');
  assert.equal(await servers[0].status, 0);
  const before = counts.new;
  await until(() => counts.new > before + 500);
  goesOn = false;
  await clients;
  assert.deepEqual(failures, []);
  assert.match(servers[0].log, /Drained/);
  for (const cleanup of stage.cleanups) cleanup();
};

exports['a good client is served beside 10,000 idle and slow connections'] = async ({ serve }) => {
  const COUNT = 10_000, BATCH = 100;
  const descriptors = Number(execFileSync('sh', ['-c', 'ulimit -Hn'], { encoding: 'utf8' }));
  if (descriptors < COUNT + 2000) return console.log(`serve: 10,000 connections are skipped, as ulimit -Hn is ${descriptors}`);
  const server = await serve({ a: says('hello') }, { server: { stallMs: 600_000, keepAliveMs: 600_000 } });
  const beginnings = ['', 'GET / HTTP/1.1\r\nHost: a\r\n\r\n', 'GET / HTTP/1.1\r\nHost: a\r\nX-Slow: ', 'POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\nx'];
  const sockets = [];
  while (sockets.length < COUNT) {
    const batch = Array.from({ length: BATCH }, (_, i) => server.connect(beginnings[i % beginnings.length]));
    await Promise.all(batch.map((socket) => once(socket, 'connect')));
    sockets.push(...batch);
    assert.equal(await server.text('a', '/', { body: 'there' }), 'hello there');
  }
  await until(async () => (await server.metric('mayfly_connections')) === COUNT + 1);
  assert.equal(await server.text('a', '/', { body: 'anew', agent: false }), 'hello anew');
  assert((await server.metric('process_resident_memory_bytes')) < 100 * 2 ** 20);
  sockets[2].write('1\r\n\r\n');
  sockets[3].write('y');
  await Promise.all([sockets[2].input.expect(/hello $/), sockets[3].input.expect(/hello xy$/)]);
  return assert(sockets.every((socket) => !socket.input.isOver));
};

exports['at the limit on connections, the one that has waited longest makes room'] = async ({ serve }) => {
  const server = await serve({ a: app(async (request) => (console.log('began'), new Response(await request.text()))) }, { server: { connections: 8 } }, '--carriers=1');
  const busy = server.connect('POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n');
  await server.logged(/began/);
  const idle = [];
  for (let i = 0; i < 20; i++) await once(idle[idle.push(server.connect('GET /')) - 1], 'connect');
  assert.equal(await server.text('a', '/', { body: 'served' }), 'served');
  await idle[0].input.whole();
  busy.write('4\r\nkept\r\n0\r\n\r\n');
  await busy.input.expect(/kept$/);
};
