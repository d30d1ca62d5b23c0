// Measures node:worker_threads, on Mayfly or on Node. Usage: workers.js small|marked|round-trip|idle|parked COUNT
'use strict';
const { readFileSync } = require('node:fs');
const { Worker } = require('node:worker_threads');
const { pageFor } = require('../../examples/demo/page');

const count = Number(process.argv[3]);
const next = (worker, event) => new Promise((resolve) => worker.once(event, resolve));
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function memoryKib() {
  const fields = readFileSync('/proc/self/status', 'utf8').matchAll(/^Vm(?:RSS|PTE):\s*(\d+)/gm);
  return [...fields].reduce((total, field) => total + Number(field[1]), 0);
}

function cpuMs() {
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ');
  return { user: 10 * fields[11], all: 10 * fields[11] + 10 * fields[12] };
}

/** Keeps a few workers under way at a time, and times each from its creation to its exit. */
async function jobs(file, request) {
  let started = 0;
  const lane = async () => {
    while (started < count) {
      const id = started++;
      const worker = new Worker(`${__dirname}/${file}`);
      let answer = '';
      worker.once('message', (html) => (answer = html)).postMessage(request(id));
      await next(worker, 'exit');
      if (!answer.startsWith(`<h1>Tenant ${id}</h1>`)) throw new Error(`Worker ${id} answered ${answer}`);
    }
  };
  const start = performance.now();
  await Promise.all(Array.from({ length: 8 }, lane));
  console.log(`per_s ${(1000 * count) / (performance.now() - start)}`);
}

async function roundTrip() {
  const echo = 'const { parentPort } = require("worker_threads"); parentPort.on("message", (n) => parentPort.postMessage(n));';
  const worker = new Worker(echo, { eval: true });
  worker.postMessage(0);
  await next(worker, 'message');
  const start = performance.now();
  await new Promise((resolve) => worker.on('message', (n) => (n < count ? worker.postMessage(n + 1) : resolve())).postMessage(1));
  console.log(`us ${(1000 * (performance.now() - start)) / count}`);
  await worker.terminate();
}

async function crowd(wait) {
  const source = `const { parentPort, workerData } = require("worker_threads"); parentPort.postMessage(0); ${wait}`;
  const workerData = new Int32Array(new SharedArrayBuffer(4));
  const before = memoryKib();
  const start = performance.now();
  let workers = Array.from({ length: count }, () => new Worker(source, { eval: true, workerData }));
  await Promise.all(workers.map((worker) => next(worker, 'message')));
  console.log(`start_us ${(1000 * (performance.now() - start)) / count}\nuser_us ${(1000 * cpuMs().user) / count}`);
  await sleep(3000);
  const cpu = cpuMs().all;
  await sleep(1000);
  console.log(`cpu_ms ${cpuMs().all - cpu}\nkib ${(memoryKib() - before) / count}`);
  await Promise.all(workers.map((worker) => worker.terminate()));
  workers = null;
  await sleep(3000);
  console.log(`left_mib ${(memoryKib() - before) / 1024}`);
}

({
  small: () => jobs('render-small.js', (id) => id),
  marked: () => jobs('render-marked.mjs', pageFor),
  'round-trip': roundTrip,
  idle: () => crowd('parentPort.on("message", () => {});'),
  parked: () => crowd('Atomics.wait(workerData, 0, 0);'),
})[process.argv[2]]();
