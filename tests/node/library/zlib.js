// node:zlib, beyond the listed tests of Node's own suite. All of this passes on Node 26 too.
// Skip-if: stress
'use strict';
const assert = require('node:assert');
const { once } = require('node:events');
const { buffer, text } = require('node:stream/consumers');
const { pipeline } = require('node:stream/promises');
const { setImmediate: turn } = require('node:timers/promises');
const { promisify } = require('node:util');
const zlib = require('node:zlib');
const { runCases } = require('./fixtures/cases');

const sample = Buffer.from(Array.from({ length: 4000 }, (_, index) => (index * index) % 997).join());
const inPieces = (bytes, size) => Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) => bytes.subarray(i * size, (i + 1) * size));
const PAIRS = [['Deflate', 'Inflate'], ['Gzip', 'Gunzip'], ['Gzip', 'Unzip'], ['Deflate', 'Unzip'], ['DeflateRaw', 'InflateRaw'], ['BrotliCompress', 'BrotliDecompress']];
const verb = (name) => name[0].toLowerCase() + name.slice(1);

runCases({
  async 'every format comes back, in every form'() {
    for (const [there, back] of PAIRS) {
      for (const data of [sample, Buffer.alloc(0)]) {
        const packed = zlib[`${verb(there)}Sync`](data, { chunkSize: 64 });
        assert.deepStrictEqual(await promisify(zlib[verb(back)])(packed), data);
        assert.deepStrictEqual(zlib[`${verb(back)}Sync`](await promisify(zlib[verb(there)])(data)), data);
        assert.deepStrictEqual(await pipeline(inPieces(data, 1000), new zlib[there](), zlib[`create${back}`]({ chunkSize: 500 }), buffer), data);
      }
      const cut = zlib[`${verb(there)}Sync`](sample).subarray(0, 200);
      assert.throws(() => zlib[`${verb(back)}Sync`](cut), { code: 'Z_BUF_ERROR', errno: -5 });
      await assert.rejects(pipeline([cut], new zlib[back](), buffer), { code: 'Z_BUF_ERROR' });
    }
  },

  async 'a gzip file may have members and padding, however it is cut'() {
    const file = Buffer.concat([zlib.gzipSync('abc'), zlib.gzipSync(''), zlib.gzipSync('def'), Buffer.alloc(5)]);
    assert.strictEqual(`${zlib.unzipSync(file)}`, 'abcdef');
    for (const size of [1, 7, 23]) assert.strictEqual(await pipeline(inPieces(file.subarray(0, -5), size), zlib.createGunzip(), text), 'abcdef');
    assert.throws(() => zlib.gunzipSync(Buffer.concat([zlib.gzipSync('a'), sample])), { code: 'Z_DATA_ERROR' });
    const { engine } = zlib.inflateSync(Buffer.concat([zlib.deflateSync('a'), sample]), { info: true });
    assert.strictEqual(engine.bytesWritten, zlib.deflateSync('a').length);
  },

  async 'a flush makes what was written readable'() {
    for (const [there, back] of PAIRS) {
      const [packer, unpacker] = [new zlib[there](), new zlib[back]()];
      packer.pipe(unpacker);
      for (const word of ['one', 'two']) {
        packer.write(word);
        packer.flush();
        assert.strictEqual(`${await once(unpacker, 'data')}`, word);
      }
    }
  },

  async 'params() takes effect in mid-stream'() {
    const packer = zlib.createDeflate({ level: 9 });
    const output = buffer(packer);
    packer.write(sample);
    await new Promise((resolve) => packer.params(0, zlib.constants.Z_DEFAULT_STRATEGY, resolve));
    packer.end(sample);
    assert((await output).includes(sample));
    assert.deepStrictEqual(zlib.inflateSync(await output), Buffer.concat([sample, sample]));
  },

  async dictionaries() {
    const dictionary = sample.subarray(0, 500);
    const packed = zlib.deflateSync(dictionary, { dictionary });
    assert(packed.length < 30);
    assert.deepStrictEqual(zlib.inflateSync(packed, { dictionary }), dictionary);
    assert.deepStrictEqual(zlib.inflateRawSync(zlib.deflateRawSync(dictionary, { dictionary }), { dictionary }), dictionary);
    assert.throws(() => zlib.inflateSync(packed), { code: 'Z_NEED_DICT' });
  },

  async 'output waits for its reader, and can be bounded'() {
    const packed = zlib.gzipSync(Buffer.alloc(2e6));
    const unpacker = zlib.createGunzip().end(packed);
    await once(unpacker, 'readable');
    for (let i = 0; i < 20; i++) await turn();
    assert(unpacker.readableLength < 2e5);
    assert.strictEqual((await buffer(unpacker)).length, 2e6);
    await assert.rejects(promisify(zlib.gunzip)(packed, { maxOutputLength: 1e5 }), { code: 'ERR_BUFFER_TOO_LARGE' });
  },
});
