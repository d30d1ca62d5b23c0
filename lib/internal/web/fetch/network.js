// One request over the network. Whether the worker may make it is decided in C.
'use strict';
const { failure } = require('internal/web/fetch');
const { HeaderList, parseHead } = require('internal/web/fetch/header_list');

/** @typedef {import('internal/web/fetch').Outgoing} Outgoing */
/** @typedef {InstanceType<typeof import('internal/web/fetch/operation').Operation>} Operation */

const client = binding('http_client');
const PIECE_SIZE = 64 * 1024;
const UNKNOWN_LENGTH = -1;
const FIRST_FINAL_STATUS = 200;
// https://fetch.spec.whatwg.org/#port-blocking
const BAD_PORTS = new Set([
  1, 7, 9, 11, 13, 15, 17, 19, 20, 21, 22, 23, 25, 37, 42, 43, 53, 69, 77, 79, 87, 95, 101, 102, 103, 104, 109, 110, 111, 113, 115, 117, 119, 123, 135,
  137, 139, 143, 161, 179, 389, 427, 465, 512, 513, 514, 515, 526, 530, 531, 532, 540, 548, 554, 556, 563, 587, 601, 636, 989, 990, 993, 995, 1719,
  1720, 1723, 2049, 3659, 4045, 4190, 5060, 5061, 6000, 6566, 6665, 6666, 6667, 6668, 6669, 6679, 6697, 10080,
]);

/** https://w3c.github.io/webappsec-referrer-policy/#determine-requests-referrer @param {Outgoing} request @returns {string | undefined} */
function referrerOf({ url, options }) {
  if (!/^https?:/.test(options.referrer)) return undefined;
  const source = Object.assign(new (require('internal/web/url').URL)(options.referrer), { username: '', password: '', hash: '' });
  const policy = options.referrerPolicy || 'strict-origin-when-cross-origin';
  const isSame = source.origin === url.origin, isDowngrade = source.protocol === 'https:' && url.protocol === 'http:';
  if (policy === 'no-referrer' || (policy === 'same-origin' && !isSame) || (isDowngrade && /^strict|downgrade$/.test(policy))) return undefined;
  return policy === 'origin' || policy === 'strict-origin' || (policy.endsWith('cross-origin') && !isSame) ? `${source.origin}/` : source.href;
}

/** @param {Outgoing} request @returns {string[]} */
function linesToSend(request) {
  const headers = new HeaderList([...request.headers.lines]), { cache, mode } = request.options, referrer = referrerOf(request);
  headers.delete('host');
  headers.delete('expect'); // the body is sent at once
  headers.addDefault('accept', '*/*');
  headers.addDefault('accept-language', '*');
  headers.addDefault('sec-fetch-mode', mode);
  headers.addDefault('user-agent', 'mayfly');
  headers.addDefault('accept-encoding', binding('zlib') && headers.get('range') === undefined ? 'gzip, deflate, br' : 'identity');
  if (referrer !== undefined) headers.addDefault('referer', referrer);
  if (cache === 'no-cache') headers.addDefault('cache-control', 'max-age=0');
  if (cache === 'no-store' || cache === 'reload') ['pragma', 'cache-control'].forEach((name) => headers.addDefault(name, 'no-cache'));
  return headers.lines;
}

/** @param {Outgoing} request @returns {number | undefined} */
function bodyLength({ method, headers, body }) {
  if (body === null) return ['POST', 'PUT', 'PATCH'].includes(method) ? 0 : undefined;
  const declared = headers.get('content-length');
  if (declared !== undefined && !/^\d{1,15}$/.test(declared)) throw failure('UND_ERR_INVALID_ARG', 'invalid content-length header');
  return declared !== undefined ? Number(declared) : ArrayBuffer.isView(body) ? body.length : UNKNOWN_LENGTH;
}

