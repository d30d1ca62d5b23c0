// Each operation of node:fs, written once as a generator that yields its system calls; see run.js.
'use strict';
const { Call } = binding('fs');
const { invalidType, invalidValue, validateInteger, validateObject, validateOneOf } = require('internal/core/errors');
const {
  constants,
  toBytes,
  toFd,
  toFlags,
  toLength,
  toMode,
  toModeBits,
  toOptions,
  toPath,
  toRange,
  toReadPosition,
  toTime,
  toWritePosition,
} = require('internal/node/fs/arguments');
const { readFile, toWriteOptions, withFile, writeFile } = require('internal/node/fs/contents');
const { editNames, encodeName } = require('internal/node/fs/names');
const { tolerating } = require('internal/node/fs/run');
const { Stats } = require('internal/node/fs/stats');

/** @typedef {string | Uint8Array | URL} Path */

/**
 * @param {number} kind
 * @param {string | Uint8Array | number} file
 * @param {{bigint?: boolean, throwIfNoEntry?: boolean}} [options]
 */
function* statOf(kind, file, options) {
  const isBigInt = options?.bigint === true;
  const list = yield* tolerating([kind, file], ...(options?.throwIfNoEntry === false ? ['ENOENT', 'ENOTDIR'] : []));
  return list ? new Stats(list, isBigInt) : undefined;
}

/** @param {number} kind @param {string | Uint8Array} path @param {object | string} [options] */
function* nameFrom(kind, path, options) {
  const { encoding } = toOptions(options);
  return encodeName(yield [kind, path], encoding);
}

/** @param {string} text @param {unknown} name What is no encoding means UTF-8. @returns {Uint8Array} */
function encodeForWrite(text, name) {
  const { HEX, findEncoding } = require('internal/core/encodings');
  const encoding = typeof name === 'string' ? findEncoding(name) : undefined;
  if (encoding === HEX && text.length % 2 !== 0)
    throw invalidValue('encoding', name, `is invalid for data of length ${text.length}`);
  return toBytes(text, 'buffer', encoding === undefined ? 'utf8' : name);
}

const trees = () => require('internal/node/fs/trees');

/** -1 leaves one as it is. @param {number} uid @param {number} gid */
function toOwner(uid, gid) {
  validateInteger(uid, 'uid', -1, 2 ** 32 - 1);
  validateInteger(gid, 'gid', -1, 2 ** 32 - 1);
  return [uid, gid];
}

