// Writable: its public members. writing.js has the machine.
'use strict';

const { Stream, adoptMethods, checkEncoding, codes, defineMembers, inherit } = require('internal/stream/common');
const { begin, destroy, fail, lifecycleMembers } = require('internal/stream/lifecycle');
const { WritableState, failQueued, finishIfDone, startWriting, write, writeQueued } = require('internal/stream/writing');
const { nextTick } = binding('loop');

/** @typedef {import('./common').AnyStream} AnyStream */
/** @typedef {import('./common').Callback} Callback */
/** @typedef {import('./common').Options} Options */

/** @this {AnyStream} @param {Options} [options] @returns {any} */
function Writable(options) {
  if (!(this instanceof Writable)) return Reflect.construct(Writable, [options]);
  const stream = /** @type {AnyStream} */ (this);
  stream._events ??= { __proto__: null, close: undefined, error: undefined, prefinish: undefined, finish: undefined, drain: undefined };
  stream._writableState = new WritableState(options, stream, false);
  adoptMethods(stream, options, ['write', 'writev', 'destroy', 'final', 'construct']);
  begin(stream, options, startWriting);
}
inherit(Writable, Stream);

/** What a Duplex has too, though it inherits from Readable. @type {object & ThisType<AnyStream>} */
const writableMembers = {
  /** @param {any} chunk @param {any} [encoding] @param {Callback} [callback] @returns {boolean} whether there is room for more */
  write(chunk, encoding, callback) {
    if (typeof encoding === 'function') return write(this, chunk, undefined, encoding) === true;
    return write(this, chunk, encoding, callback) === true;
  },

  cork() {
    this._writableState.corked++;
  },

  uncork() {
    const state = this._writableState;
    if (state.corked === 0) return;
    state.corked--;
    if (!state.writing) writeQueued(this, state);
  },

  /** @param {any} encoding */
  setDefaultEncoding(encoding) {
    this._writableState.defaultEncoding = checkEncoding(typeof encoding === 'string' ? encoding.toLowerCase() : encoding);
    return this;
  },

  /** @param {unknown} chunk @param {string} encoding @param {Callback} callback */
  _write(chunk, encoding, callback) {
    if (!this._writev) throw new codes.ERR_METHOD_NOT_IMPLEMENTED('_write()');
    this._writev([{ chunk, encoding }], callback);
  },

  _writev: null,

  /** @param {any} [chunk] @param {any} [encoding] @param {Callback} [callback] */
  end(chunk, encoding, callback) {
    if (typeof chunk === 'function') [chunk, callback] = [undefined, chunk];
    else if (typeof encoding === 'function') [encoding, callback] = [undefined, encoding];
    const state = this._writableState;
    const outcome = chunk === undefined || chunk === null ? true : write(this, chunk, encoding, undefined);
    if (state.corked > 0) {
      state.corked = 1;
      this.uncork();
    }
    let refusal = typeof outcome === 'boolean' ? undefined : outcome;
    if (!refusal && !state.ending && !state.errored && !state.destroyed) {
      state.ending = true;
      finishIfDone(this, state, true);
      state.ended = true;
    } else if (typeof callback === 'function') {
      if (state.finished) refusal ??= new codes.ERR_STREAM_ALREADY_FINISHED('end');
      else if (state.destroyed) refusal ??= new codes.ERR_STREAM_DESTROYED('end');
    }
    if (typeof callback !== 'function') return this;
    if (refusal || state.errored || state.finished) nextTick(callback, refusal ?? state.errored);
    else state.endCallbacks.push(callback);
    return this;
  },

  /** @param {unknown} [error] @param {Callback} [callback] */
  destroy(error, callback) {
    const state = this._writableState;
    if (!state.destroyed && (state.buffered.length > 0 || state.endCallbacks.length > 0)) nextTick(failQueued, state);
    return destroy.call(this, error, callback);
  },

  get writable() {
    const state = this._writableState;
    return Boolean(state) && state.writable !== false && !state.destroyed && !state.errored && !state.ending && !state.ended;
  },
  set writable(value) {
    if (this._writableState) this._writableState.writable = Boolean(value);
  },
  get writableFinished() {
    return this._writableState?.finished ?? false;
  },
  get writableObjectMode() {
    return this._writableState?.objectMode ?? false;
  },
  get writableBuffer() {
    return this._writableState?.getBuffer();
  },
  get writableEnded() {
    return this._writableState?.ending ?? false;
  },
  get writableNeedDrain() {
    const state = this._writableState;
    return Boolean(state) && state.needDrain && !state.destroyed && !state.ending;
  },
  get writableHighWaterMark() {
    return this._writableState?.highWaterMark;
  },
  get writableCorked() {
    return this._writableState?.corked ?? 0;
  },
  get writableLength() {
    return this._writableState?.length;
  },
  get writableAborted() {
    const state = this._writableState;
    return state.writable !== false && Boolean(state.destroyed || state.errored) && !state.finished;
  },
};

defineMembers(Writable.prototype, lifecycleMembers);
defineMembers(Writable.prototype, writableMembers);
defineMembers(Writable.prototype, {
  pipe() {
    fail(this, new codes.ERR_STREAM_CANNOT_PIPE());
  },
});

defineMembers(Writable, {
  WritableState,
  /** @param {unknown} stream @param {Options} [options] */
  fromWeb: (stream, options) => require('internal/stream/web').writableFromWeb(stream, options),
  /** @param {AnyStream} stream */
  toWeb: (stream) => require('internal/stream/web').writableToWeb(stream),
});

Object.defineProperty(Writable, Symbol.hasInstance, {
  /** A Duplex is one too. @this {Function} @param {any} value */
  value(value) {
    if (Function.prototype[Symbol.hasInstance].call(this, value)) return true;
    return this === Writable && value?._writableState instanceof WritableState;
  },
});

module.exports = { Writable, writableMembers };
