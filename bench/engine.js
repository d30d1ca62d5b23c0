// The benchmarks of the engine, each beside whichever peers are installed.
'use strict';
const path = require('node:path');
const { findProgram, format, heading, measure, median, row, scratchFile } = require('./measure');
const { libraryCases, octanePrograms } = require('./workloads');

const built = (name) => path.join(__dirname, '../build', name);
const program = (name) => path.join(__dirname, 'programs', name);

const engines = [
  ['Mayfly', built('mayfly-shell')],
  ['node --jitless', findProgram('node'), '--jitless', program('run-as-script.js')],
  ['jsc --useJIT=false', findProgram('jsc'), '--useJIT=false'],
  ['QuickJS', findProgram('qjs')],
].filter(([, file]) => file);
const names = engines.map(([name]) => name);
const env = { MAYFLY_JIT: 'off' }; // the peers are interpreters
const onEach = (file) => engines.map(([, ...command]) => measure([...command, file], { env }));

/** Mayfly's figure, and then each peer's with its ratio to Mayfly's. */
function compare(label, values) {
  row(label, ...values.map((value, index) => (index === 0 ? value : `${format(value)} (${format(value / values[0])}x)`)));
}

function octane() {
  const programs = octanePrograms(1);
  heading('Octane, in interpreters (ms)', 'Program', ...names);
  const logs = names.map(() => 0);
  for (const [name, file] of programs) {
    const times = onEach(file).map(({ ms }) => ms);
    times.forEach((ms, index) => (logs[index] += Math.log(ms)));
    compare(name, times);
  }
  compare('**geometric mean**', logs.map((sum) => Math.exp(sum / programs.length)));
}

/** The library is evaluated inside the timed part, so that parsing it counts and starting the engine does not. */
function libraries() {
  heading('Load and use a library, in interpreters', 'Library', ...names);
  for (const { name, file, input, use } of libraryCases()) {
    const results = onEach(scratchFile(`${name}.js`, `const input = ${JSON.stringify(input)}, start = Date.now();
      (globalThis.load ?? __loadScript)(${JSON.stringify(file)}); ${use}; print('ms ' + (Date.now() - start));`));
    compare(`${name}, ms`, results.map(({ ms }) => ms));
    if (name === 'typescript') compare(`${name}, peak MiB`, results.map(({ peak_mib }) => peak_mib));
  }
}

function collector() {
  heading('The collector, in interpreters', 'Work', ...names);
  compare('Binary trees, million nodes a second', onEach(program('binary-trees.js')).map((result) => result.million_per_s));
  // QuickJS takes most of a minute here.
  const results = engines.map(([name, ...command]) => measure([...command, program('pause.js')], name === 'QuickJS' ? { runs: 1 } : { env }));
  compare('256 MB turning over: longest pause, ms', results.map((result) => result.pause_ms));
  compare('256 MB turning over: peak MiB', results.map((result) => result.peak_mib));
  compare('256 MB turning over: total ms', results.map((result) => result.total_ms));
}

/** The two take turns, because they differ by less than a shared host drifts in a minute. */
function sweeping() {
  const modes = { 'lazy and concurrent': {}, 'lazy alone': { MAYFLY_GC_LAZY_ONLY: '1' } };
  const once = (mode) => measure([built('mayfly-shell'), program('pause.js')], { env: mode, runs: 1 });
  const rounds = Array.from({ length: 15 }, () => Object.values(modes).map(once));
  heading('Sweeping, with 256 MB turning over', 'Sweeping', 'Total ms', 'Longest pause, ms');
  Object.keys(modes).forEach((label, index) => {
    row(label, ...['total_ms', 'pause_ms'].map((name) => median(rounds.map((round) => round[index][name]))));
  });
}

function growth() {
  heading('Ten times the size', 'Work', 'ms', 'ms at 10x', 'Time grows', 'CPU outside the kernel grows', 'Peak memory grows');
  for (const kind of ['parsing', 'strings', 'arrays', 'maps', 'json']) {
    const [usual, large] = [4e5, 4e6].map((size) => measure([built('mayfly-shell'), program('growth.js'), '--', kind, String(size)]));
    row(kind, usual.ms, large.ms, ...['ms', 'user_s', 'peak_mib'].map((name) => `${format(large[name] / usual[name])}x`));
  }
}

function startup() {
  const empty = scratchFile('empty.js', '');
  const commands = [['Mayfly', built('mayfly')], ['QuickJS', findProgram('qjs')]].filter(([, file]) => file);
  const loop = (file) => measure(['sh', '-c', 'for i in $(seq 500); do "$0" "$1"; done', file, empty]).wall_ms / 500;
  heading('Starting an empty script', 'Cost', ...commands.map(([name]) => name));
  compare('ms', commands.map(([, file]) => loop(file)));
  compare('peak MiB', commands.map(([, file]) => measure([file, empty]).peak_mib));
}

module.exports = { octane, libraries, collector, sweeping, growth, startup };
