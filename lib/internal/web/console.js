// The Console class, and the global console but for lines of plain strings, which C prints.
'use strict';

const process = require('process');
const natives = binding('console');
const { now } = binding('loop');

/**
 * @param {number} ms
 * @returns {string}
 */
function formatDuration(ms) {
  if (ms < 1000) return `${Number(ms.toFixed(3))}ms`;
  if (ms < 60000) return `${(ms / 1000).toFixed(3)}s`;
  const minutes = Math.floor(ms / 60000);
  const seconds = ((ms % 60000) / 1000).toFixed(3).padStart(6, '0');
  if (minutes < 60) return `${minutes}:${seconds} (m:ss.mmm)`;
  return `${Math.floor(minutes / 60)}:${`${minutes % 60}`.padStart(2, '0')}:${seconds} (h:mm:ss.mmm)`;
}

/**
 * One of the process's own outputs. It makes no stream unless a script has asked for it.
 * @param {'stdout' | 'stderr'} name
 * @param {number} fd
 * @returns {{write: (text: string) => void, isTTY: boolean}}
 */
function standardOutput(name, fd) {
  return {
    write(text) {
      const stream = Object.getOwnPropertyDescriptor(process, name)?.value;
      const isReplaced = stream && (Object.hasOwn(stream, 'write') || stream.fd !== fd);
      if (isReplaced) stream.write(text);
      else natives.write(fd, text);
    },
    isTTY: natives.isTerminal(fd),
  };
}

class Console {
  #stdout;
  #stderr;
  #options;
  #indentation = '';
  #counts = new Map();
  #timers = new Map();

  /**
   * @param {object} options or the output stream
   * @param {object} [stderr]
   */
  constructor(options, stderr) {
    if (typeof options?.write === 'function' || !options) options = { stdout: options, stderr };
    this.#stdout = options.stdout;
    this.#stderr = options.stderr ?? options.stdout;
    this.#options = options;
    for (const [name, stream] of Object.entries({ stdout: this.#stdout, stderr: this.#stderr })) {
      if (typeof stream?.write === 'function') continue;
      const message = `Console expects a writable stream instance for ${name}`;
      throw require('internal/core/errors').codedError(TypeError, 'ERR_CONSOLE_WRITABLE_STREAM', message);
    }
    for (const name of Object.getOwnPropertyNames(Console.prototype)) {
      if (name !== 'constructor') this[name] = this[name].bind(this);
    }
  }

  /**
   * @param {{isTTY?: boolean}} stream
   * @returns {object}
   */
  #inspectOptions(stream) {
    const { colorMode = 'auto', inspectOptions } = this.#options;
    const { env } = process;
    const isColorful = () => !!stream.isTTY && !env.NO_COLOR && !env.NODE_DISABLE_COLORS && env.TERM !== 'dumb';
    const colors = colorMode === 'auto' ? isColorful() : colorMode;
    return colors ? { colors, ...inspectOptions } : { ...inspectOptions };
  }

  /** @type {(stream: object, args: unknown[]) => string} */
  #format(stream, args) {
    if (args.length === 1 && typeof args[0] === 'string') return args[0];
    return require('util').formatWithOptions(this.#inspectOptions(stream), ...args);
  }

  /** @type {(stream: object, args: unknown[]) => void} */
  #print(stream, args) {
    const text = this.#format(stream, args);
    const indentation = this.#indentation;
    stream.write(`${indentation}${indentation === '' ? text : text.replaceAll('\n', `\n${indentation}`)}\n`);
  }

  /** @param {...unknown} args */
  log(...args) {
    this.#print(this.#stdout, args);
  }

  /** @param {...unknown} args */
  error(...args) {
    this.#print(this.#stderr, args);
  }

  /** @type {(value: unknown, options?: object) => void} */
  dir(value, options) {
    const all = { customInspect: false, ...this.#inspectOptions(this.#stdout), ...options };
    this.#print(this.#stdout, [require('util').inspect(value, all)]);
  }

  /** @type {(data: unknown, columns?: string[]) => void} */
  table(data, columns) {
    if (columns !== undefined) require('internal/core/errors').validateArray(columns, 'properties');
    if (data === null || typeof data !== 'object') this.log(data);
    else this.log(require('internal/web/console_table').formatTable(data, columns, this.#inspectOptions(this.#stdout)));
  }

  /** @param {...unknown} args */
  trace(...args) {
    const holder = { name: 'Trace', message: this.#format(this.#stderr, args) };
    Error.captureStackTrace(holder);
    this.error(holder.stack.replace(/\n {4}at console\.trace \(<anonymous>\)/, ''));
  }

  /** @type {(condition: unknown, ...args: unknown[]) => void} */
  assert(condition, ...args) {
    if (condition) return;
    const heading = typeof args[0] === 'string' ? `Assertion failed: ${args.shift()}` : 'Assertion failed';
    this.warn(heading, ...args);
  }

  clear() {
    if (this.#stdout.isTTY && process.env.TERM !== 'dumb') this.#stdout.write('\x1b[1;1H\x1b[0J');
  }

  /** @param {string} [label] */
  count(label = 'default') {
    const count = (this.#counts.get(`${label}`) ?? 0) + 1;
    this.#counts.set(`${label}`, count);
    this.log(`${label}: ${count}`);
  }

  /** @param {string} [label] */
  countReset(label = 'default') {
    if (!this.#counts.delete(`${label}`)) process.emitWarning(`Count for '${label}' does not exist`);
  }

  /** @param {...unknown} args */
  group(...args) {
    if (args.length > 0) this.log(...args);
    this.#indentation += ' '.repeat(this.#options.groupIndentation ?? 2);
  }

  groupEnd() {
    this.#indentation = this.#indentation.slice(this.#options.groupIndentation ?? 2);
  }

  /** @param {string} [label] */
  time(label = 'default') {
    if (this.#timers.has(`${label}`)) process.emitWarning(`Label '${label}' already exists for console.time()`);
    else this.#timers.set(`${label}`, now());
  }

  /** @type {(method: string, label: string, args: unknown[]) => void} */
  #logTime(method, label, args) {
    if (this.#timers.has(label)) this.log('%s: %s', label, formatDuration(now() - this.#timers.get(label)), ...args);
    else process.emitWarning(`No such label '${label}' for console.${method}()`);
  }

  /** @type {(label?: string, ...args: unknown[]) => void} */
  timeLog(label = 'default', ...args) {
    this.#logTime('timeLog', `${label}`, args);
  }

  /** @param {string} [label] */
  timeEnd(label = 'default') {
    this.#logTime('timeEnd', `${label}`, []);
    this.#timers.delete(`${label}`);
  }
}

const aliases = { info: 'log', debug: 'log', dirxml: 'log', warn: 'error', groupCollapsed: 'group' };
for (const [alias, name] of Object.entries(aliases)) {
  Object.defineProperty(Console.prototype, alias, Object.getOwnPropertyDescriptor(Console.prototype, name));
}

// From now on there may be a group's indentation, which C knows nothing of.
natives.customize();

module.exports = Object.assign(new Console(standardOutput('stdout', 1), standardOutput('stderr', 2)), { Console });
