// The readable side's machine: its buffer, when _read() is called, and when 'readable', 'data' and 'end' are emitted.
// Invariants: one _read() is under way at most, until its push(); `length` is the size of `buffer` from `bufferIndex` on;
// 'end' comes only after a read has found the buffer empty and the source ended.
'use strict';

const { Buffer } = /** @type {any} */ (require('buffer'));
const { invalidType, outOfRange } = require('internal/core/errors');
const { CHUNK_TYPES, SideState, codes } = require('internal/stream/common');
const { fail } = require('internal/stream/lifecycle');
const { nextTick } = binding('loop');

/** @typedef {import('./common').AnyStream} AnyStream */

const LARGEST_READ = 2 ** 30;
/** How many chunks are taken from the buffer's front before it is worth moving the rest down. */
const COMPACT_AFTER = 1024;

class ReadableState extends SideState {
  /** @param {import('./common').Options} [options] @param {AnyStream} [_stream] @param {boolean} [isDuplex] */
  constructor(options, _stream, isDuplex) {
    super(options, isDuplex ? 'readable' : undefined);
    /** @type {any[]} */
    this.buffer = [];
    this.bufferIndex = 0;
    /** @type {AnyStream[]} */
    this.pipes = [];
    /** @type {AnyStream | Set<AnyStream> | null} The full destinations: a set once there have been several pipes. */
    this.awaitDrainWriters = null;
    this.multiAwaitDrain = false;
    /** @type {boolean | null} Null until something consumes it. */
    this.flowing = null;
    /** @type {boolean | null} Whether pause() or resume() was called last. */
    this.paused = null;
    /** push(null) has been called. */
    this.ended = false;
    this.endEmitted = false;
    this.reading = false;
    this.readingMore = false;
    /** A reader has found too little, and is to be told of more. */
    this.needReadable = false;
    this.emittedReadable = false;
    /** A tick that will emit it is pending. */
    this.isReadableDue = false;
    this.readableListening = false;
    this.resumeScheduled = false;
    this.dataEmitted = false;
    /** @type {any} */
    this.decoder = options?.encoding ? new (require('string_decoder').StringDecoder)(options.encoding) : null;
    /** @type {string | null} */
    this.encoding = options?.encoding || null;
  }

  get pipesCount() {
    return this.pipes.length;
  }
}

/** @param {ArrayBufferView} view @returns {any} a Buffer of the same memory */
function asBuffer(view) {
  return view instanceof Buffer ? view : Buffer.from(view.buffer, view.byteOffset, view.byteLength);
}

/** @param {ReadableState} state @returns {any} */
function takeFirst(state) {
  const { buffer } = state;
  const chunk = buffer[state.bufferIndex];
  buffer[state.bufferIndex++] = null;
  if (state.bufferIndex === buffer.length) {
    buffer.length = state.bufferIndex = 0;
  } else if (state.bufferIndex > COMPACT_AFTER && state.bufferIndex * 2 > buffer.length) {
    buffer.splice(0, state.bufferIndex);
    state.bufferIndex = 0;
  }
  return chunk;
}

/** Leaves `length` to the caller. @param {number} size 0 for all @param {ReadableState} state @returns {any} */
function take(size, state) {
  if (state.length === 0) return null;
  if (state.objectMode || state.buffer[state.bufferIndex].length === size) return takeFirst(state);
  const parts = [];
  for (let missing = size || state.length; missing > 0 && state.buffer.length > 0; missing -= parts.at(-1).length) {
    const first = state.buffer[state.bufferIndex];
    if (first.length > missing) state.buffer[state.bufferIndex] = first.slice(missing);
    parts.push(first.length > missing ? first.slice(0, missing) : takeFirst(state));
  }
  if (parts.length === 1) return parts[0];
  return state.decoder ? parts.join('') : Buffer.concat(parts);
}

/** @param {number | undefined} size that was asked for @param {ReadableState} state @returns {number} what can be given now */
function availableFor(size, state) {
  if (state.length === 0 || (size !== undefined && size <= 0)) return 0;
  if (state.objectMode) return 1;
  if (size === undefined) return state.flowing || !state.decoder ? state.buffer[state.bufferIndex].length : state.length;
  if (size <= state.length) return size;
  return state.ended ? state.length : 0;
}

/** @param {AnyStream} stream @param {ReadableState} state @param {unknown} chunk */
function emitData(stream, state, chunk) {
  state.dataEmitted = true;
  stream.emit('data', chunk);
}

/** @param {ReadableState} state */
function forgetFullDestinations(state) {
  if (state.multiAwaitDrain) state.awaitDrainWriters.clear();
  else state.awaitDrainWriters = null;
}

