// Files as people save them, in other locales and time zones. The expected results are Node 26's, but for the columns of a
// line that starts with a byte-order mark, which are an editor's.
'use strict';

const BOM = '\ufeff';
const ODD = 'a b/é%20#?x';
const utf16 = (text) => Buffer.from(text, 'utf16le');
const MAP = JSON.stringify({ version: 3, sources: ['é.ts'], names: [], mappings: 'AACA' }, null, 1);
const mapped = (url) => `console.log(new Error().stack.match(/[^/]*:\\d+:\\d+/)[0]);\r\n//# source${''}MappingURL=${url}\r\n`;

module.exports = {
  'takes TypeScript with a byte-order mark, CRLF, a shebang and accents': {
    files: {
      'dé jà/ü.ts': `${BOM}#!/usr/bin/env mayfly\r\nimport { é, type A } from './é.mts';\r\nconst a: A =\r\n  é;\r\nconsole.log(a);\r\n`,
      'dé jà/é.mts': `${BOM}export interface A {\r\n}\r\nexport const é = new Error().stack!.match(/:\\d+:\\d+/)![0] as A;\r\n`,
    },
    stdout: ':3:18\n',
  },
  'takes source maps with a byte-order mark, CRLF and accents': {
    skipIf: ['stress'],
    files: {
      'dé jà/a.js': mapped('é%20é.map'),
      'dé jà/b.js': BOM + mapped(`data:application/json;base64,${Buffer.from(BOM + MAP).toString('base64')}`),
      'dé jà/é é.map': BOM + MAP.replaceAll('\n', '\r\n'),
    },
    command: 'for file in */*.js; do mayfly --enable-source-maps "$file"; done',
    stdout: 'é.ts:2:1\n'.repeat(2),
  },
  'says why a source map cannot be used, unless it is just missing': {
    skipIf: ['stress'],
    files: { 'a.js': mapped('a.map'), 'a.map': utf16(BOM + MAP), 'b.js': mapped('b.map'), 'b.map': '{,}', 'c.js': mapped('c.map') },
    command: 'for file in *.js; do mayfly --enable-source-maps $file; done',
    stdout: 'a.js:1:13\nb.js:1:13\nc.js:1:13\n',
    stderr: /^.*map of DIR\/a\.js cannot be used: DIR\/a\.map is in UTF-16.*\n.*map of DIR\/b\.js cannot be used: .*JSON.*\n$/,
  },
  'says so when a module or a package.json is in UTF-16': {
    skipIf: ['stress'],
    files: {
      'a.js': `for (const name of ['é.js', 'b.ts', 'c.json', 'd.mjs', 'e/f.js'])
        await import('./' + name, name === 'c.json' ? { with: { type: 'json' } } : {}).catch(({ message }) => console.log(message));`,
      'é.js': utf16(`${BOM}let a;`),
      'b.ts': utf16(`${BOM}let a: 1;`).swap16(),
      'c.json': utf16('{}'),
      'd.mjs': utf16('let a;').swap16(),
      'e/f.js': '',
      'e/package.json': utf16(`${BOM}{}`),
    },
    command: 'mayfly a.js; mayfly <é.js 2>&1 | grep -o "The input is in UTF-16"',
    stdout: `${['é.js', 'b.ts', 'c.json', 'd.mjs', 'e/package.json'].map((name) => `DIR/${name} is in UTF-16. Save it as UTF-8.\n`).join('')}The input is in UTF-16\n`,
  },
  'reads a file of variables alike in all three ways, or says what is wrong with it': {
    skipIf: ['stress'],
    files: {
      'a.js': `const read = { load: (file) => (process.loadEnvFile(file), process.env), parse: (file) => require('util').parseEnv(require('fs').readFileSync(file, 'utf8')) };
        try { const { A, B } = read[process.argv[2]](process.argv[3]); console.log(JSON.stringify([A, B])); } catch ({ message }) { console.log(message); }`,
      '1 é.env': `${BOM}#!/bin/sh\r\nA=é\r\nB="x\r\ny"\r\n`,
      '2.env': '# old\rA=é\rB="x\ry"\r',
      '3.env': utf16(`${BOM}A=é`),
      '4.latin1': Buffer.from('# é\nA=1\nB=é', 'latin1'),
    },
    command: `for file in *.env; do
        mayfly a.js load "$file"; mayfly a.js parse "$file"; mayfly --env-file="$file" -p 'JSON.stringify([process.env.A, process.env.B])' 2>&1
      done | sed 's/.*UTF-16.*/UTF-16/'; mayfly a.js load 4.latin1`,
    stdout: `${'["é","x\\ny"]\n'.repeat(6)}${'UTF-16\n'.repeat(3)}The variable B is not in UTF-8. Save the file as UTF-8.\n`,
  },
  'takes a byte-order mark, CRLF, a shebang and accents': {
    files: {
      'dé jà/ü#.js': '#!/usr/bin/env mayfly\r\nconsole.log(require("./b"), require("./c.json")[0]);\r\nimport("./é.mjs");\r\n',
      'dé jà/b.js': `${BOM}module.exports = \`a\r\nb\`.length;\r\n`,
      'dé jà/c.json': `${BOM}["ß"]`,
      'dé jà/é.mjs': `${BOM}#!shebang\r\nconsole.log(import.meta.url, import.meta.filename);`,
    },
    stdout: '3 ß\nfile://DIR/d%C3%A9%20j%C3%A0/%C3%A9.mjs DIR/dé jà/é.mjs\n',
  },
  'takes a package.json and a JSON module with a byte-order mark and CRLF': {
    files: {
      'a.js': 'import data from "data" with { type: "json" }; console.log(data.é) // no newline',
      'package.json': `${BOM}{\r\n\t"type": "module"\r\n}\r\n\r\n`,
      'node_modules/data/package.json': `${BOM}{\r\n"exports": "./d é.json"}`,
      'node_modules/data/d é.json': `${BOM}{\r\n"é": 1\r\n}`,
    },
    stdout: '1\n',
  },
  'takes empty files, a lone shebang, and bytes that are not UTF-8': {
    files: { 'empty.js': '', 'empty.mjs': '', 'lone.js': '#!/usr/bin/env mayfly' },
    command: String.raw`mayfly empty.js && mayfly empty.mjs && mayfly lone.js && printf 'console.log("caf\351")' >b.js && mayfly b.js`,
    stdout: 'caf\ufffd\n',
  },
  'takes a byte-order mark on standard input and in a worker': {
    files: {
      'a.js': `${BOM}new (require('worker_threads').Worker)('./w é.js');\r\n`,
      'w é.js': `${BOM}console.log(JSON.stringify([String.raw\`a\r\nb\`, 'c\\\r\nd', String(() => {\r\n})]));`,
    },
    command: 'mayfly <a.js',
    stdout: '["a\\nb","cd","() => {\\r\\n}"]\n',
  },
  'points at an error in a file with CRLF or a byte-order mark': {
    files: { 'a.js': 'let a;\r\nlet b = = 1;\r\n', 'b.js': `${BOM}let b = = 1;\r\n` },
    command: 'mayfly a.js 2>&1 | head -n 3; mayfly b.js 2>&1 | head -n 3',
    stdout: 'DIR/a.js:2\nlet b = = 1;\n        ^\nDIR/b.js:1\nlet b = = 1;\n        ^\n',
  },
  "works in a folder whose name has a URL's own characters, in the C locale": {
    files: {
      [`${ODD}/a.mjs`]: `import x from './n%20%C3%A9.mjs'; import y from './n é.mjs'; import { Worker } from 'worker_threads';
        console.log(x === y, import.meta.resolve('./q r')); new Worker(new URL('./w é.cjs', import.meta.url));`,
      [`${ODD}/n é.mjs`]: 'export default {};',
      [`${ODD}/w é.cjs`]: 'console.log(require.resolve("./n é.mjs"));',
    },
    command: `cd '${ODD}' && LC_ALL=C mayfly a.mjs`,
    stdout: `true file://DIR/a%20b/%C3%A9%2520%23%3Fx/q%20r\nDIR/${ODD}/n é.mjs\n`,
  },
  "runs a linked package's command by its shebang": {
    files: {
      'store/tool/package.json': { type: 'module' },
      'store/tool/cli': '#!/usr/bin/env mayfly\nimport word from "sibling"; console.log(word, import.meta.filename, process.argv[1]);',
      'store/node_modules/sibling/index.js': 'module.exports = "sibling";',
    },
    links: { 'node_modules/tool': '../store/tool', 'node_modules/.bin/tool': '../tool/cli' },
    command: 'chmod +x store/tool/cli && node_modules/.bin/tool',
    stdout: 'sibling DIR/store/tool/cli DIR/node_modules/.bin/tool\n',
  },
  'does not find a link that dangles or loops': {
    files: { 'a.js': 'for (const name of ["./loop", "./dangling"]) try { require(name); } catch (e) { console.log(e.code); }' },
    links: { 'loop.js': 'loop.js', 'dangling.js': 'gone.js' },
    stdout: 'MODULE_NOT_FOUND\nMODULE_NOT_FOUND\n',
  },
  'refuses a package.json that is broken': {
    files: {
      'a.js': 'for (let i = 0; i < 5; i++) try { require(`./${i}`); } catch (e) { console.log(e.code, e.message.includes(`${i}/package.json`)); }',
      ...Object.fromEntries(['', '{"a": 1,}', 'null', '[]', '{"type": null}'].map((text, i) => [`${i}/package.json`, text])),
    },
    stdout: 'ERR_INVALID_PACKAGE_CONFIG true\n'.repeat(5),
  },
  'follows TZ in each of its forms': {
    files: {
      'a.js': `const gap = new Date(2021, 2, 14, 2, 30);
        console.log(gap.toISOString(), gap.toTimeString().slice(0, 17), new Date('2020-07-01').getTimezoneOffset());`,
    },
    command: 'for TZ in America/New_York :Asia/Kolkata Australia/Lord_Howe JST-9 Not/Known; do TZ=$TZ mayfly a.js; done',
    stdout: `2021-03-14T07:30:00.000Z 03:30:00 GMT-0400 240
2021-03-13T21:00:00.000Z 02:30:00 GMT+0530 -330
2021-03-13T15:30:00.000Z 02:30:00 GMT+1100 -630
2021-03-13T17:30:00.000Z 02:30:00 GMT+0900 -540
2021-03-14T02:30:00.000Z 02:30:00 GMT+0000 0\n`,
  },
  'reads numbers and maps case alike in any locale': {
    files: { 'a.js': 'console.log(parseFloat("1.5"), (0.5).toFixed(1), "I".toLowerCase(), "i".toUpperCase(), /i/i.test("I"));' },
    command: 'LC_ALL=tr_TR.UTF-8 mayfly a.js; LC_ALL=de_DE.ISO-8859-1 mayfly a.js',
    stdout: '1.5 0.5 i I true\n'.repeat(2),
  },
};
