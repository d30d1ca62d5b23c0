// Running test programs, a few at a time.
'use strict';
const { execFile } = require('node:child_process');
const os = require('node:os');

/** Resolves to { status, stdout, stderr }. The status is a number, or the name of the signal that ended it. */
function run(program, args, options = {}) {
  const settings = { timeout: 120_000, killSignal: 'SIGKILL', maxBuffer: 1 << 28, ...options };
  return new Promise((resolve) => {
    execFile(program, args, settings, (error, stdout, stderr) => {
      resolve({ status: error ? (error.signal ?? error.code) : 0, stdout, stderr });
    }).stdin.end();
  });
}

/** Says where two outputs first differ, or returns undefined. */
function describeDifference(actual, expected) {
  if (actual === expected) return undefined;
  let at = 0;
  while (actual[at] === expected[at]) at++;
  const around = (text) => JSON.stringify(text.slice(Math.max(0, at - 60), at + 100));
  return `the output differs at character ${at}\n  expected ${around(expected)}\n  got      ${around(actual)}`;
}

/** `check(name)` resolves to a description of a failure, or to undefined. */
async function checkAll(label, names, check) {
  const queue = [...names];
  let failed = 0;
  const lane = async () => {
    for (let name; (name = queue.shift()); ) {
      const failure = await check(name);
      if (failure === undefined) continue;
      failed++;
      console.log(`FAIL ${name}: ${failure.slice(0, 4000)}`);
    }
  };
  await Promise.all(Array.from({ length: os.availableParallelism() }, lane));
  console.log(`${label}: ${names.length - failed} passed, ${failed} failed`);
  if (failed > 0 || names.length === 0) process.exitCode = 1;
}

module.exports = { checkAll, describeDifference, run };
