// The Worker class: the parent's view of a child.
'use strict';

const EventEmitter = require('events');
const process = require('process');
const { environmentData, SHARE_ENV } = require('internal/node/worker_setup');
const { spawn, stop, setRef, capture, outputRead, usage, standIn } = binding('worker');
const { nextTick } = binding('loop');

// As in src/node/threads/worker_threads.c.
const ENTRY_FILE = 0;
const ENTRY_SOURCE = 1;
const ENTRY_URL = 2;
const HAS_SETUP = 1 << 2;
const SANDBOX = 1 << 3;
const SHARES_ENV = 1 << 4;
const TRACKS_FILES = 1 << 5;
const CAPTURES_STDOUT = 1 << 6;
const CAPTURES_STDERR = 1 << 7;
const REACHES_PUBLIC = 1 << 8;
const ASKS_PARENT = 1 << 9;
const HAS_FLAGS = 1 << 10;
const STDOUT = 0;
const STDERR = 1;

const limitNames = ['maxYoungGenerationSizeMb', 'maxOldGenerationSizeMb', 'codeRangeSizeMb', 'stackSizeMb', 'cpuMs'];
const noOptions = { __proto__: null };

/** @returns {typeof import('./errors')} */
function errors() {
  return require('internal/core/errors');
}

/**
 * @param {string} path
 * @returns {string}
 */
function absolutePath(path) {
  if (path.startsWith('/')) return path;
  if (path.startsWith('./') || path.startsWith('../')) return `${process.cwd()}/${path}`;
  const hint = /^(file|data):/.test(path) ? ' Wrap URLs with `new URL`.' : '';
  const rule = "The worker script or module filename must be an absolute path or a relative path starting with './' or '../'.";
  throw errors().codedError(TypeError, 'ERR_WORKER_PATH', `${rule}${hint} Received "${path}"`);
}

/**
 * @param {any} url
 * @returns {string} a path, or a data: URL
 */
function entryOfUrl(url) {
  if (typeof url?.href !== 'string' || typeof url.protocol !== 'string') {
    throw errors().invalidType('filename', ['string', 'URL'], url);
  }
  return url.protocol === 'data:' ? url.href : require('url').fileURLToPath(url);
}

/**
 * @param {any} env
 * @returns {string[]}
 */
function listVariables(env) {
  if (typeof env !== 'object') {
    throw errors().invalidType('options.env', ['object', 'undefined', 'null', 'worker_threads.SHARE_ENV'], env);
  }
  return Object.keys(env).map((name) => `${name}=${env[name]}`);
}

/**
 * @param {any} given
 * @returns {Record<string, number>}
 */
function readLimits(given) {
  const limits = {};
  for (let i = 0; i < limitNames.length; i++) {
    const name = limitNames[i];
    const limit = given[name];
    if (limit === undefined) continue;
    if (typeof limit !== 'number' || !(limit >= 0)) errors().validateNumber(limit, `options.resourceLimits.${name}`, 0);
    limits[name] = limit;
  }
  return limits;
}

/**
 * @param {unknown} list
 * @param {string} name
 * @returns {string[] | undefined}
 */
function readStrings(list, name) {
  if (list === undefined || list === null) return undefined;
  errors().validateArray(list, name);
  return list.map(String);
}

/**
 * What the child needs besides workerData, or undefined in the usual case that there is nothing.
 * @param {any} options
 * @returns {object | undefined}
 */
function readSetup(options) {
  const { argv, execArgv, name, resourceLimits, stdin, network } = options;
  const data = environmentData.size > 0 && !options.sandbox ? environmentData : undefined;
  if (!(argv || execArgv || name || resourceLimits || stdin || network || data)) return undefined;
  if (name && typeof name !== 'string') throw errors().invalidType('options.name', 'string', name);
  const flags = readStrings(execArgv, 'options.execArgv');
  if (flags?.length) require('internal/node/flags').checkWorkerFlags(flags);
  return {
    workerData: options.workerData,
    argv: readStrings(argv, 'options.argv'),
    execArgv: flags,
    name: name ? name.trim() : '',
    resourceLimits: resourceLimits ? readLimits(resourceLimits) : undefined,
    environmentData: data,
    stdin: undefined,
  };
}

