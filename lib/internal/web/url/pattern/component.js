// The pattern for one component of a URL, as a regular expression and as a canonical string.
// https://urlpattern.spec.whatwg.org/#pattern-strings
'use strict';
const { tokenize } = require('internal/web/url/pattern/tokens');

/**
 * @typedef {object} Part
 * @property {'fixed' | 'regexp' | 'segment' | 'full'} type The last two are wildcards.
 * @property {string} value Its text if it is fixed, and otherwise a regular expression.
 * @property {string} modifier
 * @property {string} name
 * @property {string} prefix
 * @property {string} suffix
 */
/** @typedef {{delimiter?: string, prefix?: string, ignoreCase?: boolean}} Options */
/** @typedef {{pattern: string, regexp: RegExp, names: string[], hasRegExpGroups: boolean}} Component */

const FULL_WILDCARD = '.*';

/** @param {string} text */
const escapeRegExp = (text) => text.replace(/[.+*?^${}()[\]|/\\]/g, '\\$&');
/** @param {string} text */
const escapePattern = (text) => text.replace(/[+*?:{}()\\]/g, '\\$&');
/** @param {Options} options */
const segmentWildcard = ({ delimiter = '' }) => `[^${escapeRegExp(delimiter)}]+?`;
/** @param {string} text */
const continuesName = (text) => /^[$\u200c\u200d\p{ID_Continue}]/u.test(text);
/** @param {Part} part */
const isNumbered = (part) => /^\d/.test(part.name);

class PartParser {
  /** @type {Part[]} */
  #parts = [];
  /** @type {Set<string>} */
  #names = new Set();
  #pendingText = '';
  #nextNumber = 0;
  #index = 0;
  #tokens;
  #options;
  #encode;

  /** @param {string} text @param {Options} options @param {(text: string) => string} encode */
  constructor(text, options, encode) {
    this.#tokens = tokenize(text, 'strict');
    this.#options = options;
    this.#encode = (/** @type {string} */ piece) => piece && encode(piece);
  }

