// One call of fetch(), from its start to the end of its response's body: what has to stop if it is aborted.
'use strict';

/** @typedef {import('internal/web/fetch').Incoming['body']} Content */

/** A signal may outlive very many responses that were never read to their end. @type {FinalizationRegistry<() => void>} */
const abandoned = new FinalizationRegistry((stopListening) => stopListening());

/** Its own function, so that the listener holds nothing but the reference. @param {AbortSignal} signal @param {WeakRef<Operation>} weak */
function listen(signal, weak) {
  const listener = () => weak.deref()?.stop(signal.reason);
  signal.addEventListener('abort', listener);
  return () => signal.removeEventListener('abort', listener);
}

class Operation {
  /** @type {Set<(reason: unknown) => void>} */
  #stoppers = new Set();
  /** @type {(() => void) | undefined} */
  #stopListening;
  /** Set if the response has ended while the request's body was still being sent. @type {Promise<void> | undefined} */
  sending;

  /** @param {AbortSignal | undefined} signal */
  constructor(signal) {
    this.signal = signal;
    if (signal === undefined || signal.aborted) return;
    this.#stopListening = listen(signal, new WeakRef(this));
    abandoned.register(this, this.#stopListening, this);
  }

  throwIfAborted() {
    if (this.signal?.aborted) throw this.signal.reason;
  }

  /** @param {(reason: unknown) => void} stopper is called by the next stop() */
  onStop(stopper) {
    this.#stoppers.add(stopper);
  }

  /** Ends whatever is under way. @param {unknown} [reason] */
  stop(reason) {
    const stoppers = this.#stoppers;
    this.#stoppers = new Set();
    for (const stopper of stoppers) stopper(reason);
  }

  /** The same, for good. @param {unknown} [reason] */
  finish(reason) {
    this.stop(reason);
    if (this.#stopListening === undefined) return;
    this.#stopListening();
    abandoned.unregister(this);
  }

  /** @template T @param {T | Promise<T>} outcome @returns {Promise<T>} which a stop() rejects */
  race(outcome) {
    return new Promise((resolve, reject) => {
      this.onStop(reject);
      Promise.resolve(outcome).then(resolve, reject).then(() => this.#stoppers.delete(reject));
    });
  }

  /** @param {Content} content which will not be read @param {unknown} [reason] */
  discard(content, reason) {
    if (typeof content === 'function') this.stop(reason);
    else if (content !== null && !ArrayBuffer.isView(content) && !content.locked) content.cancel(reason).catch(() => {});
  }

  /** @param {ReadableStream} stream @returns {import('internal/web/fetch').Pieces} */
  piecesOf(stream) {
    const reader = stream.getReader();
    this.onStop((reason) => reader.cancel(reason).catch(() => {}));
    return async () => {
      const { value, done } = await reader.read();
      if (!done && binding('util').typedArrayName(value) !== 'Uint8Array') throw new TypeError('Received non-Uint8Array chunk');
      return done ? null : binding('streams').copyView(value);
    };
  }

  /** @param {Content} content @returns {Uint8Array | ReadableStream | null} */
  toBody(content) {
    if (content === null || ArrayBuffer.isView(content)) return content;
    const next = typeof content === 'function' ? content : this.piecesOf(content);
    const pull = async () => {
      try {
        let piece;
        do piece = await next();
        while (piece?.length === 0);
        if (!source.isOpen) return;
        if (piece !== null) return void source.enqueue(piece);
        source.end();
        if (this.sending) await this.sending;
        this.finish();
      } catch (cause) {
        this.finish(new TypeError('terminated', { cause }));
      }
    };
    const { ByteSource } = require('internal/web/streams/byte_source');
    const source = new ByteSource({ pull, cancel: (/** @type {unknown} */ reason) => this.finish(reason) }, 0).start();
    this.onStop((reason) => source.isOpen && source.error(reason));
    return /** @type {any} */ (require('internal/web/streams/readable').wrapReadable(source.stream));
  }
}

module.exports = { Operation };
