// node:fs: the blocking and the callback form of each operation.
'use strict';
const { validateFunction } = require('internal/core/errors');
const { constants, toPath, withReadBuffer } = require('internal/node/fs/arguments');
const { operations } = require('internal/node/fs/operations');
const { withoutDots } = require('internal/node/fs/names');
const { runLater, runNow } = require('internal/node/fs/run');
const { Dirent, Stats } = require('internal/node/fs/stats');
const { defineLazily } = require('internal/core/lazy');

const PROMISIFIED = Symbol.for('nodejs.util.promisify.custom');
const fs = { Dirent, Stats, constants };

/**
 * Bad arguments throw at once.
 * @param {Generator} steps
 * @param {Function} callback
 * @param {unknown} [buffer] Of a read or a write, whose callback always gets a count and that.
 */
function runWithCallback(steps, callback, buffer) {
  validateFunction(callback, 'cb');
  const extra = buffer === undefined ? [] : [buffer];
  // From a tick, so that what the callback throws is an uncaught exception and not a rejection.
  runLater(steps, steps.next()).then(
    (result) => process.nextTick(callback, null, ...(result === undefined ? [] : [result, ...extra])),
    (error) => process.nextTick(callback, error, ...(buffer === undefined ? [] : [0, buffer])),
  );
}

/** @param {unknown[]} args @returns {Function | undefined} Their callback, which is taken off with all that follows. */
function takeCallback(args) {
  const index = args.findIndex((each) => typeof each === 'function');
  return index < 0 ? undefined : args.splice(index)[0];
}

/** @param {string} name @param {(...args: unknown[]) => Generator} operation */
function defineForms(name, operation) {
  Object.assign(fs, {
    [name](...args) {
      const callback = takeCallback(args);
      runWithCallback(operation(...args), callback, name === 'write' ? args[1] : undefined);
    },
    [`${name}Sync`]: (...args) => runNow(operation(...args)),
  });
}

for (const [name, operation] of Object.entries(operations)) defineForms(name, operation);

// Unlike their native forms, which ask the system, these take `..` out of the path before they follow its links.
const { realpath: nativeRealpath, realpathSync: nativeRealpathSync } = fs;
defineForms('realpath', (file, options) => operations.realpath(withoutDots(toPath(file)), options));
fs.realpath.native = nativeRealpath;
fs.realpathSync.native = nativeRealpathSync;

/** @param {number} fd @param {Function} [callback] */
fs.close = function close(
  fd,
  callback = (error) => {
    if (error) throw error;
  },
) {
  runWithCallback(operations.close(fd), callback);
};

/** @param {number} fd @param {...unknown} args */
fs.read = function read(fd, ...args) {
  const callback = takeCallback(args),
    [buffer, ...range] = withReadBuffer(args);
  runWithCallback(operations.read(fd, buffer, ...range), callback, buffer);
};

/** @param {unknown} path @returns {boolean} */
fs.existsSync = function existsSync(path) {
  try {
    runNow(operations.access(path));
    return true;
  } catch {
    return false;
  }
};

/** @param {unknown} path @param {(exists: boolean) => void} callback */
fs.exists = function exists(path, callback) {
  validateFunction(callback, 'cb');
  fs.promises
    .access(path)
    .then(
      () => true,
      () => false,
    )
    .then((result) => process.nextTick(callback, result));
};

fs.exists[PROMISIFIED] = (path) => new Promise((resolve) => fs.exists(path, resolve));
for (const [name, count] of [
  ['read', 'bytesRead'],
  ['write', 'bytesWritten'],
]) {
  const call = fs[name];
  call[PROMISIFIED] = (...args) =>
    new Promise((resolve, reject) => {
      call(...args, (error, size, buffer) => (error ? reject(error) : resolve({ [count]: size, buffer })));
    });
}

/** @param {unknown} path @param {object | string} [options] */
fs.createReadStream = (path, options) => new fs.ReadStream(path, options);
/** @param {unknown} path @param {object | string} [options] */
fs.createWriteStream = (path, options) => new fs.WriteStream(path, options);

// Packages often import these and never call them.
for (const name of ['watch', 'watchFile', 'unwatchFile'])
  defineLazily(fs, { [name]: () => require('internal/core/missing').missing('fs', name)[name] });

defineLazily(fs, {
  promises: () => require('fs/promises'),
  Dir: () => require('internal/node/fs/dir').Dir,
  ReadStream: () => require('internal/node/fs/streams').ReadStream,
  WriteStream: () => require('internal/node/fs/streams').WriteStream,
});

module.exports = fs;
