// The little of Node's streams that standard input and output need. Writes finish at once, so there is no back-pressure.
'use strict';

const EventEmitter = require('events');
const { nextTick } = binding('loop');

class Writable extends EventEmitter {
  #sink;
  writable = true;
  writableEnded = false;

  /** @param {{write: (chunk: string | Uint8Array) => void, end?: () => void}} sink */
  constructor(sink) {
    super();
    this.#sink = sink;
  }

  /** @type {(chunk: string | Uint8Array, encoding?: string | Function, callback?: Function) => boolean} */
  write(chunk, encoding, callback) {
    if (typeof encoding === 'function') [encoding, callback] = [undefined, encoding];
    if (typeof chunk !== 'string' && !ArrayBuffer.isView(chunk)) {
      throw require('internal/core/errors').invalidType('chunk', ['string', 'Buffer', 'TypedArray', 'DataView'], chunk);
    }
    if (typeof chunk === 'string' && encoding && encoding !== 'utf8') {
      chunk = require('buffer').Buffer.from(chunk, encoding);
    }
    let failure = null;
    try {
      if (this.writableEnded) {
        throw require('internal/core/errors').codedError(Error, 'ERR_STREAM_WRITE_AFTER_END', 'write after end');
      }
      this.#sink.write(chunk);
    } catch (error) {
      failure = error;
    }
    if (typeof callback === 'function') nextTick(callback, failure);
    if (failure) nextTick(() => this.emit('error', failure));
    return !failure;
  }

  /** @type {(...args: unknown[]) => this} Takes write()'s arguments, all optional. */
  end(...args) {
    if (typeof args.at(-1) === 'function') this.once('finish', args.pop());
    if (args[0] !== undefined && args[0] !== null) this.write(...args);
    if (this.writableEnded) return this;
    if (this.#sink.end) {
      this.writable = false;
      this.writableEnded = true;
      this.#sink.end();
    }
    nextTick(() => this.emit('finish'));
    return this;
  }

  cork() {}

  uncork() {}
}

class Readable extends EventEmitter {
  #source;
  #onEmpty;
  /** @type {(string | Uint8Array)[]} */
  #chunks = [];
  /** @type {((bytes?: Uint8Array) => string) | undefined} Takes nothing at the end. */
  #decode;
  #hasAll = false;
  #isScheduled = false;
  readable = true;
  readableEnded = false;
  /** @type {boolean | null} */
  readableFlowing = null;

  /**
   * @param {{resume: () => void, pause: () => void}} [source] is told when data is wanted
   * @param {() => void} [onEmpty] is told whenever nothing is left unread
   */
  constructor(source, onEmpty) {
    super();
    this.#source = source;
    this.#onEmpty = onEmpty;
  }

  /** @param {Uint8Array | null} chunk null at the end */
  push(chunk) {
    const data = this.#decode ? this.#decode(chunk ?? undefined) : chunk;
    if (data?.length > 0) this.#chunks.push(data);
    this.#hasAll ||= chunk === null;
    if (this.listenerCount('readable') > 0) this.emit('readable');
    this.#flow();
  }

  #flow() {
    while (this.readableFlowing && this.#chunks.length > 0) this.emit('data', this.#chunks.shift());
    if (this.#chunks.length === 0) this.#onEmpty?.();
    if (!this.#hasAll || this.#chunks.length > 0 || this.readableEnded || !this.isRead()) return;
    this.readable = false;
    this.readableEnded = true;
    this.emit('end');
    this.emit('close');
  }

  #flowSoon() {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    nextTick(() => {
      this.#isScheduled = false;
      this.#flow();
    });
  }

  /** @returns {boolean} whether anything has started to read it */
  isRead() {
    return this.readableFlowing !== null;
  }

  /** @type {(type: string, listener: Function) => this} */
  on(type, listener) {
    super.on(type, listener);
    if (type === 'data' && this.readableFlowing !== false) this.resume();
    if (type === 'readable') {
      this.readableFlowing = false;
      this.#source?.resume();
      if (this.#chunks.length > 0 || this.#hasAll) nextTick(() => this.emit('readable'));
    }
    return this;
  }

  /** @type {(type: string, listener: Function) => this} */
  addListener(type, listener) {
    return this.on(type, listener);
  }

  /** @returns {string | Uint8Array | null} all that has come */
  read() {
    const chunks = this.#chunks.splice(0);
    this.#flowSoon();
    if (chunks.length === 0) return null;
    return this.#decode ? chunks.join('') : require('buffer').Buffer.concat(chunks);
  }

  /** @returns {this} */
  resume() {
    this.readableFlowing = true;
    this.#source?.resume();
    this.#flowSoon();
    return this;
  }

  /** @returns {this} */
  pause() {
    this.readableFlowing = false;
    this.#source?.pause();
    return this;
  }

  /** @returns {this} */
  destroy() {
    return this.pause();
  }

  /** @type {(encoding?: string) => this} */
  setEncoding(encoding = 'utf8') {
    if (this.#decode) return this;
    const decoder = /^utf-?(8|16le)$/i.test(encoding)
      ? new (require('util').TextDecoder)(encoding.includes('8') ? 'utf-8' : 'utf-16le', { ignoreBOM: true })
      : undefined;
    this.#decode = (bytes) => decoder?.decode(bytes, { stream: !!bytes }) ?? bytes?.toString(encoding) ?? '';
    this.#chunks = this.#chunks.map((chunk) => this.#decode(chunk));
    return this;
  }

  /** @type {<T extends Writable>(destination: T, options?: {end?: boolean}) => T} */
  pipe(destination, options) {
    if (options?.end !== false) this.on('end', () => destination.end());
    this.on('data', (chunk) => destination.write(chunk));
    return destination;
  }

  /** @returns {AsyncGenerator<string | Uint8Array>} */
  async *[Symbol.asyncIterator]() {
    if (this.readableEnded) return;
    try {
      for await (const [chunk] of EventEmitter.on(this, 'data', { close: ['end'] })) yield chunk;
    } finally {
      this.pause();
    }
  }
}

/**
 * The parent's end of a worker's standard input.
 * @param {object} port
 * @returns {Writable}
 */
function writableToPort(port) {
  const write = (chunk) => {
    const isText = typeof chunk === 'string';
    port.postMessage(isText ? chunk : new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength).slice());
  };
  return new Writable({ write, end: () => port.close() });
}

/**
 * The worker's end.
 * @param {object} port
 * @returns {Readable}
 */
function readableFromPort(port) {
  const take = (chunk) => stream.push(require('buffer').Buffer.from(chunk));
  const stream = new Readable({ resume: () => port.on('message', take), pause: () => port.off('message', take) });
  port.on('close', () => stream.push(null));
  return stream;
}

module.exports = { Readable, Writable, writableToPort, readableFromPort };
