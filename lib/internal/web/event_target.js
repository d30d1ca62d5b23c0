// Events and their dispatch. https://dom.spec.whatwg.org/#events
// EventTarget and MessagePort are classes in C, which keeps their listeners and passes their rarer methods on to here.
'use strict';

const { change, count, list, types, isTarget, EventTarget } = binding('listeners');
const { now, throwLater } = binding('loop');

// As in src/features/events/listeners.h and listener_table.h.
const TYPE = 0;
const CALLBACK = 1;
const FLAGS = 2;
const ONCE = 1 << 0;
const NODE_STYLE = 1 << 1;
const CAPTURE = 1 << 2;
const REMOVED = 1 << 3;
const PASSIVE = 1 << 4;

/** @returns {typeof import('./errors')} */
function errors() {
  return require('internal/core/errors');
}

/**
 * @param {number} given
 * @param {...string} names
 */
function requireArguments(given, ...names) {
  if (given < names.length) throw new (errors().codes.ERR_MISSING_ARGS)(...names);
}

/** @type {(event: Event) => object} What a dispatch reads and writes. */
let stateOf;

class Event {
  #state;

  /**
   * @param {string} type
   * @param {{bubbles?: boolean, cancelable?: boolean, composed?: boolean}} [options]
   */
  constructor(type, options = undefined) {
    requireArguments(arguments.length, 'type');
    if (options !== undefined && Object(options) !== options) errors().validateObject(options ?? {}, 'options');
    this.#state = {
      type: `${type}`,
      bubbles: !!options?.bubbles,
      cancelable: !!options?.cancelable,
      composed: !!options?.composed,
      timeStamp: now(),
      target: null,
      isDispatching: false,
      isPrevented: false,
      isPassive: false,
      isStopped: false,
      stopsAtOnce: false,
      isTrusted: false,
    };
  }

  static {
    stateOf = (event) => (Object(event) === event && #state in event ? event.#state : undefined);
  }

  /** @returns {string} */
  get type() {
    return this.#state.type;
  }

  /** @returns {EventTarget | null} */
  get target() {
    return this.#state.target;
  }

  /** @returns {EventTarget | null} */
  get srcElement() {
    return this.#state.target;
  }

  /** @returns {EventTarget | null} */
  get currentTarget() {
    return this.#state.isDispatching ? this.#state.target : null;
  }

  /** @returns {number} */
  get eventPhase() {
    return this.#state.isDispatching ? Event.AT_TARGET : Event.NONE;
  }

  /** @returns {boolean} */
  get bubbles() {
    return this.#state.bubbles;
  }

  /** @returns {boolean} */
  get cancelable() {
    return this.#state.cancelable;
  }

  /** @returns {boolean} */
  get composed() {
    return this.#state.composed;
  }

  /** @returns {boolean} */
  get defaultPrevented() {
    return this.#state.isPrevented;
  }

  /** @returns {boolean} */
  get returnValue() {
    return !this.#state.isPrevented;
  }

  set returnValue(goesOn) {
    if (!goesOn) this.preventDefault();
  }

  /** @returns {boolean} */
  get isTrusted() {
    return this.#state.isTrusted;
  }

  /** @returns {number} */
  get timeStamp() {
    return this.#state.timeStamp;
  }

  /** @returns {boolean} */
  get cancelBubble() {
    return this.#state.isStopped;
  }

  set cancelBubble(cancels) {
    if (cancels) this.stopPropagation();
  }

  /** @returns {EventTarget[]} */
  composedPath() {
    return this.#state.isDispatching ? [this.#state.target] : [];
  }

  preventDefault() {
    if (!this.#state.isPassive) this.#state.isPrevented = this.#state.cancelable;
  }

  /** @param {string} type */
  initEvent(type, bubbles = false, cancelable = false) {
    requireArguments(arguments.length, 'type');
    const fields = { type: `${type}`, bubbles: !!bubbles, cancelable: !!cancelable, target: null };
    if (!this.#state.isDispatching) Object.assign(this.#state, fields, { isPrevented: false, isStopped: false, stopsAtOnce: false, isTrusted: false });
  }

  stopPropagation() {
    this.#state.isStopped = true;
  }

  stopImmediatePropagation() {
    this.#state.isStopped = this.#state.stopsAtOnce = true;
  }

  /** @type {(depth: number, options: object, inspect: Function) => string} */
  [Symbol.for('nodejs.util.inspect.custom')](depth, options, inspect) {
    const { type, defaultPrevented, cancelable, timeStamp } = this;
    return `${this.constructor.name} ${inspect({ type, defaultPrevented, cancelable, timeStamp }, options)}`;
  }
}

['NONE', 'CAPTURING_PHASE', 'AT_TARGET', 'BUBBLING_PHASE'].forEach((name, value) => {
  Object.defineProperty(Event, name, { value, enumerable: true });
  Object.defineProperty(Event.prototype, name, { value, enumerable: true });
});

class CustomEvent extends Event {
  #detail;

  /**
   * @param {string} type
   * @param {{detail?: unknown}} [options]
   */
  constructor(type, options = undefined) {
    requireArguments(arguments.length, 'type');
    super(type, options);
    this.#detail = options?.detail ?? null;
  }

  /** @returns {unknown} */
  get detail() {
    return this.#detail;
  }
}

/** @type {(event: MessageEvent, data: unknown, ports: object[] | undefined) => void} */
let fillMessageEvent;

class MessageEvent extends Event {
  #data;
  #ports;
  #options;

  /**
   * @param {string} type
   * @param {{data?: unknown, origin?: string, lastEventId?: string, source?: object, ports?: object[]}} [options]
   */
  constructor(type, options = undefined) {
    requireArguments(arguments.length, 'type');
    super(type, options);
    this.#data = options?.data ?? null;
    if (options === undefined || options === null) return;
    const { origin = '', lastEventId = '', source = null, ports = [] } = options;
    this.#options = { origin: `${origin}`, lastEventId: `${lastEventId}`, source };
    this.#ports = [...ports];
  }

  static {
    fillMessageEvent = (event, data, ports) => {
      event.#data = data;
      event.#ports = ports;
    };
  }

  /** @returns {unknown} */
  get data() {
    return this.#data;
  }

  /** @returns {object[]} */
  get ports() {
    return Object.freeze((this.#ports ??= []));
  }

  /** @returns {string} */
  get origin() {
    return this.#options?.origin ?? '';
  }

  /** @returns {string} */
  get lastEventId() {
    return this.#options?.lastEventId ?? '';
  }

  /** @returns {object | null} */
  get source() {
    return this.#options?.source ?? null;
  }
}

for (const type of [Event, CustomEvent, MessageEvent]) require('internal/web/web_interface').defineInterface(type);

/**
 * @param {EventTarget} target
 * @param {Event} event
 * @param {unknown} value for Node-style listeners
 * @param {(error: unknown) => void} [report] is given what a listener throws
 */
function dispatch(target, event, value, report = throwLater) {
  const state = stateOf(event);
  state.target = target;
  state.isDispatching = true;
  try {
    const records = list(target, state.type);
    for (let i = 0, { length } = records; i < length && !state.stopsAtOnce; i++) {
      const record = records[i];
      const callback = record[CALLBACK];
      const flags = record[FLAGS];
      if (record[TYPE] !== state.type || flags & REMOVED) continue;
      if (flags & ONCE) change(target, state.type, callback, flags | REMOVED);
      state.isPassive = (flags & PASSIVE) !== 0;
      try {
        if (typeof callback === 'function') Reflect.apply(callback, target, [flags & NODE_STYLE ? value : event]);
        else callback.handleEvent?.(event);
      } catch (error) {
        report(error);
      }
    }
  } finally {
    state.isDispatching = state.isPassive = state.isStopped = state.stopsAtOnce = false;
  }
}

/**
 * Dispatches an event that the runtime itself has made.
 * @param {EventTarget} target
 * @param {Event} event
 * @param {unknown} [value]
 * @param {(error: unknown) => void} [report]
 */
function dispatchTrusted(target, event, value = event, report = undefined) {
  stateOf(event).isTrusted = true;
  dispatch(target, event, value, report);
}

/**
 * For C, when a port has a listener that wants an event.
 * @param {EventTarget} target
 * @param {string} type
 * @param {unknown} value
 * @param {object[]} [ports]
 */
function emitFromPort(target, type, value, ports) {
  let event;
  if (type === 'message' || type === 'messageerror') fillMessageEvent((event = new MessageEvent(type)), value, ports);
  else event = type === 'close' ? new Event(type) : new CustomEvent(type, { detail: value });
  stateOf(event).isTrusted = true;
  dispatch(target, event, value);
}

/**
 * @param {unknown} listener
 * @returns {boolean} false for null and undefined
 */
function checkListener(listener) {
  if (listener === null || listener === undefined) return false;
  if (Object(listener) !== listener) throw errors().invalidType('listener', 'EventListener', listener);
  return true;
}

/**
 * @param {unknown} options
 * @returns {number}
 */
function captureFlag(options) {
  return (Object(options) === options ? options.capture : options) ? CAPTURE : 0;
}

/**
 * However the listener comes to be removed, the signal lets go of it and of its target.
 * @param {EventTarget} target
 * @param {string} type
 * @param {unknown} listener
 * @param {number} flags
 * @param {AbortSignal} signal
 */
function addUntilAborted(target, type, listener, flags, signal) {
  const remove = () => target.removeEventListener(type, listener, { capture: (flags & CAPTURE) !== 0 });
  const isNew = change(target, type, listener, flags, () => signal.removeEventListener('abort', remove));
  if (isNew) signal.addEventListener('abort', remove, { once: true });
}

/** @type {WeakMap<EventTarget, number>} */
const listenerLimits = new WeakMap();

/**
 * C trusts the list and its records, so they must never reach a method that a script could have replaced.
 * @param {EventTarget} target
 * @param {string} type
 * @returns {{callback: unknown, flags: number}[]}
 */
function copyRecords(target, type) {
  const records = list(target, type);
  const copies = [];
  for (let i = 0; i < records.length; i++) {
    if (records[i][TYPE] !== type || records[i][FLAGS] & REMOVED) continue;
    copies.push({ callback: records[i][CALLBACK], flags: records[i][FLAGS] });
  }
  return copies;
}

/**
 * @param {EventTarget} target
 * @param {string} type
 * @returns {unknown[]}
 */
function listenersOf(target, type) {
  return copyRecords(target, `${type}`).map((record) => record.callback);
}

module.exports = {
  Event,
  CustomEvent,
  MessageEvent,
  EventTarget,
  isTarget,
  dispatchTrusted,
  emitFromPort,
  listenersOf,

  // EventTarget's methods.

  /** @type {(type: string, listener: unknown, options?: boolean | object) => void} */
  addEventListener(type, listener, options) {
    list(this);
    requireArguments(arguments.length, 'type', 'listener');
    const flags = captureFlag(options) | (options?.once ? ONCE : 0) | (options?.passive ? PASSIVE : 0);
    const signal = options?.signal;
    if (signal !== undefined) errors().validateAbortSignal(signal, 'options.signal');
    if (!checkListener(listener) || signal?.aborted) return;
    if (signal) addUntilAborted(this, `${type}`, listener, flags, signal);
    else change(this, type, listener, flags);
  },

  /** @type {(type: string, listener: unknown, options?: boolean | object) => void} */
  removeEventListener(type, listener, options) {
    list(this);
    requireArguments(arguments.length, 'type', 'listener');
    if (checkListener(listener)) change(this, type, listener, captureFlag(options) | REMOVED);
  },

  /** @type {(event: Event) => boolean} */
  dispatchEvent(event) {
    list(this);
    requireArguments(arguments.length, 'event');
    const state = stateOf(event);
    if (!state) throw errors().invalidType('event', 'Event', event);
    if (state.isDispatching) {
      throw errors().codedError(Error, 'ERR_EVENT_RECURSION', `The event "${state.type}" is already being dispatched`);
    }
    state.isTrusted = false;
    dispatch(this, event, event);
    return !state.isPrevented;
  },

  // MessagePort's.

  /** @type {(type: string, value: unknown) => boolean} */
  emit(type, value) {
    const hadListeners = count(this, type) > 0;
    emitFromPort(this, `${type}`, value);
    return hadListeners;
  },

  /** @type {(type?: string) => EventTarget} */
  removeAllListeners(type) {
    for (const each of type === undefined ? types(this) : [`${type}`]) {
      for (const record of copyRecords(this, each)) change(this, each, record.callback, record.flags | REMOVED);
    }
    return this;
  },

  /** @type {(type: string) => number} */
  listenerCount(type) {
    return count(this, type);
  },

  /** @type {() => string[]} */
  eventNames() {
    return [...new Set(types(this))];
  },

  /** @type {(limit: number) => EventTarget} A target only remembers its limit, and never warns. */
  setMaxListeners(limit) {
    listenerLimits.set(this, limit);
    return this;
  },

  /** @type {() => number} */
  getMaxListeners() {
    return listenerLimits.get(this) ?? (require('internal/web/abort').isSignal(this) ? 0 : require('events').defaultMaxListeners);
  },
};
