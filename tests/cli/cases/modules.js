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
  ...['self', '#own', '#dep', '#none', '../../folder', 'absent', 'node:absent', 'internal/core/errors'],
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
  'a cycle of imports sees the names of a CommonJS module that has not run': {
    files: {
      'a.mjs': `import './b.mjs'; export * from './c.cjs'; import * as self from './a.mjs'; console.log(Object.keys(self).join(), self.one);`,
      'b.mjs': `import * as a from './a.mjs'; import { one } from './a.mjs'; console.log(Object.keys(a).join(), one);`,
      'c.cjs': `console.log('c'); exports.one = 1; /* exports.gone = 0; */ Object.defineProperty(exports, 'two', { value: 2, enumerable: true });
        const __exportStar = Object.assign.bind(null, exports); __exportStar(require('./d.cjs'));`,
      'd.cjs': `const three = 3; module.exports = { three, 'fo ur': three };`,
    },
    stdout: 'fo ur,one,three,two undefined\nc\nfo ur,one,three,two 1\n',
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
  'CommonJS runs at its place among the imports, whichever form imports it': {
    files: {
      'a.mjs': `import './first.mjs'; import * as c from './c.cjs'; import * as all from './all.mjs';
        import { d, e, own } from './all.mjs'; import './last.mjs';
        console.log(order.join(), Object.keys(c).join(), Object.keys(all).join(), d, e, own, all.again);
        console.log(c === await import('./c.cjs'), all.inner.e);`,
      'first.mjs': 'globalThis.order = ["first"];',
      'all.mjs': `export * from './d.cjs'; import './middle.mjs'; export * from './deeper.mjs';
        export { e as again } from './deeper.mjs'; export * as inner from './e.cjs'; export const own = 'own';`,
      'deeper.mjs': 'export * from "./e.cjs";',
      'middle.mjs': 'order.push("middle");',
      'last.mjs': 'order.push("last");',
      'c.cjs': 'order.push("c"); exports.c = 3;',
      'd.cjs': 'order.push("d"); exports.d = 4; exports.own = "hidden";',
      'e.cjs': 'order.push("e"); exports.e = 5;',
    },
    stdout: 'first,c,d,middle,e,last c,default again,d,e,inner,own 4 5 own 5\ntrue 5\n',
  },
  'a name that CommonJS does not supply through a star fails only its importer': {
    files: {
      'a.mjs': `for (const name of ['missing', 'twice']) await import(\`./\${name}.mjs\`).catch((e) => console.log(e.name));
        console.log(Object.keys(await import('./all.mjs')));`,
      'missing.mjs': 'import { nope } from "./all.mjs"; console.log("ran");',
      'twice.mjs': 'import { x } from "./all.mjs"; console.log("ran");',
      'all.mjs': 'export * from "./c.cjs"; export * from "./d.cjs";',
      'c.cjs': 'exports.x = exports.y = 1;',
      'd.cjs': 'exports.x = 2;',
    },
    stdout: "SyntaxError\nSyntaxError\n[ 'y' ]\n",
  },
  'CommonJS cannot require a module that wants its namespace while it is being imported': {
    files: {
      'a.mjs': 'import * as c from "./c.cjs"; console.log(c.code);',
      'c.cjs': 'try { require("./b.mjs"); } catch (e) { exports.code = e.code; }',
      'b.mjs': 'import * as c from "./c.cjs";',
    },
    stdout: 'ERR_REQUIRE_CYCLE_MODULE\n',
  },
  "no package stands in for one of Node's modules": {
    files: {
      'a.mjs': `const require = (await import('node:module')).createRequire(import.meta.url);
        for (const name of ['wasi', 'trace_events', '#alias']) {
          for (const load of [require, require.resolve, (s) => import(s)]) {
            try { await load(name); console.log(name); } catch (e) { console.log(e.code); }
          }
        }
        console.log(require('wasi/'), require('test'));`,
      'package.json': { imports: { '#alias': 'wasi' } },
      'node_modules/wasi/index.js': 'module.exports = "package";',
      'node_modules/trace_events.js': '',
      'node_modules/test/index.js': 'module.exports = "test";',
    },
    stdout: `${'ERR_UNKNOWN_BUILTIN_MODULE\nMODULE_NOT_FOUND\nERR_UNKNOWN_BUILTIN_MODULE\n'.repeat(3)}package test\n`,
  },
  'import attributes are checked for a module that has been loaded already': {
    files: {
      'a.mjs': `import './d.json' with { type: 'json' }; import './b.mjs';
        for (const [name, type] of [['d.json'], ['d.json', 'css'], ['b.mjs', 'json']])
          await import(\`./\${name}\`, type && { with: { type } }).catch((e) => console.log(e.code));`,
      'b.mjs': '',
      'd.json': {},
    },
    stdout: 'ERR_IMPORT_ATTRIBUTE_MISSING\nERR_IMPORT_ATTRIBUTE_UNSUPPORTED\nERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE\n',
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
