// fetch(), as Node has it: the standard's, less what belongs to a browser (CORS, cookies and a cache).
// https://fetch.spec.whatwg.org/#fetch-method
'use strict';
const { Request, describe, networkResponse, takeBody } = binding('http');
const { HeaderList } = require('internal/web/fetch/header_list');
const { Operation } = require('internal/web/fetch/operation');
const { URL } = require('internal/web/url');

/**
 * A request on its way, which each redirect changes.
 * @typedef {object} Outgoing
 * @property {URL} url
 * @property {string} method
 * @property {HeaderList} headers
 * @property {Uint8Array | ReadableStream | null} body
 * @property {{redirect: string, mode: string, cache: string, integrity: string, referrer: string, referrerPolicy: string, blob?: Blob}} options
 */
/** Gives the next piece of a body, or null at its end. @typedef {() => Promise<Uint8Array | null>} Pieces */
/** @typedef {{status: number, statusText: string, headers: HeaderList, body: Pieces | Uint8Array | ReadableStream | null}} Incoming */

const MOST_REDIRECTS = 20;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
const BODILESS_STATUSES = [101, 103, 204, 205, 304];
const BODY_HEADERS = ['content-encoding', 'content-language', 'content-length', 'content-location', 'content-type'];
const CREDENTIAL_HEADERS = ['authorization', 'cookie', 'host', 'proxy-authorization'];

/** @param {URL} url */
const isHttp = (url) => url.protocol === 'http:' || url.protocol === 'https:';
/** @param {URL} url */
const withoutFragment = (url) => url.href.split('#', 1)[0];
/** @param {string} code @param {string} message */
const failure = (code, message) => Object.assign(new Error(message), { code });

/** @param {Outgoing} request @param {Operation} operation @returns {Promise<Incoming | undefined>} */
async function askHost(request, operation) {
  const answerer = binding('network').answerer();
  if (answerer === undefined) return undefined;
  const { url, method, headers, body } = request;
  const asked = new Request(url.href, { method, headers: headers.toPairs(), body, duplex: 'half', signal: operation.signal });
  const answer = await operation.race(answerer(asked));
  if (answer === undefined) return undefined;
  const { status, statusText, headers: lines, type } = describe(answer);
  if (status === undefined || type === 'error') throw failure('ERR_INVALID_RETURN_VALUE', 'The host did not answer with a usable Response');
  return { status, statusText, headers: new HeaderList(lines), body: takeBody(answer) };
}

/** @param {Outgoing} request @param {Operation} operation @returns {Promise<Incoming>} */
async function fetchOnce(request, operation) {
  const { url } = request;
  if (isHttp(url)) return (await askHost(request, operation)) ?? require('internal/web/fetch/network').send(request, operation);
  if (url.protocol === 'data:') return require('internal/web/fetch/local').fetchData(withoutFragment(url));
  if (url.protocol === 'blob:') return require('internal/web/fetch/local').fetchBlob(request);
  throw failure('ERR_INVALID_URL_SCHEME', `Cannot fetch a ${url.protocol} URL`);
}

/** https://fetch.spec.whatwg.org/#http-redirect-fetch @param {Outgoing} request @param {number} status @param {string} location */
function redirect(request, status, location) {
  // The header's bytes are UTF-8.
  const url = new URL(location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`), request.url);
  if (!isHttp(url)) throw failure('ERR_INVALID_URL_SCHEME', `Cannot follow a redirect to a ${url.protocol} URL`);
  if (url.username || url.password) throw failure('ERR_INVALID_URL', 'Cannot follow a redirect to a URL with credentials');
  if (status === 303 ? request.method !== 'GET' && request.method !== 'HEAD' : status <= 302 && request.method === 'POST') {
    request.method = 'GET';
    request.body = null;
    BODY_HEADERS.forEach((name) => request.headers.delete(name));
  }
  if (request.body !== null && !ArrayBuffer.isView(request.body)) throw failure('ERR_INVALID_STATE', 'Cannot follow a redirect with a body that is a stream');
  if (url.origin !== request.url.origin) CREDENTIAL_HEADERS.forEach((name) => request.headers.delete(name));
  request.url = url;
}

/** @param {Outgoing} request @param {Operation} operation @returns {Promise<Response>} */
async function follow(request, operation) {
  for (let count = 0; ; count++) {
    const { status, statusText, headers, body: content } = await fetchOnce(request, operation);
    operation.throwIfAborted();
    const isRedirect = REDIRECT_STATUSES.includes(status), location = headers.get('location');
    const mustFollow = isRedirect && request.options.redirect !== 'manual' && (location !== undefined || request.options.redirect === 'error');
    const hasBody = !mustFollow && request.method !== 'HEAD' && !BODILESS_STATUSES.includes(status);
    if (!hasBody) operation.discard(content);
    if (!mustFollow) {
      /** @type {Uint8Array | ReadableStream | null} */
      let body = hasBody ? operation.toBody(content) : null;
      if (request.options.integrity) body = await require('internal/web/fetch/integrity').checkIntegrity(body, request.options.integrity);
      if (body === null || ArrayBuffer.isView(body)) operation.finish();
      return networkResponse({ status, statusText, headers: headers.lines, url: withoutFragment(request.url), redirected: count > 0, type: 'basic', body });
    }
    if (request.options.redirect === 'error') throw failure('ERR_UNEXPECTED_REDIRECT', 'unexpected redirect');
    if (count === MOST_REDIRECTS) throw failure('ERR_TOO_MANY_REDIRECTS', 'redirect count exceeded');
    redirect(request, status, /** @type {string} */ (location));
  }
}

/** @param {unknown} input @param {object} [init] @returns {Promise<Response>} */
async function fetch(input, init = undefined) {
  if (arguments.length === 0) throw new TypeError('fetch: 1 argument required, but 0 found');
  const given = new Request(input, init);
  const options = describe(given), body = takeBody(given);
  const operation = new Operation(options.signal);
  try {
    operation.throwIfAborted();
    return await follow({ url: new URL(options.url), method: options.method, headers: new HeaderList(options.headers), body, options }, operation);
  } catch (cause) {
    operation.discard(body, cause);
    operation.finish();
    operation.throwIfAborted();
    throw new TypeError('fetch failed', { cause });
  }
}

module.exports = { askHost, failure, fetch };
