import assert from 'node:assert';
import { OTHER, PLAIN, SECURE, echo, rejectsWithCause } from '../common.mjs';

const via = (status, to) => `${PLAIN}/redirect?status=${status}&to=${encodeURIComponent(to)}`;

for (const [status, method, becomes] of [[301, 'POST', 'GET'], [302, 'PUT', 'PUT'], [303, 'PUT', 'GET'], [307, 'POST', 'POST'], [308, 'POST', 'POST']]) {
  const seen = await echo(via(status, '/echo'), { method, body: 'x' });
  assert.deepStrictEqual([seen.method, seen.body, 'content-type' in seen.headers], [becomes, becomes === 'GET' ? '' : 'x', becomes !== 'GET']);
}
const followed = await fetch(via(302, `${SECURE}/about`));
assert.deepStrictEqual([followed.redirected, followed.url], [true, `${SECURE}/about`]);

const headers = { authorization: 'secret', cookie: 'secret' };
assert.strictEqual((await echo(via(302, '/echo'), { headers })).headers.authorization, 'secret');
assert.doesNotMatch(JSON.stringify(await echo(via(302, `${OTHER}/echo`), { headers })), /secret/);

const manual = await fetch(via(301, '/echo'), { redirect: 'manual' });
assert.deepStrictEqual([manual.status, manual.headers.get('location'), await manual.text()], [301, '/echo', 'moved']);
await rejectsWithCause(fetch(via(301, '/echo'), { redirect: 'error' }), /^ERR_UNEXPECTED_REDIRECT$/);
await rejectsWithCause(fetch(`${PLAIN}/redirect`), /^ERR_TOO_MANY_REDIRECTS$/);
for (const to of [import.meta.url, 'data:,x']) await rejectsWithCause(fetch(via(302, to)), /^ERR_INVALID_URL_SCHEME$/);
await rejectsWithCause(fetch(import.meta.url), /^ERR_INVALID_URL_SCHEME$/);
await rejectsWithCause(fetch(via(307, '/echo'), { method: 'POST', body: new Blob(['x']).stream(), duplex: 'half' }), /^ERR_INVALID_STATE$/);
