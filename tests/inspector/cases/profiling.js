// The Profiler and HeapProfiler domains. tests/cli/cases/cpu_prof.js checks how time is charged.
'use strict';
const assert = require('node:assert/strict');
const { readProfile, timeIn } = require('../../harness/cpu-profile');
const { pathTo, readSnapshot } = require('../../harness/heap-snapshot');
const { IDLE } = require('../program');

const BURN = `globalThis.burn = function burn(ms) { // burn
  const used = () => require('mayfly:runtime').statistics().self.cpuMs;
  for (const end = used() + ms; used() < end; ) for (let i = 0; i < 1e5; i++);
};`;

/** A session with a program that has run `source`, and is idle. */
async function idle(launch, source, flags = []) {
  const program = await launch(`${source}\n${IDLE}`, { flag: '--inspect', flags });
  await program.output.expect(/ready/);
  return { program, client: await program.attach() };
}

/** Gives the nodes, with `one(name)` for the only object of a class. */
async function snapshot(client) {
  await client.HeapProfiler.takeHeapSnapshot({ reportProgress: true });
  assert((await client.next('HeapProfiler.reportHeapSnapshotProgress')).finished);
  const chunks = client.events.splice(0).filter(({ method }) => method === 'HeapProfiler.addHeapSnapshotChunk');
  const nodes = readSnapshot(chunks.map(({ params }) => params.chunk).join(''));
  const all = (name, type = 'object') => nodes.filter((node) => node.name === name && node.type === type);
  const one = (name, type) => {
    assert.equal(all(name, type).length, 1, name);
    return all(name, type)[0];
  };
  return Object.assign(nodes, { all, one });
}

const retainerNames = (node) => node.retainers.map(({ name }) => name);

