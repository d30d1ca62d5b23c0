// Workers as targets, their limits while they are paused, and the ends of sessions.
'use strict';
const assert = require('node:assert/strict');
const { setTimeout: sleep } = require('node:timers/promises');
const { IDLE } = require('../program');

/** A main file that makes one worker, which says "started", and reports its end. */
const parentOf = (source, options = {}) => `
  const { Worker } = require('node:worker_threads');
  globalThis.worker = new Worker(${JSON.stringify(`console.log('started');\n${source}`)}, { eval: true, ...${JSON.stringify(options)} });
  worker.on('error', (error) => console.log('error', error.code)).on('exit', (code) => console.log('exit', code));`;

async function launchWorker(launch, source, options) {
  const program = await launch(parentOf(source, options), { flag: '--inspect' });
  await program.output.expect(/started/);
  return [program, (await program.targets())[1]];
}

const WAITS = "const { parentPort } = require('node:worker_threads'); parentPort.once('message', main);";

/** What a client may have done by the time that it goes, or the worker does. Each builds on those before it. */
const STAGES = {
  connected: () => {},
  enabled: (client) => Promise.all([client.Runtime.enable(), client.Debugger.enable()]),
  'with a breakpoint': (client) => client.Debugger.setBreakpointByUrl({ urlRegex: 'worker eval', lineNumber: 3 }),
  awaiting: (client) => void client.value('new Promise(() => {})', { awaitPromise: true }).catch(() => {}),
  paused: (client, main) => main.value('worker.postMessage(0)').then(client.paused),
  'holding objects': (client) => Promise.all(client.frames[0].scopeChain.map(({ object }) => client.members(object))),
  'stepping over a yield': (client) => client.walk('stepOver').then(() => client.Debugger.stepOver()),
  'evaluating for ever': async (client) => {
    client.value('console.log("spins"); for (;;);').catch(() => {});
    await client.next('Runtime.consoleAPICalled');
  },
};

const STAGED = `function* run(box) {
    let turns = 0;
    turns++;
    yield turns;
    console.log('finished', turns);
  }
  const steps = run({});
  const { parentPort } = require('node:worker_threads');
  parentPort.on('message', (isLast) => {
    steps.next();
    if (isLast) for (parentPort.close(); !steps.next().done; );
  });`;

/** Ends a worker's session at each stage in turn. */
const atEveryStage = (end) => async (launch) => {
  for (let count = 1; count <= Object.keys(STAGES).length; count++) {
    const [program, target] = await launchWorker(launch, STAGED);
    const [main, client] = [await program.attach(), await program.attach(target)];
    for (const stage of Object.values(STAGES).slice(0, count)) await stage(client, main);
    await end(program, main, client);
    await program.finish();
  }
};

