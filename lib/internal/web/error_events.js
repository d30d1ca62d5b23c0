// ErrorEvent and PromiseRejectionEvent. https://html.spec.whatwg.org/#runtime-script-errors
'use strict';
const { Event } = require('internal/web/event_target');
const { invalidType, isObject, requireArguments, toDictionary, toUsvString } = require('internal/web/idl');
const { defineInterface } = require('internal/web/web_interface');

class ErrorEvent extends Event {
  #fields;

  /** @param {string} type @param {object} [options] */
  constructor(type, options = undefined) {
    requireArguments(arguments.length, 1);
    super(type, options);
    const { colno, error, filename = '', lineno, message = '' } = toDictionary(options, 'options');
    this.#fields = { colno: colno >>> 0, error, filename: toUsvString(filename), lineno: lineno >>> 0, message: `${message}` };
  }

  get message() {
    return this.#fields.message;
  }

  get filename() {
    return this.#fields.filename;
  }

  get lineno() {
    return this.#fields.lineno;
  }

  get colno() {
    return this.#fields.colno;
  }

  get error() {
    return this.#fields.error;
  }
}

class PromiseRejectionEvent extends Event {
  #promise;
  #reason;

  /** @param {string} type @param {object} options */
  constructor(type, options) {
    requireArguments(arguments.length, 2);
    super(type, options);
    const { promise, reason } = toDictionary(options, 'options');
    if (!isObject(promise)) throw invalidType('options.promise', 'object', promise);
    this.#promise = promise;
    this.#reason = reason;
  }

  get promise() {
    return this.#promise;
  }

  get reason() {
    return this.#reason;
  }
}

defineInterface(ErrorEvent);
defineInterface(PromiseRejectionEvent);

module.exports = { ErrorEvent, PromiseRejectionEvent };
