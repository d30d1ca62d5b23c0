// How a stream begins and ends: _construct(), errors, and _destroy(). Both sides of a Duplex change together here.
// Invariants: _destroy() runs once, and after _construct() has called back. 'error' is emitted at most once, and
// before 'close'.
'use strict';

const { AbortError } = require('internal/core/errors');
const { Stream, codes, once } = require('internal/stream/common');
const { nextTick } = binding('loop');

/** @typedef {import('./common').AnyStream} AnyStream */
/** @typedef {import('./common').Callback} Callback */

/** @type {WeakMap<object, (constructionError: unknown) => void>} Streams that were destroyed during _construct(). */
const postponed = new WeakMap();

/** @param {AnyStream} stream @param {string} field @param {unknown} value */
function setOnBothSides(stream, field, value) {
  if (stream._writableState) stream._writableState[field] = value;
  if (stream._readableState) stream._readableState[field] = value;
}

/** @param {AnyStream} stream @param {string} field @returns {boolean} */
function onEitherSide(stream, field) {
  return Boolean(stream._writableState?.[field] || stream._readableState?.[field]);
}

/** Keeps the first. @param {AnyStream} stream @param {unknown} error */
function recordError(stream, error) {
  if (!error) return;
  if (stream._writableState) stream._writableState.errored ||= error;
  if (stream._readableState) stream._readableState.errored ||= error;
}

/** @param {any} first @param {any} second @returns {any} either, or an AggregateError if they are two */
function combineErrors(first, second) {
  if (!first || !second || first === second) return first || second;
  return Object.assign(new AggregateError([first, second], first.message), { code: first.code });
}

/** @param {AnyStream} stream @param {unknown} error */
function emitError(stream, error) {
  if (onEitherSide(stream, 'errorEmitted')) return;
  setOnBothSides(stream, 'errorEmitted', true);
  stream.emit('error', error);
}

/** @param {AnyStream} stream @param {unknown} error */
function emitLastEvents(stream, error) {
  if (error) emitError(stream, error);
  setOnBothSides(stream, 'closeEmitted', true);
  if (onEitherSide(stream, 'emitClose')) stream.emit('close');
}

/** @param {AnyStream} stream @param {unknown} error @param {Callback} [callback] */
function runDestructor(stream, error, callback) {
  const onDestroyed = once((/** @type {unknown} */ outcome) => {
    recordError(stream, outcome);
    setOnBothSides(stream, 'closed', true);
    if (typeof callback === 'function') callback(outcome);
    nextTick(emitLastEvents, stream, outcome);
  });
  try {
    stream._destroy(error || null, onDestroyed);
  } catch (thrown) {
    onDestroyed(thrown);
  }
}

/** @this {AnyStream} @param {unknown} [error] @param {Callback} [callback] */
function destroy(error, callback) {
  if (onEitherSide(this, 'destroyed')) {
    if (typeof callback === 'function') callback();
    return this;
  }
  recordError(this, error);
  setOnBothSides(this, 'destroyed', true);
  if ((this._writableState ?? this._readableState).constructed) runDestructor(this, error, callback);
  else postponed.set(this, (failure) => runDestructor(this, combineErrors(error, failure), callback));
  return this;
}

/** @this {AnyStream} */
function undestroy() {
  const fresh = { constructed: true, closed: false, closeEmitted: false, destroyed: false, errored: null, errorEmitted: false };
  const { _readableState: reading, _writableState: writing } = this;
  if (reading) {
    const isOff = reading.readable === false;
    Object.assign(reading, fresh, { reading: false, ended: isOff, endEmitted: isOff });
  }
  if (writing) {
    const isOff = writing.writable === false;
    Object.assign(writing, fresh, { finalCalled: false, prefinished: false, ended: isOff, ending: isOff, finished: isOff });
  }
}

/** Reports an error, which destroys the stream if it has `autoDestroy`. @param {AnyStream} stream @param {unknown} error @param {boolean} [isSync] */
function fail(stream, error, isSync = false) {
  if (onEitherSide(stream, 'destroyed')) return;
  if (onEitherSide(stream, 'autoDestroy')) {
    stream.destroy(error);
  } else if (error) {
    recordError(stream, error);
    if (isSync) nextTick(emitError, stream, error);
    else emitError(stream, error);
  }
}

/** Holds reads and writes back until _construct(), if there is one, has called back. @param {AnyStream} stream @param {(stream: AnyStream) => void} start */
function construct(stream, start) {
  if (typeof stream._construct !== 'function') return;
  setOnBothSides(stream, 'constructed', false);
  let hasCalledBack = false;
  /** @param {unknown} error */
  const onConstructed = (error) => {
    if (hasCalledBack) return fail(stream, error ?? new codes.ERR_MULTIPLE_CALLBACK());
    hasCalledBack = true;
    setOnBothSides(stream, 'constructed', true);
    if (onEitherSide(stream, 'destroyed')) return postponed.get(stream)?.(error);
    return error ? fail(stream, error, true) : start(stream);
  };
  nextTick(() => {
    try {
      stream._construct((/** @type {unknown} */ error) => nextTick(onConstructed, error));
    } catch (error) {
      nextTick(onConstructed, error);
    }
  });
}

/** Destroys a stream of any age. One that is unfinished gets an AbortError by default. @param {AnyStream} stream @param {unknown} [error] */
function destroyAny(stream, error) {
  const { isDestroyed, isReadable, isRequest, isWritable } = require('internal/stream/status');
  if (!stream || isDestroyed(stream)) return;
  if (!error && (isReadable(stream) || isWritable(stream))) error = new AbortError();
  if (isRequest(stream)) stream.abort();
  else if (typeof stream.destroy === 'function') stream.destroy(error);
  else if (typeof stream.close === 'function') stream.close();
  else {
    nextTick(() => {
      if (error) stream.emit('error', error);
      stream.emit('close');
    });
  }
}

/** The end of each constructor. @param {AnyStream} stream @param {import('./common').Options | undefined} options @param {(stream: AnyStream) => void} start */
function begin(stream, options, start) {
  Reflect.apply(Stream, stream, [options]);
  construct(stream, start);
  if (options?.signal) require('internal/stream/finished').addAbortSignal(options.signal, stream);
}

/** What Readable and Writable have alike. @type {object & ThisType<AnyStream>} */
const lifecycleMembers = {
  _undestroy: undestroy,

  /** @param {unknown} error @param {Callback} callback */
  _destroy(error, callback) {
    callback(error);
  },

  /** @param {unknown} error */
  [Symbol.for('nodejs.rejection')](error) {
    this.destroy(error);
  },

  async [Symbol.asyncDispose]() {
    const isOver = this._readableState ? this.readableEnded : this.writableFinished;
    const error = this.destroyed || isOver ? null : new AbortError();
    if (!this.destroyed) this.destroy(error);
    await new Promise((resolve, reject) => {
      /** @type {Callback} */
      const settle = (outcome) => (outcome && outcome !== error ? reject(outcome) : resolve(null));
      require('internal/stream/finished').finished(this, settle);
    });
  },

  get closed() {
    return onEitherSide(this, 'closed');
  },

  get errored() {
    return (this._readableState ?? this._writableState)?.errored ?? null;
  },

  get destroyed() {
    const { _readableState: reading, _writableState: writing } = this;
    return Boolean(reading ?? writing) && (reading?.destroyed ?? true) && (writing?.destroyed ?? true);
  },

  set destroyed(value) {
    setOnBothSides(this, 'destroyed', value);
  },
};

module.exports = { begin, combineErrors, destroy, destroyAny, fail, lifecycleMembers, recordError };
