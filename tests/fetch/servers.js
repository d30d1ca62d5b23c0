// The servers that the tests of fetch() talk to, all on loopback: nginx with TLS and HTTP/2, and one that misbehaves.
'use strict';
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const net = require('node:net');
const path = require('node:path');
const { Worker } = require('node:worker_threads');
const zlib = require('node:zlib');
const { closeServer } = require('../harness/http');

const MOST_BYTES = 2 ** 28; // of what is called endless
const TEXT = 'Mayfly é '.repeat(20000);

/** Writes as fast as the client reads, and notes how much it has written. */
function flood(stream, piece, state = {}) {
  state.sent = 0;
  const write = () => {
    while (state.sent < MOST_BYTES && !stream.destroyed) {
      state.sent += piece.length;
      if (!stream.write(piece)) return;
    }
    stream.end();
  };
  stream.on('drain', write);
  write();
}

const watched = new Map();
const raw = (text) => (request) => request.socket.end(text, 'latin1');
const coded = (coding, bytes) => (_, response) => response.writeHead(200, { 'content-encoding': coding }).end(bytes);
const bomb = zlib.gzipSync(Buffer.alloc(2 ** 26));

const routes = {
  async echo(request, response) {
    const body = Buffer.concat(await request.toArray().catch(() => [])).toString();
    const { method, url, headers, rawHeaders } = request;
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ method, url, headers, rawHeaders, body, port: request.socket.remotePort }));
  },
  duplex: (request, response) => request.pipe(response),
  redirect(request, response, query) {
    request.resume();
    response.writeHead(Number(query.get('status') ?? 302), { location: query.get('to') ?? request.url }).end('moved');
  },
  status: (_, response, query) => response.writeHead(Number(query.get('code')), 'As Asked', { 'set-cookie': ['a=1', 'b=2'] }).end(),
  gzip: coded('gzip', zlib.gzipSync(TEXT)),
  deflate: coded('deflate', zlib.deflateSync(TEXT)),
  bareDeflate: coded('deflate', zlib.deflateRawSync(TEXT)),
  br: coded('br', zlib.brotliCompressSync(TEXT)),
  twice: coded('gzip, br', zlib.brotliCompressSync(zlib.gzipSync(TEXT))),
  members: coded('gzip', Buffer.concat([zlib.gzipSync(TEXT.slice(0, 9)), zlib.gzipSync(TEXT.slice(9)), Buffer.alloc(9)])),
  unknownCoding: coded('other', TEXT),
  cutGzip: coded('gzip', zlib.gzipSync(TEXT).subarray(0, 100)),
  notGzip: coded('gzip', TEXT),
  bomb: coded('gzip', bomb),
  // Each of these two is known by its `id`, under which /watch tells how it is going.
  silent: () => {},
  endless: (_, response, query) => flood(response, Buffer.alloc(2 ** 16, 'x'), watched.get(query.get('id'))),
  watch: (_, response, query) => response.end(JSON.stringify(watched.get(query.get('id')) ?? {})),
  endlessHeaders(request) {
    request.socket.write('HTTP/1.1 200 OK\r\n');
    flood(request.socket, `x-more: ${'x'.repeat(1000)}\r\n`);
  },
  endlessHints: (request) => flood(request.socket, 'HTTP/1.1 103 Early Hints\r\n\r\n'),
  hints: raw('HTTP/1.1 103 Early Hints\r\nlink: a\r\n\r\nHTTP/1.1 200 OK\r\nx-folded: a\r\n  b\r\nx-byte: \xe9\r\n\r\nuntil close'),
  trailers: raw('HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n2\r\nok\r\n0\r\nSum: 1\r\nsum: 2\r\n\r\n'),
  // It answers at once, and goes on reading the request's body.
  early: (request, response, query) => (request.resume(), response.writeHead(Number(query.get('code'))).end('early')),
  earlyThenGone(request, response) {
    let size = 0;
    request.on('data', (piece) => (size += piece.length) > 1 && request.socket.destroy());
    response.end('early');
  },
  measured: (request, response) => (request.resume(), response.end('early')),
  sized: (_, response, query) => response.end(Buffer.alloc(Number(query.get('size')), 'x')),
  largeHead: (_, response, query) => response.writeHead(200, { 'x-large': Array(Number(query.get('lines') ?? 1)).fill('x'.repeat(Number(query.get('size')))) }).end(),
  layered: (_, response, query) => coded(Array(Number(query.get('count'))).fill('gzip').join(), Array(Number(query.get('count'))).fill().reduce((bytes) => zlib.gzipSync(bytes), 'ok'))(_, response),
  hangUp: (request) => request.socket.destroy(),
  notHttp: raw('SSH-2.0-other\r\n\r\n'),
  cutHead: raw('HTTP/1.1 200 OK\r\ncontent-'),
  cutBody: raw('HTTP/1.1 200 OK\r\ncontent-length: 100\r\n\r\nshort'),
  badChunk: raw('HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n2\r\nok\r\nzz\r\n'),
};

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

