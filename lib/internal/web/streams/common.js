// What readable and writable streams share. https://streams.spec.whatwg.org/
//
// Each public class wraps a record that no script can reach, and the standard's algorithms are the records' methods.
// Promises are made and followed through natives, so a script that replaces `then` changes nothing.
'use strict';
const { markHandled, newPromise, rejectPromise, resolvePromise } = binding('streams');
const { toCallback, toDictionary, typeError } = require('internal/web/idl');

/** @typedef {{highWaterMark: number | undefined, size: Function | undefined}} Strategy */
/** @template T @typedef {{value: T, size: number, next: Link<T> | null}} Link */

/** @template T */
class Queue {
  /** @type {Link<T> | null} */
  first = null;
  /** @type {Link<T> | null} */
  last = null;
  length = 0;
  totalSize = 0;

  /** @param {T} value */
  push(value, size = 0) {
    const link = { value, size, next: null };
    if (this.last === null) this.first = link;
    else this.last.next = link;
    this.last = link;
    this.length++;
    this.totalSize += size;
  }

  /** It is not empty. */
  peek() {
    return /** @type {Link<T>} */ (this.first).value;
  }

  /** It is not empty. */
  shift() {
    const link = /** @type {Link<T>} */ (this.first);
    if ((this.first = link.next) === null) this.last = null;
    this.length--;
    // Rounding can take the sum below zero.
    if ((this.totalSize -= link.size) < 0) this.totalSize = 0;
    return link.value;
  }

  clear() {
    this.first = this.last = null;
    this.length = this.totalSize = 0;
  }
}

/** A promise that few scripts look at, such as `closed`, so it is made only when one does. It counts as handled. */
class LazyPromise {
  /** @type {'pending' | 'fulfilled' | 'rejected'} */
  state = 'pending';
  /** @type {unknown} */
  #reason;
  /** @type {Promise<void> | undefined} */
  #promise;

  /** @returns {Promise<void>} */
  get promise() {
    if (this.#promise === undefined) {
      markHandled((this.#promise = newPromise()));
      if (this.state === 'fulfilled') resolvePromise(this.#promise, undefined);
      if (this.state === 'rejected') rejectPromise(this.#promise, this.#reason);
    }
    return /** @type {Promise<void>} */ (this.#promise);
  }

  resolve() {
    this.state = 'fulfilled';
    if (this.#promise !== undefined) resolvePromise(this.#promise, undefined);
  }

  /** @param {unknown} reason @returns {LazyPromise} itself, or a new one if it has already settled */
  reject(reason) {
    if (this.state !== 'pending') return new LazyPromise().reject(reason);
    this.state = 'rejected';
    this.#reason = reason;
    if (this.#promise !== undefined) rejectPromise(this.#promise, reason);
    return this;
  }
}

/** @param {unknown} [value] @returns {Promise<any>} */
function resolved(value) {
  const promise = newPromise();
  resolvePromise(promise, value);
  return promise;
}

/** @param {unknown} reason @returns {Promise<never>} */
function rejected(reason) {
  const promise = newPromise();
  rejectPromise(promise, reason);
  return promise;
}

const nothing = () => {};
const { apply } = Reflect;

/**
 * Calls a script's callback as one that gives a promise. A primitive stands for a promise that is fulfilled with it.
 * @param {Function | undefined} callback @param {unknown} receiver @param {unknown[]} args
 * @returns {Promise<unknown> | undefined}
 */
function invoke(callback, receiver, args) {
  if (callback === undefined) return undefined;
  try {
    const result = apply(callback, receiver, args);
    return typeof result === 'object' || typeof result === 'function' ? resolved(result) : undefined;
  } catch (error) {
    return rejected(error);
  }
}

/** @param {string} message */
const stateError = (message) => typeError('ERR_INVALID_STATE', `Invalid state: ${message}`);
/** @type {(message: string) => RangeError} */
const rangeError = (message) => require('internal/core/errors').codedError(RangeError, 'ERR_INVALID_ARG_VALUE', message);

/** @param {unknown} value @returns {Strategy} */
function toStrategy(value) {
  const strategy = toDictionary(value, 'strategy');
  const mark = strategy.highWaterMark;
  return { highWaterMark: mark === undefined ? undefined : +mark, size: toCallback(strategy.size, 'strategy.size') };
}

/** @param {Strategy} strategy @param {number} fallback */
function highWaterMarkOf({ highWaterMark }, fallback) {
  if (highWaterMark === undefined) return fallback;
  if (!(highWaterMark >= 0)) throw rangeError(`The highWaterMark ${highWaterMark} is invalid`);
  return highWaterMark;
}

/** @param {number} size */
function checkSize(size) {
  if (!(size >= 0 && size < Infinity)) throw rangeError(`The chunk's size ${size} is invalid`);
  return size;
}

module.exports = { LazyPromise, Queue, checkSize, highWaterMarkOf, invoke, nothing, rangeError, rejected, resolved, stateError, toStrategy };