/** @param {object} handle @param {Uint8Array} bytes @returns {Promise<boolean>} whether the connection would take more */
async function writeAll(handle, bytes) {
  let goesOn = true;
  for (let at = 0; at < bytes.length; at += PIECE_SIZE) goesOn = await client.write(handle, bytes.subarray(at, at + PIECE_SIZE));
  return goesOn;
}

/** @typedef {import('internal/web/fetch').Pieces} Pieces */

/** @param {object} handle @param {Outgoing['body'] | Pieces} body @param {Operation} operation */
async function upload(handle, body, operation) {
  if (ArrayBuffer.isView(body)) {
    await writeAll(handle, body);
  } else if (body !== null) {
    const next = typeof body === 'function' ? body : operation.piecesOf(body);
    for (let piece; (piece = await next()) !== null; ) {
      // Until the response has ended, it is for that to say what became of the request.
      if (!(await writeAll(handle, piece)) && operation.sending) return;
    }
  }
  await client.write(handle);
}

/**
 * What node:http can ask for besides.
 * @typedef {object} Extras
 * @property {number} [headLimit]
 * @property {number} [family] 4 or 6
 * @property {boolean} [hasOwnConnection]
 * @property {(refer: (keepsLoopAlive: boolean) => void) => void} [onOpen]
 * @property {(head: ReturnType<typeof parseHead>) => void} [onInterim] gets each head with a status of 1xx
 */

/**
 * Sends just what it is given, for node:http too. `trailers` gives their lines, if any, once the body has been read.
 * @param {{origin: string, method: string, target: string, lines: string[], length: number | undefined, body: Outgoing['body'] | Pieces}} request
 * @param {Operation} operation @param {Extras} [extras]
 * @returns {Promise<ReturnType<typeof parseHead> & {read: Pieces, trailers: () => string | undefined}>}
 */
async function exchange({ origin, method, target, lines, length, body }, operation, extras) {
  if (client === undefined) throw failure('ERR_FEATURE_UNAVAILABLE_ON_PLATFORM', 'This build of Mayfly has no network, as libcurl was missing');
  operation.throwIfAborted();
  const handle = client.open(origin, method, target, lines, length, extras);
  extras?.onOpen?.((keepsLoopAlive) => client.refer(handle, keepsLoopAlive));
  /** Why it was closed from this side, after which a read gives null. @type {{reason: unknown} | undefined} */
  let closure;
  /** @param {unknown} reason */
  const close = (reason) => {
    closure ??= { reason };
    client.close(handle);
  };
  /** @type {string | undefined} */
  let trailers;
  let hasHead = false;
  /** @returns {Promise<any>} */
  const read = async () => {
    const piece = closure ? null : await client.read(handle);
    if (closure) throw closure.reason;
    if (piece === false) operation.sending = sending;
    if (!hasHead || typeof piece !== 'string') return piece === false ? null : piece;
    trailers = piece;
    return read();
  };
  operation.onStop(close);
  const sending = length === undefined ? undefined : upload(handle, body, operation).catch(close);
  let head;
  while ((head = parseHead(await read())).status < FIRST_FINAL_STATUS) extras?.onInterim?.(head);
  hasHead = true;
  return { ...head, read, trailers: () => trailers };
}

/** @param {Outgoing} request @param {Operation} operation @returns {Promise<import('internal/web/fetch').Incoming>} */
async function send(request, operation) {
  const { url, method, body } = request, length = bodyLength(request);
  if (BAD_PORTS.has(Number(url.port))) throw failure('ERR_BAD_PORT', 'bad port');
  const target = url.href.slice(url.origin.length).split('#', 1)[0];
  const { status, statusText, headers, read } = await exchange({ origin: url.origin, method, target, lines: linesToSend(request), length, body }, operation);
  const isCoded = headers.get('content-encoding') !== undefined;
  return { status, statusText, headers, body: isCoded ? require('internal/web/fetch/decoding').decode(read, headers, operation) : read };
}

module.exports = { exchange, send };
