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

/** @type {(exception: DOMException) => object} Its state, for cloning. */
let describeException;

class DOMException extends Error {
  #name;
  #message;

  static {
    describeException = (exception) => {
      if (!(#name in exception)) throw dataCloneError('An object that only inherits from DOMException could not be cloned.');
      const { stack } = exception;
      return { message: exception.#message, name: exception.#name, stack: typeof stack === 'string' ? stack : undefined };
    };
  }

  /**
   * @param {string} [message]
   * @param {string | {name?: string, cause?: unknown}} [options]
   */
  constructor(message = '', options = 'Error') {
    const hasOptions = options !== null && typeof options === 'object';
    super(undefined, hasOptions ? options : undefined);
    this.#message = `${message}`;
    this.#name = `${hasOptions ? (options.name ?? 'Error') : options}`;
  }

  /** @returns {string} */
  get name() {
    return this.#name;
  }

  /** @returns {string} */
  get message() {
    return this.#message;
  }

  /** @returns {number} */
  get code() {
    return legacyCodes.findIndex((entry) => entry[1] === this.#name) + 1;
  }
}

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
 * @param {{message: string, name: string, stack: unknown}} state
 * @returns {DOMException}
 */
function reviveException({ message, name, stack }) {
  const exception = new DOMException(message, `${name}`);
  Object.defineProperty(exception, 'stack', { value: stack, writable: true, configurable: true });
  return exception;
}

binding('cloning').describeClass(DOMException.prototype, describeException, 'internal/web/dom_exception', 'reviveException');

module.exports = { DOMException, dataCloneError, reviveException };
