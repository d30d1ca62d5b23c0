// The bytes that mark each kind of value in version 15 of V8's serialization format.
'use strict';

/** @param {string} character */
const byte = (character) => character.charCodeAt(0);

const Tag = {
  VERSION: 0xff, PADDING: 0, HOLE: byte('-'), UNDEFINED: byte('_'), NULL: byte('0'), TRUE: byte('T'), FALSE: byte('F'),
  INT32: byte('I'), UINT32: byte('U'), DOUBLE: byte('N'), BIGINT: byte('Z'),
  UTF8: byte('S'), LATIN1: byte('"'), UTF16: byte('c'), REFERENCE: byte('^'),
  OBJECT: byte('o'), OBJECT_END: byte('{'), SPARSE: byte('a'), SPARSE_END: byte('@'), DENSE: byte('A'), DENSE_END: byte('$'),
  DATE: byte('D'), TRUE_OBJECT: byte('y'), FALSE_OBJECT: byte('x'), NUMBER_OBJECT: byte('n'), BIGINT_OBJECT: byte('z'),
  STRING_OBJECT: byte('s'), REGEXP: byte('R'), MAP: byte(';'), MAP_END: byte(':'), SET: byte("'"), SET_END: byte(','),
  BUFFER: byte('B'), RESIZABLE_BUFFER: byte('~'), TRANSFERRED_BUFFER: byte('t'), VIEW: byte('V'), HOST_OBJECT: byte('\\'),
  ERROR: byte('r'), ERROR_MESSAGE: byte('m'), ERROR_STACK: byte('s'), ERROR_CAUSE: byte('c'), ERROR_END: byte('.'),
};

/** @type {Map<number, ErrorConstructor>} */
const ERROR_TYPES = new Map([
  [byte('E'), EvalError], [byte('R'), RangeError], [byte('F'), ReferenceError],
  [byte('S'), SyntaxError], [byte('T'), TypeError], [byte('U'), URIError],
]);

/** In the order of Node's numbers for them, where Buffer is a view of its own. */
const VIEW_NAMES = `Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array Float32Array
  Float64Array DataView Buffer BigInt64Array BigUint64Array Float16Array`.split(/\s+/);
/** V8's own tags for the same. */
const VIEW_TAGS = 'bBCwWdDfF?BqQh';
/** By bit. One is for a flag that the language does not have. */
const REGEXP_FLAGS = 'gimyusldv';

module.exports = { ERROR_TYPES, FORMAT_VERSION: 15, REGEXP_FLAGS, Tag, VIEW_NAMES, VIEW_TAGS };
