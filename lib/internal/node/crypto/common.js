// What the parts of node:crypto share: reading data, giving results, callbacks, and becoming a stream.
'use strict';
const digests = binding('digests');
const { Buffer } = /** @type {any} */ (require('buffer'));
const { bytesOf } = require('internal/core/encodings');
const { codedError, invalidType, invalidValue, validateFunction, validateString } = require('internal/core/errors');

const DATA_TYPES = ['string', 'ArrayBuffer', 'Buffer', 'TypedArray', 'DataView'];

/** @param {any} value @param {string} name @param {any} [encoding] Of a string. @returns {Uint8Array} */
function toBytes(value, name, encoding) {
  const bytes = typeof value === 'string' ? Buffer.from(value, isText(encoding) ? encoding : 'utf8') : bytesOf(value);
  if (!bytes) throw invalidType(name, DATA_TYPES, value);
  return bytes;
}

/** As update() takes it. Natives read a string as UTF-8. @param {any} value @param {any} [encoding] */
function toData(value, encoding) {
  if (typeof value === 'string' && encoding === 'hex' && value.length % 2 !== 0)
    throw invalidValue('encoding', encoding, `is invalid for data of length ${value.length}`);
  if (typeof value === 'string') return Buffer.isEncoding(encoding) ? Buffer.from(value, encoding) : value;
  if (!ArrayBuffer.isView(value)) throw invalidType('data', ['string', 'Buffer', 'TypedArray', 'DataView'], value);
  return value;
}

/** @param {unknown} encoding */
const isText = (encoding) => Boolean(encoding) && encoding !== 'buffer';

/** @param {Uint8Array} bytes @param {any} [encoding] @returns {any} A Buffer over the same bytes, or a string. */
function toOutput(bytes, encoding) {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return Buffer.isEncoding(encoding) ? buffer.toString(encoding) : buffer;
}

/** @param {any} name @param {string} role @returns {{name: string, size: number, isExtendable: boolean}} */
function describeDigest(name, role) {
  validateString(name, role);
  const info = digests.describe(name);
  if (!info) throw codedError(TypeError, 'ERR_CRYPTO_INVALID_DIGEST', `Invalid digest: ${name}`);
  return info;
}

/** Does the work now, and gives its outcome to `callback` in a later task. @param {any} callback @param {() => unknown} work */
function callBack(callback, work) {
  validateFunction(callback, 'callback');
  const { setImmediate } = require('timers');
  let result;
  try {
    result = work();
  } catch (error) {
    setImmediate(callback, error);
    return;
  }
  setImmediate(callback, null, ...(Array.isArray(result) ? result : [result]));
}

/**
 * Makes both forms of a function from one that checks its arguments, and returns the work to be done.
 * @param {string} name @param {(...given: any[]) => () => unknown} prepare
 * @returns {Record<string, (...given: any[]) => any>} `name`, which ends with a callback, and `name`Sync.
 */
function withBothForms(name, prepare) {
  return {
    [name](...given) {
      const callback = typeof given.at(-1) === 'function' ? given.pop() : undefined;
      callBack(callback, prepare(...given));
    },
    [`${name}Sync`]: (...given) => prepare(...given)(),
  };
}

/** Node's classes here may be called without `new`. @template {Function} T @param {T} type @returns {T} */
function callable(type) {
  const wrapper = new Proxy(type, { apply: (target, receiver, given) => Reflect.construct(target, given) });
  type.prototype.constructor = wrapper;
  return wrapper;
}

/** @param {string} operation */
const invalidState = (operation) => codedError(Error, 'ERR_CRYPTO_INVALID_STATE', `Invalid state for operation ${operation}`);

module.exports = { callBack, callable, describeDigest, invalidState, isText, toBytes, toData, toOutput, withBothForms };
