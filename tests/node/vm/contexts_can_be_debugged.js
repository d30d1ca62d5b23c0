// A context is a compartment of its own, which a Debugger in the main realm hears of and can debug.
'use strict';
const assert = require('node:assert');
const vm = require('node:vm');
const { Debugger } = require('mayfly:debugger');

const debug = new Debugger(), seen = [];
debug.onNewGlobalObject = (global) => void debug.addDebuggee(global);
debug.onDebuggerStatement = (frame) => void seen.push(frame.script.url, frame.eval('a + b').return);
vm.runInNewContext('(function (a) { debugger; })(1)', { b: 2 }, 'inner.js');
assert.deepStrictEqual(seen, ['inner.js', 3]);
