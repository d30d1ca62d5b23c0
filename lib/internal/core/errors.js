// Node's coded errors, and the validators that throw them: `throw new codes.ERR_OUT_OF_RANGE('n', '>= 0', n)`.
// A module adds codes of its own with defineError(), or makes one error with codedError().
'use strict';

const { isError } = binding('errors');

/**
 * @param {unknown} value
 * @param {object} [options]
 * @returns {string}
 */
function inspect(value, options) {
  return require('util').inspect(value, options);
}

/**
 * @this {Error & {code: string}}
 * @returns {string}
 */
function codedToString() {
  return `${this.name} [${this.code}]: ${this.message}`;
}

/**
 * Gives a new error its `code`, which also shows in its stack and its toString().
 * @template {Error} T
 * @param {T} error
 * @param {string} code
 * @returns {T}
 */
function withCode(error, code) {
  const hidden = { __proto__: null, writable: true, configurable: true };
  Object.defineProperty(error, 'name', { ...hidden, value: `${error.name} [${code}]` });
  Error.captureStackTrace(error);
  delete error.name;
  Object.defineProperty(error, 'toString', { ...hidden, value: codedToString });
  error.code = code;
  return error;
}

/**
 * @param {ErrorConstructor} Base
 * @param {string} code
 * @param {string} message
 * @returns {Error}
 */
function codedError(Base, code, message) {
  return withCode(new Base(message), code);
}

/** @type {Record<string, new (...parts: any[]) => Error>} */
const codes = { __proto__: null };

/**
 * @param {string} code
 * @param {ErrorConstructor} Base
 * @param {string | ((...parts: any[]) => string)} message
 * @returns {new (...parts: any[]) => Error}
 */
function defineError(code, Base, message) {
  codes[code] = function (...parts) {
    return codedError(Base, code, typeof message === 'function' ? message(...parts) : message);
  };
  return codes[code];
}

/**
 * "a", "a or b", "a, b, or c".
 * @param {string[]} items
 * @param {string} word
 * @returns {string}
 */
function listOf(items, word) {
  return items.length < 3 ? items.join(` ${word} `) : `${items.slice(0, -1).join(', ')}, ${word} ${items.at(-1)}`;
}

/**
 * What follows "Received" in a message about a wrong type.
 * @param {any} value
 * @returns {string}
 */
function describeType(value) {
  if (value === null || value === undefined) return `${value}`;
  if (typeof value === 'function') return `function ${value.name}`;
  if (typeof value === 'object') {
    return value.constructor?.name ? `an instance of ${value.constructor.name}` : inspect(value, { depth: -1 });
  }
  if (typeof value === 'string') {
    const text = value.length > 28 ? `${value.slice(0, 25)}...` : value;
    return `type string (${text.includes("'") ? JSON.stringify(text) : `'${text}'`})`;
  }
  const text = typeof value === 'bigint' ? `${value}n` : Object.is(value, -0) ? '-0' : String(value);
  return `type ${typeof value} (${text})`;
}

/**
 * @param {string | string[]} expected types, names of classes, or phrases
 * @returns {string}
 */
function describeExpected(expected) {
  const typeNames = ['string', 'function', 'number', 'object', 'Function', 'Object', 'boolean', 'bigint', 'symbol'];
  let types = [];
  const classes = [];
  const others = [];
  for (const item of [expected].flat()) {
    if (typeNames.includes(item)) types.push(item.toLowerCase());
    else (/^[A-Z][a-zA-Z0-9]*$/.test(item) ? classes : others).push(item);
  }
  if (classes.length > 0 && types.includes('object')) {
    types = types.filter((type) => type !== 'object');
    classes.push('Object');
  }
  const parts = [];
  if (types.length > 0) parts.push(`${types.length > 1 ? 'one of' : 'of'} type ${listOf(types, 'or')}`);
  if (classes.length > 0) parts.push(`an instance of ${listOf(classes, 'or')}`);
  if (others.length > 1) parts.push(`one of ${listOf(others, 'or')}`);
  if (others.length === 1) parts.push(others[0].toLowerCase() === others[0] ? others[0] : `an ${others[0]}`);
  return parts.join(' or ');
}

/**
 * @param {string} name
 * @returns {string}
 */
function roleOf(name) {
  return name.includes('.') ? 'property' : 'argument';
}

defineError('ERR_INVALID_ARG_TYPE', TypeError, (name, expected, actual) => {
  const subject = name.endsWith(' argument') ? name : `"${name}" ${roleOf(name)}`;
  return `The ${subject} must be ${describeExpected(expected)}. Received ${describeType(actual)}`;
});
defineError('ERR_INVALID_ARG_VALUE', TypeError, (name, value, reason = 'is invalid') => {
  const text = inspect(value);
  return `The ${roleOf(name)} '${name}' ${reason}. Received ${text.length > 128 ? `${text.slice(0, 128)}...` : text}`;
});
defineError('ERR_OUT_OF_RANGE', RangeError, (name, range, value) => {
  const isLarge = (Number.isInteger(value) || typeof value === 'bigint') && (value > 2 ** 32 || value < -(2 ** 32));
  const text = inspect(value, { numericSeparator: isLarge });
  return `The value of "${name}" is out of range. It must be ${range}. Received ${text}`;
});
defineError('ERR_MISSING_ARGS', TypeError, (...names) => {
  const quoted = names.map((name) => [name].flat().map((choice) => `"${choice}"`).join(' or '));
  return `The ${listOf(quoted, 'and')} argument${names.length > 1 ? 's' : ''} must be specified`;
});
defineError('ERR_INVALID_THIS', TypeError, (type) => `Value of "this" must be of type ${type}`);
defineError('ERR_ILLEGAL_CONSTRUCTOR', TypeError, 'Illegal constructor');
defineError('ERR_UNKNOWN_ENCODING', TypeError, (encoding) => `Unknown encoding: ${encoding}`);

