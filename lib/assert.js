// node:assert. What only a failure needs is loaded when there is one.
'use strict';
const { codedError, invalidType, invalidValue, validateFunction, validateObject } = require('internal/core/errors');

const NOTHING_THROWN = Symbol('nothing thrown');

/** @param {unknown} value @param {object} [options] */
const inspect = (value, options) => require('internal/core/inspect').inspect(value, options);
/** @param {unknown} a @param {unknown} b @param {object} [mode] */
const deepEqual = (a, b, mode) => require('internal/core/deep_equal').deepEqual(a, b, mode);
/** @param {unknown} value */
const isError = (value) => Error.isError(value) || value instanceof Error;
/** @param {unknown} value */
const isRegExp = (value) => require('util/types').isRegExp(value);
/** @param {unknown} value */
const isThenable = (value) =>
  typeof value === 'object' && typeof value?.then === 'function' && typeof value.catch === 'function';

class AssertionError extends Error {
  /**
   * @param {{message?: unknown, actual?: unknown, expected?: unknown, operator?: string, stackStartFn?: Function}} options
   */
  constructor(options) {
    validateObject(options, 'options');
    const { actual, expected, message, operator, stackStartFn, diff = 'simple' } = options;
    super(
      require('internal/core/assert/message').describeFailure(
        actual,
        expected,
        operator,
        message == null ? undefined : String(message),
      ),
    );
    Object.defineProperty(this, 'name', {
      value: 'AssertionError [ERR_ASSERTION]',
      writable: true,
      configurable: true,
    });
    Object.assign(this, { generatedMessage: !message, code: 'ERR_ASSERTION', actual, expected, operator, diff });
    Error.captureStackTrace(this, stackStartFn ?? new.target);
    void this.stack; // Fixes its text while the name has the code in it.
    this.name = 'AssertionError';
  }

  toString() {
    return `${this.name} [${this.code}]: ${this.message}`;
  }

  /** @param {number} depth @param {object} options */
  [Symbol.for('nodejs.util.inspect.custom')](depth, options) {
    return inspect(this, { ...options, customInspect: false, depth: 0 });
  }
}

/**
 * @param {Function} stackStartFn @param {string} operator @param {unknown} actual @param {unknown} expected
 * @param {unknown} message The caller's. An error is thrown as it is.
 * @param {string} [generated] What to say if there is no message.
 */
function failure(stackStartFn, operator, actual, expected, message, generated) {
  if (isError(message)) return message;
  if (typeof message === 'function') message = message(actual, expected);
  const error = new AssertionError({ actual, expected, message: message ?? generated, operator, stackStartFn });
  if (message == null) error.generatedMessage = true;
  return error;
}

/** @param {unknown[]} parts A message and the values for its directives. */
const messageOf = (parts) =>
  parts.length > 1 && typeof parts[0] === 'string' ? require('internal/core/format').formatList(undefined, parts) : parts[0];

/** @param {string} name @returns {(value: unknown, message?: unknown) => void} */
function truthAssertion(name) {
  return Object.defineProperty(
    function check(...args) {
      if (args[0]) return;
      const call = args[1] == null && require('internal/core/assert/message').callText(check);
      const generated =
        args.length === 0
          ? 'No value argument passed to `assert.ok()`'
          : call
            ? `The expression evaluated to a falsy value:\n\n  ${call}\n`
            : undefined;
      throw failure(check, '==', args[0], true, messageOf(args.slice(1)), generated);
    },
    'name',
    { value: name },
  );
}

const assert = truthAssertion('ok');
assert.AssertionError = AssertionError;
assert.ok = assert;

/** @param {string} name @param {(a: unknown, b: unknown) => boolean} holds @param {string} [operator] */
function defineComparison(name, holds, operator = name) {
  assert[name] = Object.defineProperty(
    function check(actual, expected, ...message) {
      if (arguments.length < 2)
        throw codedError(TypeError, 'ERR_MISSING_ARGS', 'The "actual" and "expected" arguments must be specified');
      if (!holds(actual, expected)) throw failure(check, operator, actual, expected, messageOf(message));
    },
    'name',
    { value: name },
  );
}
defineComparison('equal', (a, b) => a == b || Object.is(a, b), '==');
defineComparison('notEqual', (a, b) => a != b && !Object.is(a, b), '!=');
defineComparison('strictEqual', Object.is);
defineComparison('notStrictEqual', (a, b) => !Object.is(a, b));
defineComparison('deepEqual', (a, b) => deepEqual(a, b, { loose: true }));
defineComparison('notDeepEqual', (a, b) => !deepEqual(a, b, { loose: true }));
defineComparison('deepStrictEqual', (a, b) => deepEqual(a, b));
defineComparison('notDeepStrictEqual', (a, b) => !deepEqual(a, b));
defineComparison('partialDeepStrictEqual', (a, b) => deepEqual(a, b, { partial: true }));

