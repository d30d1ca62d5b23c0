// Options, names, positions and signals of node:fs: where a slip would lose data or give a wrong answer in silence.
'use strict';
const assert = require('node:assert');
const { once } = require('node:events');
const fs = require('node:fs');
const { promisify } = require('node:util');
const { Worker } = require('node:worker_threads');
const { runInScratchFolders } = require('./fixtures/scratch');

const bytes = (text) => Buffer.from(text, 'latin1');
const read = (file) => fs.readFileSync(file, 'latin1');

runInScratchFolders({
  async 'appendFile appends whatever stands for no flag'() {
    for (const flag of [undefined, null, '']) {
      fs.appendFileSync('log', 's', { flag });
      await fs.promises.appendFile('log', 'p', { flag });
    }
    fs.appendFileSync('log', '21', Object.create({ encoding: 'hex' }));
    assert.strictEqual(read('log'), 'spspsp!');
  },

  async 'large records that are appended at once stay whole'() {
    const SIZE = 3 << 20, gate = new Int32Array(new SharedArrayBuffer(4));
    const source = `const { letter, gate } = require('node:worker_threads').workerData, record = Buffer.alloc(${SIZE}, letter);
      Atomics.add(gate, 0, 1);
      while (Atomics.load(gate, 0) < 2);
      for (let i = 0; i < 2; i++) require('node:fs').appendFileSync('log', record);`;
    const { signal } = new AbortController();
    await Promise.all([
      ...['a', 'b'].map((letter) => once(new Worker(source, { eval: true, workerData: { letter, gate } }), 'exit')),
      ...['c', 'd'].map((letter) => fs.promises.appendFile('log', Buffer.alloc(SIZE, letter), { signal })),
    ]);
    const log = fs.readFileSync('log');
    assert.strictEqual(log.length, 6 * SIZE);
    for (let at = 0; at < log.length; at += SIZE) assert.ok(log.subarray(at, at + SIZE).equals(Buffer.alloc(SIZE, log[at])));
  },

  'a bad option is refused before anything is changed'() {
    fs.mkdirSync('d');
    fs.writeFileSync('d/f', 'kept');
    for (const attempt of [
      () => fs.rmSync('d', { recursive: 'false' }),
      () => fs.rmSync('d/f', { force: 1 }),
      () => fs.rmSync('d/f', null),
      () => fs.mkdirSync('d/x/y', { recursive: 'false' }),
      () => fs.readdirSync('d', { recursive: 'false' }),
      () => fs.writeFileSync('d/f', '', { flush: 'no' }),
      () => fs.writeFileSync('d/f', '', { signal: 1 }),
      () => fs.truncate('d/f', '2', assert.fail),
      () => fs.copyFileSync(__filename, 'd/f', '0'),
    ]) assert.throws(attempt, { code: 'ERR_INVALID_ARG_TYPE' });
    assert.throws(() => fs.mkdtempSync('d/t', 'nope'), { code: 'ERR_INVALID_ARG_VALUE' });
    assert.throws(() => fs.openSync('d/f', 513.5), { code: 'ERR_OUT_OF_RANGE' });
    assert.deepStrictEqual([fs.readdirSync('d'), read('d/f')], [['f'], 'kept']);
  },

  'rm does not empty a folder that it cannot remove'() {
    fs.mkdirSync('d');
    fs.writeFileSync('d/f', '');
    fs.symlinkSync('d', 'link');
    assert.throws(() => fs.rmSync('link/', { recursive: true }), { code: 'ENOTDIR' });
    assert.throws(() => fs.rmSync('d/.', { recursive: true }), { code: 'EINVAL' });
    assert.throws(() => fs.rmSync('d/..', { recursive: true }), { code: 'ENOTEMPTY' });
    fs.rmSync('link', { recursive: true });
    assert.deepStrictEqual(fs.readdirSync('.', { recursive: true }), ['d', 'd/f']);
  },

  async 'names that are not UTF-8 keep their bytes'(folder) {
    fs.mkdirSync(bytes('t/\xff/\xfe'), { recursive: true });
    fs.writeFileSync(bytes('t/\xff/caf\xe9'), 'first');
    await fs.promises.writeFile(bytes('t/\xff/caf\xe8'), 'second');
    assert.strictEqual(read(bytes('t/\xff/caf\xe9')), 'first');
    assert.deepStrictEqual(fs.readdirSync('t', { recursive: true, encoding: 'latin1' }), ['\xff', '\xff/caf\xe8', '\xff/caf\xe9', '\xff/\xfe']);
    const entry = fs.readdirSync('t', { recursive: true, encoding: 'buffer', withFileTypes: true }).at(-1);
    assert.deepStrictEqual([entry.parentPath, entry.name], [bytes('t/\xff'), bytes('\xfe')]);
    fs.symlinkSync(bytes('t/\xff'), 'link');
    assert.deepStrictEqual(fs.readlinkSync('link', 'buffer'), bytes('t/\xff'));
    assert.deepStrictEqual(fs.realpathSync('link', 'buffer'), Buffer.concat([Buffer.from(folder), bytes('/t/\xff')]));
    assert.ok(fs.statSync(fs.mkdtempSync(bytes('t/\xfd'), 'buffer')).isDirectory());
    fs.rmSync('t', { recursive: true });
    assert.deepStrictEqual(fs.readdirSync('.'), ['link']);
  },

  async 'an aborted call rejects'() {
    fs.writeFileSync('f', 'kept');
    await assert.rejects(fs.promises.writeFile('f', 'x', { signal: AbortSignal.abort() }), { name: 'AbortError' });
    assert.strictEqual(read('f'), 'kept');
    for (const start of [
      (signal) => fs.promises.writeFile('f', Buffer.alloc(2 << 20), { signal }),
      (signal) => promisify(fs.appendFile)('f', 'x', { signal }),
      (signal) => fs.promises.writeFile('f', ['a', 'b'], { signal }),
      (signal) => fs.promises.readFile('f', { signal }),
    ]) {
      const controller = new AbortController(), call = start(controller.signal);
      controller.abort('why');
      await assert.rejects(call, { name: 'AbortError', cause: 'why' });
    }
  },

  async 'the promise form of writeFile takes pieces'() {
    await fs.promises.writeFile('f', ['61', bytes('b')], 'hex');
    await fs.promises.appendFile('f', (async function* () { yield 'c'; })());
    assert.strictEqual(read('f'), 'abc');
  },

  async 'a position may be a BigInt'() {
    const fd = fs.openSync('f', 'w+'), buffer = Buffer.alloc(2);
    fs.writeSync(fd, 'abcd');
    fs.writeSync(fd, 'X', 2n);
    assert.deepStrictEqual([fs.readSync(fd, buffer, 0, 2, 1n), `${buffer}`], [2, 'bX']);
    assert.throws(() => fs.readSync(fd, buffer, 0, 2, 2n ** 64n), { code: 'ERR_OUT_OF_RANGE' });
    fs.closeSync(fd);
  },

  'a file that does not tell its size is read to its end'() {
    assert.match(read('/proc/self/smaps'), /VmFlags:.*\n$/);
    fs.writeFileSync('f', Buffer.alloc(20000, 'ab'));
    const fd = fs.openSync('f');
    fs.readSync(fd, Buffer.alloc(1));
    assert.strictEqual(fs.readFileSync(fd).buffer.byteLength, 19999);
    fs.closeSync(fd);
  },

  'utimes keeps whole milliseconds'() {
    fs.writeFileSync('f', '');
    for (const time of [1700000000123, 1700000000999, 1, -1500]) {
      for (const given of [new Date(time), `${time / 1000}`]) {
        fs.utimesSync('f', given, given);
        assert.strictEqual(fs.statSync('f').mtimeMs, time);
      }
    }
  },

  async 'files that are being read count towards the cap'() {
    fs.writeFileSync('f', Buffer.alloc(4 << 20));
    const run = (source) => once(new Worker(`const fs = require('node:fs'); ${source}`, { eval: true, resourceLimits: { maxOldGenerationSizeMb: 16 } }), 'exit');
    await assert.rejects(run(`Promise.all(Array.from({ length: 20 }, () => fs.promises.readFile('f')))`), { code: 'ERR_WORKER_OUT_OF_MEMORY' });
    const writeAndLetGo = `const fd = fs.openSync('/dev/null', 'w');
      for (let i = 0; i < 20; i++) { const data = new Uint8Array(4 << 20); fs.write(fd, data, () => {}); data.buffer.transfer(0); }`;
    await assert.rejects(run(writeAndLetGo), { code: 'ERR_WORKER_OUT_OF_MEMORY' });
    assert.deepStrictEqual(await run(`fs.writeFileSync('g', new Uint8Array(10 << 20))`), [0]);
  },
});
