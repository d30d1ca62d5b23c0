// Running an operation of node:fs. That is a generator, which checks its arguments and then yields requests: a system
// call as [call, ...arguments], or one of the three below. runNow() and runLater() make its blocking and asynchronous forms.
'use strict';
const { Call, call, startCall } = binding('fs');

/** @typedef {[number, ...any[]]} Request */
/** @template [T=any] @typedef {Generator<Request, T, any>} Steps */

/** With a signal: fails if that has been aborted. As in Node, the blocking forms ignore signals. */
const CHECK_SIGNAL = -1;
/** With a number of milliseconds: waits for that long. */
const PAUSE = -2;
/** With what a script's function has returned: gives its value. The blocking forms cannot wait for a promise. */
const AWAIT = -3;

/** Runs tasks one at a time, in the order in which they come. */
class Lane {
  /** @type {Promise<unknown> | undefined} Fulfilled once the latest task has settled. */
  #last;

  /** @template T @param {() => Promise<T>} task It starts at once if the lane is free. @returns {Promise<T>} */
  run(task) {
    const result = this.#last ? this.#last.then(task) : task();
    const leave = () => {
      if (this.#last === last) this.#last = undefined;
    };
    /** @type {Promise<void>} */
    const last = result.then(leave, leave);
    this.#last = last;
    return result;
  }
}

/** A listing is charged to the worker only once it is delivered, so one at most may be waiting for that. */
const listings = new Lane();

/** @param {Request} request @returns {unknown} */
function serveNow(request) {
  if (request[0] === CHECK_SIGNAL) return undefined;
  if (request[0] === AWAIT) {
    if (typeof request[1]?.then !== 'function') return request[1];
    throw require('internal/core/errors').codedError(TypeError, 'ERR_INVALID_RETURN_VALUE', 'Expected a boolean, but got a promise');
  }
  if (request[0] === PAUSE) return Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, request[1]);
  return call(...request);
}

/** @param {Request} request @returns {Promise<unknown>} */
function serveLater(request) {
  if (request[0] === AWAIT) return request[1];
  if (request[0] === PAUSE) return require('timers/promises').setTimeout(request[1]);
  if (request[0] === Call.scandir) return listings.run(() => startCall(...request));
  return startCall(...request);
}

/** @param {AbortSignal | undefined} signal */
function checkSignal(signal) {
  if (signal?.aborted) throw new (require('internal/core/errors').AbortError)(undefined, { cause: signal.reason });
}

/** @template T @param {Steps<T>} steps @param {IteratorResult<Request, T>} [step] Its first. @returns {T} */
function runNow(steps, step = steps.next()) {
  try {
    while (!step.done) {
      let result;
      try {
        result = serveNow(step.value);
      } catch (error) {
        step = steps.throw(error);
        continue;
      }
      step = steps.next(result);
    }
    return step.value;
  } finally {
    // No `catch` sees a timeout, but the steps still have to close what they have opened.
    if (!step.done) runNow(steps, steps.return(/** @type {T} */ (undefined)));
  }
}

/** @template T @param {Steps<T>} steps @param {IteratorResult<Request, T>} step Its first. @returns {Promise<T>} */
async function runLater(steps, step) {
  while (!step.done) {
    let result;
    try {
      if (step.value[0] === CHECK_SIGNAL) checkSignal(step.value[1]);
      else result = await serveLater(step.value);
    } catch (error) {
      step = steps.throw(error);
      continue;
    }
    step = steps.next(result);
  }
  return step.value;
}

/** @param {unknown} error @returns {string} */
const codeOf = (error) => /** @type {{code: string}} */ (error).code;

/** @param {Request} request @param {...string} codes The errors for which it gives null. @returns {Steps} */
function* tolerating(request, ...codes) {
  try {
    return yield request;
  } catch (error) {
    if (!codes.includes(codeOf(error))) throw error;
    return null;
  }
}

module.exports = { AWAIT, CHECK_SIGNAL, Lane, PAUSE, checkSignal, codeOf, runLater, runNow, tolerating };
