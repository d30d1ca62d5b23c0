// readable.pipe() and unpipe(). The source is paused while any destination is full, and those are in
// `awaitDrainWriters`. A pipe's listeners all go when its destination gets 'unpipe'.
'use strict';

const { Subscriptions, listenFirst } = require('internal/stream/common');
const { fail } = require('internal/stream/lifecycle');
const { nextTick } = binding('loop');

/** @typedef {import('./common').AnyStream} AnyStream */

/** @param {AnyStream} source @param {AnyStream} destination which has room again, or has gone */
function release(source, destination) {
  const state = source._readableState;
  if (state.multiAwaitDrain) state.awaitDrainWriters.delete(destination);
  else if (state.awaitDrainWriters === destination) state.awaitDrainWriters = null;
  const isHeld = state.multiAwaitDrain ? state.awaitDrainWriters.size > 0 : state.awaitDrainWriters !== null;
  if (!isHeld && source.listenerCount('data') > 0) source.resume();
}

/** A pipe's own listener must not count as handling the error. @param {AnyStream} destination @param {unknown} error */
function raiseIfUnheard(destination, error) {
  if (destination.listenerCount?.('error') !== 0) return;
  const state = destination._writableState ?? destination._readableState;
  if (state && !state.errorEmitted) fail(destination, error);
  else destination.emit('error', error);
}

/** @this {AnyStream} @param {AnyStream} destination @param {{end?: boolean}} [options] */
function pipe(destination, options) {
  const source = this;
  const state = source._readableState;
  if (state.pipes.length === 1 && !state.multiAwaitDrain) {
    state.multiAwaitDrain = true;
    state.awaitDrainWriters = new Set(state.awaitDrainWriters ? [state.awaitDrainWriters] : []);
  }
  state.pipes.push(destination);

  const listeners = new Subscriptions();
  let isConnected = true;
  let listensForDrain = false;
  const disconnect = () => void source.unpipe(destination);
  const onEnd = options?.end === false || destination._isStdio ? disconnect : () => void destination.end();

  function awaitDrain() {
    if (!isConnected) return; // the write itself has unpiped it
    if (state.multiAwaitDrain) state.awaitDrainWriters.add(destination);
    else state.awaitDrainWriters = destination;
    source.pause();
    if (!listensForDrain) listeners.add(destination, 'drain', () => release(source, destination));
    listensForDrain = true;
  }

  /** @param {unknown} chunk */
  function onData(chunk) {
    try {
      if (destination.write(chunk) === false) awaitDrain();
    } catch (error) {
      if (typeof destination.destroy !== 'function') throw error;
      destination.destroy(error); // such as an object for a stream of bytes
    }
  }

  /** @param {unknown} error */
  function onError(error) {
    disconnect();
    destination.removeListener('error', onError);
    raiseIfUnheard(destination, error);
  }

  /** @param {AnyStream} from @param {{hasUnpiped: boolean}} [notice] which undoes one pipe, if there are two alike */
  function onUnpipe(from, notice) {
    if (from !== source || notice?.hasUnpiped !== false) return;
    notice.hasUnpiped = true;
    isConnected = false;
    listeners.clear();
    destination.removeListener('error', onError);
    source.removeListener('end', onEnd);
    const owesDrain = listensForDrain && state.awaitDrainWriters && (destination._writableState?.needDrain ?? true);
    if (owesDrain) release(source, destination);
  }

  if (state.endEmitted) nextTick(onEnd);
  else source.once('end', onEnd);
  listeners.add(destination, 'unpipe', onUnpipe);
  listeners.add(source, 'data', onData);
  listenFirst(destination, 'error', onError);
  listeners.add(destination, 'close', disconnect);
  listeners.add(destination, 'finish', disconnect);
  destination.emit('pipe', source);
  if (destination.writableNeedDrain === true) awaitDrain();
  else if (!state.flowing) source.resume();
  return destination;
}

/** @this {AnyStream} @param {AnyStream} [destination] by default, all */
function unpipe(destination) {
  const { pipes } = this._readableState;
  const index = pipes.indexOf(destination);
  if (pipes.length === 0 || (destination && index < 0)) return this;
  const removed = destination ? pipes.splice(index, 1) : pipes.splice(0);
  if (pipes.length === 0) this.pause();
  for (const each of removed) each.emit('unpipe', this, { hasUnpiped: false });
  return this;
}

module.exports = { pipe, unpipe };
