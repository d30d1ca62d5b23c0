// --cpu-prof. Work is measured in the worker's own CPU time, so a busy machine changes no result.
'use strict';

const prelude = `const { statistics } = require('mayfly:runtime');
const { Worker, isMainThread } = require('worker_threads');
function burn(ms, step) { for (const end = statistics().self.cpuMs + ms; statistics().self.cpuMs < end; ) step(); }
function count() { for (let i = 0; i < 1e5; i++); }
`;

/** Runs `source`, and then `check`, which sees `profiles` by thread id. */
function profiled(source, check, flags = '', status = 0) {
  const checker = `const assert = require('assert');
    const { readProfile, timeIn } = require(${JSON.stringify(require.resolve('../../harness/cpu-profile'))});
    const fs = require('fs');
    const profiles = [];
    for (const name of fs.readdirSync('.')) {
      const id = /^CPU\\.\\d{8}\\.\\d{6}\\.\\d+\\.(\\d+)\\.\\d{3}\\.cpuprofile$/.exec(name)?.[1];
      if (id) profiles[id] = readProfile(JSON.parse(fs.readFileSync(name, 'utf8')));
    }
    const [main] = profiles;
    const near = (ms, low, high) => assert(ms >= low && ms <= high, ms + ' in ' + main.map((e) => e.path + ' ' + e.ms));
    ${check}`;
  return {
    files: { 'é "a".js': prelude + source, 'check.js': checker },
    command: `mayfly --cpu-prof ${flags} 'é "a".js' 2>&1 & wait $! 2>/dev/null; [ $? = ${status} ] && node check.js`,
    skipIf: ['stress'],
  };
}

