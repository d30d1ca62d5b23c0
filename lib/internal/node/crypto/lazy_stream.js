// Hashes, ciphers and signers are streams, but few programs use them so. Each becomes one when something that it lacks
// is first looked up on it, so until then node:stream is not loaded and the object has no stream state.
'use strict';

/** Loading streams for these would be a waste: they are looked up on all kinds of objects, and no stream has them. */
const NEVER_OF_STREAMS = new Set(['then', 'toJSON', Symbol.toStringTag, Symbol.toPrimitive, Symbol.iterator]);
const STATE_KEYS = ['_readableState', '_writableState', '_events', '_eventsCount', '_maxListeners'];

/** @param {string} kind @returns {Function} On a host without node:stream, these are ordinary objects. */
function streamClass(kind) {
  const home = 'stream';
  try {
    return require(`${home}`)[kind];
  } catch (error) {
    if (/** @type {any} */ (error).code !== 'ERR_UNKNOWN_BUILTIN_MODULE') throw error;
    return Object;
  }
}

/** @param {'Transform' | 'Writable'} kind @returns {new (options?: object) => any} A class to extend. */
function lazyStream(kind) {
  /** @type {(object: object) => void} */
  let awaken;

  class LazyStream {
    /** @type {object | undefined} Undefined once it is a stream. */
    #options;

    /** @param {object} [options] */
    constructor(options) {
      this.#options = options ?? {};
    }

    static {
      awaken = (object) => {
        if (Object(object) !== object || !(#options in object) || !object.#options) return;
        const options = object.#options;
        object.#options = undefined;
        Reflect.apply(streamClass(kind), object, [{ ...options, decodeStrings: false }]);
      };
    }
  }

  // The real prototype takes this one's place as soon as it has been loaded.
  function link() {
    const { prototype } = streamClass(kind);
    Object.setPrototypeOf(LazyStream.prototype, prototype);
    return prototype;
  }
  /** @type {ProxyHandler<object>} */
  const standIn = {
    get: (target, key, receiver) => (NEVER_OF_STREAMS.has(key) ? undefined : Reflect.get(link(), key, receiver)),
    has: (target, key) => key in link(),
    getPrototypeOf: link,
  };
  Object.setPrototypeOf(LazyStream.prototype, new Proxy({}, standIn));

  // Every method of a stream starts by reading one of these.
  for (const key of STATE_KEYS) {
    Object.defineProperty(LazyStream.prototype, key, {
      get() {
        awaken(this);
        return Object.hasOwn(this, key) ? this[key] : undefined;
      },
      set(value) {
        awaken(this);
        Object.defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
      },
      configurable: true,
    });
  }
  return LazyStream;
}

/** For _transform() and its kin. @param {(error?: unknown) => void} callback @param {() => unknown} work */
function reportTo(callback, work) {
  try {
    work();
  } catch (error) {
    callback(error);
    return;
  }
  callback();
}

module.exports = { LazyTransform: lazyStream('Transform'), LazyWritable: lazyStream('Writable'), reportTo };
