// Carries a request of node:http as fetch() would: to the host's answerer if there is one, or else to the network, where
// C checks the grants. Unlike fetch(), it follows no redirect and decodes nothing.
'use strict';

const { Buffer } = /** @type {any} */ (require('buffer'));
const { askHost, failure } = require('internal/web/fetch');
const { HeaderList } = require('internal/web/fetch/header_list');
const { exchange } = require('internal/web/fetch/network');
const { URL } = require('internal/web/url');

/** @typedef {import('internal/web/fetch').Pieces} Pieces */
/** @typedef {InstanceType<typeof import('internal/web/fetch/operation').Operation>} Operation */
/** @typedef {{origin: string, method: string, path: string, lines: string[], length: number | undefined, body: Pieces, isWhole: boolean}} Outgoing */
/** @typedef {{version: string, status: number, statusText: string, headers: InstanceType<typeof HeaderList>, read: Pieces, trailers?: () => string | undefined}} Incoming */

const LARGEST_LOAN = 1024 * 1024;

/** @param {Pieces} next @param {(piece: Uint8Array) => unknown} [take] */
async function drain(next, take) {
  for (let piece; (piece = await next()) !== null; ) take?.(piece);
}

/** A body that is still being written, on loan to the host. If the host declines, what it took is given again. */
class Loan {
  /** @type {ReturnType<Pieces>[] | undefined} Undefined once that has become too much, or will not be needed. */
  #taken = [];
  #takenBytes = 0;
  #isRecalled = false;
  /** @type {ReadableStreamDefaultController | undefined} */
  #controller;
  #next;
  #onFirstRead;

  /** @param {Pieces} next @param {() => void} [onFirstRead] */
  constructor(next, onFirstRead) {
    this.#next = next;
    this.#onFirstRead = onFirstRead;
    const start = (/** @type {ReadableStreamDefaultController} */ controller) => void (this.#controller = controller);
    /** @type {ReadableStream} */
    this.stream = new (/** @type {any} */ (require('stream/web')).ReadableStream)({ start, pull: () => this.#lend() }, { highWaterMark: 0 });
  }

  async #lend() {
    this.#onFirstRead?.();
    this.#onFirstRead = undefined;
    const coming = this.#next();
    this.#taken?.push(coming);
    const piece = await coming;
    if (this.#isRecalled) return;
    if ((this.#takenBytes += piece?.length ?? 0) > LARGEST_LOAN) this.#taken = undefined;
    if (piece === null) this.#controller?.close();
    else this.#controller?.enqueue(new Uint8Array(piece));
  }

  /** A stream that has gone to another worker would otherwise keep this one alive. */
  end() {
    this.#isRecalled = true;
    this.#controller?.error(failure('ERR_INVALID_STATE', 'The request is no longer with the host'));
  }

  /** @returns {Pieces} the whole body */
  recall() {
    const taken = this.#taken;
    if (!taken) throw failure('ERR_INVALID_STATE', 'The host read much of the body, and then did not answer');
    this.end();
    return () => taken.shift() ?? this.#next();
  }

  /** The host has answered. A body that it does not read is dropped, so that the request can finish. */
  writeOff() {
    this.#taken = undefined;
    if (!this.stream.locked) drain(this.#next).catch(() => {});
  }
}

/** @param {import('internal/web/fetch').Incoming} answer @param {Operation} operation @returns {Incoming} */
function fromAnswer({ status, statusText, headers, body }, operation) {
  // The body of a Response has been decoded already.
  if (headers.get('content-encoding') !== undefined) ['content-encoding', 'content-length'].forEach((name) => headers.delete(name));
  const pieces = ArrayBuffer.isView(body) ? [body] : [];
  const isStream = body !== null && !ArrayBuffer.isView(body);
  const read = isStream ? operation.piecesOf(/** @type {ReadableStream} */ (body)) : async () => pieces.pop() ?? null;
  return { version: '1.1', status, statusText, headers, read };
}

/** @param {Outgoing} request @param {Operation} operation @param {import('internal/web/fetch/network').Extras} extras @returns {Promise<Incoming>} */
async function send({ origin, method, path, lines, length, body: next, isWhole }, operation, extras) {
  let isStopped = false;
  operation.onStop(() => (isStopped = true));
  const base = new URL(origin);
  if (base.href !== `${base.origin}/`) throw require('internal/core/errors').invalidValue('options.host', origin);
  /** @type {Pieces | Uint8Array | null} */
  let body = next;
  if (length === undefined) {
    await drain(next);
    body = null;
  }
  if (binding('network').answerer() !== undefined && path[0] === '/') {
    /** @type {Uint8Array[]} */
    const pieces = [];
    if (body !== null && isWhole) await drain(next, (piece) => pieces.push(piece));
    // A host that reads the body has thereby asked for it.
    const invite = () => extras.onInterim?.({ version: '1.1', status: 100, statusText: 'Continue', headers: new HeaderList([]) });
    const headers = new HeaderList([...lines]);
    const loan = body === null || isWhole ? undefined : new Loan(next, headers.get('expect') === undefined ? undefined : invite);
    operation.onStop(() => loan?.end());
    /** @type {Uint8Array | null} */
    const whole = body === null || loan ? null : Buffer.concat(pieces);
    headers.delete('host');
    const asked = { url: new URL(base.origin + path), method, headers, body: loan?.stream ?? whole };
    const answer = await askHost(/** @type {any} */ (asked), operation);
    if (answer) loan?.writeOff();
    if (answer) return fromAnswer(answer, operation);
    body = loan?.recall() ?? whole;
  }
  if (isStopped) throw new (require('internal/core/errors').AbortError)();
  return exchange({ origin: base.origin, method, target: path, lines, length, body }, operation, extras);
}

module.exports = { send };
