// Tests the mayfly command from outside. Usage: node tests/cli/run.js BUILD_FOLDER [REGEXP]
// Each case in cases/ gets a new folder that holds its `files` and `links`. Its `command` is a line for the shell, which by
// default runs the first file. `stdout` and `stderr` are exact text, or patterns; DIR in them stands for the folder.
'use strict';
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { checkAll, describeDifference, run } = require('../harness/process');

const [build, filter = ''] = process.argv.slice(2);
const folder = path.join(__dirname, 'cases');
const cases = Object.assign({}, ...fs.readdirSync(folder).map((name) => require(path.join(folder, name))));

/**
 * @param {string} actual
 * @param {string | RegExp} expected
 * @returns {string | undefined}
 */
function compare(actual, expected) {
  if (typeof expected === 'string') return describeDifference(actual, expected);
  return expected.test(actual) ? undefined : `${JSON.stringify(actual)} does not match ${expected}`;
}

/**
 * @param {string} name
 * @returns {Promise<string | undefined>} why it failed
 */
async function check(name) {
  const { files = {}, links = {}, command = `mayfly '${Object.keys(files)[0]}'`, ...expected } = cases[name];
  const cwd = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'mayfly-')));
  const place = (file) => {
    fs.mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
    return path.join(cwd, file);
  };
  for (const [file, text] of Object.entries(files)) {
    fs.writeFileSync(place(file), typeof text === 'string' || Buffer.isBuffer(text) ? text : JSON.stringify(text));
  }
  for (const [link, target] of Object.entries(links)) fs.symlinkSync(target, place(link));
  const env = { ...process.env, PATH: `${path.resolve(build)}:${process.env.PATH}` };
  const { status, stdout, stderr } = await run('/bin/sh', ['-c', command], { cwd, env, timeout: 60_000 });
  fs.rmSync(cwd, { recursive: true });
  if (status !== (expected.status ?? 0)) return `status ${status}: ${stderr}`;
  return (
    compare(stderr.replaceAll(cwd, 'DIR'), expected.stderr ?? '') ??
    compare(stdout.replaceAll(cwd, 'DIR'), expected.stdout ?? '')
  );
}

const isChosen = (name) => new RegExp(filter).test(name) && !cases[name].skipIf?.includes(process.env.MAYFLY_TEST_MODE);
checkAll('cli', Object.keys(cases).filter(isChosen), check);
