// Removing a listener from one of an EventEmitter's long lists.
//
// The last occurrence is the one to go, so a plain search starts at the end, and takes quadratic time when listeners leave
// in the order in which they came. Knowing that a listener occurs only once lets the search start at both ends.
'use strict';

/** @typedef {Function & {listener?: Function}} Listener A once() wrapper also stands for the function inside it. */
/** @typedef {{length: number, counts: Map<Function, number>}} Tally It is right only for a list of that length. */

/** @type {WeakMap<Listener[], Tally>} Packages edit the lists themselves, so these are kept on the side. */
const tallies = new WeakMap();

/** @param {Tally} tally @param {Listener} entry @param {1 | -1} change */
function adjust(tally, entry, change) {
  tally.length += change;
  for (const each of entry.listener ? [entry, entry.listener] : [entry]) {
    const count = (tally.counts.get(each) ?? 0) + change;
    if (count > 0) tally.counts.set(each, count);
    else tally.counts.delete(each);
  }
}

/** @param {Listener[]} list @returns {Tally} */
function tallyOf(list) {
  const known = tallies.get(list);
  if (known?.length === list.length) return known;
  const tally = { length: 0, counts: new Map() };
  for (const entry of list) adjust(tally, entry, 1);
  tallies.set(list, tally);
  return tally;
}

/** @param {Listener[]} list @param {Listener} entry It has just been put in the list. */
function noteAddition(list, entry) {
  const tally = tallies.get(list);
  if (tally?.length === list.length - 1) adjust(tally, entry, 1);
  else tallies.delete(list);
}

/**
 * @param {Listener[]} list
 * @param {Function} listener
 * @param {number} shortLength Of a list whose changes are no longer reported here.
 * @returns {boolean} Whether it was there.
 */
function removeLast(list, listener, shortLength) {
  const tally = tallyOf(list),
    isUnique = tally.counts.get(listener) === 1;
  /** @param {number} i */
  const isAt = (i) => list[i] === listener || list[i].listener === listener;
  for (let front = 0, back = list.length - 1; back >= 0; front++, back--) {
    const index = isAt(back) ? back : isUnique && isAt(front) ? front : -1;
    if (index < 0) continue;
    adjust(tally, list[index], -1);
    if (index === 0) list.shift();
    else list.splice(index, 1);
    if (list.length <= shortLength) tallies.delete(list);
    return true;
  }
  return false;
}

module.exports = { noteAddition, removeLast };
