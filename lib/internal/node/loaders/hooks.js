// module.registerHooks(): a script's own steps for resolving and loading, for both require() and import.
'use strict';
const natives = binding('loader');
const { codedError, validateFunction } = require('internal/core/errors');

/** @typedef {{format: string | undefined, source: string, isMain?: boolean}} Loaded */
/** @typedef {(input: string, context: any, next: Function) => any} Hook */

/** By ModuleFormat, in src/node/modules/file_cache.h. */
const FORMATS = [undefined, 'commonjs', 'module', 'json', undefined, 'builtin'];
/** Oldest first. @type {{resolve?: Hook, load?: Hook}[]} */
let registered = [];
/** The formats that resolve hooks have named, by URL. @type {Map<string, string | undefined>} */
const hints = new Map();
/** That of the worker's own file, if it was resolved here. @type {string | undefined} */
let mainUrl;

/** @param {string} name a path, a URL or a built-in module @returns {string} */
const toUrl = (name) => (name.startsWith('/') ? /** @type {any} */ (require('url')).pathToFileURL(name).href : name.includes(':') ? name : `node:${name}`);
/** @param {string} url @returns {string} */
const toName = (url) => (url.startsWith('file:') ? /** @type {any} */ (require('url')).fileURLToPath(url) : url);
/** @param {string} mode "require" or "import" */
const conditionsFor = (mode) => ['node', mode, 'module-sync'];
/** @param {string | undefined} format */
const formatNumber = (format) => Math.max(FORMATS.indexOf(format?.replace(/-?typescript$/, '') || undefined), 0);
/** @param {string} kind @param {string} name @param {string} expected */
const badResult = (kind, name, expected) => codedError(TypeError, 'ERR_INVALID_RETURN_PROPERTY_VALUE', `Expected ${expected} to be returned for the "${name}" from the "${kind}" hook`);

/** @param {{resolve?: Hook, load?: Hook}} hooks */
function registerHooks({ resolve, load }) {
  if (resolve !== undefined) validateFunction(resolve, 'hooks.resolve');
  if (load !== undefined) validateFunction(load, 'hooks.load');
  const added = { resolve, load, deregister: () => void (registered = registered.filter((other) => other !== added)) };
  registered = [...registered, added];
  natives.hookImports();
  return added;
}

/** Calls the newest hook first. @param {'resolve' | 'load'} kind @param {string} input @param {object} context @param {(input: string, context: any) => object} last */
function runChain(kind, input, context, last) {
  const chain = registered.flatMap((hooks) => hooks[kind] ?? []);
  /** @param {number} index @param {string} given @param {object} merged @returns {any} */
  const step = (index, given, merged) => {
    if (index < 0) return last(given, merged);
    let hasCalledNext = false;
    const result = chain[index](given, merged, (/** @type {string} */ passed, /** @type {object | undefined} */ changes) => {
      hasCalledNext = true;
      return step(index - 1, passed, { ...merged, ...changes });
    });
    if (!hasCalledNext && result?.shortCircuit !== true) throw badResult(kind, 'shortCircuit', 'true');
    return result;
  };
  return step(chain.length - 1, input, context);
}

/** @param {string} specifier @param {{parentURL?: string, conditions: string[]}} context @param {string} mode @returns {string} a URL */
function resolveWithConditions(specifier, { parentURL = '/', conditions }, mode) {
  const parent = toName(parentURL);
  const found = require('internal/node/resolver').resolve(specifier, natives.resolvePath(parent, '..'), mode === 'import', parent, [...conditions]);
  if (typeof found !== 'string') throw require('internal/core/errors').fromResolver(/** @type {any} */ (found));
  return toUrl(found);
}

