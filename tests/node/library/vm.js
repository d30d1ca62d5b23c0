// Contexts, scripts and functions of node:vm. The expected values are Node 26's.
'use strict';
const { gives } = require('./fixtures/gives');
const vm = require('node:vm');
const run = (code, sandbox = {}) => [vm.runInNewContext(code, sandbox), sandbox];
const stackOf = (action) => { try { action(); } catch (error) { return error.stack.split('\n').slice(0, 6); } };
gives(() => run('var a, b = 1; let c; function f() {} d = 2; Object.keys(this).sort().join()'),
  "[ 'a,b,d,f', { f: [Function: f], b: 1, d: 2 } ]");
gives(() => run('this.x = NaN = 1; delete y; [typeof y, "Array" in this, typeof console.log].join()', { y: 1 }),
  "[ 'undefined,true,function', { x: 1 } ]");
gives(() => run('self === this && Object.create(this).n', ((o) => Object.assign(o, { self: o }))({ n: 1 }))[0], '1');
gives(() => run('"use strict"; missing = 1'), 'ReferenceError undefined: missing is not defined');
gives(() => run('anything', new Proxy({}, { get: (target, key) => key }))[0], 'anything');
gives(() => run('inherited', Object.create({ inherited: 1 }))[0], '1');
gives(() => Object.getOwnPropertyDescriptor(run('function f() {}')[1], 'f'),
  '{ value: [Function: f], writable: true, enumerable: true, configurable: true }');
gives(() => vm.runInNewContext('eval("1")', {}, { contextCodeGeneration: { strings: false } }),
  'EvalError undefined: Code generation from strings disallowed for this context');
gives(() => vm.runInContext('', {}),
  'TypeError ERR_INVALID_ARG_TYPE: The "contextifiedObject" argument must be an vm.Context. Received an instance of Object');
gives(() => stackOf(() => vm.runInThisContext('\n  throw new Error("m")', { filename: 'f.js', lineOffset: 3 })),
  `[ 'f.js:5', '  throw new Error("m")', '  ^', '', 'Error: m', '    at f.js:5:9' ]`);
gives(() => stackOf(() => new vm.Script('1 +* 2', 'g.js')).slice(0, 5),
  `[ 'g.js:1', '1 +* 2', '   ^', '', "SyntaxError: Unexpected token '*'" ]`);
gives(() => stackOf(() => vm.runInThisContext('new Array(-1)', { displayErrors: false }))[0],
  'RangeError: Invalid array length');
gives(() => ((f) => [f(1, 2), `${f}`, f.name, f.length])(vm.compileFunction('return a + b + c', ['a', 'b'], { contextExtensions: [{ c: 1 }, { c: 4 }] })),
  "[ 7, 'function (a, b) {\\nreturn a + b + c\\n}', '', 2 ]");
gives(() => vm.compileFunction('return n', [], { parsingContext: vm.createContext({ n: 5 }) })(), '5');
gives(() => vm.compileFunction('}, function () {'), "SyntaxError undefined: Unexpected token '}'");
gives(() => ((box) => [vm.runInContext('Promise.resolve().then(() => n++); n', box), box.n])(vm.createContext({ n: 0 }, { microtaskMode: 'afterEvaluate' })),
  '[ 0, 1 ]');
gives(() => require('node:util').inspect(vm.runInNewContext('({ a: [new Map([[1, /x/]])], b: new (class C {})() })')),
  '{ a: [ Map(1) { 1 => /x/ } ], b: C {} }');
