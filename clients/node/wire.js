// Values as the protocol of `mayfly sandbox` carries them. What JSON cannot hold becomes {"$mayfly": TYPE, "value": ...}.
// Both ends use this file: the command has it built in, as internal/node/sandbox/wire.
'use strict';

const TAG = '$mayfly';
const { structuredClone } = globalThis;
const VIEWS = ['Int8Array', 'Uint8Array', 'Uint8ClampedArray', 'Int16Array', 'Uint16Array', 'Int32Array', 'Uint32Array', 'Float16Array', 'Float32Array', 'Float64Array', 'BigInt64Array', 'BigUint64Array', 'DataView'];
const ERRORS = ['EvalError', 'RangeError', 'ReferenceError', 'SyntaxError', 'TypeError', 'URIError'];

/** @type {(name: string) => any} */
const classNamed = (name) => Reflect.get(globalThis, name);
/** @type {() => any} */
const bufferClass = () => require('buffer').Buffer;

// What encode() makes has no prototype, so that no toJSON() that a script has put on one is called for it.
/** @type {(type: string, value?: unknown) => object} */
const tagged = (type, value) => ({ __proto__: null, [TAG]: type, value });
/** @type {(items: unknown[]) => unknown[]} */
const list = (items) => ('toJSON' in items ? Object.setPrototypeOf(items, null) : items);

/** @param {unknown} value @returns {unknown} */
function encodePrimitive(value) {
  if (value === undefined) return tagged('undefined');
  if (typeof value === 'bigint') return tagged('bigint', `${value < 0n ? '-' : ''}0x${(value < 0n ? -value : value).toString(16)}`);
  if (typeof value !== 'number' || (Number.isFinite(value) && !Object.is(value, -0))) return value;
  return tagged('number', value === 0 ? '-0' : `${value}`);
}

/** @param {any} value a clone @param {(part: unknown) => unknown} encodePart @returns {unknown} */
function encodeObject(value, encodePart) {
  if (Array.isArray(value)) return list(Array.from(value, (item) => encodePart(item)));
  const type = Object.prototype.toString.call(value).slice('[object '.length, -1);
  switch (type) {
    case 'Object': {
      const entries = Object.entries(value).map(([key, item]) => list([key, encodePart(item)]));
      if (Object.hasOwn(value, TAG)) return tagged('object', list(entries));
      const object = Object.create(null);
      for (const entry of entries) object[/** @type {string} */ (entry[0])] = entry[1];
      return object;
    }
    case 'Map':
      return tagged('Map', list(Array.from(value, ([key, item]) => list([encodePart(key), encodePart(item)]))));
    case 'Set':
      return tagged('Set', list(Array.from(value, (item) => encodePart(item))));
    case 'Date':
      return tagged('Date', Number.isNaN(value.getTime()) ? null : value.getTime());
    case 'RegExp':
      return tagged('RegExp', list([value.source, value.flags]));
    case 'Error':
    case 'DOMException':
      return tagged('Error', list([`${value.name}`, `${value.message}`, `${value.stack}`]));
    case 'BigInt':
    case 'Boolean':
    case 'Number':
    case 'String':
      return encodePrimitive(value.valueOf());
    case 'ArrayBuffer':
      return tagged(type, bufferClass().from(value).toString('base64'));
    default:
      if (VIEWS.includes(type)) return tagged(type, bufferClass().from(value.buffer, value.byteOffset, value.byteLength).toString('base64'));
      throw Object.assign(new Error(`A ${type} cannot be sent to another process.`), { name: 'DataCloneError' });
  }
}

/**
 * Fails for what structuredClone() refuses. An object that is met twice is written twice, unless it lies inside itself.
 * @param {unknown} value
 * @returns {unknown} something for JSON.stringify()
 */
function encode(value) {
  /** @type {unknown[]} */
  const ancestors = [];
  /** @param {unknown} part @returns {unknown} */
  function encodePart(part) {
    if (typeof part !== 'object' || part === null) return encodePrimitive(part);
    if (ancestors.includes(part)) return tagged('cycle', ancestors.indexOf(part));
    ancestors.push(part);
    const encoded = encodeObject(part, encodePart);
    ancestors.pop();
    return encoded;
  }
  return encodePart(['object', 'function', 'symbol'].includes(typeof value) ? structuredClone(value) : value);
}

/** @param {string} type @param {any} value @returns {unknown} */
function decodeLeaf(type, value) {
  if (type === 'undefined') return undefined;
  if (type === 'number') return Number(value);
  if (type === 'bigint') return value.startsWith('-') ? -BigInt(value.slice(1)) : BigInt(value);
  if (type === 'Date') return new Date(value ?? NaN);
  if (type === 'RegExp') return new RegExp(value[0], value[1]);
  if (type === 'Error') {
    const [name, message, stack] = [value[0], value[1], value[2]].map(String);
    const error = Object.assign(new (ERRORS.includes(name) ? classNamed(name) : Error)(message), { stack });
    return error.name === name ? error : Object.defineProperty(error, 'name', { value: name, writable: true, configurable: true });
  }
  if ((type !== 'ArrayBuffer' && !VIEWS.includes(type)) || typeof value !== 'string') throw new TypeError(`A value has the unknown tag ${JSON.stringify(type)}`);
  // A copy, since Node's small Buffers share their memory.
  const { buffer } = new Uint8Array(bufferClass().from(value, 'base64'));
  return type === 'ArrayBuffer' ? buffer : new (classNamed(type))(buffer);
}

/** As an own property, even if it is named __proto__. @type {(object: object, key: string, value: unknown) => void} */
const put = (object, key, value) => void Object.defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true });

/**
 * The other end is not trusted: whatever it has sent, this gives data or throws.
 * @param {any} json what JSON.parse() has given
 * @param {object[]} [ancestors]
 * @returns {unknown}
 */
function decode(json, ancestors = []) {
  if (typeof json !== 'object' || json === null) return json;
  const type = Array.isArray(json) ? 'array' : Object.hasOwn(json, TAG) ? json[TAG] : 'plain';
  if (type === 'cycle') return ancestors[Number(json.value)];
  /** @type {any} */
  const made = type === 'array' ? [] : type === 'plain' || type === 'object' ? {} : type === 'Map' ? new Map() : type === 'Set' ? new Set() : undefined;
  if (made === undefined) return decodeLeaf(type, json.value);
  ancestors.push(made);
  if (type === 'array') for (const item of json) made.push(decode(item, ancestors));
  else if (type === 'Set') for (const item of json.value) made.add(decode(item, ancestors));
  else if (type === 'Map') for (const [key, item] of json.value) made.set(decode(key, ancestors), decode(item, ancestors));
  else for (const [key, item] of type === 'plain' ? Object.entries(json) : json.value) put(made, key, decode(item, ancestors));
  ancestors.pop();
  return made;
}

module.exports = { TAG, decode, encode };
