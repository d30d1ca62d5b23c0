// node:diagnostics_channel. A channel is kept while it has subscribers or stores, and may otherwise be collected.
'use strict';
const { throwLater } = binding('loop');
const { invalidType, validateFunction } = require('internal/core/errors');

/** @typedef {(message: any, name: string | symbol) => void} Subscriber */
/** @typedef {{run(store: unknown, callback: () => unknown): unknown}} Store */
/** @typedef {{result?: unknown, error?: unknown}} Trace */

/** @type {Map<string | symbol, WeakRef<Channel>>} */
const channels = new Map();
/** @type {Set<Channel>} */
const active = new Set();
/** @type {FinalizationRegistry<string | symbol>} */
const collected = new FinalizationRegistry((name) => channels.get(name)?.deref() || channels.delete(name));
const { apply } = Reflect;

class Channel {
  /** Replaced rather than changed, as a subscriber may do while it is called. @type {Subscriber[]} */
  #subscribers = [];
  /** @type {Map<Store, ((data: unknown) => unknown) | undefined>} */
  #stores = new Map();

  /** @param {string | symbol} name */
  constructor(name) {
    this.name = name;
    channels.set(name, new WeakRef(this));
    collected.register(this, name);
  }

  #review() {
    if (this.hasSubscribers) active.add(this);
    else active.delete(this);
  }

  get hasSubscribers() {
    return this.#subscribers.length > 0 || this.#stores.size > 0;
  }

  /** @param {Subscriber} subscriber */
  subscribe(subscriber) {
    validateFunction(subscriber, 'subscription');
    this.#subscribers = [...this.#subscribers, subscriber];
    this.#review();
  }

  /** @param {Subscriber} subscriber */
  unsubscribe(subscriber) {
    const index = this.#subscribers.indexOf(subscriber);
    if (index >= 0) this.#subscribers = this.#subscribers.toSpliced(index, 1);
    this.#review();
    return index >= 0;
  }

  /** @param {Store} store @param {(data: unknown) => unknown} [transform] */
  bindStore(store, transform) {
    this.#stores.set(store, transform);
    this.#review();
  }

  /** @param {Store} store */
  unbindStore(store) {
    const wasBound = this.#stores.delete(store);
    this.#review();
    return wasBound;
  }

  /** @param {unknown} message */
  publish(message) {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        throwLater(error);
      }
    }
  }

  /** @param {unknown} data @param {Function} callback @param {unknown} [receiver] @param {...unknown} args */
  runStores(data, callback, receiver, ...args) {
    let run = () => {
      this.publish(data);
      return apply(callback, receiver, args);
    };
    for (const [store, transform] of this.#stores) {
      const inner = run;
      run = () => {
        let value;
        try {
          value = transform ? transform(data) : data;
        } catch (error) {
          throwLater(error);
          return inner();
        }
        return store.run(value, inner);
      };
    }
    return run();
  }
}

/** @param {string | symbol} name */
function channel(name) {
  if (typeof name !== 'string' && typeof name !== 'symbol') throw invalidType('channel', ['string', 'symbol'], name);
  return channels.get(name)?.deref() ?? new Channel(name);
}

/** @type {['start', 'end', 'asyncStart', 'asyncEnd', 'error']} */
const STAGES = ['start', 'end', 'asyncStart', 'asyncEnd', 'error'];

/** @param {any} source a name, or an object of channels @param {string} stage @returns {Channel} */
function stageOf(source, stage) {
  if (typeof source === 'string') return channel(`tracing:${source}:${stage}`);
  if (typeof source !== 'object' || source === null) throw invalidType('nameOrChannels', ['string', 'object', 'TracingChannel'], source);
  if (Object.getPrototypeOf(source[stage]) === Channel.prototype) return source[stage];
  throw invalidType(`nameOrChannels.${stage}`, ['Channel'], source[stage]);
}

