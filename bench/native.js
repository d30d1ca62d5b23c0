// The benchmarks of the native tier: beside our own interpreter, and beside Node with its JIT.
'use strict';
const path = require('node:path');
const { libraryCases, octanePrograms } = require('./workloads');
const { findProgram, format, heading, measure, row, scratchFile } = require('./measure');

/** @param {string} name */
const built = (name) => path.join(__dirname, '../build', name);
/** @param {string} name */
const program = (name) => path.join(__dirname, 'programs', name);
const node = findProgram('node');
const COLUMNS = ['Native (ms)', 'Interpreted (ms)', 'Speed-up', 'Node with its JIT (ms)', "Share of Node's speed"];

/**
 * @param {string} file
 * @returns {Record<string, number>[]} its figures as native code, interpreted, and on Node
 */
const onEach = (file) => [
  measure([built('mayfly-shell'), file]),
  measure(['env', 'MAYFLY_JIT=off', built('mayfly-shell'), file]),
  measure([node, program('run-as-script.js'), file]),
];

/**
 * @param {string} title
 * @param {Iterable<[string, number[]]>} results each name, with its three times
 */
function table(title, results) {
  /** @type {(name: string, times: number[]) => void} */
  const show = (name, [native, interpreted, peer]) => row(name, native, interpreted, `${format(interpreted / native)}x`, peer, peer / native);
  heading(title, 'Program', ...COLUMNS);
  /** @type {number[][]} */
  const all = [];
  for (const [name, times] of results) {
    show(name, times);
    all.push(times);
  }
  show('**geometric mean**', [0, 1, 2].map((index) => Math.exp(all.reduce((sum, times) => sum + Math.log(times[index]), 0) / all.length)));
}

/**
 * @param {[string, string][]} files each with its name
 * @returns {Generator<[string, number[]]>}
 */
function* timed(files) {
  for (const [name, file] of files) yield [name, onEach(file).map(({ ms }) => ms)];
}

/** A compiler needs longer runs than the interpreters get. */
function nativeOctane() {
  table('Octane, with compilers', timed(octanePrograms(4)));
}

function warmLibraries() {
  /** @type {[string, string][]} */
  const files = libraryCases().map(({ name, file, input, use }) => [name, scratchFile(`warm-${name}.js`, `const input = ${JSON.stringify(input)};
    (globalThis.load ?? __loadScript)(${JSON.stringify(file)});
    const work = () => { for (let turn = 0; turn < 4; turn++) { ${use}; } };
    work();
    const start = Date.now();
    work();
    print('ms ' + (Date.now() - start));`)]);
  table('Libraries, once warm', timed(files));
}

function modern() {
  const results = onEach(program('modern.js'));
  const names = Object.keys(results[0]).filter((name) => !['wall_ms', 'user_s', 'peak_mib'].includes(name));
  table('Modern code', names.map((name) => [name, results.map((figures) => figures[name])]));
}

function sharing() {
  const library = path.join(__dirname, 'node_modules/lodash/lodash.js');
  const setup = `var records = Array.from({ length: 400 }, (_, id) => ({ id, score: (id * 7) % 31, tags: [id & 3, id & 7] })), turn = 0;
    var summarise = (list) => _.sumBy(_.sortBy(_.filter(list, 'score'), 'score'), 'id') + _.size(_.groupBy(list, 'score')) + _.uniq(_.flatMap(list, 'tags')).length;`;
  const job = 'summarise(records)';
  const oddJob = "summarise(Array.from({ length: 50 }, (_, i) => ({ ['k' + (turn++ % 99)]: 1, tags: 'ab', score: [i / 3, 'a' + i, null, 2n][i & 3], id: i / 7 })))";
  const ours = measure([built('mayfly-bench-sharing'), library, setup, job, oddJob]);
  const peer = measure([node, program('first-job.js'), library, setup, job]);
  heading('Sharing machine code for lodash', 'Figure', 'First', 'Second', 'Ratio');
  /** @type {(label: string, first: number, second: number) => void} */
  const show = (label, first, second) => row(label, first, second, `${format(second / first)}x`);
  show('KiB of machine code after 100 workers, and after 10,000', ours.code_100_kib, ours.code_10000_kib);
  show("A warm worker's job, and a new fork's first (µs)", ours.warm_before_us, ours.fork_before_us);
  show('The same for a new Node worker (µs)', peer.warm_us, peer.first_us);
  show("A neighbour's job before a tenant has fed lodash other types, and after (µs)", ours.warm_before_us, ours.warm_after_us);
  show("A new fork's first job, before and after (µs)", ours.fork_before_us, ours.fork_after_us);
}

module.exports = { nativeOctane, warmLibraries, modern, sharing };
