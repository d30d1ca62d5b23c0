// The records of a writable stream, with its controller, and of its writer. https://streams.spec.whatwg.org/#ws-model
'use strict';
const { newPromise, rejectPromise, resolvePromise, upon } = binding('streams');
const { LazyPromise, Queue, checkSize, rejected, resolved, stateError } = require('internal/web/streams/common');

/**
 * Each gives a promise, or undefined for one that is fulfilled.
 * @typedef {{write(chunk: any): Promise<unknown> | void, close(): Promise<unknown> | void, abort(reason: unknown): Promise<unknown> | void}} Algorithms
 * What waits for a write: a script's promise, or a pipe's callback, which is told only that it is over.
 * @typedef {Promise<unknown> | (() => void)} WriteRequest
 */

/** @param {WriteRequest} request @param {unknown} reason */
function failWrite(request, reason) {
  if (typeof request === 'function') request();
  else rejectPromise(request, reason);
}

class Writable {
  /** @type {'writable' | 'erroring' | 'errored' | 'closed'} */
  state = 'writable';
  /** @type {unknown} */
  storedError;
  /** @type {Writer | undefined} */
  writer;
  /** @type {Algorithms | undefined} */
  algorithms;
  /** @type {Function | undefined} */
  sizeOf;
  highWaterMark;
  /** @type {Queue<unknown>} The chunk that is being written stays until that is over. */
  queue = new Queue();
  /** @type {Queue<WriteRequest>} */
  writeRequests = new Queue();
  /** @type {WriteRequest | undefined} */
  writeInFlight;
  /** @type {Promise<void> | undefined} Set from close() until it has settled. */
  closeRequest;
  isCloseInFlight = false;
  /** @type {{promise: Promise<void>, reason: unknown, wasErroring: boolean} | undefined} */
  abortRequest;
  /** @type {(() => void)[] | undefined} From node:stream's finished(), to be told of its end. */
  watchers;
  hasStarted = false;
  hasBackpressure;
  /** @type {AbortController | undefined} Made when `signal` is first read. */
  #aborter;
  /** @type {{reason: unknown} | undefined} */
  #abortion;

  /** @param {Algorithms} algorithms @param {Function} [sizeOf] */
  constructor(algorithms, highWaterMark = 1, sizeOf = undefined) {
    this.algorithms = algorithms;
    this.highWaterMark = highWaterMark;
    this.sizeOf = sizeOf;
    this.hasBackpressure = highWaterMark <= 0;
  }

  /** @param {unknown} [result] of the start algorithm */
  start(result) {
    const onStarted = () => {
      this.hasStarted = true;
      this.#advance();
    };
    upon(result === undefined ? result : resolved(result), onStarted, (/** @type {unknown} */ error) => {
      this.hasStarted = true;
      this.#onRejection(error);
    });
    return this;
  }

  get signal() {
    if (this.#aborter === undefined) {
      this.#aborter = /** @type {any} */ (new (require('internal/web/abort').AbortController)());
      if (this.#abortion) this.#aborter?.abort(this.#abortion.reason);
    }
    return this.#aborter?.signal;
  }

  get hasEnded() {
    return this.state === 'closed' || this.state === 'errored';
  }

  get isClosing() {
    return this.closeRequest !== undefined;
  }

  /* ---- Writing ---- */

  /** Runs the script's size(). @param {unknown} chunk */
  measure(chunk) {
    const { sizeOf } = this;
    if (sizeOf === undefined) return 1;
    try {
      return +sizeOf(chunk);
    } catch (error) {
      this.error(error);
      return 1;
    }
  }

  /** It is writable, and not closing. @param {unknown} chunk @param {number} size @param {WriteRequest} request */
  write(chunk, size, request) {
    this.writeRequests.push(request);
    try {
      this.queue.push(chunk, size === 1 ? size : checkSize(size));
    } catch (error) {
      return this.error(error);
    }
    this.#updateBackpressure();
    this.#advance();
  }

  #updateBackpressure() {
    const hasBackpressure = this.queue.totalSize >= this.highWaterMark;
    if (hasBackpressure === this.hasBackpressure || this.closeRequest !== undefined || this.state !== 'writable') return;
    this.hasBackpressure = hasBackpressure;
    const { writer } = this;
    if (writer === undefined) return;
    if (writer.onReady !== undefined) {
      if (!hasBackpressure) writer.onReady();
    } else if (hasBackpressure) writer.ready = new LazyPromise();
    else writer.ready.resolve();
  }

  #advance() {
    if (!this.hasStarted || this.writeInFlight !== undefined || this.isCloseInFlight) return;
    if (this.state === 'erroring') this.#finishErroring();
    else if (this.queue.length > 0) {
      this.writeInFlight = this.writeRequests.shift();
      upon(/** @type {Algorithms} */ (this.algorithms).write(this.queue.peek()), this.#onWritten, this.#onWriteFailed);
    } else if (this.closeRequest !== undefined) this.#runClose();
  }

