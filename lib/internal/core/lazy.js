// Exports that cost nothing until they are read.
'use strict';

/** @param {object} target @param {Record<string, () => unknown>} loaders Each property becomes plain data once used. */
function defineLazily(target, loaders) {
  for (const name of Object.keys(loaders)) {
    const settle = (value) => {
      Reflect.defineProperty(target, name, { value, writable: true });
      return value;
    };
    Object.defineProperty(target, name, {
      get: () => settle(loaders[name]()),
      set: settle,
      enumerable: true,
      configurable: true,
    });
  }
}

/** What an ES module imports from a built-in one. @param {object} exports */
const withDefault = (exports) => ({ ...exports, default: exports });

module.exports = { defineLazily, withDefault };
