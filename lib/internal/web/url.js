// URL and URLSearchParams: https://url.spec.whatwg.org/#api
'use strict';
const { codedError } = require('internal/core/errors');
const {
  DEFAULT_PORTS,
  cut,
  cutPort,
  isSpecial,
  parseURL,
  serializePath,
  serializeURL,
  setHost,
  setPath,
  setPort,
  setQuery,
  withoutBreaks,
} = require('internal/web/url/parser');
const { PairList } = require('internal/web/url/pairs');
const { SETS, percentDecode, percentEncode } = require('internal/web/url/percent');
const { defineInterface } = require('internal/web/web_interface');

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

/** @param {string} text @returns {string[][]} */
function parseForm(text) {
  return text
    .replaceAll('+', ' ')
    .split('&')
    .filter(Boolean)
    .map((pair) => cut(pair, '=').map((part) => percentDecode(part ?? '')));
}

/** @typedef {import('./url/pairs').Pair} Pair */

/** @param {{name: string, value: string}} pair @returns {string} */
const serializePair = ({ name, value }) =>
  `${percentEncode(name, SETS.form)}=${percentEncode(value, SETS.form)}`.replaceAll(' ', '+');

/** How a URL's query stands to the list of its `searchParams`. It is rewritten only when it is read. */
const QUERY_AS_PARSED = 0;
const QUERY_STALE = 1;
const QUERY_SERIALIZED = 2;

/** @param {unknown} pair @returns {string[]} */
function toPair(pair) {
  const items = Object(pair) === pair && typeof pair[Symbol.iterator] === 'function' ? [...pair] : [];
  if (items.length !== 2)
    throw codedError(TypeError, 'ERR_INVALID_TUPLE', 'Each query pair must be an iterable [name, value] tuple');
  return items.map(usv);
}

/**
 * @type {(params: URLSearchParams, record: object) => URLSearchParams} Ties the list to a URL's query, and reads that.
 */
