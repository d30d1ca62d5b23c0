// Values as they cross to and from the client, and the ids that keep objects alive until it releases them.
'use strict';

const natives = binding('inspector');
const { ProtocolError, expect, invalidParams } = require('internal/inspector/protocol');
const { isMirror, mirrorOf, quietly, rawOf } = require('internal/inspector/contexts');
const { describe, lengthOf, preview } = require('internal/inspector/describe');

const MAX_COPY = { depth: 200, values: 1_000_000 };

/** @type {Map<string, {get: () => unknown, group: string | undefined}>} */
const handles = new Map();
/** @type {Map<string | undefined, Set<string>>} */
const groups = new Map();
let lastId = 0;

/**
 * @param {() => unknown} get gives the value, each time that the client uses the id
 * @param {string | undefined} group
 */
function newId(get, group) {
  const id = `${++lastId}`;
  handles.set(id, { get, group });
  if (!groups.has(group)) groups.set(group, new Set());
  groups.get(group).add(id);
  return id;
}

/** @type {(id: string) => {value: unknown, group: string | undefined}} */
function lookUp(id) {
  const handle = handles.get(id);
  if (!handle) throw new ProtocolError('Could not find object with given id');
  return { value: handle.get(), group: handle.group };
}

/** The same, for an id that must not stand for a symbol. */
function lookUpObject(id) {
  const found = lookUp(id);
  if (!isMirror(found.value)) throw new ProtocolError('Value with given id is not an object');
  return found;
}

/** @param {string} id */
function release(id) {
  groups.get(handles.get(id)?.group)?.delete(id);
  handles.delete(id);
}

/** @param {string | undefined} group */
function releaseGroup(group) {
  for (const id of groups.get(group) ?? []) handles.delete(id);
  groups.delete(group);
}

function releaseAll() {
  handles.clear();
  groups.clear();
}

/** As JSON would have it, but without toJSON(). Getters run. */
function copyOf(root) {
  let count = 0;
  const copy = (value, depth) => {
    if (depth > MAX_COPY.depth) throw new ProtocolError('Object reference chain is too long');
    if (++count > MAX_COPY.values || typeof value === 'symbol' || typeof value === 'bigint')
      throw new ProtocolError("Object couldn't be returned by value");
    if (!isMirror(value)) return value;
    const member = (key) => {
      const completion = value.getProperty(key);
      if (!completion || 'throw' in completion) throw new ProtocolError("Object couldn't be returned by value");
      return copy(completion.return, depth + 1);
    };
    if (value.class === 'Array') {
      const items = [];
      for (let i = 0, length = lengthOf(value); i < length; i++) items.push(member(i));
      return items;
    }
    if (lengthOf(value) > MAX_COPY.values) throw new ProtocolError("Object couldn't be returned by value");
    const keys = value.isProxy ? [] : value.getOwnPropertyNames();
    const shown = keys.filter((key) => value.getOwnPropertyDescriptor(key)?.enumerable);
    return Object.fromEntries(shown.map((key) => [key, member(key)]));
  };
  return quietly(() => copy(root, 0));
}

/**
 * A RemoteObject.
 * @param {unknown} given
 * @param {{objectGroup?: string, returnByValue?: boolean, generatePreview?: boolean}} options
 * @param {number} [previewDepth]
 */
function toRemote(given, { objectGroup, returnByValue, generatePreview }, previewDepth = 0) {
  const value = isMirror(given) ? given.unwrap() : given;
  if (!isMirror(value) && typeof value !== 'symbol') return describe(value);
  if (returnByValue) return { type: value.callable ? 'function' : 'object', value: copyOf(value) };
  const remote = describe(value);
  if (generatePreview && remote.type === 'object') remote.preview = preview(value, previewDepth);
  remote.objectId = newId(() => value, objectGroup);
  return remote;
}

/**
 * The value of a CallArgument.
 * @param {any} argument
 * @param {object} global where any new objects belong
 */
function fromRemote(argument, global) {
  const { objectId, unserializableValue, value } = expect(argument, {
    objectId: 'string?',
    unserializableValue: 'string?',
  });
  if (objectId !== undefined) return lookUp(objectId).value;
  if (unserializableValue === undefined)
    return value === undefined ? value : mirrorOf(natives.parseIn(rawOf(global), JSON.stringify(value)));
  if (/^-?\d+n$/.test(unserializableValue)) return BigInt(unserializableValue.slice(0, -1));
  if (/^(-0|NaN|-?Infinity)$/.test(unserializableValue)) return Number(unserializableValue);
  throw invalidParams('unserializableValue: -0, NaN, an infinity or a BigInt expected');
}

module.exports = { fromRemote, lookUp, lookUpObject, newId, release, releaseAll, releaseGroup, toRemote };
