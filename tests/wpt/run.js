// Runs the listed files of web-platform-tests. A file passes if as many of its subtests pass as do in Node 26.
// Usage: node tests/wpt/run.js [--mayfly PROGRAM] [--verbose] [--unlisted] [PREFIX...]
// With --unlisted it runs the other `.any.js` files under those prefixes, and shows every subtest that fails.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { run } = require('../harness/process');
const { findSuite, readKnownFailures, readLines, runSuite } = require('../harness/suite');

const { values, positionals: prefixes } = parseArgs({
  options: {
    mayfly: { type: 'string', default: path.join(__dirname, '../../build/mayfly') },
    verbose: { type: 'boolean' },
    unlisted: { type: 'boolean' },
  },
  allowPositionals: true,
});
const roots = Object.fromEntries(['wpt', 'wpt-fetch'].map((suite) => [suite, path.join(findSuite(suite), 'test/fixtures/wpt')]));

/** @type {Map<string, {root: string, expected?: number}>} */
const listed = new Map();
for (const line of readLines(path.join(__dirname, 'list.txt'))) {
  const [suite, name, count] = line.split(' ');
  listed.set(name, { root: roots[suite], expected: Number(count) });
}

function findUnlisted() {
  const found = new Map();
  for (const root of Object.values(roots))
    for (const name of fs.readdirSync(root, { recursive: true })) if (name.endsWith('.any.js') && !listed.has(name)) found.set(name, { root });
  return found;
}

const files = values.unlisted ? findUnlisted() : listed;
const scores = [];

/** Resolves to why it failed, or to undefined. */
async function check(name) {
  const { root, expected } = files.get(name);
  const args = ['--expose-gc', path.join(__dirname, 'load.js'), root, name];
  const { status, stdout, stderr } = await run(path.resolve(values.mayfly), args, { timeout: values.unlisted ? 20_000 : 300_000 });
  const lines = [...stdout.matchAll(/^#wpt (.*)$/gm)].map((match) => match[1]);
  const others = lines.filter((line) => line !== 'PASS');
  const passes = lines.length - others.length;
  const wanted = expected ?? Math.max(1, lines.length);
  scores.push(Math.min(1, passes / wanted));
  if (passes >= wanted && status === 0) return undefined;
  const details = others.slice(0, 12).map((line) => `  ${line.slice(0, 300)}`);
  return [`${passes} of ${wanted} subtests, status ${status}`, ...details, stderr.slice(0, 2000)].join('\n');
}

const knownFolder = path.join(__dirname, 'known-failures');
runSuite({
  label: 'wpt',
  names: [...files.keys()].filter((name) => prefixes.length === 0 || prefixes.some((prefix) => name.startsWith(prefix))),
  known: new Map(fs.readdirSync(knownFolder).flatMap((list) => [...readKnownFailures(path.join(knownFolder, list))])),
  check,
  verbose: values.verbose || values.unlisted,
}).then(() => console.log(`wpt: score ${((100 * scores.reduce((sum, score) => sum + score, 0)) / scores.length).toFixed(2)}%`));
