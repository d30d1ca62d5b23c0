// Reads V8's serialization format. The bytes are not trusted: no length is believed before that many bytes are seen.
'use strict';
const { Buffer } = /** @type {{Buffer: any}} */ (require('buffer')); // the checker cannot see its static methods
const { invalidType } = require('internal/core/errors');
const { ERROR_TYPES, FORMAT_VERSION, REGEXP_FLAGS, Tag, VIEW_NAMES, VIEW_TAGS } = require('internal/core/v8/tags');

const OLDEST_VERSION = 13, FIRST_VERSION_WITH_VIEW_FLAGS = 14;
const malformed = () => new Error('Unable to deserialize cloned data.');

/** @param {string | undefined} name @param {ArrayBufferLike} buffer @param {number} offset @param {number} size */
function makeView(name, buffer, offset, size) {
  if (name === undefined) throw malformed();
  if (name === 'Buffer') return Buffer.from(buffer, offset, size);
  const View = Reflect.get(globalThis, name), unit = View.BYTES_PER_ELEMENT ?? 1;
  if (offset % unit || size % unit || offset + size > buffer.byteLength) throw malformed();
  return new View(buffer, offset, size / unit);
}

class Deserializer {
  #bytes;
  #at = 0;
  #version = 0;
  /** By number. @type {unknown[]} */
  #objects = [];
  /** @type {Map<number, ArrayBuffer>} */
  #transferred = new Map();

  /** @param {ArrayBufferView} buffer */
  constructor(buffer) {
    if (!ArrayBuffer.isView(buffer)) throw invalidType('buffer', ['TypedArray', 'DataView'], buffer);
    this.buffer = buffer;
    this.#bytes = Buffer.from(buffer.buffer, buffer.byteOffset, buffer.byteLength);
  }

  #byte() {
    if (this.#at >= this.#bytes.length) throw malformed();
    return this.#bytes[this.#at++];
  }

  /** Passes the next tag if it is that one. @param {number} tag */
  #takes(tag) {
    while (this.#bytes[this.#at] === Tag.PADDING) this.#at++;
    if (this.#bytes[this.#at] !== tag) return false;
    this.#at++;
    return true;
  }

  /** @template T @param {T} object */
  #remember(object) {
    this.#objects.push(object);
    return object;
  }

