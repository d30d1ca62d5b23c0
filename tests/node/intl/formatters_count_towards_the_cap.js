// Skip-if: stress
'use strict';
const assert = require('node:assert');
const { outcome } = require('../workers/fixtures/outcome');

// Each has other options than the last few dozen, and so has its own handle.
const making = (keep) => `
  const systems = Intl.supportedValuesOf('numberingSystem'), kept = [];
  for (let i = 0; i < 200; i++) {
    const format = new Intl.DateTimeFormat('en', { numberingSystem: systems[i % systems.length], dateStyle: 'long' });
    format.format(0);
    if (${keep}) kept.push(format);
  }`;

process.exitCode = 1;
(async () => {
  assert.strictEqual((await outcome(making(true), { maxOldGenerationSizeMb: 4 })).code, 'ERR_WORKER_OUT_OF_MEMORY');
  assert.strictEqual((await outcome(making(false), { maxOldGenerationSizeMb: 4 })).code, 'ok');
  process.exitCode = 0;
})();
