// node:stream. The classes are loaded at once, and what joins or watches streams on first use.
'use strict';

const { defineLazily } = require('internal/core/lazy');
const { Stream, getDefaultHighWaterMark, setDefaultHighWaterMark } = require('internal/stream/common');
const { Duplex, PassThrough, Transform, duplexPair } = require('internal/stream/duplex');
const { destroyAny } = require('internal/stream/lifecycle');
const { Readable } = require('internal/stream/readable');
const { asBuffer } = require('internal/stream/reading');
const { isDestroyed, isDisturbed, isErrored, isReadable, isWritable } = require('internal/stream/status');
const { Writable } = require('internal/stream/writable');

Object.assign(Stream, {
  Stream,
  Readable,
  Writable,
  Duplex,
  Transform,
  PassThrough,
  duplexPair,
  destroy: destroyAny,
  isDestroyed,
  isDisturbed,
  isErrored,
  isReadable,
  isWritable,
  getDefaultHighWaterMark,
  setDefaultHighWaterMark,
  _isArrayBufferView: (/** @type {unknown} */ value) => ArrayBuffer.isView(value),
  _isUint8Array: (/** @type {unknown} */ value) => /** @type {any} */ (require('util/types')).isUint8Array(value),
  _uint8ArrayToBuffer: asBuffer,
});

/** @param {Function} callbackForm @param {string} name */
function withPromiseForm(callbackForm, name) {
  const get = () => /** @type {any} */ (require('stream/promises'))[name];
  return Object.defineProperty(callbackForm, Symbol.for('nodejs.util.promisify.custom'), { get, configurable: true });
}

defineLazily(Stream, {
  pipeline: () => withPromiseForm(require('internal/stream/pipeline').pipeline, 'pipeline'),
  finished: () => withPromiseForm(require('internal/stream/finished').finished, 'finished'),
  addAbortSignal: () => require('internal/stream/finished').addAbortSignal,
  compose: () => require('internal/stream/compose').compose,
  promises: () => /** @type {any} */ (require('stream/promises')),
});

module.exports = Stream;