/** @param {AnyStream} stream @param {ReadableState} state */
function askSource(stream, state) {
  state.reading = state.sync = true;
  if (state.length === 0) state.needReadable = true;
  try {
    stream._read(state.highWaterMark);
  } catch (error) {
    fail(stream, error);
  }
  state.sync = false;
}

/** @this {AnyStream} @param {any} [size] @returns {any} */
function read(size) {
  /** @type {ReadableState} */
  const state = this._readableState;
  if (size !== undefined) {
    if (!Number.isInteger(size)) size = Number.parseInt(size, 10);
    if (Number.isNaN(size)) size = undefined;
    if (size > state.highWaterMark) {
      if (size > LARGEST_READ) throw outOfRange('size', '<= 1GiB', size);
      state.highWaterMark = 2 ** (32 - Math.clz32(size - 1)); // a power of two, so that it is seldom raised
    }
  }
  if (size !== 0) {
    state.emittedReadable = false;
  } else if (state.needReadable && (state.ended || (state.length > 0 && state.length >= state.highWaterMark))) {
    // There is no room to read ahead, so all that is left to do is to tell the reader.
    if (state.length === 0) scheduleEnd(this, state);
    else scheduleReadable(this, state);
    return null;
  }
  if (state.ended && state.length === 0) {
    scheduleEnd(this, state);
    return null;
  }

  let count = availableFor(size, state);
  if (state.ended && count === 0) return null;
  const canAsk = !state.reading && !state.ended && !state.destroyed && !state.errored && state.constructed;
  if (canAsk && (state.needReadable || state.length === 0 || state.length - count < state.highWaterMark)) {
    askSource(this, state);
    if (!state.reading) count = availableFor(size, state);
  }

  const chunk = count > 0 ? take(count, state) : null;
  if (chunk === null) {
    if (state.length <= state.highWaterMark) state.needReadable = true;
    count = 0;
  } else {
    state.length -= count;
    if (state.awaitDrainWriters !== null) forgetFullDestinations(state);
  }
  if (state.length === 0) {
    if (!state.ended) state.needReadable = true;
    else if (size !== count) scheduleEnd(this, state);
  }
  if (chunk !== null && !state.errorEmitted && !state.closeEmitted) emitData(this, state, chunk);
  return chunk;
}

/** @param {AnyStream} stream @param {ReadableState} state @param {any} chunk @param {boolean} goesFirst */
function deliver(stream, state, chunk, goesFirst) {
  if (state.flowing && state.length === 0 && !state.sync && stream._events.data !== undefined) {
    if (state.awaitDrainWriters !== null) forgetFullDestinations(state);
    emitData(stream, state, chunk);
  } else {
    state.length += state.objectMode ? 1 : chunk.length;
    if (!goesFirst) state.buffer.push(chunk);
    else if (state.bufferIndex > 0) state.buffer[--state.bufferIndex] = chunk;
    else state.buffer.unshift(chunk);
    if (state.needReadable) scheduleReadable(stream, state);
  }
  if (!state.readingMore) scheduleReadAhead(stream, state);
}

/** @param {ReadableState} state */
function wantsMore(state) {
  return !state.ended && (state.length < state.highWaterMark || state.length === 0);
}

/** @param {AnyStream} stream @param {unknown} error @returns {false} */
function refuse(stream, error) {
  fail(stream, error);
  return false;
}

/** @this {AnyStream} @param {any} chunk @param {string} [encoding] @returns {boolean} whether it wants more */
function push(chunk, encoding) {
  /** @type {ReadableState} */
  const state = this._readableState;
  if (chunk === null) return endSource(this, state);
  let needsDecoding = state.decoder !== null && !encoding;
  if (!state.objectMode) {
    needsDecoding = state.decoder !== null;
    if (typeof chunk === 'string') {
      encoding ||= state.defaultEncoding;
      if (encoding === state.encoding) needsDecoding = false;
      else chunk = Buffer.from(chunk, encoding);
    } else if (!(chunk instanceof Buffer) && chunk !== undefined) {
      if (!ArrayBuffer.isView(chunk)) return refuse(this, invalidType('chunk', CHUNK_TYPES, chunk));
      chunk = asBuffer(chunk);
    }
    if (chunk === undefined || chunk.length === 0) {
      state.reading = false;
      scheduleReadAhead(this, state);
      return wantsMore(state);
    }
  }
  if (state.ended) return refuse(this, new codes.ERR_STREAM_PUSH_AFTER_EOF());
  if (state.destroyed || state.errored) return false;
  state.reading = false;
  if (needsDecoding) chunk = state.decoder.write(chunk);
  if (needsDecoding && !state.objectMode && chunk.length === 0) scheduleReadAhead(this, state);
  else deliver(this, state, chunk, false);
  return wantsMore(state);
}

