// Writes values in V8's serialization format. Objects are numbered in the order in which they begin.
'use strict';
const { Kind, kindOf, primitiveOf, typedArrayName } = binding('util');
const { Buffer } = /** @type {{Buffer: any}} */ (require('buffer')); // the checker cannot see its static methods
const { bytesOf } = require('internal/core/encodings');
const { invalidType } = require('internal/core/errors');
const { ERROR_TYPES, FORMAT_VERSION, REGEXP_FLAGS, Tag, VIEW_NAMES, VIEW_TAGS } = require('internal/core/v8/tags');

/** @param {string} key */
const isIndex = (key) => `${+key >>> 0}` === key && +key !== 2 ** 32 - 1;
/** @param {ArrayBufferView} view */
const viewNumber = (view) => VIEW_NAMES.indexOf(typedArrayName(view) ?? 'DataView');

class Serializer {
  #bytes = Buffer.alloc(64);
  #size = 0;
  /** @type {Map<object, number>} */
  #ids = new Map();
  /** @type {Map<object, number>} */
  #transferred = new Map();
  #viewsAreHostObjects = false;

  /** Call it before reading #bytes, which it may replace. @param {number} count @returns {number} where they go */
  #reserve(count) {
    if (this.#size + count > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], 2 * this.#size + count);
    return (this.#size += count) - count;
  }

  /** @param {number} byte */
  #byte(byte) {
    const at = this.#reserve(1);
    this.#bytes[at] = byte;
  }

