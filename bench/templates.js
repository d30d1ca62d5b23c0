// The benchmarks of templates: one small job in a fork, beside a fresh worker that loads the library from compiled code.
'use strict';
const path = require('node:path');
const { format, heading, measure, row } = require('./measure');

const host = path.join(__dirname, '../build/mayfly-bench-forks');

/** @typedef {{name: string, file: string, count: number, job: string}} Library Its job gives true if it has gone right. */

/** @type {Library[]} */
const libraries = [
  {
    name: 'marked',
    file: 'marked/lib/marked.umd.js',
    count: 2000,
    job: "marked.parse('# Title\\n\\nSome *text*, and a [link](/a).\\n\\n- one\\n- two').includes('<em>text</em>')",
  },
  {
    name: 'lodash',
    file: 'lodash/lodash.js',
    count: 1000,
    job: "_.map(_.sortBy([{ n: 2 }, { n: 1 }], 'n'), 'n').join() + _.camelCase('a b') === '1,2aB'",
  },
  {
    name: 'zod',
    file: 'zod/index.js',
    count: 400,
    job: "library.object({ name: library.string().min(1), age: library.number() }).safeParse({ name: 'Ada', age: 36 }).success",
  },
  {
    name: 'typescript',
    file: 'typescript/lib/typescript.js',
    count: 60,
    job: "ts.transpile('const n: number = 1;').includes('n = 1')",
  },
];

/**
 * @param {Library} library
 * @param {'fresh' | 'fork'} start
 * @param {'time' | 'memory'} figure
 */
const command = ({ file, count, job }, start, figure) => [host, start, figure, String(count), path.join(__dirname, 'node_modules', file), job];

function templates() {
  heading('Start a worker, run one job, end', 'Library', 'Fresh (µs)', 'Fork (µs)', 'Speed-up', 'Fresh (KiB)', 'Fork (KiB)', 'Memory', 'Making the template (ms)');
  for (const library of libraries) {
    const fresh = measure(command(library, 'fresh', 'time')), fork = measure(command(library, 'fork', 'time'));
    const freshKib = measure(command(library, 'fresh', 'memory'), { runs: 1 }).kib;
    const forkKib = measure(command(library, 'fork', 'memory'), { runs: 1 }).kib;
    row(library.name, fresh.us, fork.us, `${format(fresh.us / fork.us)}x`, freshKib, forkKib, `${format((100 * forkKib) / freshKib)}%`, fork.template_ms);
  }
  const count = 50000, crowd = measure(command({ ...libraries[0], count }, 'fork', 'memory'), { runs: 1 });
  heading('Forks that are alive at once, each having run its job', 'Library', 'Forks', 'Each (µs)', 'Each (KiB)', 'In all (GiB)');
  row(libraries[0].name, count, crowd.us, crowd.kib, (count * crowd.kib) / 2 ** 20);
}

module.exports = { templates };
