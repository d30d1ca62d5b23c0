// ReadableStream, with its default reader and controller. https://streams.spec.whatwg.org/#rs-class
'use strict';
const { markHandled, newPromise, rejectPromise, resolvePromise } = binding('streams');
const { PERMIT, invalidThis, invalidType, isObject, requirePermit, toCallback, toDictionary, toEnum, toSize, typeError } = require('internal/web/idl');
const { highWaterMarkOf, invoke, rangeError, rejected, stateError, toStrategy } = require('internal/web/streams/common');
const { Reader, Source } = require('internal/web/streams/readable_core');
const { defineInterface, defineTransfer } = require('internal/web/web_interface');

/** @typedef {import('internal/web/streams/readable_core').Readable} Readable */

/** @type {(value: unknown) => Readable | undefined} */
let readableOf;

/** @param {unknown} value @param {string} name */
function requireReadable(value, name) {
  const stream = readableOf(value);
  if (stream === undefined) throw invalidType(name, 'ReadableStream', value);
  return stream;
}

/** @param {Readable} stream @returns {ReadableStream} */
const wrapReadable = (stream) => new ReadableStream(PERMIT, stream);

/** @param {unknown} underlying @param {unknown} givenStrategy @returns {Readable} */
function setUp(underlying, givenStrategy) {
  if (underlying !== undefined && !isObject(underlying)) throw invalidType('source', 'object', underlying);
  const strategy = toStrategy(givenStrategy);
  const members = toDictionary(underlying, 'source');
  const { autoAllocateChunkSize } = members;
  const autoAllocateSize = autoAllocateChunkSize === undefined ? undefined : toSize(autoAllocateChunkSize, 'autoAllocateChunkSize');
  const cancel = toCallback(members.cancel, 'source.cancel');
  const pull = toCallback(members.pull, 'source.pull');
  const start = toCallback(members.start, 'source.start');
  const algorithms = {
    pull: () => invoke(pull, underlying, justController),
    cancel: (/** @type {unknown} */ reason) => invoke(cancel, underlying, [reason]),
  };
  let source, controller;
  if (toEnum(members.type, 'source.type', ['bytes'])) {
    const { ByteSource, ReadableByteStreamController } = require('internal/web/streams/byte_classes');
    if (strategy.size !== undefined) throw rangeError('A byte stream takes no size()');
    source = new ByteSource(algorithms, highWaterMarkOf(strategy, 0));
    if (autoAllocateSize === 0) throw typeError('ERR_INVALID_ARG_VALUE', 'autoAllocateChunkSize must be greater than 0');
    source.autoAllocateSize = autoAllocateSize;
    controller = new ReadableByteStreamController(PERMIT, source);
  } else {
    source = new Source(algorithms, highWaterMarkOf(strategy, 1), strategy.size);
    controller = new ReadableStreamDefaultController(PERMIT, source);
  }
  /** @type {unknown[]} */
  const justController = [controller];
  return source.start(start && Reflect.apply(start, underlying, justController)).stream;
}

class ReadableStream {
  /** @type {Readable} */
  #stream;

  /** @param {unknown} [source] @param {any} [strategy] */
  constructor(source = undefined, strategy = undefined) {
    this.#stream = source === PERMIT ? strategy : setUp(source, strategy);
  }

