// Moving a terminal's cursor and clearing its screen, with ANSI control sequences.
'use strict';

const { codedError, invalidValue, validateFunction } = require('internal/core/errors');
const { nextTick } = binding('loop');

/** @typedef {import('../stream/common').AnyStream} AnyStream */
/** @typedef {import('../stream/common').Callback} Callback */

const CSI = '\x1b[';

const sequences = {
  /** @param {number} x @param {number} [y] */
  cursorTo: (x, y) => (typeof y === 'number' ? `${CSI}${y + 1};${x + 1}H` : `${CSI}${x + 1}G`),
  /** @param {number} dx @param {number} dy */
  moveCursor: (dx, dy) => (dx ? `${CSI}${Math.abs(dx)}${dx < 0 ? 'D' : 'C'}` : '') + (dy ? `${CSI}${Math.abs(dy)}${dy < 0 ? 'A' : 'B'}` : ''),
  /** @param {number} direction to the left if negative, to the right if positive, and otherwise both */
  clearLine: (direction) => `${CSI}${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`,
  clearScreenDown: () => `${CSI}0J`,
};

/** @param {AnyStream} stream @param {string} sequence @param {Callback | undefined} callback @returns {boolean} */
function send(stream, sequence, callback) {
  if (callback !== undefined) validateFunction(callback, 'callback');
  if (stream && sequence !== '') return stream.write(sequence, callback);
  if (callback) nextTick(callback, null);
  return true;
}

/** @param {AnyStream} stream @param {any} x @param {any} [y] @param {Callback} [callback] */
function cursorTo(stream, x, y, callback) {
  if (typeof y === 'function') [y, callback] = [undefined, y];
  if (Number.isNaN(x)) throw invalidValue('x', x);
  if (Number.isNaN(y)) throw invalidValue('y', y);
  if (stream && typeof x !== 'number' && typeof y === 'number') {
    throw codedError(TypeError, 'ERR_INVALID_CURSOR_POS', 'Cannot set cursor row without setting its column');
  }
  return send(stream, typeof x === 'number' ? sequences.cursorTo(x, y) : '', callback);
}

/** @type {(stream: AnyStream, dx: number, dy: number, callback?: Callback) => boolean} */
const moveCursor = (stream, dx, dy, callback) => send(stream, sequences.moveCursor(dx, dy), callback);
/** @type {(stream: AnyStream, direction: number, callback?: Callback) => boolean} */
const clearLine = (stream, direction, callback) => send(stream, sequences.clearLine(direction), callback);
/** @type {(stream: AnyStream, callback?: Callback) => boolean} */
const clearScreenDown = (stream, callback) => send(stream, sequences.clearScreenDown(), callback);

module.exports = { clearLine, clearScreenDown, cursorTo, moveCursor, sequences };
