// What all of node:stream shares: its errors, the base class, and the state that both sides of a stream have.
// The classes are functions, since packages inherit with Readable.call(this), and the fields of the states have
// Node's names, since packages read and even set them.
'use strict';

const EventEmitter = /** @type {any} */ (require('events'));
const { findEncoding } = require('internal/core/encodings');
const { codes, defineError, invalidValue, validateInteger } = require('internal/core/errors');

/** @typedef {any} AnyStream Ours, or one that only looks like it, as from the readable-stream package. */
/** @typedef {(error?: any, value?: any) => void} Callback */
/** @typedef {Record<string, any>} Options */

defineError('ERR_METHOD_NOT_IMPLEMENTED', Error, (/** @type {string} */ name) => `The ${name} method is not implemented`);
defineError('ERR_MULTIPLE_CALLBACK', Error, 'Callback called multiple times');
defineError('ERR_STREAM_ALREADY_FINISHED', Error, (/** @type {string} */ name) => `Cannot call ${name} after a stream was finished`);
defineError('ERR_STREAM_CANNOT_PIPE', Error, 'Cannot pipe, not readable');
defineError('ERR_STREAM_DESTROYED', Error, (/** @type {string} */ name) => `Cannot call ${name} after a stream was destroyed`);
defineError('ERR_STREAM_NULL_VALUES', TypeError, 'May not write null values to stream');
defineError('ERR_STREAM_PREMATURE_CLOSE', Error, 'Premature close');
defineError('ERR_STREAM_PUSH_AFTER_EOF', Error, 'stream.push() after EOF');
defineError('ERR_STREAM_UNABLE_TO_PIPE', Error, 'Cannot pipe to a closed or destroyed stream');
defineError('ERR_STREAM_UNSHIFT_AFTER_END_EVENT', Error, 'stream.unshift() after end event');
defineError('ERR_STREAM_WRITE_AFTER_END', Error, 'write after end');

const CHUNK_TYPES = ['string', 'Buffer', 'TypedArray', 'DataView'];
const defaultMarks = { bytes: 64 * 1024, objects: 16 };

/** @param {boolean} [objectMode] */
function getDefaultHighWaterMark(objectMode) {
  return objectMode ? defaultMarks.objects : defaultMarks.bytes;
}

/** @param {boolean} objectMode @param {number} value */
function setDefaultHighWaterMark(objectMode, value) {
  validateInteger(value, 'value', 0);
  defaultMarks[objectMode ? 'objects' : 'bytes'] = value;
}

/** @param {Options | undefined} options @param {string | undefined} sideOption @param {boolean} objectMode @returns {number} */
function highWaterMarkOf(options, sideOption, objectMode) {
  const name = (options?.highWaterMark ?? null) === null && sideOption ? sideOption : 'highWaterMark';
  const mark = options?.[name] ?? null;
  if (mark === null) return getDefaultHighWaterMark(objectMode);
  if (!Number.isInteger(mark) || mark < 0) throw invalidValue(`options.${name}`, mark);
  return mark;
}

/** @param {any} encoding @returns {string} the same */
function checkEncoding(encoding) {
  if (typeof encoding !== 'string' || findEncoding(encoding) === undefined) {
    throw new codes.ERR_UNKNOWN_ENCODING(typeof encoding === 'object' ? /** @type {any} */ (require('util')).inspect(encoding) : encoding);
  }
  return encoding;
}

class SideState {
  /** @param {Options | undefined} options @param {'readable' | 'writable' | undefined} side of a Duplex */
  constructor(options, side) {
    this.objectMode = Boolean(options?.objectMode || (side && options?.[`${side}ObjectMode`]));
    this.highWaterMark = highWaterMarkOf(options, side && `${side}HighWaterMark`, this.objectMode);
    this.defaultEncoding = checkEncoding(options?.defaultEncoding ?? 'utf8');
    this.emitClose = options?.emitClose !== false;
    this.autoDestroy = options?.autoDestroy !== false;
    /** What is buffered, in bytes, characters or objects. */
    this.length = 0;
    /** Inside _read() or _write(). What they cause is put off, so that no listener runs inside them. */
    this.sync = true;
    /** False while _construct() is under way. */
    this.constructed = true;
    this.destroyed = false;
    /** _destroy() has called back. */
    this.closed = false;
    /** Set even if `emitClose` kept the event back. */
    this.closeEmitted = false;
    /** @type {any} */
    this.errored = null;
    this.errorEmitted = false;
  }
}

