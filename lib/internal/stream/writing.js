// The writable side's machine: its queue, when _write() and _final() are called, and 'drain' and 'finish'.
// Invariants: one _write() is under way at most. Each write's callback is called once, in order, never inside write().
// `pendingcb` counts the callbacks that are owed, and 'finish' waits until there are none.
'use strict';

const { Buffer } = /** @type {any} */ (require('buffer'));
const { invalidType } = require('internal/core/errors');
const { CHUNK_TYPES, SideState, checkEncoding, codes, ignore } = require('internal/stream/common');
const { fail, recordError } = require('internal/stream/lifecycle');
const { asBuffer } = require('internal/stream/reading');
const { nextTick } = binding('loop');

/** @typedef {import('./common').AnyStream} AnyStream */
/** @typedef {import('./common').Callback} Callback */
/** @typedef {{chunk: any, encoding: string | undefined, callback: Callback}} Request */

const COMPACT_AFTER = 256;

class WritableState extends SideState {
  /** @param {import('./common').Options | undefined} options @param {AnyStream} stream @param {boolean} [isDuplex] */
  constructor(options, stream, isDuplex) {
    super(options, isDuplex ? 'writable' : undefined);
    this.decodeStrings = options?.decodeStrings !== false;
    /** @type {any[]} Requests, from `bufferedIndex` on. */
    this.buffered = [];
    this.bufferedIndex = 0;
    this.bufferProcessing = false;
    this.corked = 0;
    this.writing = false;
    /** The size and callback of the write that is under way. */
    this.writelen = 0;
    /** @type {Callback | null} */
    this.writecb = null;
    this.pendingcb = 0;
    /** @type {{callback: Callback, count: number} | null} Writes that finished at once, and share one tick. */
    this.afterWriteTickInfo = null;
    this.needDrain = false;
    /** end() has begun, and has returned. */
    this.ending = false;
    this.ended = false;
    this.finalCalled = false;
    this.prefinished = false;
    this.finished = false;
    /** @type {Callback[]} Those given to end(). */
    this.endCallbacks = [];
    /** @type {Callback} */
    this.onwrite = (error) => onWritten(stream, this, error);
  }

  /** @returns {Request[]} */
  getBuffer() {
    return this.buffered.slice(this.bufferedIndex);
  }

  get bufferedRequestCount() {
    return this.buffered.length - this.bufferedIndex;
  }
}

/** @param {AnyStream} stream @param {any} chunk @param {any} encoding @param {any} callback @returns {boolean | Error} */
function write(stream, chunk, encoding, callback) {
  /** @type {WritableState} */
  const state = stream._writableState;
  if (typeof callback !== 'function') callback = ignore;
  if (chunk === null) throw new codes.ERR_STREAM_NULL_VALUES();
  let size = 1;
  if (state.objectMode) {
    encoding ||= state.defaultEncoding;
  } else {
    if (!encoding) encoding = state.defaultEncoding;
    else if (encoding !== 'buffer') checkEncoding(encoding);
    if (typeof chunk !== 'string') {
      if (!(chunk instanceof Buffer)) {
        if (!ArrayBuffer.isView(chunk)) throw invalidType('chunk', CHUNK_TYPES, chunk);
        chunk = asBuffer(chunk);
      }
      encoding = 'buffer';
    } else if (state.decodeStrings) {
      chunk = Buffer.from(chunk, encoding);
      encoding = 'buffer';
    }
    size = chunk.length;
  }
  if (state.ending || state.destroyed) {
    const error = state.ending ? new codes.ERR_STREAM_WRITE_AFTER_END() : new codes.ERR_STREAM_DESTROYED('write');
    nextTick(callback, error);
    fail(stream, error, true);
    return error;
  }

  state.pendingcb++;
  state.length += size;
  if (state.writing || state.corked > 0 || state.errored || !state.constructed) {
    state.buffered.push({ chunk, encoding, callback });
  } else {
    state.writelen = size;
    state.writecb = callback;
    state.writing = state.sync = true;
    stream._write(chunk, encoding, state.onwrite);
    state.sync = false;
  }
  const hasRoom = state.length < state.highWaterMark || state.length === 0;
  if (!hasRoom) state.needDrain = true;
  return hasRoom && !state.errored && !state.destroyed;
}

/** _write()'s callback. @param {AnyStream} stream @param {WritableState} state @param {unknown} error */
function onWritten(stream, state, error) {
  const callback = state.writecb;
  if (callback === null) {
    fail(stream, new codes.ERR_MULTIPLE_CALLBACK());
    return;
  }
  const isSync = state.sync;
  state.writing = false;
  state.writecb = null;
  state.length -= state.writelen;
  state.writelen = 0;
  if (error) {
    recordError(stream, error);
    if (isSync) nextTick(afterFailure, stream, state, error, callback);
    else afterFailure(stream, state, error, callback);
    return;
  }
  if (state.buffered.length > 0) writeQueued(stream, state);
  if (!isSync) {
    afterWrites(stream, state, callback, 1);
  } else if (state.afterWriteTickInfo?.callback === callback) {
    state.afterWriteTickInfo.count++;
  } else if (callback !== ignore || state.destroyed || (state.needDrain && state.length === 0)) {
    nextTick(afterBatch, stream, state, (state.afterWriteTickInfo = { callback, count: 1 }));
  } else {
    state.pendingcb--; // nothing is waiting to be told
    if (state.ending) finishIfDone(stream, state, true);
  }
}

/** @param {AnyStream} stream @param {WritableState} state @param {{callback: Callback, count: number}} batch */
function afterBatch(stream, state, batch) {
  state.afterWriteTickInfo = null;
  afterWrites(stream, state, batch.callback, batch.count);
}

