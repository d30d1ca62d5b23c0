// Standard streams that are closed, full or broken, and the limits that come from the system.
'use strict';

const sandboxed = (source) => `new (require('worker_threads').Worker)(${JSON.stringify(source)}, { eval: true, sandbox: true })`;
const untilReaderGoes = '{ mayfly a.js; echo "status $?" >&2; } | head -1';

module.exports = {
  'ends when its reader has gone': {
    files: { 'a.js': 'setInterval(() => console.log(1), 1)' },
    command: untilReaderGoes,
    stdout: '1\n',
    stderr: /EPIPE[^]*status 1\n$/,
  },
  'ends when its reader has gone, also from an endless loop': {
    files: { 'a.js': 'for (;;) try { process.stdout.write("1\\n") } catch {}' },
    command: untilReaderGoes,
    stdout: '1\n',
    stderr: /EPIPE[^]*status 1\n$/,
  },
  "tells the main worker's stream that a child's reader has gone": {
    files: {
      'a.js': `${sandboxed('for (;;) console.log(1)')};
        process.stdout.on('error', (error) => { console.error(error.code); process.exit(0) })`,
    },
    command: untilReaderGoes,
    stdout: '1\n',
    stderr: 'EPIPE\nstatus 0\n',
  },
  'does not log into the next file when standard output is closed': {
    files: {
      'a.js': `const fs = require('fs'), fd = fs.openSync('data', 'w');
        ${sandboxed('console.log(1); console.error(2)')}.on('exit', () => fs.writeSync(fd, 'data'))`,
    },
    command: 'mayfly a.js <&- >&- 2>&-; cat data',
    stdout: 'data',
  },
  'reads files while more workers than there are helpers wait for a full pipe': {
    files: {
      'a.js': `const { once } = require('events'), fs = require('fs');
        const loggers = Array.from({ length: 70 }, () => ${sandboxed('for (;;) console.log("x".repeat(5000))')});
        Promise.all(loggers.map((worker) => once(worker, 'online'))).then(() => setTimeout(async () => {
          await fs.promises.readFile(__filename);
          await Promise.all(loggers.map((worker) => worker.terminate()));
          await fs.promises.writeFile('done', '');
        }, 300));`,
    },
    command: 'mayfly a.js | until test -e done; do sleep 0.05; done',
    skipIf: ['stress'],
  },
  'keeps long lines of different workers whole in a pipe': {
    files: {
      'a.js': ['a', 'b', 'c'].map((c) => sandboxed(`for (let i = 0; i < 20; i++) console.log('${c}'.repeat(1e5))`)).join(';'),
    },
    command: "mayfly a.js | tr -s abc | sort | uniq -c | tr -d ' '",
    stdout: '20a\n20b\n20c\n',
  },
  'caps the main worker as it is told': {
    command: "mayfly --max-old-space-size=8 -e 'for (const all = []; ; ) all.push(new Array(1e5).fill(0))'",
    status: 134,
    stderr: 'mayfly: out of memory: over the cap of 8 MiB, which --max-old-space-size sets\n',
  },
  'survives when the system refuses memory to ICU': {
    files: {
      'a.js': `function hoard() {
          for (const all = []; ; ) {
            const timeZone = \`+\${10 + (all.length % 13)}:\${10 + (all.length % 47)}\`;
            all.push(new Intl.DateTimeFormat(['de', 'ja', 'th'][all.length % 3], { dateStyle: 'full', timeStyle: 'full', timeZone }));
            all.at(-1).formatRange(0, 1e10);
          }
        }
        new (require('worker_threads').Worker)(\`(\${hoard})()\`, { eval: true }).on('error', (error) => console.log(error.code));`,
    },
    command: 'ulimit -d 100000; mayfly --carriers=1 a.js',
    stdout: 'ERR_WORKER_OUT_OF_MEMORY\n',
    skipIf: ['stress', 'asan', 'qemu'],
  },
  'ends the worker that took the memory, and not its neighbours': {
    files: {
      'a.js': `const { Worker } = require('worker_threads');
        const work = () => setInterval(() => (globalThis.kept = Array.from({ length: 20000 }, (_, i) => ({ i }))), 5);
        work();
        for (let i = 0; i < 4; i++) new Worker(\`(\${work})()\`, { eval: true, sandbox: true });
        new Worker('for (let h; ; ) h = { h, a: new Array(100).fill(0) }', { eval: true })
          .on('error', (error) => console.log(error.message))
          .on('exit', () => setTimeout(process.exit, 100));`,
    },
    command: 'ulimit -d 400000; mayfly a.js',
    stdout: 'Worker terminated due to reaching memory limit: the system has refused memory\n',
    skipIf: ['stress', 'asan', 'qemu'],
  },
};
