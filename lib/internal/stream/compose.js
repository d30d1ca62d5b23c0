// Duplex.from() and compose(): a Duplex that writes to one thing and reads from another.
'use strict';

const { AbortError, invalidType, invalidValue } = require('internal/core/errors');
const { codes, ignore } = require('internal/stream/common');
const { Duplex } = require('internal/stream/duplex');
const { abortErrorOf, finished } = require('internal/stream/finished');
const { from } = require('internal/stream/from');
const { destroyAny } = require('internal/stream/lifecycle');
const { invalidReturn, runPipeline } = require('internal/stream/pipeline');
const status = require('internal/stream/status');
const { nextTick } = binding('loop');

/** @typedef {import('./common').AnyStream} AnyStream */
/** @typedef {import('./common').Callback} Callback */

const BODY_TYPES = ['Blob', 'ReadableStream', 'WritableStream', 'Stream', 'Iterable', 'AsyncIterable', 'Function', '{ readable, writable } pair', 'Promise'];

/** @param {import('./common').Options} options @returns {AnyStream} */
const newDuplex = (options) => Reflect.construct(Duplex, [options]);

/** @param {AnyStream} duplex @param {AnyStream} sink */
function forwardWrites(duplex, sink) {
  /** @type {Callback | undefined} */
  let waiting;
  const wake = () => {
    const callback = waiting;
    waiting = undefined;
    callback?.();
  };
  duplex._write = (/** @type {unknown} */ chunk, /** @type {string} */ encoding, /** @type {Callback} */ callback) => {
    if (sink.write(chunk, encoding)) callback();
    else waiting = callback;
  };
  duplex._final = (/** @type {Callback} */ callback) => {
    if (sink.writableFinished) return callback();
    waiting = callback;
    sink.end();
  };
  sink.on('drain', wake).on('finish', wake);
}

/** @param {AnyStream} duplex @param {AnyStream} source */
function forwardReads(duplex, source) {
  let isWanted = false;
  const pull = () => {
    for (let chunk; isWanted && (chunk = source.read()) !== null; ) {
      isWanted = false; // push() may call _read() again
      if (duplex.push(chunk)) isWanted = true;
    }
  };
  duplex._read = () => {
    isWanted = true;
    pull();
  };
  source.on('readable', pull).on('end', () => duplex.push(null));
}

/** @param {AnyStream | undefined} sink @param {AnyStream | undefined} source @returns {AnyStream} not yet tied to their fate */
function join(sink, source) {
  if (source && typeof source.read !== 'function') source = /** @type {any} */ (Duplex).wrap(source);
  const duplex = newDuplex({
    readable: Boolean(source),
    writable: Boolean(sink),
    readableObjectMode: Boolean(source?.readableObjectMode),
    writableObjectMode: Boolean(sink?.writableObjectMode),
  });
  if (sink) forwardWrites(duplex, sink);
  if (source) forwardReads(duplex, source);
  return duplex;
}

/** @param {AnyStream | undefined} sink @param {AnyStream | undefined} source @returns {AnyStream} */
function fromPair(sink, source) {
  if (!status.isWritable(sink)) sink = undefined;
  if (!status.isReadable(source)) source = undefined;
  const duplex = join(sink, source);
  const open = new Set([sink, source].filter(Boolean));
  for (const stream of open) {
    finished(stream, { writable: stream === sink, readable: stream === source }, (/** @type {unknown} */ error) => {
      open.delete(stream);
      if (error) duplex.destroy(error);
    });
  }
  duplex._destroy = (/** @type {unknown} */ error, /** @type {Callback} */ callback) => {
    const isComplete = duplex.readableEnded && duplex.writableFinished;
    if (!isComplete && open.size > 0) error ||= new AbortError();
    if (error) for (const stream of open) destroyAny(stream, error);
    callback(error);
  };
  return duplex;
}

/** What is written to a Duplex, for the function that is its body to iterate over. */
class Inbox {
  /** @type {PromiseWithResolvers<{chunk?: unknown, isEnd?: boolean, callback: Callback}>} */
  #next = Promise.withResolvers();
  /** @type {AbortController} */
  controller = new (/** @type {any} */ (require('internal/web/abort')).AbortController)();

  async *chunks() {
    for (const { signal } = this.controller; ; ) {
      if (signal.aborted) throw abortErrorOf(signal);
      const { chunk, isEnd, callback } = await this.#next.promise;
      this.#next = Promise.withResolvers();
      nextTick(callback);
      if (signal.aborted) throw abortErrorOf(signal);
      if (isEnd) return;
      yield chunk;
    }
  }

  /** @type {(chunk: unknown, encoding: string, callback: Callback) => void} */
  write = (chunk, encoding, callback) => this.#next.resolve({ chunk, callback });

  /** @type {(callback: Callback) => void} */
  final = (callback) => this.#next.resolve({ isEnd: true, callback });

  abort() {
    this.controller.abort();
    this.#next.resolve({ callback: ignore });
  }
}

