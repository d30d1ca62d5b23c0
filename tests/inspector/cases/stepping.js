// Steps, pauses and exceptions.
'use strict';
const assert = require('node:assert/strict');
const { IDLE } = require('../program');

/** Runs to the first `debugger` statement, and checks where each command then pauses. */
const steps = (source, expected, options) => async (launch) => {
  const client = await (await launch(`0;\n${source}`, options)).start();
  await client.walk('resume');
  assert.deepEqual(
    await client.walk(...expected.map(([command]) => command)),
    expected.map(([, label]) => label),
  );
};

const THROWS = `0;
function fail() { throw new Error('inner'); } // in fail
try { fail(); } catch {}
async function failLater() { await 0; throw 1; } // awaited
(async () => { try { await failLater(); } catch {} })();
(async () => { await 0; await 0; throw 2; })().then(() => {}).catch(() => {}); // with a handler
process.on('uncaughtException', () => {}).on('unhandledRejection', () => {});
setTimeout(() => { try { (() => { throw 3; })(); } finally { 0; } }); // uncaught
setTimeout(async () => { await 0; throw 4; }); // unhandled
setTimeout(() => { debugger; }); // end
`;

const REJECTS = `0;
process.on('unhandledRejection', () => {});
const [heard, unheard] = [Promise.withResolvers(), Promise.withResolvers()];
heard.promise.then(() => {}).catch(() => {});
unheard.promise.then(() => {});
heard.reject(1); // heard
heard.reject(2);
unheard.reject(3); // unheard
Promise.reject(4); // alone
new Promise(() => { throw 5; }); // thrown once
(async () => { try { await Promise.reject(6); } catch {} })(); // awaited once
setTimeout(() => { debugger; }); // end
`;

const pausesOn = (state, expected, source = THROWS) => async (launch) => {
  const client = await (await launch(source)).start();
  await client.Debugger.setPauseOnExceptions({ state });
  assert.deepEqual(await client.walk(...[...expected, 'end'].map(() => 'resume')), [...expected, 'end']);
};

