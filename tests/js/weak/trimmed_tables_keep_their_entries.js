// Tables that lose most of their entries move to smaller storage, and a registry's records get new numbers.
const keys = Array.from({ length: 300 }, () => ({}));
const map = new WeakMap(keys.map((key, i) => [key, i])), registry = new FinalizationRegistry(print);
for (let round = 0; round < 3; round++) keys.forEach((key) => registry.register(keys, round, key));
const isKept = (_, i) => i % 100 === 7;
for (const key of keys.filter((key, i) => !isKept(key, i))) {
  map.delete(key);
  registry.unregister(key);
}
const kept = keys.filter(isKept);
print(kept.map((key) => map.get(key)), map.has(keys[0])); // expect: 7,107,207 false
print(kept.map((key) => registry.unregister(key)), keys.some((key) => registry.unregister(key))); // expect: true,true,true false
