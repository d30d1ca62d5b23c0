// Runs each file in cases/ on Mayfly and on Node, and compares the output byte for byte.
// A case that needs a recent Node has the output of Node 26 in expected/ instead.
// Usage: node tests/packages/run.js BUILD_FOLDER [REGEXP]
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { checkAll, describeDifference, run } = require('../harness/process');
const server = require('./server');

const [build, filter = ''] = process.argv.slice(2);
const folder = path.join(__dirname, 'cases');
const origin = server.start();
const names = fs.readdirSync(folder).filter((name) => new RegExp(filter).test(name));

checkAll('packages', names, async (name) => {
  const env = { ...process.env, TZ: 'America/New_York', ORIGIN: await origin };
  const stored = path.join(__dirname, 'expected', `${name}.txt`);
  const expected = fs.existsSync(stored) ? { status: 0, stdout: fs.readFileSync(stored, 'utf8') } : await run(process.execPath, [path.join(folder, name)], { env });
  if (expected.status !== 0 || expected.stdout === '') return `it fails on Node: ${expected.stderr}`;
  const actual = await run(path.resolve(build, 'mayfly'), [path.join(folder, name)], { env });
  return actual.status === 0 ? describeDifference(actual.stdout, expected.stdout) : `status ${actual.status}: ${actual.stderr}`;
});
