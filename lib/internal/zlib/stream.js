// The Transform that all of node:zlib's classes are. The work is done on the worker, a slice in each turn of its loop,
// and stops while the reader has enough: however far the input expands, little output waits.
'use strict';

const { Buffer, kMaxLength } = /** @type {any} */ (require('buffer'));
const { codedError } = require('internal/core/errors');
const { defineMembers, inherit } = require('internal/stream/common');
const { constants } = require('internal/zlib/constants');
const { Handle, levelOf, numberInRange, strategyOf } = require('internal/zlib/handle');
const stream = /** @type {any} */ (require('stream'));
const { setImmediate } = require('timers');
const { nextTick } = binding('loop');

/** @typedef {import('../stream/common').AnyStream} AnyStream */
/** @typedef {import('../stream/common').Callback} Callback */

const { Transform } = stream;
/** How much goes in or comes out before timers and messages have a turn. */
const SLICE_BYTES = 256 * 1024;
const NOTHING = Buffer.alloc(0);
/** @type {WeakMap<Uint8Array, number>} flush() writes an empty chunk, to keep its place among the writes. */
const flushRequests = new WeakMap();
/** What goes on with a write when the reader wants more. */
const RESUME = Symbol('resume');

/** @param {number} limit */
const tooLarge = (limit) => codedError(RangeError, 'ERR_BUFFER_TOO_LARGE', `Cannot create a Buffer larger than ${limit} bytes`);
const trailingJunk = () => codedError(TypeError, 'ERR_TRAILING_JUNK_AFTER_STREAM_END', 'Trailing junk found after the end of the compressed stream');

/** @param {AnyStream} coder @returns {Handle} */
function handleOf(coder) {
  if (!coder._handle) throw codedError(Error, 'ERR_INVALID_STATE', 'zlib binding closed');
  return coder._handle;
}

/** @param {AnyStream} coder */
function closeHandle(coder) {
  coder._handle?.close();
  coder._handle = null;
}

/** @this {AnyStream} @param {import('./handle').Format} format @param {boolean} compresses @param {Record<string, any>} options */
function ZlibStream(format, compresses, options) {
  const self = /** @type {AnyStream} */ (this);
  const isBrotli = format === 'brotli';
  const lastFlush = isBrotli ? constants.BROTLI_OPERATION_EMIT_METADATA : constants.Z_BLOCK;
  const finish = isBrotli ? constants.BROTLI_OPERATION_FINISH : constants.Z_FINISH;
  self._chunkSize = numberInRange(options.chunkSize, 'options.chunkSize', constants.Z_MIN_CHUNK, Infinity, constants.Z_DEFAULT_CHUNK);
  self._defaultFlushFlag = numberInRange(options.flush, 'options.flush', 0, lastFlush, constants.Z_NO_FLUSH);
  self._finishFlushFlag = numberInRange(options.finishFlush, 'options.finishFlush', 0, lastFlush, finish);
  self._defaultFullFlushFlag = isBrotli ? constants.BROTLI_OPERATION_FLUSH : constants.Z_FULL_FLUSH;
  self._maxOutputLength = numberInRange(options.maxOutputLength, 'options.maxOutputLength', 1, kMaxLength, kMaxLength);
  self._handle = new Handle(format, compresses, options);
  self._writeState = self._handle.writeState;
  self._level = self._handle.level;
  self._strategy = self._handle.strategy;
  self._info = options.info;
  self._rejectGarbageAfterEnd = Boolean(options.rejectGarbageAfterEnd);
  self.bytesWritten = 0;
  self[RESUME] = null;
  Transform.call(self, { ...options, encoding: null, objectMode: false, writableObjectMode: false, decodeStrings: true, flush: undefined });
}
inherit(ZlibStream, Transform);

/** @param {AnyStream} coder @param {Uint8Array} input @param {number} flush @param {Callback} callback */
function feed(coder, input, flush, callback) {
  let offset = 0;
  function work() {
    for (let budget = SLICE_BYTES; budget > 0; ) {
      if (coder.destroyed) return callback();
      const piece = input.subarray(offset, offset + SLICE_BYTES);
      const isLastPiece = offset + piece.length === input.length;
      let step;
      try {
        step = handleOf(coder).step(piece, 0, isLastPiece ? flush : constants.Z_NO_FLUSH, coder._chunkSize);
      } catch (error) {
        return callback(error);
      }
      offset += step.consumed;
      coder.bytesWritten += step.consumed;
      budget -= step.consumed + step.bytes.length + 1;
      const { hasEnded } = coder._handle;
      const wantsMore = step.bytes.length === 0 || coder.push(Buffer.from(step.bytes.buffer));
      if (step.isDone && (isLastPiece || hasEnded)) {
        if (offset < input.length && coder._rejectGarbageAfterEnd) return callback(trailingJunk());
        if (offset < input.length) coder.push(null); // the rest is not ours, so no more can come
        return callback();
      }
      if (!wantsMore && !coder.destroyed) return void (coder[RESUME] = work);
    }
    setImmediate(work);
  }
  setImmediate(work);
}

