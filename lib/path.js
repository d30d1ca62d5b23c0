// node:path, for POSIX paths.
'use strict';
const { validateObject, validateString } = require('internal/core/errors');

/**
 * @param {string} path
 * @returns {string[]} Its names, without `.`, and with `..` only at the start of a relative path.
 */
function segmentsOf(path) {
  const kept = [];
  for (const name of path.split('/')) {
    if (name === '..' && (path[0] === '/' || (kept.length > 0 && kept.at(-1) !== '..'))) kept.pop();
    else if (name !== '' && name !== '.') kept.push(name);
  }
  return kept;
}

/** @param {string} path @returns {[number, number]} Where its last name starts and ends. */
function lastName(path) {
  validateString(path, 'path');
  let end = path.length;
  while (path[end - 1] === '/') end--;
  return [end && path.lastIndexOf('/', end - 1) + 1, end];
}

/** @param {string} base */
function extensionOf(base) {
  const dot = base.lastIndexOf('.');
  return dot > 0 && base !== '..' ? base.slice(dot) : '';
}

/** @param {...string} paths @returns {string} */
function resolve(...paths) {
  let joined = '',
    isAbsolute = false;
  for (let i = paths.length - 1; i >= 0 && !isAbsolute; i--) {
    validateString(paths[i], `paths[${i}]`);
    if (paths[i]) joined = `${paths[i]}/${joined}`;
    isAbsolute = paths[i][0] === '/';
  }
  return `/${segmentsOf(isAbsolute ? joined : `${process.cwd()}/${joined}`).join('/')}`;
}

/** @param {string} path @returns {string} */
function normalize(path) {
  validateString(path, 'path');
  const body = segmentsOf(path).join('/'),
    root = path[0] === '/' ? '/' : '';
  return root && !body ? root : root + (body || '.') + (path.endsWith('/') ? '/' : '');
}

module.exports = {
  resolve,
  normalize,
  /** @param {string} path */
  isAbsolute(path) {
    validateString(path, 'path');
    return path[0] === '/';
  },
  /** @param {...string} paths */
  join(...paths) {
    for (const path of paths) validateString(path, 'path');
    return normalize(paths.filter(Boolean).join('/'));
  },
  /** @param {string} from @param {string} to */
  relative(from, to) {
    validateString(from, 'from');
    validateString(to, 'to');
    const source = segmentsOf(resolve(from)),
      target = segmentsOf(resolve(to));
    let shared = 0;
    while (shared < source.length && source[shared] === target[shared]) shared++;
    return [...source.slice(shared).fill('..'), ...target.slice(shared)].join('/');
  },
  /** @param {string} path */
  toNamespacedPath: (path) => path,
  /** @param {string} path */
  dirname(path) {
    const [start] = lastName(path);
    if (start <= 1) return path[0] === '/' ? '/' : '.';
    return start === 2 && path[0] === '/' ? '//' : path.slice(0, start - 1);
  },
  /** @param {string} path @param {string} [suffix] */
  basename(path, suffix) {
    if (suffix !== undefined) validateString(suffix, 'suffix');
    const [start, end] = lastName(path),
      base = path.slice(start, end);
    if (suffix === path) return '';
    return suffix && suffix !== base && base.endsWith(suffix) ? base.slice(0, -suffix.length) : base;
  },
  /** @param {string} path */
  extname(path) {
    const [start, end] = lastName(path);
    return extensionOf(path.slice(start, end));
  },
  /** @param {{root?: string, dir?: string, base?: string, name?: string, ext?: string}} parts */
  format(parts) {
    validateObject(parts, 'pathObject');
    const dir = parts.dir || parts.root,
      base = parts.base || (parts.name || '') + (parts.ext || '').replace(/^[^.]/, '.$&');
    return !dir ? base : dir === parts.root ? dir + base : `${dir}/${base}`;
  },
  /** @param {string} path */
  parse(path) {
    const [start, end] = lastName(path),
      base = path.slice(start, end),
      ext = extensionOf(base),
      root = path[0] === '/' ? '/' : '';
    return {
      root,
      dir: start > 1 ? path.slice(0, start - 1) : root,
      base,
      ext,
      name: base.slice(0, base.length - ext.length),
    };
  },
  sep: '/',
  delimiter: ':',
};
module.exports.posix = module.exports;
require('internal/core/lazy').defineLazily(module.exports, { win32: () => require('path/win32') });
