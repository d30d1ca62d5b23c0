// The records of a readable stream, its reader and its default controller. https://streams.spec.whatwg.org/#rs-model
'use strict';
const { follow, upon } = binding('streams');
const { LazyPromise, Queue, checkSize, nothing, rejected, resolved, stateError } = require('internal/web/streams/common');

/**
 * What waits for one chunk. A BYOB read that meets the end is given its view back.
 * @typedef {{chunk(chunk: any): void, close(view?: any): void, error(reason: unknown): void}} ReadRequest
 * @typedef {import('internal/web/streams/byte_source').ByteSource} ByteSource
 * Each algorithm gives a promise, or undefined for one that is fulfilled.
 * @typedef {{pull: () => Promise<unknown> | void, cancel: (reason: unknown) => Promise<unknown> | void}} Algorithms
 */

/** @template {Source | ByteSource} [S = Source | ByteSource] */
class Readable {
  /** @type {'readable' | 'closed' | 'errored'} */
  state = 'readable';
  /** @type {unknown} */
  storedError;
  /** @type {Reader | undefined} */
  reader;
  isDisturbed = false;
  /** @type {(() => void)[] | undefined} From node:stream's finished(), to be told of its end. */
  watchers;
  /** @type {S} Its controller, which sets this as it is made. */
  source = /** @type {any} */ (undefined);

  get waitingReads() {
    return this.reader === undefined ? 0 : this.reader.requests.length;
  }

  /** Takes the oldest read. There is one. */
  takeRead() {
    return /** @type {Reader} */ (this.reader).requests.shift();
  }

  /** @param {unknown} reason @returns {Promise<void>} */
  cancel(reason) {
    this.isDisturbed = true;
    if (this.state === 'closed') return resolved();
    if (this.state === 'errored') return rejected(this.storedError);
    this.close();
    if (this.reader?.isByob) this.reader.endReads();
    return follow(this.source.cancel(reason), nothing);
  }

  close() {
    this.state = 'closed';
    this.watchers?.forEach((tell) => tell());
    const { reader } = this;
    if (reader === undefined) return;
    reader.closed.resolve();
    if (!reader.isByob) reader.endReads();
  }

  /** @param {unknown} error */
  error(error) {
    this.state = 'errored';
    this.storedError = error;
    this.watchers?.forEach((tell) => tell());
    this.reader?.fail(error);
  }
}

class Reader {
  /** @type {Readable | undefined} Undefined once it is released. */
  stream;
  isByob;
  closed = new LazyPromise();
  /** @type {Queue<ReadRequest>} */
  requests = new Queue();

  /** @param {Readable} stream */
  constructor(stream, isByob = false) {
    if (stream.reader !== undefined) throw stateError('ReadableStream is locked');
    this.stream = stream;
    this.isByob = isByob;
    stream.reader = this;
    if (stream.state === 'closed') this.closed.resolve();
    if (stream.state === 'errored') this.closed.reject(stream.storedError);
  }

  /** @param {ReadRequest} request */
  read(request) {
    const stream = /** @type {Readable} */ (this.stream);
    stream.isDisturbed = true;
    if (stream.state === 'readable') stream.source.read(request, this);
    else if (stream.state === 'closed') request.close();
    else request.error(stream.storedError);
  }

  /** @param {Error} [reason] for whatever waits; making an error is slow, so one who knows that nothing does gives none */
  release(reason) {
    const stream = /** @type {Readable} */ (this.stream);
    stream.source.release();
    stream.reader = this.stream = undefined;
    this.fail(reason);
  }

  endReads() {
    const { requests } = this;
    this.requests = new Queue();
    while (requests.length > 0) requests.shift().close();
  }

  /** @param {unknown} error */
  fail(error) {
    const { requests } = this;
    this.closed = this.closed.reject(error);
    this.requests = new Queue();
    while (requests.length > 0) requests.shift().error(error);
  }
}