module.exports = {
  'stepping goes into, over and out of calls': steps(
    `function inner(x) {
      const y = x + 1; // inner 1
      return y; // inner 2
    }
    function outer() {
      inner(1); // outer 1
      inner(2); // outer 2
      inner(3); // outer 3
    } // outer end
    debugger;
    outer(); // call
    0, outer; // last`,
    [
      ['stepOver', 'call'],
      ['stepInto', 'outer 1'],
      ['stepOver', 'outer 2'],
      ['stepInto', 'inner 1'],
      ['stepInto', 'inner 2'],
      ['stepInto', 'outer 3'],
      ['stepInto', 'inner 1'],
      ['stepOut', 'outer end'],
      ['stepOver', 'last'],
    ],
  ),

  'stepping goes into and out of a generator': steps(
    `function* pair() {
      yield 1; // first
      yield 2; // second
    }
    debugger;
    const it = pair(); // make
    it.next(); // next 1
    it.next(); // next 2
    it.next(); // next 3`,
    [
      ['stepOver', 'make'],
      ['stepInto', 'next 1'],
      ['stepInto', 'first'],
      ['stepOut', 'next 2'],
      ['stepInto', 'second'],
      ['stepOut', 'next 3'],
    ],
  ),

  'stepping out of an async function goes to what awaits it': steps(
    `async function inner() {
      await 0;
      debugger;
      await 0;
      return 1;
    }
    setTimeout(() => {});
    Promise.resolve().then(() => 0).then(() => 0).then(() => 0);
    await inner();
    inner.name; // awaiter`,
    [['stepOut', 'awaiter']],
    { name: 'main.mjs' },
  ),

  'stepping over an await is not caught by another call of the function': steps(
    `async function run(isFirst) {
      if (isFirst) debugger;
      await (isFirst ? new Promise((resolve) => setTimeout(resolve)) : 0); // await
      if (isFirst) // test
        isFirst = 0; // the first call
    }
    run(true);
    run(false);`,
    [
      ['stepOver', 'await'],
      ['stepOver', 'test'],
      ['stepOver', 'the first call'],
    ],
  ),

  'stepping skips the library, and follows a throw': steps(
    `const emitter = new (require('node:events'))();
    emitter.on('go', () => {
      throw 1; // listener
    });
    debugger;
    try { emitter.emit('go'); } // emit
    catch {
      emitter.x = 1; // handler
    }`,
    [
      ['stepOver', 'emit'],
      ['stepInto', 'listener'],
      ['stepOver', 'handler'],
    ],
  ),

  async 'a step, a breakpoint and a debugger statement on one line pause once'(launch) {
    const program = await launch(
      '0;\nfor (let i = 0; i < 2; i++) {\ndebugger; // here\ni; // then\n}\ndebugger; // end',
    );
    const client = await program.start();
    const { breakpointId } = await client.breakAt('here');
    await client.Debugger.resume();
    assert.deepEqual((await client.paused()).hitBreakpoints, [breakpointId]);
    while ((await client.walk('stepOver'))[0] !== 'here');
    assert.equal(await client.local('i'), 1);
    assert.deepEqual(await client.walk('resume'), ['end']);
  },

  async 'blackboxed scripts are stepped through'(launch) {
    const files = { 'vendor.js': 'module.exports = (f) => {\ndebugger;\nf();\n};' };
    const source =
      "const call = require('./vendor');\ndebugger; // start\ncall(() => { // call\ncall.x = 1; // callback\n});";
    const client = await (await launch(source, { files })).start();
    await client.Debugger.setBlackboxPatterns({ patterns: ['/vendor\\.js$'] });
    assert.deepEqual(await client.walk('resume', 'stepOver', 'stepInto'), ['start', 'call', 'callback']);
  },

  async 'an idle worker pauses in the next script that runs'(launch) {
    const program = await launch(`globalThis.later = () => {\ndone(); // later\n};\n${IDLE}`, { flag: '--inspect' });
    await program.output.expect(/ready/);
    const client = await program.debug();
    await client.Debugger.pause();
    await client.value('void setTimeout(later)', { disableBreaks: true });
    assert.equal((await client.paused()).at, 'later');
  },

  async 'a stack overflow pauses where there is room to'(launch) {
    const client = await (
      await launch('0;\nconst dive = () => dive() + 1; // dive\ntry { dive(); } catch {}\ndebugger; // end')
    ).start();
    await client.Debugger.setPauseOnExceptions({ state: 'all' });
    assert.deepEqual(await client.walk('resume'), ['dive']);
    assert.equal(await client.local('typeof dive'), 'function');
    assert.deepEqual(await client.walk('resume'), ['end']);
  },

  'pausing on all exceptions': pausesOn('all', ['in fail', 'awaited', 'with a handler', 'uncaught', 'unhandled']),
  'pausing on caught exceptions': pausesOn('caught', ['in fail', 'awaited', 'with a handler']),
  'pausing on uncaught exceptions': pausesOn('uncaught', ['uncaught', 'unhandled']),
  'pausing on all calls of reject()': pausesOn('all', ['heard', 'unheard', 'alone', 'thrown once', 'awaited once'], REJECTS),
  'pausing on calls of reject() that nothing handles': pausesOn('uncaught', ['unheard', 'alone', 'thrown once'], REJECTS),

  async 'a pause at reject() in hot code has its variables, and can be terminated'(launch) {
    const source = `0;
      function settle(n, reject) { const twice = n * 2; reject(n); return twice; } // settle
      const { promise, reject } = Promise.withResolvers();
      setTimeout(() => { for (let n = 0; n <= 5000; n++) settle(n, n < 5000 ? Boolean : reject); throw 1; });
      setTimeout(() => { debugger; }); // end`;
    const client = await (await launch(source)).start();
    await client.Debugger.setPauseOnExceptions({ state: 'uncaught' });
    assert.deepEqual(await client.walk('resume'), ['settle']);
    assert.equal(await client.local('twice'), 10000);
    await client.Debugger.resume({ terminateOnResume: true });
    await client.next('Debugger.paused');
  },
};
