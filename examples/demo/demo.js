// Starts many workers that each load npm's marked and render a page, beside one that is stuck in a loop.
// Usage: mayfly [--carriers=N] examples/demo/demo.js [WORKERS]
'use strict';
const { readFileSync } = require('node:fs');
const { Worker } = require('node:worker_threads');
const { pageFor } = require('./page');

const count = Number(process.argv[2] ?? 1000);

/** @param {string} field of /proc/self/status @returns {number} */
const status = (field) => Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(readFileSync('/proc/self/status', 'utf8'))?.[1]);
/** @param {Worker} worker @param {string} event @returns {Promise<unknown>} */
const next = (worker, event) => new Promise((resolve, reject) => worker.once(event, resolve).once('error', reject));

async function main() {
  if (!Number.isInteger(count) || count < 1) throw new RangeError(`The number of workers must be a positive integer, not ${process.argv[2]}`);
  const stuck = new Worker('require("worker_threads").parentPort.postMessage("spinning"); for (;;) {}', { eval: true });
  await next(stuck, 'message');

  const before = status('VmRSS') + status('VmPTE');
  const start = performance.now();
  const workers = Array.from({ length: count }, () => new Worker(`${__dirname}/render.mjs`));
  const pages = await Promise.all(
    workers.map((worker, id) => {
      worker.postMessage(pageFor(id));
      return next(worker, 'message');
    }),
  );
  const elapsed = performance.now() - start;
  const memory = status('VmRSS') + status('VmPTE') - before;
  const threads = status('Threads');

  const { marked } = await import('marked');
  pages.forEach((html, id) => {
    if (html !== marked.parse(pageFor(id)) || !String(html).startsWith(`<h1>Tenant ${id}</h1>`)) throw new Error(`Worker ${id} rendered a wrong page`);
  });
  const killed = performance.now();
  await stuck.terminate();
  const killTime = performance.now() - killed;
  await Promise.all(workers.map((worker) => worker.terminate()));

  console.log(`${count} workers, all alive at once, each loaded marked and rendered a correct page, beside one stuck in for(;;){}`);
  console.log(`  time              ${elapsed.toFixed(0)} ms (${((1000 * count) / elapsed).toFixed(0)} workers a second)`);
  console.log(`  memory per worker ${(memory / count).toFixed(0)} KiB`);
  console.log(`  OS threads        ${threads}`);
  console.log(`  the stuck worker was terminated in ${killTime.toFixed(1)} ms`);
}

main();
