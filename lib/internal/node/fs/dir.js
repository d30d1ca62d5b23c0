// fs.Dir. The folder is listed when it is opened, so a Dir holds no descriptor.
'use strict';
const { codedError, validateFunction, validateUint32 } = require('internal/core/errors');
const { toOptions, toPath } = require('internal/node/fs/arguments');
const { readdir } = require('internal/node/fs/trees');
const { nextTick } = binding('loop');

/** @template T @param {() => T} work @param {Function | undefined} callback @returns {Promise<T> | undefined} */
function answerLater(work, callback) {
  if (callback !== undefined) validateFunction(callback, 'callback');
  const outcome = new Promise((resolve) => resolve(work()));
  if (!callback) return outcome;
  outcome.then((result) => nextTick(callback, null, result), (error) => nextTick(callback, error));
  return undefined;
}

class Dir {
  #path;
  /** @type {unknown[] | undefined} The last first. Undefined once it is closed. */
  #entries;

  /** @param {string | Uint8Array} path @param {unknown[]} entries */
  constructor(path, entries) {
    this.#path = path;
    this.#entries = entries.reverse();
  }

  get path() {
    return this.#path;
  }

  #openEntries() {
    if (!this.#entries) throw codedError(Error, 'ERR_DIR_CLOSED', 'Directory handle was closed');
    return this.#entries;
  }

  readSync() {
    return this.#openEntries().pop() ?? null;
  }

  closeSync() {
    this.#openEntries();
    this.#entries = undefined;
  }

  /** @param {Function} [callback] */
  read(callback) {
    return answerLater(() => this.readSync(), callback);
  }

  /** @param {Function} [callback] */
  close(callback) {
    return answerLater(() => this.closeSync(), callback);
  }

  async *entries() {
    try {
      for (let entry; (entry = this.readSync()) !== null; ) yield entry;
    } finally {
      this.#entries = undefined;
    }
  }

  [Symbol.asyncIterator]() {
    return this.entries();
  }

  [Symbol.dispose]() {
    this.#entries = undefined;
  }

  async [Symbol.asyncDispose]() {
    this.#entries = undefined;
  }
}

/** @param {unknown} file @param {object | string} [options] @returns {import('./run').Steps<Dir>} */
function* opendir(file, options) {
  const { bufferSize = 32, encoding, recursive } = toOptions(options);
  validateUint32(bufferSize, 'options.bufferSize', true);
  const path = toPath(file);
  try {
    return new Dir(path, yield* readdir(path, { encoding, recursive, withFileTypes: true }));
  } catch (error) {
    const failure = /** @type {any} */ (error);
    if (failure.syscall === 'scandir') Object.assign(failure, { syscall: 'opendir', message: failure.message.replace('scandir', 'opendir') });
    throw failure;
  }
}

module.exports = { Dir, opendir };
