// node:buffer. Every Buffer has an ArrayBuffer of its own: there is no shared pool.
'use strict';
const native = binding('buffer');
const { typedArrayName } = binding('util');
const {
  codedError,
  invalidType,
  invalidValue,
  outOfRange,
  validateInteger,
  validateNumber,
  validateString,
} = require('internal/core/errors');
const {
  BASE64,
  HEX,
  LATIN1,
  NAMES,
  UTF16LE,
  UTF8,
  bytesOf,
  encodingOf,
  findEncoding,
  isAnyArrayBuffer,
} = require('internal/core/encodings');

const MAX_LENGTH = Number.MAX_SAFE_INTEGER;
const BYTES = ['Buffer', 'Uint8Array'];

/** An array's own `length` may lie. */
const lengthOf = /** @type {() => number} */ (Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Uint8Array.prototype), 'length')?.get);
let inspectMaxBytes = 50;
let hasWarnedOfConstructor = false;

/** Makes the instances, since Buffer itself must also work without `new`. */
class Storage extends Uint8Array {}

/** Node warns once, and not of a package's code, which the user cannot change. */
function warnOfConstructor() {
  const [caller] = binding('util').callSites(1);
  if (caller?.scriptName.includes('/node_modules/')) return;
  hasWarnedOfConstructor = true;
  globalThis.process?.emitWarning?.(
    'Buffer() is deprecated due to security and usability issues. Please use the Buffer.alloc(), Buffer.allocUnsafe(), or Buffer.from() methods instead.',
    'DeprecationWarning',
    'DEP0005',
  );
}

/** @param {unknown} value @param {unknown} [encodingOrOffset] @param {number} [length] */
function Buffer(value, encodingOrOffset, length) {
  if (!hasWarnedOfConstructor) warnOfConstructor();
  if (typeof value !== 'number') return Buffer.from(value, encodingOrOffset, length);
  if (typeof encodingOrOffset === 'string') throw invalidType('string', 'string', value);
  return Buffer.alloc(value);
}
Buffer.prototype = Object.defineProperty(Storage.prototype, 'constructor', { value: Buffer });
Object.setPrototypeOf(Buffer, Uint8Array);
Object.defineProperty(Buffer, Symbol.species, { value: Storage, configurable: true });

/** @param {unknown} value */
const isBytes = (value) => typedArrayName(value) === 'Uint8Array';

/** @param {unknown} value @param {string} name */
function validateBytes(value, name) {
  if (!isBytes(value)) throw invalidType(name, BYTES, value);
}

/** @param {unknown} value @param {string} name @param {number} fallback @param {number} [limit] @returns {number} */
function offsetOr(value, name, fallback, limit = MAX_LENGTH) {
  if (value === undefined) return fallback;
  validateInteger(value, name, 0, limit);
  return value;
}

/** @param {string} [name] */
const outOfBounds = (name) =>
  codedError(RangeError, 'ERR_BUFFER_OUT_OF_BOUNDS', `"${name}" is outside of buffer bounds`);

/** @param {string} text @param {number} encoding @returns {number} Exact, unless hex or base64 has stray characters. */
function encodedSize(text, encoding) {
  if (encoding === UTF8) return native.utf8Size(text);
  if (encoding >= BASE64)
    return Math.floor(((text.length - (text.endsWith('==') ? 2 : text.endsWith('=') ? 1 : 0)) * 3) / 4);
  return encoding === HEX ? text.length >>> 1 : encoding === UTF16LE ? text.length * 2 : text.length;
}

/** @param {string} text @param {number} encoding */
function fromString(text, encoding) {
  const buffer = new Storage(encodedSize(text, encoding));
  const size = native.encode(buffer, 0, buffer.length, encoding, text);
  return size < buffer.length ? new Storage(buffer.buffer, 0, size) : buffer;
}

/** @param {ArrayBuffer} store @param {unknown} offset @param {unknown} length */
function fromArrayBuffer(store, offset, length) {
  const start = +offset || 0;
  if (start > store.byteLength) throw outOfBounds('offset');
  if (length > store.byteLength - start) throw outOfBounds('length');
  return new Storage(store, start, length === undefined ? undefined : Math.max(+length || 0, 0));
}

