// Prints the microseconds that one piece of work takes, after a warm-up. Usage: web.js NAME
'use strict';

/** A megabyte of JSON records, the same each time. */
function records() {
  const words = 'alpha beta gamma delta order user item price total status pending shipped north south'.split(' ');
  let seed = 1;
  /** @param {number} limit */
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const word = () => words[below(words.length)];
  const list = Array.from({ length: 15_000 }, (_, id) => ({ id, name: `${word()} ${word()}`, price: below(1e5) / 100, tags: [word(), word(), word()] }));
  return new TextEncoder().encode(JSON.stringify(list)).slice(0, 1e6);
}

/** @param {Request} request */
const handler = (request) => Response.json({ url: request.url, agent: request.headers.get('user-agent') });
/** @type {Uint8Array | undefined} */
let megabyte;

/** @type {Record<string, [count: number, run: (count: number) => unknown]>} */
const cases = {
  gzip: [20, async (count) => {
    megabyte ??= records();
    for (let i = 0; i < count; i++) {
      const { readable, writable } = new CompressionStream('gzip'), writer = writable.getWriter();
      writer.write(/** @type {any} */ (megabyte));
      writer.close();
      await readable.pipeTo(new WritableStream());
    }
  }],
  request: [10_000, async (count) => {
    for (let i = 0; i < count; i++) await handler(new Request(`https://example.com/users/${i}?page=2`, { headers: { 'User-Agent': 'bench' } })).text();
  }],
  pipe: [50_000, (count) => {
    const chunk = new Uint8Array(16);
    return new ReadableStream({ pull: (controller) => (count-- > 0 ? controller.enqueue(chunk) : controller.close()) })
      .pipeThrough(new TransformStream({ transform: (piece, controller) => controller.enqueue(piece) }))
      .pipeTo(new WritableStream({ write() {} }));
  }],
  pipeline: [500_000, (count) => {
    const { Readable, Transform, Writable, promises } = require('node:stream');
    const chunk = Buffer.alloc(16);
    return promises.pipeline(
      new Readable({ read() { this.push(count-- > 0 ? chunk : null); } }),
      new Transform({ transform: (piece, encoding, done) => done(null, piece) }),
      new Writable({ write: (piece, encoding, done) => done() }),
    );
  }],
};

async function main() {
  const [count, run] = cases[process.argv[2]];
  await run(count / 10);
  const start = performance.now();
  await run(count);
  console.log(`us ${((performance.now() - start) * 1000) / count}`);
}

main();
