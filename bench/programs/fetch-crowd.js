// Usage: fetch-crowd.js COUNT PROGRAM. On Node, it is a server on loopback that holds every request until COUNT have come,
// and runs this file on PROGRAM, which makes each request from a worker of its own.
'use strict';

/** @param {number} count @param {string} program */
function serve(count, program) {
  /** @type {import('node:http').ServerResponse[]} */
  const held = [];
  const server = require('node:http').createServer((_, response) => {
    if (held.push(response) === count + 1) held.forEach((each) => each.end());
  });
  server.listen({ host: '127.0.0.1', port: 0, backlog: count + 1 }, () => {
    const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
    const child = require('node:child_process').spawn(program, [__filename, `${count}`, `http://127.0.0.1:${port}`], { stdio: 'inherit' });
    child.on('exit', (code) => process.exit(code ?? 1));
  });
}

/** @param {number} count @param {string} origin */
async function wait(count, origin) {
  const { Worker } = require('node:worker_threads');
  const before = process.memoryUsage.rss();
  const source = `fetch('${origin}').then(() => require('node:worker_threads').parentPort.postMessage(0))`;
  const options = { eval: true, sandbox: true, network: { origins: [origin] } };
  const answers = Array.from({ length: count }, () => require('node:events').once(new Worker(source, options), 'message'));
  // The server answers this one too only once it has them all.
  await fetch(origin);
  console.log(`threads ${require('node:fs').readdirSync('/proc/self/task').length}`);
  console.log(`kib ${(process.memoryUsage.rss() - before) / 1024 / count}`);
  await Promise.all(answers);
}

const [count, other] = process.argv.slice(2);
(other.startsWith('http:') ? wait : serve)(Number(count), other);
