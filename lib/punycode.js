// node:punycode. https://www.rfc-editor.org/rfc/rfc3492
'use strict';

const BASE = 36, T_MIN = 1, T_MAX = 26, SKEW = 38, DAMP = 700, INITIAL_BIAS = 72, INITIAL_N = 0x80;
const MAX_INT = 2 ** 31 - 1;
const DIGITS = 'abcdefghijklmnopqrstuvwxyz0123456789';

const overflow = () => new RangeError('Overflow: input needs wider integers to process');
/** @param {string} text */
const toPoints = (text) => Array.from(text, (character) => /** @type {number} */ (character.codePointAt(0)));
/** @param {number[]} points */
const fromPoints = (points) => points.map((point) => String.fromCodePoint(point)).join('');
/** @param {number} k @param {number} bias */
const threshold = (k, bias) => Math.min(Math.max(k - bias, T_MIN), T_MAX);

/** Section 6.1. @param {number} delta @param {number} count @param {boolean} isFirst */
function adapt(delta, count, isFirst) {
  let k = 0;
  delta = Math.floor(delta / (isFirst ? DAMP : 2));
  for (delta += Math.floor(delta / count); delta > ((BASE - T_MIN) * T_MAX) / 2; k += BASE) delta = Math.floor(delta / (BASE - T_MIN));
  return k + Math.floor(((BASE - T_MIN + 1) * delta) / (delta + SKEW));
}

/** Section 6.2. @param {string} text */
function decode(text) {
  const basicCount = Math.max(text.lastIndexOf('-'), 0), points = toPoints(text.slice(0, basicCount));
  if (points.some((point) => point >= INITIAL_N)) throw new RangeError('Illegal input >= 0x80 (not a basic code point)');
  for (let at = basicCount && basicCount + 1, n = INITIAL_N, i = 0, bias = INITIAL_BIAS; at < text.length; i++) {
    const before = i;
    for (let weight = 1, k = BASE; ; k += BASE) {
      const digit = text[at] < '\x80' ? DIGITS.indexOf(text[at++].toLowerCase()) : -1;
      if (digit < 0) throw new RangeError('Invalid input');
      if ((i += digit * weight) > MAX_INT) throw overflow();
      if (digit < threshold(k, bias)) break;
      weight *= BASE - threshold(k, bias);
    }
    bias = adapt(i - before, points.length + 1, before === 0);
    if ((n += Math.floor(i / (points.length + 1))) > MAX_INT) throw overflow();
    points.splice((i %= points.length + 1), 0, n);
  }
  return fromPoints(points);
}

/** Section 6.3. @param {string} text */
function encode(text) {
  const points = toPoints(text), basic = text.replace(/[^\0-\x7f]/g, '');
  let output = basic && `${basic}-`, handled = basic.length, n = INITIAL_N, delta = 0, bias = INITIAL_BIAS;
  for (const next of Int32Array.from(new Set(points)).sort()) {
    if (next < INITIAL_N) continue;
    if ((delta += (next - n) * (handled + 1)) > MAX_INT) throw overflow();
    for (const point of points) {
      if (point < next) delta++;
      if (point !== next) continue;
      let rest = delta;
      for (let k = BASE, t; rest >= (t = threshold(k, bias)); k += BASE) {
        output += DIGITS[t + ((rest - t) % (BASE - t))];
        rest = Math.floor((rest - t) / (BASE - t));
      }
      output += DIGITS[rest];
      bias = adapt(delta, handled + 1, handled++ === basic.length);
      delta = 0;
    }
    delta++;
    n = next + 1;
  }
  return output;
}

/** Leaves the name in an email address alone. @param {string} text @param {(label: string) => string} convert */
function mapLabels(text, convert) {
  const start = text.indexOf('@') + 1;
  return text.slice(0, start) + text.slice(start).split(/[.\u3002\uff0e\uff61]/).map(convert).join('.');
}

module.exports = {
  version: '2.1.0',
  ucs2: { decode: toPoints, encode: fromPoints },
  decode,
  encode,
  /** @param {string} domain */
  toASCII: (domain) => mapLabels(domain, (label) => (/[^\0-\x7f]/.test(label) ? `xn--${encode(label)}` : label)),
  /** @param {string} domain */
  toUnicode: (domain) => mapLabels(domain, (label) => (label.startsWith('xn--') ? decode(label.slice(4).toLowerCase()) : label)),
};
