// Readables whose source is something else: an iterable, or a stream of the oldest kind.
'use strict';

const { Buffer } = /** @type {any} */ (require('buffer'));
const { invalidType } = require('internal/core/errors');
const { codes } = require('internal/stream/common');
const { combineErrors, fail } = require('internal/stream/lifecycle');
const { isAsyncIterable, isIterable } = require('internal/stream/status');
const { nextTick } = binding('loop');

/** @typedef {import('./common').AnyStream} AnyStream */

/** @param {any} iterator @param {unknown} error */
async function closeIterator(iterator, error) {
  if (error !== null && error !== undefined && typeof iterator.throw === 'function') {
    const { value, done } = await iterator.throw(error);
    await value;
    if (done) return;
  }
  if (typeof iterator.return === 'function') await (await iterator.return()).value;
}

/** @param {any} Class @param {any} iterable @param {import('./common').Options} [options] @returns {AnyStream} */
function from(Class, iterable, options) {
  const isWhole = typeof iterable === 'string' || iterable instanceof Buffer;
  if (isWhole) iterable = [iterable];
  if (!isIterable(iterable)) throw invalidType('iterable', ['Iterable'], iterable);
  const isAsync = isAsyncIterable(iterable);
  const iterator = iterable[isAsync ? Symbol.asyncIterator : Symbol.iterator]();
  const stream = new Class({ objectMode: true, highWaterMark: isWhole ? undefined : 1, ...options });
  let isPulling = false;

  /** @param {unknown} value @returns {boolean} whether more is wanted */
  function give(value) {
    if (value === null) throw new codes.ERR_STREAM_NULL_VALUES();
    return stream.push(value);
  }

  // While a synchronous iterator gives plain values, this makes no promise.
  function pull() {
    for (;;) {
      const step = iterator.next();
      if (isAsync) return void pullLater(step);
      if (step.done) return void stream.push(null);
      const { value } = step;
      if (typeof value?.then === 'function') return void pullLater({ value });
      if (!give(value)) break;
    }
    isPulling = false;
  }

  /** @param {any} step */
  async function pullLater(step) {
    try {
      for (; ; step = iterator.next()) {
        const { value, done } = isAsync ? await step : step;
        if (done) return void stream.push(null);
        if (!give(typeof value?.then === 'function' ? await value : value)) break;
      }
      isPulling = false;
    } catch (error) {
      stream.destroy(error);
    }
  }

  stream._read = () => {
    if (isPulling) return;
    isPulling = true;
    try {
      pull();
    } catch (error) {
      stream.destroy(error);
    }
  };
  stream._destroy = (/** @type {unknown} */ error, /** @type {import('./common').Callback} */ callback) => {
    closeIterator(iterator, error).then(
      () => nextTick(callback, error),
      (thrown) => nextTick(callback, combineErrors(thrown, error)),
    );
  };
  return stream;
}

/** @param {AnyStream} stream @param {AnyStream} source @returns {AnyStream} the first */
function wrap(stream, source) {
  let isPaused = false;
  source.on('data', (/** @type {unknown} */ chunk) => {
    if (stream.push(chunk) || !source.pause) return;
    isPaused = true;
    source.pause();
  });
  source.on('end', () => stream.push(null));
  source.on('error', (/** @type {unknown} */ error) => fail(stream, error));
  source.on('close', () => stream.destroy());
  source.on('destroy', () => stream.destroy());
  stream._read = () => {
    if (!isPaused || !source.resume) return;
    isPaused = false;
    source.resume();
  };
  for (const key of Object.keys(source)) {
    if (stream[key] === undefined && typeof source[key] === 'function') stream[key] = source[key].bind(source);
  }
  return stream;
}

module.exports = { from, wrap };
