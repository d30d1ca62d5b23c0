// TLS, HTTP/2, reuse, and bodies that flow both ways at once.
import assert from 'node:assert';
import { CLOSED, MISNAMED, PLAIN, SECURE, UNKNOWN, echo, rejectsWithCause, sleep } from '../common.mjs';

const about = async () => (await fetch(`${SECURE}/about`)).text();
const first = await about();
assert.match(first, /^HTTP\/2\.0 /);
assert.deepStrictEqual(new Set(await Promise.all(Array.from({ length: 20 }, about))), new Set([first]));
assert.strictEqual((await echo(`${PLAIN}/echo`)).port, (await echo(`${PLAIN}/echo`)).port);

await rejectsWithCause(fetch(UNKNOWN), /^DEPTH_ZERO_SELF_SIGNED_CERT$/);
await rejectsWithCause(fetch(MISNAMED), /^ERR_TLS_CERT_ALTNAME_INVALID$/);
await rejectsWithCause(fetch(PLAIN.replace('http', 'https')), /^ERR_TLS_HANDSHAKE_FAILED$/);

const { external } = process.memoryUsage();
for (let i = 0; i < 200; i++) await rejectsWithCause(fetch(CLOSED), /^ECONNREFUSED$/);
assert.ok(process.memoryUsage().external < external + 2 ** 20);

// Each piece is written only once the one before has come back.
const { readable, writable } = new TransformStream(), writer = writable.getWriter();
writer.write(Uint8Array.of(0));
const reader = (await fetch(`${PLAIN}/duplex`, { method: 'POST', body: readable, duplex: 'half' })).body.getReader({ mode: 'byob' });
for (let i = 0; i < 20; i++) {
  assert.deepStrictEqual((await reader.read(new Uint8Array(4))).value, Uint8Array.of(i));
  await (i < 19 ? writer.write(Uint8Array.of(i + 1)) : writer.close());
}
assert.ok((await reader.read(new Uint8Array(4))).done);

// A response may end before its request does, which is then still sent.
{
  const upload = new TransformStream(), source = upload.writable.getWriter();
  source.write(Uint8Array.of(0));
  assert.strictEqual(await (await fetch(`${PLAIN}/measured`, { method: 'POST', body: upload.readable, duplex: 'half' })).text(), 'early');
  for (let i = 0; i < 3; i++) await source.write(Uint8Array.of(i));
  await source.close();
}

for (const [origin, body] of [[PLAIN, 'ok'], [SECURE, 'early']]) {
  const response = await fetch(`${origin}/trailers`);
  assert.deepStrictEqual([await response.text(), response.headers.has('sum')], [body, false]);
}

// It is given up if the server then hangs up.
{
  const { promise: cancelled, resolve: cancel } = Promise.withResolvers(), { promise: answered, resolve: goOn } = Promise.withResolvers();
  const body = new ReadableStream({ start: (out) => out.enqueue(Uint8Array.of(0)), pull: (out) => answered.then(() => out.enqueue(new Uint8Array(1000))), cancel });
  assert.strictEqual(await (await fetch(`${PLAIN}/earlyThenGone`, { method: 'POST', body, duplex: 'half' })).text(), 'early');
  goOn();
  await cancelled;
}

// One that is cut short meanwhile is never taken for whole.
for (const route of ['cutBody', 'badChunk']) {
  const upload = new TransformStream(), source = upload.writable.getWriter();
  source.write(Uint8Array.of(0));
  const reading = fetch(`${PLAIN}/${route}`, { method: 'POST', body: upload.readable, duplex: 'half' }).then((response) => response.text());
  await Promise.all([assert.rejects(reading, TypeError), sleep(50).then(() => source.close().catch(() => {}))]);
}

// A response that is merely held back, while its request waits too, does not pass for one that has ended.
{
  const upload = new TransformStream(), source = upload.writable.getWriter();
  source.write(new Uint8Array(300_000));
  const response = await fetch(`${PLAIN.replace('127.0.0.1', 'localhost')}/duplex`, { method: 'POST', body: upload.readable, duplex: 'half' });
  let size = 0;
  for await (const piece of response.body) {
    await sleep(2);
    size += piece.length;
    if (size === 1_200_000) source.close();
    else if (size % 300_000 === 0) source.write(new Uint8Array(300_000));
  }
  assert.strictEqual(size, 1_200_000);
}
