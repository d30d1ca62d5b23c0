// Values as the protocol of `mayfly sandbox` carries them. What JSON cannot hold becomes {"$mayfly": TYPE, "value": ...}.
// Both ends use this file: the command has it built in, as internal/node/sandbox/wire.
'use strict';

const TAG = '$mayfly';
const LONGEST_ARRAY = 2 ** 32 - 1;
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

/** @type {(value: object) => string} */
const classOf = (value) => Object.prototype.toString.call(value).slice('[object '.length, -1);
/** @type {(value: unknown) => value is object} */
const isObject = (value) => typeof value === 'object' && value !== null;

/** Whether it has no hole, and no property but its items. @param {unknown[]} array @returns {boolean} */
const isPlainList = (array) => Object.values(array).length === array.length && array.findIndex((_, index) => !(index in array)) === -1;

/** @param {any} value a clone @returns {Iterable<unknown>} */
function partsOf(value) {
  const type = classOf(value);
  if (type === 'Array' || type === 'Object') return Object.values(value);
  if (type === 'Map') return [...value.keys(), ...value.values()];
  return type === 'Set' ? value : type === 'Error' ? [value.cause] : [];
}

/** @param {object} root a clone @returns {Map<unknown, number>} a number for each object that is met more than once */
function numberShared(root) {
  const met = new Set([root]), shared = new Set();
  for (const object of met) {
    for (const part of partsOf(object)) if (isObject(part)) (met.has(part) ? shared : met).add(part);
  }
  // A view alone does not bring its whole buffer, which for one of Node's Buffers holds other data of the host's.
  for (const object of met) if (ArrayBuffer.isView(object) && met.has(object.buffer)) shared.add(object.buffer);
  return new Map(Array.from(shared, (object, number) => [object, number]));
}

class Encoder {
  #numbers;

  /** @param {Map<unknown, number>} numbers */
  constructor(numbers) {
    this.#numbers = numbers;
  }

  /** @param {unknown} value @returns {unknown} */
  part(value) {
    if (!isObject(value)) return encodePrimitive(value);
    return this.#numbers.has(value) ? tagged('ref', this.#numbers.get(value)) : this.object(value);
  }

