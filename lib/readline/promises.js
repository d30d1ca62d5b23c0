// node:readline/promises.
'use strict';

const { invalidType, validateBoolean, validateInteger } = require('internal/core/errors');
const { sequences } = require('internal/readline/cursor');
const { BaseInterface, askForPromise } = require('internal/readline/interface');
const { isWritable } = require('internal/stream/status');
const { nextTick } = binding('loop');

class Interface extends /** @type {new (...args: unknown[]) => any} */ (/** @type {unknown} */ (BaseInterface)) {
  /** @param {string} query @param {{signal?: AbortSignal}} [options] */
  question(query, options) {
    return askForPromise.call(this, query, options);
  }

  /** @param {string} line @param {import('../internal/stream/common').Callback} callback */
  _complete(line, callback) {
    new Promise((resolve) => resolve(this.completer(line))).then((answer) => callback(null, answer), callback);
  }
}

/** Gathers movements of the cursor, to be written together. */
class Readline {
  #stream;
  #commitsEach;
  #pending = '';

  /** @param {any} stream @param {{autoCommit?: boolean}} [options] */
  constructor(stream, options) {
    if (!isWritable(stream)) throw invalidType('stream', 'Writable', stream);
    this.#stream = stream;
    this.#commitsEach = options?.autoCommit ?? false;
    validateBoolean(this.#commitsEach, 'options.autoCommit');
  }

  /** @param {string} sequence */
  #add(sequence) {
    if (!this.#commitsEach) this.#pending += sequence;
    else if (sequence !== '') nextTick(() => this.#stream.write(sequence));
    return this;
  }

  /** @param {number} x @param {number} [y] */
  cursorTo(x, y) {
    validateInteger(x, 'x');
    validateInteger(y ?? 0, 'y');
    return this.#add(sequences.cursorTo(x, y));
  }

  /** @param {number} dx @param {number} dy */
  moveCursor(dx, dy) {
    if (!dx && !dy) return this;
    validateInteger(dx, 'dx');
    validateInteger(dy, 'dy');
    return this.#add(sequences.moveCursor(dx, dy));
  }

  /** @param {number} direction */
  clearLine(direction) {
    validateInteger(direction, 'dir', -1, 1);
    return this.#add(sequences.clearLine(direction));
  }

  clearScreenDown() {
    return this.#add(sequences.clearScreenDown());
  }

  /** @returns {Promise<unknown>} */
  commit() {
    const pending = this.#pending;
    this.rollback();
    return new Promise((resolve) => this.#stream.write(pending, resolve));
  }

  rollback() {
    this.#pending = '';
    return this;
  }
}

/** @param {unknown[]} args */
const createInterface = (...args) => new Interface(...args);

module.exports = { Interface, Readline, createInterface };
