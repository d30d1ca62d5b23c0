// Flags: --expose-gc
// A WeakRef's target is kept only for the turn, and a FinalizationRegistry's callback runs in a later one.
'use strict';
const assert = require('node:assert');

process.exitCode = 1;
let cleaned = 0;
const registry = new FinalizationRegistry(() => cleaned++);
const references = Array.from({ length: 100 }, () => new WeakRef({}));
references.forEach((reference) => registry.register(reference.deref(), 0));
gc();
assert.ok(references.every((reference) => reference.deref()));
setTimeout(() => {
  gc();
  setTimeout(() => {
    // A stale word on the machine stack may keep one or two.
    assert.ok(cleaned > 90 && registry, `${cleaned} were cleaned`);
    process.exitCode = 0;
  }, 1);
}, 1);
