// The public classes that only byte streams have. https://streams.spec.whatwg.org/#rbs-controller-class
'use strict';
const { describeView, isDetached, newPromise } = binding('streams');
const { PERMIT, invalidThis, invalidType, isObject, requireArguments, requirePermit, toDictionary, toSize, typeError } = require('internal/web/idl');
const { ByteSource } = require('internal/web/streams/byte_source');
const { rangeError, rejected, stateError } = require('internal/web/streams/common');
const { PromisedRead, cancelThrough, releaseLock, requireReadable } = require('internal/web/streams/readable');
const { Reader } = require('internal/web/streams/readable_core');
const { defineInterface } = require('internal/web/web_interface');

/** @param {unknown} view @param {string} name @returns {import('internal/web/streams/byte_source').ViewParts} */
function toView(view, name) {
  const parts = describeView(view);
  if (parts === undefined) throw invalidType(name, ['Buffer', 'TypedArray', 'DataView'], view);
  return parts;
}

class ReadableStreamBYOBReader {
  #reader;

  /** @param {unknown} stream */
  constructor(stream) {
    const record = requireReadable(stream, 'stream');
    if (!record.source.isBytes) throw typeError('ERR_INVALID_ARG_VALUE', "The argument 'stream' must be a byte stream");
    this.#reader = new Reader(record, true);
  }

  /** @param {unknown} receiver */
  static #of(receiver) {
    if (!isObject(receiver) || !(#reader in receiver)) throw invalidThis('ReadableStreamBYOBReader');
    return receiver.#reader;
  }

  /** @param {ArrayBufferView} view @param {{min?: number}} [options] */
  read(view, options = undefined) {
    try {
      const reader = ReadableStreamBYOBReader.#of(this);
      toView(view, 'view');
      const { min = 1 } = toDictionary(options, 'options');
      const minimum = toSize(min, 'options.min');
      // Reading the options may have detached it.
      const parts = toView(view, 'view');
      if (parts.length === 0) throw stateError('View or Viewed ArrayBuffer is zero-length or detached');
      if (minimum === 0) throw typeError('ERR_INVALID_ARG_VALUE', "The argument 'options.min' must be greater than 0");
      if (minimum * parts.elementSize > parts.length) throw rangeError("The argument 'options.min' is more than the view holds");
      if (reader.stream === undefined) throw stateError('The reader is not attached to a stream');
      const promise = newPromise();
      /** @type {ByteSource} */ (reader.stream.source).readInto(parts, minimum, new PromisedRead(promise), reader);
      return promise;
    } catch (error) {
      return rejected(error);
    }
  }

  releaseLock() {
    releaseLock(this.#reader);
  }

  get closed() {
    return isObject(this) && #reader in this ? this.#reader.closed.promise : rejected(invalidThis('ReadableStreamBYOBReader'));
  }

  /** @param {unknown} [reason] */
  cancel(reason = undefined) {
    return isObject(this) && #reader in this ? cancelThrough(this.#reader, reason) : rejected(invalidThis('ReadableStreamBYOBReader'));
  }
}

class ReadableStreamBYOBRequest {
  #request;

  /** @param {symbol} [permit] @param {NonNullable<ByteSource['request']>} [request] */
  constructor(permit = undefined, request = undefined) {
    requirePermit(permit);
    this.#request = /** @type {NonNullable<ByteSource['request']>} */ (request);
  }

  /** @param {unknown} view that is to be handed back */
  #sourceFor(view) {
    const { source } = this.#request;
    if (source === undefined) throw stateError('This BYOB request has been invalidated');
    if (isDetached(toView(view, 'view').buffer)) throw stateError('Viewed ArrayBuffer is detached');
    return source;
  }

  get view() {
    return this.#request.view;
  }

  /** @param {number} bytesWritten */
  respond(bytesWritten) {
    const request = this.#request;
    requireArguments(arguments.length, 1);
    const count = toSize(bytesWritten, 'bytesWritten');
    this.#sourceFor(request.view).respond(count);
  }

  /** @param {ArrayBufferView} view */
  respondWithNewView(view) {
    this.#sourceFor(view).respondWithView(view);
  }
}

class ReadableByteStreamController {
  #source;

  /** @param {symbol} [permit] @param {ByteSource} [source] */
  constructor(permit = undefined, source = undefined) {
    requirePermit(permit);
    this.#source = /** @type {ByteSource} */ (source);
  }

  get byobRequest() {
    const request = this.#source.currentRequest();
    return request && (request.owner ??= new ReadableStreamBYOBRequest(PERMIT, request));
  }

  get desiredSize() {
    return this.#source.desiredSize;
  }

  close() {
    if (!this.#source.isOpen) throw stateError('ReadableStream is already closed');
    this.#source.close();
  }

  /** @param {ArrayBufferView} chunk */
  enqueue(chunk) {
    const source = this.#source;
    if (toView(chunk, 'chunk').length === 0) throw stateError('chunk ArrayBuffer is zero-length or detached');
    if (!source.isOpen) throw stateError('ReadableStream is already closed');
    source.enqueue(chunk);
  }

  /** @param {unknown} [error] */
  error(error = undefined) {
    this.#source.error(error);
  }
}

defineInterface(ReadableStreamBYOBReader, []);
defineInterface(ReadableStreamBYOBRequest, ['view']);
defineInterface(ReadableByteStreamController, []);

module.exports = { ByteSource, ReadableByteStreamController, ReadableStreamBYOBReader, ReadableStreamBYOBRequest };
