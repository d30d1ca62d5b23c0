// A module is loaded as it is on disk now, however it was changed, and however often it has been loaded before.
'use strict';
const assert = require('node:assert');
const fs = require('node:fs');
const { createRequire } = require('node:module');
const { setTimeout: sleep } = require('node:timers/promises');
const { runInScratchFolders } = require('../library/fixtures/scratch');

function put(file, text) {
  fs.mkdirSync(require('node:path').dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}
const code = (n) => `module.exports = ${n};`;
function relink(target, link) {
  fs.symlinkSync(target, 'new');
  fs.renameSync('new', link);
}

// What to load from app/main.js, what makes it give 1, and then what makes it give 2.
const changes = {
  'an append': ['./m', () => put('app/m.js', code(1)), () => fs.appendFileSync('app/m.js', code(2))],
  'a write that keeps the size and the times': ['./m', () => put('app/m.js', code(1)), () => {
    const { atime, mtime } = fs.statSync('app/m.js');
    fs.writeFileSync('app/m.js', code(2), { flag: 'r+' });
    fs.utimesSync('app/m.js', atime, mtime);
  }],
  'a write to a file that stays open': ['./m.json', () => put('app/m.json', '1'), () => fs.writeSync(fs.openSync('app/m.json', 'r+'), '2')],
  'a write under another name': ['./m', () => (put('app/m.js', code(1)), fs.linkSync('app/m.js', 'twin')), () => put('twin', code(2))],
  'a file with a better claim': ['./m', () => put('app/m.json', '1'), () => put('app/m.js', code(2))],
  'a nearer package': ['p', () => put('node_modules/p/index.js', code(1)), () => put('app/node_modules/p/index.js', code(2))],
  'a new package.json': ['p', () => [1, 2].map((n) => put(`node_modules/p/${n === 1 ? 'index' : n}.js`, code(n))), () => put('node_modules/p/package.json', '{"main":"2"}')],
  'a folder that is swapped': ['./d/m', () => (put('app/d/m.js', code(1)), put('next/m.js', code(2))), () => (fs.renameSync('app/d', 'old'), fs.renameSync('next', 'app/d'))],
  'a link behind a link': ['../current/m', () => {
    for (const n of [1, 2]) put(`releases/${n}/m.js`, code(n));
    relink('1', 'releases/latest');
    relink('releases/latest', 'current');
  }, () => relink('2', 'releases/latest')],
};

const tests = {};
for (const [name, [specifier, prepare, change]] of Object.entries(changes)) {
  // Within a tick of the file system's clock; then on the file's times; then often enough for it to be watched.
  for (const [loads, pause] of [[1, 0], [2, 30], [80, 30]]) {
    if (loads > 2 && process.env.MAYFLY_TEST_MODE === 'stress') continue;
    tests[`${name}, after ${loads} loads`] = async (folder) => {
      const load = createRequire(`${folder}/app/main.js`);
      const loadAfresh = () => (delete load.cache[load.resolve(specifier)], load(specifier));
      prepare();
      if (pause) await sleep(pause);
      for (let i = 0; i < loads; i++) assert.strictEqual(loadAfresh(), 1);
      change();
      assert.strictEqual(loadAfresh(), 2);
    };
  }
}
runInScratchFolders(tests);
