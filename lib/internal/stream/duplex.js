// The streams with two sides: Duplex, Transform, PassThrough and duplexPair().
'use strict';

const { adoptMethods, codes, defineMembers, highWaterMarkOf, inherit } = require('internal/stream/common');
const { begin } = require('internal/stream/lifecycle');
const { Readable } = require('internal/stream/readable');
const { ReadableState, startReading } = require('internal/stream/reading');
const { writableMembers } = require('internal/stream/writable');
const { WritableState, startWriting } = require('internal/stream/writing');
const { nextTick } = binding('loop');

/** @typedef {import('./common').AnyStream} AnyStream */
/** @typedef {import('./common').Callback} Callback */
/** @typedef {import('./common').Options} Options */

/** The callback of a write that waits for the reader. */
const HELD = Symbol('held write');

/** @param {AnyStream} stream */
function startBothSides(stream) {
  startReading(stream);
  startWriting(stream);
}

/** @this {AnyStream} @param {Options} [options] @returns {any} */
function Duplex(options) {
  if (!(this instanceof Duplex)) return Reflect.construct(Duplex, [options]);
  const stream = /** @type {AnyStream} */ (this);
  stream._events ??= {
    __proto__: null,
    close: undefined,
    error: undefined,
    prefinish: undefined,
    finish: undefined,
    drain: undefined,
    data: undefined,
    end: undefined,
    readable: undefined,
  };
  stream._readableState = new ReadableState(options, stream, true);
  stream._writableState = new WritableState(options, stream, true);
  stream.allowHalfOpen = options?.allowHalfOpen !== false;
  if (options?.readable === false) Object.assign(stream._readableState, { readable: false, ended: true, endEmitted: true });
  if (options?.writable === false) Object.assign(stream._writableState, { writable: false, ending: true, ended: true, finished: true });
  adoptMethods(stream, options, ['read', 'write', 'writev', 'destroy', 'final', 'construct']);
  begin(stream, options, startBothSides);
}
inherit(Duplex, Readable);
defineMembers(Duplex.prototype, writableMembers);

defineMembers(Duplex, {
  /** @param {unknown} body */
  from: (body) => require('internal/stream/compose').duplexFrom(body, 'body'),
  /** @param {unknown} pair @param {Options} [options] */
  fromWeb: (pair, options) => require('internal/stream/web').duplexFromWeb(pair, options),
  /** @param {AnyStream} stream @param {Options} [options] */
  toWeb: (stream, options) => require('internal/stream/web').duplexToWeb(stream, options),
});

/** @this {AnyStream} */
function releaseHeldWrite() {
  const callback = this[HELD];
  this[HELD] = null;
  if (callback) callback();
}

/** Ends the readable side, after _flush(). @this {AnyStream} @param {Callback} [callback] */
function flush(callback) {
  /** @type {Callback} */
  const onFlushed = (error, last) => {
    if (error) return callback ? callback(error) : this.destroy(error);
    if (last !== undefined && last !== null) this.push(last);
    this.push(null);
    return callback?.();
  };
  if (typeof this._flush === 'function' && !this.destroyed) this._flush(onFlushed);
  else onFlushed();
}

/** A subclass that has its own _final() is flushed after that. @this {AnyStream} */
function onPrefinish() {
  if (this._final !== flush) flush.call(this);
}

/** @this {AnyStream} @param {Options} [options] @returns {any} */
function Transform(options) {
  if (!(this instanceof Transform)) return Reflect.construct(Transform, [options]);
  const stream = /** @type {AnyStream} */ (this);
  // One that is to buffer nothing for its reader should not do so on its other side instead.
  if (options && highWaterMarkOf(options, 'readableHighWaterMark', false) === 0) {
    options = { ...options, highWaterMark: null, readableHighWaterMark: 0, writableHighWaterMark: options.writableHighWaterMark || 0 };
  }
  Duplex.call(stream, options);
  stream._readableState.sync = false; // its pushes come from writes, not from inside _read()
  stream[HELD] = null;
  adoptMethods(stream, options, ['transform', 'flush']);
  stream.on('prefinish', onPrefinish);
}
inherit(Transform, Duplex);

defineMembers(Transform.prototype, {
  _final: flush,
  _read: releaseHeldWrite,

  _transform() {
    throw new codes.ERR_METHOD_NOT_IMPLEMENTED('_transform()');
  },

  /** @param {unknown} chunk @param {string} encoding @param {Callback} callback */
  _write(chunk, encoding, callback) {
    const reading = this._readableState;
    const lengthBefore = reading.length;
    this._transform(chunk, encoding, (/** @type {unknown} */ error, /** @type {unknown} */ output) => {
      if (error) return callback(error);
      if (output !== undefined && output !== null) this.push(output);
      if (reading.ended) return nextTick(callback); // so that 'end' is seen before more is written
      const hasRoom = reading.length < reading.highWaterMark || reading.length === lengthBefore;
      if (hasRoom || this._writableState.ended) return callback();
      this[HELD] = callback;
    });
  },
});

/** @this {AnyStream} @param {Options} [options] @returns {any} */
function PassThrough(options) {
  if (!(this instanceof PassThrough)) return Reflect.construct(PassThrough, [options]);
  Transform.call(this, options);
}
inherit(PassThrough, Transform);

defineMembers(PassThrough.prototype, {
  /** @param {unknown} chunk @param {string} encoding @param {Callback} callback */
  _transform(chunk, encoding, callback) {
    callback(null, chunk);
  },
});

/** @param {Options} [options] @returns {AnyStream[]} two streams, each of which reads what the other is written */
function duplexPair(options) {
  const sides = [0, 1].map(() => Reflect.construct(Duplex, [options]));
  sides.forEach((side, index) => {
    const other = sides[1 - index];
    side._read = releaseHeldWrite;
    side._write = (/** @type {any} */ chunk, /** @type {string} */ encoding, /** @type {Callback} */ callback) => {
      if (!side.writableObjectMode && chunk.length === 0) return nextTick(callback);
      other[HELD] = callback;
      other.push(chunk, encoding === 'buffer' ? undefined : encoding);
    };
    side._final = (/** @type {Callback} */ callback) => {
      other.on('end', callback);
      other.push(null);
    };
  });
  return sides;
}

module.exports = { Duplex, PassThrough, Transform, duplexPair };