/** @param {unknown} [message] */
assert.fail = function fail(message) {
  throw failure(fail, 'fail', undefined, undefined, message, 'Failed');
};

/** @param {unknown} value */
assert.ifError = function ifError(value) {
  if (value == null) return;
  const text = typeof value.message === 'string' ? value.message || value.constructor?.name : inspect(value);
  throw failure(ifError, 'ifError', value, null, `ifError got unwanted exception: ${text}`);
};

for (const [name, isWanted] of [
  ['match', true],
  ['doesNotMatch', false],
]) {
  assert[name] = function check(text, pattern, ...message) {
    if (!isRegExp(pattern)) throw invalidType('regexp', 'RegExp', pattern);
    if (typeof text === 'string' && (pattern.exec(text) !== null) === isWanted) return;
    const generated =
      typeof text !== 'string'
        ? `The "string" argument must be of type string. Received type ${typeof text} (${inspect(text)})`
        : `The input ${isWanted ? 'did not match' : 'was expected to not match'} the regular expression ${inspect(pattern)}. Input:\n\n${inspect(text)}\n`;
    throw failure(check, name, text, pattern, messageOf(message), generated);
  };
}

/** Shows the compared properties of an exception under this name. */
class Comparison {}

/** @param {unknown} actual @param {object} expected @returns {string | undefined} */
function describeWrongProperties(actual, expected) {
  const { describeFailure } = require('internal/core/assert/message');
  if (typeof actual !== 'object' || actual === null) return describeFailure(actual, expected, 'deepStrictEqual');
  const keys = Object.keys(expected);
  if (isError(expected)) keys.push('name', 'message');
  else if (keys.length === 0) throw invalidValue('error', expected, 'may not be an empty object');
  const matchesPattern = (key) =>
    typeof actual[key] === 'string' && isRegExp(expected[key]) && expected[key].exec(actual[key]) !== null;
  if (keys.every((key) => matchesPattern(key) || (key in actual && deepEqual(actual[key], expected[key]))))
    return undefined;
  const found = new Comparison(),
    wanted = new Comparison();
  for (const key of keys) {
    if (key in actual) found[key] = actual[key];
    wanted[key] = matchesPattern(key) ? actual[key] : expected[key];
  }
  return describeFailure(found, wanted, 'deepStrictEqual');
}

/**
 * @param {unknown} actual
 * @param {object | Function} expected
 * @returns {string | undefined} Why it is not the expected exception.
 */
function describeWrongException(actual, expected) {
  if (isRegExp(expected)) {
    const text = String(actual);
    return expected.exec(text)
      ? undefined
      : `The input did not match the regular expression ${inspect(expected)}. Input:\n\n${inspect(text)}\n`;
  }
  if (typeof expected !== 'function') return describeWrongProperties(actual, expected);
  if (expected.prototype !== undefined && actual instanceof expected) return undefined;
  if (expected === Error || Object.prototype.isPrototypeOf.call(Error, expected)) {
    const start = `The error is expected to be an instance of "${expected.name}". Received `;
    if (!isError(actual)) return `${start}"${inspect(actual, { depth: -1 })}"`;
    const name = actual.constructor?.name || actual.name;
    return (
      start +
      (name === expected.name ? 'an error with identical name but a different prototype.' : `"${name}"`) +
      (actual.message ? `\n\nError message:\n\n${actual.message}` : '')
    );
  }
  const verdict = expected.call({}, actual);
  if (verdict === true) return undefined;
  return `The ${expected.name ? `"${expected.name}" ` : ''}validation function is expected to return "true". Received ${inspect(verdict)}${isError(actual) ? `\n\nCaught error:\n\n${actual}` : ''}`;
}

