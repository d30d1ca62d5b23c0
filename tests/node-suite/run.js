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

runSuite({
  label: 'node',
  names: readLines(path.join(__dirname, 'list.txt')).filter((name) => new RegExp(positionals[0] ?? '').test(name)),
  known: readKnownFailures(path.join(__dirname, 'known-failures.txt')),
  check,
  verbose: values.verbose,
});