/** What the two kinds of controller share. */
class BaseSource {
  /** @type {Readable} */
  stream;
  highWaterMark;
  /** @type {Algorithms | undefined} Dropped at the end, so that the underlying source can be collected. */
  algorithms;
  /** @type {Queue<any>} */
  queue = new Queue();
  hasStarted = false;
  isPulling = false;
  pullsAgain = false;
  isCloseRequested = false;

  /** @param {Algorithms} algorithms @param {number} highWaterMark */
  constructor(algorithms, highWaterMark) {
    this.stream = new Readable();
    this.stream.source = /** @type {any} */ (this);
    this.algorithms = algorithms;
    this.highWaterMark = highWaterMark;
  }

  /** @param {unknown} [result] of the start algorithm */
  start(result) {
    const onStarted = () => {
      this.hasStarted = true;
      this.pullIfNeeded();
    };
    upon(result === undefined ? result : resolved(result), onStarted, this.#onFailed);
    return this;
  }

  #onPulled = () => {
    this.isPulling = false;
    if (!this.pullsAgain) return;
    this.pullsAgain = false;
    this.pullIfNeeded();
  };

  #onFailed = (/** @type {unknown} */ error) => this.error(error);

  get isOpen() {
    return !this.isCloseRequested && this.stream.state === 'readable';
  }

  get desiredSize() {
    const { state } = this.stream;
    if (state === 'readable') return this.highWaterMark - this.queue.totalSize;
    return state === 'closed' ? 0 : null;
  }

  get wantsChunks() {
    return this.hasStarted && this.isOpen && (this.highWaterMark > this.queue.totalSize || this.stream.waitingReads > 0);
  }

  pullIfNeeded() {
    if (!this.wantsChunks) return;
    if (this.isPulling) {
      this.pullsAgain = true;
      return;
    }
    this.isPulling = true;
    upon(/** @type {Algorithms} */ (this.algorithms).pull(), this.#onPulled, this.#onFailed);
  }

  /** After a chunk has left the queue. */
  afterDrain() {
    if (this.isCloseRequested && this.queue.length === 0) this.finish();
    else this.pullIfNeeded();
  }

  finish() {
    this.algorithms = undefined;
    this.stream.close();
  }

  /** @param {unknown} error */
  error(error) {
    if (this.stream.state !== 'readable') return;
    this.queue.clear();
    this.algorithms = undefined;
    this.stream.error(error);
  }

  /** @param {unknown} reason */
  cancel(reason) {
    this.queue.clear();
    const result = /** @type {Algorithms} */ (this.algorithms).cancel(reason);
    this.algorithms = undefined;
    return result;
  }

  release() {}
}

/** The default controller. */
class Source extends BaseSource {
  isBytes = false;
  /** @type {Function | undefined} */
  sizeOf;

  /** @param {Algorithms} algorithms @param {Function} [sizeOf] */
  constructor(algorithms, highWaterMark = 1, sizeOf = undefined) {
    super(algorithms, highWaterMark);
    this.sizeOf = sizeOf;
  }

  /** @param {ReadRequest} request @param {Reader} reader */
  read(request, reader) {
    if (this.queue.length === 0) {
      reader.requests.push(request);
      this.pullIfNeeded();
      return;
    }
    const chunk = this.queue.shift();
    this.afterDrain();
    request.chunk(chunk);
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    if (!this.isOpen) return;
    const { stream, sizeOf } = this;
    if (stream.waitingReads > 0) stream.takeRead().chunk(chunk);
    else if (sizeOf === undefined) this.queue.push(chunk, 1);
    else {
      try {
        this.queue.push(chunk, checkSize(+sizeOf(chunk)));
      } catch (error) {
        this.error(error);
        throw error;
      }
    }
    this.pullIfNeeded();
  }

  close() {
    if (!this.isOpen) return;
    this.isCloseRequested = true;
    if (this.queue.length === 0) this.finish();
  }
}

module.exports = { BaseSource, Readable, Reader, Source };