let attachParams;
/** @type {(params: URLSearchParams) => PairList} */
let listOf;
/** @type {(params: URLSearchParams) => void} Writes any changes of the list to the URL's query. */
let flushParams;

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
  #record;
  #queryState = QUERY_AS_PARSED;

  /** @param {string | Iterable<Iterable<string>> | Record<string, string>} [init] */
  constructor(init = '') {
    this.#list = new PairList(toPairs(init));
  }

  static {
    listOf = (params) => params.#list;
    attachParams = (params, record) => {
      params.#record = record;
      params.#list = new PairList(parseForm(record.query ?? ''));
      params.#queryState = QUERY_AS_PARSED;
      return params;
    };
    flushParams = (params) => {
      if (params.#queryState !== QUERY_STALE) return;
      params.#record.query = params.#serialize() || null;
      params.#queryState = QUERY_SERIALIZED;
    };
  }

  #serialize() {
    return this.#list.all().map(serializePair).join('&');
  }

  /** @param {string} name @param {string} value */
  #append(name, value) {
    this.#list.append(name, value);
    if (this.#queryState !== QUERY_SERIALIZED) this.#queryState = QUERY_STALE;
    else this.#record.query = (this.size === 1 ? '' : `${this.#record.query}&`) + serializePair({ name, value });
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
    this.#queryState = QUERY_STALE;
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
    this.#queryState = QUERY_STALE;
  }

  sort() {
    const pairs = this.#list.all().map(({ name, value }) => [name, value]);
    this.#list = new PairList(pairs.sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0)));
    this.#queryState = QUERY_STALE;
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

/** @param {string} input @param {string} [base] */
function parseWithBase(input, base) {
  if (base === undefined) return parseURL(input);
  const baseRecord = parseURL(base);
  return baseRecord && parseURL(input, baseRecord);
}

/** @param {string} input @param {string} [base] */
function parseOrThrow(input, base) {
  const record = parseWithBase(input, base);
  if (record) return record;
  throw Object.assign(
    new TypeError('Invalid URL'),
    { code: 'ERR_INVALID_URL', input },
    base === undefined ? {} : { base },
  );
}

/** @param {unknown} base */
const optional = (base) => (base === undefined ? base : `${base}`);

class URL {
  #url;
  #params;

  /** @param {string | URL} input @param {string | URL} [base] */
  constructor(input, base = undefined) {
    requireArguments(arguments, 'url');
    this.#url = parseOrThrow(`${input}`, optional(base));
  }

  /** @param {string | URL} input @param {string | URL} [base] @returns {boolean} */
  static canParse(input, base = undefined) {
    requireArguments(arguments, 'url');
    return parseWithBase(`${input}`, optional(base)) !== undefined;
  }

  /** @param {string | URL} input @param {string | URL} [base] @returns {URL | null} */
  static parse(input, base = undefined) {
    requireArguments(arguments, 'url');
    const record = parseWithBase(`${input}`, optional(base));
    return record ? new URL(serializeURL(record)) : null;
  }

  /** The record, for reading its query. */
  get #withQuery() {
    if (this.#params) flushParams(this.#params);
    return this.#url;
  }
  get #takesCredentials() {
    return Boolean(this.#url.host) && this.#url.scheme !== 'file';
  }
  get #hasCredentialsOrPort() {
    return Boolean(this.#url.username || this.#url.password || this.#url.port);
  }

  /** @param {unknown} value @param {boolean} takesPort */
  #setHost(value, takesPort) {
    const url = this.#url,
      [text] = withoutBreaks(`${value}`).split(isSpecial(url) ? /[/\\?#]/ : /[/?#]/);
    const [host, port] = url.scheme === 'file' ? [text, null] : cutPort(text);
    if (
      typeof url.path === 'string' ||
      (port !== null && !takesPort) ||
      (host === '' && (port !== null || this.#hasCredentialsOrPort))
    )
      return;
    if (setHost(url, host) && /^\d/.test(port)) this.port = port;
  }

  toString() {
    return serializeURL(this.#withQuery);
  }
  get href() {
    return serializeURL(this.#withQuery);
  }
  /** @param {string} value */
  set href(value) {
    this.#url = parseOrThrow(`${value}`);
    if (this.#params) attachParams(this.#params, this.#url);
  }

  get origin() {
    const url = this.#url.scheme === 'blob' ? parseURL(this.pathname) : this.#url;
    if (!url || !DEFAULT_PORTS[url.scheme] || (url !== this.#url && !url.scheme.startsWith('http'))) return 'null';
    return `${url.scheme}://${url.host}${url.port && `:${url.port}`}`;
  }

  get protocol() {
    return `${this.#url.scheme}:`;
  }
  /** @param {string} value */
  set protocol(value) {
    const url = this.#url,
      scheme = /^[a-z][a-z\d+.-]*(?=:|$)/i.exec(withoutBreaks(`${value}`))?.[0].toLowerCase();
    if (
      !scheme ||
      isSpecial({ scheme }) !== isSpecial(url) ||
      (scheme === 'file' && this.#hasCredentialsOrPort) ||
      (url.scheme === 'file' && !url.host)
    )
      return;
    url.scheme = scheme;
    setPort(url, url.port);
  }

  get username() {
    return this.#url.username;
  }
  /** @param {string} value */
  set username(value) {
    if (this.#takesCredentials) this.#url.username = percentEncode(`${value}`, SETS.userinfo);
  }
  get password() {
    return this.#url.password;
  }
  /** @param {string} value */
  set password(value) {
    if (this.#takesCredentials) this.#url.password = percentEncode(`${value}`, SETS.userinfo);
  }
  get host() {
    return (this.#url.host ?? '') + (this.#url.port && `:${this.#url.port}`);
  }
  /** @param {string} value */
  set host(value) {
    this.#setHost(value, true);
  }
  get hostname() {
    return this.#url.host ?? '';
  }
  /** @param {string} value */
  set hostname(value) {
    this.#setHost(value, false);
  }

  get port() {
    return this.#url.port;
  }
  /** @param {string} value */
  set port(value) {
    const text = `${value}`,
      [digits] = /^\d*/.exec(withoutBreaks(text));
    if (this.#takesCredentials && (digits || text === '')) setPort(this.#url, digits);
  }

  get pathname() {
    return serializePath(this.#url);
  }
  /** @param {string} value */
  set pathname(value) {
    if (typeof this.#url.path !== 'string')
      setPath(this.#url, withoutBreaks(`${value}`) || (this.#url.host === null ? '/' : ''));
  }

  get search() {
    const { query } = this.#withQuery;
    return query ? `?${query}` : '';
  }
  /** @param {string} value */
  set search(value) {
    const text = `${value}`;
    if (text === '') this.#url.query = null;
    else setQuery(this.#url, withoutBreaks(text.replace(/^\?/, '')));
    if (this.#params) attachParams(this.#params, this.#url);
  }

  get searchParams() {
    return (this.#params ??= attachParams(new URLSearchParams(), this.#url));
  }

  get hash() {
    return this.#url.fragment ? `#${this.#url.fragment}` : '';
  }
  /** @param {string} value */
  set hash(value) {
    const text = `${value}`;
    this.#url.fragment = text === '' ? null : percentEncode(withoutBreaks(text.replace(/^#/, '')), SETS.fragment);
  }

  toJSON() {
    return serializeURL(this.#withQuery);
  }
}

defineInterface(URLSearchParams);
defineInterface(URL, [
  'href',
  'origin',
  'protocol',
  'username',
  'password',
  'host',
  'hostname',
  'port',
  'pathname',
  'search',
  'searchParams',
  'hash',
]);

module.exports = { URL, URLSearchParams };
