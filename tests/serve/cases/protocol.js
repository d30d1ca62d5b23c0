// HTTP/1.1 on the wire: what reaches an app, how its responses are framed, and what is refused.
'use strict';
const assert = require('node:assert/strict');
const { app } = require('../stage');

const mirror = app(async (request) =>
  Response.json({ method: request.method, url: request.url, headers: Object.fromEntries(request.headers), body: await request.text() }),
);
const HOST = 'Host: a\r\n';
const LAST = `GET /last HTTP/1.1\r\n${HOST}Connection: close\r\n\r\n`;
const statusesOf = (text) => [...text.matchAll(/HTTP\/1\.1 (\d+)/g)].map((match) => Number(match[1]));
const bodyOf = (text) => text.slice(text.indexOf('\r\n\r\n') + 4);

exports['an app gets the method, the URL, the headers and the body'] = async ({ serve }) => {
  const server = await serve({ a: mirror });
  const seen = async (text) => JSON.parse(Buffer.from(bodyOf(await server.exchange(text)), 'latin1'));
  assert.deepEqual(await seen('PUT /x/../y%20z?q=1 HTTP/1.1\r\nHost: A.Example:81\r\nX-Two: 1\r\nx-two:\t2 \r\nX-Byte: \xe9\r\nX-None:\r\nContent-Length: 2\r\nConnection: close\r\n\r\nhi'), {
    method: 'PUT',
    url: 'http://a.example:81/y%20z?q=1',
    headers: { host: 'A.Example:81', 'x-two': '1, 2', 'x-byte': 'é', 'x-none': '', 'content-length': '2', connection: 'close' },
    body: 'hi',
  });
  assert.equal((await seen('GET //other/x HTTP/1.0\r\nHost: a\r\n\r\n')).url, 'http://a//other/x');
  assert.equal((await seen('GET http://a.example?q HTTP/1.0\r\nHost: b\r\n\r\n')).url, 'http://a.example/?q');
  const chunked = 'POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: Chunked\r\nConnection: close\r\n\r\n2;x=y\r\nab\r\n3\r\n\r\nc\r\n0\r\nTrailer: 1\r\n\r\n';
  assert.equal((await seen(chunked)).body, 'ab\r\nc');
};

exports['the URL is https:// if a proxy that is trusted says so'] = async ({ serve }) => {
  const usual = await serve({ a: app((request) => new Response(request.url)) });
  const listing = await serve({}, { server: { proxies: ['127.0.0.4/31', '2001:db8::/32'] } });
  const urlAt = (server, said, localAddress) => server.text('a', '/x', { headers: { 'x-forwarded-proto': said }, localAddress });
  for (const said of ['https', 'HTTPS', 'http, https', ['http', 'https']]) assert.equal(await urlAt(usual, said), 'https://a.example/x');
  for (const said of ['http', '', 'ftp', 'https://b/', 'https, http', ['https', 'http']]) assert.equal(await urlAt(usual, said), 'http://a.example/x');
  assert.equal(await urlAt(listing, 'https', '127.0.0.5'), 'https://a.example/x');
  for (const peer of ['127.0.0.1', '127.0.0.6']) assert.equal(await urlAt(listing, 'https', peer), 'http://a.example/x');
};

exports['a trailer does not pass for a header'] = async ({ serve }) => {
  const server = await serve({ a: app(async (request) => (console.log('began'), Response.json([await request.text(), request.headers.has('sum')]))) });
  const start = `POST / HTTP/1.1\r\n${HOST}Transfer-Encoding: chunked\r\nConnection: close\r\n\r\n1\r\nx\r\n0\r\n`;
  const late = server.connect(`${start}Su`);
  await server.logged(/began/);
  late.write('m: 1\r\nsum: 2\r\n\r\n');
  for (const text of [await late.input.whole(), await server.exchange(`${start}Sum: 1, 2\r\n\r\n`)]) assert.equal(bodyOf(text), '["x",false]');
};

exports['pipelined requests are answered in order, however they are split'] = async ({ serve }) => {
  const server = await serve({ a: app(async (request) => new Response(`<${new URL(request.url).pathname}${await request.text()}>`)) });
  const all = [
    `GET /1 HTTP/1.1\r\n${HOST}Upgrade: h2c\r\nConnection: Upgrade\r\n\r\n`,
    `POST /2 HTTP/1.1\r\n${HOST}Content-Length: 1\r\n\r\nx\r\n`,
    'GET /unknown HTTP/1.1\r\nHost: b\r\nContent-Length: 3\r\n\r\nGET',
    `POST /3 HTTP/1.1\r\n${HOST}Transfer-Encoding: chunked\r\n\r\n1\r\ny\r\n0\r\n\r\n`,
    `GET /4 HTTP/1.1\r\n${HOST}Transfer-Encoding: chunked\r\n\r\n1\r\nz\r\n0\r\n\r\n`,
    LAST,
  ].join('');
  for (const size of [all.length, 7, 1]) {
    const socket = server.connect('', { noDelay: true });
    for (let at = 0; at < all.length; at += size) await new Promise((done) => socket.write(all.slice(at, at + size), () => setImmediate(done)));
    const text = await socket.input.whole();
    assert.deepEqual(statusesOf(text), [200, 200, 404, 200, 200, 200]);
    assert.deepEqual(text.match(/<.*?>/g), ['</1>', '</2x>', '</3y>', '</4>', '</last>']);
  }
  const halfClosed = server.connect().end(`GET /5 HTTP/1.1\r\n${HOST}\r\n`);
  assert.equal(bodyOf(await halfClosed.input.whole()), '</5>');
};

