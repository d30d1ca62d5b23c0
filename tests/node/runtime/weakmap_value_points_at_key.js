// Flags: --expose-gc
// An entry whose key is reachable only from its own value must be collected.
'use strict';
const assert = require('node:assert');
globalThis.table = new WeakMap();
const refs = Array.from({ length: 100 }, () => { const owner = {}; globalThis.table.set(owner, [owner]); return new WeakRef(owner); });
(async () => {
  for (let i = 0; i < 3; i++) { await new Promise((r) => setTimeout(r, 5)); gc(); }
  const alive = refs.filter((r) => r.deref()).length;
  assert.ok(alive <= 5, `${alive} of 100 keys survived`); // slack for conservative stack scanning
  console.log('ok');
})();
