// Hosts: https://url.spec.whatwg.org/#host-parsing. Each parser returns the serialised host, or undefined on failure.
'use strict';
const { SETS, percentDecode, percentEncode } = require('internal/web/url/percent');

/** @param {string} text @returns {number} NaN if it is no number. */
function parseIPv4Number(text) {
  if (/^0x[\da-f]*$/i.test(text)) return parseInt(`0${text.slice(2)}`, 16);
  if (text[0] === '0') return /^[0-7]+$/.test(text) ? parseInt(text, 8) : NaN;
  return /^\d+$/.test(text) ? Number(text) : NaN;
}

/** @param {string} text */
function parseIPv4(text) {
  const parts = text.replace(/\.$/, '').split('.').map(parseIPv4Number),
    last = parts.pop();
  if (parts.length > 3 || !parts.every((part) => part < 256) || !(last < 256 ** (4 - parts.length))) return undefined;
  const address = parts.reduce((sum, part, i) => sum + part * 256 ** (3 - i), last);
  return [24, 16, 8, 0].map((shift) => (address >>> shift) & 255).join('.');
}

/** @param {string} text Without its brackets. */
function parseIPv6(text) {
  const dotted = /^(.*:)((?:(?:0|[1-9]\d{0,2})\.){3}(?:0|[1-9]\d{0,2}))$/.exec(text);
  if (dotted) {
    const bytes = dotted[2].split('.').map(Number);
    if (bytes.some((byte) => byte > 255)) return undefined;
    text = `${dotted[1]}${(bytes[0] * 256 + bytes[1]).toString(16)}:${(bytes[2] * 256 + bytes[3]).toString(16)}`;
  }
  const halves = text.split('::').map((half) => (half === '' ? [] : half.split(':'))),
    given = halves.flat();
  if (
    halves.length > 2 ||
    (halves.length === 2 ? given.length > 7 : given.length !== 8) ||
    !given.every((piece) => /^[\da-f]{1,4}$/i.test(piece))
  )
    return undefined;
  const pieces = [...halves[0], ...new Array(8 - given.length).fill('0'), ...(halves[1] ?? [])].map((piece) =>
    parseInt(piece, 16).toString(16),
  );
  const full = `:${pieces.join(':')}:`;
  const zeros = full.match(/(?::0){2,}(?=:)/g)?.reduce((longest, run) => (run.length > longest.length ? run : longest));
  return `[${(zeros ? full.replace(`${zeros}:`, '::') : full).replace(/^:(?!:)|(?<!:):$/g, '')}]`;
}

/** @param {string} text @param {boolean} isSpecial */
function parseHost(text, isSpecial) {
  if (text[0] === '[') return text.endsWith(']') ? parseIPv6(text.slice(1, -1)) : undefined;
  if (!isSpecial) return /[\0\t\n\r #/:<>?@[\\\]^|]/.test(text) ? undefined : percentEncode(text, SETS.control);
  const decoded = percentDecode(text);
  const domain = /[^\0-~]/.test(decoded) ? binding('icu').domainToASCII(decoded) : decoded.toLowerCase();
  if (!domain || /[^!-~]|[#%/:<>?@[\\\]^|]/.test(domain)) return undefined;
  return /(?:^|\.)(?:\d+|0x[\da-f]*)\.?$/.test(domain) ? parseIPv4(domain) : domain;
}

module.exports = { parseHost };
