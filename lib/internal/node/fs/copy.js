// fs.cp: copies a file, a link or a tree. It refuses what would destroy its own source.
'use strict';
const { Call } = binding('fs');
const { codedError, validateBoolean, validateFunction, validateObject } = require('internal/core/errors');
const { constants, toModeBits, toPath } = require('internal/node/fs/arguments');
const { childOf, editNames, nameText } = require('internal/node/fs/names');
const { operations } = /** @type {any} */ (require('internal/node/fs/operations'));
const { AWAIT, tolerating } = require('internal/node/fs/run');
const path = /** @type {any} */ (require('path'));

/** @template [T=any] @typedef {import('./run').Steps<T>} Steps */
/** @typedef {import('./names').Name} Name */
/** @typedef {Record<string, any>} Options */

const DEFAULTS = { dereference: false, errorOnExist: false, force: true, preserveTimestamps: false, recursive: false, verbatimSymlinks: false };
const ERRNO = { EEXIST: 17, ENOTDIR: 20, EISDIR: 21, EINVAL: 22 };

/** @param {string} code @param {keyof ERRNO} cause @param {string} message @param {Name} name */
function refusal(code, cause, message, name) {
  const error = codedError(Error, code, `${message}: cp returned ${cause} ${nameText(name)}`);
  return Object.assign(error, { name: 'SystemError', errno: ERRNO[cause], syscall: 'cp', path: nameText(name) });
}

/** @param {Name} name @param {Options} options @returns {Steps} undefined if there is none */
const statOf = (name, options) => operations[options.dereference ? 'stat' : 'lstat'](name, { bigint: true, throwIfNoEntry: false });
/** @param {any} a @param {any} b */
const isSameFile = (a, b) => a?.ino === b.ino && a?.dev === b.dev;
/** @param {Name} name */
const parentOf = (name) => editNames(path.dirname, name);

/** Links may hide that, so this asks the system. @param {any} source @param {Name} to @returns {Steps<boolean>} */
function* liesWithin(source, to) {
  let folder = parentOf(to), real;
  while (!(real = yield* tolerating([Call.realpath, folder], 'ENOENT'))) {
    if (parentOf(folder).length >= folder.length && nameText(folder) === '.') return false;
    folder = parentOf(folder);
  }
  for (; !isSameFile(yield* statOf(real, {}), source); real = parentOf(real)) if (real.length === 1) return false;
  return true;
}

/** @param {Name} from @param {Name} to @param {any} source @param {any} existing @param {Options} options @returns {Steps<void>} */
function* copyFile(from, to, source, existing, options) {
  if (existing && !options.force) {
    if (options.errorOnExist) throw refusal('ERR_FS_CP_EEXIST', 'EEXIST', 'Target already exists', to);
    return;
  }
  if (existing && !(options.mode & constants.COPYFILE_EXCL)) yield [Call.unlink, to];
  yield [Call.copyfile, from, to, options.mode];
  yield [Call.chmod, to, Number(source.mode) & 0o7777];
  if (!options.preserveTimestamps) return;
  const split = (/** @type {bigint} */ time) => [Number(time / 1_000_000_000n), Number(time % 1_000_000_000n)];
  yield [Call.utime, to, ...split(source.atimeNs), ...split(source.mtimeNs)];
}

/** @param {Name} from @param {Name} to @param {any} existing @param {Options} options @returns {Steps<void>} */
function* copyLink(from, to, existing, options) {
  let target = yield [Call.readlink, from];
  if (!options.verbatimSymlinks) target = editNames(path.resolve, yield [Call.realpath, parentOf(from)], target);
  if (existing?.isSymbolicLink()) yield [Call.unlink, to];
  yield [Call.symlink, target, to];
}

/** @param {Name} from @param {Name} to @param {Options} options @param {boolean} isRoot @returns {Steps<void>} */
function* copy(from, to, options, isRoot) {
  if (options.filter && !(yield [AWAIT, options.filter(nameText(from), nameText(to))])) return;
  const source = yield* operations[options.dereference ? 'stat' : 'lstat'](from, { bigint: true });
  const existing = yield* statOf(to, options);
  const isFolder = source.isDirectory();
  if (isSameFile(existing, source)) throw refusal('ERR_FS_CP_EINVAL', 'EINVAL', 'src and dest cannot be the same', to);
  if (existing && isFolder !== existing.isDirectory()) {
    throw isFolder
      ? refusal('ERR_FS_CP_DIR_TO_NON_DIR', 'EISDIR', 'Cannot overwrite non-directory with directory', to)
      : refusal('ERR_FS_CP_NON_DIR_TO_DIR', 'ENOTDIR', 'Cannot overwrite directory with non-directory', to);
  }
  if (isFolder && !options.recursive) throw refusal('ERR_FS_EISDIR', 'EISDIR', 'Recursive option not enabled, cannot copy a directory', from);
  if (isFolder && (isRoot || options.dereference) && (yield* liesWithin(source, to))) {
    throw refusal('ERR_FS_CP_EINVAL', 'EINVAL', `Cannot copy ${nameText(from)} to a subdirectory of self`, to);
  }
  if (source.isSocket()) throw refusal('ERR_FS_CP_SOCKET', 'EINVAL', 'Cannot copy a socket file', from);
  if (source.isFIFO()) throw refusal('ERR_FS_CP_FIFO_PIPE', 'EINVAL', 'Cannot copy a FIFO pipe', from);
  if (isRoot) yield* operations.mkdir(parentOf(to), { recursive: true });
  if (source.isSymbolicLink()) return yield* copyLink(from, to, existing, options);
  if (!isFolder) return yield* copyFile(from, to, source, existing, options);

  // It gets its mode last, since that may forbid writing.
  if (!existing) yield [Call.mkdir, to, 0o700];
  const list = yield [Call.scandir, from];
  for (let i = 0; i < list.length; i += 2) yield* copy(childOf(from, list[i]), childOf(to, list[i]), options, false);
  if (!existing) yield [Call.chmod, to, Number(source.mode) & 0o7777];
}

/** @param {unknown} from @param {unknown} to @param {Options} [given] @returns {Steps<void>} */
function cp(from, to, given = {}) {
  validateObject(given, 'options');
  /** @type {Options} */
  const options = { filter: given.filter, mode: toModeBits(given.mode) };
  for (const [name, fallback] of Object.entries(DEFAULTS)) validateBoolean((options[name] = given[name] ?? fallback), `options.${name}`);
  if (options.filter !== undefined) validateFunction(options.filter, 'options.filter');
  if (options.dereference && options.verbatimSymlinks) {
    throw codedError(TypeError, 'ERR_INCOMPATIBLE_OPTION_PAIR', 'Option "dereference" cannot be used in combination with option "verbatimSymlinks"');
  }
  return copy(toPath(from, 'src'), toPath(to, 'dest'), options, true);
}

module.exports = { cp };
