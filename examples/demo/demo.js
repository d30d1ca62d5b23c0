// Forks many workers from one that has loaded npm's marked, and has each render a page, beside one that is stuck in a loop.
// Usage: mayfly [--carriers=N] examples/demo/demo.js [WORKERS]
'use strict';
const { readFileSync } = require('node:fs');
const { Sandbox } = require('mayfly:sandbox');
const { pageFor } = require('./page');

const count = Number(process.argv[2] ?? 1000);

/** @param {string} field of /proc/self/status @returns {number} */
const status = (field) => Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(readFileSync('/proc/self/status', 'utf8'))?.[1]);

async function main() {
  if (!Number.isInteger(count) || count < 1) throw new RangeError(`The number of workers must be a positive integer, not ${process.argv[2]}`);
  const { promise: isSpinning, resolve: spinning } = Promise.withResolvers();
  const sandbox = await Sandbox.create({
    modules: ['marked'],
    cwd: __dirname,
    setup: `import { marked } from 'marked'; marked.parse(${JSON.stringify(pageFor(0))});`,
    tools: { spinning },
    limits: { cpuMs: Infinity, timeoutMs: Infinity, setupMs: Infinity },
  });
  const stopper = new AbortController();
  const stuck = sandbox.run('tools.spinning(); for (;;) {}', { signal: stopper.signal }).catch((error) => error.code);
  await isSpinning;

  const before = status('VmRSS') + status('VmPTE');
  const start = performance.now();
  // A session is a fork that stays alive between runs.
  const workers = await Promise.all(Array.from({ length: count }, () => sandbox.session()));
  const pages = await Promise.all(workers.map((worker, id) => worker.run('marked.parse(input)', { input: pageFor(id) })));
  const elapsed = performance.now() - start;
  const memory = status('VmRSS') + status('VmPTE') - before;
  const threads = status('Threads');

  const { marked } = await import('marked');
  pages.forEach(({ value: html }, id) => {
    if (html !== marked.parse(pageFor(id)) || !String(html).startsWith(`<h1>Tenant ${id}</h1>`)) throw new Error(`Worker ${id} rendered a wrong page`);
  });
  const killed = performance.now();
  stopper.abort();
  if ((await stuck) !== 'aborted') throw new Error('The stuck worker had ended by itself');
  const killTime = performance.now() - killed;
  await Promise.all(workers.map((worker) => worker.close()));
  await sandbox.close();

  console.log(`${count} workers, all alive at once, each forked with marked loaded and rendered a correct page, beside one stuck in for(;;){}`);
  console.log(`  time              ${elapsed.toFixed(0)} ms (${((1000 * count) / elapsed).toFixed(0)} workers a second)`);
  console.log(`  memory per worker ${(memory / count).toFixed(0)} KiB`);
  console.log(`  OS threads        ${threads}`);
  console.log(`  the stuck worker was terminated in ${killTime.toFixed(1)} ms`);
}

main();