/** @this {AnyStream} @param {any} chunk @param {string} [encoding] @returns {boolean} */
function unshift(chunk, encoding) {
  /** @type {ReadableState} */
  const state = this._readableState;
  if (chunk === null) return endSource(this, state);
  if (!state.objectMode) {
    if (typeof chunk === 'string') {
      encoding ||= state.defaultEncoding;
      if (encoding !== state.encoding) chunk = Buffer.from(chunk, encoding);
    } else if (ArrayBuffer.isView(chunk)) chunk = asBuffer(chunk);
    else if (chunk !== undefined) return refuse(this, invalidType('chunk', CHUNK_TYPES, chunk));
    if (chunk === undefined || chunk.length === 0) return wantsMore(state);
    if (state.encoding && typeof chunk !== 'string') chunk = chunk.toString(state.encoding);
  }
  if (state.endEmitted) return refuse(this, new codes.ERR_STREAM_UNSHIFT_AFTER_END_EVENT());
  if (state.destroyed || state.errored) return false;
  deliver(this, state, chunk, true);
  return wantsMore(state);
}

/** @param {AnyStream} stream @param {ReadableState} state @returns {false} */
function endSource(stream, state) {
  state.reading = false;
  if (state.ended) return false;
  const rest = state.decoder?.end();
  if (rest) {
    state.buffer.push(rest);
    state.length += state.objectMode ? 1 : rest.length;
  }
  state.ended = true;
  if (state.sync) {
    scheduleReadable(stream, state);
  } else {
    state.needReadable = false;
    state.emittedReadable = true;
    emitReadable(stream, state);
  }
  return false;
}

/** @param {AnyStream} stream @param {ReadableState} state */
function scheduleReadable(stream, state) {
  state.needReadable = false;
  if (state.emittedReadable) return;
  state.emittedReadable = true;
  // A flowing stream clears that flag with each chunk, and one pending tick does for all of them.
  if (state.flowing && state.isReadableDue) return;
  state.isReadableDue = true;
  nextTick(onReadableDue, stream, state);
}

/** @param {AnyStream} stream @param {ReadableState} state */
function onReadableDue(stream, state) {
  state.isReadableDue = false;
  emitReadable(stream, state);
}

/** @param {AnyStream} stream @param {ReadableState} state */
function emitReadable(stream, state) {
  if (!state.destroyed && !state.errored && (state.length > 0 || state.ended)) {
    stream.emit('readable');
    state.emittedReadable = false;
  }
  if (!state.flowing && !state.ended && state.length <= state.highWaterMark) state.needReadable = true;
  flow(stream, state);
}

/** @param {AnyStream} stream @param {ReadableState} state */
function flow(stream, state) {
  while (state.flowing && stream.read() !== null);
}

/** @param {AnyStream} stream @param {ReadableState} state */
function scheduleReadAhead(stream, state) {
  if (state.readingMore || state.reading || !state.constructed) return;
  state.readingMore = true;
  nextTick(readAhead, stream, state);
}

/** Fills the buffer, for as long as the source answers at once. @param {AnyStream} stream @param {ReadableState} state */
function readAhead(stream, state) {
  while (!state.ended && !state.reading && (state.length < state.highWaterMark || (state.flowing && state.length === 0))) {
    const before = state.length;
    stream.read(0);
    if (state.length === before) break;
  }
  state.readingMore = false;
}

/** @param {AnyStream} stream @param {ReadableState} state */
function scheduleEnd(stream, state) {
  if (!state.endEmitted) nextTick(emitEnd, stream, state);
}

/** @param {AnyStream} stream @param {ReadableState} state */
function emitEnd(stream, state) {
  // Something may have been put back meanwhile.
  if (state.errored || state.closeEmitted || state.endEmitted || state.length > 0) return;
  state.endEmitted = true;
  stream.emit('end');
  if (stream.writable && stream.allowHalfOpen === false) {
    nextTick(() => stream.writable && !stream.writableEnded && !stream.destroyed && stream.end());
    return;
  }
  const writing = stream._writableState;
  const isWritingOver = !writing || (writing.autoDestroy && (writing.finished || writing.writable === false));
  if (state.autoDestroy && isWritingOver) stream.destroy();
}

/** After _construct(). @param {AnyStream} stream */
function startReading(stream) {
  if (stream._readableState.needReadable) scheduleReadAhead(stream, stream._readableState);
}

module.exports = { ReadableState, asBuffer, flow, push, read, scheduleReadable, startReading, take, unshift };
