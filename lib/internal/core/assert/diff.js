// The differences between two lists of lines, by Myers' algorithm.
'use strict';

/** @typedef {[sign: string, line: string]} Edit + is only in the first list, and - only in the second. */
/** @typedef {(x: string, y: string) => boolean} SameLine */

/**
 * The search takes time and memory in proportion to the square of the number of edits. So it settles for the furthest
 * that this many can take it, and starts again from there. Up to this many, the result is the shortest.
 */
const EDITS_PER_SEARCH = 128;

/** @param {Int32Array} reach Of the round before. @param {number} k The diagonal, x - y. @param {number} d The round. */
const comesFromAbove = (reach, k, d) => k === -d || (k !== d && reach[k + d - 2] < reach[k + d]);

/**
 * @param {string[]} a @param {string[]} b @param {SameLine} same
 * @param {number} startX @param {number} startY
 * @returns {{edits: Edit[], endX: number, endY: number}} The edits are in reverse.
 */
function diffStretch(a, b, same, startX, startY) {
  const width = a.length - startX,
    height = b.length - startY;
  /** @type {Int32Array[]} For each number of edits, the furthest x on each diagonal. */
  const rounds = [];
  let best = { x: 0, y: 0, d: 0 };
  for (let d = 0; d <= EDITS_PER_SEARCH && best.x + best.y < width + height; d++) {
    const before = rounds[d - 1],
      reach = new Int32Array(2 * d + 1);
    rounds.push(reach);
    for (let k = -d; k <= d; k += 2) {
      let x = d === 0 ? 0 : comesFromAbove(before, k, d) ? before[k + d] : before[k + d - 2] + 1;
      while (x < width && x - k < height && same(a[startX + x], b[startY + x - k])) x++;
      reach[k + d] = x;
      if (x > width || x - k > height) continue;
      // Among equals, the one that has used both lists alike is the likeliest to find them in step again.
      const gain = x + (x - k) - (best.x + best.y);
      if (gain > 0 || (gain === 0 && Math.abs(k) < Math.abs(best.x - best.y))) best = { x, y: x - k, d };
    }
  }
  /** @type {Edit[]} */
  const edits = [];
  for (let { x, y, d } = best; d >= 0; d--) {
    const k = x - y,
      isRemoval = d > 0 && comesFromAbove(rounds[d - 1], k, d);
    const start = d === 0 ? 0 : isRemoval ? rounds[d - 1][k + d] : rounds[d - 1][k + d - 2] + 1;
    for (; x > start; x--, y--) {
      const line = a[startX + x - 1];
      edits.push([' ', line.endsWith(',') ? line : b[startY + y - 1]]);
    }
    if (d > 0) edits.push(isRemoval ? ['-', b[startY + --y]] : ['+', a[startX + --x]]);
  }
  return { edits, endX: startX + best.x, endY: startY + best.y };
}

/** @param {string[]} a @param {string[]} b @param {SameLine} same @returns {Edit[]} */
function diffLines(a, b, same) {
  const stretches = [];
  for (let x = 0, y = 0; x < a.length || y < b.length; ) {
    const { edits, endX, endY } = diffStretch(a, b, same, x, y);
    stretches.push(edits.reverse());
    [x, y] = [endX, endY];
  }
  return stretches.flat();
}

module.exports = { diffLines };
