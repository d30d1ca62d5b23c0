// The HTTP and WebSocket server, and what it refuses.
'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const path = require('node:path');
const CDP = require('chrome-remote-interface');
const { run } = require('../../harness/process');
const { IDLE } = require('../program');

/** A case that gets an idle program, which must still work afterwards. */
const whileIdle = (check, options) => async (launch) => {
  const program = await launch(IDLE, { flag: '--inspect', ...options });
  await program.output.expect(/ready/);
  await check(program);
  await (await program.attach()).value('done()');
};

/** Sends each part once the one before has been answered, and gives all that the server sends before it closes. */
async function talk(program, ...parts) {
  const socket = net.connect(program.address).on('error', () => {});
  const chunks = [];
  socket.on('data', (chunk) => chunks.push(chunk) && parts.length > 0 && socket.write(parts.shift()));
  socket.write(parts.shift());
  await new Promise((resolve) => socket.on('close', resolve));
  return Buffer.concat(chunks).toString('latin1');
}

const get = (page, headers) => `GET ${page} HTTP/1.1\r\n${headers.map((header) => `${header}\r\n`).join('')}\r\n`;
const UPGRADE = [
  'Connection: Upgrade',
  'Upgrade: websocket',
  'Sec-WebSocket-Version: 13',
  'Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==',
];

