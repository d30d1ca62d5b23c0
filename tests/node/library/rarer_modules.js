// What packages use less often. The expected values are Node 26's.
'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const { win32 } = require('node:path');
const { PerformanceObserver, createHistogram, monitorEventLoopDelay, performance } = require('node:perf_hooks');
const punycode = require('node:punycode');
const { MIMEType } = require('node:util');
const v8 = require('node:v8');

// v8.serialize() writes V8's format, so that each can read what the other has stored.
const cycle = { list: [] };
cycle.list.push(cycle);
for (const [value, hex] of [
  [[1, -1, 1.5, 'é', '茶', 10n ** 20n, true, null, undefined], '4109490249014e000000000000f83f2201e9630236835a20000010632d5ec76b050000000000000054305f240009'],
  [{ a: 1, 2: 3 }, '6f4904490622016149027b02'],
  [Object.assign([], { 0: 1, 2: 2 }), '61034900490249044904400203'],
  [new Map([[1, 2]]), '3b490249043a02'],
  [new Set([1]), '2749022c01'],
  [new Date(1), '44000000000000f03f'],
  [/a/dgimsy, '52220161af01'],
  [Buffer.of(1), '5c0a0101'],
  [new Uint16Array(1), '5c04020000'],
  [new ArrayBuffer(2), '42020000'],
  [Object('a'), '73220161'],
  [Object.assign(new RangeError('m', { cause: 1 }), { stack: 's' }), '72526d22016d732201736349022e'],
  [cycle, '6f22046c69737441015e002400017b01'],
]) {
  const bytes = v8.serialize(value);
  assert.equal(bytes.toString('hex'), `ff0f${hex}`);
  assert.deepEqual(v8.deserialize(bytes), value);
  for (let size = 0; size < bytes.length; size++) assert.throws(() => v8.deserialize(bytes.subarray(0, size)), Error);
}
assert.throws(() => v8.serialize({ promise: Promise.resolve() }), { message: '#<Promise> could not be cloned.' });
assert.throws(() => v8.serialize(Object), /could not be cloned/);
const heap = v8.getHeapStatistics();
assert.ok(heap.used_heap_size > 0 && heap.used_heap_size < heap.heap_size_limit);

assert.equal(win32.resolve('C:\\a\\b', 'd:x', 'c:../c'), 'c:\\a\\c');
assert.equal(win32.join('//host/share', '..', 'a/'), '\\\\host\\share\\a\\');
assert.equal(win32.relative('C:\\a\\B\\c', 'c:\\a\\b\\d'), '..\\d');
assert.deepEqual(win32.parse('C:\\a/b.txt'), { root: 'C:\\', dir: 'C:\\a', base: 'b.txt', ext: '.txt', name: 'b' });
assert.deepEqual(['C:a', 'C:/a', '\\a'].map(win32.isAbsolute), [false, true, true]);
assert.equal(require('node:path/win32'), win32);

assert.equal(punycode.toASCII('é@mañana.例え.com'), 'é@xn--maana-pta.xn--r8jz45g.com');
assert.equal(punycode.toUnicode('xn--maana-pta.xn--ls8h.com'), 'mañana.💩.com');
assert.throws(() => punycode.decode('a-!'), RangeError);

const type = new MIMEType('Text/HTML; Charset="utf-8"');
type.params.set('title', 'a "b"');
assert.equal(`${type}`, 'text/html;charset=utf-8;title="a \\"b\\""');
assert.throws(() => (type.subtype = 'a b'), { code: 'ERR_INVALID_MIME_SYNTAX' });

for (const { address, cidr, family } of Object.values(os.networkInterfaces()).flat()) {
  assert.equal(`IPv${require('node:net').isIP(address)}`, family);
  if (address === '127.0.0.1') assert.equal(cidr, '127.0.0.1/8');
}
assert.equal(require('node:sys'), require('node:util'));
assert.equal(require('node:cluster').isPrimary, true);

const folder = fs.mkdtempSync(`${os.tmpdir()}/owners-`), fd = fs.openSync(`${folder}/file`, 'w');
fs.symlinkSync('file', `${folder}/link`);
fs.futimesSync(fd, 1, 2);
fs.lutimesSync(`${folder}/link`, 3, 4);
assert.deepEqual([fs.statSync(`${folder}/link`).mtimeMs, fs.lstatSync(`${folder}/link`).mtimeMs], [2000, 4000]);
fs.fchownSync(fd, process.getuid(), -1);
fs.lchownSync(`${folder}/link`, -1, process.getgid());
assert.throws(() => fs.chownSync(`${folder}/absent`, -1, -1), { code: 'ENOENT', syscall: 'chown' });
fs.closeSync(fd);
fs.rmSync(folder, { recursive: true });

const histogram = createHistogram();
for (const value of [1, 5, 5, 1000000n]) histogram.record(value);
assert.deepEqual([histogram.count, histogram.min, histogram.max, histogram.mean], [4, 1, 1000447, 250050.75]);
assert.deepEqual([...histogram.percentiles], [[0, 1], [50, 5], [75, 5], [87.5, 999936], [100, 999936]]);
const delays = monitorEventLoopDelay();
assert.deepEqual([delays.enable(), delays.enable(), delays.disable()], [true, false, true]);

const observed = [];
new PerformanceObserver((list, observer) => {
  observed.push(...list.getEntries().map(({ name }) => name));
  observer.disconnect();
}).observe({ entryTypes: ['mark', 'function'] });
performance.mark('a');
performance.measure('unobserved');
assert.equal(performance.timerify(Math.max)(1, 2), 2);

// Packages cancel and change timers through these private fields.
const calls = [];
setTimeout(() => calls.push('replaced'), 1)._onTimeout = () => calls.push('replacement');
setTimeout(() => calls.push('cancelled'), 1)._onTimeout = null;
const interval = setInterval(() => (interval._idleTimeout = -1), 1);

process.on('exit', () => assert.deepEqual([observed, calls], [['a', 'max'], ['replacement']]));
