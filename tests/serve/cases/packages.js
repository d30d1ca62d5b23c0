// Unmodified packages from npm, with curl and Node's fetch() as clients.
'use strict';
const assert = require('node:assert/strict');
const crypto = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { run } = require('../../harness/process');

const SECRET = 'a secret that is long enough';

const clients = {
  async fetch(url, { headers, body } = {}) {
    const response = await fetch(url, { method: body === undefined ? 'GET' : 'POST', headers, body });
    return { status: response.status, text: await response.text() };
  },
  async curl(url, { headers = {}, body } = {}) {
    const options = [...Object.entries(headers).flatMap(([name, value]) => ['-H', `${name}: ${value}`]), ...(body === undefined ? [] : ['--data-binary', body])];
    const { status, stdout, stderr } = await run('curl', ['-sS', '--noproxy', '*', '--compressed', '-w', '%{http_code}', ...options, url]);
    assert.equal(status, 0, stderr);
    return { status: Number(stdout.slice(-3)), text: stdout.slice(0, -3) };
  },
};

/** Runs `check` with each client, against the app in its own worker and in forks. */
function withEach(name, check, checkStreaming) {
  return async (stage) => {
    stage.write({ [name]: fs.readFileSync(path.join(__dirname, '../fixtures', name)), 'config.json': JSON.stringify({ env: { SECRET, NODE_ENV: 'production' } }) });
    fs.symlinkSync(path.join(__dirname, '../../packages/node_modules'), stage.path('node_modules'));
    for (const flags of [[], ['--fresh']]) {
      const server = await stage.start('--config=config.json', ...flags, name);
      for (const client of Object.values(clients)) await check((target, options) => client(server.url + target, options));
      if (flags.length === 0) await checkStreaming?.(server.url);
      assert.doesNotMatch(server.log, / (error|stderr): /);
      server.child.kill('SIGTERM');
    }
  };
}

/** The first part must come while the app is still waiting for /go. */
async function expectInTwoParts(url, response, first, second) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = '';
  const readUntil = async (pattern) => {
    while (!pattern.test(text)) text += (await reader.read()).value ?? assert.fail(text);
  };
  await readUntil(first);
  assert.doesNotMatch(text, second);
  await (await fetch(`${url}/go`)).text();
  await readUntil(second);
  await reader.cancel();
}

exports['Hono routes, streams and checks JWTs'] = withEach(
  'hono.ts',
  async (ask) => {
    assert.deepEqual(await ask('/users/7?fields=name'), { status: 200, text: '{"id":"7","fields":"name"}' });
    assert.deepEqual(await ask('/missing'), { status: 404, text: '404 Not Found' });
    assert.deepEqual(await ask('/count'), { status: 200, text: '1\n2\n3\n' });
    assert.equal((await ask('/compressed')).text, 'again '.repeat(1000));
    const { text: token } = await ask('/login', { body: '{"name":"Ada"}' }), [head, claims, signature] = token.split('.');
    assert.equal(signature, crypto.createHmac('sha256', SECRET).update(`${head}.${claims}`).digest('base64url'));
    assert.deepEqual(await ask('/private/me', { headers: { authorization: `Bearer ${token}` } }), { status: 200, text: 'Ada' });
    assert.equal((await ask('/private/me', { headers: { authorization: `Bearer ${head}.${head}.${signature}` } })).status, 401);
  },
  async (url) => expectInTwoParts(url, await fetch(`${url}/events`), /data: first\n\n/, /data: second\n\n/),
);

exports['React renders to a stream'] = withEach(
  'react.mjs',
  async (ask) => assert.match((await ask('/?name=%3CAda%3E')).text, /^<!DOCTYPE html>.*<h1>Hello, &lt;Ada&gt;<\/h1>.*<p>Arrived<\/p>/s),
  async (url) => expectInTwoParts(url, await fetch(`${url}/gated`), /Waiting/, /<p>Arrived<\/p>/),
);

const graphql = (query, headers) => ({ headers: { 'content-type': 'application/json', ...headers }, body: JSON.stringify({ query }) });

exports['graphql-yoga answers queries and subscriptions'] = withEach(
  'yoga.mjs',
  async (ask) => {
    assert.deepEqual(await ask('/graphql', graphql('{ hello(name: "Ada") mode }')), { status: 200, text: '{"data":{"hello":"Hello, Ada","mode":"production"}}' });
    assert.equal((await ask('/graphql?query=%7Bhello%7D')).text, '{"data":{"hello":"Hello, world"}}');
    assert.match((await ask('/graphql', graphql('{ nothing }'))).text, /Cannot query field/);
    assert.deepEqual((await ask('/graphql', graphql('subscription { countdown(from: 2) }', { accept: 'text/event-stream' }))).text.match(/"countdown":\d/g), ['"countdown":2', '"countdown":1']);
  },
);
