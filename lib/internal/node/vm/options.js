// What node:vm's scripts, functions and modules share: the table of contexts, and their common options.
'use strict';
const {
  codedError,
  invalidType,
  validateBoolean,
  validateFunction,
  validateInt32,
  validateObject,
  validateUint32,
} = require('internal/core/errors');

const constants = Object.freeze({
  __proto__: null,
  USE_MAIN_CONTEXT_DEFAULT_LOADER: Symbol('vm_dynamic_import_main_context_default'),
  DONT_CONTEXTIFY: Symbol('vm_context_no_contextify'),
});

/** @type {WeakMap<object, object>} From each contextified object to its context's wrapper. */
const contexts = new WeakMap();

/** @param {unknown} object @param {string} name @returns {object} Its wrapper. */
function contextOf(object, name) {
  if (typeof object !== 'object' || object === null) throw invalidType(name, 'object', object);
  const context = contexts.get(object);
  if (!context) throw invalidType(name, 'vm.Context', object);
  return context;
}

/** @param {object} options @returns {number[]} The line and column offsets. */
function sourceOptions({ lineOffset = 0, columnOffset = 0, cachedData, produceCachedData = false }) {
  validateInt32(lineOffset, 'options.lineOffset');
  validateInt32(columnOffset, 'options.columnOffset');
  if (cachedData !== undefined && !ArrayBuffer.isView(cachedData))
    throw invalidType('options.cachedData', ['Buffer', 'TypedArray', 'DataView'], cachedData);
  validateBoolean(produceCachedData, 'options.produceCachedData');
  return [lineOffset, columnOffset];
}

/** @param {object} [options] @returns {[number | undefined, boolean, boolean]} `timeout`, `breakOnSigint` and `displayErrors`. */
function runOptions(options = {}) {
  validateObject(options, 'options');
  const { timeout, displayErrors = true, breakOnSigint = false } = options;
  if (timeout !== undefined) validateUint32(timeout, 'options.timeout', true);
  validateBoolean(displayErrors, 'options.displayErrors');
  validateBoolean(breakOnSigint, 'options.breakOnSigint');
  return [timeout, breakOnSigint, displayErrors];
}

/**
 * @param {Function | symbol | undefined} callback An `importModuleDynamically`.
 * @param {string} filename
 * @param {() => unknown} getReferrer
 * @returns {string | Function | null} What src/node/modules/loader.h takes as Source.host.
 */
function importHost(callback, filename, getReferrer) {
  if (callback === undefined) return null;
  if (callback === constants.USE_MAIN_CONTEXT_DEFAULT_LOADER) {
    if (filename.startsWith('file:')) return require('url').fileURLToPath(filename);
    return require('path').resolve(filename.startsWith('/') ? filename : '[vm]');
  }
  validateFunction(callback, 'options.importModuleDynamically');
  return async (specifier, attributes) => {
    if (!process.execArgv.includes('--experimental-vm-modules')) {
      throw codedError(
        TypeError,
        'ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING_FLAG',
        'A dynamic import callback was invoked without --experimental-vm-modules',
      );
    }
    return require('internal/node/vm/modules').toNamespace(
      await callback(specifier, getReferrer(), attributes, 'evaluation'),
    );
  };
}

/** Compiled code is shared within the process, and is never written out. @returns {Uint8Array} */
const emptyCachedData = () => require('buffer').Buffer.alloc(0);

module.exports = { constants, contextOf, contexts, emptyCachedData, importHost, runOptions, sourceOptions };
