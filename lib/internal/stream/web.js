// fromWeb() and toWeb(): Node's streams over the web's, and the reverse. Back-pressure, errors and ends cross both ways.
'use strict';

const { Buffer } = /** @type {any} */ (require('buffer'));
const { AbortError, invalidType, validateBoolean, validateObject, validateOneOf } = require('internal/core/errors');
const { checkEncoding, codes, ignore } = require('internal/stream/common');
const { Duplex } = require('internal/stream/duplex');
const { finished } = require('internal/stream/finished');
const { destroyAny } = require('internal/stream/lifecycle');
const { Readable } = require('internal/stream/readable');
const status = require('internal/stream/status');
const { Writable } = require('internal/stream/writable');
const web = /** @type {any} */ (require('stream/web'));
const { nextTick } = binding('loop');

/** @typedef {import('./common').AnyStream} AnyStream */
/** @typedef {import('./common').Callback} Callback */
/** @typedef {import('./common').Options} Options */

/** Outside the promise's job, so that what a listener throws is uncaught. @param {Promise<unknown>} promise @param {Callback} callback */
function callBack(promise, callback) {
  promise.then(() => nextTick(callback), (error) => nextTick(callback, error ?? new AbortError()));
}

/** @param {Function} Class @param {ReadableStream | undefined} readable @param {WritableStream | undefined} writable @param {Options} options */
function fromWeb(Class, readable, writable, options) {
  validateObject(options, 'options');
  const { highWaterMark, encoding, objectMode = false, decodeStrings = true, allowHalfOpen = false, signal } = options;
  validateBoolean(objectMode, 'options.objectMode');
  validateBoolean(decodeStrings, 'options.decodeStrings');
  if (encoding !== undefined) {
    try {
      checkEncoding(encoding);
    } catch {
      throw new codes.ERR_INVALID_ARG_VALUE('options.encoding', encoding);
    }
  }
  const reader = readable?.getReader();
  const writer = writable?.getWriter();
  const open = new Set([reader, writer]);
  const stream = Reflect.construct(Class, [{
    highWaterMark,
    encoding,
    objectMode,
    decodeStrings,
    allowHalfOpen,
    signal,
    read() {
      reader?.read().then(({ done, value }) => stream.push(done ? null : value)).catch((error) => destroyAny(stream, error));
    },
    write(/** @type {unknown} */ chunk, /** @type {string} */ _encoding, /** @type {Callback} */ callback) {
      if (writer) callBack(writer.ready.then(() => writer.write(chunk)), callback);
    },
    final(/** @type {Callback} */ callback) {
      if (writer && open.delete(writer)) callBack(writer.close(), callback);
      else callback();
    },
    destroy(/** @type {unknown} */ error, /** @type {Callback} */ callback) {
      const closings = [];
      if (reader && open.has(reader)) closings.push(reader.cancel(error));
      if (writer && open.has(writer)) closings.push(error ? writer.abort(error) : writer.close());
      callBack(Promise.all(closings), (failure) => callback(error || failure));
    },
  }]);
  for (const side of [reader, writer]) {
    const onClosed = () => {
      const isEarly = open.delete(side) && side === writer && !stream.writableEnded;
      if (isEarly) destroyAny(stream, new codes.ERR_STREAM_PREMATURE_CLOSE());
    };
    side?.closed.then(onClosed, (error) => {
      open.delete(side);
      destroyAny(stream, error);
    });
  }
  return stream;
}

/** @param {any} value @param {'ReadableStream' | 'WritableStream'} type @param {string} name */
function checked(value, type, name) {
  if (!(value instanceof web[type])) throw invalidType(name, type, value);
  return value;
}

/** @param {unknown} stream @param {Options} [options] @returns {AnyStream} */
function readableFromWeb(stream, options = {}) {
  return fromWeb(Readable, checked(stream, 'ReadableStream', 'readableStream'), undefined, options);
}

/** @param {unknown} stream @param {Options} [options] @returns {AnyStream} */
function writableFromWeb(stream, options = {}) {
  return fromWeb(Writable, undefined, checked(stream, 'WritableStream', 'writableStream'), options);
}

/** @param {any} pair @param {Options} [options] @returns {AnyStream} */
function duplexFromWeb(pair, options = {}) {
  validateObject(pair, 'pair');
  const readable = checked(pair.readable, 'ReadableStream', 'pair.readable');
  return fromWeb(Duplex, readable, checked(pair.writable, 'WritableStream', 'pair.writable'), options);
}

