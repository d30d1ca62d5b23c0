// fs.glob: walks only the folders that a pattern can lead into. No wildcard follows a link, so every walk ends.
'use strict';
const { Call } = binding('fs');
const { invalidType, validateObject, validateString } = require('internal/core/errors');
const { toPath } = require('internal/node/fs/arguments');
const { ANY_DEPTH, compile, matches } = require('internal/node/fs/glob_pattern');
const { nameText } = require('internal/node/fs/names');
const { tolerating } = require('internal/node/fs/run');
const { Dirent, summarize } = require('internal/node/fs/stats');
const path = /** @type {any} */ (require('path'));

/** @template [T=any] @typedef {import('./run').Steps<T>} Steps */
/** @typedef {import('./glob_pattern').Segment} Segment */

/** What cannot be looked at does not match. Other errors, such as running out of descriptors, would hide files. */
const UNREACHABLE = ['ENOENT', 'ENOTDIR', 'EACCES', 'ELOOP', 'ENAMETOOLONG', 'EPERM'];
/** As in uv_dirent_type_t. */
const [FOLDER, LINK] = [2, 3];

/** @param {unknown} patterns @param {string} name @returns {string[]} */
function listOf(patterns, name) {
  if (!Array.isArray(patterns)) validateString(patterns, name);
  const list = /** @type {string[]} */ ([patterns].flat());
  list.forEach((pattern, index) => validateString(pattern, `${name}[${index}]`));
  return list;
}

class Search {
  /** @type {Map<string, unknown>} By path, as several patterns may find the same. */
  found = new Map();
  /** @type {Map<string, [string, number][]>} */
  #listings = new Map();
  #root;
  #withFileTypes;
  /** @type {(file: string, type: number) => boolean} */
  #excludes = () => false;

  /** @param {Record<string, any>} options */
  constructor({ cwd = '.', exclude, withFileTypes }) {
    this.#root = nameText(toPath(cwd, 'options.cwd'));
    this.#withFileTypes = Boolean(withFileTypes);
    if (typeof exclude === 'function') {
      this.#excludes = (file, type) => exclude(this.#resultFor(file, type));
    } else if (Array.isArray(exclude)) {
      const root = path.resolve(this.#root).split('/').filter(Boolean);
      const anchor = (/** @type {Segment[]} */ segments) => (segments[0] === '' ? segments : [...root, ...segments]).filter((each) => each !== '' && each !== '.');
      const patterns = listOf(exclude, 'options.exclude').flatMap(compile).map(anchor);
      this.#excludes = (file) => patterns.some((segments) => matches(segments, path.resolve(this.#root, file).split('/').filter(Boolean)));
    } else if (exclude !== undefined && exclude !== null) throw invalidType('options.exclude', ['string[]', 'function'], exclude);
  }

  /** @param {string} file */
  #locate(file) {
    return file[0] === '/' ? file : path.join(this.#root, file);
  }

  /** @param {string} file @param {number} type */
  #resultFor(file, type) {
    return this.#withFileTypes ? new Dirent(path.basename(this.#locate(file)), type, path.dirname(this.#locate(file))) : file;
  }

  /** @param {string} file @param {number} call @returns {Steps<number>} 0 if it is not there */
  *#typeOf(file, call) {
    const list = yield* tolerating([call, this.#locate(file)], ...UNREACHABLE);
    return list ? summarize(list).type : 0;
  }

  /** @param {string} folder @returns {Steps<[string, number][]>} names and types */
  *#list(folder) {
    let entries = this.#listings.get(folder);
    if (entries) return entries;
    const list = (yield* tolerating([Call.scandir, this.#locate(folder)], ...UNREACHABLE)) ?? [];
    this.#listings.set(folder, (entries = []));
    for (let i = 0; i < list.length; i += 2) {
      const name = nameText(list[i]);
      entries.push([name, list[i + 1] || (yield* this.#typeOf(path.join(folder, name), Call.lstat))]);
    }
    return entries;
  }

  /** @param {string} file which has matched so far @param {number} type @param {Segment[]} segments the rest @returns {Steps<void>} */
  *walk(file, type, segments) {
    if (segments.length === 0) return void this.found.set(file, this.#resultFor(file, type));
    const [segment, ...rest] = segments;
    if (type !== FOLDER && (type !== LINK || (yield* this.#typeOf(file, Call.stat)) !== FOLDER)) return;
    if (typeof segment === 'string') {
      const child = segment === '' ? file : path.join(file, segment);
      const childType = yield* this.#typeOf(child, Call.lstat);
      if (childType !== 0 && (child === file || !this.#excludes(child, childType))) yield* this.walk(child, childType, rest);
      return;
    }
    if (segment === ANY_DEPTH) yield* this.walk(file, type, rest);
    for (const [name, childType] of yield* this.#list(file)) {
      if (childType !== FOLDER && rest.length > 0) continue;
      if (segment === ANY_DEPTH ? name[0] === '.' : !segment.test(name)) continue;
      const child = path.join(file, name);
      if (!this.#excludes(child, childType)) yield* this.walk(child, childType, segment === ANY_DEPTH && childType === FOLDER ? segments : rest);
    }
  }
}

/** @param {unknown} patterns @param {object} [options] @returns {Steps<unknown[]>} */
function* glob(patterns, options = {}) {
  validateObject(options, 'options');
  require('internal/core/missing').refuseOptions(options, 'glob', 'followSymlinks', 'maxDepth');
  const search = new Search(options);
  for (const segments of listOf(patterns, 'patterns').filter(Boolean).flatMap(compile)) {
    yield* search.walk(segments[0] === '' ? '/' : '.', FOLDER, segments);
  }
  return [...search.found.values()];
}

module.exports = { glob };
