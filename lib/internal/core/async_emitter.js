// events.EventEmitterAsyncResource: an emitter whose listeners run in the context in which it was made.
'use strict';
const { AsyncResource } = require('async_hooks');
const EventEmitter = /** @type {new (options: object) => {emit(...args: unknown[]): boolean}} */ (/** @type {unknown} */ (require('events')));
const { validateString } = require('internal/core/errors');

class EventEmitterAsyncResource extends EventEmitter {
  #resource;

  /** @param {string | {name?: string, triggerAsyncId?: number}} [given] */
  constructor(given = {}) {
    const options = typeof given === 'string' ? { name: given } : given;
    if (new.target === EventEmitterAsyncResource) validateString(options.name, 'options.name');
    super(options);
    this.#resource = Object.assign(new AsyncResource(options.name || new.target.name, options), { eventEmitter: this });
  }

  /** @param {...unknown} args @returns {boolean} */
  emit(...args) {
    return this.#resource.runInAsyncScope(super.emit, this, ...args);
  }

  emitDestroy() {
    this.#resource.emitDestroy();
  }

  get asyncId() {
    return this.#resource.asyncId();
  }

  get triggerAsyncId() {
    return this.#resource.triggerAsyncId();
  }

  get asyncResource() {
    return this.#resource;
  }
}

module.exports = { EventEmitterAsyncResource };
