// Web IDL's conversions of arguments. https://webidl.spec.whatwg.org/#js-type-mapping
'use strict';

/** Passed to a constructor that scripts may not call. */
const PERMIT = Symbol('may construct');
const EMPTY = Object.freeze({ __proto__: null });

/** @type {(code: string, message: string) => TypeError} */
const typeError = (code, message) => require('internal/core/errors').codedError(TypeError, code, message);
/** @param {string} name */
const invalidThis = (name) => typeError('ERR_INVALID_THIS', `Value of "this" must be of type ${name}`);
/** @type {(name: string, expected: string | string[], actual: unknown) => TypeError} */
const invalidType = (name, expected, actual) => require('internal/core/errors').invalidType(name, expected, actual);

/** @param {unknown} value @returns {value is object} */
function isObject(value) {
  return typeof value === 'object' ? value !== null : typeof value === 'function';
}

/** @param {unknown} permit */
function requirePermit(permit) {
  if (permit !== PERMIT) throw typeError('ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
}

/** @param {number} given @param {number} needed */
function requireArguments(given, needed) {
  if (given < needed) throw typeError('ERR_MISSING_ARGS', `${needed} argument${needed > 1 ? 's' : ''} required, but only ${given} present`);
}

/** @param {unknown} value @param {string} name @returns {Record<string, any>} */
function toDictionary(value, name) {
  if (value === undefined || value === null) return EMPTY;
  if (!isObject(value)) throw invalidType(name, 'object', value);
  return value;
}

/** @param {unknown} value @param {string} name @returns {Function | undefined} */
function toCallback(value, name) {
  if (value !== undefined && typeof value !== 'function') throw invalidType(name, 'function', value);
  return value;
}

/** @param {unknown} value @param {string} name @param {string[]} choices @returns {string | undefined} */
function toEnum(value, name, choices) {
  if (value === undefined) return undefined;
  const text = `${value}`;
  if (!choices.includes(text)) throw typeError('ERR_INVALID_ARG_VALUE', `The argument '${name}' is invalid. Received '${text}'`);
  return text;
}

/** `[EnforceRange] unsigned long long`. @param {any} value @param {string} name */
function toSize(value, name) {
  const number = Math.trunc(+value);
  if (number >= 0 && number <= Number.MAX_SAFE_INTEGER) return number + 0;
  throw typeError('ERR_INVALID_ARG_VALUE', `The argument '${name}' must be a whole number that is not negative`);
}

/** @param {unknown} value */
const toUsvString = (value) => `${value}`.toWellFormed();

module.exports = {
  PERMIT, invalidThis, invalidType, isObject, requireArguments, requirePermit, toCallback, toDictionary, toEnum, toSize, toUsvString, typeError,
};
