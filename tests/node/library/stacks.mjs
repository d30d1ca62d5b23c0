// Async callers, source maps, and the line of a bad import.
import assert from 'node:assert';
import { SourceMap, createRequire, findSourceMap } from 'node:module';
import { pathToFileURL } from 'node:url';
import { getCallSites } from 'node:util';
import { save } from './fixtures/saving.js';

async function query() {
  await null;
  throw new Error('no rows');
}
async function* rows() {
  yield await query();
}
const callers = {
  all: async () => await Promise.all([1, query()]),
  any: async () => await Promise.any([query()]).catch((error) => Promise.reject(error.errors[0])),
  race: async () => await Promise.race([query()]),
  then: async () => await Promise.resolve().then(() => assert.fail()),
  generator: async () => {
    for await (const row of rows()) return row;
  },
};
for (const [name, caller] of Object.entries(callers)) await assert.rejects(caller, { stack: new RegExp(`at async (Object\\.)?${name} `) });
assert.strictEqual((function named() { return getCallSites(1); })()[0].functionName, 'named');

const usual = Error.prepareStackTrace;
Error.prepareStackTrace = (error, sites) => `[app] ${usual(error, sites)}`;
assert.match(new RangeError('too far').stack, /^\[app\] RangeError: too far\n {4}at .*stacks\.mjs:/);
Error.prepareStackTrace = usual;

for (const name of ['exports.mjs', 'exports.cjs']) {
  save(name, '');
  const importer = save(`imports-${name}.mjs`, `\nimport { absent } from './${name}';`);
  await assert.rejects(import(pathToFileURL(importer)), { stack: /imports-.*:2\nimport \{ absent \} .*\n {9}\^{6}\n\nSyntaxError: / });
}

const require = createRequire(import.meta.url), comment = `//# source${''}MappingURL=`;
const map = JSON.stringify({ version: 3, sourceRoot: 'src', sources: ['billing.ts'], names: ['make'], mappings: 'AASAA,QAAI' });
const stackWith = (name, url) => require(save(name, `module.exports = () => new Error('x');\n${comment}${url}\n`))().stack;
assert.match(stackWith('off.js', 'a.map', save('a.map', `\ufeff${map}`)), /off\.js:1:/);
process.setSourceMapsEnabled(true);
assert.match(stackWith('file.js', 'a.map'), /é-\w+\/src\/billing\.ts:10:5\)/);
assert.match(stackWith('inline.js', `data:application/json;base64,${btoa(map)}`), /billing\.ts:10:5\)/);
const module = save('module.mjs', `export default () => new Error('x');\n${comment}a.map`);
assert.match((await import(pathToFileURL(module))).default().stack, /billing\.ts:10:5/);
assert.strictEqual(findSourceMap(module).findEntry(0, 3).name, 'make');
for (const [i, broken] of ['{', 'null', '{"mappings":"!"}', '{"mappings":"AAAA"}', '{"sources":[1],"mappings":"ADDD"}'].entries())
  assert.match(stackWith(`broken${i}.js`, `broken${i}.map`, save(`broken${i}.map`, broken)), /broken\d\.js:1:/);
assert.match(stackWith('missing.js', 'missing.map'), /missing\.js:1:/);

const indexed = new SourceMap({ version: 3, sections: [{ offset: { line: 2, column: 4 }, map: JSON.parse(map) }] });
assert.deepStrictEqual(indexed.findOrigin(3, 6), { name: 'make', fileName: 'billing.ts', lineNumber: 10, columnNumber: 2 });
assert.deepStrictEqual(indexed.findEntry(0, 0), {});
