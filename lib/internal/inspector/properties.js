// Runtime.getProperties: an object's own, inherited, private and internal properties. No getter or trap runs.
'use strict';

const { Kind, kindOf } = binding('util');
const { ProtocolError } = require('internal/inspector/protocol');
const { globalOf, makeArray, makeObject, mirrorOf, rawOf } = require('internal/inspector/contexts');
const {
  collectionEntries,
  keysBesidesElements,
  lengthOf,
  notes,
  stateOf,
  summarize,
} = require('internal/inspector/describe');
const { newId, toRemote } = require('internal/inspector/remote');
const { scopesOf } = require('internal/inspector/scopes');
const { locationOf } = require('internal/inspector/scripts');

const MAX_PROPERTIES = 100_000;

const isIndex = (key) => typeof key === 'string' && `${key >>> 0}` === key;

function checkCount(count) {
  if (count > MAX_PROPERTIES) throw new ProtocolError(`The object has more than ${MAX_PROPERTIES} properties`);
}

function ownKeys(object, withIndices) {
  const length = lengthOf(object);
  if (!withIndices) return keysBesidesElements(object).filter((key) => !isIndex(key));
  if (length === undefined) return keysBesidesElements(object);
  checkCount(length);
  return [...object.getOwnPropertyNames(), ...object.getOwnPropertySymbols()];
}

/** The value, or the getter and the setter, of a descriptor. */
function contentOf(property, options) {
  if ('value' in property) return { value: toRemote(property.value, options) };
  return { get: toRemote(property.get, options), set: toRemote(property.set, options) };
}

function listProperties(object, options) {
  const found = new Map();
  const { unavailable } = notes.get(object) ?? {};
  for (let holder = object; holder && !holder.isProxy; holder = options.ownProperties ? null : holder.proto) {
    const keys = ownKeys(holder, !options.nonIndexedPropertiesOnly && !options.accessorPropertiesOnly);
    checkCount(found.size + keys.length);
    for (const key of keys) {
      if (found.has(key)) continue;
      const property = holder.getOwnPropertyDescriptor(key);
      found.set(key, undefined);
      if (!property || (options.accessorPropertiesOnly && 'value' in property)) continue;
      const { writable, enumerable, configurable } = property;
      found.set(key, {
        name: key.toString(),
        ...(unavailable?.has(key) ? {} : contentOf(property, options)),
        writable,
        configurable,
        enumerable,
        isOwn: holder === object,
        symbol: typeof key === 'symbol' ? toRemote(key, options) : undefined,
      });
    }
  }
  return [...found.values()].filter(Boolean);
}

function listPrivateProperties(object, options) {
  return object.isProxy
    ? []
    : object.getOwnPrivateProperties().flatMap((key) => {
        const property = object.getOwnPropertyDescriptor(key);
        if (!property || (options.accessorPropertiesOnly && 'value' in property)) return [];
        return { name: key.description, ...contentOf(property, options) };
      });
}

/** @type {(object: object, subtype: string, description?: string) => object} */
function noted(object, subtype, description) {
  notes.set(object, { ...notes.get(object), subtype, description });
  return object;
}

function makeEntries(object) {
  const global = globalOf(object);
  const show = (value) =>
    typeof value === 'string' ? `"${summarize(value).description}"` : summarize(value).description;
  const entries = collectionEntries(object, MAX_PROPERTIES).entries.map((entry) => {
    const description = 'key' in entry ? `{${show(entry.key)} => ${show(entry.value)}}` : show(entry.value);
    return noted(makeObject(global, Object.entries(entry)), 'internal#entry', description);
  });
  return makeArray(global, entries);
}

function makeScopeList(func) {
  const global = globalOf(func);
  const scopes = scopesOf(func.environment, global, false).map((scope) => {
    const { type, script } = scope;
    if (scope.object) return scope.toObject();
    const description = `${type[0].toUpperCase()}${type.slice(1)}${script?.displayName ? ` (${script.displayName})` : ''}`;
    return noted(scope.toObject(), 'internal#scope', description);
  });
  return noted(makeArray(global, scopes), 'internal#scopeList', `Scopes[${scopes.length}]`);
}

/** The internal properties that are plain values. */
function partsOf(object) {
  if (object.isProxy)
    return {
      '[[Handler]]': object.proxyHandler,
      '[[Target]]': object.proxyTarget,
      '[[IsRevoked]]': !object.proxyTarget,
    };
  const parts = stateOf(object);
  if (object.isBoundFunction) {
    parts['[[TargetFunction]]'] = object.boundTargetFunction;
    parts['[[BoundThis]]'] = object.boundThis;
    parts['[[BoundArgs]]'] = makeArray(globalOf(object), object.boundArguments);
  }
  if (object.isGeneratorFunction) parts['[[IsGenerator]]'] = true;
  if (kindOf(rawOf(object)) === Kind.WEAK_REF)
    parts['[[WeakRefTarget]]'] = mirrorOf(WeakRef.prototype.deref.call(rawOf(object)));
  if (object.proto && !notes.has(object)) parts['[[Prototype]]'] = object.proto;
  return parts;
}

function listInternalProperties(object, { objectGroup }) {
  const list = Object.entries(partsOf(object)).map(([name, part]) => ({
    name,
    value: toRemote(part, { objectGroup }),
  }));
  const addLazy = (name, make, subtype, description) => {
    const value = {
      type: 'object',
      subtype,
      className: 'Array',
      description,
      objectId: newId(() => make(object), objectGroup),
    };
    list.push({ name, value });
  };
  const collection = collectionEntries(object, 0);
  if (collection) addLazy('[[Entries]]', makeEntries, 'array', `Array(${Math.min(collection.length, MAX_PROPERTIES)})`);
  if (object.script) {
    const value = locationOf(object.script, 0);
    list.unshift({
      name: '[[FunctionLocation]]',
      value: { type: 'object', subtype: 'internal#location', value, description: 'Object' },
    });
    addLazy(
      '[[Scopes]]',
      makeScopeList,
      'internal#scopeList',
      `Scopes[${scopesOf(object.environment, globalOf(object), false).length}]`,
    );
  }
  return list;
}

/**
 * @param {object} object
 * @param {object} options the method's parameters, and the `objectGroup` of the object
 */
function getProperties(object, options) {
  const nonEmpty = (list) => (list.length > 0 ? list : undefined);
  return {
    result: listProperties(object, options),
    internalProperties: options.accessorPropertiesOnly ? undefined : nonEmpty(listInternalProperties(object, options)),
    privateProperties: nonEmpty(listPrivateProperties(object, options)),
  };
}

module.exports = { getProperties };
