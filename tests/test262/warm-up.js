// A prelude for --fork. It makes every built-in, and uses some, so that a test gets them all from the template.
(() => {
  const seen = new Set([globalThis]);
  for (const object of seen) {
    for (const key of Reflect.ownKeys(object)) {
      const { value, get, set } = Reflect.getOwnPropertyDescriptor(object, key);
      for (const found of [value, get, set, Reflect.getPrototypeOf(object)]) if (Object(found) === found) seen.add(found);
    }
  }
  JSON.parse(JSON.stringify([{ a: 1, b: [2] }, new Date(0)]));
  [...new Map([[{}, 1]]), ...new Uint8Array(2), ...'ab'].map(String).sort();
  (1234.5).toLocaleString();
})();