function misbehavingServer() {
  const server = http.createServer({ maxHeaderSize: 2 ** 20 }, (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost');
    const id = searchParams.get('id');
    if (id && pathname !== '/watch') {
      watched.set(id, { isOpen: true });
      request.socket.on('close', () => (watched.get(id).isOpen = false));
    }
    routes[pathname.slice(1)](request, response, searchParams);
  });
  return server.on('checkContinue', (request, response) => {
    if (!request.url.startsWith('/early')) response.writeContinue();
    server.emit('request', request, response);
  });
}

async function freePort() {
  const server = net.createServer(), port = await listen(server);
  await once(server.close(), 'close');
  return port;
}

function makeCertificate(folder, name, host) {
  const subject = ['-subj', `/CN=${name}`, '-addext', `subjectAltName=DNS:${host}`];
  const files = ['-keyout', `${name}.key`, '-out', `${name}.pem`];
  execFileSync('openssl', ['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-days', '2', ...subject, ...files], { cwd: folder, stdio: 'ignore' });
}

async function startNginx(folder, upstream) {
  const ports = { trusted: await freePort(), misnamed: await freePort(), unknown: await freePort() };
  for (const name of Object.keys(ports)) makeCertificate(folder, name, name === 'misnamed' ? 'other.invalid' : 'localhost');
  fs.writeFileSync(path.join(folder, 'ca.pem'), ['trusted', 'misnamed'].map((name) => fs.readFileSync(path.join(folder, `${name}.pem`))).join(''));
  const servers = Object.entries(ports).map(([name, port]) => `server {
    listen 127.0.0.1:${port} ssl http2; ssl_certificate ${name}.pem; ssl_certificate_key ${name}.key;
    location = /about { return 200 '$server_protocol $connection'; }
    location = /trailers { add_trailer sum '1, 2'; proxy_pass ${upstream}/early?code=200; proxy_http_version 1.1; }
    location / { proxy_pass ${upstream}; proxy_http_version 1.1; proxy_buffering off; proxy_request_buffering off; proxy_redirect off; }
  }`);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path .;`).join(' ');
  const settings = `daemon off; master_process off; pid nginx.pid; events { worker_connections 4096; }
    http { access_log off; client_max_body_size 0; keepalive_requests 100000; ${temporary} ${servers.join('\n')} }`;
  fs.writeFileSync(path.join(folder, 'nginx.conf'), settings);
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const nginx = spawn('nginx', ['-p', folder, '-c', 'nginx.conf', '-e', 'error.log'], { env, stdio: 'inherit' });
  for (let tries = 0; !fs.existsSync(path.join(folder, 'nginx.pid')); tries++) {
    if (tries === 500 || nginx.exitCode !== null) throw new Error('nginx did not start');
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  return { nginx, ports };
}

/** It posts its port, and never accepts. Once its backlog is full, a connection to it stays half made. */
function startDeafServer() {
  const source = `const server = require('net').createServer().listen({ host: '127.0.0.1', port: 0, backlog: 1 }, () => {
    require('worker_threads').parentPort.postMessage(server.address().port);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  });`;
  return new Worker(source, { eval: true });
}

/** Resolves to the variables that tell a test where the servers are, and a function that ends them. */
async function startServers(folder) {
  const servers = [misbehavingServer(), misbehavingServer()];
  const [plain, other] = (await Promise.all(servers.map(listen))).map((port) => `http://127.0.0.1:${port}`);
  const { nginx, ports } = await startNginx(folder, plain);
  const deaf = startDeafServer();
  const [deafPort] = await once(deaf, 'message');
  const env = {
    DEAF: `http://127.0.0.1:${deafPort}`,
    PLAIN: plain,
    OTHER: other,
    CLOSED: `http://127.0.0.1:${await freePort()}`,
    SECURE: `https://localhost:${ports.trusted}`,
    MISNAMED: `https://localhost:${ports.misnamed}`,
    UNKNOWN: `https://localhost:${ports.unknown}`,
    NODE_EXTRA_CA_CERTS: path.join(folder, 'ca.pem'),
  };
  const stop = () => {
    nginx.kill('SIGKILL');
    deaf.terminate();
    servers.forEach(closeServer);
  };
  return { env, stop };
}

module.exports = { startServers };
