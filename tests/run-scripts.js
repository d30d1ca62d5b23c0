// Runs the project's JavaScript tests. Usage: node tests/run-scripts.js BUILD_FOLDER [REGEXP]
//  - Those in js/ run on mayfly-shell, and must print the lines that their `// expect: TEXT` comments give.
//  - Those in node/ run on mayfly, with the flags of any `// Flags:` comment.
//  - Those in ordering/ run on both of those and through the C API, and must print such lines on each.
// Each must exit with 0. Folders named fixtures hold no tests. A `// Skip-if: MODE...` comment leaves a test out when
// MAYFLY_TEST_MODE (asan, tsan, stress or qemu) is one of those.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { checkAll, describeDifference, run } = require('./harness/process');

const [build, filter = ''] = process.argv.slice(2);

function* walk(name) {
  for (const entry of fs.readdirSync(path.join(__dirname, name), { withFileTypes: true })) {
    if (entry.isDirectory() && entry.name !== 'fixtures') yield* walk(path.join(name, entry.name));
    else if (/\.[cm]?js$/.test(entry.name)) yield path.join(name, entry.name);
  }
}

const textOf = (name) => fs.readFileSync(path.join(__dirname, name), 'utf8');
const wordsOf = (name, heading) => new RegExp(`^// ${heading}: (.*)$`, 'm').exec(textOf(name))?.[1].split(' ') ?? [];

async function checkOn(program, name) {
  const file = path.join(__dirname, name);
  const args = program === 'mayfly-shell' && name.endsWith('.mjs') ? ['-m', file] : [...wordsOf(name, 'Flags'), file];
  const { status, stdout, stderr } = await run(path.resolve(build, program), args);
  if (status !== 0) return `status ${status}: ${stderr}`;
  const expected = [...textOf(name).matchAll(/\/\/ expect:(?: (.*))?$/gm)].map((match) => `${match[1] ?? ''}\n`);
  return name.startsWith('node/') ? undefined : describeDifference(stdout, expected.join(''));
}

const programs = { js: ['mayfly-shell'], node: ['mayfly'], ordering: ['mayfly-shell', 'mayfly', 'tests/ordering-host'] };

async function check(name) {
  for (const program of programs[name.split('/')[0]]) {
    const failure = await checkOn(program, name);
    if (failure) return `${program}: ${failure}`;
  }
}

const chosen = Object.keys(programs).flatMap((folder) => [...walk(folder)]).filter((name) => new RegExp(filter).test(name));
const names = chosen.filter((name) => !wordsOf(name, 'Skip-if').includes(process.env.MAYFLY_TEST_MODE));
if (names.length < chosen.length) console.log(`scripts: ${chosen.length - names.length} skipped in this mode`);
checkAll('scripts', names, check);
