// The steps of require() that packages replace: Module._load, _resolveFilename and _extensions, and a module's `require`,
// `load` and `_compile`. Once this file has loaded, C asks it whether any has been, and otherwise does them all itself.
'use strict';
const natives = binding('loader');
const hooks = require('internal/node/loaders/hooks');
const { nodeModulePaths, resolveWithOptions } = require('internal/node/modules');
const process = require('process');

/** @typedef {{id: string, filename: string | null, path: string, exports: unknown, loaded: boolean, children: object[], load(filename: string): void, _compile(text: string, filename: string, format?: string): unknown}} Instance */

const { Module } = natives;
/** What the load hooks have given for a file that is about to be evaluated. @type {Map<string, import('internal/node/loaders/hooks').Loaded>} */
const preloaded = new Map();

/** @param {Instance | null | undefined} parent @returns {string} */
const filenameOf = (parent) => natives.resolvePath(process.cwd(), parent?.filename ?? '[module]');

/** @param {string} request @param {Instance | null} [parent] @param {boolean} [isMain] @param {{paths?: string[]}} [options] @returns {string} */
function resolveFilename(request, parent, isMain, options) {
  const from = filenameOf(parent);
  /** @param {string} specifier */
  const resolve = (specifier) => resolveWithOptions(specifier, options ?? {}, natives.resolvePath(from, '..'), from);
  const added = Object.keys(Module._extensions).filter((extension) => !(extension in usualExtensions));
  let failure;
  for (const suffix of ['', ...added, ...added.map((extension) => `/index${extension}`)]) {
    try {
      return resolve(request + suffix);
    } catch (/** @type {any} */ error) {
      if (suffix === '' && error.code !== 'MODULE_NOT_FOUND') throw error;
      failure ??= error;
    }
  }
  throw failure;
}

/** @param {string} request @param {Instance | null | undefined} parent @param {{paths?: string[]}} [options] @returns {string} */
function resolveThroughHooks(request, parent, options) {
  /** @param {string} specifier @param {string | undefined} parentUrl */
  const resolve = (specifier, parentUrl) => {
    const isMoved = parentUrl?.startsWith('file:') && hooks.toName(parentUrl) !== filenameOf(parent);
    return Module._resolveFilename(specifier.startsWith('file:') ? hooks.toName(specifier) : specifier, isMoved ? { filename: hooks.toName(`${parentUrl}`) } : parent, false, options);
  };
  return hooks.areRegistered() ? hooks.resolveRequire(request, filenameOf(parent), resolve) : resolve(request, undefined);
}

/** @param {string} filename @param {Instance | null | undefined} parent @param {boolean} [isMain] @returns {unknown} */
function loadFile(filename, parent, isMain) {
  if (natives.namesBuiltin(filename)) {
    const loaded = hooks.areRegistered() && Module._cache[filename] === undefined ? hooks.load(filename, 'require') : undefined;
    if (loaded?.format === 'builtin' || (loaded === undefined && Module._cache[filename] === undefined)) return natives.requireBuiltin(filename);
    if (loaded) preloaded.set(filename, loaded);
  }
  if (Module._cache[filename] !== undefined) return Module._cache[filename].exports;
  const module = (Module._cache[filename] = new Module(filename, parent));
  if (isMain || preloaded.get(filename)?.isMain) natives.becomeMain(module);
  let hasLoaded = false;
  try {
    module.load(filename);
    hasLoaded = true;
  } finally {
    if (!hasLoaded) delete Module._cache[filename];
  }
  parent?.children?.push(module);
  return module.exports;
}

/** @this {Instance} @param {string} filename */
function load(filename) {
  this.filename = filename;
  this.path = natives.resolvePath(filenameOf(this), '..');
  const name = filename.slice(filename.lastIndexOf('/') + 1);
  const extension = [...name.matchAll(/(?<=.)\./g)].map(({ index }) => name.slice(index)).find((suffix) => Module._extensions[suffix]);
  Module._extensions[extension ?? '.js'](this, filename);
  this.loaded = true;
}

/** @param {Instance} module @param {string} filename */
function evaluate(module, filename) {
  const { format, source } = preloaded.get(filename) ?? hooks.load(filename, 'require');
  preloaded.delete(filename);
  if (format !== 'json') return void module._compile(source, filename, format);
  try {
    module.exports = JSON.parse(source);
  } catch (/** @type {any} */ error) {
    throw Object.assign(error, { message: `${filename}: ${error.message}` });
  }
}

/** @this {Instance} @param {string} text @param {string} filename @param {string} [format] */
function compile(text, filename, format) {
  const source = text.replace(/^\ufeff/, '');
  this.filename ??= filename;
  return natives.compile(this, format?.endsWith('typescript') ? natives.stripFile(filename, source) : source, filename, hooks.formatNumber(format));
}

/** @type {Record<string, (module: Instance, filename: string) => unknown>} */
const usualExtensions = { '.js': evaluate, '.json': evaluate, '.node': (module, filename) => natives.refuseAddon(filename) };

const steps = {
  /** @param {string} request @param {Instance | null} [parent] @param {boolean} [isMain] */
  _load: (request, parent, isMain) => loadFile(resolveThroughHooks(request, parent), parent, isMain),
  _resolveFilename: resolveFilename,
};
Object.assign(Module, steps, { _cache: natives.cache, _extensions: Object.assign(Object.create(null), usualExtensions), _nodeModulePaths: nodeModulePaths });
const methods = { require: Module.prototype.require, load, _compile: compile };
for (const [name, value] of Object.entries(methods)) Object.defineProperty(Module.prototype, name, { value, writable: true, configurable: true });

/** @type {(actual: Record<string, unknown>, usual: object) => boolean} */
const differs = (actual, usual) => Object.entries(usual).some(([name, value]) => actual[name] !== value);

function isCustomized() {
  if (hooks.areRegistered() || Module._cache !== natives.cache || Object.keys(Module._extensions).length !== Object.keys(usualExtensions).length) return true;
  return differs(Module, steps) || differs(Module.prototype, methods) || differs(Module._extensions, usualExtensions);
}

natives.askBeforeLoading(isCustomized);

module.exports = {
  _compile: compile,
  loadFile,
  preloaded,
  resolveThroughHooks,
  /** @param {string} request @param {Instance} parent */
  loadRequest: (request, parent) => Module._load(request, parent, false),
  getExtensions: () => Module._extensions,
  /** @param {object} extensions */
  setExtensions: (extensions) => void (Module._extensions = extensions),
};
