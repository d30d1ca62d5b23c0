// Carries a worker's uncaught error to its parent. Unlike structured cloning, this keeps the error's name and its own
// properties, such as `code`, and it leaves out what cannot be cloned instead of failing.
'use strict';

const { setError } = binding('worker');
const { isError } = binding('errors');

const baseClasses = { EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError, AggregateError, Error };
const { structuredClone } = globalThis;

/**
 * @typedef {{value: unknown} | {base: string, properties: [string, boolean, Description][]}} Description
 * Each property has its key, whether it is enumerable, and its value.
 */

/**
 * @param {any} thrown
 * @param {Map<unknown, Description>} described the errors met so far, which may refer to each other
 * @returns {Description}
 */
function describe(thrown, described) {
  if (!isError(thrown)) return { value: structuredClone(thrown) };
  if (described.has(thrown)) return described.get(thrown);
  const base = Object.keys(baseClasses).find((name) => thrown instanceof baseClasses[name]) ?? 'Error';
  const properties = [];
  described.set(thrown, { base, properties });
  for (const key of new Set([...Object.getOwnPropertyNames(thrown), 'name', 'message', 'code'])) {
    try {
      const value = thrown[key];
      if (!Object.hasOwn(thrown, key) && value === baseClasses[base].prototype[key]) continue;
      properties.push([key, Object.prototype.propertyIsEnumerable.call(thrown, key), describe(value, described)]);
    } catch {
      // Its getter has thrown, or it cannot be cloned.
    }
  }
  return described.get(thrown);
}

/** @param {unknown} error */
function sendError(error) {
  try {
    setError(describe(error, new Map()));
  } catch {
    setError({ value: require('util').inspect(error) });
  }
}

/**
 * @param {Description} description
 * @param {Map<Description, Error>} [received]
 * @returns {unknown}
 */
function receiveError(description, received = new Map()) {
  if (isError(description)) return description; // from reading it
  if (!description.properties) return description.value;
  if (received.has(description)) return received.get(description);
  const error = Object.setPrototypeOf(new Error(), baseClasses[description.base].prototype);
  delete error.stack;
  received.set(description, error);
  for (const [key, enumerable, value] of description.properties) {
    Object.defineProperty(error, key, { value: receiveError(value, received), enumerable, writable: true, configurable: true });
  }
  return error;
}

module.exports = { sendError, receiveError };