/** @param {ArrayLike<number>} list */
function fromList(list) {
  if (typeof list.length !== 'number' || !(list.length > 0)) return new Storage(0);
  const buffer = new Storage(list.length);
  buffer.set(list);
  return buffer;
}

/** @param {number} size */
function allocate(size) {
  if (typeof size !== 'number') throw invalidType('size', 'number', size);
  if (!(size >= 0 && size <= MAX_LENGTH)) throw outOfRange('size', `>= 0 && <= ${MAX_LENGTH}`, size);
  return new Storage(size);
}

Object.assign(Buffer, {
  poolSize: 8192,
  /** @param {unknown} value @param {unknown} [encodingOrOffset] @param {number} [length] */
  from(value, encodingOrOffset, length) {
    if (typeof value === 'string')
      return fromString(
        value,
        typeof encodingOrOffset === 'string' && encodingOrOffset ? encodingOf(encodingOrOffset) : UTF8,
      );
    if (typeof value === 'object' && value !== null) {
      if (isAnyArrayBuffer(value)) return fromArrayBuffer(value, encodingOrOffset, length);
      const inner = value.valueOf?.();
      if (inner != null && inner !== value && (typeof inner === 'string' || typeof inner === 'object'))
        return Buffer.from(inner, encodingOrOffset, length);
      if (value.length !== undefined || isAnyArrayBuffer(value.buffer)) return fromList(value);
      if (value.type === 'Buffer' && Array.isArray(value.data)) return fromList(value.data);
      const text = value[Symbol.toPrimitive]?.('string');
      if (typeof text === 'string') return Buffer.from(text, encodingOrOffset);
    }
    throw invalidType('first argument', ['string', 'Buffer', 'ArrayBuffer', 'Array', 'Array-like Object'], value);
  },
  /** @param {Uint8Array} view @param {number} [offset] @param {number} [length] */
  copyBytesFrom(view, offset, length) {
    if (!typedArrayName(view)) throw invalidType('view', 'TypedArray', view);
    const start = offsetOr(offset, 'offset', 0);
    return fromList(bytesOf(view.subarray(start, start + offsetOr(length, 'length', view.length))));
  },
  /** @param {...number} bytes */
  of: (...bytes) => fromList(bytes),
  /** @param {number} size @param {unknown} [fill] @param {string} [encoding] */
  alloc: (size, fill, encoding) =>
    fill === undefined || size === 0 ? allocate(size) : allocate(size).fill(fill, 0, undefined, encoding),
  /** @param {number} size */
  allocUnsafe: (size) => allocate(size),
  /** @param {number} size */
  allocUnsafeSlow: (size) => allocate(size),
  /** @param {unknown} value */
  isBuffer: (value) => value instanceof Buffer,
  /** @param {Uint8Array} a @param {Uint8Array} b */
  compare(a, b) {
    validateBytes(a, 'buf1');
    validateBytes(b, 'buf2');
    return native.compare(a, 0, a.length, b, 0, b.length);
  },
  /** @param {string} name */
  isEncoding: (name) => typeof name === 'string' && findEncoding(name) !== undefined,
  /** @param {Uint8Array[]} list @param {number} [length] */
  concat(list, length) {
    if (!Array.isArray(list)) throw invalidType('list', 'Array', list);
    let total = 0,
      at = 0;
    for (let i = 0; i < list.length; i++) {
      if (!isBytes(list[i])) throw invalidType(`list[${i}]`, BYTES, list[i]);
      total += lengthOf.call(list[i]);
    }
    const buffer = new Storage(list.length && offsetOr(length, 'length', total));
    for (const part of list) at += native.copy(part, 0, lengthOf.call(part), buffer, at);
    return buffer;
  },
  /** @param {string | ArrayBufferView | ArrayBuffer} value @param {string} [encoding] */
  byteLength(value, encoding) {
    if (typeof value === 'string') return encodedSize(value, encoding ? (findEncoding(encoding) ?? UTF8) : UTF8);
    if (ArrayBuffer.isView(value) || isAnyArrayBuffer(value)) return value.byteLength;
    throw invalidType('string', ['string', 'Buffer', 'ArrayBuffer'], value);
  },
});

