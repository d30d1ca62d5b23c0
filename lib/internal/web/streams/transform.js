// TransformStream and its controller. https://streams.spec.whatwg.org/#ts-class
'use strict';
const { follow, newPromise, rejectPromise, resolvePromise, upon } = binding('streams');
const { PERMIT, invalidType, isObject, requirePermit, toCallback, toDictionary } = require('internal/web/idl');
const { highWaterMarkOf, invoke, rangeError, stateError, toStrategy } = require('internal/web/streams/common');
const { wrapReadable } = require('internal/web/streams/readable');
const { Source } = require('internal/web/streams/readable_core');
const { wrapWritable } = require('internal/web/streams/writable');
const { Writable } = require('internal/web/streams/writable_core');
const { defineInterface, defineTransfer } = require('internal/web/web_interface');

/**
 * @typedef {import('internal/web/streams/common').Strategy} Strategy
 * Its callbacks are called as a script's are, with `receiver`, and are given `controller`.
 * @typedef {{transform?: Function, flush?: Function, cancel?: Function, receiver?: unknown}} Transformer
 * @typedef {{readable: object, writable: object}} Pair
 */

/** @type {Strategy} */
const DEFAULT_STRATEGY = { highWaterMark: undefined, size: undefined };

class Transform {
  /** @type {Source} */
  source;
  /** @type {Writable} */
  sink;
  /** @type {Transformer | undefined} Dropped at the end. */
  transformer;
  /** @type {object} What the transformer is given. */
  controller = this;
  hasBackpressure = true;
  /** @type {Promise<void> | undefined} Fulfilled when that next changes. */
  #change;
  /** @type {Promise<void> | undefined} Set by whichever comes first of closing, aborting and cancelling. */
  #finish;
  /** @type {Promise<unknown>} */
  started = newPromise();

  /** @param {Transformer} transformer @param {Strategy} writing @param {Strategy} reading */
  constructor(transformer, writing, reading) {
    const readableMark = highWaterMarkOf(reading, 0), writableMark = highWaterMarkOf(writing, 1);
    this.transformer = transformer;
    this.sink = new Writable(this, writableMark, writing.size).start(this.started);
    this.source = new Source(this, readableMark, reading.size).start(this.started);
  }

  /** @param {boolean} hasBackpressure */
  #setBackpressure(hasBackpressure) {
    if (this.#change !== undefined) resolvePromise(this.#change, undefined);
    this.#change = undefined;
    this.hasBackpressure = hasBackpressure;
  }

  /** @returns {Promise<void>} */
  nextChange() {
    return (this.#change ??= newPromise());
  }

  /* ---- What the transformer calls ---- */

  /** @param {unknown} chunk */
  enqueue(chunk) {
    const { source } = this;
    if (!source.isOpen) throw stateError('Unable to enqueue');
    try {
      source.enqueue(chunk);
    } catch (error) {
      this.#failSink(error);
      throw source.stream.storedError;
    }
    if (!this.hasBackpressure && !source.wantsChunks) this.#setBackpressure(true);
  }

  /** @param {unknown} error */
  error(error) {
    this.source.error(error);
    this.#failSink(error);
  }

  terminate() {
    this.source.close();
    this.#failSink(stateError('TransformStream has been terminated'));
  }

  /** @param {unknown} error */
  #failSink(error) {
    this.transformer = undefined;
    this.sink.error(error);
    if (this.hasBackpressure) this.#setBackpressure(false);
  }

  /* ---- The algorithms of its two sides ---- */

  /** @param {unknown} chunk */
  write(chunk) {
    if (!this.hasBackpressure) return this.#transform(chunk);
    return follow(this.nextChange(), () => {
      if (this.sink.state === 'erroring') throw this.sink.storedError;
      return this.#transform(chunk);
    });
  }

  /** @param {unknown} chunk @returns {Promise<unknown> | undefined} */
  #transform(chunk) {
    const { transformer } = this;
    if (transformer === undefined) {
      // The readable side is being cancelled, which ends by erroring this side.
      const fail = () => {
        throw this.sink.storedError;
      };
      return follow(this.#finish, fail, fail);
    }
    const result = invoke(transformer.transform ?? this.enqueue, transformer.transform ? transformer.receiver : this, [chunk, this.controller]);
    return result && follow(result, undefined, this.#onTransformFailed);
  }

  #onTransformFailed = (/** @type {unknown} */ error) => {
    this.error(error);
    throw error;
  };

  pull() {
    this.#setBackpressure(false);
    return this.nextChange();
  }

