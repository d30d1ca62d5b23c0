// node:timers. Pending timers are in a binary heap, ordered by when they are due and then by when they were set. The
// event loop calls runTimer() and runImmediate() for one callback at a time, so that ticks and microtasks come between.
'use strict';

const { now, ref, unref, setPhases, setNextTimer, setHasImmediates } = binding('loop');

const { apply } = Reflect;

const MAX_DELAY = 2 ** 31 - 1;
const NOT_PENDING = -1;

/** @type {Timeout[]} */
const heap = [];
let lastSerial = 0;
let roundTime = 0;
let roundSerial = 0;
/** @type {Map<string, Timeout> | undefined} Those that have been converted to numbers. */
let timeoutsById;

/** @param {unknown} callback */
function checkCallback(callback) {
  if (typeof callback !== 'function') throw require('internal/core/errors').invalidType('callback', 'function', callback);
}

/**
 * Counts a timer or an immediate as keeping the loop alive, or no longer.
 * @param {Timeout | Immediate} item
 * @param {boolean} holds
 */
function hold(item, holds) {
  if (item._holdsLoop === holds) return;
  item._holdsLoop = holds;
  if (holds) ref();
  else unref();
}

/**
 * @param {Timeout} a
 * @param {Timeout} b
 * @returns {boolean}
 */
function precedes(a, b) {
  return a._due < b._due || (a._due === b._due && a._serial < b._serial);
}

/**
 * Puts a timer where it belongs, starting from the vacant place at `index`.
 * @param {Timeout} timer
 * @param {number} index
 */
function settle(timer, index) {
  for (;;) {
    let next = (index - 1) >> 1;
    if (index === 0 || !precedes(timer, heap[next])) {
      next = 2 * index + 1;
      if (next + 1 < heap.length && precedes(heap[next + 1], heap[next])) next++;
      if (next >= heap.length || !precedes(heap[next], timer)) break;
    }
    heap[index] = heap[next];
    heap[index]._index = index;
    heap[next] = timer;
    index = next;
  }
  heap[index] = timer;
  timer._index = index;
  setNextTimer(heap[0]._due);
}

/** @param {Timeout} timer */
function schedule(timer) {
  timer._due = now() + timer._idleTimeout;
  timer._serial = ++lastSerial;
  timer._destroyed = false;
  settle(timer, timer._index === NOT_PENDING ? heap.push(timer) - 1 : timer._index);
  hold(timer, timer._wantsRef);
}

/** @param {Timeout} timer */
function unschedule(timer) {
  timer._destroyed = true;
  if (timer._id !== 0) timeoutsById.delete(`${timer._id}`);
  if (timer._index === NOT_PENDING) return;
  const last = heap.pop();
  if (last !== timer) settle(last, timer._index);
  else if (heap.length === 0) setNextTimer(Infinity);
  timer._index = NOT_PENDING;
  hold(timer, false);
}

class Timeout {
  /**
   * @param {Function} callback
   * @param {unknown} delay
   * @param {unknown[]} args
   * @param {boolean} repeats
   */
  constructor(callback, delay, args, repeats) {
    checkCallback(callback);
    delay *= 1;
    if (delay > MAX_DELAY) {
      const message = `${delay} does not fit into a 32-bit signed integer.\nTimeout duration was set to 1.`;
      require('process').emitWarning(message, 'TimeoutOverflowWarning');
    }
    this._idleTimeout = delay >= 1 && delay <= MAX_DELAY ? Math.trunc(delay) : 1;
    this._onTimeout = callback;
    this._timerArgs = args;
    this._repeat = repeats;
    this._destroyed = false;
    this._wantsRef = true;
    this._holdsLoop = false;
    this._index = NOT_PENDING;
    this._due = 0;
    this._serial = 0;
    this._id = 0;
    schedule(this);
  }

  /** @returns {this} */
  refresh() {
    if (this._onTimeout) schedule(this);
    return this;
  }

  /** @returns {this} */
  ref() {
    this._wantsRef = true;
    hold(this, this._index !== NOT_PENDING);
    return this;
  }

  /** @returns {this} */
  unref() {
    this._wantsRef = false;
    hold(this, false);
    return this;
  }

  /** @returns {boolean} */
  hasRef() {
    return this._wantsRef;
  }

