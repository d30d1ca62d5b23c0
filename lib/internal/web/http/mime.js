// MIME types. https://mimesniff.spec.whatwg.org/#understanding-mime-types
'use strict';

/** @typedef {{essence: string, parameters: Map<string, string>}} MimeType */

const TOKEN = /^[-!#$%&'*+.^_`|~\w]+$/;
const QUOTABLE = /^[\t -~\x80-\xff]*$/;
// A parameter, whose value is quoted (and followed by junk) or bare.
const PARAMETER = /;[\t\n\r ]*([^;=]*)(?:=(?:"((?:[^"\\]|\\[^]?)*)[^;]*|([^;]*)))?/gy;
// The values of a header, between the commas that are outside quotes.
const LIST_ITEM = /(?:[^",]|"(?:[^"\\]|\\[^]?)*"?)+/g;

/** @param {string} text */
function trimEnd(text) {
  let end = text.length;
  while (end > 0 && '\t\n\r '.includes(text[end - 1])) end--;
  return text.slice(0, end);
}

/** @param {string} input @returns {MimeType | undefined} */
function parseMimeType(input) {
  const text = trimEnd(input).replace(/^[\t\n\r ]+/, '');
  const [head] = text.split(';', 1);
  const parts = trimEnd(head).split('/', 3);
  if (parts.length !== 2 || !TOKEN.test(parts[0]) || !TOKEN.test(parts[1])) return undefined;
  const parameters = new Map();
  for (const [, name, quoted, bare = ''] of text.slice(head.length).matchAll(PARAMETER)) {
    const value = quoted?.replace(/\\([^])/g, '$1') ?? (trimEnd(bare) || undefined);
    if (value !== undefined && TOKEN.test(name) && QUOTABLE.test(value) && !parameters.has(name.toLowerCase())) parameters.set(name.toLowerCase(), value);
  }
  return { essence: parts.join('/').toLowerCase(), parameters };
}

/** @param {MimeType} type */
function serializeMimeType({ essence, parameters }) {
  let text = essence;
  for (const [name, value] of parameters) text += `;${name}=${TOKEN.test(value) ? value : `"${value.replace(/["\\]/g, '\\$&')}"`}`;
  return text;
}

/** https://fetch.spec.whatwg.org/#concept-header-extract-mime-type @param {string | null} header @returns {MimeType | undefined} */
function extractMimeType(header) {
  let result, charset;
  for (const item of header?.match(LIST_ITEM) ?? []) {
    const type = parseMimeType(item);
    if (type === undefined || type.essence === '*/*') continue;
    if (type.essence !== result?.essence) charset = type.parameters.get('charset');
    else if (charset !== undefined && !type.parameters.has('charset')) type.parameters.set('charset', charset);
    result = type;
  }
  return result;
}

module.exports = { QUOTABLE, TOKEN, extractMimeType, parseMimeType, serializeMimeType };
