// WritableStream, with its writer and controller. https://streams.spec.whatwg.org/#ws-class
'use strict';
const { newPromise } = binding('streams');
const { PERMIT, invalidThis, invalidType, isObject, requirePermit, toCallback, toDictionary } = require('internal/web/idl');
const { highWaterMarkOf, invoke, rangeError, rejected, stateError, toStrategy } = require('internal/web/streams/common');
const { Writable, Writer } = require('internal/web/streams/writable_core');
const { defineInterface, defineTransfer } = require('internal/web/web_interface');

/** @type {(value: unknown) => Writable | undefined} */
let writableOf;

/** @param {unknown} value @param {string} name */
function requireWritable(value, name) {
  const stream = writableOf(value);
  if (stream === undefined) throw invalidType(name, 'WritableStream', value);
  return stream;
}

/** @param {Writable} stream @returns {WritableStream} */
const wrapWritable = (stream) => new WritableStream(PERMIT, stream);
const notBound = () => stateError('Writer is not bound to a WritableStream');

/** @param {unknown} underlying @param {unknown} givenStrategy */
function setUp(underlying, givenStrategy) {
  if (underlying !== undefined && !isObject(underlying)) throw invalidType('sink', 'object', underlying);
  const strategy = toStrategy(givenStrategy);
  const members = toDictionary(underlying, 'sink');
  const abort = toCallback(members.abort, 'sink.abort');
  const close = toCallback(members.close, 'sink.close');
  const start = toCallback(members.start, 'sink.start');
  const { type } = members;
  const write = toCallback(members.write, 'sink.write');
  if (type !== undefined) throw rangeError("The argument 'sink.type' is invalid");
  /** @type {import('internal/web/streams/writable_core').Algorithms} */
  const algorithms = {
    write: (chunk) => invoke(write, underlying, [chunk, controller]),
    close: () => invoke(close, underlying, []),
    abort: (reason) => invoke(abort, underlying, [reason]),
  };
  const stream = new Writable(algorithms, highWaterMarkOf(strategy, 1), strategy.size);
  const controller = new WritableStreamDefaultController(PERMIT, stream);
  return stream.start(start && Reflect.apply(start, underlying, [controller]));
}

class WritableStream {
  /** @type {Writable} */
  #stream;

  /** @param {unknown} [sink] @param {any} [strategy] */
  constructor(sink = undefined, strategy = undefined) {
    this.#stream = sink === PERMIT ? strategy : setUp(sink, strategy);
  }

  static {
    writableOf = (value) => (isObject(value) && #stream in value ? value.#stream : undefined);
  }

  get locked() {
    return this.#stream.writer !== undefined;
  }

  /** @param {unknown} [reason] */
  abort(reason = undefined) {
    const stream = writableOf(this);
    if (stream === undefined) return rejected(invalidThis('WritableStream'));
    return stream.writer === undefined ? stream.abort(reason) : rejected(stateError('WritableStream is locked'));
  }

  close() {
    const stream = writableOf(this);
    if (stream === undefined) return rejected(invalidThis('WritableStream'));
    return stream.writer === undefined ? stream.close() : rejected(stateError('WritableStream is locked'));
  }

  /** @returns {WritableStreamDefaultWriter} */
  getWriter() {
    return new WritableStreamDefaultWriter(this);
  }
}

/** @type {(value: unknown) => Writer | undefined} */
let writerOf;
const notAWriter = () => rejected(invalidThis('WritableStreamDefaultWriter'));

class WritableStreamDefaultWriter {
  #writer;

  /** @param {unknown} stream */
  constructor(stream) {
    this.#writer = new Writer(requireWritable(stream, 'stream'));
  }

  static {
    writerOf = (value) => (isObject(value) && #writer in value ? value.#writer : undefined);
  }

  get closed() {
    return writerOf(this)?.closed.promise ?? notAWriter();
  }

  get desiredSize() {
    const { stream } = this.#writer;
    if (stream === undefined) throw notBound();
    if (stream.state === 'writable') return stream.highWaterMark - stream.queue.totalSize;
    return stream.state === 'closed' ? 0 : null;
  }

  get ready() {
    return writerOf(this)?.ready.promise ?? notAWriter();
  }

  /** @param {unknown} [reason] */
  abort(reason = undefined) {
    const writer = writerOf(this);
    return writer ? (writer.stream?.abort(reason) ?? rejected(notBound())) : notAWriter();
  }

  close() {
    const writer = writerOf(this);
    return writer ? (writer.stream?.close() ?? rejected(notBound())) : notAWriter();
  }

  releaseLock() {
    if (this.#writer.stream !== undefined) this.#writer.release(stateError('Writer has been released'));
  }

  /** @param {unknown} [chunk] @returns {Promise<void>} */
  write(chunk = undefined) {
    const writer = writerOf(this);
    if (writer === undefined) return notAWriter();
    const { stream } = writer;
    if (stream === undefined) return rejected(notBound());
    const size = stream.measure(chunk);
    if (writer.stream !== stream) return rejected(notBound());
    if (stream.state === 'errored') return rejected(stream.storedError);
    if (stream.isClosing || stream.state === 'closed') return rejected(stateError('WritableStream is closed'));
    if (stream.state === 'erroring') return rejected(stream.storedError);
    const promise = newPromise();
    stream.write(chunk, size, promise);
    return promise;
  }
}

class WritableStreamDefaultController {
  #stream;

  /** @param {symbol} [permit] @param {Writable} [stream] */
  constructor(permit = undefined, stream = undefined) {
    requirePermit(permit);
    this.#stream = /** @type {Writable} */ (stream);
  }

  get signal() {
    return this.#stream.signal;
  }

  /** @param {unknown} [error] */
  error(error = undefined) {
    this.#stream.error(error);
  }
}

defineInterface(WritableStream, ['locked']);
defineInterface(WritableStreamDefaultWriter, []);
defineInterface(WritableStreamDefaultController, []);
defineTransfer(WritableStream, 'internal/web/streams/transfer');

module.exports = { WritableStream, WritableStreamDefaultController, WritableStreamDefaultWriter, requireWritable, wrapWritable, writableOf };
