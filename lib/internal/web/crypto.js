// The `crypto` global: https://w3c.github.io/webcrypto/#crypto-interface. Only `subtle` loads OpenSSL.
'use strict';
const { fill, uuid } = binding('secrets');
const { codes } = require('internal/core/errors');
const { defineInterface } = require('internal/web/web_interface');

const MOST_RANDOM_BYTES = 65536;

/** @type {Crypto | undefined} The only one. */
let crypto = undefined;

/** @param {unknown} receiver */
function checkReceiver(receiver) {
  if (receiver !== crypto) throw new codes.ERR_INVALID_THIS('Crypto');
}

class Crypto {
  constructor() {
    if (crypto) throw new codes.ERR_ILLEGAL_CONSTRUCTOR();
  }

  get subtle() {
    checkReceiver(this);
    return require('internal/web/crypto/subtle').subtle;
  }

  /** @param {ArrayBufferView} array */
  getRandomValues(array) {
    checkReceiver(this);
    if (arguments.length === 0) throw new codes.ERR_MISSING_ARGS('array');
    const type = binding('util').typedArrayName(array);
    if (!type || type.startsWith('Float')) {
      const { DOMException } = require('internal/web/dom_exception');
      throw new DOMException('The data argument must be an integer-type TypedArray', 'TypeMismatchError');
    }
    if (array.byteLength > MOST_RANDOM_BYTES) {
      const { QuotaExceededError } = require('internal/web/dom_exception');
      throw new QuotaExceededError('The requested length exceeds 65,536 bytes');
    }
    return fill(array);
  }

  /** @returns {string} */
  randomUUID() {
    checkReceiver(this);
    return uuid();
  }
}
defineInterface(Crypto);
crypto = new Crypto();

module.exports = { Crypto, crypto };
