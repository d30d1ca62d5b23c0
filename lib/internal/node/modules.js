// The rarer parts of the module loaders, which C calls.
'use strict';

const { resolveFrom, resolvePath } = binding('loader');

/**
 * @param {string} directory
 * @returns {string[]} where packages are looked for from there
 */
function nodeModulePaths(directory) {
  const paths = [];
  for (let parent = resolvePath(require('process').cwd(), directory); ; parent = resolvePath(parent, '..')) {
    if (!parent.endsWith('/node_modules')) paths.push(resolvePath(parent, 'node_modules'));
    if (parent === '/') return paths;
  }
}

/**
 * @this {object} a module
 * @param {string[]} value
 */
function setPaths(value) {
  Object.defineProperty(this, 'paths', { value, writable: true, enumerable: true, configurable: true });
}

/**
 * @this {{path?: string}}
 * @returns {string[] | undefined}
 */
function getPaths() {
  if (typeof this.path !== 'string') return undefined;
  setPaths.call(this, nodeModulePaths(this.path));
  return this.paths;
}

/**
 * require.resolve.paths().
 * @param {string} specifier
 * @param {string} directory
 * @returns {string[] | null}
 */
function searchedPaths(specifier, directory) {
  require('internal/core/errors').validateString(specifier, 'request');
  if (binding('loader').namesBuiltin(specifier)) return null;
  return /^\.\.?(\/|$)/.test(specifier) ? [directory] : nodeModulePaths(directory);
}

/**
 * require.resolve() with a second argument.
 * @param {string} specifier
 * @param {{paths?: string[]}} options
 * @param {string} directory
 * @param {string} parent
 * @returns {string}
 */
function resolveWithOptions(specifier, { paths }, directory, parent) {
  if (paths === undefined) return resolveFrom(specifier, directory, parent);
  require('internal/core/errors').validateArray(paths, 'options.paths');
  for (const path of paths) {
    try {
      return resolveFrom(specifier, resolvePath(require('process').cwd(), path), parent);
    } catch (error) {
      if (error.code !== 'MODULE_NOT_FOUND') throw error;
    }
  }
  const message = `Cannot find module '${specifier}'`;
  throw require('internal/core/errors').fromResolver({ code: 'MODULE_NOT_FOUND', message, parent });
}

/**
 * @param {string} url
 * @returns {[boolean, string]} whether it is JSON rather than JavaScript, and its text
 */
function parseDataUrl(url) {
  const [, type, parameters, body] = /^data:([^,;]*)([^,]*),([^#]*)/.exec(url) ?? [];
  const isJson = type === 'application/json';
  if (!isJson && !/^\s*(text|application)\/javascript\s*$/i.test(type)) {
    const { codedError } = require('internal/core/errors');
    if (type === undefined) throw codedError(TypeError, 'ERR_INVALID_URL', 'Invalid URL');
    throw codedError(RangeError, 'ERR_UNKNOWN_MODULE_FORMAT', `Unknown module format: ${type} for URL ${url}`);
  }
  const text = body.replace(/(%[0-9a-f]{2})+/gi, decodeURIComponent);
  return [isJson, parameters.endsWith(';base64') ? require('buffer').Buffer.from(text, 'base64').toString() : text];
}

module.exports = { nodeModulePaths, getPaths, setPaths, searchedPaths, resolveWithOptions, parseDataUrl };
