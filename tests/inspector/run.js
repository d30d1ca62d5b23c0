// Drives `mayfly --inspect` with stock clients, on loopback. Usage: node tests/inspector/run.js BUILD_FOLDER [REGEXP]
// Each case in cases/ is an async function that gets `launch`. What it has launched must then end well, with status 0
// unless it has been told otherwise, so that a sanitizer's report fails the case.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { checkAll } = require('../harness/process');
const { Program } = require('./program');

const PATIENCE_MS = 90_000;

const [build, filter = ''] = process.argv.slice(2);
const folder = path.join(__dirname, 'cases');
const cases = Object.assign({}, ...fs.readdirSync(folder).map((name) => require(path.join(folder, name))));

/** @type {(name: string) => Promise<string | undefined>} */
async function check(name) {
  const programs = [];
  const launch = (source, options) => {
    programs.push(new Program(path.resolve(build, 'mayfly'), source, options));
    return programs.at(-1).listening();
  };
  const run = async () => {
    await cases[name](launch);
    for (const program of programs) await program.finish();
  };
  let timer;
  const impatience = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new Error('timed out')), Number(process.env.PATIENCE_MS ?? PATIENCE_MS));
  });
  try {
    return await Promise.race([run(), impatience]);
  } catch (error) {
    return [error.stack, ...programs.map((program) => program.describe())].join('\n');
  } finally {
    clearTimeout(timer);
    for (const program of programs) program.dispose();
  }
}

checkAll(
  'inspector',
  Object.keys(cases).filter((name) => new RegExp(filter).test(name)),
  check,
);
