// The URL parser: https://url.spec.whatwg.org/#url-parsing. It cuts the input into components and then parses each,
// with the same results as the standard's state machine, and the setters of URL reuse the parsers of the components.
'use strict';
const { parseHost } = require('internal/web/url/host');
const { SETS, percentEncode } = require('internal/web/url/percent');

/**
 * @typedef {object} Record
 * @property {string} scheme
 * @property {string} username
 * @property {string} password
 * @property {string | null} host
 * @property {string} port Empty if there is none.
 * @property {string[] | string} path A string if it is opaque.
 * @property {string | null} query
 * @property {string | null} fragment
 */

const DEFAULT_PORTS = { __proto__: null, ftp: '21', file: '', http: '80', https: '443', ws: '80', wss: '443' };
const DRIVE = /^[a-z][:|](?:$|[/\\])/i;
const NORMAL_DRIVE = /^[a-z]:$/i;

/** @param {Record} url */
const isSpecial = (url) => url.scheme in DEFAULT_PORTS;

/** @param {string} text */
const withoutBreaks = (text) => text.replace(/[\t\n\r]/g, '');

/** @param {string} text @param {string} mark @returns {[string, string | null]} What comes before and after it. */
function cut(text, mark) {
  const at = text.indexOf(mark);
  return at < 0 ? [text, null] : [text.slice(0, at), text.slice(at + 1)];
}

/** @param {Record} url */
function shortenPath(url) {
  if (url.scheme !== 'file' || url.path.length !== 1 || !NORMAL_DRIVE.test(url.path[0])) url.path.pop();
}

/** @param {Record} url @param {string} text Segments, with no slash before the first. */
function appendPath(url, text) {
  const segments = percentEncode(text, SETS.path).split(isSpecial(url) ? /[/\\]/ : '/');
  segments.forEach((segment, i) => {
    const dots = segment.length <= 6 ? segment.replace(/%2e/gi, '.') : segment;
    if (dots === '..') shortenPath(url);
    if (dots !== '.' && dots !== '..')
      url.path.push(url.scheme === 'file' && url.path.length === 0 && DRIVE.test(segment) ? `${segment[0]}:` : segment);
    else if (i === segments.length - 1) url.path.push('');
  });
}

/** @param {Record} url @param {string} text */
function setPath(url, text) {
  url.path = [];
  if (text !== '' || isSpecial(url))
    appendPath(url, text[0] === '/' || (text[0] === '\\' && isSpecial(url)) ? text.slice(1) : text);
}

/** @param {Record} url @param {string} text @returns {boolean} */
function setHost(url, text) {
  const host = text === '' && url.scheme === 'file' ? '' : parseHost(text, isSpecial(url));
  if (host !== undefined) url.host = host === 'localhost' && url.scheme === 'file' ? '' : host;
  return host !== undefined;
}

/** @param {Record} url @param {string} digits @returns {boolean} */
function setPort(url, digits) {
  if (!/^\d*$/.test(digits) || Number(digits) > 65535) return false;
  const port = digits && `${Number(digits)}`;
  url.port = port === DEFAULT_PORTS[url.scheme] ? '' : port;
  return true;
}

/** @param {Record} url @param {string} text */
function setQuery(url, text) {
  url.query = percentEncode(text, isSpecial(url) ? SETS.specialQuery : SETS.query);
}

/** @param {string} text @returns {[string, string | null]} The host and the port. */
function cutPort(text) {
  const at = text.indexOf(':', text[0] === '[' ? text.indexOf(']') : 0);
  return at < 0 ? [text, null] : [text.slice(0, at), text.slice(at + 1)];
}

/** @param {Record} url @param {string} text What follows the slashes. @returns {boolean} */
function parseAuthorityAndPath(url, text) {
  const end = text.search(isSpecial(url) ? /[/\\]|$/ : /\/|$/),
    at = text.slice(0, end).lastIndexOf('@');
  if (at >= 0)
    [url.username, url.password] = cut(text.slice(0, at), ':').map((part) => percentEncode(part ?? '', SETS.userinfo));
  const [host, port] = cutPort(text.slice(at + 1, end));
  if (host === '' && (at >= 0 || port !== null)) return false;
  setPath(url, text.slice(end));
  return setHost(url, host) && setPort(url, port ?? '');
}