module.exports = {
  async 'a CPU profile names scripts as the Debugger domain does'(launch) {
    const { program, client } = await idle(launch, BURN);
    await assert.rejects(client.Profiler.start(), /not enabled/);
    await client.Profiler.enable();
    await assert.rejects(client.Profiler.stop(), /No recording/);
    await assert.rejects(client.Profiler.setSamplingInterval({ interval: 0 }), /Invalid parameters/);
    await client.Profiler.setSamplingInterval({ interval: 200 });
    await client.Profiler.start();
    await assert.rejects(client.Profiler.setSamplingInterval({ interval: 100 }), /when profiling/);
    await client.value('burn(50)');
    const { profile } = await client.Profiler.stop();
    assert.equal(profile.timeDeltas[1], 200);
    const entries = readProfile(profile);
    assert(timeIn(entries, /burn/) > 20);
    await client.Debugger.enable();
    const { scriptId } = await client.next('Debugger.scriptParsed', ({ url }) => url === program.url);
    const { callFrame } = entries.find(({ path }) => path.endsWith('burn')).node;
    assert.deepEqual(callFrame, { functionName: 'burn', scriptId, url: program.url, lineNumber: 0, columnNumber: 31 });
    await client.value('done()');
  },

  async 'a spinning worker is profiled by two sessions, one of which leaves'(launch) {
    const program = await launch('console.log("ready"); (function spin() { while (!globalThis.stop); })()', {
      flag: '--inspect',
      flags: ['--cpu-prof'],
    });
    await program.output.expect(/ready/);
    const clients = [await program.attach(), await program.attach()];
    for (const { Profiler } of clients) await Profiler.enable().then(() => Profiler.start());
    await snapshot(clients[1]);
    await clients[1].close();
    while (timeIn(readProfile((await clients[0].Profiler.stop()).profile), /spin$/) === 0) {
      await clients[0].Profiler.start();
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    await clients[0].Profiler.start();
    await clients[0].value('stop = true');
  },

  async 'a snapshot names what retains each object'(launch) {
    const { client } = await idle(
      launch,
      `const make = (name) => new ({ [name]: class {} })[name]();
       class Holder { #secret = make('Private'); [Symbol('s')] = make('Symbolic'); 'é "\\n' = make('Odd'); } // Holder
       globalThis.holder = new Holder();
       globalThis.list = [0, make('Element')];
       globalThis.closure = ((captured) => () => captured)(make('Captured'));
       globalThis.generator = (function* () { const local = make('Local'); yield; return local; })();
       generator.next();
       globalThis.map = new Map([[1, make('Mapped')]]);
       globalThis.weakMap = new WeakMap([[holder, make('Ephemeral')]]);
       globalThis.ref = new WeakRef(list[1]);
       globalThis.bytes = new Uint8Array(123456);
       globalThis.port = new MessageChannel().port1;
       make('Garbage');`,
    );
    const nodes = await snapshot(client);
    assert.deepEqual(nodes.slice(1).filter(({ reachedBy }) => !reachedBy), []);
    for (const [name, ...path] of [
      ['Private', 'holder', '#secret'],
      ['Symbolic', 'holder', '<symbol s>'],
      ['Odd', 'holder', 'é "\n'],
      ['Element', 'list', 1],
      ['Captured', 'closure', 'context', 'captured'],
      ['Local', 'generator', 'local'],
      ['Mapped', 'map', 'table'],
    ]) {
      assert.deepEqual(pathTo(nodes.one(name)).slice(0, path.length + 1), ['global', ...path]);
    }
    assert.deepEqual(retainerNames(nodes.one('Element')), [1]);
    assert.deepEqual(nodes.one('Holder').place.slice(1), [1, 7]);
    const pair = nodes.one('Ephemeral').retainers;
    assert.deepEqual(pair.map(({ from }) => from.name).sort(), ['Holder', 'WeakMap']);
    assert.match(pair[0].name, /^1 \/ part of key \(Holder @\d+\) -> value \(Ephemeral @\d+\) pair in WeakMap \(table @\d+\)$/);
    const store = nodes.find(({ size }) => size === 123456);
    assert.deepEqual(pathTo(store), ['global', 'bytes', 'buffer', 'backing_store']);
    assert(nodes.all('Native / MessagePort', 'native').some((node) => node.size > 0 && pathTo(node)[1] === 'port'));
    assert.deepEqual(nodes.all('Garbage'), []);
    await client.value('done()');
  },

  async 'a snapshot at a breakpoint names the variables of frames'(launch) {
    const program = await launch('class Kept {}\n(function f() { const local = new Kept(); debugger; return local; })();');
    const client = await program.start();
    await client.walk('resume');
    const { retainers } = (await snapshot(client)).one('Kept');
    assert(retainers.some(({ from, name }) => from.name === '(frame) f' && name === 'local'));
  },

  async 'a snapshot says why a Debugger is alive'(launch) {
    const { client } = await idle(
      launch,
      `const vm = require('vm');
       const { Debugger } = require('mayfly:debugger');
       const context = (globalThis.context = vm.createContext());
       vm.runInContext('function f() {}; function* g() { debugger; yield; }; var it = g();', context);
       const make = (name) => new ({ [name]: class extends Debugger {} })[name](context);
       (() => {
         make('Hooked').onEnterFrame = () => {};
         make('Watching').onNewGlobalObject = () => {};
         const { script } = make('Breaking').addDebuggee(context).getOwnPropertyDescriptor('f').value;
         script.setBreakpoint(script.getPossibleBreakpointOffsets()[0], {});
         const stepping = make('Stepping');
         stepping.onDebuggerStatement = (frame) => void (frame.onStep = () => {});
         vm.runInContext('it.next()', context);
         stepping.onDebuggerStatement = undefined;
         make('Unhooked');
       })();`,
    );
    const nodes = await snapshot(client);
    assert.equal(pathTo(nodes.one('Hooked')).at(-1), 'Debugger with an onEnterFrame hook');
    assert.equal(pathTo(nodes.one('Watching')).at(-1), 'Debugger with an onNewGlobalObject hook');
    assert.equal(pathTo(nodes.one('Breaking')).at(-1), 'Debugger with a breakpoint');
    assert.deepEqual(pathTo(nodes.one('Stepping')).slice(-3), ['it', 'Debugger.Frame with an onStep hook', 'debugger']);
    assert.deepEqual(nodes.all('Unhooked'), []);
    await client.value('done()');
  },

  async 'an object keeps its id until it dies'(launch) {
    const { client } = await idle(launch, 'class Old {} class Gone {} globalThis.a = new Old(); globalThis.b = new Gone();');
    const { HeapProfiler, Runtime } = client;
    const first = await snapshot(client);
    await client.value('void (b = Array.from({ length: 1000 }, () => new (class New {})()))');
    await HeapProfiler.collectGarbage();
    const second = await snapshot(client);
    assert.equal(second.one('Old').id, first.one('Old').id);
    const highest = first.reduce((most, { id }) => Math.max(most, id), 0);
    assert(second.all('New').length === 1000 && second.all('New').every(({ id }) => id > highest));

    const find = (node) => HeapProfiler.getObjectByHeapObjectId({ objectId: `${node.id}` });
    assert.equal((await find(first.one('Old'))).result.className, 'Old');
    await assert.rejects(find(first.one('Gone')), /not available/);
    await assert.rejects(find({ id: 'x' }), /Invalid/);
    const { objectId } = (await Runtime.evaluate({ expression: 'a' })).result;
    assert.equal((await HeapProfiler.getHeapObjectId({ objectId })).heapSnapshotObjectId, `${first.one('Old').id}`);

    // Whatever can be had by its id can be looked into.
    const lookInto = async ({ result }) => Runtime.getProperties({ objectId: result.objectId, generatePreview: true });
    const refused = (error) => assert.match(error.message, /not available/);
    const sample = second.filter(({ name, type }) => name !== 'New' && type === 'object');
    await Promise.all(sample.map((node) => find(node).then(lookInto, refused)));
    await client.value('done()');
  },
};
