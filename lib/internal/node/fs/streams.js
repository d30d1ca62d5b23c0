// fs.ReadStream and fs.WriteStream. They call node:fs's public functions, or those of their `fs` option, so that
// graceful-fs and its kin can stand in between. A descriptor is closed only after the call that is using it.
'use strict';
const { Buffer } = /** @type {any} */ (require('buffer'));
const fs = /** @type {any} */ (require('fs'));
const { codedError, invalidType, outOfRange, validateBoolean, validateFunction, validateInteger } = require('internal/core/errors');
const { toFd, toOptions, toPath } = require('internal/node/fs/arguments');
const { defineMembers, inherit } = require('internal/stream/common');
const { Readable, Writable, finished } = /** @type {any} */ (require('stream'));
const { nextTick } = binding('loop');

/** @typedef {import('../../stream/common').AnyStream} AnyStream */
/** @typedef {import('../../stream/common').Callback} Callback */
/** @typedef {import('../../stream/common').Options} Options */

/** {calls, flushes, isBusy, afterCall} */
const FILE = Symbol('file');

/** The functions of node:fs, over a FileHandle. @param {any} handle */
function callsOf(handle) {
  /** @param {string} method @param {string} [count] the member of its result that the callback is given */
  const adapt = (method, count) => (/** @type {number} */ fd, /** @type {any[]} */ ...args) => {
    const callback = args.pop();
    handle[method](...args).then(
      (/** @type {any} */ result) => nextTick(callback, null, count && result[count]),
      (/** @type {unknown} */ error) => nextTick(callback, error),
    );
  };
  return { read: adapt('read', 'bytesRead'), write: adapt('write', 'bytesWritten'), fsync: adapt('sync'), close: adapt('close') };
}

/** @param {AnyStream} stream @param {unknown} path @param {Options} options @param {string} flags @param {string} transfer 'read' or 'write' */
function setUp(stream, path, options, flags, transfer) {
  const { fd = null, start, flush } = options;
  let calls = options.fs ?? fs;
  stream.fd = null;
  if (fd === null) {
    Object.assign(stream, { path: toPath(path), flags: options.flags ?? flags, mode: options.mode ?? 0o666 });
    validateFunction(calls.open, 'options.fs.open');
  } else if (typeof fd === 'number') {
    stream.fd = toFd(fd);
  } else {
    if (!(fd instanceof require('internal/node/fs/file_handle').FileHandle)) throw invalidType('options.fd', ['number', 'FileHandle'], fd);
    if (options.fs) throw codedError(Error, 'ERR_METHOD_NOT_IMPLEMENTED', 'The FileHandle with fs method is not implemented');
    const handle = /** @type {any} */ (fd);
    const close = () => stream.close();
    handle.on('close', close);
    nextTick(() => stream.once('close', () => handle.removeListener('close', close)));
    stream.fd = handle.fd;
    calls = callsOf(handle);
  }
  validateFunction(calls[transfer], `options.fs.${transfer}`);
  options.autoDestroy = options.autoClose ?? true;
  if (options.autoDestroy) validateFunction(calls.close, 'options.fs.close');
  validateBoolean(flush ?? false, 'options.flush');
  if (start !== undefined) validateInteger(start, 'start', 0);
  stream.start = stream.pos = start;
  stream[FILE] = { calls, flushes: Boolean(flush), isBusy: false, afterCall: undefined };
}

/** @param {AnyStream} stream @param {string} name @param {Uint8Array} bytes @param {Callback} callback is given the count */
function transfer(stream, name, bytes, callback) {
  const file = stream[FILE];
  file.isBusy = true;
  file.calls[name](stream.fd, bytes, 0, bytes.length, stream.pos, (/** @type {unknown} */ error, /** @type {number} */ count) => {
    file.isBusy = false;
    if (!error && stream.pos !== undefined) stream.pos += count;
    callback(error, count);
    file.afterCall?.();
  });
}

/** @param {AnyStream} stream @param {unknown} error @param {Callback} callback */
function closeFile(stream, error, callback) {
  const { fd, [FILE]: { calls, flushes } } = stream;
  if (fd === null) return callback(error);
  stream.fd = null;
  /** @type {Callback} */
  const close = (flushError) => calls.close(fd, (/** @type {unknown} */ closeError) => callback(error || flushError || closeError));
  return flushes ? calls.fsync(fd, close) : close();
}

