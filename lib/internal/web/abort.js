// AbortController and AbortSignal: https://dom.spec.whatwg.org/#aborting-ongoing-activities
'use strict';
const { count } = binding('listeners');
const { codedError, invalidType, validateInteger } = require('internal/core/errors');
const { DOMException } = require('internal/web/dom_exception');
const { Event, dispatchTrusted } = require('internal/web/event_target');
const { defineInterface } = require('internal/web/web_interface');

const PERMIT = Symbol('may construct');
const defaultReason = () => new DOMException('This operation was aborted', 'AbortError');

/** @type {(signal: AbortSignal, reason: unknown) => void} */
let abort;
/** @type {(value: unknown) => boolean} */
let isSignal;
/** @type {(signal: AbortSignal, algorithm: (reason: unknown) => void) => () => void} Runs it before any listener, or at once. Gives what undoes that. */
let whenAborted;

class AbortSignal extends EventTarget {
  #aborted = false;
  #reason;
  #handler = null;
  /** @type {AbortSignal[] | undefined} Those that any() made this one follow. None of them follows another. */
  #sources;
  /** @type {Set<WeakRef<AbortSignal>>} Weak, so that a long-lived signal does not keep all that ever followed it. */
  #followers = new Set();
  /** @type {Set<AbortSignal>} The followers that have a listener, and so must live. */
  #heard = new Set();
  #hasTimer = false;
  /** @type {Set<(reason: unknown) => void> | undefined} */
  #algorithms;

  /** @param {symbol} [permit] */
  constructor(permit = undefined) {
    if (permit !== PERMIT) throw codedError(TypeError, 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
    super();
  }

  static #forget = new FinalizationRegistry(({ followers, reference }) => followers.delete(reference));
  /** @type {Set<AbortSignal>} Those from timeout() whose abort someone would hear. Their timers hold them weakly. */
  static #awaited = new Set();
  static #cancel = new FinalizationRegistry((timer) => require('timers').clearTimeout(timer));

  /** Keeps it alive for exactly as long as a listener could still be called. */
  #updateLiveness() {
    const isHeard = !this.#aborted && (this.#heard.size > 0 || this.#algorithms?.size > 0 || count(this, 'abort') > 0);
    if (this.#hasTimer) AbortSignal.#awaited[isHeard ? 'add' : 'delete'](this);
    for (const source of this.#sources ?? []) {
      source.#heard[isHeard ? 'add' : 'delete'](this);
      source.#updateLiveness();
    }
  }

  /** Apart from timeout(), whose variables the timer must not keep. @param {WeakRef<AbortSignal>} reference */
  static #expiry(reference) {
    return () => {
      const signal = reference.deref();
      if (signal) abort(signal, new DOMException('The operation was aborted due to timeout', 'TimeoutError'));
    };
  }

  static {
    abort = (signal, reason) => {
      if (signal.#aborted) return;
      const all = [signal, ...[...signal.#followers].map((reference) => reference.deref())].filter(
        (each) => each && !each.#aborted,
      );
      for (const each of all) {
        each.#aborted = true;
        each.#reason = reason;
        each.#updateLiveness();
        each.#sources = undefined;
        each.#followers.clear();
      }
      for (const each of all) {
        for (const algorithm of each.#algorithms ?? []) algorithm(reason);
        each.#algorithms = undefined;
        dispatchTrusted(each, new Event('abort'));
      }
    };
    isSignal = (value) => #aborted in Object(value);
    whenAborted = (signal, algorithm) => {
      if (signal.#aborted) algorithm(signal.#reason);
      else (signal.#algorithms ??= new Set()).add(algorithm);
      signal.#updateLiveness();
      return () => {
        signal.#algorithms?.delete(algorithm);
        signal.#updateLiveness();
      };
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
    const timer = require('timers').setTimeout(AbortSignal.#expiry(new WeakRef(signal)), delay);
    signal.#hasTimer = true;
    AbortSignal.#cancel.register(signal, timer.unref());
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
    signal.#sources = [...new Set(list.flatMap((each) => each.#sources ?? each))];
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
    this.#updateLiveness();
  }

  /** @param {...unknown} args */
  removeEventListener(...args) {
    super.removeEventListener(...args);
    this.#updateLiveness();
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

const { any } = AbortSignal;

/** For a Request. @param {unknown} signal */
function requireSignal(signal) {
  if (!isSignal(signal)) throw invalidType('init.signal', 'AbortSignal', signal);
}

/** For a Request. @param {AbortSignal | undefined} signal */
const followSignal = (signal) => any(signal ? [signal] : []);

module.exports = { AbortController, AbortSignal, followSignal, isSignal, requireSignal, whenAborted };
