import { Hono } from 'hono';
import { compress } from 'hono/compress';
import { getCookie, setCookie } from 'hono/cookie';
import { cors } from 'hono/cors';
import { streamText } from 'hono/streaming';

const app = new Hono();
app.use('/api/*', cors());
app.use('/big', compress());
app.get('/api/users/:id', (c) => c.json({ id: c.req.param('id'), sort: c.req.query('sort'), agent: c.req.header('x-agent') }));
app.post('/api/echo', async (c) => c.json(await c.req.json(), 201));
app.post('/upload', async (c) => {
  const { note, file } = await c.req.parseBody();
  return c.text(`${note} ${file.name} ${file.type} ${await file.text()}`);
});
app.get('/cookie', (c) => {
  setCookie(c, 'seen', getCookie(c, 'name'));
  setCookie(c, 'other', '1');
  return c.redirect('/next');
});
app.get('/stream', (c) => streamText(c, async (stream) => {
  for (const word of ['one', 'two', 'three']) await stream.writeln(word);
}));
app.get('/big', (c) => c.text('mayfly '.repeat(1000)));

const form = new FormData();
form.append('note', 'héllo');
form.append('file', new File(['a,b'], 'table.csv', { type: 'text/csv' }));
for (const [path, init] of [
  ['/api/users/7?sort=name', { headers: { 'X-Agent': 'test', origin: 'https://a.example' } }],
  ['/api/echo', { method: 'POST', body: '{"a":[1,2]}' }],
  ['/api/echo', { method: 'OPTIONS', headers: { origin: 'https://a.example' } }],
  ['/upload', { method: 'POST', body: form }],
  ['/cookie', { headers: { cookie: 'name=ada' } }],
  ['/stream'],
  ['/big', { headers: { 'accept-encoding': 'gzip' } }],
  ['/missing'],
]) {
  const response = await app.fetch(new Request(`https://example.com${path}`, init));
  const encoding = response.headers.get('content-encoding');
  const plain = encoding ? new Response(response.body.pipeThrough(new DecompressionStream(encoding))) : response;
  console.log(response.status, JSON.stringify([...response.headers]), JSON.stringify((await plain.text()).slice(-100)));
}
