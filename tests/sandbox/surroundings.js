// What the tests run in: a project with some packages and a secret, and two servers on loopback.
'use strict';
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const path = require('node:path');
const { closeServer } = require('../harness/http');

const manifest = (fields) => JSON.stringify({ version: '1.0.0', ...fields });

const files = {
  'package.json': manifest({ name: 'project', exports: './secret.js' }),
  'secret.js': 'module.exports = "secret";',
  'secret.json': '"secret"',
  'node_modules/unlisted/index.js': 'module.exports = "secret";',

  'node_modules/counter/package.json': manifest({ name: 'counter', dependencies: { '@scope/adder': '1', absent: '1', '../..': '1' } }),
  'node_modules/counter/index.js': 'let count = 0; exports.next = () => (count = require("@scope/adder")(count, 1)); exports.load = (name) => require(name);',
  'node_modules/counter/extra.js': 'module.exports = require("./data.json").extra;',
  'node_modules/counter/data.json': '{"extra": "more"}',
  'node_modules/counter-evil/index.js': 'module.exports = "secret";',
  'node_modules/@scope/adder/index.js': 'module.exports = (a, b) => a + b;',

  'node_modules/dual/package.json': manifest({ name: 'dual', exports: { '.': { import: './index.mjs', require: './index.cjs' }, './out': './../../secret.js', './link': './link.js' } }),
  'node_modules/dual/index.mjs': 'export const kind = await Promise.resolve("module"); export default "default";',
  'node_modules/dual/index.cjs': 'exports.kind = "commonjs";',
  'node_modules/live/package.json': manifest({ name: 'live', type: 'module', exports: './index.js' }),
  'node_modules/live/index.js': 'export let count = 0; export const step = 1; export function next() { count += step; }',
  'node_modules/climber/package.json': manifest({ name: 'climber', main: '../../secret.js' }),

  'node_modules/reader/index.js': 'const fs = require("fs"), os = require("os"); module.exports = { eol: os.EOL, has: fs.existsSync, read: fs.readFileSync, host: os.hostname };',
  'node_modules/ticker/index.js': 'setInterval(() => {}, 1e6).unref(); module.exports = "tick";',

  // As pnpm lays them out.
  'node_modules/.store/linked@1/node_modules/linked/package.json': manifest({ name: 'linked', peerDependencies: { peer: '1' } }),
  'node_modules/.store/linked@1/node_modules/linked/index.js': 'module.exports = require("peer");',
  'node_modules/.store/peer@1/node_modules/peer/index.js': 'module.exports = "peer";',
};

const links = {
  'node_modules/linked': '.store/linked@1/node_modules/linked',
  'node_modules/.store/linked@1/node_modules/peer': '../../peer@1/node_modules/peer',
  'node_modules/counter/link.js': '../../secret.js',
  'node_modules/counter/up': '../..',
  'node_modules/dual/link.js': '../../secret.js',
};

function writeProject(folder) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, path.join(folder, name));
}

/** Each answers with its name, or redirects to `?to=`. */
async function startServers() {
  const origins = {}, servers = [];
  for (const name of ['LISTED', 'UNLISTED']) {
    const server = http.createServer((request, response) => {
      const location = new URL(request.url, origins[name]).searchParams.get('to');
      response.writeHead(location ? 302 : 200, location ? { location } : {}).end(name);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    origins[name] = `http://127.0.0.1:${server.address().port}`;
    servers.push(server);
  }
  return { origins, stop: () => servers.forEach(closeServer) };
}

module.exports = { startServers, writeProject };
