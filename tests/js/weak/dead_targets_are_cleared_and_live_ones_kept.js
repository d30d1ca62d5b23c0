// A stale word on the machine stack may keep a few of the dead.
const cleaned = [], registry = new FinalizationRegistry((held) => cleaned.push(held.i));
const chain = new WeakMap(), cycles = new WeakMap(), head = {}, token = {}, live = [], refs = [];
(function fill() {
  for (let i = 0, key = head; i < 1000; i++) {
    chain.set(key, (key = {}));
    const target = i % 2 ? {} : Symbol();
    cycles.set(target, { target });
    refs.push(new WeakRef(target));
    registry.register(target, { i }, i % 10 === 1 ? token : target);
    if (i % 10 === 0) live.push(target);
  }
})();
gc();
print(refs.every((ref) => ref.deref() !== undefined)); // expect: true
setTimeout(() => {
  gc();
  print(registry.unregister(token), registry.unregister(token)); // expect: true false
  setTimeout(() => {
    let links = 0;
    for (let key = head; (key = chain.get(key)); ) links++;
    print(links, live.every((target) => cycles.get(target).target === target)); // expect: 1000 true
    print(refs.filter((ref) => ref.deref() === undefined).length > 880); // expect: true
    print(cleaned.length > 780, cleaned.every((i) => i % 10 > 1), new Set(cleaned).size === cleaned.length); // expect: true true true
  });
});
