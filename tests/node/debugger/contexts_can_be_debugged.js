'use strict';
const assert = require('node:assert');
const vm = require('node:vm');
const { Worker } = require('node:worker_threads');
const { Debugger } = require('mayfly:debugger');

const context = vm.createContext({ join: require('node:path').join, input: 20 });
const dbg = new Debugger(context);
assert.ok(dbg.hasDebuggee(vm.runInContext('globalThis', context)));
assert.throws(() => dbg.addDebuggee({}), /not a global object/);
assert.throws(() => dbg.addDebuggee(globalThis), /different compartments/);

// Only the context's own frames show, and a variable can be changed.
const entered = [];
dbg.onEnterFrame = (frame) => void entered.push(`${frame.type} ${frame.script.url}`);
dbg.onDebuggerStatement = (frame) => void frame.eval('x += input');
assert.strictEqual(vm.runInContext('(() => { let x = 22; join("a"); debugger; return x; })()', context, 'a.js'), 42);
assert.deepStrictEqual(entered, ['global a.js', 'call a.js', 'eval debugger eval code']);
dbg.onEnterFrame = undefined;

// Neither a hook nor an eval can swallow a timeout.
dbg.onDebuggerStatement = (frame) => {
  frame.onPop = () => ({ return: 'swallowed' });
  frame.eval('for (;;);');
};
assert.throws(() => vm.runInContext('debugger', context, { timeout: 10 }), { code: 'ERR_SCRIPT_EXECUTION_TIMEOUT' });

// Termination ends the callback under way, and the event loop goes on.
let reached = '';
dbg.onDebuggerStatement = () => null;
setImmediate(() => {
  try {
    vm.runInContext('debugger', context);
  } finally {
    reached += 'finally';
  }
});
setImmediate(() => (reached += 'next'));

let refusal;
new Worker('require("mayfly:debugger")', { eval: true, sandbox: true }).on('error', (error) => (refusal = error.code));
process.on('exit', () => assert.deepStrictEqual([reached, refusal], ['next', 'ERR_ACCESS_DENIED']));
