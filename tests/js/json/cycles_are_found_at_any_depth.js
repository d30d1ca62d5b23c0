// Past a few levels, the containers that are open are kept in a hash table.
function chain(depth, link) {
  const levels = Array.from({ length: depth }, () => []);
  levels.forEach((level, i) => level.push(levels[i + 1] ?? link(levels)));
  return levels[0];
}
function isCircular(value) {
  try {
    return !JSON.stringify(value);
  } catch (error) {
    return error instanceof TypeError;
  }
}
let wrong = 0;
for (const depth of [1, 15, 16, 17, 64, 65, 270]) {
  for (const target of [0, depth >> 1, depth - 1]) {
    const circle = chain(depth, (levels) => levels[target]);
    wrong += !isCircular(circle) || `${circle}` !== '';
  }
  const shared = chain(depth, () => 1);
  wrong += isCircular([shared, shared]) || `${[shared, shared]}` !== '1,1';
}
print(wrong); // expect: 0

// A join that throws leaves nothing behind.
const list = [{ toString() { throw new Error(); } }];
try { list.join(); } catch {}
list[0] = 'again';
print(list.join()); // expect: again
