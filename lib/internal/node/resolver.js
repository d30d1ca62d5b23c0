// Node's resolution rules, for all but a path that names a file. https://nodejs.org/api/esm.html#resolution-algorithm
// This runs in a realm of its own, with none of Node's globals, and only when the process has no fresh answer.
'use strict';

const { probe, readPackage, resolvePath, namesBuiltin } = binding('loader');

const extensions = ['.js', '.json', '.node'];

/** Thrown inside this file, and returned from it. */
class Failure {
  /**
   * @param {string} code
   * @param {string} message
   * @param {boolean} [isTypeError]
   */
  constructor(code, message, isTypeError = false) {
    this.code = code;
    this.message = message;
    this.isTypeError = isTypeError;
  }
}

/** @typedef {{isImport: boolean, conditions: string[], from: string}} Request `from` is the tail of a message. */

/**
 * @param {string} directory
 * @returns {string[]} it, and those above it
 */
function ancestors(directory) {
  const all = [resolvePath('', directory)];
  while (all.at(-1) !== '/') all.push(resolvePath(all.at(-1), '..'));
  return all;
}

/**
 * @param {string[]} paths
 * @returns {string | undefined} the real path of the first that is a file
 */
function firstFile(paths) {
  for (const path of paths) {
    const found = probe(path);
    if (typeof found === 'string') return found;
  }
  return undefined;
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function withExtensions(path) {
  return extensions.map((extension) => path + extension);
}

/**
 * By `main`, or else an index.
 * @param {string} directory
 * @returns {string | undefined}
 */
function findInDirectory(directory) {
  const main = readPackage(directory)?.main;
  const path = typeof main === 'string' && main !== '' ? resolvePath(directory, main) : undefined;
  const mains = path === undefined ? [] : [path, ...withExtensions(path), ...withExtensions(`${path}/index`)];
  return firstFile([...mains, ...withExtensions(`${directory}/index`)]);
}

/**
 * As require() looks for a path.
 * @param {string} directory
 * @param {string} specifier
 * @returns {string | undefined}
 */
function findLoosely(directory, specifier) {
  const path = resolvePath(directory, specifier);
  const namesDirectory = /(^|\/)\.{0,2}$/.test(specifier);
  const file = namesDirectory ? undefined : firstFile([path, ...withExtensions(path)]);
  return file ?? (probe(path) === true ? findInDirectory(path) : undefined);
}

/**
 * @param {string} path
 * @param {Request} request
 * @returns {string}
 */
function findExactly(path, request) {
  const found = probe(path);
  if (typeof found === 'string') return found;
  if (!request.isImport) throw new Failure('MODULE_NOT_FOUND', `Cannot find module '${path}'`);
  if (!found) throw new Failure('ERR_MODULE_NOT_FOUND', `Cannot find module '${path}'${request.from}`);
  const message = `Directory import '${path}' is not supported resolving ES modules${request.from}`;
  throw new Failure('ERR_UNSUPPORTED_DIR_IMPORT', message);
}

/**
 * The nearest package.json.
 * @param {string} directory
 * @returns {{root: string, config: any} | undefined}
 */
function findScope(directory) {
  for (const root of ancestors(directory)) {
    if (root.endsWith('/node_modules')) break;
    const config = readPackage(root);
    if (config !== undefined) return { root, config };
  }
  return undefined;
}

/**
 * @param {string} path
 * @returns {boolean} whether it has a segment that could lead out of a package
 */
function escapes(path) {
  return /(^|[/\\])(\.\.?|node_modules)([/\\]|$)/i.test(path);
}

/**
 * @param {string} text
 * @returns {string}
 */
function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/**
 * @typedef {object} Match
 * @property {string} root the package's directory
 * @property {string} field "exports" or "imports"
 * @property {string} key
 * @property {string} [star] what the key's * has matched
 */

/**
 * @param {unknown} target
 * @param {Match} match
 * @param {Request} request
 * @returns {Failure}
 */
function invalidTarget(target, { root, field, key }, request) {
  const place = `defined for '${key}' in the package config ${root}/package.json${request.from}`;
  return new Failure('ERR_INVALID_PACKAGE_TARGET', `Invalid "${field}" target ${JSON.stringify(target)} ${place}`);
}

/**
 * @param {string} target
 * @param {Match} match
 * @param {Request} request
 * @returns {string}
 */
function resolveTargetString(target, match, request) {
  const filled = match.star === undefined ? target : target.replaceAll('*', () => match.star);
  if (match.field === 'imports' && !/^\.{0,2}\//.test(target)) {
    return namesBuiltin(filled) ? filled : resolvePackageStrictly(filled, match.root, request);
  }
  if (!target.startsWith('./') || escapes(decode(target.slice(2)))) throw invalidTarget(target, match, request);
  if (match.star !== undefined && escapes(decode(match.star))) {
    const message = `Invalid module "${match.key.replace('*', () => match.star)}": it leaves the pattern "${match.key}"`;
    throw new Failure('ERR_INVALID_MODULE_SPECIFIER', `${message} of ${match.root}/package.json${request.from}`, true);
  }
  return findExactly(resolvePath(match.root, decode(filled)), request);
}

/**
 * @param {unknown} target
 * @param {Match} match
 * @param {Request} request
 * @returns {string | null | undefined} null if it is withheld; undefined if no condition applies
 */
function resolveTarget(target, match, request) {
  if (typeof target === 'string') return resolveTargetString(target, match, request);
  if (target === null) return null;
  if (typeof target !== 'object') throw invalidTarget(target, match, request);
  if (Array.isArray(target)) {
    let outcome = target.length === 0 ? null : undefined;
    for (const choice of target) {
      try {
        const found = resolveTarget(choice, match, request);
        if (found) return found;
        if (found === null) outcome = null;
      } catch (failure) {
        if (failure.code !== 'ERR_INVALID_PACKAGE_TARGET') throw failure;
        outcome = failure;
      }
    }
    if (outcome) throw outcome;
    return outcome;
  }
  for (const condition of Object.keys(target)) {
    const applies = condition === 'default' || request.conditions.includes(condition);
    const found = applies ? resolveTarget(target[condition], match, request) : undefined;
    if (found !== undefined) return found;
  }
  return undefined;
}

/**
 * @param {Record<string, unknown>} map
 * @param {string} name
 * @param {{root: string, field: string}} place
 * @param {Request} request
 * @returns {string | null | undefined}
 */
function resolveInMap(map, name, place, request) {
  if (Object.hasOwn(map, name) && !name.includes('*')) return resolveTarget(map[name], { ...place, key: name }, request);
  const patterns = Object.keys(map).filter((key) => {
    const parts = key.split('*');
    return parts.length === 2 && name.length >= key.length && name.startsWith(parts[0]) && name.endsWith(parts[1]);
  });
  const [key] = patterns.sort((a, b) => b.indexOf('*') - a.indexOf('*') || b.length - a.length);
  if (key === undefined) return undefined;
  const star = name.slice(key.indexOf('*'), name.length - (key.length - key.indexOf('*') - 1));
  return resolveTarget(map[key], { ...place, key, star }, request);
}

/**
 * @param {string} root
 * @param {unknown} field its `exports`
 * @param {string} subpath "." or "./name"
 * @param {Request} request
 * @returns {string}
 */
function resolveExport(root, field, subpath, request) {
  const file = `${root}/package.json`;
  const keys = typeof field === 'object' ? Object.keys(field) : [];
  const subpathCount = keys.filter((key) => key.startsWith('.')).length;
  if (subpathCount > 0 && subpathCount < keys.length) {
    const problem = '"exports" cannot have both subpaths and conditions as keys';
    throw new Failure('ERR_INVALID_PACKAGE_CONFIG', `Invalid package config ${file}: ${problem}`);
  }
  const found = resolveInMap(subpathCount > 0 ? field : { '.': field }, subpath, { root, field: 'exports' }, request);
  if (found) return found;
  const problem = subpath === '.' ? 'No "exports" main defined' : `Package subpath '${subpath}' is not defined by "exports"`;
  throw new Failure('ERR_PACKAGE_PATH_NOT_EXPORTED', `${problem} in ${file}${request.from}`);
}

/**
 * @param {string} specifier
 * @param {string} directory
 * @param {Request} request
 * @returns {string | undefined}
 */
function resolvePackage(specifier, directory, request) {
  const [name] = /^(@[^/]*\/)?[^/]*/.exec(specifier);
  const subpath = `.${specifier.slice(name.length)}`;
  const scope = findScope(directory);
  if (scope?.config?.name === name && (scope.config.exports ?? null) !== null) {
    return resolveExport(scope.root, scope.config.exports, subpath, request);
  }
  for (const parent of ancestors(directory)) {
    const modules = resolvePath(parent, 'node_modules');
    if (parent.endsWith('/node_modules') || probe(modules) !== true) continue;
    const root = `${modules}/${name}`;
    const isThere = probe(root) === true;
    const field = isThere ? (readPackage(root)?.exports ?? null) : null;
    if (field !== null) return resolveExport(root, field, subpath, request);
    if (request.isImport && isThere) {
      return subpath === '.' ? findInDirectory(root) : findExactly(resolvePath(root, decode(subpath)), request);
    }
    const found = request.isImport ? undefined : findLoosely(modules, specifier);
    if (found) return found;
  }
  return undefined;
}

/**
 * @param {string} specifier
 * @param {string} directory
 * @param {Request} request
 * @returns {string}
 */
function resolvePackageStrictly(specifier, directory, request) {
  const found = resolvePackage(specifier, directory, request);
  if (found) return found;
  if (!request.isImport) throw new Failure('MODULE_NOT_FOUND', `Cannot find module '${specifier}'`);
  throw new Failure('ERR_MODULE_NOT_FOUND', `Cannot find package '${specifier}'${request.from}`);
}

/**
 * @param {string} specifier
 * @param {string} directory
 * @param {Request} request
 * @returns {string}
 */
function resolveAny(specifier, directory, request) {
  if (/^(\.{0,2}\/|\.\.?$)/.test(specifier)) {
    const found = request.isImport
      ? findExactly(resolvePath(directory, specifier), request)
      : findLoosely(directory, specifier);
    if (found) return found;
    throw new Failure('MODULE_NOT_FOUND', `Cannot find module '${specifier}'`);
  }
  if (specifier.startsWith('#')) {
    const scope = findScope(directory);
    const map = scope?.config?.imports;
    const found = map && resolveInMap(map, specifier, { root: scope.root, field: 'imports' }, request);
    if (found) return found;
    if (map || request.isImport) {
      const place = scope ? ` in package ${scope.root}/package.json` : '';
      const message = `Package import specifier "${specifier}" is not defined${place}${request.from}`;
      throw new Failure('ERR_PACKAGE_IMPORT_NOT_DEFINED', message, true);
    }
  }
  return resolvePackageStrictly(specifier, directory, request);
}

/**
 * For C, and for a resolve hook that has conditions of its own. Such a hook runs this in its own realm, with no cache.
 * @param {string} specifier
 * @param {string} directory
 * @param {boolean} isImport
 * @param {string} [parent] the file that asks
 * @param {string[]} [conditions]
 * @returns {string | object} a real path, a built-in module's name, or what errors.fromResolver() takes
 */
exports.resolve = function resolve(specifier, directory, isImport, parent, conditions = ['node', 'module-sync', isImport ? 'import' : 'require']) {
  try {
    return resolveAny(specifier, directory, { isImport, conditions, from: isImport ? ` imported from ${parent}` : '' });
  } catch (failure) {
    if (typeof failure.code !== 'string') throw failure;
    const isTypeError = failure.isTypeError ?? failure instanceof TypeError;
    return { code: failure.code, message: failure.message, isTypeError, parent };
  }
};
