// What DOMException does, and its one subclass. https://webidl.spec.whatwg.org/#idl-DOMException
// The class itself is a table in src/features/events/dom_exception.c.
'use strict';

const { DOMException } = binding('listeners');

// The names that have a legacy code.
const legacyCodes = {
  __proto__: null,
  IndexSizeError: 1,
  HierarchyRequestError: 3,
  WrongDocumentError: 4,
  InvalidCharacterError: 5,
  NoModificationAllowedError: 7,
  NotFoundError: 8,
  NotSupportedError: 9,
  InUseAttributeError: 10,
  InvalidStateError: 11,
  SyntaxError: 12,
  InvalidModificationError: 13,
  NamespaceError: 14,
  InvalidAccessError: 15,
  TypeMismatchError: 17,
  SecurityError: 18,
  NetworkError: 19,
  AbortError: 20,
  URLMismatchError: 21,
  QuotaExceededError: 22,
  TimeoutError: 23,
  InvalidNodeTypeError: 24,
  DataCloneError: 25,
};

/** Its constructor returns its argument, so that a subclass adds its private fields to that. */
class Adopter {
  /** @param {object} object */
  constructor(object) {
    return object;
  }
}

/** An exception is an Error, though its class does not extend that one. */
class Fields extends Adopter {
  #fields;

  /** @param {Error} error @param {{name: string, message: string}} fields */
  constructor(error, fields) {
    super(error);
    this.#fields = fields;
  }

  /** @param {object} exception */
  static has(exception) {
    return #fields in exception;
  }

  /** @param {object} exception */
  static of(exception) {
    return exception.#fields;
  }
}

const members = {
  /**
   * @param {Function} newTarget
   * @param {string} [message]
   * @param {string | {name?: string, cause?: unknown}} [options]
   */
  construct(newTarget, message = '', options = 'Error') {
    const hasOptions = options !== null && typeof options === 'object';
    const error = Reflect.construct(Error, [undefined, hasOptions ? options : undefined], newTarget);
    return new Fields(error, { message: `${message}`, name: `${hasOptions ? (options.name ?? 'Error') : options}` });
  },

  /** @returns {string} */
  getName() {
    return Fields.of(this).name;
  },

  /** @returns {string} */
  getMessage() {
    return Fields.of(this).message;
  },

  /** @returns {number} */
  getCode() {
    return legacyCodes[Fields.of(this).name] ?? 0;
  },
};

/** Its state, for cloning. @param {DOMException} exception */
function describeException(exception) {
  if (!Fields.has(exception)) throw dataCloneError('An object that only inherits from DOMException could not be cloned.');
  const { stack } = exception;
  const limits = exception instanceof QuotaExceededError ? { quota: exception.quota ?? undefined, requested: exception.requested ?? undefined } : undefined;
  return { ...Fields.of(exception), limits, stack: typeof stack === 'string' ? stack : undefined };
}

/** https://webidl.spec.whatwg.org/#quotaexceedederror */
class QuotaExceededError extends DOMException {
  #quota;
  #requested;

  /**
   * @param {string} [message]
   * @param {{quota?: number, requested?: number}} [options]
   */
  constructor(message = '', options = undefined) {
    super(message, 'QuotaExceededError');
    const [quota, requested] = ['quota', 'requested'].map((name) => {
      const given = require('internal/web/idl').toDictionary(options, 'options')[name];
      if (given !== undefined && !Number.isFinite(+given)) throw new TypeError(`options.${name} must be finite`);
      return given === undefined ? null : +given;
    });
    if (quota < 0 || requested < 0 || (requested !== null && requested < quota)) throw new RangeError('The quota and the amount requested are inconsistent');
    this.#quota = quota;
    this.#requested = requested;
  }

  /** @returns {number | null} */
  get quota() {
    return this.#quota;
  }

  /** @returns {number | null} */
  get requested() {
    return this.#requested;
  }
}

Object.defineProperties(QuotaExceededError.prototype, {
  quota: { enumerable: true },
  requested: { enumerable: true },
  [Symbol.toStringTag]: { value: 'QuotaExceededError', configurable: true },
});

/**
 * For C.
 * @param {string} message
 * @returns {DOMException}
 */
function dataCloneError(message) {
  return new DOMException(message, 'DataCloneError');
}

/**
 * For cloning.
 * @param {{message: string, name: string, stack: unknown, limits?: object}} state
 * @returns {DOMException}
 */
function reviveException({ message, name, stack, limits }) {
  const exception = limits ? new QuotaExceededError(message, limits) : new DOMException(message, `${name}`);
  Object.defineProperty(exception, 'stack', { value: stack, writable: true, configurable: true });
  return exception;
}

binding('cloning').describeClass(DOMException.prototype, describeException, 'internal/web/dom_exception', 'reviveException');

module.exports = { ...members, DOMException, QuotaExceededError, dataCloneError, reviveException };
