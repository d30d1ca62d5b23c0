// Runs generated programs on Node and on Mayfly, and compares what they log.
// Usage: node tests/differential/run.js SHELL COUNT [FIRST_SEED]. A program that differs is kept, and named.
'use strict';
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const vm = require('node:vm');
const { describeDifference } = require('../harness/process');
const { runSuite } = require('../harness/suite');
const { generate } = require('./generate');
const { generateCalls } = require('./generate_calls');

const [program, count, firstSeed = '0'] = process.argv.slice(2);
process.on('unhandledRejection', () => {});

async function check(seed, shell) {
  const source = (seed % 8 === 7 ? generateCalls : generate)(Number(seed));
  let expected = '';
  const context = vm.createContext(Object.create(null), { microtaskMode: 'afterEvaluate' });
  context.print = (text) => (expected += `${text}\n`);
  vm.runInContext(source, context);
  const file = path.join(os.tmpdir(), `mayfly-program-${seed}.js`);
  fs.writeFileSync(file, source);
  const { output } = await shell.run(['--ignore-rejections', file]);
  const difference = describeDifference(output, expected);
  if (difference === undefined) fs.rmSync(file);
  return difference && `${file}: ${difference}`;
}

const names = Array.from({ length: Number(count) }, (_, index) => String(Number(firstSeed) + index));
runSuite({ label: 'differential', names, program, timeout: 120_000, known: new Map(), verbose: true, check });