/** @param {Function} body @param {string} name @returns {AnyStream} */
function fromFunction(body, name) {
  const inbox = new Inbox();
  const result = body(inbox.chunks(), { signal: inbox.controller.signal });
  if (status.isNodeStream(result) && status.hasWritableSide(result)) return duplexFrom(result, name);
  if (status.isIterable(result)) {
    const duplex = from(Duplex, result, { write: inbox.write, final: inbox.final });
    const closeIterator = duplex._destroy;
    duplex._destroy = (/** @type {unknown} */ error, /** @type {Callback} */ callback) => {
      inbox.abort(); // or the generator, if it is waiting for input, could not be closed
      closeIterator(error, (/** @type {unknown} */ outcome) => callback(error ?? (isAbort(outcome) ? null : outcome)));
    };
    return duplex;
  }
  if (typeof result?.then !== 'function') throw invalidReturn('Iterable, AsyncIterable or AsyncFunction', name, result);
  const outcome = Promise.resolve(result).then((value) => {
    if (value !== undefined && value !== null) throw invalidReturn('nully', 'body', value);
  });
  const duplex = newDuplex({
    objectMode: true,
    readable: false,
    write: inbox.write,
    final(/** @type {Callback} */ callback) {
      inbox.final(ignore);
      outcome.then(() => nextTick(callback), ignore);
    },
    destroy(/** @type {unknown} */ error, /** @type {Callback} */ callback) {
      inbox.abort();
      callback(error);
    },
  });
  outcome.catch((error) => destroyAny(duplex, error));
  return duplex;
}

/** @param {any} error */
const isAbort = (error) => error?.name === 'AbortError';

/** @param {PromiseLike<unknown>} promise @returns {AnyStream} */
function fromPromise(promise) {
  const duplex = newDuplex({ objectMode: true, writable: false, read: ignore });
  const onValue = (/** @type {unknown} */ value) => {
    if (value !== undefined && value !== null) duplex.push(value);
    duplex.push(null);
  };
  promise.then(onValue, (error) => destroyAny(duplex, error));
  return duplex;
}

/** @param {any} body @param {string} name @returns {AnyStream} */
function duplexFrom(body, name) {
  if (status.isNodeStream(body)) {
    const [isSource, isSink] = [status.hasReadableSide(body), status.hasWritableSide(body)];
    if (body._readableState && body._writableState) return body;
    return isSource && isSink && body._readableState ? body : fromPair(isSink ? body : undefined, isSource ? body : undefined);
  }
  if (status.isWebReadable(body)) return fromPair(undefined, require('internal/stream/web').readableFromWeb(body));
  if (status.isWebWritable(body)) return fromPair(require('internal/stream/web').writableFromWeb(body), undefined);
  if (typeof body === 'function') return fromFunction(body, name);
  if (typeof body?.arrayBuffer === 'function' && body instanceof /** @type {any} */ (require('buffer')).Blob) return fromPromise(body.arrayBuffer());
  if (status.isIterable(body)) return from(Duplex, body, { writable: false });
  if (status.isWebTransform(body)) return require('internal/stream/web').duplexFromWeb(body);
  if (typeof body?.writable === 'object' || typeof body?.readable === 'object') {
    const sideOf = (/** @type {any} */ side) => (!side || status.isNodeStream(side) ? side : duplexFrom(side, name));
    return fromPair(sideOf(body.writable), sideOf(body.readable));
  }
  if (typeof body?.then === 'function') return fromPromise(body);
  throw invalidType(name, BODY_TYPES, body);
}

/** @param {any} stage @param {number} index @returns {AnyStream} */
function nodeStreamOf(stage, index) {
  if (status.isNodeStream(stage)) return stage;
  const web = status.isWebStream(stage) && require('internal/stream/web');
  if (!web) return duplexFrom(stage, `streams[${index}]`);
  const adapt = status.isWebTransform(stage) ? web.duplexFromWeb : status.isWebReadable(stage) ? web.readableFromWeb : web.writableFromWeb;
  return adapt(stage, { objectMode: true });
}

/** @param {any[]} stages @returns {AnyStream} */
function compose(...stages) {
  if (stages.length === 0) throw new codes.ERR_MISSING_ARGS('streams');
  if (stages.length === 1) return duplexFrom(stages[0], 'body');
  const last = stages.length - 1;
  // A function in the middle is the pipeline's to call.
  const streams = stages.map((stage, index) => (typeof stage === 'function' && index > 0 && index < last ? stage : nodeStreamOf(stage, index)));
  streams.forEach((stream, index) => {
    if (typeof stream === 'function') return;
    if (index < last && !status.isReadable(stream)) throw invalidValue(`streams[${index}]`, stages[index], 'must be readable');
    if (index > 0 && !status.isWritable(stream)) throw invalidValue(`streams[${index}]`, stages[index], 'must be writable');
  });

  const [head, tail] = [streams[0], streams[last]];
  const isReadable = status.isReadable(tail);
  const isWritable = status.isWritable(head);
  const duplex = join(isWritable ? head : undefined, isReadable ? tail : undefined);
  let isFlowOver = false;
  /** @type {Callback | undefined} Of _final() or _destroy(), which wait for the whole pipeline. */
  let afterFlow;
  runPipeline(streams, (error) => {
    isFlowOver = true;
    if (afterFlow) afterFlow(error);
    else if (error || (!isReadable && !isWritable)) duplex.destroy(error);
  });
  if (isReadable) finished(tail, (/** @type {unknown} */ error) => error && isFlowOver && duplex.destroy(error));
  duplex._final = (/** @type {Callback} */ callback) => {
    if (isFlowOver) return callback();
    afterFlow = callback;
    head.end();
  };
  duplex._destroy = (/** @type {unknown} */ error, /** @type {Callback} */ callback) => {
    if (!isFlowOver && !(isReadable && duplex.readableEnded)) error ||= new AbortError();
    if (error || isFlowOver) destroyAny(tail, error);
    if (isFlowOver) return callback(error);
    afterFlow = (failure) => callback(error ?? failure);
    if (error) destroyAny(head, error);
  };
  return duplex;
}

module.exports = { compose, duplexFrom };
