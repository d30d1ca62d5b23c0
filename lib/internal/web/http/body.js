// What src/features/http/body.c asks for when a body is more than text or bytes. It loads only what the body needs.
'use strict';
const { copyView, encodeUtf8, markHandled } = binding('streams');
const { readAll, streamOfBytes } = require('internal/web/http/bytes');

const readable = () => require('internal/web/streams/readable');
/** @param {unknown} stream @returns {import('internal/web/streams/readable_core').Readable} */
const recordOf = (stream) => readable().requireReadable(stream, 'body');
/** @param {unknown} stream */
const isDisturbed = (stream) => recordOf(stream).isDisturbed;
/** @param {unknown} stream */
const isUnusable = (stream) => isDisturbed(stream) || recordOf(stream).reader !== undefined;

/** @param {unknown} chunk */
const chunkToBytes = (chunk) => (typeof chunk === 'string' ? encodeUtf8(chunk) : (copyView(chunk) ?? chunk));

/**
 * https://fetch.spec.whatwg.org/#concept-bodyinit-extract, for an object that is no buffer or view.
 * @param {any} object @returns {{content: string | Uint8Array | ReadableStream, type: string | undefined}}
 */
function extractBody(object) {
  if (Symbol.asyncIterator in object) {
    if (readable().readableOf(object) === undefined) {
      // As in Node, any async iterable will do.
      object = readable().wrapReadable(require('internal/web/streams/iteration').readableFrom(object, chunkToBytes));
    }
    if (isUnusable(object)) throw new TypeError('Response body object should not be disturbed or locked');
    return { content: object, type: undefined };
  }
  const blob = require('internal/web/http/blob').blobOf(object);
  if (blob !== undefined) return { content: blob.bytes, type: blob.type || undefined };
  const entries = require('internal/web/http/form_data').entriesOf(object);
  if (entries !== undefined) return require('internal/web/http/multipart').encodeMultipart(entries);
  const isQuery = object instanceof require('internal/web/url').URLSearchParams;
  return { content: `${object}`, type: `${isQuery ? 'application/x-www-form-urlencoded' : 'text/plain'};charset=UTF-8` };
}

/** Leaves a stream as if it had been read, since its source has been instead. @param {unknown} stream */
function useUp(stream) {
  const record = recordOf(stream);
  new (require('internal/web/streams/readable_core').Reader)(record);
  record.cancel(undefined);
}

/** @param {string | Uint8Array} source @param {boolean | undefined} isUsed */
function streamOfSource(source, isUsed) {
  const stream = streamOfBytes(typeof source === 'string' ? encodeUtf8(isUsed ? '' : source) : source);
  if (isUsed) useUp(stream);
  return stream;
}

/** A new stream that takes over another's chunks. @param {unknown} stream */
function proxyStream(stream) {
  const identity = new (require('internal/web/streams/transform').TransformStream)();
  markHandled(require('internal/web/streams/pipe').pipeChecked(recordOf(stream), identity.writable, undefined));
  return identity.readable;
}

/** @param {unknown} stream */
function teeStream(stream) {
  const branches = require('internal/web/streams/tee').tee(recordOf(stream), binding('cloning').structuredClone);
  return { first: readable().wrapReadable(branches[0]), second: readable().wrapReadable(branches[1]) };
}

/** @param {Uint8Array} bytes @param {string | null} contentType */
function toBlob(bytes, contentType) {
  const { extractMimeType, serializeMimeType } = require('internal/web/http/mime');
  const type = extractMimeType(contentType);
  return require('internal/web/http/blob').newBlob(bytes, type ? serializeMimeType(type) : '');
}

/** @param {Uint8Array} bytes @param {string | null} contentType */
function toFormData(bytes, contentType) {
  const type = require('internal/web/http/mime').extractMimeType(contentType);
  const { formOf } = require('internal/web/http/form_data');
  if (type?.essence === 'multipart/form-data') return formOf(require('internal/web/http/multipart').parseMultipart(bytes, type.parameters.get('boundary')));
  if (type?.essence !== 'application/x-www-form-urlencoded')
    throw new TypeError('Content-Type was not one of "multipart/form-data" or "application/x-www-form-urlencoded".');
  // The constructor would drop a leading question mark.
  const text = `&${binding('buffer').decode(bytes, 0, bytes.length, require('internal/core/encodings').UTF8)}`;
  const pairs = /** @type {any} */ (new (require('internal/web/url').URLSearchParams)(text));
  return formOf([...pairs].map(([name, value]) => ({ name, value })));
}

module.exports = { extractBody, isDisturbed, isUnusable, proxyStream, readAll, streamOfSource, teeStream, toBlob, toFormData, useUp };
