// Runs generated programs in the interpreter and as native code, and compares what they log.
// Usage: node tests/differential/tiers.js SHELL COUNT [FIRST_SEED]. A program that differs is kept, and named with its mode.
'use strict';
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { describeDifference } = require('../harness/process');
const { BatchShell, runSuite } = require('../harness/suite');
const { generate } = require('./generate');
const { generateHot } = require('./generate_hot');

const TIMEOUT = 120_000;
const MODES = ['eager=20', 'eager=60', 'eager=5', 'eager', 'eager=20,exits=23', 'eager=20,flush', 'eager=20,scramble=1'];
const [program, count, firstSeed = '0'] = process.argv.slice(2);

/** For each of the suite's shells, which interpret, one for each mode. */
const companions = new Map();

async function check(name, interpreter) {
  const seed = Number(name), mode = seed % MODES.length;
  if (!companions.has(interpreter)) companions.set(interpreter, MODES.map((MAYFLY_JIT) => new BatchShell(program, TIMEOUT, { MAYFLY_JIT })));
  const file = path.join(os.tmpdir(), `mayfly-hot-program-${seed}.js`);
  fs.writeFileSync(file, (seed % 5 === 4 ? generate : generateHot)(seed));
  const expected = await interpreter.run(['--ignore-rejections', file]);
  if (expected.status !== 0) return `${file}: the interpreter gave ${expected.status}: ${expected.output}`;
  const { output } = await companions.get(interpreter)[mode].run(['--ignore-rejections', file]);
  const difference = describeDifference(output, expected.output);
  if (difference === undefined) fs.rmSync(file);
  return difference && `MAYFLY_JIT=${MODES[mode]} ${file}: ${difference}`;
}

async function main() {
  process.env.MAYFLY_JIT = 'off';
  const names = Array.from({ length: Number(count) }, (_, index) => String(Number(firstSeed) + index));
  await runSuite({ label: 'tiers', names, program, timeout: TIMEOUT, known: new Map(), verbose: true, check });
  const report = (await Promise.all([...companions.values()].flat().map((shell) => shell.close()))).join('');
  if (report !== '') throw new Error(report);
}

main();