/** @param {AnyStream} stream @param {WritableState} state @param {Callback} callback @param {number} count */
function afterWrites(stream, state, callback, count) {
  if (state.needDrain && state.length === 0 && !state.ending && !state.destroyed) {
    state.needDrain = false;
    stream.emit('drain');
  }
  for (; count > 0; count--) {
    state.pendingcb--;
    callback(null);
  }
  if (state.destroyed) failQueued(state);
  if (state.ending) finishIfDone(stream, state, true);
}

/** @param {AnyStream} stream @param {WritableState} state @param {unknown} error @param {Callback} callback */
function afterFailure(stream, state, error, callback) {
  state.pendingcb--;
  callback(error);
  failQueued(state);
  fail(stream, error);
}

/** @param {WritableState} state @returns {Request[]} */
function takeQueue(state) {
  const requests = state.getBuffer();
  state.buffered = [];
  state.bufferedIndex = 0;
  return requests;
}

/** Tells the writes that will never be made, after the one that is under way. @param {WritableState} state */
function failQueued(state) {
  if (state.writing) return;
  for (const { chunk, callback } of takeQueue(state)) {
    state.length -= state.objectMode ? 1 : chunk.length;
    if (callback !== ignore) callback(state.errored ?? new codes.ERR_STREAM_DESTROYED('write'));
  }
  for (const callback of state.endCallbacks.splice(0)) callback(state.errored ?? new codes.ERR_STREAM_DESTROYED('end'));
}

/** @param {WritableState} state @param {number} size @param {Callback} callback */
function beginWrite(state, size, callback) {
  state.writelen = size;
  state.writecb = callback;
  state.writing = state.sync = true;
}

/** @param {AnyStream} stream @param {WritableState} state */
function writeQueued(stream, state) {
  if (state.corked > 0 || state.bufferProcessing || state.destroyed || !state.constructed) return;
  state.bufferProcessing = true;
  if (state.bufferedRequestCount > 1 && stream._writev) {
    const requests = takeQueue(state);
    const callbacks = requests.map((request) => request.callback).filter((callback) => callback !== ignore);
    state.pendingcb -= requests.length - 1;
    beginWrite(state, state.length, callbacks.length === 0 ? ignore : (error) => callbacks.forEach((each) => each(error)));
    stream._writev(Object.assign(requests, { allBuffers: requests.every(({ encoding }) => encoding === 'buffer') }), state.onwrite);
    state.sync = false;
  }
  while (state.buffered.length > 0 && !state.writing && !state.errored && !state.destroyed) {
    const { chunk, encoding, callback } = state.buffered[state.bufferedIndex];
    state.buffered[state.bufferedIndex++] = null;
    if (state.bufferedIndex === state.buffered.length) state.buffered.length = state.bufferedIndex = 0;
    else if (state.bufferedIndex > COMPACT_AFTER && state.bufferedIndex * 2 > state.buffered.length) state.buffered = takeQueue(state);
    beginWrite(state, state.objectMode ? 1 : chunk.length, callback);
    stream._write(chunk, encoding, state.onwrite);
    state.sync = false;
  }
  state.bufferProcessing = false;
}

/** @param {WritableState} state */
function hasWrittenAll(state) {
  const isIdle = state.constructed && state.length === 0 && state.buffered.length === 0 && !state.writing;
  const isOver = state.finished || state.destroyed || state.errored || state.errorEmitted || state.closeEmitted;
  return state.ending && isIdle && !isOver;
}

/** @param {AnyStream} stream @param {WritableState} state */
function runFinal(stream, state) {
  let hasCalledBack = false;
  /** @type {Callback} */
  const onFinal = (error) => {
    if (hasCalledBack) return fail(stream, error ?? new codes.ERR_MULTIPLE_CALLBACK());
    hasCalledBack = true;
    state.pendingcb--;
    if (error) {
      for (const callback of state.endCallbacks.splice(0)) callback(error);
      fail(stream, error, state.sync);
    } else if (hasWrittenAll(state)) {
      state.prefinished = true;
      stream.emit('prefinish');
      state.pendingcb++;
      nextTick(emitFinish, stream, state);
    }
  };
  state.sync = true;
  state.pendingcb++;
  try {
    stream._final(onFinal);
  } catch (error) {
    onFinal(error);
  }
  state.sync = false;
}

/** @param {AnyStream} stream @param {WritableState} state @param {boolean} mustWait for a tick, to emit 'finish' */
function finishIfDone(stream, state, mustWait) {
  if (!hasWrittenAll(state)) return;
  if (!state.finalCalled) {
    state.finalCalled = true;
    if (typeof stream._final === 'function') {
      runFinal(stream, state);
    } else {
      state.prefinished = true;
      stream.emit('prefinish');
    }
  }
  if (state.pendingcb > 0) return;
  const finishUnlessStopped = () => (hasWrittenAll(state) ? emitFinish(stream, state) : state.pendingcb--);
  state.pendingcb++;
  if (mustWait) nextTick(finishUnlessStopped);
  else finishUnlessStopped();
}

/** @param {AnyStream} stream @param {WritableState} state */
function emitFinish(stream, state) {
  state.pendingcb--;
  state.finished = true;
  for (const callback of state.endCallbacks.splice(0)) callback(null);
  stream.emit('finish');
  const reading = stream._readableState;
  const isReadingOver = !reading || (reading.autoDestroy && (reading.endEmitted || reading.readable === false));
  if (state.autoDestroy && isReadingOver) stream.destroy();
}

/** After _construct(). @param {AnyStream} stream */
function startWriting(stream) {
  const state = stream._writableState;
  if (!state.writing) writeQueued(stream, state);
  finishIfDone(stream, state, false);
}

module.exports = { WritableState, failQueued, finishIfDone, startWriting, write, writeQueued };
