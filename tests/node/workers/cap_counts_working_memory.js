// What the compilers and the matcher use during one call counts towards the cap, and is given back when the call returns.
// Skip-if: stress
'use strict';
const assert = require('node:assert');
const { Worker } = require('node:worker_threads');

const outcome = (source) =>
  new Promise((resolve) => {
    new Worker(`try { ${source} } catch {}`, { eval: true, resourceLimits: { maxOldGenerationSizeMb: 8 } })
      .on('error', (error) => resolve(error.code))
      .on('exit', resolve);
  });

// None of these keeps much: the text is small, and either fails to compile or has little code.
const uses = [
  (n) => `/^(?:a|ab)*c/.test('a'.repeat(${n * 1e4}))`,
  (n) => `RegExp('(?:a)'.repeat(${n * 2e3}) + '(')`,
  (n) => `eval('0;'.repeat(${n * 3e3}) + '(')`,
  (n) => `Function('return () => {' + '0;'.repeat(${n * 3e3}) + '}')()()`,
];

process.exitCode = 1;
(async () => {
  for (const use of uses) {
    assert.strictEqual(await outcome(use(100)), 'ERR_WORKER_OUT_OF_MEMORY', use(100));
    assert.strictEqual(await outcome(`for (let i = 0; i < 100; i++) try { ${use(1)} } catch {}`), 0, use(1));
  }
  // Marking such a chain needs a table of all its links, without which this one would fit.
  const chain = (n) => `const links = new WeakMap(); let key = globalThis.first = Symbol();
    for (let i = 0; i < ${n}; i++) links.set(key, key = Symbol());
    globalThis.links = links; for (let i = 0; i < 100; i++) 'x'.repeat(1e5).indexOf('y');`;
  assert.strictEqual(await outcome(chain(96000)), 'ERR_WORKER_OUT_OF_MEMORY');
  assert.strictEqual(await outcome(chain(40000)), 0);
  process.exitCode = 0;
})();