module.exports = {
  'profiles give paths, places and lines': profiled(
    'function outer() { burn(100, count); } outer();',
    `near(timeIn(main, /^\\? > outer > burn > count$/), 30, 150);
     const { callFrame, positionTicks, hitCount } = main.find(({ path }) => path.endsWith('count')).node;
     assert.match(callFrame.url, /^file:\\/\\/\\/.*\\/%C3%A9%20%22a%22\\.js$/);
     assert.deepStrictEqual([callFrame.lineNumber, callFrame.columnNumber], [3, 14]);
     assert.deepStrictEqual(positionTicks, [{ line: 4, ticks: hitCount }]);`,
  ),
  'profiles see a function that has no jump': profiled(
    `function straight(x) { ${'x = x * 1.5 % 7;'.repeat(200)} return x; }
     burn(100, function caller() { for (let i = 0; i < 500; i++) straight(i); });`,
    'assert(timeIn(main, /straight$/) > 3 * timeIn(main, /caller$/))',
  ),
  'profiles charge no function for being parked or idle': profiled(
    `function sleeper() { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200); count(); }
     sleeper();
     setTimeout(count, 200);`,
    'near(timeIn(main, /sleeper|count/), 0, 100); near(timeIn(main, /^\\(idle\\)$/), 350, Infinity);',
  ),
  'profiles charge no function for being preempted, and each worker has its own': profiled(
    `if (isMainThread) for (let i = 0; i < 3; i++) new Worker(__filename);
     burn(100, count);`,
    `assert.strictEqual(profiles.length, 4);
     for (const profile of profiles) near(timeIn(profile, /burn/), 50, 170);`,
    '--carriers=1',
  ),
  'profiles see turns that are shorter than the interval': profiled(
    `const { parentPort } = require('worker_threads');
     const port = isMainThread ? new Worker(__filename) : parentPort;
     let turns = 0;
     port.on('message', function onMessage() {
       burn(0.3, Object);
       if (++turns % 100 === 0 && isMainThread && statistics().self.cpuMs > 150) process.exit();
       port.postMessage(0);
     });
     if (isMainThread) port.postMessage(0);`,
    'assert(timeIn(profiles[1], /onMessage/) > timeIn(profiles[1], /^\\(program\\)$/))',
  ),
  'profiles show only the library and built-in functions that a script has called': profiled(
    `const text = JSON.stringify(Array(2e4).fill('a'));
     setTimeout(function later() {
       burn(60, () => require('util').inspect({ a: [1, 2, { b: 3 }] }));
       burn(60, () => JSON.parse(text));
     });`,
    `const inspect = main.find(({ path }) => path === 'later > burn > ? > inspect').node;
     assert.match(inspect.callFrame.url, /^node:/);
     assert.deepStrictEqual(inspect.children, []);
     assert(timeIn(main, /^later > burn > \\? > parse$/) > 0);`,
  ),
  'profiles show the collector, and the newest frames of a deep stack': profiled(
    `const kept = Array.from({ length: 5e4 }, () => ({}));
     burn(60, gc);
     (function deep(n) { n ? deep(n - 1) : burn(60, count); })(400);`,
    `near(timeIn(main, /^\\(garbage collector\\)$/), 20, Infinity);
     near(timeIn(main, /^\\(truncated\\)( > deep){254} > burn > count$/), 10, 100);`,
    '--expose-gc --cpu-prof-interval=250',
  ),
  'profiles are written for workers that are spinning when the process exits': profiled(
    `if (isMainThread) new Worker(__filename).on('message', () => process.exit());
     else (function spin() { burn(20, count); require('worker_threads').parentPort.postMessage(0); for (;;); })();`,
    'assert(timeIn(profiles[1], /spin/) > 0)',
  ),
  'profiles stop growing at a size that suits the cap, and lose no time': profiled(
    `const left = (n) => dive(n) + 1, right = (n) => dive(n) + 2;
     const dive = (n) => (n === 0 ? 0 : (Math.random() < 0.5 ? left : right)(n - 1));
     if (isMainThread) new Worker(__filename, { resourceLimits: { maxOldGenerationSizeMb: 16 } });
     else burn(200, () => dive(100));`,
    'assert(profiles[1].length <= 50000); near(timeIn(profiles[1], /burn/), 100, Infinity);',
    '--cpu-prof-interval=50',
  ),
  'profiles are written when a signal ends the process': profiled(
    `if (isMainThread) new Worker(__filename).on('message', () => { burn(20, count); process.kill(process.pid, 'SIGTERM'); for (;;); });
     else (function spin() { burn(20, count); require('worker_threads').parentPort.postMessage(0); for (;;); })();`,
    'assert(timeIn(main, /burn/) > 0 && timeIn(profiles[1], /spin/) > 0)',
    '',
    143,
  ),
  'profiles leave a signal to the script for as long as it listens': {
    files: {
      'a.js': `process.once('SIGINT', () => { console.log('heard'); process.kill(process.pid, 'SIGINT'); });
        process.kill(process.pid, 'SIGINT'); setInterval(() => {}, 1e6);`,
    },
    command: `node -e "const { signal, stdout } = require('child_process').spawnSync('mayfly', ['--cpu-prof', '--cpu-prof-name=p', 'a.js']); console.log(stdout + signal)"; ls`,
    stdout: 'heard\nSIGINT\na.js\np\n',
  },
  'profiles take a folder and a name, also after an error and a chdir': {
    command: `mayfly --cpu-prof --cpu-prof-dir a/b --cpu-prof-name='p\${pid}.json' -e 'process.chdir("a"); throw 1'; ls a/b`,
    stdout: /^p\d+\.json\n$/,
    stderr: /1/,
  },
  'profiles say why they cannot be written': {
    command: 'touch f; mayfly --cpu-prof --cpu-prof-name=no/p -e 1; mayfly --cpu-prof --cpu-prof-dir=f/g -e 1',
    status: 1,
    stderr: /^mayfly: cannot write the CPU profile no\/p: No such.*\nmayfly: cannot make the folder f\/g: Not a dir.*\n$/,
  },
  'profiles refuse bad options': {
    command: `for o in -name=x '-interval=0 --cpu-prof' -dir= -x; do mayfly --cpu-prof$o -e 1; echo $?; done`,
    stdout: '9\n9\n9\n9\n',
    stderr: /need this option too[^]*microseconds[^]*needs a value[^]*bad option/,
  },
};
