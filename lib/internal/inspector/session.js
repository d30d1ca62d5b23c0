// One session of the DevTools protocol: src/inspector/serve.c calls these, and each message goes to its domain.
//
// Every session has a realm of its own, so a module's variables are the session's. No object of this realm may reach a
// script. A domain is a file in domains/, loaded by its first message, that exports:
//  - methods: each takes `(params, reply)`, and returns its result, nothing, or LATER; or throws a ProtocolError.
//  - optionally, any of the other functions that this file exports.
'use strict';

const natives = binding('inspector');
const { Code, LATER, ProtocolError, isRecord } = require('internal/inspector/protocol');

const files = new Map([
  ['Debugger', 'debugger'],
  ['HeapProfiler', 'heap_profiler'],
  ['NodeRuntime', 'node_runtime'],
  ['NodeWorker', 'node_worker'],
  ['Profiler', 'profiler'],
  ['Runtime', 'runtime'],
]);
const loaded = new Map();

/** @type {(name: string) => Function} */
function findMethod(name) {
  const [, domain, method] = /^(\w+)\.(\w+)$/.exec(name) ?? [];
  if (files.has(domain) && !loaded.has(domain))
    loaded.set(domain, require(`internal/inspector/domains/${files.get(domain)}`));
  const methods = loaded.get(domain)?.methods ?? {};
  if (!Object.hasOwn(methods, method)) throw new ProtocolError(`'${name}' wasn't found`, Code.METHOD);
  return methods[method];
}

/**
 * Answers a message with what `work` returns or throws.
 * @param {number | undefined} id
 * @param {() => object | symbol | void} work
 */
function answer(id, work) {
  let json;
  try {
    const result = work() ?? {};
    if (result === LATER) return;
    json = JSON.stringify({ id, result });
  } catch (thrown) {
    // What a script has thrown is not looked into, as that could run its code.
    const isOwn = Error.isError(thrown) && natives.globalOf(thrown) === globalThis;
    const { code, message, data } =
      isOwn && thrown instanceof ProtocolError
        ? thrown
        : { code: Code.INTERNAL, message: 'Internal error', data: isOwn ? `${thrown}` : undefined };
    json = JSON.stringify({ id, error: { code, message, data } });
  }
  natives.send(json);
}

/** @param {string} json */
function onMessage(json) {
  let message;
  try {
    message = JSON.parse(json);
  } catch {
    // It stays undefined.
  }
  const id = Number.isSafeInteger(message?.id) ? message.id : undefined;
  answer(id, () => {
    if (message === undefined) throw new ProtocolError('Message must be valid JSON', Code.PARSE);
    if (id === undefined) throw new ProtocolError("Message must have integer 'id' property", Code.REQUEST);
    const { method, params = {} } = message;
    if (typeof method !== 'string') throw new ProtocolError("Message must have string 'method' property", Code.REQUEST);
    if (params !== null && !isRecord(params)) throw new ProtocolError("'params' must be an object", Code.REQUEST);
    return findMethod(method)(params ?? {}, (work) => answer(id, work));
  });
}

/** @type {(name: string) => (...args: unknown[]) => void} */
const tellDomains =
  (name) =>
  (...args) => {
    for (const domain of loaded.values()) domain[name]?.(...args);
  };

module.exports = {
  onMessage,
  /** (global, method, args): a script has called a method of a console. The values are its own, not mirrors. */
  onConsole: tellDomains('onConsole'),
  /** (error, isRejection) */
  onUncaught: tellDomains('onUncaught'),
  /** (number): as given to whenSettled(). */
  onSettled: tellDomains('onSettled'),
  /** The program has run to its end, and waits for its clients to go. */
  onFinish: tellDomains('onFinish'),
  /** The client has gone. If the worker ends first, only the realm's wrappers and cleanup hooks hear of it. */
  onClose: tellDomains('onClose'),
};
