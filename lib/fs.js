// node:fs: the blocking and the callback form of each operation.
'use strict';
const { validateFunction } = require('internal/errors');
const { constants } = require('internal/fs/arguments');
const { operations, runLater, runNow } = require('internal/fs/operations');
const { Dirent, Stats } = require('internal/fs/stats');
const { defineLazily } = require('internal/lazy');

const PROMISIFIED = Symbol.for('nodejs.util.promisify.custom');
const fs = { Dirent, Stats, constants };

/** Bad arguments throw at once. @param {Generator} steps @param {Function} callback @param {...unknown} extra */
function runWithCallback(steps, callback, ...extra) {
  validateFunction(callback, 'cb');
  // From a tick, so that what the callback throws is an uncaught exception and not a rejection.
  const fail = (error) => process.nextTick(callback, error);
  let first;
  try {
    first = steps.next();
  } catch (error) {
    if (error?.code !== 'ABORT_ERR') throw error;
    fail(error);
    return;
  }
  runLater(steps, first).then(
    (result) => process.nextTick(callback, null, ...(result === undefined ? [] : [result, ...extra])),
    fail,
  );
}

for (const [name, operation] of Object.entries(operations)) {
  Object.assign(fs, {
    [name](...args) {
      const callback = typeof args.at(-1) === 'function' ? args.pop() : undefined;
      runWithCallback(operation(...args), callback, ...(name === 'write' ? [args[1]] : []));
    },
    [`${name}Sync`]: (...args) => runNow(operation(...args)),
  });
}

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
  const callback = args.pop();
  if (!ArrayBuffer.isView(args[0])) args.unshift(args[0]?.buffer ?? require('buffer').Buffer.alloc(16384));
  runWithCallback(operations.read(fd, ...args), callback, args[0]);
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
fs.realpath.native = fs.realpath;
fs.realpathSync.native = fs.realpathSync;
defineLazily(fs, { promises: () => require('fs/promises') });

module.exports = fs;
