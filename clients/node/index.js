// The client of `mayfly sandbox` for Node. index.d.ts describes it, and the process checks most of the options.
'use strict';
const path = require('node:path');
const { Connection, SandboxError, invalidArgument } = require('./connection');
const { encode } = require('./wire');

/** @typedef {import('./index').RunOptions} RunOptions */
/** @typedef {{value: any, output: string}} Result */

/** JSON writes Infinity as null, which the process reads so; but NaN too. @param {object | undefined} limits @returns {object | undefined} */
function checkLimits(limits) {
  for (const [name, value] of Object.entries(limits ?? {})) {
    if (value !== undefined && !(typeof value === 'number' && value > 0)) throw invalidArgument(`limits.${name} must be a number above 0, or Infinity`);
  }
  return limits;
}

/**
 * @param {() => Promise<Connection>} connect
 * @param {number | undefined} session
 * @param {string} source
 * @param {RunOptions} [options]
 * @returns {Promise<Result>}
 */
async function run(connect, session, source, { input, signal, limits, ...rest } = {}) {
  for (const name of Object.keys(rest)) throw invalidArgument(`There is no option '${name}'`);
  if (signal !== undefined && typeof signal?.addEventListener !== 'function') throw invalidArgument('signal must be an AbortSignal');
  const params = { source, input: input === undefined ? undefined : encode(input), session, limits: checkLimits(limits) };
  const connection = await connect();
  if (signal?.aborted) throw new SandboxError({ code: 'aborted', name: 'AbortError', message: 'The run was aborted' }, { cause: signal.reason });
  const { id, result } = connection.request('run', params);
  const abort = () => connection.notify('abort', { run: id });
  signal?.addEventListener('abort', abort);
  try {
    const { value, output } = await result;
    return { value, output };
  } catch (/** @type {any} */ error) {
    throw error.code === 'aborted' ? Object.assign(error, { cause: signal?.reason }) : error;
  } finally {
    signal?.removeEventListener('abort', abort);
  }
}

/** Closes a sandbox or a session that nothing refers to. @type {FinalizationRegistry<() => void>} */
const dropped = new FinalizationRegistry((close) => close());
/** Made apart from its object, so that it does not keep that alive. @type {(connection: Connection, session?: number) => () => void} */
const closer = (connection, session) => () => (session === undefined ? connection.close() : connection.notify('closeSession', { session }));

/** What runs are under way in, which must not be collected meanwhile. @type {Set<{runner: object}>} */
const inUse = new Set();

/** @template T @param {object} runner @param {Promise<T>} work @returns {Promise<T>} */
function keepDuring(runner, work) {
  const use = { runner };
  inUse.add(use);
  return work.finally(() => inUse.delete(use));
}

class Session {
  #owner;
  #number;

  /** @param {{sandbox: Sandbox, connection: Connection}} owner @param {number} number */
  constructor(owner, number) {
    this.#owner = owner;
    this.#number = number;
    dropped.register(this, closer(owner.connection, number));
  }

  /** Its state lives and dies with one process. @param {string} source @param {RunOptions} [options] @returns {Promise<Result>} */
  run(source, options) {
    return keepDuring(this, run(async () => this.#owner.connection, this.#number, source, options));
  }

  async close() {
    await undefined; // so that it follows the runs that were asked for before it
    closer(this.#owner.connection, this.#number)();
  }
}

/** @param {Connection} connection @param {object} params @returns {{connection: Connection, ready: Promise<Connection>}} */
function start(connection, params) {
  const create = async () => connection.request('create', params).result;
  const ready = create().then(() => connection, async (error) => {
    await connection.close();
    throw error;
  });
  return { connection, ready };
}

class Sandbox {
  #start;
  /** @type {{connection: Connection, ready: Promise<Connection>} | undefined} */
  #process;
  #isClosed = false;

  /** @param {() => {connection: Connection, ready: Promise<Connection>}} startProcess */
  constructor(startProcess) {
    if (typeof startProcess !== 'function') throw new TypeError('Illegal constructor: use await Sandbox.create()');
    this.#start = startProcess;
  }

  /** @param {import('./index').SandboxOptions} [options] @returns {Promise<Sandbox>} */
  static async create({ command = process.env.MAYFLY_COMMAND || 'mayfly', allowUnconfined = false, cwd = '.', tools = {}, limits, ...rest } = {}) {
    for (const [name, tool] of Object.entries(tools)) if (typeof tool !== 'function') throw invalidArgument(`tools.${name} must be a function`);
    const params = structuredClone({ ...rest, cwd: path.resolve(cwd), tools: Object.keys(tools), limits: checkLimits(limits) });
    const program = command.includes('/') ? path.resolve(command) : command;
    const sandbox = new Sandbox(() => start(new Connection(program, allowUnconfined ? ['--allow-unconfined'] : [], tools), params));
    await sandbox.#connect();
    return sandbox;
  }

  /** @returns {Promise<Connection>} */
  #connect() {
    if (!this.#process || (this.#process.connection.ending && !this.#isClosed)) {
      this.#process = this.#start();
      dropped.unregister(this);
      dropped.register(this, closer(this.#process.connection), this);
    }
    return this.#isClosed ? Promise.reject(new SandboxError({ code: 'closed', message: 'The sandbox has been closed' })) : this.#process.ready;
  }

  get pid() {
    return this.#process?.connection.pid;
  }

  /** @param {string} source @param {RunOptions} [options] @returns {Promise<Result>} */
  run(source, options) {
    return keepDuring(this, run(() => this.#connect(), undefined, source, options));
  }

  /** @returns {Promise<Session>} */
  async session() {
    const connection = await this.#connect();
    return new Session({ sandbox: this, connection }, (await connection.request('session', {}).result).session);
  }

  async close() {
    this.#isClosed = true;
    await this.#process?.connection.close();
  }
}

// For `await using`, where Node has that.
for (const { prototype } of Symbol.asyncDispose ? [Sandbox, Session] : []) {
  Object.defineProperty(prototype, Symbol.asyncDispose, { value: prototype.close, writable: true, configurable: true });
}

module.exports = { Sandbox, SandboxError };
