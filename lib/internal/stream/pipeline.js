// pipeline(): joins streams of any kind, iterables and functions. The first failure destroys every unfinished stage.
// The callback is called once, when each join has reported.
'use strict';

const { addAbortListener } = /** @type {any} */ (require('events'));
const { codedError, describeType, invalidType, validateAbortSignal, validateFunction } = require('internal/core/errors');
const { codes, ignore } = require('internal/stream/common');
const { PassThrough } = require('internal/stream/duplex');
const { abortErrorOf, finished } = require('internal/stream/finished');
const { iterate } = require('internal/stream/iteration');
const { destroyAny } = require('internal/stream/lifecycle');
const status = require('internal/stream/status');
const { nextTick } = binding('loop');

/** @typedef {import('./common').AnyStream} AnyStream */
/** @typedef {import('./common').Callback} Callback */

const SOURCE_TYPES = ['Readable', 'Iterable', 'AsyncIterable', 'ReadableStream', 'TransformStream'];

/** @param {string} expected @param {string} name @param {unknown} value */
function invalidReturn(expected, name, value) {
  const message = `Expected ${expected} to be returned from the "${name}" function but got ${describeType(value)}.`;
  return codedError(TypeError, 'ERR_INVALID_RETURN_VALUE', message);
}

/** @param {any} error */
const isPrematureClose = (error) => error?.code === 'ERR_STREAM_PREMATURE_CLOSE';

/** @param {any} source @returns {any} something that `for await` takes */
function iterableOf(source) {
  if (status.isWebTransform(source)) return source.readable;
  if (status.isIterable(source)) return source;
  if (status.hasReadableSide(source)) return iterate(source);
  throw invalidType('val', SOURCE_TYPES, source);
}

/** @param {AsyncIterable<unknown>} source @param {AnyStream} destination @param {boolean} ends */
async function copyToNode(source, destination, ends) {
  /** @type {(value?: unknown) => void} */
  let wake = ignore;
  /** @type {{error: unknown} | undefined} */
  let outcome;
  const onDrain = () => wake();
  const nextEvent = async () => {
    if (!outcome) await new Promise((resolve) => (wake = resolve));
    if (outcome?.error) throw outcome.error;
  };
  destination.on('drain', onDrain);
  const stopWatching = finished(destination, { readable: false }, (/** @type {unknown} */ error) => {
    outcome = { error };
    wake();
  });
  try {
    if (destination.writableNeedDrain) await nextEvent();
    for await (const chunk of source) {
      if (destination.write(chunk)) continue;
      await nextEvent();
      if (outcome) throw new codes.ERR_STREAM_PREMATURE_CLOSE(); // something else has ended it
    }
    if (!ends) return;
    destination.end();
    if (!destination._isStdio) do await nextEvent(); while (!outcome);
  } finally {
    stopWatching();
    destination.removeListener('drain', onDrain);
  }
}

/** @param {AsyncIterable<unknown>} source @param {WritableStreamDefaultWriter} writer @param {boolean} ends */
async function copyToWeb(source, writer, ends) {
  try {
    for await (const chunk of source) {
      await writer.ready;
      writer.write(chunk).catch(ignore); // `ready` rejects too
    }
    await writer.ready;
    if (ends) await writer.close();
    else writer.releaseLock();
  } catch (error) {
    await writer.abort(error);
    throw error;
  }
}

class Pipeline {
  /** @type {any} */
  #error;
  /** @type {unknown} What a function at the end has returned. */
  #value;
  #pendingJoins = 0;
  #hasCalledBack = false;
  /** @type {((error: unknown) => void)[]} Each destroys a stage, unless that has finished. */
  #stoppers = [];
  /** @type {(() => void)[]} Each takes our listeners from a last stage that can still be read. */
  #releases = [];
  /** @type {AbortController | undefined} For stages that are functions. */
  #controller;
  /** @type {any} */
  #abortListener;
  #callback;

  /** @param {Callback} callback @param {AbortSignal | undefined} signal */
  constructor(callback, signal) {
    this.#callback = callback;
    if (signal) this.#abortListener = addAbortListener(signal, () => this.#report(abortErrorOf(signal)));
  }

