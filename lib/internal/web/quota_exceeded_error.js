// QuotaExceededError: https://webidl.spec.whatwg.org/#quotaexceedederror
'use strict';
const { DOMException } = require('internal/web/dom_exception');

/** @param {unknown} value @param {string} name */
function toAmount(value, name) {
  if (value === undefined) return null;
  const amount = +(/** @type {number} */ (value));
  if (!Number.isFinite(amount)) throw new TypeError(`options.${name} must be a finite number`);
  if (amount < 0) throw new RangeError(`options.${name} must not be negative`);
  return amount;
}

class QuotaExceededError extends DOMException {
  #quota;
  #requested;

  /** @param {string} [message] @param {{quota?: number, requested?: number}} [options] */
  constructor(message = '', options = undefined) {
    super(message, 'QuotaExceededError');
    this.#quota = toAmount(options?.quota, 'quota');
    this.#requested = toAmount(options?.requested, 'requested');
    if (this.#quota !== null && this.#requested !== null && this.#requested < this.#quota)
      throw new RangeError('options.requested must not be less than options.quota');
  }

  get quota() {
    return this.#quota;
  }
  get requested() {
    return this.#requested;
  }
}

Object.defineProperties(QuotaExceededError.prototype, {
  quota: { enumerable: true },
  requested: { enumerable: true },
  [Symbol.toStringTag]: { value: 'QuotaExceededError', configurable: true },
});

module.exports = { QuotaExceededError };
