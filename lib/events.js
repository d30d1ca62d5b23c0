// node:events. Listeners are kept in `_events`, as a function or an array of them, because packages look there.
'use strict';

const errorMonitor = Symbol('events.errorMonitor');
const captureRejectionSymbol = Symbol.for('nodejs.rejection');
const capturesKey = Symbol('kCapture');
/** A list of listeners that is longer than this is searched with the help of internal/core/listener_search. */
const SHORT_LIST = 32;
let defaultMaxListeners = 10;

/** @returns {typeof import('./internal/core/errors')} */
function errors() {
  return require('internal/core/errors');
}

/** @returns {typeof import('./internal/core/event_helpers')} */
function helpers() {
  return require('internal/core/event_helpers');
}

/**
 * A function rather than a class, since older code inherits with EventEmitter.call(this).
 * @param {{captureRejections?: boolean}} [options]
 */
function EventEmitter(options) {
  if (this._events === undefined || this._events === Object.getPrototypeOf(this)._events) {
    this._events = { __proto__: null };
    this._eventsCount = 0;
  }
  this._maxListeners ||= undefined;
  if (options?.captureRejections) {
    errors().validateBoolean(options.captureRejections, 'options.captureRejections');
    this[capturesKey] = true;
  }
}

/** @param {unknown} listener */
function checkListener(listener) {
  if (typeof listener !== 'function') throw errors().invalidType('listener', 'function', listener);
}

/**
 * @param {EventEmitter} emitter
 * @param {string | symbol} type
 * @param {Function} listener
 * @param {boolean} goesFirst
 * @returns {EventEmitter}
 */
function add(emitter, type, listener, goesFirst) {
  checkListener(listener);
  if (emitter._events === undefined) {
    emitter._events = { __proto__: null };
    emitter._eventsCount = 0;
  } else if (emitter._events.newListener !== undefined) {
    emitter.emit('newListener', type, listener.listener ?? listener);
  }
  const events = emitter._events;
  let list = events[type];
  if (list === undefined) {
    events[type] = listener;
    emitter._eventsCount++;
    return emitter;
  }
  if (typeof list === 'function') list = events[type] = [list];
  if (goesFirst) list.unshift(listener);
  else list.push(listener);
  if (list.length > SHORT_LIST) require('internal/core/listener_search').noteAddition(list, listener);
  const limit = emitter._maxListeners ?? defaultMaxListeners;
  if (limit > 0 && list.length > limit && !list.warned) helpers().warnOfLeak(emitter, type, list, limit);
  return emitter;
}

/**
 * @param {EventEmitter} emitter
 * @param {string | symbol} type
 * @param {Function} listener
 * @returns {Function}
 */
function wrapOnce(emitter, type, listener) {
  checkListener(listener);
  let hasFired = false;
  const onceWrapper = (...args) => {
    if (hasFired) return undefined;
    hasFired = true;
    emitter.removeListener(type, onceWrapper);
    return listener.apply(emitter, args);
  };
  onceWrapper.listener = listener;
  return onceWrapper;
}

/**
 * @param {EventEmitter} emitter
 * @param {string | symbol} type
 * @returns {Function[]} a copy
 */
function rawListeners(emitter, type) {
  const list = emitter._events?.[type];
  return list === undefined ? [] : typeof list === 'function' ? [list] : list.slice();
}

