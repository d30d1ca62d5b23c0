// node:url.
'use strict';
const { codedError, invalidType, validateString } = require('internal/core/errors');
const { defineLazily } = require('internal/core/lazy');
const { percentEncode } = require('internal/web/url/percent');

const { URL } = binding('url');
const legacy = () => require('internal/web/url/legacy');

/** @param {string | URL} url @returns {string} */
function fileURLToPath(url) {
  if (typeof url === 'string') url = new URL(url);
  if (!url?.href || !url.protocol) throw invalidType('path', ['string', 'URL'], url);
  if (url.protocol !== 'file:') throw codedError(TypeError, 'ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file');
  if (url.hostname !== '')
    throw codedError(TypeError, 'ERR_INVALID_FILE_URL_HOST', 'File URL host must be "localhost" or empty on linux');
  if (/%2f/i.test(url.pathname))
    throw codedError(TypeError, 'ERR_INVALID_FILE_URL_PATH', 'File URL path must not include encoded / characters');
  return decodeURIComponent(url.pathname);
}

/** @param {string} path @returns {URL} */
function pathToFileURL(path) {
  validateString(path, 'path');
  const resolved = require('path').resolve(path),
    slash = path.endsWith('/') && resolved !== '/' ? '/' : '';
  return new URL(`file://${percentEncode(resolved, /[^\w!$&'()*+,./:;=@-]+/g)}${slash}`);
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