const operations = {
  /** @param {Path} path @param {number | string} mode */
  *access(path, mode) {
    yield [Call.access, toPath(path), toModeBits(mode)];
  },
  /** @param {Path} path @param {number | string} mode */
  *chmod(path, mode) {
    yield [Call.chmod, toPath(path), toMode(mode)];
  },
  /** @param {number} fd */
  *close(fd) {
    yield [Call.close, toFd(fd)];
  },
  /** @param {Path} from @param {Path} to @param {number | string} mode */
  *copyFile(from, to, mode) {
    yield [Call.copyfile, toPath(from, 'src'), toPath(to, 'dest'), toModeBits(mode)];
  },
  /** @param {number} fd @param {number | string} mode */
  *fchmod(fd, mode) {
    yield [Call.fchmod, toFd(fd), toMode(mode)];
  },
  /** @param {number} fd */
  *fdatasync(fd) {
    yield [Call.fdatasync, toFd(fd)];
  },
  /** @param {number} fd */
  *fsync(fd) {
    yield [Call.fsync, toFd(fd)];
  },
  /** @param {Path} from @param {Path} to */
  *link(from, to) {
    yield [Call.link, toPath(from, 'existingPath'), toPath(to, 'newPath')];
  },
  /** @param {Path} path @param {number | string} flags @param {number | string} mode */
  *open(path, flags, mode) {
    return yield [Call.open, toPath(path), toFlags(flags ?? 'r'), toMode(mode ?? 0o666)];
  },
  /** @param {Path} from @param {Path} to */
  *rename(from, to) {
    yield [Call.rename, toPath(from, 'oldPath'), toPath(to, 'newPath')];
  },
  /** @param {Path} path @param {object} [options] */
  *rmdir(path, options = {}) {
    validateObject(options, 'options');
    if (options.recursive !== undefined)
      throw invalidValue('options.recursive', options.recursive, 'is no longer supported');
    yield [Call.rmdir, toPath(path)];
  },
  /** @param {Path} target @param {Path} path @param {string | null} [type] It matters only on Windows. */
  *symlink(target, path, type) {
    validateOneOf(type, 'type', ['dir', 'file', 'junction', null, undefined]);
    yield [Call.symlink, toPath(target, 'target'), toPath(path)];
  },
  /** @param {Path} path */
  *unlink(path) {
    yield [Call.unlink, toPath(path)];
  },
  /** @param {Path} path @param {Date | number} accessed @param {Date | number} modified */
  *utimes(path, accessed, modified) {
    yield [Call.utime, toPath(path), ...toTime(accessed), ...toTime(modified)];
  },
  /** @param {number} fd @param {number | Date} accessed @param {number | Date} modified */
  *futimes(fd, accessed, modified) {
    yield [Call.futime, toFd(fd), ...toTime(accessed), ...toTime(modified)];
  },
  /** @param {Path} path @param {number | Date} accessed @param {number | Date} modified */
  *lutimes(path, accessed, modified) {
    yield [Call.lutime, toPath(path), ...toTime(accessed), ...toTime(modified)];
  },
  /** @param {Path} path @param {number} uid @param {number} gid */
  *chown(path, uid, gid) {
    yield [Call.chown, toPath(path), ...toOwner(uid, gid)];
  },
  /** @param {number} fd @param {number} uid @param {number} gid */
  *fchown(fd, uid, gid) {
    yield [Call.fchown, toFd(fd), ...toOwner(uid, gid)];
  },
  /** @param {Path} path @param {number} uid @param {number} gid */
  *lchown(path, uid, gid) {
    yield [Call.lchown, toPath(path), ...toOwner(uid, gid)];
  },
  /** @param {Path} prefix @param {object} [options] */
  mkdtemp(prefix, options) {
    const template = editNames((text) => `${text}XXXXXX`, toPath(prefix, 'prefix'));
    return nameFrom(Call.mkdtemp, template, options);
  },
  /** @param {Path} path @param {object} [options] */
  readlink: (path, options) => nameFrom(Call.readlink, toPath(path), options),
  /** @param {Path} path @param {object} [options] */
  realpath: (path, options) => nameFrom(Call.realpath, toPath(path), options),
  /** @param {number} fd @param {object} [options] */
  fstat: (fd, options) => statOf(Call.fstat, toFd(fd), options),
  /** @param {Path} path @param {object} [options] */
  lstat: (path, options) => statOf(Call.lstat, toPath(path), options),
  /** @param {Path} path @param {object} [options] */
  stat: (path, options) => statOf(Call.stat, toPath(path), options),
  /** @param {Path} path @param {object | number | string} [options] */
  mkdir: (path, options) => trees().mkdir(path, options),
  /** @param {Path} path @param {object | string} [options] */
  readdir: (path, options) => trees().readdir(path, options),
  /** @param {Path} path @param {object} [options] */
  rm: (path, options) => trees().rm(path, options),
  /** @param {Path} from @param {Path} to @param {object} [options] */
  cp: (from, to, options) => require('internal/node/fs/copy').cp(from, to, options),
  /** @param {string | string[]} patterns @param {object} [options] */
  glob: (patterns, options) => require('internal/node/fs/glob').glob(patterns, options),
  /** @param {Path} path @param {object | string} [options] */
  opendir: (path, options) => require('internal/node/fs/dir').opendir(path, options),
  readFile,
  /** @param {Path | number} file @param {string | ArrayBufferView} data @param {object | string} [options] */
  writeFile: (file, data, options) => writeFile(file, data, toWriteOptions(options, 'w')),
  /** @param {Path | number} file @param {string | ArrayBufferView} data @param {object | string} [options] */
  appendFile: (file, data, options) => writeFile(file, data, toWriteOptions(options, 'a')),

  /** @param {Path} path @param {number} [length] */
  truncate(path, length) {
    const size = toLength(length);
    return withFile(toPath(path), { flags: constants.O_RDWR, mode: 0 }, (fd) => operations.ftruncate(fd, size));
  },

  /** @param {number} fd @param {number} [length] */
  *ftruncate(fd, length) {
    yield [Call.ftruncate, toFd(fd), toLength(length)];
  },

  /** @param {number} fd @param {ArrayBufferView} buffer @param {...unknown} range */
  *read(fd, buffer, ...range) {
    if (!ArrayBuffer.isView(buffer)) throw invalidType('buffer', ['Buffer', 'TypedArray', 'DataView'], buffer);
    const { bytes, position } = toRange(buffer, range);
    const request = [Call.read, toFd(fd), toReadPosition(position), bytes];
    return bytes.length === 0 ? 0 : yield request;
  },

  /**
   * One system call, so that an error never hides that a part has been written.
   * @param {number} fd
   * @param {string | ArrayBufferView} data
   * @param {...unknown} rest A range, or for a string a position and an encoding.
   */
  *write(fd, data, ...rest) {
    const { bytes, position } =
      typeof data === 'string' ? { bytes: encodeForWrite(data, rest[1]), position: rest[0] } : toRange(data, rest);
    return yield [Call.write, toFd(fd), toWritePosition(position), bytes];
  },
};

module.exports = { operations };
