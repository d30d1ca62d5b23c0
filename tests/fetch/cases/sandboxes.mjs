// A sandboxed worker has the network that its parent grants, and pays for what it receives.
import assert from 'node:assert';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { OTHER, PLAIN, SECURE } from '../common.mjs';

/** The text that a sandbox gets, or the code of the cause of its failure. */
async function attempt(network, url, init, prelude = '') {
  const source = `${prelude}; const { workerData, parentPort } = require('worker_threads');
    fetch(...workerData).then((response) => response.text()).catch((error) => error.cause.code).then((text) => parentPort.postMessage(text))`;
  const options = { eval: true, sandbox: true, network, workerData: [url, init], resourceLimits: { maxOldGenerationSizeMb: 16 } };
  return (await once(new Worker(source, options), 'message'))[0];
}

const DENIED = 'ERR_ACCESS_DENIED', onlyPlain = { origins: [PLAIN] };
assert.strictEqual(await attempt(undefined, `${PLAIN}/echo`), DENIED);
assert.strictEqual(await attempt(undefined, `${PLAIN}/echo`, {}, `Object.assign(Object.prototype, { network: { origins: ['${PLAIN}'] } })`), DENIED);
assert.strictEqual(await attempt(undefined, 'data:,local'), 'local');
assert.match(await attempt(onlyPlain, `${PLAIN}/echo`), /"method":"GET"/);
assert.match(await attempt({ origins: [SECURE] }, `${SECURE}/about`), /^HTTP\/2/);
assert.strictEqual(await attempt(onlyPlain, `${OTHER}/echo`), DENIED);
assert.strictEqual(await attempt(onlyPlain, `${PLAIN}/redirect?to=${OTHER}/echo`), DENIED);

// Our own servers are on loopback, so no name or spelling for them is public, nor is a redirect to them.
const { port } = new URL(OTHER);
for (const host of ['127.0.0.1', 'localhost', '[::ffff:127.0.0.1]', '2130706433']) assert.strictEqual(await attempt({ public: true }, `http://${host}:${port}/echo`), DENIED);
assert.strictEqual(await attempt({ ...onlyPlain, public: true }, `${PLAIN}/redirect?to=${OTHER}/echo`), DENIED);

for (const route of ['endless', 'bomb']) assert.strictEqual(await attempt(onlyPlain, `${PLAIN}/${route}`), 'ERR_BODY_TOO_LARGE');

async function answer(request) {
  const { pathname } = new URL(request.url);
  if (pathname === '/throws') throw new Error('secret');
  if (pathname === '/away') return Response.redirect(`${OTHER}/echo`);
  if (pathname === '/stream') return fetch(`${PLAIN}/gzip`);
  return pathname === '/own' ? new Response(`${request.method} ${request.headers.get('a')} ${await request.text()}`) : undefined;
}
const answered = { ...onlyPlain, fetch: answer };
assert.strictEqual(await attempt(answered, `${OTHER}/own`, { method: 'POST', headers: { a: 'b' }, body: 'c' }), 'POST b c');
assert.strictEqual(await attempt(answered, `${OTHER}/stream`), 'Mayfly é '.repeat(20000));
assert.match(await attempt(answered, `${PLAIN}/echo`, { method: 'POST', body: 'passed on' }), /passed on/);
for (const route of ['throws', 'away', 'echo']) assert.strictEqual(await attempt(answered, `${OTHER}/${route}`), DENIED);

for (const network of [{ origins: [`${PLAIN}/path`] }, { origins: ['ftp://a.invalid'] }, { origins: PLAIN }, { public: 1 }])
  assert.throws(() => new Worker('', { eval: true, sandbox: true, network }), TypeError);
assert.throws(() => new Worker('', { eval: true, network: onlyPlain }), { code: 'ERR_INVALID_ARG_VALUE' });