/**
 * @param {Uint8Array} buffer
 * @param {unknown} value
 * @param {unknown} offset
 * @param {unknown} name
 * @param {1 | -1} direction
 */
function search(buffer, value, offset, name, direction) {
  if (typeof offset === 'string') [offset, name] = [undefined, offset];
  let from = Math.trunc(+offset);
  if (Number.isNaN(from)) from = direction > 0 ? 0 : buffer.length;
  if (from < 0) from += buffer.length;
  if (typeof value === 'number') [value, name] = [Uint8Array.of(value), undefined];
  else if (typeof value === 'string') value = fromString(value, encodingOf(name));
  else if (!isBytes(value)) throw invalidType('value', ['number', 'string', ...BYTES], value);
  if (from < 0 && direction < 0 && value.length > 0) return -1;
  return native.search(buffer, value, from, findEncoding(name) === UTF16LE ? 2 * direction : direction);
}

/** A Buffer, even of a plain array. @param {Uint8Array} bytes @param {number} [start] @param {number} [end] */
function viewOf(bytes, start, end) {
  const view = Uint8Array.prototype.subarray.call(bytes, start, end);
  return view instanceof Storage ? view : new Storage(view.buffer, view.byteOffset, view.length);
}

/** @param {Uint8Array} buffer @param {number} size */
function swap(buffer, size) {
  if (buffer.length % size)
    throw codedError(RangeError, 'ERR_INVALID_BUFFER_SIZE', `Buffer size must be a multiple of ${size * 8}-bits`);
  for (let start = 0; start < buffer.length; start += size) {
    for (let i = start, j = start + size - 1; i < j; i++, j--) {
      const byte = buffer[i];
      buffer[i] = buffer[j];
      buffer[j] = byte;
    }
  }
  return buffer;
}

