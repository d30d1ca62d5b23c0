// The ways in which packages change how modules are found and loaded.
'use strict';
const assert = require('node:assert');
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { folder, save } = require('./fixtures/saving');

assert.strictEqual(require.resolve.paths('anything')[0], path.join(__dirname, 'node_modules'));
assert.deepStrictEqual([require.resolve.paths('./a'), require.resolve.paths('fs')], [[__dirname], null]);

const made = new Module('patched');
made._compile('module.exports = [require("node:path").basename(__filename), __dirname];', '/virtual/patched.js');
assert.deepStrictEqual(made.exports, ['patched.js', '/virtual']);

require.extensions['.sql'] = (module, file) => (module.exports = fs.readFileSync(file, 'utf8').trim());
assert.strictEqual(require(save('list.sql', 'select 1\n')), 'select 1');
assert.strictEqual(require(save('index.js', "module.exports = require('./list') + require('./a.json');", save('a.json', '\ufeff2'))), 'select 12');
delete require.extensions['.sql'];

/** Replaces a step while `work` runs. */
function patched(owner, name, wrap, work) {
  const usual = owner[name];
  owner[name] = wrap(usual);
  try {
    return work();
  } finally {
    owner[name] = usual;
  }
}

// As transpilers do.
const transpile = (usual) => (module, file) => {
  const compile = module._compile;
  module._compile = (text, name) => compile.call(module, text.replace('ANSWER', '42'), name);
  usual(module, file);
};
assert.strictEqual(patched(Module._extensions, '.js', transpile, () => require(save('b.js', 'module.exports = ANSWER'))), 42);
assert.strictEqual(patched(Module._extensions, '.js', transpile, () => require(save('b.mjs', 'export const a = ANSWER')).a), 42);
assert.throws(() => patched(Module._extensions, '.js', transpile, () => require(save('bad.js', 'throw 1'))));
assert.ok(!(path.join(folder, 'bad.js') in require.cache));

// As mocks and aliases do.
const mock = (usual) => function (id, ...rest) {
  return id === 'mocked' ? 'mock' : usual.call(this, id, ...rest);
};
assert.strictEqual(patched(Module.prototype, 'require', mock, () => require(save('c.js', "module.exports = require('mocked')"))), 'mock');
assert.strictEqual(patched(Module, '_load', mock, () => require('mocked') + require('os').EOL), 'mock\n');
const alias = (usual) => (id, ...rest) => usual(id.replace('@', folder), ...rest);
assert.deepStrictEqual(patched(Module, '_resolveFilename', alias, () => [require('@/c'), require.resolve('@/c')]), ['mock', path.join(folder, 'c.js')]);

async function withHooks() {
  const loaded = [];
  const hooks = Module.registerHooks({
    resolve: (specifier, context, next) => (specifier.startsWith('virtual:') ? { url: specifier, shortCircuit: true } : next(specifier.replace('~', folder), context)),
    load(url, context, next) {
      loaded.push(path.basename(url));
      if (url.startsWith('virtual:')) return { format: 'module', source: Buffer.from("import os from 'node:os'; export default os.EOL"), shortCircuit: true };
      const result = next(url, context);
      return result.source ? { ...result, source: `${result.source}`.replace('ANSWER', '42') } : result;
    },
  });
  save('d.cjs', 'exports.d = ANSWER');
  save('e.ts', "import { d } from '~/d.cjs'; import end from 'virtual:a'; export const e: string = d + end + ANSWER;");
  save('f.js', 'module.exports = ANSWER');
  assert.strictEqual((await import('~/e.ts')).e, '42\n42');
  assert.strictEqual(require('~/f.js'), 42);
  assert.deepStrictEqual(loaded, ['e.ts', 'd.cjs', 'virtual:a', 'node:os', 'f.js']);
  hooks.deregister();
  assert.throws(() => require('~/f.js'), { code: 'MODULE_NOT_FOUND' });
  await assert.rejects(import(pathToFileURL(save('g.mjs', 'ANSWER'))), ReferenceError);

  const careless = Module.registerHooks({ resolve: () => ({ url: 'node:os' }) });
  assert.throws(() => require('a'), { code: 'ERR_INVALID_RETURN_PROPERTY_VALUE' });
  careless.deregister();
}
process.exitCode = 1;
withHooks().then(() => (process.exitCode = 0));
