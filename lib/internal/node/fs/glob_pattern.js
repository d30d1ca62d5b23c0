// Glob patterns, as a shell has them: `*`, `?`, `[a-z]`, `{a,b}`, `{1..3}`, `**`, and groups such as `+(a|b)`. No
// wildcard matches a dot at the start of a name.
'use strict';

/** Stands for `**`. */
const ANY_DEPTH = Symbol('**');
/** @typedef {string | RegExp | typeof ANY_DEPTH} Segment A string is a name as it stands. */

/** @type {Record<string, string>} */
const CLASSES = {
  alnum: '\\p{L}\\p{Nl}\\p{Nd}', alpha: '\\p{L}\\p{Nl}', ascii: '\\0-\\x7f', blank: '\\p{Zs}\\t', cntrl: '\\p{Cc}', digit: '\\p{Nd}',
  lower: '\\p{Ll}', punct: '\\p{P}', space: '\\s', upper: '\\p{Lu}', word: '\\p{L}\\p{Nl}\\p{Nd}\\p{Pc}', xdigit: 'A-Fa-f0-9',
};

/**
 * @param {string} text @param {number} start of an opening bracket @param {string} marks that bracket, the separator and the closing one
 * @returns {{choices: string[], end: number} | undefined}
 */
function readGroup(text, start, marks) {
  const choices = [];
  for (let at = start + 1, from = at, depth = 0; at < text.length; at++) {
    if (text[at] === marks[0]) depth++;
    else if (text[at] === marks[2] && depth-- === 0) return { choices: [...choices, text.slice(from, at)], end: at + 1 };
    else if (text[at] === marks[1] && depth === 0) {
      choices.push(text.slice(from, at));
      from = at + 1;
    }
  }
  return undefined;
}

/** @param {string} text such as `1..9..2` or `a..e` @returns {string[] | undefined} */
function expandRange(text) {
  const [, first, last, step] = /^(-?\d+)\.\.(-?\d+)(?:\.\.-?(\d+))?$/.exec(text) ?? /^([a-z])\.\.([a-z])(?:\.\.-?(\d+))?$/i.exec(text) ?? [];
  if (first === undefined) return undefined;
  const isLetters = /[a-z]/i.test(first);
  const [from, to] = [first, last].map((end) => (isLetters ? end.charCodeAt(0) : Number(end)));
  const stride = (Number(step) || 1) * (to < from ? -1 : 1);
  const width = [first, last].some((end) => /^0\d/.test(end)) ? Math.max(first.length, last.length) : 0;
  const spell = (/** @type {number} */ n) => (isLetters ? String.fromCharCode(n) : `${n}`.padStart(width, '0'));
  return Array.from({ length: Math.floor((to - from) / stride) + 1 }, (_, index) => spell(from + index * stride));
}

/** @param {string} pattern @returns {string[]} */
function expandBraces(pattern) {
  for (let at = pattern.indexOf('{'); at >= 0; at = pattern.indexOf('{', at + 1)) {
    const group = readGroup(pattern, at, '{,}');
    const choices = group && (group.choices.length > 1 ? group.choices : expandRange(group.choices[0]));
    if (group && choices) return choices.flatMap((choice) => expandBraces(pattern.slice(0, at) + choice + pattern.slice(group.end)));
  }
  return [pattern];
}

/** @param {string} members of a bracket expression @returns {string} */
function translateSet(members) {
  const quote = (/** @type {string} */ character) => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  return members.replace(/\[:(\w+):\]|(.)-(.)|./gsu, (all, name, low, high) => {
    if (name) return CLASSES[name] ?? '';
    return low === undefined ? quote(all) : low.codePointAt(0) <= high.codePointAt(0) ? `${quote(low)}-${quote(high)}` : '';
  });
}

/** @param {string} text @param {boolean} startsName @returns {string} the source of a regular expression */
function translate(text, startsName) {
  let source = '';
  for (let at = 0; at < text.length; ) {
    const isFirst = startsName && at === 0;
    const noDot = isFirst ? '(?!\\.)' : '';
    const character = String.fromCodePoint(/** @type {number} */ (text.codePointAt(at)));
    const group = '?*+@!'.includes(character) && text[at + 1] === '(' ? readGroup(text, at + 1, '(|)') : undefined;
    const set = character === '[' ? /^\[([!^]?)(\]?(?:\[:\w+:\]|[^\]])*)\]/.exec(text.slice(at)) : null;
    if (group) {
      const choices = `(?:${group.choices.map((choice) => translate(choice, isFirst)).join('|')})`;
      if (character === '!') source += `(?!${choices}${translate(text.slice(group.end), false)}$)${noDot}.*`;
      else source += character === '@' ? choices : choices + character;
      at = group.end;
    } else if (set?.[2]) {
      source += `${set[0] === '[.]' ? '' : noDot}[${set[1] && '^'}${translateSet(set[2])}]`;
      at += set[0].length;
    } else {
      if (character === '?') source += `${noDot}.`;
      else if (character !== '*') source += character.replace(/[$()*+.?[\\\]^{|}]/, '\\$&');
      else if (!source.endsWith('.*') || source.endsWith('\\.*')) source += `${noDot}.*`;
      at += character.length;
    }
  }
  return source;
}

/** @param {string} text @returns {Segment} */
function compileSegment(text) {
  if (text === '**') return ANY_DEPTH;
  return /[*?[(]/.test(text) ? new RegExp(`^${translate(text, true)}$`, 'su') : text;
}

/** @param {string} pattern @returns {Segment[][]} An empty name at the start is the root, and at the end asks for a folder. */
function compile(pattern) {
  return expandBraces(pattern).map((each) => each.split(/[\\/]+/).map(compileSegment));
}

/** @param {Segment[]} segments @param {string[]} names @returns {boolean} */
function matches(segments, names) {
  if (segments.length === 0) return names.length === 0;
  const [[segment, ...rest], [name, ...below]] = [segments, names];
  if (segment === ANY_DEPTH) return matches(rest, names) || (name !== undefined && name[0] !== '.' && matches(segments, below));
  return name !== undefined && (typeof segment === 'string' ? segment === name : segment.test(name)) && matches(rest, below);
}

module.exports = { ANY_DEPTH, compile, matches };