/** @param {string} specifier @param {string} mode @param {object} context @param {(specifier: string, context: any) => string} resolveUsually @returns {string} a URL */
function resolve(specifier, mode, context, resolveUsually) {
  const result = runChain('resolve', specifier, { ...context, conditions: conditionsFor(mode) }, (given, merged) => {
    const namesPackage = !/^(\.{0,2}(\/|$)|[\w+.-]+:)/.test(given) && !natives.namesBuiltin(given);
    const hasOwnConditions = merged.conditions && `${[...merged.conditions]}` !== `${conditionsFor(mode)}`;
    return { url: namesPackage && hasOwnConditions ? resolveWithConditions(given, merged, mode) : resolveUsually(given, merged) };
  });
  if (typeof result?.url !== 'string') throw badResult('resolve', 'url', 'a URL string');
  if (result.format) hints.set(result.url, result.format);
  return result.url;
}

/** @param {string} url @param {{format?: string}} context @returns {{format: string | undefined, source: string | null}} */
function loadUsually(url, { format }) {
  if (url.startsWith('node:') || url.startsWith('mayfly:')) return { format: 'builtin', source: null };
  if (url.startsWith('data:')) {
    const [isJson, source] = require('internal/node/modules').parseDataUrl(url);
    return { format: format ?? (isJson ? 'json' : 'module'), source };
  }
  if (!url.startsWith('file:')) throw codedError(Error, 'ERR_UNSUPPORTED_ESM_URL_SCHEME', `Only file:, data: and node: URLs can be loaded without a hook. Received '${url}'`);
  const path = toName(url), found = FORMATS[natives.formatOf(path)];
  return { format: format ?? (/\.[cm]?ts$/.test(path) ? `${found ? `${found}-` : ''}typescript` : found), source: natives.readSource(path) };
}

/** @param {string} name @param {string} mode @param {object} [importAttributes] @returns {Loaded} */
function load(name, mode, importAttributes = {}) {
  const url = toUrl(name), context = { format: hints.get(url), conditions: conditionsFor(mode), importAttributes };
  hints.delete(url);
  const { format, source } = runChain('load', url, context, loadUsually) ?? {};
  if (typeof source === 'string' || format === 'builtin') return { format, source };
  if (format === 'commonjs' && (source === null || source === undefined)) return { format, source: natives.readSource(toName(url)) };
  if (!ArrayBuffer.isView(source) && !(source instanceof ArrayBuffer)) throw badResult('load', 'source', 'a string, an ArrayBuffer, or a TypedArray');
  return { format, source: new (/** @type {any} */ (require('util')).TextDecoder)().decode(source) };
}

/** @param {string} request @param {string} parent @param {(specifier: string, parentUrl: string | undefined) => string} resolveUsually @returns {string} */
function resolveRequire(request, parent, resolveUsually) {
  const context = { parentURL: toUrl(parent), importAttributes: undefined };
  return toName(resolve(request, 'require', context, (specifier, { parentURL }) => toUrl(resolveUsually(specifier, parentURL))));
}

/** For C. @param {string} specifier @param {string} location @param {object} [attributes] @returns {string | undefined} a URL, unless there is no hook */
function resolveImport(specifier, location, attributes) {
  if (registered.length === 0) return undefined;
  const context = { parentURL: location === '' ? undefined : toUrl(location), importAttributes: { ...attributes } };
  const url = resolve(specifier, 'import', context, (given, { parentURL }) => natives.resolveImport(given, toName(parentURL ?? '/')));
  if (location === '') mainUrl = url;
  return url;
}

/** For C. @param {string} url @param {string} name @param {object} [attributes] @returns {[number, string | undefined]} its format, and its JavaScript or JSON */
function loadImport(url, name, attributes) {
  const loaded = load(url, 'import', { ...attributes }), { format, source } = loaded;
  if (format === 'builtin') return [formatNumber(format), undefined];
  // For the case that it turns out to be CommonJS.
  if (formatNumber(format) < formatNumber('module')) require('internal/node/loaders/commonjs').preloaded.set(name, { ...loaded, isMain: url === mainUrl });
  return [formatNumber(format), format?.endsWith('typescript') ? natives.stripFile(name, source) : source];
}

module.exports = { areRegistered: () => registered.length > 0, formatNumber, load, loadImport, registerHooks, resolveImport, resolveRequire, toName };
