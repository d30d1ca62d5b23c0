// The operations that can go through a tree of folders: mkdir, readdir and rm.
'use strict';
const { Call } = binding('fs');
const { codedError, validateBoolean, validateInt32, validateObject, validateUint32 } = require('internal/core/errors');
const { toMode, toOptions, toPath } = require('internal/node/fs/arguments');
const { childOf, editNames, encodeName, nameText } = require('internal/node/fs/names');
const { PAUSE, codeOf, tolerating } = require('internal/node/fs/run');
const { Dirent, summarize } = require('internal/node/fs/stats');

/** @template [T=any] @typedef {import('./run').Steps<T>} Steps */
/** @typedef {import('./names').Name} Name */

/** What rm() tries again after, if it is asked to. */
const PASSING_ERRORS = ['EBUSY', 'EMFILE', 'ENFILE', 'ENOTEMPTY', 'EPERM'];

/** @param {Name} path @param {number} mode @returns {Steps<boolean>} False if there is a folder already. */
function* makeFolder(path, mode) {
  try {
    yield [Call.mkdir, path, mode];
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST' && summarize(yield [Call.stat, path]).isFolder) return false;
    throw error;
  }
}

/** @param {Name} path @param {number} mode @returns {Steps<Name | undefined>} The first folder that it made. */
function* makeFolders(path, mode) {
  try {
    return (yield* makeFolder(path, mode)) ? path : undefined;
  } catch (error) {
    const parent = editNames(require('path').dirname, path);
    if (codeOf(error) !== 'ENOENT' || parent.length >= path.length) throw error;
    const first = yield* makeFolders(parent, mode),
      isNew = yield* makeFolder(path, mode);
    return first ?? (isNew ? path : undefined);
  }
}

/** @param {unknown} file @param {any} [options] A mode, or an object. @returns {Steps<Name | undefined>} */
function* mkdir(file, options) {
  const isMode = typeof options === 'number' || typeof options === 'string';
  const { mode = 0o777, recursive = false } = isMode ? { mode: options } : (options ?? {});
  validateBoolean(recursive, 'options.recursive');
  const path = toPath(file);
  if (!recursive) return yield [Call.mkdir, path, toMode(mode)];
  const first = yield* makeFolders(path, toMode(mode));
  return first && nameText(first);
}

/** @param {Name} path @returns {Steps<boolean>} */
function* leadsToFolder(path) {
  const list = yield* tolerating([Call.stat, path], 'ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES');
  return list !== null && summarize(list).isFolder;
}

/** @param {unknown} file @param {object | string} [options] @returns {Steps<unknown[]>} */
function* readdir(file, options) {
  const { encoding, recursive, withFileTypes } = toOptions(options);
  validateBoolean(recursive ?? false, 'options.recursive');
  const root = toPath(file),
    results = [];
  /** @type {Name[]} Relative to the root. */
  const folders = [''];
  for (const folder of folders) {
    const isRoot = folder === '';
    const path = isRoot ? root : childOf(root, folder),
      list = yield [Call.scandir, path];
    let parentPath = isRoot ? root : editNames(require('path').join, root, folder);
    if (typeof root === 'string' && encoding !== 'buffer') parentPath = nameText(parentPath);
    for (let i = 0; i < list.length; i += 2) {
      const name = list[i],
        relative = isRoot ? name : childOf(folder, name);
      // Some file systems leave the type out of a listing.
      if (withFileTypes || recursive) list[i + 1] ||= summarize(yield [Call.lstat, childOf(path, name)]).type;
      /** @type {any} Its tests are added from a table. */
      const entry = new Dirent(encodeName(name, encoding), list[i + 1], parentPath);
      results.push(withFileTypes ? entry : encodeName(relative, encoding));
      if (!recursive) continue;
      if (entry.isDirectory() || (entry.isSymbolicLink() && (yield* leadsToFolder(childOf(path, name)))))
        folders.push(relative);
    }
  }
  return results;
}

/**
 * It tries rmdir before it touches anything inside, since that refuses a path such as `.` or `link/`.
 * @param {Name} root
 * @returns {Steps<void>}
 */
function* removeFolder(root) {
  // A path that ends in `..` leads through what would be removed, so rmdir's refusal of it stands.
  const stack = [{ path: root, isEmptied: /(?:^|\/)\.\.\/*$/.test(nameText(root)) }];
  for (let folder; (folder = stack.pop()); ) {
    const { path, isEmptied } = folder;
    try {
      yield* tolerating([Call.rmdir, path], 'ENOENT');
      continue;
    } catch (error) {
      const mayHaveEntries = ['ENOTEMPTY', 'EEXIST', 'EPERM'].includes(codeOf(error));
      if (isEmptied || !mayHaveEntries) throw error;
    }
    stack.push({ path, isEmptied: true });
    const list = (yield* tolerating([Call.scandir, path], 'ENOENT')) ?? [];
    for (let i = 0; i < list.length; i += 2) {
      const child = childOf(path, list[i]);
      const isGone = (yield* tolerating([Call.unlink, child], 'EISDIR', 'ENOENT')) !== null;
      if (!isGone) stack.push({ path: child, isEmptied: false });
    }
  }
}

/** @param {string} path @returns {Error} */
function isFolderError(path) {
  const error = codedError(Error, 'ERR_FS_EISDIR', `Path is a directory: rm returned EISDIR (is a directory) ${path}`);
  return Object.assign(error, { name: 'SystemError', errno: 21, syscall: 'rm', path });
}

/** @param {unknown} file @param {object} [options] @returns {Steps<void>} */
function* rm(file, options = {}) {
  const path = toPath(file);
  validateObject(options, 'options');
  const { force = false, maxRetries = 0, recursive = false, retryDelay = 100 } = /** @type {any} */ (options);
  validateBoolean(force, 'options.force');
  validateBoolean(recursive, 'options.recursive');
  validateUint32(maxRetries, 'options.maxRetries');
  validateInt32(retryDelay, 'options.retryDelay', 0);
  const list = yield* tolerating([Call.lstat, path], ...(force ? ['ENOENT'] : []));
  if (list === null) return;
  const isFolder = summarize(list).isFolder;
  if (isFolder && !recursive) throw isFolderError(nameText(path));
  for (let attempt = 1; ; attempt++) {
    try {
      yield* isFolder ? removeFolder(path) : tolerating([Call.unlink, path], 'ENOENT');
      return;
    } catch (error) {
      if (!recursive || attempt > maxRetries || !PASSING_ERRORS.includes(codeOf(error))) throw error;
    }
    yield [PAUSE, attempt * retryDelay];
  }
}

module.exports = { mkdir, readdir, rm };
