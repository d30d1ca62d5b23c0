// Reads a CPU profile, and checks what must hold of any.
'use strict';
const assert = require('node:assert');

/**
 * @param {object} profile a Profiler.Profile
 * @returns {{ path: string, ms: number, node: object }[]} each node, with its own time, and names from the root such
 *   as 'outer > inner'
 */
function readProfile({ nodes, samples, timeDeltas, startTime, endTime }) {
  assert.strictEqual(samples.length, timeDeltas.length);
  const tick = (endTime - startTime) / samples.length;
  assert(timeDeltas.every((delta, index) => delta === (index === 0 ? 0 : tick)));
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const hits = new Map();
  for (const id of samples) hits.set(id, (hits.get(id) ?? 0) + 1);
  const entries = [];
  const visit = (node, path) => {
    assert(byId.delete(node.id));
    assert.strictEqual(node.hitCount, hits.get(node.id) ?? 0);
    hits.delete(node.id);
    entries.push({ path: path.join(' > '), ms: (node.hitCount * tick) / 1000, node });
    for (const id of node.children) visit(byId.get(id), [...path, byId.get(id).callFrame.functionName || '?']);
  };
  assert.strictEqual(nodes[0].callFrame.functionName, '(root)');
  visit(nodes[0], []);
  assert.strictEqual(byId.size + hits.size, 0);
  return entries;
}

/** The milliseconds of the nodes whose path matches. */
const timeIn = (entries, pattern) => entries.reduce((sum, { path, ms }) => sum + (pattern.test(path) ? ms : 0), 0);

module.exports = { readProfile, timeIn };
