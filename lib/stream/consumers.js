// node:stream/consumers: all of a stream, or of any async iterable, as one value.
'use strict';

const { Buffer } = /** @type {any} */ (require('buffer'));

/** @typedef {AsyncIterable<any>} Source */

/** @param {Source} stream @returns {Promise<Blob>} */
async function blob(stream) {
  const chunks = [];
  for await (const chunk of stream) chunks.push(chunk);
  return new (/** @type {any} */ (require('buffer')).Blob)(chunks);
}

/** @param {Source} stream @returns {Promise<ArrayBuffer>} */
async function arrayBuffer(stream) {
  return (await blob(stream)).arrayBuffer();
}

/** @param {Source} stream @returns {Promise<Uint8Array>} */
async function buffer(stream) {
  return Buffer.from(await arrayBuffer(stream));
}

/** @param {Source} stream @returns {Promise<Uint8Array>} */
async function bytes(stream) {
  return new Uint8Array(await arrayBuffer(stream));
}

/** @param {Source} stream @returns {Promise<string>} */
async function text(stream) {
  const decoder = new (/** @type {any} */ (require('util')).TextDecoder)();
  let all = '';
  for await (const chunk of stream) all += typeof chunk === 'string' ? chunk : decoder.decode(chunk, { stream: true });
  return all + decoder.decode();
}

/** @param {Source} stream @returns {Promise<unknown>} */
async function json(stream) {
  return JSON.parse(await text(stream));
}

module.exports = { arrayBuffer, blob, buffer, bytes, text, json };
