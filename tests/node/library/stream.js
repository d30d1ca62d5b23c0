// node:stream, beyond the listed tests of Node's own suite. All of this passes on Node 26 too.
// Skip-if: stress
'use strict';
const assert = require('node:assert');
const crypto = require('node:crypto');
const { once } = require('node:events');
const stream = require('node:stream');
const consumers = require('node:stream/consumers');
const { finished, pipeline } = require('node:stream/promises');
const { setImmediate: turn } = require('node:timers/promises');
const util = require('node:util');
const { runCases } = require('./fixtures/cases');

const { Duplex, PassThrough, Readable, Transform, Writable, addAbortSignal, compose } = stream;
const boom = new Error('boom');
const sinkInto = (chunks, options) => new Writable({ ...options, write: (chunk, encoding, done) => done(null, chunks.push(chunk)) });
const silent = () => new Readable({ read() {} });
const upper = () => new Transform({ transform: (chunk, encoding, done) => done(null, `${chunk}`.toUpperCase()) });
async function* doubled(source) {
  for await (const chunk of source) yield `${chunk}${chunk}`;
}

runCases({
  async 'old code inherits by calling the constructor'() {
    function Counter() {
      Readable.call(this, { objectMode: true });
      this.count = 0;
    }
    util.inherits(Counter, Readable);
    Counter.prototype._read = function () {
      this.push(this.count < 3 ? this.count++ : null);
    };
    assert.deepStrictEqual(await new Counter().toArray(), [0, 1, 2]);
    assert(new Transform() instanceof Writable);
  },

  async 'a slow sink holds its source back'() {
    let [made, taken, mostAhead] = [0, 0, 0];
    const source = new Readable({ objectMode: true, read: () => source.push(made < 500 ? made++ : null) });
    const write = (chunk, encoding, done) => {
      assert.strictEqual(chunk, taken++);
      mostAhead = Math.max(mostAhead, made - taken);
      setImmediate(done);
    };
    await pipeline(source, new PassThrough({ objectMode: true }), new Writable({ objectMode: true, write }));
    assert.strictEqual(taken, 500);
    assert(mostAhead <= 5 * 16, `${mostAhead}`);
  },

  async 'read() cuts and joins chunks'() {
    const source = silent();
    for (const text of ['ab', 'cde', 'f', 'gh']) source.push(text);
    assert.deepStrictEqual([1, 3, 9, undefined].map((size) => source.read(size)?.toString()), ['a', 'bcd', undefined, 'e']);
    source.unshift('z');
    assert.strictEqual(source.setEncoding('hex').read(), '7a666768');
  },

  async 'nothing happens before _construct() has called back'() {
    const log = [];
    const construct = (done) => setImmediate(() => done(null, log.push('constructed')));
    await finished(sinkInto(log, { construct, decodeStrings: false }).end('a'));
    const early = new Writable({ construct, destroy: (error, done) => done(error, log.push('destroyed')) });
    await once(early.destroy(), 'close');
    assert.deepStrictEqual(log, ['constructed', 'a', 'constructed', 'destroyed']);
    await assert.rejects(finished(new Readable({ construct: (done) => done(boom) })), boom);
  },

  async 'a pipeline takes iterables, functions and web streams'() {
    assert.strictEqual(await pipeline(['a', 'b'], upper(), doubled, new TransformStream(), consumers.text), 'AABB');
    const chunks = [];
    await pipeline(ReadableStream.from(['x']), doubled, new WritableStream({ write: (chunk) => void chunks.push(chunk) }));
    await pipeline(async function* () { yield 'y'; }, sinkInto(chunks, { decodeStrings: false }));
    assert.deepStrictEqual(chunks, ['xx', 'y']);
    assert.strictEqual(util.promisify(stream.pipeline), pipeline);
    assert.throws(() => stream.pipeline(silent(), () => {}), { code: 'ERR_MISSING_ARGS' });
    assert.throws(() => stream.pipeline(silent(), () => 1, () => {}), { code: 'ERR_INVALID_RETURN_VALUE' });
    await assert.rejects(pipeline(silent(), new PassThrough().destroy()), { code: 'ERR_STREAM_UNABLE_TO_PIPE' });
  },

  async 'a failure at any stage destroys them all'() {
    for (const culprit of [0, 1, 2]) {
      for (const [error, expected] of [[boom, boom], [undefined, { code: 'ERR_STREAM_PREMATURE_CLOSE' }]]) {
        const stages = [silent(), new PassThrough(), sinkInto([])];
        setImmediate(() => stages[culprit].destroy(error));
        await assert.rejects(pipeline(stages), expected);
        assert(stages.every((stage) => stage.destroyed));
      }
    }
    const source = Readable.from(['a', 'b']);
    await assert.rejects(pipeline(source, async function* (chunks) { for await (const chunk of chunks) throw Object.assign(boom, { chunk }); }, sinkInto([])), boom);
    assert(source.destroyed);
    await assert.rejects(pipeline(['a'], new Writable({ write: (chunk, encoding, done) => done(boom) })), boom);
    await assert.rejects(pipeline(Readable.from([{}]), sinkInto([])), { code: 'ERR_INVALID_ARG_TYPE' });
    await assert.rejects(pipeline(silent(), async () => { throw boom; }), boom);
  },

  async 'a pipeline can be aborted, or leave its end open'() {
    const controller = new AbortController();
    const piping = pipeline(silent(), doubled, sinkInto([]), { signal: controller.signal });
    controller.abort(boom);
    await assert.rejects(piping, { name: 'AbortError', cause: boom });
    const sink = sinkInto([]);
    await pipeline(Readable.from('a'), sink, { end: false });
    await pipeline(['b'], sink, { end: false });
    assert.strictEqual(sink.writableEnded, false);
  },

  async 'finished() knows of what has happened already'() {
    const done = Readable.from([]).resume();
    await once(done, 'close');
    await finished(done);
    await assert.rejects(finished(silent().destroy()), { code: 'ERR_STREAM_PREMATURE_CLOSE' });
    await finished(new PassThrough().end('unread'), { readable: false });
    await assert.rejects(finished(silent(), { signal: AbortSignal.abort() }), { name: 'AbortError' });
    const web = ReadableStream.from(['a']);
    await Promise.all([finished(web), consumers.text(web)]);
    assert(stream.isDisturbed(web) && !stream.isReadable(web));
    await assert.rejects(finished(addAbortSignal(AbortSignal.abort(), new WritableStream())), { name: 'AbortError' });
  },

  async 'compose() joins stages, and passes failures on'() {
    assert.strictEqual(await consumers.text(compose(upper(), doubled, new PassThrough()).end('a')), 'AA');
    assert.strictEqual(await consumers.text(compose(doubled, upper()).end('b')), 'BB');
    let seen = '';
    await finished(compose(['c'], upper(), async (source) => void (seen = await consumers.text(source))));
    await finished(compose(upper(), async (source) => void (seen += await consumers.text(source))).end('d'));
    assert.strictEqual(seen, 'CD');
    const failing = new Transform({ transform: (chunk, encoding, done) => done(boom) });
    await assert.rejects(compose(upper(), failing).end('e').toArray(), boom);
    const stages = [upper(), upper()];
    await assert.rejects(finished(compose(...stages).destroy(boom)), boom);
    assert(stages.every((stage) => stage.destroyed));
  },

  async 'a composed stream finishes before it is read, and loses nothing'() {
    const composed = compose(new PassThrough(), new PassThrough());
    await once(composed.end('small'), 'finish');
    assert.strictEqual(await consumers.text(composed), 'small');
    const many = Array.from({ length: 300 }, (_, index) => Buffer.alloc(2000, index));
    assert.deepStrictEqual(await pipeline(many, compose(new PassThrough(), new PassThrough()), consumers.buffer), Buffer.concat(many));
  },

  async 'leaving a loop destroys the stream, unless asked not to'() {
    const source = Readable.from([1, 2, 3]);
    for await (const first of source.iterator({ destroyOnReturn: false })) if (first === 1) break;
    assert.strictEqual(source.destroyed, false);
    for await (const second of source) if (second === 2) break;
    assert.strictEqual(source.destroyed, true);
    assert.deepStrictEqual(await Readable.from([1, 2]).flatMap((n) => [n, n]).drop(1).take(2).toArray(), [1, 2]);
  },

  async 'the web adapters carry data, errors and cancellation'() {
    assert.strictEqual(await consumers.text(Readable.fromWeb(Readable.toWeb(Readable.from([Buffer.from('ab')])))), 'ab');
    assert.strictEqual(await consumers.text(Duplex.fromWeb(Duplex.toWeb(upper())).end('c')), 'C');
    const chunks = [];
    await pipeline(['d', 'e'], Writable.fromWeb(Writable.toWeb(sinkInto(chunks, { highWaterMark: 1 }))));
    assert.strictEqual(chunks.join(''), 'de');
    const source = silent();
    await Readable.toWeb(source).cancel(boom);
    assert.strictEqual(source.errored, boom);
    await assert.rejects(Readable.fromWeb(new ReadableStream({ pull: (controller) => controller.error(boom) })).toArray(), boom);
    await turn();
  },

  async consumers() {
    const parts = () => Readable.from([Buffer.from('["\xe9').subarray(0, 3), Buffer.from('\xe9"]').subarray(1)]);
    assert.deepStrictEqual(await consumers.json(parts()), ['\xe9']);
    assert.strictEqual((await consumers.blob(parts())).size, 6);
    assert.strictEqual((await consumers.arrayBuffer(parts())).byteLength, 6);
  },

  async 'hashes and ciphers are streams'() {
    const digest = await pipeline(['a', 'b'], crypto.createHash('sha1').setEncoding('hex'), consumers.text);
    assert.strictEqual(digest, crypto.hash('sha1', 'ab'));
    const secrets = ['aes-128-cbc', Buffer.alloc(16), Buffer.alloc(16)];
    const cipher = crypto.createCipheriv(...secrets);
    assert(cipher instanceof Transform && cipher instanceof Writable);
    assert.strictEqual(await pipeline(Readable.from(['c', 'd']), cipher, crypto.createDecipheriv(...secrets), consumers.text), 'cd');
  },
});
