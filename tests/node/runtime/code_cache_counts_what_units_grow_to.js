// The cache of compiled code holds 64 MiB. These texts are a third of that, but each grows fivefold once it is cached, when a
// stack trace needs its table of lines.
// Skip-if: stress
'use strict';
const assert = require('node:assert');
const { statistics } = require('mayfly:runtime');

function isCompiledAgain(serial) {
  const before = statistics().compilations;
  (0, eval)(`${'\n'.repeat(1e6)}${serial}, new Error().stack`);
  return statistics().compilations > before;
}

for (let serial = 0; serial < 20; serial++) assert.ok(isCompiledAgain(serial));
assert.ok(!isCompiledAgain(19));
assert.ok(isCompiledAgain(0));
