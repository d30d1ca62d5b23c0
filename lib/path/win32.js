// node:path/win32. A path is split into its root and the rest, which follows POSIX's rules but for its separators.
'use strict';
const { validateObject, validateString } = require('internal/core/errors');
const posix = require('path');

/** @param {string} path */
const forward = (path) => path.replaceAll('\\', '/');
/** @param {string} path */
const backward = (path) => path.replaceAll('/', '\\');

/** `device` is a drive, a share or a namespace; `root` is as written. @param {string} path */
function split(path) {
  validateString(path, 'path');
  const [root, server, share, drive = ''] = /** @type {RegExpExecArray} */ (/^(?:\/\/([^/]+)\/+([^/]+)|([a-z]:))?\/?/i.exec(forward(path)));
  const device = server ? `\\\\${server}\\${share}` : drive;
  return { device, root: path.slice(0, root.length), rest: path.slice(root.length), isAbsolute: root.length > drive.length };
}

/** As split(), but what follows a namespace is not part of its name. @param {string} path */
function splitDevice(path) {
  const parts = split(path), [namespace] = /^\\\\[.?](?=\\)/.exec(parts.device) ?? [];
  return namespace ? { ...parts, device: namespace, rest: path.slice(namespace.length) } : parts;
}

/** Without a separator at either end. @param {string} rest @param {boolean} isAbsolute */
const tidy = (rest, isAbsolute) => backward(posix.normalize(`${isAbsolute ? '' : '.'}/${forward(rest)}`).replace(/^\/|^\.\/$|\/$/g, ''));

/** @param {string} path */
function normalize(path) {
  const { device, rest, isAbsolute } = splitDevice(path);
  let body = tidy(rest, isAbsolute) || (isAbsolute ? '' : '.');
  if (body && forward(rest).endsWith('/')) body += '\\';
  // What was relative must not come to look like a drive.
  if (!device && !isAbsolute && /^[a-z]:|:(?:\\|$)/i.test(body)) return `.\\${body}`;
  return device + (isAbsolute ? '\\' : '') + body;
}

/** @param {...string} paths */
function resolve(...paths) {
  let device = '', rest = '', isAbsolute = false;
  for (let i = paths.length - 1; i >= -1 && !(isAbsolute && device); i--) {
    if (i >= 0) validateString(paths[i], `paths[${i}]`);
    const part = splitDevice(i >= 0 ? paths[i] : posix.resolve());
    if (part.device && device && part.device.toLowerCase() !== device.toLowerCase()) continue;
    device ||= part.device;
    if (!isAbsolute) [rest, isAbsolute] = [`${part.rest}/${rest}`, part.isAbsolute];
  }
  return `${device}\\${tidy(rest, true)}`;
}

/** @param {string} path */
function parse(path) {
  const { root, rest } = split(path), { base, ext, name } = posix.parse(forward(rest));
  const start = base ? rest.lastIndexOf(base) : 0;
  return { root, dir: root + rest.slice(0, Math.max(start - 1, 0)), base, ext, name };
}

/** @param {string} path */
function withoutDrive(path) {
  validateString(path, 'path');
  return forward(path).replace(/^[a-z]:/i, '');
}

module.exports = {
  resolve,
  normalize,
  parse,
  /** @param {string} path */
  isAbsolute: (path) => split(path).isAbsolute,
  /** @param {...string} paths */
  join(...paths) {
    for (const path of paths) validateString(path, 'path');
    const parts = paths.filter(Boolean), joined = forward(parts.join('/'));
    // Only the first part can begin the name of a share.
    return normalize(/^[\\/]{2}[^\\/]/.test(parts[0] ?? '') ? joined : joined.replace(/^\/+/, '/'));
  },
  /** @param {string} from @param {string} to */
  relative(from, to) {
    validateString(from, 'from');
    validateString(to, 'to');
    const [source, target] = [from, to].map((path) => resolve(path).split('\\').filter(Boolean));
    let shared = 0;
    while (shared < source.length && source[shared].toLowerCase() === target[shared]?.toLowerCase()) shared++;
    if (shared === 0 && source.length > 0 && (target.length > 0 || split(resolve(from)).device)) return resolve(to);
    return [...source.slice(shared).fill('..'), ...target.slice(shared)].join('\\');
  },
  /** @param {string} path */
  toNamespacedPath(path) {
    if (typeof path !== 'string' || path === '') return path;
    const whole = resolve(path);
    if (whole.length <= 2) return path;
    return /^[a-z]:/i.test(whole) ? `\\\\?\\${whole}` : whole.replace(/^\\\\(?![?.])/, '\\\\?\\UNC\\');
  },
  /** @param {string} path */
  dirname: (path) => parse(path).dir || '.',
  /** @param {string} path @param {string} [suffix] */
  basename: (path, suffix) => posix.basename(withoutDrive(path), suffix),
  /** @param {string} path */
  extname: (path) => posix.extname(withoutDrive(path)),
  /** @param {{root?: string, dir?: string, base?: string, name?: string, ext?: string}} parts */
  format(parts) {
    validateObject(parts, 'pathObject');
    const dir = parts.dir || parts.root, base = posix.format({ base: parts.base, name: parts.name, ext: parts.ext });
    return !dir ? base : dir === parts.root ? dir + base : `${dir}\\${base}`;
  },
  sep: '\\',
  delimiter: ';',
  posix,
};
Reflect.set(module.exports, 'win32', module.exports);
