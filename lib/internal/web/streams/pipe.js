// Piping a readable stream to a writable one. https://streams.spec.whatwg.org/#readable-stream-pipe-to
// It makes no promise for a chunk: the pipe is its own read request, and the destination calls it back.
'use strict';
const { follow, newPromise, rejectPromise, resolvePromise, upon } = binding('streams');
const { invalidType, toDictionary } = require('internal/web/idl');
const { nothing, rejected, stateError } = require('internal/web/streams/common');
const { Reader } = require('internal/web/streams/readable_core');
const { requireWritable } = require('internal/web/streams/writable');
const { Writer } = require('internal/web/streams/writable_core');

/**
 * @typedef {import('internal/web/streams/readable_core').Readable} Readable
 * @typedef {import('internal/web/streams/writable_core').Writable} Writable
 * @typedef {{preventAbort: boolean, preventCancel: boolean, preventClose: boolean, signal: any}} Options
 * @typedef {{error: unknown} | undefined} Failure
 */

class Pipe {
  source;
  destination;
  #reader;
  #writer;
  /** @type {Promise<void>} */
  promise = newPromise();
  #isShuttingDown = false;
  #isFinished = false;
  /** From asking for a chunk until it is written. */
  #isReading = false;
  /** @type {unknown} */
  #heldChunk;
  /** The chunks that have been read, and whose writes are not over. */
  #unwritten = 0;
  /** @type {(() => void) | undefined} */
  #afterWrites;
  #stopListening = nothing;

  /** @param {Readable} source @param {Writable} destination @param {Options} options */
  constructor(source, destination, { preventAbort, preventCancel, preventClose, signal }) {
    this.source = source;
    this.destination = destination;
    this.#reader = new Reader(source);
    this.#writer = new Writer(destination);
    this.#writer.onReady = this.#step;
    source.isDisturbed = true;

    /** @param {unknown} error */
    const onAbort = (error) => {
      const stopBoth = () => {
        const aborted = !preventAbort && destination.state === 'writable' ? destination.abort(error) : undefined;
        const cancelled = !preventCancel && source.state === 'readable' ? source.cancel(error) : undefined;
        upon(cancelled, nothing, nothing);
        return follow(aborted, () => cancelled);
      };
      this.#shutDown(stopBoth, { error });
    };
    if (signal !== undefined) this.#stopListening = require('internal/web/abort').whenAborted(signal, onAbort);

    const onSourceError = (/** @type {unknown} */ error) => this.#shutDown(preventAbort ? undefined : () => destination.abort(error), { error });
    const onDestinationError = (/** @type {unknown} */ error) => this.#shutDown(preventCancel ? undefined : () => source.cancel(error), { error });
    const onSourceClosed = () => this.#shutDown(preventClose ? undefined : () => this.#closeDestination(), undefined);
    if (source.state === 'errored') onSourceError(source.storedError);
    else if (destination.state === 'errored') onDestinationError(destination.storedError);
    else if (source.state === 'closed') onSourceClosed();
    else if (destination.isClosing || destination.state === 'closed') onDestinationError(stateError('Destination WritableStream is closed'));
    upon(this.#reader.closed.promise, onSourceClosed, onSourceError);
    upon(this.#writer.closed.promise, nothing, onDestinationError);
    upon(undefined, this.#step);
  }

  #closeDestination() {
    const { destination } = this;
    if (destination.isClosing || destination.state === 'closed') return undefined;
    return destination.state === 'errored' ? rejected(destination.storedError) : destination.close();
  }

  #step = () => {
    const { destination } = this;
    if (this.#isReading || this.#isShuttingDown || destination.hasBackpressure || destination.state !== 'writable') return;
    this.#isReading = true;
    this.#reader.read(this);
  };

  /** The write waits for a job of its own, since enqueue() must not run the sink. @param {unknown} chunk */
  chunk(chunk) {
    this.#heldChunk = chunk;
    this.#unwritten++;
    upon(undefined, this.#write);
  }

  close() {}
  error() {}

  #write = () => {
    const { destination } = this, chunk = this.#heldChunk;
    this.#heldChunk = undefined;
    const size = this.#isFinished ? 0 : destination.measure(chunk);
    const isWritable = !this.#isFinished && destination.state === 'writable' && !destination.isClosing;
    if (isWritable) destination.write(chunk, size, this.#onWritten);
    else this.#onWritten();
    this.#isReading = false;
    this.#step();
  };

  #onWritten = () => {
    if (--this.#unwritten === 0 && this.#afterWrites !== undefined) upon(undefined, this.#afterWrites);
  };

  /** @param {(() => Promise<unknown> | undefined) | undefined} action @param {Failure} failure */
  #shutDown(action, failure) {
    if (this.#isShuttingDown) return;
    this.#isShuttingDown = true;
    const act = () => {
      // A read that was waiting may have been answered meanwhile.
      this.#afterWrites = waitsForWrites && this.#unwritten > 0 ? act : undefined;
      if (this.#afterWrites !== undefined) return;
      if (action === undefined) this.#finish(failure);
      else upon(action(), () => this.#finish(failure), (/** @type {unknown} */ error) => this.#finish({ error }));
    };
    const waitsForWrites = this.destination.state === 'writable' && !this.destination.isClosing;
    if (waitsForWrites) upon(undefined, act);
    else act();
  }

  /** @param {Failure} failure */
  #finish(failure) {
    this.#isFinished = true;
    this.#writer.release();
    this.#reader.release();
    this.#stopListening();
    if (failure) rejectPromise(this.promise, failure.error);
    else resolvePromise(this.promise, undefined);
  }
}

/** Neither is locked. @param {Readable} source @param {Writable} destination @param {Options} [options] */
function pipe(source, destination, options = { preventAbort: false, preventCancel: false, preventClose: false, signal: undefined }) {
  return new Pipe(source, destination, options).promise;
}

/** Throws if the arguments of pipeTo() or pipeThrough() are unfit. @param {Readable} source @param {unknown} writable @param {unknown} given */
function pipeChecked(source, writable, given) {
  const destination = requireWritable(writable, 'destination');
  const { preventAbort, preventCancel, preventClose, signal } = toDictionary(given, 'options');
  if (signal !== undefined && !require('internal/web/abort').isSignal(signal)) throw invalidType('options.signal', 'AbortSignal', signal);
  if (source.reader !== undefined) throw stateError('The ReadableStream is locked');
  if (destination.writer !== undefined) throw stateError('The WritableStream is locked');
  return pipe(source, destination, { preventAbort: !!preventAbort, preventCancel: !!preventCancel, preventClose: !!preventClose, signal });
}

module.exports = { pipe, pipeChecked };
