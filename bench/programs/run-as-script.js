// Has Node run a file as a global script with `print` and `load`, as the other engines' shells do.
'use strict';
const { readFileSync } = require('node:fs');
const { runInThisContext } = require('node:vm');

const main = process.argv[2];
globalThis.print = console.log;
globalThis.load = (file) => runInThisContext(readFileSync(file, 'utf8'));
delete globalThis.process; // or libraries would look for require()
load(main);
