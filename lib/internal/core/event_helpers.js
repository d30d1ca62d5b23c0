// The functions of node:events that are not on every emitter's path.
'use strict';

const EventEmitter = require('events');
const { isTarget } = binding('listeners');
const { nextTick } = binding('loop');

/** @returns {typeof import('./errors')} */
function errors() {
  return require('internal/core/errors');
}

/**
 * @param {any} emitter an EventEmitter or an EventTarget
 * @param {string | symbol} type
 * @param {Function} listener
 * @returns {() => void} removes it
 */
function listen(emitter, type, listener) {
  if (typeof emitter?.on === 'function') {
    emitter.on(type, listener);
    return () => emitter.removeListener?.(type, listener); // packages pass wrappers that have none
  }
  if (typeof emitter?.addEventListener !== 'function') throw errors().invalidType('emitter', 'EventEmitter', emitter);
  emitter.addEventListener(type, listener);
  return () => emitter.removeEventListener(type, listener);
}

/**
 * Listens for an event, and for what would mean that it is not coming.
 * @param {any} emitter
 * @param {string | symbol} type
 * @param {AbortSignal | undefined} signal
 * @param {(args: unknown[]) => void} onEvent
 * @param {(error: unknown) => void} onFailure
 * @returns {(() => void)[]} what removes each listener
 */
function watch(emitter, type, signal, onEvent, onFailure) {
  const abortError = () => new (errors().AbortError)(undefined, { cause: signal.reason });
  if (signal !== undefined) errors().validateAbortSignal(signal, 'options.signal');
  if (signal?.aborted) throw abortError();
  const removers = [listen(emitter, type, (...args) => onEvent(args))];
  if (type !== 'error' && typeof emitter.on === 'function') removers.push(listen(emitter, 'error', onFailure));
  if (signal) removers.push(listen(signal, 'abort', () => onFailure(abortError())));
  return removers;
}

/** @type {(emitter: any, type: string | symbol, options?: {signal?: AbortSignal}) => Promise<unknown[]>} */
function once(emitter, type, options) {
  return new Promise((resolve, reject) => {
    const finishWith = (settle) => (result) => {
      for (const remove of removers) remove();
      settle(result);
    };
    const removers = watch(emitter, type, options?.signal, finishWith(resolve), finishWith(reject));
  });
}

