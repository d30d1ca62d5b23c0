// http.ClientRequest. It is sent once it has a socket and its headers are final, and is closed when its response has
// been read, or by the first failure. Before there is a response, a failure is its 'error', and afterwards the response's.
'use strict';

const { Buffer } = /** @type {any} */ (require('buffer'));
const { codedError, invalidType, validateInteger, validateNumber } = require('internal/core/errors');
const { Socket, obtainSocket } = require('internal/http/agent');
const { IncomingMessage, OutgoingMessage, gatherFields, unsupported, validateHeaderName } = require('internal/http/messages');
const { parseLines } = require('internal/web/fetch/header_list');
const { Operation } = require('internal/web/fetch/operation');
const { nextTick } = binding('loop');

/** @typedef {import('../stream/common').Callback} Callback */
/** @typedef {Record<string, any>} Options */

const BODILESS_METHODS = ['GET', 'HEAD', 'DELETE', 'OPTIONS', 'TRACE'];
const UNKNOWN_LENGTH = -1;
const CONTINUE = 100;
/** @type {Record<string, string>} From the codes of fetch() to those of node:http. */
const CODES = {
  UND_ERR_CONNECT_TIMEOUT: 'ETIMEDOUT',
  UND_ERR_HEADERS_TIMEOUT: 'ETIMEDOUT',
  UND_ERR_HEADERS_OVERFLOW: 'HPE_HEADER_OVERFLOW',
  UND_ERR_REQ_CONTENT_LENGTH_MISMATCH: 'ERR_HTTP_CONTENT_LENGTH_MISMATCH',
  ERR_HTTP_INVALID_RESPONSE: 'HPE_INVALID_CONSTANT',
};

/** @param {string} message @param {unknown} [cause] */
const reset = (message, cause) => Object.assign(new Error(message, cause === undefined ? undefined : { cause }), { code: 'ECONNRESET' });

/** @param {any} error of the transport */
function inNodeTerms(error) {
  if (error?.code === 'UND_ERR_SOCKET') return reset('socket hang up', error);
  return Object.hasOwn(CODES, error?.code) ? Object.assign(error, { code: CODES[error.code] }) : error;
}

/** @param {{version: string, status: number, statusText: string}} head */
function describeHead({ version, status, statusText }) {
  const [major, minor = 0] = version.split('.').map(Number);
  return { statusCode: status, statusMessage: statusText, httpVersion: `${major}.${minor}`, httpVersionMajor: major, httpVersionMinor: minor };
}

/** @param {any[]} args a URL, options and a callback, each optional @returns {[Options, Function | undefined]} */
function readArguments(args) {
  const callback = args.find((each) => typeof each === 'function');
  const [first, second] = args.filter((each) => typeof each !== 'function');
  const isUrl = typeof first === 'string' || (first?.href && first.protocol && first.path === undefined && first.auth === undefined);
  if (!isUrl) return [{ ...first, ...second }, callback];
  const { URL, urlToHttpOptions } = /** @type {any} */ (require('url'));
  return [{ ...urlToHttpOptions(typeof first === 'string' ? new URL(first) : first), ...second }, callback];
}

/** @param {Options} options @returns {any} */
function agentOf({ agent, createConnection, _defaultAgent: fallback }) {
  if (agent === false) return new fallback.constructor();
  if (agent === undefined || agent === null) return typeof createConnection === 'function' ? undefined : fallback;
  if (typeof agent.addRequest !== 'function') throw invalidType('options.agent', ['Agent-like Object', 'undefined', 'false'], agent);
  return agent;
}

/** @param {Options} options @param {string} name @returns {string | undefined} */
function optionalString(options, name) {
  const value = options[name] ?? undefined;
  if (value !== undefined && typeof value !== 'string') throw invalidType(`options.${name}`, ['string', 'undefined', 'null'], value);
  return value;
}

class ClientRequest extends OutgoingMessage {
  /** @type {any} */
  res = null;
  aborted = false;
  reusedSocket = false;
  #operation = new Operation(undefined);
  #hasStarted = false;
  #joinsHeaders;
  #hasContinued = false;
  #hasBegunBody = false;
  /** @type {number | undefined} Of the body, once the headers are final. Undefined if it has none. */
  #length;
  /** @type {{bytes: Uint8Array | null, callback: Callback} | undefined} The write, or the end, that is being sent. */
  #offer;
  #isOfferTaken = false;
  /** @type {(value?: unknown) => void} */
  #onOffer = () => {};

