// Structural comparison, for node:assert and util.isDeepStrictEqual().
'use strict';
const { Kind, kindOf, namedKeys, primitiveOf } = binding('util');

const { getPrototypeOf, hasOwn } = Object;
const { propertyIsEnumerable, toString } = Object.prototype;

/** @param {unknown} value */
const isObject = (value) => typeof value === 'object' && value !== null;

/** @param {ArrayBuffer | ArrayBufferView} o */
const bytesOf = (o) =>
  ArrayBuffer.isView(o) ? new Uint8Array(o.buffer, o.byteOffset, o.byteLength) : new Uint8Array(o);

/** One comparison. A pair that is met again while it is still being compared counts as equal. */
class Comparison {
  #left = new Map();
  #right = new Map();
  #matcher;

  /**
   * @param {{loose?: boolean, partial?: boolean, skipPrototype?: boolean}} mode With `partial`, `a` may have more than `b`.
   */
  constructor({ loose = false, partial = false, skipPrototype = false }) {
    this.loose = loose;
    this.partial = partial;
    this.checksPrototype = !loose && !partial && !skipPrototype;
  }

  /** @param {unknown} a @param {unknown} b @returns {boolean} */
  equal(a, b) {
    if (Object.is(a, b)) return true;
    if (!isObject(a) || !isObject(b)) return this.loose && !isObject(a) && !isObject(b) && a == b;
    if (this.checksPrototype && getPrototypeOf(a) !== getPrototypeOf(b)) return false;
    if (toString.call(a) !== toString.call(b)) return false;
    if (this.#left.has(a) && this.#right.has(b)) return true;
    const isNewLeft = !this.#left.has(a),
      isNewRight = !this.#right.has(b);
    this.#left.set(a, b);
    this.#right.set(b, a);
    const result = this.#sameInternals(a, b) && this.#sameProperties(a, b);
    if (isNewLeft) this.#left.delete(a);
    if (isNewRight) this.#right.delete(b);
    return result;
  }

  /** @param {object} a @param {object} b */
  #sameInternals(a, b) {
    if (Array.isArray(a) || Array.isArray(b)) return Array.isArray(a) && Array.isArray(b) && this.#sameElements(a, b);
    const [kind, other] = [a, b].map((o) => {
      const found = kindOf(o);
      if (found === Kind.ERROR || o instanceof Error) return Kind.ERROR;
      return found === Kind.PROXY || found === Kind.HOST_EXOTIC
        ? Kind.OBJECT
        : found === Kind.MAPPED_ARGUMENTS
          ? Kind.ARGUMENTS
          : found;
    });
    if (kind !== other) return false;
    switch (kind) {
      case Kind.DATE:
        return Object.is(Date.prototype.getTime.call(a), Date.prototype.getTime.call(b));
      case Kind.REGEXP:
        return a.source === b.source && a.flags === b.flags && a.lastIndex === b.lastIndex;
      case Kind.TYPED_ARRAY:
        return this.#sameElements(a, b);
      case Kind.DATA_VIEW:
      case Kind.ARRAY_BUFFER:
      case Kind.SHARED_ARRAY_BUFFER:
        return this.#sameElements(bytesOf(a), bytesOf(b));
      case Kind.MAP:
      case Kind.SET:
        return this.#sameEntries(a, b, kind === Kind.MAP);
      case Kind.ERROR:
        return (
          ['name', 'message', 'cause', 'errors'].every(
            (key) => (this.partial && (b[key] ?? '') === '') || this.equal(a[key], b[key]),
          ) &&
          (this.partial || hasOwn(a, 'cause') === hasOwn(b, 'cause'))
        );
      case Kind.WEAK_MAP:
      case Kind.WEAK_SET:
      case Kind.PROMISE:
        return false;
    }
    if (toString.call(a) === '[object URL]') return a.href === b.href;
    return Object.is(primitiveOf(a), primitiveOf(b));
  }

  /** @param {ArrayLike<unknown>} a @param {ArrayLike<unknown>} b */
  #sameElements(a, b) {
    if (this.partial) {
      let found = 0;
      for (let i = 0; i < a.length && found < b.length; i++) if (this.equal(a[i], b[found])) found++;
      return found === b.length;
    }
    if (a.length !== b.length) return false;
    for (let i = 0; i < a.length; i++) {
      if (a[i] === undefined && !(hasOwn(a, i) && hasOwn(b, i)))
        return this.#sameValuesAt(a, b, Object.keys(a), Object.keys(b));
      if (!this.equal(a[i], b[i]) || (b[i] === undefined && !hasOwn(b, i))) return false;
    }
    return true;
  }

  /**
   * @param {Map<unknown, unknown> | Set<unknown>} a
   * @param {Map<unknown, unknown> | Set<unknown>} b
   * @param {boolean} isMap
   */
  #sameEntries(a, b, isMap) {
    if (this.partial ? a.size < b.size : a.size !== b.size) return false;
    const sameValue = (keyA, keyB) => !isMap || this.equal(a.get(keyA), b.get(keyB));
    const unmatched = new Set(a.keys());
    const rest = [...b.keys()].filter((key) => !(a.has(key) && sameValue(key, key) && unmatched.delete(key)));
    if (rest.length === 0) return true;
    if (!this.loose && !rest.every(isObject)) return false;
    this.#matcher ??= new (require('internal/core/deep_equal/matcher').Matcher)(this.loose, this.partial);
    return this.#matcher.matchAll(
      { keys: unmatched, map: isMap ? a : undefined },
      { keys: rest, map: isMap ? b : undefined },
      (keyA, keyB) => this.equal(keyA, keyB) && sameValue(keyA, keyB),
    );
  }

  /** @param {object} a @param {object} b */
  #sameProperties(a, b) {
    const withIndices = !Array.isArray(a) && kindOf(a) !== Kind.TYPED_ARRAY;
    const keysOf = (o) => namedKeys(o, false, withIndices).filter((key) => !this.loose || typeof key === 'string');
    return this.#sameValuesAt(a, b, keysOf(a), keysOf(b));
  }

  /** @param {object} a @param {object} b @param {PropertyKey[]} keysA @param {PropertyKey[]} keysB */
  #sameValuesAt(a, b, keysA, keysB) {
    if (!this.partial && keysA.length !== keysB.length) return false;
    return keysB.every((key) => propertyIsEnumerable.call(a, key) && this.equal(a[key], b[key]));
  }
}

/** @param {unknown} a @param {unknown} b @param {object} [mode] @returns {boolean} */
const deepEqual = (a, b, mode = {}) => new Comparison(mode).equal(a, b);

module.exports = { deepEqual };