/** @type {object & ThisType<AnyStream>} */
const sharedMembers = {
  get pending() {
    return this.fd === null;
  },
  get autoClose() {
    return (this._readableState ?? this._writableState).autoDestroy;
  },
  set autoClose(value) {
    (this._readableState ?? this._writableState).autoDestroy = value;
  },

  /** @param {Callback} callback */
  _construct(callback) {
    if (this.fd !== null) return callback();
    if (this.open !== openFile) return openBySubclass(this, callback);
    return this[FILE].calls.open(this.path, this.flags, this.mode, (/** @type {unknown} */ error, /** @type {number} */ fd) => {
      if (error) return callback(error);
      this.fd = fd;
      callback();
      this.emit('open', fd);
      this.emit('ready');
    });
  },

  open: openFile,

  /** @param {unknown} error @param {Callback} callback */
  _destroy(error, callback) {
    const file = this[FILE];
    const close = () => {
      file.afterCall = undefined;
      closeFile(this, error, callback);
    };
    if (file.isBusy) file.afterCall = close;
    else close();
  },
};

/** Does nothing, but a subclass may replace it: see below. */
function openFile() {}

/** Such an open() emits 'open', or else destroys the stream and emits 'error'. @param {AnyStream} stream @param {Callback} callback */
function openBySubclass(stream, callback) {
  const { emit } = stream;
  stream.emit = (/** @type {string} */ type, /** @type {unknown[]} */ ...args) => {
    if (type !== 'open' && type !== 'error') return emit.call(stream, type, ...args);
    stream.emit = emit;
    callback(type === 'error' ? args[0] : undefined);
    return type === 'error' || stream.emit(type, ...args);
  };
  stream.open();
}

/** @this {AnyStream} @param {unknown} path @param {Options | string} [given] @returns {any} */
function ReadStream(path, given) {
  if (!(this instanceof ReadStream)) return Reflect.construct(ReadStream, [path, given]);
  const stream = /** @type {AnyStream} */ (this);
  /** @type {Options} */
  const options = { ...toOptions(given) };
  options.highWaterMark ??= 64 * 1024;
  setUp(stream, path, options, 'r', 'read');
  const { end = Infinity, start } = options;
  if (end !== Infinity) validateInteger(end, 'end', 0);
  if (start > end) throw outOfRange('start', `<= "end" (here: ${end})`, start);
  stream.end = end;
  stream.bytesRead = 0;
  Readable.call(stream, options);
}
inherit(ReadStream, Readable);
defineMembers(ReadStream.prototype, sharedMembers);
defineMembers(ReadStream.prototype, {
  /** @param {number} size */
  _read(size) {
    const wanted = Math.min(size || 1, this.end + 1 - (this.pos ?? this.bytesRead));
    if (wanted <= 0) return void this.push(null);
    const bytes = Buffer.alloc(wanted);
    transfer(this, 'read', bytes, (error, count) => {
      if (this.destroyed) return;
      if (error) return require('internal/stream/lifecycle').fail(this, error);
      this.bytesRead += count;
      // A short read is copied, or it would hold all of its room.
      this.push(count === 0 ? null : count === wanted ? bytes : Buffer.from(bytes.subarray(0, count)));
    });
  },

  /** @param {Callback} [callback] */
  close(callback) {
    if (typeof callback === 'function') finished(this, callback);
    this.destroy();
  },
});

/** @this {AnyStream} @param {unknown} path @param {Options | string} [given] @returns {any} */
function WriteStream(path, given) {
  if (!(this instanceof WriteStream)) return Reflect.construct(WriteStream, [path, given]);
  const stream = /** @type {AnyStream} */ (this);
  /** @type {Options} */
  const options = { ...toOptions(given), decodeStrings: true };
  setUp(stream, path, options, 'w', 'write');
  stream.bytesWritten = 0;
  Writable.call(stream, options);
  if (options.encoding) stream.setDefaultEncoding(options.encoding);
}
inherit(WriteStream, Writable);
defineMembers(WriteStream.prototype, sharedMembers);
defineMembers(WriteStream.prototype, {
  /** @param {Uint8Array} bytes @param {string} encoding @param {Callback} callback */
  _write(bytes, encoding, callback) {
    transfer(this, 'write', bytes, (error, count) => {
      if (error) return callback(error);
      this.bytesWritten += count;
      if (count === bytes.length) return callback();
      if (this.destroyed) return callback(new (require('internal/stream/common').codes.ERR_STREAM_DESTROYED)('write'));
      if (count === 0) return callback(codedError(Error, 'ERR_SYSTEM_ERROR', 'write failed'));
      return this._write(bytes.subarray(count), encoding, callback);
    });
  },

  /** @param {{chunk: Uint8Array}[]} requests @param {Callback} callback */
  _writev(requests, callback) {
    this._write(Buffer.concat(requests.map(({ chunk }) => chunk)), 'buffer', callback);
  },

  /** @param {Callback} [callback] */
  close(callback) {
    if (callback && this.closed) return nextTick(callback);
    if (callback) this.on('close', callback);
    if (!this.autoClose) this.on('finish', () => this.destroy());
    return void this.end();
  },

  destroySoon: Writable.prototype.end,
});

module.exports = { ReadStream, WriteStream };
