// node:fs/promises.
'use strict';
const { constants } = require('internal/fs/arguments');
const { operations, runLater } = require('internal/fs/operations');

/** @param {string} name @param {...unknown} args @returns {Promise<unknown>} */
async function run(name, ...args) {
  if (args[0] instanceof FileHandle) {
    if (args[0].fd < 0) throw Object.assign(new Error('file closed'), { code: 'EBADF', syscall: name });
    args[0] = args[0].fd;
  }
  const steps = operations[name](...args);
  return runLater(steps, steps.next());
}

class FileHandle {
  #fd;

  /** @param {number} fd */
  constructor(fd) {
    this.#fd = fd;
  }

  get fd() {
    return this.#fd;
  }
  /** @param {string | ArrayBufferView} data @param {object} [options] */
  appendFile(data, options) {
    return run('appendFile', this, data, options);
  }
  /** @param {number | string} mode */
  chmod(mode) {
    return run('fchmod', this, mode);
  }
  datasync() {
    return run('fdatasync', this);
  }
  /** @param {object} [options] */
  readFile(options) {
    return run('readFile', this, options);
  }
  /** @param {object} [options] */
  stat(options) {
    return run('fstat', this, options);
  }
  sync() {
    return run('fsync', this);
  }
  /** @param {number} length */
  truncate(length) {
    return run('ftruncate', this, length);
  }
  /** @param {string | ArrayBufferView} data @param {object} [options] */
  writeFile(data, options) {
    return run('writeFile', this, data, options);
  }
  [Symbol.asyncDispose]() {
    return this.close();
  }

  /** @param {...unknown} args A buffer and a range, or options. */
  async read(...args) {
    if (!ArrayBuffer.isView(args[0])) args.unshift(args[0]?.buffer ?? require('buffer').Buffer.alloc(16384));
    return { __proto__: null, bytesRead: await run('read', this, ...args), buffer: args[0] };
  }

  /** @param {string | ArrayBufferView} buffer @param {...unknown} rest */
  async write(buffer, ...rest) {
    return { __proto__: null, bytesWritten: await run('write', this, buffer, ...rest), buffer };
  }

  async close() {
    const fd = this.#fd;
    this.#fd = -1;
    if (fd >= 0) await run('close', fd);
  }
}

for (const name of Object.keys(operations)) {
  const takesDescriptor = /^(?:f.*|close|read|write)$/.test(name);
  if (!takesDescriptor) Object.assign(exports, { [name]: (...args) => run(name, ...args) });
}
/** @param {string} path @param {number | string} flags @param {number | string} mode */
exports.open = async (path, flags, mode) => new FileHandle(await run('open', path, flags, mode));
exports.constants = constants;
