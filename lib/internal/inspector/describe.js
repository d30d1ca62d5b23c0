// How a value looks to a client: its type, its description and its preview. Only an error's `stack` may run script.
'use strict';

const { Kind, classNameOf, entriesOf, kindOf, namedKeys, primitiveOf } = binding('util');
const { isMirror, mirrorOf, quietly, rawOf } = require('internal/inspector/contexts');

const MAX_PREVIEW = { names: 5, indices: 100, entries: 5, text: 100 };

const subtypes = new Map(
  Object.entries({
    ARRAY: 'array',
    ARGUMENTS: 'array',
    MAPPED_ARGUMENTS: 'array',
    TYPED_ARRAY: 'typedarray',
    ARRAY_BUFFER: 'arraybuffer',
    SHARED_ARRAY_BUFFER: 'arraybuffer',
    DATA_VIEW: 'dataview',
    REGEXP: 'regexp',
    DATE: 'date',
    MAP: 'map',
    SET: 'set',
    WEAK_MAP: 'weakmap',
    WEAK_SET: 'weakset',
    MAP_ITERATOR: 'iterator',
    SET_ITERATOR: 'iterator',
    GENERATOR: 'generator',
    ASYNC_GENERATOR: 'generator',
    ERROR: 'error',
    PROXY: 'proxy',
    PROMISE: 'promise',
  }).map(([kind, subtype]) => [Kind[kind], subtype]),
);

/** For objects that the inspector has made: `{subtype, description, unavailable}`, the last being a set of keys. */
const notes = new WeakMap();

/** Calls a built-in getter of this realm on a script's object. */
const read = (type, name, object) => Reflect.get(type.prototype, name, rawOf(object));

/** @type {(object: object, key: string) => unknown} */
const ownValue = (object, key) => object.getOwnPropertyDescriptor(key)?.value;

/** The number of an array's or a typed array's elements; undefined for anything else. */
function lengthOf(object) {
  const kind = kindOf(rawOf(object));
  if (kind === Kind.ARRAY) return ownValue(object, 'length');
  return kind === Kind.TYPED_ARRAY ? entriesOf(rawOf(object), 0).length : undefined;
}

/** Its own keys, less the elements of an array, which may be very many. */
function keysBesidesElements(object) {
  if (lengthOf(object) !== undefined) return namedKeys(rawOf(object), true, false);
  return object.isProxy ? [] : [...object.getOwnPropertyNames(), ...object.getOwnPropertySymbols()];
}

function describeError(error, className) {
  const [stack, message] = ['stack', 'message'].map((key) => quietly(() => error.getProperty(key))?.return);
  if (typeof stack === 'string' && stack !== '') return stack;
  return typeof message === 'string' && message !== '' ? `${className}: ${message}` : className;
}

const FLAGS = {
  hasIndices: 'd',
  global: 'g',
  ignoreCase: 'i',
  multiline: 'm',
  dotAll: 's',
  unicode: 'u',
  unicodeSets: 'v',
  sticky: 'y',
};

function describeObject(object, className) {
  const raw = rawOf(object);
  switch (kindOf(raw)) {
    case Kind.ARRAY:
    case Kind.TYPED_ARRAY:
      return `${className}(${lengthOf(object)})`;
    case Kind.ARGUMENTS:
    case Kind.MAPPED_ARGUMENTS:
      return `Arguments(${Number.isInteger(ownValue(object, 'length')) ? ownValue(object, 'length') : 0})`;
    case Kind.MAP:
    case Kind.SET:
      return `${className}(${entriesOf(raw, 0).length})`;
    case Kind.ARRAY_BUFFER:
      return `${className}(${read(ArrayBuffer, 'byteLength', object)})`;
    case Kind.SHARED_ARRAY_BUFFER:
      return `${className}(${read(SharedArrayBuffer, 'byteLength', object)})`;
    case Kind.REGEXP: {
      const flags = Object.keys(FLAGS).map((name) => (read(RegExp, name, object) ? FLAGS[name] : ''));
      return `/${read(RegExp, 'source', object)}/${flags.join('')}`;
    }
    case Kind.DATE:
      return Date.prototype.toString.call(raw);
    case Kind.ERROR:
      return describeError(object, className);
    case Kind.PROXY:
      return `Proxy(${object.proxyTarget ? classNameOf(rawOf(object.proxyTarget)) : ''})`;
    default:
      return className;
  }
}

