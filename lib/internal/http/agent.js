// http.Agent, and what it hands out in place of sockets. The connections themselves are the worker's, and are shared
// with fetch(). An agent decides when a request may start, and refuses options that would go unheeded.
'use strict';

const EventEmitter = /** @type {any} */ (require('events'));
const { invalidValue, validateNumber } = require('internal/core/errors');
const { unsupported } = require('internal/http/messages');
const { defineMembers, inherit, once } = require('internal/stream/common');
const { clearTimeout, setTimeout } = require('timers');
const { nextTick } = binding('loop');

/** @typedef {Record<string, any>} Options */

const SOCKET_OPTIONS = ['socketPath', 'localAddress', 'localPort', 'lookup', 'blockList', 'proxyEnv'];
const TLS_OPTIONS = [
  'ca', 'cert', 'key', 'pfx', 'crl', 'ciphers', 'ecdhCurve', 'sigalgs', 'minVersion', 'maxVersion', 'secureContext', 'secureOptions',
  'secureProtocol', 'pskCallback',
];
const FAMILIES = new Map(/** @type {[unknown, number][]} */ ([[4, 4], [6, 6], ['IPv4', 4], ['IPv6', 6]]));
const LONGEST_TIMEOUT = 2 ** 31 - 1;

/** One request's right to an origin, and its idle timer. No bytes pass through it. */
class Socket extends EventEmitter {
  connecting = false;
  destroyed = false;
  readable = true;
  writable = true;
  /** @type {any} */
  #timer;
  #keepsLoopAlive = true;
  /** @type {(keepsLoopAlive: boolean) => void} */
  #refer = () => {};
  #family;

  /** @param {string} host @param {number} port @param {boolean} isSecure @param {number | undefined} family */
  constructor(host, port, isSecure, family) {
    super();
    this.#family = family;
    this.origin = `${isSecure ? 'https' : 'http'}://${host.includes(':') && host[0] !== '[' ? `[${host}]` : host}:${port}`;
    this.remotePort = port;
    if (isSecure) this.encrypted = this.authorized = true; // or no response would come
  }

