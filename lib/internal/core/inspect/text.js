// Terminal text: colours, display width, and primitives written as source text.
'use strict';
const { stringWidth } = binding('util');

/** @type {Record<string, number[]>} The escape codes that turn each style on and off. */
const colors = {
  __proto__: null,
  reset: [0, 0],
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  blink: [5, 25],
  inverse: [7, 27],
  hidden: [8, 28],
  strikethrough: [9, 29],
  doubleunderline: [21, 24],
};
const hues = ['Black', 'Red', 'Green', 'Yellow', 'Blue', 'Magenta', 'Cyan', 'White'];
hues.forEach((hue, i) => (colors[hue.toLowerCase()] = [30 + i, 39]));
hues.forEach((hue, i) => (colors[`bg${hue}`] = [40 + i, 49]));
Object.assign(colors, { framed: [51, 54], overlined: [53, 55] });
hues.forEach((hue, i) => (colors[i ? `${hue.toLowerCase()}Bright` : 'gray'] = [90 + i, 39]));
hues.forEach((hue, i) => (colors[i ? `bg${hue}Bright` : 'bgGray'] = [100 + i, 49]));
const aliases = {
  grey: 'gray',
  blackBright: 'gray',
  bgGrey: 'bgGray',
  bgBlackBright: 'bgGray',
  faint: 'dim',
  crossedout: 'strikethrough',
  strikeThrough: 'strikethrough',
  crossedOut: 'strikethrough',
  conceal: 'hidden',
  swapColors: 'inverse',
  swapcolors: 'inverse',
  doubleUnderline: 'doubleunderline',
};
for (const [alias, name] of Object.entries(aliases)) {
  Object.defineProperty(colors, alias, { value: colors[name], writable: true, configurable: true });
}

/* eslint-disable no-control-regex -- control characters are the subject here */
const ESCAPE_SEQUENCE =
  /\x1b\][^\x07\x1b\x9c]*(?:\x07|\x1b\\|\x9c)|[\x1b\x9b][[\]()#;?]*(?:\d{1,4}(?:[;:]\d{0,4})*)?[\dA-PR-TZcf-nq-uy=><~]/g;
const UNPRINTABLE = /[\x00-\x1f\x7f-\x9f\\\p{Surrogate}]/gu;
/* eslint-enable no-control-regex */
const SHORT_ESCAPES = {
  __proto__: null,
  '\b': '\\b',
  '\t': '\\t',
  '\n': '\\n',
  '\f': '\\f',
  '\r': '\\r',
  '\\': '\\\\',
};

/** @param {string} text */
const stripEscapes = (text) =>
  text.includes('\x1b') || text.includes('\x9b') ? text.replace(ESCAPE_SEQUENCE, '') : text;

/** @param {string} text @returns {number} The columns that it takes in a terminal. */
const displayWidth = (text) => stringWidth(stripEscapes(text));

/** @param {string} text */
function escapeText(text) {
  return text.replace(UNPRINTABLE, (unit) => {
    const code = unit.charCodeAt(0);
    return (
      SHORT_ESCAPES[unit] ??
      (code > 0xff ? `\\u${code.toString(16)}` : `\\x${code.toString(16).toUpperCase().padStart(2, '0')}`)
    );
  });
}

/** @param {string} text @returns {string} A literal, in the first kind of quotes that needs no escaping. */
function quote(text) {
  const body = escapeText(text);
  if (!text.includes("'")) return `'${body}'`;
  if (!text.includes('"')) return `"${body}"`;
  if (!text.includes('`') && !text.includes('${')) return `\`${body}\``;
  return `'${body.replaceAll("'", "\\'")}'`;
}

/** @param {number | bigint} number @param {boolean} separated Whether digits are grouped with underscores. */
function numberText(number, separated) {
  let text = Object.is(number, -0) ? '-0' : `${number}`;
  if (separated && !text.includes('e')) {
    const [whole, fraction] = text.split('.');
    text = whole.replace(/(?<=\d)\d/g, (digit, at) => ((whole.length - at) % 3 === 0 ? `_${digit}` : digit));
    if (fraction) text += `.${fraction.replace(/\d{3}(?=\d)/g, '$&_')}`;
  }
  return typeof number === 'bigint' ? `${text}n` : text;
}

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

module.exports = { colors, counted, displayWidth, escapeText, numberText, quote, stripEscapes };
