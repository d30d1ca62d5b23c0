// fs's streams, cp, opendir and glob. All of this passes on Node 26 too.
// Skip-if: stress
'use strict';
const assert = require('node:assert');
const { once } = require('node:events');
const fs = require('node:fs');
const { Readable } = require('node:stream');
const { text } = require('node:stream/consumers');
const { finished, pipeline } = require('node:stream/promises');
const { promisify } = require('node:util');
const { runInScratchFolders } = require('./fixtures/scratch');

const read = (file) => fs.readFileSync(file, 'utf8');
// The file that holds machine code has no name, and may be made at any time.
const isNamedFile = (path) => fs.existsSync(path) && fs.statSync(path).isFile() && fs.statSync(path).nlink > 0;
const openCount = () => fs.readdirSync('/proc/self/fd').filter((fd) => isNamedFile(`/proc/self/fd/${fd}`)).length;

function makeTree(...files) {
  for (const file of files) {
    fs.mkdirSync(require('node:path').dirname(file), { recursive: true });
    fs.writeFileSync(file, file);
  }
}

runInScratchFolders({
  async 'streams copy a file, or a range of it'() {
    const data = Array.from({ length: 3000 }, (_, index) => `${index}é`).join();
    fs.writeFileSync('a', data);
    const [source, sink] = [fs.createReadStream('a', { highWaterMark: 999 }), fs.createWriteStream('b', { flush: true })];
    await pipeline(source, sink);
    assert.deepStrictEqual([read('b'), source.bytesRead, sink.bytesWritten], [data, fs.statSync('a').size, fs.statSync('a').size]);
    assert.strictEqual(await text(fs.createReadStream('a', { start: 4, end: 6 })), '1é');
    await finished(fs.createWriteStream('b', { flags: 'r+', start: 4, encoding: 'hex' }).end('78'));
    await finished(fs.createWriteStream('b', { flags: 'a' }).end('!'));
    assert.strictEqual(read('b'), `${data.replace('1', 'x')}!`);
  },

  async 'a stream closes its file however it ends, unless asked not to'() {
    fs.writeFileSync('a', 'abc');
    const before = openCount();
    await assert.rejects(text(fs.createReadStream('missing')), { code: 'ENOENT' });
    await assert.rejects(text(fs.createReadStream('.')), { code: 'EISDIR' });
    await assert.rejects(pipeline(['a'], fs.createWriteStream('/dev/full')), { code: 'ENOSPC' });
    await once(fs.createReadStream('a').destroy(), 'close');
    const busy = fs.createWriteStream('b');
    await once(busy, 'ready');
    busy.write('a');
    await new Promise((resolve) => busy.on('error', () => {}).destroy().on('close', resolve));
    assert.strictEqual(openCount(), before);
    const fd = fs.openSync('a');
    await once(fs.createReadStream(null, { fd, autoClose: false }).resume(), 'end');
    fs.closeSync(fd);
  },

  async 'a subclass may open the file itself, as graceful-fs does'() {
    fs.writeFileSync('a', 'abc');
    function Patient(path) {
      fs.ReadStream.call(this, path);
    }
    Patient.prototype = Object.create(fs.ReadStream.prototype);
    Patient.prototype.open = function () {
      fs.open(this.path, this.flags, (error, fd) => (error ? this.destroy().emit('error', error) : this.emit('open', (this.fd = fd))));
    };
    assert.strictEqual(await text(new Patient('a')), 'abc');
    await assert.rejects(text(new Patient('missing')), { code: 'ENOENT' });
  },

  async 'a FileHandle has streams and lines'() {
    const handle = await fs.promises.open('a', 'w');
    await pipeline(['a\r\n', 'b\n\nc'], handle.createWriteStream());
    assert.strictEqual(handle.fd, -1);
    assert.deepStrictEqual(await Array.fromAsync((await fs.promises.open('a')).readLines()), ['a', 'b', '', 'c']);
    assert.strictEqual(await text((await fs.promises.open('a')).readableWebStream({ autoClose: true })), read('a'));
  },

  async 'promises.writeFile takes an iterable or a stream'() {
    await fs.promises.writeFile('a', ['a', 'b']);
    await fs.promises.appendFile('a', Readable.from(['c']));
    assert.strictEqual(read('a'), 'abc');
  },

  'utimes keeps whole milliseconds exactly'() {
    const time = new Date(1700000000123);
    fs.writeFileSync('a', '');
    fs.utimesSync('a', time, time);
    assert.strictEqual(fs.statSync('a').mtimeMs, +time);
  },

  async 'cp copies a tree'(folder) {
    makeTree('a/one', 'a/sub/two', 'a/sub/skipped');
    fs.symlinkSync('one', 'a/link');
    fs.chmodSync('a/one', 0o751);
    fs.utimesSync('a/one', 1000, 2000);
    await fs.promises.cp('a', 'deep/b', { recursive: true, preserveTimestamps: true, filter: async (from) => !from.endsWith('skipped') });
    assert.deepStrictEqual(fs.readdirSync('deep/b', { recursive: true }).sort(), ['link', 'one', 'sub', 'sub/two']);
    const { mode, mtimeMs } = fs.statSync('deep/b/one');
    assert.deepStrictEqual([mode & 0o777, mtimeMs, fs.readlinkSync('deep/b/link')], [0o751, 2e6, `${folder}/a/one`]);
    fs.cpSync('a', 'c', { recursive: true, verbatimSymlinks: true });
    assert.strictEqual(fs.readlinkSync('c/link'), 'one');
    await promisify(fs.cp)('a/sub/two', 'c/one', { force: false });
    assert.strictEqual(read('c/one'), 'a/one');
  },

  async 'cp refuses what would go wrong'() {
    makeTree('a/one', 'b');
    const recursive = { recursive: true };
    const refuses = (code, ...args) => assert.rejects(fs.promises.cp(...args), { code });
    await refuses('ERR_FS_EISDIR', 'a', 'c');
    await refuses('ERR_FS_CP_EINVAL', 'b', './b');
    await refuses('ERR_FS_CP_EINVAL', 'a', 'a/inside/deep', recursive);
    await refuses('ERR_FS_CP_DIR_TO_NON_DIR', 'a', 'b', recursive);
    await refuses('ERR_FS_CP_NON_DIR_TO_DIR', 'b', 'a');
    await refuses('ERR_FS_CP_EEXIST', 'b', 'a/one', { force: false, errorOnExist: true });
    assert.deepStrictEqual([read('b'), fs.readdirSync('a')], ['b', ['one']]);
  },

  async opendir() {
    makeTree('a/one', 'a/sub/two');
    const dir = await fs.promises.opendir('a', { recursive: true });
    assert.deepStrictEqual((await Array.fromAsync(dir, (entry) => `${entry.parentPath}/${entry.name}`)).sort(), ['a/one', 'a/sub', 'a/sub/two']);
    assert.throws(() => dir.readSync(), { code: 'ERR_DIR_CLOSED' });
    assert.throws(() => fs.opendirSync('a/one'), { code: 'ENOTDIR', syscall: 'opendir' });
  },

  async glob(folder) {
    makeTree('a.js', 'b.ts', '.hidden.js', 'x/c.js', 'x/y/d.js', 'x/y/e1.md', 'x/.git/f.js');
    fs.symlinkSync('..', 'x/up');
    const expected = {
      '*.js': 'a.js',
      '**/*.js': 'a.js x/c.js x/y/d.js',
      '.*': '.hidden.js',
      './x/*/?.js': 'x/y/d.js',
      'x/up/*.js': 'x/up/a.js',
      '{a,b}.[jt]s': 'a.js b.ts',
      'x/y/e{0..2}.md': 'x/y/e1.md',
      '+(a|c).*': 'a.js',
      '!(a).?s': 'b.ts',
      'x/y/[![:upper:]e]*': 'x/y/d.js',
      'x/y/**': 'x/y x/y/d.js x/y/e1.md',
      '*/': 'x',
      'x/../b.*': 'b.ts',
      [`${folder}/a.*`]: `${folder}/a.js`,
      'missing/**': '',
    };
    for (const [pattern, files] of Object.entries(expected)) assert.strictEqual(fs.globSync(pattern).sort().join(' '), files, pattern);
    assert.deepStrictEqual(await Array.fromAsync(fs.promises.glob('**/*.js', { cwd: 'x', exclude: ['y/**', 'up/**'] })), ['c.js']);
    const [entry] = await promisify(fs.glob)(['x/c.*', '*/c.js'], { withFileTypes: true });
    assert.deepStrictEqual([entry.name, entry.isFile()], ['c.js', true]);
  },
});
