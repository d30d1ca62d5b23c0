// A worker's standard streams are real streams: far more than its cap passes through them, and none is lost.
// Skip-if: stress
'use strict';
const assert = require('node:assert');
const { once } = require('node:events');
const { Readable, Writable } = require('node:stream');
const { text } = require('node:stream/consumers');
const { pipeline } = require('node:stream/promises');
const { setTimeout: sleep } = require('node:timers/promises');
const { Worker } = require('node:worker_threads');
const { runCases } = require('../library/fixtures/cases');

const start = (source, options) => new Worker(source, { eval: true, stdout: true, resourceLimits: { maxOldGenerationSizeMb: 16 }, ...options });

runCases({
  async 'a reader that is late holds back the worker, and so the writer'() {
    const worker = start('process.stdin.pipe(process.stdout)', { stdin: true });
    let [sent, received] = [0, 0];
    const source = new Readable({ read: () => source.push(sent < 400 ? Buffer.alloc(100_000, sent++) : null) });
    const sending = pipeline(source, worker.stdin);
    await sleep(100);
    assert(sent < 20, `${sent}`);
    for await (const chunk of worker.stdout) {
      assert.strictEqual(chunk[0], Math.floor(received / 100_000) % 256);
      received += chunk.length;
    }
    await sending;
    assert.strictEqual(received, 400 * 100_000);
  },

  async 'output that nothing waits on is kept, and does not keep the worker'() {
    for (const ending of ['', 'process.exit()']) {
      const worker = start(`process.stdout.cork(); for (let i = 0; i < 5; i++) process.stdout.write('x'.repeat(1e5)); ${ending}`);
      await once(worker, 'exit');
      assert.strictEqual((await text(worker.stdout)).length, 5e5);
    }
  },

  async 'a pipeline into standard output finishes, and leaves it open'() {
    const worker = start("require('stream/promises').pipeline(['a'], process.stdout).then(() => require('stream').pipeline(process.stdin, process.stdout, () => console.log('b')))");
    assert.strictEqual(await text(worker.stdout), 'ab\n');
    assert(process.stdout instanceof Writable);
  },

  async 'input that is paused does not keep the worker, and writes to it still finish'() {
    const worker = start("process.stdin.once('data', () => process.stdin.pause())", { stdin: true });
    await pipeline(Array(10).fill(Buffer.alloc(100_000)), worker.stdin);
  },
});
