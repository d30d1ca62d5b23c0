// A sandboxed worker keeps messaging, timers and the web basics, and is refused files, the environment and children.
'use strict';
const assert = require('node:assert');
const threads = require('node:worker_threads');

if (threads.isMainThread) {
  process.exitCode = 1;
  process.env.SECRET = 'secret';
  new threads.Worker(__filename, { sandbox: true }).on('message', (message) => {
    assert.strictEqual(message, '/path');
    new threads.Worker('./absent.js', { sandbox: true }).on('error', (error) => {
      assert.strictEqual(error.code, 'MODULE_NOT_FOUND');
      process.exitCode = 0;
    });
  });
} else {
  const denied = { code: 'ERR_ACCESS_DENIED' };
  for (const name of ['fs', 'node:fs/promises', 'os', 'mayfly:runtime', './cap_counts_buffers.js', 'lodash']) {
    assert.throws(() => require(name).statistics(), denied, name);
  }
  assert.throws(() => require.resolve('./absent'), denied);
  assert.throws(() => require('node:module').createRequire('/')('./etc/passwd'), denied);
  assert.throws(() => new threads.Worker('', { eval: true }), denied);
  assert.throws(() => new BroadcastChannel('all'), denied);
  assert.deepStrictEqual([Object.keys(process.env), process.cwd()], [[], '/']);
  Promise.all([assert.rejects(import(__filename), denied), assert.rejects(threads.postMessageToThread(0), denied)]).then(
    () => setTimeout(() => threads.parentPort.postMessage(new URL('file:///path').pathname), 1),
  );
}
