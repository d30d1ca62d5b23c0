// The rarer parts of tenants and their tools, which C calls: see src/node/tenant/tenant.h.
'use strict';

/** @typedef {{name: string, message: string, code?: string | number}} Description */

/** In a tenant. @param {unknown} error @param {Promise<unknown>} [promise] @returns {boolean} whether one has taken it */
function offerToListeners(error, promise) {
  const process = require('process');
  if (promise !== undefined && process.emit('unhandledRejection', error, promise)) return true;
  const origin = promise === undefined ? 'uncaughtException' : 'unhandledRejection';
  process.emit('uncaughtExceptionMonitor', error, origin);
  return process.emit('uncaughtException', error, origin);
}

/** In a tenant. @param {Description} description @returns {Error} */
function toolError({ name, message, code }) {
  /** @type {Record<string, ErrorConstructor>} */
  const classes = { EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };
  const error = new (Object.hasOwn(classes, name) ? classes[name] : Error)(message);
  if (name && error.name !== name) Object.defineProperty(error, 'name', { value: name, writable: true, configurable: true });
  return code === undefined ? error : Object.assign(error, { code });
}

/** Its stack and its other properties are the host's own business. @param {any} thrown @returns {Description} */
function describe(thrown) {
  try {
    if (typeof thrown?.message !== 'string') return { name: 'Error', message: String(thrown) };
    const { name = 'Error', message, code } = thrown;
    return { name: String(name), message, code: typeof code === 'string' || typeof code === 'number' ? code : undefined };
  } catch {
    return { name: 'Error', message: 'The tool has failed' };
  }
}

/**
 * In the trusted worker.
 * @param {Record<string, Function>} functions
 * @param {[string, unknown[]]} call
 * @param {(hasFailed: boolean, value: unknown) => void} reply
 */
async function runTool(functions, [name, args], reply) {
  let result;
  try {
    result = await functions[name](...args);
  } catch (error) {
    return reply(true, describe(error));
  }
  try {
    return reply(false, result);
  } catch {
    // The usual message would quote the source of a function of the host's.
    return reply(true, { name: 'DataCloneError', message: `The result of the tool '${name}' cannot be cloned` });
  }
}

module.exports = { offerToListeners, runTool, toolError };
