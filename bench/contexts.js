// What AsyncLocalStorage costs `await`.
'use strict';
const path = require('node:path');
const { findProgram, heading, measure, row } = require('./measure');

const mayfly = path.join(__dirname, '../build/mayfly');
const program = path.join(__dirname, 'programs/await.js');

function contexts() {
  heading('One await (ns)', 'AsyncLocalStorage', 'Mayfly', 'Node');
  for (const [label, mode] of [['none', 'plain'], ['made, but not used', 'loaded'], ['in use', 'stored']])
    row(label, measure([mayfly, program, mode]).ns, measure([findProgram('node'), program, mode]).ns);
}

module.exports = { contexts };
