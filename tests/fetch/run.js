// Tests fetch() against real servers on loopback. Usage: node tests/fetch/run.js BUILD_FOLDER [REGEXP] [STEP]
// Each file in cases/ runs on mayfly, and the C files use the C API. faults.c tries every STEPth fault, and with a STEP prints its counts.
'use strict';
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { checkAll, run } = require('../harness/process');
const { startServers } = require('./servers');

const [build, filter = '', step] = process.argv.slice(2);
const SAMPLE_STEP = '997';
const PROGRAMS = {
  'addresses.c': ['tests/fetch-addresses'],
  'host.c': ['tests/fetch-host'],
  'faults.c': ['tests/fetch-faults', step ?? SAMPLE_STEP],
};

async function main() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'mayfly-fetch-'));
  const { env, stop } = await startServers(folder);
  const names = [...fs.readdirSync(path.join(__dirname, 'cases')), ...Object.keys(PROGRAMS)].filter((name) => new RegExp(filter).test(name));
  await checkAll('fetch', names, async (name) => {
    const [program, ...args] = PROGRAMS[name] ?? ['mayfly', '--expose-gc', path.join(__dirname, 'cases', name)];
    // A proxy is never used, so one that is a server of ours would show.
    const variables = { ...process.env, ...env, http_proxy: env.OTHER, https_proxy: env.OTHER, no_proxy: '' };
    const { status, stdout, stderr } = await run(path.resolve(build, program), args, { env: variables, timeout: step ? 0 : 300_000 });
    if (step) console.log(stdout);
    return status === 0 ? undefined : `status ${status}: ${stdout.slice(-500)}${stderr}`;
  });
  stop();
  fs.rmSync(folder, { recursive: true });
}

main();
