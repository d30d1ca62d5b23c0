// Builds and walks short-lived binary trees beside one long-lived tree.
function build(depth) {
  return depth === 0 ? { left: null, right: null } : { left: build(depth - 1), right: build(depth - 1) };
}

function count(tree) {
  return tree.left === null ? 1 : 1 + count(tree.left) + count(tree.right);
}

const DEPTH = 16;
const start = Date.now();
const longLived = build(DEPTH);
let nodes = 0;
for (let depth = 4; depth <= DEPTH; depth += 4) {
  for (let i = 0; i < 1 << (DEPTH - depth + 4); i++) nodes += count(build(depth));
}
nodes += count(longLived);
print(`million_per_s ${nodes / (Date.now() - start) / 1000}`);