  /** @param {any[]} args */
  constructor(...args) {
    super();
    const [options, callback] = readArguments(args);
    const fallback = (options._defaultAgent ??= require('http').globalAgent);
    const agent = (this.agent = agentOf(options));
    this.protocol = options.protocol || fallback.protocol;
    this.host = optionalString(options, 'hostname') || optionalString(options, 'host') || 'localhost';
    this.path = options.path || '/';
    this.method = (optionalString(options, 'method') || 'GET').toUpperCase();
    validateHeaderName(this.method, 'Method');
    if (/[^\x21-\xff]/.test(this.path)) throw codedError(TypeError, 'ERR_UNESCAPED_CHARACTERS', 'Request path contains unescaped characters');
    const expected = agent?.protocol ?? fallback.protocol;
    if (this.protocol !== expected) throw codedError(TypeError, 'ERR_INVALID_PROTOCOL', `Protocol "${this.protocol}" not supported. Expected "${expected}"`);
    const defaultPort = Number(options.defaultPort || agent?.defaultPort || fallback.defaultPort);
    const port = Number(options.port || defaultPort);
    if (!Number.isInteger(port) || port < 0 || port > 65535) throw codedError(RangeError, 'ERR_SOCKET_BAD_PORT', `Port should be >= 0 and < 65536. Received ${options.port}.`);
    this.timeout = options.timeout ?? agent?.options?.timeout;
    if (this.timeout !== undefined) validateNumber(this.timeout, 'timeout', 0);
    if (options.maxHeaderSize !== undefined) validateInteger(options.maxHeaderSize, 'maxHeaderSize', 0);
    this.maxHeaderSize = options.maxHeaderSize;
    // As in Node, an agent that has a limit hands a connection on to the next request.
    this.shouldKeepAlive = Boolean(agent) && (agent.keepAlive !== false || Number.isFinite(agent.maxSockets));
    this.#joinsHeaders = Boolean(options.joinDuplicateHeaders);
    this.#addHeaders(options, port === defaultPort ? '' : `:${port}`);

    if (callback) this.once('response', callback);
    if (options.signal) this.#follow(options.signal);
    const target = { ...options, host: this.host, port };
    if (agent) agent.addRequest(this, target);
    else obtainSocket(options.createConnection, target, (error, socket) => this.onSocket(socket, error));
    if (this.hasHeader('expect')) this.flushHeaders();
  }

