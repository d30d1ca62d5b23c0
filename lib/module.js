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

/**
 * @param {string} code
 * @param {{mode?: string, sourceUrl?: string}} [options]
 * @returns {string}
 */
function stripTypeScriptTypes(code, options = {}) {
  const { codes, validateObject, validateString } = require('internal/core/errors');
  validateString(code, 'code');
  validateObject(options, 'options');
  const { mode = 'strip', sourceUrl = '' } = options;
  if (mode !== 'strip') throw new codes.ERR_INVALID_ARG_VALUE('options.mode', mode, "must be one of: 'strip'");
  if (/** @type {any} */ (options).sourceMap) throw new codes.ERR_INVALID_ARG_VALUE('options.sourceMap', true, 'must be one of: false, undefined');
  validateString(sourceUrl, 'options.sourceUrl');
  const stripped = binding('typescript').strip(code.replace(/^\ufeff/, ''), sourceUrl);
  return sourceUrl ? `${stripped}\n\n//# sourceURL=${sourceUrl.replace(/[\n\r\u2028\u2029]/g, encodeURIComponent)}` : stripped;
}

module.exports = Object.assign(Module, {
  stripTypeScriptTypes,
  Module,
  createRequire,
  isBuiltin,
  builtinModules: Object.freeze(natives.builtinNames().sort()),
  registerHooks: require('internal/node/loaders/hooks').registerHooks,
  globalPaths: [],
  wrap: (script) => `(function (exports, require, module, __filename, __dirname) { ${script}\n});`,
  ...require('internal/core/missing').missing('module', 'register'),
});
require('internal/node/loaders/commonjs');
for (const name of ['findSourceMap', 'getSourceMapsSupport', 'setSourceMapsSupport'])
  require('internal/core/lazy').defineLazily(Module, { [name]: () => require('internal/node/source_maps')[name] });
require('internal/core/lazy').defineLazily(Module, { SourceMap: () => require('internal/node/source_map').SourceMap });
