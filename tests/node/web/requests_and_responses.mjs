// What the web's own tests leave out, since they need a page's URL or a server.
import assert from 'node:assert';
import buffer from 'node:buffer';
import { inspect } from 'node:util';

const url = 'https://example.com/a?b#c';
const post = (body, init) => new Request(url, { method: 'POST', body, duplex: 'half', ...init });

for (const bad of ['a\r\nb: c', 'a\nb', 'a\rb', 'a\0b', 'a\u010ab']) {
  assert.throws(() => new Headers({ name: bad }), TypeError);
  assert.throws(() => new Headers().set(bad, 'value'), TypeError);
  assert.throws(() => new Response('', { statusText: bad }), TypeError);
  assert.throws(() => new Request(url, { method: bad }), TypeError);
  assert.strictEqual(new Response(new Blob([], { type: bad })).headers.get('content-type'), null);
}
assert.strictEqual(Response.redirect('https://example.com/a\r\nb').headers.get('location'), 'https://example.com/ab');
assert.strictEqual(new Headers([['Cookie', 'a=1'], ['cookie', 'b=2']]).get('cookie'), 'a=1; b=2');
assert.throws(() => Response.error().clone().headers.set('a', 'b'), TypeError);
assert.throws(() => new Request('https://user@example.com/'), /credentials/);
assert.throws(() => new Request('/relative'), /Failed to parse URL/);

{
  const first = post('text', { headers: { A: '1' }, redirect: 'manual' }), second = new Request(first);
  second.headers.append('a', '2');
  assert.deepStrictEqual([first.bodyUsed, first.body.locked, first.headers.get('a')], [true, true, '1']);
  assert.deepStrictEqual([second.url, second.redirect, second.headers.get('a'), await second.text()], [url, 'manual', '1, 2', 'text']);
  await assert.rejects(second.text(), TypeError);
  assert.throws(() => second.clone(), TypeError);
}
{
  const request = new Request(post(ReadableStream.from([Buffer.from('{"a"'), Buffer.from(':1}')])));
  const copy = request.clone();
  assert.deepStrictEqual([await request.json(), await copy.json()], [{ a: 1 }, { a: 1 }]);
}
{
  // A body keeps the bytes as they were, and no reader can change what another sees.
  const bytes = Uint8Array.of(1, 2), response = new Response(bytes), copy = response.clone();
  bytes[0] = (await response.bytes())[1] = 9;
  assert.deepStrictEqual(await copy.bytes(), Uint8Array.of(1, 2));
}
assert.strictEqual(await new Response('\ufeffa\ud800').text(), 'a\ufffd');
assert.strictEqual(await new Response((async function* () { yield 'a'; yield Buffer.from('b'); })()).text(), 'ab');
{
  const controller = new AbortController(), copy = new Request(url, { signal: controller.signal }).clone();
  assert.notStrictEqual(copy.signal, controller.signal);
  controller.abort('why');
  assert.strictEqual(copy.signal.reason, 'why');
  assert.strictEqual(new Request(copy, { signal: null }).signal.aborted, false);
}

{
  const form = new FormData(), binary = Uint8Array.of(13, 10, 45, 45, 255, 0);
  form.append('a "quoted"\nnäme', 'line\nbreak');
  form.append('empty', '');
  form.append('file', new Blob([binary], { type: 'a/b' }), 'f"ü.bin');
  const parsed = await post(form).formData(), file = parsed.get('file');
  assert.deepStrictEqual([...parsed].slice(0, 2), [['a "quoted"\r\nnäme', 'line\r\nbreak'], ['empty', '']]);
  assert.deepStrictEqual([file.name, file.type, await file.bytes()], ['f"ü.bin', 'a/b', binary]);
}
const multipart = (text) => post(text, { headers: { 'content-type': 'multipart/form-data; boundary="x y"' } }).formData();
assert.deepStrictEqual([...(await multipart('preamble\r\n--x y \r\ncontent-disposition: form-data; name=a\r\n\r\n1\r\n--x y--\r\nepilogue'))], [['a', '1']]);
for (const broken of ['', '--x y\r\nContent-Disposition: form-data; name="a"\r\n\r\ncut short', '--x y\r\nA: b\r\n\r\n1\r\n--x y--'])
  await assert.rejects(multipart(broken), TypeError);
assert.deepStrictEqual([...(await post(new URLSearchParams({ '?a': 'b c' })).formData())], [['?a', 'b c']]);

{
  const file = structuredClone(new File([new Blob(['hello']).slice(1, 4)], 'n', { type: 'A/B', lastModified: 5 }));
  assert(file instanceof buffer.File && file instanceof buffer.Blob);
  assert.deepStrictEqual([file.name, file.type, file.lastModified, await file.text()], ['n', 'a/b', 5, 'ell']);
  assert.throws(() => structuredClone(new Response()), { name: 'DataCloneError' });
}
assert.strictEqual(inspect(new Headers({ B: '1', a: '2' })), "Headers { a: '2', b: '1' }");
assert.match(inspect(new Response(null, { status: 404 })), /^Response {\n {2}status: 404,/);
