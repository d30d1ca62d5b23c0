// URLPattern: https://urlpattern.spec.whatwg.org/
'use strict';
const { URL } = binding('url');
const { codedError, invalidType, withCode } = require('internal/core/errors');
const { DEFAULT_PORTS, canonical, matchesSpecialScheme } = require('internal/web/url/pattern/canonical');
const { compileComponent, escapePattern } = require('internal/web/url/pattern/component');
const { parseConstructorString } = require('internal/web/url/pattern/constructor_string');
const { defineInterface } = require('internal/web/web_interface');

/** @typedef {Record<string, string>} Init Some of the components, and perhaps a `baseURL`. */

const COMPONENTS = ['protocol', 'username', 'password', 'hostname', 'port', 'pathname', 'search', 'hash'];
const INIT_MEMBERS = [...COMPONENTS, 'baseURL'].sort();
/** A component comes from the base URL only if neither it nor one before it in its line is given. */
const MAIN_LINE = ['protocol', 'hostname', 'port', 'pathname', 'search', 'hash'];
const CREDENTIALS_LINE = ['protocol', 'hostname', 'port', 'username', 'password'];

/** @param {unknown} value */
const usv = (value) => `${value}`.toWellFormed();
/** @param {unknown} value */
const isDictionary = (value) => value == null || Object(value) === value;

/** @param {any} value @returns {string | Init} */
function toInput(value) {
  if (!isDictionary(value)) return usv(value);
  /** @type {Init} */
  const init = {};
  for (const name of INIT_MEMBERS) {
    const member = value?.[name];
    if (member !== undefined) init[name] = usv(member);
  }
  return init;
}

/** @param {any} url @returns {Init} */
function componentsOf({ protocol, username, password, hostname, port, pathname, search, hash }) {
  const inner = { username, password, hostname, port, pathname };
  return { protocol: protocol.slice(0, -1), ...inner, search: search.slice(1), hash: hash.slice(1) };
}

/** @param {string} name @param {string} text @param {string} protocol */
function canonicalize(name, text, protocol) {
  const isOpaque = name === 'pathname' && protocol !== '' && !(protocol in DEFAULT_PORTS);
  return text && canonical[isOpaque ? 'opaquePathname' : name](text, protocol);
}