module.exports = {
  'the server lists its targets': whileIdle(
    async (program) => {
      assert.match(
        program.output.text,
        /^Debugger listening on \S+\/[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}\nFor help, see: /m,
      );
      assert.doesNotMatch(program.output.text, /Warning/);
      const [{ type, title, url, webSocketDebuggerUrl }, ...others] = await program.targets();
      assert.deepEqual(
        [type, title, url, webSocketDebuggerUrl, others],
        ['node', 'é "q".js', program.url, program.socketUrl, []],
      );
      assert.match((await CDP.Version(program.address)).Browser, /^Mayfly\//);
    },
    { name: 'é "q".js' },
  ),

  'the schema has the methods and events that the domains have': whileIdle(async (program) => {
    const { domains } = await CDP.Protocol(program.address);
    const client = await program.attach();
    const root = path.join(__dirname, '../../..');
    const read = (folder) =>
      fs
        .readdirSync(path.join(root, folder), { recursive: true })
        .filter((name) => /\.(js|c)$/.test(name))
        .map((name) => fs.readFileSync(path.join(root, folder, name), 'utf8'))
        .join('');
    const emitted = new Set(
      Array.from(read('lib/internal/inspector').matchAll(/emit\(\s*'(\w+\.\w+)'/g), (match) => match[1]),
    );
    const events = domains.flatMap(({ domain, events }) =>
      domain === 'NodeWorker' ? [] : events.map(({ name }) => `${domain}.${name}`),
    );
    assert.deepEqual(events.sort(), [...emitted].sort());
    // Every method of the protocol is either listed, or unknown.
    const official = require('chrome-remote-interface/lib/protocol.json').domains.filter(({ domain }) =>
      /^(Runtime|Debugger|(Heap)?Profiler)$/.test(domain),
    );
    const namesIn = (list) =>
      new Set(list.flatMap(({ domain, commands }) => commands.map(({ name }) => `${domain}.${name}`)));
    const listed = namesIn(domains);
    for (const method of new Set([...listed, ...namesIn(official)])) {
      if (method === 'Debugger.pause') continue;
      const code = await client
        .send(method)
        .catch((error) => error.response?.code ?? assert.fail(`${method}: ${error}`));
      assert.equal(code !== -32601, listed.has(method), method);
    }
  }),

  'the Host header must be localhost or an address': whileIdle(async (program) => {
    const id = new URL(program.socketUrl).pathname;
    for (const host of ['localhost', 'LOCALHOST:1', '127.0.0.1:9', '[::1]:9'])
      assert.match(await talk(program, get('/json', [`Host: ${host}`])), /^HTTP\/1.1 200/, host);
    const bad = [
      'example.test',
      'localhost.example.test',
      '127.0.0.1.example.test',
      '0.0.0.0',
      '0x7f.1',
      'localhost:"',
      '[::1]x',
      '',
    ];
    for (const headers of [...bad.map((host) => [`Host: ${host}`]), [], ['Host: example.test', 'Host: localhost']]) {
      for (const request of [get('/json/list', headers), get(id, [...headers, ...UPGRADE])]) {
        const response = await talk(program, request);
        assert.match(response, /^HTTP\/1.1 400/, request);
        assert(!response.includes(id));
      }
    }
  }),

  'bad requests are refused': whileIdle(async (program) => {
    const host = 'Host: localhost';
    const id = new URL(program.socketUrl).pathname;
    for (const [request, status] of [
      [get('/other', [host]), 404],
      [get('/', [host, ...UPGRADE]), 404],
      [get(`${id.slice(0, -1)}x`, [host, ...UPGRADE]), 404],
      [get(id, [host, ...UPGRADE.slice(0, -1)]), 400],
      [get('/json', [host]).replace('GET', 'PUT'), 405],
      ['\0\xff\r\n\r\n', 400],
      [`GET /${'x'.repeat(8187)}`, 400],
    ])
      assert.match(await talk(program, request), new RegExp(`^HTTP/1.1 ${status}`), request.slice(0, 99));
    const silent = net.connect(program.address);
    await once(silent, 'connect');
    await program.targets();
    silent.destroy();
  }),

  'bad frames close the connection': whileIdle(async (program) => {
    const handshake = get(new URL(program.socketUrl).pathname, ['Host: localhost', ...UPGRADE]);
    const mask = [0, 0, 0, 0];
    for (const [bytes, status] of [
      [[0x82, 0x81, ...mask, 0], 1003], // binary
      [[0x81, 0x81, ...mask, 0xff], 1007], // not UTF-8
      [[0x81, 0xff, 0, 0, 0, 0, 0, 0x40, 0, 1, ...mask, 0], 1009], // a byte too long
      [[0x81, 0xff, 0x7f, 0, 0, 0, 0, 0, 0, 0, ...mask, 0], 1009],
      [[0x81, 0x01, 0x30], 1002], // not masked
      [[0x83, 0x80, ...mask], 1002], // no such opcode
    ]) {
      const response = await talk(program, handshake, Buffer.from(bytes));
      assert.match(response, /Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK\+xOo=\r\n/);
      const frame = Buffer.from(response.split('\r\n\r\n')[1], 'latin1');
      assert.deepEqual([frame[0], frame.readUInt16BE(2)], [0x88, status], `${bytes}`);
    }
  }),

  'bad parameters get errors': whileIdle(async (program) => {
    const client = await program.debug();
    for (const [method, params, code] of [
      ['Runtime.evaluate', {}, -32602],
      ['Runtime.evaluate', { expression: '1', contextId: '1' }, -32602],
      ['Runtime.getProperties', { objectId: '__proto__' }, -32000],
      ['Runtime.callFunctionOn', { functionDeclaration: 'f => f', executionContextId: 1, arguments: [1] }, -32602],
      ['Debugger.setBreakpointByUrl', { urlRegex: '(', lineNumber: 0 }, -32000],
      ['Debugger.setBreakpointByUrl', { url: 'a', lineNumber: -1 }, -32602],
      ['Debugger.stepOver', {}, -32000],
    ])
      assert.equal(await client.send(method, params).catch((error) => error.response.code), code, method);
  }),

  'a port that is taken, or is no port, is reported': whileIdle(async ({ command, address }) => {
    const taken = await run(command, [`--inspect-brk=${address.port}`, '-p', '6 * 7']);
    assert.deepEqual(taken, {
      status: 0,
      stdout: '42\n',
      stderr: `Starting inspector on 127.0.0.1:${address.port} failed: Address already in use\n`,
    });
    assert.equal((await run(command, ['--inspect=127.0.0.1:65536', '-e', ''])).status, 9);
  }),

  async 'the program waits for its client before it exits'(launch) {
    const program = await launch('throw new Error("fatal");', { status: 1 });
    const client = await program.attach();
    await client.NodeRuntime.enable();
    await client.next('NodeRuntime.waitingForDebugger');
    await client.NodeRuntime.notifyWhenWaitingForDisconnect({ enabled: true });
    await client.Runtime.runIfWaitingForDebugger();
    await client.next('NodeRuntime.waitingForDisconnect');
    await program.output.expect(/Debugger attached\.\n[^]*Error: fatal[^]*Waiting for the debugger to disconnect/);
    assert.equal(await client.value('process.exitCode'), 1);
  },
};