/** @param {Function} check @param {unknown} actual @param {unknown} expected @param {unknown} message */
function expectException(check, actual, expected, message) {
  if (typeof expected === 'string' && message === undefined) {
    if (actual === expected || actual?.message === expected) {
      throw codedError(
        TypeError,
        'ERR_AMBIGUOUS_ARGUMENT',
        `The "error/message" argument is ambiguous. The error ${actual === expected ? '' : 'message '}"${expected}" is identical to the message.`,
      );
    }
    [expected, message] = [undefined, expected];
  }
  if (expected != null && Object(expected) !== expected)
    throw invalidType('error', ['Object', 'Error', 'Function', 'RegExp'], expected);
  if (actual === NOTHING_THROWN) {
    const details = (expected?.name ? ` (${expected.name})` : '') + (message ? `: ${message}` : '.');
    throw failure(
      check,
      check.name,
      undefined,
      expected,
      `Missing expected ${check.name === 'throws' ? 'exception' : 'rejection'}${details}`,
    );
  }
  const generated = expected == null ? undefined : describeWrongException(actual, expected);
  if (generated !== undefined) throw failure(check, check.name, actual, expected, message, generated);
}

/** @param {Function} check @param {unknown} actual @param {unknown} unwanted @param {unknown} message */
function expectNoException(check, actual, unwanted, message) {
  if (actual === NOTHING_THROWN) return;
  if (typeof unwanted === 'string') [unwanted, message] = [undefined, unwanted];
  if (unwanted && typeof unwanted !== 'function' && !isRegExp(unwanted))
    throw invalidType('expected', ['Function', 'RegExp'], unwanted);
  if (unwanted && describeWrongException(actual, unwanted) !== undefined) throw actual;
  const noun = check.name === 'doesNotThrow' ? 'exception' : 'rejection';
  throw failure(
    check,
    check.name,
    actual,
    unwanted,
    `Got unwanted ${noun}${message ? `: ${message}` : '.'}\nActual message: "${actual?.message}"`,
  );
}

/** @param {Function} action */
function exceptionOf(action) {
  validateFunction(action, 'fn');
  try {
    action();
    return NOTHING_THROWN;
  } catch (error) {
    return error;
  }
}

/**
 * @param {Function | Promise<unknown>} action
 * @returns {Promise<unknown[]>} The reason, wrapped, since it may be a thenable.
 */
async function rejectionOf(action) {
  const promise = typeof action === 'function' ? action() : action;
  if (!isThenable(promise)) {
    const error = invalidType('promiseFn', ['Function', 'Promise'], promise);
    if (promise === action) throw error;
    const received = error.message.split('Received ')[1].replace(/^an /, '');
    throw codedError(
      TypeError,
      'ERR_INVALID_RETURN_VALUE',
      `Expected instance of Promise to be returned from the "promiseFn" function but got ${received}.`,
    );
  }
  try {
    await promise;
    return [NOTHING_THROWN];
  } catch (error) {
    return [error];
  }
}

/** @param {Function} action @param {unknown} [expected] @param {unknown} [message] */
assert.throws = function throws(action, expected, message) {
  expectException(throws, exceptionOf(action), expected, message);
};
/** @param {Function | Promise<unknown>} action @param {unknown} [expected] @param {unknown} [message] */
assert.rejects = async function rejects(action, expected, message) {
  expectException(rejects, (await rejectionOf(action))[0], expected, message);
};
/** @param {Function} action @param {Function | RegExp} [unwanted] @param {unknown} [message] */
assert.doesNotThrow = function doesNotThrow(action, unwanted, message) {
  expectNoException(doesNotThrow, exceptionOf(action), unwanted, message);
};
/** @param {Function | Promise<unknown>} action @param {Function | RegExp} [unwanted] @param {unknown} [message] */
assert.doesNotReject = async function doesNotReject(action, unwanted, message) {
  expectNoException(doesNotReject, (await rejectionOf(action))[0], unwanted, message);
};

assert.strict = Object.assign(truthAssertion('strict'), assert, {
  equal: assert.strictEqual,
  notEqual: assert.notStrictEqual,
  deepEqual: assert.deepStrictEqual,
  notDeepEqual: assert.notDeepStrictEqual,
});
assert.strict.strict = assert.strict;

module.exports = assert;
