// How util.inspect() shows Headers, FormData, a Request and a Response.
'use strict';

/** @type {Record<string, string[] | undefined>} */
const ATTRIBUTES = {
  Request: ['method', 'url', 'headers', 'destination', 'referrer', 'referrerPolicy', 'mode', 'credentials', 'cache', 'redirect', 'integrity', 'keepalive', 'signal'],
  Response: ['status', 'statusText', 'headers', 'body', 'bodyUsed', 'ok', 'redirected', 'type', 'url'],
};

/** A name that is repeated has a list. @param {Iterable<[string, unknown]>} pairs */
function groupPairs(pairs) {
  const groups = Map.groupBy(pairs, ([name]) => name);
  return [...groups].map(([name, group]) => [name, group.length === 1 ? group[0][1] : group.map((pair) => pair[1])]);
}

/** @this {any} @param {number} depth @param {object} options @param {Function} inspect */
function inspectMessage(depth, options, inspect) {
  const name = this[Symbol.toStringTag];
  if (depth < 0) return `[${name}]`;
  const fields = ATTRIBUTES[name]?.map((key) => [key, this[key]]) ?? groupPairs(this);
  return `${name} ${inspect(Object.fromEntries(fields), { ...options, depth })}`;
}

module.exports = { inspectMessage };