class AbortError extends Error {
  /**
   * @param {string} [message]
   * @param {{cause?: unknown}} [options]
   */
  constructor(message = 'The operation was aborted', options = undefined) {
    super(message, options);
    this.code = 'ABORT_ERR';
    this.name = 'AbortError';
  }
}

/**
 * For C.
 * @param {string} name
 * @param {string | string[]} expected
 * @param {unknown} actual
 * @returns {Error}
 */
function invalidType(name, expected, actual) {
  return new codes.ERR_INVALID_ARG_TYPE(name, expected, actual);
}

/**
 * For C: the error that internal/node/resolver.js has described from its own realm.
 * @param {{code: string, message: string, isTypeError: boolean, parent?: string}} failure
 * @returns {Error}
 */
function fromResolver({ code, message, isTypeError, parent }) {
  if (code !== 'MODULE_NOT_FOUND') return codedError(isTypeError ? TypeError : Error, code, message);
  const error = new Error(parent === undefined ? message : `${message}\nRequire stack:\n- ${parent}`);
  return Object.assign(error, { code, requireStack: parent === undefined ? [] : [parent] });
}

/**
 * @param {string} type
 * @returns {(value: unknown, name: string) => void}
 */
function typeValidator(type) {
  return (value, name) => {
    if (typeof value !== type) throw invalidType(name, type, value);
  };
}

/**
 * @param {any} value
 * @param {string} name
 * @param {number} [min]
 * @param {number} [max]
 */
function validateNumber(value, name, min, max) {
  if (typeof value !== 'number') throw invalidType(name, 'number', value);
  if ((min !== undefined && !(value >= min)) || (max !== undefined && !(value <= max))) {
    const bounds = [min !== undefined && `>= ${min}`, max !== undefined && `<= ${max}`];
    throw new codes.ERR_OUT_OF_RANGE(name, bounds.filter(Boolean).join(' && '), value);
  }
}

/**
 * @param {any} value
 * @param {string} name
 * @param {number} [min]
 * @param {number} [max]
 */
function validateInteger(value, name, min = Number.MIN_SAFE_INTEGER, max = Number.MAX_SAFE_INTEGER) {
  validateNumber(value, name);
  if (!Number.isInteger(value)) throw new codes.ERR_OUT_OF_RANGE(name, 'an integer', value);
  validateNumber(value, name, min, max);
}

/**
 * @param {unknown} value
 * @param {string} name
 * @param {number} [min]
 * @param {number} [max]
 */
function validateInt32(value, name, min = -(2 ** 31), max = 2 ** 31 - 1) {
  validateInteger(value, name, min, max);
}

/**
 * @param {unknown} value
 * @param {string} name
 * @param {boolean} [isPositive]
 */
function validateUint32(value, name, isPositive = false) {
  validateInteger(value, name, isPositive ? 1 : 0, 2 ** 32 - 1);
}

/**
 * Refuses null, arrays and functions too.
 * @param {unknown} value
 * @param {string} name
 */
function validateObject(value, name) {
  if (value === null || typeof value !== 'object' || Array.isArray(value)) throw invalidType(name, 'Object', value);
}

/**
 * @param {unknown} value
 * @param {string} name
 */
function validateArray(value, name) {
  if (!Array.isArray(value)) throw invalidType(name, 'Array', value);
}

/**
 * @param {unknown} value
 * @param {string} name
 * @param {unknown[]} choices
 */
function validateOneOf(value, name, choices) {
  if (choices.includes(value)) return;
  const allowed = choices.map((choice) => (typeof choice === 'string' ? `'${choice}'` : String(choice)));
  throw new codes.ERR_INVALID_ARG_VALUE(name, value, `must be one of: ${allowed.join(', ')}`);
}

/**
 * Accepts undefined.
 * @param {any} signal
 * @param {string} name
 */
function validateAbortSignal(signal, name) {
  if (signal === undefined) return;
  if (signal === null || typeof signal !== 'object' || !('aborted' in signal)) {
    throw invalidType(name, 'AbortSignal', signal);
  }
}

module.exports = {
  codes,
  defineError,
  codedError,
  withCode,
  describeType,
  invalidType,
  invalidValue: (name, value, reason) => new codes.ERR_INVALID_ARG_VALUE(name, value, reason),
  outOfRange: (name, range, value) => new codes.ERR_OUT_OF_RANGE(name, range, value),
  fromResolver,
  isError,
  AbortError,
  validateString: typeValidator('string'),
  validateBoolean: typeValidator('boolean'),
  validateFunction: typeValidator('function'),
  validateNumber,
  validateInteger,
  validateInt32,
  validateUint32,
  validateObject,
  validateArray,
  validateOneOf,
  validateAbortSignal,
};
