// The Runtime domain.
'use strict';
const assert = require('node:assert/strict');
const { IDLE } = require('../program');

/** A case that gets a client of an idle program. */
const whileIdle = (check, flags) => async (launch) => {
  const program = await launch(IDLE, { flag: '--inspect', flags });
  await program.output.expect(/ready/);
  const client = await program.debug();
  client.remote = async (expression, more) => (await client.Runtime.evaluate({ expression, ...more })).result;
  await check(client, program);
  await client.value('done()');
};

const byName = (list) => Object.fromEntries(list.map((property) => [property.name, property]));

module.exports = {
  'values are described as V8 describes them': whileIdle(async (client) => {
    const expected = {
      '-0': ['number', undefined, '-0'],
      '2n ** 64n': ['bigint', undefined, '18446744073709551616n'],
      'Symbol("s")': ['symbol', undefined, 'Symbol(s)'],
      'new (class Point {})': ['object', undefined, 'Point'],
      '[1, , 3]': ['object', 'array', 'Array(3)'],
      'new Uint8Array(2)': ['object', 'typedarray', 'Uint8Array(2)'],
      'new ArrayBuffer(4)': ['object', 'arraybuffer', 'ArrayBuffer(4)'],
      'new Map([[1, 2]])': ['object', 'map', 'Map(1)'],
      '/a+/gi': ['object', 'regexp', '/a+/gi'],
      'Promise.resolve()': ['object', 'promise', 'Promise'],
      'new Proxy({}, {})': ['object', 'proxy', 'Proxy(Object)'],
      '(x) => x': ['function', undefined, '(x) => x'],
    };
    for (const [expression, parts] of Object.entries(expected)) {
      const { type, subtype, description } = await client.remote(expression, { generatePreview: true });
      assert.deepEqual([type, subtype, description], parts);
    }
    assert.deepEqual(await client.value('({ a: [1, null, "\\ud800"], ["__proto__"]: 1 })'), {
      a: [1, null, '\ud800'],
      ['__proto__']: 1,
    });
    await assert.rejects(client.value('{ const o = {}; o.o = o; }'), /too long/);
  }),

  'previews and properties run no getter or trap': whileIdle(async (client) => {
    await client.value(`globalThis.calls = 0;
      globalThis.proxy = new Proxy({ t: 1 }, new Proxy({}, { get() { calls++; } }));
      class Box { #secret = 7; a = 'x'; m = new Map([['k', [1]]]); p = proxy; [Symbol.iterator] = 1; get g() { calls++; } }
      globalThis.box = Object.defineProperty(new Box(), 'own', { get() { calls++; }, enumerable: true }); 0`);
    const { objectId, preview } = await client.remote('box', { generatePreview: true });
    assert.deepEqual(
      preview.properties.map(({ name, type, value }) => `${name} ${value ?? type}`),
      ['a x', 'm Map(1)', 'p Proxy(Object)', 'own accessor', 'Symbol(Symbol.iterator) 1'],
    );
    const { result, privateProperties, internalProperties } = await client.Runtime.getProperties({
      objectId,
      generatePreview: true,
    });
    const { g, m, p } = byName(result);
    assert.deepEqual(
      [g.isOwn, g.get.type, privateProperties[0].name, privateProperties[0].value.value],
      [false, 'function', '#secret', 7],
    );
    assert.deepEqual(
      internalProperties.map(({ name }) => name),
      ['[[Prototype]]'],
    );
    assert.equal(m.value.preview.entries[0].value.description, 'Array(1)');
    const inside = async (object) => byName((await client.Runtime.getProperties(object)).internalProperties);
    assert.deepEqual(await client.members((await inside(m.value))['[[Entries]]'].value), {
      0: '{"k" => Array(1)}',
      length: 1,
    });
    assert.deepEqual(await client.members((await inside(p.value))['[[Target]]'].value), { t: 1 });
    const closure = await inside(await client.remote('(function outer(kept) { return () => kept; })(5)'));
    assert.equal((await client.members(closure['[[Scopes]]'].value))[0], 'Closure (outer)');
    assert.equal(await client.value('calls'), 0);
    await assert.rejects(client.members(await client.remote('new Uint8Array(1e7)')), /more than/);
  }),

  'functions are called, and promises awaited': whileIdle(async (client) => {
    const list = await client.remote('[1, 2]', { objectGroup: 'mine' });
    const call = {
      objectId: list.objectId,
      functionDeclaration:
        'async function (a, b, c) { await new Promise((r) => setTimeout(r)); return [this === a, b.x, `${c}`]; }',
      arguments: [{ objectId: list.objectId }, { value: { x: 1 } }, { unserializableValue: 'NaN' }],
      awaitPromise: true,
      returnByValue: true,
    };
    assert.deepEqual((await client.Runtime.callFunctionOn(call)).result.value, [true, 1, 'NaN']);
    const rejected = await client.Runtime.evaluate({
      expression: 'Promise.reject(new RangeError("no"))',
      awaitPromise: true,
    });
    assert.match(rejected.exceptionDetails.exception.description, /^RangeError: no\n {4}at [^\n]*<anonymous>:1:16\)?$/);
    assert.equal(await client.value('const four = await Promise.resolve(4); four + 1', { replMode: true }), 5);
    assert.equal(await client.value('four'), 4);
    assert.equal(await client.value('require("node:path").sep', { includeCommandLineAPI: true }), '/');
    await client.Runtime.releaseObjectGroup({ objectGroup: 'mine' });
    await assert.rejects(client.Runtime.callFunctionOn(call), /Could not find object/);
    const compile = (expression) => client.Runtime.compileScript({ expression, sourceURL: '', persistScript: true });
    assert.match((await compile('let x = (')).exceptionDetails.exception.description, /^SyntaxError/);
    await client.Runtime.runScript(await compile('let made = 1'));
    assert.deepEqual((await client.Runtime.globalLexicalScopeNames()).names, ['four', 'made']);
  }),

  'an evaluation that must have no side effect has none': whileIdle(async (client) => {
    await client.value(`globalThis.o = {
      n: 0, list: [1], map: new Map(), iterator: [1].values(), generator: (function* () { yield 1; })(),
      emitter: new (process.getBuiltinModule('events'))(),
      get bump() { return ++this.n; }, valueOf() { this.n++; }, count() { return this.bump; },
      first() { const [item] = this.iterator; return item; },
      describe(unit) { let text = ''; for (const item of this.list) text += item + unit; return { text }; },
    }; 0`);
    for (const expression of [
      'o.n++',
      'o.n <<= 1',
      'o.n ||= 1',
      'o.bump',
      '+o',
      'o.list.pop()',
      'o.list.pop?.()',
      'delete o.n',
      'o.list.pop``',
      '[1].forEach(o.list.pop, o.list)',
      '[o].map(Object.freeze)',
      'o.list.pop.call(o.list)',
      'o.count()',
      'o.emitter.setMaxListeners(1)',
      '[...o.iterator]',
      '[...o.generator]',
      'o.first()',
    ]) {
      const { description } = await client.remote(expression, { throwOnSideEffect: true });
      assert.match(description, /^EvalError: Possible side-effect/, expression);
    }
    assert.equal(await client.value('o.n === 0 && (o.list[0] + o.map.size) * 2', { throwOnSideEffect: true }), 2);
    // What a client evaluates to complete a name after a call.
    const calls = { 'o.describe("m").text.toUpperCase()': '1M', 'o.list.map((n) => n + 1).at(0)': 2, 'Object.keys(o)[0]': 'n', 'o.map.has(1)': false };
    for (const [expression, value] of Object.entries(calls)) assert.equal(await client.value(expression, { throwOnSideEffect: true }), value);
    assert.deepEqual(await client.value('[o.count(), ...o.iterator, ...o.generator, o.emitter.getMaxListeners()]'), [1, 1, 1, 10]);
  }),

  'an endless evaluation can be ended': whileIdle(async (client, program) => {
    await assert.rejects(client.value('for (;;);', { timeout: 10 }), /terminated/);
    const spinning = assert.rejects(client.value('console.log("spins"); for (;;);'), /terminated/);
    await program.output.expect(/spins/);
    await client.Runtime.terminateExecution();
    await spinning;
    const others = [await program.attach(), await program.attach()];
    // The second interrupts the first, and each ends with its session. What was waiting behind it is dropped.
    for (const other of others) {
      for (const source of ['console.log("spins"); for (;;);', 'globalThis.late = 1']) other.value(source).catch(() => {});
      await program.output.expect(/spins/);
    }
    for (const other of others) await other.close();
    assert.equal(await client.value('typeof late'), 'undefined');
  }),

  "a client's evaluations run in the order in which it sent them, in a pause too": whileIdle(async (client) => {
    const numbers = Array.from({ length: 20 }, (_, n) => n);
    const sendAll = (evaluate) => Promise.all(numbers.map((n) => evaluate(`for (let i = 0; i < 1000; i++); order.push(${n}) - 1`)));
    await client.value('globalThis.order = []');
    assert.deepEqual(await sendAll(client.value), numbers);

    const paused = client.value('order = []; debugger');
    await client.paused();
    assert.deepEqual(await sendAll(client.local), numbers);
    await client.Debugger.resume();
    await paused;
  }),

  'console calls and uncaught errors are reported': whileIdle(async (client, program) => {
    await client.value(`process.on('uncaughtException', () => {});
      (function speak() { console.warn('%d!', 1, { a: 1 }); console.assert(true); console.assert(0, 'no'); console.count(); })();
      void setTimeout(() => { throw new TypeError('late'); }) //# sourceURL=talk.js`);
    const { type, args, stackTrace } = await client.next('Runtime.consoleAPICalled');
    assert.deepEqual([type, args[0].value, args[2].preview.properties[0].value], ['warning', '%d!', '1']);
    assert.deepEqual([stackTrace.callFrames[0].functionName, stackTrace.callFrames[0].lineNumber], ['speak', 1]);
    assert.equal((await client.next('Runtime.consoleAPICalled')).args[0].value, 'no');
    assert.equal((await client.next('Runtime.consoleAPICalled')).args[0].value, 'default: 1');
    const { exceptionDetails } = await client.next('Runtime.exceptionThrown');
    assert.deepEqual([exceptionDetails.exception.className, exceptionDetails.lineNumber], ['TypeError', 2]);
    await program.output.expect(/1! { a: 1 }/);
  }),

  'profiles and snapshots are taken beside the other domains': whileIdle(async (client) => {
    await client.Profiler.enable();
    await client.Profiler.start();
    await client.value(
      '(globalThis.busy = function busy() { for (const end = Date.now() + 100; Date.now() < end; ); })()',
    );
    const { profile } = await client.Profiler.stop();
    const { scriptId } = profile.nodes.find(({ callFrame }) => callFrame.functionName === 'busy').callFrame;
    assert.match((await client.Debugger.getScriptSource({ scriptId })).scriptSource, /busy/);
    await client.value('globalThis.kept = [new (class Needle {})(), Symbol.for("registered")], 0');
    await client.HeapProfiler.takeHeapSnapshot();
    const chunks = client.events.filter(({ method }) => method === 'HeapProfiler.addHeapSnapshotChunk');
    assert(JSON.parse(chunks.map(({ params }) => params.chunk).join('')).strings.includes('Needle'));
  }),

  'each realm is a context, for as long as it lives': whileIdle(
    async (client) => {
      assert.equal((await client.next('Runtime.executionContextCreated')).context.auxData.isDefault, true);
      await client.value('globalThis.box = require("vm").createContext({ where: "inside" }); 0', {
        includeCommandLineAPI: true,
      });
      const { id: contextId, uniqueId } = (await client.next('Runtime.executionContextCreated')).context;
      assert.equal(await client.value('console.log(1), where', { contextId }), 'inside');
      assert.equal(await client.value('where', { uniqueContextId: uniqueId }), 'inside');
      assert.equal((await client.next('Runtime.consoleAPICalled')).executionContextId, contextId);
      await client.value('box = null; void setInterval(gc, 5).unref()');
      assert.equal((await client.next('Runtime.executionContextDestroyed')).executionContextId, contextId);
      await assert.rejects(client.value('1', { contextId }), /Cannot find context/);
    },
    ['--expose-gc'],
  ),
};
