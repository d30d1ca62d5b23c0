// Runs the benchmarks, and prints Markdown tables. Usage: node bench/run.js [SECTION...]
// RUNS sets how many runs each median is of (3). Peers are looked for in $MAYFLY_PEERS/bin, and then on the PATH.
'use strict';
const { execFileSync } = require('node:child_process');
const { findProgram } = require('./measure');

const files = ['workers', 'engine', 'native', 'debugger', 'web', 'crypto', 'intl', 'contexts', 'templates', 'sandbox', 'serve'];
const sections = Object.assign({}, ...files.map((name) => require(`./${name}`)));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(sections);
const unknown = chosen.find((name) => !Object.hasOwn(sections, name));
if (unknown) {
  console.error(`There is no section ${unknown}. The sections are: ${Object.keys(sections).join(', ')}.`);
  process.exit(2);
}

console.log(`Node ${execFileSync(findProgram('node'), ['--version'], { encoding: 'utf8' }).trim()}`);
for (const peer of ['qjs', 'jsc']) if (!findProgram(peer)) console.log(`${peer} is not installed, so it is left out.`);
for (const name of chosen) sections[name]();