  /** @param {any} error */
  #report(error) {
    // A stage that closed early, or was aborted, was likely a victim of the error that is reported next.
    if (error && (!this.#error || isPrematureClose(this.#error) || this.#error.name === 'AbortError')) {
      if (!this.#error || !isPrematureClose(error)) this.#error = error;
    }
    const isOver = this.#pendingJoins === 0;
    if (!this.#error && !isOver) return;
    for (const stop of this.#stoppers.splice(0)) stop(this.#error);
    this.#abortListener?.[Symbol.dispose]();
    this.#controller?.abort();
    if (!isOver || this.#hasCalledBack) return;
    this.#hasCalledBack = true;
    if (!this.#error) for (const release of this.#releases) release();
    nextTick(this.#callback, this.#error, this.#value);
  }

  /** @returns {Callback} for a join to report to */
  #expect() {
    this.#pendingJoins++;
    return (error) => {
      this.#pendingJoins--;
      this.#report(error);
    };
  }

  /** @param {Promise<void>} copying */
  #await(copying) {
    const report = this.#expect();
    copying.then(() => report(), report);
  }

  /** @param {AnyStream} stream @param {{readable: boolean, writable: boolean}} sides that the pipeline uses @param {boolean} ends */
  #supervise(stream, sides, ends) {
    let stopWatching = ignore;
    if (ends) {
      let isDone = false;
      stream.on('close', () => (isDone = true));
      stopWatching = finished(stream, sides, (/** @type {unknown} */ error) => (isDone = !error));
      this.#stoppers.push((error) => {
        const isAbandoned = !isDone && !stream._isStdio && (error || sides.readable);
        if (isAbandoned) destroyAny(stream, error || new codes.ERR_STREAM_DESTROYED('pipe'));
      });
    }
    /** @param {any} error */
    const onError = (error) => {
      if (error && error.name !== 'AbortError' && !isPrematureClose(error)) this.#report(error);
    };
    stream.on('error', onError);
    if (sides.readable || !(status.isReadable(stream) || stream._isStdio)) return;
    this.#releases.push(stopWatching, () => stream.removeListener('error', onError));
  }

  /** @param {AnyStream} source @param {AnyStream} destination @param {boolean} ends @param {boolean} isLast */
  #pipe(source, destination, ends, isLast) {
    let hasEnded = false;
    destination.on('close', () => hasEnded || !ends || this.#report(new codes.ERR_STREAM_PREMATURE_CLOSE()));
    source.pipe(destination, { end: false });
    const end = () => {
      hasEnded = true;
      destination.end();
    };
    if (ends && status.isReadableFinished(source)) nextTick(end);
    else if (ends) source.once('end', end);

    const reportSource = this.#expect();
    finished(source, { readable: true, writable: false }, (/** @type {unknown} */ error) => {
      const state = source._readableState;
      const canStillEnd = isPrematureClose(error) && state?.ended && !state.errored && !state.closeEmitted;
      if (canStillEnd) source.once('end', reportSource).once('error', reportSource);
      else reportSource(error);
    });
    if (!ends) return;
    const stopWatching = finished(destination, { readable: false, writable: true }, this.#expect());
    if (isLast && (status.isReadable(destination) || destination._isStdio)) this.#releases.push(stopWatching);
  }

  /** @param {Function} stage @param {unknown[]} inputs @returns {any} */
  #call(stage, ...inputs) {
    this.#controller ??= new (/** @type {any} */ (require('internal/web/abort')).AbortController)();
    return stage(...inputs, { signal: this.#controller?.signal });
  }

  /** @param {any} result of the last stage @returns {AnyStream} a stream that stands for it */
  #finishWith(result) {
    const output = Reflect.construct(PassThrough, [{ objectMode: true }]);
    if (typeof result?.then === 'function') {
      const report = this.#expect();
      const onValue = (/** @type {unknown} */ value) => {
        this.#value = value;
        output.end(value ?? undefined);
        report();
      };
      result.then(onValue, (/** @type {unknown} */ error) => {
        output.destroy(error);
        report(error);
      });
    } else if (status.isAsyncIterable(result) || status.isWebTransform(result)) {
      this.#await(copyToNode(iterableOf(result), output, true));
    } else throw invalidReturn('AsyncIterable or Promise', 'destination', result);
    this.#supervise(output, { readable: false, writable: true }, true);
    return output;
  }

  /** @param {any} stage @returns {any} */
  #open(stage) {
    if (typeof stage !== 'function') {
      const isSource = status.isIterable(stage) || status.hasReadableSide(stage) || status.isWebTransform(stage);
      return isSource ? stage : require('internal/stream/compose').duplexFrom(stage, 'body');
    }
    const source = this.#call(stage);
    if (!status.isIterable(source)) throw invalidReturn('Iterable, AsyncIterable or Stream', 'source', source);
    return source;
  }

  /** @param {any[]} stages @param {boolean} endsLast @returns {any} the last stream */
  connect(stages, endsLast) {
    /** @type {any} */
    let source;
    stages.forEach((stage, index) => {
      const isLast = index === stages.length - 1;
      const ends = !isLast || endsLast;
      const isUsable = typeof stage === 'function' || status.isNodeStream(stage) || status.isWebStream(stage);
      if (index > 0 && !isUsable) stage = require('internal/stream/compose').duplexFrom(stage, 'body');
      if (status.isNodeStream(stage)) {
        if (index > 0 && (stage.closed || stage.destroyed)) throw new codes.ERR_STREAM_UNABLE_TO_PIPE();
        this.#supervise(stage, { readable: !isLast, writable: index > 0 }, ends);
      }
      if (index === 0) {
        source = this.#open(stage);
      } else if (typeof stage === 'function') {
        source = this.#call(stage, iterableOf(source));
        if (isLast) source = this.#finishWith(source);
        else if (!status.isAsyncIterable(source)) throw invalidReturn('AsyncIterable', `transform[${index - 1}]`, source);
      } else {
        if (!status.isNodeStream(stage)) this.#await(copyToWeb(iterableOf(source), this.#writerOf(stage), ends));
        else if (status.hasReadableSide(source)) this.#pipe(source, stage, ends, isLast);
        else this.#await(copyToNode(iterableOf(source), stage, ends));
        source = stage;
      }
    });
    if (this.#pendingJoins === 0) this.#report(undefined);
    return source;
  }

  /** @param {any} stage a web stream @returns {WritableStreamDefaultWriter} */
  #writerOf(stage) {
    const writer = (status.isWebTransform(stage) ? stage.writable : stage).getWriter();
    this.#stoppers.push((error) => void (error && writer.abort(error).catch(ignore)));
    return writer;
  }
}

/** @param {any[]} stages @param {Callback} callback @param {{signal?: AbortSignal, end?: boolean}} [options] @returns {any} */
function runPipeline(stages, callback, options) {
  if (stages.length === 1 && Array.isArray(stages[0])) [stages] = stages;
  if (stages.length < 2) throw new codes.ERR_MISSING_ARGS('streams');
  validateAbortSignal(options?.signal, 'options.signal');
  return new Pipeline(callback, options?.signal).connect(stages, options?.end !== false);
}

/** @param {any[]} stages and then the callback */
function pipeline(...stages) {
  validateFunction(stages.at(-1), 'streams[stream.length - 1]');
  const callback = stages.pop();
  return runPipeline(stages, callback);
}

/** @param {any[]} stages and then any options @returns {Promise<unknown>} */
function whenPiped(...stages) {
  return new Promise((resolve, reject) => {
    const last = stages.at(-1);
    const isStage = status.isNodeStream(last) || status.isIterable(last) || status.isWebStream(last);
    const options = typeof last === 'object' && last !== null && !isStage ? stages.pop() : undefined;
    runPipeline(stages, (error, value) => (error ? reject(error) : resolve(value)), options);
  });
}

module.exports = { invalidReturn, pipeline, runPipeline, whenPiped };
