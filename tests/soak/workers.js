// One round of the soak: a worker for each way of ending, with realms and Debuggers in each of them and in the parent.
'use strict';
const assert = require('node:assert');
const fs = require('node:fs');
const vm = require('node:vm');
const { Worker, MessageChannel, isMainThread, parentPort, workerData } = require('node:worker_threads');
const { Debugger } = require('mayfly:debugger');

/** Leaves a realm with a suspended frame, and a Debugger with a breakpoint, for the collector or the worker's end. */
function debugRealm(serial, onHit) {
  const context = vm.createContext({});
  const dbg = new Debugger(context);
  // New texts keep the caches of code and of patterns turning over.
  vm.runInContext(`function* count${serial}(n) {\nyield /a{${serial}}|b/.test(n); }`, context, { timeout: 60_000 });
  vm.runInContext(Array.from({ length: 10 }, (_, i) => `eval('${serial} + ${i}');`).join(''), context);
  const script = dbg.findScripts().find(({ displayName }) => displayName === `count${serial}`);
  let hits = 0;
  const hit = (frame) => {
    hits += frame.eval('n.length').return;
    frame.onPop = () => {};
    onHit?.();
  };
  script.setBreakpoint(script.getLineOffsets(2)[0], { hit });
  assert.strictEqual(context[`count${serial}`]('b').next().value, true);
  assert.strictEqual(hits, 1);
}

const spin = () => {
  parentPort.postMessage('stop me');
  for (;;);
};
const wait = () => {
  parentPort.postMessage('stop me');
  Atomics.wait(workerData.shared, 0, 0);
};
const fill = () => {
  for (const all = []; ; ) all.push(new ArrayBuffer(1 << 20));
};

// Each runs inside a breakpoint's handler, or after it. `outcome` is the error's code, or else the exit code.
const endings = [
  { outcome: 0 },
  { outcome: 7, inside: () => process.exit(7) },
  { outcome: 1, inside: spin },
  { outcome: 1, inside: wait },
  { outcome: 1, after: () => new Worker('setInterval(() => {}, 1)', { eval: true }).on('online', wait) },
  { outcome: 'ENOENT', after: () => fs.promises.readFile(`${__filename}.absent`) },
  { outcome: 'ERR_WORKER_OUT_OF_MEMORY', after: fill },
];

function runWorker(serial, index) {
  const { port1, port2 } = new MessageChannel();
  const worker = new Worker(__filename, {
    workerData: { serial, index, port: port2, shared: new Int32Array(new SharedArrayBuffer(4)) },
    transferList: [port2],
    resourceLimits: { maxOldGenerationSizeMb: 8, cpuMs: 60_000 },
  });
  port1.postMessage(new Uint8Array(10_000)); // never read
  return new Promise((resolve) => {
    let code;
    worker.on('message', () => worker.terminate());
    worker.on('error', (error) => (code = error.code ?? error.stack));
    worker.on('exit', (status) => resolve(code ?? status));
  });
}

const totals = { workers: 0, realms: 0, debuggers: 0 };

async function round(serial) {
  debugRealm(serial * 10);
  const outcomes = await Promise.all(endings.map((_, index) => runWorker(serial * 10 + index + 1, index)));
  assert.deepStrictEqual(outcomes, endings.map(({ outcome }) => outcome));
  totals.workers += endings.length + 1;
  totals.realms += endings.length + 1;
  totals.debuggers += endings.length + 1;
}

if (!isMainThread) {
  fs.openSync(__filename); // closed when the worker ends
  workerData.port.postMessage(new Map([[1, 'never read']]));
  debugRealm(workerData.serial, endings[workerData.index].inside);
  endings[workerData.index].after?.();
}

module.exports = { round, totals };
