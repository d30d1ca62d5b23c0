// Between readable streams and async iterators, both ways. https://streams.spec.whatwg.org/#rs-asynciterator
'use strict';
const { follow, newPromise, openAsyncIterator, rejectPromise, resolvePromise } = binding('streams');
const { invalidThis, isObject, typeError } = require('internal/web/idl');
const { rejected, resolved, stateError } = require('internal/web/streams/common');
const { Reader, Source } = require('internal/web/streams/readable_core');

/** @typedef {import('internal/web/streams/readable_core').Readable} Readable */

/** An iterator's state, which is also its one read request. */
class Iteration {
  reader;
  preventsCancel;
  isFinished = false;
  /** @type {Promise<unknown> | undefined} The latest call, until it is known to have settled. */
  ongoing;
  /** @type {Promise<unknown> | undefined} The read that is waiting. */
  result;

  /** @param {Readable} stream @param {boolean} preventsCancel */
  constructor(stream, preventsCancel) {
    this.reader = new Reader(stream);
    this.preventsCancel = preventsCancel;
  }

  /** Runs `step` once the calls before it have settled. @param {() => Promise<unknown>} step */
  inTurn(step) {
    return (this.ongoing = this.ongoing === undefined ? step() : follow(this.ongoing, step, step));
  }

  read = () => {
    if (this.isFinished) return resolved({ value: undefined, done: true });
    const read = (this.result = newPromise());
    this.reader.read(this);
    const answer = follow(read, (/** @type {unknown} */ value) => {
      if (this.ongoing === answer) this.ongoing = undefined;
      return value === this ? { value: undefined, done: true } : { value, done: false };
    });
    return answer;
  };

  /** @param {unknown} chunk */
  chunk(chunk) {
    resolvePromise(this.result, chunk);
  }

  close() {
    this.#finish();
    resolvePromise(this.result, this);
  }

  /** @param {unknown} reason */
  error(reason) {
    this.#finish();
    rejectPromise(this.result, reason);
  }

  #finish() {
    this.isFinished = true;
    this.reader.release();
  }

  /** @param {unknown} reason */
  stop(reason) {
    if (this.isFinished) return resolved();
    const result = this.preventsCancel ? resolved() : this.reader.stream?.cancel(reason);
    this.#finish();
    return /** @type {Promise<unknown>} */ (result);
  }
}
// One stands for the end in a promise's value, where nothing may find a `then` on it.
Object.setPrototypeOf(Iteration.prototype, null);

class StreamIterator {
  #iteration;

  /** @param {Iteration} iteration */
  constructor(iteration) {
    this.#iteration = iteration;
  }

  next() {
    if (!isObject(this) || !(#iteration in this)) return rejected(invalidThis('ReadableStreamAsyncIterator'));
    return this.#iteration.inTurn(this.#iteration.read);
  }

  /** @param {unknown} value */
  return(value) {
    if (!isObject(this) || !(#iteration in this)) return rejected(invalidThis('ReadableStreamAsyncIterator'));
    const iteration = this.#iteration;
    return follow(iteration.inTurn(() => iteration.stop(value)), () => ({ value, done: true }));
  }
}

Reflect.deleteProperty(StreamIterator.prototype, 'constructor');
Object.setPrototypeOf(StreamIterator.prototype, Object.getPrototypeOf(Object.getPrototypeOf(async function* () {}.prototype)));
Object.defineProperties(StreamIterator.prototype, {
  next: { enumerable: true },
  return: { enumerable: true },
  [Symbol.toStringTag]: { value: 'ReadableStream AsyncIterator', configurable: true },
});

/** @param {Readable} stream @param {boolean} preventsCancel */
const iterate = (stream, preventsCancel) => new StreamIterator(new Iteration(stream, preventsCancel));

/** @param {unknown} result @returns {Record<string, unknown>} */
function checkResult(result) {
  if (!isObject(result)) throw stateError("The iterator's result is not an object");
  return /** @type {Record<string, unknown>} */ (result);
}

/** @param {unknown} iterable @param {(chunk: any) => unknown} [convert] @returns {Readable} */
function readableFrom(iterable, convert = undefined) {
  if (iterable === undefined || iterable === null) throw typeError('ERR_ARG_NOT_ITERABLE', `${iterable} must be iterable`);
  const { 0: iterator, 1: next } = openAsyncIterator(iterable);
  /** @param {unknown} result */
  const take = (result) => {
    const members = checkResult(result);
    if (members.done) source.close();
    else source.enqueue(convert ? convert(members.value) : members.value);
  };
  const algorithms = {
    pull() {
      try {
        return follow(resolved(Reflect.apply(next, iterator, [])), take);
      } catch (error) {
        return rejected(error);
      }
    },
    /** @param {unknown} reason */
    cancel(reason) {
      try {
        const method = iterator.return;
        if (method === undefined || method === null) return undefined;
        return follow(resolved(Reflect.apply(method, iterator, [reason])), (/** @type {unknown} */ result) => void checkResult(result));
      } catch (error) {
        return rejected(error);
      }
    },
  };
  /** @type {Source} */
  const source = new Source(algorithms, 0).start();
  return source.stream;
}

module.exports = { iterate, readableFrom };
