// Resolving and loading CommonJS and ES modules.
'use strict';

const packages = {
  'node_modules/plain/package.json': { main: 'lib/start' },
  'node_modules/plain/lib/start.js': 'exports.name = "plain";',
  'node_modules/plain/other.js': 'exports.name = "other";',
  'node_modules/indexed/index.js': 'exports.name = "indexed";',
  'node_modules/@s/dual/package.json': {
    exports: {
      '.': { browser: './no.js', node: { import: './m.mjs', require: './c.cjs' } },
      './x/*.js': ['not relative', './parts/*.cjs'],
      './x/secret.js': null,
      './out': './../escape.js',
    },
  },
  'node_modules/@s/dual/m.mjs': 'export const name = "dual import";',
  'node_modules/@s/dual/c.cjs': 'exports.name = "dual require";',
  'node_modules/@s/dual/parts/one.cjs': 'exports.name = "one";',
  'package.json': { name: 'self', exports: './own.cjs', imports: { '#own': './own.cjs', '#dep': 'plain' } },
  'own.cjs': 'exports.name = "own";',
  'folder/index.js': 'exports.name = "folder";',
};
const specifiers = JSON.stringify([
  ...['plain', 'plain/other', 'indexed', '@s/dual', '@s/dual/x/one.js', '@s/dual/x/secret.js', '@s/dual/out'],
  ...['self', '#own', '#dep', '#none', '../../folder', 'absent', 'node:absent', 'internal/errors'],
]);

