// Carries a worker's uncaught error to its parent. Unlike structured cloning, this keeps the error's name and its own
// properties, such as `code`, and it leaves out what cannot be cloned instead of failing.
'use strict';

const { setError } = binding('worker');
const { isError } = binding('errors');

const baseClasses = { EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError, AggregateError, Error };
const MAX_DEPTH = 8;
const { structuredClone } = globalThis;

/**
 * @typedef {{value: unknown} | {base: string, properties: [string, boolean, Description][]}} Description
 * Each property has its key, whether it is enumerable, and its value.
 */

/**
 * @param {any} thrown
 * @param {number} depth
 * @returns {Description}
 */
function describe(thrown, depth) {
  if (!isError(thrown) || depth > MAX_DEPTH) return { value: structuredClone(thrown) };
  const base = Object.keys(baseClasses).find((name) => thrown instanceof baseClasses[name]) ?? 'Error';
  const properties = [];
  for (const key of new Set([...Object.getOwnPropertyNames(thrown), 'name', 'message', 'code'])) {
    try {
      const value = thrown[key];
      if (!Object.hasOwn(thrown, key) && value === baseClasses[base].prototype[key]) continue;
      properties.push([key, Object.prototype.propertyIsEnumerable.call(thrown, key), describe(value, depth + 1)]);
    } catch {
      // Its getter has thrown, or it cannot be cloned.
    }
  }
  return { base, properties };
}

/** @param {unknown} error */
function sendError(error) {
  try {
    setError(describe(error, 0));
  } catch {
    setError({ value: require('util').inspect(error) });
  }
}

/**
 * @param {Description} description
 * @returns {unknown}
 */
function receiveError(description) {
  if (isError(description)) return description; // from reading it
  if (!description.properties) return description.value;
  const error = Object.setPrototypeOf(new Error(), baseClasses[description.base].prototype);
  delete error.stack;
  for (const [key, enumerable, value] of description.properties) {
    Object.defineProperty(error, key, { value: receiveError(value), enumerable, writable: true, configurable: true });
  }
  return error;
}

module.exports = { sendError, receiveError };
