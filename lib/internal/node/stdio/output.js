// Standard output and error. Nothing is ever queued here, so nothing can be lost at exit, or wait behind a write that
// a timeout has cut short: write() hands its chunk over at once, and cork() holds nothing back.
//
// A full pipe parks the worker inside write(). Output that the parent has captured is never refused, but while much of
// it is unread, write() gives false, and its callback and 'drain' wait for the parent.
'use strict';

const { invalidType } = require('internal/core/errors');
const { CHUNK_TYPES, checkEncoding, codes, defineMembers, ignore, inherit } = require('internal/stream/common');
const { Writable } = require('internal/stream/writable');
const { nextTick, ref, unref } = binding('loop');
const { isBackedUp, write } = binding('stdio');

/** @typedef {import('../../stream/common').AnyStream} AnyStream */
/** @typedef {import('../../stream/common').Callback} Callback */

/** @type {WeakMap<object, {callbacks: Callback[], holdsLoop: boolean}>} Of the streams that have had to wait. */
const waits = new WeakMap();

/** The worker stays for its parent only if something is waiting for that. @param {AnyStream} stream */
function reviewWait(stream) {
  const wait = waits.get(stream);
  if (!wait) return;
  const isAwaited = stream._writableState.needDrain && (wait.callbacks.length > 0 || stream.listenerCount('drain') > 0);
  if (isAwaited !== wait.holdsLoop) (isAwaited ? ref : unref)();
  wait.holdsLoop = isAwaited;
}

/** @param {AnyStream} stream @param {Callback | undefined} callback */
function awaitParent(stream, callback) {
  if (!waits.has(stream)) {
    waits.set(stream, { callbacks: [], holdsLoop: false });
    for (const type of ['newListener', 'removeListener']) stream.on(type, () => nextTick(reviewWait, stream));
  }
  stream._writableState.needDrain = true;
  if (callback) waits.get(stream)?.callbacks.push(callback);
  reviewWait(stream);
}

/** @param {AnyStream} stream */
function onDrain(stream) {
  if (!stream._writableState.needDrain || isBackedUp(stream.fd, stream.writableHighWaterMark)) return;
  stream._writableState.needDrain = false;
  nextTick(() => stream.emit('drain'));
  for (const callback of waits.get(stream)?.callbacks.splice(0) ?? []) nextTick(callback, null);
  reviewWait(stream);
}

/** @this {AnyStream} @param {number} fd */
function StandardOutput(fd) {
  const stream = /** @type {AnyStream} */ (this);
  Writable.call(stream, { autoDestroy: false, decodeStrings: false });
  stream.fd = fd;
  stream._isStdio = true;
}
inherit(StandardOutput, Writable);

defineMembers(StandardOutput.prototype, {
  cork: ignore,

  /** @param {any} chunk @param {any} [encoding] @param {any} [callback] */
  write(chunk, encoding, callback) {
    if (typeof encoding === 'function') [encoding, callback] = [undefined, encoding];
    if (typeof callback !== 'function') callback = undefined;
    if (typeof chunk === 'string') {
      encoding ||= this._writableState.defaultEncoding;
      if (encoding !== 'utf8') chunk = /** @type {any} */ (require('buffer')).Buffer.from(chunk, checkEncoding(encoding));
    } else if (!ArrayBuffer.isView(chunk)) {
      throw chunk === null ? new codes.ERR_STREAM_NULL_VALUES() : invalidType('chunk', CHUNK_TYPES, chunk);
    }
    try {
      this._send(chunk);
    } catch (error) {
      if (callback) nextTick(callback, error);
      nextTick(() => this.emit('error', error));
      return false;
    }
    const state = this._writableState;
    if (state.needDrain || isBackedUp(this.fd, state.highWaterMark)) awaitParent(this, callback);
    else if (callback) nextTick(callback, null);
    return !state.needDrain;
  },

  /** @param {string | ArrayBufferView} chunk */
  _send(chunk) {
    if (this.fd === 1 || this.fd === 2) write(this.fd, chunk, false);
    else /** @type {any} */ (require('fs')).writeFileSync(this.fd, chunk);
  },

  /** @param {unknown} chunk @param {string} encoding @param {Callback} callback */
  _write(chunk, encoding, callback) {
    Reflect.apply(/** @type {any} */ (StandardOutput.prototype).write, this, [chunk, encoding, callback]);
  },

  /** It stays open. @param {any[]} args as for write(), all optional */
  end(...args) {
    const callback = typeof args.at(-1) === 'function' ? args.pop() : ignore;
    if (args[0] !== undefined && args[0] !== null) this.write(...args);
    nextTick(() => {
      callback(null);
      this.emit('finish');
    });
    return this;
  },

  /** It stays open. @param {unknown} [error] */
  destroy(error) {
    nextTick(() => {
      if (error) this.emit('error', error);
      this.emit('close');
    });
    return this;
  },
});

module.exports = { StandardOutput, onDrain };