/**
 * As in Node, methods are enumerable, for packages that mix them in with for-in, and accessors are not.
 * @param {object} target
 * @param {object & ThisType<AnyStream>} members
 */
function defineMembers(target, members) {
  for (const key of Reflect.ownKeys(members)) {
    const property = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(members, key));
    Object.defineProperty(target, key, { ...property, enumerable: 'value' in property });
  }
}

/** @param {Function} Derived @param {Function} Base */
function inherit(Derived, Base) {
  Object.setPrototypeOf(Derived.prototype, Base.prototype);
  Object.setPrototypeOf(Derived, Base);
}

/** Takes `read` as `_read`, and so on. @param {AnyStream} stream @param {Options | undefined} options @param {string[]} names */
function adoptMethods(stream, options, names) {
  if (!options) return;
  for (const name of names) if (typeof options[name] === 'function') stream[`_${name}`] = options[name];
}

/** @param {AnyStream} emitter @param {string} type @param {Function} listener */
function listenFirst(emitter, type, listener) {
  if (typeof emitter.prependListener === 'function') emitter.prependListener(type, listener);
  else if (emitter._events?.[type]) emitter._events[type] = [listener, emitter._events[type]].flat();
  else emitter.on(type, listener);
}

/** Listeners that are removed together. */
class Subscriptions {
  /** @type {[AnyStream, string, Function][]} */
  #all = [];

  /** @param {AnyStream} emitter @param {string} type @param {Function} listener */
  add(emitter, type, listener) {
    this.#all.push([emitter, type, listener]);
    emitter.on(type, listener);
  }

  clear() {
    for (const [emitter, type, listener] of this.#all.splice(0)) emitter.removeListener(type, listener);
  }
}

/** @this {AnyStream} @param {Options} [options] */
function Stream(options) {
  Reflect.apply(EventEmitter, this, [options]);
}
inherit(Stream, EventEmitter);

defineMembers(Stream.prototype, {
  /** For streams of the oldest kind, which only emit 'data'. @param {AnyStream} destination @param {Options} [options] */
  pipe(destination, options) {
    const listeners = new Subscriptions();
    const stop = () => {
      listeners.clear();
      this.removeListener('error', onError);
      destination.removeListener('error', onError);
    };
    /** @this {AnyStream} @param {unknown} error */
    function onError(error) {
      stop();
      if (this.listenerCount?.('error') === 0) this.emit('error', error);
    }
    listeners.add(this, 'data', (/** @type {unknown} */ chunk) => {
      if (destination.writable && destination.write(chunk) === false) this.pause?.();
    });
    listeners.add(destination, 'drain', () => this.readable && this.resume?.());
    if (!destination._isStdio && options?.end !== false) {
      const finishOnce = once((/** @type {string} */ method) => destination[method]?.());
      listeners.add(this, 'end', () => finishOnce('end'));
      listeners.add(this, 'close', () => finishOnce('destroy'));
    }
    listenFirst(this, 'error', onError);
    listenFirst(destination, 'error', onError);
    listeners.add(this, 'end', stop);
    listeners.add(this, 'close', stop);
    listeners.add(destination, 'close', stop);
    destination.emit('pipe', this);
    return destination;
  },

  /** A stream's table has a place for each of its events from the start, so that all have one shape. */
  eventNames() {
    return Reflect.ownKeys(this._events ?? {}).filter((type) => this._events[type] !== undefined);
  },
});

/** @param {Function} callback @returns {(...args: any[]) => void} */
function once(callback) {
  let wasCalled = false;
  return /** @this {unknown} */ function (...args) {
    if (wasCalled) return;
    wasCalled = true;
    Reflect.apply(callback, this, args);
  };
}

function ignore() {}

module.exports = {
  CHUNK_TYPES,
  SideState,
  Stream,
  Subscriptions,
  adoptMethods,
  checkEncoding,
  codes,
  defineMembers,
  getDefaultHighWaterMark,
  highWaterMarkOf,
  ignore,
  inherit,
  listenFirst,
  once,
  setDefaultHighWaterMark,
};
