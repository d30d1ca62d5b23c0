// A transferred stream carries chunks, errors and cancellation, and keeps alive exactly the workers that it needs.
import assert from 'node:assert';
import { once } from 'node:events';
import { ReadableStream as FromModule } from 'node:stream/web';
import { Worker } from 'node:worker_threads';

assert.strictEqual(FromModule, ReadableStream);
const start = (source, workerData, transferList) =>
  new Worker(`const { parentPort, workerData } = require('node:worker_threads'); ${source}`, { eval: true, workerData, transferList });

{
  // The worker has nothing else to do, and must stay until its stream has been read.
  const worker = start('const stream = ReadableStream.from([1, 2, 3]); parentPort.postMessage(stream, [stream]);');
  const [stream] = await once(worker, 'message');
  await new Promise((resolve) => setTimeout(resolve, 20));
  assert.deepStrictEqual(await Array.fromAsync(stream), [1, 2, 3]);
}
{
  const doubler = new TransformStream({ transform: (chunk, controller) => controller.enqueue(chunk * 2) });
  const worker = start('Array.fromAsync(ReadableStream.from([1, 2]).pipeThrough(workerData)).then((all) => parentPort.postMessage(all));', doubler, [doubler]);
  assert(doubler.readable.locked && doubler.writable.locked);
  assert.deepStrictEqual(await once(worker, 'message'), [[2, 4]]);
}
{
  const worker = start('const stream = new ReadableStream(); parentPort.postMessage(stream, [stream]);');
  const [stream] = await once(worker, 'message');
  worker.terminate();
  await assert.rejects(stream.getReader().read(), /has gone/);
}

const move = (stream) => structuredClone(stream, { transfer: [stream] });
{
  const { promise, resolve: cancel } = Promise.withResolvers();
  await move(new ReadableStream({ cancel })).cancel('enough');
  assert.strictEqual(await promise, 'enough');
}
{
  const { promise, resolve: abort } = Promise.withResolvers();
  await move(new WritableStream({ abort })).abort('stop');
  assert.strictEqual(await promise, 'stop');
}
await assert.rejects(move(new ReadableStream({ pull: (controller) => controller.error(new RangeError('broken')) })).getReader().read(), RangeError);
await assert.rejects(move(ReadableStream.from([() => {}])).getReader().read(), { name: 'DataCloneError' });
{
  const written = [];
  await ReadableStream.from(['a', 'b']).pipeTo(move(new WritableStream({ write: (chunk) => written.push(chunk) })));
  assert.deepStrictEqual(written, ['a', 'b']);
}
{
  const stream = new ReadableStream();
  assert.throws(() => structuredClone(stream), { name: 'DataCloneError' });
  assert.throws(() => structuredClone([stream, () => {}], { transfer: [stream] }), { name: 'DataCloneError' });
  assert.throws(() => structuredClone(stream, { transfer: [stream, stream] }), { name: 'DataCloneError' });
  assert(!stream.locked, 'a failed clone leaves it as it was');
  const { port1, port2 } = new MessageChannel();
  port1.postMessage(stream, [stream]);
  assert.throws(() => move(stream), { name: 'DataCloneError' });
  const event = await new Promise((resolve) => (port2.onmessage = resolve));
  assert.deepStrictEqual(event.ports, [], 'the port that carries it is not shown');
  port2.close();
  // Nobody reads it, and that must not keep the process alive.
}