  /** @param {number} number */
  #varint(number) {
    for (; number > 0x7f; number = Math.floor(number / 0x80)) this.#byte(number | 0x80);
    this.#byte(number);
  }

  /** @param {number} tag @param {...number} numbers */
  #tagged(tag, ...numbers) {
    this.#byte(tag);
    for (const number of numbers) this.#varint(number);
  }

  /** @param {string} text */
  #string(text) {
    const isWide = /[^\0-\xff]/.test(text), size = isWide ? 2 * text.length : text.length;
    // Wide characters begin at an even offset.
    if (isWide && (this.#size + 1 + Math.ceil((32 - Math.clz32(size)) / 7)) % 2) this.#byte(Tag.PADDING);
    this.#tagged(isWide ? Tag.UTF16 : Tag.LATIN1, size);
    const at = this.#reserve(size);
    this.#bytes.write(text, at, size, isWide ? 'utf16le' : 'latin1');
  }

  /** @param {number} tag @param {number} number */
  #double(tag, number) {
    this.#byte(tag);
    this.writeDouble(number);
  }

  /** @param {number} tag @param {bigint} number */
  #bigint(tag, number) {
    const hex = number === 0n ? '' : (number < 0n ? -number : number).toString(16);
    const digits = Buffer.from(hex.padStart(Math.ceil(hex.length / 16) * 16, '0'), 'hex').reverse();
    this.#tagged(tag, digits.length * 2 + Number(number < 0n));
    this.writeRawBytes(digits);
  }

  /** @param {any} value @returns {never} */
  #refuse(value) {
    const shown = typeof value === 'object' ? `#<${value.constructor?.name ?? 'Object'}>` : String(value);
    throw this._getDataCloneError(`${shown} could not be cloned.`);
  }

  /** @param {any} object @param {string[]} keys @returns {number} how many were still there */
  #properties(object, keys) {
    let count = 0;
    for (const key of keys) {
      if (!Object.hasOwn(object, key)) continue;
      this.writeValue(isIndex(key) ? +key : key);
      this.writeValue(object[key]);
      count++;
    }
    return count;
  }

  /** @param {unknown[]} array */
  #array(array) {
    const { length } = array, keys = Object.keys(array);
    const isDense = length === 0 || keys[length - 1] === `${length - 1}`;
    this.#tagged(isDense ? Tag.DENSE : Tag.SPARSE, length);
    for (let i = 0; isDense && i < length; i++) this.writeValue(array[i]);
    this.#tagged(isDense ? Tag.DENSE_END : Tag.SPARSE_END, this.#properties(array, isDense ? keys.slice(length) : keys), length);
  }

  /** @param {number} tag @param {unknown[]} items @param {number} endTag */
  #collection(tag, items, endTag) {
    this.#byte(tag);
    for (const item of items) this.writeValue(item);
    this.#tagged(endTag, items.length);
  }

  /** @param {Error} error */
  #error(error) {
    this.#byte(Tag.ERROR);
    for (const [tag, type] of ERROR_TYPES) if (type.name === error.name) this.#byte(tag);
    /** @type {(tag: number, value: unknown) => void} */
    const field = (tag, value) => {
      this.#byte(tag);
      this.writeValue(value);
    };
    if (Object.hasOwn(error, 'message')) field(Tag.ERROR_MESSAGE, `${error.message}`);
    if (typeof error.stack === 'string') field(Tag.ERROR_STACK, error.stack);
    if (Object.hasOwn(error, 'cause')) field(Tag.ERROR_CAUSE, error.cause);
    this.#byte(Tag.ERROR_END);
  }

  /** @param {ArrayBuffer} buffer */
  #buffer(buffer) {
    const id = this.#transferred.get(buffer);
    if (id !== undefined) return this.#tagged(Tag.TRANSFERRED_BUFFER, id);
    if (buffer.detached) throw this._getDataCloneError('An ArrayBuffer is detached and could not be cloned.');
    if (buffer.resizable) this.#tagged(Tag.RESIZABLE_BUFFER, buffer.byteLength, buffer.maxByteLength);
    else this.#tagged(Tag.BUFFER, buffer.byteLength);
    return this.writeRawBytes(new Uint8Array(buffer));
  }

  /** @param {any} object */
  #object(object) {
    const id = this.#ids.get(object);
    if (id !== undefined) return this.#tagged(Tag.REFERENCE, id);
    const isView = ArrayBuffer.isView(object);
    if (isView && !this.#viewsAreHostObjects) this.#object(object.buffer);
    this.#ids.set(object, this.#ids.size);
    if (isView && !this.#viewsAreHostObjects)
      return this.#tagged(Tag.VIEW, VIEW_TAGS.charCodeAt(viewNumber(object)), object.byteOffset, object.byteLength, 0);
    if (isView) {
      this.#byte(Tag.HOST_OBJECT);
      return this._writeHostObject(object);
    }
    const kind = kindOf(object);
    if (kind !== Kind.PROXY && Array.isArray(object)) return this.#array(object);
    switch (kind) {
      case Kind.DATE: return this.#double(Tag.DATE, Date.prototype.getTime.call(object));
      case Kind.BOOLEAN_OBJECT: return this.#byte(primitiveOf(object) ? Tag.TRUE_OBJECT : Tag.FALSE_OBJECT);
      case Kind.NUMBER_OBJECT: return this.#double(Tag.NUMBER_OBJECT, primitiveOf(object));
      case Kind.BIGINT_OBJECT: return this.#bigint(Tag.BIGINT_OBJECT, primitiveOf(object));
      case Kind.STRING_OBJECT:
        this.#byte(Tag.STRING_OBJECT);
        return this.#string(primitiveOf(object));
      case Kind.REGEXP:
        this.#byte(Tag.REGEXP);
        this.#string(object.source);
        return this.#varint([...object.flags].reduce((bits, flag) => bits | (1 << REGEXP_FLAGS.indexOf(flag)), 0));
      case Kind.MAP: return this.#collection(Tag.MAP, [...Map.prototype.entries.call(object)].flat(), Tag.MAP_END);
      case Kind.SET: return this.#collection(Tag.SET, [...Set.prototype.values.call(object)], Tag.SET_END);
      case Kind.ARRAY_BUFFER: return this.#buffer(object);
      case Kind.ERROR: return this.#error(object);
    }
    if (kind !== kindOf({})) this.#refuse(object);
    this.#byte(Tag.OBJECT);
    return this.#tagged(Tag.OBJECT_END, this.#properties(object, Object.keys(object)));
  }

  writeHeader() {
    this.#tagged(Tag.VERSION, FORMAT_VERSION);
  }

  /** @param {any} value */
  writeValue(value) {
    if (value == null) this.#byte(value === null ? Tag.NULL : Tag.UNDEFINED);
    else if (typeof value === 'boolean') this.#byte(value ? Tag.TRUE : Tag.FALSE);
    else if (typeof value === 'string') this.#string(value);
    else if (typeof value === 'bigint') this.#bigint(Tag.BIGINT, value);
    else if (typeof value === 'object') this.#object(value);
    else if (typeof value !== 'number') this.#refuse(value);
    else if (Object.is(value, value | 0)) this.#tagged(Tag.INT32, ((value << 1) ^ (value >> 31)) >>> 0);
    else this.#double(Tag.DOUBLE, value);
    return true;
  }

  releaseBuffer() {
    const written = Buffer.from(this.#bytes.subarray(0, this.#size));
    this.#size = 0;
    return written;
  }

  /** @param {number} id @param {ArrayBuffer} buffer */
  transferArrayBuffer(id, buffer) {
    if (kindOf(buffer) !== Kind.ARRAY_BUFFER) throw invalidType('arrayBuffer', 'ArrayBuffer', buffer);
    this.#transferred.set(buffer, id >>> 0);
  }

  /** @param {number} number */
  writeUint32(number) {
    this.#varint(number >>> 0);
  }

  /** @param {number} high @param {number} low */
  writeUint64(high, low) {
    let rest = (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
    for (; rest > 0x7fn; rest >>= 7n) this.#byte(Number(rest & 0x7fn) | 0x80);
    this.#byte(Number(rest));
  }

  /** @param {number} number */
  writeDouble(number) {
    const at = this.#reserve(8);
    this.#bytes.writeDoubleLE(number, at);
  }

  /** @param {ArrayBufferView} source */
  writeRawBytes(source) {
    if (!ArrayBuffer.isView(source)) throw invalidType('source', ['TypedArray', 'DataView'], source);
    const bytes = /** @type {Uint8Array} */ (bytesOf(source)), at = this.#reserve(bytes.length);
    this.#bytes.set(bytes, at);
  }

  /** @param {boolean} flag */
  _setTreatArrayBufferViewsAsHostObjects(flag) {
    this.#viewsAreHostObjects = Boolean(flag);
  }

  /** @param {string} message */
  _getDataCloneError(message) {
    return new Error(message);
  }

  /** @param {ArrayBufferView} object */
  _writeHostObject(object) {
    this.#refuse(object);
  }
}

/** Writes only the part of its buffer that a view shows. */
class DefaultSerializer extends Serializer {
  constructor() {
    super();
    this._setTreatArrayBufferViewsAsHostObjects(true);
  }

  /** @param {ArrayBufferView} view */
  _writeHostObject(view) {
    this.writeUint32(view instanceof Buffer ? VIEW_NAMES.indexOf('Buffer') : viewNumber(view));
    this.writeUint32(view.byteLength);
    this.writeRawBytes(view);
  }
}

module.exports = { DefaultSerializer, Serializer };
