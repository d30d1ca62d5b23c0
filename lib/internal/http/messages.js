// OutgoingMessage, which gathers a request's headers, and IncomingMessage, which is a response.
'use strict';

const { codedError, invalidType, validateString } = require('internal/core/errors');
const { defineMembers, inherit } = require('internal/stream/common');
const { Readable, Writable } = /** @type {any} */ (require('stream'));

/** @typedef {import('../stream/common').AnyStream} AnyStream */

/** Of these, a response's first counts and the rest are dropped. */
const SINGLE_HEADERS = new Set([
  'age', 'authorization', 'content-length', 'content-type', 'etag', 'expires', 'from', 'host', 'if-modified-since', 'if-unmodified-since',
  'last-modified', 'location', 'max-forwards', 'proxy-authorization', 'referer', 'retry-after', 'server', 'user-agent',
]);

/** @param {string} feature @param {string} [advice] */
function unsupported(feature, advice) {
  return codedError(Error, 'ERR_FEATURE_UNAVAILABLE_ON_PLATFORM', `Mayfly does not support ${feature}${advice ? `. ${advice}` : ''}`);
}

/** @param {unknown} name @param {string} [label] */
function validateHeaderName(name, label = 'Header name') {
  if (typeof name === 'string' && /^[\w!#$%&'*+.^`|~-]+$/.test(name)) return;
  throw codedError(TypeError, 'ERR_INVALID_HTTP_TOKEN', `${label} must be a valid HTTP token ["${name}"]`);
}

/** @param {string} name @param {unknown} value */
function validateHeaderValue(name, value) {
  if (value === undefined) throw codedError(TypeError, 'ERR_HTTP_INVALID_HEADER_VALUE', `Invalid value "undefined" for header "${name}"`);
  if (/[^\t\x20-\x7e\x80-\xff]/.test(`${value}`)) throw codedError(TypeError, 'ERR_INVALID_CHAR', `Invalid character in header content ["${name}"]`);
}

/** @param {string} name */
function keyOf(name) {
  validateString(name, 'name');
  return name.toLowerCase();
}

class OutgoingMessage extends Writable {
  /** @type {Map<string, [string, any]>} By the name in lower case. */
  #headers = new Map();
  headersSent = false;
  /** @type {any} */
  socket = null;

  constructor() {
    super({ autoDestroy: false }); // it is open until its response is over
  }

  get connection() {
    return this.socket;
  }

  get finished() {
    return this.writableEnded;
  }

  /** @param {string} verb */
  #checkUnsent(verb) {
    if (this.headersSent) throw codedError(Error, 'ERR_HTTP_HEADERS_SENT', `Cannot ${verb} headers after they are sent to the client`);
  }

  /** @param {string} name @param {unknown} value */
  setHeader(name, value) {
    this.#checkUnsent('set');
    validateHeaderName(name);
    validateHeaderValue(name, value);
    this.#headers.set(name.toLowerCase(), [name, value]);
    return this;
  }

  /** @param {string} name @param {unknown} value */
  appendHeader(name, value) {
    this.#checkUnsent('append');
    validateHeaderName(name);
    validateHeaderValue(name, value);
    const old = this.#headers.get(name.toLowerCase());
    return old ? this.setHeader(old[0], [old[1], value].flat()) : this.setHeader(name, value);
  }

  /** @param {any} headers a Headers or a Map */
  setHeaders(headers) {
    if (Array.isArray(headers) || typeof headers?.keys !== 'function' || typeof headers.get !== 'function') {
      throw invalidType('headers', ['Headers', 'Map'], headers);
    }
    for (const [name, value] of headers) this.setHeader(name, name === 'set-cookie' ? (headers.getSetCookie?.() ?? value) : value);
    return this;
  }

  /** @param {string} name */
  getHeader(name) {
    return this.#headers.get(keyOf(name))?.[1];
  }

  /** @param {string} name */
  hasHeader(name) {
    return this.#headers.has(keyOf(name));
  }

  /** @param {string} name */
  removeHeader(name) {
    const key = keyOf(name);
    this.#checkUnsent('remove');
    this.#headers.delete(key);
  }

  getHeaderNames() {
    return [...this.#headers.keys()];
  }

  getRawHeaderNames() {
    return [...this.#headers.values()].map(([name]) => name);
  }

  getHeaders() {
    return Object.setPrototypeOf(Object.fromEntries([...this.#headers].map(([key, [, value]]) => [key, value])), null);
  }

  addTrailers() {
    throw unsupported('sending HTTP trailers');
  }
}

/** @this {AnyStream} @param {any} [socket] */
function IncomingMessage(socket) {
  Readable.call(this);
  Object.assign(this, {
    socket,
    httpVersion: null,
    httpVersionMajor: null,
    httpVersionMinor: null,
    statusCode: null,
    statusMessage: null,
    method: null,
    url: '',
    headers: {},
    headersDistinct: Object.create(null),
    rawHeaders: [],
    trailers: {},
    trailersDistinct: {},
    rawTrailers: [],
    complete: false,
    aborted: false,
  });
}
inherit(IncomingMessage, Readable);

defineMembers(IncomingMessage.prototype, {
  get connection() {
    return this.socket;
  },
  set connection(socket) {
    this.socket = socket;
  },

  /** @param {number} milliseconds @param {Function} [callback] */
  setTimeout(milliseconds, callback) {
    if (callback) this.on('timeout', callback);
    this.socket.setTimeout(milliseconds);
    return this;
  },

  /** The request replaces this. */
  _read() {},

  /** @param {unknown} error @param {import('../stream/common').Callback} callback */
  _destroy(error, callback) {
    if (!this.complete || !this.readableEnded) {
      this.aborted = true;
      this.emit('aborted');
      this.socket?.destroy(error);
    }
    // As in Node, a response that is cut short is an error only to those who listen.
    callback(this.listenerCount('error') > 0 ? error : null);
  },
});

/**
 * Headers or trailers, in the three forms that Node gives.
 * @param {string[]} lines each name, followed by its value @param {boolean} joinsAll
 */
function gatherFields(lines, joinsAll) {
  /** @type {Record<string, string[]>} */
  const distinct = Object.create(null);
  for (let i = 0; i < lines.length; i += 2) (distinct[lines[i].toLowerCase()] ??= []).push(lines[i + 1]);
  /** @param {[string, string[]]} entry */
  const combine = ([name, values]) => {
    if (name === 'set-cookie') return [name, [...values]];
    return [name, SINGLE_HEADERS.has(name) && !joinsAll ? values[0] : values.join(name === 'cookie' ? '; ' : ', ')];
  };
  return { joined: Object.fromEntries(Object.entries(distinct).map(combine)), distinct, raw: lines };
}

module.exports = { IncomingMessage, OutgoingMessage, gatherFields, unsupported, validateHeaderName, validateHeaderValue };
