// Checks that each folder of src/ includes only itself and the folders below it.
'use strict';
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');

const layers = ['base', 'sched', 'gc', 'regexp', 'syntax', 'bytecode', 'vm', 'builtins', 'clone', 'debug', 'profile', 'host', 'features', 'inspector', 'api', 'node', 'cli', 'shell'];

for (const file of execFileSync('git', ['ls-files', 'src'], { encoding: 'utf8' }).trim().split('\n')) {
  const own = layers.indexOf(file.split('/')[1]);
  for (const [, folder] of fs.readFileSync(file, 'utf8').matchAll(/^#include "([^"/]+)\//gm)) {
    if (layers.includes(folder) && layers.indexOf(folder) <= own) continue;
    console.log(`${file}: includes from ${folder}/, which is not below it`);
    process.exitCode = 1;
  }
}