  /** @returns {this} */
  close() {
    clearTimeout(this);
    return this;
  }

  [Symbol.dispose]() {
    clearTimeout(this);
  }

  /** @returns {number} what clearTimeout() also takes */
  [Symbol.toPrimitive]() {
    this._id ||= ++lastSerial;
    timeoutsById ??= new Map();
    if (!this._destroyed) timeoutsById.set(`${this._id}`, this);
    return this._id;
  }
}

/**
 * @param {boolean} isFirst whether the round has just begun
 * @returns {boolean} whether there was one to run
 */
function runTimer(isFirst) {
  if (isFirst) {
    roundTime = now();
    roundSerial = lastSerial;
  }
  const timer = heap[0];
  if (timer === undefined || timer._due > roundTime || timer._serial > roundSerial) return false;
  if (timer._repeat) schedule(timer);
  else unschedule(timer);
  timer._onTimeout(...timer._timerArgs);
  return true;
}

/** @type {(Immediate | undefined)[]} For the next round, and for this one. */
let waiting = [];
let running = [];
let runningIndex = 0;

class Immediate {
  /**
   * @param {Function} callback
   * @param {unknown[]} args
   */
  constructor(callback, args) {
    checkCallback(callback);
    this._onImmediate = callback;
    this._argv = args;
    this._destroyed = false;
    this._holdsLoop = false;
    hold(this, true);
    if (waiting.push(this) === 1) setHasImmediates(true);
  }

  /** @returns {this} */
  ref() {
    hold(this, !this._destroyed);
    return this;
  }

  /** @returns {this} */
  unref() {
    hold(this, false);
    return this;
  }

  /** @returns {boolean} */
  hasRef() {
    return this._holdsLoop;
  }

  [Symbol.dispose]() {
    clearImmediate(this);
  }
}

/**
 * @param {boolean} isFirst whether the round has just begun
 * @returns {boolean} whether there was one to run
 */
function runImmediate(isFirst) {
  if (isFirst) {
    running = waiting;
    runningIndex = 0;
    waiting = [];
    setHasImmediates(false);
  }
  while (runningIndex < running.length) {
    const immediate = running[runningIndex];
    running[runningIndex++] = undefined;
    if (immediate._destroyed) continue;
    const { _onImmediate: callback, _argv: args } = immediate;
    clearImmediate(immediate);
    apply(callback, immediate, args);
    return true;
  }
  return false;
}

/** @type {(callback: Function, delay?: number, ...args: unknown[]) => Timeout} */
function setTimeout(callback, delay, ...args) {
  return new Timeout(callback, delay, args, false);
}

/** @type {(callback: Function, delay?: number, ...args: unknown[]) => Timeout} */
function setInterval(callback, delay, ...args) {
  return new Timeout(callback, delay, args, true);
}

/** @type {(callback: Function, ...args: unknown[]) => Immediate} */
function setImmediate(callback, ...args) {
  return new Immediate(callback, args);
}

/** @param {Timeout | number | string} [timer] */
function clearTimeout(timer) {
  if (typeof timer === 'number' || typeof timer === 'string') timer = timeoutsById?.get(`${timer}`);
  if (!(timer instanceof Timeout)) return;
  timer._onTimeout = null;
  timer._timerArgs = undefined;
  unschedule(timer);
}

/** @param {Timeout | number | string} [timer] */
function clearInterval(timer) {
  clearTimeout(timer);
}

/** @param {Immediate} [immediate] */
function clearImmediate(immediate) {
  if (!(immediate instanceof Immediate)) return;
  immediate._destroyed = true;
  immediate._onImmediate = null;
  immediate._argv = undefined;
  hold(immediate, false);
}

const promisified = Symbol.for('nodejs.util.promisify.custom');
Object.defineProperty(setTimeout, promisified, { get: () => require('timers/promises').setTimeout });
Object.defineProperty(setImmediate, promisified, { get: () => require('timers/promises').setImmediate });
setPhases(runTimer, runImmediate);

module.exports = {
  setTimeout,
  clearTimeout,
  setImmediate,
  clearImmediate,
  setInterval,
  clearInterval,

  /** @returns {object} */
  get promises() {
    return require('timers/promises');
  },
};