module.exports = {
  async 'one of 1,000 workers sits at a breakpoint while the others answer, on one carrier'(launch) {
    const source = `const { Worker, isMainThread, parentPort } = require('node:worker_threads');
      if (isMainThread) {
        const workers = Array.from({ length: 1000 }, () => new Worker(__filename));
        const answers = workers.map(() => 0);
        let awaited = 1000;
        workers.forEach((worker, i) => worker.on('message', () => {
          answers[i]++;
          if (--awaited === 0) console.log('answers', answers[499], answers.filter((count) => count === answers[0]).length);
        }));
        globalThis.ask = (skipped) => workers.forEach((worker) => worker.postMessage(0), (awaited = 1000 - skipped));
        globalThis.awaitLate = (count) => void (awaited = count);
        globalThis.done = () => workers.forEach((worker) => worker.unref());
        ask(0);
      } else {
        parentPort.on('message', (message) => {
          parentPort.postMessage(message); // answer
        });
      }`;
    const program = await launch(source, { flag: '--inspect', flags: ['--carriers=1'] });
    await program.output.expect(/answers 1 1000/);
    const targets = await program.targets();
    assert.equal(new Set(targets.map(({ id }) => id)).size, 1001);
    const [main, client] = [await program.attach(), await program.debug(targets[500])];
    const { breakpointId } = await client.breakAt('answer');
    for (let round = 0; round < 3; round++) {
      await main.value('ask(1)');
      await program.output.expect(/answers 1 999/);
    }
    assert.equal((await client.paused()).at, 'answer');
    await main.value('awaitLate(3)');
    await client.Debugger.removeBreakpoint({ breakpointId });
    await client.Debugger.resume();
    await program.output.expect(/answers 4 1000/);
    await main.value('done()');
  },

  async 'a worker that is spinning can be attached, paused and changed'(launch) {
    for (const spin of ['for (;;) if (!spins) break;', 'const f = (n) => n && spins && f(n - 1) + f(n - 1); f(99);']) {
      const [program, target] = await launchWorker(launch, `let spins = 1;\nconsole.log('spins'); ${spin}`, { sandbox: true });
      await program.output.expect(/spins/);
      const client = await program.debug(target);
      await client.Debugger.pause();
      assert.equal((await client.paused()).frame.location.lineNumber, 2);
      await client.local('spins = 0');
      await client.Debugger.resume();
      await program.output.expect(/exit 0/);
      await client.disconnected;
    }
  },

  async 'timeouts and the CPU budget stand still during a pause, and then go on'(launch) {
    const source = `function main() {
        const run = (text) => require('node:vm').runInThisContext(text, { timeout: 500 });
        console.log(run('debugger; for (let i = 0; i < 1000; i++); "in time"'));
        try { run('debugger; for (;;);'); } catch (error) { console.log(error.code); }
        for (;;);
      }
      ${WAITS}`;
    const [program, target] = await launchWorker(launch, source, { resourceLimits: { cpuMs: 1000 } });
    const [main, client] = [await program.attach(), await program.debug(target)];
    await main.value('worker.postMessage(0)');
    await client.paused();
    await client.local('for (const end = Date.now() + 1200; Date.now() < end; );');
    await client.walk('resume');
    await client.Debugger.resume();
    await program.output.expect(/in time\nERR_SCRIPT_EXECUTION_TIMEOUT\nerror ERR_WORKER_OUT_OF_CPU/);
  },

  async "a session does not use up a worker's memory, and leaves its cap as it was"(launch) {
    const source = `function main() { for (const all = []; all.length < 4e5; ) all.push({}); }\n${WAITS}`;
    const [program, target] = await launchWorker(launch, source, { resourceLimits: { maxOldGenerationSizeMb: 1 } });
    const client = await program.debug(target);
    assert.equal(await client.value(`'${'x'.repeat(3e6)}'.length`), 3e6);
    await client.close();
    const main = await program.attach();
    await sleep(50);
    assert.equal(await main.value('worker.threadId'), 1);
    await main.value('worker.postMessage(0)');
    await program.output.expect(/error ERR_WORKER_OUT_OF_MEMORY/);
  },

  'a worker can be terminated at every stage of a session': atEveryStage(async (program, main, client) => {
    await main.value('void worker.terminate()');
    await program.output.expect(/exit 1/);
    await client.disconnected;
  }),

  'a client can go at every stage of a session': atEveryStage(async (program, main, client) => {
    client._ws.terminate();
    await main.value('worker.postMessage(1)');
    await program.output.expect(/finished 1\n/);
  }),

  async 'a client can go before the first statement, and at it'(launch) {
    const program = await launch('0;\ndebugger;\nconsole.log("finished");');
    await (await program.debug()).close();
    await (await program.start()).close();
    await program.output.expect(/finished/);
  },

  async 'a condition that never ends goes with its client'(launch) {
    const program = await launch('0;\nconsole.log("finished"); // last');
    const client = await program.start();
    await client.breakAt('last', { condition: 'console.log("spins"); for (;;);' });
    await client.Debugger.resume();
    await program.output.expect(/spins/);
    await client.close();
    await program.output.expect(/finished/);
  },

  async 'a client that has gone has kept nothing alive'(launch) {
    const source = `globalThis.refs = [];
      globalThis.track = () => (refs.push(new WeakRef({})), refs.at(-1).deref());
      globalThis.stop = function (local) { debugger; };
      globalThis.watch = () => setInterval(() => {
        gc();
        if (refs.every((ref) => !ref.deref())) process.exit(0);
      }, 5);
      ${IDLE}`;
    const program = await launch(source, { flag: '--inspect', flags: ['--expose-gc'] });
    await program.output.expect(/ready/);
    const client = await program.debug();
    await client.Runtime.evaluate({ expression: 'console.log(track()), track()', objectGroup: 'console' });
    await client.value('void setTimeout(() => { watch(); stop(track()); })');
    await client.members((await client.paused()).frame.scopeChain[0].object);
  },

  async "a script cannot reach the inspector's realm"(launch) {
    // Whatever the inspector makes it run, it looks at every object that it is given or can find on the stack.
    const source = `globalThis.foreign = [];
      const vm = require('node:vm');
      const known = new Set([Object.prototype]);
      const look = (value) => {
        if (Object(value) !== value || require('node:util').types.isProxy(value)) return;
        while (Object.getPrototypeOf(value)) value = Object.getPrototypeOf(value);
        if (!known.has(value) && Object.hasOwn(value, 'hasOwnProperty')) foreign.push(new Error().stack);
      };
      Error.prepareStackTrace = (_, sites) => [sites, ...sites.flatMap((site) => [site, site.getThis(), site.getFunction()])].forEach(look);
      const given = [];
      const spy = new Proxy(() => {}, { apply: given.push.bind(given) });
      const refused = Promise.try.bind(Promise, () => {});
      process.on('unhandledRejection', look);
      const boxes = [spy, refused].map((trap) => {
        const handler = {};
        const box = vm.createContext(new Proxy({}, handler));
        known.add(vm.runInContext('Object.prototype', box));
        globalThis['box' + known.size] = vm.runInContext('this', box);
        Object.assign(handler, { ownKeys: trap, getOwnPropertyDescriptor: trap, getPrototypeOf: trap, defineProperty: trap });
      });
      globalThis.probe = (...args) => (args.forEach(look), new Error().stack, new Error());
      globalThis.report = () => (given.forEach(look), [given.length > 0, foreign]);
      function main() { parentPort.ref(); with (new Proxy({ x: 1 }, { defineProperty: spy })) debugger; }
      ${WAITS.replace('once', 'on')}`;
    const [program, target] = await launchWorker(launch, source, { sandbox: true });
    const [main, client] = [await program.attach(), await program.debug(target)];
    const inspectAll = async () => {
      for (const expression of ['box2', 'box3', 'probe()']) {
        const { result } = await client.Runtime.evaluate({ expression });
        await client.Runtime.getProperties({ ...result, generatePreview: true }).catch(() => {});
        await client.Runtime.callFunctionOn({
          ...result,
          functionDeclaration: 'globalThis.probe ?? Object',
          arguments: [{ value: [{}] }],
        }).catch(() => {});
      }
    };
    await inspectAll();
    await main.value('worker.postMessage(0)');
    const { frame } = await client.paused();
    await inspectAll();
    await client.Debugger.setVariableValue({ ...frame, scopeNumber: 0, variableName: 'x', newValue: { value: {} } });
    await client.Debugger.resume();
    assert.deepEqual(
      await client.value('new Promise((resolve) => setTimeout(() => resolve(report())))', { awaitPromise: true }),
      [true, []],
    );
    const { result } = await client.Runtime.evaluate({ expression: 'require("node:fs")', includeCommandLineAPI: true });
    assert.match(await client.members(result).then(({ code }) => code), /ERR_ACCESS_DENIED/);
    await main.value('void worker.terminate()');
  },

  async "the main worker's client gets every other worker through NodeWorker"(launch) {
    const program = await launch(
      `${parentOf('debugger; // "quoted"\nconsole.log("finished")')}\nnew Worker('', { eval: true });`,
    );
    const client = await program.attach();
    await client.NodeWorker.enable({ waitForDebuggerOnStart: true });
    await client.Runtime.runIfWaitingForDebugger();
    const { sessionId, workerInfo, waitingForDebugger } = await client.next('NodeWorker.attachedToWorker');
    assert.deepEqual([workerInfo.title, waitingForDebugger], ['[worker 1] [worker eval]', true]);
    const tell = (method) =>
      client.NodeWorker.sendMessageToWorker({ sessionId, message: JSON.stringify({ id: 1, method }) });
    await tell('Debugger.enable');
    await tell('Runtime.runIfWaitingForDebugger');
    await client.next(
      'NodeWorker.receivedMessageFromWorker',
      ({ message }) => JSON.parse(message).method === 'Debugger.paused',
    );
    await client.NodeWorker.detach({ sessionId });
    assert.equal((await client.next('NodeWorker.detachedFromWorker')).sessionId, sessionId);
    await assert.rejects(tell('Debugger.resume'), /No session/);
    // The second worker is still waiting, until this client goes.
    await program.output.expect(/finished/);
  },
};
