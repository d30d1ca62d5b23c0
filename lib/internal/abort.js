// AbortController and AbortSignal: https://dom.spec.whatwg.org/#aborting-ongoing-activities
'use strict';
const { codedError, invalidType, validateInteger } = require('internal/errors');
const { DOMException } = require('internal/dom_exception');
const { Event } = require('internal/event_target');
const { defineInterface } = require('internal/web_interface');

const PERMIT = Symbol('may construct');
const defaultReason = () => new DOMException('This operation was aborted', 'AbortError');

/** @type {(signal: AbortSignal, reason: unknown) => void} */
let abort;

class AbortSignal extends EventTarget {
  #aborted = false;
  #reason;
  #handler = null;
  /** @type {AbortSignal[] | undefined} Those that any() made this one follow. None of them follows another. */
  #sources;
  /** @type {Set<WeakRef<AbortSignal>>} Weak, so that a long-lived signal does not keep all that ever followed it. */
  #followers = new Set();
  /** @type {Set<AbortSignal>} The followers that have been given a listener, and so must live. */
  #heard = new Set();

  /** @param {symbol} [permit] */
  constructor(permit = undefined) {
    if (permit !== PERMIT) throw codedError(TypeError, 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
    super();
  }

  static #forget = new FinalizationRegistry(({ followers, reference }) => followers.delete(reference));

  static {
    abort = (signal, reason) => {
      if (signal.#aborted) return;
      const all = [signal, ...[...signal.#followers].map((reference) => reference.deref())].filter(
        (each) => each && !each.#aborted,
      );
      for (const each of all) {
        each.#aborted = true;
        each.#reason = reason;
        for (const source of each.#sources ?? []) source.#heard.delete(each);
      }
      for (const each of all) each.dispatchEvent(new Event('abort'));
    };
  }

  /** @param {unknown} [reason] @returns {AbortSignal} */
  static abort(reason = defaultReason()) {
    const signal = new AbortSignal(PERMIT);
    abort(signal, reason);
    return signal;
  }

  /** @param {number} delay @returns {AbortSignal} */
  static timeout(delay) {
    validateInteger(delay, 'delay', 0, 2 ** 32 - 1);
    const signal = new AbortSignal(PERMIT);
    require('timers')
      .setTimeout(
        () => abort(signal, new DOMException('The operation was aborted due to timeout', 'TimeoutError')),
        delay,
      )
      .unref();
    return signal;
  }

  /** @param {Iterable<AbortSignal>} signals @returns {AbortSignal} */
  static any(signals) {
    if (typeof signals?.[Symbol.iterator] !== 'function') throw invalidType('signals', 'Array', signals);
    const list = [...signals];
    list.forEach((each, i) => {
      if (!(#aborted in Object(each))) throw invalidType(`signals[${i}]`, 'AbortSignal', each);
    });
    const first = list.find((each) => each.#aborted);
    if (first) return AbortSignal.abort(first.#reason);
    const signal = new AbortSignal(PERMIT),
      reference = new WeakRef(signal);
    signal.#sources = list.flatMap((each) => each.#sources ?? each);
    for (const source of signal.#sources) {
      source.#followers.add(reference);
      AbortSignal.#forget.register(signal, { followers: source.#followers, reference });
    }
    return signal;
  }

  get aborted() {
    return this.#aborted;
  }
  get reason() {
    return this.#reason;
  }

  throwIfAborted() {
    if (this.#aborted) throw this.#reason;
  }

  /** @param {...unknown} args */
  addEventListener(...args) {
    super.addEventListener(...args);
    if (!this.#aborted) for (const source of this.#sources ?? []) source.#heard.add(this);
  }

  /** @param {Event} event */
  #callHandler(event) {
    this.#handler?.(event);
  }
  get onabort() {
    return this.#handler;
  }
  /** @param {Function | null} handler */
  set onabort(handler) {
    this.#handler = typeof handler === 'function' ? handler : null;
    if (this.#handler) this.addEventListener('abort', this.#callHandler);
    else this.removeEventListener('abort', this.#callHandler);
  }
}

class AbortController {
  #signal = new AbortSignal(PERMIT);

  get signal() {
    return this.#signal;
  }

  /** @param {unknown} [reason] */
  abort(reason = defaultReason()) {
    abort(this.#signal, reason);
  }
}

defineInterface(AbortSignal, ['aborted']);
defineInterface(AbortController, ['signal']);

module.exports = { AbortController, AbortSignal };
