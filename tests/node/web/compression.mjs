// Compression makes round trips, refuses broken data, and keeps a bomb within bounds.
import assert from 'node:assert';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';

const through = (bytes, stream) => new Response(new Blob([bytes]).stream().pipeThrough(stream)).bytes();
let seed = 1;
const size = process.env.MAYFLY_TEST_MODE === 'stress' ? 70_000 : 300_000;
const noise = new Uint8Array(size).map(() => (seed = (seed * 48271) % 2147483647) >> 8);

for (const format of ['gzip', 'deflate', 'deflate-raw', 'brotli']) {
  for (const bytes of [new Uint8Array(0), noise, new Uint8Array(128 * 1024)]) {
    const packed = await through(bytes, new CompressionStream(format));
    assert.strictEqual(Buffer.compare(await through(packed, new DecompressionStream(format)), bytes), 0);
    await assert.rejects(through(packed.subarray(0, -1), new DecompressionStream(format)), TypeError);
    await assert.rejects(through(Buffer.concat([packed, Buffer.of(1)]), new DecompressionStream(format)), TypeError);
  }
}
await assert.rejects(through(noise, new DecompressionStream('gzip')), { name: 'TypeError', code: 'Z_DATA_ERROR' });
// As the gzip command wrote it.
assert.strictEqual(`${Buffer.from(await through(Buffer.from('H4sIAAAAAAAAA8tIzcnJBwCGphA2BQAAAA==', 'base64'), new DecompressionStream('gzip')))}`, 'hello');

async function inSandbox(source, workerData) {
  const worker = new Worker(`const { parentPort, workerData } = require('node:worker_threads'); (async () => parentPort.postMessage(await (${source})(workerData)))()`, {
    eval: true, sandbox: true, workerData, resourceLimits: { maxOldGenerationSizeMb: 16 },
  });
  return (await once(worker, 'message'))[0];
}

if (process.env.MAYFLY_TEST_MODE !== 'stress') {
  const megabyte = new Uint8Array(2 ** 20);
  for (const format of ['gzip', 'brotli']) {
    const bomb = await new Response(ReadableStream.from(Array(48).fill(megabyte)).pipeThrough(new CompressionStream(format))).bytes();
    const count = async ({ bomb, format }) => {
      let size = 0;
      for await (const piece of ReadableStream.from([bomb]).pipeThrough(new DecompressionStream(format))) size += piece.length;
      return size;
    };
    assert.strictEqual(await inSandbox(count, { bomb, format }), 48 * 2 ** 20, 'a reader that keeps nothing needs little memory');
    const keep = ({ bomb, format }) => new Response(ReadableStream.from([bomb]).pipeThrough(new DecompressionStream(format))).text();
    await assert.rejects(inSandbox(keep, { bomb, format }), { name: 'TypeError', message: 'The body is too large to gather' });

    const hoard = async (format) => {
      for (const all = []; ; ) {
        all.push(new CompressionStream(format));
        await all.at(-1).writable.getWriter().write(new Uint8Array(70_000));
      }
    };
    await assert.rejects(inSandbox(hoard, format), { code: 'ERR_WORKER_OUT_OF_MEMORY' }, "the library's memory counts");
  }
}
