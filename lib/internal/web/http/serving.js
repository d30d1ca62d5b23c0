// What src/features/serving asks for when a request or its response is more than a few bytes that are at hand.
'use strict';
const { PIECE_SIZE, end, fail, read, write } = binding('serving');
const { describeView, markHandled, newPromise, rejectPromise, resolvePromise } = binding('streams');

/** @typedef {object} State one transaction's, which only C looks into */
/** @typedef {InstanceType<typeof import('internal/web/abort').AbortController>} AbortController */

/** @param {AbortController} controller */
function abandon(controller) {
  controller.abort(new (require('internal/web/dom_exception').DOMException)('The client has gone', 'AbortError'));
}

/** @param {boolean} isAbandoned @returns {AbortController} */
function newController(isAbandoned) {
  const controller = new (require('internal/web/abort').AbortController)();
  if (isAbandoned) abandon(controller);
  return controller;
}

/** @param {AbortController} controller */
const signalOf = (controller) => controller.signal;

/** The request's body, which is taken from the server only as fast as it is read. @param {State} state */
function receiveBody(state) {
  const pull = async () => {
    try {
      let piece;
      do piece = await read(state);
      while (source.isOpen && (piece === undefined || piece?.length === 0));
      if (!source.isOpen) return;
      if (piece === null) source.end();
      else source.enqueue(piece);
    } catch (error) {
      if (source.isOpen) source.error(error);
    }
  };
  const { ByteSource } = require('internal/web/streams/byte_source');
  const source = new ByteSource({ pull, cancel() {} }, 0).start();
  return require('internal/web/streams/readable').wrapReadable(source.stream);
}

/** @param {ReadableStream} stream */
function lock(stream) {
  const record = require('internal/web/streams/readable').requireReadable(stream, 'body');
  const reader = new (require('internal/web/streams/readable_core').Reader)(record);
  return {
    /** @returns {Promise<Uint8Array | null>} */
    next() {
      const promise = newPromise();
      reader.read({
        /** @param {unknown} chunk */
        chunk(chunk) {
          if (binding('util').typedArrayName(chunk) === 'Uint8Array') resolvePromise(promise, chunk);
          else rejectPromise(promise, new TypeError("A chunk of the response's body is not a Uint8Array"));
        },
        close: () => resolvePromise(promise, null),
        error: (/** @type {unknown} */ error) => rejectPromise(promise, error),
      });
      return promise;
    },
    cancel: (/** @type {unknown} */ reason) => markHandled(record.cancel(reason)),
  };
}

/** A body that is not to be sent. @param {ReadableStream} stream */
const discard = (stream) => lock(stream).cancel(undefined);

/** @param {State} state @param {Uint8Array} bytes */
async function sendBytes(state, bytes) {
  for (let at = 0, { length } = describeView(bytes); at < length; at += PIECE_SIZE) await write(state, bytes, at);
}

/** @param {State} state @param {ReadableStream} stream @param {AbortController} controller */
async function sendStream(state, stream, controller) {
  const { next, cancel } = lock(stream), { signal } = controller;
  const stopListening = require('internal/web/abort').whenAborted(signal, cancel);
  try {
    for (let chunk; (chunk = await next()) !== null; ) await sendBytes(state, chunk);
    // A body that was cancelled must not look whole.
    signal.throwIfAborted();
  } catch (error) {
    controller.abort(error);
    throw error;
  } finally {
    stopListening();
  }
}

/** @param {State} state @param {Uint8Array | ReadableStream} body @param {AbortController | undefined} controller for a stream */
async function sendBody(state, body, controller) {
  try {
    await (controller ? sendStream(state, /** @type {ReadableStream} */ (body), controller) : sendBytes(state, /** @type {Uint8Array} */ (body)));
    end(state);
  } catch (error) {
    fail(state, error);
  }
}

module.exports = { abandon, discard, newController, receiveBody, sendBody, signalOf };