  #string() {
    const text = this.readValue();
    if (typeof text !== 'string') throw malformed();
    return text;
  }

  #bigint() {
    const field = this.readUint32();
    const magnitude = BigInt(`0x0${Buffer.from(this.readRawBytes(field >>> 1)).reverse().toString('hex')}`);
    return field & 1 ? -magnitude : magnitude;
  }

  /** Gives what comes before `endTag`, after which stands its count. @param {number} endTag @param {number} unit */
  #items(endTag, unit) {
    const items = [];
    while (!this.#takes(endTag)) items.push(this.readValue());
    if (this.readUint32() * unit !== items.length) throw malformed();
    return items;
  }

  /** @param {object} object @param {number} endTag */
  #properties(object, endTag) {
    const items = this.#items(endTag, 2);
    for (let i = 0; i < items.length; i += 2) {
      const key = items[i], property = { value: items[i + 1], writable: true, enumerable: true, configurable: true };
      if ((typeof key !== 'string' && typeof key !== 'number') || !Reflect.defineProperty(object, key, property)) throw malformed();
    }
    return object;
  }

  /** @param {boolean} isDense */
  #array(isDense) {
    const length = this.readUint32(), array = this.#remember(/** @type {unknown[]} */ ([]));
    for (let i = 0; isDense && i < length; i++) if (!this.#takes(Tag.HOLE)) array[i] = this.readValue();
    this.#properties(array, isDense ? Tag.DENSE_END : Tag.SPARSE_END);
    if (this.readUint32() !== length) throw malformed();
    array.length = length;
    return array;
  }

  #error() {
    const Type = ERROR_TYPES.get(this.#bytes[this.#at]);
    if (Type) this.#at++;
    const error = this.#remember(new (Type ?? Error)());
    /** @type {(key: string, value: unknown) => void} */
    const define = (key, value) => void Object.defineProperty(error, key, { value, writable: true, configurable: true });
    define('stack', undefined);
    while (!this.#takes(Tag.ERROR_END)) {
      if (this.#takes(Tag.ERROR_MESSAGE)) define('message', this.#string());
      else if (this.#takes(Tag.ERROR_STACK)) define('stack', this.#string());
      else if (this.#takes(Tag.ERROR_CAUSE)) define('cause', this.readValue());
      else throw malformed();
    }
    return error;
  }

  /** @param {boolean} isResizable */
  #buffer(isResizable) {
    const size = this.readUint32(), options = isResizable ? { maxByteLength: this.readUint32() } : undefined;
    const bytes = this.readRawBytes(size), buffer = new ArrayBuffer(size, options);
    new Uint8Array(buffer).set(bytes);
    return buffer;
  }

  /** A view comes straight after its buffer. @param {unknown} object */
  #orItsView(object) {
    if (object === undefined) throw malformed();
    if (!(object instanceof ArrayBuffer) || !this.#takes(Tag.VIEW)) return object;
    const name = VIEW_NAMES[VIEW_TAGS.indexOf(String.fromCharCode(this.#byte()))];
    const view = makeView(name, object, this.readUint32(), this.readUint32());
    if (this.#version >= FIRST_VERSION_WITH_VIEW_FLAGS) this.readUint32();
    return this.#remember(view);
  }

  readHeader() {
    if (this.#takes(Tag.VERSION)) this.#version = this.readUint32();
    if (this.#version < OLDEST_VERSION || this.#version > FORMAT_VERSION)
      throw new Error('Unable to deserialize cloned data due to invalid or unsupported version.');
    return true;
  }

  getWireFormatVersion() {
    return this.#version;
  }

  /** @returns {any} */
  readValue() {
    let tag = this.#byte();
    while (tag === Tag.PADDING) tag = this.#byte();
    switch (tag) {
      case Tag.UNDEFINED: return undefined;
      case Tag.NULL: return null;
      case Tag.TRUE: return true;
      case Tag.FALSE: return false;
      case Tag.INT32: {
        const zigzag = this.readUint32();
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
      case Tag.UINT32: return this.readUint32();
      case Tag.DOUBLE: return this.readDouble();
      case Tag.BIGINT: return this.#bigint();
      case Tag.UTF8: return this.readRawBytes(this.readUint32()).toString();
      case Tag.LATIN1: return this.readRawBytes(this.readUint32()).toString('latin1');
      case Tag.UTF16: return this.readRawBytes(this.readUint32()).toString('utf16le');
      case Tag.REFERENCE: return this.#orItsView(this.#objects[this.readUint32()]);
      case Tag.OBJECT: return this.#properties(this.#remember({}), Tag.OBJECT_END);
      case Tag.DENSE:
      case Tag.SPARSE: return this.#array(tag === Tag.DENSE);
      case Tag.DATE: return this.#remember(new Date(this.readDouble()));
      case Tag.TRUE_OBJECT:
      case Tag.FALSE_OBJECT: return this.#remember(Object(tag === Tag.TRUE_OBJECT));
      case Tag.NUMBER_OBJECT: return this.#remember(Object(this.readDouble()));
      case Tag.BIGINT_OBJECT: return this.#remember(Object(this.#bigint()));
      case Tag.STRING_OBJECT: return this.#remember(Object(this.#string()));
      case Tag.REGEXP: {
        const source = this.#string(), bits = this.readUint32();
        return this.#remember(new RegExp(source, [...REGEXP_FLAGS].filter((_, bit) => (bits >> bit) & 1).join('')));
      }
      case Tag.MAP: {
        const map = this.#remember(new Map()), items = this.#items(Tag.MAP_END, 1);
        if (items.length % 2) throw malformed();
        for (let i = 0; i < items.length; i += 2) map.set(items[i], items[i + 1]);
        return map;
      }
      case Tag.SET: {
        const set = this.#remember(new Set());
        for (const item of this.#items(Tag.SET_END, 1)) set.add(item);
        return set;
      }
      case Tag.BUFFER:
      case Tag.RESIZABLE_BUFFER: return this.#orItsView(this.#remember(this.#buffer(tag === Tag.RESIZABLE_BUFFER)));
      case Tag.TRANSFERRED_BUFFER: return this.#orItsView(this.#remember(this.#transferred.get(this.readUint32())));
      case Tag.ERROR: return this.#error();
      case Tag.HOST_OBJECT: {
        const id = this.#objects.push(undefined) - 1;
        return (this.#objects[id] = this._readHostObject());
      }
      default: throw malformed();
    }
  }

  /** @param {number} id @param {ArrayBuffer} buffer */
  transferArrayBuffer(id, buffer) {
    this.#transferred.set(id >>> 0, buffer);
  }

  readUint32() {
    return this.#bytes[this.#at] < 0x80 ? this.#byte() : this.readUint64()[1];
  }

  /** @returns {[number, number]} the high half and the low */
  readUint64() {
    let number = 0n;
    for (let shift = 0n; shift < 64n; shift += 7n) {
      const byte = this.#byte();
      number |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80) return [Number(BigInt.asUintN(32, number >> 32n)), Number(BigInt.asUintN(32, number))];
    }
    throw malformed();
  }

  readDouble() {
    return this.readRawBytes(8).readDoubleLE(0);
  }

  /** @param {number} size */
  readRawBytes(size) {
    if (!(size >= 0 && size <= this.#bytes.length - this.#at)) throw malformed();
    return this.#bytes.subarray(this.#at, (this.#at += size));
  }

  /** @returns {object} */
  _readHostObject() {
    throw malformed();
  }
}

class DefaultDeserializer extends Deserializer {
  _readHostObject() {
    const name = VIEW_NAMES[this.readUint32()], copy = new Uint8Array(this.readRawBytes(this.readUint32()));
    return makeView(name, copy.buffer, 0, copy.length);
  }
}

module.exports = { DefaultDeserializer, Deserializer };
