// URLSearchParams (https://url.spec.whatwg.org/#urlsearchparams), and what the URL class in C asks of JavaScript.
'use strict';
const { URL, parseForm, setSearch } = binding('url');
const { codedError } = require('internal/core/errors');
const { PairList } = require('internal/web/url/pairs');
const { EscapeSet, escape } = require('internal/web/url/percent');
const { defineInterface, inspectAttributes } = require('internal/web/web_interface');

const INSPECT = Symbol.for('nodejs.util.inspect.custom');

/** @param {unknown} value */
const usv = (value) => `${value}`.toWellFormed();

/** @param {ArrayLike<unknown>} given @param {...string} names */
function requireArguments(given, ...names) {
  if (given.length >= names.length) return;
  throw codedError(
    TypeError,
    'ERR_MISSING_ARGS',
    `The "${names.join('" and "')}" argument${names.length > 1 ? 's' : ''} must be specified`,
  );
}

/** @typedef {import('./url/pairs').Pair} Pair */

/** @param {{name: string, value: string}} pair @returns {string} */
const serializePair = ({ name, value }) =>
  `${escape(name, EscapeSet.FORM)}=${escape(value, EscapeSet.FORM)}`;

/** @param {unknown} pair @returns {string[]} */
function toPair(pair) {
  const items = Object(pair) === pair && typeof pair[Symbol.iterator] === 'function' ? [...pair] : [];
  if (items.length !== 2)
    throw codedError(TypeError, 'ERR_INVALID_TUPLE', 'Each query pair must be an iterable [name, value] tuple');
  return items.map(usv);
}

/** @type {(url: object, query: string, params?: URLSearchParams) => URLSearchParams} Ties a list to a URL's query. */
let attachParams;
/** @type {(params: URLSearchParams) => PairList} */
let listOf;
/** @type {(params: URLSearchParams) => string} The `search` of its URL, once the list has changed. */
let searchOf;

class ParamsIterator extends Iterator {
  #params;
  #select;
  #index = 0;

  /** @param {URLSearchParams} params @param {(pair: Pair) => unknown} select */
  constructor(params, select) {
    super();
    this.#params = params;
    this.#select = select;
  }

