// The benchmarks of the sandbox, beside quickjs-emscripten, which runs inside Node's own process.
'use strict';
const path = require('node:path');
const { findProgram, format, heading, measure, row } = require('./measure');

const mayfly = path.join(__dirname, '../build/mayfly');
const program = path.join(__dirname, 'programs/sandbox.js');

const works = {
  trivial_us: 'A trivial run',
  lodash_us: 'A run that uses lodash',
  tool_us: 'A run that calls a tool',
  crowd_us: 'The same, each of 1,000 at once',
  create_us: 'Creating the sandbox',
};

function sandbox() {
  const client = measure(['env', `MAYFLY_COMMAND=${mayfly}`, findProgram('node'), program, 'mayfly']);
  const inProcess = measure([mayfly, program, 'mayfly']);
  const peer = measure([findProgram('node'), program, 'quickjs']);
  heading('Snippets, each in a fresh sandbox (µs)', 'Work', 'Node client', 'mayfly:sandbox', 'quickjs-emscripten', 'Client against it');
  for (const [name, label] of Object.entries(works)) {
    row(label, client[name], inProcess[name], peer[name] ?? '', name in peer ? `${format(peer[name] / client[name])}x` : '');
  }
}

module.exports = { sandbox };
