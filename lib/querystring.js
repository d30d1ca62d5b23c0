// node:querystring.
'use strict';
const { unescape: percentDecode } = binding('url');

/** @param {unknown} value */
const scalarText = (value) =>
  ['string', 'bigint', 'boolean'].includes(typeof value) || Number.isFinite(value) ? `${value}` : '';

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
  const decode = (part) => (options?.decodeURIComponent ?? module.exports.unescape)(part.replaceAll('+', '%20'));
  for (const pair of text
    .split(separator || '&', maxKeys > 0 && maxKeys < Infinity ? maxKeys : undefined)
    .filter(Boolean)) {
    const [first, ...rest] = pair.split(mark),
      name = decode(first),
      value = decode(rest.join(mark));
    if (!(name in fields)) fields[name] = value;
    else if (Array.isArray(fields[name])) fields[name].push(value);
    else fields[name] = [fields[name], value];
  }
  return fields;
}

module.exports = {
  decode: parse,
  encode: stringify,
  escape: (text) => encodeURIComponent(text),
  parse,
  stringify,
  unescape: (text) => percentDecode(`${text}`),
};