  next() {
    const pair = listOf(this.#params).at(this.#index);
    if (!pair) return { value: undefined, done: true };
    this.#index++;
    return { value: this.#select(pair), done: false };
  }

  /** @param {number} depth @param {object} options @param {Function} inspect */
  [INSPECT](depth, options, inspect) {
    return `URLSearchParams Iterator { ${listOf(this.#params)
      .all()
      .slice(this.#index)
      .map((pair) => inspect(this.#select(pair), options))
      .join(', ')} }`;
  }
}
Object.defineProperty(ParamsIterator.prototype, Symbol.toStringTag, {
  value: 'URLSearchParams Iterator',
  configurable: true,
});

/** @param {string | Iterable<Iterable<string>> | Record<string, string>} init @returns {string[][]} */
function toPairs(init) {
  if (Object(init) !== init) return parseForm(usv(init).replace(/^\?/, ''));
  if (init[Symbol.iterator] == null) return [...new Map(Object.keys(init).map((name) => [usv(name), usv(init[name])]))];
  if (typeof init[Symbol.iterator] === 'function') return Array.from(init, toPair);
  throw codedError(TypeError, 'ERR_ARG_NOT_ITERABLE', 'Query pairs must be iterable');
}

class URLSearchParams {
  #list;
  /** @type {object | undefined} */
  #url;
  /** @type {string | undefined} The list as the URL last read it, if it has only been appended to since. */
  #search;

  /** @param {string | Iterable<Iterable<string>> | Record<string, string>} [init] */
  constructor(init = '') {
    this.#list = new PairList(toPairs(init));
  }

  static {
    listOf = (params) => params.#list;
    attachParams = (url, query, params = new URLSearchParams()) => {
      params.#url = url;
      params.#list = new PairList(parseForm(query));
      params.#search = undefined;
      return params;
    };
    searchOf = (params) => (params.#search = params.#list.size > 0 ? `?${params.#serialize()}` : '');
  }

  /** @param {string} [search] Without it, the URL asks for its query when that is next read. */
  #tellURL(search) {
    this.#search = search;
    if (this.#url) setSearch(this.#url, search);
  }

  #serialize() {
    return this.#list.all().map(serializePair).join('&');
  }

  /** @param {string} name @param {string} value */
  #append(name, value) {
    this.#list.append(name, value);
    if (this.#search === undefined) this.#tellURL();
    else this.#tellURL(`${this.#search}${this.#search ? '&' : '?'}${serializePair({ name, value })}`);
  }

  /** @param {IArguments} given @param {string} name @param {string} [value] @returns {Iterable<Pair>} */
  #find(given, name, value) {
    requireArguments(given, 'name');
    const wanted = [usv(name), value === undefined ? undefined : usv(value)];
    return this.#list.find(...wanted);
  }

  get size() {
    return this.#list.size;
  }

  /** @param {string} name @param {string} value */
  append(name, value) {
    requireArguments(arguments, 'name', 'value');
    this.#append(usv(name), usv(value));
  }

  /** @param {string} name @param {string} [value] */
  delete(name, value = undefined) {
    for (const pair of this.#find(arguments, name, value)) this.#list.remove(pair);
    this.#tellURL();
  }

  /** @param {string} name */
  get(name) {
    const [first] = this.#find(arguments, name);
    return first?.value ?? null;
  }
  /** @param {string} name */
  getAll(name) {
    return Array.from(this.#find(arguments, name), (pair) => pair.value);
  }
  /** @param {string} name @param {string} [value] */
  has(name, value = undefined) {
    const [first] = this.#find(arguments, name, value);
    return first !== undefined;
  }

  /** @param {string} name @param {string} value */
  set(name, value) {
    requireArguments(arguments, 'name', 'value');
    const key = usv(name),
      text = usv(value),
      [first, ...others] = this.#list.find(key);
    if (!first) {
      this.#append(key, text);
      return;
    }
    this.#list.setValue(first, text);
    for (const pair of others) this.#list.remove(pair);
    this.#tellURL();
  }

  sort() {
    const pairs = this.#list.all().map(({ name, value }) => [name, value]);
    this.#list = new PairList(pairs.sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0)));
    this.#tellURL();
  }
  entries() {
    return new ParamsIterator(this, (pair) => [pair.name, pair.value]);
  }

  /** @param {(value: string, name: string, params: URLSearchParams) => void} callback @param {unknown} [receiver] */
  forEach(callback, receiver = undefined) {
    require('internal/core/errors').validateFunction(callback, 'callback');
    for (let i = 0, pair; (pair = this.#list.at(i)); i++) callback.call(receiver, pair.value, pair.name, this);
  }

  keys() {
    return new ParamsIterator(this, (pair) => pair.name);
  }
  values() {
    return new ParamsIterator(this, (pair) => pair.value);
  }
  toString() {
    return this.#serialize();
  }

  /** @param {number} depth @param {object} options @param {Function} inspect */
  [INSPECT](depth, options, inspect) {
    if (depth < 0) return options.stylize('[Object]', 'special');
    const entries = this.#list.all().map(({ name, value }) => `${inspect(name, options)} => ${inspect(value, options)}`),
      line = entries.join(', ');
    if (require('internal/core/inspect/text').displayWidth(line) > options.breakLength)
      return `${this.constructor.name} {\n  ${entries.join(',\n  ')} }`;
    return `${this.constructor.name} {${line && ` ${line} `}}`;
  }
}
Object.defineProperty(URLSearchParams.prototype, Symbol.iterator, {
  value: URLSearchParams.prototype.entries,
  writable: true,
  configurable: true,
});

defineInterface(URLSearchParams);

const SHOWN = 'href origin protocol username password host hostname port pathname search searchParams hash'.split(' ');

/** @this {object} @param {number} depth @param {object} options @param {Function} inspect */
function inspectURL(depth, options, inspect) {
  return inspectAttributes(this, SHOWN, depth, options, inspect);
}

module.exports = { URL, URLSearchParams, attachParams, inspectURL, searchOf };
