// What kind of stream a value is, and how far it has got. These take any stream, also an old or a foreign one, and give
// null where it does not say.
'use strict';

/** @typedef {import('./common').AnyStream} AnyStream */

/** @param {any} value @param {string} name */
const has = (value, name) => typeof value?.[name] === 'function';

/** @param {any} value */
function isNodeStream(value) {
  if (value?._readableState || value?._writableState) return true;
  return has(value, 'on') && (has(value, 'write') || has(value, 'pipe'));
}

/** A Writable has pipe() too, only to refuse. @param {any} value */
function hasReadableSide(value) {
  if (!has(value, 'pipe') || !has(value, 'on')) return false;
  return !value._writableState || (Boolean(value._readableState) && value._readableState.readable !== false);
}

/** @param {any} value */
function hasWritableSide(value) {
  return has(value, 'write') && has(value, 'on') && (!value._readableState || value._writableState?.writable !== false);
}

/** @param {any} value */
const isWebReadable = (value) => has(value, 'getReader') && has(value, 'pipeThrough') && !isNodeStream(value);
/** @param {any} value */
const isWebWritable = (value) => has(value, 'getWriter') && has(value, 'abort') && !isNodeStream(value);
/** @param {any} value */
const isWebTransform = (value) => !isNodeStream(value) && isWebReadable(value?.readable) && isWebWritable(value.writable);
/** @param {any} value */
const isWebStream = (value) => isWebReadable(value) || isWebWritable(value) || isWebTransform(value);
/** @param {any} value */
const isAsyncIterable = (value) => typeof value?.[Symbol.asyncIterator] === 'function';
/** @param {any} value */
const isIterable = (value) => isAsyncIterable(value) || typeof value?.[Symbol.iterator] === 'function';
/** An HTTP client's request, which is not closed until its response is. @param {any} value */
const isRequest = (value) => has(value, 'setHeader') && has(value, 'abort');

/** @param {AnyStream} stream @returns {{state: string, isDisturbed?: boolean} | undefined} */
function webSlotsOf(stream) {
  return isWebReadable(stream) || isWebWritable(stream) ? require('internal/stream/web_slots').recordOf(stream) : undefined;
}

/** @param {AnyStream} stream @returns {boolean | null} */
function isDestroyed(stream) {
  if (!isNodeStream(stream)) return null;
  return Boolean(stream.destroyed || (stream._writableState ?? stream._readableState)?.destroyed);
}

/** @param {AnyStream} stream @returns {boolean | null} whether end() has been called */
function isWritableEnded(stream) {
  if (!hasWritableSide(stream)) return null;
  if (stream.writableEnded === true) return true;
  return stream._writableState?.errored ? false : (stream._writableState?.ended ?? null);
}

/** @param {AnyStream} stream @param {boolean} [countsImminent] that all is written, and only the event is to come */
function isWritableFinished(stream, countsImminent = false) {
  if (!hasWritableSide(stream)) return null;
  if (stream.writableFinished === true) return true;
  const state = stream._writableState;
  if (state?.errored) return false;
  if (typeof state?.finished !== 'boolean') return null;
  return state.finished || (countsImminent && state.ended === true && state.length === 0);
}

/** @param {AnyStream} stream @param {boolean} [countsImminent] that all is read, and only the event is to come */
function isReadableFinished(stream, countsImminent = false) {
  if (!hasReadableSide(stream)) return null;
  const state = stream._readableState;
  if (state?.errored) return false;
  if (typeof state?.endEmitted !== 'boolean') return null;
  return state.endEmitted || (countsImminent && state.ended === true && state.length === 0);
}

/** @param {AnyStream} stream @returns {boolean | null} */
function isReadable(stream) {
  if (isWebReadable(stream)) return webSlotsOf(stream)?.state === 'readable';
  if (typeof stream?.readable !== 'boolean') return null;
  return !isDestroyed(stream) && hasReadableSide(stream) && stream.readable && !isReadableFinished(stream);
}

/** @param {AnyStream} stream @returns {boolean | null} */
function isWritable(stream) {
  if (isWebWritable(stream)) return webSlotsOf(stream)?.state === 'writable';
  if (typeof stream?.writable !== 'boolean') return null;
  return !isDestroyed(stream) && hasWritableSide(stream) && stream.writable && !isWritableEnded(stream);
}

/** @param {AnyStream} stream @returns {boolean | null} */
function isClosed(stream) {
  if (typeof stream.closed === 'boolean') return stream.closed;
  return stream._writableState?.closed || (stream._readableState?.closed ?? stream._writableState?.closed ?? null);
}

/** @param {AnyStream} stream @returns {unknown} what it failed with, if it has */
function errorOf(stream) {
  const error =
    stream.writableErrored || stream._writableState?.errored || stream.readableErrored || stream._readableState?.errored;
  return error === true ? undefined : error || undefined; // old streams keep only a flag
}

/** @param {AnyStream} stream */
function isErrored(stream) {
  if (!stream) return false;
  if (webSlotsOf(stream)?.state === 'errored') return true;
  return [stream._readableState, stream._writableState].some((state) => state?.errored || state?.errorEmitted);
}

/** @param {AnyStream} stream */
function isDisturbed(stream) {
  return Boolean(webSlotsOf(stream)?.isDisturbed ?? (stream?.readableDidRead || stream?.readableAborted));
}

/** @param {AnyStream} stream */
function willEmitClose(stream) {
  const state = stream._writableState ?? stream._readableState;
  return Boolean(state?.autoDestroy && state.emitClose && state.closed === false);
}

module.exports = {
  errorOf,
  hasReadableSide,
  hasWritableSide,
  isAsyncIterable,
  isClosed,
  isDestroyed,
  isDisturbed,
  isErrored,
  isIterable,
  isNodeStream,
  isReadable,
  isReadableFinished,
  isRequest,
  isWebReadable,
  isWebStream,
  isWebTransform,
  isWebWritable,
  isWritable,
  isWritableFinished,
  willEmitClose,
};