Object.assign(Buffer.prototype, {
  /** @param {Uint8Array} target @param {number} [targetStart] @param {number} [start] @param {number} [end] */
  copy(target, targetStart, start, end = this.length) {
    if (!ArrayBuffer.isView(target)) throw invalidType('target', BYTES, target);
    [targetStart, start, end] = [Math.floor(targetStart) || 0, Math.floor(start) || 0, Math.floor(end) || 0];
    if (targetStart < 0) throw outOfRange('targetStart', '>= 0', targetStart);
    if (start < 0 || start > this.length) throw outOfRange('sourceStart', `>= 0 && <= ${this.length}`, start);
    if (end < 0) throw outOfRange('sourceEnd', '>= 0', end);
    return native.copy(this, start, end, target, targetStart);
  },
  /** @param {string} [encoding] @param {number} [start] @param {number} [end] */
  toString(encoding, start = 0, end = Infinity) {
    return native.decode(this, +start, +end, encodingOf(encoding));
  },
  /** @param {Uint8Array} other */
  equals(other) {
    validateBytes(other, 'otherBuffer');
    return this.length === other.length && native.compare(this, 0, this.length, other, 0, other.length) === 0;
  },
  /**
   * @param {Uint8Array} target
   * @param {number} [targetStart]
   * @param {number} [targetEnd]
   * @param {number} [start]
   * @param {number} [end]
   */
  compare(target, targetStart, targetEnd, start, end) {
    validateBytes(target, 'target');
    return native.compare(
      this,
      offsetOr(start, 'sourceStart', 0),
      offsetOr(end, 'sourceEnd', this.length, this.length),
      target,
      offsetOr(targetStart, 'targetStart', 0),
      offsetOr(targetEnd, 'targetEnd', target.length, target.length),
    );
  },
  /** @param {unknown} value @param {number} [offset] @param {string} [encoding] */
  indexOf(value, offset, encoding) {
    return search(this, value, offset, encoding, 1);
  },
  /** @param {unknown} value @param {number} [offset] @param {string} [encoding] */
  lastIndexOf(value, offset, encoding) {
    return search(this, value, offset, encoding, -1);
  },
  /** @param {unknown} value @param {number} [offset] @param {string} [encoding] */
  includes(value, offset, encoding) {
    return search(this, value, offset, encoding, 1) >= 0;
  },
  /**
   * @param {unknown} value
   * @param {number | string} [start]
   * @param {number | string} [end]
   * @param {string} [encoding]
   */
  fill(value, start, end, encoding) {
    if (typeof value === 'string' && typeof start === 'string') [start, end, encoding] = [0, undefined, start];
    if (typeof value === 'string' && typeof end === 'string') [end, encoding] = [undefined, end];
    start = offsetOr(start, 'offset', 0);
    end = offsetOr(end, 'end', this.length, this.length);
    const pattern = typeof value === 'string' ? fromString(value, encodingOf(encoding ?? undefined)) : value;
    if (value === '' || !ArrayBuffer.isView(pattern)) return Uint8Array.prototype.fill.call(this, value, start, end);
    if (start >= end) return this;
    if (pattern.byteLength === 0) throw invalidValue('value', value);
    let filled = native.copy(pattern, 0, pattern.byteLength, this.subarray(0, end), start);
    for (; start + filled < end; filled *= 2)
      this.copyWithin(start + filled, start, Math.min(start + filled, end - filled));
    return this;
  },
  /**
   * @param {string} text
   * @param {number | string} [offset]
   * @param {number | string} [length]
   * @param {string} [encoding]
   */
  write(text, offset, length, encoding) {
    if (typeof offset === 'string' && length === undefined) [offset, encoding] = [0, offset];
    if (typeof length === 'string') [length, encoding] = [undefined, length];
    if (typeof text !== 'string') throw codedError(TypeError, 'ERR_INVALID_ARG_TYPE', 'argument must be a string');
    const start = offsetOr(offset, 'offset', 0, this.length);
    return native.encode(
      this,
      start,
      start + offsetOr(length, 'length', this.length, this.length),
      encodingOf(encoding || undefined),
      text,
    );
  },
  toJSON() {
    return { type: 'Buffer', data: Array.from(this) };
  },
  /** @param {number} [start] @param {number} [end] */
  subarray(start, end) {
    return viewOf(this, start, end);
  },
  /** @param {number} [start] @param {number} [end] */
  slice(start, end) {
    return this.subarray(start, end);
  },
  swap16() {
    return swap(this, 2);
  },
  swap32() {
    return swap(this, 4);
  },
  swap64() {
    return swap(this, 8);
  },
  /** @param {number} [depth] @param {object} [options] */
  [Symbol.for('nodejs.util.inspect.custom')](depth, options) {
    const limit = module.exports.INSPECT_MAX_BYTES,
      left = this.length - limit;
    let text = native.decode(this, 0, limit, HEX).replace(/..(?!$)/g, '$& ');
    if (left > 0) text += ` ... ${left} more byte${left > 1 ? 's' : ''}`;
    const keys = options ? binding('util').namedKeys(this, Boolean(options.showHidden)) : [];
    if (keys.length > 0) {
      const extras = Object.fromEntries(keys.map((key) => [key, this[key]]));
      text +=
        (text && ', ') +
        require('internal/core/inspect')
          .inspect(extras, { ...options, breakLength: Infinity, compact: true })
          .slice(2, -2);
    }
    return `<${this.constructor.name} ${text}>`;
  },
});
Buffer.prototype.toLocaleString = Buffer.prototype.toString;
Buffer.prototype.inspect = Buffer.prototype[Symbol.for('nodejs.util.inspect.custom')];
Object.defineProperties(Buffer.prototype, {
  parent: {
    enumerable: true,
    get() {
      return this instanceof Buffer ? this.buffer : undefined;
    },
  },
  offset: {
    enumerable: true,
    get() {
      return this instanceof Buffer ? this.byteOffset : undefined;
    },
  },
});
NAMES.forEach((name, id) => {
  const prefix = id === UTF16LE ? 'ucs2' : name;
  const mustFit = ['utf8', 'latin1', 'ascii'].includes(name); // as in Node, the others cut a length down
  Buffer.prototype[`${prefix}Slice`] = function (start = 0, end = Infinity) {
    return native.decode(this, start, end, id);
  };
  Buffer.prototype[`${prefix}Write`] = function (text, start = 0, length = this.length - start) {
    if (start < 0 || start > this.length) throw outOfBounds('offset');
    if (length < 0 || (mustFit && length > this.length - start)) throw outOfBounds('length');
    return native.encode(this, start, start + length, id, text);
  };
});
require('internal/core/buffer_numbers').defineNumberMethods(Buffer.prototype);

