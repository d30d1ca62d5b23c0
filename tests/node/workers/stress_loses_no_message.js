// A seeded mix of spawning, messaging, transferring, waiting and terminating. Each stream of numbered messages passes
// from worker to worker with its port, and every number must be answered once, in order, unless its holder is terminated.
// Skip-if: stress
'use strict';
const assert = require('node:assert');
const { Worker, isMainThread, parentPort, workerData } = require('node:worker_threads');

const STREAMS = 300;
const AT_ONCE = 12;
const LENGTH = 60;

function serve() {
  // Children tick until they or their parent are terminated. With no bound, their ticks would swamp a slow machine.
  const children = [];
  const spawnChild = () => {
    children.push(new Worker('setInterval(() => {}, 1)', { eval: true }));
    if (children.length > 2) children.shift().terminate();
  };
  parentPort.on('message', ({ id, port }) => {
    const answer = ({ n, bytes, action }) => {
      if (action === 'wait') Atomics.wait(workerData, 0, 0, 1);
      if (action === 'notify') Atomics.notify(workerData, 0);
      if (action === 'spawn') spawnChild();
      port.postMessage({ n, bytes }, [bytes.buffer]);
      if (action !== 'move') return;
      port.off('message', answer);
      parentPort.postMessage({ id, port }, [port]);
    };
    port.on('message', answer);
  });
}

function drive() {
  let seed = 20240229;
  const random = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
  const shared = new Int32Array(new SharedArrayBuffer(4));
  const streams = [];
  const doomed = new Set();
  let finished = 0;
  let complete = 0;

  const hand = ({ id, port }) => {
    streams[id].holder = workers[random(workers.length)];
    streams[id].holder.postMessage({ id, port }, [port]);
  };
  const spawn = () => new Worker(__filename, { workerData: shared }).on('message', hand);
  const workers = Array.from({ length: 6 }, spawn);
  const terminate = (worker) => {
    doomed.add(worker);
    worker.terminate();
  };

  const open = () => {
    const { port1, port2 } = new MessageChannel();
    const stream = { next: 0 };
    hand({ id: streams.push(stream) - 1, port: port2 });
    for (let n = 0; n < LENGTH; n++) {
      const bytes = Uint8Array.of(n);
      port1.postMessage({ n, bytes, action: ['wait', 'notify', 'move', 'move', 'spawn'][random(40)] }, [bytes.buffer]);
    }
    port1.on('message', ({ n, bytes }) => {
      assert.deepStrictEqual([n, bytes[0]], [stream.next, stream.next]);
      if (++stream.next === LENGTH) port1.close();
      if (random(1500) === 0) terminate(workers.splice(random(workers.length), 1, spawn())[0]);
    });
    port1.on('close', () => {
      assert.ok(stream.next === LENGTH || doomed.has(stream.holder), 'a message between live workers was lost');
      complete += stream.next === LENGTH;
      if (streams.length < STREAMS) open();
      if (++finished < STREAMS) return;
      assert.ok(complete > STREAMS / 2 && doomed.size > 0);
      workers.forEach(terminate);
      process.exitCode = 0;
    });
  };
  process.exitCode = 1;
  for (let i = 0; i < AT_ONCE; i++) open();
}

if (isMainThread) drive();
else serve();
