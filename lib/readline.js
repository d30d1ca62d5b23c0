// node:readline.
'use strict';

const { validateAbortSignal, validateFunction } = require('internal/core/errors');
const { defineLazily } = require('internal/core/lazy');
const { clearLine, clearScreenDown, cursorTo, moveCursor } = require('internal/readline/cursor');
const { BaseInterface, ask, askForPromise } = require('internal/readline/interface');
const { emitKeypressEvents } = require('internal/readline/keys');
const { defineMembers, inherit } = require('internal/stream/common');

/** @this {unknown} @param {unknown[]} args @returns {any} */
function Interface(...args) {
  if (!(this instanceof Interface)) return createInterface(...args);
  Reflect.apply(BaseInterface, this, args);
}
inherit(Interface, BaseInterface);

/** @param {unknown[]} args @returns {any} */
function createInterface(...args) {
  return Reflect.construct(Interface, args);
}

/** @this {any} @param {string} query @param {any} options @param {any} [callback] */
function question(query, options, callback) {
  if (typeof options === 'function') [options, callback] = [undefined, options];
  validateAbortSignal(options?.signal, 'options.signal');
  validateFunction(callback, 'callback');
  if (!options?.signal?.aborted) ask(this, query, options?.signal, callback);
}
Object.defineProperty(question, Symbol.for('nodejs.util.promisify.custom'), { value: askForPromise });

defineMembers(Interface.prototype, {
  question,

  /** @param {string} line @param {import('./internal/stream/common').Callback} callback */
  _complete(line, callback) {
    if (this.completer.length === 2) this.completer(line, callback);
    else callback(null, this.completer(line));
  },
});

module.exports = { Interface, clearLine, clearScreenDown, createInterface, cursorTo, emitKeypressEvents, moveCursor };
defineLazily(module.exports, { promises: () => require('readline/promises') });