/** @type {(emitter: any, type: string | symbol, options?: object) => AsyncIterableIterator<unknown[]>} */
function on(emitter, type, options) {
  const unread = [];
  const readers = [];
  let failure;
  let isFinished = false;
  let isPaused = false;
  const highWaterMark = options?.highWaterMark ?? options?.highWatermark ?? Infinity;
  const lowWaterMark = options?.lowWaterMark ?? options?.lowWatermark ?? 1;

  /** Slows an emitter that gets too far ahead of the reader. */
  const pace = () => {
    if (isPaused ? unread.length >= lowWaterMark : unread.length <= highWaterMark) return;
    isPaused = !isPaused;
    emitter[isPaused ? 'pause' : 'resume']();
  };
  const finish = () => {
    isFinished = true;
    for (const remove of removers.splice(0)) remove();
    for (const reader of readers.splice(0)) reader.resolve({ value: undefined, done: true });
  };
  const fail = (error) => {
    if (readers.length > 0) readers.shift().reject(error);
    else failure = { error };
    finish();
  };
  const take = (value) => {
    if (readers.length > 0) readers.shift().resolve({ value, done: false });
    else unread.push(value);
    pace();
  };
  const removers = watch(emitter, type, options?.signal, take, fail);
  for (const closing of options?.close ?? []) removers.push(listen(emitter, closing, finish));

  return {
    async next() {
      if (unread.length > 0) {
        const value = unread.shift();
        pace();
        return { value, done: false };
      }
      if (failure) {
        const { error } = failure;
        failure = undefined;
        throw error;
      }
      if (isFinished) return { value: undefined, done: true };
      return new Promise((resolve, reject) => readers.push({ resolve, reject }));
    },
    async return() {
      finish();
      return { value: undefined, done: true };
    },
    throw: fail,
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

/**
 * @param {unknown} emitter
 * @returns {Error}
 */
function notAnEmitter(emitter) {
  return errors().invalidType('emitter', ['EventEmitter', 'EventTarget'], emitter);
}

/** @type {(emitter: any, type: string | symbol) => Function[]} */
function getEventListeners(emitter, type) {
  if (typeof emitter?.listeners === 'function') return emitter.listeners(type);
  if (!isTarget(emitter)) throw notAnEmitter(emitter);
  return require('internal/web/event_target').listenersOf(emitter, type);
}

/** @type {(emitter: any) => number} */
function getMaxListeners(emitter) {
  if (isTarget(emitter)) return require('internal/web/event_target').getMaxListeners.call(emitter);
  if (typeof emitter?.getMaxListeners !== 'function') throw notAnEmitter(emitter);
  return emitter.getMaxListeners();
}

/** @type {(limit: number | undefined, emitters: any[]) => void} */
function setMaxListeners(limit = EventEmitter.defaultMaxListeners, emitters) {
  errors().validateNumber(limit, 'setMaxListeners', 0);
  if (emitters.length === 0) EventEmitter.defaultMaxListeners = limit;
  for (const emitter of emitters) {
    if (isTarget(emitter)) require('internal/web/event_target').setMaxListeners.call(emitter, limit);
    else if (typeof emitter?.setMaxListeners === 'function') emitter.setMaxListeners(limit);
    else throw notAnEmitter(emitter);
  }
}

/** @type {(signal: AbortSignal, listener: Function) => Disposable} */
function addAbortListener(signal, listener) {
  errors().validateAbortSignal(signal ?? null, 'signal');
  errors().validateFunction(listener, 'listener');
  if (signal.aborted) nextTick(listener);
  else signal.addEventListener('abort', listener, { once: true });
  return { [Symbol.dispose]: () => signal.removeEventListener('abort', listener) };
}

/** @type {(emitter: EventEmitter, type: string | symbol, list: Function[], limit: number) => void} */
function warnOfLeak(emitter, type, list, limit) {
  list.warned = true;
  const finding = `${list.length} ${String(type)} listeners added to [${emitter.constructor?.name}]`;
  const advice = `MaxListeners is ${limit}. Use emitter.setMaxListeners() to increase limit`;
  const warning = new Error(`Possible EventEmitter memory leak detected. ${finding}. ${advice}`);
  Object.assign(warning, { name: 'MaxListenersExceededWarning', emitter, type, count: list.length });
  require('process').emitWarning(warning);
}

/**
 * @param {unknown} context what was emitted as 'error' with no listener
 * @returns {unknown}
 */
function unhandledError(context) {
  if (errors().isError(context)) return context;
  let shown = context;
  try {
    shown = require('util').inspect(context);
  } catch {
    // its own way of being inspected is broken
  }
  const message = `Unhandled error. (${shown})`;
  return Object.assign(errors().codedError(Error, 'ERR_UNHANDLED_ERROR', message), { context });
}

/** @type {(emitter: EventEmitter, result: any, type: string | symbol, args: unknown[], capturesKey: symbol) => void} */
function catchRejection(emitter, result, type, args, capturesKey) {
  if (typeof result?.then !== 'function') return;
  const report = (error) => {
    const handler = emitter[EventEmitter.captureRejectionSymbol];
    if (typeof handler === 'function') {
      handler.call(emitter, error, type, ...args);
      return;
    }
    emitter[capturesKey] = false;
    try {
      emitter.emit('error', error);
    } finally {
      emitter[capturesKey] = true;
    }
  };
  result.then(undefined, (error) => nextTick(report, error));
}

module.exports = {
  once,
  on,
  getEventListeners,
  getMaxListeners,
  setMaxListeners,
  addAbortListener,
  warnOfLeak,
  unhandledError,
  catchRejection,
};
