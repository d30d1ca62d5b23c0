// The benchmarks of the engine, each beside whichever peers are installed.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { findProgram, format, heading, measure, median, row, scratchFile } = require('./measure');

const built = (name) => path.join(__dirname, '../build', name);
const program = (name) => path.join(__dirname, 'programs', name);
const library = (name) => fs.readFileSync(path.join(__dirname, 'node_modules', name), 'utf8');

const engines = [
  ['Mayfly', built('mayfly-shell')],
  ['node --jitless', findProgram('node'), '--jitless', program('run-as-script.js')],
  ['jsc --useJIT=false', findProgram('jsc'), '--useJIT=false'],
  ['QuickJS', findProgram('qjs')],
].filter(([, file]) => file);
const names = engines.map(([name]) => name);
const onEach = (file) => engines.map(([, ...command]) => measure([...command, file]));

/** Mayfly's figure, and then each peer's with its ratio to Mayfly's. */
function compare(label, values) {
  row(label, ...values.map((value, index) => (index === 0 ? value : `${format(value)} (${format(value / values[0])}x)`)));
}

/** Each program does a fixed share of the iterations of Octane's deterministic mode, a fraction of a second's worth. */
function octane() {
  const programs = {
    richards: [20], deltablue: [20], crypto: [30], raytrace: [20], 'earley-boyer': [30], regexp: [5], splay: [5],
    'navier-stokes': [15], pdfjs: [5], mandreel: [80], gbemu: [10, 'gbemu-part1', 'gbemu-part2'], 'code-load': [4],
    box2d: [10], zlib: [10, 'zlib', 'zlib-data'], typescript: [5, 'typescript', 'typescript-input', 'typescript-compiler'],
  };
  heading('Octane (ms)', 'Program', ...names);
  const logs = names.map(() => 0);
  for (const [name, [divisor, ...files]] of Object.entries(programs)) {
    const sources = ['base', ...(files.length > 0 ? files : [name])].map((file) => library(`benchmark-octane/lib/octane/${file}.js`));
    const file = scratchFile(`${name}.js`, `if (typeof read === 'undefined') var read = function () {};\n${sources.join('\n')}
      BenchmarkSuite.ResetRNG();
      var elapsedTime = 0;
      BenchmarkSuite.suites.forEach((suite) => suite.benchmarks.forEach((benchmark) => {
        benchmark.Setup();
        const start = Date.now();
        for (let i = 0; i < benchmark.deterministicIterations / ${divisor}; i++) benchmark.run();
        elapsedTime += Date.now() - start;
        benchmark.TearDown();
      }));
      print('ms ' + elapsedTime);`);
    const times = onEach(file).map(({ ms }) => ms);
    times.forEach((ms, index) => (logs[index] += Math.log(ms)));
    compare(name, times);
  }
  compare('**geometric mean**', logs.map((sum) => Math.exp(sum / Object.keys(programs).length)));
}

/** The library is evaluated inside the timed part, so that parsing it counts and starting the engine does not. */
function libraries() {
  const markdown = ['acorn', 'js-yaml', 'lodash', 'marked', 'mustache'].map((name) => library(`${name}/README.md`)).join('\n');
  const manifests = `[${['acorn', 'js-yaml', 'marked', 'typescript'].map((name) => library(`${name}/package.json`))}]`;
  const cases = [
    ['typescript', 'lib/typescript.js', library('acorn/dist/acorn.js') + library('mustache/mustache.js'), 'ts.transpileModule(input, { compilerOptions: { target: 1 } })'],
    ['marked', 'lib/marked.umd.js', markdown, 'for (let i = 0; i < 20; i++) marked.parse(input)'],
    ['acorn', 'dist/acorn.js', library('lodash/lodash.js'), 'acorn.parse(input, { ecmaVersion: 2020, locations: true })'],
    ['lodash', 'lodash.js', markdown, 'for (let i = 0; i < 20; i++) _.cloneDeep(_(_.words(input)).map(_.camelCase).countBy().toPairs().sortBy(1).value())'],
    ['js-yaml', 'dist/browser/js-yaml.umd.min.js', manifests, 'for (let i = 0; i < 40; i++) jsyaml.load(jsyaml.dump(JSON.parse(input)))'],
  ];
  heading('Load and use a library', 'Library', ...names);
  for (const [name, main, input, use] of cases) {
    const text = scratchFile(`${name}-source.js`, library(`${name}/${main}`));
    const results = onEach(scratchFile(`${name}.js`, `const input = ${JSON.stringify(input)}, start = Date.now();
      (globalThis.load ?? __loadScript)(${JSON.stringify(text)}); ${use}; print('ms ' + (Date.now() - start));`));
    compare(`${name}, ms`, results.map(({ ms }) => ms));
    if (name === 'typescript') compare(`${name}, peak MiB`, results.map(({ peak_mib }) => peak_mib));
  }
}

function collector() {
  heading('The collector', 'Work', ...names);
  compare('Binary trees, million nodes a second', onEach(program('binary-trees.js')).map((result) => result.million_per_s));
  // QuickJS takes most of a minute here.
  const results = engines.map(([name, ...command]) => measure([...command, program('pause.js')], name === 'QuickJS' ? { runs: 1 } : {}));
  compare('256 MB turning over: longest pause, ms', results.map((result) => result.pause_ms));
  compare('256 MB turning over: peak MiB', results.map((result) => result.peak_mib));
  compare('256 MB turning over: total ms', results.map((result) => result.total_ms));
}

/** The two take turns, because they differ by less than a shared host drifts in a minute. */
function sweeping() {
  const modes = { 'lazy and concurrent': {}, 'lazy alone': { MAYFLY_GC_LAZY_ONLY: '1' } };
  const once = (env) => measure([built('mayfly-shell'), program('pause.js')], { env, runs: 1 });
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