  /** @param {number} milliseconds of silence; 0 for no limit @param {Function} [callback] */
  setTimeout(milliseconds, callback) {
    validateNumber(milliseconds, 'msecs', 0);
    this.timeout = milliseconds;
    clearTimeout(this.#timer);
    const isSet = milliseconds > 0 && !this.destroyed;
    this.#timer = isSet ? setTimeout(() => this.emit('timeout'), Math.min(milliseconds, LONGEST_TIMEOUT)).unref() : undefined;
    if (callback) this[isSet ? 'once' : 'removeListener']('timeout', callback);
    return this;
  }

  /** What its request is to be sent with. @returns {import('internal/web/fetch/network').Extras} */
  extras() {
    return { family: this.#family, onOpen: (refer) => (this.#refer = refer)(this.#keepsLoopAlive) };
  }

  ref() {
    this.#refer((this.#keepsLoopAlive = true));
    return this;
  }

  unref() {
    this.#refer((this.#keepsLoopAlive = false));
    return this;
  }

  noteActivity() {
    this.#timer?.refresh();
  }

  /** @param {unknown} [error] */
  destroy(error) {
    if (this.destroyed) return this;
    this.destroyed = true;
    this.readable = this.writable = false;
    this.setTimeout(0);
    this._httpMessage?.destroy(error);
    nextTick(() => this.emit('close', Boolean(error)));
    return this;
  }

  end() {
    return this.destroy();
  }

  address() {
    return {};
  }
}

// These would only tune a connection. Each has TCP_NODELAY and keep-alive probes already.
for (const name of ['setNoDelay', 'setKeepAlive', 'cork', 'uncork']) {
  defineMembers(Socket.prototype, {
    [name]() {
      return this;
    },
  });
}

/** @param {Options} options */
function checkTlsOptions(options) {
  const refused = TLS_OPTIONS.find((name) => options[name]);
  if (refused) throw unsupported(`the TLS option "${refused}"`, refused === 'ca' ? 'Name a file of certificates in NODE_EXTRA_CA_CERTS' : undefined);
  if (options.rejectUnauthorized === false) throw unsupported('"rejectUnauthorized: false"', 'Certificates are always verified');
  if (options.servername && options.servername !== options.host) throw unsupported('a "servername" other than the host');
  const { checkServerIdentity } = options;
  if (checkServerIdentity && checkServerIdentity !== /** @type {any} */ (require('tls')).checkServerIdentity) throw unsupported('the TLS option "checkServerIdentity"');
}

/** @param {Options} options @param {boolean} isSecure */
function openSocket(options, isSecure) {
  const refused = SOCKET_OPTIONS.find((name) => options[name]);
  if (refused) throw unsupported(`the option "${refused}" of a request`);
  if (options.family && !FAMILIES.has(options.family)) throw invalidValue('options.family', options.family);
  if (isSecure) checkTlsOptions(options);
  return new Socket(options.host, Number(options.port), isSecure, FAMILIES.get(options.family));
}

/** @this {any} @param {Options} [options] @returns {any} */
function Agent(options) {
  if (!(this instanceof Agent)) return Reflect.construct(Agent, [options]);
  EventEmitter.call(this);
  if (options?.maxTotalSockets !== undefined) validateNumber(options.maxTotalSockets, 'maxTotalSockets', 1);
  Object.assign(this, {
    options: { ...options },
    defaultPort: options?.defaultPort ?? 80,
    protocol: options?.protocol ?? 'http:',
    keepAlive: options?.keepAlive ?? false,
    keepAliveMsecs: options?.keepAliveMsecs ?? 1000,
    maxSockets: options?.maxSockets || /** @type {any} */ (Agent).defaultMaxSockets,
    maxFreeSockets: options?.maxFreeSockets || 256,
    maxTotalSockets: options?.maxTotalSockets ?? Infinity,
    totalSocketCount: 0,
    scheduling: options?.scheduling ?? 'lifo',
    requests: Object.create(null),
    sockets: Object.create(null),
    freeSockets: Object.create(null),
  });
}
inherit(Agent, EventEmitter);
Object.assign(Agent, { defaultMaxSockets: Infinity });

/** @type {WeakMap<object, Options>} Of the requests that wait. */
const optionsOf = new WeakMap();

/** @param {any} agent @param {string} name @param {any} request */
function connect(agent, name, request) {
  const place = { destroy: () => request.destroy() }; // until there is a socket
  const sockets = (agent.sockets[name] ??= []);
  sockets.push(place);
  agent.totalSocketCount++;
  let holder = place;
  request.once('close', () => {
    sockets.splice(sockets.indexOf(holder), 1);
    if (sockets.length === 0 && agent.sockets[name] === sockets) delete agent.sockets[name];
    agent.totalSocketCount--;
    for (const each of Object.keys(agent.requests)) admit(agent, each);
  });
  agent.createSocket(request, optionsOf.get(request), (/** @type {unknown} */ error, /** @type {any} */ socket) => {
    if (!error && sockets.includes(place)) sockets[sockets.indexOf(place)] = holder = socket;
    request.onSocket(socket, error);
  });
}

/** Starts the waiting requests that there is room for. @param {any} agent @param {string} name */
function admit(agent, name) {
  const queue = agent.requests[name];
  while (queue.length > 0 && (agent.sockets[name]?.length ?? 0) < agent.maxSockets && agent.totalSocketCount < agent.maxTotalSockets) {
    const request = queue.shift();
    if (!request.destroyed) connect(agent, name, request);
  }
  if (queue.length === 0) delete agent.requests[name];
}

/** @param {Function} createConnection @param {Options} options @param {import('../stream/common').Callback} callback */
function obtainSocket(createConnection, options, callback) {
  const report = once(callback);
  try {
    const socket = createConnection(options, report);
    if (socket) report(null, socket);
  } catch (error) {
    report(error);
  }
}

defineMembers(Agent.prototype, {
  /** @param {Options} [options] */
  getName(options = {}) {
    return `${options.host || 'localhost'}:${options.port ?? ''}:${options.localAddress ?? ''}`;
  },

  /** @param {any} request @param {Options} options */
  addRequest(request, options) {
    const merged = { ...options, ...Object.fromEntries(Object.entries(this.options).filter(([, value]) => value !== undefined)) };
    const name = this.getName(merged);
    optionsOf.set(request, merged);
    (this.requests[name] ??= []).push(request);
    admit(this, name);
  },

  /** @param {unknown} request @param {Options} options @param {import('../stream/common').Callback} callback */
  createSocket(request, options, callback) {
    obtainSocket(this.createConnection.bind(this), options, callback);
  },

  /** @param {Options} options */
  createConnection: (options) => openSocket(options, false),

  destroy() {
    for (const socket of Object.values(this.sockets).flat()) /** @type {Socket} */ (socket).destroy();
  },
});

module.exports = { Agent, Socket, obtainSocket, openSocket };
