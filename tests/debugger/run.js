// Runs the SpiderMonkey Debugger tests that debugger.txt names. Those in debugger-gc.txt may not be known failures.
// Usage: node tests/debugger/run.js [--shell PROGRAM] [--skip REGEXP] [--timeout SECONDS] [--verbose] [NAME_PREFIX...]
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { findSuite, readKnownFailures, readLines, runSuite } = require('../harness/suite');

const { values: options, positionals: prefixes } = parseArgs({
  allowPositionals: true,
  options: {
    shell: { type: 'string', default: 'build/mayfly-shell' },
    skip: { type: 'string', default: '^$' },
    timeout: { type: 'string', default: '60' },
    verbose: { type: 'boolean' },
  },
});
const folder = path.join(findSuite('debugger'), 'js/src/jit-test/tests/debug');
const known = readKnownFailures(path.join(__dirname, 'known-failures.txt'));
for (const name of readLines(path.join(__dirname, 'debugger-gc.txt'))) known.delete(name);

async function check(name, shell) {
  const file = path.join(folder, name);
  const error = /^.*\|jit-test\|.*?\berror:\s*([^;\n]*)/.exec(fs.readFileSync(file, 'utf8'))?.[1].trim();
  const { status, output } = await shell.run([file]);
  const assertion = /Assertion failed[^]*/.exec(output)?.[0];
  if (assertion) return assertion;
  if (error === undefined ? status === 0 : status === 3 && output.includes(error)) return undefined;
  return `status ${status}${error ? `, expected ${error}` : ''}: ${/^\w*(Error|WouldRun)[^]*/m.exec(output)?.[0] ?? output}`;
}

runSuite({
  label: 'debugger',
  names: readLines(path.join(__dirname, 'debugger.txt')).filter(
    (name) => !new RegExp(options.skip).test(name) && (prefixes.length === 0 || prefixes.some((prefix) => name.startsWith(prefix))),
  ),
  program: options.shell,
  timeout: 1000 * Number(options.timeout),
  known,
  verbose: options.verbose,
  check,
});
