// Buffer's methods that read and write numbers.
'use strict';
const { codedError, invalidType, outOfRange } = require('internal/core/errors');

const scratch = new DataView(new ArrayBuffer(8));
const scratchBytes = new Uint8Array(scratch.buffer);

/** @param {Uint8Array} buffer @param {unknown} offset @param {number} size */
function checkBounds(buffer, offset, size) {
  if (typeof offset !== 'number') throw invalidType('offset', 'number', offset);
  if (buffer[offset] !== undefined && buffer[offset + size - 1] !== undefined) return;
  if (Math.floor(offset) !== offset) throw outOfRange('offset', 'an integer', offset);
  if (buffer.length < size)
    throw codedError(RangeError, 'ERR_BUFFER_OUT_OF_BOUNDS', 'Attempt to access memory outside buffer bounds');
  throw outOfRange('offset', `>= 0 and <= ${buffer.length - size}`, offset);
}

/** @param {unknown} size @returns {number} */
function checkSize(size) {
  if (typeof size !== 'number') throw invalidType('byteLength', 'number', size);
  if (Math.floor(size) !== size) throw outOfRange('byteLength', 'an integer', size);
  if (size < 1 || size > 6) throw outOfRange('byteLength', '>= 1 and <= 6', size);
  return size;
}

/** @param {number | bigint} value @param {number} size @param {boolean} isSigned */
function checkValue(value, size, isSigned) {
  const power = size * 8 - (isSigned ? 1 : 0),
    limit = 2 ** power,
    least = isSigned ? -limit : 0;
  if (!(value < least || (size === 8 ? value >= limit : value > limit - 1))) return;
  const n = typeof value === 'bigint' ? 'n' : '',
    bound = `2${n} ** ${power}${n}`;
  throw outOfRange(
    'value',
    size <= 4 ? `>= ${least} and <= ${limit - 1}` : `>= ${isSigned ? `-(${bound})` : `0${n}`} and < ${bound}`,
    value,
  );
}

/**
 * @param {Uint8Array} buffer
 * @param {number} offset
 * @param {number} size
 * @param {boolean} isSigned
 * @param {boolean} isLittle
 */
function readInteger(buffer, offset, size, isSigned, isLittle) {
  checkBounds(buffer, offset, size);
  const step = isLittle ? -1 : 1;
  let at = isLittle ? offset + size - 1 : offset;
  let value = isSigned ? (buffer[at] << 24) >> 24 : buffer[at];
  while (--size > 0) value = value * 256 + buffer[(at += step)];
  return value;
}

/**
 * @param {Uint8Array} buffer
 * @param {number} value
 * @param {number} offset
 * @param {number} size
 * @param {boolean} isSigned
 * @param {boolean} isLittle
 */
function writeInteger(buffer, value, offset, size, isSigned, isLittle) {
  checkValue(value, size, isSigned);
  checkBounds(buffer, offset, size);
  for (let i = 0, rest = Math.trunc(value); i < size; i++, rest = Math.floor(rest / 256))
    buffer[offset + (isLittle ? i : size - 1 - i)] = rest;
  return offset + size;
}

/** @param {object} prototype */
function defineNumberMethods(prototype) {
  const define = (type, read, write) => {
    for (const name of [type, type.replace('UInt', 'Uint')]) {
      prototype[`read${name}`] = read;
      prototype[`write${name}`] = write;
    }
  };
  for (const [order, isLittle] of [
    ['LE', true],
    ['BE', false],
  ]) {
    for (const [type, isSigned] of [
      ['UInt', false],
      ['Int', true],
    ]) {
      define(
        type + order,
        function (offset, size) {
          return readInteger(this, offset, checkSize(size), isSigned, isLittle);
        },
        function (value, offset, size) {
          return writeInteger(this, +value, offset, checkSize(size), isSigned, isLittle);
        },
      );
      for (const size of [1, 2, 4]) {
        define(
          `${type}${size * 8}${size > 1 ? order : ''}`,
          function (offset = 0) {
            return readInteger(this, offset, size, isSigned, isLittle);
          },
          function (value, offset = 0) {
            return writeInteger(this, +value, offset, size, isSigned, isLittle);
          },
        );
      }
    }
    for (const [type, viewed, size] of [
      ['Float', 'Float32', 4],
      ['Double', 'Float64', 8],
      ['BigUInt64', 'BigUint64', 8],
      ['BigInt64', 'BigInt64', 8],
    ]) {
      const get = scratch[`get${viewed}`].bind(scratch, 0, isLittle),
        set = scratch[`set${viewed}`].bind(scratch, 0);
      define(
        type + order,
        function (offset = 0) {
          checkBounds(this, offset, size);
          for (let i = 0; i < size; i++) scratchBytes[i] = this[offset + i];
          return get();
        },
        function (value, offset = 0) {
          if (type.startsWith('Big')) {
            checkValue(value, size, type === 'BigInt64');
            value &= 0xffff_ffff_ffff_ffffn; // refuses anything but a BigInt, which a DataView would convert
          }
          checkBounds(this, offset, size);
          set(value, isLittle);
          for (let i = 0; i < size; i++) this[offset + i] = scratchBytes[i];
          return offset + size;
        },
      );
    }
  }
}

module.exports = { defineNumberMethods };
