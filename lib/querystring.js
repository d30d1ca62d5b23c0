// node:querystring.
'use strict';
const { unescape: percentDecode } = binding('url');

/** @param {unknown} value */
const scalarText = (value) =>
  ['string', 'bigint', 'boolean'].includes(typeof value) || Number.isFinite(value) ? `${value}` : '';

/** As in Node, a surrogate is paired with whatever follows it. @param {unknown} value @returns {string} */
function escape(value) {
  const text = typeof value === 'object' ? String(value) : /** @type {any} */ (value) + '';
  if (text.isWellFormed()) return encodeURIComponent(text);
  const pairUp = (/** @type {string} */ units) => {
    if (units.length === 1) throw require('internal/core/errors').codedError(URIError, 'ERR_INVALID_URI', 'URI malformed');
    return String.fromCharCode(0xd800 | (units.charCodeAt(0) & 0x3ff), 0xdc00 | (units.charCodeAt(1) & 0x3ff));
  };
  return encodeURIComponent(text.replace(/[\ud800-\udfff].?/gs, pairUp));
}

/**
 * @param {object} fields
 * @param {string} [separator]
 * @param {string} [equals]
 * @param {{encodeURIComponent?: Function}} [options]
 */
function stringify(fields, separator, equals, options) {
  if (typeof fields !== 'object' || fields === null) return '';
  const encode = options?.encodeURIComponent ?? module.exports.escape;
  const pairs = Object.entries(fields).flatMap(([name, values]) =>
    [values].flat().map((value) => encode(name) + (equals || '=') + encode(scalarText(value))),
  );
  return pairs.join(separator || '&');
}

/**
 * @param {string} text
 * @param {string} [separator]
 * @param {string} [equals]
 * @param {{maxKeys?: number, decodeURIComponent?: Function}} [options]
 */
function parse(text, separator, equals, options) {
  const fields = { __proto__: null },
    maxKeys = options?.maxKeys ?? 1000,
    mark = `${equals || '='}`;
  if (typeof text !== 'string') return fields;
  const decode = (part) => {
    const escaped = part.replaceAll('+', '%20');
    try {
      return (options?.decodeURIComponent ?? module.exports.unescape)(escaped);
    } catch {
      return percentDecode(escaped);
    }
  };
  for (const pair of text
    .split(`${separator || '&'}` || '&', maxKeys > 0 && maxKeys < Infinity ? maxKeys : undefined)
    .filter(Boolean)) {
    const cut = pair.includes(mark) ? pair.indexOf(mark) : pair.length,
      name = decode(pair.slice(0, cut)),
      value = decode(pair.slice(cut + mark.length));
    if (!(name in fields)) fields[name] = value;
    else if (Array.isArray(fields[name])) fields[name].push(value);
    else fields[name] = [fields[name], value];
  }
  return fields;
}

/** @param {string} text @param {boolean} [plusIsSpace] @returns {Uint8Array} */
function unescapeBuffer(text, plusIsSpace) {
  const latin1 = (plusIsSpace ? text.replaceAll('+', ' ') : text).replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  return require('buffer').Buffer.from(latin1, 'latin1');
}

module.exports = {
  decode: parse,
  encode: stringify,
  escape,
  parse,
  stringify,
  unescape: (text) => percentDecode(`${text}`),
  unescapeBuffer,
};
