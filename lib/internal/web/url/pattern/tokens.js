// The tokens of a pattern string: https://urlpattern.spec.whatwg.org/#tokenizing
'use strict';

/**
 * @typedef {object} Token
 * @property {string} type One of "{", "}", "*", "modifier", "regexp", "name", "char", "escaped", "invalid" and "end".
 * @property {number} index
 * @property {string} value
 */

const NAME = /[$_\p{ID_Start}][$\u200c\u200d\p{ID_Continue}]*/uy;
/** @type {Record<string, string>} */
const TYPES = { '{': '{', '}': '}', '*': '*', '+': 'modifier', '?': 'modifier' };

/** @param {string} text @param {number} index @returns {string} Empty at the end. */
const codePointAt = (text, index) => text.slice(index, index + (Number(text.codePointAt(index)) > 0xffff ? 2 : 1));

/**
 * @param {string} text @param {number} start After the "(".
 * @returns {number} The index of the ")" that closes it, or -1 if what lies between is not allowed.
 */
function regexpEnd(text, start) {
  if (text[start] === '?' || text[start] === ')') return -1;
  for (let at = start, depth = 1; at < text.length; at++) {
    const isEscaped = text[at] === '\\';
    if (isEscaped) at++;
    if (text[at] > '\x7f') break;
    if (isEscaped) continue;
    if (text[at] === ')' && --depth === 0) return at;
    if (text[at] !== '(') continue;
    if (text[at + 1] !== '?') break;
    depth++;
  }
  return -1;
}

/** @param {string} text @param {number} index @returns {[string, string, number] | undefined} Type, value and end. */
function readToken(text, index) {
  const first = codePointAt(text, index);
  const next = index + first.length;
  if (first === '\\') {
    const escaped = codePointAt(text, next);
    return escaped ? ['escaped', escaped, next + escaped.length] : undefined;
  }
  if (first === ':') {
    NAME.lastIndex = next;
    const name = NAME.exec(text)?.[0];
    return name ? ['name', name, next + name.length] : undefined;
  }
  if (first !== '(') return [TYPES[first] ?? 'char', first, next];
  const end = regexpEnd(text, next);
  return end < 0 ? undefined : ['regexp', text.slice(next, end), end + 1];
}

/** @param {string} text @param {'strict' | 'lenient'} policy @returns {Token[]} */
function tokenize(text, policy) {
  const tokens = [];
  for (let index = 0; index < text.length; ) {
    const token = readToken(text, index);
    if (!token && policy === 'strict') throw new TypeError(`Invalid pattern: unexpected "${text[index]}" at ${index}`);
    const [type, value, end] = token ?? ['invalid', text[index], index + 1];
    tokens.push({ type, index, value });
    index = end;
  }
  tokens.push({ type: 'end', index: text.length, value: '' });
  return tokens;
}

module.exports = { tokenize };
