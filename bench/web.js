// The benchmarks of the web platform, beside Node. Each case is a function of programs/web.js.
'use strict';
const path = require('node:path');
const { findProgram, heading, measure, row } = require('./measure');

const mayfly = path.join(__dirname, '../build/mayfly');
const program = path.join(__dirname, 'programs/web.js');

/** @type {[label: string, name: string][]} */
const cases = [
  ['gzip of 1 MB', 'gzip'],
  ['A Request with a JSON Response', 'request'],
  ['Piping a small chunk through a transform', 'pipe'],
  ['The same with `stream.pipeline`', 'pipeline'],
];

function web() {
  heading('The web platform (µs each)', 'Work', 'Mayfly', 'Node', 'Mayfly / Node');
  for (const [label, name] of cases) {
    const ours = measure([mayfly, program, name]).us;
    const theirs = measure([findProgram('node'), program, name]).us;
    row(label, ours, theirs, ours / theirs);
  }
}

function fetching() {
  heading('Workers that each wait in fetch()', 'Workers', 'Threads', 'KiB each');
  for (const count of [10, 10000]) {
    const { threads, kib } = measure([findProgram('node'), path.join(__dirname, 'programs/fetch-crowd.js'), `${count}`, mayfly], { runs: 1 });
    row(count, threads, kib);
  }
}

module.exports = { web, fetching };
