// The operations that read or write the whole of a file.
'use strict';
const { Call, textOf } = binding('fs');
const { codedError, validateBoolean } = require('internal/core/errors');
const { CURRENT_POSITION, constants, toBytes, toFd, toFlags, toMode, toOptions, toPath } = require('internal/node/fs/arguments');
const { CHECK_SIGNAL, tolerating } = require('internal/node/fs/run');
const { summarize } = require('internal/node/fs/stats');

/** @template [T=any] @typedef {import('./run').Steps<T>} Steps */
/** @typedef {{flags: number, mode: number, signal?: AbortSignal}} Opening */
/** @typedef {Opening & {encoding?: string, flush: boolean}} WriteOptions */

const LARGEST_FILE = 2 ** 31 - 1;
/** How much is read or written between two looks at a signal. */
const ABORTABLE_PIECE = 512 * 1024;
/** The first room for a file that does not tell its size. */
const FIRST_GUESS = 8 * 1024;

/**
 * @template T
 * @param {unknown} file A path, or a descriptor, which is left open.
 * @param {Opening} opening
 * @param {(fd: number) => Steps<T>} use
 * @returns {Steps<T>}
 */
function* withFile(file, { flags, mode, signal }, use) {
  const target = typeof file === 'number' ? toFd(file) : toPath(file);
  if (signal) yield [CHECK_SIGNAL, signal];
  if (typeof target === 'number') return yield* use(target);
  const owned = yield [Call.openOwned, target, flags, mode];
  let hasFailed = true;
  try {
    const result = yield* use(owned.fd);
    hasFailed = false;
    return result;
  } finally {
    // The first error is the one that explains.
    yield* tolerating([Call.close, owned], ...(hasFailed ? ['EIO', 'ENOSPC', 'EDQUOT'] : []));
  }
}

/** @param {number} size @returns {Uint8Array} */
function roomFor(size) {
  if (size <= LARGEST_FILE) return new Uint8Array(size);
  throw codedError(RangeError, 'ERR_FS_FILE_TOO_LARGE', `File size (${size}) is greater than 2 GiB`);
}

/** @param {number} fd @param {AbortSignal} [signal] @returns {Steps<Uint8Array>} All that is left of it. */
function* readToEnd(fd, signal) {
  const { isFile, size } = summarize(yield [Call.fstat, fd]);
  let bytes = roomFor((isFile && size) || FIRST_GUESS),
    done = 0;
  for (;;) {
    if (signal) yield [CHECK_SIGNAL, signal];
    // Once the room is full, there is most likely no more, so finding that out should not double it.
    const isFull = done === bytes.length;
    const room = isFull ? new Uint8Array(FIRST_GUESS) : bytes.subarray(done, signal && done + ABORTABLE_PIECE);
    const count = yield [Call.read, fd, CURRENT_POSITION, room];
    if (count === 0) return bytes.subarray(0, done);
    if (isFull) {
      const larger = roomFor(Math.max(done + count, Math.min(2 * done, LARGEST_FILE)));
      larger.set(bytes);
      larger.set(room.subarray(0, count), done);
      bytes = larger;
    }
    done += count;
  }
}

/**
 * Holds no descriptor between calls, so any number of these can be under way.
 * @param {string | Uint8Array} path
 * @returns {Steps<Uint8Array | undefined>} Undefined unless it is a regular file that keeps to the size that it tells.
 */
function* readPlainFile(path) {
  const size = yield [Call.plainSize, path];
  if (size === 0) return undefined;
  const bytes = roomFor(size),
    count = yield* tolerating([Call.readWhole, path, bytes], 'EFBIG');
  return count === null ? undefined : bytes.subarray(0, count);
}

/** @param {unknown} file @param {object | string} [options] @returns {Steps<string | Buffer>} */
function* readFile(file, options) {
  const { encoding, flag, signal } = toOptions(options),
    flags = toFlags(flag ?? 'r');
  if (/** @type {any} */ (options)?.buffer) require('internal/core/missing').refuseOptions(options, 'readFile', 'buffer');
  const source = typeof file === 'number' ? file : toPath(file);
  const isPlain = typeof source !== 'number' && flags === constants.O_RDONLY && !signal;
  const bytes =
    (isPlain && (yield* readPlainFile(source))) ||
    (yield* withFile(source, { flags, mode: 0o666, signal }, (fd) => readToEnd(fd, signal)));
  if (encoding === 'utf8' || encoding === 'utf-8') return textOf(bytes);
  const { Buffer } = /** @type {any} */ (require('buffer'));
  const buffer = Buffer.from(bytes.length === bytes.buffer.byteLength ? bytes.buffer : bytes);
  return encoding && encoding !== 'buffer' ? buffer.toString(encoding) : buffer;
}

/** @param {object | string | undefined} options @param {string} defaultFlag @returns {WriteOptions} */
function toWriteOptions(options, defaultFlag) {
  const { encoding, flag, flush, mode, signal } = toOptions(options);
  validateBoolean(flush ?? false, 'options.flush');
  return { encoding, flags: toFlags(flag || defaultFlag), flush: flush ?? false, mode: toMode(mode ?? 0o666), signal };
}

/**
 * What is appended goes in one system call, which keeps it apart from what others append.
 * @param {number} fd
 * @param {Uint8Array} bytes
 * @param {number} size What their length was when the script handed them over.
 * @param {WriteOptions} options
 * @returns {Steps<void>}
 */
function* writeAll(fd, bytes, size, { flags, flush, signal }) {
  const piece = signal && !(flags & constants.O_APPEND) ? ABORTABLE_PIECE : size;
  for (let done = 0; done < size; ) {
    if (signal) yield [CHECK_SIGNAL, signal];
    if (bytes.length !== size) throw codedError(TypeError, 'ERR_INVALID_STATE', 'The data was detached or shrunk');
    done += yield [Call.write, fd, CURRENT_POSITION, bytes.subarray(done, done + piece)];
  }
  if (flush) yield [Call.fsync, fd];
  if (signal) yield [CHECK_SIGNAL, signal];
}

/** @param {unknown} file @param {unknown} data @param {WriteOptions} options @returns {Steps<void>} */
function writeFile(file, data, options) {
  const bytes = toBytes(data, 'data', options.encoding),
    size = bytes.length;
  return withFile(file, options, (fd) => writeAll(fd, bytes, size, options));
}

module.exports = { readFile, toWriteOptions, withFile, writeFile };
