// node:vm.
'use strict';
const native = binding('vm');
const {
  codes,
  invalidType,
  invalidValue,
  validateArray,
  validateBoolean,
  validateObject,
  validateOneOf,
  validateString,
} = require('internal/core/errors');
const { defineLazily } = require('internal/core/lazy');
const {
  constants,
  contextOf,
  contexts,
  emptyCachedData,
  importHost,
  runOptions,
  sourceOptions,
} = require('internal/node/vm/options');

const IDENTIFIER = /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u;

/** @param {object | string} [options] A string is the file's name. */
const toOptions = (options = {}) => (typeof options === 'string' ? { filename: options } : options);

/** @param {object} object @returns {boolean} */
function isContext(object) {
  if (typeof object !== 'object' || object === null) throw invalidType('object', 'object', object);
  return contexts.has(object);
}

/** @param {object | symbol} [sandbox] @param {object} [options] @returns {object} */
function createContext(sandbox = {}, options = {}) {
  if (sandbox !== constants.DONT_CONTEXTIFY && isContext(sandbox)) return sandbox;
  validateObject(options, 'options');
  const { name = '', origin = '', codeGeneration = {}, microtaskMode, importModuleDynamically } = options;
  validateString(name, 'options.name');
  validateString(origin, 'options.origin');
  validateObject(codeGeneration, 'options.codeGeneration');
  const { strings = true, wasm = true } = codeGeneration;
  validateBoolean(strings, 'options.codeGeneration.strings');
  validateBoolean(wasm, 'options.codeGeneration.wasm');
  validateOneOf(microtaskMode, 'options.microtaskMode', ['afterEvaluate', undefined]);
  const context = native.makeContext(
    sandbox,
    strings,
    microtaskMode,
    importHost(importModuleDynamically, '', () => object),
  );
  const object = sandbox === constants.DONT_CONTEXTIFY ? context.global : sandbox;
  contexts.set(object, context);
  return object;
}

/** @param {object | symbol} [sandbox] @param {object} [options] Those of runInNewContext(). */
function createContextFor(sandbox, options) {
  const {
    contextName: name,
    contextOrigin: origin,
    contextCodeGeneration: codeGeneration,
    microtaskMode,
  } = options ?? {};
  if (name !== undefined) validateString(name, 'options.contextName');
  if (origin !== undefined) validateString(origin, 'options.contextOrigin');
  return createContext(sandbox, { name, origin, codeGeneration, microtaskMode });
}

/** @param {object} compiled @param {object} options */
function reportCachedData(compiled, { cachedData, produceCachedData }) {
  if (cachedData !== undefined) compiled.cachedDataRejected = true;
  else if (produceCachedData) compiled.cachedDataProduced = false;
  return compiled;
}

class Script {
  /** The last arguments of runScript(). */
  #parts;

  /** @param {string} code @param {object | string} [given] */
  constructor(code, given) {
    const options = toOptions(given);
    validateObject(options, 'options');
    const { filename = 'evalmachine.<anonymous>' } = options;
    validateString(filename, 'options.filename');
    const origin = [filename, ...sourceOptions(options)],
      host = importHost(options.importModuleDynamically, filename, () => this);
    const compiled = native.compileScript(`${code}`, ...origin);
    this.#parts = [compiled, host, ...origin];
    this.sourceMapURL = compiled.sourceMapURL;
    reportCachedData(this, options);
  }

  /** @param {object} [options] */
  runInThisContext(options) {
    return native.runScript(undefined, ...runOptions(options), ...this.#parts);
  }

  /** @param {object} object @param {object} [options] */
  runInContext(object, options) {
    return native.runScript(contextOf(object, 'contextifiedObject'), ...runOptions(options), ...this.#parts);
  }

  /** @param {object | symbol} [sandbox] @param {object} [options] */
  runInNewContext(sandbox, options) {
    return this.runInContext(createContextFor(sandbox, options), options);
  }

  createCachedData() {
    if (!(#parts in Object(this))) throw new codes.ERR_INVALID_THIS('Script');
    return emptyCachedData();
  }
}

/** @param {string} code @param {string[]} [params] @param {object} [options] @returns {Function} */
function compileFunction(code, params = [], options = {}) {
  validateString(code, 'code');
  validateArray(params, 'params');
  validateObject(options, 'options');
  const { filename = '', parsingContext, contextExtensions = [], importModuleDynamically } = options;
  for (const [i, name] of params.entries()) {
    validateString(name, `params[${i}]`);
    if (!IDENTIFIER.test(name)) throw invalidValue(`params[${i}]`, name, 'must be an identifier');
  }
  validateString(filename, 'options.filename');
  validateArray(contextExtensions, 'options.contextExtensions');
  contextExtensions.forEach((extension, i) => validateObject(extension, `options.contextExtensions[${i}]`));
  if (parsingContext !== undefined && !contexts.has(parsingContext))
    throw invalidType('options.parsingContext', 'Context', parsingContext);
  const host = importHost(importModuleDynamically, filename, () => compiled);
  const compiled = native.compileFunction(
    contexts.get(parsingContext),
    params,
    contextExtensions,
    host,
    code,
    filename,
    ...sourceOptions(options),
  );
  return reportCachedData(compiled, options);
}

module.exports = {
  Script,
  compileFunction,
  constants,
  createContext,
  isContext,
  /** @param {string} code @param {object | string} [options] */
  createScript: (code, options) => new Script(code, options),
  /** @param {string} code @param {object} object @param {object | string} [options] */
  runInContext(code, object, options) {
    contextOf(object, 'contextifiedObject');
    return new Script(code, options).runInContext(object, toOptions(options));
  },
  /** @param {string} code @param {object | symbol} [sandbox] @param {object | string} [options] */
  runInNewContext: (code, sandbox, options) => new Script(code, options).runInNewContext(sandbox, toOptions(options)),
  /** @param {string} code @param {object | string} [options] */
  runInThisContext: (code, options) => new Script(code, options).runInThisContext(toOptions(options)),
};

const modules = () => require('internal/node/vm/modules');
defineLazily(module.exports, {
  Module: () => modules().Module,
  SourceTextModule: () => modules().SourceTextModule,
  SyntheticModule: () => modules().SyntheticModule,
});
