// Flags: --expose-gc
// Contexts nobody refers to are freed, even while the Script they ran is kept.
'use strict';
const assert = require('node:assert');
const vm = require('node:vm');
globalThis.script = new vm.Script('var state = { read() { return state; } }; state');
const refs = Array.from({ length: 30 }, () => new WeakRef(globalThis.script.runInNewContext({})));
(async () => {
  for (let i = 0; i < 4; i++) { await new Promise((r) => setTimeout(r, 5)); gc(); }
  const alive = refs.filter((r) => r.deref()).length;
  assert.ok(alive <= 2, `${alive} of 30 contexts survived`);
  console.log('ok');
})();