  /** @param {Iterable<unknown>} items @returns {unknown[]} */
  #items(items) {
    return list(Array.from(items, (item) => this.part(item)));
  }

  /** @param {Iterable<unknown[]>} pairs @returns {unknown[]} */
  #pairs(pairs) {
    return list(Array.from(pairs, (pair) => this.#items(pair)));
  }

  /** @param {any} value a clone @returns {unknown} */
  object(value) {
    const type = classOf(value);
    switch (type) {
      case 'Array':
        return isPlainList(value) ? this.#items(value) : tagged(type, list([value.length, this.#pairs(Object.entries(value))]));
      case 'Object': {
        if (Object.hasOwn(value, TAG)) return tagged('object', this.#pairs(Object.entries(value)));
        const object = Object.create(null);
        for (const key of Object.keys(value)) object[key] = this.part(value[key]);
        return object;
      }
      case 'Map':
        return tagged(type, this.#pairs(value));
      case 'Set':
        return tagged(type, this.#items(value));
      case 'Date':
        return tagged(type, Number.isNaN(value.getTime()) ? null : value.getTime());
      case 'RegExp':
        return tagged(type, list([value.source, value.flags]));
      case 'Error':
      case 'DOMException': {
        const cause = Object.hasOwn(value, 'cause') ? [value.cause] : [];
        return tagged('Error', this.#items([`${value.name}`, `${value.message}`, `${value.stack}`, ...cause]));
      }
      case 'BigInt':
      case 'Boolean':
      case 'Number':
      case 'String':
        return tagged('boxed', encodePrimitive(value.valueOf()));
      case 'ArrayBuffer':
        return tagged(type, bufferClass().from(value).toString('base64'));
      default:
        if (!VIEWS.includes(type)) throw Object.assign(new Error(`A ${type} cannot be sent to another process.`), { name: 'DataCloneError' });
        if (this.#numbers.has(value.buffer)) return tagged('view', this.#items([type, value.buffer, value.byteOffset, value.byteLength]));
        return tagged(type, bufferClass().from(value.buffer, value.byteOffset, value.byteLength).toString('base64'));
    }
  }
}

/**
 * @param {unknown} root what structuredClone() has given
 * @returns {unknown} something for JSON.stringify()
 */
function encodeClone(root) {
  if (!isObject(root)) return encodePrimitive(root);
  const numbers = numberShared(root);
  const encoder = new Encoder(numbers), encoded = encoder.part(root);
  return numbers.size === 0 ? encoded : tagged('graph', list([encoded, list(Array.from(numbers.keys(), (object) => encoder.object(object)))]));
}

/** Fails for what structuredClone() refuses. @type {(value: unknown) => unknown} */
const encode = (value) => encodeClone(['object', 'function', 'symbol'].includes(typeof value) ? structuredClone(value) : value);

/** @param {string} type @param {any} value @returns {unknown} */
function decodeLeaf(type, value) {
  if (type === 'undefined') return undefined;
  if (type === 'number') return Number(value);
  if (type === 'bigint') return value.startsWith('-') ? -BigInt(value.slice(1)) : BigInt(value);
  if (type === 'Date') return new Date(value ?? NaN);
  if (type === 'RegExp') return new RegExp(value[0], value[1]);
  if ((type !== 'ArrayBuffer' && !VIEWS.includes(type)) || typeof value !== 'string') throw new TypeError(`A value has the unknown tag ${JSON.stringify(type)}`);
  // A copy, since Node's small Buffers share their memory.
  const { buffer } = new Uint8Array(bufferClass().from(value, 'base64'));
  return type === 'ArrayBuffer' ? buffer : new (classNamed(type))(buffer);
}

/** @param {any} parts @returns {Error} without its cause */
function decodeError(parts) {
  const [name, message, stack] = [parts[0], parts[1], parts[2]].map(String);
  const error = Object.assign(new (ERRORS.includes(name) ? classNamed(name) : Error)(message), { stack });
  if (error.name !== name) put(error, 'name', name, false);
  return error;
}

/** @param {any} parts @returns {ArrayBufferView} */
function decodeView([type, buffer, byteOffset, byteLength]) {
  if (!VIEWS.includes(type) || !(buffer instanceof ArrayBuffer)) throw new TypeError('A view has no type or no buffer');
  return new (classNamed(type))(buffer, byteOffset, byteLength / (classNamed(type).BYTES_PER_ELEMENT ?? 1));
}

/** As an own property, even if it is named __proto__. @param {object} object @param {string} key @param {unknown} value */
function put(object, key, value, enumerable = true) {
  Object.defineProperty(object, key, { value, writable: true, enumerable, configurable: true });
}

/** @type {(json: any) => any} */
const typeOf = (json) => (Array.isArray(json) ? 'list' : Object.hasOwn(json, TAG) ? json[TAG] : 'plain');

/** @param {any} json @returns {any} an object that its parts are still to be put in, or undefined if it has none */
function containerFor(json) {
  const type = typeOf(json);
  if (type === 'list' || type === 'Array') return [];
  if (type === 'plain' || type === 'object') return {};
  return type === 'Map' ? new Map() : type === 'Set' ? new Set() : type === 'Error' ? decodeError(json.value) : undefined;
}

class Decoder {
  #shared;
  /** By their numbers. @type {Map<number, unknown>} */
  #made = new Map();
  /** Shared containers are filled last, so that a long chain of them takes no stack. @type {[object, unknown][]} */
  #unfilled = [];

  /** @param {unknown[]} shared */
  constructor(shared) {
    this.#shared = shared;
  }

  /** @param {unknown} json @returns {unknown} */
  whole(json) {
    const value = this.#part(json);
    for (const [container, contents] of this.#unfilled) this.#fill(container, contents);
    return value;
  }

  /** @param {any} json @returns {any} */
  #part(json) {
    if (!isObject(json)) return json;
    const container = containerFor(json);
    return container === undefined ? this.#leaf(json) : this.#fill(container, json);
  }

  /** @param {any} json @returns {unknown} */
  #leaf({ [TAG]: type, value }) {
    if (type === 'ref') return this.#follow(value);
    if (type === 'boxed') return Object(this.#part(value));
    return type === 'view' ? decodeView(this.#part(value)) : decodeLeaf(type, value);
  }

  /** @param {number} number @returns {unknown} */
  #follow(number) {
    if (!this.#made.has(number)) {
      const json = Number.isInteger(number) ? this.#shared[number] : undefined;
      if (!isObject(json)) throw new TypeError('A value refers to an object that it does not have');
      const container = containerFor(json);
      if (container !== undefined) this.#unfilled.push([container, json]);
      this.#made.set(number, container ?? this.#leaf(json));
    }
    return this.#made.get(number);
  }

  /** @param {any} made @param {any} json @returns {unknown} */
  #fill(made, json) {
    const type = typeOf(json), { value } = json;
    if (type === 'list') for (const item of json) made.push(this.#part(item));
    if (type === 'Set') for (const item of value) made.add(this.#part(item));
    if (type === 'Map') for (const [key, item] of value) made.set(this.#part(key), this.#part(item));
    if (type === 'plain') this.#putEach(made, Object.entries(json));
    if (type === 'object') this.#putEach(made, value);
    if (type === 'Error' && value.length > 3) put(made, 'cause', this.#part(value[3]), false);
    if (type === 'Array') {
      made.length = LONGEST_ARRAY; // which makes it sparse, so that its holes take no memory
      this.#putEach(made, value[1]);
      made.length = value[0];
    }
    return made;
  }

  /** @param {object} made @param {Iterable<[string, unknown]>} pairs */
  #putEach(made, pairs) {
    for (const [key, item] of pairs) put(made, key, this.#part(item));
  }
}

/**
 * The other end is not trusted: whatever it has sent, this gives data or throws.
 * @param {any} json what JSON.parse() has given
 * @returns {unknown}
 */
function decode(json) {
  const [root, shared] = json?.[TAG] === 'graph' ? json.value : [json, []];
  return new Decoder(shared).whole(root);
}

module.exports = { TAG, decode, encode, encodeClone };
