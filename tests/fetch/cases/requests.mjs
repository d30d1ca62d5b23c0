// What is sent, and what comes back.
import assert from 'node:assert';
import { PLAIN, SECURE, echo } from '../common.mjs';

for (const origin of [PLAIN, SECURE]) {
  const seen = await echo(`${origin}/echo?a=é b#fragment`, { headers: { 'X-Case': 'é', 'x-empty': '', host: 'other.invalid' } });
  assert.strictEqual(seen.url, '/echo?a=%C3%A9%20b');
  assert.deepStrictEqual([seen.method, seen.headers['x-case'], seen.headers['x-empty'], seen.headers.accept], ['GET', 'é', '', '*/*']);
  assert.strictEqual(seen.headers.host, new URL(PLAIN).host);

  const large = 'é'.repeat(300_000), form = new FormData();
  form.append('a', 'b');
  for (const [body, sent] of [['', ''], [large, large], [new Blob(['a', 'b']), 'ab'], [new URLSearchParams({ a: ' ' }), 'a=+'], [null, '']]) {
    const { method, headers, body: received } = await echo(`${origin}/echo`, { method: 'PUT', body });
    assert.deepStrictEqual([method, received, headers['content-length']], ['PUT', sent, `${Buffer.byteLength(sent)}`]);
  }
  assert.match((await echo(`${origin}/echo`, { method: 'POST', body: form })).body, /name="a"\r\n\r\nb\r\n/);
  const body = ReadableStream.from(['a', '', large].map((text) => new TextEncoder().encode(text)));
  assert.strictEqual((await echo(`${origin}/echo`, { method: 'POST', body, duplex: 'half' })).body, `a${large}`);

  const head = await fetch(`${origin}/echo`, { method: 'HEAD' });
  assert.deepStrictEqual([head.status, head.body, head.type, head.url], [200, null, 'basic', `${origin}/echo`]);
  const empty = await fetch(`${origin}/status?code=204`);
  assert.deepStrictEqual([empty.body, empty.headers.getSetCookie()], [null, ['a=1', 'b=2']]);
  assert.throws(() => empty.headers.set('a', 'b'), TypeError);

  for (const route of ['gzip', 'deflate', 'bareDeflate', 'br', 'twice', 'members', 'unknownCoding'])
    assert.strictEqual(await (await fetch(`${origin}/${route}`)).text(), 'Mayfly é '.repeat(20000), route);
  const many = await Promise.all(Array.from({ length: 50 }, (_, i) => echo(`${origin}/echo?${i}`)));
  assert.ok(many.every(({ url }, i) => url === `/echo?${i}`));
}

assert.ok((await echo(`${PLAIN}/echo`, { headers: { 'X-Case': '1' } })).rawHeaders.includes('X-Case'));
assert.strictEqual((await fetch(`${PLAIN}/status?code=418`)).statusText, 'As Asked');
assert.strictEqual((await echo(`${PLAIN}/echo`, { referrer: 'http://a.invalid/secret' })).headers.referer, 'http://a.invalid/');
const hinted = await fetch(`${PLAIN}/hints`);
assert.deepStrictEqual([...hinted.headers, await hinted.text()], [['x-byte', 'é'], ['x-folded', 'a b'], 'until close']);

// A CR or LF cannot get into a header, even past classes that a script has changed.
await assert.rejects(fetch(`${PLAIN}/echo`, { headers: { a: 'b\r\nc: d' } }), TypeError);
const { push } = Array.prototype;
Array.prototype.push = function (...items) {
  return push.apply(this, items[0] === 'user-agent' ? ['a', 'b\r\nc: d'] : items);
};
await assert.rejects(fetch(`${PLAIN}/echo`), (error) => error.cause.code === 'UND_ERR_INVALID_ARG');
Array.prototype.push = push;

const text = await fetch('data:text/x;a=b;base64,aMOp');
assert.deepStrictEqual([text.headers.get('content-type'), await text.text()], ['text/x;a=b', 'hé']);
