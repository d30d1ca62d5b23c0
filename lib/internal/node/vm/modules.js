// vm.Module, vm.SourceTextModule and vm.SyntheticModule.
'use strict';
const native = binding('vm_module');
const {
  codedError,
  codes,
  invalidType,
  invalidValue,
  validateArray,
  validateFunction,
  validateObject,
  validateString,
} = require('internal/core/errors');
const { contextOf, emptyCachedData, importHost, runOptions, sourceOptions } = require('internal/node/vm/options');

/**
 * @typedef {object} State
 * @property {object} handle The native wrapper.
 * @property {string} identifier
 * @property {object} [context]
 * @property {readonly object[]} requests
 * @property {readonly string[]} [specifiers]
 * @property {Module[]} [dependencies] By request, once they are known.
 * @property {Promise<void>} [gathering] Settles once the linker has given them.
 * @property {{status: string, error?: unknown}} [override] While link() is asking for modules, or after that has failed.
 */

/** @type {WeakMap<Module, State>} */
const states = new WeakMap();
/** @type {WeakMap<object, number>} How many modules without an identifier each context has. */
const unnamedCounts = new WeakMap();

/** @param {string} requirement */
const statusError = (requirement) => codedError(Error, 'ERR_VM_MODULE_STATUS', `Module status ${requirement}`);
const notModuleError = () =>
  codedError(Error, 'ERR_VM_MODULE_NOT_MODULE', 'Provided module is not an instance of Module');

/** @param {Module} module @returns {State} */
function stateOf(module) {
  if (!states.has(module)) throw new codes.ERR_INVALID_THIS('Module');
  return states.get(module);
}

/** @param {Module} module @returns {{status: string, error?: unknown}} */
const progressOf = (module) => stateOf(module).override ?? native.stateOf(stateOf(module).handle);

/**
 * @param {Module} module
 * @param {object} options
 * @param {(context: object | undefined, identifier: string) => object} makeHandle
 */
function initialize(module, { context, identifier }, makeHandle) {
  const wrapper = context === undefined ? undefined : contextOf(context, 'options.context');
  if (identifier === undefined) {
    const owner = context ?? unnamedCounts,
      count = unnamedCounts.get(owner) ?? 0;
    unnamedCounts.set(owner, count + 1);
    identifier = `vm:module(${count})`;
  }
  validateString(identifier, 'options.identifier');
  const handle = makeHandle(wrapper, identifier);
  states.set(module, {
    handle,
    identifier,
    context,
    requests: Object.freeze(native.requestsOf(handle).map(Object.freeze)),
  });
}

/** @param {State} state @param {unknown[]} dependencies */
function setDependencies(state, dependencies) {
  for (const dependency of dependencies) {
    if (!states.has(dependency)) throw notModuleError();
    if (stateOf(dependency).context !== state.context)
      throw codedError(Error, 'ERR_VM_MODULE_DIFFERENT_CONTEXT', 'Linked modules must use the same context');
  }
  dependencies.forEach((dependency, i) => native.setRequested(state.handle, i, stateOf(dependency).handle));
  state.dependencies = dependencies;
}

/**
 * Asks the linker for what `module` requests, and so on down the graph.
 * @param {Module} module
 * @param {Function} linker
 * @param {Set<Module>} met
 */
async function gather(module, linker, met) {
  if (met.has(module)) return;
  met.add(module);
  const state = stateOf(module);
  // Another link() may have begun on this part of the graph, and it must be complete for both.
  state.gathering ??= askLinker(module, linker);
  await state.gathering;
  await Promise.all(state.dependencies.map((dependency) => gather(dependency, linker, met)));
}

/** @param {Module} module @param {Function} linker */
async function askLinker(module, linker) {
  const state = stateOf(module);
  if (state.dependencies) return;
  state.override = { status: 'linking' };
  try {
    const ask = async ({ specifier, attributes }) => linker(specifier, module, { attributes, assert: attributes });
    setDependencies(state, await Promise.all(state.requests.map(ask)));
    state.dependencies.forEach((dependency, i) => {
      const { status, error } = progressOf(dependency);
      if (status !== 'errored') return;
      const failure = codedError(
        Error,
        'ERR_VM_MODULE_LINK_FAILURE',
        `request for '${state.requests[i].specifier}' resolved to an errored module`,
      );
      throw Object.assign(failure, { cause: error });
    });
    state.override = undefined;
  } catch (error) {
    state.override = { status: 'errored', error };
    throw error;
  }
}

class Module {
  constructor() {
    if (new.target === Module) throw new TypeError('Module is not a constructor');
  }

  get identifier() {
    return stateOf(this).identifier;
  }
  get context() {
    return stateOf(this).context;
  }
  get status() {
    return progressOf(this).status;
  }

  get namespace() {
    const { handle } = stateOf(this);
    if (native.stateOf(handle).status === 'unlinked') throw statusError('must not be unlinked or linking');
    return native.namespaceOf(handle);
  }

  get error() {
    const { status, error } = progressOf(this);
    if (status !== 'errored') throw statusError('must be errored');
    return error;
  }