/** @param {Init} init @param {'pattern' | 'url'} type @returns {Init} With its base URL applied. */
function processInit(init, type) {
  const isPattern = type === 'pattern';
  const base = init.baseURL === undefined ? undefined : componentsOf(new URL(init.baseURL));
  /** @param {string} text */
  const fromBase = (text) => (isPattern ? escapePattern(text) : text);
  /** @type {Init} */
  const result = Object.create(null);
  for (const line of isPattern ? [MAIN_LINE] : [MAIN_LINE, CREDENTIALS_LINE]) {
    for (const name of line) {
      if (!base || init[name] !== undefined) break;
      result[name] = fromBase(base[name]);
    }
  }
  /** @type {Record<string, string | undefined>} */
  const given = {
    ...init,
    protocol: init.protocol?.replace(/:$/, ''),
    search: init.search?.replace(/^\?/, ''),
    hash: init.hash?.replace(/^#/, ''),
  };
  const isRelative = given.pathname !== undefined && !(isPattern ? /^[\\{]?\// : /^\//).test(given.pathname);
  if (isRelative && base?.pathname[0] === '/')
    given.pathname = fromBase(base.pathname.slice(0, base.pathname.lastIndexOf('/') + 1)) + given.pathname;
  for (const name of COMPONENTS) {
    const text = given[name];
    if (text !== undefined) result[name] = isPattern ? text : canonicalize(name, text, result.protocol ?? '');
  }
  return result;
}

/** @param {string | Init} input @param {string | undefined} baseURL @param {boolean} ignoreCase */
function compile(input, baseURL, ignoreCase) {
  const isText = typeof input === 'string';
  const init = isText ? parseConstructorString(input) : input;
  if (baseURL !== undefined && !isText) throw new TypeError('Invalid pattern: an object takes no separate base URL');
  if (baseURL !== undefined) init.baseURL = baseURL;
  else if (isText && init.protocol === undefined) throw new TypeError('Invalid pattern: a relative one needs a base URL');

  const texts = processInit(init, 'pattern');
  for (const name of COMPONENTS) texts[name] ??= '*';
  if (texts.port === DEFAULT_PORTS[texts.protocol]) texts.port = '';
  const protocol = compileComponent(texts.protocol, canonical.protocol);
  const isIPv6 = /^(?:\[.|[{\\]\[)/s.test(texts.hostname);
  /** @type {Record<string, import('./pattern/component').Component>} */
  const components = {
    protocol,
    username: compileComponent(texts.username, canonical.username),
    password: compileComponent(texts.password, canonical.password),
    hostname: compileComponent(texts.hostname, isIPv6 ? canonical.ipv6Hostname : canonical.hostname, { delimiter: '.' }),
    port: compileComponent(texts.port, canonical.port),
    pathname: matchesSpecialScheme(protocol)
      ? compileComponent(texts.pathname, canonical.pathname, { delimiter: '/', prefix: '/', ignoreCase })
      : compileComponent(texts.pathname, canonical.opaquePathname, { ignoreCase }),
    search: compileComponent(texts.search, canonical.search, { ignoreCase }),
    hash: compileComponent(texts.hash, canonical.hash, { ignoreCase }),
  };
  return components;
}

/** @param {unknown} input @param {unknown} baseURL @returns {{inputs: unknown[], texts?: Init}} No texts if invalid. */
function readSubject(input, baseURL) {
  const subject = toInput(input);
  const inputs = baseURL === undefined ? [subject] : [subject, usv(baseURL)];
  if (typeof subject === 'string') {
    const url = URL.parse(subject, inputs[1]);
    return { inputs, texts: url ? componentsOf(url) : undefined };
  }
  if (baseURL !== undefined) throw codedError(TypeError, 'ERR_OPERATION_FAILED', 'An object takes no separate base URL');
  try {
    return { inputs, texts: processInit(subject, 'url') };
  } catch {
    return { inputs };
  }
}

class URLPattern {
  #components;

  /** @param {unknown} [input] @param {...any} rest A base URL, options, or both. */
  constructor(input = undefined, ...rest) {
    const pattern = toInput(input);
    const hasBase = rest.length > 1 || !isDictionary(rest[0]);
    const baseURL = hasBase ? usv(rest[0]) : undefined;
    const options = rest[hasBase ? 1 : 0];
    if (!isDictionary(options)) throw invalidType('options', 'Object', options);
    const ignoreCase = Boolean(options?.ignoreCase);
    try {
      this.#components = compile(pattern, baseURL, ignoreCase);
    } catch (error) {
      throw error instanceof TypeError ? withCode(error, 'ERR_INVALID_URL_PATTERN') : error;
    }
  }

  /** @param {unknown} [input] @param {unknown} [baseURL] */
  test(input = undefined, baseURL = undefined) {
    const components = this.#components;
    const { texts } = readSubject(input, baseURL);
    return texts !== undefined && COMPONENTS.every((name) => components[name].regexp.test(texts[name] ?? ''));
  }

  /** @param {unknown} [input] @param {unknown} [baseURL] */
  exec(input = undefined, baseURL = undefined) {
    const components = this.#components;
    const { inputs, texts } = readSubject(input, baseURL);
    if (!texts) return null;
    /** @type {Record<string, unknown>} */
    const result = { inputs };
    for (const name of COMPONENTS) {
      const { regexp, names } = components[name];
      const match = regexp.exec(texts[name] ?? '');
      if (!match) return null;
      result[name] = { groups: Object.fromEntries(names.map((group, i) => [group, match[i + 1]])), input: match.input };
    }
    return result;
  }

  get protocol() {
    return this.#components.protocol.pattern;
  }
  get username() {
    return this.#components.username.pattern;
  }
  get password() {
    return this.#components.password.pattern;
  }
  get hostname() {
    return this.#components.hostname.pattern;
  }
  get port() {
    return this.#components.port.pattern;
  }
  get pathname() {
    return this.#components.pathname.pattern;
  }
  get search() {
    return this.#components.search.pattern;
  }
  get hash() {
    return this.#components.hash.pattern;
  }
  get hasRegExpGroups() {
    return COMPONENTS.some((name) => this.#components[name].hasRegExpGroups);
  }
}
defineInterface(URLPattern, [...COMPONENTS, 'hasRegExpGroups']);

module.exports = { URLPattern };
