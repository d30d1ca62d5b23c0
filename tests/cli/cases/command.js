// Flags, standard input and output, exit codes, and what an error looks like.
'use strict';

module.exports = {
  'prints its version': { command: 'mayfly --version', stdout: /^mayfly \d+\.\d+\.\d+\n$/ },
  'prints its help': { command: 'mayfly --help', stdout: /^Usage: mayfly[^]*--carriers=N/ },
  'names a bad option': { command: 'mayfly --nope', status: 9, stderr: /bad option: --nope/ },
  'refuses a bad number of carriers': { command: 'mayfly --carriers=0 -e 1', status: 9, stderr: /--carriers=0/ },
  'evaluates and prints': { command: `mayfly -p '({ sum: 1 + 2, sep: path.sep })'`, stdout: "{ sum: 3, sep: '/' }\n" },
  'evaluates a module': { command: `mayfly -e 'import { sep } from "path"; console.log(await sep)'`, stdout: '/\n' },
  'reads the script from standard input': { command: `echo 'console.log(6 * 7)' | mayfly`, stdout: '42\n' },
  'passes arguments on': {
    files: { 'a.js': 'console.log(process.execArgv.join(), process.argv.slice(1).join(), typeof gc)' },
    command: 'mayfly --expose-gc a.js --flag é',
    stdout: '--expose-gc DIR/a.js,--flag,é function\n',
  },
  'streams standard input': {
    files: { 'a.mjs': 'let n = 0; for await (const s of process.stdin.setEncoding("utf8")) n += s.length; console.log(n)' },
    command: 'yes é | head -n 100000 | mayfly a.mjs',
    stdout: '200000\n',
    skipIf: ['stress'],
  },
  'shows a syntax error': {
    files: { 'a.js': 'let a;\nlet b = = 1;\n' },
    status: 1,
    stderr: /^DIR\/a.js:2\nlet b = = 1;\n {8}\^\n\nSyntaxError: Unexpected token '='\n/,
  },
  'shows the await that is misplaced': {
    files: { 'a.js': 'await 1;\nfunction f() { return await f(); }\n' },
    status: 1,
    stderr: /^.*a.js:2\n.*\n {22}\^{5}\n\nSyntaxError: await is only valid in async functions/,
  },
  'shows a syntax error in a required file, once': {
    files: { 'a.js': 'require("./b")', 'b.js': 'f(;' },
    status: 1,
    stderr: /^DIR\/b.js:1\nf\(;\n {2}\^\n\nSyntaxError/,
  },
  'shows an uncaught exception': {
    files: { 'a.js': 'function f(o) {\n  return o.x;\n}\nf();\n' },
    status: 1,
    stderr: /^DIR\/a.js:2\n {2}return o.x;\n +\^\n\nTypeError: Cannot read .*\n {4}at f \(DIR\/a.js:2:12\)\n/,
  },
  'shows an exception in a module': {
    files: { 'a.mjs': 'await 0;\nthrow new RangeError("late");\n' },
    status: 1,
    stderr: /^file:\/\/DIR\/a.mjs:2\nthrow new.*\n *\^\n\nRangeError: late\n/,
  },
  'shows an unhandled rejection': {
    files: { 'a.js': 'Promise.reject(new Error("lost"));' },
    status: 1,
    stderr: /^DIR\/a.js:1\n.*\n *\^\n\nError: lost\n/,
  },
  'shows a thrown primitive': { command: `mayfly -e 'throw 42'`, status: 1, stderr: /throw 42\n\^\n+42\n/ },
  'shows endless recursion': {
    command: `mayfly -e '(function f() { f(); })()'`,
    status: 1,
    stderr: /RangeError: Maximum call stack size exceeded/,
    skipIf: ['stress'],
  },
  "shows a worker's error that nothing listens for": {
    files: { 'a.js': 'new (require("worker_threads").Worker)("./b.js")', 'b.js': 'null.x' },
    status: 1,
    stderr: /TypeError: Cannot read.*\n.*DIR\/b.js:1:6/,
  },
  'names a missing file': {
    command: 'mayfly gone.js',
    status: 1,
    stderr: /Cannot find module 'DIR\/gone.js'[^]*code: 'MODULE_NOT_FOUND'/,
  },
  'exits with exitCode, after beforeExit and exit': {
    files: {
      'a.js': `process.exitCode = 3;
        process.once('beforeExit', () => setTimeout(console.log, 1, 'more'));
        process.on('exit', (code) => console.log('exit', code));`,
    },
    status: 3,
    stdout: 'more\nexit 3\n',
  },
  'exits at once, past finally and a spinning worker': {
    files: {
      'a.js': `new (require('worker_threads').Worker)('for (;;);', { eval: true }).on('online', () => {
        try { process.exit(5); } finally { console.log('finally'); } });`,
    },
    status: 5,
  },
  'exits with 7 if the handler throws': {
    files: { 'a.js': 'process.on("uncaughtException", () => { throw new Error("second"); }); throw 1;' },
    status: 7,
    stderr: /Error: second/,
  },
  'exits with 13 if top-level await never ends': {
    files: { 'a.mjs': 'await new Promise(() => {});' },
    status: 13,
    stderr: /unsettled top-level await/,
  },
  'prints a warning': {
    command: `mayfly -e 'process.emitWarning("careful", { code: "C1" })'`,
    stderr: /^\(\w+:\d+\) \[C1\] Warning: careful\n/,
  },
  'prints groups, counts and tables': {
    files: {
      'a.js': `console.log('%d%%', 5, 'x'); console.group('g'); console.log('a\\nb'); console.count(); console.groupEnd();
        console.table([{ a: 1 }, { b: 'x' }]); console.assert(false, 'no');`,
    },
    stdout: `5% x\ng\n  a\n  b\n  default: 1
┌─────────┬───┬─────┐
│ (index) │ a │ b   │
├─────────┼───┼─────┤
│ 0       │ 1 │     │
│ 1       │   │ 'x' │
└─────────┴───┴─────┘\n`,
    stderr: 'Assertion failed: no\n',
  },
  'ignores a closed pipe in console.log': {
    command: `mayfly -e 'for (let i = 0; i < 3000; i++) console.log("y".repeat(99))' | head -c 1`,
    stdout: 'y',
  },
  'parks a worker on a full pipe, and goes on running the others': {
    files: {
      'a.js': `const { Worker } = require('worker_threads');
        new Worker('require("worker_threads").parentPort.postMessage(0); console.log("x".repeat(1e6))', { eval: true })
          .on('message', () => setTimeout(() => require('fs').writeFileSync('alive', ''), 50));`,
    },
    command: 'mayfly --carriers=1 a.js | (until [ -e alive ]; do sleep 0.02; done; wc -c)',
    stdout: '1000001\n',
  },
  'starts workers under ulimit -d 131072': {
    files: {
      'a.js': `const { Worker, isMainThread, parentPort } = require('worker_threads');
        let sum = 0;
        if (!isMainThread) parentPort.once('message', (n) => parentPort.postMessage(n));
        else for (let i = 1; i <= 200; i++) new Worker(__filename).on('message', (n) => { sum += n; }).postMessage(i);
        if (isMainThread) process.on('exit', () => console.log(sum));`,
    },
    command: 'ulimit -d 131072; mayfly a.js',
    stdout: '20100\n',
    skipIf: ['asan', 'tsan'],
  },
  'says so when a worker can get no stack': {
    files: {
      'a.js': `const { Worker, isMainThread, workerData } = require('worker_threads');
        if (!isMainThread) Atomics.wait(workerData, 0, 0);
        const gate = new Int32Array(new SharedArrayBuffer(4));
        for (let i = 0; isMainThread && i < 200; i++) {
          new Worker(__filename, { workerData: gate }).on('error', (error) => {
            if (Atomics.exchange(gate, 0, 1) === 0) console.log(error.code, error.message);
            Atomics.notify(gate, 0);
          });
        }`,
    },
    command: 'ulimit -d 131072; mayfly a.js',
    stdout: /^ERR_WORKER_INIT_FAILED .*stack.*ulimit -d/,
    skipIf: ['asan', 'tsan', 'stress'],
  },
};
