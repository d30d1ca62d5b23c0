// The functions of node:util that few scripts use.
'use strict';
const { codedError, outOfRange, validateAbortSignal, validateInteger, validateNumber, validateObject, validateString } = require('internal/core/errors');

/** The text of a .env file. @param {string} content @returns {Record<string, string>} */
function parseEnv(content) {
  validateString(content, 'content');
  if (content.includes('\0')) throw codedError(TypeError, 'ERR_INVALID_ARG_VALUE', 'The variables hold NULs, as text in UTF-16 does. Save them as UTF-8.');
  const text = content.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n'), entries = [];
  for (let at = 0, end; at < text.length; at = end + 1) {
    const lineEnd = (/** @type {number} */ from) => (text.indexOf('\n', from) + 1 || text.length + 1) - 1;
    const line = text.slice(at, (end = lineEnd(at))), equals = line.indexOf('=');
    const name = line.slice(0, Math.max(equals, 0)).trim().replace(/^export\s+/, '');
    if (name === '' || name[0] === '#') continue;
    const rest = line.slice(equals + 1).trimStart(), start = end - rest.length + 1;
    const close = rest !== '' && '"\'`'.includes(rest[0]) ? text.indexOf(rest[0], start) : -1;
    if (close >= 0) end = lineEnd(close);
    const value = close < 0 ? rest.split('#', 1)[0].trimEnd() : text.slice(start, close);
    entries.push([name, close >= 0 && rest[0] === '"' ? value.replaceAll('\\n', '\n') : value]);
  }
  return Object.fromEntries(entries);
}

/** @param {number} number @returns {string[]} */
function describeError(number) {
  validateNumber(number, 'err');
  if (number >= 0 || !Number.isSafeInteger(number)) throw outOfRange('err', 'a negative integer', number);
  return getSystemErrorMap().get(number) ?? Array(2).fill(`Unknown system error ${number}`);
}

const getSystemErrorMap = () => require('internal/core/system_constants').errorMap();

/** @param {AbortSignal} signal @param {object} resource it is forgotten once this has been collected @returns {Promise<unknown>} */
async function aborted(signal, resource) {
  validateAbortSignal(signal ?? null, 'signal');
  if (typeof resource !== 'function') validateObject(resource, 'resource');
  if (signal.aborted) return undefined;
  const { promise, resolve } = Promise.withResolvers();
  signal.addEventListener('abort', resolve, { once: true });
  abandoned.register(resource, { signal: new WeakRef(signal), resolve });
  return promise;
}

/** @type {FinalizationRegistry<{signal: WeakRef<AbortSignal>, resolve: (event: unknown) => void}>} */
const abandoned = new FinalizationRegistry(({ signal, resolve }) => signal.deref()?.removeEventListener('abort', resolve));

/** @param {number | object} [count] @param {object} [options] */
function getCallSites(count = 10, options = {}) {
  if (typeof count === 'object') [count, options] = [10, count];
  validateInteger(count, 'frameCount', 1, 200);
  validateObject(options, 'options');
  const sites = binding('util').callSites(count), maps = binding('loader') && require('internal/node/source_maps');
  return maps && (/** @type {{sourceMap?: boolean}} */ (options).sourceMap ?? true) ? sites.map(maps.mapCallSite) : sites;
}

module.exports = {
  aborted,
  getCallSites,
  getSystemErrorMap,
  /** @param {number} number */
  getSystemErrorMessage: (number) => describeError(number)[1],
  /** @param {number} number */
  getSystemErrorName: (number) => describeError(number)[0],
  parseEnv,
};
