// The session's Debugger, and the execution contexts: every realm that scripts can see is a debuggee, and has one.
//
// Elsewhere a script's value is a primitive or a Debugger.Object of this Debugger, as its own realm sees it.
'use strict';

const natives = binding('inspector');
const { ProtocolError } = require('internal/inspector/protocol');

const Debugger = natives.makeDebugger();
const dbg = new Debugger();
// A hook can fail for want of stack. The script then goes on.
dbg.uncaughtExceptionHook = () => undefined;

const firstGlobal = dbg.addDebuggee(natives.firstGlobal);
const idsByGlobal = new WeakMap();
/** @type {Map<number, WeakRef<object>>} */
const globalsById = new Map();
let lastId = 0;

/** The Runtime domain sets these. Each gets an id. */
const listeners = { created: undefined, destroyed: undefined };

const registry = new FinalizationRegistry((id) => {
  globalsById.delete(id);
  listeners.destroyed?.(id);
});

/** @type {(global: object) => number} */
function contextIdOf(global) {
  if (!idsByGlobal.has(global)) {
    idsByGlobal.set(global, ++lastId);
    globalsById.set(lastId, new WeakRef(global));
    registry.register(global, lastId);
    listeners.created?.(lastId);
  }
  return idsByGlobal.get(global);
}

const uniqueIdOf = (id) => `${natives.workerNumber()}.${id}`;

/**
 * The global of a context, which by default is the first.
 * @param {number} [id]
 * @param {string} [uniqueId]
 */
function findGlobal(id, uniqueId) {
  if (uniqueId !== undefined) id = globalsById.keys().find((known) => uniqueIdOf(known) === uniqueId) ?? 0;
  const global = id === undefined ? firstGlobal : globalsById.get(id)?.deref();
  if (!global) throw new ProtocolError('Cannot find context with specified id');
  return global;
}

/** @type {(id: number) => object} */
function describeContext(id) {
  const isDefault = id === contextIdOf(firstGlobal);
  const name = isDefault ? 'Main Context' : `VM Context ${id - 1}`;
  return { id, origin: '', name, uniqueId: uniqueIdOf(id), auxData: { isDefault } };
}

/** @type {(value: unknown) => boolean} */
const isMirror = (value) => value instanceof Debugger.Object;

/** A script's value from the value itself. It throws for an object of a realm that scripts must not see. */
function mirrorOf(raw) {
  const value = firstGlobal.makeDebuggeeValue(raw);
  return isMirror(value) ? value.unwrap() : value;
}

/** The reverse. Only natives and built-ins that run no script may be given the result. */
const rawOf = (value) => (isMirror(value) ? value.unsafeDereference() : value);

/** @type {(object: object) => object} */
const globalOf = (object) => mirrorOf(natives.globalOf(rawOf(object)));

/**
 * A new object or array of a debuggee's, without a prototype unless it is an array.
 * @param {object} global
 * @param {Iterable<[string | number, unknown]>} entries
 * @param {'{}' | '[]'} [empty]
 */
function makeObject(global, entries, empty = '{}') {
  const raw = natives.parseIn(rawOf(global), empty);
  if (empty === '{}') Object.setPrototypeOf(raw, null);
  for (const [key, value] of entries)
    Object.defineProperty(raw, key, { value: rawOf(value), writable: true, enumerable: true, configurable: true });
  return mirrorOf(raw);
}

/** @type {(global: object, values: unknown[]) => object} */
const makeArray = (global, values) => makeObject(global, values.entries(), '[]');

let quietDepth = 0;

/** Calls `work`, during which nothing pauses. */
function quietly(work) {
  // No timeout can then skip the `finally`.
  return natives.standStill(() => {
    quietDepth++;
    try {
      return work();
    } finally {
      quietDepth--;
    }
  });
}

contextIdOf(firstGlobal);
dbg.addAllGlobalsAsDebuggees();
dbg.getDebuggees().forEach(contextIdOf);
dbg.onNewGlobalObject = (global) => void contextIdOf(dbg.addDebuggee(global));

module.exports = {
  Debugger,
  contextIdOf,
  contextIds: () => [...globalsById.keys()],
  dbg,
  describeContext,
  findGlobal,
  firstGlobal,
  globalOf,
  isMirror,
  isQuiet: () => quietDepth > 0,
  listeners,
  makeArray,
  makeObject,
  mirrorOf,
  quietly,
  rawOf,
  uniqueIdOf,
};