  static {
    readableOf = (value) => (isObject(value) && #stream in value ? value.#stream : undefined);
  }

  /** @param {unknown} iterable @returns {ReadableStream} */
  static from(iterable) {
    return wrapReadable(require('internal/web/streams/iteration').readableFrom(iterable));
  }

  get locked() {
    return this.#stream.reader !== undefined;
  }

  /** @param {unknown} [reason] */
  cancel(reason = undefined) {
    const stream = readableOf(this);
    if (stream === undefined) return rejected(invalidThis('ReadableStream'));
    return stream.reader === undefined ? stream.cancel(reason) : rejected(stateError('ReadableStream is locked'));
  }

  /** @param {{mode?: string}} [options] @returns {object} */
  getReader(options = undefined) {
    if (readableOf(this) === undefined) throw invalidThis('ReadableStream');
    if (!toEnum(toDictionary(options, 'options').mode, 'options.mode', ['byob'])) return new ReadableStreamDefaultReader(this);
    return new (require('internal/web/streams/byte_classes').ReadableStreamBYOBReader)(this);
  }

  /** @param {{readable: unknown, writable: unknown}} transform @param {object} [options] */
  pipeThrough(transform, options = undefined) {
    const stream = this.#stream;
    const pair = toDictionary(transform, 'transform');
    const { readable } = pair;
    requireReadable(readable, 'transform.readable');
    markHandled(require('internal/web/streams/pipe').pipeChecked(stream, pair.writable, options));
    return readable;
  }

  /** @param {unknown} destination @param {object} [options] @returns {Promise<void>} */
  pipeTo(destination, options = undefined) {
    try {
      return require('internal/web/streams/pipe').pipeChecked(this.#stream, destination, options);
    } catch (error) {
      return rejected(error);
    }
  }

  /** @returns {ReadableStream[]} */
  tee() {
    const branches = require('internal/web/streams/tee').tee(this.#stream);
    return [wrapReadable(branches[0]), wrapReadable(branches[1])];
  }

  /** @param {{preventCancel?: boolean}} [options] @returns {object} */
  values(options = undefined) {
    return require('internal/web/streams/iteration').iterate(this.#stream, !!toDictionary(options, 'options').preventCancel);
  }
}

/** A read whose result a script waits for. */
class PromisedRead {
  #promise;

  /** @param {Promise<unknown>} promise */
  constructor(promise) {
    this.#promise = promise;
  }

  /** @param {unknown} value */
  chunk(value) {
    resolvePromise(this.#promise, { value, done: false });
  }

  /** @param {unknown} [value] */
  close(value) {
    resolvePromise(this.#promise, { value, done: true });
  }

  /** @param {unknown} reason */
  error(reason) {
    rejectPromise(this.#promise, reason);
  }
}

/** @param {Reader} reader @param {unknown} reason */
function cancelThrough({ stream }, reason) {
  return stream === undefined ? rejected(stateError('The reader is not attached to a stream')) : stream.cancel(reason);
}

/** @param {Reader} reader */
function releaseLock(reader) {
  if (reader.stream !== undefined) reader.release(stateError('Reader released'));
}

class ReadableStreamDefaultReader {
  #reader;

  /** @param {unknown} stream */
  constructor(stream) {
    this.#reader = new Reader(requireReadable(stream, 'stream'));
  }

  /** @returns {Promise<{value: unknown, done: boolean}>} */
  read() {
    if (!isObject(this) || !(#reader in this)) return rejected(invalidThis('ReadableStreamDefaultReader'));
    if (this.#reader.stream === undefined) return rejected(stateError('The reader is not attached to a stream'));
    const promise = newPromise();
    this.#reader.read(new PromisedRead(promise));
    return promise;
  }

  releaseLock() {
    releaseLock(this.#reader);
  }

  get closed() {
    return isObject(this) && #reader in this ? this.#reader.closed.promise : rejected(invalidThis('ReadableStreamDefaultReader'));
  }

  /** @param {unknown} [reason] */
  cancel(reason = undefined) {
    return isObject(this) && #reader in this ? cancelThrough(this.#reader, reason) : rejected(invalidThis('ReadableStreamDefaultReader'));
  }
}

class ReadableStreamDefaultController {
  #source;

  /** @param {symbol} [permit] @param {Source} [source] */
  constructor(permit = undefined, source = undefined) {
    requirePermit(permit);
    this.#source = /** @type {Source} */ (source);
  }

  get desiredSize() {
    return this.#source.desiredSize;
  }

  close() {
    if (!this.#source.isOpen) throw stateError('Controller is already closed');
    this.#source.close();
  }

  /** @param {unknown} [chunk] */
  enqueue(chunk = undefined) {
    if (!this.#source.isOpen) throw stateError('Controller is already closed');
    this.#source.enqueue(chunk);
  }

  /** @param {unknown} [error] */
  error(error = undefined) {
    this.#source.error(error);
  }
}

defineInterface(ReadableStream, ['locked']);
defineInterface(ReadableStreamDefaultReader, []);
defineInterface(ReadableStreamDefaultController, []);
defineTransfer(ReadableStream, 'internal/web/streams/transfer');
Object.defineProperty(ReadableStream.prototype, Symbol.asyncIterator, { value: ReadableStream.prototype.values, writable: true, configurable: true });

module.exports = {
  PromisedRead, ReadableStream, ReadableStreamDefaultController, ReadableStreamDefaultReader, cancelThrough, readableOf, releaseLock, requireReadable, wrapReadable,
};