/** A RemoteObject, but for any id and preview. */
function describe(value) {
  if (value === undefined) return { type: 'undefined' };
  if (value === null) return { type: 'object', subtype: 'null', value };
  const type = typeof value;
  if (type === 'string' || type === 'boolean') return { type, value };
  if (type === 'symbol') return { type, description: value.toString() };
  if (type === 'number' || type === 'bigint') {
    const description = Object.is(value, -0) ? '-0' : `${value}${type === 'bigint' ? 'n' : ''}`;
    const isPlain = Number.isFinite(value) && description !== '-0';
    return isPlain ? { type, value, description } : { type, unserializableValue: description, description };
  }
  const raw = rawOf(value);
  const className = value.isProxy ? 'Object' : value.class === 'global' ? 'global' : classNameOf(raw) || 'Object';
  if (value.callable && !value.isProxy)
    return { type: 'function', className, description: Function.prototype.toString.call(raw) };
  const { subtype = subtypes.get(kindOf(raw)), description = describeObject(value, className) } =
    notes.get(value) ?? {};
  return { type: 'object', subtype, className, description };
}

/**
 * What a collection or its iterator holds; undefined for anything else.
 * @param {object} object
 * @param {number} limit
 * @returns {{entries: {key?: unknown, value: unknown}[], length: number} | undefined}
 */
function collectionEntries(object, limit) {
  if (!['map', 'set', 'weakmap', 'weakset', 'iterator'].includes(subtypes.get(kindOf(rawOf(object))))) return undefined;
  const { items, length, hasPairs } = entriesOf(rawOf(object), limit);
  const entries = [];
  for (let i = 0; i < items.length;)
    entries.push(
      hasPairs ? { key: mirrorOf(items[i++]), value: mirrorOf(items[i++]) } : { value: mirrorOf(items[i++]) },
    );
  return { entries, length };
}

/** The internal properties that a preview shows too. */
function stateOf(object) {
  if (object.isPromise) {
    const state = object.promiseState;
    const result = state === 'pending' ? undefined : state === 'rejected' ? object.promiseReason : object.promiseValue;
    return { '[[PromiseState]]': state, '[[PromiseResult]]': result };
  }
  const primitive = primitiveOf(rawOf(object));
  return primitive === undefined ? {} : { '[[PrimitiveValue]]': primitive };
}

const shorten = (text) => (text.length > MAX_PREVIEW.text ? `${text.slice(0, MAX_PREVIEW.text - 1)}…` : text);

/** @type {(value: unknown) => {type: string, subtype?: string, description: string}} */
function summarize(value) {
  const described = describe(isMirror(value) ? value.unwrap() : value);
  const { type, subtype, description = `${described.value}` } = described;
  return { type, subtype, description: shorten(description) };
}

/** `depth` is how many levels of objects get previews of their own. */
function previewProperty(name, value, depth) {
  const { type, subtype, description } = summarize(value);
  const valuePreview =
    depth > 0 && type === 'object' && value !== null ? preview(value.unwrap(), depth - 1) : undefined;
  return { name, type, subtype, value: type === 'function' ? '' : description, valuePreview };
}

/**
 * An ObjectPreview.
 * @param {unknown} value
 * @param {number} [depth] 1 for a table, and -1 for an entry of a collection
 */
function preview(value, depth = 0) {
  const result = { ...summarize(value), overflow: false, properties: [] };
  if (!isMirror(value)) return result;
  const object = value.isProxy && value.proxyTarget ? value.proxyTarget.unwrap() : value;
  const add = (key, limit) => {
    const property = object.getOwnPropertyDescriptor(key);
    if (!property || !(property.enumerable || (object.isError && key === 'message'))) return;
    if (result.properties.length >= limit) result.overflow = true;
    else if ('value' in property) result.properties.push(previewProperty(key.toString(), property.value, depth));
    else result.properties.push({ name: key.toString(), type: 'accessor' });
  };
  const length = lengthOf(object) ?? 0;
  for (let i = 0; i < Math.min(length, MAX_PREVIEW.indices); i++) add(`${i}`, Infinity);
  const limit = result.properties.length + (depth > 0 ? MAX_PREVIEW.indices : MAX_PREVIEW.names);
  for (const key of keysBesidesElements(object)) if (!result.overflow) add(key, limit);
  result.overflow ||= length > MAX_PREVIEW.indices;
  for (const [name, part] of Object.entries(stateOf(object))) result.properties.push(previewProperty(name, part, 0));

  const collection = depth < 0 ? undefined : collectionEntries(object, MAX_PREVIEW.entries);
  if (!collection) return result;
  result.overflow ||= collection.length > MAX_PREVIEW.entries;
  result.entries = collection.entries.map((entry) => ({
    key: 'key' in entry ? preview(entry.key, -1) : undefined,
    value: preview(entry.value, -1),
  }));
  return result;
}

module.exports = { collectionEntries, describe, keysBesidesElements, lengthOf, notes, preview, stateOf, summarize };
