// Joining bytes, and turning them into streams and back.
'use strict';
const { copyBytes, copyView, describeView, markHandled, newPromise, newView, rejectPromise, resolvePromise, upon } = binding('streams');

const PIECE_SIZE = 64 * 1024;
/** What a chunk takes besides its bytes, in round figures. */
const CHUNK_COST = 256;

const tooLarge = () => Object.assign(new RangeError("It would not fit the worker's memory cap; read it as a stream"), { code: 'ERR_BODY_TOO_LARGE' });

/** @param {Uint8Array[]} pieces @returns {Uint8Array} the whole of a new buffer */
function joinPieces(pieces) {
  let size = 0;
  for (let i = 0; i < pieces.length; i++) size += pieces[i].length;
  const whole = new Uint8Array(size);
  for (let i = 0, at = 0; i < pieces.length; at += pieces[i++].length) whole.set(pieces[i], at);
  return whole;
}

/** A byte stream of copies. @param {Uint8Array} bytes which nothing will write */
function streamOfBytes(bytes) {
  const { ByteSource } = require('internal/web/streams/byte_source');
  const { buffer, offset, length } = describeView(bytes);
  let sent = 0;
  const pull = () => {
    const size = Math.min(length - sent, PIECE_SIZE), piece = new ArrayBuffer(size);
    copyBytes(piece, 0, buffer, offset + sent, size);
    sent += size;
    if (size > 0) source.enqueue(newView(piece, 0, size));
    if (sent === length) source.end();
  };
  const source = new ByteSource({ pull, cancel() {} }, 0).start();
  return require('internal/web/streams/readable').wrapReadable(source.stream);
}

/**
 * Locks a stream, and reads it to its end.
 * @template T @param {ReadableStream} stream @param {(bytes: Uint8Array) => T} finish @returns {Promise<T>}
 */
function readAll(stream, finish) {
  const record = require('internal/web/streams/readable').requireReadable(stream, 'body');
  const reader = new (require('internal/web/streams/readable_core').Reader)(record);
  const promise = newPromise();
  /** @type {Uint8Array[]} */
  const pieces = [];
  let room = binding('network').room();
  const next = () => reader.read(request);
  const request = {
    /** @param {Uint8Array} chunk */
    chunk(chunk) {
      if (binding('util').typedArrayName(chunk) !== 'Uint8Array') return request.error(new TypeError('Received non-Uint8Array chunk'));
      if ((room -= chunk.length + CHUNK_COST) < 0) {
        const error = new TypeError('The body is too large to gather', { cause: tooLarge() });
        markHandled(record.cancel(error));
        return request.error(error);
      }
      // Any other source may reuse its buffer.
      pieces[pieces.length] = record.source.isBytes ? chunk : copyView(chunk);
      upon(undefined, next);
    },
    close: () =>
      upon(undefined, () => {
        try {
          resolvePromise(promise, finish(joinPieces(pieces)));
        } catch (error) {
          request.error(error);
        }
      }),
    /** @param {unknown} error */
    error: (error) => void rejectPromise(promise, error),
  };
  next();
  return promise;
}

module.exports = { joinPieces, readAll, streamOfBytes };
