// Readable: its public members, and how listeners switch it between flowing and paused. reading.js has the machine.
'use strict';

const { Stream, adoptMethods, codes, defineMembers, inherit } = require('internal/stream/common');
const { begin, destroy, lifecycleMembers } = require('internal/stream/lifecycle');
const { pipe, unpipe } = require('internal/stream/pipe');
const { ReadableState, flow, push, read, scheduleReadable, startReading, take, unshift } = require('internal/stream/reading');
const { nextTick } = binding('loop');

/** @typedef {import('./common').AnyStream} AnyStream */
/** @typedef {import('./common').Options} Options */

const emitter = /** @type {any} */ (Stream.prototype);

/** @this {AnyStream} @param {Options} [options] @returns {any} */
function Readable(options) {
  if (!(this instanceof Readable)) return Reflect.construct(Readable, [options]);
  const stream = /** @type {AnyStream} */ (this);
  stream._events ??= { __proto__: null, close: undefined, error: undefined, data: undefined, end: undefined, readable: undefined };
  stream._readableState = new ReadableState(options, stream, false);
  adoptMethods(stream, options, ['read', 'destroy', 'construct']);
  begin(stream, options, startReading);
}
inherit(Readable, Stream);

/** @param {AnyStream} stream @param {ReadableState} state */
function startFlowing(stream, state) {
  if (!state.reading) stream.read(0);
  state.resumeScheduled = false;
  stream.emit('resume');
  flow(stream, state);
  if (state.flowing && !state.reading) stream.read(0);
}

/** @param {AnyStream} stream @param {ReadableState} state */
function onReadableListener(stream, state) {
  if (state.endEmitted || state.readableListening) return;
  state.readableListening = state.needReadable = true;
  state.flowing = state.emittedReadable = false;
  if (state.length > 0) scheduleReadable(stream, state);
  else if (!state.reading) nextTick(() => stream.read(0));
}

/** A tick after a 'readable' listener has gone, since once() is often called again straight away. @param {AnyStream} stream */
function reviewListeners(stream) {
  const state = stream._readableState;
  state.readableListening = stream.listenerCount('readable') > 0;
  if (state.resumeScheduled && state.paused === false) state.flowing = true;
  else if (stream.listenerCount('data') > 0) stream.resume();
  else if (!state.readableListening) state.flowing = null;
}

