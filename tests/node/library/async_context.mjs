import assert from 'node:assert';
import { AsyncLocalStorage, AsyncResource, createHook, executionAsyncId } from 'node:async_hooks';
import { channel, tracingChannel } from 'node:diagnostics_channel';
import { EventEmitterAsyncResource } from 'node:events';
import fs from 'node:fs';

const storage = new AsyncLocalStorage(), other = new AsyncLocalStorage({ defaultValue: 'none' });
const roads = [
  (done) => queueMicrotask(done),
  (done) => process.nextTick(done),
  (done) => setTimeout(done, 1),
  (done) => setImmediate(done),
  (done) => fs.stat('.', done),
  (done) => Promise.resolve({ then: done }),
  async (done) => done(await (async function* () {})().next()),
  (done) => import('node:path').then(done),
  (done) => {
    const { port1, port2 } = new MessageChannel();
    port1.once('message', done);
    port2.postMessage(0);
  },
];
const seen = roads.map((road, i) => storage.run(i, () => new Promise((resolve) => road(() => resolve([storage.getStore(), other.getStore()])))));
assert.strictEqual(storage.getStore(), undefined);
assert.deepStrictEqual(await Promise.all(seen), roads.map((_, i) => [i, 'none']));

// A reaction has the context of its `then`, not that of whoever settles the promise.
const { promise, resolve } = Promise.withResolvers();
const waiting = storage.run('waiter', () => promise.then(() => storage.getStore()));
storage.run('settler', resolve);
assert.strictEqual(await waiting, 'waiter');

await new Promise((done) => setImmediate(() => done(storage.enterWith('leak'))));
await new Promise((done) => setImmediate(() => done(assert.strictEqual(storage.getStore(), undefined))));
assert.throws(() => storage.run(1, () => assert.fail()));
assert.strictEqual(storage.run(1, () => storage.exit(() => storage.getStore())), undefined);

const resource = storage.run('made', () => new AsyncResource('test'));
assert.deepStrictEqual(resource.runInAsyncScope(() => [storage.getStore(), executionAsyncId()]), ['made', resource.asyncId()]);
const emitter = storage.run('emitter', () => new EventEmitterAsyncResource({ name: 'test' }));
assert.ok(emitter.on('a', () => assert.strictEqual(storage.getStore(), 'emitter')).emit('a'));
assert.throws(() => createHook({}).enable(), { code: 'ERR_FEATURE_UNAVAILABLE_ON_PLATFORM' });

const stages = [];
for (const stage of ['start', 'end', 'asyncStart', 'asyncEnd']) channel(`tracing:job:${stage}`).subscribe(() => stages.push(stage));
const tracing = tracingChannel('job');
tracing.start.bindStore(storage, (trace) => trace.id);
assert.strictEqual(await tracing.tracePromise(async () => (await null, storage.getStore()), { id: 7 }), 7);
assert.deepStrictEqual(stages, ['start', 'end', 'asyncStart', 'asyncEnd']);
