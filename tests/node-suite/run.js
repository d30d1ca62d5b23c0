// Runs the listed tests of Node's own suite. Usage: node tests/node-suite/run.js [--mayfly PROGRAM] [--verbose] [REGEXP]
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { run } = require('../harness/process');
const { findSuite, readKnownFailures, readLines, runSuite } = require('../harness/suite');

const { values, positionals } = parseArgs({
  options: { mayfly: { type: 'string', default: path.join(__dirname, '../../build/mayfly') }, verbose: { type: 'boolean' } },
  allowPositionals: true,
});
const root = findSuite('node');

/**
 * @param {string} name
 * @returns {Promise<string | undefined>} why it failed
 */
async function check(name) {
  const file = path.join('test/parallel', name);
  const flags = /^\/\/ Flags: (.*)$/m.exec(fs.readFileSync(path.join(root, file), 'utf8'))?.[1].trim().split(/ +/) ?? [];
  const { status, stderr } = await run(path.resolve(values.mayfly), [...flags, file], { cwd: root, timeout: 60_000 });
  // A worker reports a callback that it never got on standard error, and its parent may not mind.
  if (status === 0 && !stderr.includes('registered here')) return undefined;
  return `status ${status}: ${/^\w*(Error|Exception).*/m.exec(stderr)?.[0] ?? ''}\n${stderr}`;
}

/** Each has its own score: workers and `vm`, and the modules that packages import. */
const LISTS = { node: 'list.txt', 'node-modules': 'modules.txt' };

async function main() {
  const known = readKnownFailures(path.join(__dirname, 'known-failures.txt'));
  const filter = new RegExp(positionals[0] ?? '');
  const suites = Object.entries(LISTS)
    .map(([label, file]) => ({ label, names: readLines(path.join(__dirname, file)).filter((name) => filter.test(name)) }))
    .filter(({ names }) => names.length > 0);
  if (suites.length === 0) throw new Error(`No test matches ${filter}`);
  for (const suite of suites) await runSuite({ ...suite, known, check, verbose: values.verbose });
}

main();