defineMembers(Readable.prototype, lifecycleMembers);
defineMembers(Readable.prototype, {
  destroy,
  push,
  unshift,
  read,
  pipe,
  unpipe,

  _read() {
    throw new codes.ERR_METHOD_NOT_IMPLEMENTED('_read()');
  },

  isPaused() {
    return this._readableState.paused === true || this._readableState.flowing === false;
  },

  /** @param {string} [encoding] */
  setEncoding(encoding) {
    const state = this._readableState;
    const decoder = new (require('string_decoder').StringDecoder)(encoding);
    if (state.decoder?.encoding === decoder.encoding) return this; // the old one may hold part of a character
    state.decoder = decoder;
    state.encoding = decoder.encoding;
    const text = state.buffer.slice(state.bufferIndex).map((/** @type {any} */ chunk) => decoder.write(chunk)).join('');
    state.buffer = text === '' ? [] : [text];
    state.bufferIndex = 0;
    state.length = state.objectMode ? state.buffer.length : text.length;
    return this;
  },

  /** @param {string | symbol} type @param {Function} listener */
  on(type, listener) {
    emitter.on.call(this, type, listener);
    if (type === 'data') {
      const state = this._readableState;
      state.readableListening = this.listenerCount('readable') > 0;
      if (state.flowing !== false) this.resume();
    } else if (type === 'readable') onReadableListener(this, this._readableState);
    return this;
  },

  /** @param {string | symbol} type @param {Function} listener */
  removeListener(type, listener) {
    emitter.removeListener.call(this, type, listener);
    if (type === 'readable') nextTick(reviewListeners, this);
    return this;
  },

  /** @param {(string | symbol)[]} types */
  removeAllListeners(...types) {
    emitter.removeAllListeners.apply(this, types);
    if (types[0] === 'readable' || types[0] === undefined) nextTick(reviewListeners, this);
    return this;
  },

  resume() {
    const state = this._readableState;
    if (!state.flowing) {
      state.flowing = !state.readableListening; // a 'readable' listener decides for itself when to read
      if (!state.resumeScheduled) nextTick(startFlowing, this, state);
      state.resumeScheduled = true;
    }
    state.paused = false;
    return this;
  },

  pause() {
    const state = this._readableState;
    if (state.flowing !== false) {
      state.flowing = false;
      this.emit('pause');
    }
    state.paused = true;
    return this;
  },

  /** @param {AnyStream} source of the oldest kind */
  wrap(source) {
    return require('internal/stream/from').wrap(this, source);
  },

  [Symbol.asyncIterator]() {
    return require('internal/stream/iteration').iterate(this);
  },

  /** @param {Options} [options] */
  iterator(options) {
    if (options !== undefined) require('internal/core/errors').validateObject(options, 'options');
    return require('internal/stream/iteration').iterate(this, options);
  },

  /** @param {unknown} next @param {Options} [options] */
  compose(next, options) {
    return require('internal/stream/operators').composeWith(this, next, options);
  },

  get readable() {
    const state = this._readableState;
    return Boolean(state) && state.readable !== false && !state.destroyed && !state.errorEmitted && !state.endEmitted;
  },
  set readable(value) {
    if (this._readableState) this._readableState.readable = Boolean(value);
  },
  get readableDidRead() {
    return this._readableState.dataEmitted;
  },
  get readableAborted() {
    const state = this._readableState;
    return state.readable !== false && Boolean(state.destroyed || state.errored) && !state.endEmitted;
  },
  get readableHighWaterMark() {
    return this._readableState.highWaterMark;
  },
  get readableBuffer() {
    return this._readableState?.buffer.slice(this._readableState.bufferIndex);
  },
  get readableFlowing() {
    return this._readableState.flowing;
  },
  set readableFlowing(value) {
    if (this._readableState) this._readableState.flowing = value;
  },
  get readableLength() {
    return this._readableState.length;
  },
  get readableObjectMode() {
    return this._readableState?.objectMode ?? false;
  },
  get readableEncoding() {
    return this._readableState?.encoding ?? null;
  },
  get readableEnded() {
    return this._readableState?.endEmitted ?? false;
  },
});
const { on, removeListener } = /** @type {any} */ (Readable.prototype);
defineMembers(Readable.prototype, { addListener: on, off: removeListener });

// The operators are loaded by the first call of one.
const OPERATOR_LENGTHS = { drop: 1, filter: 2, flatMap: 2, map: 2, take: 1, every: 1, forEach: 2, reduce: 3, toArray: 1, some: 1, find: 2 };
for (const [name, length] of Object.entries(OPERATOR_LENGTHS)) {
  const { [name]: method } = {
    /** @param {unknown[]} args */
    [name](...args) {
      return require('internal/stream/operators')[name](this, ...args);
    },
  };
  Object.defineProperty(method, 'length', { value: length });
  Object.defineProperty(Readable.prototype, name, { value: method, writable: true, configurable: true });
}

defineMembers(Readable, {
  ReadableState,
  _fromList: take,
  /** @param {unknown} iterable @param {Options} [options] */
  from: (iterable, options) => require('internal/stream/from').from(Readable, iterable, options),
  /** @param {unknown} stream @param {Options} [options] */
  fromWeb: (stream, options) => require('internal/stream/web').readableFromWeb(stream, options),
  /** @param {AnyStream} stream @param {Options} [options] */
  toWeb: (stream, options) => require('internal/stream/web').readableToWeb(stream, options),
  /** @param {AnyStream} source @param {Options} [options] */
  wrap(source, options) {
    /** @param {unknown} error @param {import('./common').Callback} callback */
    const destroySource = (error, callback) => {
      require('internal/stream/lifecycle').destroyAny(source, error);
      callback(error);
    };
    const objectMode = source.readableObjectMode ?? source.objectMode ?? true;
    return Reflect.construct(Readable, [{ objectMode, ...options, destroy: destroySource }]).wrap(source);
  },
});

module.exports = { Readable };
