// DOMException. https://webidl.spec.whatwg.org/#idl-DOMException
'use strict';

// By legacy code, from 1: the constant, and the name that has that code, if any does.
const legacyCodes = [
  ['INDEX_SIZE_ERR', 'IndexSizeError'],
  ['DOMSTRING_SIZE_ERR'],
  ['HIERARCHY_REQUEST_ERR', 'HierarchyRequestError'],
  ['WRONG_DOCUMENT_ERR', 'WrongDocumentError'],
  ['INVALID_CHARACTER_ERR', 'InvalidCharacterError'],
  ['NO_DATA_ALLOWED_ERR'],
  ['NO_MODIFICATION_ALLOWED_ERR', 'NoModificationAllowedError'],
  ['NOT_FOUND_ERR', 'NotFoundError'],
  ['NOT_SUPPORTED_ERR', 'NotSupportedError'],
  ['INUSE_ATTRIBUTE_ERR', 'InUseAttributeError'],
  ['INVALID_STATE_ERR', 'InvalidStateError'],
  ['SYNTAX_ERR', 'SyntaxError'],
  ['INVALID_MODIFICATION_ERR', 'InvalidModificationError'],
  ['NAMESPACE_ERR', 'NamespaceError'],
  ['INVALID_ACCESS_ERR', 'InvalidAccessError'],
  ['VALIDATION_ERR'],
  ['TYPE_MISMATCH_ERR', 'TypeMismatchError'],
  ['SECURITY_ERR', 'SecurityError'],
  ['NETWORK_ERR', 'NetworkError'],
  ['ABORT_ERR', 'AbortError'],
  ['URL_MISMATCH_ERR', 'URLMismatchError'],
  ['QUOTA_EXCEEDED_ERR', 'QuotaExceededError'],
  ['TIMEOUT_ERR', 'TimeoutError'],
  ['INVALID_NODE_TYPE_ERR', 'InvalidNodeTypeError'],
  ['DATA_CLONE_ERR', 'DataCloneError'],
];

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

class DOMException {
  /**
   * @param {string} [message]
   * @param {string | {name?: string, cause?: unknown}} [options]
   */
  constructor(message = '', options = 'Error') {
    const hasOptions = options !== null && typeof options === 'object';
    const error = Reflect.construct(Error, [undefined, hasOptions ? options : undefined], new.target);
    return new Fields(error, { message: `${message}`, name: `${hasOptions ? (options.name ?? 'Error') : options}` });
  }

  /** @returns {string} */
  get name() {
    return Fields.of(this).name;
  }

  /** @returns {string} */
  get message() {
    return Fields.of(this).message;
  }

  /** @returns {number} */
  get code() {
    const { name } = Fields.of(this);
    return legacyCodes.findIndex((entry) => entry[1] === name) + 1;
  }
}

/** Its state, for cloning. @param {DOMException} exception */
function describeException(exception) {
  if (!Fields.has(exception)) throw dataCloneError('An object that only inherits from DOMException could not be cloned.');
  const { stack } = exception;
  const limits = exception instanceof QuotaExceededError ? { quota: exception.quota ?? undefined, requested: exception.requested ?? undefined } : undefined;
  return { ...Fields.of(exception), limits, stack: typeof stack === 'string' ? stack : undefined };
}

Object.setPrototypeOf(DOMException.prototype, Error.prototype);
Object.defineProperties(DOMException.prototype, {
  name: { enumerable: true },
  message: { enumerable: true },
  code: { enumerable: true },
  [Symbol.toStringTag]: { value: 'DOMException', configurable: true },
});
legacyCodes.forEach(([constant], index) => {
  Object.defineProperty(DOMException, constant, { value: index + 1, enumerable: true });
  Object.defineProperty(DOMException.prototype, constant, { value: index + 1, enumerable: true });
});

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

module.exports = { DOMException, QuotaExceededError, dataCloneError, reviveException };
