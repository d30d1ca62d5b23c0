// Cuts a pattern for a whole URL into components: https://urlpattern.spec.whatwg.org/#constructor-string-parsing
'use strict';
const { canonical, matchesSpecialScheme } = require('internal/web/url/pattern/canonical');
const { compileComponent } = require('internal/web/url/pattern/component');
const { tokenize } = require('internal/web/url/pattern/tokens');

/** The states, in the only order in which they can come. All but three are the components that they read. */
const STATES = 'init protocol authority username password hostname port pathname search hash done'.split(' ');
const TEXT_TYPES = ['char', 'escaped', 'invalid'];
const MODIFIABLE_TYPES = ['name', 'regexp', '}', '*'];

class ConstructorParser {
  /** @type {Record<string, string>} */
  #result = Object.create(null);
  #state = 'init';
  /** Both count tokens: where this component starts, and the one being looked at. */
  #start = 0;
  #index = 0;
  #bracketDepth = 0;
  #isSpecial = false;
  #text;
  #tokens;

  /** @param {string} text */
  constructor(text) {
    this.#text = text;
    this.#tokens = tokenize(text, 'lenient');
  }

  /** @param {string} character @param {number} [ahead] */
  #isAt(character, ahead = 0) {
    const token = this.#tokens[this.#index + ahead];
    return token?.value === character && TEXT_TYPES.includes(token.type);
  }

  #isAtSearch() {
    if (this.#isAt('?')) return true;
    const { type, value } = this.#tokens[this.#index];
    return type === 'modifier' && value === '?' && !MODIFIABLE_TYPES.includes(this.#tokens[this.#index - 1]?.type);
  }

  #componentText() {
    return this.#text.slice(this.#tokens[this.#start].index, this.#tokens[this.#index].index);
  }

  /** Ends this component, and starts another after `skip` tokens. @param {string} state @param {number} skip */
  #enter(state, skip) {
    if (this.#state !== 'init' && this.#state !== 'authority') this.#result[this.#state] = this.#componentText();
    if (this.#state !== 'init' && state !== 'done') {
      for (const skipped of STATES.slice(STATES.indexOf(this.#state) + 1, STATES.indexOf(state))) {
        if (skipped === 'hostname' || skipped === 'search') this.#result[skipped] = '';
        if (skipped === 'pathname') this.#result.pathname = this.#isSpecial ? '/' : '';
      }
    }
    this.#state = state;
    this.#start = this.#index += skip;
    return true;
  }

  /** Reads this component again, as another. @param {string} state */
  #rewind(state) {
    this.#index = this.#start;
    this.#state = state;
    return true;
  }

  /** Enters whichever of the last three components starts here, if it comes after this one. */
  #enterTail() {
    const isBefore = (/** @type {string} */ state) => STATES.indexOf(this.#state) < STATES.indexOf(state);
    if (this.#isAt('/') && isBefore('pathname')) return this.#enter('pathname', 0);
    if (this.#isAtSearch() && isBefore('search')) return this.#enter('search', 1);
    return this.#isAt('#') && isBefore('hash') && this.#enter('hash', 1);
  }

  #endProtocol() {
    this.#isSpecial = matchesSpecialScheme(compileComponent(this.#componentText(), canonical.protocol));
    if (this.#isAt('/', 1) && this.#isAt('/', 2)) return this.#enter('authority', 3);
    return this.#enter(this.#isSpecial ? 'authority' : 'pathname', 1);
  }

  /** @returns {boolean} Whether the token has changed the state. */
  #step() {
    switch (this.#state) {
      case 'init':
        return this.#isAt(':') && this.#rewind('protocol');
      case 'protocol':
        return this.#isAt(':') && this.#endProtocol();
      case 'authority':
        if (this.#isAt('@')) return this.#rewind('username');
        return (this.#isAt('/') || this.#isAtSearch() || this.#isAt('#')) && this.#rewind('hostname');
      case 'username':
        return this.#isAt(':') ? this.#enter('password', 1) : this.#isAt('@') && this.#enter('hostname', 1);
      case 'password':
        return this.#isAt('@') && this.#enter('hostname', 1);
      case 'hostname':
        this.#bracketDepth += Number(this.#isAt('[')) - Number(this.#isAt(']'));
        return this.#isAt(':') && this.#bracketDepth === 0 ? this.#enter('port', 1) : this.#enterTail();
      default:
        return this.#enterTail();
    }
  }

  #reachEnd() {
    if (this.#state === 'authority') return this.#rewind('hostname');
    if (this.#state !== 'init') return this.#enter('done', 0);
    this.#rewind('init');
    return this.#enterTail() || this.#enter('pathname', 0);
  }

  parse() {
    for (let groupDepth = 0; this.#state !== 'done'; ) {
      const { type } = this.#tokens[this.#index];
      if (type === '{') groupDepth++;
      else if (type === '}' && groupDepth > 0) groupDepth--;
      if (type === 'end') this.#reachEnd();
      else if (groupDepth > 0 || !this.#step()) this.#index++;
    }
    if ('hostname' in this.#result) this.#result.port ??= '';
    return this.#result;
  }
}

/** @param {string} text */
const parseConstructorString = (text) => new ConstructorParser(text).parse();

module.exports = { parseConstructorString };
