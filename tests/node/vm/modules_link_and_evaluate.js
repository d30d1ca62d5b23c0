// Flags: --experimental-vm-modules
// Graphs of vm modules: cycles, synthetic exports, import(), incomplete graphs and timeouts.
'use strict';
const assert = require('node:assert');
const vm = require('node:vm');

process.exitCode = 1;
(async () => {
  const context = vm.createContext({});
  const data = new vm.SyntheticModule(['n'], function () { this.setExport('n', 6); }, { context });
  const modules = {
    data,
    a: new vm.SourceTextModule('import { f } from "b"; export const m = 7, r = f() + import.meta.k, d = await import("data");', {
      context, initializeImportMeta: (meta) => (meta.k = 100), importModuleDynamically: (name) => modules[name],
    }),
    b: new vm.SourceTextModule('import { m } from "a"; import { n } from "data"; export const f = () => m * n;', { context }),
  };
  await modules.a.link(async (name) => modules[name]);
  await modules.a.evaluate();
  assert.deepStrictEqual([modules.a.namespace.r, modules.a.namespace.d, modules.b.status], [142, data.namespace, 'evaluated']);
  assert.throws(() => data.setExport('other', 1), { name: 'ReferenceError' });

  const top = new vm.SourceTextModule('import "middle"');
  top.linkRequests([new vm.SourceTextModule('import "unanswered"')]);
  assert.throws(() => top.instantiate(), { code: 'ERR_VM_MODULE_LINK_FAILURE' });

  const endless = new vm.SourceTextModule('for (;;);');
  await endless.link(() => {});
  await assert.rejects(endless.evaluate({ timeout: 5 }), { code: 'ERR_SCRIPT_EXECUTION_TIMEOUT' });
  assert.strictEqual(endless.status, 'errored');
  process.exitCode = 0;
})();
