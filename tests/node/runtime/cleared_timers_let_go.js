// A timer or an immediate that has been cleared keeps neither its callback nor its arguments, though its handle is held.
// Flags: --expose-gc
'use strict';
const assert = require('node:assert');

const handles = [];
const references = [];
function startAndClear(start, clear) {
  const callback = () => {};
  const argument = {};
  references.push(new WeakRef(callback), new WeakRef(argument));
  handles.push(start(callback, argument));
  clear(handles.at(-1));
}
for (let i = 0; i < 10; i++) {
  startAndClear((callback, argument) => setTimeout(callback, 1e6, argument), clearTimeout);
  startAndClear((callback, argument) => setInterval(callback, 1e6, argument), clearInterval);
  startAndClear(setImmediate, clearImmediate);
}
setTimeout(() => {
  gc();
  // A stale word on the stack may keep one or two.
  assert.ok(references.filter((reference) => reference.deref()).length < 5 && handles.length === 30);
}, 1);
