// url.parse(), url.format() and url.resolve(), the forgiving API that came before URL.
'use strict';
const { validateString } = require('internal/core/errors');
const { percentEncode } = require('internal/web/url/percent');

/** @param {string} text @param {string} mark @returns {[string, string | null]} What comes before and after it. */
function cut(text, mark) {
  const at = text.indexOf(mark);
  return at < 0 ? [text, null] : [text.slice(0, at), text.slice(at + 1)];
}

const SLASHED = /^(?:https?|ftp|gopher|file|wss?):$/;
const FIELDS = [
  'protocol',
  'slashes',
  'auth',
  'host',
  'port',
  'hostname',
  'hash',
  'search',
  'query',
  'pathname',
  'path',
  'href',
];

function Url() {
  for (const field of FIELDS) this[field] = null;
}

/**
 * @param {Url} url
 * @param {string} text What follows the slashes.
 * @param {string} input
 * @returns {string} What follows the host.
 */
function parseAuthority(url, text, input) {
  const end = text.search(/[/?#]|$/),
    at = text.slice(0, end).lastIndexOf('@');
  if (at >= 0) url.auth = decodeURIComponent(text.slice(0, at));
  const rest = text.slice(at + 1),
    hostEnd = rest.search(/[/?#\s"%';<>\\^`{|}]|$/);
  const [, name, port] = /^(.*?)(?::(\d*))?$/s.exec(rest.slice(0, hostEnd)),
    isIPv6 = /^\[.*\]$/.test(name);
  const hostname = /[^\0-~]/.test(name) ? binding('icu').domainToASCII(name) : name.toLowerCase();
  if (hostname === undefined || (!isIPv6 && /[:@[\]]/.test(hostname)))
    throw Object.assign(new TypeError('Invalid URL'), { code: 'ERR_INVALID_URL', input });
  url.port = port || null;
  url.host = hostname + (port ? `:${port}` : '');
  url.hostname = isIPv6 ? hostname.slice(1, -1) : hostname;
  return (isIPv6 && rest[hostEnd] !== '/' ? '/' : '') + rest.slice(hostEnd);
}

/** @param {string | Url} input @param {boolean} [parsesQuery] @param {boolean} [slashesDenoteHost] @returns {Url} */
function parse(input, parsesQuery, slashesDenoteHost) {
  if (input instanceof Url) return input;
  validateString(input, 'url');
  const url = new Url();
  let rest = input.trim().replace(/^[^?#]*/, (head) => head.replaceAll('\\', '/'));
  url.protocol = /^[a-z\d.+-]+:/i.exec(rest)?.[0].toLowerCase() ?? null;
  rest = rest.slice(url.protocol?.length);
  const isScript = url.protocol === 'javascript:';
  if (!isScript && rest.startsWith('//') && (url.protocol || slashesDenoteHost || /^\/\/[^@/]+@[^@/]/.test(rest)))
    url.slashes = true;
  if (!isScript && (url.slashes || (url.protocol && !SLASHED.test(url.protocol))))
    rest = parseAuthority(url, rest.slice(url.slashes ? 2 : 0), input);
  if (!isScript) rest = percentEncode(rest, /[\t\n\r "'<>\\^`{|}]+/g);
  const [located, hash] = cut(rest, '#'),
    [pathname, query] = cut(located, '?');
  url.hash = hash === null ? null : `#${hash}`;
  url.search = query === null ? null : `?${query}`;
  url.query = parsesQuery ? require('querystring').parse(query) : query;
  url.pathname = pathname || (SLASHED.test(url.protocol) && url.hostname ? '/' : null);
  url.path = (url.pathname ?? '') + (url.search ?? '') || null;
  url.href = format(url);
  return url;
}

/** @param {Partial<Url>} url @returns {string} */
function format(url) {
  const protocol = (url.protocol ?? '').replace(/[^:]$/, '$&:');
  const auth = url.auth ? `${encodeURIComponent(url.auth).replaceAll('%3A', ':')}@` : '';
  const name = url.hostname?.includes(':') && url.hostname[0] !== '[' ? `[${url.hostname}]` : url.hostname;
  let host = url.host ? auth + url.host : name ? auth + name + (url.port ? `:${url.port}` : '') : '';
  let pathname = percentEncode(url.pathname ?? '', /[#?]+/g);
  if (url.slashes || (SLASHED.test(protocol) && host))
    [host, pathname] = [`//${host}`, pathname.replace(/^[^/]/, '/$&')];
  else if (protocol === 'file:') host = '//';
  const search = url.search || (typeof url.query === 'object' ? require('querystring').stringify(url.query) : '');
  return (
    protocol +
    host +
    pathname +
    search.replace(/^[^?]/, '?$&').replaceAll('#', '%23') +
    (url.hash ?? '').replace(/^[^#]/, '#$&')
  );
}

/** @param {string} path @returns {string} Without `.` and `..`, except those that lead out of a relative path. */
function removeDots(path) {
  const isAbsolute = path[0] === '/',
    segments = path.slice(isAbsolute ? 1 : 0).split('/'),
    kept = [];
  for (const segment of segments) {
    if (segment === '..' && (isAbsolute || (kept.length > 0 && kept.at(-1) !== '..'))) kept.pop();
    else if (segment !== '.') kept.push(segment);
  }
  if (/^\.\.?$/.test(segments.at(-1))) kept.push('');
  return (isAbsolute ? '/' : '') + kept.join('/');
}

/** @param {string} from @param {string} to @returns {string} */
function resolve(from, to) {
  const base = parse(from, false, true),
    target = parse(to, false, true);
  if (target.protocol && target.protocol !== base.protocol) return target.href;
  const result = { ...(target.host ? target : base), protocol: base.protocol, query: null, hash: target.hash };
  const basePath = base.pathname ?? (base.host ? '/' : ''),
    directory = basePath.slice(0, basePath.lastIndexOf('/') + 1);
  if (target.host) result.pathname = removeDots(target.pathname ?? (SLASHED.test(base.protocol) ? '/' : ''));
  else if (target.pathname)
    result.pathname = removeDots(target.pathname[0] === '/' ? target.pathname : directory + target.pathname);
  if (target.pathname || target.search) result.search = target.search;
  return format(result);
}

Object.assign(Url.prototype, {
  /** @param {...unknown} args */
  parse(...args) {
    return Object.assign(this, parse(...args));
  },
  format() {
    return format(this);
  },
  /** @param {string} to */
  resolve(to) {
    return resolve(format(this), to);
  },
});

module.exports = { Url, format, parse, resolve };
