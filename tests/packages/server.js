// What the HTTP clients among the cases talk to, on loopback.
'use strict';
const { once } = require('node:events');
const http = require('node:http');
const { text } = require('node:stream/consumers');
const { gzipSync } = require('node:zlib');

async function answer(request, response) {
  const { method, url, headers } = request;
  const body = await text(request);
  if (url === '/redirect') return response.writeHead(302, { location: '/echo?moved' }).end();
  if (url === '/gzip') return response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('compressed '.repeat(3)));
  if (!url.startsWith('/echo')) return response.writeHead(404).end();
  return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ method, url, type: headers['content-type'], body }));
}

/** Gives the origin of a server that does not keep the process alive. */
exports.start = async () => {
  const server = http.createServer(answer).listen(0, '127.0.0.1').unref();
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
};