const { prototype } = EventEmitter;
Object.assign(prototype, {
  _events: undefined,
  _eventsCount: 0,
  _maxListeners: undefined,

  /**
   * @param {string | symbol} type
   * @param {...unknown} args
   * @returns {boolean} whether it had listeners
   */
  emit(type, ...args) {
    const events = this._events;
    if (type === 'error' && events?.[errorMonitor] !== undefined) this.emit(errorMonitor, ...args);
    const list = events?.[type];
    if (list === undefined) {
      if (type === 'error') throw args[0] instanceof Error ? args[0] : helpers().unhandledError(args[0]);
      return false;
    }
    if (typeof list === 'function') {
      const result = list.apply(this, args);
      if (result !== undefined && this[capturesKey]) helpers().catchRejection(this, result, type, args, capturesKey);
      return true;
    }
    const listeners = list.slice();
    for (let i = 0; i < listeners.length; i++) {
      const result = listeners[i].apply(this, args);
      if (result !== undefined && this[capturesKey]) helpers().catchRejection(this, result, type, args, capturesKey);
    }
    return true;
  },

  /** @type {(type: string | symbol, listener: Function) => EventEmitter} */
  addListener(type, listener) {
    return add(this, type, listener, false);
  },

  /** @type {(type: string | symbol, listener: Function) => EventEmitter} */
  prependListener(type, listener) {
    return add(this, type, listener, true);
  },

  /** @type {(type: string | symbol, listener: Function) => EventEmitter} */
  once(type, listener) {
    this.on(type, wrapOnce(this, type, listener));
    return this;
  },

  /** @type {(type: string | symbol, listener: Function) => EventEmitter} */
  prependOnceListener(type, listener) {
    this.prependListener(type, wrapOnce(this, type, listener));
    return this;
  },

  /** @type {(type: string | symbol, listener: Function) => EventEmitter} */
  removeListener(type, listener) {
    checkListener(listener);
    const events = this._events;
    const list = events?.[type];
    if (list === undefined) return this;
    if (typeof list === 'function') {
      if (list !== listener && list.listener !== listener) return this;
      if (--this._eventsCount === 0) this._events = { __proto__: null };
      else delete events[type];
    } else if (list.length > SHORT_LIST) {
      if (!require('internal/core/listener_search').removeLast(list, listener, SHORT_LIST)) return this;
    } else {
      const index = list.findLastIndex((each) => each === listener || each.listener === listener);
      if (index < 0) return this;
      list.splice(index, 1);
      if (list.length === 1) events[type] = list[0];
    }
    if (events.removeListener !== undefined) this.emit('removeListener', type, listener.listener ?? listener);
    return this;
  },

  /** @type {(...types: (string | symbol)[]) => EventEmitter} */
  removeAllListeners(...types) {
    if (this._events === undefined) return this;
    const others = () => Reflect.ownKeys(this._events).filter((type) => type !== 'removeListener');
    for (const type of types.length > 0 ? [types[0]] : [...others(), 'removeListener']) {
      for (const listener of rawListeners(this, type).reverse()) this.removeListener(type, listener);
    }
    return this;
  },

  /** @type {(type: string | symbol) => Function[]} */
  listeners(type) {
    return rawListeners(this, type).map((listener) => listener.listener ?? listener);
  },

  /** @type {(type: string | symbol) => Function[]} */
  rawListeners(type) {
    return rawListeners(this, type);
  },

  /** @type {(type: string | symbol, listener?: Function) => number} */
  listenerCount(type, listener) {
    const found = this._events?.[type] ?? [],
      list = typeof found === 'function' ? [found] : found;
    return (listener ? list.filter((each) => each === listener || each.listener === listener) : list).length;
  },

  /** @type {() => (string | symbol)[]} */
  eventNames() {
    return this._eventsCount > 0 ? Reflect.ownKeys(this._events) : [];
  },

  /** @type {(limit: number) => EventEmitter} */
  setMaxListeners(limit) {
    errors().validateNumber(limit, 'setMaxListeners', 0);
    this._maxListeners = limit;
    return this;
  },

  /** @type {() => number} */
  getMaxListeners() {
    return this._maxListeners ?? defaultMaxListeners;
  },
});
prototype.on = prototype.addListener;
prototype.off = prototype.removeListener;

Object.assign(EventEmitter, {
  EventEmitter,
  errorMonitor,
  captureRejectionSymbol,
  once: (emitter, type, options) => helpers().once(emitter, type, options),
  on: (emitter, type, options) => helpers().on(emitter, type, options),
  getEventListeners: (emitter, type) => helpers().getEventListeners(emitter, type),
  getMaxListeners: (emitter) => helpers().getMaxListeners(emitter),
  setMaxListeners: (limit, ...emitters) => helpers().setMaxListeners(limit, emitters),
  addAbortListener: (signal, listener) => helpers().addAbortListener(signal, listener),
  listenerCount: (emitter, type) =>
    typeof emitter?.listenerCount === 'function'
      ? emitter.listenerCount(type)
      : helpers().getEventListeners(emitter, type).length,
});

Object.defineProperties(EventEmitter, {
  EventEmitterAsyncResource: { enumerable: true, get: () => require('internal/core/async_emitter').EventEmitterAsyncResource },
  defaultMaxListeners: {
    enumerable: true,
    get: () => defaultMaxListeners,
    set(limit) {
      errors().validateNumber(limit, 'defaultMaxListeners', 0);
      defaultMaxListeners = limit;
    },
  },
  captureRejections: {
    enumerable: true,
    get: () => prototype[capturesKey] ?? false,
    set(captures) {
      errors().validateBoolean(captures, 'EventEmitter.captureRejections');
      Object.defineProperty(prototype, capturesKey, { value: captures, writable: true, configurable: true });
    },
  },
});

binding('process')?.becomeEmitter(prototype);

module.exports = EventEmitter;
