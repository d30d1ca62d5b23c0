// The list of names and values in a URLSearchParams. A change or a look-up takes no longer in a long list than in a short one.
'use strict';

/** @typedef {{name: string, value: string, place: number}} Pair Its place is its index in the array, or REMOVED. */

const REMOVED = -1;
/** Up to this length, searching is cheaper than keeping an index. */
const SHORT_LIST = 16;

/** @param {string} name @param {string} [value] @returns {string} Different for each name, with and without each value. */
const keyOf = (name, value) => (value === undefined ? `:${name}` : `${name.length}:${name}${value}`);

class PairList {
  /** @type {Pair[]} In order. Those that were removed stay until they outnumber the rest. */
  #pairs = [];
  #size = 0;
  /** @type {Map<string, Set<Pair>> | undefined} By keyOf(). It is made when a long list is first searched. */
  #index;
  /** Where at() last was: a place, and how many pairs before it have not been removed. */
  #cursorPlace = 0;
  #cursorCount = 0;

  /** @param {Iterable<string[]>} pairs */
  constructor(pairs) {
    for (const [name, value] of pairs) this.append(name, value);
  }

  get size() {
    return this.#size;
  }

  /** @returns {readonly Pair[]} */
  all() {
    if (this.#pairs.length === this.#size) return this.#pairs;
    this.#pairs = this.#pairs.filter((pair) => pair.place !== REMOVED);
    this.#pairs.forEach((pair, place) => (pair.place = place));
    this.#cursorPlace = this.#cursorCount;
    return this.#pairs;
  }

  /** It goes on from the last call, so a loop may remove pairs as it goes. @param {number} index */
  at(index) {
    if (index >= this.#size) return undefined;
    const isNearCursor = index >= this.#cursorCount && index - this.#cursorCount <= SHORT_LIST;
    if (!isNearCursor) {
      this.#cursorCount = index;
      this.all();
      this.#cursorPlace = index;
    }
    for (; ; this.#cursorPlace++) {
      const pair = this.#pairs[this.#cursorPlace];
      if (pair.place === REMOVED) continue;
      if (this.#cursorCount === index) return pair;
      this.#cursorCount++;
    }
  }

  /** @param {Pair} pair @param {string} key */
  #enter(pair, key) {
    this.#index?.set(key, (this.#index.get(key) ?? new Set()).add(pair));
  }

  /** @param {Pair} pair @param {string} key */
  #withdraw(pair, key) {
    const group = this.#index?.get(key);
    if (group?.delete(pair) && group.size === 0) this.#index?.delete(key);
  }

  /** @param {Pair} pair */
  #addToIndex(pair) {
    this.#enter(pair, keyOf(pair.name));
    this.#enter(pair, keyOf(pair.name, pair.value));
  }

  /** @param {string} name @param {string} [value] @returns {Iterable<Pair>} In order, if there is no value. */
  find(name, value) {
    if (!this.#index && this.#size <= SHORT_LIST)
      return this.all().filter((pair) => pair.name === name && (value === undefined || pair.value === value));
    if (!this.#index) {
      this.#index = new Map();
      for (const pair of this.all()) this.#addToIndex(pair);
    }
    return this.#index.get(keyOf(name, value)) ?? [];
  }

  /** @param {string} name @param {string} value */
  append(name, value) {
    const pair = { name, value, place: this.#pairs.length };
    this.#pairs.push(pair);
    this.#size++;
    if (this.#index) this.#addToIndex(pair);
  }

  /** @param {Pair} pair @param {string} value */
  setValue(pair, value) {
    this.#withdraw(pair, keyOf(pair.name, pair.value));
    pair.value = value;
    this.#enter(pair, keyOf(pair.name, value));
  }

  /** @param {Pair} pair */
  remove(pair) {
    if (pair.place < this.#cursorPlace) this.#cursorCount--;
    pair.place = REMOVED;
    this.#size--;
    this.#withdraw(pair, keyOf(pair.name));
    this.#withdraw(pair, keyOf(pair.name, pair.value));
    if (this.#pairs.length > 2 * this.#size) this.all();
  }
}

module.exports = { PairList };
