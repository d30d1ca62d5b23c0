// mayfly:sandbox: runs snippets that are not trusted, each in a fork of its own. The work is done in src/node/sandbox.
'use strict';

const natives = binding('sandbox');
const { codedError, validateAbortSignal, validateArray, validateBoolean, validateFunction, validateObject, validateString } = require('internal/core/errors');

/** @typedef {{value: unknown, output: string}} Result */
/** @typedef {{code: string, name?: string, message: string, stack?: string, errorCode?: string, isCodeNumeric?: boolean, output?: string}} Failure */
/** @typedef {{input?: unknown, signal?: AbortSignal, limits?: Record<string, number>}} RunOptions */
/**
 * @typedef {object} Options
 * @property {string[]} [modules]
 * @property {string} [cwd]
 * @property {string} [setup]
 * @property {Record<string, Function>} [tools]
 * @property {{origins?: string[], public?: boolean}} [network]
 * @property {Record<string, number>} [limits]
 * @property {boolean} [jitless]
 */

/** A run that has failed. Its name, message and stack are those of what the snippet threw. */
class SandboxError extends Error {
  /** @param {Failure} failure @param {ErrorOptions} [options] */
  constructor({ code, name = 'Error', message, stack, errorCode, isCodeNumeric, output = '' }, options) {
    super(message, options);
    Object.defineProperty(this, 'name', { value: name, writable: true, configurable: true });
    this.stack = stack ?? `${name}: ${message}`;
    this.code = code;
    if (errorCode !== undefined) this.errorCode = isCodeNumeric ? Number(errorCode) : errorCode;
    this.output = output;
  }
}

/** A mistyped option would otherwise leave a limit or a tool out. @param {object} rest @param {string} name */
function refuseUnknown(rest, name) {
  const [key] = Object.keys(rest);
  if (key !== undefined) throw codedError(TypeError, 'ERR_INVALID_ARG_VALUE', `There is no option '${name}.${key}'`);
}

/** @param {unknown} list @param {string} name @returns {string[]} */
function strings(list, name) {
  validateArray(list, name);
  return Array.from(/** @type {string[]} */ (list), (item, index) => (validateString(item, `${name}[${index}]`), item));
}

/** @param {object | undefined} limits @returns {unknown[] | undefined} names and values in turn */
function listLimits(limits) {
  if (limits === undefined) return undefined;
  validateObject(limits, 'options.limits');
  return Object.entries(limits).filter(([, value]) => value !== undefined).flat();
}

/** What a sandbox and a session have in common. */
class Runner {
  #handle;
  /** @type {Set<Promise<unknown>>} */
  #pending = new Set();

  /** @param {object} handle */
  constructor(handle) {
    this.#handle = handle;
  }

  /** @param {string} source @param {RunOptions} [options] @returns {Promise<Result>} */
  async run(source, options = {}) {
    validateString(source, 'source');
    validateObject(options, 'options');
    const { input, signal, limits, ...rest } = options;
    refuseUnknown(rest, 'options');
    validateAbortSignal(signal, 'options.signal');
    if (signal?.aborted) throw new SandboxError({ code: 'aborted', name: 'AbortError', message: 'The run was aborted' }, { cause: signal.reason });

    const running = natives.run(this.#handle, source, input, listLimits(limits), signal !== undefined);
    this.#pending.add(running);
    signal?.addEventListener('abort', running.abort);
    try {
      const outcome = await running;
      if (!Object.hasOwn(outcome, 'code')) return outcome;
      throw new SandboxError(outcome, outcome.code === 'aborted' ? { cause: signal?.reason } : undefined);
    } finally {
      this.#pending.delete(running);
      signal?.removeEventListener('abort', running.abort);
    }
  }

  /** Resolves once the runs that were under way have failed. */
  async close() {
    natives.close(this.#handle);
    await Promise.allSettled(this.#pending);
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }
}

/** One fork, whose runs take turns and keep their state. */
class Session extends Runner {}

const fromCreate = Symbol('fromCreate');

class Sandbox extends Runner {
  #handle;

  /** @param {symbol} key @param {object} handle */
  constructor(key, handle) {
    if (key !== fromCreate) throw codedError(TypeError, 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor: use await Sandbox.create()');
    super(handle);
    this.#handle = handle;
  }

  /** @param {Options} [options] @returns {Promise<Sandbox>} */
  static async create(options = {}) {
    validateObject(options, 'options');
    const { modules = [], cwd = '.', setup, tools = {}, network = {}, limits, jitless = false, ...rest } = options;
    refuseUnknown(rest, 'options');
    validateString(cwd, 'options.cwd');
    if (setup !== undefined) validateString(setup, 'options.setup');
    validateObject(tools, 'options.tools');
    for (const [name, tool] of Object.entries(tools)) validateFunction(tool, `options.tools.${name}`);
    validateObject(network, 'options.network');
    const { origins = [], public: isPublic = false, ...restOfNetwork } = network;
    refuseUnknown(restOfNetwork, 'options.network');
    validateBoolean(isPublic, 'options.network.public');
    validateBoolean(jitless, 'options.jitless');

    const handle = natives.open(cwd, strings(modules, 'options.modules'), Object.keys(tools), tools, strings(origins, 'options.network.origins'), isPublic, listLimits(limits), jitless);
    const outcome = await natives.prepare(handle, setup);
    if (!Object.hasOwn(outcome, 'code')) return new Sandbox(fromCreate, handle);
    natives.close(handle);
    throw new SandboxError(outcome);
  }

  /** @returns {Promise<Session>} */
  async session() {
    const handle = natives.session(this.#handle);
    if (Array.isArray(handle)) throw new SandboxError({ code: handle[0], message: handle[1] });
    return new Session(handle);
  }
}

module.exports = { Sandbox, SandboxError };