module.exports = {
  'require finds packages': {
    files: {
      'a/b/main.js': `for (const s of ${specifiers}) try { console.log(require(s).name) } catch (e) { console.log(e.code) }`,
      ...packages,
    },
    stdout: `plain\nother\nindexed\ndual require\none\nERR_PACKAGE_PATH_NOT_EXPORTED\nERR_INVALID_PACKAGE_TARGET
own\nown\nplain\nERR_PACKAGE_IMPORT_NOT_DEFINED\nfolder\nMODULE_NOT_FOUND\nERR_UNKNOWN_BUILTIN_MODULE\nMODULE_NOT_FOUND\n`,
  },
  'import finds packages': {
    files: {
      'a/b/main.mjs': `for (const s of ${specifiers}) console.log(await import(s).then((m) => m.name, (e) => e.code))`,
      ...packages,
    },
    stdout: `plain\nERR_MODULE_NOT_FOUND\nindexed\ndual import\none\nERR_PACKAGE_PATH_NOT_EXPORTED
ERR_INVALID_PACKAGE_TARGET\nown\nown\nplain\nERR_PACKAGE_IMPORT_NOT_DEFINED\nERR_UNSUPPORTED_DIR_IMPORT
ERR_MODULE_NOT_FOUND\nERR_UNKNOWN_BUILTIN_MODULE\nERR_MODULE_NOT_FOUND\n`,
  },
  'a linked package resolves from its real place': {
    files: {
      'app/main.js': 'console.log(require("linked"), require("linked") === require("../store/linked"))',
      'store/linked/index.js': 'module.exports = __dirname + " " + require("sibling");',
      'store/node_modules/sibling.js': 'module.exports = "sibling";',
    },
    links: { 'app/node_modules/linked': '../../store/linked' },
    stdout: 'DIR/store/linked sibling true\n',
  },
  'require handles cycles, failures and its cache': {
    files: {
      'a.js': `exports.early = 1; console.log(require('./b'), require.main === module, module.children.length);
        for (let i = 0; i < 2; i++) try { require('./fails'); } catch (e) { console.log(e); }
        delete require.cache[require.resolve('./b')]; exports.early = 2; console.log(require('./b'));`,
      'b.js': 'module.exports = require("./a").early;',
      'fails.js': 'throw globalThis.n = (globalThis.n ?? 0) + 1;',
    },
    stdout: '1 true 1\n1\n2\n2\n',
  },
  'a file that has been rewritten is read again': {
    files: {
      'a.js': `for (const n of [1, 2]) {
        require('fs').writeFileSync('b.js', 'module.exports = ' + n);
        delete require.cache[require.resolve('./b')]; console.log(require('./b')); }`,
    },
    stdout: '1\n2\n',
  },
  'type, extension and syntax decide the format': {
    files: {
      'main.mjs': 'import "./typed/a.js"; import "./typed/b.cjs"; import "./detected.js"; import "./plain.js";',
      'typed/package.json': { type: 'module' },
      'typed/a.js': 'console.log(typeof require);',
      'typed/b.cjs': 'console.log(typeof require);',
      'detected.js': 'console.log(typeof require); export {};',
      'plain.js': 'console.log(typeof require);',
    },
    stdout: 'undefined\nfunction\nundefined\nfunction\n',
  },
  'import takes names from CommonJS, in order, and JSON': {
    files: {
      'a.mjs': `import './first.mjs'; import whole, { x } from './c.cjs'; import data from './d.json' with { type: 'json' };
        import { createRequire } from 'node:module'; import * as events from 'events';
        console.log(x, whole.x, data.n, createRequire(import.meta.url)('./c.cjs') === whole, typeof events.once);
        console.log(await import('./d.json').catch((e) => e.code));`,
      'first.mjs': 'globalThis.ready = "ready";',
      'c.cjs': 'exports.x = ready;',
      'd.json': { n: 4 },
    },
    stdout: 'ready ready 4 true function\nERR_IMPORT_ATTRIBUTE_MISSING\n',
  },
  'a missing export is named': {
    files: { 'a.mjs': 'import { nope } from "./c.cjs";', 'c.cjs': 'exports.x = 1;' },
    status: 1,
    stderr: /SyntaxError: .*'nope'/,
  },
  'require loads an ES module unless it awaits': {
    files: {
      'a.cjs': `const m = require('./m.mjs'); m.bump(); console.log(m.n, m.default, m.__esModule);
        try { require('./outer.mjs'); } catch (e) { console.log(e.code); }
        import('./outer.mjs').then((o) => console.log(o.late));`,
      'm.mjs': 'export let n = 1; export function bump() { n++; } export default "d";',
      'outer.mjs': 'export * from "./inner.mjs";',
      'inner.mjs': 'export const late = await "late";',
    },
    stdout: '2 d true\nERR_REQUIRE_ASYNC_MODULE\nlate\n',
  },
  'import takes URLs, and gives import.meta': {
    files: {
      'a.mjs': `const load = async (s) => console.log((await import(s)).default);
        await load('data:text/javascript,export default "%C3%A9"');
        await load('data:text/javascript;base64,' + btoa('export default 64'));
        await load(import.meta.resolve('./b.mjs')); await load('./b.mjs'); await load('./b.mjs?again');
        console.log(import.meta.dirname, import.meta.main, await eval('import("./b.mjs")').then((m) => m.default));`,
      'b.mjs': 'export default globalThis.n = (globalThis.n ?? 0) + 1;',
    },
    stdout: 'é\n64\n1\n1\n2\nDIR true 1\n',
  },
  "one worker's changes to built-ins do not mislead another's require": {
    files: {
      'a.js': `const { Worker } = require('worker_threads');
        new Worker('./b.js').on('exit', () => console.log(require('plain').name));`,
      'b.js': 'Object.prototype.exports = "./other.js"; Object.prototype.main = "other.js"; require("plain");',
      ...packages,
    },
    stdout: 'plain\n',
  },
  'a library is compiled once for all workers': {
    files: {
      'a.js': `const { Worker } = require('worker_threads');
        const { statistics } = require('mayfly:runtime');
        const run = (file) => new Promise((resolve) => new Worker(file).on('exit', resolve));
        run('./empty.js').then(async () => {
          statistics();
          const before = statistics().compilations;
          const codes = await Promise.all(Array.from({ length: 100 }, () => run('./b.js')));
          console.log(statistics().compilations - before, codes.some(Boolean));
        });`,
      'empty.js': '',
      'b.js': 'process.exitCode = require("./library.js")(2);',
      'library.js': 'module.exports = (n) => n - 2;',
    },
    stdout: '2 false\n',
  },
};
