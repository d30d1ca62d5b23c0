// What Node's modules have and ours lack. A missing export can be imported, since packages often do so and never use it.
// Each use of one, or of a missing option, says what is missing.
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

/**
 * For options that would change the result, and so must not be ignored.
 * @param {any} options
 * @param {string} owner such as "glob"
 * @param {...string} names
 */
function refuseOptions(options, owner, ...names) {
  const name = names.find((each) => (options?.[each] ?? false) !== false);
  if (name) throw codedError(Error, 'ERR_FEATURE_UNAVAILABLE_ON_PLATFORM', `Mayfly does not have the option ${name} of ${owner}`);
}

module.exports = { missing, refuseOptions };
