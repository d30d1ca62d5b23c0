// Reads a heap snapshot into objects, and checks what must hold of any.
'use strict';
const assert = require('node:assert');

/**
 * @typedef {{ type: string, name: string | number, from: HeapNode, to: HeapNode }} Edge
 * @typedef {{ type: string, name: string, id: number, size: number, edges: Edge[], retainers: Edge[], reachedBy?: Edge,
 *   place?: number[] }} HeapNode
 */

/** @type {(numbers: number[], fields: string[]) => Record<string, number>[]} */
function rows(numbers, fields) {
  assert.strictEqual(numbers.length % fields.length, 0);
  const row = (_, index) => Object.fromEntries(fields.map((field, i) => [field, numbers[index * fields.length + i]]));
  return Array.from({ length: numbers.length / fields.length }, row);
}

/**
 * @param {string} json
 * @returns {HeapNode[]} with the root first
 */
function readSnapshot(json) {
  const { snapshot, strings, ...lists } = JSON.parse(json);
  const { meta } = snapshot;
  const edges = rows(lists.edges, meta.edge_fields);
  const records = rows(lists.nodes, meta.node_fields);
  const nodes = records.map(({ type, name, id, self_size: size }) => {
    assert(name in strings && type in meta.node_types[0]);
    return { type: meta.node_types[0][type], name: strings[name], id, size, edges: [], retainers: [] };
  });
  const nodeAt = (offset) => nodes[offset / meta.node_fields.length];
  let next = 0;
  for (const [index, from] of nodes.entries()) {
    for (const record of edges.slice(next, (next += records[index].edge_count))) {
      const type = meta.edge_types[0][record.type];
      const name = type === 'element' || type === 'hidden' ? record.name_or_index : strings[record.name_or_index];
      assert.notStrictEqual(name, undefined);
      const edge = { type, name, from, to: nodeAt(record.to_node) };
      from.edges.push(edge);
      if (type !== 'weak') edge.to.retainers.push(edge);
    }
  }
  assert.deepStrictEqual([nodes.length, edges.length, next], [snapshot.node_count, snapshot.edge_count, edges.length]);
  assert.strictEqual(new Set(nodes.map(({ id }) => id)).size, nodes.length);
  for (const { object_index: offset, script_id: script, line, column } of rows(lists.locations, meta.location_fields))
    nodeAt(offset).place = [script, line, column];

  const queue = [nodes[0]];
  const halfPairs = new Set();
  for (const node of queue) {
    for (const edge of node.edges) {
      if (edge.type === 'weak' || edge.to.reachedBy) continue;
      // A WeakMap's value needs both the map and the key.
      if (/ pair in WeakMap /.test(edge.name) && !halfPairs.has(edge.name) && halfPairs.add(edge.name)) continue;
      edge.to.reachedBy = edge;
      queue.push(edge.to);
    }
  }
  return nodes;
}

/** The names of the edges on a shortest path from the root. */
const pathTo = (node) => (node.reachedBy ? [...pathTo(node.reachedBy.from), node.reachedBy.name] : []);

module.exports = { pathTo, readSnapshot };
