// Checks that each folder of src/ uses only itself and the folders below it, and each feature only those listed before it.
// Usage: node tools/check-layers.js [BUILD_FOLDER]. It reads the includes, and with a build, what the objects link to.
'use strict';
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');

const features = [...fs.readFileSync('src/features/list.h', 'utf8').matchAll(/^ +(?:\w+\()?X\((\w+)\)/gm)].map((match) => `features/${match[1]}`);
const layers = ['base', 'sched', 'gc', 'machine', 'regexp', 'syntax', 'bytecode', 'vm', 'jit', 'builtins', 'clone', 'debug', 'profile', 'host']
  .concat(features, 'features', 'inspector', 'api', 'node', 'cli', 'shell');

/** @type {(file: string) => number} for a path below src/ */
const layerOf = (file) => layers.findIndex((layer) => file.startsWith(`${layer}/`));
/** @type {(command: string, ...args: string[]) => string[]} */
const linesOf = (command, ...args) => execFileSync(command, args, { encoding: 'utf8', maxBuffer: Infinity }).trim().split('\n');

/** @type {(file: string, used: string, how: string) => void} */
function check(file, used, how) {
  if (layerOf(used) >= 0 && layerOf(used) <= layerOf(file)) return;
  console.log(`src/${file}: ${how} ${used}, which is not below it`);
  process.exitCode = 1;
}

function checkIncludes() {
  for (const file of linesOf('git', 'ls-files', 'src')) {
    for (const [, used] of fs.readFileSync(file, 'utf8').matchAll(/^#include "(\w+\/[^"]+)"/gm)) check(file.slice('src/'.length), used, 'includes');
  }
}

/** @param {string} build */
function checkLinks(build) {
  const objects = linesOf('ninja', '-C', build, '-t', 'inputs', 'mayfly', 'mayfly-shell').filter((file) => /\.dir\/src\/.*\.o$/.test(file));
  const symbols = linesOf('nm', '-gAP', ...objects.map((file) => `${build}/${file}`)).map((line) => {
    const [, file, name, type] = /\.dir\/src\/(.*)\.o: (\S+) (\S)/.exec(line) ?? [];
    return { file, name, isDefined: type !== 'U' && type !== 'w' };
  });
  const homes = new Map(symbols.filter((symbol) => symbol.isDefined).map((symbol) => [symbol.name, symbol.file]));
  for (const { file, name, isDefined } of symbols) {
    const home = homes.get(name);
    // The VM declares two things that src/builtins defines: the intrinsics' tables, and how to make a regexp literal.
    const isPlugged = (file === 'vm/realm/realm.c' && name.endsWith('_spec')) || name === 'regexp_from_literal';
    if (!isDefined && home && !isPlugged) check(file, home, `links to ${name} in`);
  }
}

checkIncludes();
if (process.argv[2]) checkLinks(process.argv[2]);