exports['the server frames a response, whatever the app says'] = async ({ serve }) => {
  const server = await serve({
    a: app((request) => {
      const lies = { 'content-length': '1', 'transfer-encoding': 'gzip', connection: 'upgrade' };
      const stream = () => ReadableStream.from(['ab', '', 'c'].map((text) => new TextEncoder().encode(text)));
      return {
        '/text': () => new Response('é€', { status: 201, statusText: 'Made', headers: [...Object.entries(lies), ['set-cookie', 'a'], ['set-cookie', 'b']] }),
        '/stream': () => new Response(stream(), { headers: lies }),
        '/none': () => new Response(null, { status: 204, headers: lies }),
        '/declared': () => new Response(null, { headers: { 'content-length': '77', date: 'then' } }),
        '/split': () => new Response('', { headers: { x: 'a\r\nforged: 1' } }),
        '/reason': () => new Response('', { statusText: 'OK\r\nforged: 1' }),
        '/huge': () => new Response('', { headers: { x: 'x'.repeat(70_000) } }),
      }[new URL(request.url).pathname]();
    }),
  });
  const { status, reason, headers, text } = await server.ask('a', '/text');
  assert.deepEqual([status, reason, text, headers['content-length'], headers['set-cookie']], [201, 'Made', 'é€', '5', ['a', 'b']]);
  assert(Date.parse(headers.date) > 0 && !headers['transfer-encoding'] && !headers.connection);
  const raw = async (line) => (await server.exchange(`${line}\r\n${HOST}Connection: close\r\n\r\n`)).replace(/date: .*GMT\r\n/, '');
  assert.equal(await raw('GET /stream HTTP/1.1'), 'HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\nconnection: close\r\n\r\n2\r\nab\r\n1\r\nc\r\n0\r\n\r\n');
  assert.equal(await raw('GET /stream HTTP/1.0'), 'HTTP/1.1 200 OK\r\nconnection: close\r\n\r\nabc');
  assert.equal(await raw('GET /none HTTP/1.1'), 'HTTP/1.1 204 No Content\r\nconnection: close\r\n\r\n');
  assert.equal(await raw('HEAD /declared HTTP/1.1'), 'HTTP/1.1 200 OK\r\ndate: then\r\ncontent-length: 77\r\nconnection: close\r\n\r\n');
  assert.match(await raw('GET /declared HTTP/1.1'), /content-length: 0\r\n/);
  assert.match(await raw('HEAD /text HTTP/1.1'), /content-length: 5\r\nconnection: close\r\n\r\n$/);
  assert.equal(bodyOf(await raw('HEAD /stream HTTP/1.1')), '');
  for (const name of ['split', 'reason', 'huge']) assert.match(await raw(`GET /${name} HTTP/1.1`), /^HTTP\/1.1 500 (?![^]*forged)/);
  const kept = await server.exchange(`GET /none HTTP/1.0\r\n${HOST}Connection: keep-alive\r\n\r\nGET /none HTTP/1.0\r\n${HOST}\r\n`);
  assert.deepEqual(kept.match(/connection: .*/g), ['connection: keep-alive', 'connection: close']);
};