/** @param {string} [message] */
const invalidCharacter = (message = 'Invalid character') =>
  new (require('internal/web/dom_exception').DOMException)(message, 'InvalidCharacterError');
const missingInput = () => codedError(TypeError, 'ERR_MISSING_ARGS', 'The "input" argument must be specified');

/** @param {string} input @returns {string} */
function btoa(input) {
  if (arguments.length === 0) throw missingInput();
  const text = `${input}`;
  if (/[\u0100-\uffff]/.test(text)) throw invalidCharacter();
  return native.decode(fromString(text, LATIN1), 0, Infinity, BASE64);
}

/** @param {string} input @returns {string} */
function atob(input) {
  if (arguments.length === 0) throw missingInput();
  let text = `${input}`.replace(/[\t\n\f\r ]+/g, '');
  if (text.length % 4 === 0 && text.endsWith('=')) text = text.slice(0, text.endsWith('==') ? -2 : -1);
  if (/[^A-Za-z0-9+/]/.test(text)) throw invalidCharacter();
  if (text.length % 4 === 1) throw invalidCharacter('The string to be decoded is not correctly encoded.');
  return native.decode(fromString(text, BASE64), 0, Infinity, LATIN1);
}

/** @param {unknown} input @returns {Uint8Array} */
function requireBytes(input) {
  const bytes = bytesOf(input);
  if (!bytes) throw invalidType('input', ['ArrayBuffer', 'Buffer', 'TypedArray'], input);
  return bytes;
}

/** @param {Uint8Array} source @param {string} from @param {string} to */
function transcode(source, from, to) {
  validateBytes(source, 'source');
  validateString(from, 'fromEncoding');
  const text = native.decode(source, 0, Infinity, encodingOf(from)),
    target = NAMES[encodingOf(to)];
  const unfit = { ascii: /[^\0-\x7f]/gu, latin1: /[^\0-\xff]/gu }[target];
  return fromString(unfit ? text.replace(unfit, '?') : text, encodingOf(to));
}

module.exports = {
  Buffer,
  atob,
  btoa,
  transcode,
  /** @param {ArrayBuffer | ArrayBufferView} input */
  isUtf8: (input) => native.isUtf8(requireBytes(input)),
  /** @param {ArrayBuffer | ArrayBufferView} input */
  isAscii: (input) => native.isAscii(requireBytes(input)),
  get INSPECT_MAX_BYTES() {
    return inspectMaxBytes;
  },
  set INSPECT_MAX_BYTES(limit) {
    validateNumber(limit, 'INSPECT_MAX_BYTES', 0);
    inspectMaxBytes = limit;
  },
  kMaxLength: MAX_LENGTH,
  kStringMaxLength: native.MAX_STRING_LENGTH,
  constants: Object.freeze({ MAX_LENGTH, MAX_STRING_LENGTH: native.MAX_STRING_LENGTH }),
  /** @param {string} url */
  resolveObjectURL: (url) => require('internal/web/http/blob_urls').resolveObjectURL(url),
};
require('internal/core/lazy').defineLazily(module.exports, {
  Blob: () => require('internal/web/http/blob').Blob,
  File: () => require('internal/web/http/blob').File,
});
