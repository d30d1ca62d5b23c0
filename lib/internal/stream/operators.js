// map(), filter(), reduce() and the other operators of a Readable. Each takes the stream first.
'use strict';

const { outOfRange, validateAbortSignal, validateFunction, validateInteger, validateObject } = require('internal/core/errors');
const { codes, ignore } = require('internal/stream/common');
const { abortErrorOf, addAbortSignal } = require('internal/stream/finished');
const { from } = require('internal/stream/from');
const { Readable } = require('internal/stream/readable');

/** @typedef {import('./common').AnyStream} AnyStream */
/** @typedef {{signal?: AbortSignal, concurrency?: number, highWaterMark?: number} | undefined} Options */
/** @typedef {(value: any, options: {signal: AbortSignal}) => any} Mapper */

/** What a mapper gives for a chunk that is to be left out. */
const SKIP = Symbol('skip');

/** @param {Options} options @returns {AbortSignal | undefined} */
function signalOf(options) {
  if (options !== undefined && options !== null) validateObject(options, 'options');
  const signal = options?.signal ?? undefined;
  validateAbortSignal(signal, 'options.signal');
  return signal;
}

/** @param {AbortSignal | undefined} signal */
function throwIfAborted(signal) {
  if (signal?.aborted) throw abortErrorOf(signal);
}

/** Lets one party wait until another has changed something. */
class Condition {
  /** @type {(value?: unknown) => void} */
  notify = ignore;

  wait() {
    return new Promise((resolve) => (this.notify = resolve));
  }
}

/**
 * Gives the results in order, while up to `concurrency` calls run and up to `limit` results wait.
 * @param {AnyStream} stream @param {Mapper} mapper @param {AbortSignal | undefined} outerSignal @param {number} concurrency @param {number} limit
 * @returns {AsyncGenerator<any>}
 */
async function* mapInOrder(stream, mapper, outerSignal, concurrency, limit) {
  const { AbortSignal } = /** @type {any} */ (require('internal/web/abort'));
  const signal = AbortSignal.any(outerSignal ? [outerSignal] : []);
  /** @type {Promise<unknown>[]} */
  const results = [];
  const [hasResult, hasRoom] = [new Condition(), new Condition()];
  let running = 0;
  let isStopped = false;
  let isExhausted = false;

  /** @param {Promise<unknown>} result */
  function add(result) {
    running++;
    result.catch(() => (isStopped = true)).then(() => {
      running--;
      hasRoom.notify();
    });
    results.push(result);
    hasResult.notify();
  }
  async function feed() {
    try {
      for await (const chunk of stream) {
        if (isStopped) break;
        throwIfAborted(signal);
        add(new Promise((resolve) => resolve(mapper(chunk, { signal }))));
        while (!isStopped && (running >= concurrency || results.length >= limit)) await hasRoom.wait();
        if (isStopped) break;
      }
    } catch (error) {
      add(Promise.reject(error));
    }
    isExhausted = true;
    hasResult.notify();
  }

  feed();
  try {
    while (results.length > 0 || !isExhausted) {
      if (results.length === 0) await hasResult.wait();
      if (results.length === 0) continue;
      const value = await results[0];
      throwIfAborted(signal);
      if (value !== SKIP) yield value;
      results.shift();
      hasRoom.notify();
    }
  } finally {
    isStopped = true;
    hasRoom.notify();
  }
}

/** @param {AnyStream} stream @param {Mapper} mapper @param {Options} options */
function mapped(stream, mapper, options) {
  const signal = signalOf(options);
  const concurrency = Math.floor(options?.concurrency ?? 1);
  const highWaterMark = Math.floor(options?.highWaterMark ?? concurrency - 1);
  validateInteger(concurrency, 'options.concurrency', 1);
  validateInteger(highWaterMark, 'options.highWaterMark', 0);
  return mapInOrder(stream, mapper, signal, concurrency, highWaterMark + concurrency);
}