  #onWritten = () => {
    const request = this.writeInFlight;
    this.writeInFlight = undefined;
    if (typeof request === 'function') request();
    else resolvePromise(request, undefined);
    this.queue.shift();
    this.#updateBackpressure();
    this.#advance();
  };

  #onWriteFailed = (/** @type {unknown} */ error) => {
    if (this.state === 'writable') this.#dropAlgorithms();
    failWrite(/** @type {WriteRequest} */ (this.writeInFlight), error);
    this.writeInFlight = undefined;
    this.#onRejection(error);
  };

  /* ---- Closing ---- */

  /** @returns {Promise<void>} */
  close() {
    if (this.hasEnded || this.isClosing) return rejected(stateError('WritableStream is closed'));
    const promise = (this.closeRequest = newPromise());
    if (this.hasBackpressure && this.state === 'writable') this.writer?.ready.resolve();
    this.#advance();
    return promise;
  }

  #runClose() {
    this.isCloseInFlight = true;
    const result = /** @type {Algorithms} */ (this.algorithms).close();
    this.#dropAlgorithms();
    const onClosed = () => {
      resolvePromise(this.closeRequest, undefined);
      if (this.abortRequest) resolvePromise(this.abortRequest.promise, undefined);
      this.closeRequest = this.abortRequest = this.storedError = undefined;
      this.isCloseInFlight = false;
      this.state = 'closed';
      this.watchers?.forEach((tell) => tell());
      this.writer?.closed.resolve();
    };
    upon(result, onClosed, (/** @type {unknown} */ error) => {
      rejectPromise(this.closeRequest, error);
      if (this.abortRequest) rejectPromise(this.abortRequest.promise, error);
      this.closeRequest = this.abortRequest = undefined;
      this.isCloseInFlight = false;
      this.#onRejection(error);
    });
  }

  #dropAlgorithms() {
    this.algorithms = this.sizeOf = undefined;
  }

  /* ---- Failing ---- */

  /** @param {unknown} reason @returns {Promise<void>} */
  abort(reason) {
    if (this.hasEnded) return resolved();
    this.#abortion ??= { reason };
    this.#aborter?.abort(reason);
    // A listener of the signal may have ended it.
    if (this.hasEnded) return resolved();
    if (this.abortRequest) return this.abortRequest.promise;
    const promise = newPromise(), wasErroring = this.state === 'erroring';
    this.abortRequest = { promise, reason, wasErroring };
    if (!wasErroring) this.#startErroring(reason);
    return promise;
  }

  /** @param {unknown} error */
  error(error) {
    if (this.state !== 'writable') return;
    this.#dropAlgorithms();
    this.#startErroring(error);
  }

  /** @param {unknown} error */
  #onRejection(error) {
    if (this.state === 'writable') this.#startErroring(error);
    else this.#finishErroring();
  }

  /** @param {unknown} reason */
  #startErroring(reason) {
    this.state = 'erroring';
    this.storedError = reason;
    if (this.writer) this.writer.ready = this.writer.ready.reject(reason);
    this.#advance();
  }

  #finishErroring() {
    this.state = 'errored';
    this.watchers?.forEach((tell) => tell());
    this.queue.clear();
    while (this.writeRequests.length > 0) failWrite(this.writeRequests.shift(), this.storedError);
    const request = this.abortRequest;
    this.abortRequest = undefined;
    if (request === undefined || request.wasErroring) {
      if (request) rejectPromise(request.promise, this.storedError);
      return this.#rejectClosed();
    }
    const result = this.algorithms?.abort(request.reason);
    this.#dropAlgorithms();
    const onAborted = () => {
      resolvePromise(request.promise, undefined);
      this.#rejectClosed();
    };
    upon(result, onAborted, (/** @type {unknown} */ error) => {
      rejectPromise(request.promise, error);
      this.#rejectClosed();
    });
  }

  #rejectClosed() {
    if (this.closeRequest) rejectPromise(this.closeRequest, this.storedError);
    this.closeRequest = undefined;
    if (this.writer?.closed.state === 'pending') this.writer.closed.reject(this.storedError);
  }
}

class Writer {
  /** @type {Writable | undefined} Undefined once it is released. */
  stream;
  ready = new LazyPromise();
  closed = new LazyPromise();
  /** @type {(() => void) | undefined} A pipe has this called, instead of having `ready` kept up. */
  onReady;

  /** @param {Writable} stream */
  constructor(stream) {
    if (stream.writer !== undefined) throw stateError('WritableStream is locked');
    this.stream = stream;
    stream.writer = this;
    const { state, storedError } = stream;
    if (state === 'erroring' || state === 'errored') this.ready.reject(storedError);
    else if (state === 'closed' || stream.isClosing || !stream.hasBackpressure) this.ready.resolve();
    if (state === 'errored') this.closed.reject(storedError);
    if (state === 'closed') this.closed.resolve();
  }

  /** @param {Error} [reason] */
  release(reason) {
    this.ready = this.ready.reject(reason);
    this.closed = this.closed.reject(reason);
    /** @type {Writable} */ (this.stream).writer = this.stream = undefined;
  }
}

module.exports = { Writable, Writer };
