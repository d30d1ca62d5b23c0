// The FileHandle of node:fs/promises.
//
// Calls that change the file run in the order in which they were made, and so do reads from its current position. The
// two do not wait for each other, since a read from a pipe or a terminal may be waiting for a write.
'use strict';
const { Call, startCall } = binding('fs');
/** @type {new () => {emit(type: string): boolean}} */
const EventEmitter = /** @type {any} */ (require('events'));
const { codedError } = require('internal/core/errors');
const { toFlags, toMode, toPath, withReadBuffer } = require('internal/node/fs/arguments');
const { toWriteOptions, writeFile } = require('internal/node/fs/contents');
const { nameText } = require('internal/node/fs/names');
const { operations } = require('internal/node/fs/operations');
const { Lane, checkSignal, runLater } = require('internal/node/fs/run');

/** @typedef {import('./contents').WriteOptions} WriteOptions */

const CLOSED = -1;

/** The collector closes the descriptor. This reports the mistake, as Node does. */
const forgotten = new FinalizationRegistry((/** @type {string} */ description) => {
  const advice = 'Please close FileHandle objects explicitly.';
  const message = `A FileHandle object was closed during garbage collection. ${advice} File descriptor: ${description}`;
  throw codedError(Error, 'ERR_INVALID_STATE', message);
});

/** @param {any} data @returns {boolean} Whether writeFile() takes it piece by piece. */
const comesInPieces = (data) =>
  typeof data === 'object' && !ArrayBuffer.isView(data) && Boolean(data?.[Symbol.asyncIterator] ?? data?.[Symbol.iterator]);

/** @type {(handle: FileHandle, data: unknown, options: WriteOptions) => Promise<void>} */
let writeThrough;

class FileHandle extends EventEmitter {
  #file;
  #fd;
  #changes = new Lane();
  #reads = new Lane();
  #callsUnderWay = 0;
  /** @type {(() => void) | undefined} */
  #onIdle;
  /** @type {Promise<void> | undefined} */
  #closing;

  /** @param {{fd: number}} file It owns the descriptor. @param {string} path */
  constructor(file, path) {
    super();
    this.#file = file;
    this.#fd = file.fd;
    forgotten.register(this, `${file.fd} (${path})`, this);
  }

  static {
    writeThrough = (handle, data, options) => handle.#writeFile(data, options);
  }

  /** Keeps the file open for a call. @template T @param {string} name @param {() => Promise<T>} call */
  async #use(name, call) {
    if (this.#fd === CLOSED) throw Object.assign(new Error('file closed'), { code: 'EBADF', syscall: name });
    this.#callsUnderWay++;
    try {
      return await call();
    } finally {
      if (--this.#callsUnderWay === 0) this.#onIdle?.();
    }
  }

  /** Its arguments are read at once. @param {Lane} lane @param {import('./run').Steps} steps */
  #queue(lane, steps) {
    const first = steps.next();
    return lane.run(() => runLater(steps, first));
  }

