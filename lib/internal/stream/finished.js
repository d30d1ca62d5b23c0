// finished(), which tells when a stream of any kind is done with, and addAbortSignal().
'use strict';

const { addAbortListener } = /** @type {any} */ (require('events'));
const { AbortError, invalidType, validateAbortSignal, validateBoolean, validateFunction, validateObject } = require('internal/core/errors');
const { Subscriptions, codes, ignore } = require('internal/stream/common');
const status = require('internal/stream/status');
const { nextTick } = binding('loop');

/** @typedef {import('./common').AnyStream} AnyStream */
/** @typedef {import('./common').Callback} Callback */
/** @typedef {import('./common').Options} Options */

const STREAM_TYPES = ['ReadableStream', 'WritableStream', 'Stream'];

/** @param {AbortSignal} signal */
const abortErrorOf = (signal) => new AbortError(undefined, { cause: signal.reason });

/** @param {AnyStream} stream @param {Options} options @param {Subscriptions} listeners @param {Callback} report may be called often */
function watchNodeStream(stream, options, listeners, report) {
  const [hasReadable, hasWritable] = [status.hasReadableSide(stream), status.hasWritableSide(stream)];
  const watchesReading = options.readable ?? hasReadable;
  const watchesWriting = options.writable ?? hasWritable;
  const { _readableState: reading, _writableState: writing } = stream;
  let awaitsClose = status.willEmitClose(stream) && watchesReading === hasReadable && watchesWriting === hasWritable;
  let hasRead = status.isReadableFinished(stream, true);
  let hasWritten = status.isWritableFinished(stream, true);

  /** @param {boolean} isOtherSideOpen @param {unknown} isOtherSideDone */
  function onSideDone(isOtherSideOpen, isOtherSideDone) {
    if (stream.destroyed) awaitsClose = false; // by setting the flag, as old streams do, after which no 'close' may come
    if (isOtherSideDone && (!awaitsClose || isOtherSideOpen)) report();
  }
  function onFinish() {
    hasWritten = true;
    onSideDone(stream.readable && !watchesReading, !watchesReading || hasRead);
  }
  function onEnd() {
    hasRead = true;
    onSideDone(stream.writable && !watchesWriting, !watchesWriting || hasWritten);
  }
  function onClose() {
    const error = status.errorOf(stream);
    if (error) return report(error);
    const canEnd = status.hasReadableSide(stream) && typeof stream.pause === 'function';
    const missesEnd = watchesReading && !hasRead && canEnd && !status.isReadableFinished(stream);
    const missesFinish = watchesWriting && !hasWritten && !status.isWritableFinished(stream);
    return missesEnd || missesFinish ? report(new codes.ERR_STREAM_PREMATURE_CLOSE()) : report();
  }

  if (status.isRequest(stream)) {
    listeners.add(stream, 'complete', onFinish);
    if (!awaitsClose) listeners.add(stream, 'abort', onClose);
  } else if (watchesWriting && !writing) {
    const onOldStreamEnd = () => stream.writable || onFinish();
    listeners.add(stream, 'end', onOldStreamEnd);
    listeners.add(stream, 'close', onOldStreamEnd);
  }
  if (!awaitsClose && typeof stream.aborted === 'boolean') listeners.add(stream, 'aborted', onClose);
  listeners.add(stream, 'end', onEnd);
  listeners.add(stream, 'finish', onFinish);
  if (options.error !== false) listeners.add(stream, 'error', report);
  listeners.add(stream, 'close', onClose);

  // The events may have passed already.
  const isWritingOver = (hasWritten || status.isWritable(stream) === false) && !writing?.pendingcb;
  const isReadingOver = hasRead || status.isReadable(stream) === false;
  if (status.isClosed(stream)) nextTick(onClose);
  else if (writing?.errorEmitted || reading?.errorEmitted) awaitsClose || nextTick(onClose);
  else if (!watchesReading && isWritingOver && (!awaitsClose || status.isReadable(stream))) nextTick(onClose);
  else if (!watchesWriting && isReadingOver && (!awaitsClose || status.isWritable(stream))) nextTick(onClose);
}

/**
 * @param {AnyStream} stream
 * @param {any} options
 * @param {any} [callback] is called once
 * @returns {() => void} removes the listeners, which otherwise stay, so that a late error is not thrown
 */
function finished(stream, options, callback) {
  if (callback === undefined) [options, callback] = [undefined, options];
  options ??= {};
  validateObject(options, 'options');
  validateFunction(callback, 'callback');
  const { signal } = options;
  validateAbortSignal(signal, 'options.signal');
  const isWeb = status.isWebReadable(stream) || status.isWebWritable(stream);
  if (!isWeb && !status.isNodeStream(stream)) throw invalidType('stream', STREAM_TYPES, stream);

  const listeners = new Subscriptions();
  /** @type {any} */
  let abortListener;
  /** @param {unknown[]} outcome */
  const report = (...outcome) => {
    const pending = callback;
    callback = ignore;
    abortListener?.[Symbol.dispose]();
    Reflect.apply(pending, stream, outcome);
  };
  if (isWeb) require('internal/stream/web_slots').whenOver(stream, (/** @type {unknown[]} */ ...outcome) => nextTick(report, ...outcome));
  else watchNodeStream(stream, options, listeners, report);
  if (signal && (isWeb || !status.isClosed(stream))) {
    abortListener = addAbortListener(signal, () => {
      listeners.clear();
      report(abortErrorOf(signal));
    });
  }
  return () => {
    callback = ignore;
    abortListener?.[Symbol.dispose]();
    listeners.clear();
  };
}

/** @param {AnyStream} stream @param {Options} [options] @returns {Promise<void>} */
function whenFinished(stream, options) {
  if (options?.cleanup) validateBoolean(options.cleanup, 'cleanup');
  return new Promise((resolve, reject) => {
    const cleanUp = finished(stream, options, (/** @type {unknown} */ error) => {
      if (options?.cleanup) cleanUp();
      if (error) reject(error);
      else resolve();
    });
  });
}

/** @param {AbortSignal} signal @param {AnyStream} stream @returns {AnyStream} */
function addAbortSignal(signal, stream) {
  validateAbortSignal(signal ?? null, 'signal');
  const isNode = status.isNodeStream(stream);
  if (!isNode && !status.isWebStream(stream)) throw invalidType('stream', STREAM_TYPES, stream);
  const abort = () => {
    if (isNode) stream.destroy(abortErrorOf(signal));
    else require('internal/stream/web_slots').failWebStream(stream, abortErrorOf(signal));
  };
  if (signal.aborted) {
    abort();
  } else {
    const listener = addAbortListener(signal, abort);
    finished(status.isWebTransform(stream) ? stream.readable : stream, () => listener[Symbol.dispose]());
  }
  return stream;
}

module.exports = { abortErrorOf, addAbortSignal, finished, whenFinished };
