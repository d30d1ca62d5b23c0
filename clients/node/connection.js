// One `mayfly sandbox` process: requests to it, and its calls of tools. It is not trusted to send what it should.
'use strict';
const { spawn } = require('node:child_process');
const { TAG, decode, encode } = require('./wire');

const LONGEST_LINE = 256 * 1024 * 1024;
const STDERR_KEPT = 2000;
const [RUN_FAILED, WRONG_STATE, NOT_FOUND, INVALID_PARAMS] = [1, 2, 3, -32602];
/** The rest of the environment, which may hold secrets, stays out of the process. */
const PASSED_VARIABLES = /^(PATH|TZ|TZDIR|LANG|LC_\w+|LD_LIBRARY_PATH|NODE_EXTRA_CA_CERTS|MAYFLY_GC_\w+|[AT]SAN_OPTIONS)$/;

/** @typedef {{code: string, name?: string, message: string, stack?: string, errorCode?: string | number, output?: string}} Failure */

class SandboxError extends Error {
  /** @param {Failure} failure @param {ErrorOptions} [options] */
  constructor({ code, name = 'Error', message, stack, errorCode, output = '' }, options) {
    super(message, options);
    Object.defineProperty(this, 'name', { value: name, writable: true, configurable: true });
    if (stack !== undefined) this.stack = stack;
    this.code = code;
    if (errorCode !== undefined) this.errorCode = errorCode;
    this.output = output;
  }
}

/** @type {(message: string) => TypeError} */
const invalidArgument = (message) => Object.assign(new TypeError(message), { code: 'ERR_INVALID_ARG_VALUE' });

/** @param {{code: number, message: string, data?: Failure}} error of JSON-RPC @returns {Error} */
function errorOf({ code, message, data }) {
  if (code === RUN_FAILED && data) return new SandboxError({ ...data, message });
  if (code === INVALID_PARAMS) return invalidArgument(message);
  if (code === NOT_FOUND) return Object.assign(new Error(message), { code: 'MODULE_NOT_FOUND' });
  return new SandboxError({ code: code === WRONG_STATE ? 'closed' : 'crashed', message });
}

/** Its stack and its other properties are the host's own business. @param {any} thrown @returns {object} */
function toolError(thrown) {
  try {
    if (typeof thrown?.message !== 'string') return { code: RUN_FAILED, message: String(thrown) };
    const code = ['string', 'number'].includes(typeof thrown.code) ? thrown.code : undefined;
    return { code: RUN_FAILED, message: thrown.message, data: { name: String(thrown.name ?? 'Error'), code } };
  } catch {
    return { code: RUN_FAILED, message: 'The tool has failed' };
  }
}