  /** @param {Lane} lane @param {string} name Of an operation. @param {...unknown} args @returns {Promise<any>} */
  #run(lane, name, ...args) {
    return this.#use(name, () => this.#queue(lane, /** @type {Record<string, Function>} */ (operations)[name](this.#fd, ...args)));
  }

  /** @param {any} data @param {WriteOptions} options @returns {Promise<void>} */
  #writeFile(data, options) {
    /** @param {unknown} piece @param {boolean} flush */
    const write = (piece, flush) => this.#queue(this.#changes, writeFile(this.#fd, piece, { ...options, flush }));
    return this.#use('writeFile', async () => {
      if (!comesInPieces(data)) return write(data, options.flush);
      // The lane is free between pieces, as whatever makes them may use this handle.
      checkSignal(options.signal);
      for await (const piece of data) await write(piece, false);
      return write('', options.flush);
    });
  }

  get fd() {
    return this.#fd;
  }
  /** @param {unknown} data @param {object | string} [options] */
  async appendFile(data, options) {
    return this.#writeFile(data, toWriteOptions(options, 'a'));
  }
  /** @param {number | string} mode */
  chmod(mode) {
    return this.#run(this.#changes, 'fchmod', mode);
  }
  /** @param {number} uid @param {number} gid */
  chown(uid, gid) {
    return this.#run(this.#changes, 'fchown', uid, gid);
  }
  /** @param {number | Date} accessed @param {number | Date} modified */
  utimes(accessed, modified) {
    return this.#run(this.#changes, 'futimes', accessed, modified);
  }
  datasync() {
    return this.#run(this.#changes, 'fdatasync');
  }
  /** @param {object | string} [options] */
  readFile(options) {
    return this.#run(this.#reads, 'readFile', options);
  }
  /** @param {object} [options] */
  stat(options) {
    return this.#run(this.#changes, 'fstat', options);
  }
  sync() {
    return this.#run(this.#changes, 'fsync');
  }
  /** @param {number} [length] */
  truncate(length) {
    return this.#run(this.#changes, 'ftruncate', length);
  }
  /** @param {unknown} data @param {object | string} [options] */
  async writeFile(data, options) {
    return this.#writeFile(data, toWriteOptions(options, 'w'));
  }
  /** @param {object} [options] @returns {any} */
  createReadStream(options) {
    return Reflect.construct(require('internal/node/fs/streams').ReadStream, [undefined, { ...options, fd: this }]);
  }
  /** @param {object} [options] @returns {any} */
  createWriteStream(options) {
    return Reflect.construct(require('internal/node/fs/streams').WriteStream, [undefined, { ...options, fd: this }]);
  }
  /** @param {object} [options] */
  readLines(options) {
    return require('readline').createInterface({ input: this.createReadStream(options), crlfDelay: Infinity });
  }
  /** @param {{autoClose?: boolean}} [options] @returns {ReadableStream} */
  readableWebStream({ autoClose = false } = {}) {
    const finish = async () => void (autoClose && (await this.close()));
    /** @param {any} controller */
    const pull = async (controller) => {
      const { bytesRead } = await this.read(controller.byobRequest.view);
      if (bytesRead === 0) await finish().then(() => controller.close());
      controller.byobRequest?.respond(bytesRead);
    };
    const { ReadableStream } = /** @type {any} */ (require('stream/web'));
    return new ReadableStream({ type: 'bytes', autoAllocateChunkSize: 16384, pull, cancel: finish });
  }
  [Symbol.asyncDispose]() {
    return this.close();
  }

  /** @param {...unknown} args A buffer and a range, or options. */
  async read(...args) {
    const [buffer, ...range] = withReadBuffer(args);
    const hasOwnPosition = (range[2] ?? /** @type {any} */ (range[0])?.position ?? -1) >= 0;
    const bytesRead = await this.#run(hasOwnPosition ? new Lane() : this.#reads, 'read', buffer, ...range);
    return { __proto__: null, bytesRead, buffer };
  }

  /** @param {string | ArrayBufferView} buffer @param {...unknown} rest */
  async write(buffer, ...rest) {
    return { __proto__: null, bytesWritten: await this.#run(this.#changes, 'write', buffer, ...rest), buffer };
  }

  async #closeWhenIdle() {
    while (this.#callsUnderWay > 0) await new Promise((resolve) => (this.#onIdle = () => resolve(undefined)));
    this.#fd = CLOSED;
    forgotten.unregister(this);
    await startCall(Call.close, this.#file);
  }

  /** Waits for the calls that are under way. @returns {Promise<void>} */
  close() {
    if (this.#closing) return this.#closing;
    this.#closing = this.#closeWhenIdle().finally(() => (this.#closing = Promise.resolve()));
    this.emit('close');
    return this.#closing;
  }
}

/** @param {unknown} file @param {number | string} [flags] @param {number | string} [mode] */
async function open(file, flags, mode) {
  const path = toPath(file);
  const owned = await startCall(Call.openOwned, path, toFlags(flags ?? 'r'), toMode(mode ?? 0o666));
  return new FileHandle(owned, nameText(path));
}

/** @param {unknown} file A path or a handle. @param {unknown} data @param {WriteOptions} options */
async function writeFileLater(file, data, options) {
  if (file instanceof FileHandle) return writeThrough(file, data, options);
  if (!comesInPieces(data)) {
    const steps = writeFile(file, data, options);
    return runLater(steps, steps.next());
  }
  checkSignal(options.signal);
  const handle = await open(file, options.flags, options.mode);
  try {
    return await writeThrough(handle, data, options);
  } finally {
    await handle.close();
  }
}

module.exports = { FileHandle, open, writeFileLater };
