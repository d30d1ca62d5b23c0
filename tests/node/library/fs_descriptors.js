// A descriptor is closed when nothing can use it any more, and not before.
// Flags: --expose-gc
'use strict';
const assert = require('node:assert');
const { once } = require('node:events');
const fs = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const { Worker } = require('node:worker_threads');
const { runInScratchFolders } = require('./fixtures/scratch');

const CALLS = process.env.MAYFLY_TEST_MODE === 'stress' ? 8 : 100;

function countOpen(path) {
  return fs.readdirSync('/proc/self/fd').filter((fd) => {
    try {
      return fs.readlinkSync(`/proc/self/fd/${fd}`) === path;
    } catch {
      return false;
    }
  }).length;
}

runInScratchFolders({
  async 'close waits for the calls under way'() {
    const handle = await fs.promises.open('a', 'w');
    const writing = handle.write(Buffer.alloc(16 << 20, 'a'));
    await Promise.all([handle.close(), handle.close()]);
    const other = fs.openSync('b', 'w');
    assert.deepStrictEqual([fs.statSync('a').size, fs.fstatSync(other).size, handle.fd], [16 << 20, 0, -1]);
    assert.strictEqual((await writing).bytesWritten, 16 << 20);
    fs.closeSync(other);
  },

  async "a handle's calls keep their order"() {
    const numbers = Array.from({ length: CALLS }, (_, i) => `${i}`.padStart(3));
    await using writer = await fs.promises.open('f', 'w');
    for (const number of numbers) writer.write(number);
    assert.strictEqual((await writer.stat()).size, 3 * CALLS);
    await using reader = await fs.promises.open('f');
    const pieces = await Promise.all(numbers.map(() => reader.read(Buffer.alloc(3))));
    assert.deepStrictEqual(pieces.map(({ buffer }) => `${buffer}`), numbers);
  },

  async "a handle that was closed by its number leaves the number's next owner alone"() {
    const handle = await fs.promises.open('a', 'w');
    fs.closeSync(handle.fd);
    const other = fs.openSync('b', 'w');
    await assert.rejects(handle.close(), { code: 'EBADF' });
    fs.closeSync(other);
  },

  async 'a forgotten handle is closed and reported'(folder) {
    const codes = new Set();
    const note = (error) => codes.add(error.code);
    process.on('uncaughtException', note);
    for (let i = 0; i < 40; i++) await fs.promises.open('f', 'w');
    while (codes.size === 0 || countOpen(`${folder}/f`) > 20) {
      gc();
      await sleep(1);
    }
    assert.deepStrictEqual([...codes], ['ERR_INVALID_STATE']);
    // One that a stale word on the stack has kept may still be reported.
    process.off('uncaughtException', note).on('uncaughtException', (error) => assert.strictEqual(error.code, 'ERR_INVALID_STATE', error));
  },

  async "an ended worker's files are closed, and its queued writes reach no other file"(folder) {
    const source = `const fs = require('node:fs'), data = Buffer.alloc(1 << 16);
      fs.promises.open('theirs', 'w').then((handle) => {
        globalThis.handle = handle;
        for (let i = 0; i < ${2 * CALLS}; i++) fs.write(handle.fd, data, 0, data.length, 0, () => {});
        process.exit();
      });`;
    for (const trackUnmanagedFds of [true, false]) {
      await once(new Worker(source, { eval: true, trackUnmanagedFds }), 'exit');
      const ours = fs.openSync('ours', 'w');
      while (countOpen(`${folder}/theirs`) > 0) await sleep(1);
      assert.strictEqual(fs.fstatSync(ours).size, 0);
      fs.closeSync(ours);
    }
  },
});