/** @param {any} error @returns {unknown} what the web's side is told */
function forWeb(error) {
  return error?.code === 'ERR_STREAM_PREMATURE_CLOSE' ? new AbortError(undefined, { cause: error }) : error;
}

/** @param {number} highWaterMark @param {boolean} objectMode @returns {QueuingStrategy} */
function strategyFor(highWaterMark, objectMode) {
  return objectMode ? { highWaterMark } : { highWaterMark, size: (chunk) => chunk?.byteLength ?? chunk?.length ?? 1 };
}

/** @param {AnyStream} stream @param {Options} [options] @returns {ReadableStream} */
function readableToWeb(stream, options = {}) {
  if (typeof stream?._readableState !== 'object') throw invalidType('streamReadable', 'stream.Readable', stream);
  validateObject(options, 'options');
  const { type } = options;
  if (type !== undefined) validateOneOf(type, 'options.type', ['bytes', undefined]);
  const { readableHighWaterMark: highWaterMark, readableObjectMode: objectMode } = stream;
  let isCancelled = false;

  /** @param {any} controller */
  function start(controller) {
    const close = () => {
      controller.close();
      controller.byobRequest?.respond(0);
    };
    if (!status.isReadable(stream)) return stream.errored ? controller.error(stream.errored) : close();
    stream.pause();
    finished(stream, { writable: false }, (/** @type {unknown} */ error) => {
      if (isCancelled) return;
      if (error) controller.error(forWeb(error));
      else close();
    });
    stream.on('data', (/** @type {any} */ chunk) => {
      if (isCancelled) return;
      // A copy, since the web's side may detach it.
      controller.enqueue(chunk instanceof Buffer && !objectMode ? new Uint8Array(chunk) : chunk);
      if (controller.desiredSize <= 0) stream.pause();
    });
  }
  /** @param {unknown} reason */
  function cancel(reason) {
    isCancelled = true;
    destroyAny(stream, reason);
  }
  const strategy = options.strategy ?? (type ? { highWaterMark } : strategyFor(highWaterMark, objectMode));
  return new web.ReadableStream({ type, start, cancel, pull: () => void stream.resume() }, strategy);
}

/** @param {AnyStream} stream @returns {WritableStream} */
function writableToWeb(stream) {
  if (typeof stream?.write !== 'function' || typeof stream.on !== 'function') throw invalidType('streamWritable', 'stream.Writable', stream);
  if (!status.isWritable(stream)) {
    const closed = new web.WritableStream();
    closed.close().catch(ignore);
    return closed;
  }
  /** @type {PromiseWithResolvers<void> | undefined} The write or close that is under way. */
  let pending;
  let isClosing = false;
  const wait = () => (pending = Promise.withResolvers()).promise;
  const sink = {
    /** @param {WritableStreamDefaultController} controller */
    start(controller) {
      stream.on('drain', () => isClosing || pending?.resolve());
      finished(stream, { readable: false }, (/** @type {unknown} */ error) => {
        if (isClosing && !error) return pending?.resolve();
        const reason = forWeb(error) ?? new AbortError();
        pending?.reject(reason);
        controller.error(reason);
      });
    },
    /** @param {unknown} chunk */
    write(chunk) {
      if (chunk instanceof ArrayBuffer && !stream.writableObjectMode) chunk = new Uint8Array(chunk);
      try {
        return stream.write(chunk) ? undefined : wait();
      } catch (error) {
        destroyAny(stream, error);
        throw error;
      }
    },
    close() {
      isClosing = true;
      const closing = wait();
      stream.end();
      return closing;
    },
    abort: (/** @type {unknown} */ reason) => destroyAny(stream, reason),
  };
  return new web.WritableStream(sink, strategyFor(stream.writableHighWaterMark, stream.writableObjectMode));
}

/** @param {AnyStream} stream @param {Options} [options] @returns {ReadableWritablePair} */
function duplexToWeb(stream, options = {}) {
  if (typeof stream?._writableState !== 'object' || typeof stream._readableState !== 'object') throw invalidType('duplex', 'stream.Duplex', stream);
  validateObject(options, 'options');
  const writable = writableToWeb(stream);
  return { writable, readable: readableToWeb(stream, { type: options.readableType ?? options.type }) };
}

module.exports = { duplexFromWeb, duplexToWeb, readableFromWeb, readableToWeb, writableFromWeb, writableToWeb };
