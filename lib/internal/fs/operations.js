// Each operation of node:fs, written once as a generator that yields its system calls: [call, ...arguments].
// runNow() and runLater() make the blocking and the asynchronous forms from it.
'use strict';
const { Call, TRANSFER_LIMIT, call, readFile, startCall, startReadFile } = binding('fs');
const { codedError, invalidType, validateInteger } = require('internal/errors');
const { encodeName, toBytes, toFd, toFlags, toMode, toOptions, toPath, toTime } = require('internal/fs/arguments');
const { Dirent, Stats, typeOfMode } = require('internal/fs/stats');

/** @typedef {string | Uint8Array | URL} Path */

/** Stands for the native that reads a whole file in one job. */
const READ_FILE = -1;

/** @param {Generator} steps */
function runNow(steps) {
  let step = steps.next();
  while (!step.done) {
    const request = step.value;
    let result;
    try {
      result = request[0] === READ_FILE ? readFile(request[1], request[2]) : call(...request);
    } catch (error) {
      step = steps.throw(error);
      continue;
    }
    step = steps.next(result);
  }
  return step.value;
}

/** @param {Generator} steps @param {IteratorResult<unknown[]>} step Its first. @returns {Promise<unknown>} */
async function runLater(steps, step) {
  while (!step.done) {
    const request = step.value;
    let result;
    try {
      result = await (request[0] === READ_FILE ? startReadFile(request[1], request[2]) : startCall(...request));
    } catch (error) {
      step = steps.throw(error);
      continue;
    }
    step = steps.next(result);
  }
  return step.value;
}

/** @param {unknown[]} request @param {...string} codes The errors for which it gives null. */
function* tolerating(request, ...codes) {
  try {
    return yield request;
  } catch (error) {
    if (!codes.includes(error.code)) throw error;
    return null;
  }
}

/**
 * @param {unknown} file A path or a descriptor.
 * @param {string | number} flags
 * @param {number} mode
 * @param {(fd: number) => Generator} use
 */
function* withFile(file, flags, mode, use) {
  if (typeof file === 'number') return yield* use(toFd(file));
  const fd = yield* operations.open(file, flags, mode);
  try {
    return yield* use(fd);
  } finally {
    yield [Call.close, fd];
  }
}

/** @param {number} fd @param {Uint8Array} bytes @param {number} position */
function* writeAll(fd, bytes, position) {
  let done = 0;
  do done += yield [Call.write, fd, position < 0 ? -1 : position + done, bytes.subarray(done)];
  while (done < bytes.length);
  return done;
}

/**
 * @param {Uint8Array} bytes
 * @param {unknown[]} range An offset, a length and a position, or an object of them.
 * @returns {[Uint8Array, number]}
 */
function selectRange(bytes, range) {
  const given =
    typeof range[0] === 'object' && range[0] !== null
      ? range[0]
      : { offset: range[0], length: range[1], position: range[2] };
  const offset = given.offset ?? 0,
    length = given.length ?? bytes.length - offset,
    position = given.position ?? -1;
  validateInteger(offset, 'offset', 0, bytes.length);
  validateInteger(length, 'length', 0, bytes.length - offset);
  validateInteger(typeof position === 'bigint' ? Number(position) : position, 'position', -1);
  return [bytes.subarray(offset, offset + length), Number(position)];
}

/**
 * @param {number} kind
 * @param {string | number} file
 * @param {{bigint?: boolean, throwIfNoEntry?: boolean}} [options]
 */
function* statOf(kind, file, options) {
  const list = yield* tolerating([kind, file], ...(options?.throwIfNoEntry === false ? ['ENOENT', 'ENOTDIR'] : []));
  return list ? new Stats(list, options?.bigint) : undefined;
}

/**
 * @param {string} path
 * @param {number} mode
 * @returns {Generator<unknown[], string | undefined>} The first folder that it made.
 */
function* makeFolders(path, mode) {
  try {
    yield [Call.mkdir, path, mode];
    return path;
  } catch (error) {
    if (error.code === 'EEXIST' && (yield* statOf(Call.stat, path)).isDirectory()) return undefined;
    const parent = require('path').dirname(path);
    if (error.code !== 'ENOENT' || parent === path) throw error;
    const first = yield* makeFolders(parent, mode);
    yield* tolerating([Call.mkdir, path, mode], 'EEXIST');
    return first ?? path;
  }
}

/** @param {string} path */
function* removeTree(path) {
  if ((yield* tolerating([Call.unlink, path], 'EISDIR', 'ENOENT')) !== null) return;
  const list = (yield* tolerating([Call.scandir, path], 'ENOENT')) ?? [];
  for (let i = 0; i < list.length; i += 2) yield* removeTree(`${path}/${list[i]}`);
  yield* tolerating([Call.rmdir, path], 'ENOENT');
}

