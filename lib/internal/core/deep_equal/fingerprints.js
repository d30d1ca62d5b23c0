// Numbers that summarise a value down to some depth, so that most unequal values need not be compared.
// What is looked at here must be a part of what internal/core/deep_equal compares.
'use strict';
const { Kind, kindOf, primitiveOf } = binding('util');

/** How many traits of one value are worth listing. Shared and cyclic parts could make them countless. */
const TRAIT_LIMIT = 1024;
/** The place of each member of a collection, where a partial match ignores positions. */
const ANYWHERE = Symbol('anywhere');

/** @param {unknown} value @returns {value is object} */
const isObject = (value) => typeof value === 'object' && value !== null;

/** @param {number} a @param {number} b @returns {number} */
function mix(a, b) {
  const x = Math.imul(a ^ (a >>> 15), 0x85ebca6b) + b;
  return Math.imul(x ^ (x >>> 13), 0xc2b2ae35) ^ (x >>> 16);
}

/** @param {unknown} value A primitive. @returns {unknown} The same for any two that are `==`. */
function looseForm(value) {
  if (value === null || value === undefined) return null;
  if (typeof value === 'symbol' || typeof value === 'function') return value;
  return typeof value === 'string' && Number.isNaN(Number(value)) ? value : Number(value);
}

/**
 * @param {any} o
 * @param {(place: unknown, part: unknown, isMember: boolean) => void} visit A member is one of a collection or a list.
 */
function forEachPart(o, visit) {
  const kind = kindOf(o);
  if (kind === Kind.ARRAY_BUFFER || kind === Kind.SHARED_ARRAY_BUFFER || ArrayBuffer.isView(o)) {
    const view = /** @type {any} */ (o),
      isList = kind === Kind.TYPED_ARRAY;
    const items = isList ? view : new Uint8Array(view.buffer ?? view, view.byteOffset, view.byteLength);
    for (let i = 0; i < items.length; i++) visit(i, items[i], true);
    return;
  }
  if (kind === Kind.SET) for (const member of o.keys()) visit(ANYWHERE, member, true);
  else if (kind === Kind.MAP) for (const key of o.keys()) visit(ANYWHERE, { key, value: o.get(key) }, true);
  else if (kind === Kind.DATE) visit(Kind.DATE, Date.prototype.getTime.call(o), false);
  else if (kind === Kind.REGEXP) visit(Kind.REGEXP, o.source, false);
  else if (kind === Kind.ERROR || o instanceof Error) {
    if (o.message) visit(Kind.ERROR, o.message, false);
  } else if (Object.prototype.toString.call(o) === '[object URL]') visit('href', o.href, false);
  else if (primitiveOf(o) !== undefined) visit(Kind.OBJECT, primitiveOf(o), false);
  const isList = Array.isArray(o);
  for (const key of Object.keys(o)) visit(key, o[key], isList);
}

class Fingerprints {
  /** @type {Map<unknown, number>} */
  #ids = new Map();
  /** @type {Map<object, number>[]} By depth. It keeps the work linear when parts are shared. */
  #known = [];
  #isLoose;

  /** @param {boolean} isLoose */
  constructor(isLoose) {
    this.#isLoose = isLoose;
  }

  /** @param {unknown} primitive @returns {number} */
  #idOf(primitive) {
    let id = this.#ids.get(primitive);
    if (id === undefined) this.#ids.set(primitive, (id = this.#ids.size + 1));
    return id;
  }

  /** @param {unknown} value @param {number} depth @returns {number} The same for values that are deeply equal. */
  of(value, depth) {
    if (!isObject(value)) return this.#idOf(this.#isLoose ? looseForm(value) : value);
    if (depth === 0) return 0;
    const known = (this.#known[depth] ??= new Map()),
      found = known.get(value);
    if (found !== undefined) return found;
    let sum = 0;
    forEachPart(value, (place, part) => {
      sum = (sum + mix(this.#idOf(place), this.of(part, depth - 1))) | 0;
    });
    known.set(value, sum);
    return sum;
  }

  /**
   * A trait stands for a primitive and the path to it. A value has all the traits of any that it partially matches.
   * @param {unknown} root
   * @param {number} depth
   * @returns {{traits: number[], isComplete: boolean}}
   */
  traitsOf(root, depth) {
    const traits = [],
      queue = [{ value: root, path: 0, level: 0 }];
    let isComplete = true;
    for (const { value, path, level } of queue) {
      if (!isObject(value)) traits.push(mix(path, this.#idOf(value)));
      if (!isObject(value) || level === depth || !isComplete) continue;
      forEachPart(value, (place, part, isMember) => {
        isComplete = queue.length < TRAIT_LIMIT;
        if (isComplete) queue.push({ value: part, path: mix(path, this.#idOf(isMember ? ANYWHERE : place)), level: level + 1 });
      });
    }
    return { traits, isComplete };
  }
}

module.exports = { Fingerprints };
