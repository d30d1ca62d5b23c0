// A worker that is stopped while it compresses, transfers a stream or reads a body ends cleanly. ASan checks for leaks.
// Skip-if: stress
import assert from 'node:assert';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';

async function churn() {
  const bytes = new Uint8Array(50_000).map((_, i) => (i * i) >> 5);
  for (;;) {
    for (const format of ['brotli', 'gzip']) {
      const packed = new Blob([bytes]).stream().pipeThrough(new CompressionStream(format));
      await new Response(structuredClone(packed, { transfer: [packed] }).pipeThrough(new DecompressionStream(format))).bytes();
    }
  }
}

for (let step = 1; step <= 12; step++) {
  // The smaller caps are passed inside the libraries.
  const resourceLimits = { cpuMs: step * 10, maxOldGenerationSizeMb: step % 2 ? 32 : 1 + step / 2 };
  const [error] = await once(new Worker(`(${churn})()`, { eval: true, sandbox: true, resourceLimits }), 'error');
  assert.match(error.code, /^ERR_WORKER_OUT_OF_(CPU|MEMORY)$/);
}
