// Nothing that the web basics, util, assert or vm load is refused to a sandboxed worker, and vm is no way out of it.
'use strict';
const assert = require('node:assert');
const { Worker, isMainThread, parentPort } = require('node:worker_threads');

if (isMainThread) {
  process.exitCode = 1;
  new Worker(__filename, { sandbox: true }).on('message', () => (process.exitCode = 0));
} else {
  const vm = require('node:vm');
  const values = [btoa('a'), new TextDecoder('latin1').decode(Buffer.of(0xe9)), new URL('http://é').host, AbortSignal.abort(1).reason,
    performance.now() > 0, require('node:util').inspect(new Map()), require('node:path').resolve('a'), vm.runInNewContext('1')];
  assert.deepStrictEqual(values, ['YQ==', 'é', 'xn--9ca', 1, true, 'Map(0) {}', '/a', 1]);
  const options = { importModuleDynamically: vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER };
  assert.rejects(vm.runInThisContext('import("node:fs")', options), { code: 'ERR_ACCESS_DENIED' }).then(() => parentPort.postMessage(0));
}
