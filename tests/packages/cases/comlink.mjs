import { isMainThread, parentPort, Worker } from 'node:worker_threads';
import * as Comlink from 'comlink/dist/esm/comlink.mjs';
import nodeEndpoint from 'comlink/dist/esm/node-adapter.mjs';

if (isMainThread) {
  const worker = new Worker(new URL(import.meta.url));
  const remote = Comlink.wrap(nodeEndpoint(worker));
  const counter = await new remote.Counter(40);
  await counter.add(2);
  console.log(await counter.total, await remote.map([1, 2, 3], Comlink.proxy((n) => n * n)));
  const bytes = Uint8Array.of(1, 2, 3);
  console.log(await remote.sum(Comlink.transfer(bytes, [bytes.buffer])), bytes.length);
  await remote.fail().catch((error) => console.log(error.name, error.message));
  counter[Comlink.releaseProxy]();
  await worker.terminate();
} else {
  class Counter {
    constructor(total) {
      this.total = total;
    }

    add(amount) {
      this.total += amount;
    }
  }
  const fail = () => {
    throw new RangeError('from the worker');
  };
  const map = (list, callback) => Promise.all(list.map((item) => callback(item)));
  Comlink.expose({ Counter, fail, map, sum: (bytes) => bytes.reduce((a, b) => a + b) }, nodeEndpoint(parentPort));
}
