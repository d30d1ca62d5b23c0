// The background sweeper takes blocks of a large heap while its worker runs.
// Skip-if: stress
'use strict';
const assert = require('node:assert');
const { statistics } = require('mayfly:runtime');

const live = new Array(400000);
for (let round = 0; statistics().heaps.sweptConcurrently === 0; round++) {
  assert.ok(round < 100, 'nothing was swept in the background');
  for (let i = 0; i < live.length; i++) live[i] = { round, i };
}
assert.ok(statistics().threads >= 3);