  /** @param {Options} options @param {string} portSuffix */
  #addHeaders({ headers, auth, setHost, setDefaultHeaders }, portSuffix) {
    const list = Array.isArray(headers) && (Array.isArray(headers[0]) ? headers.flat() : headers);
    if (list) for (let i = 0; i < list.length; i += 2) this.appendHeader(list[i], list[i + 1]);
    else for (const [name, value] of Object.entries(headers ?? {})) this.setHeader(name, value);
    const host = this.host.includes(':') && this.host[0] !== '[' ? `[${this.host}]` : this.host;
    if ((setHost ?? setDefaultHeaders ?? true) && !this.hasHeader('host')) this.setHeader('Host', host + portSuffix);
    if (auth && !this.hasHeader('authorization')) this.setHeader('Authorization', `Basic ${Buffer.from(auth).toString('base64')}`);
  }

  /** It holds until the response is over, long after 'finish'. @param {AbortSignal} signal */
  #follow(signal) {
    const abort = () => this.destroy(require('internal/stream/finished').abortErrorOf(signal));
    this.once('close', /** @type {any} */ (require('events')).addAbortListener(signal, abort)[Symbol.dispose]);
    if (signal.aborted) abort();
  }

  /** For an agent. @param {any} socket @param {unknown} [error] */
  onSocket(socket, error) {
    nextTick(() => {
      if (error || !(socket instanceof Socket)) return void this.destroy(error ?? unsupported('requests over a socket of your own'));
      if (this.destroyed) return void socket.destroy();
      this.socket = Object.assign(socket, { _httpMessage: this });
      socket.on('timeout', () => [this, this.res].forEach((message) => message?.emit('timeout')));
      if (this.timeout) socket.setTimeout(this.timeout);
      this.emit('socket', socket);
      this.#startIfReady();
    });
  }

  /** @param {number} size of the whole body, if that is known */
  #closeHeaders(size) {
    if (this.headersSent) return;
    this.headersSent = true;
    const declared = this.getHeader('content-length');
    if (declared !== undefined) this.#length = Number(declared);
    else if (size === 0 && BODILESS_METHODS.includes(this.method)) this.#length = undefined;
    else this.#length = this.hasHeader('transfer-encoding') ? UNKNOWN_LENGTH : size;
    nextTick(() => this.#startIfReady());
  }

  flushHeaders() {
    this.#closeHeaders(UNKNOWN_LENGTH);
  }

  /** @param {any[]} args */
  write(...args) {
    const hasRoom = super.write(...args);
    this.#closeHeaders(UNKNOWN_LENGTH);
    return hasRoom;
  }

  /** @param {any[]} args */
  end(...args) {
    super.end(...(args[0] ? args : args.filter((each) => typeof each === 'function')));
    this.#closeHeaders(this.writableLength);
    return this;
  }

  /** @param {Uint8Array | null} bytes @param {unknown} encoding @param {Callback} callback */
  _write(bytes, encoding, callback) {
    this.#offer = { bytes, callback };
    this.#hasBegunBody = true;
    this.#onOffer();
  }

  /** @param {Callback} callback */
  _final(callback) {
    this._write(null, undefined, callback);
  }

  /** @param {unknown} [error] */
  #settleOffer(error) {
    const offer = this.#offer;
    this.#offer = undefined;
    this.#isOfferTaken = false;
    if (offer) nextTick(offer.callback, error);
  }

  /** Asking for a piece says that the last has been sent. @type {import('internal/web/fetch').Pieces} */
  #nextPiece = async () => {
    if (this.#isOfferTaken) this.#settleOffer();
    while (!this.#offer && !this.destroyed) await new Promise((resolve) => (this.#onOffer = resolve));
    if (!this.#offer) throw reset('socket hang up');
    const { bytes } = this.#offer;
    this.socket.noteActivity();
    if (bytes === null) this.#settleOffer();
    else this.#isOfferTaken = true;
    return bytes;
  };

  /** @returns {string[]} */
  #lines() {
    if (this.method === 'CONNECT' || this.hasHeader('upgrade')) throw unsupported('HTTP upgrades and tunnels');
    if (this.path[0] !== '/' && this.path !== '*') throw unsupported('HTTP proxies', `A request's path must start with "/"`);
    if (this.#length !== undefined && !(Number.isSafeInteger(this.#length) && this.#length >= UNKNOWN_LENGTH)) {
      throw codedError(TypeError, 'ERR_HTTP_INVALID_HEADER_VALUE', 'Invalid value for header "Content-Length"');
    }
    if (!/^(chunked|identity)$/i.test(this.getHeader('transfer-encoding') ?? 'chunked')) throw unsupported('a "Transfer-Encoding" other than "chunked"');
    const lines = this.getRawHeaderNames().flatMap((name) => {
      const values = [this.getHeader(name)].flat();
      return (name.toLowerCase() === 'cookie' ? [values.join('; ')] : values).flatMap((value) => [name, `${value}`]);
    });
    return this.hasHeader('connection') ? lines : [...lines, 'Connection', this.shouldKeepAlive ? 'keep-alive' : 'close'];
  }

  /** @returns {import('internal/web/fetch/network').Extras} */
  #extras() {
    const onInterim = (/** @type {any} */ head) => nextTick(() => this.#inform(head));
    return { ...this.socket.extras(), headLimit: this.maxHeaderSize, hasOwnConnection: !this.shouldKeepAlive, onInterim };
  }

  /** @param {Omit<import('./transport').Incoming, 'read'>} head with a status of 1xx */
  #inform(head) {
    if (this.destroyed) return;
    this.socket.noteActivity();
    // A host that was asked first may have said so already, and what a listener then does must be done once.
    if (head.status === CONTINUE && !this.#hasContinued) this.emit('continue');
    this.#hasContinued ||= head.status === CONTINUE;
    const { joined, raw } = gatherFields(head.headers.lines, this.#joinsHeaders);
    this.emit('information', { ...describeHead(head), headers: joined, rawHeaders: raw });
  }

  #startIfReady() {
    if (this.#hasStarted || !this.headersSent || !this.socket || this.destroyed) return;
    this.#hasStarted = true;
    const path = this.path.replace(/[\x7f-\xff]/g, (/** @type {string} */ byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
    // A GET whose headers were flushed, and which then wrote nothing, has no body.
    if (this.writableEnded && this.writableLength === 0 && !(Number(this.#length) > 0) && BODILESS_METHODS.includes(this.method)) this.#length = undefined;
    const request = { origin: this.socket.origin, method: this.method, path, length: this.#length, body: this.#nextPiece, isWhole: this.writableEnded };
    new Promise((resolve) => resolve(require('internal/http/transport').send({ ...request, lines: this.#lines() }, this.#operation, this.#extras()))).then(
      (incoming) => nextTick(() => this.#respond(incoming)),
      (error) => this.destroy(inNodeTerms(error)),
    );
  }

  /** @param {import('./transport').Incoming} incoming */
  #respond({ read, trailers, ...head }) {
    if (this.destroyed) return this.#operation.finish();
    const response = (this.res = Reflect.construct(IncomingMessage, [this.socket]));
    const headers = gatherFields(head.headers.lines, this.#joinsHeaders);
    Object.assign(response, describeHead(head), { req: this, headers: headers.joined, headersDistinct: headers.distinct, rawHeaders: headers.raw });
    this.socket.noteActivity();

    /** @param {Uint8Array | null} piece */
    const deliver = (piece) => {
      if (response.destroyed) return;
      this.socket.noteActivity();
      response.complete = piece === null;
      if (response.complete) this.socket.setTimeout(0);
      const lines = response.complete ? trailers?.() : undefined;
      if (lines !== undefined) {
        const { joined, distinct, raw } = gatherFields(parseLines(lines.split('\n')).lines, this.#joinsHeaders);
        Object.assign(response, { trailers: joined, trailersDistinct: distinct, rawTrailers: raw });
      }
      response.push(piece);
    };
    response._read = () => read().then((piece) => nextTick(deliver, piece), (error) => response.destroyed || this.#cutOff(error));
    response.on('end', () => {
      const close = () => nextTick(() => this.destroy());
      // A body that has begun is sent to its end. One that was waiting for 100 Continue will never begin.
      if (this.#operation.sending && this.#hasBegunBody) this.#operation.sending.then(close);
      else close();
    });
    // A short body is taken in even if nothing reads it, which frees its connection.
    if (this.emit('response', response)) response.read(0);
    else response.resume();
  }

  /** @param {unknown} cause */
  #cutOff(cause) {
    this.destroy();
    this.res.destroy(reset('aborted', cause));
  }

  /** @param {unknown} error @param {Callback} callback */
  _destroy(error, callback) {
    const failure = error ?? (this.res ? null : reset('socket hang up'));
    this.#operation.finish(failure ?? undefined);
    if (this.#offer?.bytes) this.#settleOffer(failure ?? undefined);
    this.#offer = undefined;
    this.#onOffer();
    const isQuiet = !error && this.aborted && !this.socket;
    callback(isQuiet ? null : failure);
    nextTick(() => {
      if (this.res && !this.res.complete) this.res.destroy(reset('aborted'));
      this.socket?.destroy();
    });
  }

  abort() {
    if (!this.aborted) nextTick(() => this.emit('abort'));
    this.aborted = true;
    this.destroy();
  }

  /** @param {number} milliseconds @param {Function} [callback] */
  setTimeout(milliseconds, callback) {
    validateNumber(milliseconds, 'msecs', 0);
    this.timeout = milliseconds;
    if (callback) this.once('timeout', callback);
    this.socket?.setTimeout(milliseconds);
    return this;
  }

  // Connections have both already.
  setNoDelay() {}

  setSocketKeepAlive() {}
}

module.exports = { ClientRequest, readArguments };