/** @param {object} message @returns {string} */
function lineOf(message) {
  const line = `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
  if (line.length > LONGEST_LINE / 3 && Buffer.byteLength(line) > LONGEST_LINE) throw new RangeError('A message to the sandbox may have at most 256 MiB');
  return line;
}

class Connection {
  /** Why it has ended, once it has. @type {Failure | undefined} */
  ending;
  #child;
  #tools;
  #lastId = 0;
  /** @type {Map<number, {resolve: (result: any) => void, reject: (error: Error) => void}>} */
  #pending = new Map();
  #unfinishedLine = '';
  #stderr = '';
  #exited;

  /** @param {string} command @param {string[]} flags @param {Record<string, Function>} tools */
  constructor(command, flags, tools) {
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_VARIABLES.test(name)));
    // Detached, so that Ctrl-C reaches only the host. It ends when its input does.
    const child = (this.#child = spawn(command, ['sandbox', ...flags], { env, detached: true }));
    this.#tools = tools;
    child.on('error', (error) => this.#end({ code: 'crashed', message: `Cannot start '${command}': ${error.message}. Install Mayfly, or set the command option.` }));
    // Without a descriptor to spare, it has no streams.
    child.stdin?.on('error', () => {}); // its death is reported when its output closes
    child.stdout?.setEncoding('utf8').on('data', (text) => this.#read(text));
    child.stderr?.setEncoding('utf8').on('data', (text) => (this.#stderr = (this.#stderr + text).slice(-STDERR_KEPT)));
    this.#exited = new Promise((resolve) => child.on('close', (status, signal) => {
      const how = signal ? `was killed by ${signal}` : `exited with status ${status}`;
      resolve(this.#end({ code: 'crashed', message: `The sandbox's process ${how}${this.#stderr && `: ${this.#stderr.trim()}`}` }));
    }));
  }

  get pid() {
    return this.ending ? undefined : this.#child.pid;
  }

  /** An idle sandbox does not keep its program running. @param {'ref' | 'unref'} method */
  #hold(method) {
    const child = /** @type {any} */ (this.#child);
    for (const handle of [child, child.stdout, child.stderr]) handle?.[method]();
  }

  /** @param {string} method @param {object} params @returns {{id: number, result: Promise<any>}} */
  request(method, params) {
    if (this.ending) throw new SandboxError(this.ending);
    const id = ++this.#lastId;
    this.#child.stdin?.write(lineOf({ id, method, params }));
    if (this.#pending.size === 0) this.#hold('ref');
    return { id, result: new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject })) };
  }

  /** @param {string} method @param {object} params */
  notify(method, params) {
    if (!this.ending) this.#child.stdin.write(lineOf({ method, params }));
  }

  /** @returns {Promise<void>} */
  close() {
    this.#end({ code: 'closed', message: 'The sandbox has been closed' });
    return this.#exited;
  }

  /** @param {Failure} failure */
  #end(failure) {
    this.ending ??= failure;
    this.#hold('ref');
    this.#child.kill('SIGKILL');
    for (const { reject } of this.#pending.values()) reject(new SandboxError(this.ending));
    this.#pending.clear();
  }

  /** @param {string} text */
  #read(text) {
    try {
      const lines = text.split('\n');
      lines[0] = this.#unfinishedLine + lines[0];
      this.#unfinishedLine = lines.pop() ?? '';
      for (const line of lines) this.#receive(JSON.parse(line), line.includes(TAG) ? decode : (value) => value);
    } catch (error) {
      this.#end({ code: 'crashed', message: `The sandbox's process has sent what cannot be read: ${error}` });
    }
  }

  /** @param {any} message @param {(json: any) => any} toValue */
  #receive({ id, method, params, result, error }, toValue) {
    if (method === 'tool') return void (this.#pending.has(params.run) && this.#callTool(id, params, toValue));
    // It could not read a request, and there is no telling which one will never be answered.
    if (id === null) return this.#end({ code: 'crashed', message: `The sandbox's process has dropped a request: ${error.message}` });
    const request = this.#pending.get(id);
    if (!request) return;
    try {
      if (error) request.reject(errorOf(error));
      else request.resolve(Object.hasOwn(result, 'value') ? { ...result, value: toValue(result.value) } : result);
    } catch (cause) {
      request.reject(new SandboxError({ code: 'threw', name: 'DataCloneError', message: `The value cannot be read: ${cause}`, output: result?.output }));
    }
    this.#pending.delete(id);
    if (this.#pending.size === 0) this.#hold('unref');
  }

  /** @param {unknown} id @param {{name: string, arguments: unknown}} call @param {(json: any) => any} toValue */
  async #callTool(id, { name, arguments: args }, toValue) {
    let line, hasReturned = false;
    try {
      if (!Object.prototype.propertyIsEnumerable.call(this.#tools, name)) throw new TypeError(`There is no tool '${name}'`);
      const result = await this.#tools[name](...toValue(args));
      hasReturned = true;
      line = lineOf({ id, result: encode(result) });
    } catch (error) {
      // The usual message for what cannot be cloned would quote the source of a function of the host's.
      const isUncloneable = hasReturned && !(error instanceof RangeError);
      line = lineOf({ id, error: toolError(isUncloneable ? { name: 'DataCloneError', message: `The result of the tool '${name}' cannot be cloned` } : error) });
    }
    if (!this.ending) this.#child.stdin.write(line);
  }
}

module.exports = { Connection, SandboxError, invalidArgument };
