// Tests fetch() against real servers on loopback. Usage: node tests/fetch/run.js BUILD_FOLDER [REGEXP]
// Each file in cases/ runs on mayfly, and host.c tests the C API.
'use strict';
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { checkAll, run } = require('../harness/process');
const { startServers } = require('./servers');

const [build, filter = ''] = process.argv.slice(2);

async function main() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'mayfly-fetch-'));
  const { env, stop } = await startServers(folder);
  const names = [...fs.readdirSync(path.join(__dirname, 'cases')), 'host.c'].filter((name) => new RegExp(filter).test(name));
  await checkAll('fetch', names, async (name) => {
    const [program, ...args] = name === 'host.c' ? ['tests/fetch-host'] : ['mayfly', '--expose-gc', path.join(__dirname, 'cases', name)];
    // A proxy is never used, so one that is a server of ours would show.
    const variables = { ...process.env, ...env, http_proxy: env.OTHER, https_proxy: env.OTHER, no_proxy: '' };
    const { status, stdout, stderr } = await run(path.resolve(build, program), args, { env: variables, timeout: 300_000 });
    return status === 0 ? undefined : `status ${status}: ${stdout.slice(-500)}${stderr}`;
  });
  stop();
  fs.rmSync(folder, { recursive: true });
}

main();
