// Tests the sandbox. Usage: node tests/sandbox/run.js BUILD_FOLDER [REGEXP]
//  - Each file in cases/ runs twice: on mayfly with mayfly:sandbox, and on Node with the client.
//  - Those in process/ run on Node, and test what only `mayfly sandbox` and its clients have.
'use strict';
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { checkAll, run } = require('../harness/process');
const { startServers, writeProject } = require('./surroundings');

const [build, filter = ''] = process.argv.slice(2);
const mayfly = path.resolve(build, 'mayfly');
const filesIn = (folder) => fs.readdirSync(path.join(__dirname, folder)).filter((name) => /\.(js|py)$/.test(name));

const commands = new Map([
  ...filesIn('cases').flatMap((name) => [
    [`module ${name}`, [mayfly, '--expose-gc', path.join(__dirname, 'cases', name)]],
    [`client ${name}`, [process.execPath, path.join(__dirname, 'cases', name)]],
  ]),
  ...filesIn('process').map((name) => [`process ${name}`, [name.endsWith('.py') ? 'python3' : process.execPath, path.join(__dirname, 'process', name)]]),
]);

async function main() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'mayfly-sandbox-')));
  writeProject(folder);
  const { origins, stop } = await startServers();
  const env = { ...process.env, ...origins, MAYFLY_COMMAND: mayfly, HOST_SECRET: 'secret', PYTHONPATH: path.join(__dirname, '../../clients/python'), PYTHONDONTWRITEBYTECODE: '1' };
  await checkAll('sandbox', [...commands.keys()].filter((name) => new RegExp(filter).test(name)), async (name) => {
    const [program, ...args] = commands.get(name);
    const { status, stdout, stderr } = await run(program, args, { cwd: folder, env, timeout: 300_000 });
    return status === 0 ? undefined : `status ${status}: ${stdout.slice(-500)}${stderr}`;
  });
  stop();
  fs.rmSync(folder, { recursive: true });
}

main();
