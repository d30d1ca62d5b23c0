// Standard input: the process's own, and both ends of a worker's. It is read only as fast as it is consumed, and keeps
// its worker alive only while something is consuming it.
'use strict';

const { Buffer } = /** @type {any} */ (require('buffer'));
const { defineMembers, inherit } = require('internal/stream/common');
const { Readable } = require('internal/stream/readable');
const { Writable } = require('internal/stream/writable');
const { nextTick, ref, unref } = binding('loop');

/** @typedef {import('../../stream/common').AnyStream} AnyStream */
/** @typedef {import('../../stream/common').Callback} Callback */

/** @param {AnyStream} stream @param {(isWanted: boolean) => void} listener is told now and then @returns {() => void} tells it now */
function followDemand(stream, listener) {
  const state = stream._readableState;
  const review = () => listener(state.reading && !state.destroyed && (state.paused !== true || state.readableListening));
  for (const type of ['pause', 'resume', 'close']) stream.on(type, () => nextTick(review));
  stream.on('newListener', (/** @type {unknown} */ type) => type === 'readable' && nextTick(review));
  return review;
}

/** @this {AnyStream} */
function StandardInput() {
  const stream = /** @type {AnyStream} */ (this);
  let isRefed = true;
  /** A read that is under way keeps the loop alive, so while nothing wants its result, that is cancelled out. */
  let isCancelledOut = false;
  let isReading = false;
  /** @param {boolean} cancelsOut */
  const cancelOut = (cancelsOut) => {
    if (cancelsOut !== isCancelledOut) (cancelsOut ? unref : ref)();
    isCancelledOut = cancelsOut;
  };
  /** @param {() => void} deliver */
  const finishRead = (deliver) => {
    isReading = false;
    cancelOut(false);
    nextTick(deliver);
  };
  Readable.call(stream);
  const review = followDemand(stream, (isWanted) => {
    if (isWanted && !isReading) {
      isReading = true;
      binding('stdio').read().then(
        (/** @type {ArrayBuffer} */ bytes) => finishRead(() => stream.push(bytes.byteLength === 0 ? null : Buffer.from(bytes))),
        (/** @type {unknown} */ error) => finishRead(() => stream.destroy(error)),
      );
    }
    cancelOut(isReading && !(isWanted && isRefed));
  });
  stream.fd = 0;
  stream._read = review;
  stream._setRef = (/** @type {boolean} */ wanted) => {
    isRefed = wanted;
    review();
    return stream;
  };
}
inherit(StandardInput, Readable);

defineMembers(StandardInput.prototype, {
  ref() {
    return this._setRef(true);
  },
  unref() {
    return this._setRef(false);
  },
});

/**
 * The parent's end of a worker's standard input. The worker answers with how many bytes it has taken.
 * @param {any} port
 * @returns {AnyStream}
 */
function writableToPort(port) {
  let untaken = 0;
  let isClosed = false;
  /** @type {Callback | undefined} */
  let held;
  const release = () => {
    const callback = held;
    if (!isClosed && untaken >= stream.writableHighWaterMark) return;
    held = undefined;
    callback?.();
  };
  const stream = Reflect.construct(Writable, [{
    write(/** @type {Uint8Array} */ chunk, /** @type {string} */ encoding, /** @type {Callback} */ callback) {
      const copy = new Uint8Array(chunk); // or the whole of its ArrayBuffer would be sent
      untaken += copy.length;
      port.postMessage(copy, [copy.buffer]);
      held = callback;
      release();
    },
    destroy(/** @type {unknown} */ error, /** @type {Callback} */ callback) {
      port.postMessage(null);
      callback(error);
    },
  }]);
  port.on('message', (/** @type {number} */ taken) => {
    untaken -= taken;
    release();
  });
  port.on('close', () => {
    isClosed = true;
    release();
  });
  port.unref();
  return stream;
}

/** @param {any} port undefined if the worker was given no input @returns {AnyStream} the worker's end */
function readableFromPort(port) {
  const stream = Reflect.construct(Readable, []);
  if (!port) return Object.assign(stream, { _read: () => stream.push(null) });
  let taken = 0;
  const review = followDemand(stream, (isWanted) => (isWanted ? port.ref() : port.unref()));
  port.on('message', (/** @type {Uint8Array | null} */ chunk) => {
    taken += chunk?.length ?? 0;
    stream.push(chunk);
    review();
  });
  stream._read = () => {
    if (taken > 0) port.postMessage(taken);
    taken = 0;
    review();
  };
  review();
  return stream;
}

module.exports = { StandardInput, readableFromPort, writableToPort };
