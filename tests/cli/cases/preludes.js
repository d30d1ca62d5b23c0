// Flags that act before the program, signals, and limits of the process.
'use strict';

const map = { version: 3, sources: ['app.ts'], sourcesContent: ['// note\n\tfail();'], names: [], mappings: 'AACC' };
const sandboxed = (source) => `new (require('worker_threads').Worker)(${JSON.stringify(source)}, { eval: true, sandbox: true })`;

module.exports = {
  'requires, and then imports, come first, in workers too': {
    files: {
      'main.js': "console.log('main'); if (require('worker_threads').isMainThread) new (require('worker_threads').Worker)(__filename);",
      'a.js': "console.log('a')",
      'b.mjs': "await new Promise((done) => setTimeout(done, 1)); console.log('b')",
      'c.js': "console.log('c')",
    },
    command: 'mayfly --import ./b.mjs -r ./a.js --require=./c main.js',
    stdout: 'a\nc\nb\nmain\n'.repeat(2),
  },
  'a prelude that fails stops the program': {
    files: { 'a.mjs': "throw new Error('early')" },
    command: 'mayfly --import ./a.mjs -p 1',
    status: 1,
    stderr: /Error: early/,
  },
  "a prelude's hooks apply to the main file": {
    files: {
      'hooks.mjs': `import { registerHooks } from 'node:module';
        registerHooks({ load(url, context, next) { const loaded = next(url, context); return { ...loaded, source: loaded.source?.replace('HERE', 1) } } })`,
      'a.js': 'console.log(HERE, require.main === module)',
      'b.js': 'console.log(await HERE, import.meta.main)',
      'c.cjs': 'console.log(HERE, require.main === module)',
    },
    command: 'for file in a.js b.js c.cjs; do mayfly --import ./hooks.mjs $file; done',
    stdout: '1 true\n'.repeat(3),
  },
  '--check runs nothing': {
    files: { 'good.ts': 'console.log(1 as 1)', 'bad.mjs': '\nlet let' },
    command: 'mayfly --check good.ts && echo "console.log(1)" | mayfly -c && echo fine && mayfly -c bad.mjs',
    status: 1,
    stdout: 'fine\n',
    stderr: /bad\.mjs:2\nlet let\n[^]*SyntaxError/,
  },
  'files of variables, as people save them': {
    files: { 'é.env': '\ufeffA=1\r\nB=1\r\nC=1\r\n', 'other.env': 'B=2' },
    command: 'C=3 mayfly --env-file é.env --env-file=other.env --env-file-if-exists=none -p "[process.env.A, process.env.B, process.env.C].join()"',
    stdout: '1,2,3\n',
  },
  'a missing file of variables': { command: 'mayfly --env-file=none -p 1', status: 9, stderr: 'mayfly: none: not found\n' },
  'a file of variables in UTF-16': { files: { e: 'A\0=\0' }, command: 'mayfly --env-file=e -p 1', status: 9, stderr: /UTF-16/ },
  'an uncaught error shows the original line': {
    files: { 'app.js': `throw new Error('x');\n//# source${''}MappingURL=app.map`, 'app.map': map },
    command: 'mayfly --enable-source-maps app.js',
    status: 1,
    stderr: /^DIR\/app\.ts:2\n\tfail\(\);\n\t\^\n\nError: x\n {4}at .*DIR\/app\.ts:2:2/,
  },
  'a stack has the original names of functions': {
    skipIf: ['stress'],
    files: {
      'app.js': `function a(){b()}const b=()=>new c;class c{constructor(){console.log(new Error().stack,util.getCallSites(1)[0].lineNumber)}}const util=require('util');a()\n//# source${''}MappingURL=app.map`,
      // The names are at columns 9, 23 and 41.
      'app.map': { version: 3, sources: ['app.ts'], names: ['start', 'make', 'Thing'], mappings: 'AAAA,SAAAA,cACAC,kBACAC' },
    },
    command: 'mayfly --enable-source-maps app.js',
    stdout: /^Error\n {4}at new Thing .DIR\/app\.ts:3:1.\n {4}at make .DIR\/app\.ts:2:1.\n {4}at start .DIR\/app\.ts:1:1.\n.* 3\n$/,
  },
  "a worker's flags act on it alone, or get a warning": {
    skipIf: ['stress'],
    files: {
      'main.js': `const { Worker } = require('worker_threads');
        const source = "process.emitWarning('old', 'DeprecationWarning'); process.emitWarning('new', 'Other'); console.log(process.env.A)";
        process.on('warning', ({ name, message }) => console.log(name, message.split(' ')[2]));
        for (const execArgv of [['--title=x', '--jitless'], ['--env-file', 'other', '--jitless']]) new Worker('', { eval: true, execArgv });
        const execArgv = [...process.execArgv, '--no-deprecation', '--disable-warning', 'Other', '-r', './first.js', '--strip-types'];
        setImmediate(() => new Worker(source, { eval: true, execArgv, env: {} }).on('exit', () => console.log(process.env.A)));`,
      'first.js': "console.log('first')",
      e: 'A=1',
    },
    command: 'NODE_NO_WARNINGS=1 mayfly --expose-gc --env-file=e main.js',
    stdout: `${['--title', '--jitless', '--env-file'].map((flag) => `UnsupportedWarning ${flag}\n`).join('')}first\nundefined\n1\n`,
  },
  'removing the listener that prints warnings silences them': {
    files: {
      'main.js': `process.emitWarning('shown');
        setImmediate(() => {
          process.removeAllListeners('warning').on('warning', ({ message }) => console.log('heard', message));
          process.emitWarning('hidden');
        });`,
    },
    command: 'mayfly main.js 2>&1',
    stdout: /^\(mayfly:\d+\) Warning: shown\nheard hidden\n$/,
  },
  "a worker's error keeps its causes, however deep or circular": {
    skipIf: ['stress'],
    files: {
      'main.js': `function fail() {
          const root = Object.assign(new Error('root'), { code: 'ROOT' });
          for (let i = 0; i < 20; i++) root['self' + i] = root;
          throw Array(30).fill().reduce((cause) => new Error('outer', { cause }), root);
        }
        new (require('worker_threads').Worker)('(' + fail + ')()', { eval: true }).on('error', (error) => {
          while (error.cause) error = error.cause;
          console.log(error.code, error.self19 === error);
        });`,
    },
    stdout: 'ROOT true\n',
  },
  'v8.setFlagsFromString gives new contexts gc(), and warns of other flags': {
    skipIf: ['stress'],
    files: {
      'main.js': `for (const flags of ['', '--expose_gc --no-lazy', '--no-expose-gc']) {
        require('v8').setFlagsFromString(flags); console.log(require('vm').runInNewContext('globalThis.gc?.() ?? typeof gc')); }`,
    },
    stdout: 'undefined\nfunction\nundefined\n',
    stderr: /^.*UnsupportedWarning: The V8 flag --no-lazy has no effect in Mayfly\n$/,
  },
  'breakOnSigint ends the innermost script, and then the listeners have the signal again': {
    files: {
      'main.js': `const vm = require('vm'), alive = setInterval(() => {}, 1000);
        globalThis.run = (source, options) => { try { return vm.runInThisContext(source, { breakOnSigint: true, ...options }); } catch ({ code }) { return code; } };
        globalThis.spin = 'process.kill(process.pid, "SIGINT"); try { for (;;); } finally { console.log("unreached"); }';
        console.log(run(spin), run('1'), run('for (;;);', { timeout: 1 }));
        process.once('SIGINT', () => { console.log('heard'); clearInterval(alive); });
        console.log(run('"outer " + run(spin)'));
        process.kill(process.pid, 'SIGINT');`,
    },
    stdout: 'ERR_SCRIPT_EXECUTION_INTERRUPTED 1 ERR_SCRIPT_EXECUTION_TIMEOUT\nouter ERR_SCRIPT_EXECUTION_INTERRUPTED\nheard\n',
  },
  'a sandbox cannot use breakOnSigint': {
    files: { 'main.js': sandboxed("try { require('vm').runInThisContext('1', { breakOnSigint: true }) } catch ({ code }) { console.log(code) }") },
    stdout: 'ERR_ACCESS_DENIED\n',
  },
  'a signal has its listener, and then its usual effect': {
    files: {
      'main.js': `process.once('SIGTERM', (...args) => { console.log(...args); process.kill(process.pid); });
        process.kill(process.pid); setTimeout(() => {}, 30000);`,
    },
    command: 'sh -c "mayfly main.js; echo \\$?" 2>/dev/null',
    stdout: 'SIGTERM 15\n143\n',
  },
  'a listener for a signal keeps nothing alive': { command: `mayfly -e "process.on('SIGINT', () => {})"` },
  'a sandbox can neither send signals nor catch them': {
    files: { 'main.js': sandboxed("process.on('SIGTERM', () => {}); try { process.kill(process.pid, 0) } catch ({ code }) { console.log(code, process.getuid()) }") },
    stdout: 'ERR_ACCESS_DENIED 65534\n',
  },
  'the soft limit on descriptors is raised': {
    command: `ulimit -Sn 64; mayfly -p "Array.from({ length: 200 }, () => fs.openSync('/dev/null')).length"`,
    stdout: '200\n',
  },
};