/** @param {Worker} worker */
function announce(worker) {
  process.emit('worker', worker);
}

let onExit;
let onOutput;

class Worker extends EventEmitter {
  /** Null once it has ended. */
  #handle;
  /** Holds what few workers have: {name, limits, stdin, outputs}. */
  #extras;

  /**
   * @param {string | URL} filename
   * @param {object} [options]
   */
  constructor(filename, options = noOptions) {
    super();
    if (options === null || typeof options !== 'object') throw errors().invalidType('options', 'Object', options);
    let entry = filename;
    let flags = ENTRY_SOURCE;
    if (!options.eval) {
      entry = typeof filename === 'string' ? absolutePath(filename) : entryOfUrl(filename);
      flags = entry[0] === '/' ? ENTRY_FILE : ENTRY_URL;
    } else if (typeof filename !== 'string') {
      const { codes } = errors();
      throw new codes.ERR_INVALID_ARG_VALUE('options.eval', options.eval, "must be false when 'filename' is not a string");
    }

    const { env, sandbox } = options;
    if (sandbox !== undefined && typeof sandbox !== 'boolean') errors().validateBoolean(sandbox, 'options.sandbox');
    if (sandbox) flags |= SANDBOX;
    if (env === SHARE_ENV) flags |= SHARES_ENV;
    if (options.trackUnmanagedFds ?? true) flags |= TRACKS_FILES;
    if (options.stdout) flags |= CAPTURES_STDOUT;
    if (options.stderr) flags |= CAPTURES_STDERR;
    const variables = env === undefined || env === null || env === SHARE_ENV ? undefined : listVariables(env);

    const setup = readSetup(options);
    const handle = setup
      ? this.#spawnWithSetup(entry, flags, setup, options, variables)
      : spawn(this, entry, flags, options.workerData, options.transferList, variables);
    this.#handle = handle;
    handle.port.on('message', (value) => this.emit('message', value));
    handle.port.on('messageerror', (error) => this.emit('messageerror', error));
    if (options.stdout) this.#output(STDOUT, false);
    if (options.stderr) this.#output(STDERR, false);
    nextTick(announce, this);
  }

