// node:module.
'use strict';

const natives = binding('loader');
const { Module, isBuiltin } = natives;

/**
 * @param {string | URL} filename
 * @returns {Function}
 */
function createRequire(filename) {
  const name = typeof filename?.href === 'string' ? filename.href : filename;
  if (typeof name === 'string' && name.startsWith('/')) return natives.createRequire(name);
  const path = typeof name === 'string' ? /^file:\/\/(?:localhost)?(\/[^?#]*)/.exec(name)?.[1] : undefined;
  if (path !== undefined) return natives.createRequire(decodeURIComponent(path));
  const reason = 'must be a file URL object, file URL string, or absolute path string';
  throw new (require('internal/core/errors').codes.ERR_INVALID_ARG_VALUE)('filename', filename, reason);
}

module.exports = Object.assign(Module, {
  Module,
  createRequire,
  isBuiltin,
  builtinModules: Object.freeze(natives.builtinNames().sort()),
  _cache: natives.cache,
  _nodeModulePaths: (directory) => require('internal/node/modules').nodeModulePaths(directory),
});
