// Streamed bodies, back-pressure in both directions, request.signal and ctx.waitUntil().
'use strict';
const assert = require('node:assert/strict');
const crypto = require('node:crypto');
const { once } = require('node:events');
const http = require('node:http');
const zlib = require('node:zlib');
const { closeServer } = require('../../harness/http');
const { app, readAll, until } = require('../stage');

const MIB = 2 ** 20;
/** More than the buffers of a kernel and of both ends can hold. */
const PLENTY = 128 * MIB;

/** Waits until two readings in a row are the same, and not 0. */
async function plateau(read) {
  let last;
  return until(async () => {
    const [before, now] = [last, (last = await read())];
    return now === before && now;
  });
}

exports['bodies of any size and kind go through unchanged'] = async ({ serve }) => {
  const server = await serve({
    a: app(async (request) => {
      const how = new URL(request.url).pathname.slice(1);
      return how === 'form' ? new Response((await request.formData()).get('x')) : new Response(how === 'body' ? request.body : await request[how]());
    }),
  });
  for (const size of [0, 1, 32_768, 32_769, 65_536, 65_537, MIB + 1]) {
    const body = crypto.createHash('shake128', { outputLength: size }).update('seed').digest();
    for (const target of ['/body', '/bytes', '/blob']) assert((await server.ask('a', target, { body })).bytes.equals(body), `${size} bytes by ${target}`);
  }
  const text = 'é€😀'.repeat(20_000), { headers, text: echo } = await server.ask('a', '/text', { body: text });
  assert(echo === text && headers['content-length'] === '180000');
  assert.equal(await server.text('a', '/form', { body: 'x=a+b', headers: { 'content-type': 'application/x-www-form-urlencoded' } }), 'a b');
};

exports['a response streams while its request still does'] = async ({ serve }) => {
  const server = await serve({ a: app((request) => new Response(request.body)) });
  const request = server.open('a', '/', { method: 'POST' });
  request.flushHeaders();
  const pieces = (await request.response).setEncoding('utf8')[Symbol.asyncIterator]();
  for (const word of ['a', 'b', 'c']) {
    request.write(word);
    assert.equal((await pieces.next()).value, word);
  }
  request.end();
  assert((await pieces.next()).done);
};

exports['a slow reader holds the stream back, and leaving cancels it'] = async ({ serve }) => {
  const endless = (request) => {
    if (request.url.endsWith('/sent')) return new Response(`${globalThis.sent}`);
    globalThis.sent = 0;
    request.signal.onabort = () => console.log('aborted', request.signal.reason.name);
    const pull = (controller) => controller.enqueue(new Uint8Array(((globalThis.sent += 50_000), 50_000)));
    return new Response(new ReadableStream({ pull, cancel: () => console.log('cancelled') }));
  };
  const server = await serve({ a: app(endless) }, { limits: { cpuMs: 60_000 } });
  const response = await server.open('a').end().response;
  const sent = async () => Number(await server.text('a', '/sent'));
  const held = await plateau(sent);
  assert(held < PLENTY);
  let received = 0;
  for await (const piece of response) if ((received += piece.length) > held + MIB) break;
  await server.logged(/cancelled/);
  await server.logged(/aborted/);
  await until(() => server.metric('mayfly_tenant_requests_total{tenant="a",status="4xx"}'));
  assert.doesNotMatch(server.log, /error/);
};

exports['an app that does not read holds the upload back'] = async ({ serve }) => {
  const reader = async (request) => {
    if (request.method === 'GET') return new Response(globalThis.go());
    await globalThis.gate;
    let size = 0;
    for await (const piece of request.body) size += piece.length;
    return new Response(`${size}`);
  };
  const server = await serve({ a: app(reader, 'globalThis.gate = new Promise((go) => (globalThis.go = go));') }, { limits: { bodyBytes: 2 * PLENTY, cpuMs: 60_000 } });
  const request = server.open('a', '/', { method: 'POST' });
  let written = 0, goesOn = true;
  const writing = (async () => {
    for (; goesOn && written < PLENTY; written += MIB) if (!request.write(Buffer.alloc(MIB))) await once(request, 'drain');
    request.end();
  })();
  assert((await plateau(() => written + 1)) < PLENTY);
  goesOn = false;
  await server.ask('a');
  await writing;
  assert.equal(Number(await readAll(await request.response)), written);
};

exports['a reader that stalls is cut off'] = async ({ serve }) => {
  const endless = () => new Response(new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(65_536)), cancel: () => console.log('cancelled') }));
  const server = await serve({ a: app(endless) }, { server: { stallMs: 200 }, limits: { cpuMs: 60_000 } });
  server.connect('GET / HTTP/1.1\r\nHost: a\r\n\r\n').pause();
  await server.logged(/cancelled/);
};

