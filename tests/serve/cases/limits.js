// The fixed limits of docs/limits.md: at each, a request works, and one past it is refused with nothing else lost.
'use strict';
const assert = require('node:assert/strict');
const { app } = require('../stage');

const KIB = 1024;
const START = 'POST / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n';
/** Text of that size, with `x`s between its two ends. */
const padded = (size, start, end) => start + 'x'.repeat(size - start.length - end.length) + end;
const chunked = (body) => `${START}Transfer-Encoding: chunked\r\n\r\n${body}`;

exports['a request can reach each limit, and not pass it'] = async ({ serve }) => {
  const reader = app(async (request) => new Response(await request.text()));
  const server = await serve({ a: reader, ['a'.repeat(63)]: reader, ['a'.repeat(64)]: reader }, { limits: { bodyBytes: 100_000 } });
  const limits = [
    [16 * KIB, 414, (size) => `${padded(size, 'GET /', ' HTTP/1.0\r\n')}Host: a\r\n\r\n`],
    [32 * KIB, 431, (size) => padded(size, `${START}X: `, '\r\n\r\n')],
    [128, 431, (count) => `${START}${'X: 1\r\n'.repeat(count - 2)}\r\n`],
    [261, 400, (size) => `GET / HTTP/1.0\r\nHost: ${padded(size, 'a.', ':80')}\r\n\r\n`],
    [63, 404, (size) => `GET / HTTP/1.0\r\nHost: ${'a'.repeat(size)}\r\n\r\n`],
    [8 * KIB, 400, (size) => chunked(`${padded(size, '1;', '\r\n')}x\r\n0\r\n\r\n`)],
    [8 * KIB, 400, (size) => chunked(padded(size, '0\r\nX: ', '\r\n\r\n'))],
    [100_000, 413, (size) => `${START}Content-Length: ${size}\r\n\r\n${'x'.repeat(size)}`],
  ];
  const bystander = server.connect(chunked('4\r\nkept\r\n'));
  for (const [limit, refusal, make] of limits) {
    const statusAt = async (size) => Number((await server.exchange(make(size))).split(' ', 2)[1]);
    assert.deepEqual([await statusAt(limit + 1), await statusAt(limit)], [refusal, 200], `${make}`);
  }
  bystander.write('0\r\n\r\n');
  assert.match(await bystander.input.whole(), /kept$/);
};

exports["a response's head and a log entry can reach their limits"] = async ({ serve }) => {
  const server = await serve({
    head: app((request) => new Response(null, { headers: { x: 'x'.repeat(request.headers.get('size')) } })),
    log: app((request) => (console.log(`${'x'.repeat(request.headers.get('size') - 1)}!`), new Response())),
    lines: app(() => (console.log(Array.from({ length: 201 }, (_, i) => i + 1).join('\n')), new Response())),
  });
  const ask = (tenant, size) => server.statusOf(tenant, '/', { headers: { size }, maxHeaderSize: 128 * KIB });
  assert.deepEqual([await ask('head', 64 * KIB), await ask('head', 64 * KIB - 100)], [500, 200]);
  await server.logged(/The response's headers are over 65536 bytes/);
  for (const [size, end] of [[256 * KIB, /x!\n/], [256 * KIB + 1, /x \[cut short\]\n/]]) await Promise.all([ask('log', size), server.logged(end)]);
  await Promise.all([ask('lines', 0), server.logged(/stdout\| 199\n.*stdout\| 200\\n201\n/)]);
};