  /**
   * @param {string} entry
   * @param {number} flags
   * @param {object} setup
   * @param {object} options
   * @param {string[] | undefined} variables
   * @returns {object} the handle
   */
  #spawnWithSetup(entry, flags, setup, options, variables) {
    let transfers = options.transferList;
    const limits = setup.resourceLimits ?? {};
    this.#extras = { name: setup.name, limits };
    if (options.stdin) {
      const { port1, port2 } = new (require('worker_threads').MessageChannel)();
      this.#extras.stdin = require('internal/node/stdio/input').writableToPort(port1);
      setup.stdin = port2;
      transfers = [...(transfers ?? []), port2];
    }
    const { maxOldGenerationSizeMb: old, maxYoungGenerationSizeMb: young = 0 } = limits;
    const memory = old === undefined ? undefined : old + young;
    const network = options.network ? require('internal/node/network_grant').readNetwork(options) : undefined;
    if (setup.execArgv?.length) flags |= HAS_FLAGS;
    if (network?.isPublic) flags |= REACHES_PUBLIC;
    if (network?.port) {
      flags |= ASKS_PARENT;
      setup.fetchPort = network.port;
      transfers = [...(transfers ?? []), network.port];
    }
    return spawn(this, entry, flags | HAS_SETUP, setup, transfers, variables, memory, limits.cpuMs, limits.stackSizeMb, network?.origins);
  }

  /**
   * A child writes straight to the process's descriptors until its parent asks for the stream.
   * @param {number} index
   * @param {boolean} isEchoed whether the output still goes where it would have gone
   * @returns {object}
   */
  #output(index, isEchoed) {
    if (this.#handle) capture(this.#handle, index);
    const outputs = ((this.#extras ??= {}).outputs ??= []);
    if (!outputs[index]) {
      const read = () => this.#handle && outputRead(this.#handle, index);
      outputs[index] = { stream: new (require('stream').Readable)({ read }), isEchoed };
      if (!this.#handle) outputs[index].stream.push(null);
    }
    return outputs[index].stream;
  }

  static {
    /**
     * For C.
     * @param {Worker} worker
     * @param {number} index
     * @param {ArrayBuffer} bytes
     */
    onOutput = (worker, index, bytes) => {
      const { stream, isEchoed } = worker.#extras.outputs[index];
      const chunk = require('buffer').Buffer.from(bytes);
      if (isEchoed) (index === STDOUT ? process.stdout : process.stderr).write(chunk);
      if (!stream.destroyed && (!isEchoed || stream.readableFlowing !== null)) stream.push(chunk);
      else outputRead(worker.#handle, index);
    };

    /**
     * For C.
     * @param {Worker} worker
     * @param {number} code
     */
    onExit = (worker, code) => {
      worker.#handle = null;
      worker.#extras?.outputs?.forEach(({ stream }) => stream.push(null));
      worker.emit('exit', code);
    };
  }

  /**
   * @param {unknown} value
   * @param {object} [transferList]
   */
  postMessage(value, transferList) {
    this.#handle?.port.postMessage(value, transferList);
  }

  /** @returns {Promise<number | undefined>} the exit code */
  terminate() {
    if (!this.#handle) return Promise.resolve();
    setRef(this.#handle, true);
    stop(this.#handle);
    return new Promise((resolve) => this.once('exit', resolve));
  }

  /** @returns {Promise<void>} */
  async [Symbol.asyncDispose]() {
    await this.terminate();
  }

  ref() {
    if (this.#handle) setRef(this.#handle, true);
  }

  unref() {
    if (this.#handle) setRef(this.#handle, false);
  }

  /**
   * Mayfly's own: what counts against the limits so far. Null once it has ended.
   * @returns {{cpuMs: number, memoryBytes: number} | null}
   */
  resourceUsage() {
    if (!this.#handle) return null;
    const [cpuMs, memoryBytes] = usage(this.#handle);
    return { cpuMs, memoryBytes };
  }

  /** @returns {number} */
  get threadId() {
    return this.#handle ? this.#handle.threadId : -1;
  }

  /** @returns {string | null} */
  get threadName() {
    return this.#handle ? (this.#extras?.name ?? '') : null;
  }

  /** @returns {Record<string, number>} */
  get resourceLimits() {
    return this.#handle ? { ...this.#extras?.limits } : {};
  }

  /** @returns {object | null} */
  get stdin() {
    return this.#extras?.stdin ?? null;
  }

  /** @returns {object} */
  get stdout() {
    return this.#output(STDOUT, true);
  }

  /** @returns {object} */
  get stderr() {
    return this.#output(STDERR, true);
  }
}

/**
 * For C.
 * @param {Worker} worker
 * @param {object | undefined} description of an uncaught error
 * @param {[string, string] | undefined} failure the code and message, if it has been stopped at a limit
 */
function onError(worker, description, failure) {
  const error = failure
    ? errors().codedError(Error, ...failure)
    : require('internal/node/error_transfer').receiveError(description);
  worker.emit('error', error);
}

// Scripts know the class by its stand-in in C.
Worker.prototype.constructor = standIn;
Reflect.setPrototypeOf(standIn, EventEmitter);

module.exports = { Worker, prototype: Worker.prototype, onExit, onError, onOutput };