  /** @param {(specifier: string, referrer: Module, extra: object) => Module | Promise<Module>} linker */
  async link(linker) {
    const state = stateOf(this),
      { status } = progressOf(this);
    validateFunction(linker, 'linker');
    if (status === 'linked') throw codedError(Error, 'ERR_VM_MODULE_ALREADY_LINKED', 'Module has already been linked');
    if (status !== 'unlinked') throw statusError('must be unlinked');
    try {
      await gather(this, linker, new Set());
    } catch (error) {
      state.override = { status: 'errored', error };
      throw error;
    }
    native.link(state.handle);
  }

  /**
   * Not an async function: the promise has settled already if nothing in the graph awaits.
   * @param {object} [options]
   */
  evaluate(options = {}) {
    try {
      const { status } = progressOf(this),
        [timeout, breakOnSigint] = runOptions(options);
      if (status !== 'linked' && status !== 'evaluated' && status !== 'errored')
        throw statusError('must be one of linked, evaluated, or errored');
      return stateOf(this).override ? Promise.reject(this.error) : native.evaluate(stateOf(this).handle, timeout, breakOnSigint);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** @param {number} depth @param {object} options @param {Function} inspect */
  [Symbol.for('nodejs.util.inspect.custom')](depth, options, inspect) {
    const { identifier, context } = stateOf(this),
      { name } = this.constructor;
    if (depth < 0) return options.stylize(`[${name}]`, 'special');
    const View = { [name]: class {} }[name];
    return inspect(Object.assign(new View(), { status: this.status, identifier, context }), {
      ...options,
      customInspect: false,
    });
  }
}

class SourceTextModule extends Module {
  /** @param {string} sourceText @param {object} [options] */
  constructor(sourceText, options = {}) {
    validateString(sourceText, 'sourceText');
    validateObject(options, 'options');
    super();
    const { initializeImportMeta, importModuleDynamically } = options,
      offsets = sourceOptions(options);
    if (initializeImportMeta !== undefined) validateFunction(initializeImportMeta, 'options.initializeImportMeta');
    initialize(this, options, (context, name) =>
      native.parse(
        context,
        importHost(importModuleDynamically, name, () => this),
        (meta) => initializeImportMeta?.(meta, this),
        sourceText,
        name,
        ...offsets,
      ),
    );
  }

  get moduleRequests() {
    return stateOf(this).requests;
  }

  get dependencySpecifiers() {
    const state = stateOf(this);
    return (state.specifiers ??= Object.freeze(state.requests.map((request) => request.specifier)));
  }

  /** @param {Module[]} modules One for each of `moduleRequests`. */
  linkRequests(modules) {
    const state = stateOf(this);
    if (this.status !== 'unlinked') throw statusError('must be unlinked');
    validateArray(modules, 'modules');
    if (modules.length !== state.requests.length)
      throw codedError(TypeError, 'ERR_MODULE_LINK_MISMATCH', 'Modules to be linked must match the module requests');
    setDependencies(state, [...modules]);
  }

  instantiate() {
    if (this.status !== 'unlinked') throw statusError('must be unlinked');
    native.link(stateOf(this).handle);
  }

  hasTopLevelAwait() {
    return native.stateOf(stateOf(this).handle).isAsync;
  }

  hasAsyncGraph() {
    if (native.stateOf(stateOf(this).handle).status === 'unlinked') throw statusError('must be instantiated');
    const graph = new Set([this]);
    for (const module of graph) for (const dependency of stateOf(module).dependencies ?? []) graph.add(dependency);
    return [...graph].some((module) => native.stateOf(stateOf(module).handle).isAsync);
  }

  createCachedData() {
    if (/^(?:evaluat|errored)/.test(this.status))
      throw codedError(
        Error,
        'ERR_VM_MODULE_CANNOT_CREATE_CACHED_DATA',
        'Cached data cannot be created for a module which has been evaluated',
      );
    return emptyCachedData();
  }
}

class SyntheticModule extends Module {
  /**
   * @param {string[]} exportNames
   * @param {(this: SyntheticModule) => void} evaluateCallback
   * @param {object} [options]
   */
  constructor(exportNames, evaluateCallback, options = {}) {
    if (!Array.isArray(exportNames) || !exportNames.every((name) => typeof name === 'string'))
      throw invalidType('exportNames', 'Array of unique strings', exportNames);
    const names = new Set();
    for (const name of exportNames) {
      if (names.has(name)) throw invalidValue(`exportNames.${name}`, name, 'is duplicated');
      names.add(name);
    }
    validateFunction(evaluateCallback, 'evaluateCallback');
    validateObject(options, 'options');
    super();
    initialize(this, options, (context) =>
      native.synthesize(context, [...names], () => void evaluateCallback.call(this)),
    );
    stateOf(this).dependencies = [];
  }

  /** It is linked from the start. */
  link() {}

  /** @param {string} name @param {unknown} value */
  setExport(name, value) {
    native.setExport(stateOf(this).handle, name, value);
  }
}

/** @param {unknown} result What an `importModuleDynamically` gave. @returns {object} */
function toNamespace(result) {
  if (require('util/types').isModuleNamespaceObject(result)) return result;
  if (!states.has(result)) throw notModuleError();
  if (result.status === 'errored') throw result.error;
  return result.namespace;
}

module.exports = { Module, SourceTextModule, SyntheticModule, toNamespace };
