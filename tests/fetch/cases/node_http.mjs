// The clients of node:http and node:https.
import assert from 'node:assert';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { Readable } from 'node:stream';
import { buffer, json, text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { Worker } from 'node:worker_threads';
import zlib from 'node:zlib';
import { CLOSED, MISNAMED, OTHER, PLAIN, SECURE, sleep, until } from '../common.mjs';

const responseTo = async (request) => (await once(request, 'response'))[0];
const echoOf = async (request) => json(await responseTo(request));
const failureOf = async (request) => (await once(request, 'error'))[0];
const closeOf = (emitter) => new Promise((resolve) => emitter.on('close', resolve));

// Methods, headers and bodies.
{
  const { method, url, headers } = await echoOf(http.get(`${PLAIN}/echo?a=1`, { auth: 'a:b', headers: { 'X-Many': [1, 2], cookie: ['a=1', 'b=2'] } }));
  assert.deepStrictEqual([method, url, headers.host], ['GET', '/echo?a=1', new URL(PLAIN).host]);
  assert.deepStrictEqual([headers.authorization, headers['x-many'], headers.cookie], ['Basic YTpi', '1, 2', 'a=1; b=2']);
  assert(!('content-length' in headers) && !('accept' in headers));
  const whole = await echoOf(http.request(new URL(`${PLAIN}/echo`), { method: 'post' }).end('é'));
  assert.deepStrictEqual([whole.body, whole.headers['content-length']], ['é', '2']);
  const request = http.request(`${PLAIN}/echo`, { method: 'PUT' });
  request.write('a');
  assert.throws(() => request.setHeader('late', 1), { code: 'ERR_HTTP_HEADERS_SENT' });
  await sleep(5);
  const pieces = await echoOf(request.end('b'));
  assert.deepStrictEqual([pieces.body, pieces.headers['transfer-encoding']], ['ab', 'chunked']);
}

// It is the server that says whether to continue.
for (const [client, origin] of [[http, PLAIN], [https, SECURE]]) {
  const expecting = client.request(`${origin}/echo`, { method: 'POST', headers: { expect: '100-continue' } });
  assert.strictEqual((await echoOf(expecting.on('continue', () => expecting.end('c')))).body, 'c');
}
for (const code of [200, 401, 417]) {
  const refused = http.request(`${PLAIN}/early?code=${code}`, { method: 'POST', headers: { expect: '100-continue' } }).on('continue', assert.fail);
  const closing = closeOf(refused), response = await responseTo(refused);
  assert.deepStrictEqual([response.statusCode, await text(response)], [code, 'early']);
  await closing;
}

// Interim responses and trailers.
{
  const hinted = http.get(`${PLAIN}/hints`, (response) => response.resume());
  const [{ statusCode, headers }] = await once(hinted, 'information');
  assert.deepStrictEqual([statusCode, headers], [103, { link: 'a' }]);
  const response = await responseTo(http.get(`${PLAIN}/trailers`, { agent: false }));
  assert.deepStrictEqual([await text(response), response.trailers, response.rawTrailers], ['ok', { sum: '1, 2' }, ['Sum', '1', 'sum', '2']]);
}

// keepAlive, family, maxHeaderSize and unref().
{
  const twice = async (agent) => [await echoOf(http.get(`${PLAIN}/echo`, { agent })), await echoOf(http.get(`${PLAIN}/echo`, { agent }))];
  const [kept, closed] = [await twice(new http.Agent({ keepAlive: true })), await twice(new http.Agent())];
  assert.deepStrictEqual([kept, closed].map(([first, second]) => [first.headers.connection, first.port === second.port]), [['keep-alive', true], ['close', false]]);

  const named = `${PLAIN.replace('127.0.0.1', 'localhost')}/echo`;
  assert.strictEqual((await echoOf(http.get(named, { family: 4 }))).method, 'GET');
  assert.match((await failureOf(http.get(named, { family: 6 }))).code, /^E[A-Z_]+$/); // the server has only IPv4
  assert.strictEqual((await failureOf(http.get(named, { family: 5 }))).code, 'ERR_INVALID_ARG_VALUE');

  assert.strictEqual((await responseTo(http.get(`${PLAIN}/largeHead?size=80000&lines=3`, { maxHeaderSize: 250_000 }))).resume().statusCode, 200);
  for (const [size, maxHeaderSize] of [[1000, 1000], [66_000, undefined], [150_000, 200_000]])
    assert.strictEqual((await failureOf(http.get(`${PLAIN}/largeHead?size=${size}`, { maxHeaderSize }))).code, 'HPE_HEADER_OVERFLOW');

  await once(new Worker(`require('http').get('${PLAIN}/silent').on('socket', (socket) => socket.unref())`, { eval: true }), 'exit');
}

// A response is given as it came, and events come in Node's order.
{
  const events = [];
  const request = http.get(`${PLAIN}/status?code=201`);
  for (const type of ['socket', 'finish', 'response', 'close']) request.on(type, () => events.push(type));
  const response = await responseTo(request);
  assert.deepStrictEqual([response.statusCode, response.statusMessage, response.httpVersion], [201, 'As Asked', '1.1']);
  assert.deepStrictEqual(response.headers['set-cookie'], ['a=1', 'b=2']);
  response.resume().on('end', () => events.push('end'));
  await closeOf(request);
  assert.deepStrictEqual([events, response.complete], [['socket', 'finish', 'response', 'end', 'close'], true]);
  assert.strictEqual((await responseTo(http.get(`${PLAIN}/redirect?to=/echo`))).resume().statusCode, 302);
  assert.match(await pipeline(await responseTo(http.get(`${PLAIN}/gzip`)), zlib.createGunzip(), text), /^Mayfly é /);
  assert.strictEqual(await text(await responseTo(http.request(`${PLAIN}/echo`, { method: 'HEAD' }).end())), '');
}

// Both bodies stream, and a reader that stops holds the server back.
{
  const chunks = Array.from({ length: 40 }, (_, index) => Buffer.alloc(100_000, index));
  const request = http.request(`${PLAIN}/duplex`, { method: 'POST' });
  const [, echoed] = await Promise.all([pipeline(Readable.from(chunks), request), responseTo(request).then(buffer)]);
  assert(echoed.equals(Buffer.concat(chunks)));
  const endless = await responseTo(http.get(`${PLAIN}/endless?id=http-unread`));
  await sleep(100);
  assert(endless.readableLength < 300_000);
  endless.destroy();
  await until('http-unread', ({ isOpen }) => !isOpen);
}

// Failures, timeouts and aborts.
{
  assert.strictEqual((await failureOf(http.get(CLOSED))).code, 'ECONNREFUSED');
  assert.strictEqual((await failureOf(http.get(`${PLAIN}/hangUp`, { agent: false }))).code, 'ECONNRESET');
  await assert.rejects(text(await responseTo(http.get(`${PLAIN}/cutBody`))), { code: 'ECONNRESET', message: 'aborted' });
  const slow = http.get(`${PLAIN}/silent?id=http-slow`, { timeout: 20 });
  await Promise.all([once(slow, 'timeout'), until('http-slow', ({ isOpen }) => isOpen)]);
  assert.strictEqual((await failureOf(slow.destroy())).message, 'socket hang up');
  await until('http-slow', ({ isOpen }) => !isOpen);
  assert.strictEqual((await failureOf(http.get(`${PLAIN}/silent`, { signal: AbortSignal.abort() }))).name, 'AbortError');
  const controller = new AbortController();
  const request = http.get(`${PLAIN}/endless?id=http-aborted`, { signal: controller.signal });
  const reading = assert.rejects(buffer(await responseTo(request)), { code: 'ECONNRESET' });
  controller.abort();
  assert.strictEqual((await failureOf(request)).name, 'AbortError');
  await reading;
  assert.throws(() => http.get(`${PLAIN}/echo`, { headers: { a: 'b\r\nc: d' } }), { code: 'ERR_INVALID_CHAR' });
  assert.throws(() => http.get(PLAIN, { path: '/a b' }), { code: 'ERR_UNESCAPED_CHARACTERS' });
  assert.throws(() => http.get(SECURE), { code: 'ERR_INVALID_PROTOCOL' });
}

// An agent limits how many are under way.
{
  const agent = new http.Agent({ maxSockets: 2 });
  const requests = Array.from({ length: 5 }, () => http.get(`${PLAIN}/echo`, { agent }));
  assert.deepStrictEqual([agent.sockets, agent.requests].map((lists) => Object.values(lists).flat().length), [2, 3]);
  await Promise.all([...requests.map(echoOf), ...requests.map(closeOf)]);
  assert.strictEqual(agent.totalSocketCount, 0);
}

// TLS is verified, and what cannot be honoured is refused.
{
  assert.strictEqual((await echoOf(https.request(`${SECURE}/echo`, { method: 'POST' }).end('a'))).body, 'a');
  assert.strictEqual((await failureOf(https.get(`${MISNAMED}/echo`))).code, 'ERR_TLS_CERT_ALTNAME_INVALID');
  const refused = { ca: 'a', cert: 'a', key: 'a', rejectUnauthorized: false, lookup() {}, checkServerIdentity() {} };
  for (const [name, value] of Object.entries(refused)) {
    for (const options of [{ [name]: value }, { agent: new https.Agent({ [name]: value }) }]) {
      assert.match((await failureOf(https.get(`${SECURE}/echo`, options))).message, new RegExp(`does not support .*${name}`));
    }
  }
  assert.match((await failureOf(http.get(`${PLAIN}/echo`, { createConnection: () => new Readable() }))).message, /socket of your own/);
  assert.match((await failureOf(http.get(`${PLAIN}/echo`, { headers: { upgrade: 'websocket' } }))).message, /upgrades/);
  assert.throws(() => http.createServer(), /http\.createServer/);
}

// A sandbox has what it was granted, and its host is asked first.
{
  const source = `const { parentPort, workerData } = require('node:worker_threads'), { text } = require('node:stream/consumers');
    const post = (url, isSlow) => new Promise((resolve) => {
      const request = require('node:http').request(url, { method: 'POST' }, (response) => resolve(text(response)));
      request.on('error', (error) => resolve(error.code)).write('a');
      isSlow ? setTimeout(() => request.end('b'), 5) : request.end('b');
    });
    Promise.all(workerData.flatMap((url) => [post(url, false), post(url, true)])).then((all) => parentPort.postMessage(all));`;
  const answer = async (request) => (request.url.endsWith('/answered') ? new Response(`host: ${await request.text()}`) : undefined);
  const run = async (network, workerData) => (await once(new Worker(source, { eval: true, sandbox: true, network, workerData }), 'message'))[0];
  assert.deepStrictEqual(await run(undefined, [`${PLAIN}/duplex`]), ['ERR_ACCESS_DENIED', 'ERR_ACCESS_DENIED']);
  assert.deepStrictEqual(await run({ origins: [PLAIN] }, [`${PLAIN}/duplex`, `${OTHER}/duplex`]), ['ab', 'ab', 'ERR_ACCESS_DENIED', 'ERR_ACCESS_DENIED']);
  assert.deepStrictEqual(await run({ origins: [PLAIN], fetch: answer }, [`${OTHER}/answered`, `${PLAIN}/duplex`]), ['host: ab', 'host: ab', 'ab', 'ab']);
  assert.deepStrictEqual(await run({ fetch: () => new Response('unread') }, [`${OTHER}/answered`]), ['unread', 'unread']);

  const asking = `const request = require('node:http').request('${PLAIN}/answered', { method: 'POST', headers: require('node:worker_threads').workerData });
    const report = (outcome) => require('node:worker_threads').parentPort.postMessage(outcome);
    request.on('continue', () => request.end('a')).on('error', (error) => report(error.code));
    request.on('response', (response) => require('node:stream/consumers').text(response).then(report)).flushHeaders();`;
  const ask = async (network, workerData) => (await once(new Worker(asking, { eval: true, sandbox: true, network, workerData }), 'message'))[0];
  assert.strictEqual(await ask({ fetch: answer }, { expect: '100-continue' }), 'host: a');
  assert.strictEqual(await ask({ origins: [PLAIN] }, { host: 'other.invalid' }), 'ERR_ACCESS_DENIED');
}
