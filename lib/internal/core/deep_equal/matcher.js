// Pairing off the members of two Sets, or the entries of two Maps, without comparing each with each.
//
// It starts by trying the candidates in order, which is best when both sides have the same order. Once that has wasted as
// many comparisons as there are candidates, it indexes them by their fingerprints, and more deeply each time.
'use strict';
const { Fingerprints } = require('internal/core/deep_equal/fingerprints');

/** @typedef {(value: unknown) => Set<unknown>[]} Index Gives groups of keys, among which are all that could match. */
/** @typedef {[key: unknown, value: unknown][]} Candidates */

const FIRST_DEPTH = 2;
const LAST_DEPTH = 256;
/** So that a small collection is never indexed. */
const FREE_MISSES = 32;

/** @param {Map<number, Set<unknown>>} groups @param {number} label @param {unknown} key */
function addTo(groups, label, key) {
  groups.set(label, (groups.get(label) ?? new Set()).add(key));
}

/** @param {Map<unknown, unknown> | undefined} map @param {unknown} key @returns {unknown} */
const valueFor = (map, key) => (map ? { key, value: map.get(key) } : key);

class Matcher {
  #fingerprints;
  #isPartial;

  /** @param {boolean} isLoose @param {boolean} isPartial */
  constructor(isLoose, isPartial) {
    this.#fingerprints = new Fingerprints(isLoose);
    this.#isPartial = isPartial;
  }

  /** @param {Candidates} candidates @param {number} depth @returns {Index} */
  #indexWholes(candidates, depth) {
    const groups = new Map();
    for (const [key, value] of candidates) addTo(groups, this.#fingerprints.of(value, depth), key);
    return (value) => [groups.get(this.#fingerprints.of(value, depth)) ?? new Set()];
  }

  /** @param {Candidates} candidates @param {number} depth @returns {Index} It goes by a value's rarest trait. */
  #indexTraits(candidates, depth) {
    const groups = new Map(),
      everything = new Set(candidates.map(([key]) => key)),
      unindexed = new Set();
    for (const [key, value] of candidates) {
      const { traits, isComplete } = this.#fingerprints.traitsOf(value, depth);
      for (const trait of traits) addTo(groups, trait, key);
      if (!isComplete) unindexed.add(key);
    }
    return (value) => {
      let rarest = everything;
      for (const trait of this.#fingerprints.traitsOf(value, depth).traits) {
        const group = groups.get(trait) ?? new Set();
        if (group.size < rarest.size) rarest = group;
      }
      return [rarest, unindexed];
    };
  }

  /**
   * @param {{keys: Set<unknown>, map?: Map<unknown, unknown>}} offered Its keys are used up.
   * @param {{keys: unknown[], map?: Map<unknown, unknown>}} wanted
   * @param {(offeredKey: unknown, wantedKey: unknown) => boolean} matches
   * @returns {boolean} Whether each that is wanted has a match of its own.
   */
  matchAll(offered, wanted, matches) {
    const unused = offered.keys;
    /** @type {Index} */
    let index = () => [unused];
    let depth = 0,
      misses = 0;
    /** @param {unknown} key */
    const takeMatch = (key) => {
      for (const group of index(valueFor(wanted.map, key))) {
        for (const candidate of group) {
          if (!unused.has(candidate)) group.delete(candidate);
          else if (matches(candidate, key)) return unused.delete(candidate);
          else misses++;
        }
      }
      return false;
    };
    for (const key of wanted.keys) {
      if (misses > unused.size + FREE_MISSES && depth < LAST_DEPTH) {
        depth = 2 * depth || FIRST_DEPTH;
        misses = 0;
        /** @type {Candidates} */
        const candidates = [...unused].map((each) => [each, valueFor(offered.map, each)]);
        index = this.#isPartial ? this.#indexTraits(candidates, depth) : this.#indexWholes(candidates, depth);
      }
      if (!takeMatch(key)) return false;
    }
    return true;
  }
}

module.exports = { Matcher };
