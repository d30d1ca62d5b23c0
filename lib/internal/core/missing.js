// The exports of Node's modules that packages often import and never use. Importing succeeds, and each use says what is missing.
'use strict';
const { codedError } = require('internal/core/errors');

/**
 * @param {string} module
 * @param {string} names with spaces between them. Each can be extended as a class, but not constructed or called.
 * @returns {Record<string, unknown>}
 */
function missing(module, names) {
  /** @param {string} name @returns {[string, Function]} */
  function entry(name) {
    function refuse() {
      throw codedError(Error, 'ERR_FEATURE_UNAVAILABLE_ON_PLATFORM', `Mayfly does not have ${name} of node:${module}`);
    }
    return [name, Object.defineProperty(refuse, 'name', { value: name })];
  }
  return Object.fromEntries(names.split(/\s+/).map(entry));
}

module.exports = { missing };
