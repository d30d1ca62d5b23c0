// A timeout unwinds to its own scope and no further, also out of a wait or a long built-in.
'use strict';
const assert = require('node:assert');
const vm = require('node:vm');
const { Worker } = require('node:worker_threads');

const after = (ms) => ({ code: 'ERR_SCRIPT_EXECUTION_TIMEOUT', message: `Script execution timed out after ${ms}ms` });
const nested = (inner, outer) => vm.runInNewContext('try { spin(); } catch (error) { error.code; }', {
  spin: () => vm.runInNewContext('for (;;);', {}, { timeout: inner }),
}, { timeout: outer });

assert.strictEqual(nested(5, 600000), 'ERR_SCRIPT_EXECUTION_TIMEOUT');
assert.throws(() => nested(600000, 5), after(5));
for (const endless of [
  'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)',
  '/(a*)*b/.test("a".repeat(99))',
  '[].includes.call({ length: 2 ** 53 }, 1)',
  '(function* () { for (;;) try { for (;;); } finally { continue; } })().next()',
]) assert.throws(() => vm.runInThisContext(endless, { timeout: 5 }), after(5), endless);

// Whichever side of the deadline a script ends on, nothing is left to stop what runs next.
for (let i = 0; i < 50; i++) {
  try {
    vm.runInNewContext(`for (const end = now() + ${i / 25}; now() < end;);`, { now: performance.now }, { timeout: 1 });
  } catch (error) {
    assert.strictEqual(error.code, 'ERR_SCRIPT_EXECUTION_TIMEOUT');
  }
}

// Termination passes through a scope.
const worker = new Worker(`
  const { parentPort } = require('node:worker_threads');
  try { require('node:vm').runInNewContext('ready(); for (;;);', { ready: () => parentPort.postMessage(0) }, { timeout: 600000 }); }
  finally { process.exit(7); }`, { eval: true });
worker.on('message', async () => assert.strictEqual(await worker.terminate(), 1));