  /**
   * Runs the transformer's last callback, and then ends the other side, unless that has failed meanwhile.
   * @param {'flush' | 'cancel'} name @param {unknown} argument
   * @param {{state: string, storedError: unknown}} other @param {() => void} end @param {(error: unknown) => void} fail
   * @returns {Promise<void>}
   */
  #finishWith(name, argument, other, end, fail) {
    if (this.#finish !== undefined) return this.#finish;
    const promise = (this.#finish = newPromise());
    const result = invoke(this.transformer?.[name], this.transformer?.receiver, [argument]);
    this.transformer = undefined;
    const onDone = () => {
      if (other.state === 'errored') return rejectPromise(promise, other.storedError);
      end();
      resolvePromise(promise, undefined);
    };
    upon(result, onDone, (/** @type {unknown} */ error) => {
      fail(error);
      rejectPromise(promise, error);
    });
    return promise;
  }

  close() {
    const { source } = this;
    return this.#finishWith('flush', this.controller, source.stream, () => source.close(), (error) => source.error(error));
  }

  /** @param {unknown} reason */
  abort(reason) {
    const { source } = this;
    return this.#finishWith('cancel', reason, source.stream, () => source.error(reason), (error) => source.error(error));
  }

  /** @param {unknown} reason */
  cancel(reason) {
    return this.#finishWith('cancel', reason, this.sink, () => this.#failSink(reason), (error) => this.#failSink(error));
  }

  /** @returns {Pair} */
  wrap() {
    return { readable: wrapReadable(this.source.stream), writable: wrapWritable(this.sink) };
  }
}

/**
 * For the classes that are built on a transform. Their callbacks are given the Transform itself.
 * @param {{transform: (chunk: any, output: Transform) => unknown, flush: (output: Transform) => unknown, cancel: (() => void) | undefined}} transformer
 */
function createTransform({ transform, flush, cancel }, reading = DEFAULT_STRATEGY) {
  const record = new Transform({ transform, flush, cancel, receiver: undefined }, DEFAULT_STRATEGY, reading);
  resolvePromise(record.started, undefined);
  return record.wrap();
}

/** @param {unknown} receiver @param {unknown} writableStrategy @param {unknown} readableStrategy */
function setUp(receiver, writableStrategy, readableStrategy) {
  if (receiver !== undefined && !isObject(receiver)) throw invalidType('transformer', 'object', receiver);
  const writing = toStrategy(writableStrategy), reading = toStrategy(readableStrategy);
  const members = toDictionary(receiver, 'transformer');
  const cancel = toCallback(members.cancel, 'transformer.cancel');
  const flush = toCallback(members.flush, 'transformer.flush');
  const { readableType } = members;
  const start = toCallback(members.start, 'transformer.start');
  const transform = toCallback(members.transform, 'transformer.transform');
  if (members.writableType !== undefined || readableType !== undefined) throw rangeError('A transformer has no readableType or writableType');
  const record = new Transform({ transform, flush, cancel, receiver }, writing, reading);
  record.controller = new TransformStreamDefaultController(PERMIT, record);
  resolvePromise(record.started, start && Reflect.apply(start, receiver, [record.controller]));
  return record.wrap();
}

/** @type {(stream: TransformStream) => Pair} */
let pairOf;

class TransformStream {
  /** @type {Pair} */
  #pair;

  /** @param {unknown} [transformer] @param {any} [writableStrategy] @param {unknown} [readableStrategy] */
  constructor(transformer = undefined, writableStrategy = undefined, readableStrategy = undefined) {
    this.#pair = transformer === PERMIT ? writableStrategy : setUp(transformer, writableStrategy, readableStrategy);
  }

  static {
    pairOf = (stream) => stream.#pair;
  }

  get readable() {
    return this.#pair.readable;
  }

  get writable() {
    return this.#pair.writable;
  }
}

class TransformStreamDefaultController {
  #transform;

  /** @param {symbol} [permit] @param {Transform} [transform] */
  constructor(permit = undefined, transform = undefined) {
    requirePermit(permit);
    this.#transform = /** @type {Transform} */ (transform);
  }

  get desiredSize() {
    return this.#transform.source.desiredSize;
  }

  /** @param {unknown} [chunk] */
  enqueue(chunk = undefined) {
    this.#transform.enqueue(chunk);
  }

  /** @param {unknown} [reason] */
  error(reason = undefined) {
    this.#transform.error(reason);
  }

  terminate() {
    this.#transform.terminate();
  }
}

defineInterface(TransformStream, ['readable', 'writable']);
defineInterface(TransformStreamDefaultController, []);
defineTransfer(TransformStream, 'internal/web/streams/transfer');

module.exports = { Transform, TransformStream, TransformStreamDefaultController, createTransform, pairOf };