  /** @param {string} type */
  #take(type) {
    return this.#tokens[this.#index].type === type ? this.#tokens[this.#index++].value : undefined;
  }

  /** @param {string} type */
  #expect(type) {
    const { value, index } = this.#tokens[this.#index];
    if (this.#take(type) === undefined) throw new TypeError(`Invalid pattern: unexpected "${value}" at ${index}`);
  }

  #takeText() {
    let text = '';
    for (let piece; (piece = this.#take('char') ?? this.#take('escaped')); ) text += piece;
    return text;
  }

  #takeGroup() {
    const name = this.#take('name');
    const regexp = this.#take('regexp') ?? (!name && this.#take('*') ? FULL_WILDCARD : undefined);
    return name || regexp ? { name, regexp: regexp ?? segmentWildcard(this.#options) } : undefined;
  }

  /** @param {string} text @param {string} modifier */
  #addFixed(text, modifier) {
    if (text) this.#parts.push({ type: 'fixed', value: this.#encode(text), modifier, name: '', prefix: '', suffix: '' });
  }

  #flush() {
    this.#addFixed(this.#pendingText, '');
    this.#pendingText = '';
  }

  /** @param {string} prefix @param {{name?: string, regexp: string} | undefined} group @param {string} suffix */
  #addPart(prefix, group, suffix) {
    const modifier = this.#take('modifier') ?? this.#take('*') ?? '';
    if (!group && !modifier) {
      this.#pendingText += prefix;
      return;
    }
    this.#flush();
    if (!group) {
      this.#addFixed(prefix, modifier);
      return;
    }
    const { regexp: value, name = `${this.#nextNumber++}` } = group;
    if (this.#names.has(name)) throw new TypeError(`Invalid pattern: the name "${name}" is used twice`);
    this.#names.add(name);
    const type = value === FULL_WILDCARD ? 'full' : value === segmentWildcard(this.#options) ? 'segment' : 'regexp';
    this.#parts.push({ type, value, modifier, name, prefix: this.#encode(prefix), suffix: this.#encode(suffix) });
  }

  parse() {
    while (this.#index < this.#tokens.length) {
      const character = this.#take('char');
      const group = this.#takeGroup();
      const fixed = group ? undefined : (character ?? this.#take('escaped'));
      if (group) {
        const isPrefix = character !== undefined && character === this.#options.prefix;
        if (!isPrefix) this.#pendingText += character ?? '';
        this.#addPart(isPrefix ? character : '', group, '');
      } else if (fixed) {
        this.#pendingText += fixed;
      } else if (this.#take('{')) {
        const [prefix, inner, suffix] = [this.#takeText(), this.#takeGroup(), this.#takeText()];
        this.#expect('}');
        this.#addPart(prefix, inner, suffix);
      } else {
        this.#flush();
        this.#expect('end');
      }
    }
    return this.#parts;
  }
}

/** @param {Part} part */
function partToRegExp({ type, value, modifier, prefix, suffix }) {
  if (type === 'fixed') return modifier ? `(?:${escapeRegExp(value)})${modifier}` : escapeRegExp(value);
  const repeats = modifier === '*' || modifier === '+';
  if (!prefix && !suffix) return repeats ? `((?:${value})${modifier})` : `(${value})${modifier}`;
  const [before, after] = [escapeRegExp(prefix), escapeRegExp(suffix)];
  if (!repeats) return `(?:${before}(${value})${after})${modifier}`;
  return `(?:${before}((?:${value})(?:${after}${before}(?:${value}))*)${after})${modifier === '*' ? '?' : ''}`;
}

/**
 * Whether a part would read as something else without braces.
 * @param {Part} part @param {Part | undefined} previous @param {Part | undefined} next @param {Options} options
 */
function needsGrouping(part, previous, next, options) {
  if (part.suffix || (part.prefix && part.prefix !== options.prefix)) return true;
  const endsInName = !isNumbered(part) && part.type === 'segment' && !part.modifier;
  const isNextBare = next && !next.prefix && !next.suffix;
  if (endsInName && isNextBare && (next.type === 'fixed' ? continuesName(next.value) : isNumbered(next))) return true;
  return !part.prefix && previous?.type === 'fixed' && previous.value !== '' && previous.value.at(-1) === options.prefix;
}

/** @param {Part} part @param {Part | undefined} previous @param {Part | undefined} next @param {Options} options */
function partToPattern(part, previous, next, options) {
  const { type, value, modifier, prefix, suffix } = part;
  if (type === 'fixed') return modifier ? `{${escapePattern(value)}}${modifier}` : escapePattern(value);
  const isGrouped = needsGrouping(part, previous, next, options);
  const isNamed = !isNumbered(part);
  const starIsClear = !previous || previous.type === 'fixed' || previous.modifier || isGrouped || prefix;
  let text = escapePattern(prefix) + (isNamed ? `:${part.name}` : '');
  if (type === 'segment' && isNamed) text += continuesName(suffix) ? '\\' : '';
  else text += type === 'full' && !isNamed && starIsClear ? '*' : `(${value})`;
  text += escapePattern(suffix);
  return (isGrouped ? `{${text}}` : text) + modifier;
}

/** @param {string} text @param {(text: string) => string} encode @param {Options} [options] @returns {Component} */
function compileComponent(text, encode, options = {}) {
  const parts = new PartParser(text, options, encode).parse();
  let regexp;
  try {
    regexp = new RegExp(`^${parts.map(partToRegExp).join('')}$`, options.ignoreCase ? 'vi' : 'v');
  } catch (cause) {
    throw new TypeError('Invalid pattern: it has an invalid regular expression', { cause });
  }
  return {
    pattern: parts.map((part, i) => partToPattern(part, parts[i - 1], parts[i + 1], options)).join(''),
    regexp,
    names: parts.filter((part) => part.type !== 'fixed').map((part) => part.name),
    hasRegExpGroups: parts.some((part) => part.type === 'regexp'),
  };
}

module.exports = { compileComponent, escapePattern };
