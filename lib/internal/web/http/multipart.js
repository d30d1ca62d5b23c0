// multipart/form-data. https://html.spec.whatwg.org/#multipart-form-data and https://www.rfc-editor.org/rfc/rfc7578
'use strict';
const { decode } = binding('buffer');
const { copyView, encodeUtf8 } = binding('streams');
const { LATIN1, UTF8 } = require('internal/core/encodings');
const { blobOf, fileOf, newFile } = require('internal/web/http/blob');
const { joinPieces } = require('internal/web/http/bytes');

/** @type {any} Its search takes linear time. */
const Buffer = require('buffer').Buffer;

/** @typedef {import('internal/web/http/form_data').Entry} Entry */

/** @param {string} text */
const withCrlf = (text) => text.replace(/\r\n?|\n/g, '\r\n');
/** @param {string} name */
const escapeName = (name) => name.replace(/[\n\r"]/g, encodeURIComponent);
/** Its bytes as characters, for searching. @param {Uint8Array} bytes @returns {string} */
const asLatin1 = (bytes) => decode(bytes, 0, bytes.length, LATIN1);
const randomWord = () => Math.floor(Math.random() * 2 ** 48).toString(16).padStart(12, '0');

/** @param {Entry} entry @returns {{head: string, content: Uint8Array}} */
function toPart({ name, value }) {
  const head = `Content-Disposition: form-data; name="${escapeName(withCrlf(name))}"`;
  const blob = blobOf(value);
  if (blob === undefined) return { head, content: encodeUtf8(withCrlf(value)) };
  const type = blob.type || 'application/octet-stream';
  return { head: `${head}; filename="${escapeName(fileOf(value)?.name ?? 'blob')}"\r\nContent-Type: ${type}`, content: blob.bytes };
}

/** @param {Entry[]} entries */
function encodeMultipart(entries) {
  const parts = entries.map(toPart);
  /** @param {string} boundary */
  const occurs = (boundary) => parts.some(({ content }) => Buffer.from(content.buffer, content.byteOffset, content.length).includes(boundary));
  // Math.random() can be predicted, and a value that held the boundary could add fields of its own.
  let boundary;
  do boundary = `----formdata-mayfly-${randomWord()}${randomWord()}`;
  while (occurs(boundary));
  const lineEnd = encodeUtf8('\r\n');
  const pieces = parts.flatMap(({ head, content }) => [encodeUtf8(`--${boundary}\r\n${head}\r\n\r\n`), content, lineEnd]);
  pieces.push(encodeUtf8(`--${boundary}--\r\n`));
  return { content: joinPieces(pieces), type: `multipart/form-data; boundary=${boundary}` };
}

/** @param {string} why */
const malformed = (why) => new TypeError('Failed to parse body as FormData.', { cause: new TypeError(why) });

/** @param {string} disposition @returns {Map<string, string>} */
function parseDisposition(disposition) {
  if (!/^form-data[\t ]*(;|$)/i.test(disposition)) throw malformed('A part is not form-data');
  const parameters = new Map();
  for (const [, key, quoted, bare] of disposition.matchAll(/;[\t ]*([^\s;=]+)[\t ]*=[\t ]*(?:"([^"]*)"|([^\s;]*))/g))
    parameters.set(key.toLowerCase(), (quoted ?? bare).replace(/%(0A|0D|22)/gi, decodeURIComponent));
  return parameters;
}

/** Its `filename*`, if that is UTF-8, or else its `filename`. @param {Map<string, string>} parameters */
function filenameOf(parameters) {
  const extended = /^utf-8'[^']*'(.*)$/i.exec(parameters.get('filename*') ?? '');
  return extended ? require('querystring').unescape(extended[1]) : parameters.get('filename');
}

/** @param {string} head @param {Uint8Array} content @returns {Entry} */
function parsePart(head, content) {
  const headers = new Map();
  for (const line of head.split('\r\n')) {
    const colon = line.indexOf(':');
    if (colon <= 0) throw malformed("A part's header has no name");
    headers.set(line.slice(0, colon).trim().toLowerCase(), line.slice(colon + 1).trim());
  }
  const parameters = parseDisposition(headers.get('content-disposition') ?? '');
  const name = parameters.get('name'), filename = filenameOf(parameters);
  if (name === undefined) throw malformed('A part has no name');
  if (headers.get('content-transfer-encoding')?.toLowerCase() === 'base64') content = Buffer.from(asLatin1(content), 'base64');
  if (filename === undefined) return { name, value: decode(content, 0, content.length, UTF8) };
  return { name, value: newFile({ bytes: copyView(content), type: headers.get('content-type') ?? 'text/plain' }, filename) };
}

/** @param {Uint8Array} bytes @param {string | undefined} boundary @returns {Entry[]} */
function parseMultipart(bytes, boundary) {
  if (!boundary) throw malformed('The Content-Type has no boundary');
  const data = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const delimiter = `\r\n--${boundary}`;
  /** @param {string} text @param {number} at */
  const isAt = (text, at) => data.toString('latin1', at, at + text.length) === text;
  /** @param {string} text @param {number} from @returns {number} */
  const find = (text, from) => {
    const at = data.indexOf(text, from, 'latin1');
    if (at < 0) throw malformed('The body ends too soon');
    return at;
  };
  const entries = [];
  // The first delimiter needs no line end before it, unless there is a preamble.
  let at = (isAt(delimiter.slice(2), 0) ? -2 : find(delimiter, 0)) + delimiter.length;
  while (!isAt('--', at)) {
    while (isAt(' ', at) || isAt('\t', at)) at++;
    if (!isAt('\r\n', at)) throw malformed('A boundary is not followed by a line end');
    const headEnd = find('\r\n\r\n', at), end = find(delimiter, headEnd + 2);
    entries.push(parsePart(data.toString('utf8', at + 2, headEnd), bytes.subarray(headEnd + 4, end)));
    at = end + delimiter.length;
  }
  return entries;
}

module.exports = { encodeMultipart, parseMultipart };