exports['request.signal is aborted when the client leaves, and only then'] = async ({ serve }) => {
  const waiter = async (given) => {
    const request = new Request(given), { signal } = request, name = new URL(request.url).pathname;
    signal.addEventListener('abort', () => console.log('aborted', name, signal.reason.name));
    console.log('began', name);
    if (name === '/upload') await request.text().catch((error) => console.log('lost', error.name));
    if (name === '/wait') await new Promise((done) => signal.addEventListener('abort', done));
    return new Response();
  };
  const server = await serve({ a: app(waiter) });
  await server.exchange('GET /quick HTTP/1.0\r\nHost: a\r\n\r\n');
  for (const [name, rest] of [['wait', '\r\n'], ['upload', 'Transfer-Encoding: chunked\r\n\r\n1\r\nx']]) {
    const socket = server.connect(`POST /${name} HTTP/1.1\r\nHost: a\r\n${rest}`);
    await server.logged(new RegExp(`began /${name}`));
    socket.destroy();
    await server.logged(new RegExp(`aborted /${name} AbortError`));
  }
  await server.logged(/lost TypeError/);
  assert.doesNotMatch(server.log, /aborted \/quick/);
};

exports['a stream that fails never looks whole'] = async ({ serve }) => {
  const failing = (request) => {
    const chunks = [new Uint8Array([65]), request.url.endsWith('/text') ? 'text' : undefined];
    const pull = (controller) => (chunks[0] ? controller.enqueue(chunks.shift()) : controller.error(new Error('half way')));
    return new Response(new ReadableStream({ pull }, { highWaterMark: 0 }));
  };
  const server = await serve({ a: app(failing) });
  await assert.rejects(server.ask('a'), { code: 'ECONNRESET' });
  await server.logged(/\[a\] error: GET \/ failed: Error: half way/);
  await assert.rejects(server.ask('a', '/text'), { code: 'ECONNRESET' });
  await server.logged(/not a Uint8Array/);
  assert.doesNotMatch(await server.exchange('GET / HTTP/1.1\r\nHost: a\r\n\r\n'), /\r\n0\r\n\r\n/);
};

exports['a body that the app ignores is skipped, and one over the limit gets 413'] = async ({ serve }) => {
  const server = await serve({ a: app(async (request) => new Response(request.url.endsWith('/read') ? await request.text() : 'ignored')) }, { limits: { bodyBytes: 300_000 } });
  const chunked = (target, size) => `POST ${target} HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n${size.toString(16)}\r\n${'x'.repeat(size)}\r\n0\r\n\r\n`;
  assert.equal((await server.exchange(`${chunked('/', 300_000)}GET / HTTP/1.0\r\nHost: a\r\n\r\n`)).match(/ignored/g).length, 2);
  assert.match(await server.exchange(chunked('/read', 300_001)), /^HTTP\/1.1 413 /);
  await server.logged(/\[a\] error: POST \/read failed: its body is over the limit of 300000 bytes/);
  assert.match(await server.exchange('POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 300001\r\n\r\n'), /^HTTP\/1.1 413 /);
  await until(async () => (await server.metric('mayfly_tenant_over_limit_total{tenant="a",limit="body"}')) === 2);
};

for (const flags of [[], ['--fresh']]) {
  exports[`ctx.waitUntil() goes on after the response ${flags}`] = async ({ serve }) => {
    const later = (request, env, { waitUntil }) => {
      waitUntil(request.text().then((text) => waitUntil(new Promise((done) => setTimeout(done, 1)).then(() => console.log('read', text)))));
      waitUntil(Promise.reject(new Error('in the background')));
      return new Response('early');
    };
    const server = await serve({ a: app(later) }, undefined, ...flags);
    const socket = server.connect('POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n');
    await socket.input.expect(/early/);
    socket.write('4\r\nlate\r\n0\r\n\r\n');
    await server.logged(/\[a\] stdout: read late/);
    await server.logged(/\[a\] error: Uncaught: Error: in the background/);
  };
}

exports['an app can relay to an origin that it is allowed, and no other'] = async ({ serve, cleanups }) => {
  const upstream = http.createServer(async (request, response) => {
    const body = zlib.gzipSync(`${request.method} ${await readAll(request)}`);
    response.writeHead(302, { 'content-encoding': 'gzip', 'content-length': body.length, location: '/elsewhere' }).end(body);
  });
  await once(upstream.listen(0, '127.0.0.1'), 'listening');
  cleanups.push(() => closeServer(upstream));
  const origin = `http://127.0.0.1:${upstream.address().port}`;
  const relay = app(async (request, env) => {
    const response = await fetch(env.ORIGIN, request);
    const how = new URL(request.url).pathname;
    if (how === '/read') return new Response(await response.text(), response);
    if (how === '/piped') return new Response(response.body.pipeThrough(new TransformStream()), { status: 302, headers: Object.fromEntries(response.headers) });
    return how === '/cloned' ? response.clone() : new Response(response.body, response);
  });
  const server = await serve({ allowed: relay, other: relay }, { env: { ORIGIN: origin }, tenants: { allowed: { origins: [origin] } } });
  for (const target of ['/', '/read', '/piped', '/cloned']) {
    const { status, headers, text } = await server.ask('allowed', target, { body: 'x'.repeat(50_000) });
    assert.deepEqual([status, headers.location, headers['content-encoding'], text], [302, '/elsewhere', undefined, `POST ${'x'.repeat(50_000)}`]);
  }
  assert.equal(await server.statusOf('other'), 500);
  await server.logged(/\[other\] error.*ERR_ACCESS_DENIED/);
};