class TracingChannel {
  /** @param {string | Record<string, Channel>} source */
  constructor(source) {
    this.start = stageOf(source, 'start');
    this.end = stageOf(source, 'end');
    this.asyncStart = stageOf(source, 'asyncStart');
    this.asyncEnd = stageOf(source, 'asyncEnd');
    this.error = stageOf(source, 'error');
  }

  get hasSubscribers() {
    return STAGES.some((stage) => this[stage].hasSubscribers);
  }

  /** @param {Record<string, Subscriber | undefined>} subscribers */
  subscribe(subscribers) {
    for (const stage of STAGES) if (subscribers[stage]) this[stage].subscribe(subscribers[stage]);
  }

  /** @param {Record<string, Subscriber | undefined>} subscribers */
  unsubscribe(subscribers) {
    return STAGES.map((stage) => !subscribers[stage] || this[stage].unsubscribe(subscribers[stage])).every(Boolean);
  }

  /** @param {Trace} trace @param {unknown} error */
  #fail(trace, error) {
    trace.error = error;
    this.error.publish(trace);
  }

  /** @param {Trace} trace @param {() => unknown} work */
  #trace(trace, work) {
    return this.start.runStores(trace, () => {
      try {
        return work();
      } catch (error) {
        this.#fail(trace, error);
        throw error;
      } finally {
        this.end.publish(trace);
      }
    });
  }

  /** @param {Function} work @param {Trace} [trace] @param {unknown} [receiver] @param {...unknown} args */
  traceSync(work, trace = {}, receiver = undefined, ...args) {
    return this.hasSubscribers ? this.#trace(trace, () => (trace.result = apply(work, receiver, args))) : apply(work, receiver, args);
  }

  /** @param {Function} work @param {Trace} [trace] @param {unknown} [receiver] @param {...unknown} args */
  tracePromise(work, trace = {}, receiver = undefined, ...args) {
    if (!this.hasSubscribers) return apply(work, receiver, args);
    const finish = () => {
      this.asyncStart.publish(trace);
      this.asyncEnd.publish(trace);
    };
    /** @param {unknown} result */
    const fulfil = (result) => {
      trace.result = result;
      finish();
      return result;
    };
    /** @param {unknown} error */
    const reject = (error) => {
      this.#fail(trace, error);
      finish();
      throw error;
    };
    return this.#trace(trace, () => Promise.resolve(apply(work, receiver, args)).then(fulfil, reject));
  }

  /** @param {Function} work @param {number} [position] of its callback @param {Trace} [trace] @param {unknown} [receiver] @param {...any} args */
  traceCallback(work, position = -1, trace = {}, receiver = undefined, ...args) {
    if (!this.hasSubscribers) return apply(work, receiver, args);
    const callback = args.at(position), tracing = this;
    validateFunction(callback, 'callback');
    /** @this {unknown} @param {...unknown} outcome */
    function traced(...outcome) {
      if (outcome[0]) tracing.#fail(trace, outcome[0]);
      else trace.result = outcome[1];
      return tracing.asyncStart.runStores(trace, () => {
        try {
          return apply(callback, this, outcome);
        } finally {
          tracing.asyncEnd.publish(trace);
        }
      });
    }
    return this.#trace(trace, () => apply(work, receiver, args.with(position, traced)));
  }
}

module.exports = {
  Channel,
  channel,
  /** @param {string | symbol} name */
  hasSubscribers: (name) => channels.get(name)?.deref()?.hasSubscribers ?? false,
  /** @param {string | symbol} name @param {Subscriber} subscriber */
  subscribe: (name, subscriber) => channel(name).subscribe(subscriber),
  /** @param {string | symbol} name @param {Subscriber} subscriber */
  unsubscribe: (name, subscriber) => channel(name).unsubscribe(subscriber),
  /** @param {string | Record<string, Channel>} source */
  tracingChannel: (source) => new TracingChannel(source),
};
