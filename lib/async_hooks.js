// node:async_hooks. A context is a Map from each AsyncLocalStorage to its store, and is never changed once it is current.
'use strict';
const { codedError, validateFunction, validateObject, validateString } = require('internal/core/errors');

/** @typedef {Map<AsyncLocalStorage, unknown> | undefined} Context */
/** @type {{get(): Context, set(context: Context): void}} */
const current = binding('async_context');
const { apply } = Reflect;

/** @param {Context} context @param {Function} callback @param {unknown} receiver @param {unknown[]} args */
function callIn(context, callback, receiver, args) {
  const outer = current.get();
  current.set(context);
  try {
    return apply(callback, receiver, args);
  } finally {
    current.set(outer);
  }
}

const TOP_LEVEL = { id: 1, triggerId: 0, resource: {} };
let running = TOP_LEVEL, lastId = TOP_LEVEL.id;

class AsyncResource {
  #context = current.get();
  #execution;

  /** @param {string} type @param {number | {triggerAsyncId?: number}} [options] */
  constructor(type, options = {}) {
    validateString(type, 'type');
    const triggerId = typeof options === 'number' ? options : (options.triggerAsyncId ?? running.id);
    if (!Number.isSafeInteger(triggerId) || triggerId < -1) throw codedError(RangeError, 'ERR_INVALID_ASYNC_ID', `Invalid triggerAsyncId value: ${triggerId}`);
    this.#execution = { id: ++lastId, triggerId, resource: this };
  }

  /** @param {Function} callback @param {unknown} [receiver] @param {...unknown} args */
  runInAsyncScope(callback, receiver, ...args) {
    const outer = running;
    try {
      running = this.#execution;
      return callIn(this.#context, callback, receiver, args);
    } finally {
      running = outer;
    }
  }

  emitDestroy() {
    return this;
  }

  asyncId() {
    return this.#execution.id;
  }

  triggerAsyncId() {
    return this.#execution.triggerId;
  }

  /** @param {Function} callback @param {unknown} [receiver] by default, the caller's */
  bind(callback, receiver) {
    validateFunction(callback, 'fn');
    const resource = this;
    /** @this {unknown} @param {...unknown} args */
    function bound(...args) {
      return resource.runInAsyncScope(callback, receiver === undefined ? this : receiver, ...args);
    }
    return Object.defineProperty(bound, 'length', { value: callback.length });
  }

  /** @param {Function} callback @param {string} [type] @param {unknown} [receiver] */
  static bind(callback, type, receiver) {
    validateFunction(callback, 'fn');
    return new AsyncResource(type || callback.name || 'bound-anonymous-fn').bind(callback, receiver);
  }
}

class AsyncLocalStorage {
  #defaultValue;
  #name;

  /** @param {{defaultValue?: unknown, name?: string}} [options] */
  constructor(options = {}) {
    validateObject(options, 'options');
    this.#defaultValue = options.defaultValue;
    this.#name = `${options.name ?? ''}`;
  }

  get name() {
    return this.#name;
  }

  /** @param {Function} callback */
  static bind(callback) {
    return AsyncResource.bind(callback);
  }

  static snapshot() {
    return AsyncResource.bind((/** @type {Function} */ callback, /** @type {unknown[]} */ ...args) => callback(...args));
  }

  getStore() {
    const context = current.get();
    return context?.has(this) ? context.get(this) : this.#defaultValue;
  }

  /** @param {unknown} store */
  enterWith(store) {
    current.set(new Map(current.get()).set(this, store));
  }

  /** What the callback does to other storages outlasts it. @param {unknown} store @param {Function} callback @param {...unknown} args */
  run(store, callback, ...args) {
    const outer = current.get(), inner = new Map(outer).set(this, store);
    current.set(inner);
    try {
      return apply(callback, null, args);
    } finally {
      if (current.get() === inner) current.set(outer);
      else if (outer?.has(this)) this.enterWith(outer.get(this));
      else this.disable();
    }
  }

  /** @param {Function} callback @param {...unknown} args */
  exit(callback, ...args) {
    return this.run(undefined, callback, ...args);
  }

  /** @param {unknown} store */
  withScope(store) {
    const outer = this.getStore();
    let isOpen = true;
    const dispose = () => {
      if (isOpen) this.enterWith(outer);
      isOpen = false;
    };
    this.enterWith(store);
    return { dispose, [Symbol.dispose]: dispose };
  }

  disable() {
    const context = new Map(current.get());
    context.delete(this);
    current.set(context);
  }
}

/** Packages make a hook as they load, and may never enable it. */
function createHook() {
  return {
    enable() {
      throw codedError(TypeError, 'ERR_FEATURE_UNAVAILABLE_ON_PLATFORM', 'Mayfly has no async hooks; use AsyncLocalStorage');
    },
    disable() {
      return this;
    },
  };
}

module.exports = {
  AsyncLocalStorage,
  AsyncResource,
  createHook,
  executionAsyncId: () => running.id,
  triggerAsyncId: () => running.triggerId,
  executionAsyncResource: () => running.resource,
};
