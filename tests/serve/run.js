// Tests `mayfly serve` on loopback. Usage: node tests/serve/run.js BUILD_FOLDER [REGEXP]
// Each case in cases/ is an async function that gets a Stage. Every server that it has started must then drain, and
// end with status 0, so that a sanitizer's report fails the case. Those in SLOW run only in the optimised build.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { checkAll } = require('../harness/process');
const { Stage } = require('./stage');

const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 120_000);
const SLOW = /^(packages|crowds):/;

const [build, filter = ''] = process.argv.slice(2);
const cases = new Map();
for (const file of fs.readdirSync(path.join(__dirname, 'cases'))) {
  for (const [name, run] of Object.entries(require(`./cases/${file}`))) cases.set(`${path.parse(file).name}: ${name}`, run);
}

async function check(name) {
  const stage = new Stage(path.resolve(build, 'mayfly'));
  const began = performance.now();
  let timer;
  const impatience = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new Error('timed out')), PATIENCE_MS);
  });
  try {
    await Promise.race([cases.get(name)(stage).then(() => stage.finish()), impatience]);
    return undefined;
  } catch (error) {
    return [error.stack, error.cause, ...stage.servers.map((server) => server.log.slice(-3000))].join('\n');
  } finally {
    clearTimeout(timer);
    stage.dispose();
    if (process.env.VERBOSE) console.log(`${Math.round(performance.now() - began)} ms ${name}`);
  }
}

const chosen = [...cases.keys()].filter((name) => new RegExp(filter).test(name));
const names = chosen.filter((name) => !(process.env.MAYFLY_TEST_MODE && SLOW.test(name)));
if (names.length < chosen.length) console.log(`serve: ${chosen.length - names.length} skipped in this mode`);
checkAll('serve', names, check);