/** @param {AnyStream} stream @param {Mapper} test @param {Options} options @param {boolean} [wanted] */
function filtered(stream, test, options, wanted = true) {
  validateFunction(test, 'fn');
  return mapped(stream, async (chunk, context) => (Boolean(await test(chunk, context)) === wanted ? chunk : SKIP), options);
}

/** @param {AsyncIterable<unknown>} chunks @returns {Promise<{chunk: unknown} | undefined>} */
async function firstOf(chunks) {
  for await (const chunk of chunks) return { chunk };
  return undefined;
}

/** @param {unknown} value */
function countOf(value) {
  const count = Number(value) || 0;
  if (count < 0) throw outOfRange('number', '>= 0', count);
  return count;
}

/** @param {AnyStream} stream @param {number} start @param {number} end @param {AbortSignal | undefined} signal */
async function* slice(stream, start, end, signal) {
  throwIfAborted(signal);
  let index = 0;
  for await (const chunk of stream) {
    throwIfAborted(signal);
    if (index >= start && index < end) yield chunk;
    if (++index >= end) return;
  }
}

/** @param {AsyncIterable<any>} groups */
async function* flatten(groups) {
  for await (const group of groups) yield* group;
}

/** @type {Record<string, (stream: AnyStream, ...args: any[]) => unknown>} */
module.exports = {
  map(stream, mapper, options) {
    validateFunction(mapper, 'fn');
    return from(Readable, mapped(stream, mapper, options));
  },

  flatMap(stream, mapper, options) {
    validateFunction(mapper, 'fn');
    return from(Readable, flatten(mapped(stream, mapper, options)));
  },

  filter: (stream, test, options) => from(Readable, filtered(stream, test, options)),
  drop: (stream, count, options) => from(Readable, slice(stream, countOf(count), Infinity, signalOf(options))),
  take: (stream, count, options) => from(Readable, slice(stream, 0, countOf(count), signalOf(options))),
  some: async (stream, test, options) => Boolean(await firstOf(filtered(stream, test, options))),
  every: async (stream, test, options) => !(await firstOf(filtered(stream, test, options, false))),
  find: async (stream, test, options) => (await firstOf(filtered(stream, test, options)))?.chunk,

  async forEach(stream, visit, options) {
    validateFunction(visit, 'fn');
    await firstOf(mapped(stream, async (chunk, context) => (await visit(chunk, context), SKIP), options));
  },

  async toArray(stream, options) {
    const signal = signalOf(options);
    const chunks = [];
    for await (const chunk of stream) {
      throwIfAborted(signal);
      chunks.push(chunk);
    }
    return chunks;
  },

  async reduce(stream, ...args) {
    const [reducer, initial, options] = args;
    validateFunction(reducer, 'reducer');
    const outerSignal = signalOf(options);
    if (outerSignal?.aborted) {
      const error = abortErrorOf(outerSignal);
      await new Promise((resolve) => require('internal/stream/finished').finished(stream.destroy(error), resolve));
      throw error;
    }
    const { AbortController, AbortSignal } = /** @type {any} */ (require('internal/web/abort'));
    const controller = new AbortController();
    const signal = AbortSignal.any(outerSignal ? [outerSignal, controller.signal] : [controller.signal]);
    let hasTotal = args.length > 1;
    let total = initial;
    try {
      for await (const chunk of stream) {
        throwIfAborted(outerSignal);
        total = hasTotal ? await reducer(total, chunk, { signal }) : chunk;
        hasTotal = true;
      }
    } finally {
      controller.abort();
    }
    if (hasTotal) return total;
    throw Object.assign(new codes.ERR_MISSING_ARGS('reduce'), { message: 'Reduce of an empty stream requires an initial value' });
  },

  composeWith(stream, next, options) {
    const signal = signalOf(options);
    const composed = require('internal/stream/compose').compose(stream, next);
    return signal ? addAbortSignal(signal, composed) : composed;
  },
};