const operations = {
  /** @param {Path} path @param {number | string} mode */
  *access(path, mode) {
    yield [Call.access, toPath(path), toMode(mode ?? 0)];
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
    yield [Call.copyfile, toPath(from, 'src'), toPath(to, 'dest'), toMode(mode ?? 0)];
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
  /** @param {Path} path */
  *rmdir(path) {
    yield [Call.rmdir, toPath(path)];
  },
  /** @param {Path} target @param {Path} path */
  *symlink(target, path) {
    yield [Call.symlink, toPath(target, 'target'), toPath(path)];
  },
  /** @param {Path} path */
  *unlink(path) {
    yield [Call.unlink, toPath(path)];
  },
  /** @param {Path} path @param {Date | number} accessed @param {Date | number} modified */
  *utimes(path, accessed, modified) {
    yield [Call.utime, toPath(path), toTime(accessed), toTime(modified)];
  },
  /** @param {Path} prefix @param {object} [options] */
  *mkdtemp(prefix, options) {
    return encodeName(yield [Call.mkdtemp, `${toPath(prefix, 'prefix')}XXXXXX`], toOptions(options).encoding);
  },
  /** @param {Path} path @param {object} [options] */
  *readlink(path, options) {
    return encodeName(yield [Call.readlink, toPath(path)], toOptions(options).encoding);
  },
  /** @param {Path} path @param {object} [options] */
  *realpath(path, options) {
    return encodeName(yield [Call.realpath, toPath(path) || '.'], toOptions(options).encoding);
  },
  /** @param {number} fd @param {object} [options] */
  fstat: (fd, options) => statOf(Call.fstat, toFd(fd), options),
  /** @param {Path} path @param {object} [options] */
  lstat: (path, options) => statOf(Call.lstat, toPath(path), options),
  /** @param {Path} path @param {object} [options] */
  stat: (path, options) => statOf(Call.stat, toPath(path), options),
  /** @param {Path} path @param {number} length */
  truncate: (path, length) => withFile(toPath(path), 'r+', 0, (fd) => operations.ftruncate(fd, length)),
  /** @param {Path | number} file @param {string | ArrayBufferView} data @param {object} [options] */
  appendFile: (file, data, options) => operations.writeFile(file, data, { flag: 'a', ...toOptions(options) }),

  /** @param {number} fd @param {number} [length] */
  *ftruncate(fd, length = 0) {
    validateInteger(length, 'len');
    yield [Call.ftruncate, toFd(fd), Math.max(length, 0)];
  },

  /** @param {number} fd @param {ArrayBufferView} buffer @param {...unknown} range */
  *read(fd, buffer, ...range) {
    if (!ArrayBuffer.isView(buffer)) throw invalidType('buffer', ['Buffer', 'TypedArray', 'DataView'], buffer);
    const [bytes, position] = selectRange(toBytes(buffer, 'buffer'), range);
    let done = 0,
      piece;
    do {
      piece = yield [Call.read, toFd(fd), position < 0 ? -1 : position + done, bytes.length - done];
      bytes.set(piece, done);
      done += piece.length;
    } while (piece.length === TRANSFER_LIMIT && done < bytes.length);
    return done;
  },

  /**
   * @param {number} fd
   * @param {string | ArrayBufferView} data
   * @param {...unknown} rest A range, or for a string a position and an encoding.
   */
  write(fd, data, ...rest) {
    const isText = typeof data === 'string';
    return writeAll(
      toFd(fd),
      ...selectRange(toBytes(data, 'buffer', rest[1]), isText ? [0, undefined, rest[0]] : rest),
    );
  },

  /** @param {unknown} file @param {object | string} [options] */
  *readFile(file, options) {
    const { encoding, flag = 'r' } = toOptions(options),
      isText = encoding === 'utf8' || encoding === 'utf-8';
    const read = function* (source) {
      return yield [READ_FILE, source, isText];
    };
    const contents = yield* flag === 'r' && typeof file !== 'number'
      ? read(toPath(file))
      : withFile(file, flag, 0o666, read);
    if (isText) return contents;
    const buffer = require('buffer').Buffer.from(contents);
    return encoding && encoding !== 'buffer' ? buffer.toString(encoding) : buffer;
  },

  /** @param {unknown} file @param {string | ArrayBufferView} data @param {object | string} [options] */
  writeFile(file, data, options) {
    const { encoding, flag, mode, flush } = toOptions(options),
      bytes = toBytes(data, 'data', encoding);
    return withFile(file, flag || 'w', mode, function* (fd) {
      yield* writeAll(fd, bytes, -1);
      if (flush) yield [Call.fsync, fd];
    });
  },

  /** @param {unknown} path @param {{recursive?: boolean, mode?: number} | number | string} [options] */
  *mkdir(path, options) {
    const mode = toMode((typeof options === 'object' ? options?.mode : options) ?? 0o777);
    if (!options?.recursive) return yield [Call.mkdir, toPath(path), mode];
    return yield* makeFolders(toPath(path), mode);
  },

  /**
   * @param {unknown} path
   * @param {{encoding?: string, recursive?: boolean, withFileTypes?: boolean} | string} [options]
   */
  *readdir(path, options) {
    const { encoding, recursive, withFileTypes } = toOptions(options),
      root = toPath(path),
      folders = [''],
      results = [];
    for (const folder of folders) {
      const parent = folder ? require('path').join(root, folder) : root,
        list = yield [Call.scandir, parent];
      for (let i = 0; i < list.length; i += 2) {
        const name = list[i],
          relative = folder ? `${folder}/${name}` : name;
        if (withFileTypes || recursive)
          list[i + 1] ||= typeOfMode((yield* statOf(Call.lstat, `${parent}/${name}`)).mode);
        const entry = new Dirent(encodeName(name, encoding), list[i + 1], parent);
        results.push(withFileTypes ? entry : encodeName(relative, encoding));
        if (recursive && entry.isDirectory()) folders.push(relative);
      }
    }
    return results;
  },

  /** @param {unknown} file @param {{force?: boolean, recursive?: boolean}} [options] */
  *rm(file, options) {
    const path = toPath(file),
      stats = yield* statOf(Call.lstat, path, { throwIfNoEntry: !options?.force });
    if (stats?.isDirectory() && !options?.recursive) {
      const error = codedError(
        Error,
        'ERR_FS_EISDIR',
        `Path is a directory: rm returned EISDIR (is a directory) ${path}`,
      );
      throw Object.assign(error, { name: 'SystemError', errno: 21, syscall: 'rm', path });
    }
    if (stats) yield* removeTree(path);
  },
};

module.exports = { operations, runLater, runNow };
