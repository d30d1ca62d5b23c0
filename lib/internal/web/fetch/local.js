// Fetching data: and blob: URLs.
'use strict';
const { failure } = require('internal/web/fetch');
const { HeaderList } = require('internal/web/fetch/header_list');

/** @typedef {import('internal/web/fetch').Incoming} Incoming */

/** https://fetch.spec.whatwg.org/#data-url-processor @param {string} url in ASCII, with no fragment @returns {Incoming} */
function fetchData(url) {
  const { parseMimeType, serializeMimeType } = require('internal/web/http/mime');
  const { Buffer, atob } = /** @type {any} */ (require('buffer'));
  const comma = url.indexOf(',');
  if (comma < 0) throw failure('ERR_INVALID_URL', 'A data: URL needs a comma');
  const label = url.slice('data:'.length, comma).trim(), name = label.replace(/; *base64$/i, '');
  const text = url.slice(comma + 1).replace(/%([\da-f]{2})/gi, (_, digits) => String.fromCharCode(parseInt(digits, 16)));
  const body = new Uint8Array(Buffer.from(name === label ? text : atob(text), 'latin1'));
  const type = parseMimeType(name.startsWith(';') ? `text/plain${name}` : name);
  return { status: 200, statusText: 'OK', headers: new HeaderList(['Content-Type', type ? serializeMimeType(type) : 'text/plain;charset=US-ASCII']), body };
}

/** @param {string} header @param {number} size @returns {number[]} the first byte and the last */
function parseRange(header, size) {
  const [, from, to] = /^bytes[ \t]*=[ \t]*(\d*)[ \t]*-[ \t]*(\d*)$/.exec(header) ?? [];
  const first = from ? Number(from) : Math.max(size - Number(to), 0), last = from && to ? Math.min(Number(to), size - 1) : size - 1;
  if ((!from && !to) || first > last) throw failure('ERR_OUT_OF_RANGE', `The blob has no range ${header}`);
  return [first, last];
}

/** https://fetch.spec.whatwg.org/#scheme-fetch @param {import('internal/web/fetch').Outgoing} request @returns {Incoming} */
function fetchBlob({ method, headers: asked, options }) {
  const blob = require('internal/web/http/blob').blobOf(options.blob);
  if (blob === undefined || method !== 'GET') throw failure('ERR_INVALID_URL', 'There is no such blob to GET');
  const range = asked.get('range'), size = blob.bytes.length;
  const [first, last] = range === undefined ? [0, size - 1] : parseRange(range, size);
  const body = blob.bytes.subarray(first, last + 1);
  const headers = new HeaderList(['Content-Length', `${body.length}`, 'Content-Type', blob.type]);
  if (range === undefined) return { status: 200, statusText: 'OK', headers, body };
  headers.lines.push('Content-Range', `bytes ${first}-${last}/${size}`);
  return { status: 206, statusText: 'Partial Content', headers, body };
}

module.exports = { fetchBlob, fetchData };
