// node:url.
'use strict';
const { codedError, invalidType, validateString } = require('internal/core/errors');
const { defineLazily } = require('internal/core/lazy');
const { percentEncode } = require('internal/web/url/percent');

const { URL } = binding('url');
const legacy = () => require('internal/web/url/legacy');

/** @param {string} problem */
const badPath = (problem) => codedError(TypeError, 'ERR_INVALID_FILE_URL_PATH', `File URL path must ${problem}`);

/** @param {URL} url @returns {string} */
function windowsPathOf({ hostname, pathname }) {
  if (/%2f|%5c/i.test(pathname)) throw badPath('not include encoded \\ or / characters');
  const path = decodeURIComponent(pathname).replaceAll('/', '\\');
  if (hostname !== '') return `\\\\${domainToUnicode(hostname)}${path}`;
  if (!/^\\[a-z]:/i.test(path)) throw badPath('be absolute');
  return path.slice(1);
}

/** @param {string | URL} url @param {{windows?: boolean}} [options] @returns {string} */
function fileURLToPath(url, options) {
  if (typeof url === 'string') url = new URL(url);
  if (!url?.href || !url.protocol) throw invalidType('path', ['string', 'URL'], url);
  if (url.protocol !== 'file:') throw codedError(TypeError, 'ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file');
  if (options?.windows) return windowsPathOf(url);
  if (url.hostname !== '')
    throw codedError(TypeError, 'ERR_INVALID_FILE_URL_HOST', 'File URL host must be "localhost" or empty on linux');
  if (/%2f/i.test(url.pathname)) throw badPath('not include encoded / characters');
  return decodeURIComponent(url.pathname);
}

/** @param {string} path @param {{windows?: boolean}} [options] @returns {URL} */
function pathToFileURL(path, options) {
  validateString(path, 'path');
  const isWindows = Boolean(options?.windows);
  /** @param {string} text */
  const withSlashes = (text) => (isWindows ? text.replace(/^\\\\\?\\UNC\\/, '\\\\').replace(/^\\\\\?\\/, '').replaceAll('\\', '/') : text);
  const resolved = withSlashes(require(isWindows ? 'path/win32' : 'path').resolve(path));
  const slash = withSlashes(path).endsWith('/') && !resolved.endsWith('/') ? '/' : '';
  // A Windows path may start with a host or with a drive.
  const start = resolved.startsWith('//') ? 'file:' : resolved.startsWith('/') ? 'file://' : 'file:///';
  return new URL(`${start}${percentEncode(resolved, /[^\w!$&'()*+,./:;=@-]+/g)}${slash}`);
}

/** @param {string} domain */
const domainToASCII = (domain) => binding('url').domainToASCII(`${domain}`);
/** @param {string} domain */
const domainToUnicode = (domain) => binding('url').domainToUnicode(`${domain}`);

/**
 * @param {URL | object | string} url
 * @param {{auth?: boolean, fragment?: boolean, search?: boolean, unicode?: boolean}} [options]
 */
function format(url, { auth = true, fragment = true, search = true, unicode = false } = {}) {
  if (typeof url === 'string') url = legacy().parse(url);
  if (typeof url !== 'object' || url === null) throw invalidType('urlObject', ['Object', 'string'], url);
  if (!(url instanceof URL)) return legacy().format(url);
  const copy = Object.assign(
    new URL(url),
    auth ? {} : { username: '', password: '' },
    fragment ? {} : { hash: '' },
    search ? {} : { search: '' },
  );
  return unicode && copy.hostname ? copy.href.replace(copy.hostname, () => domainToUnicode(copy.hostname)) : copy.href;
}

/** @param {URL} url @returns {object} */
function urlToHttpOptions(url) {
  const { protocol, hostname, hash, search, pathname, href, port, username, password } = url;
  const options = {
    __proto__: null,
    ...url,
    protocol,
    hostname: hostname.replace(/^\[|\]$/g, ''),
    hash,
    search,
    pathname,
    path: pathname + search,
    href,
  };
  if (port !== '') options.port = Number(port);
  if (username || password) options.auth = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return options;
}

module.exports = {
  URL,
  domainToASCII,
  domainToUnicode,
  fileURLToPath,
  format,
  pathToFileURL,
  urlToHttpOptions,
};
defineLazily(module.exports, {
  URLPattern: () => require('internal/web/url/pattern').URLPattern,
  URLSearchParams: () => require('internal/web/url').URLSearchParams,
  Url: () => legacy().Url,
  parse: () => legacy().parse,
  resolve: () => legacy().resolve,
});
