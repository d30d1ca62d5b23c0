import { AutoRouter, StatusError, cors, withContent } from 'itty-router';

const { preflight, corsify } = cors();
const router = AutoRouter({ before: [preflight], finally: [corsify] })
  .get('/todos/:id', ({ id, query }) => ({ id, query }))
  .post('/todos', withContent, ({ content }) => ({ created: content }))
  .get('/plain', () => new Response('plain', { headers: { 'x-kind': 'text' } }))
  .get('/teapot', () => {
    throw new StatusError(418, 'Short and stout');
  });

for (const [path, init] of [
  ['/todos/3?tag=a&tag=b'],
  ['/todos', { method: 'POST', body: JSON.stringify({ title: 'Write' }) }],
  ['/todos', { method: 'OPTIONS' }],
  ['/plain'],
  ['/teapot'],
  ['/missing'],
]) {
  const response = await router.fetch(new Request(`https://example.com${path}`, init));
  console.log(response.status, JSON.stringify([...response.headers]), await response.text());
}
