// CryptoKey. Its `algorithm` and `usages` are copies, so changing them does not change what the key may do.
'use strict';
const { codes } = require('internal/core/errors');
const { keyFromBytes, keyToBytes } = require('internal/web/crypto/keys');
const { defineInterface } = require('internal/web/web_interface');

/** @typedef {import('./keys').Key & {algorithm: any, extractable: boolean, usages: string[]}} KeyState */

const PERMIT = Symbol('permit');

/** @type {(value: unknown) => KeyState | undefined} Undefined if it is no CryptoKey. */
let cryptoKeyState;

class CryptoKey {
  #state;
  /** @type {object | undefined} */
  #algorithm;
  /** @type {string[] | undefined} */
  #usages;

  /** @param {symbol} [permit] @param {any} [state] */
  constructor(permit = undefined, state = undefined) {
    if (permit !== PERMIT) throw new codes.ERR_ILLEGAL_CONSTRUCTOR();
    /** @type {KeyState} */
    this.#state = state;
  }

  static {
    cryptoKeyState = (value) => (typeof value === 'object' && value && #state in value ? value.#state : undefined);
  }

  get type() {
    return this.#state.type;
  }
  get extractable() {
    return this.#state.extractable;
  }
  get algorithm() {
    const { algorithm } = this.#state;
    return (this.#algorithm ??= {
      ...algorithm,
      ...(algorithm.hash && { hash: { ...algorithm.hash } }),
      ...(algorithm.publicExponent && { publicExponent: new Uint8Array(algorithm.publicExponent) }),
    });
  }
  get usages() {
    return (this.#usages ??= [...this.#state.usages]);
  }
}
defineInterface(CryptoKey, ['type', 'extractable', 'algorithm', 'usages']);

/** @param {KeyState} state */
const newCryptoKey = (state) => new CryptoKey(PERMIT, state);

/** @param {CryptoKey} key */
function describeKey(key) {
  const state = cryptoKeyState(key);
  if (!state) throw new codes.ERR_INVALID_THIS('CryptoKey');
  return { ...state, material: keyToBytes(state) };
}

/** @param {KeyState} state */
const reviveKey = (state) => newCryptoKey({ ...state, ...keyFromBytes(state.type, state.material) });

binding('cloning').describeClass(CryptoKey.prototype, describeKey, 'internal/web/crypto/crypto_key', 'reviveKey');

module.exports = { CryptoKey, cryptoKeyState, newCryptoKey, reviveKey };
