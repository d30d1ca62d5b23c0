// What a test of `mayfly serve` works with: a scratch folder, servers that it starts there, and clients of those.
'use strict';
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { EventEmitter, once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const net = require('node:net');
const os = require('node:os');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

/** The source of an app. A method's own text is used, so it cannot use the test's variables. */
const app = (handler, topLevel = '') => `${topLevel}\nconst fetchHandler = ${handler};\nexport default { fetch: fetchHandler };\n`;

/** Waits for a condition that gives no event. The runner ends a case that takes too long. */
async function until(condition) {
  for (let tries = 0; tries < 10_000; tries++) {
    const result = await condition();
    if (result) return result;
    await sleep(15);
  }
  throw new Error(`${condition} never held`);
}

async function readAll(stream) {
  const pieces = [];
  for await (const piece of stream) pieces.push(piece);
  return Buffer.concat(pieces);
}

/** Text that grows, and can be waited for. */
class Transcript extends EventEmitter {
  text = '';
  isOver = false;

  add = (text) => {
    this.text += text;
    this.emit('change');
  };
  end = () => {
    this.isOver = true;
    this.emit('change');
  };

  async expect(pattern) {
    let match;
    while (!(match = pattern.exec(this.text))) {
      assert(!this.isOver, `${pattern} is not in:\n${this.text.slice(-2000)}`);
      await once(this, 'change');
    }
    return match;
  }

  async whole() {
    while (!this.isOver) await once(this, 'change');
    return this.text;
  }
}

class Server {
  output = new Transcript().setMaxListeners(0);
  agent = new http.Agent({ keepAlive: true });
  sockets = new Set();
  expectedStatus = 0;

  /** `options` are those of spawn(). */
  constructor(program, args, options) {
    this.child = spawn(program, ['serve', '--port=0', '--metrics-port=0', ...args], { stdio: ['ignore', 'pipe', 'pipe'], ...options });
    for (const stream of [this.child.stdout, this.child.stderr]) stream.setEncoding('utf8').on('data', this.output.add);
    this.status = once(this.child, 'close').then(([code, signal]) => (this.output.end(), signal ?? code));
  }

  get log() {
    return this.output.text;
  }

  logged(pattern) {
    return this.output.expect(pattern);
  }

  async listening() {
    const [, url, host, port] = await this.logged(/Listening on (http:\/\/(127\.0\.0\.\d):(\d+))/);
    Object.assign(this, { url, host, port: Number(port) });
    this.metricsPort = Number((await this.logged(/metrics are on http:\/\/127\.0\.0\.1:(\d+)/))[1]);
    return this;
  }

  /** A request whose body the caller writes. Its `response` is a promise. */
  open(tenant, target = '/', { headers, ...options } = {}) {
    const settings = { host: this.host, port: this.port, path: target, agent: this.agent, ...options };
    const request = http.request({ ...settings, headers: { host: `${tenant}.example`, ...headers } });
    request.response = once(request, 'response').then(([response]) => response);
    request.response.catch(() => {});
    return request.on('error', () => {});
  }

  async ask(tenant, target, { body, ...options } = {}) {
    const response = await this.open(tenant, target, { method: body === undefined ? 'GET' : 'POST', ...options }).end(body).response;
    const bytes = await readAll(response);
    return { status: response.statusCode, reason: response.statusMessage, headers: response.headers, bytes, text: bytes.toString() };
  }

  async text(...args) {
    const { status, text } = await this.ask(...args);
    assert.equal(status, 200);
    return text;
  }

  statusOf = async (...args) => (await this.ask(...args)).status;

  /** A bare connection. What it has been sent is its `input`. */
  connect(text, options) {
    const socket = net.connect({ host: this.host, port: this.port, ...options }).setEncoding('latin1');
    this.sockets.add(socket);
    socket.input = new Transcript();
    socket.on('data', socket.input.add).on('error', (error) => (socket.error = error)).on('close', socket.input.end);
    if (text) socket.write(text, 'latin1');
    return socket;
  }

  /** All that comes back before the server closes the connection. */
  exchange = (text) => this.connect(text).input.whole();

  admin = (target) => this.ask('admin', target, { host: '127.0.0.1', port: this.metricsPort });

  /** One series, or undefined. */
  async metric(series) {
    const line = (await this.admin('/metrics')).text.split('\n').find((each) => each.startsWith(`${series} `));
    return line && Number(line.slice(series.length));
  }

  hangUp() {
    this.agent.destroy();
    for (const socket of this.sockets) socket.destroy();
  }

  async stop() {
    this.hangUp();
    if (!this.child.killed) this.child.kill('SIGTERM');
    assert.equal(await this.status, this.expectedStatus);
  }
}

class Stage {
  folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'mayfly-serve-')));
  servers = [];
  cleanups = [];
  spawnOptions = {};

  constructor(program) {
    this.program = program;
    // Cases take these apart from the stage.
    for (const name of ['write', 'deploy', 'start', 'serve']) this[name] = this[name].bind(this);
  }

  path = (name) => path.join(this.folder, name);

  /** Each file appears whole, as a careful deploy has it. */
  write(files) {
    for (const [name, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
      fs.writeFileSync(this.path('next'), text);
      fs.renameSync(this.path('next'), this.path(name));
    }
  }

  /** Puts each source in tenants/NAME/index.js. */
  deploy(tenants) {
    this.write(Object.fromEntries(Object.entries(tenants).map(([name, source]) => [`tenants/${name}/index.js`, source])));
  }

  start(...args) {
    this.servers.push(new Server(this.program, args, { cwd: this.folder, ...this.spawnOptions }));
    return this.servers.at(-1).listening();
  }

  /** `config` is an object for JSON, or the source of a module. */
  serve(tenants, config, ...flags) {
    this.deploy(tenants);
    const name = typeof config === 'string' ? 'config.mjs' : 'config.json';
    if (config) this.write({ [name]: typeof config === 'string' ? config : JSON.stringify(config) });
    return this.start(...(config ? [`--config=${name}`] : []), ...flags, 'tenants');
  }

  finish = () => Promise.all(this.servers.map((server) => server.stop()));

  dispose() {
    for (const cleanup of this.cleanups) cleanup();
    for (const server of this.servers) {
      server.hangUp();
      server.child.kill('SIGKILL');
    }
    fs.rmSync(this.folder, { recursive: true, force: true });
  }
}

module.exports = { Stage, Transcript, app, readAll, until };