exports['a malformed, ambiguous or oversized request gets its 4xx, and nothing after it is read'] = async ({ serve }) => {
  const server = await serve({ a: mirror });
  const post = (headers, body = '') => `POST / HTTP/1.1\r\n${HOST}${headers}\r\n\r\n${body}`;
  const CHUNKED = 'Transfer-Encoding: chunked';
  const refusals = {
    400: [
      'nonsense\r\n',
      '\x16\x03\x01\x02\x00',
      'GET /\r\n\r\n',
      `GET / HTTP/2.0\r\n${HOST}\r\n`,
      `GET / RTSP/1.0\r\n${HOST}\r\n`,
      `GET  / HTTP/1.1\r\n${HOST}\r\n`,
      `GET /a b HTTP/1.1\r\n${HOST}\r\n`,
      `GET /a#b HTTP/1.1\r\n${HOST}\r\n`,
      `GET ftp://a/ HTTP/1.1\r\n${HOST}\r\n`,
      `GET http://user@a/ HTTP/1.1\r\n${HOST}\r\n`,
      'GET / HTTP/1.1\r\n\r\n',
      'GET / HTTP/1.1\nHost: a\n\n',
      ...['', 'a b', 'a/b', 'a:b', 'a:65536', '../a', 'a\\b', 'a%2f', '[::1'].map((host) => `GET / HTTP/1.1\r\nHost: ${host}\r\n\r\n`),
      post('Host: b'),
      post('X : 1'),
      post(': 1'),
      post('X: 1\r\n folded'),
      post('X: a\rb'),
      post('X: a\0b'),
      ...['-1', '+1', '1, 1', '1 1', '0x1', '', '9'.repeat(30)].map((length) => post(`Content-Length: ${length}`, 'x')),
      post('Content-Length: 1\r\nContent-Length: 2', 'xy'),
      post(`Content-Length: 5\r\n${CHUNKED}`, '0\r\n\r\n'),
      post(`${CHUNKED}\r\nContent-Length: 5`, '0\r\n\r\n'),
      post(`${CHUNKED}\r\n${CHUNKED}`, '0\r\n\r\n'),
      ...['gzip, chunked', 'chunked, gzip', 'identity', 'xchunked', ''].map((coding) => post(`Transfer-Encoding: ${coding}`, '0\r\n\r\n')),
      `POST / HTTP/1.0\r\n${HOST}${CHUNKED}\r\n\r\n0\r\n\r\n`,
      ...['g\r\n', '1\nx\r\n0\r\n\r\n', '1\r\nxyz0\r\n\r\n', '1\r\nx\n0\r\n\r\n', `${'f'.repeat(17)}\r\n`, `1;${'x'.repeat(9000)}\r\n`, '0\r\nContent-Length: 9\r\n\r\n'].map((body) =>
        post(CHUNKED, body),
      ),
    ],
    405: [`CONNECT a:443 HTTP/1.1\r\n${HOST}\r\n`, `TRACE / HTTP/1.1\r\n${HOST}\r\n`],
    413: [post('Content-Length: 104857601')],
    414: [`GET /${'x'.repeat(17_000)} HTTP/1.1\r\n${HOST}\r\n`],
    417: [post('Expect: miracles')],
    431: [post(`X: ${'x'.repeat(33_000)}`), post('X: 1\r\n'.repeat(128).trim())],
  };
  for (const [status, requests] of Object.entries(refusals)) {
    for (const request of requests) {
      const text = await server.exchange(request + LAST);
      assert.deepEqual(statusesOf(text), [Number(status)], JSON.stringify(request.slice(0, 200)));
      assert.match(text, /connection: close/);
    }
  }
  assert.deepEqual(statusesOf(await server.connect().end(post('Content-Length: 5', 'x')).input.whole()), [400]);
};

exports['a stalled request gets 408, and an idle connection is closed'] = async ({ serve }) => {
  const [server, impatient] = await Promise.all([serve({ a: mirror }, { server: { stallMs: 100 } }), serve({}, 'export default { server: { keepAliveMs: 100 } }')]);
  const stalled = ['GET / HT', `POST / HTTP/1.1\r\n${HOST}Content-Length: 2\r\n\r\nx`, `POST / HTTP/1.1\r\n${HOST}Transfer-Encoding: chunked\r\n\r\n1\r\nx`];
  const trickle = server.connect('GET / HTTP/1.1\r\nX: ');
  const timer = setInterval(() => trickle.writable && trickle.write('x'), 20).unref();
  const [idle, ...texts] = await Promise.all([impatient.exchange(''), ...stalled.map(server.exchange), trickle.input.whole()]);
  clearInterval(timer);
  assert.equal(idle, '');
  for (const text of texts) assert.deepEqual(statusesOf(text), [408]);
};

exports['100 Continue is sent once the body is wanted'] = async ({ serve }) => {
  const server = await serve({ a: app(async (request) => new Response(request.url.endsWith('/read') ? `<${(await request.text()).length}>` : 'no')) });
  for (const size of [3, 100_000]) {
    const socket = server.connect(`POST /read HTTP/1.1\r\n${HOST}Expect: 100-continue\r\nContent-Length: ${size}\r\n\r\n`);
    await socket.input.expect(/^HTTP\/1.1 100 Continue\r\n\r\n$/);
    socket.write('x'.repeat(size));
    await socket.input.expect(new RegExp(`<${size}>`));
  }
  assert.deepEqual(statusesOf(await server.exchange(`POST / HTTP/1.1\r\n${HOST}Expect: 100-continue\r\nContent-Length: 100000\r\n\r\n`)), [200]);
};