/** @param {AnyStream} coder @param {Uint8Array} input @param {number} flush @returns {Uint8Array} */
function processAll(coder, input, flush) {
  const handle = handleOf(coder);
  const pieces = [];
  let [offset, size] = [0, 0];
  try {
    for (let isDone = false; !isDone; ) {
      const step = handle.step(input, offset, flush, coder._chunkSize);
      offset += step.consumed;
      size += step.bytes.length;
      if (size > coder._maxOutputLength) throw tooLarge(coder._maxOutputLength);
      if (step.bytes.length > 0) pieces.push(Buffer.from(step.bytes.buffer));
      ({ isDone } = step);
    }
  } finally {
    closeHandle(coder);
  }
  if (offset < input.length && coder._rejectGarbageAfterEnd) throw trailingJunk();
  coder.bytesWritten = offset;
  return pieces.length === 1 ? pieces[0] : Buffer.concat(pieces, size);
}

defineMembers(ZlibStream.prototype, {
  /** Undocumented: room for those who call the handle's writeSync(). */
  _outOffset: 0,
  get _outBuffer() {
    return Object.defineProperty(this, '_outBuffer', { value: Buffer.alloc(this._chunkSize), writable: true })._outBuffer;
  },

  get _closed() {
    return !this._handle;
  },

  /** @param {Uint8Array} chunk @param {string} encoding @param {Callback} callback */
  _transform(chunk, encoding, callback) {
    const isLast = this.writableEnded && this.writableLength === chunk.length && this._writableState.bufferedRequestCount === 0;
    feed(this, chunk, isLast ? this._finishFlushFlag : (flushRequests.get(chunk) ?? this._defaultFlushFlag), callback);
  },

  /** @param {Callback} callback */
  _flush(callback) {
    feed(this, NOTHING, this._finishFlushFlag, callback);
  },

  /** So that 'finish' does not wait for the reader. @param {Callback} callback */
  _final(callback) {
    callback();
  },

  /** @param {number} size */
  _read(size) {
    const work = this[RESUME];
    this[RESUME] = null;
    if (work) setImmediate(work);
    else Transform.prototype._read.call(this, size);
  },

  /** @param {unknown} error @param {Callback} callback */
  _destroy(error, callback) {
    closeHandle(this);
    if (this[RESUME]) this._read(0); // its write is owed a callback
    callback(error);
  },

  /** Undocumented, but tar and others use it. @param {Uint8Array} chunk @param {number} flush @param {Callback} [callback] */
  _processChunk(chunk, flush, callback) {
    return callback ? feed(this, chunk, flush, callback) : processAll(this, chunk, flush);
  },

  /** @param {any} [kind] @param {Callback} [callback] */
  flush(kind, callback) {
    if (typeof kind === 'function') [kind, callback] = [undefined, kind];
    const lastFlush = (this._handle?.flushes.length ?? Infinity) - 1;
    kind = numberInRange(kind, 'kind', 0, lastFlush, this._defaultFullFlushFlag);
    if (!this.writableEnded) {
      const request = Buffer.alloc(0);
      flushRequests.set(request, kind);
      this.write(request, callback);
    } else if (callback && this.writableFinished) nextTick(callback);
    else if (callback) this.once('end', callback);
  },

  /** @param {number} level @param {number} strategy @param {Callback} [callback] */
  params(level, strategy, callback) {
    level = levelOf(level, 'level', this._level);
    strategy = strategyOf(strategy, 'strategy', this._strategy);
    if (level === this._level && strategy === this._strategy) return void (callback && nextTick(callback));
    this.flush(constants.Z_SYNC_FLUSH, () => {
      if (!this._handle) return;
      this._handle.params((this._level = level), (this._strategy = strategy));
      callback?.();
    });
  },

  reset() {
    handleOf(this).reset();
  },

  /** @param {Callback} [callback] */
  close(callback) {
    if (callback) stream.finished(this, callback);
    this.destroy();
  },
});

module.exports = { ZlibStream, processAll, tooLarge };
