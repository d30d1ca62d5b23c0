// node:timers/promises.
'use strict';

const timers = require('timers');

/** @typedef {{signal?: AbortSignal, ref?: boolean}} Options */

/**
 * @param {AbortSignal} signal
 * @returns {Error}
 */
function abortError(signal) {
  return new (require('internal/core/errors').AbortError)(undefined, { cause: signal.reason });
}

/**
 * Throws if the signal has been aborted already.
 * @param {Options | undefined} options
 * @returns {Options}
 */
function readOptions(options) {
  if (options === undefined) return { ref: true };
  const { validateObject, validateAbortSignal, validateBoolean } = require('internal/core/errors');
  validateObject(options, 'options');
  const { signal, ref = true } = options;
  validateAbortSignal(signal, 'options.signal');
  validateBoolean(ref, 'options.ref');
  if (signal?.aborted) throw abortError(signal);
  return { signal, ref };
}

/**
 * @template T
 * @param {(callback: () => void) => Disposable & {unref: () => void}} start
 * @param {T} value
 * @param {Options} [options]
 * @returns {Promise<T>}
 */
function waitFor(start, value, options) {
  return new Promise((resolve, reject) => {
    const { signal, ref } = readOptions(options);
    const abort = () => {
      timer[Symbol.dispose]();
      reject(abortError(signal));
    };
    const timer = start(() => {
      signal?.removeEventListener('abort', abort);
      resolve(value);
    });
    if (!ref) timer.unref();
    signal?.addEventListener('abort', abort, { once: true });
  });
}

/** @type {<T>(delay?: number, value?: T, options?: Options) => Promise<T>} */
function setTimeout(delay, value, options) {
  return waitFor((callback) => timers.setTimeout(callback, delay), value, options);
}

/** @type {<T>(value?: T, options?: Options) => Promise<T>} */
function setImmediate(value, options) {
  return waitFor(timers.setImmediate, value, options);
}

/** @type {<T>(delay?: number, value?: T, options?: Options) => AsyncGenerator<T>} */
async function* setInterval(delay, value, options) {
  const { signal, ref } = readOptions(options);
  let dueCount = 0;
  let wake;
  const timer = timers.setInterval(() => {
    dueCount++;
    wake?.();
  }, delay);
  const abort = () => {
    timers.clearInterval(timer);
    wake?.();
  };
  if (!ref) timer.unref();
  signal?.addEventListener('abort', abort, { once: true });
  try {
    while (!signal?.aborted) {
      if (dueCount === 0) await new Promise((resolve) => (wake = resolve));
      for (; dueCount > 0; dueCount--) yield value;
    }
    throw abortError(signal);
  } finally {
    timers.clearInterval(timer);
    signal?.removeEventListener('abort', abort);
  }
}

class Scheduler {
  constructor() {
    throw new (require('internal/core/errors').codes.ERR_ILLEGAL_CONSTRUCTOR)();
  }
}

const scheduler = {
  __proto__: Scheduler.prototype,
  wait: (delay, options) => setTimeout(delay, undefined, options),
  yield: () => setImmediate(),
};

module.exports = { setTimeout, setImmediate, setInterval, scheduler };