/** @param {Record} url @param {string} text @param {Record} base */
function resolvePath(url, text, base) {
  url.path = [...base.path];
  if (text === '') {
    url.query = base.query;
    return;
  }
  if (url.scheme === 'file' && DRIVE.test(text)) url.path = [];
  shortenPath(url);
  appendPath(url, text);
}

/** @param {Record} url @param {string} text @param {Record} [base] Another file URL. @returns {boolean} */
function parseFile(url, text, base) {
  const [, host, rest] = /^[/\\]{2}([^/\\]*)(.*)/s.exec(text) ?? [];
  url.host = host === undefined && base ? base.host : '';
  if (host !== undefined) {
    setPath(url, DRIVE.test(host) ? host + rest : rest);
    return DRIVE.test(host) || setHost(url, host);
  }
  if (/^[/\\]/.test(text)) {
    if (base && !DRIVE.test(text.slice(1)) && NORMAL_DRIVE.test(base.path[0])) url.path.push(base.path[0]);
    appendPath(url, text.slice(1));
  } else if (base) {
    resolvePath(url, text, base);
  } else {
    appendPath(url, text);
  }
  return true;
}

/** @param {Record} url @param {string} text @param {Record} base @returns {boolean} */
function parseRelative(url, text, base) {
  const slashes = (isSpecial(url) ? /^[/\\]*/ : /^\/{0,2}/).exec(text)[0].length;
  if (slashes >= 2) return parseAuthorityAndPath(url, text.slice(slashes));
  Object.assign(url, { username: base.username, password: base.password, host: base.host, port: base.port });
  if (slashes === 1) setPath(url, text);
  else resolvePath(url, text, base);
  return true;
}

/** @param {string} input @param {Record} [base] @returns {Record | undefined} */
function parseURL(input, base) {
  let start = 0,
    end = input.length;
  while (input[start] <= ' ') start++;
  while (end > start && input[end - 1] <= ' ') end--;
  const [located, fragment] = cut(withoutBreaks(input.slice(start, end)), '#'),
    [head, query] = cut(located, '?');
  const scheme = /^[a-z][a-z\d+.-]*(?=:)/i.exec(head)?.[0].toLowerCase(),
    text = scheme ? head.slice(scheme.length + 1) : head;
  if (!scheme && !base) return undefined;
  const url = {
    scheme: scheme ?? base.scheme,
    username: '',
    password: '',
    host: null,
    port: '',
    path: [],
    query: null,
    fragment: null,
  };
  if (base?.scheme !== url.scheme) base = undefined;

  let isValid = true;
  if (!scheme && typeof base.path === 'string') {
    isValid = located === '' && fragment !== null;
    Object.assign(url, base, { fragment: null });
  } else if (url.scheme === 'file') {
    isValid = parseFile(url, text, base);
  } else if (!scheme || (base && isSpecial(url))) {
    isValid = parseRelative(url, text, base);
  } else if (isSpecial(url) || text.startsWith('//')) {
    isValid = parseAuthorityAndPath(url, isSpecial(url) ? text.replace(/^[/\\]+/, '') : text.slice(2));
  } else if (text[0] === '/') {
    setPath(url, text);
  } else {
    url.path = percentEncode(text, SETS.control).replace(/ $/, '%20');
  }
  if (query !== null) setQuery(url, query);
  if (fragment !== null) url.fragment = percentEncode(fragment, SETS.fragment);
  return isValid ? url : undefined;
}

/** @param {Record} url */
const serializePath = ({ path }) => (typeof path === 'string' ? path : path.length > 0 ? `/${path.join('/')}` : '');

/** @param {Record} url */
function serializeURL(url) {
  const path = serializePath(url);
  let text = `${url.scheme}:`;
  if (url.host !== null) {
    const credentials = url.username + (url.password && `:${url.password}`);
    text += `//${credentials && `${credentials}@`}${url.host}${url.port && `:${url.port}`}`;
  } else if (path.startsWith('//')) {
    text += '/.';
  }
  return text + path + (url.query === null ? '' : `?${url.query}`) + (url.fragment === null ? '' : `#${url.fragment}`);
}

module.exports = {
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
};
