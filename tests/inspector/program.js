// A run of `mayfly --inspect`, and sessions with it through chrome-remote-interface.
'use strict';
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { EventEmitter, once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const CDP = require('chrome-remote-interface');

/** What a child process prints, on both its outputs. */
class Transcript extends EventEmitter {
  text = '';
  #seen = 0;
  #isOver = false;

  constructor(child) {
    super();
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => {
        this.text += text;
        this.emit('change');
      });
    }
    this.status = once(child, 'close').then(([code, signal]) => {
      this.#isOver = true;
      this.emit('change');
      return signal ?? code;
    });
  }

  rewind() {
    this.#seen = 0;
  }

  /** Waits for a match after the previous one. */
  async expect(pattern) {
    let match;
    while (!(match = pattern.exec(this.text.slice(this.#seen)))) {
      assert(!this.#isOver, `${pattern} is not in the rest of:\n${this.text}`);
      await once(this, 'change');
    }
    this.#seen += match.index + match[0].length;
    return match;
  }
}

/** Adds a queue of events, and short ways to do the usual things, to a client. */
function withHelpers(client, program) {
  const events = [];
  client.on('event', (event) => events.push(event));
  client.disconnected = once(client, 'disconnect');
  return Object.assign(client, {
    events,

    /** Takes the oldest such event, waiting for one if need be. */
    async next(method, wants = () => true) {
      let index;
      while ((index = events.findIndex((event) => event.method === method && wants(event.params))) < 0)
        await once(client, 'event');
      return events.splice(index, 1)[0].params;
    },

    /** The next pause. `at` is the comment on its line of the main file. */
    async paused() {
      const pause = await client.next('Debugger.paused');
      client.frames = pause.callFrames;
      return { ...pause, frame: pause.callFrames[0], at: program.labelOf(pause.callFrames[0].location.lineNumber) };
    },

    /** Sends each command of the Debugger domain in turn, and gives the comments on the lines where it pauses. */
    async walk(...commands) {
      const labels = [];
      for (const command of commands) {
        await client.Debugger[command]();
        labels.push((await client.paused()).at);
      }
      return labels;
    },

    breakAt: (label, more) =>
      client.Debugger.setBreakpointByUrl({ url: program.url, lineNumber: program.lineOf(label), ...more }),

    async value(expression, more) {
      const reply = await client.Runtime.evaluate({ expression, returnByValue: true, ...more });
      assert.equal(reply.exceptionDetails, undefined);
      return reply.result.value;
    },

    async local(expression, index = 0) {
      const { callFrameId } = client.frames[index];
      const reply = await client.Debugger.evaluateOnCallFrame({ callFrameId, expression, returnByValue: true });
      assert.equal(reply.exceptionDetails, undefined);
      return reply.result.value;
    },

    /** An object's own properties, as their values or descriptions. */
    async members({ objectId }) {
      const { result } = await client.Runtime.getProperties({ objectId, ownProperties: true });
      return Object.fromEntries(
        result.map(({ name, value }) => [name, value && ('value' in value ? value.value : value.description)]),
      );
    },
  });
}

class Program {
  #child;
  #clients = [];
  #expectedStatus;

  /**
   * @param {string} command
   * @param {string} source the main file's
   * @param {{name?: string, files?: object, flag?: string, flags?: string[], status?: number}} options
   */
  constructor(command, source, { name = 'main.js', files = {}, flag = '--inspect-brk', flags = [], status = 0 } = {}) {
    this.command = command;
    this.folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'mayfly-')));
    for (const [file, text] of Object.entries({ ...files, [name]: source }))
      fs.writeFileSync(path.join(this.folder, file), text);
    this.url = require('node:url').pathToFileURL(path.join(this.folder, name)).href;
    this.lines = source.split('\n');
    this.#expectedStatus = status;
    this.#child = spawn(command, [`${flag}=127.0.0.1:0`, ...flags, name], {
      cwd: this.folder,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    this.output = new Transcript(this.#child);
  }

  async listening() {
    const [, socketUrl, port] = await this.output.expect(/Debugger listening on (ws:\/\/127\.0\.0\.1:(\d+)\/\S+)\n/);
    this.output.rewind(); // the other stream may have come first
    return Object.assign(this, { socketUrl, address: { host: '127.0.0.1', port: Number(port) } });
  }

  labelOf = (line) => /\/\/ (.*)/.exec(this.lines[line])?.[1].trim() ?? `line ${line}: ${this.lines[line]?.trim()}`;
  lineOf = (label) => this.lines.findIndex((_, line) => this.labelOf(line) === label);
  targets = () => CDP.List(this.address);

  /** A session with a target, by default the first. */
  async attach(target) {
    const client = withHelpers(await CDP({ ...this.address, target }), this);
    this.#clients.push(client);
    return client;
  }

  /** A session with Runtime and Debugger enabled. */
  async debug(target) {
    const client = await this.attach(target);
    await client.Runtime.enable();
    await client.Debugger.enable();
    return client;
  }

  /** The same, paused at the first statement. */
  async start() {
    const client = await this.debug();
    await client.Runtime.runIfWaitingForDebugger();
    assert.equal((await client.paused()).reason, 'Break on start');
    return client;
  }

  /** Disconnects every client, and waits for the program to end. */
  async finish() {
    for (const client of this.#clients.splice(0)) await client.close();
    assert.equal(await this.output.status, this.#expectedStatus);
  }

  describe() {
    return [
      this.output.text,
      ...this.#clients.map(({ events }) => JSON.stringify(events.slice(-3)).slice(0, 1000)),
    ].join('\n');
  }

  dispose() {
    this.#child.kill('SIGKILL');
    fs.rmSync(this.folder, { recursive: true });
  }
}

/** Keeps a program alive until a client calls `done()`. */
const IDLE = 'globalThis.done = clearInterval.bind(null, setInterval(() => {}, 1e6)); console.log("ready");';

module.exports = { IDLE, Program, Transcript };
