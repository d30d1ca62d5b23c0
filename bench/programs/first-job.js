// Times a job in a new Node worker that has just loaded a library, and again once that worker is warm.
// Usage: node first-job.js LIBRARY SETUP JOB
'use strict';
const fs = require('node:fs');
const vm = require('node:vm');
const { Worker, isMainThread } = require('node:worker_threads');

const [library, setup, job] = process.argv.slice(2);
if (isMainThread) {
  new Worker(__filename, { argv: [library, setup, job] });
} else {
  vm.runInThisContext(`${fs.readFileSync(library, 'utf8')};${setup}`);
  const script = new vm.Script(job);
  const times = Array.from({ length: 2000 }, () => {
    const start = performance.now();
    script.runInThisContext();
    return (performance.now() - start) * 1000;
  });
  console.log(`first_us ${times[0]}\nwarm_us ${times.slice(-201).sort((a, b) => a - b)[100]}`);
}
